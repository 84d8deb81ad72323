/* Textures in a pass: through the stages, updated while it is open, and drawn into. */
#include "raster/render_target.h"
#include "support/srgb.h"
#include "texture/random_textures.h"

enum {
    SIDE = 32
};

/* u, v, w and q are planes over the target: the value at pixel (0, 0), then d/dx and d/dy. */
static void draw_planes(const render_target *c, const rst_state *state, float planes[4][3])
{
    const rst_vertex corners[3] = {
        {-1, -1, 0, 1, WHITE}, {-1, 127, 0, 1, WHITE}, {127, -1, 0, 1, WHITE}};
    float varyings[3][4];
    for (int i = 0; i < 12; i++) {
        const float *plane = planes[i % 4];
        varyings[i / 4][i % 4] =
            plane[0] + plane[1] * corners[i / 4].x + plane[2] * corners[i / 4].y;
    }
    target_begin(c, (rst_clear){0});
    CHECK_OK(c->ctx,
             rst_device_draw(c->device, state,
                             &(rst_screen_draw){RST_TRIANGLES, corners, 3, .varyings = varyings[0],
                                                .varying_count = 4}));
    target_end(c);
}

static uint32_t stage_color(const rst_texture *texture, bool srgb, const rst_sampler *sampler,
                            float p[4][3], float x, float y)
{
    float at[4], rgba[4];
    for (int k = 0; k < 4; k++) {
        at[k] = p[k][0] + p[k][1] * x + p[k][2] * y;
    }
    const rst_coords coords = {at,     at + 1,   p[0] + 1, p[1] + 1, p[0] + 2, p[1] + 2, NULL,
                               at + 2, p[2] + 1, p[2] + 2, at + 3,   p[3] + 1, p[3] + 2};
    rst_texture_sample(texture, sampler, &coords, 1,
                       (float *[4]){rgba + 2, rgba + 1, rgba, rgba + 3});
    uint32_t color = 0;
    for (int k = 0; k < 4; k++) {
        const int channel = k == 3 ? 3 : 2 - k;
        const int source =
            sampler->swizzle[channel] ? sampler->swizzle[channel] - RST_SWIZZLE_RED : channel;
        const bool encoded =
            srgb && source < 3 && !(sampler->flags & (RST_SAMPLER_RAW | RST_SAMPLER_LINEAR_STAGE));
        const double value = fmin(fmax(rgba[k], 0), 1);
        color |= (uint32_t)lrint(255 * (encoded ? linear_to_srgb(value) : value)) << 8 * k;
    }
    return color;
}

TEST(a_stage_gets_what_a_shader_samples_with_srgb_encoded_again)
{
    static char pixels[RANDOM_TEXTURE_BYTES];
    render_target c = target_open((test_path){.threads = 1}, (rst_raster_desc){SIDE, SIDE});
    for (uint32_t seed = 0; seed < 200; seed++) {
        test_random random = {seed};
        const rst_texture_desc desc = random_texture_desc(&random, pixels);
        rst_texture *texture = create_texture(c.ctx, desc);
        rst_state state = {
            {{texture, RST_STAGE_REPLACE, random_sampler(&random), .varying_count = 4}},
            .blend = RST_BLEND_OFF};
        state.stages[0].sampler.max_anisotropy = seed % 2 * 8;
        float planes[4][3];
        for (int i = 0; i < 12; i++) {
            planes[i / 3][i % 3] = random_between(&random, -1, 1) / (i % 3 == 0 ? 1
                                                                     : i < 9    ? 16
                                                                                : 256) +
                                   (i == 9 ? 2 : 0);
        }
        draw_planes(&c, &state, planes);
        int wrong = 0; /* next to a step, rounding may choose either side */
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                const uint32_t want = stage_color(texture, desc.srgb, &state.stages[0].sampler,
                                                  planes, (float)x, (float)y);
                wrong += color_distance(target_at(&c, x, y), want) > 2;
            }
        }
        CHECK(wrong <= 3, "seed %u (type %d, format %d): %d pixels", seed, desc.type, desc.format,
              wrong);
        rst_texture_destroy(texture);
    }
    target_close(&c);
}

static void draw_texel(const render_target *c, const rst_state *state, float x, float u)
{
    const rst_vertex point = {x, 0, 0, 1, WHITE, 0, u, 0.5f};
    target_draw(c, state, RST_POINTS, &point, 1);
}

/* The state is first used while the atlas is opaque, which must not outlast the update. */
TEST(a_glyph_can_join_an_atlas_while_a_pass_is_open)
{
    static const uint32_t texels[2] = {GREEN, GREEN}, glyph = 0x80ff0000;
    render_target c = target_open((test_path){0}, (rst_raster_desc){2, 1});
    rst_texture *atlas =
        create_texture(c.ctx, (rst_texture_desc){2, 1, texels, .no_mipmaps = true});
    const rst_state state = {{{atlas}}};
    target_begin(&c, (rst_clear){BLUE});
    draw_texel(&c, &state, 0, 0.25f);
    CHECK_OK(c.ctx, rst_texture_update(atlas, &(rst_texture_region){1},
                                       &(rst_pixel_layout){RST_FORMAT_BGRA8}, &glyph));
    draw_texel(&c, &state, 1, 0.75f);
    target_end(&c);
    CHECK(c.pixels[0] == GREEN && c.pixels[1] == 0xff80007f, "%08x and %08x", c.pixels[0],
          c.pixels[1]);
    rst_texture_destroy(atlas);
    target_close(&c);
}

/* A mark in level 1 would vanish if the whole level were rebuilt. */
TEST(a_pass_over_a_small_area_rebuilds_only_that_part_of_the_levels)
{
    rst_context *ctx = test_context((test_path){0});
    rst_texture *texture = create_texture(ctx, (rst_texture_desc){512, 512});
    const uint32_t mark = RED;
    const rst_texture_region marked = {10, 10, 1, 1, .level = 1},
                             drawn = {151, 151, 1, 1, .level = 1};
    CHECK_OK(ctx, rst_texture_update(texture, &marked, NULL, &mark));
    rst_device *device = NULL;
    CHECK_OK(ctx, rst_raster_create(ctx, &(rst_raster_desc){.texture = texture}, &device));
    CHECK_OK(ctx, rst_device_begin(device, &(rst_pass){{300, 300, 316, 316}, {GREEN}}));
    CHECK_OK(ctx, rst_device_end(device));
    uint32_t got[2];
    CHECK_OK(ctx, rst_texture_read(texture, &marked, NULL, &got[0]));
    CHECK_OK(ctx, rst_texture_read(texture, &drawn, NULL, &got[1]));
    CHECK(got[0] == mark && got[1] == GREEN, "%08x and %08x", got[0], got[1]);
    rst_device_destroy(device);
    rst_texture_destroy(texture);
    rst_context_destroy(ctx);
}

TEST(a_distant_fence_covers_its_share_of_the_pixels)
{
    static uint8_t alphas[256 * 256];
    for (size_t i = 0; i < COUNT(alphas); i++) {
        alphas[i] = i % 8 == 0 || i / 256 % 8 == 0 ? 255 : 0;
    }
    for (int samples = 1; samples <= 4; samples += 3) {
        render_target c =
            target_open((test_path){0}, (rst_raster_desc){SIDE, SIDE, .samples = samples});
        rst_texture *fence = create_texture(
            c.ctx, (rst_texture_desc){256, 256, alphas, RST_FORMAT_A8, .alpha_cutoff = 0.5f});
        target_begin(&c, (rst_clear){BLACK});
        target_cover(
            &c,
            &(rst_state){{{fence}}, .blend = RST_BLEND_OFF, .flags = RST_STATE_ALPHA_TO_COVERAGE},
            (rst_vertex){.diffuse = WHITE});
        target_end(&c);
        double covered = 0;
        for (size_t at = 0; at < c.area; at++) {
            covered += channel_of(c.pixels[at], 1) / (255.0 * SIDE * SIDE);
        }
        CHECK(fabs(covered - 15.0 / 64) < 0.032, "%d samples: %g", samples, covered);
        rst_texture_destroy(fence);
        target_close(&c);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stage_gets_what_a_shader_samples_with_srgb_encoded_again),
        cmocka_unit_test(a_glyph_can_join_an_atlas_while_a_pass_is_open),
        cmocka_unit_test(a_pass_over_a_small_area_rebuilds_only_that_part_of_the_levels),
        cmocka_unit_test(a_distant_fence_covers_its_share_of_the_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
