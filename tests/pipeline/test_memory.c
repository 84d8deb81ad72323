/* What the pipeline and its devices allocate, and what happens when they cannot. */
#include "pipeline/random_arrays.h"
#include "pipeline/random_draws.h"
#include "support/counting_allocator.h"

enum {
    SIDE = 70
};

/* A fixture with only its context. */
static fixture start(counting_allocator *counter, int threads)
{
    fixture s = {.target = {.width = SIDE, .height = SIDE, .area = SIDE * SIDE}};
    const rst_context_desc desc = counting_context_desc(counter, threads);
    CHECK(rst_context_create(&desc, &s.ctx) == RST_OK, "no context");
    s.target.ctx = s.ctx;
    s.target.pixels = test_array(s.target.area, sizeof *s.target.pixels);
    return s;
}

enum {
    PLAIN_RASTER,
    FULL_RASTER, /* with four samples, planes and linear blending */
    RECORDER,
    DEVICES
};

static rst_result add_device(fixture *s, int kind)
{
    rst_raster_desc desc = {SIDE, SIDE, s->target.pixels};
    if (kind == FULL_RASTER) {
        desc.samples = 4;
        desc.planes = RST_PLANE_DEPTH | RST_PLANE_DISTANCE | RST_PLANE_ID | RST_PLANE_EXTRA;
        desc.linear = true;
    }
    rst_device **out = &s->target.device;
    rst_result result = kind == RECORDER ? rst_recorder_create(s->ctx, SIDE, SIDE, out)
                                         : rst_raster_create(s->ctx, &desc, out);
    return result ? result : rst_view_create(*out, NULL, &s->view);
}

TEST(a_steady_frame_allocates_nothing)
{
    for (int i = 0; i < 2 * DEVICES; i++) {
        counting_allocator counter = {0};
        fixture s = start(&counter, i < DEVICES ? 1 : 3);
        CHECK_OK(s.ctx, add_device(&s, i % DEVICES));
        random_draws *scene = random_draws_create(&s, i, true);
        long calls = 0;
        for (int frame = 0; frame < 12; frame++) {
            CHECK_OK(s.ctx, random_draws_frame(scene));
            CHECK(frame < 2 || counter.calls == calls, "case %d: frame %d made %ld allocations", i,
                  frame, counter.calls - calls);
            calls = counter.calls;
        }
        random_draws_destroy(scene);
        fixture_close(&s);
        CHECK(counter.live == 0, "case %d leaks %ld blocks", i, counter.live);
    }
}

TEST(any_allocation_may_fail_while_objects_are_made)
{
    for (int kind = 0; kind < DEVICES; kind++) {
        rst_result result = RST_ERR_MEMORY;
        for (long nth = 1; result != RST_OK; nth++) {
            counting_allocator counter = {0};
            fixture s = start(&counter, 1);
            fail_allocation(&counter, nth);
            rst_texture *texture = NULL;
            rst_material *material = NULL;
            rst_texture_desc image = {SIDE, SIDE, s.target.pixels, .srgb = kind == FULL_RASTER,
                                      .max_size = 40};
            result = add_device(&s, kind);
            result = result ? result : rst_texture_create(s.ctx, &image, &texture);
            result = result
                         ? result
                         : rst_material_create(
                               s.ctx, &(rst_material_desc){{{RST_LAYER_COORDS}, {RST_LAYER_DRAW}}},
                               &material);
            CHECK(result == (allocation_failed(&counter) ? RST_ERR_MEMORY : RST_OK),
                  "device %d, allocation %ld", kind, nth);
            rst_material_destroy(material);
            rst_texture_destroy(texture);
            fixture_close(&s);
            CHECK(counter.live == 0, "device %d, allocation %ld: %ld blocks leak", kind, nth,
                  counter.live);
        }
    }
}

static uint64_t hash_result(const fixture *s, int kind)
{
    rst_recording recording = {0};
    if (kind == RECORDER) {
        CHECK_OK(s->ctx, rst_recorder_read(s->target.device, &recording));
    }
    return target_hash(&s->target, 0) + recording.primitive_count;
}

/* Fails the nth allocation of the first frame, if there is one, and draws the frame again. */
static uint64_t recover(int kind, long nth, bool *failed)
{
    counting_allocator counter = {0};
    fixture s = start(&counter, 1);
    CHECK_OK(s.ctx, add_device(&s, kind));
    random_draws *scene = random_draws_create(&s, 9, true);
    fail_allocation(&counter, nth);
    rst_result result = random_draws_frame(scene);
    *failed = allocation_failed(&counter);
    fail_allocation(&counter, 0);
    CHECK(result == (*failed ? RST_ERR_MEMORY : RST_OK), "device %d, allocation %ld: %s", kind, nth,
          rst_result_name(result));
    CHECK_OK(s.ctx, random_draws_frame(scene));
    uint64_t hash = hash_result(&s, kind);
    random_draws_destroy(scene);
    fixture_close(&s);
    CHECK(counter.live == 0, "device %d, allocation %ld: %ld blocks leak", kind, nth, counter.live);
    return hash;
}

TEST(any_allocation_may_fail_in_a_frame_and_the_next_frame_is_right)
{
    for (int kind = 0; kind < DEVICES; kind++) {
        bool failed = false;
        uint64_t want = recover(kind, 0, &failed);
        long nth = 0;
        do {
            nth++;
            CHECK(recover(kind, nth, &failed) == want, "device %d, allocation %ld", kind, nth);
        } while (failed);
        CHECK(nth > 1, "device %d: the frame allocates nothing", kind);
    }
}

TEST(array_draws_survive_any_failed_allocation_and_then_need_none)
{
    random_arrays *frame = random_arrays_create(3);
    uint64_t want = 0;
    for (long nth = 0, failed = true; failed; nth++) {
        counting_allocator counter = {0};
        fixture s = start(&counter, 1);
        CHECK_OK(s.ctx, add_device(&s, PLAIN_RASTER));
        fail_allocation(&counter, nth);
        rst_result result = random_arrays_frame(frame, s.view);
        failed = nth == 0 || allocation_failed(&counter);
        fail_allocation(&counter, 0);
        CHECK(result == (nth && failed ? RST_ERR_MEMORY : RST_OK), "allocation %ld", nth);
        CHECK_OK(s.ctx, random_arrays_frame(frame, s.view));
        want = nth ? want : hash_result(&s, PLAIN_RASTER);
        CHECK(hash_result(&s, PLAIN_RASTER) == want, "allocation %ld", nth);
        for (int i = 0; !nth && i < 4; i++) {
            const long before = counter.calls;
            CHECK_OK(s.ctx, random_arrays_frame(frame, s.view));
            CHECK(i < 3 || counter.calls == before, "a steady frame allocates");
        }
        fixture_close(&s);
        CHECK(counter.live == 0, "allocation %ld: %ld blocks leak", nth, counter.live);
    }
    free(frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_frame_allocates_nothing),
        cmocka_unit_test(any_allocation_may_fail_while_objects_are_made),
        cmocka_unit_test(any_allocation_may_fail_in_a_frame_and_the_next_frame_is_right),
        cmocka_unit_test(array_draws_survive_any_failed_allocation_and_then_need_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
