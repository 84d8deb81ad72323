# Each example writes a picture into the current directory, which tests/examples then checks.
foreach(name instances simd_shader cube custom_layer custom_shader gallery game multi_pass svg_device)
    add_executable(example_${name} ${name}.c)
    target_link_libraries(example_${name} PRIVATE rastrum m)
    set_target_properties(example_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME example_${name} COMMAND example_${name})
    set_tests_properties(example_${name} PROPERTIES FIXTURES_SETUP example_pictures)
endforeach()
rastrum_shader_sources(example_simd_shader simd_shader_kernels.c)

if(RASTRUM_FORMATS)
    add_executable(make_teapot make_teapot.c)
    target_link_libraries(make_teapot PRIVATE rastrum::formats m)
    set_target_properties(make_teapot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
