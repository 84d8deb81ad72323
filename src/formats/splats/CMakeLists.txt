target_sources(rastrum-formats PRIVATE cloud.c ply.c spz.c)
