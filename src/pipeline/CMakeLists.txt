target_sources(rastrum PRIVATE
    clip.c flush.c layers.c mapping.c material.c matrix.c prepared.c query.c record.c sort.c stack.c transform.c
    view.c)
rastrum_kernel_sources(rastrum assemble.c layer_kernels.c transformer.c vertex_cache.c)
