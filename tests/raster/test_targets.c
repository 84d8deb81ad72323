/* The caller's buffer, passes, planes, shaders' declarations and linear targets. */
#include "raster/reference.h"
#include "raster/render_target.h"
#include "support/srgb.h"

#define ALL_PLANES (RST_PLANE_DEPTH | RST_PLANE_DISTANCE | RST_PLANE_ID | RST_PLANE_EXTRA)

static const rst_vertex rainbow[3] = {
    {-20, -9, 0.5f, 1, RED}, {11, 90, 0.5f, 1, 0x8000ff00}, {95, 9, 0.5f, 1, 0x400000ff}};

static void draw_rainbow(const render_target *c)
{
    target_begin(c, (rst_clear){0x10203040});
    target_draw(c, NULL, RST_TRIANGLES, rainbow, 3);
    target_end(c);
}

/* The rows lie at an odd address, among bytes that must stay as they were. */
static void check_layout(const render_target *plain, rst_raster_desc desc, int padding,
                         bool bottom_up)
{
    const int margin = 65;
    ptrdiff_t stride = 4 * desc.width + padding;
    size_t size = 2 * margin + stride * desc.height;
    uint8_t *got = memset(test_array(size, 1), 0xa5, size);
    uint8_t *want = memset(test_array(size, 1), 0xa5, size);
    ptrdiff_t top = margin + (bottom_up ? stride * (desc.height - 1) : 0);
    desc.pixels = got + top;
    desc.row_bytes = bottom_up ? -stride : stride;
    render_target c = *plain;
    CHECK_OK(c.ctx, rst_raster_create(c.ctx, &desc, &c.device));
    draw_rainbow(&c);
    rst_device_destroy(c.device);
    for (int at = 0; at < 4 * (int)c.area; at++) {
        int k = desc.format == RST_FORMAT_RGBA8 && at % 2 == 0 ? 2 - at % 4 : at % 4;
        want[top + at / (4 * c.width) * desc.row_bytes + at % (4 * c.width)] =
            (uint8_t)channel_of(plain->pixels[at / 4], k);
    }
    CHECK(memcmp(got, want, size) == 0, "%s, format %d, rows %td apart", target_name(&c),
          desc.format, desc.row_bytes);
    free(got);
    free(want);
}

TEST(any_stride_and_byte_order_gives_the_same_picture_and_touches_nothing_else)
{
    static const int sizes[][2] = {{1, 1}, {5, 3}, {64, 2}, {67, 66}};
    test_path paths[TEST_MAX_PATHS];
    for (size_t path = test_few_paths(paths); path-- > 0;) {
        for (size_t i = 0; i < 4 * COUNT(sizes); i++) {
            rst_raster_desc desc = {sizes[i / 4][0], sizes[i / 4][1], .samples = i & 1 ? 4 : 1,
                                    .linear = i & 2};
            render_target plain = target_open(paths[path], desc);
            draw_rainbow(&plain);
            for (int layout = 0; layout < 8; layout++) {
                desc.format = layout & 1 ? RST_FORMAT_RGBA8 : RST_FORMAT_BGRA8;
                check_layout(&plain, desc, layout & 2 ? 12 : 0, layout & 4);
            }
            target_close(&plain);
        }
    }
}

TEST(a_pass_clears_and_draws_only_its_area)
{
    const rst_rect area = {3, 5, 70, 66};
    for (int mode = 0; mode < 8; mode++) {
        rst_raster_desc desc = {131, 70, .samples = mode & 4 ? 4 : 1, .planes = RST_PLANE_DEPTH};
        render_target c = target_open((test_path){0}, desc);
        target_begin(&c, (rst_clear){RED, .has_depth = true, .depth = 0.25f});
        target_end(&c);
        rst_pass pass = {area, {GREEN, .keep_color = mode & 1, .keep_depth = mode & 2}};
        CHECK_OK(c.ctx, rst_device_begin(c.device, &pass));
        target_cover(&c, &(rst_state){.blend = RST_BLEND_ADD},
                     (rst_vertex){.z = 0.5f, .diffuse = BLUE});
        target_end(&c);
        uint32_t color = (pass.clear.keep_color ? RED : GREEN) | (pass.clear.keep_depth ? 0 : BLUE);
        float *depths = target_read(&c, RST_PLANE_DEPTH);
        for (int at = 0; at < (int)c.area; at++) {
            int x = at % c.width;
            int y = at / c.width;
            bool inside = in_rect(area, x, y);
            CHECK(c.pixels[at] == (inside ? color : RED) &&
                      depths[at] == (inside && !pass.clear.keep_depth ? 0.5f : 0.25f),
                  "mode %d: (%d, %d) is %08x at %g", mode, x, y, c.pixels[at], depths[at]);
        }
        free(depths);
        target_close(&c);
    }
}

TEST(depth_lasts_from_pass_to_pass_without_a_depth_plane)
{
    for (int samples = 1; samples <= 4; samples += 3) {
        render_target c =
            target_open((test_path){0}, (rst_raster_desc){70, 70, .samples = samples});
        target_begin(&c, (rst_clear){0});
        target_cover(&c, NULL, (rst_vertex){.z = 0.25f, .diffuse = RED});
        target_end(&c);
        target_begin(&c, (rst_clear){.keep_color = true, .keep_depth = true});
        target_cover(&c, NULL, (rst_vertex){.z = 0.5f, .diffuse = GREEN});
        target_end(&c);
        CHECK(c.pixels[0] == RED && c.pixels[c.area - 1] == RED, "%d samples", samples);
        target_close(&c);
    }
}

TEST(a_pass_that_keeps_color_draws_over_what_the_caller_wrote)
{
    for (int mode = 0; mode < 4; mode++) {
        rst_raster_desc desc = {70, 70, .samples = mode & 1 ? 4 : 1, .linear = mode & 2};
        render_target c = target_open((test_path){0}, desc);
        draw_rainbow(&c);
        for (uint32_t at = 0; at < c.area; at++) {
            c.pixels[at] = BLACK | at << 8;
        }
        target_begin(&c, (rst_clear){.keep_color = true});
        target_cover(&c, &(rst_state){.blend = RST_BLEND_ADD}, (rst_vertex){.diffuse = BLUE});
        target_end(&c);
        for (uint32_t at = 0; at < c.area; at++) {
            CHECK(c.pixels[at] == (BLUE | at << 8), "mode %d: pixel %u is %08x", mode, at,
                  c.pixels[at]);
        }
        target_close(&c);
    }
}

/* Half-transparent white. Drops odd columns if it may, and reports its first varying. */
static void striped_glass(const rst_fragments *f)
{
    for (size_t i = 0; i < f->count; i++) {
        f->color[0][i] = f->color[1][i] = f->color[2][i] = 1;
        f->color[3][i] = 0.5f;
        if (f->discard) {
            f->discard[i] |= (uint32_t)f->x[i] % 2;
        }
        if (f->extra[0]) {
            f->extra[2][i] = f->varying[0][i];
        }
    }
}

static const rst_shader stripes = {striped_glass, .inputs = RST_INPUT_POSITION, .varyings = 1,
                                   .discards = true};

/* Layer n has the id n, the distance 2^n and the varying 10 * n. The third is hidden. */
static void draw_layers(const render_target *c, rst_vertex layers[3][3])
{
    const rst_state states[3] = {[1] = {.shader = &stripes, .depth = RST_DEPTH_TEST_ONLY}};
    const float depths[3] = {0.5f, 0.25f, 0.75f};
    target_begin(c, (rst_clear){0});
    for (uint32_t n = 1; n <= 3; n++) {
        const float varyings[3] = {10.0f * (float)n, 10.0f * (float)n, 10.0f * (float)n};
        for (int i = 0; i < 3; i++) {
            layers[n - 1][i] = (rst_vertex){rainbow[i].x + (n == 2 ? 17.3f : 0), rainbow[i].y,
                                            depths[n - 1], 1 / (float)(1 << n), RED};
        }
        rst_screen_draw draw = {RST_TRIANGLES,        layers[n - 1],      3,
                                .varyings = varyings, .varying_count = 1, .id = n};
        CHECK_OK(c->ctx, rst_device_draw(c->device, &states[n - 1], &draw));
    }
    target_end(c);
}

TEST(planes_hold_the_last_fragment_that_passed_at_the_pixel_center)
{
    for (int mode = 0; mode < 4; mode++) {
        rst_raster_desc desc = {100, 70, .samples = mode & 1 ? 4 : 1, .planes = ALL_PLANES,
                                .linear = mode & 2};
        render_target c = target_open((test_path){0}, desc);
        rst_vertex layers[3][3];
        draw_rainbow(&c);
        draw_layers(&c, layers);
        const snapped shapes[2] = {snap_triangle(layers[0]), snap_triangle(layers[1])};
        float *depths = target_read(&c, RST_PLANE_DEPTH);
        float *distances = target_read(&c, RST_PLANE_DISTANCE);
        uint32_t *ids = target_read(&c, RST_PLANE_ID);
        rst_vec4 *extras = target_read(&c, RST_PLANE_EXTRA);
        for (int at = 0; at < (int)c.area; at++) {
            int x = at % c.width;
            int y = at / c.width;
            uint32_t solid = reference_coverage(&shapes[0], x, y, 1);
            uint32_t id = x % 2 == 0 && reference_coverage(&shapes[1], x, y, 1) ? 2 : solid;
            CHECK(ids[at] == id && depths[at] == (solid ? 0.5f : 1) &&
                      distances[at] == (float)(2 * id) && extras[at].x == 0 &&
                      fabsf(extras[at].z - (id == 2 ? 20.0f : 0)) < 1e-4f,
                  "mode %d: (%d, %d) has id %u, not %u; Z %g, distance %g, extra %g", mode, x, y,
                  ids[at], id, depths[at], distances[at], extras[at].z);
        }
        free(depths);
        free(distances);
        free(ids);
        free(extras);
        target_close(&c);
    }
}

static void paint_isa(const rst_fragments *f)
{
    for (size_t i = 0; i < f->count; i++) {
        f->color[0][i] = f->color[1][i] = f->diffuse[0] || f->x || f->extra[0] ? 1 : 0;
        f->color[2][i] = (float)f->isa / 255;
        f->color[3][i] = 0;
    }
}

TEST(a_shader_runs_its_variant_with_only_its_inputs_and_opaque_ignores_alpha)
{
    test_path paths[TEST_MAX_PATHS];
    for (size_t path = test_paths(paths); path-- > 0;) {
        render_target c = target_open(paths[path], (rst_raster_desc){9, 9});
        rst_shader shader = {striped_glass, .opaque = true};
        shader.variants[paths[path].isa] = paint_isa;
        target_begin(&c, (rst_clear){WHITE});
        target_cover(&c, &(rst_state){.shader = &shader}, (rst_vertex){0});
        target_end(&c);
        CHECK(c.pixels[40] == (BLACK | paths[path].isa), "%s: %08x", target_name(&c), c.pixels[40]);
        target_close(&c);
    }
}

/* Counting is a side effect, so this runs on one thread. */
typedef struct shading_counts {
    size_t fragments;
    float least, greatest;
} shading_counts;

static void count_fragments(const rst_fragments *f)
{
    shading_counts *seen = *(shading_counts *const *)f->uniforms;
    seen->fragments += f->count;
    for (size_t i = 0; i < f->count; i++) {
        seen->least = fminf(seen->least, f->varying[0][i]);
        seen->greatest = fmaxf(seen->greatest, f->varying[0][i]);
        f->color[0][i] = f->color[1][i] = f->color[2][i] = f->color[3][i] = 1;
    }
}

TEST(opaque_pixels_are_shaded_about_once_and_within_the_triangles_values)
{
    static const rst_shader shader = {count_fragments, .varyings = 1, .opaque = true};
    static const float varyings[6] = {1, 2, 2, 1, 2, 1};
    for (int samples = 1; samples <= 4; samples += 3) {
        render_target c =
            target_open((test_path){.threads = 1}, (rst_raster_desc){128, 128, .samples = samples});
        shading_counts *seen = &(shading_counts){0, 1, 2};
        target_begin(&c, (rst_clear){0});
        for (int layer = 10; layer > 0; layer--) {
            float z = (float)layer / 16;
            const rst_vertex corners[6] = {{-1, -1, z},  {-1, 300, z}, {300, -1, z},
                                           {9, 9.2f, z}, {9, 9.4f, z}, {99, 9.3f, z}};
            rst_screen_draw draw = {RST_TRIANGLES, corners, 6, .varyings = varyings,
                                    .varying_count = 1};
            CHECK_OK(c.ctx,
                     rst_device_draw(c.device, &(rst_state){.shader = &shader, .uniforms = &seen},
                                     &draw));
        }
        target_end(&c);
        CHECK(seen->fragments >= c.area && seen->fragments < c.area * 11 / 10 &&
                  seen->least > 0.999f && seen->greatest < 2.001f,
              "%d samples: %zu fragments, from %g to %g", samples, seen->fragments, seen->least,
              seen->greatest);
        target_close(&c);
    }
}

/* Source over destination in linear light, both with straight alpha. */
static uint32_t linear_over(uint32_t source, uint32_t destination)
{
    double front = channel_of(source, 3) / 255.0;
    double back = channel_of(destination, 3) / 255.0 * (1 - front);
    uint32_t result = (uint32_t)lrint(255 * (front + back)) << 24;
    for (int k = 0; k < 3; k++) {
        double light = front * srgb_to_linear(channel_of(source, k) / 255.0) +
                       back * srgb_to_linear(channel_of(destination, k) / 255.0);
        result |= (uint32_t)lrint(255 * linear_to_srgb(light / (front + back))) << 8 * k;
    }
    return result;
}

TEST(linear_targets_blend_in_linear_light_and_keep_opaque_colors)
{
    render_target c = target_open((test_path){0}, (rst_raster_desc){4, 4, .linear = true});
    test_random random = {4};
    for (uint32_t i = 0; i < 512; i++) {
        uint32_t background = random_bits(&random);
        uint32_t color = i < 256 ? BLACK | i * 0x10101 : random_bits(&random) | 0x40000000;
        target_begin(&c, (rst_clear){background});
        target_cover(&c, NULL, (rst_vertex){.diffuse = color});
        target_end(&c);
        CHECK(color_distance(c.pixels[5], linear_over(color, background)) <= (i >= 256),
              "%08x over %08x is %08x, not %08x", color, background, c.pixels[5],
              linear_over(color, background));
    }
    target_close(&c);
}

TEST(linear_edges_keep_their_color_on_a_transparent_background)
{
    render_target c =
        target_open((test_path){0}, (rst_raster_desc){70, 70, .samples = 4, .linear = true});
    rst_vertex triangle[3];
    for (int i = 0; i < 3; i++) {
        triangle[i] = (rst_vertex){rainbow[i].x, rainbow[i].y, .diffuse = 0xffc08040};
    }
    snapped shape = snap_triangle(triangle);
    for (int opaque = 0; opaque < 2; opaque++) {
        target_begin(&c, (rst_clear){opaque ? BLUE : 0});
        target_draw(&c, NULL, RST_TRIANGLES, triangle, 3);
        target_end(&c);
        for (int at = 0; at < (int)c.area; at++) {
            uint32_t hits = __builtin_popcount(reference_coverage(&shape, at % 70, at / 70, 4));
            uint32_t want = (255 * hits + 2) / 4 << 24 | (hits ? 0xc08040 : 0);
            want = opaque ? linear_over(want, BLUE) : want;
            CHECK(color_distance(c.pixels[at], want) <= 1, "pixel %d is %08x, not %08x", at,
                  c.pixels[at], want);
        }
    }
    target_close(&c);
}

TEST(bad_targets_and_reads_are_refused)
{
    render_target c = target_open((test_path){0}, (rst_raster_desc){4, 4, .planes = RST_PLANE_ID});
    const rst_raster_desc bad[] = {
        {0, 4, c.pixels},
        {4, RST_MAX_SIZE + 1, c.pixels},
        {4, 4, NULL},
        {4, 4, c.pixels, 12},
        {4, 4, c.pixels, -12},
        {4, 4, c.pixels, .format = RST_FORMAT_RGB565},
        {4, 4, c.pixels, .samples = 2},
        {4, 4, c.pixels, .planes = 2 * RST_PLANE_STENCIL},
    };
    for (size_t i = 0; i < COUNT(bad); i++) {
        rst_device *device = c.device;
        CHECK_REFUSED(c.ctx, rst_raster_create(c.ctx, &bad[i], &device), "");
        CHECK(!device, "case %zu", i);
    }
    uint32_t values[16];
    CHECK_REFUSED(c.ctx, rst_raster_read(c.device, RST_PLANE_DISTANCE, values), "plane");
    target_begin(&c, (rst_clear){0});
    CHECK_REFUSED(c.ctx, rst_raster_read(c.device, RST_PLANE_ID, values), "pass");
    target_end(&c);
    target_close(&c);
}

TEST(passes_draw_into_the_pixels_last_set)
{
    uint32_t other[8 * 8] = {0};
    render_target c = target_open((test_path){0}, (rst_raster_desc){8, 8});
    target_begin(&c, (rst_clear){RED});
    CHECK_REFUSED(c.ctx, rst_raster_set_pixels(c.device, other), "pass");
    target_end(&c);
    CHECK_REFUSED(c.ctx, rst_raster_set_pixels(c.device, NULL), "pixels");
    CHECK_OK(c.ctx, rst_raster_set_pixels(c.device, other));
    target_begin(&c, (rst_clear){GREEN});
    target_end(&c);
    CHECK(target_at(&c, 7, 7) == RED && other[63] == GREEN, "%08x", other[63]);

    rst_texture *texture = make_texture(c.ctx, 8, 8, other);
    rst_device *on_texture = NULL;
    CHECK_OK(c.ctx, rst_raster_create(c.ctx, &(rst_raster_desc){.texture = texture}, &on_texture));
    CHECK_REFUSED(c.ctx, rst_raster_set_pixels(on_texture, other), "texture");
    rst_device_destroy(on_texture);
    rst_texture_destroy(texture);
    target_close(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_stride_and_byte_order_gives_the_same_picture_and_touches_nothing_else),
        cmocka_unit_test(a_pass_clears_and_draws_only_its_area),
        cmocka_unit_test(depth_lasts_from_pass_to_pass_without_a_depth_plane),
        cmocka_unit_test(a_pass_that_keeps_color_draws_over_what_the_caller_wrote),
        cmocka_unit_test(planes_hold_the_last_fragment_that_passed_at_the_pixel_center),
        cmocka_unit_test(a_shader_runs_its_variant_with_only_its_inputs_and_opaque_ignores_alpha),
        cmocka_unit_test(opaque_pixels_are_shaded_about_once_and_within_the_triangles_values),
        cmocka_unit_test(linear_targets_blend_in_linear_light_and_keep_opaque_colors),
        cmocka_unit_test(linear_edges_keep_their_color_on_a_transparent_background),
        cmocka_unit_test(bad_targets_and_reads_are_refused),
        cmocka_unit_test(passes_draw_into_the_pixels_last_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
