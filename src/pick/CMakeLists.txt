target_sources(rastrum PRIVATE bvh.c classic_pick.c pick.c tree.c)
rastrum_kernel_sources(rastrum classic_sieve.c split.c trace.c)
rastrum_keep_roundings(bvh.c classic_pick.c classic_sieve.c trace.c)
