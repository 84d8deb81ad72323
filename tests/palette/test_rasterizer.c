#include "palette/vectors.h"
#include "palette_plain.h"
#include "support/support.h"

#include <fenv.h>
#include <string.h>

enum {
    SCENES = 150,
    TRIANGLES = 300,
    SPANS = 40
};

typedef struct scene {
    plain_target target;
    rst_palette_triangle triangles[TRIANGLES];
    rst_palette_mapping mappings[TRIANGLES];
    rst_palette_span spans[SPANS];
} scene;

static uint32_t colors[RST_PALETTE_SIZE];
static uint32_t texels[TEXTURE_TEXELS];

static rst_palette *make_palette(rst_context *ctx)
{
    rst_palette *palette = NULL;
    CHECK_OK(ctx, rst_palette_create(ctx, &palette));
    for (int32_t i = 0; i < RST_PALETTE_SIZE; i++) {
        colors[i] = rst_palette_color(palette, i);
    }
    fill_texture(texels, 3, 0, 40);
    return palette;
}

/* Within `spread` of `usual`, except that `extreme_rate` times in 16 it can be anything. */
static int32_t random_number(test_random *random, uint32_t extreme_rate, int32_t usual,
                             uint32_t spread)
{
    static const uint32_t edges[] = {0,          0x80000000, 0x20000, 0xfffe0000,
                                     0x40000000, 0xffff,     0xffff00};
    uint32_t bits = random_bits(random);
    if (random_below(random, 16) >= extreme_rate) {
        return usual + (int32_t)(bits % (2 * spread + 1)) - (int32_t)spread;
    }
    if (random_below(random, 2)) {
        return (int32_t)(edges[random_below(random, COUNT(edges))] + bits % 3 - 1);
    }
    return (int32_t)bits >> random_below(random, 24);
}

static uint8_t random_alpha(test_random *random, bool smears)
{
    uint32_t choice = random_below(random, 100);
    return choice < 40             ? 0
           : choice < 42 && smears ? 254
                                   : (uint8_t)(255 + random_below(random, 255));
}

static void make_triangle(test_random *random, uint32_t extreme_rate, scene *s, size_t i)
{
    rst_palette_triangle *triangle = &s->triangles[i];
    rst_palette_mapping *mapping = &s->mappings[i];
    rst_palette_point *points[3] = {&mapping->origin, &mapping->row_end, &mapping->column_end};
    *mapping = (rst_palette_mapping){{texels, random_below(random, 2) != 0}};
    *triangle =
        (rst_palette_triangle){.fill = (uint8_t)random_below(random, 4), .mapping = mapping};
    triangle->alpha = random_alpha(random, s->target.buffer_width % 2 != 0);
    int32_t x = (int32_t)random_below(random, (uint32_t)s->target.width);
    int32_t y = (int32_t)random_below(random, (uint32_t)s->target.height);
    int32_t shade = triangle->fill == RST_PALETTE_TEXTURED
                        ? 64
                        : random_number(random, 4, 32768, 32768) % 65600;
    uint32_t spread = 1u << random_below(random, 8);
    uint32_t contrast = 1u << random_below(random, 8);
    for (int k = 0; k < 3; k++) {
        triangle->x[k] = random_number(random, extreme_rate, x, spread);
        triangle->y[k] = random_number(random, extreme_rate, y, spread);
        triangle->shade[k] = random_number(random, extreme_rate, shade, contrast);
        points[k]->x = random_number(random, extreme_rate, 0, 100);
        points[k]->y = random_number(random, extreme_rate, 0, 100);
        points[k]->z = random_number(random, extreme_rate, 500, 100);
    }
}

static void make_span(test_random *random, uint32_t extreme_rate, const plain_target *target,
                      rst_palette_span *span)
{
    *span = (rst_palette_span){.fill = (uint8_t)random_below(random, 4)};
    span->alpha = random_alpha(random, true);
    span->texture = (rst_palette_texture){texels, random_below(random, 2) != 0};
    span->y =
        random_number(random, extreme_rate, target->height / 2, (uint32_t)target->height / 2 + 1);
    span->left = random_number(random, extreme_rate, 0, (uint32_t)target->width);
    span->right = random_number(random, extreme_rate, target->width, (uint32_t)target->width);
    span->shade = random_number(random, 8, 30000, 30000);
    span->shade_step = random_number(random, extreme_rate, 0, 600);
    int32_t *planes[] = {&span->u, &span->v, &span->w, &span->u_step, &span->v_step, &span->w_step};
    for (size_t i = 0; i < COUNT(planes); i++) {
        *planes[i] = random_number(random, 2 * extreme_rate, 0, i < 3 ? 1 << 22 : 1 << 14);
    }
}

static void make_scene(uint64_t seed, scene *s)
{
    test_random random = {seed};
    uint32_t extreme_rate = (uint32_t)(seed % 3 * (seed % 5));
    plain_target *target = &s->target;
    *target = (plain_target){.colors = colors, .low_res = seed % 4 == 0};
    target->width = 1 + (int32_t)random_below(&random, seed % 7 ? 150 : 12);
    target->height = 1 + (int32_t)random_below(&random, 150);
    target->left = (int32_t)random_below(&random, 2) * 5;
    target->top = (int32_t)random_below(&random, 2) * 3;
    target->buffer_width = target->left + target->width + (int32_t)random_below(&random, 2);
    target->buffer_height = target->top + target->height + (int32_t)random_below(&random, 2);
    target->center_x = random_number(&random, extreme_rate, target->width / 2, 9);
    target->center_y = random_number(&random, extreme_rate, target->height / 2, 9);
    target->zoom =
        seed % 2 ? 512 : (random_number(&random, extreme_rate, 400, 400) & INT32_MAX) | 1;
    for (size_t i = 0; i < TRIANGLES; i++) {
        make_triangle(&random, extreme_rate, s, i);
        if (seed % 11 < 4) { /* whole vectors of one fill take shortcuts */
            s->triangles[i].fill = (uint8_t)(seed % 11);
        }
    }
    for (size_t i = 0; i < SPANS; i++) {
        make_span(&random, extreme_rate, target, &s->spans[i]);
    }
}

/* Exactly as large as the picture, so that the sanitizers see any stray access. */
static uint32_t *make_noise(const plain_target *target)
{
    size_t count = (size_t)target->buffer_width * target->buffer_height;
    uint32_t *pixels = malloc(count * sizeof *pixels);
    CHECK(pixels, "out of memory");
    for (size_t i = 0; i < count; i++) {
        pixels[i] = (uint32_t)i * 2654435761u;
    }
    return pixels;
}

static uint32_t *start_picture(rst_palette *palette, const plain_target *target)
{
    uint32_t *pixels = make_noise(target);
    rst_palette_set_buffer(palette, pixels, target->buffer_width, target->buffer_height);
    rst_palette_set_region(palette, target->left, target->top, target->left + target->width,
                           target->top + target->height);
    rst_palette_set_offset(palette, (int32_t)((uint32_t)target->center_x + (uint32_t)target->left),
                           (int32_t)((uint32_t)target->center_y + (uint32_t)target->top));
    rst_palette_set_zoom(palette, target->zoom);
    rst_palette_set_low_res(palette, target->low_res);
    return pixels;
}

static void draw_reference(scene *s, size_t count)
{
    s->target.buffer = make_noise(&s->target);
    for (size_t i = 0; i < count; i++) {
        plain_draw_triangle(&s->target, &s->triangles[i]);
    }
    for (size_t i = 0; i < SPANS; i++) {
        plain_draw_span(&s->target, &s->spans[i]);
    }
}

static bool matches_reference(rst_palette *palette, const scene *s, size_t count, bool batched)
{
    uint32_t *pixels = start_picture(palette, &s->target);
    bool drawn = !batched || rst_palette_draw_triangles(palette, s->triangles, count) == RST_OK;
    for (size_t i = 0; !batched && i < count; i++) {
        drawn &= rst_palette_draw_triangle(palette, &s->triangles[i]) == RST_OK;
    }
    for (size_t i = 0; i < SPANS; i++) {
        drawn &= rst_palette_draw_span(palette, &s->spans[i]) == RST_OK;
    }
    size_t bytes = sizeof *pixels * s->target.buffer_width * s->target.buffer_height;
    bool same = memcmp(pixels, s->target.buffer, bytes) == 0;
    free(pixels);
    return drawn && same;
}

TEST(any_input_gives_the_plain_pixels_on_every_path)
{
    static scene s;
    test_path paths[TEST_MAX_PATHS];
    rst_context *contexts[TEST_MAX_PATHS];
    rst_palette *palettes[TEST_MAX_PATHS];
    size_t path_count = test_paths(paths);
    for (size_t i = 0; i < path_count; i++) {
        contexts[i] = test_context(paths[i]);
        palettes[i] = make_palette(contexts[i]);
    }
    for (unsigned seed = 0; seed < SCENES; seed++) {
        make_scene(seed, &s);
        size_t count = seed % 4 == 1 ? seed % 40 : TRIANGLES; /* few enough to stay in sight */
        draw_reference(&s, count);
        for (size_t i = 0; i < path_count; i++) {
            for (int batched = paths[i].threads > 1; batched < 2; batched++) {
                CHECK(matches_reference(palettes[i], &s, count, batched),
                      "seed %u, %s, %d threads, batched %d", seed, rst_isa_name(paths[i].isa),
                      paths[i].threads, batched);
            }
        }
        free(s.target.buffer);
    }
    for (size_t i = 0; i < path_count; i++) {
        rst_palette_destroy(palettes[i]);
        rst_context_destroy(contexts[i]);
    }
}

#ifdef FE_UPWARD
TEST(the_hosts_rounding_mode_changes_nothing)
{
    static scene s;
    rst_context *ctx = test_context((test_path){0});
    fesetround(FE_UPWARD);
    rst_palette *palette = make_palette(ctx);
    make_scene(6, &s);
    draw_reference(&s, TRIANGLES);
    bool same = matches_reference(palette, &s, TRIANGLES, false) &&
                matches_reference(palette, &s, TRIANGLES, true);
    CHECK(same && fegetround() == FE_UPWARD, "same pixels: %d", same);
    fesetround(FE_TONEAREST);
    free(s.target.buffer);
    rst_palette_destroy(palette);
    rst_context_destroy(ctx);
}
#endif

TEST(a_refused_batch_draws_nothing_and_names_the_triangle)
{
    rst_context *ctx = test_context((test_path){0});
    rst_palette *palette = make_palette(ctx);
    uint32_t pixels[16] = {0};
    CHECK_OK(ctx, rst_palette_set_buffer(palette, pixels, 4, 4));
    rst_palette_triangle list[2] = {{{0, 9, 0}, {0, 0, 9}}, {.fill = RST_PALETTE_TEXTURED}};
    assert_int_equal(rst_palette_draw_triangles(palette, list, 2), RST_ERR_ARGUMENT);
    assert_string_equal(rst_error_message(ctx), "triangle 1 has no texels");
    list[1].fill = 4;
    assert_int_equal(rst_palette_draw_triangles(palette, list, 2), RST_ERR_ARGUMENT);
    assert_int_equal(rst_palette_draw_triangle(palette, &list[1]), RST_ERR_ARGUMENT);
    assert_int_equal(rst_palette_draw_triangles(palette, list, (1u << 29) + 1), RST_ERR_LIMIT);
    assert_int_equal(pixels[0], 0);
    CHECK_OK(ctx, rst_palette_draw_triangles(palette, list, 1));
    assert_int_equal(pixels[0], 0xff000001);
    rst_palette_destroy(palette);
    rst_context_destroy(ctx);
}

TEST(bad_settings_are_refused_and_empty_regions_draw_nothing)
{
    rst_context *ctx = test_context((test_path){0});
    rst_palette *palette = make_palette(ctx);
    uint32_t pixel = 0;
    const rst_palette_triangle triangle = {{-9, 90, -9}, {-9, -9, 90}};
    CHECK_OK(ctx, rst_palette_draw_triangle(palette, &triangle)); /* there is no buffer yet */
    assert_int_equal(rst_palette_set_buffer(palette, NULL, 1, 1), RST_ERR_ARGUMENT);
    assert_int_equal(rst_palette_set_buffer(palette, &pixel, -1, 1), RST_ERR_ARGUMENT);
    assert_int_equal(rst_palette_set_buffer(palette, &pixel, 1, RST_MAX_SIZE + 1),
                     RST_ERR_ARGUMENT);
    assert_int_equal(rst_palette_set_zoom(palette, 0), RST_ERR_ARGUMENT);
    assert_int_equal(rst_palette_set_brightness(palette, 5), RST_ERR_ARGUMENT);
    assert_int_equal(rst_palette_draw_triangle(NULL, &triangle), RST_ERR_ARGUMENT);
    CHECK_OK(ctx, rst_palette_set_buffer(palette, &pixel, 1, 1));
    CHECK_OK(ctx, rst_palette_set_region(palette, INT32_MAX, 0, INT32_MIN, 1));
    CHECK_OK(ctx, rst_palette_draw_triangle(palette, &triangle));
    CHECK_OK(ctx, rst_palette_draw_triangles(palette, &triangle, 1));
    CHECK_OK(ctx, rst_palette_draw_span(palette, &(rst_palette_span){.right = 1}));
    assert_int_equal(pixel, 0);
    rst_palette_destroy(palette);
    rst_context_destroy(ctx);
}

TEST(the_original_conversion_washes_out_light_colors)
{
    assert_int_equal(rst_palette_index_from_rgb(0x808080), 64);
    assert_int_equal(rst_palette_index_from_rgb(0xff0000), 128 * 7 + 63);
    assert_int_equal(rst_palette_index_from_rgb(0x0000ff), 1024 * 42 + 128 * 7 + 63);
    assert_int_equal(rst_palette_index_from_rgb(0xff0080), 1024 * 58 + 128 * 7 + 63);
    assert_int_equal(rst_palette_index_from_rgb(0x90ff90), 1024 * 21 + 128 * 1 + 99);
}

TEST(a_matched_color_is_close_at_every_brightness)
{
    rst_context *ctx = test_context((test_path){0});
    rst_palette *palette = make_palette(ctx);
    test_random random = {1};
    for (int tenths = 6; tenths <= 10; tenths++) {
        CHECK_OK(ctx, rst_palette_set_brightness(palette, tenths));
        int error = 0;
        for (int i = 0; i < 1000; i++) {
            uint32_t rgb = random_bits(&random) >> 8;
            uint32_t found = rst_palette_color(palette, rst_palette_match(palette, rgb));
            for (int shift = 0; shift < 24; shift += 8) {
                error += abs((int)(rgb >> shift & 255) - (int)(found >> shift & 255));
            }
        }
        CHECK(error < 6 * 3000, "brightness %d: mean error %g", tenths, error / 3000.0);
    }
    rst_palette_destroy(palette);
    rst_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_input_gives_the_plain_pixels_on_every_path),
#ifdef FE_UPWARD
        cmocka_unit_test(the_hosts_rounding_mode_changes_nothing),
#endif
        cmocka_unit_test(a_refused_batch_draws_nothing_and_names_the_triangle),
        cmocka_unit_test(bad_settings_are_refused_and_empty_regions_draw_nothing),
        cmocka_unit_test(the_original_conversion_washes_out_light_colors),
        cmocka_unit_test(a_matched_color_is_close_at_every_brightness),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
