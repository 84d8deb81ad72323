# rastrum_test_support(NAME): the library behind support/support.h, still without a test runner.
function(rastrum_test_support name)
    add_library(${name} STATIC support/support.c)
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${name} PUBLIC TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
    target_link_libraries(${name} PUBLIC rastrum m)
endfunction()

rastrum_test_support(plain_test_support)
target_compile_definitions(plain_test_support PUBLIC TEST_WITHOUT_CMOCKA)

if(RASTRUM_TESTS)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
    rastrum_test_support(test_support)
    target_link_libraries(test_support PUBLIC PkgConfig::CMOCKA)
else()
    add_library(test_support ALIAS plain_test_support)
endif()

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
add_subdirectory(conformance)
add_subdirectory(same_bits)
if(NOT RASTRUM_TESTS)
    return() # the rest need cmocka
endif()

add_test(NAME api_reference COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/api_reference.cmake)

add_subdirectory(math)
add_subdirectory(pick)
add_subdirectory(palette)
add_subdirectory(formats)
add_subdirectory(raster)
add_subdirectory(pipeline)
add_subdirectory(examples)
add_subdirectory(render)
if(RASTRUM_FORMATS)
    add_subdirectory(cli)
    add_subdirectory(faults)
    add_subdirectory(fuzz)
endif()
if(RASTRUM_PYTHON)
    add_subdirectory(python)
endif()
if(RASTRUM_VIEWER AND RASTRUM_PYTHON)
    add_subdirectory(viewer)
endif()
