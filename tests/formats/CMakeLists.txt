# Independent writers and readers of what the library reads and writes.
pkg_check_modules(FORMAT_PEERS REQUIRED IMPORTED_TARGET libdeflate libjpeg libwebpdemux libzip spng)

add_library(formats_support STATIC models.c surfaces.c)
target_link_libraries(formats_support PUBLIC test_support rastrum-formats PkgConfig::FORMAT_PEERS)

foreach(name
        3mf amf archive awkward corpus dxf faults file_systems float_images gltf images las mtl obj
        off paths pictures ply slicers stl x3d)
    rastrum_test(formats_${name} test_${name}.c)
    target_link_libraries(test_formats_${name} PRIVATE formats_support)
endforeach()
target_link_libraries(test_formats_pictures PRIVATE meshoptimizer::meshoptimizer)
