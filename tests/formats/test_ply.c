#include "formats/models.h"

#define START "ply\nformat ascii 1.0\n"
#define XYZ "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
#define FACES "element face 1\nproperty list uchar int vertex_indices\n"
#define CORNERS "0 0 1\n2 0 1\n2 1 1\n0 1 1\n"

TEST(a_rectangle_is_read_however_it_is_laid_out)
{
    static const char *const layouts[] = {
        START XYZ FACES "end_header\n" CORNERS "4 0 1 2 3",
        START "element face 1\nproperty list uint8 uint32 vertex_index\n" XYZ
              "end_header\n4 0 1 2 3\n\n" CORNERS,
        START XYZ "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" CORNERS
                  "7 0 1 3 2 -1 0 1\n",
        START "comment end_header\nobj_info x\n" XYZ FACES
              "element edge 9\nproperty int a\nend_header \n" CORNERS "4 0 1 2 3\n",
        "\xef\xbb\xbfPLY\r\nformat ascii 1.0\r\n" XYZ FACES "end_header\r\n" CORNERS
        " 4\t0 1 2 3.0 \r\n",
    };
    const shape rectangle = {2, 2, 2.0 / 3, {1, 0.5, 1}, {0, 0, 1}, {2, 1, 1}};
    for (size_t i = 0; i < COUNT(layouts); i++) {
        expect_same_shape(rectangle, shape_of(load_text(layouts[i]), NULL), 1e-12, layouts[i]);
    }
}

static char *put(char *at, const void *value, size_t size, bool swap)
{
    for (size_t i = 0; i < size; i++) {
        *at++ = ((const char *)value)[swap ? size - 1 - i : i];
    }
    return at;
}

TEST(binary_of_many_chunks_is_read_in_both_byte_orders)
{
    enum {
        CELLS = 12000
    };
    static char file[CELLS * 64 + 512];
    for (int big = 0; big < 2; big++) {
        char *at =
            file +
            sprintf(
                file,
                "ply\r\nformat binary_%s_endian 1.0\r\nelement vertex %d\r\nproperty double x\r\n"
                "property short y\r\nproperty char z\r\nelement face %d\r\nproperty uchar flags\r\n"
                "property list ushort uint vertex_indices\r\nend_header\r\n",
                big ? "big" : "little", 2 * CELLS + 2, CELLS);
        for (int i = 0; i < 2 * CELLS + 2; i++) {
            at = put(at, &(double){1e9 + (i >> 1)}, 8, big);
            at = put(at, &(int16_t){i % 2 ? -2 : 0}, 2, big);
            *at++ = -1;
        }
        for (uint32_t i = 0; i < CELLS; i++) {
            const uint32_t corners[] = {2 * i, 2 * i + 1, 2 * i + 3, 2 * i + 2};
            uint16_t count = 3 + i % 2;
            *at++ = '\n';
            at = put(at, &count, 2, big);
            for (size_t k = 0; k < count; k++) {
                at = put(at, &corners[k], 4, big);
            }
        }
        shape s = shape_of(load_bytes(file, (size_t)(at - file)), NULL);
        CHECK(s.area == CELLS * 1.5 && s.low[0] == 1e9 && s.low[1] == -2 && s.low[2] == -1, "%g",
              s.area);
        write_file("cut", file, (size_t)(at - file) - 1);
        expect_refusal("cut", NULL, RST_ERR_FORMAT, "truncated: it holds 11999 of 12000 faces");
    }
}

TEST(colors_of_every_type_become_linear)
{
    static const char *const cases[][2] = {{"uchar", "128 0 255"},      {"ushort", "32896 0 65535"},
                                           {"float", "0.50196078 0 1"}, {"float", "128 0 255"},
                                           {"ushort", "128 0 255"},     {"uchar", "0.50196078 0 1"},
                                           {"int", "128 0 255"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 START "element vertex 1\nproperty float x\nproperty float y\nproperty %s red\n"
                       "property %s green\nproperty %s blue\nproperty uchar alpha\nelement face "
                       "0\nend_header\n0 0 %s 0\n",
                 cases[i][0], cases[i][0], cases[i][0], cases[i][1]);
        rst_vec4 c = first_part(load_text(text))->colors[0];
        CHECK(near(c.x, 0.2158605) && c.y == 0 && near(c.z, 1) && c.w == 1, "%s: %g", cases[i][0],
              c.x);
    }
}

#define RGB "property uchar red\nproperty uchar green\nproperty uchar blue\n"

TEST(black_or_uniform_vertex_colors_count_as_placeholders)
{
    const rst_model_part *part = first_part(load_text(
        START XYZ RGB "end_header\n0 0 0 0 0 0\n1 0 0 0 0 0\n1 1 0 0 0 0\n0 1 0 0 0 0\n"));
    CHECK(!part->colors, "all black");
    part = first_part(load_text(
        START XYZ RGB FACES RGB
        "end_header\n0 0 0 9 9 9\n1 0 0 9 9 9\n1 1 0 9 9 9\n0 1 0 9 9 9\n4 0 1 2 3 255 0 0\n"));
    CHECK(near(part->colors->x, 1) && part->colors->y == 0, "the face's colour");
}

TEST(faint_splats_are_left_out)
{
    const rst_model *model =
        load_text(START XYZ "property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\n"
                            "property float opacity\nend_header\n9 0 0 0 0 0 -5\n1 0 0 2 0 0 3\n2 "
                            "1 0 0 0 0 0\n0 9 0 0 0 0 -3\n");
    const rst_model_part *part = first_part(model);
    CHECK(part->vertex_count == 2 && part->positions->x == 1 && near(part->colors->x, 1) &&
              !model->warning_count,
          "%zu points", part->vertex_count);
}

TEST(faces_may_have_colors_and_textures)
{
    const rst_model_part *part = first_part(load_text(
        START XYZ FACES
        "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n" CORNERS
        "4 0 1 2 3 0 255 0\n"));
    CHECK(part->vertex_count == 6 && part->colors[5].x == 0 && part->colors[5].y == 1, "colours");
    write_pixels("t.png", (uint8_t[]){1, 2, 3, 4}, 1);
    part = first_part(load_text(
        START "comment TextureFile absent.png\ncomment TextureFile t.png\n" XYZ FACES
              "property list uchar float texcoord\nproperty int texnumber\nend_header\n" CORNERS
              "4 0 1 2 3 8 0 0 2 0 2 1 0 1 1\n"));
    CHECK(part->material->maps[RST_MAP_BASE_COLOR].image && part->vertex_count == 6, "texture");
    for (size_t i = 0; i < 6; i++) {
        CHECK(part->uvs[0][i].x == part->positions[i].x &&
                  part->uvs[0][i].y == 1 - part->positions[i].y,
              "%zu", i);
    }
    part = first_part(load_text(
        START XYZ "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n" CORNERS
                  "1 3\n"));
    CHECK(part->topology == RST_MODEL_LINES && part->vertex_count == 2, "edges");
}

TEST(faults_are_named)
{
    expect_text_refusal(START XYZ "element\xc2\xa0"
                                  "face 1\nend_header\n",
                        RST_ERR_FORMAT, "line 7");
    expect_text_refusal(START XYZ FACES "end_header\n" CORNERS "3 0 1 4\n", RST_ERR_FORMAT,
                        "line 14: vertex 4 does not exist");
    expect_text_refusal(START XYZ FACES "end_header\n" CORNERS, RST_ERR_FORMAT, "0 of 1 faces");
    expect_text_refusal(START XYZ "property real w\nend_header\n", RST_ERR_FORMAT,
                        "line 7: the type \"real\"");
    expect_text_refusal(
        "ply\nformat binary_little_endian 1.0\nelement vertex 2000000000\nproperty float x\n"
        "property float y\nend_header\n12345678",
        RST_ERR_FORMAT, "1 of 2000000000 vertices");
}

#define XY "element vertex 4\nproperty float x\nproperty float y\n"
#define ST "property float s\nproperty float t\n"
#define TWO_FACES "element face 2\nproperty list uchar int vertex_indices\n"
#define TEXCOORD "property list uchar float texcoord\n"
#define TEXTURED "ply\nformat ascii 1.0\ncomment TextureFile t.png\n"

TEST(every_mix_of_uvs_and_colors_shows_what_it_should)
{
    static const struct {
        const char *text;
        uint32_t colors[2];
    } cases[] = {
        /* clang-format off */
        {TEXTURED XY ST TWO_FACES RGB "end_header\n"
         "0 0 .25 .5\n1 0 .25 .5\n0 1 .25 .5\n1 1 1.75 .5\n"
         "3 0 1 2 9 9 9\n3 2 1 3 9 9 99\n",
         {0xff0000, 0x0000ff}},
        {TEXTURED XY RGB TWO_FACES TEXCOORD "end_header\n"
         "0 0 0 255 0\n1 0 0 255 0\n0 1 0 255 0\n1 1 0 255 0\n"
         "3 0 1 2 6 .75 .5 .75 .5 .75 .5\n3 2 1 3 0\n",
         {0x0000ff, 0x00ff00}},
        {TEXTURED XY TWO_FACES TEXCOORD "property int texnumber\n" RGB "end_header\n"
         "0 0\n1 0\n0 1\n1 1\n"
         "3 0 1 2 6 .2 .5 .2 .5 .2 .5 0 9 9 9\n3 2 1 3 6 0 0 0 0 0 0 -1 0 255 0\n",
         {0xff0000, 0x00ff00}},
        {START XY ST RGB TWO_FACES RGB "end_header\n"
         "0 0 0 0 99 99 99\n1 0 0 0 99 99 99\n0 1 0 0 99 99 99\n1 1 0 0 99 99 99\n"
         "3 0 1 2 255 0 0\n3 2 1 3 0 255 0\n",
         {0xff0000, 0x00ff00}},
        {TEXTURED XY RGB TWO_FACES RGB "end_header\n"
         "0 0 255 0 0\n1 0 255 0 0\n0 1 255 0 0\n1 1 255 0 0\n"
         "3 0 1 2 255 255 255\n3 2 1 3 255 255 255\n",
         {0xff0000, 0xff0000}},
        {TEXTURED XY TWO_FACES RGB "end_header\n"
         "0 0\n1 0\n0 1\n1 1\n"
         "3 0 1 2 1 0 0\n3 2 1 3 0 1 0\n",
         {0xff0000, 0x00ff00}},
        /* clang-format on */
    };
    write_pixels("t.png", (uint8_t[]){255, 0, 0, 255, 0, 0, 255, 255}, 2);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const rst_model_mesh *mesh = load_text(cases[i].text)->meshes;
        expect_color(color_at(mesh, 0.25f, 0.25f), cases[i].colors[0], cases[i].text);
        expect_color(color_at(mesh, 0.7f, 0.7f), cases[i].colors[1], cases[i].text);
    }
}

#define FACE_AND_EDGES                                                                  \
    TEXTURED XY "element face 1\nproperty list uchar int vertex_indices\nelement edge " \
                "2\nproperty int vertex1\nproperty int vertex2\n"

TEST(edges_beside_faces_are_drawn_if_loose_or_colored)
{
    const rst_model_mesh *mesh =
        load_text(FACE_AND_EDGES "end_header\n0 0\n1 0\n0 1\n1 1\n3 0 1 2\n1 0\n2 3\n")->meshes;
    CHECK(mesh->part_count == 2 && mesh->parts[1].index_count == 2 &&
              mesh->parts[1].positions[1].x == 1 && mesh->parts[1].positions[1].y == 1,
          "loose");
    mesh = load_text(FACE_AND_EDGES RGB
                     "end_header\n0 0\n1 0\n0 1\n1 1\n3 0 1 2\n1 0 255 0 0\n2 3 0 0 255\n")
               ->meshes;
    CHECK(mesh->part_count == 2 && !mesh->parts->colors && mesh->parts[1].colors[1].x == 1 &&
              mesh->parts[1].colors[2].z == 1,
          "coloured");
}

TEST(a_header_may_be_long_and_an_edge_must_have_its_vertices)
{
    static char text[30000];
    char *end = stpcpy(text, START);
    for (int i = 0; i < 1000; i++) {
        end = stpcpy(end, "comment from the scanner\n");
    }
    stpcpy(end, XYZ FACES "end_header\n" CORNERS "4 0 1 2 3\n");
    CHECK(shape_of(load_text(text), NULL).area == 2, "area");
    expect_text_refusal(FACE_AND_EDGES "end_header\n0 0\n1 0\n0 1\n1 1\n3 0 1 2\n1 0\n2 4\n",
                        RST_ERR_FORMAT, "vertex 4 does not exist");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(a_rectangle_is_read_however_it_is_laid_out),
        FORMAT_TEST(binary_of_many_chunks_is_read_in_both_byte_orders),
        FORMAT_TEST(colors_of_every_type_become_linear),
        FORMAT_TEST(black_or_uniform_vertex_colors_count_as_placeholders),
        FORMAT_TEST(faint_splats_are_left_out),
        FORMAT_TEST(faces_may_have_colors_and_textures),
        FORMAT_TEST(faults_are_named),
        FORMAT_TEST(every_mix_of_uvs_and_colors_shows_what_it_should),
        FORMAT_TEST(edges_beside_faces_are_drawn_if_loose_or_colored),
        FORMAT_TEST(a_header_may_be_long_and_an_edge_must_have_its_vertices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
