target_sources(rastrum PRIVATE
    bounds.c draw_list.c frame.c framing.c lighting.c outliers.c picking.c renderer.c resources.c
    submit.c target.c variants.c
    passes/color.c passes/eye_dome.c passes/gbuffer.c passes/ground_shadow.c passes/shadow_map.c
    styles/wire.c)
rastrum_kernel_sources(rastrum shading/fragment_kernel.c shading/vertex_kernel.c)
add_subdirectory(styles)
