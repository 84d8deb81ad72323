find_package(PkgConfig REQUIRED)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET GLOBAL libcjson)

add_executable(rastrum_command
    help.c info.c json.c main.c options.c pick.c render.c report.c subject.c)
set_target_properties(rastrum_command PROPERTIES OUTPUT_NAME rastrum)
target_link_libraries(rastrum_command PRIVATE rastrum::formats PkgConfig::CJSON m)
