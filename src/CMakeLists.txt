add_library(rastrum)
set_target_properties(rastrum PROPERTIES DEFINE_SYMBOL RST_BUILDING_DLL)
add_library(rastrum::rastrum ALIAS rastrum)
target_include_directories(rastrum
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rastrum PRIVATE m)
if(RASTRUM_THREADS)
    target_link_libraries(rastrum PRIVATE Threads::Threads)
endif()
rastrum_add_kernel_targets(rastrum)

add_subdirectory(base)
add_subdirectory(device)
add_subdirectory(math)
add_subdirectory(palette)
add_subdirectory(pick)
add_subdirectory(pipeline)
add_subdirectory(raster)
add_subdirectory(scene)

if(RASTRUM_FORMATS)
    add_subdirectory(formats)
endif()
