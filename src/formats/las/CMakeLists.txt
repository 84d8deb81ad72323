target_sources(rastrum-formats PRIVATE las.c)
