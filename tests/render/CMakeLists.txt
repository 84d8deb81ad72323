add_library(test_models STATIC test_models.c)
target_link_libraries(test_models PUBLIC test_support)

foreach(name flaws objects renderer shading views)
    rastrum_test(render_${name} test_${name}.c)
    target_link_libraries(test_render_${name} PRIVATE test_models)
endforeach()
