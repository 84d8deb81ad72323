# Compiles kernel sources once for each instruction set of the target CPU (see src/base/simd.h).

set(RASTRUM_ISAS portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    list(APPEND RASTRUM_ISAS sse41 avx2 avx512)
endif()

set(RASTRUM_FLAGS_sse41 -msse4.1 -mpopcnt)
set(RASTRUM_FLAGS_avx2 -mavx2 -mbmi -mbmi2 -mpopcnt -mprfchw)
set(RASTRUM_FLAGS_avx512 ${RASTRUM_FLAGS_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)

# rastrum_add_kernel_targets(TARGET): one object library per instruction set, linked into TARGET.
function(rastrum_add_kernel_targets target)
    foreach(isa IN LISTS RASTRUM_ISAS)
        string(TOUPPER ${isa} upper)
        add_library(${target}_${isa} OBJECT)
        target_compile_options(${target}_${isa} PRIVATE ${RASTRUM_FLAGS_${isa}})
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
