foreach(name allocation limits)
    rastrum_test(faults_${name} test_${name}.c)
    target_link_libraries(test_faults_${name} PRIVATE formats_support)
endforeach()
target_compile_definitions(test_faults_limits PRIVATE
    RASTRUM_COMMAND="$<TARGET_FILE:rastrum_command>")
add_dependencies(test_faults_limits rastrum_command)
