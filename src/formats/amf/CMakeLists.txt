target_sources(rastrum-formats PRIVATE amf.c)
