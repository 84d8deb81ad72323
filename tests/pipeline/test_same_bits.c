/* One input gives one picture, however it is drawn. */
#include "pipeline/random_draws.h"

#include <fenv.h>

enum {
    WIDTH = 101,
    HEIGHT = 75,
    PLANES = RST_PLANE_DEPTH | RST_PLANE_DISTANCE | RST_PLANE_ID | RST_PLANE_EXTRA,
};

static rst_raster_desc target_for(uint32_t seed)
{
    return random_draws_target(seed, WIDTH, HEIGHT, PLANES);
}

static rst_view_desc view_for(uint32_t seed)
{
    return random_draws_view(seed, WIDTH, HEIGHT);
}

/* Draws the seed's random draws in some way, and hashes the target. */
static uint64_t hash_frame(test_path path, uint32_t seed, bool whole_draws,
                           void (*draw)(const random_draws *scene))
{
    rst_view_desc view = view_for(seed);
    fixture s = fixture_open(path, target_for(seed), &view);
    random_draws *scene = random_draws_create(&s, seed, whole_draws);
    draw(scene);
    uint64_t hash = target_hash(&s.target, target_for(seed).planes);
    size_t changes = 0;
    for (size_t at = 1; at < s.target.area; at++) {
        changes += s.target.pixels[at] != s.target.pixels[at - 1];
    }
    CHECK(changes > 100, "seed %u drew next to nothing", seed);
    random_draws_destroy(scene);
    fixture_close(&s);
    return hash;
}

static void draw_plainly(const random_draws *scene)
{
    CHECK_OK(scene->fixture->ctx, random_draws_frame(scene));
}

TEST(every_instruction_set_and_thread_count_gives_the_same_picture)
{
    test_path paths[TEST_MAX_PATHS];
    size_t count = test_paths(paths);
    for (uint32_t seed = 0; seed < 24; seed++) {
        uint64_t want = hash_frame(paths[0], seed, true, draw_plainly);
        for (size_t i = 1; i < count; i++) {
            CHECK(hash_frame(paths[i], seed, true, draw_plainly) == want, "seed %u, %s, %d threads",
                  seed, rst_isa_name(paths[i].isa), paths[i].threads);
        }
    }
}

TEST(a_transient_target_gives_the_same_picture)
{
    for (uint32_t seed = 0; seed < 16; seed++) {
        rst_view_desc view = view_for(seed);
        rst_raster_desc target = target_for(seed);
        target.transient = true;
        fixture s = fixture_open((test_path){.threads = 2}, target, &view);
        for (uint32_t frame = 0; frame < 2; frame++) {
            random_draws *scene = random_draws_create(&s, frame ? seed : seed + 100, true);
            draw_plainly(scene);
            random_draws_destroy(scene);
        }
        uint64_t hash = target_hash(&s.target, target.planes);
        CHECK(hash == hash_frame(s.target.path, seed, true, draw_plainly), "seed %u", seed);
        rst_pass pass = {.clear.keep_depth = true};
        CHECK_REFUSED(s.ctx, rst_device_begin(s.target.device, &pass), "transient");
        fixture_close(&s);
    }
}

static void check_same(uint32_t seed, bool whole_draws, void (*draw)(const random_draws *scene))
{
    const test_path path = {.threads = 2};
    CHECK(hash_frame(path, seed, whole_draws, draw) ==
              hash_frame(path, seed, whole_draws, draw_plainly),
          "seed %u", seed);
}

static void draw_expanded_or_short(const random_draws *scene)
{
    fixture_begin(scene->fixture);
    for (size_t i = 0; i < RANDOM_DRAWS; i++) {
        rst_draw draw = random_draws_select(scene, i, i % 3 != 0);
        draw.indices16 = draw.indices32 ? scene->draws[i].short_indices : NULL;
        draw.indices32 = NULL;
        fixture_draw(scene->fixture, scene->materials[scene->draws[i].material], &draw);
    }
    fixture_end(scene->fixture);
}

TEST(indexed_draws_equal_expanded_ones)
{
    for (uint32_t seed = 100; seed < 124; seed++) {
        if (!view_for(seed).exact) { /* an exact view's sort depends on unused vertices too */
            check_same(seed, true, draw_expanded_or_short);
        }
    }
}

/* With `passes`, each primitive is finished before the next is seen. */
static void draw_singly(const random_draws *scene, bool passes)
{
    static const size_t corners[] = {3, 3, 4, 2, 1};
    static uint32_t picked[RANDOM_DRAWS][RANDOM_INDICES][4];
    const fixture *s = scene->fixture;
    fixture_begin(s);
    for (size_t i = 0; i < RANDOM_DRAWS; i++) {
        rst_draw draw = random_draws_select(scene, i, false);
        bool strip = draw.primitive == RST_TRIANGLE_STRIP;
        size_t size = draw.index_count = corners[draw.primitive];
        for (size_t first = 0; first + size <= RANDOM_INDICES; first += strip ? 1 : size) {
            for (size_t k = 0; k < size; k++) {
                picked[i][first][k] =
                    scene->draws[i].indices[first + (strip && first % 2 ? 2 - k : k)];
            }
            draw.indices32 = picked[i][first];
            fixture_draw(s, scene->materials[scene->draws[i].material], &draw);
            if (passes) {
                fixture_end(s);
                fixture_begin(s);
            }
        }
    }
    fixture_end(s);
}

static void draw_in_many_draws(const random_draws *scene)
{
    draw_singly(scene, false);
}

static void draw_in_many_passes(const random_draws *scene)
{
    fixture_begin(scene->fixture);
    fixture_end(scene->fixture);
    rst_view_desc view = view_for(scene->seed);
    view.clear.keep_color = view.clear.keep_depth = view.clear.keep_stencil = true;
    CHECK_OK(scene->fixture->ctx, rst_view_configure(scene->fixture->view, &view));
    draw_singly(scene, true);
}

TEST(a_frame_equals_its_primitives_drawn_one_at_a_time)
{
    for (uint32_t seed = 200; seed < 240; seed++) {
        bool kept_exactly = seed % 4 == 0; /* other targets round to bytes between passes */
        check_same(seed, false, kept_exactly ? draw_in_many_passes : draw_in_many_draws);
    }
}

static void draw_after_another_frame(const random_draws *scene)
{
    rst_stack_rotate(rst_view_camera(scene->fixture->view), 1, 0, 0, 1);
    draw_plainly(scene);
    rst_stack_reset(rst_view_camera(scene->fixture->view));
    draw_plainly(scene);
}

TEST(a_frame_does_not_depend_on_the_one_before)
{
    for (uint32_t seed = 300; seed < 308; seed++) {
        check_same(seed, true, draw_after_another_frame);
    }
}

#if defined(FE_UPWARD)
static void draw_rounding_upward(const random_draws *scene)
{
    fesetround(FE_UPWARD);
    rst_view_desc view = view_for(scene->seed);
    rst_result result = rst_view_configure(scene->fixture->view, &view);
    result = result ? result : random_draws_frame(scene);
    volatile float tiny = 1e-30f;
    volatile float sum = 1 + tiny;
    fesetround(FE_TONEAREST);
    CHECK(result == RST_OK && sum > 1, "the host's rounding mode was lost");
}
#endif

TEST(the_hosts_rounding_mode_changes_nothing_and_is_kept)
{
#if defined(FE_UPWARD)
    for (uint32_t seed = 400; seed < 408; seed++) {
        check_same(seed, true, draw_rounding_upward);
    }
#else
    skip();
#endif
}

/* Far more quads than one wave of geometry holds. Each covers one pixel, in turn opaque and
 * added, and at a depth that hides it now and then; so every pixel depends on the order. */
static void check_many_waves(test_path path, int samples, bool transient)
{
    enum {
        SIDE = 128,
        AREA = SIDE * SIDE,
        LAYERS = 90
    };
    rst_view_desc view = {.projection = {RST_PROJECTION_ORTHOGRAPHIC, .far_z = 200}};
    fixture s = fixture_open(path,
                             (rst_raster_desc){SIDE, SIDE, .samples = samples,
                                               .planes = transient ? 0 : RST_PLANE_ID,
                                               .transient = transient},
                             &view);
    const rst_material *material =
        MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_DRAW});
    rst_vec3 *corners = test_array(4 * AREA, sizeof *corners);
    uint32_t *colors = test_array(4 * AREA + 4 * LAYERS, sizeof *colors);
    uint32_t *want = test_array(2 * AREA, sizeof *want); /* colours, then ids */
    for (int i = 0; i < 4 * AREA; i++) {
        int column = i / 4 % SIDE + i % 4 / 2;
        int row = i / 4 / SIDE + (i % 4 == 1 || i % 4 == 2);
        corners[i] = (rst_vec3){(float)column * 2 / SIDE - 1, 1 - (float)row * 2 / SIDE, 0};
    }
    for (uint32_t i = 0; i < 4 * AREA + 4 * LAYERS; i++) {
        colors[i] = i / 4 * 2654435761u >> 3 & 0x03030303;
    }
    fixture_begin(&s);
    for (int layer = 0; layer < LAYERS; layer++) {
        bool hidden = layer % 7 == 6;
        bool opaque = layer < 30 && layer % 2 == 0;
        rst_stack_reset(rst_view_object(s.view));
        rst_stack_translate(rst_view_object(s.view), 0, 0, hidden ? -150 : (float)layer - 100);
        CHECK_OK(s.ctx,
                 rst_view_set_state(
                     s.view, &(rst_state){.blend = opaque ? RST_BLEND_OFF : RST_BLEND_FACTORS}));
        size_t quads = AREA - 100 * layer; /* so that every layer is the last somewhere */
        rst_draw draw = {RST_QUADS,
                         4 * quads,
                         {{corners, 4 * AREA}, {&colors[4 * layer], 4 * AREA}},
                         .id = layer};
        fixture_draw(&s, material, &draw);
        for (size_t at = 0; at < quads && !hidden; at++) {
            want[AREA + at] = layer;
            want[at] = (opaque ? 0 : want[at]) + colors[4 * (layer + at)];
        }
    }
    fixture_end(&s);
    uint32_t *ids = transient ? NULL : target_read(&s.target, RST_PLANE_ID);
    CHECK(memcmp(s.target.pixels, want, AREA * sizeof *want) == 0 &&
              (transient || memcmp(ids, want + AREA, AREA * sizeof *ids) == 0),
          "%s, %d samples", target_name(&s.target), samples);
    free(corners);
    free(colors);
    free(want);
    free(ids);
    fixture_close(&s);
}

TEST(a_frame_of_many_waves_keeps_its_order_and_depth)
{
    check_many_waves((test_path){.threads = 1}, 1, false);
    check_many_waves((test_path){.threads = 3}, 4, false);
    check_many_waves((test_path){.threads = 2}, 4, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_and_thread_count_gives_the_same_picture),
        cmocka_unit_test(a_transient_target_gives_the_same_picture),
        cmocka_unit_test(indexed_draws_equal_expanded_ones),
        cmocka_unit_test(a_frame_equals_its_primitives_drawn_one_at_a_time),
        cmocka_unit_test(a_frame_does_not_depend_on_the_one_before),
        cmocka_unit_test(the_hosts_rounding_mode_changes_nothing_and_is_kept),
        cmocka_unit_test(a_frame_of_many_waves_keeps_its_order_and_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
