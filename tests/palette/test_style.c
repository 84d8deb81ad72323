/* The palette style beside the classic one, which shares none of its drawing. The materials are
 * mostly unlit, so that the two should differ only by rounding. */
#include "support/counting_allocator.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

enum {
    SIDE = RST_PALETTE_TEXTURE_SIZE,
    MAX_PARTS = 3,
    GRID = 150,
    SPOKES = 500,
    NOTICEABLE = 24 /* in a channel */
};

typedef struct quad {
    rst_vec3 positions[4];
    rst_vec2 uvs[4];
} quad;

typedef struct test_scene {
    rst_model model;
    rst_model_mesh mesh;
    rst_model_node node;
    rst_model_part parts[MAX_PARTS];
    rst_model_material materials[MAX_PARTS];
    rst_model_image image;
    quad quads[MAX_PARTS];
    uint8_t texels[SIDE][SIDE][4];
    rst_shot shot;
} test_scene;

static test_scene the_scene;

/* The texture is four squares of different colours; the alpha falls from one to the next. */
static test_scene *start_scene(void)
{
    static const uint8_t squares[4][4] = {
        {230, 40, 40, 255}, {40, 200, 60, 190}, {50, 60, 220, 90}, {240, 230, 90, 0}};
    test_scene *s = &the_scene;
    *s = (test_scene){.node = RST_MODEL_NODE_DEFAULT, .shot = rst_shot_default()};
    for (int i = 0; i < SIDE * SIDE; i++) {
        memcpy(s->texels[i / SIDE][i % SIDE], squares[i / SIDE / 64 * 2 + i % SIDE / 64], 4);
    }
    s->image = (rst_model_image){.width = SIDE, .height = SIDE, .pixels = s->texels[0][0]};
    s->mesh.parts = s->parts;
    s->node.mesh = &s->mesh;
    s->model = (rst_model){.mesh_count = 1,
                           .material_count = MAX_PARTS,
                           .image_count = 1,
                           .node_count = 1,
                           .meshes = &s->mesh,
                           .materials = s->materials,
                           .images = &s->image,
                           .nodes = &s->node};
    for (int i = 0; i < MAX_PARTS; i++) {
        s->materials[i] = *rst_model_default_material();
        s->materials[i].unlit = true;
    }
    s->shot.width = s->shot.height = 256;
    s->shot.style = RST_STYLE_PALETTE;
    s->shot.background = 0xff203040;
    return s;
}

/* From middle - a - b to middle + a + b, facing a x b, with uvs from `low` to `high`. */
static rst_model_material *add_quad(test_scene *s, rst_vec3 middle, rst_vec3 a, rst_vec3 b,
                                    float low, float high)
{
    static const uint32_t indices[6] = {0, 1, 3, 0, 3, 2};
    size_t part = s->mesh.part_count++;
    quad *q = &s->quads[part];
    for (int i = 0; i < 4; i++) {
        float u = i & 1 ? 1 : -1;
        float v = i & 2 ? 1 : -1;
        q->positions[i] = (rst_vec3){middle.x + u * a.x + v * b.x, middle.y + u * a.y + v * b.y,
                                     middle.z + u * a.z + v * b.z};
        q->uvs[i] = (rst_vec2){i & 1 ? high : low, i & 2 ? high : low};
    }
    s->parts[part] = (rst_model_part){.vertex_count = 4,
                                      .positions = q->positions,
                                      .uvs = {q->uvs},
                                      .index_count = 6,
                                      .indices = indices,
                                      .material = &s->materials[part]};
    s->materials[part].maps[RST_MAP_BASE_COLOR].image = low != high ? &s->image : NULL;
    s->materials[part].maps[RST_MAP_BASE_COLOR].sampler.magnify_nearest = true;
    return &s->materials[part];
}

static rst_model_material *add_wall(test_scene *s, float z, float half, float low, float high)
{
    return add_quad(s, (rst_vec3){0, 0, z}, (rst_vec3){half, 0, 0}, (rst_vec3){0, half, 0}, low,
                    high);
}

static size_t bytes_of(const test_scene *s)
{
    return 4 * (size_t)s->shot.width * s->shot.height;
}

static uint8_t *render(const test_scene *s, rst_style style, test_path path)
{
    rst_context *ctx = test_context(path);
    rst_renderer *renderer = NULL;
    rst_frame frame;
    rst_shot shot = s->shot;
    shot.style = style;
    CHECK_OK(ctx, rst_model_validate(ctx, &s->model));
    CHECK_OK(ctx, rst_renderer_create(ctx, &s->model, &renderer));
    CHECK_OK(ctx, rst_renderer_draw(renderer, &shot, &frame));
    uint8_t *pixels = malloc(bytes_of(s));
    CHECK(pixels && !frame.blank, "there is no picture");
    memcpy(pixels, frame.pixels, bytes_of(s));
    rst_renderer_destroy(renderer);
    rst_context_destroy(ctx);
    return pixels;
}

/* Whether a channel lies outside what the other picture has within a pixel of that place. */
static bool is_out_of_place(const test_scene *s, const uint8_t *other, int x, int y, int channel,
                            int value)
{
    bool above = true;
    bool below = true;
    for (int i = 0; i < 9 && (above || below); i++) {
        int column = x + (i + 1) % 3 - 1;
        int row = y + (i / 3 + 1) % 3 - 1;
        if (column >= 0 && row >= 0 && column < s->shot.width && row < s->shot.height) {
            int there = other[4 * ((size_t)row * s->shot.width + column) + channel];
            above &= value > there + NOTICEABLE;
            below &= value < there - NOTICEABLE;
        }
    }
    return above || below;
}

static void check_like_classic(const test_scene *s, const char *name, double allowed_share)
{
    uint8_t *palette = render(s, RST_STYLE_PALETTE, (test_path){0});
    uint8_t *classic = render(s, RST_STYLE_CLASSIC, (test_path){0});
    size_t wrong = 0;
    for (int y = 0; y < s->shot.height; y++) {
        for (int x = 0; x < s->shot.width; x++) {
            const uint8_t *pixel = palette + 4 * ((size_t)y * s->shot.width + x);
            bool differs = false;
            for (int channel = 0; channel < 4; channel++) {
                differs |= is_out_of_place(s, classic, x, y, channel, pixel[channel]);
            }
            wrong += differs;
        }
    }
    free(palette);
    free(classic);
    CHECK((double)wrong <= allowed_share * s->shot.width * s->shot.height, "%s: %zu pixels differ",
          name, wrong);
}

TEST(textures_repeat_clamp_and_mirror_in_both_projections)
{
    for (int i = 0; i < 6; i++) {
        test_scene *s = start_scene();
        rst_model_sampler *sampler =
            &add_wall(s, 0, 1, -1.3f, 2.2f)->maps[RST_MAP_BASE_COLOR].sampler;
        sampler->wrap_u = (rst_model_wrap)(i % 3);
        sampler->wrap_v = (rst_model_wrap)((i + 1) % 3);
        s->shot.orthographic = i >= 3;
        check_like_classic(s, i >= 3 ? "orthographic" : "perspective", 0);
    }
}

static void look_at(test_scene *s, rst_vec3 eye, rst_vec3 target)
{
    s->shot.aim = RST_AIM_LOOK;
    s->shot.has_eye = s->shot.has_target = true;
    memcpy(s->shot.eye, (double[]){eye.x, eye.y, eye.z}, sizeof s->shot.eye);
    memcpy(s->shot.target, (double[]){target.x, target.y, target.z}, sizeof s->shot.target);
}

TEST(a_textured_face_holds_together_across_the_widest_picture)
{
    test_scene *s = start_scene();
    add_wall(s, 0, 1, 0, 3);
    look_at(s, (rst_vec3){0.5f, 0.1f, 1}, (rst_vec3){0, 0.17f, 0});
    s->shot.width = RST_MAX_SIZE;
    s->shot.height = 16;
    s->shot.fov = 0.1;
    check_like_classic(s, "wide", 0.002);
    s->shot.width = 16;
    s->shot.height = RST_MAX_SIZE;
    s->shot.fov = 90;
    check_like_classic(s, "tall", 0.002);
}

static test_scene *make_room(void)
{
    test_scene *s = start_scene();
    add_quad(s, (rst_vec3){0, -1, 0}, (rst_vec3){0, 0, 9}, (rst_vec3){9, 0, 0}, 1000, 1006);
    add_quad(s, (rst_vec3){2, 0, 0}, (rst_vec3){0, 0, 9}, (rst_vec3){0, 9, 0}, -5, 0);
    add_wall(s, -5, 9, 0, 0)->base_color = (rst_vec4){0.8f, 0.3f, 0.1f, 1};
    look_at(s, (rst_vec3){0, 0.4f, 0}, (rst_vec3){0.3f, 0, -1});
    s->shot.fov = 80;
    return s;
}

TEST(an_eye_inside_sees_walls_that_cross_and_pass_behind_it)
{
    check_like_classic(make_room(), "room", 0.001);
}

TEST(close_layers_keep_their_order)
{
    test_scene *s = start_scene();
    add_quad(s, (rst_vec3){-0.5f, 0, 0.0005f}, (rst_vec3){0.3f, 0, 0}, (rst_vec3){0, 0.3f, 0}, 0,
             1);
    add_wall(s, 0, 1, 0, 0);
    s->shot.azimuth = 55;
    check_like_classic(s, "decal", 0);
}

TEST(back_faces_show_only_when_double_sided_and_mirrors_keep_the_front)
{
    for (int i = 0; i < 4; i++) {
        test_scene *s = start_scene();
        add_wall(s, 0, 1, 0, 1);
        add_quad(s, (rst_vec3){0, 0, 0.5f}, (rst_vec3){0, 0.5f, 0}, (rst_vec3){0.5f, 0, 0}, 0, 0)
            ->double_sided = i & 1;
        s->node.scale.x = i & 2 ? -1 : 1;
        check_like_classic(s, i & 2 ? "mirrored" : "plain", 0);
    }
}

TEST(cut_outs_have_holes_and_blended_faces_let_the_background_through)
{
    for (int i = 0; i < 3; i++) {
        test_scene *s = start_scene();
        rst_model_material *material = add_wall(s, 0, 1, 0, i < 2 ? 2 : 0);
        material->alpha_mode = i ? RST_ALPHA_BLEND : RST_ALPHA_MASK;
        material->base_color.w = 0.8f;
        s->shot.background = 0;
        s->shot.samples = 1;
        check_like_classic(s, i ? "blended" : "cut out", 0.002);
    }
}

TEST(a_dense_mesh_has_no_cracks)
{
    static rst_vec3 positions[GRID * GRID * 6];
    static rst_vec2 uvs[GRID * GRID * 6];
    test_scene *s = start_scene();
    add_wall(s, 0, 1, 0, 1);
    for (int i = 0; i < GRID * GRID * 6; i++) {
        uint32_t corner = s->parts[0].indices[i % 6];
        int column = i / 6 % GRID + (int)(corner & 1);
        int row = i / 6 / GRID + (int)(corner >> 1);
        uvs[i] = (rst_vec2){(float)column / GRID, (float)row / GRID};
        positions[i] = (rst_vec3){uvs[i].x, uvs[i].y, 0.05f * sinf(9 * uvs[i].x + 5 * uvs[i].y)};
    }
    s->parts[0] = (rst_model_part){.vertex_count = COUNT(positions),
                                   .positions = positions,
                                   .uvs = {uvs},
                                   .material = s->materials};
    s->shot.width = s->shot.height = 128;
    check_like_classic(s, "dense", 0);
}

TEST(a_large_smooth_face_stays_on_its_ramp_of_the_palette)
{
    static const rst_vec3 normals[4] = {{1, -1, -1}, {-1, 1, 1}, {1, -1, 0}, {-1, 1, 0}};
    test_scene *s = start_scene();
    rst_model_material *material = add_wall(s, 0, 1, 0, 0);
    material->unlit = false;
    material->base_color = (rst_vec4){0, 0, 1, 1};
    s->parts[0].normals = normals;
    look_at(s, (rst_vec3){0, 0, 1}, (rst_vec3){0, 0, 0});
    s->shot.width = RST_MAX_SIZE;
    s->shot.height = 8;
    s->shot.fov = 0.05;
    uint8_t *pixels = render(s, RST_STYLE_PALETTE, (test_path){0});
    for (size_t i = 1; i < RST_MAX_SIZE; i++) {
        const uint8_t *pixel = pixels + 4 * i;
        CHECK(pixel[2] > 4 * pixel[0] && abs(pixel[2] - pixel[-2]) <= 8, "column %zu", i);
    }
    CHECK(abs(pixels[2] - pixels[4 * RST_MAX_SIZE - 2]) > 60, "the light does not change");
    free(pixels);
}

/* Slivers around a point, with extreme uvs and normals, that together fill the picture. */
static test_scene *make_fan(uint64_t seed, bool textured)
{
    static rst_vec3 positions[3 * SPOKES];
    static rst_vec3 normals[3 * SPOKES];
    static rst_vec2 uvs[3 * SPOKES];
    test_random random = {seed};
    test_scene *s = start_scene();
    rst_model_material *material = add_wall(s, 0, 1, 0, textured);
    material->unlit = false;
    material->base_color = (rst_vec4){1, 0, 0, 1};
    const float repeats = ldexpf(1, (int)(seed % 24) - 12);
    for (int i = 0; i < 3 * SPOKES; i++) {
        float angle = (float)((i / 3 + i % 3 / 2) % SPOKES) * (float)(2 * RST_PI / SPOKES);
        float radius = i % 3 ? 1 : 0;
        positions[i] = (rst_vec3){radius * cosf(angle), radius * sinf(angle), 0};
        normals[i] = (rst_vec3){random_between(&random, -9, 9), 0, 1};
        uvs[i].x = random_between(&random, -repeats, repeats);
        uvs[i].y = seed % 5 ? random_between(&random, -repeats, repeats) : uvs[i].x;
    }
    s->parts[0] = (rst_model_part){.vertex_count = COUNT(positions),
                                   .positions = positions,
                                   .normals = normals,
                                   .uvs = {uvs},
                                   .material = material};
    look_at(s, (rst_vec3){0.2f, 0.1f, 0.3f}, (rst_vec3){0, 0, 0});
    s->shot.width = s->shot.height = 64 + (int32_t)random_below(&random, 128);
    s->shot.fov = 50;
    s->shot.samples = 1;
    s->shot.background = 0;
    return s;
}

TEST(slivers_leave_no_holes_and_no_stray_colors)
{
    for (unsigned seed = 0; seed < 48; seed++) {
        test_scene *s = make_fan(seed, seed < 24);
        if (seed >= 24) { /* short enough to be drawn whole */
            s->shot.aim = RST_AIM_FIT;
        }
        uint8_t *pixels = render(s, RST_STYLE_PALETTE, (test_path){.threads = 1});
        for (size_t i = 0; i < bytes_of(s); i += 4) {
            const uint8_t *pixel = pixels + i;
            CHECK(pixel[3] == 255 ? pixel[0] > 4 * (pixel[1] + pixel[2]) : seed >= 24,
                  "seed %u, pixel %zu is %d %d %d %d", seed, i / 4, pixel[0], pixel[1], pixel[2],
                  pixel[3]);
        }
        free(pixels);
    }
}

TEST(every_path_gives_the_same_pixels)
{
    test_scene *s = make_room();
    s->materials[1].alpha_mode = RST_ALPHA_BLEND;
    s->materials[0].unlit = false;
    uint8_t *first = render(s, RST_STYLE_PALETTE, (test_path){0});
    test_path paths[TEST_MAX_PATHS];
    for (size_t i = 0, count = test_paths(paths); i < count; i++) {
        uint8_t *pixels = render(s, RST_STYLE_PALETTE, paths[i]);
        CHECK(memcmp(first, pixels, bytes_of(s)) == 0, "%s, %d threads", rst_isa_name(paths[i].isa),
              paths[i].threads);
        free(pixels);
    }
    free(first);
}

TEST(an_icon_has_an_outline_on_all_sides_and_a_shadow_on_two)
{
    test_scene *s = start_scene();
    add_wall(s, 0, 1, 0, 0);
    s->shot.width = RST_PALETTE_ICON_WIDTH;
    s->shot.height = RST_PALETTE_ICON_HEIGHT;
    s->shot.azimuth = s->shot.elevation = 0;
    s->shot.background = 0;
    s->shot.icon = true;
    uint8_t *pixels = render(s, RST_STYLE_PALETTE, (test_path){0});
    for (int across = 0; across < 2; across++) {
        char runs[RST_PALETTE_ICON_WIDTH + 1] = "";
        for (size_t i = 0, length = 0; i < (size_t)(across ? s->shot.width : s->shot.height); i++) {
            const uint8_t *pixel =
                pixels + 4 * (across ? 16 * (size_t)s->shot.width + i : i * s->shot.width + 18);
            char kind = (char)(pixel[0] > 200 ? 'w' : pixel[0] ? 's' : 'o');
            if (pixel[3] && (kind != 'w' || !strchr(runs, 'w'))) {
                runs[length++] = kind;
            }
        }
        assert_string_equal(runs, "owos");
    }
    free(pixels);
}

TEST(a_part_without_a_material_is_the_plain_grey)
{
    test_scene *s = start_scene();
    *add_wall(s, 0, 1, 0, 0) = rst_model_plain_material(false);
    uint8_t *plain = render(s, RST_STYLE_PALETTE, (test_path){0});
    s->parts[0].material = NULL;
    uint8_t *without = render(s, RST_STYLE_PALETTE, (test_path){0});
    assert_memory_equal(plain, without, bytes_of(s));
    free(plain);
    free(without);
}

TEST(an_emissive_map_glows_where_it_is_not_black)
{
    test_scene *s = start_scene();
    rst_model_material *material = add_wall(s, 0, 1, 0, 1);
    material->maps[RST_MAP_EMISSIVE] = material->maps[RST_MAP_BASE_COLOR];
    material->maps[RST_MAP_BASE_COLOR].image = NULL;
    material->base_color = (rst_vec4){0, 0, 0, 1};
    material->emissive = (rst_vec3){1, 0.5f, 1};
    material->unlit = false;
    check_like_classic(s, "emissive", 0);
}

static size_t peak_memory(const test_scene *s)
{
    counting_allocator counter = {0};
    rst_context *ctx = create_counting_context(&counter);
    rst_renderer *renderer = NULL;
    rst_frame frame;
    CHECK_OK(ctx, rst_renderer_create(ctx, &s->model, &renderer));
    CHECK_OK(ctx, rst_renderer_draw(renderer, &s->shot, &frame));
    assert_false(frame.blank);
    rst_renderer_destroy(renderer);
    rst_context_destroy(ctx);
    return counter.peak;
}

TEST(points_take_no_memory_of_their_own)
{
    static rst_vec3 positions[1000000];
    test_random random = {1};
    for (size_t i = 0; i < COUNT(positions); i++) {
        positions[i].x = random_between(&random, -1, 1);
        positions[i].y = random_between(&random, -1, 1);
    }
    test_scene *s = start_scene();
    s->parts[s->mesh.part_count++] = (rst_model_part){
        .topology = RST_MODEL_POINTS, .vertex_count = COUNT(positions), .positions = positions};
    s->shot.samples = 1;
    const size_t bytes = peak_memory(s);
    CHECK(bytes < 24 << 20, "%zu bytes", bytes);
}

TEST(materials_share_their_texture)
{
    static rst_model_material materials[10000];
    static rst_model_part parts[COUNT(materials)];
    test_scene *s = start_scene();
    add_wall(s, 0, 1, 0, 1);
    for (size_t i = 0; i < COUNT(materials); i++) {
        materials[i] = s->materials[0];
        materials[i].base_color.x = (float)i / 10000;
        parts[i] = s->parts[0];
        parts[i].material = &materials[i];
    }
    s->mesh.parts = parts;
    s->model.materials = materials;
    s->mesh.part_count = s->model.material_count = COUNT(materials);
    s->shot.width = s->shot.height = 8;
    const size_t bytes = peak_memory(s);
    CHECK(bytes < 24 << 20, "%zu bytes", bytes);
}

TEST(a_renderer_recovers_from_any_failed_allocation)
{
    test_scene *s = make_room();
    s->materials[1].alpha_mode = RST_ALPHA_BLEND;
    s->shot.width = s->shot.height = 24;
    s->shot.icon = true;
    uint8_t *wanted = render(s, RST_STYLE_PALETTE, (test_path){0});
    counting_allocator counter = {0};
    rst_context *ctx = create_counting_context(&counter);
    for (int failing = 1; failing == 1 || allocation_failed(&counter); failing++) {
        rst_renderer *renderer = NULL;
        rst_frame frame;
        CHECK_OK(ctx, rst_renderer_create(ctx, &s->model, &renderer));
        fail_allocation(&counter, failing);
        if (rst_renderer_draw(renderer, &s->shot, &frame) != RST_OK) {
            CHECK_OK(ctx, rst_renderer_draw(renderer, &s->shot, &frame));
        }
        CHECK(memcmp(frame.pixels, wanted, bytes_of(s)) == 0, "allocation %d", failing);
        rst_renderer_destroy(renderer);
    }
    rst_context_destroy(ctx);
    free(wanted);
}

TEST(a_translucent_icon_lies_over_its_background)
{
    test_scene *s = start_scene();
    rst_model_material *material = add_wall(s, 0, 1, 0, 0);
    material->alpha_mode = RST_ALPHA_BLEND;
    material->base_color.w = 0.5f;
    s->shot.width = RST_PALETTE_ICON_WIDTH;
    s->shot.height = RST_PALETTE_ICON_HEIGHT;
    s->shot.azimuth = s->shot.elevation = 0;
    s->shot.icon = true;
    s->shot.background = 0;
    uint8_t *alone = render(s, RST_STYLE_PALETTE, (test_path){0});
    s->shot.background = 0x802040c0;
    uint8_t *over = render(s, RST_STYLE_PALETTE, (test_path){0});
    for (size_t i = 0; i < bytes_of(s); i++) {
        const double front = alone[i | 3] / 255.0, back = 128 / 255.0 * (1 - front);
        const int behind = (int)(s->shot.background >> (16 - 8 * (i % 4 % 3)) & 255);
        const double wanted =
            i % 4 == 3 ? 255 * (front + back) : (alone[i] * front + behind * back) / (front + back);
        CHECK(fabs(over[i] - wanted) < 0.51, "byte %zu is %d, not %g", i, over[i], wanted);
    }
    CHECK(alone[4 * (16 * RST_PALETTE_ICON_WIDTH + 18) + 3] > 0, "nothing is drawn");
    free(alone);
    free(over);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(textures_repeat_clamp_and_mirror_in_both_projections),
        cmocka_unit_test(a_textured_face_holds_together_across_the_widest_picture),
        cmocka_unit_test(an_eye_inside_sees_walls_that_cross_and_pass_behind_it),
        cmocka_unit_test(close_layers_keep_their_order),
        cmocka_unit_test(back_faces_show_only_when_double_sided_and_mirrors_keep_the_front),
        cmocka_unit_test(cut_outs_have_holes_and_blended_faces_let_the_background_through),
        cmocka_unit_test(a_dense_mesh_has_no_cracks),
        cmocka_unit_test(a_large_smooth_face_stays_on_its_ramp_of_the_palette),
        cmocka_unit_test(slivers_leave_no_holes_and_no_stray_colors),
        cmocka_unit_test(every_path_gives_the_same_pixels),
        cmocka_unit_test(an_icon_has_an_outline_on_all_sides_and_a_shadow_on_two),
        cmocka_unit_test(a_part_without_a_material_is_the_plain_grey),
        cmocka_unit_test(an_emissive_map_glows_where_it_is_not_black),
        cmocka_unit_test(points_take_no_memory_of_their_own),
        cmocka_unit_test(materials_share_their_texture),
        cmocka_unit_test(a_renderer_recovers_from_any_failed_allocation),
        cmocka_unit_test(a_translucent_icon_lies_over_its_background),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
