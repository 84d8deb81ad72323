# The instruction sets of the target CPU and their flags, for Rastrum's kernels and users' shaders.

include(CheckSymbolExists)

# Sets RASTRUM_ISAS, and RASTRUM_FLAGS_<isa> for each that needs any.
macro(rastrum_find_isas)
    check_symbol_exists(__x86_64__ "" RASTRUM_FOR_X86_64)
    check_symbol_exists(__aarch64__ "" RASTRUM_FOR_AARCH64)
    check_symbol_exists(__wasm__ "" RASTRUM_FOR_WASM)

    set(RASTRUM_ISAS portable)
    if(RASTRUM_FOR_X86_64)
        list(APPEND RASTRUM_ISAS sse41 avx2 avx512)
    elseif(RASTRUM_FOR_AARCH64)
        list(APPEND RASTRUM_ISAS neon)
    elseif(RASTRUM_FOR_WASM)
        list(APPEND RASTRUM_ISAS wasm)
    endif()

    set(RASTRUM_FLAGS_sse41 -msse4.1 -mpopcnt)
    # Generic tuning splits unaligned 256-bit loads, which only the first AVX CPUs wanted.
    set(RASTRUM_FLAGS_avx2 -mavx2 -mbmi -mbmi2 -mpopcnt -mprfchw -mtune=znver3)
    if(WIN32 AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
        # There GCC aligns the stack to 16 bytes only, yet spills wider vectors with aligned moves.
        list(APPEND RASTRUM_FLAGS_avx2 -Wa,-muse-unaligned-vector-move)
    endif()
    set(RASTRUM_FLAGS_avx512 ${RASTRUM_FLAGS_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
    set(RASTRUM_FLAGS_wasm -msimd128)
endmacro()

# rastrum_shader_sources(TARGET FILE...): builds C sources once for each instruction set, into a
# target of the current directory. See <rastrum/simd/variants.h>.
function(rastrum_shader_sources target)
    rastrum_find_isas()
    foreach(source IN LISTS ARGN)
        get_filename_component(path ${source} ABSOLUTE)
        string(MAKE_C_IDENTIFIER ${source} name)
        foreach(isa IN LISTS RASTRUM_ISAS)
            string(TOUPPER ${isa} upper)
            set(variant ${CMAKE_CURRENT_BINARY_DIR}/${target}_variants/${name}_${isa}.c)
            file(GENERATE OUTPUT ${variant} CONTENT
                "#define RST_KERNEL_ISA ${isa}\n#define RST_FOR_${upper}\n#include \"${path}\"\n")
            set_property(SOURCE ${variant} PROPERTY COMPILE_OPTIONS -ffp-contract=off ${RASTRUM_FLAGS_${isa}})
            target_sources(${target} PRIVATE ${variant})
        endforeach()
    endforeach()
endfunction()
