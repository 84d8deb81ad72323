add_executable(bench main.c timing.c)
target_include_directories(bench PRIVATE . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench PRIVATE rastrum m)

target_sources(bench PRIVATE palette.c palette_plain.c)
set_source_files_properties(palette_plain.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize")
target_sources(bench PRIVATE splats.c ../tests/splats/clouds.c ../tests/splats/reference.c)
target_link_libraries(bench PRIVATE rastrum::formats)
# Embree 3 or 4; -Dembree_DIR=... chooses one.
find_package(embree REQUIRED)
target_sources(bench PRIVATE arrays.c pick.c)
set_source_files_properties(pick.c PROPERTIES COMPILE_DEFINITIONS EMBREE_MAJOR=${embree_VERSION_MAJOR})
target_link_libraries(bench PRIVATE embree)
add_subdirectory(formats)
add_subdirectory(frames)

if(RASTRUM_GL)
    add_subdirectory(gl)
endif()

if(RASTRUM_PYTHON)
    add_executable(frames_in_c python/frames_in_c.c timing.c)
    target_link_libraries(frames_in_c PRIVATE rastrum::formats m)
endif()
