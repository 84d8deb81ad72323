#include "support/support.h"

#include <stdatomic.h>
#include <string.h>

enum {
    ITEMS = 1000
};

typedef struct visits {
    atomic_int of_item[ITEMS];
    atomic_int in_worker[RST_MAX_THREADS];
    atomic_int clashes;
    int threads;
} visits;

static void visit(void *argument, size_t index, int worker)
{
    visits *seen = argument;
    if (worker >= seen->threads || atomic_fetch_add(&seen->in_worker[worker], 1) != 0) {
        atomic_fetch_add(&seen->clashes, 1);
    }
    atomic_fetch_add(&seen->of_item[index], 1);
    atomic_fetch_sub(&seen->in_worker[worker], 1);
}

static void check_loops(rst_context *ctx)
{
    for (size_t count = 0; count <= ITEMS; count += count / 8 + 1) {
        visits seen = {.threads = rst_context_threads(ctx)};
        rst_parallel_for(ctx, count, visit, &seen);
        CHECK(seen.clashes == 0, "%d threads, %zu items", seen.threads, count);
        for (size_t i = 0; i < ITEMS; i++) {
            CHECK(seen.of_item[i] == (i < count), "%d threads, item %zu", seen.threads, i);
        }
    }
    rst_context_destroy(ctx);
}

TEST(a_loop_visits_each_index_once)
{
    for (int threads = 1; threads <= 64; threads *= 2) {
        check_loops(test_context((test_path){.threads = threads}));
    }
}

static void run_backwards(void *user, int count, void (*task)(void *, int), void *argument)
{
    ++*(int *)user;
    while (count-- > 0) {
        task(argument, count);
    }
}

TEST(the_host_may_supply_the_threads)
{
    int calls = 0;
    rst_context *ctx = NULL;
    rst_context_desc desc = {.threads = 4, .tasks = {run_backwards, &calls}};
    CHECK_OK(ctx, rst_context_create(&desc, &ctx));
    check_loops(ctx);
    assert_true(calls > 0);
}

TEST(bad_descriptions_are_refused)
{
    rst_context *ctx = NULL;
    assert_int_equal(rst_context_create(&(rst_context_desc){.threads = -1}, &ctx),
                     RST_ERR_ARGUMENT);
    assert_int_equal(rst_context_create(&(rst_context_desc){.isa = RST_ISA_COUNT}, &ctx),
                     RST_ERR_UNSUPPORTED);
    assert_null(ctx);
}

TEST(allocations_are_aligned_and_overflow_is_refused)
{
    rst_context *ctx = test_context((test_path){0});
    for (size_t size = 0; size < 200; size += 7) {
        void *memory = rst_alloc(ctx, size, 3);
        CHECK(memory && (uintptr_t)memory % 64 == 0, "size %zu", size);
        rst_free(ctx, memory);
    }
    assert_null(rst_alloc(ctx, SIZE_MAX / 2, 3));
    rst_context_destroy(ctx);
}

TEST(a_message_can_wrap_the_last_one_and_stays_one_line)
{
    rst_context *ctx = test_context((test_path){0});
    rst_fail(ctx, RST_ERR_FORMAT, "cut\nshort");
    assert_int_equal(rst_fail(ctx, RST_ERR_IO, "a.stl: %s", rst_error_message(ctx)), RST_ERR_IO);
    assert_string_equal(rst_error_message(ctx), "a.stl: cut?short");
    rst_context_destroy(ctx);
}

TEST(a_cancelled_context_allocates_nothing_until_it_is_resumed)
{
    rst_context *ctx = test_context((test_path){0});
    rst_scene *scene;
    rst_context_set_cancelled(ctx, true);
    CHECK(rst_context_is_cancelled(ctx) && rst_scene_create(ctx, &scene) == RST_ERR_MEMORY,
          "it ran");
    rst_context_set_cancelled(ctx, false);
    CHECK_OK(ctx, rst_scene_create(ctx, &scene));
    rst_scene_destroy(scene);
    rst_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_visits_each_index_once),
        cmocka_unit_test(the_host_may_supply_the_threads),
        cmocka_unit_test(bad_descriptions_are_refused),
        cmocka_unit_test(allocations_are_aligned_and_overflow_is_refused),
        cmocka_unit_test(a_message_can_wrap_the_last_one_and_stays_one_line),
        cmocka_unit_test(a_cancelled_context_allocates_nothing_until_it_is_resumed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
