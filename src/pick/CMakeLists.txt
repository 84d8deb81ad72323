target_sources(rastrum PRIVATE bvh.c classic_pick.c pick.c tree.c)
rastrum_kernel_sources(rastrum classic_prefilter.c split.c trace.c)
rastrum_hot_kernels(rastrum split.c trace.c)
