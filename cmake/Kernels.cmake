# Compiles kernel sources once for each instruction set of the target CPU (see include/rastrum/simd.h).

include(${CMAKE_CURRENT_LIST_DIR}/../src/base/Shaders.cmake)
rastrum_find_isas()

foreach(isa sse41 avx2 avx512 neon wasm)
    if(isa IN_LIST RASTRUM_WITHOUT_ISAS)
        list(REMOVE_ITEM RASTRUM_ISAS ${isa})
    endif()
    string(TOUPPER ${isa} upper)
    if(isa IN_LIST RASTRUM_ISAS)
        add_compile_definitions(RST_WITH_${upper}=1)
    else()
        add_compile_definitions(RST_WITH_${upper}=0)
    endif()
endforeach()

# With four builds of each kernel, size counts on x86. Kernels inline and unroll by hand, so most are
# as fast at -Os. Other code needs -O2, but not GCC's padding and duplication. Hardly any CPU lacks
# SSE4.1, so the portable build gives up half its speed and its unwind tables, to save 250 KB.
if("sse41" IN_LIST RASTRUM_ISAS)
    set(plain -O2)
    set(kernels -Os)
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
        set(unpadded -fno-align-functions -fno-align-jumps -fno-thread-jumps -fno-caller-saves)
        set(unduplicated -freorder-blocks-algorithm=simple -fno-inline-functions
            -fno-partial-inlining -fno-align-loops)
        list(APPEND plain ${unpadded} ${unduplicated})
        # -Os alone would copy small structs with a slow string instruction.
        list(APPEND kernels ${unpadded} -mstringop-strategy=libcall -maccumulate-outgoing-args)
        # It would also leave out vzeroupper, which slows all SSE code that runs after AVX code, the
        # caller's too. So AVX kernels come close to it at -O2, with every block counted as cold.
        set(RASTRUM_COMPACT_AVX -O2 --param=hot-bb-frequency-fraction=0 ${unduplicated}
            -fno-inline-small-functions -fno-tree-ch -fno-tree-dominator-opts -fno-tree-vectorize)
    endif()
    set(RASTRUM_FLAGS_plain "$<$<CONFIG:Release>:${plain}>")
    set(RASTRUM_FLAGS_kernels "$<$<CONFIG:Release>:${kernels}>")
    set(RASTRUM_FLAGS_portable -DRST_COMPACT $<$<CONFIG:Release>:-Oz>)
    if(NOT WIN32)
        list(APPEND RASTRUM_FLAGS_portable $<$<CONFIG:Release>:-fno-asynchronous-unwind-tables>)
    endif()
endif()

# rastrum_cold_sources(TARGET FILE...): other sources, whose time is too short to matter.
function(rastrum_cold_sources target)
    set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target} APPEND PROPERTY
        COMPILE_OPTIONS ${RASTRUM_FLAGS_kernels})
endfunction()

# Replaces the options of the sources that follow, with a list for each instruction set.
function(rastrum_set_kernel_options target sse41 avx2 avx512)
    set(options "")
    foreach(isa sse41 avx2 avx512)
        set(chosen "$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}_${isa}>")
        list(APPEND options "$<$<AND:$<CONFIG:Release>,${chosen}>:${${isa}}>")
    endforeach()
    set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS "${options}")
endfunction()

# rastrum_hot_kernels(TARGET FILE...): kernel sources that measure faster at -O2, with wide vectors.
function(rastrum_hot_kernels target)
    rastrum_set_kernel_options(${target} "" -O2 -O2 ${ARGN})
endfunction()

# rastrum_inner_loops(TARGET FILE...): those that take most of a frame.
function(rastrum_inner_loops target)
    rastrum_set_kernel_options(${target} -O2 -O2 -O3 ${ARGN})
endfunction()

# rastrum_add_kernel_targets(TARGET): one object library per instruction set, linked into TARGET.
function(rastrum_add_kernel_targets target)
    foreach(isa IN LISTS RASTRUM_ISAS)
        string(TOUPPER ${isa} upper)
        add_library(${target}_${isa} OBJECT)
        target_compile_options(${target}_${isa} PRIVATE
            ${RASTRUM_FLAGS_kernels} ${RASTRUM_FLAGS_${isa}})
        target_compile_definitions(${target}_${isa} PRIVATE RST_KERNEL_ISA=${isa} RST_FOR_${upper})
        target_include_directories(${target}_${isa} PRIVATE
            ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${isa}>)
    endforeach()
endfunction()

# rastrum_kernel_sources(TARGET FILE...)
function(rastrum_kernel_sources target)
    foreach(isa IN LISTS RASTRUM_ISAS)
        target_sources(${target}_${isa} PRIVATE ${ARGN})
    endforeach()
    rastrum_set_kernel_options(${target} "" "${RASTRUM_COMPACT_AVX}" "${RASTRUM_COMPACT_AVX}" ${ARGN})
endfunction()
