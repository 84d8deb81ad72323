target_sources(rastrum-formats PRIVATE colors.c stl.c)
