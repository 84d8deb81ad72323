add_library(command_runs STATIC run.c)
target_compile_definitions(command_runs
    PRIVATE RASTRUM_COMMAND="$<TARGET_FILE:rastrum_command>"
    PUBLIC EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(command_runs PUBLIC test_support rastrum::formats PkgConfig::CJSON)
add_dependencies(command_runs rastrum_command)

foreach(name awkward command data models)
    rastrum_test(cli_${name} test_${name}.c)
    target_link_libraries(test_cli_${name} PRIVATE command_runs)
endforeach()

function(rastrum_script_test name script)
    add_test(NAME ${name} COMMAND
        bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:rastrum_command> ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

foreach(name batch desktop icon outputs)
    rastrum_script_test(cli_${name} test_${name}.sh)
endforeach()

# The manual's pages on whole jobs run as they stand. The system's Python has the packaged NumPy.
find_program(RASTRUM_DOCS_PYTHON python3 HINTS /usr/bin)
foreach(page datasets golden-images thumbnails)
    rastrum_script_test(docs_${page} run_page.sh
        ${PROJECT_SOURCE_DIR}/docs/${page}.md ${RASTRUM_DOCS_PYTHON})
endforeach()

if(RASTRUM_PYTHON)
    rastrum_script_test(docs_icons run_page.sh
        ${PROJECT_SOURCE_DIR}/docs/icons.md ${RASTRUM_DOCS_PYTHON})
    set_property(TEST docs_icons PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

set(game_page ${PROJECT_SOURCE_DIR}/docs/games.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${game_page})
file(READ ${game_page} text)
string(REGEX MATCH "```c\n([^`]*)```" block "${text}")
file(CONFIGURE OUTPUT game_page.c CONTENT "@CMAKE_MATCH_1@" @ONLY)
rastrum_test(docs_games test_game_page.c ${CMAKE_CURRENT_BINARY_DIR}/game_page.c)
