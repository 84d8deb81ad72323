target_sources(rastrum PRIVATE palette.c palette_icon.c)
rastrum_kernel_sources(rastrum palette_vertex_kernel.c)
