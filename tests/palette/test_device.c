/* The palette device beside the exact rasterizer, whose pixels it should cover, and the raster
 * device, whose states it should follow. */
#include "support/counting_allocator.h"
#include "support/support.h"

#include <rastrum/palette_device.h>

#include <math.h>
#include <string.h>

enum {
    WIDTH = 83,
    HEIGHT = 70,
    PIXELS = WIDTH * HEIGHT,
    QUANTISATION = 20 /* how far a channel may be from the palette's nearest colour */
};

static rst_device *create_device(rst_context *ctx, rst_palette_device_desc desc)
{
    desc.width = desc.width ? desc.width : WIDTH;
    desc.height = desc.height ? desc.height : HEIGHT;
    desc.format = RST_FORMAT_BGRA8;
    rst_device *device = NULL;
    CHECK_OK(ctx, rst_palette_device_create(ctx, &desc, &device));
    return device;
}

/* Coordinates count from the corner of the picture, not from the centre of its first pixel. */
static rst_vertex corner_at(float x, float y, float z, uint32_t color)
{
    return (rst_vertex){x - 0.5f, y - 0.5f, z, 1, color, 0xff000000};
}

static rst_result draw(rst_device *device, const rst_state *state, rst_primitive primitive,
                       const rst_vertex *vertices, size_t count)
{
    return rst_device_draw(device, state, &(rst_screen_draw){primitive, vertices, count});
}

static rst_result draw_rectangle(rst_device *device, const rst_state *state, rst_rect r, float z,
                                 uint32_t color)
{
    rst_vertex corners[4];
    for (int i = 0; i < 4; i++) { /* anticlockwise */
        const bool right = i >= 2;
        const bool bottom = i == 1 || i == 2;
        corners[i] = corner_at((float)(right ? r.right : r.left),
                               (float)(bottom ? r.bottom : r.top), z, color);
        corners[i].u = right;
        corners[i].v = bottom;
    }
    return draw(device, state, RST_QUADS, corners, 4);
}

static int largest_difference(uint32_t a, uint32_t b)
{
    int largest = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        const int difference = abs((int)(a >> shift & 255) - (int)(b >> shift & 255));
        largest = difference > largest ? difference : largest;
    }
    return largest;
}

TEST(triangles_have_the_exact_rasterizers_pixels_and_lighting)
{
    static uint32_t pixels[PIXELS], wanted[PIXELS];
    rst_context *ctx = test_context((test_path){0});
    rst_device *device = create_device(ctx, (rst_palette_device_desc){.pixels = pixels});
    rst_palette *palette = NULL;
    CHECK_OK(ctx, rst_palette_create(ctx, &palette));
    rst_palette_set_brightness(palette, 10);
    rst_palette_set_buffer(palette, wanted, WIDTH, HEIGHT);
    const rst_state state = {
        .cull = RST_CULL_NONE, .depth = RST_DEPTH_OFF, .fog.mode = RST_FOG_VERTEX};
    const int32_t pure_red = rst_palette_match(palette, 0xff0000) & ~127;
    test_random random = {1};
    CHECK_OK(ctx, rst_device_begin(device, NULL));
    for (int i = 0; i < 200; i++) {
        const uint32_t level = random_below(&random, 129);
        const int32_t lightness = (int32_t)(255 * level >> 9);
        rst_palette_triangle triangle = {.shade = {pure_red + (lightness < 2 ? 2 : lightness)}};
        rst_vertex corners[3];
        const int32_t spread = 400 >> i / 30;
        const int32_t x = (int32_t)random_below(&random, WIDTH) - spread / 2;
        const int32_t y = (int32_t)random_below(&random, HEIGHT) - spread / 2;
        for (int k = 0; k < 3; k++) {
            triangle.x[k] = x + (int32_t)random_below(&random, (uint32_t)spread);
            triangle.y[k] = y + (int32_t)random_below(&random, (uint32_t)spread);
            corners[k] = corner_at((float)triangle.x[k] + random_between(&random, -0.4f, 0.4f),
                                   (float)triangle.y[k] + random_between(&random, -0.4f, 0.4f), 0,
                                   0xffff0000);
            corners[k].specular = (level * 255 + 64) / 128 << 24;
        }
        triangle.fill = RST_PALETTE_GOURAUD;
        triangle.shade[1] = triangle.shade[2] = triangle.shade[0];
        CHECK_OK(ctx, rst_palette_draw_triangle(palette, &triangle));
        CHECK_OK(ctx, draw(device, &state, RST_TRIANGLES, corners, 3));
    }
    CHECK_OK(ctx, rst_device_end(device));
    for (int i = 0; i < PIXELS; i++) {
        CHECK(pixels[i] == wanted[i], "pixel %d is %08x, not %08x", i, pixels[i], wanted[i]);
    }
    rst_palette_destroy(palette);
    rst_device_destroy(device);
    rst_context_destroy(ctx);
}

static rst_texture *create_noise(rst_context *ctx, int32_t side)
{
    static uint32_t texels[512 * 512];
    test_random random = {7};
    for (int i = 0; i < side * side; i++) {
        texels[i] = random_bits(&random);
    }
    rst_texture *texture = NULL;
    const rst_texture_desc desc = {side, side, texels, RST_FORMAT_BGRA8};
    CHECK_OK(ctx, rst_texture_create(ctx, &desc, &texture));
    return texture;
}

/* Greys come through the palette within a few levels, so blends and tests can be compared. */
static void draw_random_rectangles(rst_context *ctx, rst_device *device, unsigned seed,
                                   const rst_texture *texture)
{
    static const rst_blend blends[] = {RST_BLEND_OVER, RST_BLEND_MULTIPLY, RST_BLEND_ADD};
    test_random random = {seed};
    const rst_pass pass = {.clear = {0xff405060, .has_depth = true, .depth = 0.5f}};
    CHECK_OK(ctx, rst_device_begin(device, &pass));
    for (int i = 0; i < 4; i++) {
        rst_state state = {.stages = {{.sampler = {RST_FILTER_POINT, RST_MIP_NONE}}}};
        state.stages[0].texture = random_below(&random, 2) ? texture : NULL;
        state.stages[0].mode = random_below(&random, 2) ? RST_STAGE_MODULATE : RST_STAGE_REPLACE;
        state.stages[0].alpha = (rst_stage_alpha)random_below(&random, 4);
        state.cull = (rst_cull)random_below(&random, 3);
        state.depth = (rst_depth)random_below(&random, 3);
        state.depth_compare = (rst_compare)random_below(&random, 9);
        state.alpha_compare = random_below(&random, 2) ? (rst_compare)random_below(&random, 9) : 0;
        state.alpha_reference = 128 * random_below(&random, 2);
        state.blend = blends[random_below(&random, COUNT(blends))];
        state.scissor = random_below(&random, 2) ? (rst_rect){9, 13, 50, 41} : (rst_rect){0};
        const int32_t x = (int32_t)random_below(&random, WIDTH) - 32;
        const int32_t y = (int32_t)random_below(&random, HEIGHT) - 32;
        const uint32_t alpha = state.blend == RST_BLEND_MULTIPLY ? 255 : 128 + 127 * (i & 1);
        state.stages[0].texture =
            state.blend == RST_BLEND_MULTIPLY ? NULL : state.stages[0].texture;
        CHECK_OK(ctx, draw_rectangle(device, &state, (rst_rect){x, y, x + 64, y + 64},
                                     0.25f * (float)random_below(&random, 4),
                                     alpha << 24 | random_below(&random, 256) * 0x010101));
    }
    CHECK_OK(ctx, rst_device_end(device));
}

TEST(states_work_as_on_the_raster_device)
{
    static uint32_t pixels[PIXELS], wanted[PIXELS];
    rst_context *ctx = test_context((test_path){0});
    rst_texture *texture = create_noise(ctx, 16);
    rst_device *raster = NULL;
    const rst_raster_desc desc = {WIDTH, HEIGHT, wanted, .format = RST_FORMAT_BGRA8};
    CHECK_OK(ctx, rst_raster_create(ctx, &desc, &raster));
    for (unsigned seed = 0; seed < 300; seed++) {
        rst_device *device = create_device(
            ctx, (rst_palette_device_desc){
                     .pixels = pixels, .samples = seed & 1 ? 4 : 1, .transient = seed & 2});
        draw_random_rectangles(ctx, device, seed, texture);
        draw_random_rectangles(ctx, raster, seed, texture);
        for (int i = 0; i < PIXELS; i++) {
            CHECK(largest_difference(pixels[i], wanted[i]) <= QUANTISATION,
                  "seed %u: pixel %d is %08x, not %08x", seed, i, pixels[i], wanted[i]);
        }
        rst_device_destroy(device);
    }
    rst_device_destroy(raster);
    rst_texture_destroy(texture);
    rst_context_destroy(ctx);
}

TEST(a_texture_shows_its_level_of_128_texels_or_the_one_that_fits)
{
    static uint32_t pixels[256 * 256];
    rst_context *ctx = test_context((test_path){0});
    rst_texture *texture = create_noise(ctx, 512);
    rst_device *device = create_device(ctx, (rst_palette_device_desc){256, 256, pixels});
    const rst_state state = {.stages = {{texture}}, .blend = RST_BLEND_OFF};
    for (int side = 256, number = 2; side >= 8; number += side <= 128, side /= 2) {
        CHECK_OK(ctx, rst_device_begin(device, NULL));
        CHECK_OK(ctx, draw_rectangle(device, &state, (rst_rect){0, 0, side, side}, 0, 0xffffffff));
        CHECK_OK(ctx, rst_device_end(device));
        rst_texture_level level;
        assert_true(rst_texture_get_level(texture, number, &level));
        for (int i = 0; i < side * side; i++) {
            const int x = i % side;
            const int y = i / side;
            const uint32_t texel =
                level.texels[y * level.width / side * level.row_texels + x * level.width / side];
            CHECK(pixels[256 * y + x] == (texel | 0xff000000), "side %d, pixel %d", side, i);
        }
    }
    rst_device_destroy(device);
    rst_texture_destroy(texture);
    rst_context_destroy(ctx);
}

static int count_drawn(const uint32_t *pixels)
{
    int count = 0;
    for (int i = 0; i < PIXELS; i++) {
        count += pixels[i] != 0;
    }
    return count;
}

TEST(points_are_squares_and_lines_have_their_width)
{
    static uint32_t pixels[PIXELS];
    rst_context *ctx = test_context((test_path){0});
    rst_device *device = create_device(ctx, (rst_palette_device_desc){.pixels = pixels});
    const rst_vertex corners[3] = {corner_at(10, 30.5f, 0, 0xffffffff),
                                   corner_at(60, 60.5f, 0, 0xffffffff),
                                   corner_at(60, 10.5f, 0, 0xffffffff)};
    const struct {
        rst_primitive primitive;
        rst_state state;
        int least, most;
    } cases[] = {{RST_POINTS, {.point_size = 5}, 75, 75},
                 {RST_POINTS, {.point_size = 0.1f}, 3, 3},
                 {RST_LINES, {.point_size = 5}, 48, 52},
                 {RST_LINES, {.line_width = 3}, 146, 154},
                 {RST_TRIANGLES, {.fill = RST_FILL_WIREFRAME}, 142, 152},
                 {RST_TRIANGLES, {.fill = RST_FILL_WIREFRAME, .cull = RST_CULL_COUNTERCLOCKWISE}}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_OK(ctx, rst_device_begin(device, NULL));
        CHECK_OK(ctx, draw(device, &cases[i].state, cases[i].primitive, corners, 3));
        CHECK_OK(ctx, rst_device_end(device));
        const int count = count_drawn(pixels);
        CHECK(count >= cases[i].least && count <= cases[i].most, "case %zu: %d pixels", i, count);
    }
    rst_device_destroy(device);
    rst_context_destroy(ctx);
}

TEST(a_pass_changes_only_its_area_and_can_keep_colors_and_depths)
{
    static uint32_t pixels[PIXELS];
    rst_context *ctx = test_context((test_path){0});
    const rst_rect all = {0, 0, WIDTH, HEIGHT};
    for (int samples = 1; samples <= 4; samples += 3) {
        rst_device *device =
            create_device(ctx, (rst_palette_device_desc){.pixels = pixels + PIXELS - WIDTH,
                                                         .row_bytes = -4 * WIDTH,
                                                         .samples = samples});
        CHECK_OK(ctx, rst_device_begin(device, &(rst_pass){.clear.color = 0x07123456}));
        CHECK_OK(ctx, draw_rectangle(device, NULL, (rst_rect){0, 0, 40, HEIGHT}, 0.2f, 0xffff0000));
        CHECK_OK(ctx, rst_device_end(device));
        const rst_pass second = {{21, 19, 61, 45}, {.keep_color = true, .keep_depth = true}};
        CHECK_OK(ctx, rst_device_begin(device, &second));
        const rst_state upper = {.scissor = {0, 0, WIDTH, 35}};
        CHECK_OK(ctx, draw_rectangle(device, &upper, all, 0.5f, 0x800000ff));
        CHECK_OK(ctx, rst_device_end(device));
        for (int i = 0; i < PIXELS; i++) {
            const int x = i % WIDTH;
            const int y = HEIGHT - 1 - i / WIDTH;
            const bool is_blue = x >= 40 && x < 61 && y >= 19 && y < 35;
            const uint32_t wanted = x < 40 ? 0xffff0000 : is_blue ? 0x830101fa : 0x07123456;
            CHECK(largest_difference(pixels[i], wanted) <= (x < 40 || is_blue ? 32 : 0),
                  "%d samples: (%d, %d) is %08x", samples, x, y, pixels[i]);
        }
        rst_device_destroy(device);
    }
    rst_context_destroy(ctx);
}

/* More primitives than a wave holds, blended so that their order shows, and some of them wild. */
static void draw_crowd(test_path path, bool transient, uint32_t pixels[PIXELS])
{
    static const float wild[] = {-16000, 32000, 1e-30f, -1e30f, INFINITY, NAN};
    static rst_vertex vertices[9000];
    rst_context *ctx = test_context(path);
    rst_texture *texture = create_noise(ctx, 200);
    rst_device *device = create_device(
        ctx, (rst_palette_device_desc){.pixels = pixels, .samples = 4, .transient = transient});
    test_random random = {3};
    CHECK_OK(ctx, rst_device_begin(device, NULL));
    for (int round = 0; round < 6; round++) {
        const size_t count = round == 0 ? 60 : COUNT(vertices);
        for (size_t i = 0; i < count; i++) {
            rst_vertex *v = &vertices[i];
            const bool starts = i % 6 == 0;
            v->x = starts ? random_between(&random, 0, WIDTH) : v[-1].x;
            v->y = starts ? random_between(&random, 0, HEIGHT) : v[-1].y;
            float *fields[] = {&v->x, &v->y, &v->z, &v->rhw, &v->u, &v->v};
            for (size_t k = 0; k < COUNT(fields); k++) {
                *fields[k] =
                    random_between(&random, k < 2 ? -3 : 0.1f, 3) + (k < 2 ? *fields[k] : 0);
                if (round == 0 && random_below(&random, 6) == 0) {
                    *fields[k] = k < 2 ? wild[random_below(&random, 2)] / 8
                                       : wild[random_below(&random, COUNT(wild))];
                }
            }
            v->diffuse = random_bits(&random);
            v->specular = random_bits(&random);
        }
        const rst_state state = {.stages = {{round % 2 ? NULL : texture}},
                                 .cull = RST_CULL_NONE,
                                 .depth = round < 4 ? RST_DEPTH_OFF : RST_DEPTH_TEST_AND_WRITE,
                                 .fog.mode = RST_FOG_VERTEX};
        const rst_primitive kinds[] = {RST_TRIANGLES, RST_POINTS, RST_LINES};
        CHECK_OK(ctx, draw(device, &state, kinds[round % 3], vertices, count));
    }
    CHECK_OK(ctx, rst_device_end(device));
    rst_device_destroy(device);
    rst_texture_destroy(texture);
    rst_context_destroy(ctx);
}

TEST(every_path_gives_the_same_pixels)
{
    static uint32_t first[PIXELS], pixels[PIXELS];
    draw_crowd((test_path){0}, false, first);
    assert_true(count_drawn(first) > PIXELS * 9 / 10);
    test_path paths[TEST_MAX_PATHS];
    for (size_t i = 0, count = test_paths(paths); i < count; i++) {
        draw_crowd(paths[i], true, pixels);
        CHECK(memcmp(first, pixels, sizeof first) == 0, "%s, %d threads",
              rst_isa_name(paths[i].isa), paths[i].threads);
    }
}

TEST(memory_does_not_grow_with_the_number_of_points_and_the_last_one_wins)
{
    enum {
        POINTS = 600000
    };
    static uint32_t pixels[PIXELS], indices[POINTS];
    counting_allocator counter = {0};
    rst_context *ctx = create_counting_context(&counter);
    rst_device *device = create_device(ctx, (rst_palette_device_desc){.pixels = pixels});
    const rst_vertex two[2] = {corner_at(5.5f, 0.5f, 0, 0xff000000),
                               corner_at(5.5f, 0.5f, 0, 0xffffffff)};
    indices[POINTS - 1] = 1;
    CHECK_OK(ctx, rst_device_begin(device, NULL));
    CHECK_OK(ctx, rst_device_draw(device, NULL,
                                  &(rst_screen_draw){RST_POINTS, two, 2, indices, POINTS}));
    CHECK_OK(ctx, rst_device_end(device));
    CHECK(largest_difference(pixels[5], 0xffffffff) < 8, "the pixel is %08x", pixels[5]);
    CHECK(counter.peak < 20 << 20, "%zu bytes", counter.peak);
    rst_device_destroy(device);
    rst_context_destroy(ctx);
}

static void shade_nothing(const rst_fragments *fragments)
{
    (void)fragments;
}

TEST(what_it_cannot_draw_is_refused_by_name)
{
    static uint32_t pixels[PIXELS];
    rst_context *ctx = test_context((test_path){0});
    rst_device *device = NULL;
    const rst_palette_device_desc bad[] = {{0, 1, pixels},
                                           {1, 1, NULL},
                                           {2, 1, pixels, .row_bytes = 4},
                                           {1, 1, pixels, .format = RST_FORMAT_RGB8},
                                           {1, 1, pixels, .samples = 2}};
    for (size_t i = 0; i < COUNT(bad); i++) {
        assert_int_equal(rst_palette_device_create(ctx, &bad[i], &device), RST_ERR_ARGUMENT);
    }
    device = create_device(ctx, (rst_palette_device_desc){.pixels = pixels, .transient = true});
    assert_int_equal(rst_device_begin(device, &(rst_pass){.clear.keep_depth = true}),
                     RST_ERR_ARGUMENT);
    CHECK_OK(ctx, rst_device_begin(device, NULL));
    assert_int_equal(rst_palette_device_set_pixels(device, pixels), RST_ERR_ARGUMENT);
    const rst_shader shader = {shade_nothing};
    const rst_rect r = {0, 0, 9, 9};
    assert_int_equal(draw_rectangle(device, &(rst_state){.shader = &shader}, r, 0, 0),
                     RST_ERR_UNSUPPORTED);
    assert_string_equal(rst_error_message(ctx), "the palette device has no shaders");
    assert_int_equal(draw_rectangle(device, &(rst_state){.fog = {RST_FOG_VERTEX, 0xff}}, r, 0, 0),
                     RST_ERR_UNSUPPORTED);
    assert_int_equal(
        draw_rectangle(device, &(rst_state){.stencil.on_pass = RST_STENCIL_INVERT}, r, 0, 0),
        RST_ERR_UNSUPPORTED);
    rst_texture *floats = NULL;
    CHECK_OK(ctx,
             rst_texture_create(ctx, &(rst_texture_desc){1, 1, NULL, RST_FORMAT_RGBA32F}, &floats));
    assert_int_equal(draw_rectangle(device, &(rst_state){.stages = {{floats}}}, r, 0, 0),
                     RST_ERR_UNSUPPORTED);
    CHECK_OK(ctx, draw_rectangle(device, NULL, r, 0, 0xffffffff));
    CHECK_OK(ctx, rst_device_end(device));
    rst_texture_destroy(floats);
    assert_int_equal(count_drawn(pixels), 81);
    rst_device_destroy(device);
    rst_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_have_the_exact_rasterizers_pixels_and_lighting),
        cmocka_unit_test(states_work_as_on_the_raster_device),
        cmocka_unit_test(a_texture_shows_its_level_of_128_texels_or_the_one_that_fits),
        cmocka_unit_test(points_are_squares_and_lines_have_their_width),
        cmocka_unit_test(a_pass_changes_only_its_area_and_can_keep_colors_and_depths),
        cmocka_unit_test(every_path_gives_the_same_pixels),
        cmocka_unit_test(memory_does_not_grow_with_the_number_of_points_and_the_last_one_wins),
        cmocka_unit_test(what_it_cannot_draw_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
