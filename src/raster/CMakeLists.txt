target_sources(rastrum PRIVATE raster.c read.c state.c)
rastrum_kernel_sources(rastrum
    bin.c blend.c cover.c cull.c resolve.c setup.c shade.c shader.c stage_inputs.c stages.c target.c
    tile.c)
rastrum_inner_loops(rastrum blend.c cover.c resolve.c shade.c stage_inputs.c target.c)
