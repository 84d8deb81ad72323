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

# With four builds of each kernel, size counts. A release keeps -O3 for the raster device's inner
# loops with wide vectors, the only place where it measures faster, and has no unwind tables (-g
# still gives backtraces). The portable build serves hardly any CPU beside SSE4.1; building it for
# size halves its speed and saves 200 KB.
if("sse41" IN_LIST RASTRUM_ISAS)
    set(RASTRUM_FLAGS_portable -DRST_COMPACT $<$<CONFIG:Release>:-Os>)
    if(NOT WIN32)
        set(RASTRUM_FLAGS_small $<$<CONFIG:Release>:-O2$<SEMICOLON>-fno-asynchronous-unwind-tables>)
    endif()
endif()

# rastrum_inner_loops(TARGET FILE...): kernel sources that are worth -O3.
function(rastrum_inner_loops target)
    set(wide "$<IN_LIST:$<TARGET_PROPERTY:NAME>,${target}_avx2$<SEMICOLON>${target}_avx512>")
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES
        COMPILE_OPTIONS "$<$<AND:$<CONFIG:Release>,${wide}>:-O3>")
endfunction()

# rastrum_add_kernel_targets(TARGET): one object library per instruction set, linked into TARGET.
function(rastrum_add_kernel_targets target)
    foreach(isa IN LISTS RASTRUM_ISAS)
        string(TOUPPER ${isa} upper)
        add_library(${target}_${isa} OBJECT)
        target_compile_options(${target}_${isa} PRIVATE
            ${RASTRUM_FLAGS_small} ${RASTRUM_FLAGS_${isa}})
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
endfunction()
