/* The renderer's promises: the same bits, no memory of earlier frames, and clean failures. */
#include "render/test_models.h"
#include "support/counting_allocator.h"

#include <math.h>
#include <string.h>

enum {
    SHOTS = 6
};

static rst_shot varied_shot(int i)
{
    static const rst_style styles[] = {RST_STYLE_PBR, RST_STYLE_CLASSIC, RST_STYLE_WIRE};
    rst_shot shot = small_shot();
    shot.style = styles[i % 3];
    shot.shadow = i < 2;
    shot.samples = i == 4 ? 1 : 4;
    shot.orthographic = i == 5;
    shot.azimuth = 30 + 70 * i;
    shot.width += i == 3 ? 200 : 0;
    shot.height += i == 3 ? 150 : 0;
    shot.background = i % 2 ? 0x80204060 : 0;
    return shot;
}

TEST(frames_are_the_same_on_every_path)
{
    test_path paths[TEST_MAX_PATHS];
    size_t path_count = test_paths(paths);
    test_model *test = test_model_still_life();
    uint64_t wanted[SHOTS];
    for (size_t p = 0; p < path_count; p++) {
        test_model_start(test, paths[p]);
        for (int i = 0; i < SHOTS; i++) {
            rst_shot shot = varied_shot(i);
            rst_frame frame = test_model_draw(test, &shot);
            wanted[i] = p == 0 ? hash_frame(&frame) : wanted[i];
            CHECK(!frame.blank && hash_frame(&frame) == wanted[i], "shot %d, %s, %d threads", i,
                  rst_isa_name(paths[p].isa), paths[p].threads);
        }
    }
    test_model_destroy(test);
}

TEST(frames_go_into_the_callers_arrays_and_only_while_it_asks)
{
    test_model *test = test_model_still_life();
    rst_shot shot = small_shot();
    const size_t count = (size_t)shot.width * shot.height, bytes = 24 * count;
    uint32_t *memory = test_malloc(bytes), *unused = memset(test_malloc(bytes), 0xa5, bytes);
    const rst_frame_arrays arrays = {(uint8_t *)memory, (float *)(memory + count),
                                     (rst_vec3 *)(memory + 2 * count), memory + 5 * count};
    for (int style = RST_STYLE_PBR; style <= RST_STYLE_WIRE; style++) {
        shot.style = (rst_style)style;
        memset(memory, 0xa5, bytes);
        rst_frame frame = test_model_draw(test, &shot);
        const uint64_t wanted = hash_frame(&frame);
        CHECK(memcmp(memory, unused, bytes) == 0, "style %d kept an array", style);
        CHECK(rst_renderer_draw_into(test->renderer, &shot, &arrays, &frame) == RST_OK &&
                  hash_frame(&frame) == wanted,
              "style %d", style);
        CHECK(frame.pixels == arrays.pixels && frame.depth == arrays.depth &&
                  frame.normals == arrays.normals && frame.ids == arrays.ids,
              "style %d has arrays of its own", style);
    }
    memset(memory, 0xa5, bytes);
    shot.outputs = RST_OUTPUT_DEPTH;
    rst_frame frame;
    CHECK(rst_renderer_draw_into(test->renderer, &shot, &arrays, &frame) == RST_OK &&
              memcmp(memory, unused, 4 * count) == 0 &&
              memcmp(arrays.normals, unused, 16 * count) == 0,
          "an array that the shot does not ask for was written");
    test_free(memory);
    test_free(unused);
    test_model_destroy(test);
}

TEST(a_frame_does_not_depend_on_earlier_ones)
{
    test_model *used = test_model_still_life(), *fresh = test_model_still_life();
    rst_shot close_up = small_shot();
    close_up.aim = RST_AIM_LOOK;
    close_up.has_eye = true;
    close_up.eye[2] = 2;
    close_up.up = RST_UP_MINUS_X;
    test_model_draw(used, &close_up);
    for (int i = SHOTS; i-- > 0;) {
        rst_shot shot = varied_shot(i);
        test_model_start(fresh, (test_path){0});
        rst_frame first = test_model_draw(fresh, &shot), later = test_model_draw(used, &shot);
        CHECK(hash_frame(&first) == hash_frame(&later), "shot %d", i);
    }
    test_model_destroy(used);
    test_model_destroy(fresh);
}

TEST(a_clouds_shadow_does_not_depend_on_the_size_of_the_frame_before)
{
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        test_model *test = test_model_create();
        add_ball(test, 0, 0, 0).part->topology = RST_MODEL_POINTS;
        rst_shot shot = small_shot(), large = small_shot();
        shot.shadow = large.shadow = true;
        large.width = large.height = 600;
        test_model_draw(test, i ? &large : &shot);
        const rst_frame frame = test_model_draw(test, &shot);
        hashes[i] = hash_frame(&frame);
        test_model_destroy(test);
    }
    CHECK(hashes[0] == hashes[1], "the frames differ");
}

TEST(a_second_turn_of_a_turntable_allocates_nothing)
{
    counting_allocator counts = {0};
    test_model *test = test_model_still_life();
    test->ctx = create_counting_context(&counts);
    CHECK_OK(test->ctx, rst_renderer_create(test->ctx, &test->model, &test->renderer));
    rst_shot shot = varied_shot(0);
    shot.hold = RST_HOLD_TURNTABLE;
    long after_first = 0;
    for (int i = 0; i < 8; i++) {
        shot.azimuth = 90 * i;
        test_model_draw(test, &shot);
        after_first = i == 3 ? counts.calls : after_first;
    }
    CHECK(counts.calls == after_first, "%ld allocations", counts.calls - after_first);
    test_model_destroy(test);
}

static rst_result draw_and_pick(rst_context *ctx, const rst_model *model, rst_renderer **renderer,
                                uint64_t *hash)
{
    rst_shot shot = varied_shot(1);
    shot.width = shot.height = 24;
    shot.edges = shot.has_gradient = true;
    shot.supersample = 2;
    shot.outputs |= RST_OUTPUT_LINEAR | RST_OUTPUT_FLOW | RST_OUTPUT_CLASSES;
    rst_frame frame;
    rst_frame_hit hit;
    rst_result result = *renderer ? RST_OK : rst_renderer_create(ctx, model, renderer);
    result = result == RST_OK ? rst_renderer_draw(*renderer, &shot, &frame) : result;
    *hash = result == RST_OK ? hash_frame(&frame) : 0;
    return result == RST_OK ? rst_renderer_pick(*renderer, &shot, 1, &(rst_vec2){9, 9}, &hit)
                            : result;
}

TEST(any_allocation_may_fail)
{
    test_model *test = test_model_still_life();
    test->checker.width = test->checker.height = 16;
    uint64_t wanted = 0, hash;
    for (long failing = 0, total = 1; failing <= total; failing++) {
        counting_allocator counts = {0};
        rst_context *ctx = create_counting_context(&counts);
        const long before = counts.calls;
        fail_allocation(&counts, failing);
        rst_renderer *renderer = NULL;
        rst_result result = draw_and_pick(ctx, &test->model, &renderer, &hash);
        if (failing == 0) {
            total = counts.calls - before;
            wanted = hash;
        }
        if (result != RST_OK) {
            CHECK(result == RST_ERR_MEMORY, "allocation %ld: %s", failing, rst_error_message(ctx));
            CHECK_OK(ctx, draw_and_pick(ctx, &test->model, &renderer, &hash));
        }
        CHECK(hash == wanted, "allocation %ld", failing);
        rst_renderer_destroy(renderer);
        rst_context_destroy(ctx);
        CHECK(counts.live == 0, "allocation %ld leaks", failing);
    }
    test_model_destroy(test);
}

TEST(a_bad_shot_is_refused_and_the_renderer_goes_on)
{
    rst_shot bad[12];
    for (size_t i = 0; i < COUNT(bad); i++) {
        bad[i] = small_shot();
    }
    bad[0].width = 0;
    bad[1].height = RST_MAX_SIZE + 1;
    bad[2].samples = 2;
    bad[3].outputs = 0;
    bad[4].style = (rst_style)9;
    bad[5].fov = 180;
    bad[6].elevation = NAN;
    bad[7].aim = RST_AIM_MODEL;
    bad[8].aim = RST_AIM_CAMERA;
    bad[9].aim = RST_AIM_LOOK;
    bad[9].has_eye = bad[9].has_target = true;
    bad[10].pose.variant = "absent";
    bad[11].pose.time = INFINITY;
    test_model *test = test_model_still_life();
    const rst_shot good = small_shot();
    rst_frame frame = test_model_draw(test, &good);
    const uint64_t wanted = hash_frame(&frame);
    for (size_t i = 0; i < COUNT(bad); i++) {
        CHECK(rst_renderer_draw(test->renderer, &bad[i], &frame) == RST_ERR_ARGUMENT &&
                  !frame.pixels,
              "shot %zu", i);
        frame = test_model_draw(test, &good);
        CHECK(hash_frame(&frame) == wanted, "after shot %zu", i);
    }
    test_model_destroy(test);
}

static int decodes;

static rst_result refuse(const rst_context *ctx, const rst_model_image *image, uint8_t *pixels,
                         size_t row_bytes)
{
    (void)ctx, (void)image;
    memset(pixels, 0, row_bytes);
    decodes++;
    return RST_ERR_FORMAT;
}

TEST(an_image_is_decoded_only_when_drawn_and_a_damaged_one_is_left_out)
{
    test_model *test = test_model_create();
    rst_model_material *material = add_ball(test, 0, 0, 0).material;
    rst_shot shot = small_shot();
    rst_frame frame = test_model_draw(test, &shot);
    const uint64_t untextured = hash_frame(&frame);

    test->checker.pixels = NULL;
    test->checker.decode = refuse;
    material->maps[RST_MAP_NORMAL].image = &test->checker;
    test_model_start(test, (test_path){0});
    shot.style = RST_STYLE_CLASSIC;
    test_model_draw(test, &shot);
    CHECK(decodes == 0 && !rst_renderer_image_failed(test->renderer, 0), "classic needs no bumps");
    shot.style = RST_STYLE_PBR;
    test_model_draw(test, &shot);
    frame = test_model_draw(test, &shot);
    CHECK(decodes == 1 && rst_renderer_image_failed(test->renderer, 0), "%d decodes", decodes);
    CHECK(hash_frame(&frame) == untextured, "the picture differs");
    test_model_destroy(test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_the_same_on_every_path),
        cmocka_unit_test(frames_go_into_the_callers_arrays_and_only_while_it_asks),
        cmocka_unit_test(a_frame_does_not_depend_on_earlier_ones),
        cmocka_unit_test(a_clouds_shadow_does_not_depend_on_the_size_of_the_frame_before),
        cmocka_unit_test(a_second_turn_of_a_turntable_allocates_nothing),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_bad_shot_is_refused_and_the_renderer_goes_on),
        cmocka_unit_test(an_image_is_decoded_only_when_drawn_and_a_damaged_one_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
