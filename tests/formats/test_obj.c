#include "formats/models.h"

#include <sys/stat.h>

#define CORNERS "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\n"

TEST(a_rectangle_is_read_however_it_is_spelled)
{
    static const char *const spellings[] = {
        CORNERS "f 1 2 3 4",
        CORNERS "f 1/ 2// 3/0/0 4 # a remark\n\x1a",
        CORNERS "f 1 2 \\\r\n 3 \\  \n4\n",
        CORNERS "# from C:\\models\\\nf 1 2 3 4\n",
        CORNERS "f 1/1/1 2/2/1 3/3/1 4/4/1\n",
        CORNERS "g\ns off\nusemtl\nf 1 2\nf +1 +2 +3 +4\n",
        "f 1 2 3 4\n" CORNERS,
        "v 0, 0, 0\nv 2.0, 0, 0# a remark\nv 2,0, 1, 0\nv 0 1 0\nfo 1 2 3 4\n",
        CORNERS "v 9 0 0\nf 1 2 3 4\nf 5 5 5\nf 1 5 1\n",
        "v 0 0 0\rv 2 0 0\rv 2 1 0\rv 0 1 0\rf 1 2 3 4\r",
        "  V\t0 0 0 1\n\tv  +2. -0 .0\n\n\xef\xbb\xbfv 2,0 1,00 0\nv 0 100E-2 1D-60\nF\t-4 -3 -2 "
        "-1 \n",
        "v 0 0 0\nv 2.00000000000000000000001 0 0\nv 2 0.000000000000000000001e21 0\nv 0 1 0\nf 1 "
        "2 3 4",
    };
    const shape rectangle = {2, 2, 0, {1, 0.5, 0}, {0}, {2, 1, 0}};
    for (size_t i = 0; i < COUNT(spellings); i++) {
        expect_same_shape(rectangle, shape_of(load_text(spellings[i]), NULL), 0, spellings[i]);
    }
    uint16_t wide[128] = {0xfeff};
    size_t length = strlen(spellings[0]);
    for (size_t i = 0; i < length; i++) {
        wide[1 + i] = (uint8_t)spellings[0][i];
    }
    expect_same_shape(rectangle, shape_of(load_bytes(wide, 2 + 2 * length), NULL), 0, "UTF-16");
}

TEST(numbers_are_read_as_the_c_library_reads_them)
{
    static char text[3000 * 64];
    static float wanted[3000];
    test_random generator = {1};
    char *end = text;
    for (size_t i = 0; i < COUNT(wanted); i++) {
        uint32_t state = random_bits(&generator);
        double value = ldexp((int32_t)state / 3.0, (int)(state >> 8 & 63) - 70);
        const char *number = end += sprintf(end, "v ");
        end += sprintf(end, i % 3 == 0 ? "%.9f" : i % 3 == 1 ? "%.17g" : "%E", value);
        wanted[i] = (float)strtod(number, NULL);
        end += sprintf(end, " 0 0\n");
    }
    const rst_model_part *points = first_part(load_text(text));
    CHECK(points->topology == RST_MODEL_POINTS && points->vertex_count == COUNT(wanted), "points");
    for (size_t i = 0; i < COUNT(wanted); i++) {
        CHECK(points->positions[i].x == wanted[i], "%a, not %a", points->positions[i].x, wanted[i]);
    }
}

TEST(faults_name_their_line)
{
    expect_text_refusal(CORNERS "v 1 x 3\n", RST_ERR_FORMAT,
                        "line 5: expected a number, but found \"x\"");
    expect_text_refusal(CORNERS "\r\n\r\nf 1 2 0\n", RST_ERR_FORMAT, "line 7: vertex 0");
    expect_text_refusal(CORNERS "f 1 2 -5\n", RST_ERR_FORMAT, "line 5: vertex -5");
    expect_text_refusal(CORNERS "f 1 2 18446744073709551619\n", RST_ERR_FORMAT, "line 5");
    expect_text_refusal(CORNERS "f 1 2 3.5\n", RST_ERR_FORMAT, "line 5: expected an index");
    expect_text_refusal(CORNERS "v 1,2,3\n", RST_ERR_FORMAT, "line 5");
    expect_text_refusal(CORNERS "cstype bezier\nsurf 0 1 0 1 1 2 3 4\n", RST_ERR_UNSUPPORTED,
                        "free-form");
    expect_warning(load_text(CORNERS "v -1.#IND00 nan(ind) inf\nf 1 2 3\nf 1 2 5\n"), "NaN");
}

/* A fan of a concave outline covers more than the outline does. */
TEST(concave_polygons_keep_their_area)
{
    static char text[6000 * 48];
    for (int count = 4; count < 6000; count = count * 3 / 2 + 1) {
        char *end = text;
        double area = 0;
        double step = 2 * M_PI / count;
        double radii[6001];
        for (int i = 0; i <= count; i++) {
            radii[i] = 1 + (i % count) * (i % count) * 7919u % 13 / 4.0;
        }
        for (int i = 0; i < count; i++) {
            end +=
                sprintf(end, "v %.7f 1 %.7f\n", radii[i] * cos(i * step), radii[i] * sin(i * step));
            area += radii[i] * radii[i + 1] * sin(step) / 2;
        }
        end += sprintf(end, "f");
        for (int i = 0; i < count; i++) {
            end += sprintf(end, " %d", (i + count / 3) % count + 1);
        }
        shape s = shape_of(load_text(text), NULL);
        CHECK(near(s.area, area) && near(s.volume, -area / 3), "%d corners: %g, not %g", count,
              s.area, area);
    }
    const rst_model *framed = load_text("v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 2 1 0\n"
                                        "v 2 2 0\nv 1 2 0\nf 1 2 3 4 1 5 8 7 6 5\n");
    CHECK(near(shape_of(framed, NULL).area, 8), "a hole joined by a bridge");
}

TEST(a_file_of_many_chunks_is_read_whole)
{
    enum {
        STRIPS = 9000
    };
    static char text[STRIPS * 128];
    char *end = text;
    for (int i = 0; i < STRIPS; i++) {
        end += sprintf(
            end, "v %d 0 0\nv %d 0 0\nv %d 1 0%s\nvt %d 1\n%sf -3/-1 \\\r\n-2/-1 -1/-1\r\n", i,
            i + 2, i, i == STRIPS - 1 ? " 255 0 128" : "", i, i == 5000 ? "o late\n" : "");
    }
    const rst_model *model = load_text(text);
    CHECK(shape_of(model, NULL).area == STRIPS && model->mesh_count == 2, "area");
    const rst_model_part *late = model->meshes[1].parts;
    assert_string_equal(model->meshes[1].name, "late");
    for (size_t i = 0; i < late->index_count; i += 3) {
        CHECK(late->uvs[0][late->indices[i + 1]].x == late->positions[late->indices[i]].x, "%zu",
              i);
    }
    CHECK(late->colors[0].y == 1 && near(late->colors[late->vertex_count - 1].z, 0.2158605),
          "colours");
    sprintf(end, "f 1 2 x\n");
    expect_text_refusal(text, RST_ERR_FORMAT, "line 54002:");
}

TEST(lines_and_points_become_parts)
{
    const rst_model_mesh *mesh = load_text(CORNERS "f 1 2 3\nl 1 2 3 4\np 1 4\n")->meshes;
    CHECK(mesh->part_count == 3 && mesh->parts[1].topology == RST_MODEL_LINES &&
              mesh->parts[1].index_count == 6 && mesh->parts[2].vertex_count == 2,
          "parts");
}

static const rst_model_material *material_of(const char *definition)
{
    char text[512];
    snprintf(text, sizeof text, "\xef\xbb\xbfnewmtl Material #25 \r\n%s", definition);
    write_text("a.mtl", text);
    return first_part(
               load_text("mtllib a.mtl\n" CORNERS "vt 0 0\nusemtl Material #25\nf 1/1 2/1 3/1"))
        ->material;
}

TEST(materials_follow_what_exporters_mean)
{
    write_pixels("color.png", (uint8_t[]){10, 20, 30, 255, 40, 50, 60, 255}, 2);
    write_pixels("mask.png", (uint8_t[]){0, 0, 0, 255, 99, 99, 99, 255}, 2);
    write_pixels("normal.png", (uint8_t[]){100, 128, 250, 255}, 1);
    const rst_model_material *m = material_of("Kd 0.537099\nTr 0.25\nNs 30\nKe 1 0 0\n");
    CHECK(near(m->base_color.z, 0.25) && m->base_color.w == 0.75f &&
              m->alpha_mode == RST_ALPHA_BLEND && m->roughness == 0.5f && m->metallic == 0 &&
              m->emissive.x == 1 && m->double_sided,
          "factors");
    CHECK(material_of("Tr 1\n")->alpha_mode == RST_ALPHA_OPAQUE, "invisible");
    CHECK(material_of("Kd 0 0 0\nmap_Kd absent.png")->base_color.x > 0.5f, "black for a lost map");

    m = material_of("Kd 0 0 0\nMAP_KD -s 2 3 -o 0.5 -clamp on \"COLOR.PNG\"\nmap_d mask.png\nbump "
                    "normal.png -bm 1");
    const rst_model_map *map = &m->maps[RST_MAP_BASE_COLOR];
    CHECK(m->base_color.x == 1 && map->sampler.wrap_v == RST_MODEL_CLAMP, "map");
    assert_memory_equal(map->transform, ((float[]){2, 0, 0, 3, 0.5f, -2}), sizeof map->transform);
    assert_memory_equal(decode(map->image), ((uint8_t[]){10, 20, 30, 0, 40, 50, 60, 99}), 8);
    CHECK(decode(m->maps[RST_MAP_NORMAL].image)[0] == 100, "a normal map stays as it is");

    m = material_of("map_bump -bm 0.5 mask.png\nmap_Pm mask.png");
    const uint8_t *normal = decode(m->maps[RST_MAP_NORMAL].image);
    CHECK(m->normal_scale == 0.5f && normal[0] < 100 && normal[1] == 128 && normal[2] > 240,
          "slopes");
    assert_memory_equal(decode(m->maps[RST_MAP_METALLIC_ROUGHNESS].image) + 5,
                        ((uint8_t[]){255, 99}), 2);
}

TEST(a_texture_shows_however_it_is_named)
{
    static const char *const libraries[] = {
        "newmtl PAINT\nmap_Kd t.png",
        "newmtl \"paint\" # a remark\nmap_Kd t.png # another",
        "newmtl paint\nmap_Ka t.png",
        "newmtl paint\nKe 1 1 1\nmap_Kd -s 0 0 0 t.png",
        "newmtl paint\nmap_Kd t.png -o 0 0 -clamp off",
        "newmtl paint\nmap_Kd caf\xe9 -s.png",
    };
    write_pixels("t.png", (uint8_t[]){1, 2, 3, 255}, 1);
    write_pixels("caf\xc3\xa9 -s.png", (uint8_t[]){1, 2, 3, 255}, 1);
    for (size_t i = 0; i < COUNT(libraries); i++) {
        write_text("a.mtl", libraries[i]);
        const rst_model *model = load_text("mtllib a.mtl\n" CORNERS
                                           "v 3 3 0 1 0 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 5/1");
        const rst_model_material *m = first_part(model)->material;
        CHECK(!model->warning_count && m->maps->image && !m->maps->transformed &&
                  m->base_color.x == 1 && m->emissive.x == 0 && !first_part(model)->colors,
              "%s", libraries[i]);
    }
    write_text("a.mtl", "newmtl paint\nKd 0.5 0 0\nmap_Kd t.png");
    const rst_model_part *part = first_part(load_text(
        "mtllib a.mtl\nv 0 0 0 0 0 0\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nusemtl paint\nf 1 2 3"));
    CHECK(near(part->material->base_color.x, 0.214041) && !part->colors,
          "no uvs, and zeros for colours");
}

TEST(libraries_are_found_in_lists_folders_and_under_the_model_s_name)
{
    mkdir("sub", 0777);
    write_pixels("sub/t.png", (uint8_t[]){1, 2, 3, 4}, 1);
    write_text("sub/my b.mtl", "newmtl b\nmap_Kd t.png\n");
    write_text("a.mtl", "newmtl caf\xe9\nKd 1 0 0\n");
    const rst_model *model =
        load_text("mtllib a.mtl .\\sub\\my b.mtl\n" CORNERS
                  "usemtl caf\xe9\nf 1 2 3\nusemtl b\nf 1 3 4\nusemtl c\nf 1 2 4");
    CHECK(model->material_count == 3 && model->image_count == 1, "materials");
    assert_string_equal(model->materials[0].name, "caf\xc3\xa9");
    expect_warning(model, "\"c\" is not defined");
    write_text("a.obj", "mtllib untitled.mtl\n" CORNERS "usemtl caf\xe9\nf 1 2 3");
    CHECK(first_part(load("a.obj", NULL))->material->base_color.y == 0, "renamed");
}

TEST(groups_are_objects_unless_the_file_has_several_of_its_own)
{
    const rst_model *model =
        load_text(CORNERS "g default\ng a # one\nf 1 2 3\ng b\nf 1 2 3\ng a\nf 1 3 4");
    CHECK(model->mesh_count == 2 && !strcmp(model->meshes->name, "a") &&
              first_part(model)->index_count == 6,
          "groups");
    model = load_text(CORNERS "o a\ng red\nf 1 2 3\ng blue\nf 1 3 4\no b\ng red\nf 1 2 3");
    CHECK(model->mesh_count == 2 && !strcmp(model->meshes[1].name, "b"), "objects");
    assert_string_equal(load_text(CORNERS "o a\ng a_mesh\nf 1 2 3")->meshes->name, "a");
}

#define ROOF "v 0 0 1\nv 0 1 1\nv 1 0 0\nv -1 0 0\n"

static rst_vec3 ridge_normal(const rst_model_part *part)
{
    CHECK(part->normals && part->positions[part->indices[0]].z == 1, "no normals");
    return part->normals[part->indices[0]];
}

TEST(smoothing_groups_blend_only_their_own_faces)
{
    CHECK(near(ridge_normal(first_part(load_text(ROOF "s 1\nf 1 3 2\nf 1 2 4"))).z, 1),
          "one group");
    CHECK(near(ridge_normal(first_part(load_text(ROOF "s 1\nf 1 3 2\ns 2\nf 1 2 4"))).z, M_SQRT1_2),
          "two");
    const rst_model *model = load_text(
        ROOF
        "vn 0 1 0\ns on\ng a\nf 1 3 2\ng b\nf 1 2 4\ng c\nf 1//1 2//1 3//1\ng d\ns 0\nf 1 2 3");
    CHECK(near(ridge_normal(model->meshes[1].parts).z, 1), "across objects");
    CHECK(ridge_normal(model->meshes[2].parts).y == 1, "given normals stay");
    CHECK(model->meshes[3].parts->flat_shaded && !model->meshes[3].parts->normals, "off");
    CHECK(!first_part(load_text(ROOF "f 1 3 2"))->flat_shaded, "left to the renderer");
}

/* It has enough vertices for several tasks. */
TEST(a_smooth_tube_has_radial_normals)
{
    enum {
        SIDES = 10000
    };
    static char text[SIDES * 160];
    for (int groups = 1; groups <= 2; groups++) {
        char *end = text + sprintf(text, groups == 1 ? "s 1\n" : "s 2\nf 1 2 3\no tube\ns 1\n");
        for (int i = 0; i < SIDES; i++) {
            const double x = 1000 * cos(2 * M_PI * i / SIDES), y = 1000 * sin(2 * M_PI * i / SIDES);
            const int next = (i + 1) % SIDES;
            end += sprintf(end, "v %.9g %.9g 0\nv %.9g %.9g 1\nf %d %d %d %d\n", x, y, x, y,
                           2 * i + 1, 2 * next + 1, 2 * next + 2, 2 * i + 2);
        }
        const rst_model_part *part = load_text(text)->meshes[groups - 1].parts;
        assert_int_equal(part->vertex_count, 2 * SIDES);
        for (size_t i = 0; i < part->vertex_count; i++) {
            const rst_vec3 p = part->positions[i], n = part->normals[i];
            CHECK(hypotf(n.x - p.x / 1000, n.y - p.y / 1000) < 2e-4 && fabsf(n.z) < 1e-6,
                  "vertex %zu of %d groups", i, groups);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(a_rectangle_is_read_however_it_is_spelled),
        FORMAT_TEST(numbers_are_read_as_the_c_library_reads_them),
        FORMAT_TEST(faults_name_their_line),
        FORMAT_TEST(concave_polygons_keep_their_area),
        FORMAT_TEST(a_file_of_many_chunks_is_read_whole),
        FORMAT_TEST(lines_and_points_become_parts),
        FORMAT_TEST(materials_follow_what_exporters_mean),
        FORMAT_TEST(a_texture_shows_however_it_is_named),
        FORMAT_TEST(libraries_are_found_in_lists_folders_and_under_the_model_s_name),
        FORMAT_TEST(groups_are_objects_unless_the_file_has_several_of_its_own),
        FORMAT_TEST(smoothing_groups_blend_only_their_own_faces),
        FORMAT_TEST(a_smooth_tube_has_radial_normals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
