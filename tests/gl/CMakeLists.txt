# One set of tests, run through OSMesa, EGL and GLX as any program would be: linked with libglvnd
# or our own OSMesa, and started by `rastrum gl`.

add_library(gl_tests OBJECT context_tests.c fragment_tests.c main.c pixel_tests.c primitive_tests.c
    scenes.c texture_function_tests.c texture_tests.c vertex_tests.c)
target_link_libraries(gl_tests PUBLIC test_support Threads::Threads)
target_compile_definitions(gl_tests PRIVATE GL_HASHES="${CMAKE_CURRENT_SOURCE_DIR}/hashes.txt")

find_program(XVFB_RUN xvfb-run REQUIRED)
set(libraries_osmesa OSMesa)
set(libraries_egl EGL OpenGL)
set(libraries_glx GL X11)
set(launcher_glx ${XVFB_RUN} -a -s "-screen 0 320x240x24")

# gl_program_test(NAME PLATFORM SOURCE [LIBRARY...])
function(gl_program_test name platform source)
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE ${ARGN} ${libraries_${platform}})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name} COMMAND ${launcher_${platform}}
        $<TARGET_FILE:rastrum_command> gl -- $<TARGET_FILE:test_${name}>)
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

foreach(platform osmesa egl glx)
    gl_program_test(gl_${platform} ${platform} ${platform}.c gl_tests)
endforeach()
gl_program_test(gl_osmesa_buffers osmesa test_osmesa_buffers.c test_support)
gl_program_test(gl_glx_drawables glx test_glx_drawables.c test_support)

# Without shared memory, frames go over the connection, as to a remote server.
set(launcher_remote ${XVFB_RUN} -a -s "-screen 0 320x240x24 -extension MIT-SHM")
gl_program_test(gl_egl_windows remote test_egl_windows.c test_support ${libraries_egl} X11)

# Two servers that start at once may take the same display number.
set_tests_properties(gl_glx gl_glx_drawables gl_egl_windows PROPERTIES RESOURCE_LOCK x_display)

rastrum_test(gl_out_of_memory test_out_of_memory.c)
target_link_libraries(test_gl_out_of_memory PRIVATE rastrum_gl)
target_link_options(test_gl_out_of_memory PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

add_custom_target(gl_rehash COMMAND test_gl_osmesa --write-hashes)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_custom_command(OUTPUT calls.h
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_calls.py ${RASTRUM_GL_XML} calls.h
    DEPENDS generate_calls.py ${PROJECT_SOURCE_DIR}/src/gl/generate.py)
add_library(gl_fuzz_calls OBJECT fuzz_calls.c calls.h)
target_include_directories(gl_fuzz_calls PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gl_fuzz_calls PUBLIC rastrum_gl)
set_source_files_properties(fuzz_calls.c PROPERTIES COMPILE_OPTIONS "-O0;-Wno-conversion")

rastrum_test(gl_random_calls test_random_calls.c)
target_link_libraries(test_gl_random_calls PRIVATE gl_fuzz_calls)

if(RASTRUM_FUZZ)
    add_executable(gl_fuzzer)
    target_link_libraries(gl_fuzzer PRIVATE gl_fuzz_calls)
    target_link_options(gl_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
