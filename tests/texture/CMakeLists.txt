add_library(test_texture_reference STATIC reference_sampler.c)
target_link_libraries(test_texture_reference PUBLIC test_render_target)

foreach(name drawing filtering sampling textures updates)
    rastrum_test(texture_${name} test_${name}.c)
    target_link_libraries(test_texture_${name} PRIVATE test_texture_reference)
endforeach()
