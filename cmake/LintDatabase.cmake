# cmake -DBUILD=DIR -P LintDatabase.cmake
#
# clang-tidy reads a source once for each time it is compiled. This writes a compilation database
# into DIR/lint with one entry for each. Of a kernel it keeps the SSE4.1 build, whose intrinsics
# header is the quickest to read; of the source that tests simd.h, all builds.
cmake_minimum_required(VERSION 3.21)

file(READ ${BUILD}/compile_commands.json all)
set(only_gcc -fno-allow-store-data-races -fno-align-jumps -fno-align-loops -fno-partial-inlining
    -fno-thread-jumps -freorder-blocks-algorithm=simple -maccumulate-outgoing-args
    -mstringop-strategy=libcall -fno-caller-saves -fno-inline-small-functions -fno-tree-ch
    -fno-tree-dominator-opts --param=hot-bb-frequency-fraction=0)
foreach(option IN LISTS only_gcc)
    string(REPLACE " ${option}" "" all "${all}")
endforeach()
string(REGEX MATCHALL "{[^{}]+}" entries "${all}")
set(kept "")
set(files "")
foreach(entry IN LISTS entries)
    string(JSON file GET "${entry}" file)
    if(file MATCHES "/test_simd_kernels\\.c$" OR
            NOT (file IN_LIST files OR entry MATCHES "RST_FOR_(PORTABLE|AVX2|AVX512)"))
        list(APPEND kept "${entry}")
        list(APPEND files "${file}")
    endif()
endforeach()
list(JOIN kept ",\n" kept)
file(WRITE ${BUILD}/lint/compile_commands.json "[${kept}]")
