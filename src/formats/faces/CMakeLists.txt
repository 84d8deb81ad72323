target_sources(rastrum-formats PRIVATE faces.c)
