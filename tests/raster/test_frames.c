/* Whole passes of random triangles and clears, against a plain loop over samples. Each triangle has
 * one colour and one of a few depths, so that the results must be exact and ties are common. */
#include "raster/random_states.h"
#include "raster/reference.h"
#include "raster/render_target.h"

enum {
    WIDTH = 90,
    HEIGHT = 70,
    AREA = WIDTH * HEIGHT,
    DRAWS = 14,
    CENTER = 4,
};

typedef struct flat_draw {
    rst_state state;
    rst_vertex corners[3];
    snapped shape;
    bool is_clear;
    rst_raster_clear_desc clear;
    uint64_t counted, expected_count;
} flat_draw;

typedef struct plain_sample {
    uint32_t color, id;
    float depth;
    uint8_t stencil;
} plain_sample;

typedef struct test_frame {
    render_target target;
    int samples;
    bool has_planes, reversed;
    bool is_plain; /* mostly opaque writers and blended layers, as a depth prepass needs */
    test_random random;
    rst_pass pass;
    flat_draw draws[DRAWS];
    plain_sample model[AREA][CENTER + 1];
} test_frame;

static void choose_draw(test_frame *f, flat_draw *draw)
{
    test_random *random = &f->random;
    *draw = (flat_draw){{.cull = RST_CULL_NONE}, .is_clear = !random_below(random, 12)};
    draw->clear = random_clear(random, WIDTH, HEIGHT);
    rst_state *state = &draw->state;
    state->blend = sometimes(random, RST_BLEND_MULTIPLY_2X);
    state->depth = sometimes(random, RST_DEPTH_OFF);
    state->alpha_reference = sometimes(random, 200);
    choose_sample_operations(random, true, true, state);
    const bool sorts = state->flags & RST_STATE_SORT_FRAGMENTS;
    state->depth_compare = sorts ? 0 : sometimes(random, RST_COMPARE_ALWAYS);
    if (f->reversed && !state->depth_compare) {
        state->depth_compare = RST_COMPARE_GREATER_EQUAL;
    }
    state->passed_samples = sorts || random_below(random, 3) ? NULL : &draw->counted;
    state->back_face_offset.constant = (float)sometimes(random, 2) / 8;

    if (f->is_plain && random_below(random, 12)) {
        const bool writes = random_below(random, 2);
        const rst_compare nearer = f->reversed ? RST_COMPARE_GREATER_EQUAL : RST_COMPARE_LESS_EQUAL;
        *state = (rst_state){.cull = RST_CULL_NONE,
                             .depth = writes ? 0 : RST_DEPTH_TEST_ONLY,
                             .depth_compare = writes ? nearer : state->depth_compare,
                             .alpha_reference = state->alpha_reference,
                             .blend = writes ? RST_BLEND_OFF : state->blend};
    }

    const float reach = random_below(random, 3) ? 130 : 12;
    const rst_vec3 center = random_point(random, (rst_vec3){WIDTH / 2.0f, HEIGHT / 2.0f, 0}, 35);
    const float z = random_depth(random);
    uint32_t color = random_bits(random);
    color |= random_below(random, 2) ? BLACK : 0;
    for (int i = 0; i < 3; i++) {
        const rst_vec3 corner = random_point(random, center, reach);
        draw->corners[i] = (rst_vertex){corner.x, corner.y, z, 1, color};
    }
    draw->shape = snap_triangle(draw->corners);
}

static bool is_back(const flat_draw *draw)
{
    return (snapped_area(&draw->shape) > 0) != !!(draw->state.flags & RST_STATE_CLOCKWISE_FRONT);
}

static float draw_depth(const flat_draw *draw)
{
    return draw->corners[0].z + (is_back(draw) ? draw->state.back_face_offset.constant : 0);
}

static bool reaches(const test_frame *f, const flat_draw *draw, int x, int y, int sample)
{
    static const int bayer[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
    const uint32_t flags = draw->state.flags;
    const bool at_center = f->samples == 1 || sample == CENTER || flags & RST_STATE_NO_MULTISAMPLE;
    const double alpha = channel_of(draw->corners[0].diffuse, 3) / 255.0;
    const bool is_kept = sample == CENTER
                             ? alpha > 0.5
                             : alpha * f->samples + (bayer[y % 4][x % 4] + 0.5) / 16 >= sample + 1;
    return (is_kept || !(flags & RST_STATE_ALPHA_TO_COVERAGE)) &&
           reference_alpha_test(&draw->state, draw->corners[0].diffuse) &&
           reference_coverage(&draw->shape, x, y, at_center ? 1 : 4) >> (at_center ? 0 : sample) &
               1;
}

static bool draw_on_sample(const flat_draw *draw, uint32_t id, plain_sample *sample)
{
    const rst_state *state = &draw->state;
    const bool uses_back = is_back(draw) && state->flags & RST_STATE_TWO_SIDED_STENCIL;
    if (!reference_stencil_test(uses_back ? &state->back_stencil : &state->stencil,
                                reference_depth_test(state, draw_depth(draw), sample->depth),
                                &sample->stencil)) {
        return false;
    }
    if (state->depth == RST_DEPTH_TEST_AND_WRITE && !(state->flags & RST_STATE_SORT_FRAGMENTS)) {
        sample->depth = draw_depth(draw);
    }
    const uint32_t color =
        draw->corners[0].diffuse | (state->flags & RST_STATE_ALPHA_TO_ONE ? BLACK : 0);
    sample->color = reference_blend(state, color, sample->color);
    sample->id = state->keep & RST_KEEP_PLANES ? sample->id : id;
    return true;
}

static void clear_sample(const rst_raster_clear_desc *clear, plain_sample *sample)
{
    uint32_t color = 0;
    for (int i = 0; i < 4; i++) {
        color |= (uint32_t)lrintf(clear->color[i] * 255) << (i == 3 ? 24 : 16 - 8 * i);
    }
    if (clear->clears_color) {
        const rst_state masked = {.blend = RST_BLEND_OFF, .keep = clear->keep};
        sample->color = reference_blend(&masked, color, sample->color);
    }
    sample->depth = clear->clears_depth ? clear->depth : sample->depth;
    const int kept = clear->clears_stencil ? clear->kept_stencil_bits : 255;
    sample->stencil = (uint8_t)((sample->stencil & kept) | (clear->stencil & ~kept));
}

static void model_pass(test_frame *f, int x, int y, int number)
{
    plain_sample *sample = &f->model[y * WIDTH + x][number];
    const rst_clear *clear = &f->pass.clear;
    sample->color = clear->keep_color ? sample->color : clear->color;
    sample->id = clear->keep_color ? sample->id : 0;
    sample->depth = clear->keep_depth ? sample->depth : clear->depth;
    sample->stencil = clear->keep_stencil ? sample->stencil : clear->stencil;

    const flat_draw *waiting[DRAWS];
    int count = 0;
    const float away = f->reversed ? -1 : 1;
    for (flat_draw *draw = f->draws; draw < f->draws + DRAWS; draw++) {
        if (draw->is_clear && in_rect(draw->clear.area, x, y)) {
            clear_sample(&draw->clear, sample);
        } else if (draw->is_clear || !reaches(f, draw, x, y, number)) {
            continue;
        } else if (draw->state.flags & RST_STATE_SORT_FRAGMENTS) {
            int at = count++;
            for (; at > 0 && away * draw_depth(waiting[at - 1]) < away * draw_depth(draw); at--) {
                waiting[at] = waiting[at - 1];
            }
            waiting[at] = draw;
        } else if (draw_on_sample(draw, (uint32_t)(draw - f->draws) + 1, sample)) {
            draw->expected_count += number != CENTER && draw->state.passed_samples;
        }
    }
    for (int i = 0; i < count; i++) {
        draw_on_sample(waiting[i], (uint32_t)(waiting[i] - f->draws) + 1, sample);
    }
}

static void draw_pass(test_frame *f)
{
    const render_target *c = &f->target;
    CHECK_OK(c->ctx, rst_device_begin(c->device, &f->pass));
    for (uint32_t i = 0; i < DRAWS; i++) {
        const flat_draw *draw = &f->draws[i];
        const rst_screen_draw triangle = {RST_TRIANGLES, draw->corners, 3, .id = i + 1};
        CHECK_OK(c->ctx, draw->is_clear ? rst_raster_clear(c->device, &draw->clear)
                                        : rst_device_draw(c->device, &draw->state, &triangle));
    }
    target_end(c);
    for (int at = 0; at < AREA; at++) {
        for (int s = 0; s <= CENTER && in_rect(f->pass.area, at % WIDTH, at / WIDTH); s++) {
            if (s < f->samples || (s == CENTER && f->samples > 1)) {
                model_pass(f, at % WIDTH, at / WIDTH, s);
            }
        }
    }
}

static void write_plane(test_frame *f, rst_plane plane)
{
    static uint32_t values[HEIGHT][WIDTH];
    const rst_rect area = random_rect(&f->random, WIDTH, HEIGHT);
    for (int at = 0; at < AREA; at++) {
        const float depth = random_depth(&f->random);
        const uint8_t stencil = (uint8_t)(random_below(&f->random, 5) - 2);
        values[at / WIDTH][at % WIDTH] = stencil;
        if (plane == RST_PLANE_DEPTH) {
            memcpy(&values[at / WIDTH][at % WIDTH], &depth, sizeof depth);
        }
        for (int s = 0; s <= CENTER && in_rect(area, at % WIDTH, at / WIDTH); s++) {
            plain_sample *sample = &f->model[at][s];
            sample->depth = plane == RST_PLANE_DEPTH ? depth : sample->depth;
            sample->stencil = plane == RST_PLANE_DEPTH ? sample->stencil : stencil;
        }
    }
    CHECK_OK(f->target.ctx, rst_raster_write_area(f->target.device, plane, area,
                                                  &values[area.top][area.left], sizeof values[0]));
}

static uint32_t resolve(const plain_sample *samples, int count)
{
    uint32_t color = 0;
    for (int k = 0; k < 4; k++) {
        int sum = count / 2;
        for (int s = 0; s < count; s++) {
            sum += channel_of(samples[s].color, k);
        }
        color |= (uint32_t)(sum / count) << 8 * k;
    }
    return color;
}

static void check_frame(const test_frame *f, uint32_t seed)
{
    static float depths[AREA];
    static uint32_t stencils[AREA];
    const render_target *c = &f->target;
    const rst_rect whole = {0, 0, WIDTH, HEIGHT};
    CHECK_OK(c->ctx, rst_raster_read_area(c->device, RST_PLANE_DEPTH, whole, depths, 0));
    CHECK_OK(c->ctx, rst_raster_read_area(c->device, RST_PLANE_STENCIL, whole,
                                          stencils + AREA - WIDTH, -4 * WIDTH));
    uint32_t *ids = f->has_planes ? target_read(c, RST_PLANE_ID) : NULL;
    for (int at = 0; at < AREA; at++) {
        const plain_sample *want = &f->model[at][f->has_planes && f->samples > 1 ? CENTER : 0];
        const uint32_t color = resolve(f->model[at], f->samples);
        const uint32_t stencil = stencils[(HEIGHT - 1 - at / WIDTH) * WIDTH + at % WIDTH];
        CHECK(c->pixels[at] == color && depths[at] == want->depth && stencil == want->stencil &&
                  (!ids || ids[at] == want->id),
              "seed %u, %s: (%d, %d) has %08x, Z %g and stencil %u, not %08x, %g and %u, or a "
              "wrong id",
              seed, target_name(c), at % WIDTH, at / WIDTH, c->pixels[at], depths[at], stencil,
              color, want->depth, want->stencil);
    }
    for (int i = 0; i < DRAWS; i++) {
        CHECK(f->draws[i].counted == f->draws[i].expected_count,
              "seed %u: draw %d counts %u, not %u", seed, i, (unsigned)f->draws[i].counted,
              (unsigned)f->draws[i].expected_count);
    }
    free(ids);
}

TEST(passes_of_random_states_equal_a_loop_over_samples)
{
    test_path paths[TEST_MAX_PATHS];
    const size_t path_count = test_paths(paths);
    test_frame *f = test_array(1, sizeof *f);
    for (uint32_t seed = 0; seed < 96; seed++) {
        f->samples = seed & 1 ? 4 : 1;
        f->has_planes = seed & 2;
        f->reversed = seed & 4;
        f->is_plain = seed % 3 == 2;
        f->random = (test_random){seed};
        f->target = target_open(paths[seed / 8 % path_count],
                                (rst_raster_desc){WIDTH, HEIGHT, .samples = f->samples,
                                                  .planes = f->has_planes ? RST_PLANE_ID : 0});
        for (int pass = 0; pass < 4; pass++) {
            const uint32_t bits = pass ? random_bits(&f->random) : 0;
            f->pass.area =
                bits & 8 ? random_rect(&f->random, WIDTH, HEIGHT) : (rst_rect){0, 0, WIDTH, HEIGHT};
            f->pass.clear =
                (rst_clear){random_bits(&f->random), bits & 1, bits & 2, true, f->reversed ? 0 : 1,
                            (uint8_t)(bits >> 30),   bits & 4};
            if (bits & 16) {
                write_plane(f, bits & 32 ? RST_PLANE_DEPTH : RST_PLANE_STENCIL);
            }
            for (int i = 0; i < DRAWS; i++) {
                choose_draw(f, &f->draws[i]);
            }
            draw_pass(f);
            check_frame(f, seed);
        }
        target_close(&f->target);
    }
    free(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_of_random_states_equal_a_loop_over_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
