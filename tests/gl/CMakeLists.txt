# One set of tests, run through OSMesa, EGL and GLX as any program would be: linked with libglvnd
# or our own OSMesa, and started by `rastrum gl`.

add_library(gl_tests OBJECT context_tests.c fragment_tests.c main.c scenes.c vertex_tests.c)
target_link_libraries(gl_tests PUBLIC test_support Threads::Threads)
target_compile_definitions(gl_tests PRIVATE GL_HASHES="${CMAKE_CURRENT_SOURCE_DIR}/hashes.txt")

find_program(XVFB_RUN xvfb-run REQUIRED)
set(libraries_osmesa OSMesa)
set(libraries_egl EGL OpenGL)
set(libraries_glx GL X11)
set(launcher_glx ${XVFB_RUN} -a -s "-screen 0 320x240x24")
foreach(platform osmesa egl glx)
    set(name test_gl_${platform})
    add_executable(${name} ${platform}.c)
    target_link_libraries(${name} PRIVATE gl_tests ${libraries_${platform}})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME gl_${platform} COMMAND ${launcher_${platform}}
        $<TARGET_FILE:rastrum_command> gl -- $<TARGET_FILE:${name}>)
    set_tests_properties(gl_${platform} PROPERTIES TIMEOUT 300)
endforeach()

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
