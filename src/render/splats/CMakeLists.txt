target_sources(rastrum PRIVATE bins.c pass.c surfaces.c tile.c)
rastrum_kernel_sources(rastrum blend_kernel.c project_kernel.c)
