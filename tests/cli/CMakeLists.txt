add_library(command_runs STATIC run.c)
target_compile_definitions(command_runs
    PRIVATE RASTRUM_COMMAND="$<TARGET_FILE:rastrum_command>"
    PUBLIC EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(command_runs PUBLIC test_support rastrum::formats PkgConfig::CJSON)
add_dependencies(command_runs rastrum_command)

foreach(name awkward command models)
    rastrum_test(cli_${name} test_${name}.c)
    target_link_libraries(test_cli_${name} PRIVATE command_runs)
endforeach()
