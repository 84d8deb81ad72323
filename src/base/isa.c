#include "base/isa.h"

#include <stdlib.h>
#include <string.h>

const char *rst_isa_name(rst_isa isa)
{
    static const char *const names[RST_ISA_COUNT] = {"auto",   "portable", "sse41", "avx2",
                                                     "avx512", "neon",     "wasm"};
    return (unsigned)isa < RST_ISA_COUNT ? names[isa] : "unknown";
}

bool rst_isa_available(rst_isa isa)
{
    switch (isa) {
    case RST_ISA_AUTO:
    case RST_ISA_PORTABLE:
#if RST_WITH_NEON
    case RST_ISA_NEON:
#elif RST_WITH_WASM
    case RST_ISA_WASM:
#endif
        return true;
#if RST_WITH_SSE41
    case RST_ISA_SSE41:
        return __builtin_cpu_supports("sse4.1") && __builtin_cpu_supports("popcnt");
#endif
#if RST_WITH_AVX2
    case RST_ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
               __builtin_cpu_supports("bmi2");
#endif
#if RST_WITH_AVX512
    case RST_ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
    default:
        return false;
    }
}

static rst_isa isa_from_environment(void)
{
    const char *name = getenv("RASTRUM_ISA");
    rst_isa isa = RST_ISA_AUTO;
    while (name && *name && isa < RST_ISA_COUNT && strcmp(name, rst_isa_name(isa)) != 0) {
        isa++;
    }
    return isa;
}

bool rst_isa_choose(rst_isa wanted, rst_isa *chosen)
{
    rst_isa isa = wanted == RST_ISA_AUTO ? isa_from_environment() : wanted;
    if (isa == RST_ISA_AUTO) {
        isa = RST_ISA_COUNT;
        while (!rst_isa_available(isa)) {
            isa--;
        }
    }
    *chosen = isa;
    return rst_isa_available(isa);
}
