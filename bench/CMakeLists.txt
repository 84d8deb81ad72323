add_executable(bench arrays.c main.c palette.c palette_plain.c pick.c splats.c timing.c
    ../tests/splats/clouds.c ../tests/splats/reference.c)
target_include_directories(bench PRIVATE . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench PRIVATE rastrum rastrum::formats m)
set_source_files_properties(palette_plain.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize")

# Embree 3 or 4; -Dembree_DIR=... chooses one.
find_package(embree REQUIRED)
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
