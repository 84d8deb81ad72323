target_sources(rastrum-formats PRIVATE mtl.c obj.c parse.c)
