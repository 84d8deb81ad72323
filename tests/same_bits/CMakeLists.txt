add_executable(same_bits array_draws.c ../pipeline/random_arrays.c drawings.c frames.c main.c numbers.c case_run.c
    ../pipeline/random_draws.c ../pipeline/fixture.c ../raster/render_target.c ../render/test_models.c)
target_include_directories(same_bits PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(same_bits PRIVATE plain_test_support)
add_test(NAME same_bits COMMAND same_bits ${CMAKE_CURRENT_SOURCE_DIR}/hashes.txt)
