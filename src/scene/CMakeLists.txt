target_sources(rastrum PRIVATE geometry.c normals.c texture_cache.c)
