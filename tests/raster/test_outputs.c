/* Where a pass's results go: arrays of planes, depth textures, layers of textures, and a device
 * that is given another description. */
#include "raster/render_target.h"

enum {
    SIDE = 150,
    AREA = SIDE * SIDE,
    ALL_PLANES =
        RST_PLANE_DEPTH | RST_PLANE_DISTANCE | RST_PLANE_ID | RST_PLANE_EXTRA | RST_PLANE_SURFACE_Z
};

static void number_outputs(const rst_fragments *f)
{
    for (size_t i = 0; i < f->count; i++) {
        for (int k = 0; k < 4; k++) {
            f->color[k][i] = (float)f->id[i] / 8;
        }
        for (int k = 0; k < RST_MAX_EXTRA_OUTPUTS && f->extra[k]; k++) {
            f->extra[k][i] = (f->y[i] * SIDE + f->x[i]) * 32 + (float)k;
        }
    }
}

static void draw_triangle(const render_target *c, uint32_t id)
{
    static const rst_shader shader = {number_outputs, .inputs = RST_INPUT_POSITION | RST_INPUT_ID,
                                      .opaque = true};
    const float left = id == 2 ? 70 : 3;
    const rst_vertex corners[3] = {
        {left, 5, 0.2f, 0.5f}, {left + 6, 100, 0.9f, 0.1f}, {left + 55, 20, 0.4f, 0.3f}};
    CHECK_OK(c->ctx, rst_device_draw(c->device, &(rst_state){.shader = &shader},
                                     &(rst_screen_draw){RST_TRIANGLES, corners, 3, .id = id}));
}

static void draw_pass(const render_target *c, rst_clear clear, uint32_t id)
{
    target_begin(c, clear);
    draw_triangle(c, id);
    target_end(c);
}

static void check_plane(const render_target *c, rst_plane plane, const void *got)
{
    void *want = target_read(c, plane);
    CHECK(memcmp(got, want, AREA * sizeof(float)) == 0, "%s: plane %d", target_name(c), (int)plane);
    free(want);
}

TEST(arrays_receive_the_planes_and_any_number_of_extra_outputs)
{
    static float planes[3][AREA];
    static uint32_t ids[AREA];
    test_path paths[TEST_MAX_PATHS];
    const size_t path_count = test_paths(paths);
    for (int count = 1; count <= RST_MAX_EXTRA_OUTPUTS; count++) {
        const test_path path = paths[(size_t)count % path_count];
        const int samples = count % 3 ? 4 : 1;
        render_target plain = target_open(
            path, (rst_raster_desc){SIDE, SIDE, .samples = samples, .planes = ALL_PLANES});
        render_target c = target_open(path, (rst_raster_desc){SIDE, SIDE});
        float *extras = test_array((size_t)AREA * count, sizeof *extras);
        target_configure(&c,
                         (rst_raster_desc){SIDE, SIDE, .samples = samples, .transient = true,
                                           .no_color = true, .extra_outputs = count,
                                           .depths = planes[0], .distances = planes[1],
                                           .surface_z = planes[2], .extras = extras, .ids = ids});
        draw_pass(&plain, (rst_clear){0}, 7);
        draw_pass(&c, (rst_clear){0}, 2);
        draw_pass(&c, (rst_clear){0}, 7);
        check_plane(&plain, RST_PLANE_DEPTH, planes[0]);
        check_plane(&plain, RST_PLANE_DISTANCE, planes[1]);
        check_plane(&plain, RST_PLANE_SURFACE_Z, planes[2]);
        check_plane(&plain, RST_PLANE_ID, ids);
        CHECK(ids[20 * SIDE + 20] == 7 && target_at(&plain, 20, 20) == 0xffdfdfdf,
              "the shader's id");
        for (int i = 0; i < AREA * count; i++) {
            const int want = ids[i / count] ? i / count * 32 + i % count : 0;
            CHECK(extras[i] == (float)want, "%d outputs: value %d is %g", count, i, extras[i]);
        }
        CHECK_REFUSED(c.ctx, rst_raster_read(c.device, RST_PLANE_ID, ids), "plane");
        free(extras);
        target_close(&c);
        target_close(&plain);
    }
}

TEST(a_depth_texture_holds_the_depths_whoever_wrote_it_last)
{
    static float texels[AREA];
    render_target plain =
        target_open((test_path){0}, (rst_raster_desc){SIDE, SIDE, .planes = RST_PLANE_DEPTH});
    render_target c = target_open((test_path){0}, (rst_raster_desc){SIDE, SIDE});
    rst_texture *texture = NULL;
    const rst_texture_desc desc = {SIDE, SIDE, .format = RST_FORMAT_DEPTH,
                                   .type = RST_TEXTURE_CUBE};
    CHECK_OK(c.ctx, rst_texture_create(c.ctx, &desc, &texture));
    const rst_pixel_layout layout = {RST_FORMAT_DEPTH};
    for (int pass = 0; pass < 12; pass++) {
        const rst_texture_region face = {.layer = pass < 9 ? 4 : 1, .layer_count = 1};
        target_configure(&c, (rst_raster_desc){.no_color = true,
                                               .depth_texture = texture,
                                               .depth_layer = face.layer});
        if (pass == 3 || pass == 5) {
            for (int at = 0; at < AREA; at++) {
                texels[at] = (float)(at % 7) / 7;
            }
            CHECK_OK(c.ctx, rst_texture_update(texture, &face, &layout, texels));
            CHECK_OK(plain.ctx, rst_raster_write_area(plain.device, RST_PLANE_DEPTH,
                                                      (rst_rect){0, 0, SIDE, SIDE}, texels, 0));
        }
        const rst_clear clear = {
            .keep_depth = pass == 5 || pass == 6, .has_depth = pass == 2, .depth = 0.5f};
        draw_pass(&plain, clear, 1 + (uint32_t)pass % 2);
        draw_pass(&c, clear, 1 + (uint32_t)pass % 2);
        CHECK_OK(c.ctx, rst_texture_read(texture, &face, &layout, texels));
        check_plane(&plain, RST_PLANE_DEPTH, texels);
    }
    target_configure(&c, (rst_raster_desc){SIDE, SIDE, c.pixels});
    rst_texture_destroy(texture);
    target_close(&c);
    target_close(&plain);
}

/* Some tiles get many triangles, some few and some none. */
static void draw_casters(const render_target *c, uint32_t seed)
{
    test_random random = {seed};
    rst_state state = {.cull = RST_CULL_NONE,
                       .depth_compare = seed & 1 ? RST_COMPARE_GREATER_EQUAL : RST_COMPARE_LESS};
    target_begin(c, (rst_clear){.keep_depth = seed % 5 == 4, .has_depth = seed & 1});
    for (uint32_t i = 0; i < 40 + seed; i++) {
        rst_vertex corners[3];
        for (int k = 0; k < 3; k++) {
            const rst_vec3 p = i < 40 ? random_point(&random, (rst_vec3){30, 30, 0}, 25)
                                      : random_point(&random, (rst_vec3){100, 70, 0}, 120);
            corners[k] = (rst_vertex){p.x, p.y, random_between(&random, 0, 1), 1, WHITE};
        }
        state.depth_offset.slope = i % 7 > 4 ? 1.5f : 0;
        state.scissor = i == 50 || seed % 9 == 3 ? (rst_rect){1, 1, SIDE - 1, 100} : (rst_rect){0};
        target_draw(c, &state, RST_TRIANGLES, corners, 3);
    }
    target_end(c);
}

static uint64_t hash_samples(const rst_texture *texture, uint32_t seed)
{
    enum {
        POINTS = 4000
    };
    static float values[4][POINTS];
    test_random random = {seed};
    for (int i = 0; i < 3 * POINTS; i++) {
        values[i % 3][i / 3] = random_between(&random, -0.05f, 1.05f);
    }
    uint64_t hash = HASH_START;
    for (uint32_t i = 0; i < 24; i++) {
        const rst_sampler sampler = {i % 2,
                                     RST_MIP_NONE,
                                     i / 2 % 4,
                                     i / 2 % 4,
                                     .compare = i < 8 ? 0 : RST_COMPARE_LESS_EQUAL,
                                     .pcf_taps = i < 16 ? 0 : 3};
        rst_texture_sample(texture, &sampler, &(rst_coords){values[0], values[1], .w = values[2]},
                           POINTS, (float *[4]){values[3]});
        hash = hash_bytes(hash, values[3], sizeof values[3]);
    }
    return hash;
}

TEST(a_compressed_depth_texture_samples_reads_and_updates_as_a_plain_one)
{
    static float texels[2][AREA];
    test_path paths[TEST_MAX_PATHS];
    const size_t path_count = test_few_paths(paths);
    const rst_pixel_layout layout = {RST_FORMAT_DEPTH};
    for (size_t p = 0; p < path_count; p++) {
        render_target c = target_open(paths[p], (rst_raster_desc){1, 1});
        rst_texture *textures[2] = {NULL};
        for (uint32_t seed = 0; seed < 36; seed += 3) {
            for (int i = 0; i < 2; i++) {
                const rst_texture_desc desc = {SIDE, SIDE, .format = RST_FORMAT_DEPTH};
                CHECK_OK(c.ctx,
                         textures[i] ? RST_OK : rst_texture_create(c.ctx, &desc, &textures[i]));
                target_configure(&c, (rst_raster_desc){.no_color = true,
                                                       .depth_texture = textures[i],
                                                       .compress_depth = i});
                draw_casters(&c, seed);
                if (seed % 4 == 2) {
                    CHECK_OK(c.ctx,
                             rst_texture_update(textures[i], &(rst_texture_region){70, 70, 1, 1},
                                                &layout, &(float){0.5f}));
                }
                CHECK_OK(c.ctx, rst_texture_read(textures[i], NULL, &layout, texels[i]));
            }
            CHECK(hash_bytes(0, texels[0], sizeof texels[0]) ==
                          hash_bytes(0, texels[1], sizeof texels[1]) &&
                      hash_samples(textures[0], seed) == hash_samples(textures[1], seed),
                  "seed %u, %s", seed, target_name(&c));
        }
        target_configure(&c, (rst_raster_desc){1, 1, c.pixels});
        rst_texture_destroy(textures[0]);
        rst_texture_destroy(textures[1]);
        target_close(&c);
    }
}

TEST(a_pass_draws_into_one_level_and_face_and_rebuilds_the_levels_below)
{
    render_target c = target_open((test_path){0}, (rst_raster_desc){128, 128});
    rst_texture *texture = NULL;
    CHECK_OK(c.ctx, rst_texture_create(
                        c.ctx, &(rst_texture_desc){256, 256, .type = RST_TEXTURE_CUBE}, &texture));
    target_configure(&c, (rst_raster_desc){.texture = texture, .level = 1, .layer = 3});
    target_begin(&c, (rst_clear){.keep_color = true});
    target_cover(&c, &(rst_state){.scissor = {72, 80, 96, 88}}, (rst_vertex){.diffuse = RED});
    target_end(&c);
    for (int i = 0; i < 4 * 6; i++) {
        const int level = i / 6;
        const rst_texture_region region = {160 >> level, 160 >> level, 1, 1, level, i % 6, 1};
        uint32_t texel = 0;
        CHECK_OK(c.ctx,
                 rst_texture_read(texture, &region, &(rst_pixel_layout){RST_FORMAT_BGRA8}, &texel));
        CHECK(texel == (level > 0 && i % 6 == 3 ? RED : 0), "level %d, face %d: %08x", level, i % 6,
              texel);
    }
    CHECK_REFUSED(
        c.ctx, rst_raster_configure(c.device, &(rst_raster_desc){.texture = texture, .layer = 6}),
        "layer");
    CHECK_REFUSED(c.ctx,
                  rst_raster_configure(
                      c.device, &(rst_raster_desc){.no_color = true, .depth_texture = texture}),
                  "float");
    target_configure(&c, (rst_raster_desc){128, 128, c.pixels});
    rst_texture_destroy(texture);
    target_close(&c);
}

TEST(a_device_that_is_configured_again_draws_as_a_new_one)
{
    static uint32_t pixels[AREA];
    render_target reused = target_open((test_path){.threads = 2}, (rst_raster_desc){1, 1});
    test_random random = {1};
    for (int round = 0; round < 40; round++) {
        const uint32_t bits = random_bits(&random);
        rst_raster_desc desc = {SIDE - round,
                                21 + (int32_t)(bits >> 25),
                                .samples = bits & 1 ? 4 : 1,
                                .planes = bits & 2 ? ALL_PLANES : 0,
                                .linear = bits & 4,
                                .transient = bits & 8,
                                .hdr = bits & 16};
        render_target fresh = target_open((test_path){0}, desc);
        desc.pixels = pixels;
        desc.format = RST_FORMAT_BGRA8;
        target_configure(&reused, desc);
        const rst_clear clear = {GREEN, .keep_depth = !desc.transient};
        draw_pass(&fresh, clear, 1 + (bits >> 8 & 1));
        draw_pass(&reused, clear, 1 + (bits >> 8 & 1));
        CHECK(memcmp(pixels, fresh.pixels, fresh.area * sizeof *pixels) == 0, "round %d", round);
        target_close(&fresh);
    }
    target_close(&reused);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_receive_the_planes_and_any_number_of_extra_outputs),
        cmocka_unit_test(a_depth_texture_holds_the_depths_whoever_wrote_it_last),
        cmocka_unit_test(a_compressed_depth_texture_samples_reads_and_updates_as_a_plain_one),
        cmocka_unit_test(a_pass_draws_into_one_level_and_face_and_rebuilds_the_levels_below),
        cmocka_unit_test(a_device_that_is_configured_again_draws_as_a_new_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
