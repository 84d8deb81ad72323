/* What true filtering promises: linear light, no colour from invisible texels, cut-outs that keep
 * their coverage, and sharp textures at a slant. */
#include "raster/render_target.h"
#include "support/srgb.h"
#include "texture/random_textures.h"

typedef struct color {
    float rgba[4];
} color;

static color sample_coords(const rst_texture *texture, rst_sampler sampler, rst_coords coords)
{
    color c;
    rst_texture_sample(texture, &sampler, &coords, 1,
                       (float *[4]){c.rgba, c.rgba + 1, c.rgba + 2, c.rgba + 3});
    return c;
}

static color sample_at(const rst_texture *texture, rst_sampler sampler, float u, float v, float lod)
{
    return sample_coords(texture, sampler, (rst_coords){&u, &v, .lod = &lod});
}

TEST(each_srgb_byte_decodes_to_within_a_third_of_a_step)
{
    uint8_t ramp[256];
    for (int i = 0; i < 256; i++) {
        ramp[i] = (uint8_t)i;
    }
    rst_context *ctx = test_context((test_path){0});
    rst_texture *texture =
        create_texture(ctx, (rst_texture_desc){256, 1, ramp, RST_FORMAT_L8, .srgb = true});
    for (int i = 0; i < 256; i++) {
        const color c = sample_at(texture, (rst_sampler){0}, ((float)i + 0.5f) / 256, 0.5f, 0);
        CHECK(fabs(255 * linear_to_srgb(c.rgba[1]) - i) < (i % 255 ? 0.33 : 1e-4) && c.rgba[3] == 1,
              "%d gives %.9g", i, c.rgba[1]);
    }
    rst_texture_destroy(texture);
    rst_context_destroy(ctx);
}

TEST(half_way_from_black_to_green_is_half_the_light)
{
    static const uint32_t texels[2] = {BLACK, GREEN};
    rst_context *ctx = test_context((test_path){0});
    rst_texture *texture = create_texture(ctx, (rst_texture_desc){2, 1, texels, .srgb = true});
    for (int half_levels = 0; half_levels <= 2; half_levels++) {
        const color c = sample_at(texture, (rst_sampler){0}, 0.5f, 0.5f, (float)half_levels / 2);
        CHECK(fabs(c.rgba[1] - 0.5) < 0.005, "%d: %g", half_levels, c.rgba[1]);
    }
    rst_texture_destroy(texture);
    rst_context_destroy(ctx);
}

TEST(invisible_texels_lend_no_colour_at_any_level)
{
    uint32_t texels[21 * 16];
    test_random random = {1};
    for (size_t i = 0; i < COUNT(texels); i++) {
        texels[i] = random_below(&random, 3) ? RED & 0xffffff : GREEN;
    }
    rst_context *ctx = test_context((test_path){0});
    const rst_texture_desc descs[] = {
        {21, 16, texels, RST_FORMAT_BGRA8, .srgb = true},
        {21, 16, texels, RST_FORMAT_BGRA8, .alpha = RST_TEXTURE_ALPHA_OPACITY},
        {21, 16, texels, RST_FORMAT_BGRA8, .alpha_cutoff = 0.5f, .max_size = 12}};
    for (size_t i = 0; i < COUNT(descs); i++) {
        rst_texture *texture = create_texture(ctx, descs[i]);
        int visible = 0;
        for (int k = 0; k < 1000; k++) {
            const float u = random_between(&random, 0, 1), v = random_between(&random, 0, 1);
            const color c = sample_at(texture, (rst_sampler){0}, u, v, (float)k / 200 - 1);
            visible += c.rgba[3] > 0.001f;
            CHECK(c.rgba[3] <= 0.001f || (c.rgba[0] < 1e-3 && c.rgba[1] > 0.999),
                  "case %zu, %d: %g %g at alpha %g", i, k, c.rgba[0], c.rgba[1], c.rgba[3]);
        }
        CHECK(visible > 800, "case %zu: %d", i, visible);
        rst_texture_destroy(texture);
    }
    rst_context_destroy(ctx);
}

TEST(a_wholly_invisible_texture_keeps_its_colour)
{
    static const uint32_t texels[4] = {0xff0000, 0xff0000, 0xff, 0xff};
    rst_context *ctx = test_context((test_path){0});
    rst_texture *texture = create_texture(ctx, (rst_texture_desc){2, 2, texels, .srgb = true});
    const color c = sample_at(texture, (rst_sampler){0}, 0.5f, 0.5f, 0.5f);
    CHECK(fabs(c.rgba[0] - 0.5) < 0.005 && fabs(c.rgba[2] - 0.5) < 0.005 && c.rgba[3] == 0,
          "%g %g %g", c.rgba[0], c.rgba[2], c.rgba[3]);
    rst_texture_destroy(texture);
    rst_context_destroy(ctx);
}

/* A grid of lines just above the cutoff, on a ground just below it. The lines cover 15 / 64, and
 * the mean alpha is below the cutoff. */
TEST(a_cut_out_keeps_its_coverage_at_every_distance)
{
    static uint8_t alphas[128 * 128];
    for (size_t i = 0; i < COUNT(alphas); i++) {
        alphas[i] = i % 16 < 2 || i / 128 % 16 < 2 ? 72 : 30;
    }
    rst_context *ctx = test_context((test_path){0});
    rst_texture *texture =
        create_texture(ctx, (rst_texture_desc){128, 128, alphas, RST_FORMAT_A8, .srgb = true,
                                               .alpha_cutoff = 0.2f});
    test_random random = {2};
    for (int half_levels = -1; half_levels < 16; half_levels++) {
        double covered = 0;
        for (int k = 0; k < 8000; k++) {
            const float u = random_between(&random, 0, 1), v = random_between(&random, 0, 1);
            const float alpha =
                sample_at(texture, (rst_sampler){0}, u, v, (float)half_levels / 2).rgba[3];
            CHECK(half_levels > 0 || alpha == 0 || alpha == 1, "%g up close", alpha);
            covered += alpha / 8000;
        }
        CHECK(fabs(covered - 15.0 / 64) < 0.015, "%d half levels: %g", half_levels, covered);
    }
    rst_texture_destroy(texture);
    rst_context_destroy(ctx);
}

TEST(alpha_equal_to_the_cutoff_is_visible)
{
    rst_context *ctx = test_context((test_path){0});
    for (int byte = 1; byte < 256; byte++) {
        const uint8_t below = (uint8_t)(byte - 1), alphas[4] = {below, below + 1, below, below + 1};
        rst_texture *texture =
            create_texture(ctx, (rst_texture_desc){2, 2, alphas, RST_FORMAT_A8, .srgb = byte % 2,
                                                   .alpha_cutoff = (float)byte / 255});
        CHECK(sample_at(texture, (rst_sampler){0}, 0.25f, 0.5f, 0).rgba[3] == 0 &&
                  sample_at(texture, (rst_sampler){0}, 0.75f, 0.5f, 0).rgba[3] == 1 &&
                  fabs(sample_at(texture, (rst_sampler){0}, 0.5f, 0.5f, 1).rgba[3] - 0.5) < 0.01,
              "%d", byte);
        rst_texture_destroy(texture);
    }
    rst_context_destroy(ctx);
}

/* How much is left of a wave of 12 or so texels, under a footprint of 12 by 1 texels that lies
 * along its crests or across them, and is turned by `spin` on the screen. */
static double wave_contrast(const rst_texture *texture, rst_sampler sampler, const int wave[2],
                            bool across, double spin)
{
    const double length = hypot(wave[0], wave[1]);
    const double normal[2] = {wave[0] / length, wave[1] / length};
    const double crest[2] = {-normal[1], normal[0]};
    const double *major = across ? normal : crest, *minor = across ? crest : normal;
    float dx[2], dy[2];
    for (int k = 0; k < 2; k++) {
        dx[k] = (float)(12 * major[k] * cos(spin) - minor[k] * sin(spin)) / 128;
        dy[k] = (float)(12 * major[k] * sin(spin) + minor[k] * cos(spin)) / 128;
    }
    test_random random = {3};
    double variance = 0;
    for (int i = 0; i < 500; i++) {
        const float u = random_between(&random, 0, 1), v = random_between(&random, 0, 1);
        const color c =
            sample_coords(texture, sampler, (rst_coords){&u, &v, dx, dx + 1, dy, dy + 1});
        variance += pow(c.rgba[0] - 0.5, 2) / 500;
    }
    return sqrt(variance * 8);
}

TEST(anisotropic_filtering_blurs_along_the_footprint_only)
{
    static const int waves[][2] = {{11, 0}, {0, 11}, {8, 8}, {10, -4}, {-3, 10}};
    static uint8_t texels[128 * 128];
    rst_context *ctx = test_context((test_path){0});
    for (size_t i = 0; i < COUNT(waves); i++) {
        for (int at = 0; at < 128 * 128; at++) {
            const int phase = at % 128 * waves[i][0] + at / 128 * waves[i][1];
            texels[at] = (uint8_t)lrint(127.5 + 127.5 * sin(phase * 6.283185307 / 128));
        }
        rst_texture *texture =
            create_texture(ctx, (rst_texture_desc){128, 128, texels, RST_FORMAT_R8});
        const rst_sampler sharp = {.max_anisotropy = 16};
        for (int turn = 0; turn < 5; turn++) {
            const double along = wave_contrast(texture, sharp, waves[i], false, turn * 0.4);
            const double across = wave_contrast(texture, sharp, waves[i], true, turn * 0.4);
            const double plain =
                wave_contrast(texture, (rst_sampler){0}, waves[i], false, turn * 0.4);
            CHECK(along > 0.9 && across < 0.1 && plain < 0.4, "wave %zu, turn %d: %g, %g and %g", i,
                  turn, along, across, plain);
        }
        rst_texture_destroy(texture);
    }
    rst_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_srgb_byte_decodes_to_within_a_third_of_a_step),
        cmocka_unit_test(half_way_from_black_to_green_is_half_the_light),
        cmocka_unit_test(invisible_texels_lend_no_colour_at_any_level),
        cmocka_unit_test(a_wholly_invisible_texture_keeps_its_colour),
        cmocka_unit_test(a_cut_out_keeps_its_coverage_at_every_distance),
        cmocka_unit_test(alpha_equal_to_the_cutoff_is_visible),
        cmocka_unit_test(anisotropic_filtering_blurs_along_the_footprint_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
