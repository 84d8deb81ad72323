add_library(test_render_target STATIC render_target.c reference.c ../texture/reference_sampler.c)
target_link_libraries(test_render_target PUBLIC test_support)

foreach(name bands coverage depth devices float_targets frames interpolation outputs sorting states
        targets)
    rastrum_test(raster_${name} test_${name}.c)
    target_link_libraries(test_raster_${name} PRIVATE test_render_target)
endforeach()
