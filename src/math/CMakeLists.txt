# rastrum_keep_roundings(FILE...): when GCC 12 packs neighbouring (double)(float)x into one vector,
# it drops the rounding. The classic math depends on each one.
function(rastrum_keep_roundings)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY rastrum PROPERTIES
        COMPILE_OPTIONS $<$<C_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
endfunction()

set(sources
    arrays.c camera.c classic_decal.c classic_frustum.c classic_projection.c classic_resample.c
    classic_window.c cull.c elementary.c matrix.c projection.c)
target_sources(rastrum PRIVATE ${sources})
rastrum_kernel_sources(rastrum array_kernels.c)
rastrum_keep_roundings(${sources} array_kernels.c)
