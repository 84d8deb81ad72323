target_sources(bench PRIVATE
    anisotropic.c cube_map.c instances.c interface.c programs.c shadow_map.c skinning.c stencil.c)
rastrum_add_kernel_targets(bench)
rastrum_kernel_sources(bench shaders.c)
