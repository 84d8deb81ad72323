/* Updating and reading regions, float formats, and mip levels of every type of texture. */
#include "raster/render_target.h"
#include "support/srgb.h"
#include "texture/random_textures.h"
#include "texture/reference_sampler.h"
#include "texture/texture.h"

static rst_texture_region random_region(test_random *random, const rst_texture *texture)
{
    const int32_t sizes[3] = {texture->width[0], texture->height[0], texture->layers[0]};
    int32_t first[3], count[3];
    for (int i = 0; i < 3; i++) {
        first[i] = (int32_t)random_below(random, sizes[i]);
        first[i] *= random_below(random, 4) != 0;
        count[i] = 1 + (int32_t)random_below(random, sizes[i] - first[i]);
    }
    return (rst_texture_region){first[0], first[1], count[0], count[1], 0, first[2], count[2]};
}

/* The comparison covers the borders too. */
TEST(updated_regions_give_the_texture_that_the_whole_picture_does)
{
    static char pixels[RANDOM_TEXTURE_BYTES];
    test_path paths[TEST_MAX_PATHS];
    const size_t path_count = test_isa_paths(paths);
    rst_context *fastest = test_context((test_path){.threads = 1});
    for (uint32_t seed = 0; seed < 400; seed++) {
        rst_context *ctx = test_context(paths[seed % path_count]);
        test_random random = {seed};
        const rst_texture_desc desc = random_texture_desc(&random, pixels);
        rst_texture *original = create_texture(ctx, desc), *texture = NULL;
        CHECK_OK(ctx, rst_texture_clone(original, &texture));
        rst_texture_destroy(original);
        const ptrdiff_t size = (ptrdiff_t)random_pixel_bytes(desc.format);
        const rst_pixel_layout layout = {desc.format, desc.width * size,
                                         desc.width * size * desc.height};
        for (int update = 0; update < 3; update++) {
            const rst_texture_region region = random_region(&random, texture);
            char *first = pixels + region.layer * layout.layer_bytes + region.y * layout.row_bytes +
                          region.x * size;
            for (int row = 0; row < region.height * region.layer_count; row++) {
                random_pixels(&random, desc.format, region.width,
                              first + row / region.height * layout.layer_bytes +
                                  row % region.height * layout.row_bytes);
            }
            CHECK_OK(ctx, rst_texture_update(texture, &region, &layout, first));
        }
        rst_texture *fresh = create_texture(fastest, desc);
        CHECK(memcmp(texture->texels, fresh->texels, 4 * fresh->word_count) == 0 &&
                  texture->least_alpha <= fresh->least_alpha,
              "seed %u: type %d, format %d", seed, desc.type, desc.format);
        rst_texture_destroy(fresh);
        rst_texture_destroy(texture);
        rst_context_destroy(ctx);
    }
    rst_context_destroy(fastest);
}

/* How much of texel i of the smaller level lies on texel k of the larger. */
static double overlap(int i, int smaller, int k, int larger)
{
    return fmax(fmin(i + 1, (k + 1.0) * smaller / larger) - fmax(i, (double)k * smaller / larger),
                0);
}

static void check_box_filter(const reference_texture *t, int level, int x, int y, int layer)
{
    const rst_texture_level to = t->sizes[level], from = t->sizes[level - 1];
    double sums[4] = {0}, color_weight = 0;
    for (int i = 0; i < 9 * from.layer_count; i++) {
        const int at[3] = {2 * x + i % 3, 2 * y + i / 3 % 3, i / 9};
        double weight = overlap(x, to.width, at[0], from.width) *
                        overlap(y, to.height, at[1], from.height) *
                        overlap(layer, to.layer_count, at[2], from.layer_count);
        if (weight > 0) {
            const float *texel = reference_texel(t, level - 1, at[0], at[1], at[2]);
            sums[3] += weight * texel[3];
            weight *= weights_by_alpha(&t->desc) ? fmax(texel[3], 1e-9) : 1;
            color_weight += weight;
            for (int k = 0; k < 3; k++) {
                sums[k] += weight * (t->desc.srgb ? srgb_to_linear(texel[k]) : texel[k]);
            }
        }
    }
    for (int k = 0; k < 4; k++) {
        double want = k < 3 ? sums[k] / color_weight : sums[k];
        want = t->desc.srgb && k < 3 ? linear_to_srgb(want) : want;
        const float got = reference_texel(t, level, x, y, layer)[k];
        CHECK(fabs(got - want) <= (t->desc.format == RST_FORMAT_RGBA8 ? 0.65 / 255 : 2.5e-4),
              "type %d, format %d, level %d: %g, not %g", t->desc.type, t->desc.format, level, got,
              want);
    }
}

TEST(levels_of_every_type_are_box_filtered_also_on_request)
{
    static char pixels[RANDOM_TEXTURE_BYTES];
    rst_context *ctx = test_context((test_path){.threads = 1});
    for (uint32_t seed = 0; seed < 200; seed++) {
        rst_texture_desc desc = random_texture_desc(&(test_random){seed}, pixels);
        desc.manual_mipmaps = seed % 2;
        rst_texture *texture = create_texture(ctx, desc);
        if (desc.manual_mipmaps) {
            CHECK_OK(ctx, rst_texture_generate_mipmaps(texture, 0));
        }
        reference_texture t = reference_texture_read(texture, desc);
        for (int level = 1; level < t.level_count; level++) {
            const int width = t.sizes[level].width, area = width * t.sizes[level].height;
            for (int i = 0; i < area * t.sizes[level].layer_count; i++) {
                check_box_filter(&t, level, i % width, i % area / width, i / area);
            }
        }

        desc.max_size = (int32_t)fmax(fmax(desc.width, desc.height), desc.depth) / 2;
        rst_texture *halved = create_texture(ctx, desc);
        reference_texture h = reference_texture_read(halved, desc);
        const rst_texture_level size = h.sizes[0];
        CHECK(t.level_count == 1 ||
                  memcmp(h.levels[0], t.levels[1],
                         (size_t)size.width * size.height * size.layer_count * 16) == 0,
              "seed %u: max_size does not give the next level", seed);
        reference_texture_free(&h);
        reference_texture_free(&t);
        rst_texture_destroy(halved);
        rst_texture_destroy(texture);
    }
    rst_context_destroy(ctx);
}

static double half_value(uint32_t half)
{
    const int exponent = half >> 10 & 31, mantissa = half & 1023;
    const double size = exponent == 31 ? (mantissa ? 0 : 65504)
                        : exponent     ? ldexp(1024 + mantissa, exponent - 25)
                                       : ldexp(mantissa, -24);
    return half >> 15 ? -size : size;
}

TEST(every_half_float_is_kept_and_floats_round_to_the_nearest_even_one)
{
    static uint16_t halves[1 << 16];
    static float floats[1 << 17];
    test_path paths[TEST_MAX_PATHS];
    for (size_t path = test_isa_paths(paths); path-- > 0;) {
        rst_context *ctx = test_context(paths[path]);
        for (uint32_t i = 0; i < COUNT(halves); i++) {
            halves[i] = (uint16_t)i;
        }
        rst_texture *texture =
            create_texture(ctx, (rst_texture_desc){128, 128, halves, RST_FORMAT_RGBA16F});
        CHECK_OK(ctx,
                 rst_texture_read(texture, NULL, &(rst_pixel_layout){RST_FORMAT_RGBA32F}, floats));
        for (uint32_t i = 0; i < COUNT(halves); i++) {
            CHECK(floats[i] == half_value(i), "%04x gives %a", i, floats[i]);
        }
        for (int side = -1; side <= 1; side++) { /* of the point half way to the next */
            for (uint32_t i = 0; i < COUNT(halves); i++) {
                const float middle = (float)(half_value(i) + half_value(i + 1)) / 2;
                floats[i] = nextafterf(middle, middle * (float)(1 + side));
            }
            CHECK_OK(ctx, rst_texture_update(texture, NULL, &(rst_pixel_layout){RST_FORMAT_RGBA32F},
                                             floats));
            CHECK_OK(ctx, rst_texture_read(texture, NULL, &(rst_pixel_layout){RST_FORMAT_RGBA16F},
                                           halves));
            for (uint32_t i = 0; i < COUNT(halves); i++) {
                const uint32_t want = i + (side ? side > 0 : i % 2);
                CHECK(i % 0x8000 >= 0x7bff || half_value(halves[i]) == half_value(want),
                      "%a gives %04x, not %04x", floats[i], halves[i], want);
            }
        }
        rst_texture_destroy(texture);
        rst_context_destroy(ctx);
    }
}

TEST(formats_fill_in_missing_channels_and_keep_values_finite)
{
    static const uint8_t bytes[] = {51, 102};
    static const uint16_t halves[] = {0x3800, 0xc000};
    static const float floats[] = {0.5f, -2, 3}, wild[] = {INFINITY, NAN, -1e30f, 1e-30f};
    static const struct {
        rst_format format;
        const void *pixel;
        size_t size;
        float want[4];
    } cases[] = {
        {RST_FORMAT_R8, bytes, 1, {0.2f, 0, 0, 1}},
        {RST_FORMAT_RG8, bytes, 2, {0.2f, 0.4f, 0, 1}},
        {RST_FORMAT_L8, bytes, 1, {0.2f, 0.2f, 0.2f, 1}},
        {RST_FORMAT_LA8, bytes, 2, {0.2f, 0.2f, 0.2f, 0.4f}},
        {RST_FORMAT_A8, bytes, 1, {1, 1, 1, 0.2f}},
        {RST_FORMAT_R16F, halves, 2, {0.5f, 0, 0, 1}},
        {RST_FORMAT_RG16F, halves, 4, {0.5f, -2, 0, 1}},
        {RST_FORMAT_R32F, floats, 4, {0.5f, 0, 0, 1}},
        {RST_FORMAT_R32F, wild, 4, {FLT_MAX, 0, 0, 1}},
        {RST_FORMAT_DEPTH, floats, 4, {0.5f, 0.5f, 0.5f, 1}},
        {RST_FORMAT_DEPTH, floats + 2, 4, {1, 1, 1, 1}},
        {RST_FORMAT_RG32F, floats, 8, {0.5f, -2, 0, 1}},
        {RST_FORMAT_RGB32F, floats, 12, {0.5f, -2, 3, 1}},
        {RST_FORMAT_RGBA32F, wild, 16, {65504, 0, -65504, 0}},
    };
    rst_context *ctx = test_context((test_path){0});
    for (size_t i = 0; i < 41 * COUNT(cases); i++) {
        const size_t c = i / 41, width = 1 + i % 41, size = cases[c].size;
        /* Of exactly the right size, so that a sanitizer sees access past it. */
        char *row = test_array(width, size);
        memcpy(row + (width - 1) * size, cases[c].pixel, size);
        rst_texture *texture =
            create_texture(ctx, (rst_texture_desc){(int32_t)width, 1, row, cases[c].format});
        float got[4];
        CHECK_OK(ctx, rst_texture_read(texture, &(rst_texture_region){(int32_t)width - 1},
                                       &(rst_pixel_layout){RST_FORMAT_RGBA32F}, got));
        for (int k = 0; k < 4; k++) {
            CHECK(fabsf(got[k] - cases[c].want[k]) < 1e-6f, "case %zu, width %zu: channel %d is %g",
                  c, width, k, got[k]);
        }
        if (cases[c].pixel == halves || cases[c].pixel == floats) {
            memset(row, 1, width * size);
            CHECK_OK(ctx,
                     rst_texture_read(texture, NULL, &(rst_pixel_layout){cases[c].format}, row));
            CHECK(memcmp(row + (width - 1) * size, cases[c].pixel, size) == 0 &&
                      (width == 1 || !row[0]),
                  "case %zu, width %zu does not read back", c, width);
        }
        rst_texture_destroy(texture);
        free(row);
    }
    rst_context_destroy(ctx);
}

TEST(manual_levels_are_left_alone_and_rows_can_run_upwards)
{
    static const uint32_t texels[4] = {RED, GREEN, BLUE, WHITE};
    rst_context *ctx = test_context((test_path){0});
    rst_texture *texture = create_texture(ctx, (rst_texture_desc){2, 2, .manual_mipmaps = true});
    CHECK_OK(ctx, rst_texture_update(texture, NULL, &(rst_pixel_layout){RST_FORMAT_BGRA8, -8},
                                     texels + 2));
    uint32_t got[5];
    CHECK_OK(ctx, rst_texture_read(texture, NULL, NULL, got));
    CHECK_OK(ctx, rst_texture_read(texture, &(rst_texture_region){.level = 1}, NULL, got + 4));
    CHECK(memcmp(got, (uint32_t[]){RED, WHITE, BLUE, GREEN, 0}, sizeof got) == 0, "%08x", got[0]);

    /* Draws are proved opaque from the levels that they use. */
    CHECK(rst_sampler_least_alpha(&(rst_sampler){.mip = RST_MIP_NONE}, texture) == 255 &&
              rst_sampler_least_alpha(&(rst_sampler){0}, texture) == 0,
          "before level 1 is filled");
    CHECK_OK(ctx, rst_texture_update(texture, &(rst_texture_region){.level = 1}, NULL, texels));
    CHECK(rst_sampler_least_alpha(&(rst_sampler){0}, texture) == 255, "afterwards");
    rst_texture_destroy(texture);
    rst_context_destroy(ctx);
}

TEST(bad_updates_and_reads_are_refused)
{
    static const rst_texture_region regions[] = {
        {-1},          {8},          {1, 0, 8},    {0, 0, 1, -1},      {4, 0, INT32_MAX},
        {.level = -1}, {.level = 4}, {.layer = 1}, {.layer_count = 2}, {0, 2, .level = 1}};
    static const rst_pixel_layout layouts[] = {{RST_FORMAT_RGBA32F + 1},   {RST_FORMAT_P8},
                                               {.row_bytes = 31},          {.row_bytes = -31},
                                               {.row_bytes = PTRDIFF_MIN}, {.layer_bytes = 127}};
    uint32_t pixels[32];
    rst_context *ctx = test_context((test_path){0});
    rst_texture *texture = create_texture(ctx, (rst_texture_desc){8, 4});
    for (size_t i = 0; i < COUNT(regions) + COUNT(layouts); i++) {
        const rst_texture_region *region = i < COUNT(regions) ? &regions[i] : NULL;
        const rst_pixel_layout *layout = region ? NULL : &layouts[i - COUNT(regions)];
        CHECK_REFUSED(ctx, rst_texture_update(texture, region, layout, pixels), "");
        CHECK_REFUSED(ctx, rst_texture_read(texture, region, layout, pixels), "");
    }
    CHECK_REFUSED(ctx, rst_texture_update(texture, NULL, NULL, NULL), "NULL");
    CHECK_REFUSED(ctx, rst_texture_read(texture, NULL, &(rst_pixel_layout){RST_FORMAT_L8}, pixels),
                  "read as");
    CHECK_REFUSED(ctx, rst_texture_generate_mipmaps(texture, 4), "no level 4");
    CHECK(rst_texture_update(NULL, NULL, NULL, pixels) == RST_ERR_ARGUMENT, "no texture");
    rst_texture_destroy(texture);
    const rst_texture_desc huge = {4096, 4096, .type = RST_TEXTURE_3D, .depth = 4096};
    CHECK(rst_texture_create(ctx, &huge, &texture) == RST_ERR_LIMIT && !texture, "too large");
    rst_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updated_regions_give_the_texture_that_the_whole_picture_does),
        cmocka_unit_test(levels_of_every_type_are_box_filtered_also_on_request),
        cmocka_unit_test(every_half_float_is_kept_and_floats_round_to_the_nearest_even_one),
        cmocka_unit_test(formats_fill_in_missing_channels_and_keep_values_finite),
        cmocka_unit_test(manual_levels_are_left_alone_and_rows_can_run_upwards),
        cmocka_unit_test(bad_updates_and_reads_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
