add_executable(bench main.c timing.c)
target_include_directories(bench PRIVATE . ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench PRIVATE rastrum m)
