#include "formats/checks.h"

#define VERTEX(x, y, z) \
    "<vertex><coordinates><x>" #x "</x><y> " #y " </y><z>" #z "</z></coordinates></vertex>"
#define VERTICES \
    "<vertices>" VERTEX(0, 0, 0) VERTEX(1, 0, 0) VERTEX(0, 2, 0) VERTEX(0, 0, 3) "</vertices>"
#define CORNERS(a, b, c) "<v1>" #a "</v1><v2>" #b "</v2><v3>" #c "</v3>"
#define TRIANGLE(a, b, c) "<triangle>" CORNERS(a, b, c) "</triangle>"
#define COLOR(r, g, b) "<color><r>" #r "</r><g>" #g "</g><b>" #b "</b></color>"

TEST(every_volume_is_read_with_its_colours)
{
    /* clang-format off */
    const rst_model *model = load_text(
        "<amf unit='inch'><object id='1'><metadata type='name'>Wedge</metadata><mesh>" VERTICES
            "<volume materialid='5'>" TRIANGLE(0, 1, 2) "</volume>"
            "<volume materialid='5'>" COLOR(0, 0, 1) TRIANGLE(0, 1, 3)
                "<triangle>" COLOR(0, 1, 0) CORNERS(0, 2, 3) "</triangle>"
            "</volume>"
        "</mesh></object>"
        "<material id='5'>" COLOR(1, 0.5, 0) "</material></amf>");
    /* clang-format on */
    CHECK(model->up == RST_MODEL_Z_UP && model->meters_per_unit == 0.0254, "conventions");
    CHECK(model->mesh_count == 2 && has_node(model, "Wedge"), "two volumes");
    CHECK(near(shape_of(model, NULL).area, 1 + 1.5 + 3), "area");
    expect_rgba(first_part(model)->material->base_color, 1, LINEAR_HALF, 0, 1);
    const rst_model_part *second = model->meshes[1].parts;
    expect_rgba(second->material->base_color, 1, 1, 1, 1);
    expect_rgba(second->colors[0], 0, 0, 1, 1);
    expect_rgba(second->colors[second->vertex_count - 1], 0, 1, 0, 1);
}

#define OBJECT \
    "<object id='1'><mesh>" VERTICES "<volume>" TRIANGLE(1, 2, 3) "</volume></mesh></object>"

TEST(a_constellation_turns_about_x_first_and_then_moves)
{
    const rst_model *model =
        load_text("<amf><constellation id='2'><instance objectid='1'><deltax>10</deltax>"
                  "<rx>90</rx><rz>90</rz></instance></constellation>" OBJECT "</amf>");
    EXPECT_BOX(model, 10, 0, 0, 13, 1, 2);
    CHECK(model->meters_per_unit == 0.001, "millimetres");
}

TEST(faults_are_named)
{
    expect_warning(load_text("<amf><object id='1'><mesh>" VERTICES "<volume><triangle>" CORNERS(
                       1, 2, 3) "<texmap/></triangle></volume></mesh></object></amf>"),
                   "textures are left out");
    expect_text_refusal("<amf>" OBJECT, RST_ERR_FORMAT, "truncated");
    expect_text_refusal("<amf><object><mesh>" VERTICES "<volume>" TRIANGLE(1, 2, 4), RST_ERR_FORMAT,
                        "vertex 4 of 4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(every_volume_is_read_with_its_colours),
        FORMAT_TEST(a_constellation_turns_about_x_first_and_then_moves),
        FORMAT_TEST(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
