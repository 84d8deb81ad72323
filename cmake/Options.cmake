# Compiler options for every target of the project. They follow a host project's own, and undo those
# that would change the bits; src/base/common.h refuses what is left.

if(NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" OR MSVC)
    message(FATAL_ERROR "Rastrum is written with the vector extensions of GCC and Clang")
endif()

# No fused multiply-add. Without errno, sqrt is one instruction. Link-time optimisation could inline
# our code under the host's options. Clang warns unless contraction is off before -fno-fast-math as
# well as after, and SHELL: keeps CMake from dropping the repeat.
add_compile_options(
    "SHELL:-ffp-contract=off -fno-fast-math -ffp-contract=off -fno-math-errno -fno-lto")
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER ${config} config)
    set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_${config} OFF)
endforeach()

if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # When GCC 12 packs neighbouring (double)(float)x into one vector, it drops the rounding.
    # -Ofast would allow stores that race.
    add_compile_options(-fno-tree-slp-vectorize -fno-allow-store-data-races)
endif()

add_compile_options(
    -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wvla -Wno-missing-field-initializers
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
    $<$<BOOL:${RASTRUM_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)

if(MINGW) # its isnan and isfinite warn about every double
    add_compile_options(-Wno-float-conversion)
endif()
