target_sources(rastrum PRIVATE borders.c formats.c sampler.c texture.c update.c)
rastrum_kernel_sources(rastrum convert.c coords.c filter.c mip.c pcf.c
    sample_bytes.c sample_floats.c)
rastrum_hot_kernels(rastrum coords.c filter.c pcf.c)
rastrum_inner_loops(rastrum sample_bytes.c)
rastrum_cold_sources(rastrum texture.c)
