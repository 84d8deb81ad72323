target_sources(rastrum PRIVATE raster.c read.c state.c)
rastrum_kernel_sources(rastrum
    bin.c blend.c coverage.c cull.c visibility.c setup.c shade.c shader.c stage_inputs.c stages.c target.c
    tile.c)
rastrum_inner_loops(rastrum blend.c coverage.c visibility.c shade.c stage_inputs.c target.c)
