/* Float and HDR targets: blending without clamps, the tone map, and changes of description. */
#include "raster/random_states.h"
#include "raster/reference.h"
#include "raster/render_target.h"
#include "support/srgb.h"

enum {
    WIDTH = 70,
    HEIGHT = 21,
    AREA = WIDTH * HEIGHT
};

static float floats[AREA][4];

static void paint(const rst_fragments *f)
{
    const float *rgba = f->uniforms;
    for (size_t i = 0; i < 4 * f->count; i++) {
        f->color[i % 4][i / 4] = rgba[i % 4];
    }
}

static const rst_shader painter = {paint};

static void check_float_blend(const render_target *c, uint32_t seed)
{
    test_random random = {seed};
    float colors[2][4];
    double values[3][4]; /* source, destination and constant */
    rst_state state = {.shader = &painter, .uniforms = colors[0], .blend = RST_BLEND_FUNCTIONS};
    state.color_function = random_blend_function(&random);
    state.alpha_function = random_blend_function(&random);
    state.blend_color = random_bits(&random);
    state.keep = sometimes(&random, RST_KEEP_COLOR);
    for (int k = 0; k < 4; k++) {
        values[0][k] = colors[0][k] = random_between(&random, -3, 3);
        values[1][k] = colors[1][k] = random_between(&random, -3, 3);
        values[2][k] = channel_of(state.blend_color, k == 3 ? 3 : 2 - k) / 255.0;
    }

    /* The destination comes from the pass's clear, from a later one, or from the caller. */
    rst_clear clear = {.keep_color = seed % 3 == 2, .has_float_color = seed % 3 == 0};
    rst_raster_clear_desc later = {.clears_color = seed % 3 == 1};
    memcpy(clear.float_color, colors[1], sizeof colors[1]);
    memcpy(later.color, colors[1], sizeof colors[1]);
    for (int at = 0; at < AREA; at++) {
        memcpy(floats[at], colors[clear.keep_color], sizeof colors[1]);
    }
    target_begin(c, clear);
    CHECK_OK(c->ctx, rst_raster_clear(c->device, &later));
    target_cover(c, &state, (rst_vertex){0});
    target_end(c);
    for (int k = 0; k < 4; k++) {
        const rst_blend_function f = k == 3 ? state.alpha_function : state.color_function;
        double want = reference_equation(
            f.equation, values[0][k], values[1][k],
            values[0][k] * reference_factor(f.source, values[0], values[1], values[2], k, 1),
            values[1][k] * reference_factor(f.destination, values[0], values[1], values[2], k, 1));
        want = state.keep >> k & 1 ? values[1][k] : want;
        for (int at = 0; at < AREA; at++) {
            CHECK(fabs(floats[at][k] - want) < 1e-5, "seed %u, %s: channel %d is %g, not %g", seed,
                  target_name(c), k, floats[at][k], want);
        }
    }
}

TEST(float_targets_blend_by_the_formulas_without_clamping)
{
    test_path paths[TEST_MAX_PATHS];
    const size_t path_count = test_paths(paths);
    for (uint32_t i = 0; i < 4 * path_count; i++) {
        render_target c = target_open(paths[i / 4], (rst_raster_desc){WIDTH, HEIGHT});
        target_configure(&c, (rst_raster_desc){WIDTH, HEIGHT, floats, .format = RST_FORMAT_RGBA32F,
                                               .samples = i & 1 ? 4 : 1, .transient = i & 2});
        for (uint32_t seed = 0; seed < 30; seed++) {
            check_float_blend(&c, 100 * i + seed);
        }
        target_close(&c);
    }
}

TEST(a_half_float_texture_adds_up_over_passes)
{
    render_target c = target_open((test_path){0}, (rst_raster_desc){WIDTH, HEIGHT});
    rst_texture *texture = NULL;
    CHECK_OK(c.ctx, rst_texture_create(
                        c.ctx, &(rst_texture_desc){WIDTH, HEIGHT, .format = RST_FORMAT_RGBA16F},
                        &texture));
    target_configure(&c, (rst_raster_desc){.texture = texture, .transient = true});
    const float light[4] = {100, -2.5f, 0.125f, 1};
    for (int pass = 0; pass < 3; pass++) {
        target_begin(&c, (rst_clear){.keep_color = pass > 0});
        target_cover(
            &c, &(rst_state){.shader = &painter, .uniforms = light, .blend = RST_BLEND_FACTORS},
            (rst_vertex){0});
        target_end(&c);
    }
    for (int level = 0; level < 2; level++) {
        CHECK_OK(c.ctx, rst_texture_read(texture, &(rst_texture_region){.level = level},
                                         &(rst_pixel_layout){RST_FORMAT_RGBA32F}, floats));
        for (int i = 0; i < 4 * (WIDTH >> level) * (HEIGHT >> level); i++) {
            CHECK(floats[i / 4][i % 4] == 3 * light[i % 4], "level %d: value %d is %g", level, i,
                  floats[i / 4][i % 4]);
        }
    }
    target_configure(&c, (rst_raster_desc){WIDTH, HEIGHT, c.pixels});
    rst_texture_destroy(texture);
    target_close(&c);
}

/* Reinhard's curve, dimmed towards the top left if it is given positions. */
static double curve(double value, double x, double y)
{
    return value / (1 + value) * (x + 2 * y + 1) / (WIDTH + 2 * HEIGHT);
}

static void map_tones(const rst_tone_batch *batch)
{
    for (size_t i = 0; i < 3 * batch->count; i++) {
        float *value = &batch->color[i % 3][i / 3];
        *value = (float)curve(*value, batch->x ? batch->x[i / 3] : WIDTH,
                              batch->y ? batch->y[i / 3] : 0);
    }
}

static const rst_vertex triangles[2][3] = {{{3.3f, 1.2f}, {20.1f, 19.7f}, {61.8f, 4.4f}},
                                           {{9.6f, -3.1f}, {30.4f, 29.2f}, {39.9f, 2.5f}}};
static const float triangle_colors[2][4] = {{40, 2, 0.25f, 1}, {0.5f, 9, 3, 0.25f}};

static void draw_triangle(const render_target *c, int number)
{
    target_draw(c, &(rst_state){.shader = &painter, .uniforms = triangle_colors[number]},
                RST_TRIANGLES, triangles[number], 3);
}

/* Premultiplied. */
static void expect_triangles(const rst_raster_desc *desc, int count, int x, int y, double mean[4])
{
    for (int i = 0; i < 4 * desc->samples; i++) {
        const int k = i % 4;
        double value = 0;
        for (int n = 0; n < count; n++) {
            const snapped shape = snap_triangle(triangles[n]);
            const double alpha = triangle_colors[n][3];
            if (reference_coverage(&shape, x, y, desc->samples) >> i / 4 & 1) {
                value = (k == 3 ? 1 : triangle_colors[n][k]) * alpha + value * (1 - alpha);
            }
        }
        if (k < 3 && desc->tone_map.map) {
            value = desc->tone_map.uses_position ? curve(value, x, y) : curve(value, WIDTH, 0);
        }
        mean[k] = (i < 4 ? 0 : mean[k]) + value / desc->samples;
    }
}

static void check_triangles(const render_target *c, const rst_raster_desc *desc, int count)
{
    for (int at = 0; at < AREA; at++) {
        double want[4] = {0};
        expect_triangles(desc, count, at % WIDTH, at / WIDTH, want);
        for (int k = 0; k < 4; k++) {
            const bool is_float = desc->format == RST_FORMAT_RGBA32F;
            const double straight =
                k == 3 || want[3] == 0
                    ? want[k]
                    : linear_to_srgb(want[k] / want[3] > 1 ? 1 : want[k] / want[3]);
            CHECK(is_float ? fabs(floats[at][k] - want[k]) < 1e-5
                           : fabs(channel_of(c->pixels[at], k) - 255 * straight) < 0.6,
                  "%s, %d samples: pixel %d, channel %d", target_name(c), desc->samples, at, k);
        }
    }
}

TEST(an_hdr_target_maps_each_sample_before_it_averages)
{
    test_path paths[TEST_MAX_PATHS];
    const size_t path_count = test_paths(paths);
    for (uint32_t i = 0; i < 8 * path_count; i++) {
        render_target c = target_open(paths[i / 8], (rst_raster_desc){WIDTH, HEIGHT});
        const rst_raster_desc desc = {WIDTH,
                                      HEIGHT,
                                      i & 4 ? (void *)floats : c.pixels,
                                      .format = i & 4 ? RST_FORMAT_RGBA32F : RST_FORMAT_RGBA8,
                                      .samples = i & 1 ? 4 : 1,
                                      .transient = true,
                                      .hdr = true,
                                      .tone_map = {map_tones, .uses_position = i & 2}};
        target_configure(&c, desc);
        target_begin(&c, (rst_clear){0});
        draw_triangle(&c, 0);
        draw_triangle(&c, 1);
        target_end(&c);
        check_triangles(&c, &desc, 2);
        CHECK_REFUSED(c.ctx, rst_device_begin(c.device, &(rst_pass){.clear.keep_color = true}),
                      "hdr");
        target_close(&c);
    }
}

TEST(hdr_samples_go_on_from_a_pass_into_floats_to_a_tone_mapped_one)
{
    render_target c = target_open((test_path){0}, (rst_raster_desc){WIDTH, HEIGHT});
    rst_raster_desc desc = {WIDTH,        HEIGHT,     floats, .format = RST_FORMAT_RGBA32F,
                            .samples = 4, .hdr = true};
    for (int pass = 0; pass < 2; pass++) {
        target_configure(&c, desc);
        target_begin(&c, (rst_clear){.keep_color = pass, .keep_depth = pass});
        draw_triangle(&c, pass);
        target_end(&c);
        check_triangles(&c, &desc, pass + 1);
        desc.pixels = c.pixels;
        desc.format = RST_FORMAT_RGBA8;
        desc.tone_map.map = map_tones;
    }
    target_begin(&c, (rst_clear){0});
    CHECK_REFUSED(c.ctx, rst_raster_configure(c.device, &desc), "pass");
    CHECK_REFUSED(c.ctx,
                  rst_device_draw(c.device, &(rst_state){.logic_op = RST_LOGIC_XOR},
                                  &(rst_screen_draw){RST_TRIANGLES, triangles[0], 3}),
                  "logic_op");
    target_end(&c);
    target_close(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_targets_blend_by_the_formulas_without_clamping),
        cmocka_unit_test(a_half_float_texture_adds_up_over_passes),
        cmocka_unit_test(an_hdr_target_maps_each_sample_before_it_averages),
        cmocka_unit_test(hdr_samples_go_on_from_a_pass_into_floats_to_a_tone_mapped_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
