find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support/support.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_support PUBLIC TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(test_support PUBLIC rastrum PkgConfig::CMOCKA m)

# rastrum_test(NAME SOURCES...): builds tests/test_NAME and registers it as NAME.
function(rastrum_test name)
    add_executable(test_${name} ${ARGN})
    target_link_libraries(test_${name} PRIVATE test_support)
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

add_subdirectory(base)
add_subdirectory(math)
add_subdirectory(pick)
add_subdirectory(palette)
add_subdirectory(conformance)
add_subdirectory(raster)
add_subdirectory(pipeline)
add_subdirectory(examples)
