# Debian's packages serve its own interpreter, which need not be the first on the PATH.
find_program(RASTRUM_PYTEST_PYTHON python3 HINTS /usr/bin REQUIRED
    DOC "A Python with pytest, NumPy, Pillow and Dask's distributed")

# rastrum_pytest(NAME PYTEST_ARGUMENTS...)
function(rastrum_pytest name)
    add_test(NAME ${name} COMMAND ${RASTRUM_PYTEST_PYTHON} -m pytest -q ${ARGN}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
    set_property(TEST ${name} PROPERTY ENVIRONMENT
        "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_FUNCTION_LIST_DIR}"
        "RASTRUM_COMMAND=$<TARGET_FILE:rastrum_command>")
endfunction()

rastrum_pytest(python . --ignore test_cluster.py)
rastrum_pytest(python_cluster test_cluster.py)
