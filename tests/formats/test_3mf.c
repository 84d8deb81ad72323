#include "formats/models.h"

#define MESH(triangles)                                                                     \
    "<mesh><vertices><vertex x='0' y='0' z='0'/><vertex x=' 2' y='0' z='0'/><vertex x='2' " \
    "y='1e0' z='0'/>"                                                                       \
    "<vertex x='0' y='1' z='0'/></vertices><triangles>" triangles "</triangles></mesh>"
#define PLAIN MESH("<triangle v1='0' v2='1' v3='2'/><triangle v1='0' v2='2' v3='3'/>")
#define BUILD "</resources><build><item objectid='1'/></build></model>"

static const char *package(const char *xml)
{
    write_zip("a.3mf", (const char *[]){"3D/3dmodel.model", xml, NULL});
    return "a.3mf";
}

TEST(components_are_placed_and_units_are_known)
{
    const rst_model *model =
        load(package("<model unit='inch'><resources><object id='2' name='plate'>" PLAIN
                     "</object><object id='1'><components>"
                     "<component objectid='2'/><component objectid='2' transform='0 1 0 -1 0 0 0 0 "
                     "1 0 0 5'/></components></object>"
                     "</resources><build><item objectid='1' transform='2 0 0 0 2 0 0 0 2 10 0 "
                     "0'/></build></model>"),
             NULL);
    shape s = shape_of(model, NULL);
    CHECK(s.area == 16 && s.low[0] == 8 && s.high[0] == 14 && s.high[1] == 4 && s.high[2] == 10,
          "%g", s.area);
    CHECK(model->meters_per_unit == 0.0254 && model->up == RST_MODEL_Z_UP && model->mesh_count == 1,
          "model");
}

TEST(folders_may_be_parted_by_backslashes)
{
    write_zip("a.3mf",
              (const char *[]){"3D\\3dmodel.model",
                               "<model><resources><object id='1'>" PLAIN "</object>" BUILD, NULL});
    CHECK(shape_of(load("a.3mf", NULL), NULL).area == 2, "area");
}

TEST(colors_and_textures_reach_the_triangles)
{
    write_pixels("t.png", (uint8_t[]){1, 2, 3, 255}, 1);
    write_zip(
        "a.3mf",
        (const char *[]){
            "_rels/.rels",
            "<Relationships><Relationship Target='/My%20Model.xml' "
            "Type='x/3dmodel'/></Relationships>",
            "3D/t.png", "@t.png", "my model.xml",
            "<model><resources><basematerials id='5'><base displaycolor='#FF8000'/></basematerials>"
            "<m:colorgroup id='6'><m:color color='#000000'/><m:color "
            "color='#0000ff00'/></m:colorgroup>"
            "<m:texture2d id='7' path='/3D/t.png' tilestyleu='mirror'/>"
            "<m:texture2dgroup id='8' texid='7'><m:tex2coord u='0.5' v='0.25'/></m:texture2dgroup>"
            "<object id='1' pid='5' pindex='0'>" MESH(
                "<triangle v1='0' v2='1' v3='2' pid='8' p1='0'/><triangle v1='0' v2='1' v3='3'/>"
                "<triangle v1='0' v2='2' v3='3' pid='6' p1='0' p2='1' p3='0'/>") "</object>" BUILD,
            NULL});
    const rst_model_mesh *mesh = load("a.3mf", NULL)->meshes;
    const rst_model_part *parts = mesh->parts;
    CHECK(mesh->part_count == 2 && near(parts[1].colors[0].y, 0.2158605), "base material");
    CHECK(parts[1].colors[3].z == 0 && parts[1].colors[4].z == 1 && parts[1].colors[4].w == 1,
          "colours");
    const rst_model_map *map = &parts[0].material->maps[RST_MAP_BASE_COLOR];
    CHECK(parts[0].uvs[0][2].y == 0.75f && decode(map->image)[2] == 3 &&
              map->sampler.wrap_u == RST_MODEL_MIRROR,
          "texture");
}

TEST(a_slicer_s_modifiers_are_left_out)
{
    write_zip("a.3mf",
              (const char *[]){
                  "3D/3dmodel.model",
                  "<model><resources><object id='1'>" PLAIN
                  "</object><object id='2' type='other'>" PLAIN "</object>"
                  "</resources><build><item objectid='1'/><item objectid='2'/></build></model>",
                  "Metadata/Slic3r_PE_model.config",
                  "<config><object id='1'><volume firstid='0' lastid='0'><metadata "
                  "key='volume_type' value='ModelPart'/></volume>"
                  "<volume firstid='1' lastid='1'><metadata key='volume_type' "
                  "value='SupportBlocker'/></volume></object></config>",
                  NULL});
    CHECK(shape_of(load("a.3mf", NULL), NULL).primitives == 1, "triangles");
}

TEST(faults_and_bombs_are_refused)
{
    expect_refusal(package("<model><resources>\n<object id='1'>" MESH(
                       "<triangle v1='0' v2='1' v3='4'/>") "</object>" BUILD),
                   NULL, RST_ERR_FORMAT, "3dmodel.model, line 2: \"v3\"");
    expect_refusal(
        package("<model><resources><object id='1'><component objectid='1'/></object>" BUILD), NULL,
        RST_ERR_FORMAT, "cycle");
    expect_refusal(package("<!DOCTYPE a [<!ENTITY b SYSTEM 'c'>]><model/>"), NULL, RST_ERR_FORMAT,
                   "DOCTYPE");
    expect_refusal(package("<model xmlns:b='x/volumetric/' requiredextensions='b'/>"), NULL,
                   RST_ERR_UNSUPPORTED, "volumetric");
    expect_refusal(AWKWARD "clean.3mf", &(rst_load_desc){.limits.unpacked_bytes = 1000},
                   RST_ERR_LIMIT, "1000 unpacked bytes");

    char xml[16384];
    char *end = xml + sprintf(xml, "<model><resources><object id='80'>" PLAIN "</object>");
    for (int id = 79; id > 0; id--) {
        end += sprintf(
            end, "<object id='%d'><component objectid='%d'/><component objectid='%d'/></object>",
            id, id + 1, id + 1);
    }
    sprintf(end, BUILD);
    expect_refusal(package(xml), NULL, RST_ERR_LIMIT, "triangles");
    expect_refusal("a.3mf", &(rst_load_desc){.limits.node_depth = 79}, RST_ERR_LIMIT, "depth");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(components_are_placed_and_units_are_known),
        FORMAT_TEST(folders_may_be_parted_by_backslashes),
        FORMAT_TEST(colors_and_textures_reach_the_triangles),
        FORMAT_TEST(a_slicer_s_modifiers_are_left_out),
        FORMAT_TEST(faults_and_bombs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
