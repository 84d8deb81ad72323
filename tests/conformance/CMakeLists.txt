add_executable(conformance main.c)
target_include_directories(conformance PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(conformance PRIVATE rastrum m)

# conformance_system(NAME SOURCES...): runs tests/data/NAME.txt on every instruction set.
function(conformance_system name)
    target_sources(conformance PRIVATE ${ARGN})
    foreach(isa IN LISTS RASTRUM_ISAS)
        add_test(NAME conformance_${name}_${isa}
            COMMAND conformance ${name} ${PROJECT_SOURCE_DIR}/tests/data/${name}.txt)
        set_tests_properties(conformance_${name}_${isa} PROPERTIES
            ENVIRONMENT RASTRUM_ISA=${isa} SKIP_RETURN_CODE 77)
    endforeach()
endfunction()
conformance_system(palette palette.c)

conformance_system(camera camera.c camera_calls.c)
conformance_system(geometry geometry.c)
