target_sources(rastrum-formats PRIVATE faces.c whole_text.c)
