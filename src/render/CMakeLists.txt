target_sources(rastrum PRIVATE
    bounds.c draw_list.c frame.c framing.c lighting.c materials.c outliers.c outputs.c picking.c
    plan.c regions.c renderer.c resources.c submit.c target.c variants.c view.c
    passes/color.c passes/composite.c passes/edges.c passes/eye_dome.c passes/gbuffer.c
    passes/ground_shadow.c passes/occlusion.c passes/refraction.c passes/shadow_map.c
    shading/albedo_tables.c styles/palette.c styles/palette_icon.c)
rastrum_kernel_sources(rastrum
    passes/composite_kernel.c passes/occlusion_kernel.c
    shading/ambient_kernel.c shading/direct_kernel.c shading/fragment_kernel.c
    shading/inputs_kernel.c shading/lobes_kernel.c shading/transmission_kernel.c
    shading/vertex_kernel.c styles/palette_vertex_kernel.c)
add_subdirectory(splats)
rastrum_hot_kernels(rastrum passes/occlusion_kernel.c shading/ambient_kernel.c)
rastrum_cold_sources(rastrum
    frame.c framing.c lighting.c materials.c plan.c renderer.c resources.c target.c variants.c view.c
    passes/color.c passes/composite.c passes/gbuffer.c passes/occlusion.c
    passes/refraction.c passes/shadow_map.c styles/palette.c)
