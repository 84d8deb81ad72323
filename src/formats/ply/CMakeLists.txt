target_sources(rastrum-formats PRIVATE header.c ply.c records.c split.c)
