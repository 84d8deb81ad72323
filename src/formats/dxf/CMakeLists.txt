target_sources(rastrum-formats PRIVATE curves.c dxf.c entities.c)
