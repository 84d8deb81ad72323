add_library(test_models STATIC test_light.c test_models.c)
target_link_libraries(test_models PUBLIC test_support)

foreach(name brdf depth figures flaws glass lights objects occlusion outputs renderer shading
        views)
    rastrum_test(render_${name} test_${name}.c)
    target_link_libraries(test_render_${name} PRIVATE test_models)
endforeach()

rastrum_test(render_large test_large.c ../splats/clouds.c)
target_link_libraries(test_render_large PRIVATE test_models)
