target_sources(rastrum PRIVATE
    array_draw.c classic_matrix.c classic_schedule.c classic_sort.c classic_transform.c
    classic_visibility.c classic_work.c clip.c frustum.c geometry_state.c layer_draw.c layers.c
    mapping.c material.c prepared.c query.c recording.c schedule.c screen_draw.c sort.c stack.c
    topology.c view.c)
rastrum_kernel_sources(rastrum
    assemble.c assemble_sides.c classic_positions.c classic_transformer.c layer_kernels.c
    positions.c vertex_cache.c vertex_shading.c)
rastrum_cold_sources(rastrum classic_schedule.c layers.c mapping.c material.c screen_draw.c)
