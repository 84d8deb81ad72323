foreach(name allocation limits)
    rastrum_test(faults_${name} test_${name}.c)
    target_link_libraries(test_faults_${name} PRIVATE formats_support)
    target_compile_definitions(test_faults_${name} PRIVATE
        CORPUS="${PROJECT_SOURCE_DIR}/tests/fuzz/corpus/"
        RASTRUM_COMMAND="$<TARGET_FILE:rastrum_command>")
endforeach()
add_dependencies(test_faults_limits rastrum_command)
