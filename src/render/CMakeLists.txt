target_sources(rastrum PRIVATE
    draw_list.c framing.c lighting.c outliers.c picking.c renderer.c submit.c target.c variants.c
    passes/eye_dome.c passes/gbuffer.c passes/shadows.c)
rastrum_kernel_sources(rastrum shading/fragment_kernel.c shading/vertex_kernel.c)
add_subdirectory(styles)
