/* 3MF projects of Bambu Studio, OrcaSlicer and PrusaSlicer. */
#include "formats/models.h"

#define SQUARE(id, first, second)                                                                 \
    "<object id='" id "'><mesh><vertices><vertex x='0' y='0' z='0'/><vertex x='4' y='0' "         \
    "z='0'/><vertex x='0' y='4' z='0'/><vertex x='4' y='4' z='0'/></vertices>"                    \
    "<triangles><triangle v1='0' v2='1' v3='2' " first "/><triangle v1='2' v2='1' v3='3' " second \
    "/></triangles></mesh></object>"
#define KEY(key, value) "<metadata key='" key "' value='" value "'/>"
#define ON_PLATE(object, instance) \
    "<model_instance>" KEY("object_id", object) KEY("instance_id", instance) "</model_instance>"

enum {
    RED = 0xff0000,
    GREEN = 0x00ff00,
    BLUE = 0x0000ff,
    YELLOW = 0xffff00
};

static const rst_model *bambu(const char *model, const char *settings)
{
    write_zip("a.3mf",
              (const char *[]){
                  "3D/3dmodel.model", model, "Metadata/model_settings.config", settings,
                  "Metadata/project_settings.config",
                  "{\"filament_colour\": [\"#FF0000\", \"#00FF00FF\", \"#0000FF\", \"#FFFF00\"]}",
                  NULL});
    return load("a.3mf", NULL);
}

TEST(parts_that_share_a_mesh_keep_their_own_roles_and_filaments)
{
    /* clang-format off */
    const rst_model *model = bambu(
        "<model>" SQUARE("1", "", "") "<object id='2'>"
            "<component objectid='1'/><component objectid='1'/>"
            "<component objectid='1'/><component objectid='1'/>"
        "</object><item objectid='2'/></model>",
        "<config><object id='2'>" KEY("name", "lamp") KEY("extruder", "3")
            "<part id='1' subtype='support_blocker'/>"
            "<part id='1' subtype='normal_part'>" KEY("extruder", "2")
                KEY("name", "shade") "</part>"
            "<part id='1' subtype='normal_part'>" KEY("extruder", "0") "</part>"
            "<part id='1' subtype='normal_part'>" KEY("extruder", "9") "</part>"
        "</object></config>");
    /* clang-format on */
    CHECK(model->node_count == 4 && !strcmp(model->nodes[0].name, "lamp") &&
              !strcmp(model->nodes[1].name, "shade"),
          "nodes");
    expect_color(color_at(model->nodes[1].mesh, 1, 1), GREEN, "its own");
    expect_color(color_at(model->nodes[2].mesh, 1, 1), BLUE, "its object's");
    expect_color(color_at(model->nodes[3].mesh, 1, 1), RED, "one that does not exist");
}

TEST(plates_are_scenes)
{
    /* clang-format off */
    const rst_model *model = bambu(
        "<model>" SQUARE("1", "", "")
            "<item objectid='1' transform='1 0 0 0 1 0 0 0 1 30 0 0'/>"
            "<item objectid='1' transform='1 0 0 0 1 0 0 0 1 10 0 0'/>"
            "<item objectid='1' transform='1 0 0 0 1 0 0 0 1 50 0 0'/>"
            "<item objectid='1' printable='0'/>"
        "</model>",
        "<config>"
            "<plate/>"
            "<plate>" ON_PLATE("1", "1") ON_PLATE("1", "3") "</plate>"
            "<plate>" KEY("plater_name", "lid") ON_PLATE("1", "0") "</plate>"
        "</config>");
    /* clang-format on */
    CHECK(model->scene_count == 4 && !strcmp(model->scenes[1].name, "Plate 2") &&
              !strcmp(model->scenes[2].name, "lid"),
          "scenes");
    shape first = shape_of(model, NULL);
    CHECK(first.low[0] == 10 && first.area == 16,
          "the first that is not empty, without what is not printed");
    CHECK(shape_of(model, &(rst_pose_desc){&model->scenes[2]}).low[0] == 30 &&
              shape_of(model, &(rst_pose_desc){&model->scenes[3]}).low[0] == 50,
          "the others");
}

TEST(painted_triangles_are_subdivided)
{
    /* The digits are read from the last: three edges are halved; then come the filaments of the
     * middle child, and of those at corners 2, 1 and 0. */
    const rst_model *model =
        bambu("<model>" SQUARE("1", "paint_color='080C1C3'", "") "</model>", "<config/>");
    expect_color(color_at(model->meshes, 1.5f, 1.5f), YELLOW, "middle");
    expect_color(color_at(model->meshes, 0.5f, 2.5f), BLUE, "third corner");
    expect_color(color_at(model->meshes, 2.5f, 0.5f), GREEN, "second corner");
    expect_color(color_at(model->meshes, 0.5f, 0.5f), RED, "unpainted");
    shape s = shape_of(model, NULL);
    CHECK(s.area == 16 && s.primitives == 6, "the neighbour is split at the same point: %zu",
          s.primitives);

    /* One edge halved, opposite corner 1; and two, beside corner 0. */
    model = bambu("<model>" SQUARE("1", "paint_color='485'", "paint_color='80C1C2'") "</model>",
                  "<config/>");
    expect_color(color_at(model->meshes, 0.2f, 1), GREEN, "second child");
    expect_color(color_at(model->meshes, 0.2f, 3), RED, "first child");
    expect_color(color_at(model->meshes, 1, 3.5f), GREEN, "tip");
    expect_color(color_at(model->meshes, 2.5f, 2), BLUE, "middle");
    expect_color(color_at(model->meshes, 3.8f, 3), YELLOW, "far side");
    expect_warning(bambu("<model>" SQUARE("1", "paint_color='43'", "") "</model>", "<config/>"),
                   "painted");
}

TEST(prusa_s_volumes_have_their_extruders_and_paint)
{
    /* clang-format off */
    write_zip("a.3mf", (const char *[]){
        "3D/3dmodel.model",
        "<model xmlns:slic3rpe='http://schemas.slic3r.org/3mf/2017/06'>"
            SQUARE("1", "", "") SQUARE("2", "slic3rpe:mmu_segmentation='8'", "")
        "</model>",
        "Metadata/Slic3r_PE.config",
        "; generated\n"
        "; extruder_colour = \"\";#00FF00;\"\"\r\n"
        "; filament_colour = #FF0000;#FFFFFF;#0000FF\n",
        "Metadata/Slic3r_PE_model.config",
        "<config><object id='1'>" KEY("extruder", "2")
            "<volume firstid='0' lastid='0'/>"
            "<volume firstid='1' lastid='1'>" KEY("extruder", "3") "</volume>"
        "</object></config>",
        NULL});
    /* clang-format on */
    const rst_model_mesh *meshes = load("a.3mf", NULL)->meshes;
    expect_color(color_at(meshes, 1, 1), GREEN, "the extruder's colour");
    expect_color(color_at(meshes, 3, 3), BLUE, "the filament's");
    expect_color(color_at(meshes + 1, 1, 1), GREEN, "painted");
    expect_color(color_at(meshes + 1, 3, 3), RED, "the first");
}

TEST(damaged_settings_only_warn)
{
    expect_warning(bambu("<model>" SQUARE("1", "", "") "</model>", "<config><object"),
                   "model_settings.config");
}

/* Each edge is halved five times over, and the leaves take two filaments in turn. */
static char *put_paint(char *at, int depth, int *leaves)
{
    for (int child = 0; depth > 0 && child < 4; child++) {
        at = put_paint(at, depth - 1, leaves);
    }
    *at++ = (char)(depth > 0 ? '3' : (*leaves)++ % 2 ? '8' : '4');
    return at;
}

TEST(finely_painted_triangles_share_their_new_vertices_with_a_neighbour)
{
    char code[1400] = "", xml[2048];
    put_paint(code, 5, &(int){0});
    snprintf(xml, sizeof xml, "<model>" SQUARE("1", "paint_color='%s'", "") "</model>", code);
    const shape s = shape_of(bambu(xml, "<config/>"), NULL);
    CHECK(s.area == 16 && s.primitives == 1024 + 32, "%zu triangles, of area %g", s.primitives,
          s.area);
}

TEST(paint_covers_a_plain_colour_but_not_a_gradient)
{
    /* clang-format off */
    const rst_model *model = bambu(
        "<model><colorgroup id='5'><color color='#0000FF'/><color color='#0000FE'/></colorgroup>"
            SQUARE("1", "pid='5' p1='0' paint_color='8'",
                        "pid='5' p1='0' p2='1' p3='0' paint_color='8'")
        "</model>",
        "<config/>");
    /* clang-format on */
    expect_color(color_at(model->meshes, 1, 1), GREEN, "painted");
    expect_color(color_at(model->meshes, 3, 3), BLUE, "the gradient");
}

TEST(parts_are_found_by_id_if_they_are_listed_in_another_order)
{
    /* clang-format off */
    const rst_model *model = bambu(
        "<model>" SQUARE("1", "", "") SQUARE("2", "", "")
            "<object id='3'><component objectid='1'/><component objectid='2'/></object>"
            "<item objectid='3'/></model>",
        "<config><object id='3'>"
            "<part id='2' subtype='normal_part'>" KEY("extruder", "2") "</part>"
            "<part id='7' subtype='negative_part'/>"
            "<part id='1' subtype='normal_part'>" KEY("extruder", "3") "</part>"
        "</object></config>");
    /* clang-format on */
    CHECK(model->node_count == 3, "%zu nodes", model->node_count);
    expect_color(color_at(model->nodes[1].mesh, 1, 1), BLUE, "the first");
    expect_color(color_at(model->nodes[2].mesh, 1, 1), GREEN, "the second");
}

TEST(a_volume_of_all_triangles_stands_for_its_object)
{
    /* clang-format off */
    write_zip("a.3mf", (const char *[]){
        "3D/3dmodel.model",
        "<model>" SQUARE("1", "", "") SQUARE("2", "", "")
            "<item objectid='1'/><item objectid='2'/></model>",
        "Metadata/Slic3r_PE.config", "; filament_colour = #FF0000;#00FF00\n",
        "Metadata/Slic3r_PE_model.config",
        "<config>"
            "<object id='1'><volume firstid='0' lastid='1'>" KEY("extruder", "2")
            "</volume></object>"
            "<object id='2'><volume firstid='0' lastid='1'>" KEY("modifier", "1")
            "</volume></object>"
        "</config>",
        NULL});
    /* clang-format on */
    const rst_model *model = load("a.3mf", NULL);
    CHECK(shape_of(model, NULL).primitives == 2, "the modifier is drawn");
    expect_color(color_at(model->meshes, 1, 1), GREEN, "the volume's extruder");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(parts_that_share_a_mesh_keep_their_own_roles_and_filaments),
        FORMAT_TEST(plates_are_scenes),
        FORMAT_TEST(painted_triangles_are_subdivided),
        FORMAT_TEST(prusa_s_volumes_have_their_extruders_and_paint),
        FORMAT_TEST(damaged_settings_only_warn),
        FORMAT_TEST(finely_painted_triangles_share_their_new_vertices_with_a_neighbour),
        FORMAT_TEST(paint_covers_a_plain_colour_but_not_a_gradient),
        FORMAT_TEST(parts_are_found_by_id_if_they_are_listed_in_another_order),
        FORMAT_TEST(a_volume_of_all_triangles_stands_for_its_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
