/* Texture formats, mip levels, and drawing into a texture. */
#include "raster/render_target.h"
#include "support/srgb.h"

static uint32_t texel_of(const rst_texture *texture, int index, int x, int y)
{
    rst_texture_level level;
    CHECK(rst_texture_get_level(texture, index, &level), "level %d", index);
    return level.texels[y * level.row_texels + x];
}

static uint32_t little_endian(const uint8_t *bytes, int count)
{
    return count ? bytes[0] | little_endian(bytes + 1, count - 1) << 8 : 0;
}

/* Repeats the field's bits down to the end of a byte. */
static uint32_t widen(uint32_t word, int shift, int bits)
{
    uint32_t byte = 0;
    for (int i = 0; i < 8; i++) {
        byte = byte << 1 | (word >> (shift + bits - 1 - i % bits) & 1);
    }
    return byte;
}

static uint32_t argb(uint32_t alpha, uint32_t red, uint32_t green, uint32_t blue)
{
    return alpha << 24 | red << 16 | green << 8 | blue;
}

static uint32_t from_565(uint32_t word)
{
    return argb(255, widen(word, 11, 5), widen(word, 5, 6), widen(word, 0, 5));
}

static uint32_t from_color_block(const uint8_t *block, int texel, bool may_be_clear)
{
    uint32_t first = little_endian(block, 2);
    uint32_t second = little_endian(block + 2, 2);
    uint32_t code = little_endian(block + 4, 4) >> 2 * texel & 3;
    bool three_colors = may_be_clear && first <= second;
    if (three_colors && code == 3) {
        return 0;
    }
    const int sixths[4] = {0, 6, three_colors ? 3 : 2, 4};
    uint32_t color = 0;
    for (int k = 0; k < 4; k++) {
        int sum = channel_of(from_565(first), k) * (6 - sixths[code]) +
                  channel_of(from_565(second), k) * sixths[code];
        color |= (uint32_t)(sum + 3) / 6 << 8 * k;
    }
    return color;
}

static uint32_t decode(const rst_texture_desc *desc, size_t row_bytes, int x, int y)
{
    const uint8_t *row = (const uint8_t *)desc->pixels + y * row_bytes;
    const uint8_t *blocks = (const uint8_t *)desc->pixels + y / 4 * row_bytes;
    int texel = y % 4 * 4 + x % 4;
    uint32_t word = little_endian(&row[2 * x], 2);
    switch (desc->format) {
    case RST_FORMAT_RGBA8:
        return argb(row[4 * x + 3], row[4 * x], row[4 * x + 1], row[4 * x + 2]);
    case RST_FORMAT_BGRA8:
        return little_endian(&row[4 * x], 4);
    case RST_FORMAT_RGB8:
        return argb(255, row[3 * x], row[3 * x + 1], row[3 * x + 2]);
    case RST_FORMAT_BGR8:
        return BLACK | little_endian(&row[3 * x], 3);
    case RST_FORMAT_ARGB1555:
        return argb(widen(word, 15, 1), widen(word, 10, 5), widen(word, 5, 5), widen(word, 0, 5));
    case RST_FORMAT_RGB565:
        return from_565(word);
    case RST_FORMAT_ARGB4444:
        return argb(widen(word, 12, 4), widen(word, 8, 4), widen(word, 4, 4), widen(word, 0, 4));
    case RST_FORMAT_P4:
        return BLACK | desc->palette[x % 2 ? row[x / 2] & 15 : row[x / 2] >> 4];
    case RST_FORMAT_P8:
        return BLACK | desc->palette[row[x]];
    case RST_FORMAT_DXT1:
        return from_color_block(&blocks[x / 4 * 8], texel, true);
    default:
        return widen(blocks[x / 4 * 16 + texel / 2], texel % 2 * 4, 4) << 24 |
               (from_color_block(&blocks[x / 4 * 16 + 8], texel, false) & 0xffffff);
    }
}

static size_t packed_row_bytes(rst_format format, int width)
{
    static const int bits[] = {32, 32, 24, 24, 16, 16, 16, 4, 8, 64, 128};
    return ((format >= RST_FORMAT_DXT1 ? (width + 3) / 4 : width) * bits[format] + 7) / 8;
}

/* The library gets a copy of exactly the right size, so that a sanitizer sees reads past it. */
static void check_format(rst_context *ctx, rst_texture_desc desc, size_t padding)
{
    bool compressed = desc.format >= RST_FORMAT_DXT1;
    size_t row_bytes = packed_row_bytes(desc.format, desc.width) + padding;
    size_t size = row_bytes * (compressed ? (desc.height + 3) / 4 : desc.height) - padding;
    desc.row_bytes = padding ? row_bytes : 0;
    rst_texture_desc tight = desc;
    void *copy = memcpy(test_array(size, 1), desc.pixels, size);
    tight.pixels = copy;
    rst_texture *texture = NULL;
    CHECK_OK(ctx, rst_texture_create(ctx, &tight, &texture));
    free(copy);
    for (int y = 0; y < desc.height; y++) {
        for (int x = 0; x < desc.width; x++) {
            uint32_t want = decode(&desc, row_bytes, x, y);
            CHECK(color_distance(texel_of(texture, 0, x, y), want) <= compressed,
                  "format %d, %dx%d: (%d, %d) is %08x, not %08x", desc.format, desc.width,
                  desc.height, x, y, texel_of(texture, 0, x, y), want);
        }
    }
    rst_texture_destroy(texture);
}

TEST(every_format_decodes_at_any_size_and_stride)
{
    static const int sizes[][2] = {{1, 1}, {7, 5}, {16, 16}, {37, 2}};
    test_random random = {1};
    uint32_t noise[1024];
    for (size_t i = 0; i < COUNT(noise); i++) {
        noise[i] = random_bits(&random);
    }
    rst_context *ctx = test_context((test_path){0});
    for (rst_format format = 0; format <= RST_FORMAT_DXT3; format++) {
        for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
            rst_texture_desc desc = {sizes[i / 2][0], sizes[i / 2][1], noise, format,
                                     .palette = &noise[700]};
            check_format(ctx, desc, i % 2 * 3);
        }
    }
    rst_context_destroy(ctx);
}

static void check_mip_level(const rst_texture *texture, int index, bool srgb)
{
    rst_texture_level level;
    CHECK(rst_texture_get_level(texture, index, &level), "level %d", index);
    for (int at = 0; at < level.width * level.height * 4; at++) {
        int k = at % 4;
        int x = at / 4 % level.width;
        int y = at / 4 / level.width;
        double mean = 0;
        for (int i = 0; i < 4; i++) {
            uint32_t parent = texel_of(texture, index - 1, 2 * x + i % 2, 2 * y + i / 2);
            double value = channel_of(parent, k) / 255.0;
            mean += (srgb ? srgb_to_linear(value) : value) / 4;
        }
        double want = 255 * (srgb ? linear_to_srgb(mean) : mean);
        int got = channel_of(texel_of(texture, index, x, y), k);
        CHECK(fabs(got - want) <= 1, "sRGB %d, level %d: (%d, %d) has %d, not %g", srgb, index, x,
              y, got, want);
    }
}

TEST(mip_levels_average_their_parents)
{
    test_random random = {2};
    uint32_t texels[64 * 32];
    for (size_t i = 0; i < COUNT(texels); i++) {
        texels[i] = random_bits(&random) | BLACK;
    }
    rst_context *ctx = test_context((test_path){0});
    for (int srgb = 0; srgb < 2; srgb++) {
        rst_texture *texture = NULL;
        rst_texture_desc desc = {64, 32, texels, RST_FORMAT_BGRA8, .srgb = srgb};
        CHECK_OK(ctx, rst_texture_create(ctx, &desc, &texture));
        for (int level = 1; level <= 5; level++) {
            check_mip_level(texture, level, srgb);
        }
        rst_texture_destroy(texture);
    }
    rst_context_destroy(ctx);
}

TEST(levels_halve_down_to_one_texel_unless_limited)
{
    static const struct {
        rst_texture_desc desc;
        int width, height, levels;
    } cases[] = {
        {{1, 1}, 1, 1, 1},
        {{37, 5}, 37, 5, 6},
        {{2, RST_MAX_SIZE}, 2, RST_MAX_SIZE, 15},
        {{64, 64, .no_mipmaps = true}, 64, 64, 1},
        {{100, 40, .max_size = 32}, 25, 10, 5},
        {{100, 40, .max_size = 50, .no_mipmaps = true}, 50, 20, 1},
    };
    rst_context *ctx = test_context((test_path){0});
    for (size_t i = 0; i < COUNT(cases); i++) {
        rst_texture *texture = NULL;
        CHECK_OK(ctx, rst_texture_create(ctx, &cases[i].desc, &texture));
        rst_texture_level level;
        int count = 0;
        for (; rst_texture_get_level(texture, count, &level); count++) {
            CHECK(level.width == fmax(cases[i].width >> count, 1) &&
                      level.height == fmax(cases[i].height >> count, 1) && level.texels[0] == 0,
                  "case %zu: level %d is %dx%d", i, count, level.width, level.height);
        }
        CHECK(count == cases[i].levels && !rst_texture_get_level(texture, -1, &level),
              "case %zu has %d levels", i, count);
        rst_texture_destroy(texture);
    }
    rst_context_destroy(ctx);
}

TEST(bad_textures_are_refused)
{
    static const uint32_t texels[16];
    static const rst_texture_desc bad[] = {
        {0, 4, texels},
        {4, -1, texels},
        {RST_MAX_SIZE + 1, 1, texels},
        {4, 4, texels, RST_FORMAT_RGBA32F + 1},
        {4, 4, texels, RST_FORMAT_R32F, .srgb = true},
        {4, 4, texels, .type = RST_TEXTURE_1D + 1},
        {4, 4, texels, .type = RST_TEXTURE_1D},
        {2, 1, texels, .type = RST_TEXTURE_CUBE},
        {4, 4, texels, .type = RST_TEXTURE_3D},
        {2, 2, texels, .depth = 2},
        {4, 4, texels, .max_levels = -1},
        {4, 4, texels, .alpha = RST_TEXTURE_ALPHA_DATA + 1},
        {4, 4, texels, .alpha_cutoff = NAN},
        {4, 4, texels, .alpha = RST_TEXTURE_ALPHA_DATA, .alpha_cutoff = 0.5f},
        {4, 4, texels, RST_FORMAT_P8},
        {4, 4, texels, .row_bytes = 15},
        {4, 4, texels, .max_size = -1},
    };
    rst_context *ctx = test_context((test_path){0});
    for (size_t i = 0; i < COUNT(bad); i++) {
        rst_texture *texture = (rst_texture *)ctx;
        CHECK_REFUSED(ctx, rst_texture_create(ctx, &bad[i], &texture), "");
        CHECK(!texture, "case %zu", i);
    }
    rst_context_destroy(ctx);
}

typedef struct lookup {
    const rst_texture *texture;
    float lod; /* negative: none */
} lookup;

/* Green is left out of the sampling, and stays at 1. */
static void sample_corner(const rst_fragments *f)
{
    const lookup *l = f->uniforms;
    float place[RST_MAX_FRAGMENTS];
    float lods[RST_MAX_FRAGMENTS];
    for (size_t i = 0; i < f->count; i++) {
        place[i] = 0.25f;
        lods[i] = l->lod;
        f->color[1][i] = 1;
    }
    rst_sample(f, l->texture, NULL, &(rst_coords){place, place, .lod = l->lod < 0 ? NULL : lods},
               (float *[4]){f->color[0], NULL, f->color[2], f->color[3]});
}

TEST(shaders_choose_levels_skip_channels_and_decode_srgb)
{
    static const uint32_t texels[4] = {0xff800080, BLACK, BLACK, BLACK};
    static const rst_shader shader = {sample_corner};
    render_target c = target_open((test_path){0}, (rst_raster_desc){4, 4});
    rst_texture *plain = make_texture(c.ctx, 2, 2, texels);
    rst_texture *srgb = NULL;
    CHECK_OK(c.ctx,
             rst_texture_create(c.ctx, &(rst_texture_desc){2, 2, texels, .srgb = true}, &srgb));
    const struct {
        lookup lookup;
        uint32_t want;
    } cases[] = {{{plain, -1}, 0xff80ff80},
                 {{plain, 0.5f}, 0xff50ff50},
                 {{plain, 1e9f}, 0xff20ff20},
                 {{srgb, -1}, 0xff37ff37},
                 {{NULL, -1}, WHITE}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        target_begin(&c, (rst_clear){0});
        target_cover(&c, &(rst_state){.shader = &shader, .uniforms = &cases[i].lookup},
                     (rst_vertex){0});
        target_end(&c);
        CHECK(color_distance(c.pixels[5], cases[i].want) <= 1, "case %zu is %08x", i, c.pixels[5]);
    }
    rst_texture_destroy(plain);
    rst_texture_destroy(srgb);
    target_close(&c);
}

TEST(wild_coordinates_sample_some_texel_of_the_texture)
{
    static const float wild[] = {NAN, INFINITY, -INFINITY, 3e38f, -1e9f, 65536, -1e-30f, 1};
    uint32_t texels[5 * 3];
    for (size_t i = 0; i < COUNT(texels); i++) {
        texels[i] = GREEN;
    }
    test_path paths[TEST_MAX_PATHS];
    for (size_t path = test_isa_paths(paths); path-- > 0;) {
        render_target c = target_open(paths[path], (rst_raster_desc){8, 8});
        rst_texture *texture = make_texture(c.ctx, 5, 3, texels);
        for (uint32_t i = 0; i < 18 * COUNT(wild); i++) {
            float value = wild[i / 18];
            const rst_vertex t[3] = {
                {-1, -1, .u = value}, {-1, 30, .v = value}, {30, -1, .u = -value}};
            rst_sampler sampler = {i % 2, i / 2 % 3, i / 6 % 3, i / 6 % 3};
            target_begin(&c, (rst_clear){0});
            target_draw(&c, &(rst_state){{{texture, RST_STAGE_REPLACE, sampler}}}, RST_TRIANGLES, t,
                        3);
            target_end(&c);
            for (size_t at = 0; at < c.area; at++) {
                CHECK(c.pixels[at] == GREEN, "%s, case %u: %08x", target_name(&c), i, c.pixels[at]);
            }
        }
        rst_texture_destroy(texture);
        target_close(&c);
    }
}

/* The result must act as an upload of the same picture does: in its levels, where it wraps, and in
 * no longer being opaque. */
TEST(a_texture_that_was_drawn_into_equals_an_uploaded_one)
{
    const rst_vertex triangle[3] = {
        {-9, -9, 0, 1, RED}, {5, 90, 0, 1, GREEN}, {99, 9, 0, 1, 0x400000ff}};
    test_random random = {3};
    render_target c = target_open((test_path){0}, (rst_raster_desc){70, 38});
    rst_texture *drawn = noise_texture(c.ctx, &random, c.width, c.height, BLACK);
    render_target into = c;
    CHECK_OK(c.ctx, rst_raster_create(c.ctx, &(rst_raster_desc){.texture = drawn}, &into.device));
    for (int i = 0; i < 2; i++) {
        target_begin(i ? &c : &into, (rst_clear){0x20406080});
        target_draw(i ? &c : &into, NULL, RST_TRIANGLES, triangle, 3);
        target_end(i ? &c : &into);
    }
    rst_texture *uploaded = make_texture(c.ctx, c.width, c.height, c.pixels);
    for (int bias = 0; bias < 4; bias++) {
        uint64_t hashes[2];
        for (int i = 0; i < 2; i++) {
            rst_state state = {{{i ? uploaded : drawn, .sampler.lod_bias = (float)bias - 1}}};
            const rst_vertex cover[3] = {{-1, -1, 0, 1, WHITE, 0, -0.5f, -0.5f},
                                         {-1, 99, 0, 1, WHITE, 0, -0.5f, 3},
                                         {199, -1, 0, 1, WHITE, 0, 3, -0.5f}};
            target_begin(&c, (rst_clear){BLUE});
            target_draw(&c, &state, RST_TRIANGLES, cover, 3);
            target_end(&c);
            hashes[i] = target_hash(&c, 0);
        }
        CHECK(hashes[0] == hashes[1], "bias %d", bias - 1);
    }
    target_begin(&into, (rst_clear){0});
    rst_screen_draw draw = {RST_TRIANGLES, triangle, 3};
    CHECK_REFUSED(c.ctx, rst_device_draw(into.device, &(rst_state){{{drawn}}}, &draw), "texture");
    target_end(&into);
    rst_device_destroy(into.device);
    rst_texture_destroy(drawn);
    rst_texture_destroy(uploaded);
    target_close(&c);
}

typedef struct task_textures {
    rst_context *ctx;
    uint32_t texels[301 * 203];
    rst_texture *textures[4];
} task_textures;

static void create_in_task(void *argument, size_t index, int worker)
{
    (void)worker;
    task_textures *shared = argument;
    rst_texture_desc desc = {301, 203, shared->texels, RST_FORMAT_BGRA8};
    rst_texture_create(shared->ctx, &desc, &shared->textures[index]);
}

/* Only the last row and column are bright, which a filter that drops odd ones would lose. */
TEST(odd_sizes_keep_their_mean_in_every_level_also_when_made_in_tasks)
{
    static task_textures shared;
    shared.ctx = test_context((test_path){.threads = 3});
    for (int at = 0; at < 301 * 203; at++) {
        shared.texels[at] = BLACK | (at % 301 == 300 ? RED : 0) | (at / 301 == 202 ? BLUE : 0);
    }
    rst_parallel_for(shared.ctx, COUNT(shared.textures), create_in_task, &shared);
    for (size_t i = 0; i < COUNT(shared.textures); i++) {
        for (int level = 1; level <= 3; level++) {
            uint32_t corner =
                texel_of(shared.textures[i], level, (301 >> level) - 1, (203 >> level) - 1);
            uint32_t want = BLACK | (255u >> level) * 0x10001;
            CHECK(color_distance(corner, want) <= 2, "level %d ends in %08x", level, corner);
        }
        rst_texture_destroy(shared.textures[i]);
    }
    rst_context_destroy(shared.ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_decodes_at_any_size_and_stride),
        cmocka_unit_test(mip_levels_average_their_parents),
        cmocka_unit_test(levels_halve_down_to_one_texel_unless_limited),
        cmocka_unit_test(bad_textures_are_refused),
        cmocka_unit_test(shaders_choose_levels_skip_channels_and_decode_srgb),
        cmocka_unit_test(wild_coordinates_sample_some_texel_of_the_texture),
        cmocka_unit_test(a_texture_that_was_drawn_into_equals_an_uploaded_one),
        cmocka_unit_test(odd_sizes_keep_their_mean_in_every_level_also_when_made_in_tasks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
