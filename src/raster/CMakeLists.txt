target_sources(rastrum PRIVATE bands.c clear.c planes.c raster.c state.c wave.c)
rastrum_kernel_sources(rastrum
    bin.c blend.c block_lists.c compressed_depth.c coverage.c cull.c hi_z.c late_tests.c locate.c
    outputs.c prepass.c resolve.c rows.c setup.c shade.c shader.c sorted.c stage_inputs.c
    stage_planes.c stages.c target.c tile.c visibility.c)
rastrum_hot_kernels(rastrum bin.c cull.c setup.c shader.c stage_planes.c stages.c tile.c)
rastrum_inner_loops(rastrum
    blend.c block_lists.c coverage.c locate.c resolve.c rows.c shade.c stage_inputs.c visibility.c)
rastrum_cold_sources(rastrum raster.c)
