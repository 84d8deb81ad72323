cmake_minimum_required(VERSION 3.21)
project(rastrum VERSION 0.1.0 LANGUAGES C DESCRIPTION "A fast, bit-exact 3D renderer for the CPU")

option(RASTRUM_FORMATS "Build librastrum-formats and the command (needs outside libraries)" ON)
option(RASTRUM_TESTS "Build tests, examples and the conformance runner" ${PROJECT_IS_TOP_LEVEL})
option(RASTRUM_BENCH "Build the benchmark (needs EGL and Embree)" OFF)
option(RASTRUM_PYTHON "Build the Python package (needs Python 3.11 or later)" OFF)
option(RASTRUM_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(RASTRUM_FORMATS)
    enable_language(CXX) # here, so that all that links Draco gets the C++ runtime
endif()

include(cmake/Options.cmake)
include(cmake/Kernels.cmake)

add_subdirectory(src)

if(RASTRUM_FORMATS)
    add_subdirectory(cli)
endif()

if(RASTRUM_PYTHON)
    add_subdirectory(python)
endif()

if(RASTRUM_TESTS)
    enable_testing()
    add_subdirectory(examples)
    add_subdirectory(tests)
endif()

if(RASTRUM_BENCH)
    add_subdirectory(bench bench.dir) # the executable takes the name "bench"
endif()
