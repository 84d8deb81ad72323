# Compiler options for every target of the project.

add_compile_options(
    # The same bits everywhere: no fused multiply-add. Without errno, sqrt is one instruction.
    -ffp-contract=off -fno-math-errno
    -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wvla -Wno-missing-field-initializers
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
    $<$<BOOL:${RASTRUM_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
