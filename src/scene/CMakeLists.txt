target_sources(rastrum PRIVATE
    edges.c environment.c geometry.c normals.c object.c parts.c prefilter.c previous.c scene.c sun.c
    texture_cache.c)
rastrum_kernel_sources(rastrum prefilter_kernel.c support_kernel.c)
rastrum_hot_kernels(rastrum prefilter_kernel.c)
rastrum_cold_sources(rastrum object.c scene.c texture_cache.c)
