/* usage: test_gl_random_calls [FIRST_SEED COUNT]. The fuzz target, on seeded noise. */
#include "gl/fuzz_calls.h"
#include "support/support.h"

#include <stdio.h>

static uint32_t first_seed = 1, seed_count = 200;

TEST(random_calls_are_safe_and_give_the_same_bits)
{
    uint32_t drawn = 0;
    for (uint32_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        uint8_t bytes[6000];
        test_random random = {seed};
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = (uint8_t)random_bits(&random);
        }
        printf("seed %u\n", seed); /* a failure aborts */
        fflush(stdout);
        LLVMFuzzerTestOneInput(bytes, sizeof bytes);
        drawn += run_calls(bytes, sizeof bytes / 4) != 0;
    }
    CHECK(drawn >= seed_count / 2, "only %u sequences drew anything", drawn);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        first_seed = (uint32_t)strtoul(argv[1], NULL, 10);
        seed_count = (uint32_t)strtoul(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_are_safe_and_give_the_same_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
