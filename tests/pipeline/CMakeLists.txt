add_library(test_studio STATIC jumble.c studio.c)
target_link_libraries(test_studio PUBLIC test_canvas)

foreach(name clipping custom_layers layers memory parts prepared same_bits sorting views)
    rastrum_test(pipeline_${name} test_${name}.c)
    target_link_libraries(test_pipeline_${name} PRIVATE test_studio)
endforeach()
