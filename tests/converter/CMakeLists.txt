rastrum_test(converter_child test_child.c)
target_link_libraries(test_converter_child PRIVATE formats_support)

foreach(name assimp occt)
    if(TARGET rastrum-convert-${name})
        rastrum_test(converter_${name} test_${name}.c)
        target_link_libraries(test_converter_${name} PRIVATE formats_support ${CMAKE_DL_LIBS})
        add_dependencies(test_converter_${name} rastrum-convert-${name})
        set_tests_properties(converter_${name} PROPERTIES
            ENVIRONMENT RASTRUM_CONVERTERS=${PROJECT_BINARY_DIR})
    endif()
endforeach()

if(TARGET rastrum-convert-assimp)
    find_program(RASTRUM_PYTEST_PYTHON python3 HINTS /usr/bin)
    add_test(NAME converter_found COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/found.sh ${PROJECT_BINARY_DIR}
        $<$<BOOL:${RASTRUM_PYTHON}>:${RASTRUM_PYTEST_PYTHON}>)
endif()
