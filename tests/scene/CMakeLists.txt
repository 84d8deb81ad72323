add_library(scene_props STATIC props.c)
target_link_libraries(scene_props PUBLIC test_support)

foreach(name flaws renderer shading views)
    rastrum_test(scene_${name} test_${name}.c)
    target_link_libraries(test_scene_${name} PRIVATE scene_props)
endforeach()
