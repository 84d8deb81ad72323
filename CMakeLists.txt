cmake_minimum_required(VERSION 3.21)
project(rastrum VERSION 0.2.0 LANGUAGES C DESCRIPTION "A fast, bit-exact 3D renderer for the CPU")

set(RASTRUM_FORMATS AUTO CACHE STRING
    "Build librastrum-formats and the command: ON, OFF, or AUTO if their libraries are there")
set(RASTRUM_GL AUTO CACHE STRING
    "Build the OpenGL libraries: ON, OFF, or AUTO if what they need is there and the command is installed")
set(RASTRUM_WITHOUT_ISAS "" CACHE STRING "Instruction sets to leave out, such as sse41;avx512")
option(RASTRUM_INSTALL "Add the install and package targets" ${PROJECT_IS_TOP_LEVEL})
option(RASTRUM_TESTS "Build the tests and examples (needs cmocka)" OFF)
option(RASTRUM_PORTABLE_TESTS "Build the tests that need no outside library" ${PROJECT_IS_TOP_LEVEL})
option(RASTRUM_FUZZ "Link the fuzz targets with libFuzzer, as the fuzz preset does" OFF)
option(RASTRUM_BENCH "Build the benchmark (needs EGL and Embree)" OFF)
option(RASTRUM_VIEWER "Build the window of `rastrum view` (needs SDL2)" OFF)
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

include(cmake/Dependencies.cmake)
include(cmake/Codecs.cmake)
include(cmake/Options.cmake)
include(cmake/Kernels.cmake)

add_subdirectory(src)

if(RASTRUM_FORMATS)
    add_subdirectory(cli)
endif()

if(RASTRUM_VIEWER)
    add_subdirectory(viewer)
endif()

if(RASTRUM_PYTHON)
    add_subdirectory(python)
endif()

if(RASTRUM_FORMATS)
    add_subdirectory(converter)
endif()

if(RASTRUM_TESTS OR RASTRUM_PORTABLE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

if(RASTRUM_TESTS)
    add_subdirectory(examples)
endif()

if(RASTRUM_BENCH)
    add_subdirectory(bench bench.dir) # the executable takes the name "bench"
endif()

if(RASTRUM_INSTALL)
    include(cmake/Install.cmake)
endif()
