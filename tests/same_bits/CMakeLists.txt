add_executable(same_bits array_draws.c case_run.c drawings.c frames.c main.c numbers.c shadow_maps.c
    splats.c ../pipeline/fixture.c ../pipeline/random_arrays.c ../pipeline/random_draws.c
    ../raster/render_target.c ../render/test_light.c ../render/test_models.c ../splats/clouds.c)
target_include_directories(same_bits PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(same_bits PRIVATE plain_test_support)
add_test(NAME same_bits COMMAND same_bits ${CMAKE_CURRENT_SOURCE_DIR}/hashes.txt)
