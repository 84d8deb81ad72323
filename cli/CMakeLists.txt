find_package(PkgConfig REQUIRED)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET GLOBAL libcjson)

add_executable(rastrum_command
    batch.c compare.c generate.c info.c pick.c render.c
    help.c json.c main.c options.c report.c subject.c text_file.c
    batch/model_job.c batch/progress.c batch/records.c batch/stamp.c batch/supervisor.c
    batch/tasks.c batch/walk.c batch/worker.c
    desktop/completions.c desktop/man_page.c
    shoot/camera_file.c shoot/delivery.c shoot/encode_queue.c shoot/false_color.c
    shoot/plan.c shoot/shoot.c shoot/views.c)
target_include_directories(rastrum_command PRIVATE .)
set_target_properties(rastrum_command PROPERTIES OUTPUT_NAME rastrum)
target_link_libraries(rastrum_command PRIVATE rastrum::formats PkgConfig::CJSON m)

add_subdirectory(desktop)
