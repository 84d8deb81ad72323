target_sources(rastrum PRIVATE batch.c colours.c single.c state.c)
rastrum_kernel_sources(rastrum batch_kernel.c fill_kernel.c)
