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
    const char *xml = "<model unit='inch'><resources><object id='2' name='plate'>" PLAIN "</object>"
                      "<object id='1'><components><component objectid='2'/>"
                      "<component objectid='2' transform='0 1 0 -1 0 0 0 0 1 0 0 5'/>"
                      "</components></object></resources><build>"
                      "<item objectid='1' transform='2 0 0 0 2 0 0 0 2 10 0 0'/></build></model>";
    const rst_model *model = load(package(xml), NULL);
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

/* A rectangle whose corners have the properties 0 to 3 of group 9. */
static const rst_model_mesh *square_with(const char *resources)
{
    char xml[4096];
    snprintf(xml, sizeof xml,
             "<model><resources><basematerials id='2'>"
             "<base displaycolor='#0000FF'/><base displaycolor='#FF0000'/></basematerials>"
             "<texture2d id='3' path='t.png' filter='nearest'/>"
             "<texture2d id='4' path='t.png' filter='nearest' tilestyleu='none'/>"
             "<texture2dgroup id='5' texid='3'><tex2coord u='0' v='0'/><tex2coord u='1' v='0'/>"
             "<tex2coord u='1' v='1'/><tex2coord u='0' v='1'/></texture2dgroup>"
             "<texture2dgroup id='6' texid='4'><tex2coord u='0' v='0'/><tex2coord u='2' v='0'/>"
             "<tex2coord u='2' v='1'/><tex2coord u='0' v='1'/></texture2dgroup>"
             "<colorgroup id='7'><color color='#FFFF00'/><color color='#00FF0080'/>"
             "<color color='#000000'/></colorgroup>"
             "%s<object id='1' pid='9'>" MESH(
                 "<triangle v1='0' v2='1' v3='2' p1='0' p2='1' p3='2'/><triangle v1='0' v2='2' "
                 "v3='3' p1='0' p2='2' p3='3'/>") "</object>" BUILD,
             resources);
    write_pixels("t.png", (uint8_t[]){255, 0, 255, 255, 255, 255, 255, 0},
                 2); /* magenta, then clear */
    write_zip("a.3mf", (const char *[]){"3D/3dmodel.model", xml, "t.png", "@t.png", NULL});
    return load("a.3mf", NULL)->meshes;
}

#define MULTI(header, a, b, c, d)                                                     \
    "<multiproperties id='9' " header "><multi pindices='" a "'/><multi pindices='" b \
    "'/><multi pindices='" c "'/><multi pindices='" d "'/></multiproperties>"
#define FOUR(text) text text text text

TEST(layers_and_composites_blend_as_the_specification_says)
{
    static const struct {
        const char *resources;
        uint32_t colors[4]; /* in the middles of four columns */
    } cases[] = {
        {MULTI("pids='2 7'", "0 1", "0 1", "0 1", "0 1"), {0x00bcbb, 0x00bcbb, 0x00bcbb, 0x00bcbb}},
        {MULTI("pids='2 7'", "1", "1", "1", "1"), {0xffff00, 0xffff00, 0xffff00, 0xffff00}},
        {MULTI("pids='2 5'", "0 0", "0 1", "0 2", "0 3"), {0xff00ff, 0xff00ff, 0x0000ff, 0x0000ff}},
        {MULTI("pids='7 5' blendmethods='multiply'", "0 0", "0 1", "0 2", "0 3"),
         {0xff0000, 0xff0000, 0xffff00, 0xffff00}},
        {MULTI("pids='2 6'", "1 0", "1 1", "1 2", "1 3"), {0xff00ff, 0xff0000, 0xff0000, 0xff0000}},
        {MULTI("pids='2 5 6'", "1 1 0", "1 0 1", "1 3 2", "1 2 3"),
         {0xff00ff, 0xff0000, 0xff00ff, 0xff00ff}},
        {MULTI("pids='7 5'", "2 0", "0 1", "0 2", "2 3"), {0xff00ff, 0xff00ff, 0xcfcf00, 0xf0f000}},
        {MULTI("pids='2 7 5' blendmethods='mix multiply'", "0 0 0", "0 0 1", "0 0 2", "0 0 3"),
         {0xff0000, 0xff0000, 0x0000ff, 0x0000ff}},
        {"<compositematerials id='9' matid='2' matindices='1 0'>" FOUR(
             "<composite values='0.1 0.3'/>") "</compositematerials>",
         {0x8900e1, 0x8900e1, 0x8900e1, 0x8900e1}},
        {"<compositematerials id='9' matid='2' matindices='1 0'>" FOUR(
             "<composite values='0'/>") "</compositematerials>",
         {0xbc00bc, 0xbc00bc, 0xbc00bc, 0xbc00bc}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const rst_model_mesh *mesh = square_with(cases[i].resources);
        for (int k = 0; k < 4; k++) {
            expect_color(color_at(mesh, 0.25f + 0.5f * (float)k, 0.5f), cases[i].colors[k],
                         cases[i].resources);
        }
    }
    const rst_model_material *metal =
        square_with("<pbmetallicdisplayproperties id='8'><pbmetallic metallicness='1' "
                    "roughness='0.25'/></pbmetallicdisplayproperties>"
                    "<basematerials id='9' displaypropertiesid='8'>" FOUR(
                        "<base displaycolor='#C0C0C0'/>") "</basematerials>")
            ->parts->material;
    CHECK(metal->metallic == 1 && metal->roughness == 0.25f, "display properties");
}

static shape lattice(const char *attributes, const char *content)
{
    char xml[2048];
    snprintf(xml, sizeof xml,
             "<model><resources><object id='2'>"
             "<vertex x='-9' y='-9' z='4'/><vertex x='9' y='-9' z='4'/>"
             "<vertex x='0' y='9' z='4'/><vertex x='0' y='0' z='-99'/>"
             "<triangle v1='0' v2='1' v3='2'/><triangle v1='1' v2='0' v3='3'/>"
             "<triangle v1='2' v2='1' v3='3'/><triangle v1='0' v2='2' v3='3'/></object>"
             "<object id='1'><vertex x='0' y='0' z='0'/><vertex x='0' y='0' z='10'/>"
             "<b:beamlattice radius='1' %s>%s</b:beamlattice></object>" BUILD,
             attributes, content);
    return shape_of(load(package(xml), NULL), NULL);
}

TEST(beams_have_their_radii_caps_balls_and_clipping)
{
    const char *beam = "<b:beam v1='0' v2='1'/>";
    CHECK(fabs(lattice("cap='butt'", beam).volume / (10 * M_PI) - 1) < 0.02, "cylinder");
    CHECK(fabs(lattice("cap='hemisphere'", beam).volume / (10 * M_PI + 4 * M_PI / 3) - 1) < 0.02,
          "capsule");
    shape s = lattice("", "<b:beam v1='0' v2='1' r1='2' r2='1' cap1='butt' cap2='butt'/>");
    CHECK(fabs(s.volume / (70 * M_PI / 3) - 1) < 0.02 && s.center[2] < 5, "cone");
    s = lattice("", beam);
    CHECK(near(s.low[2], -1) && near(s.high[2], 11), "spheres");
    s = lattice("cap='butt' b2:ballmode='mixed' b2:ballradius='3'",
                "<b:beam v1='0' v2='1'/><b2:ball vindex='1'/>");
    CHECK(near(s.low[2], 0) && near(s.high[2], 13), "one ball");
    s = lattice("clippingmode='inside' clippingmesh='2'", beam);
    CHECK(near(s.low[2], -1) && near(s.high[2], 4), "inside");
    s = lattice("clippingmode='outside' clippingmesh='2'", beam);
    CHECK(near(s.low[2], 4) && near(s.high[2], 11), "outside");
}

TEST(only_3mf_s_own_elements_count)
{
    static const char *const foreign[] = {
        "<!-- " FOUR("<vertex x='9' y='9' z='9'/>") " -->",
        "<![CDATA[" FOUR("<vertex x='9' y='9' z='9'/>") "]]>",
        FOUR("<x:vertex x='9' y='9' z='9'/>"),
        "<x:notes>" FOUR("<vertex x='9' y='9' z='9'/>") "</x:notes>",
        "<notes xmlns='urn:other'>" FOUR("<vertex x='9' y='9' z='9'/>") "</notes>",
    };
    for (size_t i = 0; i < COUNT(foreign); i++) {
        char xml[2048];
        snprintf(
            xml, sizeof xml,
            "<model xmlns:x='urn:other'><resources><object id='1'>%s" PLAIN "</object></resources>"
            "<build><item objectid='1' x:transform='2 0 0 0 2 0 0 0 2 0 0 0'/></build></model>",
            foreign[i]);
        CHECK(shape_of(load(package(xml), NULL), NULL).area == 2, "%s", foreign[i]);
    }
}

TEST(a_long_document_is_read_whole_and_faults_name_their_line)
{
    enum {
        STRIPS = 24000
    };
    static char xml[STRIPS * 200];
    char *end = xml + sprintf(xml, "<model><resources><object id='1'>\n");
    for (int i = 0; i < STRIPS; i++) {
        end += sprintf(end,
                       i % 1000 ? " <vertex x=\"%d\" y=\"0\" z=\"0\"/>\n"
                                : "<vertex z='&#48;' y = '0' x='%d'></vertex>\n",
                       i);
        end += sprintf(end, "<vertex x=\"%d\" y=\"2\" z=\"0\" />\r\n", i);
    }
    for (int i = 0; i + 1 < STRIPS; i++) {
        end += sprintf(end, "<triangle v1=\"%d\" v2=\"%d\" v3=\"%d\"/>\n", 2 * i, 2 * i + 2,
                       2 * i + 1);
    }
    sprintf(end, "</object>" BUILD);
    CHECK(shape_of(load(package(xml), NULL), NULL).area == STRIPS - 1, "area");
    sprintf(end, "<triangle v1=\"0\" v2=\"48000\" v3=\"1\"/></object>" BUILD);
    expect_refusal(package(xml), NULL, RST_ERR_FORMAT, "line 72001: \"v2\"");
    sprintf(end, "</mesh>");
    expect_refusal(package(xml), NULL, RST_ERR_FORMAT, "line 72001: mismatched");
}

#define DISPLAYED(color)                                                               \
    "<basematerials id='9' displaypropertiesid='8'>" FOUR("<base displaycolor='" color \
                                                          "'/>") "</basematerials>"

TEST(translucent_and_specular_display_properties_are_read)
{
    const rst_model_material *m =
        square_with("<translucentdisplayproperties id='8'>"
                    "<translucent refractiveindex='1.25 1.25 1.25' roughness='0.5'/>"
                    "</translucentdisplayproperties>" DISPLAYED("#FFFFFF"))
            ->parts->material;
    CHECK(m->transmission == 1 && m->ior == 1.25f && m->roughness == 0.5f, "ior %g", m->ior);
    m = square_with("<pbspeculardisplayproperties id='8'>"
                    "<pbspecular specularcolor='#FF8000' glossiness='0.75'/>"
                    "</pbspeculardisplayproperties>" DISPLAYED("#000000"))
            ->parts->material;
    CHECK(m->metallic > 0.99f && m->roughness == 0.25f, "metallic %g", m->metallic);
    expect_color((rst_vec3){m->base_color.x, m->base_color.y, m->base_color.z}, 0xff8000, "metal");
}

TEST(missing_resources_only_warn_and_too_many_layers_are_refused)
{
    const char *xml = "<model><resources><texture2dgroup id='8' texid='7'><tex2coord u='0' v='0'/>"
                      "</texture2dgroup><object id='1' pid='8' pindex='0'>" PLAIN "</object>" BUILD;
    expect_warning(load(package(xml), NULL), "texture 7 is not defined");
    xml = "<model><resources><object id='1'><vertex x='0' y='0' z='0'/><vertex x='0' y='0' z='1'/>"
          "<b:beamlattice radius='1' clippingmode='inside' clippingmesh='5'>"
          "<b:beam v1='0' v2='1'/></b:beamlattice></object>" BUILD;
    expect_warning(load(package(xml), NULL), "no mesh to be clipped by");
    expect_refusal(
        package("<model><multiproperties id='9' pids='" FOUR(FOUR(FOUR("1 "))) "'/></model>"), NULL,
        RST_ERR_LIMIT, "layers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(components_are_placed_and_units_are_known),
        FORMAT_TEST(folders_may_be_parted_by_backslashes),
        FORMAT_TEST(colors_and_textures_reach_the_triangles),
        FORMAT_TEST(a_slicer_s_modifiers_are_left_out),
        FORMAT_TEST(faults_and_bombs_are_refused),
        FORMAT_TEST(layers_and_composites_blend_as_the_specification_says),
        FORMAT_TEST(beams_have_their_radii_caps_balls_and_clipping),
        FORMAT_TEST(only_3mf_s_own_elements_count),
        FORMAT_TEST(a_long_document_is_read_whole_and_faults_name_their_line),
        FORMAT_TEST(translucent_and_specular_display_properties_are_read),
        FORMAT_TEST(missing_resources_only_warn_and_too_many_layers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
