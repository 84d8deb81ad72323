# Linked with the system's OSMesa, and run once more on ours.
find_library(SYSTEM_OSMESA OSMesa REQUIRED)
add_executable(bench_gl jobs.c main.c ../timing.c ${PROJECT_SOURCE_DIR}/tests/gl/scenes.c)
target_include_directories(bench_gl PRIVATE .. ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_gl PRIVATE rastrum ${SYSTEM_OSMESA} m)
target_compile_definitions(bench_gl PRIVATE RASTRUM_COMMAND="$<TARGET_FILE:rastrum_command>")
add_dependencies(bench_gl OSMesa rastrum_command)
