target_sources(rastrum-formats PRIVATE off.c)
