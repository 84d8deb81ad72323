/* Items, against the palette rasterizer's own model path and the game's rules. */
#include "classic/writer.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    ICON_PIXELS = RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT,
    MIDDLE = 16 * RST_PALETTE_ICON_WIDTH + 16
};

typedef struct icon {
    uint32_t pixels[ICON_PIXELS];
} icon;

static rst_context *ctx;
static rst_item_renderer *renderer;

static const rst_palette_point big_triangle[] = {{-60, 40, 0}, {60, 40, 0}, {0, -60, 0}};

static icon draw(rst_item item)
{
    icon out;
    CHECK_OK(ctx, rst_item_draw_icon(renderer, &item, out.pixels));
    return out;
}

static bool same(icon a, icon b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* The middle pixel of a triangle that faces the viewer. */
static uint32_t color_of(rst_classic_face face, rst_item item)
{
    for (uint32_t k = 0; k < 3; k++) {
        face.corners[k] = face.texture_points[k] = k;
    }
    item.model = &(rst_classic_model){3, 1, big_triangle, &face};
    item.icon.distance = 2000;
    return draw(item).pixels[MIDDLE];
}

static uint32_t entry(int32_t index)
{
    return 0xff000000 | rst_palette_color(rst_item_renderer_palette(renderer), index);
}

/* The normal is (0, 0, -256), so the light's dot product is 12800; 71 is the light's length. */
TEST(each_face_type_is_lit_by_its_own_rule)
{
    rst_classic_face face = {.color = 960, .texture = RST_CLASSIC_NO_TEXTURE};
    assert_int_equal(color_of(face, (rst_item){0}), entry(896 + (64 + 12800 / 213) / 2));
    assert_int_equal(color_of(face, (rst_item){.ambient = -20, .contrast = 256}),
                     entry(896 + (44 + 12800 / 284) / 2));
    face.type = RST_CLASSIC_FLAT;
    assert_int_equal(color_of(face, (rst_item){0}), entry(896 + (64 + 12800 / 319) / 2));
    face.type = RST_CLASSIC_BLACK;
    assert_int_equal(color_of(face, (rst_item){0}), 0xff000001);
    face.texture = 0;
    assert_int_equal(color_of(face, (rst_item){0}), 0);
    face.texture = 999; /* a hidden face needs no texture */
    for (face.type = RST_CLASSIC_HIDDEN; face.type < 6; face.type += 3) {
        assert_int_equal(color_of(face, (rst_item){0}), 0);
    }
}

TEST(only_smooth_faces_count_in_the_normals_even_when_their_alpha_hides_them)
{
    static const rst_palette_point vertices[] = {
        {-60, 40, 0}, {60, 40, 0}, {0, -60, 0}, {0, 0, 90}};
    rst_classic_face faces[2] = {{{0, 1, 2}, .color = 960, .texture = RST_CLASSIC_NO_TEXTURE},
                                 {{1, 0, 3}, .alpha = 255, .texture = RST_CLASSIC_NO_TEXTURE}};
    const rst_item both = {&(rst_classic_model){4, 2, vertices, faces}, {2000}};
    const icon alone = draw((rst_item){&(rst_classic_model){4, 1, vertices, faces}, {2000}});
    assert_false(same(draw(both), alone));
    faces[1].alpha = 0;
    faces[1].type = RST_CLASSIC_HIDDEN;
    assert_true(same(draw(both), alone));
}

TEST(changes_give_the_icon_of_the_changed_model)
{
    static test_model original, changed;
    static const rst_replacement recolors[] = {{70, 9070}, {9070, 5000}, {27070, 70}};
    static const rst_replacement retextures[] = {{0, 2}};
    for (unsigned seed = 0; seed < 16; seed++) {
        make_random_model(seed, RST_CLASSIC_FFFD, &original);
        make_random_model(seed, RST_CLASSIC_FFFD, &changed);
        for (rst_classic_face *face = changed.faces; face < changed.faces + TEST_FACES; face++) {
            face->color = face->color <= 9070 ? 5000 : face->color == 27070 ? 70 : face->color;
            face->texture = face->texture == 0 ? 2 : face->texture;
        }
        for (rst_palette_point *p = changed.vertices; p < changed.vertices + TEST_VERTICES; p++) {
            *p = (rst_palette_point){p->x * 100 / 128, p->y, p->z * 3 / 2};
        }
        const rst_palette_icon_desc view = {2200, 300, 200 * (int32_t)seed, .outline = true};
        const icon wanted = draw((rst_item){&changed.model, view});
        CHECK(!same(draw((rst_item){&original.model, view}), wanted), "seed %u", seed);
        const rst_item item = {&original.model,
                               view,
                               {100, 0, 192},
                               .recolors = recolors,
                               .retextures = retextures,
                               COUNT(recolors),
                               COUNT(retextures)};
        CHECK(same(draw(item), wanted), "seed %u", seed);
    }
}

TEST(texels_are_brightened_and_black_is_no_hole)
{
    const rst_classic_face face = {.texture = 7, .type = RST_CLASSIC_FLAT};
    uint8_t texel[4] = {8, 8, 8, 255};
    const rst_item bright = {.ambient = 100}; /* the light stops at 126 of 128 */
    CHECK_OK(ctx, rst_item_renderer_set_texture(renderer, 7, &(rst_image){1, 1, texel}));
    assert_int_equal(color_of(face, bright), 0xff1f1f1f); /* 8 becomes 32 */
    memset(texel, 0, 3);
    CHECK_OK(ctx, rst_item_renderer_set_texture(renderer, 7, &(rst_image){1, 1, texel}));
    assert_int_equal(color_of(face, bright), 0xff000008);
    texel[3] = 0;
    CHECK_OK(ctx, rst_item_renderer_set_texture(renderer, 7, &(rst_image){1, 1, texel}));
    assert_int_equal(color_of(face, bright), 0);
}

TEST(a_missing_texture_is_an_error_and_not_a_wrong_icon)
{
    const rst_classic_face face = {{0, 1, 2}, {0, 1, 2}, .texture = 31};
    const rst_item item = {&(rst_classic_model){3, 1, big_triangle, &face}, {2000}};
    icon out;
    assert_int_equal(rst_item_draw_icon(renderer, &item, out.pixels), RST_ERR_IO);
    assert_non_null(strstr(rst_error_message(ctx), "31.png"));
}

TEST(a_note_lies_over_the_finished_icon_and_a_placeholder_under_the_model)
{
    static test_model thing;
    make_random_model(0, RST_CLASSIC_OLD, &thing);
    const rst_item inner = {&thing.model, {3001, 200, .highlight = true, .shadow = 0x123456}};
    rst_classic_face face = {{0, 1, 2}, .color = 960, .texture = RST_CLASSIC_NO_TEXTURE};
    rst_item outer = {&(rst_classic_model){3, 1, big_triangle, &face},
                      {4000, .outline = true, .shadow = 0x302020}};
    icon wanted = draw(outer);
    const icon small = draw((rst_item){&thing.model, {4501, 200, .outline = true}});
    for (int i = 0; i < ICON_PIXELS; i++) {
        wanted.pixels[i] = small.pixels[i] ? small.pixels[i] : wanted.pixels[i];
    }
    outer.note_of = &inner;
    assert_true(same(draw(outer), wanted));

    outer.placeholder_of = &inner;
    assert_int_equal(rst_item_draw_icon(renderer, &outer, wanted.pixels), RST_ERR_ARGUMENT);
    outer.note_of = NULL;
    const icon under = draw((rst_item){&thing.model, {3001, 200}});
    face.alpha = 255;
    assert_true(
        same(draw(outer),
             draw((rst_item){&thing.model, {3001, 200, .outline = true, .shadow = 0x302020}})));
    face.alpha = 128;
    const uint32_t halves = (under.pixels[MIDDLE] >> 1 & 0x7f7f7f) + (entry(958) >> 1 & 0x7f7f7f);
    assert_true(under.pixels[MIDDLE] != 0);
    assert_int_equal(draw(outer).pixels[MIDDLE], 0xff000000 | halves);
}

TEST(the_hash_is_fnv_1a_of_the_bytes)
{
    const uint32_t pixels[2] = {0x626f6f66, 0}; /* "foob", whose hash is published */
    assert_true(rst_palette_hash(pixels, 0) == 0xcbf29ce484222325);
    assert_true(rst_palette_hash(pixels, 1) == 0xdd120e790c2512af);
}

TEST(a_texture_is_loaded_from_the_folder_when_it_is_first_shown)
{
    char folder[] = "/tmp/rastrum-textures-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/7.png", folder);
    const rst_image image = {1, 1, (uint8_t[]){10, 200, 30, 255}};
    CHECK_OK(ctx, rst_image_save(ctx, path, &image, NULL));
    CHECK_OK(ctx, rst_item_renderer_set_texture(renderer, 7, &image));
    const rst_classic_face face = {{0, 1, 2}, {0, 1, 2}, .texture = 7};
    const rst_item item = {&(rst_classic_model){3, 1, big_triangle, &face}, {2000}};
    rst_item_renderer *loading = NULL;
    icon out;
    CHECK_OK(ctx, rst_item_renderer_create(ctx, &(rst_item_renderer_desc){.textures = folder},
                                           &loading));
    CHECK_OK(ctx, rst_item_draw_icon(loading, &item, out.pixels));
    assert_true(out.pixels[MIDDLE] != 0 && same(out, draw(item)));
    rst_item_renderer_destroy(loading);
    assert_true(unlink(path) == 0 && rmdir(folder) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_face_type_is_lit_by_its_own_rule),
        cmocka_unit_test(only_smooth_faces_count_in_the_normals_even_when_their_alpha_hides_them),
        cmocka_unit_test(changes_give_the_icon_of_the_changed_model),
        cmocka_unit_test(texels_are_brightened_and_black_is_no_hole),
        cmocka_unit_test(a_missing_texture_is_an_error_and_not_a_wrong_icon),
        cmocka_unit_test(a_note_lies_over_the_finished_icon_and_a_placeholder_under_the_model),
        cmocka_unit_test(the_hash_is_fnv_1a_of_the_bytes),
        cmocka_unit_test(a_texture_is_loaded_from_the_folder_when_it_is_first_shown),
    };
    if (rst_context_create(NULL, &ctx) || rst_item_renderer_create(ctx, NULL, &renderer)) {
        return 1;
    }
    for (int number = 0; number < TEST_TEXTURES; number++) {
        uint8_t texels[8] = {200, (uint8_t)(100 * number), 50, 255, 0, 90, 250, 255};
        rst_item_renderer_set_texture(renderer, (uint16_t)number, &(rst_image){2, 1, texels});
    }
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rst_item_renderer_destroy(renderer);
    rst_context_destroy(ctx);
    return failures;
}
