target_sources(rastrum PRIVATE geometry.c normals.c object.c parts.c scene.c texture_cache.c)
rastrum_kernel_sources(rastrum support_kernel.c)
