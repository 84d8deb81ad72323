add_library(rastrum-formats formats.c shared_library.c utf8.c)
add_library(rastrum::formats ALIAS rastrum-formats)
set_target_properties(rastrum-formats PROPERTIES
    CXX_STANDARD 14 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(rastrum-formats PRIVATE _FILE_OFFSET_BITS=64 ${RASTRUM_CODEC_DEFINITIONS})
target_include_directories(rastrum-formats PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(rastrum-formats SYSTEM PRIVATE ${RASTRUM_CODEC_INCLUDE_DIRS})
target_link_libraries(rastrum-formats
    PUBLIC rastrum
    PRIVATE PkgConfig::RASTRUM_CODECS ${RASTRUM_CXX_RUNTIME} ${CMAKE_DL_LIBS} m)
if(RASTRUM_WITH_MESHOPT)
    target_link_libraries(rastrum-formats PRIVATE meshoptimizer::meshoptimizer)
endif()
rastrum_add_kernel_targets(rastrum-formats)

if(BUILD_SHARED_LIBS) # librastrum does not export these
    target_sources(rastrum-formats PRIVATE ../base/buffer.c ../model/sweep.c ../model/triangulate.c)
endif()

# Each folder adds its own sources.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
    cmake_path(GET folder PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
