#include "test_simd.h"

#include "base/common.h"
#include "base/float_mode.h"
#include "support/support.h"

#include <math.h>

static uint32_t random_word(test_random *random)
{
    static const float awkward[] = {
        0,       0.5f,           1.5f,    2.5f,           0x1.fffffep-2f, 1,        255, 0x1p-149f,
        0x1p23f, 0x1.fffffep22f, 0x1p31f, 0x1.fffffep30f, 0x1p32f,        INFINITY, NAN};
    uint32_t bits = random_bits(random);
    switch (random_below(random, 5)) {
    case 0:
        return rst_float_bits(awkward[random_below(random, COUNT(awkward))]) | bits << 31;
    case 1:
        return rst_float_bits((float)((int)(bits % 4096) - 2048) / 8);
    case 2: /* the extremes of 16-bit lanes */
        return (bits & 0x80008000) | (bits & 1 ? 0x7fff : 0) | (bits & 2 ? 0x7fff0000 : 0);
    default:
        return bits;
    }
}

static simd_input random_input(uint32_t seed)
{
    test_random random = {seed};
    simd_input input = {.choice = seed < 2 ? 0 - seed : random_bits(&random)};
    for (size_t i = 0; i < SIMD_WORDS; i++) {
        input.a[i] = random_word(&random);
        input.b[i] = random_below(&random, 8) ? random_word(&random) : input.a[i];
    }
    for (size_t i = 0; i < COUNT(input.memory); i++) {
        input.memory[i] = random_bits(&random);
    }
    for (size_t i = 0; i < COUNT(input.index); i++) {
        input.index[i] = random_below(&random, 16);
    }
    return input;
}

static void check_build(rst_isa isa, const simd_input *input, uint32_t seed)
{
    const simd_operation *operations = RST_SELECT_KERNELS(simd_under_test, isa)->operations;
    for (size_t i = 0; operations[i].name; i++) {
        uint32_t want[SIMD_WORDS];
        uint32_t got[SIMD_WORDS];
        memset(want, 0xff, sizeof want);
        if (!operations[i].promise) {
            simd_under_test_portable.operations[i].run(input, want);
        }
        operations[i].run(input, got);
        for (size_t lane = 0; lane < SIMD_WORDS; lane++) {
            CHECK(got[lane] == want[lane],
                  "%s, %s, seed %u, lane %zu: %08x and %08x give %08x, not %08x", rst_isa_name(isa),
                  operations[i].name, seed, lane, input->a[lane], input->b[lane], got[lane],
                  want[lane]);
        }
    }
}

TEST(every_build_gives_the_portable_bits)
{
    RST_FLOAT_SCOPE; /* a program linked with -ffast-math starts out flushing to zero */
    for (uint32_t seed = 0; seed < 3000; seed++) {
        simd_input input = random_input(seed);
        for (rst_isa isa = RST_ISA_PORTABLE; isa < RST_ISA_COUNT; isa++) {
            if (rst_isa_available(isa)) {
                check_build(isa, &input, seed);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_build_gives_the_portable_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
