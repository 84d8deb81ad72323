#include "formats/checks.h"

#include <sys/stat.h>

#define VRML "#VRML V2.0 utf8\n"
#define SQUARE "coord Coordinate{point[0 0 0,1 0 0,1 1 0,0 1 0]}"
#define FACE "Shape{geometry IndexedFaceSet{" SQUARE "coordIndex[0,1,2,3]}}"

static const rst_model *load_geometry(const char *geometry)
{
    char text[1024];
    snprintf(text, sizeof text, VRML "Shape { geometry %s }", geometry);
    return load_text(text);
}

/* A signed volume also shows that the faces point outwards. */
TEST(solids_have_their_volumes)
{
    static const struct {
        const char *geometry;
        double volume;
    } cases[] = {
        {"Box { size 1 2 3 }", 6},
        {"Sphere { radius 2 }", 32 * M_PI / 3},
        {"Cone { bottomRadius 2 height 3 }", 4 * M_PI},
        {"Cylinder { }", 2 * M_PI},
        {"Extrusion { spine [1 1 1, 4 1 1] }", 12},
        {"Extrusion { spine [0 0 0, 0 -3 0] scale [1 1, 0 0] }", 4},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const double volume = shape_of(load_geometry(cases[i].geometry), NULL).volume;
        CHECK(fabs(volume / cases[i].volume - 1) < 0.01, "%s: %g", cases[i].geometry, volume);
    }
    EXPECT_BOX(
        load_geometry("ElevationGrid{xDimension 3 zDimension 2 zSpacing 4 height[0 1 5 0 0 0]}"), 0,
        0, 0, 2, 5, 4);
}

TEST(units_of_angle_and_length_are_taken_in_both_syntaxes)
{
    static const char *const files[] = {
        "#X3D V3.3 utf8\nUNIT angle degree 1.745329252e-2\nUNIT mass gram 0.001\nUNIT length mm "
        "0.001\n"
        "Transform{rotation 0 0 1 90 children " FACE "}",
        "<X3D><head><unit category='angle' name='degree' conversionFactor='0.01745329252'/>"
        "<unit category='length' name='mm' conversionFactor='0.001'/></head><Scene>"
        "<Transform rotation='0 0 1 90'><Shape><IndexedFaceSet coordIndex='0 1 2'>"
        "<Coordinate point='0 0 0 1 0 0 0 1 "
        "0'/></IndexedFaceSet></Shape></Transform></Scene></X3D>",
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        const rst_model *model = load_text(files[i]);
        EXPECT_BOX(model, -1, 0, 0, 0, 1, 0);
        CHECK(fabs(model->meters_per_unit - 0.001) < 1e-9, "file %zu", i);
    }
}

TEST(every_kind_of_set_covers_the_square)
{
    static const char *const sets[] = {
        "IndexedFaceSet{" SQUARE "coordIndex[0 1 2 3 -1]}",
        "IndexedFaceSet{" SQUARE "coordIndex[3 2 1 0] ccw FALSE}",
        "IndexedTriangleSet{" SQUARE "index[0 1 2 0 2 3]}",
        "IndexedTriangleStripSet{" SQUARE "index[0 1 3 2]}",
        "IndexedTriangleFanSet{" SQUARE "index[0 1 2 3]}",
        "TriangleFanSet{" SQUARE "fanCount 4}",
        "QuadSet{" SQUARE "}",
    };
    for (size_t i = 0; i < COUNT(sets); i++) {
        const rst_model_part *part = first_part(load_geometry(sets[i]));
        CHECK(part->index_count == 6, "%s", sets[i]);
        for (const uint32_t *t = part->indices; t < part->indices + 6; t += 3) {
            const rst_vec3 a = part->positions[t[0]], b = part->positions[t[1]],
                           c = part->positions[t[2]];
            CHECK((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x) == 1, "%s", sets[i]);
        }
    }
    CHECK(first_part(load_geometry("IndexedLineSet{" SQUARE "coordIndex[0 1 2 -1 3 0]}"))
                  ->index_count == 6,
          "lines");
    CHECK(shape_of(load_geometry("PointSet{" SQUARE "}"), NULL).primitives == 4, "points");
}

TEST(attributes_have_their_own_indices)
{
    write_pixels("t.png", (uint8_t[]){1, 2, 3, 255}, 1);
    write_text(
        "a.x3d",
        "<?xml version='1.0'?><!DOCTYPE X3D PUBLIC 'ISO//Web3D//DTD X3D 3.0//EN' 'x3d.dtd'>"
        "<X3D><Scene><Shape><Appearance><ImageTexture url='\"none.png\" \"t.png\"'/>"
        "<TextureTransform scale='2 3' translation='1 1'/></Appearance>"
        "<IndexedFaceSet coordIndex='0 1 2 -1 0 2 3' texCoordIndex='0 0 0 -1 1 1 1'"
        " colorPerVertex='false' colorIndex='1 0'><Coordinate point='0 0 0,1 0 0,1 1 0,0 1 0'/>"
        "<Color color='1 0 0, 0 0.5 0'/><TextureCoordinate point='0 0 0.5 0.25'/>"
        "</IndexedFaceSet></Shape></Scene></X3D>");
    const rst_model *model = load("a.x3d", NULL);
    const rst_model_part *part = first_part(model);
    const rst_model_map *map = &part->material->maps[RST_MAP_BASE_COLOR];
    CHECK(map->image && map->transformed && !model->warning_count, "the second url");
    const uint32_t first = part->indices ? part->indices[0] : 0,
                   last = part->indices ? part->indices[5] : 5;
    expect_rgba(part->colors[first], 0, LINEAR_HALF, 0, 1);
    expect_rgba(part->colors[last], 1, 0, 0, 1);
    const rst_vec2 uv = part->uvs[0][last];
    const float *t = map->transform;
    CHECK(near(t[0] * uv.x + t[2] * uv.y + t[4], 2 * 1.5) &&
              near(t[1] * uv.x + t[3] * uv.y + t[5], 1 - 3 * 1.25),
          "uv");
}

TEST(transforms_nest_and_nodes_are_used_again)
{
    const rst_model *model = load_text(
        VRML
        "DEF Outer Transform{translation 10 0 0 rotation 0 0 1 1.5707963 center 1 0 0 children["
        "DEF F " FACE "Transform{translation 0 0 2 children USE F}]}"
        "Switch{choice[USE F]} LOD{level[Group{} USE F]} # neither draws it\r"
        "Script{field SFInt32 a 1 url \"javascript: { #\"}");
    EXPECT_BOX(model, 10, -1, 0, 11, 0, 2);
    CHECK(has_node(model, "Outer") && model->mesh_count == 1 && !model->warning_count, "one mesh");
    /* Stretched along the diagonal. */
    EXPECT_BOX(
        load_text(VRML "Transform{scale 3 1 1 scaleOrientation 0 0 1 .7853982 children " FACE "}"),
        0, 0, 0, 3, 3, 0);
}

TEST(routes_become_an_animation)
{
    const rst_model *model = load_text(
        VRML "DEF T Transform{children " FACE "} DEF C TimeSensor{cycleInterval 4}"
             "DEF P PositionInterpolator{key[0 1] keyValue[0 0 0,0 0 8]}"
             "ROUTE C.fraction_changed TO P.set_fraction ROUTE P.value_changed TO T.translation");
    CHECK(model->animation_count == 1 && model->animations->duration == 4, "animation");
    expect_box(shape_of(model, &(rst_pose_desc){.animation = model->animations, .time = 1}),
               (double[]){0, 0, 2, 1, 1, 2}, 1e-5);
}

TEST(vrml_1_keeps_its_state_within_a_separator)
{
    const rst_model *model = load_text(
        "#VRML V1.0 ascii\nSeparator { Material { diffuseColor 1 0.5 0 transparency 0.25 }"
        "Separator { Material { diffuseColor 0 0 1 } Translation { translation 9 9 9 } }"
        "Translation { translation 1 0 0 } Scale { scaleFactor 2 2 2 } Cube { width 1 } }");
    EXPECT_BOX(model, 0, -2, -2, 2, 2, 2);
    expect_rgba(first_part(model)->material->base_color, 1, LINEAR_HALF, 0, 0.75);
}

TEST(inlined_files_obey_the_folder_rule)
{
    CHECK(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0, "mkdir");
    write_text("a/b/face.wrl", VRML FACE);
    write_text("a/b/part.wrl", VRML "Inline { url \"face.wrl\" }");
    write_text("outside.wrl", VRML FACE);
    write_text("a/top.wrl", VRML "Inline { url \"b/part.wrl\" } Inline { url \"../outside.wrl\" }");
    const rst_model *model = load("a/top.wrl", NULL);
    CHECK(shape_of(model, NULL).primitives == 2, "one square");
    expect_warning(model, "outside the model's folder");
    write_text("loop.wrl", VRML "Inline { url \"loop.wrl\" }");
    expect_refusal("loop.wrl", NULL, RST_ERR_FORMAT, "inside itself");
}

TEST(an_inlined_file_keeps_its_own_unit_of_length)
{
    write_text("meters.wrl", VRML FACE);
    write_text("halves.x3dv", "#X3D V3.3 utf8\nUNIT length half 0.5\n"
                              "Transform{translation 1 0 0 children Inline{url \"meters.wrl\"}}");
    write_text("top.x3dv", "#X3D V3.3 utf8\nUNIT length cm 0.01\nInline{url \"halves.x3dv\"}");
    EXPECT_BOX(load("top.x3dv", NULL), 50, 0, 0, 150, 100, 0);
}

TEST(text_may_start_with_a_blank_line_or_be_inlined_as_utf16)
{
    static const char narrow[] = VRML FACE;
    uint16_t wide[sizeof narrow] = {0xfeff};
    for (size_t i = 1; i < COUNT(wide); i++) {
        wide[i] = (uint8_t)narrow[i - 1];
    }
    write_file("wide.wrl", wide, sizeof wide);
    write_text("unnamed", "\r\n" VRML "Inline { url \"wide.wrl\" }");
    CHECK(shape_of(load("unnamed", NULL), NULL).primitives == 2, "one square");
}

TEST(faults_are_named)
{
    expect_warning(load_text(VRML FACE "Shape{geometry Text{string \"a\"}}"), "Text nodes");
    expect_text_refusal(VRML "\nGroup { children [ " FACE, RST_ERR_FORMAT,
                        "line 3: the file is truncated");
    expect_text_refusal(VRML "Shape{geometry IndexedFaceSet{" SQUARE "coordIndex[0 1 4]}}",
                        RST_ERR_FORMAT, "point 4 of 4");
    char text[4096] = VRML "DEF N0 " FACE;
    for (int i = 0; i < 60; i++) {
        snprintf(text + strlen(text), 60, "DEF N%d Group{children[USE N%d USE N%d]}", i + 1, i, i);
    }
    expect_text_refusal(text, RST_ERR_LIMIT, "instances");
}

static const rst_model_material *material_of(const char *material, const char *geometry)
{
    char text[1024];
    snprintf(text, sizeof text, VRML "Shape{appearance Appearance{material %s} geometry %s}",
             material, geometry);
    return first_part(load_text(text))->material;
}

TEST(every_kind_of_material_is_read)
{
    write_pixels("t.png", (uint8_t[]){1, 2, 3, 255}, 1);
    const rst_model_material *m =
        material_of("Material{specularColor 1 1 1 shininess 0.234375}", "Box{}");
    CHECK(near(m->roughness, 0.5), "a Blinn-Phong exponent of 30 gives %g", m->roughness);
    m = material_of("Material{emissiveColor 0 0.5 0}", "PointSet{" SQUARE "}");
    CHECK(m->unlit && m->emissive.y == 0, "points have only their emissive colour");
    expect_rgba(m->base_color, 0, LINEAR_HALF, 0, 1);
    m = material_of("UnlitMaterial{emissiveTexture ImageTexture{url \"t.png\"}}", "Box{}");
    CHECK(m->unlit && m->maps[RST_MAP_BASE_COLOR].image, "unlit");
    m = material_of("PhysicalMaterial{normalTexture ImageTexture{url \"absent.png\"} metallic 0.25 "
                    "baseTexture ImageTexture{url \"t.png\"}}",
                    "Box{}");
    CHECK(m->metallic == 0.25f && m->maps[RST_MAP_BASE_COLOR].image, "physical");
    const rst_model *model = load_text(VRML "Shape{appearance DEF A Appearance{} geometry Box{}}"
                                            "Shape{appearance USE A geometry Cone{}}");
    CHECK(model->mesh_count == 2 && model->material_count == 1, "a shared appearance");
}

TEST(headers_and_prototypes_are_passed_over)
{
    const rst_model *model = load_text("#X3D V3.3 utf8\nPROFILE Immersive\nMETA \"a\" \"b\"\n"
                                       "EXTERNPROTO Tree [field SFFloat height] \"tree.wrl\"\n"
                                       "Tree{height 2} " FACE);
    EXPECT_BOX(model, 0, 0, 0, 1, 1, 0);
    expect_warning(model, "Tree nodes are left out");
    expect_warning(load_text(VRML FACE "Inline{url \"part.stl\"}"), "not plain VRML");
}

TEST(routes_in_xml_become_an_animation)
{
    const rst_model *model = load_text(
        "<X3D><Scene><Transform DEF='T'><Shape><Box/></Shape></Transform>"
        "<TimeSensor DEF='C' cycleInterval='2'/>"
        "<PositionInterpolator DEF='P' key='0 1' keyValue='0 0 0 8 0 0'/>"
        "<ROUTE fromNode='C' fromField='fraction_changed' toNode='P' toField='set_fraction'/>"
        "<ROUTE fromNode='P' fromField='value_changed' toNode='T' toField='set_translation'/>"
        "</Scene></X3D>");
    CHECK(model->animation_count == 1, "animation");
    expect_box(shape_of(model, &(rst_pose_desc){.animation = model->animations, .time = 1}),
               (double[]){3, -1, -1, 5, 1, 1}, 1e-5);
}

TEST(vrml_1_has_matrices_textures_and_inlined_files)
{
    write_pixels("t.png", (uint8_t[]){1, 2, 3, 255}, 1);
    write_text("cube.wrl", "#VRML V1.0 ascii\n"
                           "Separator { Texture2 { filename \"t.png\" wrapT CLAMP } Cube { } }");
    const rst_model *model = load_text(
        "#VRML V1.0 ascii\nSeparator { MatrixTransform { matrix 2 0 0 0 0 1 0 0 0 0 1 0 5 0 0 1 }"
        "WWWInline { name \"cube.wrl\" } }");
    EXPECT_BOX(model, 3, -1, -1, 7, 1, 1);
    const rst_model_map *map = &first_part(model)->material->maps[RST_MAP_BASE_COLOR];
    CHECK(map->image && map->sampler.wrap_u == RST_MODEL_REPEAT &&
              map->sampler.wrap_v == RST_MODEL_CLAMP,
          "the texture");
}

TEST(nesting_past_the_limit_is_refused_in_every_syntax)
{
    static const char *const cases[][2] = {{VRML, "Group{children["},
                                           {"#VRML V1.0 ascii\n", "Separator{"},
                                           {"<X3D><Scene>", "<Group>"}};
    static char text[20000 * 16];
    for (size_t i = 0; i < COUNT(cases); i++) {
        char *end = stpcpy(text, cases[i][0]);
        for (int level = 0; level < 20000; level++) {
            end = stpcpy(end, cases[i][1]);
        }
        expect_text_refusal(text, RST_ERR_LIMIT, "levels");
    }
    write_text("a.wrl", VRML "Group{children Group{children " FACE "}}");
    expect_refusal("a.wrl", &(rst_load_desc){.limits.node_depth = 2}, RST_ERR_LIMIT, "depth");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(solids_have_their_volumes),
        FORMAT_TEST(every_kind_of_set_covers_the_square),
        FORMAT_TEST(attributes_have_their_own_indices),
        FORMAT_TEST(transforms_nest_and_nodes_are_used_again),
        FORMAT_TEST(routes_become_an_animation),
        FORMAT_TEST(vrml_1_keeps_its_state_within_a_separator),
        FORMAT_TEST(inlined_files_obey_the_folder_rule),
        FORMAT_TEST(an_inlined_file_keeps_its_own_unit_of_length),
        FORMAT_TEST(text_may_start_with_a_blank_line_or_be_inlined_as_utf16),
        FORMAT_TEST(faults_are_named),
        FORMAT_TEST(units_of_angle_and_length_are_taken_in_both_syntaxes),
        FORMAT_TEST(every_kind_of_material_is_read),
        FORMAT_TEST(headers_and_prototypes_are_passed_over),
        FORMAT_TEST(routes_in_xml_become_an_animation),
        FORMAT_TEST(vrml_1_has_matrices_textures_and_inlined_files),
        FORMAT_TEST(nesting_past_the_limit_is_refused_in_every_syntax),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
