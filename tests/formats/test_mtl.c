/* MTL in the dialects of the programs that write it. */
#include "formats/models.h"

#define BLENDER "# Blender 4.1.0 MTL File: 'None'\n"
#define PLAIN "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.5\n"
#define COLORED "v 0 0 0 0 1 0\nv 1 0 0 0 1 0\nv 0 1 0 0 1 0\nvt 0.5 0.5\n"

static const rst_model *with_library(const char *library, const char *obj)
{
    char text[1024];
    snprintf(text, sizeof text, "mtllib a.mtl #colours\n%s", obj);
    write_text("a.mtl", library);
    write_pixels("grey.png", (uint8_t[]){188, 188, 188, 255}, 1);
    return load_text(text);
}

static const rst_model_material *material_of(const char *library)
{
    const rst_model *model = with_library(library, PLAIN "usemtl a #first\nf 1/1 2/1 3/1\n");
    CHECK(!model->warning_count, "%s", model->warnings[0]);
    return first_part(model)->material;
}

TEST(a_surface_has_the_color_that_its_author_saw)
{
    static const struct {
        const char *library, *obj;
        uint32_t color;
    } cases[] = {
        {"newmtl a\nKd 1 0.5 0.2", PLAIN "usemtl a\nf 1 2 3", 0xff8033},
        {"newmtl a\nKd 255 128 51", PLAIN "usemtl a\nf 1 2 3", 0xff8033},
        {BLENDER "newmtl a\nKd 1 0.5 0.2", PLAIN "usemtl a\nf 1 2 3", 0xffbc7c},
        {"newmtl a\nKd 1 0.5 0.2\nPr 1", PLAIN "usemtl a\nf 1 2 3", 0xffbc7c},
        {"newmtl a\nKd 1 0.215861 0.033105", PLAIN "usemtl a\nf 1 2 3", 0xff8033},
        {"newmtl a\nKd 1 0 0\nmap_Kd grey.png #diffuse", PLAIN "usemtl a\nf 1/1 2/1 3/1", 0xbc0000},
        {"# Exported from SketchUp\nnewmtl a\nKd 1 0 0\nmap_Kd grey.png",
         PLAIN "usemtl a\nf 1/1 2/1 3/1", 0xbcbcbc},
        {"newmtl a\nKd 0.69 0.64 0.61\nmap_Kd grey.png", PLAIN "usemtl a\nf 1/1 2/1 3/1", 0xbcbcbc},
        {BLENDER "newmtl a\nKd 1 0 0\nmap_Kd grey.png", PLAIN "usemtl a\nf 1 2 3", 0xff0000},
        {"newmtl a\nKd 1 0 0\nmap_Ka grey.png", PLAIN "usemtl a\nf 1/1 2/1 3/1", 0xff0000},
        {"newmtl a\nKd 0 0 0", COLORED "usemtl a\nf 1 2 3", 0x00ff00},
        {"newmtl a\nKd 0.7 0.7 0.7", COLORED "usemtl a\nf 1 2 3", 0x00ff00},
        {"newmtl a\nKd 1 0 0", COLORED PLAIN "usemtl a\nf 4 5 6", 0xff0000},
        {"newmtl a\nKd 0 0 0\nKa 0 0 1", PLAIN "usemtl a\nf 1 2 3", 0x0000ff},
        {"newmtl a\nKd 0 0 0\nKa 1 1 1\nKs 0.5 0.5 0.5", PLAIN "usemtl a\nf 1 2 3", 0x000000},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const rst_model *model = with_library(cases[i].library, cases[i].obj);
        CHECK(!model->warning_count, "%s", model->warnings[0]);
        expect_color(color_at(model->meshes, 0.25f, 0.25f), cases[i].color, cases[i].library);
    }
}

TEST(an_empty_library_gets_a_warning)
{
    expect_warning(with_library("", PLAIN "usemtl a\nf 1 2 3"), "not defined");
}

TEST(alpha_counts_only_where_a_map_has_some)
{
    write_pixels("cut.png", (uint8_t[]){9, 9, 9, 255, 9, 9, 9, 0}, 2);
    write_pixels("unused.png", (uint8_t[]){9, 9, 9, 0}, 1);
    const rst_model_material *m = material_of("newmtl a\nmap_Kd cut.png");
    CHECK(m->alpha_mode == RST_ALPHA_BLEND && decode(m->maps->image)[3] == 255 &&
              decode(m->maps->image)[7] == 0,
          "cut out");
    CHECK(material_of("newmtl a\nmap_Kd grey.png")->alpha_mode == RST_ALPHA_OPAQUE, "solid");
    CHECK(material_of("newmtl a\nmap_Kd unused.png")->alpha_mode == RST_ALPHA_OPAQUE, "unused");
    CHECK(material_of(BLENDER "newmtl a\nmap_Kd cut.png")->alpha_mode == RST_ALPHA_OPAQUE,
          "not linked");
}

TEST(zero_opacity_counts_only_if_another_material_is_opaque)
{
    static const struct {
        const char *library;
        size_t triangles;
    } cases[] = {
        {"newmtl a\nd 1\nnewmtl b\nd 0", 1},   {"newmtl a\nTr 0\nnewmtl b\nTr 1", 1},
        {"newmtl a\nd 0\nnewmtl b\nd 0", 2},   {"newmtl a\nd 0.5\nnewmtl b\nd 0", 2},
        {"newmtl a\nTr 1\nnewmtl b\nTr 1", 2}, {"newmtl a\nnewmtl b\nTr 1", 2},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const rst_model *model =
            with_library(cases[i].library, PLAIN "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3");
        CHECK(shape_of(model, NULL).primitives == cases[i].triangles &&
                  model->materials[model->material_count - 1].base_color.w > 0,
              "%s", cases[i].library);
    }
}

TEST(metal_and_glass_are_told_from_exporters_defaults)
{
    static const struct {
        const char *library;
        float metallic, transmission, specular, alpha;
    } cases[] = {
        {"newmtl a\nillum 5\nKd 0 0 0\nKs 0.95 0.95 0.95", 1, 0, 1, 1},
        {"newmtl a\nillum 2\nKd 0 0 0\nKs 1 0.8 0.3", 1, 0, 1, 1},
        {"newmtl a\nillum 2\nKd 0.2 0.2 0.2\nKs 1 1 1\nTf 1 1 1\nNi 1.5", 0, 0, 1, 1},
        {"newmtl a\nKs 0 0 0", 0, 0, 0, 1},
        {"newmtl a\nillum 1\nKs 1 1 1", 0, 0, 0, 1},
        {"newmtl a\nillum 6\nKd 0 0 0\nTf 0.2 1 0.2", 0, 1, 1, 1},
        {"newmtl a\nillum 7\nKd 0.8 0.8 0.8\nNi 1", 0, 0, 1, 1},
        {"newmtl a\nillum 4\nKd 0 0 0\nTf 1 1 1\nNi 1.00", 0, 0, 1, 1},
        {"newmtl a\nillum 4\nKd 1 0 0\nTf 0.25 0.25 0.25\nNi 1.00", 0, 0, 1, 0.25f},
        {BLENDER "newmtl a\nillum 2\nKa 1 1 1\nKs 0.25 0.25 0.25", 0, 0, 0.5f, 1},
        {BLENDER "newmtl a\nillum 6\nKa 0.5 0.5 0.5\nd 0.5", 0.5f, 0, 1, 0.5f},
        {BLENDER "newmtl a\nPm 0\nTf 0.75 0.75 0.75", 0, 0.75f, 1, 1},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const rst_model_material *m = material_of(cases[i].library);
        CHECK(fabsf(m->metallic - cases[i].metallic) < 0.01f &&
                  m->transmission == cases[i].transmission && m->specular == cases[i].specular &&
                  m->base_color.w == cases[i].alpha,
              "%s", cases[i].library);
    }
    const rst_model_material *m =
        material_of(BLENDER "newmtl a\nmap_Ns grey.png\nmap_refl grey.png");
    CHECK(m->metallic == 1 && decode(m->maps[RST_MAP_METALLIC_ROUGHNESS].image)[2] == 188, "maps");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(a_surface_has_the_color_that_its_author_saw),
        FORMAT_TEST(an_empty_library_gets_a_warning),
        FORMAT_TEST(alpha_counts_only_where_a_map_has_some),
        FORMAT_TEST(zero_opacity_counts_only_if_another_material_is_opaque),
        FORMAT_TEST(metal_and_glass_are_told_from_exporters_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
