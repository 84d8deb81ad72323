find_package(PkgConfig REQUIRED)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET GLOBAL libcjson)

# What the viewer shares with the command.
add_library(rastrum_cli STATIC arguments.c help.c json.c options.c paths.c pick.c report.c loaded_model.c variation.c view.c)
target_include_directories(rastrum_cli PUBLIC .)
target_link_libraries(rastrum_cli PUBLIC rastrum::formats PkgConfig::CJSON m)

add_executable(rastrum_command
    batch.c compare.c generate.c gl.c info.c main.c render.c text_file.c
    batch/model_job.c batch/progress.c batch/records.c batch/fingerprint.c batch/supervisor.c
    batch/tasks.c batch/walk.c batch/worker.c
    desktop/completions.c desktop/man_page.c desktop/thumbnailer.c
    icon.c icon/item.c icon/list.c
    job/encode_queue.c job/json_outputs.c job/pending_files.c job/plan.c job/render_job.c job/views.c)
set_target_properties(rastrum_command PROPERTIES OUTPUT_NAME rastrum)
target_link_libraries(rastrum_command PRIVATE rastrum_cli)
include(GNUInstallDirs)
file(RELATIVE_PATH to_gl ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/rastrum/gl)
set_source_files_properties(gl.c PROPERTIES COMPILE_DEFINITIONS INSTALLED_GL="${to_gl}")

add_subdirectory(desktop)
