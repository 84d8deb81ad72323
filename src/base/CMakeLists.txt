target_sources(rastrum PRIVATE buffer.c context.c isa.c parallel.c pool.c)
rastrum_kernel_sources(rastrum simd_tables.c)
