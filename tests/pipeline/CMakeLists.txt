add_library(test_fixture STATIC random_arrays.c random_draws.c fixture.c)
target_link_libraries(test_fixture PUBLIC test_render_target)

foreach(name arrays assembly clipping custom_layers homogeneous layers memory parts prepared
        same_bits scattered sorting views)
    rastrum_test(pipeline_${name} test_${name}.c)
    target_link_libraries(test_pipeline_${name} PRIVATE test_fixture)
endforeach()
