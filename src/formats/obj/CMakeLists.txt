target_sources(rastrum-formats PRIVATE library.c materials.c obj.c parse.c smoothing.c)
