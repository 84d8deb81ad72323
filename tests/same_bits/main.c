/* same_bits HASHES                      checks this build against the file
 * same_bits HASHES --write [PICTURES]   rewrites the file, and saves the pictures in that folder
 *
 * Each case runs on every instruction set, on many threads, and in the host's other float modes.
 * Several cases run at once, each with a context of its own. */
#include "case_run.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_CASES = 256,
    MOST_THREADS = 64,
    CASES_AT_ONCE = 3,
};

static const struct {
    const char *name;
    void (*run)(case_run *t, uint32_t seed);
    uint32_t seeds;
} kinds[] = {
    {"frame", run_frame, 12},
    {"draws", run_random_draws, 40},
    {"awkward", run_awkward_random_draws, 24},
    {"arrays", run_random_arrays, 16},
    {"palette", run_palette_batch, 4},
    {"splats", run_splats, 5},
    {"picks", run_picks, 4},
    {"math", run_math, 4},
    {"clears", run_random_clears, 16},
    {"shadows", run_shadow_maps, 8},
};

typedef struct test_case {
    char name[32];
    void (*run)(case_run *t, uint32_t seed);
    uint32_t seed;
    uint64_t hash; /* of the portable build on one thread */
    bool consistent;
} test_case;

typedef struct suite {
    test_case cases[MOST_CASES];
    size_t count;
    const char *pictures;
} suite;

static void list_cases(suite *s)
{
    for (size_t kind = 0; kind < COUNT(kinds); kind++) {
        for (uint32_t seed = 0; seed < kinds[kind].seeds; seed++) {
            CHECK(s->count < MOST_CASES, "too many cases");
            test_case *c = &s->cases[s->count++];
            *c = (test_case){.run = kinds[kind].run, .seed = seed, .consistent = true};
            snprintf(c->name, sizeof c->name, "%s-%" PRIu32, kinds[kind].name, seed);
        }
    }
}

static uint64_t hash_of(const test_case *c, case_run t)
{
    t.hash = HASH_START;
    c->run(&t, c->seed);
    return t.hash;
}

static void compare(test_case *c, case_run t)
{
    if (hash_of(c, t) != c->hash) {
        printf("%s: %s, %d threads, %s, differs from portable on one thread\n", c->name,
               rst_isa_name(t.path.isa), t.path.threads, float_mode_name(t.float_mode));
        c->consistent = false;
    }
}

/* Thread counts and float modes take turns, so that the cases cover all between them. */
static void run_case(void *argument, size_t index, int worker)
{
    (void)worker;
    suite *s = argument;
    test_case *c = &s->cases[index];
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.ppm", s->pictures ? s->pictures : "", c->name);
    c->hash = hash_of(c, (case_run){{RST_ISA_PORTABLE, 1}, 0, s->pictures ? path : NULL});

    rst_isa fastest = RST_ISA_PORTABLE;
    for (rst_isa isa = RST_ISA_PORTABLE + 1; isa < RST_ISA_COUNT; isa++) {
        if (rst_isa_available(isa)) {
            compare(c, (case_run){{isa, 1}});
            fastest = isa;
        }
    }
    compare(c, (case_run){{fastest, 2 + (int)(index % (MOST_THREADS - 1))}});
    const int other_modes = float_mode_count() - 1;
    if (other_modes > 0) {
        compare(c, (case_run){{fastest, 2}, 1 + (int)(index % other_modes)});
    }
}

static void write_hashes(const suite *s, const char *path)
{
    FILE *file = fopen(path, "wb");
    CHECK(file, "cannot write %s", path);
    for (const test_case *c = s->cases; c < s->cases + s->count; c++) {
        fprintf(file, "%016" PRIx64 " %s\n", c->hash, c->name);
    }
    CHECK(fclose(file) == 0, "cannot write %s", path);
}

static size_t count_changes(const suite *s, const char *path)
{
    FILE *file = fopen(path, "rb");
    CHECK(file, "cannot read %s", path);
    size_t changes = 0;
    for (const test_case *c = s->cases; c < s->cases + s->count; c++) {
        uint64_t hash = 0;
        char name[sizeof c->name];
        if (fscanf(file, "%" SCNx64 " %31s", &hash, name) != 2 || strcmp(name, c->name) != 0 ||
            hash != c->hash) {
            printf("%s %s", changes++ ? "," : "not as recorded:", c->name);
        }
    }
    fclose(file);
    if (changes) {
        puts("\nIf a change was meant to alter these, run ./dev rehash and look at the pictures.");
    }
    return changes;
}

int main(int argc, char **argv)
{
    const bool writing = argc > 2 && strcmp(argv[2], "--write") == 0;
    if (writing ? argc > 4 : argc != 2) {
        fputs("usage: same_bits HASHES [--write [PICTURES]]\n", stderr);
        return 2;
    }
    static suite s;
    s.pictures = argc == 4 ? argv[3] : NULL;
    list_cases(&s);
    rst_context *ctx = test_context((test_path){.threads = CASES_AT_ONCE});
    rst_parallel_for(ctx, s.count, run_case, &s);
    const char *fastest = rst_isa_name(rst_context_isa(ctx));
    rst_context_destroy(ctx);

    size_t failures = 0;
    for (size_t i = 0; i < s.count; i++) {
        failures += !s.cases[i].consistent;
    }
    if (writing && !failures) {
        write_hashes(&s, argv[1]);
    }
    failures += count_changes(&s, argv[1]);
    printf("%zu cases, from portable to %s: %zu failures\n", s.count, fastest, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
