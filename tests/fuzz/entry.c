/* What libFuzzer calls. The environment variable FUZZ_TARGET names the target. */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const fuzz_target *start(void)
{
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; name && i < fuzz_target_count; i++) {
        if (strcmp(name, fuzz_targets[i].name) == 0) {
            fuzz_start();
            atexit(fuzz_stop);
            return &fuzz_targets[i];
        }
    }
    fputs("FUZZ_TARGET must name a folder of tests/fuzz/corpus\n", stderr);
    _Exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const fuzz_target *target;
    target = target ? target : start();
    fuzz_run(target, (fuzz_input){data, size});
    return 0;
}
