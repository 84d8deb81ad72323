target_sources(rastrum PRIVATE formats.c texture.c)
rastrum_kernel_sources(rastrum mip.c sample.c)
rastrum_inner_loops(rastrum sample.c)
