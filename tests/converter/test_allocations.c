/* Each allocation of a load fails in turn. */
#include "converter/checks.h"

#include <glob.h>

typedef struct budget {
    long left, live;
} budget;

static void *allocate(void *user, size_t bytes)
{
    budget *b = user;
    if (b->left-- == 0) {
        return NULL;
    }
    b->live++;
    return malloc(bytes);
}

static void release(void *user, void *block)
{
    ((budget *)user)->live--;
    free(block);
}

static void fail_each_allocation(const char *path)
{
    budget b = {-1};
    rst_context *limited = NULL;
    CHECK(rst_context_create(&(rst_context_desc){1, .allocator = {allocate, release, &b}},
                             &limited) == RST_OK,
          "context");
    const long before = b.live;
    rst_result result = RST_ERR_MEMORY;
    for (long allowed = 0; result != RST_OK; allowed++) {
        rst_model *model = NULL;
        b.left = allowed;
        result = rst_model_load(limited, path, NULL, &model);
        CHECK(result == (b.left < 0 ? RST_ERR_MEMORY : RST_OK), "%s, allocation %ld: %s", path,
              allowed, rst_error_message(limited));
        rst_model_destroy(model);
        CHECK(b.live == before, "%s, allocation %ld: a leak", path, allowed);
    }
    rst_context_destroy(limited);
}

TEST(a_failed_allocation_is_reported_and_leaks_nothing)
{
    glob_t seeds;
    CHECK(glob(TEST_DATA "/../fuzz/corpus/{{amf,dxf,las,off,splats,spz,x3d}/seed*,"
                         "gzip/seed-spz,zip/seed-{nested,plain}}",
               GLOB_BRACE, NULL, &seeds) == 0,
          "no seeds");
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        fail_each_allocation(seeds.gl_pathv[i]);
    }
    globfree(&seeds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(a_failed_allocation_is_reported_and_leaks_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
