#include "formats/checks.h"

/* Each space stands for a line break. */
static void write_dxf(const char *before, const char *entities)
{
    char text[2048];
    snprintf(text, sizeof text, "999 comment %s0 SECTION 2 ENTITIES %s 0 ENDSEC 0 EOF", before,
             entities);
    for (char *space = text; (space = strchr(space, ' '));) {
        *space = '\n';
    }
    write_text("drawing", text);
}

static const rst_model *load_dxf(const char *before, const char *entities)
{
    write_dxf(before, entities);
    return load("drawing", NULL);
}

#define FACE "0 3DFACE 10 0 20 0 30 0 11 1 21 0 31 0 12 0 22 2 32 3"
#define POINT(x, y, z) " 0 VERTEX 70 192 10 " #x " 20 " #y " 30 " #z

TEST(every_entity_lies_where_it_should)
{
    static const struct {
        const char *entity;
        double box[6], area;
    } cases[] = {
        {FACE, {0, 0, 0, 1, 2, 3}, 1.80278},
        {"0 SOLID 10 0 20 0 11 2 21 0 12 0 22 1 13 2 23 1", {0, 0, 0, 2, 1, 0}, 2},
        {"0 3DFACE 13 0 23 1 12 2 22 1 11 2 21 0 10 0 20 0", {0, 0, 0, 2, 1, 0}, 2},
        {"0 LINE 10 1 20 2 30 3 11 4 21 5 31 6", {1, 2, 3, 4, 5, 6}},
        {"0 CIRCLE 10 5 20 0 30 1 40 2 230 -1", {-7, -2, -1, -3, 2, -1}},
        {"0 ARC 40 1 50 270 51 90", {0, -1, 0, 1, 1, 0}},
        {"0 ELLIPSE 11 0 21 4 40 0.5 41 0 42 3.1415927", {-2, -4, 0, 0, 4, 0}},
        {"0 LWPOLYLINE 70 1 38 7 10 0 20 0 42 1 10 2 20 0 10 2 20 1", {0, -1, 7, 2, 1, 7}},
        {"0 POLYLINE 0 VERTEX 10 0 20 0 42 -1 0 VERTEX 10 2 20 0 0 SEQEND", {0, 0, 0, 2, 1, 0}},
        {"0 POLYLINE 70 64" POINT(0, 0, 0) POINT(2, 0, 0)
             POINT(0, 0, 1) " 0 VERTEX 70 128 71 1 72 -2 73 3",
         {0, 0, 0, 2, 0, 1},
         1},
        {"0 POLYLINE 70 16 71 2 72 2" POINT(0, 0, 0) POINT(2, 0, 0) POINT(0, 3, 0) POINT(2, 3, 0),
         {0, 0, 0, 2, 3, 0},
         6},
        {"0 MESH 92 3 10 0 20 0 30 1 10 2 20 0 30 1 10 0 20 1 30 1 93 4 90 3 90 0 90 1 90 2 94 0 "
         "90 0",
         {0, 0, 1, 2, 1, 1},
         1},
        {"0 POLYLINE 70 9" POINT(0, 0, 0) POINT(2, 0, 1) POINT(0, 3, 4), {0, 0, 0, 2, 3, 4}},
        {"0 SPLINE 71 3 11 0 21 0 11 1 21 1 31 2 11 2 21 2 31 4", {0, 0, 0, 2, 2, 4}},
        /* Through fit points, one of them twice. */
        {"0 SPLINE 11 0 21 0 11 1 21 1 11 1 21 1 11 2 21 0", {0, 0, 0, 2, 1, 0}},
        /* Closed around a square, it bulges by 3/16 of a side. */
        {"0 SPLINE 70 1 11 0 21 0 11 1 21 0 11 1 21 1 11 0 21 1",
         {-0.1875, -0.1875, 0, 1.1875, 1.1875, 0}},
        {"0 SPLINE 70 1 11 0 21 0 11 1 21 0 11 1 21 1 11 0 21 1 11 0 21 0",
         {-0.1875, -0.1875, 0, 1.1875, 1.1875, 0}},
        /* Up and down again by its tangents: y = t (1 - t). With a free end, t (1 - t) (2 - t) / 2.
         */
        {"0 SPLINE 12 0 22 5 13 0 23 -1 11 0 21 0 11 1 21 0", {0, 0, 0, 1, 0.25, 0}},
        {"0 SPLINE 12 0 22 1 11 0 21 0 11 1 21 0", {0, 0, 0, 1, 0.19245, 0}},
        /* An arch of a parabola, drawn up by a weight. */
        {"0 SPLINE 71 2 40 0 40 0 40 0 40 1 40 1 40 1 41 1 41 3 41 1 10 0 20 0 10 1 20 4 10 2 20 0",
         {0, 0, 0, 2, 3, 0}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const shape s = shape_of(load_dxf("", cases[i].entity), NULL);
        expect_box(s, cases[i].box, 0.005);
        CHECK(cases[i].area == 0 || fabs(s.area - cases[i].area) < 1e-4, "%s", cases[i].entity);
    }
}

TEST(blocks_nest_turn_scale_and_repeat)
{
    const rst_model *model =
        load_dxf("0 SECTION 2 BLOCKS 0 BLOCK 2 Inner 10 1 " FACE " 62 0 0 ENDBLK "
                 "0 BLOCK 2 Outer 0 INSERT 2 INNER 62 0 41 2 70 2 44 5 0 ENDBLK 0 ENDSEC ",
                 "0 INSERT 2 Outer 62 31 10 500000.001 50 90");
    expect_box(shape_of(model, NULL), (double[]){499998.001, -2, 0, 500000.001, 5, 3}, 1e-5);
    expect_rgba(first_part(model)->colors[0], 1, 0.521, 0.2122, 1); /* 255, 191, 127 */
}

TEST(layers_are_meshes_with_colours_and_may_be_hidden)
{
    const rst_model *model =
        load_dxf("0 SECTION 2 HEADER 9 $INSUNITS 70 4 0 ENDSEC 0 SECTION 2 TABLES "
                 "0 LAYER 2 Roof 62 5 0 LAYER 2 Off 62 -1 0 ENDSEC ",
                 FACE " 8 Roof " FACE " 8 Off " FACE " 67 1 0 TEXT 1  " FACE " 420 65280");
    CHECK(model->up == RST_MODEL_Z_UP && model->meters_per_unit == 0.001, "conventions");
    CHECK(model->mesh_count == 2 && strcmp(model->meshes[0].name, "Roof") == 0, "layers");
    CHECK(shape_of(model, NULL).primitives == 2, "faces");
    expect_rgba(first_part(model)->colors[0], 0, 0, 1, 1);
    expect_rgba(model->meshes[1].parts->colors[0], 0, 1, 0, 1);
    expect_warning(model, "TEXT entities are left out");
}

TEST(faults_are_named)
{
    expect_warning(load_dxf("", FACE " 0 INSERT 2 Absent"), "is not defined");
    write_file("binary.dxf", "AutoCAD Binary DXF\r\n\x1a\0\0\0SECTION", 31);
    expect_refusal("binary.dxf", NULL, RST_ERR_UNSUPPORTED, "save it as text");
    write_dxf("", "0 3DSOLID");
    expect_refusal("drawing", NULL, RST_ERR_FORMAT, "3DSOLID");
    write_dxf("0 SECTION 2 BLOCKS 0 BLOCK 2 A 0 INSERT 2 A 0 ENDBLK 0 ENDSEC ", "0 INSERT 2 A");
    expect_refusal("drawing", NULL, RST_ERR_FORMAT, "inside itself");
    expect_text_refusal("0\r\nSECTION\r\n2\r\nENTITIES\r\n0\r\nLINE\r\n11\r\n1\r\n", RST_ERR_FORMAT,
                        "truncated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(every_entity_lies_where_it_should),
        FORMAT_TEST(blocks_nest_turn_scale_and_repeat),
        FORMAT_TEST(layers_are_meshes_with_colours_and_may_be_hidden),
        FORMAT_TEST(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
