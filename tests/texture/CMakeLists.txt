foreach(name drawing filtering sampling textures updates)
    rastrum_test(texture_${name} test_${name}.c)
    target_link_libraries(test_texture_${name} PRIVATE test_render_target)
endforeach()
