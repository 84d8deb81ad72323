/* Replays the seeds, and what the fuzzer found, in corpus/TARGET. A failure aborts. */
#include "formats/models.h"
#include "fuzz/fuzz.h"

#include <glob.h>
#include <unistd.h>

/* In a block of its own, so that the sanitizer sees a read past the end. */
static uint64_t run_copy(const fuzz_target *target, const uint8_t *data, size_t size)
{
    uint8_t *copy = malloc(size ? size : 1);
    CHECK(copy, "out of memory");
    uint64_t hash = fuzz_run(target, (fuzz_input){memcpy(copy, data, size), size});
    free(copy);
    return hash;
}

static void for_each_file(const char *prefix, void (*visit)(const fuzz_target *, const char *))
{
    for (size_t i = 0; i < fuzz_target_count; i++) {
        char pattern[64];
        snprintf(pattern, sizeof pattern, "corpus/%s/%s*", fuzz_targets[i].name, prefix);
        glob_t found;
        CHECK(glob(pattern, 0, NULL, &found) == 0 || *prefix, "nothing matches %s", pattern);
        for (size_t k = 0; k < found.gl_pathc; k++) {
            visit(&fuzz_targets[i], found.gl_pathv[k]);
        }
        globfree(&found);
    }
}

static void replay(const fuzz_target *target, const char *path)
{
    print_message("%s\n", path);
    rst_bytes file = read_file(path);
    CHECK(run_copy(target, file.data, file.size) || !strstr(path, "/seed"), "%s is refused", path);
}

TEST(every_input_passes_and_every_seed_is_accepted)
{
    for_each_file("", replay);
}

static void cut(const fuzz_target *target, const char *path)
{
    rst_bytes file = read_file(path);
    bool draws =
        target->run == fuzz_views || target->run == fuzz_screen || target->run == fuzz_palette;
    for (size_t size = 0; !draws && size < file.size; size++) {
        run_copy(target, file.data, size);
    }
}

TEST(a_file_may_be_cut_at_any_length)
{
    for_each_file("seed", cut);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_input_passes_and_every_seed_is_accepted),
        cmocka_unit_test(a_file_may_be_cut_at_any_length),
    };
    fuzz_start();
    int failures = symlink(FUZZ_CORPUS, "corpus") || cmocka_run_group_tests(tests, NULL, NULL);
    fuzz_stop();
    return failures;
}
