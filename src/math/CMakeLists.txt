target_sources(rastrum PRIVATE
    arrays.c camera.c classic_decal.c classic_frustum.c classic_projection.c classic_resample.c
    classic_window.c cull.c elementary.c matrix.c projection.c srgb.c)
rastrum_kernel_sources(rastrum array_kernels.c)
rastrum_hot_kernels(rastrum array_kernels.c)
rastrum_cold_sources(rastrum camera.c classic_decal.c classic_projection.c projection.c)
