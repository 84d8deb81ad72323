add_library(test_canvas STATIC canvas.c reference.c)
target_link_libraries(test_canvas PUBLIC test_support)

foreach(name coverage devices interpolation states targets)
    rastrum_test(raster_${name} test_${name}.c)
    target_link_libraries(test_raster_${name} PRIVATE test_canvas)
endforeach()
