/* RuneScape model files, as integers and as an rst_model. */
#include "classic/writer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static rst_context *ctx;

/* A square of two faces, laid out from the format's description and not by the writer. */
/* clang-format off */
static const uint8_t square[] = {
    0, 1, 2, 1,             /* which axes each vertex moves along */
    1, 2,                   /* three new corners; then the first, the last and a new one */
    7, 9,                   /* priorities */
    1, 2,                   /* flat; smooth, with a texture and mapping 0 */
    0, 200,                 /* alphas */
    64, 65, 65, 65,         /* indices: +0, +1, +1, +1 */
    0x03, 0xc0, 0, 40,      /* colour 960; texture 40 */
    0, 3, 0, 2, 0, 0,       /* the mapping's vertices */
    0xc0, 100, 0xbf, 0x9c,  /* x: +100, -100 */
    0,                      /* y: -64 */
    0, 4, 0, 2, 1,          /* vertices, faces, mappings */
    1, 255, 1, 0, 0,        /* types, priorities, alphas, no groups */
    0, 4, 0, 1, 0, 0, 0, 4, /* the bytes of x, y, z and the indices */
};
/* clang-format on */

static void check_same_faces(const rst_classic_face *a, const rst_classic_face *b, size_t count,
                             unsigned seed)
{
    for (size_t i = 0; i < count; i++, a++, b++) {
        CHECK(memcmp(a->corners, b->corners, sizeof a->corners) == 0 &&
                  memcmp(a->texture_points, b->texture_points, sizeof a->corners) == 0 &&
                  a->color == b->color && a->texture == b->texture && a->alpha == b->alpha &&
                  a->priority == b->priority && a->type == b->type,
              "seed %u, face %zu", seed, i);
    }
}

TEST(a_file_spelt_out_byte_by_byte_gives_its_numbers)
{
    static const rst_palette_point vertices[] = {
        {0, 0, 0}, {100, 0, 0}, {100, -64, 0}, {0, -64, 0}};
    static const rst_classic_face faces[] = {
        {{0, 1, 2}, {0, 1, 2}, 960, RST_CLASSIC_NO_TEXTURE, 0, 7, RST_CLASSIC_FLAT},
        {{0, 2, 3}, {3, 2, 0}, 127, 40, 200, 9, RST_CLASSIC_SMOOTH}};
    rst_classic_model *model = NULL;
    CHECK_OK(ctx, rst_classic_model_decode(ctx, square, sizeof square, &model));
    assert_true(model->vertex_count == 4 && model->face_count == 2);
    assert_memory_equal(model->vertices, vertices, sizeof vertices);
    check_same_faces(model->faces, faces, 2, 0);
    rst_free(ctx, model);
}

TEST(all_four_layouts_keep_everything)
{
    static test_model made;
    for (unsigned seed = 0; seed < 256; seed++) {
        make_random_model(seed, test_layouts[seed >> 5 & 3], &made);
        const test_file file = write_model(&made.model, seed & 16);
        rst_classic_model *model = NULL;
        CHECK(rst_classic_model_decode(ctx, file.data, file.size, &model) == RST_OK, "seed %u: %s",
              seed, rst_error_message(ctx));
        assert_int_equal(model->layout, made.model.layout);
        assert_true(model->vertex_count == TEST_VERTICES && model->face_count == TEST_FACES);
        assert_memory_equal(model->vertices, made.vertices, sizeof made.vertices);
        check_same_faces(model->faces, made.faces, TEST_FACES, seed);
        rst_free(ctx, model);
    }
}

static rst_result load(const void *data, size_t size, rst_load_desc desc, rst_model **out)
{
    void *copy = memcpy(malloc(size + !size), data, size); /* so that the sanitizers see its end */
    const rst_result result = rst_model_load_memory(ctx, copy, size, &desc, out);
    free(copy);
    return result;
}

TEST(a_file_cut_at_either_end_gets_a_message)
{
    static test_model made;
    for (unsigned i = 0; i < COUNT(test_layouts); i++) {
        make_random_model(15, test_layouts[i], &made);
        const test_file file = write_model(&made.model, false);
        for (size_t size = 0; size < file.size; size++) {
            rst_model *model = NULL;
            CHECK(load(file.data, size, (rst_load_desc){.name = "cut.dat"}, &model) != RST_OK,
                  "layout %u was read from its first %zu bytes", i, size);
            assert_non_null(strstr(rst_error_message(ctx), "cut.dat: "));
            CHECK(load(file.data + file.size - size, size, (rst_load_desc){.name = "cut.ob2"},
                       &model) != RST_OK,
                  "layout %u was read from its last %zu bytes", i, size);
        }
    }
}

TEST(damage_is_named)
{
    static const struct {
        size_t place;
        uint8_t value;
        const char *message;
    } cases[] = {
        {5, 9, "face 1 has corners of an unknown kind"},
        {15, 70, "face 1 uses vertex 8, but the model has 4"},
        {12, 63, "face 0 uses vertex -1, but the model has 4"},
        {21, 4, "face 1 uses vertex 4, but the model has 4"},
        {9, 6, "face 1 uses texture mapping 1, but the model has 1"},
        {0, 4, "the model needs more bytes than its footer gives a section"},
        {32, 5, "the sizes in its footer do not add up"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        uint8_t file[sizeof square];
        memcpy(file, square, sizeof file);
        file[cases[i].place] = cases[i].value;
        rst_classic_model *model = NULL;
        assert_int_equal(rst_classic_model_decode(ctx, file, sizeof file, &model), RST_ERR_FORMAT);
        CHECK(!model && strstr(rst_error_message(ctx), cases[i].message), "case %zu: %s", i,
              rst_error_message(ctx));
    }
}

static bool near(rst_vec3 a, float x, float y, float z)
{
    return fabsf(a.x - x) + fabsf(a.y - y) + fabsf(a.z - z) < 1e-4f;
}

TEST(as_a_model_it_stands_upright_with_its_colors_and_uvs)
{
    rst_model *model = NULL;
    CHECK_OK(ctx, load(square, sizeof square, (rst_load_desc){.name = "a.OB2"}, &model));
    CHECK_OK(ctx, rst_model_validate(ctx, model));
    assert_string_equal(model->format, "RuneScape");
    assert_int_equal(model->warning_count, 1);
    assert_int_equal(model->meshes->part_count, 2);
    const rst_model_part *textured = &model->meshes->parts[0];
    const rst_model_part *red = &model->meshes->parts[1];
    assert_true(near(red->positions[2], 100, 64, 0) && near(red->normals[0], 0, 0, 1));
    assert_true(red->colors->x > 0.9f && red->colors->y < 0.01f && red->colors->w == 1);
    const rst_vec2 uvs[3] = {{0, 1}, {1, 0}, {0, 0}};
    for (int i = 0; i < 3; i++) {
        assert_true(textured->uvs[0][i].x == uvs[i].x && textured->uvs[0][i].y == uvs[i].y);
    }
    const float lift = textured->positions[0].z; /* its priority is higher */
    CHECK(lift > 0 && lift < 0.01f, "it is lifted by %g", lift);
    rst_model_destroy(model);
}

TEST(textures_come_from_the_named_folder)
{
    char folder[] = "/tmp/rastrum-textures-XXXXXX";
    char path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/40.png", folder);
    uint8_t pixels[] = {10, 20, 30, 255, 255, 0, 255, 255};
    const rst_load_desc desc = {.name = "a.dat", .textures = folder};
    rst_model *model = NULL;
    CHECK_OK(ctx, load(square, sizeof square, desc, &model));
    assert_true(model->warning_count == 1 && strstr(model->warnings[0], "40.png"));
    rst_model_destroy(model);

    CHECK_OK(ctx, rst_image_save(ctx, path, &(rst_image){2, 1, pixels}, NULL));
    CHECK_OK(ctx, load(square, sizeof square, desc, &model));
    const rst_model_material *material = model->meshes->parts[0].material;
    const rst_model_image *image = material->maps[RST_MAP_BASE_COLOR].image;
    assert_true(model->warning_count == 0 && material->alpha_mode == RST_ALPHA_MASK);
    assert_memory_equal(image->pixels, pixels, 4);
    assert_int_equal(image->pixels[4 * 127 + 3], 0); /* magenta is a hole */
    rst_model_destroy(model);
    assert_true(unlink(path) == 0 && rmdir(folder) == 0);
}

TEST(a_marked_file_is_known_by_any_name_and_hidden_faces_are_left_out)
{
    static test_model made;
    make_random_model(3, RST_CLASSIC_FFFD, &made);
    size_t visible = 0;
    for (const rst_classic_face *face = made.faces; face < made.faces + TEST_FACES; face++) {
        const uint32_t *c = face->corners;
        visible += face->type != RST_CLASSIC_HIDDEN && face->alpha < 254 && c[0] != c[1] &&
                   c[1] != c[2] && c[0] != c[2];
    }
    const test_file file = write_model(&made.model, true);
    rst_model *model = NULL;
    CHECK_OK(ctx, load(file.data, file.size, (rst_load_desc){.name = "2426"}, &model));
    const rst_model_part *parts = model->meshes->parts;
    assert_int_equal(model->meshes->part_count, 2);
    assert_int_equal(parts[0].vertex_count + parts[1].vertex_count, 3 * visible);
    assert_true(parts[1].material->alpha_mode == RST_ALPHA_BLEND);
    assert_true(parts[1].colors->w == 1 - 90 / 256.0f);
    rst_model_destroy(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_spelt_out_byte_by_byte_gives_its_numbers),
        cmocka_unit_test(all_four_layouts_keep_everything),
        cmocka_unit_test(a_file_cut_at_either_end_gets_a_message),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(as_a_model_it_stands_upright_with_its_colors_and_uvs),
        cmocka_unit_test(textures_come_from_the_named_folder),
        cmocka_unit_test(a_marked_file_is_known_by_any_name_and_hidden_faces_are_left_out),
    };
    if (rst_context_create(NULL, &ctx) != RST_OK) {
        return 1;
    }
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rst_context_destroy(ctx);
    return failures;
}
