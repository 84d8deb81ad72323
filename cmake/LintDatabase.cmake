# cmake -DBUILD=DIR -P LintDatabase.cmake
#
# clang-tidy reads a kernel source once for each instruction set. This writes a compilation database
# into DIR/lint that keeps the AVX2 build of each, and all builds of the one that tests simd.h.

file(READ ${BUILD}/compile_commands.json all)
string(JSON count LENGTH "${all}")
math(EXPR last "${count} - 1")
set(kept "")
foreach(i RANGE ${last})
    string(JSON entry GET "${all}" ${i})
    if(NOT entry MATCHES "RST_FOR_(PORTABLE|SSE41|AVX512)" OR entry MATCHES "simd")
        string(APPEND kept "${entry},")
    endif()
endforeach()
string(REGEX REPLACE ",$" "" kept "${kept}")
file(WRITE ${BUILD}/lint/compile_commands.json "[${kept}]")
