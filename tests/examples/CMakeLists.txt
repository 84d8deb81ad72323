rastrum_test(examples test_examples.c)
target_link_libraries(test_examples PRIVATE test_render_target)
set_tests_properties(examples PROPERTIES
    FIXTURES_REQUIRED example_pictures WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
