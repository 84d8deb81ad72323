target_sources(rastrum PRIVATE raster.c read.c state.c texture.c texture_formats.c)
rastrum_kernel_sources(rastrum
    bin.c blend.c cover.c cull.c mip.c resolve.c sample.c setup.c shade.c shader.c stage_inputs.c
    stages.c target.c tile.c)
rastrum_inner_loops(rastrum blend.c cover.c resolve.c sample.c shade.c stage_inputs.c target.c)
