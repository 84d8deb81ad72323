#include "formats/checks.h"

#include <dlfcn.h>
#include <sys/stat.h>

static void write_textures(void)
{
    write_pixels("paint.png", (uint8_t[]){10, 20, 30, 255, 40, 50, 60, 255}, 2);
    write_pixels("mask.png", (uint8_t[]){0, 0, 0, 255, 255, 255, 255, 255}, 2);
}

static shape shape_at(const rst_model *model, float time)
{
    CHECK(model->animation_count == 1, "%zu animations", model->animation_count);
    return shape_of(model, &(rst_pose_desc){.animation = model->animations, .time = time});
}

TEST(collada_keeps_units_names_textures_and_skins)
{
    copy_sample(SAMPLES "arm.dae", "arm.dae");
    write_textures();
    const rst_model *model = load("arm.dae", NULL);
    assert_string_equal(model->format, "Collada");
    CHECK(model->up == RST_MODEL_Z_UP && model->meters_per_unit == 0.0254, "conventions");
    CHECK(has_node(model, "Arm") && has_node(model, "Tip") && !model->warning_count, "names");
    EXPECT_BOX(model, 0, 0, 0, 2, 0, 2);
    expect_box(shape_at(model, 1), (double[]){0, 0, 0, 2, 0, 3.5}, 1e-4);
    assert_string_equal(model->animations->name, "Rise");

    const rst_model_part *part = first_part(model);
    CHECK(part->vertex_count == 4, "%zu vertices: they were not welded", part->vertex_count);
    for (size_t i = 0; i < 4; i++) {
        CHECK(part->uvs[0][i].y == 1 - part->positions[i].z / 2, "v must run downwards");
    }
    const rst_model_material *material = part->material;
    assert_string_equal(material->name, "Paint");
    expect_rgba(material->base_color, 1, 1, 1, 1);
    CHECK(near(material->emissive.x, 0.214041) && near(material->roughness, 0.5), "factors");
    CHECK(material->alpha_mode == RST_ALPHA_BLEND && material->metallic == 0, "modes");
    assert_memory_equal(decode(material->maps[RST_MAP_BASE_COLOR].image),
                        ((uint8_t[]){10, 20, 30, 0, 40, 50, 60, 255}), 8);
}

/* Writes a sample, with a piece of its text replaced, as "changed". */
static void write_changed(const char *path, const char *from, const char *to)
{
    const rst_bytes file = read_file(path);
    const char *text = (const char *)file.data, *at = memmem(text, file.size, from, strlen(from));
    CHECK(at, "%s is not in %s", from, path);
    char changed[16384];
    const char *rest = at + strlen(from);
    snprintf(changed, sizeof changed, "%.*s%s%.*s", (int)(at - text), text, to,
             (int)(text + file.size - rest), rest);
    write_text("changed", changed);
}

static const rst_model *load_changed(const char *path, const char *from, const char *to)
{
    write_changed(path, from, to);
    return load("changed", NULL);
}

TEST(joints_of_one_name_are_told_apart)
{
    const rst_model *model = load_changed(SAMPLES "arm.dae", "name=\"Tip\"", "name=\"Base\"");
    expect_box(shape_at(model, 2), (double[]){0, 0, 0, 2, 0, 5}, 1e-4);
}

TEST(other_up_axes_are_turned_upright)
{
    const rst_model *model = load_changed(SAMPLES "arm.dae", "Z_UP", "X_UP");
    CHECK(model->up == RST_MODEL_Y_UP, "up");
    EXPECT_BOX(model, 0, 0, 0, 0, 2, 2);
}

TEST(fbx_keeps_units_names_materials_and_blend_shapes)
{
    const rst_model *model = load(SAMPLES "flag.fbx", NULL);
    assert_string_equal(model->format, "FBX");
    CHECK(model->up == RST_MODEL_Z_UP && model->meters_per_unit == 1, "conventions");
    CHECK(has_node(model, "Flag"), "names");
    EXPECT_BOX(model, 1, 0, 0, 3, 0, 2);
    expect_box(shape_at(model, 0.5f), (double[]){1, 0, 0, 3, 0, 4}, 1e-3);
    assert_string_equal(model->animations->name, "Wave");
    assert_string_equal(first_part(model)->material->name, "Dye");
    expect_rgba(first_part(model)->material->base_color, 1, LINEAR_HALF, 0, 0.25);
    EXPECT_BOX(load_changed(SAMPLES "flag.fbx", "; FBX", "\xef\xbb\xbf; FBX"), 1, 0, 0, 3, 0, 2);
}

TEST(blenders_colours_are_linear)
{
    const rst_model *model = load_changed(SAMPLES "flag.fbx", "FBXVersion: 7400",
                                          "FBXVersion: 7400\nCreator: \"Blender\"");
    expect_rgba(first_part(model)->material->base_color, 1, 0.5, 0, 0.25);
}

static uint8_t *put_chunk(uint8_t *at, uint16_t id, uint32_t size, const void *head, size_t length)
{
    memcpy(at, &id, 2);
    memcpy(at + 2, &size, 4);
    memcpy(at + 6, head, length);
    return at + 6 + length;
}

TEST(a_3ds_file_is_known_by_its_size)
{
    uint8_t file[86], vertices[38] = {3};
    memcpy(vertices + 2, (float[]){0, 0, 0, 1, 0, 0, 0, 2, 3}, 36);
    uint8_t *at = put_chunk(put_chunk(file, 0x4d4d, 86, "", 0), 0x3d3d, 80, "", 0);
    at = put_chunk(put_chunk(at, 0x4000, 74, "A", 2), 0x4100, 66, "", 0);
    at = put_chunk(at, 0x4110, 44, vertices, sizeof vertices);
    put_chunk(at, 0x4120, 16, (uint16_t[]){1, 0, 1, 2, 0}, 10);
    const rst_model *model = load_bytes(file, sizeof file);
    CHECK(strcmp(model->format, "3DS") == 0 && model->up == RST_MODEL_Z_UP, "%s", model->format);
    EXPECT_BOX(model, 0, 0, 0, 1, 2, 3);
}

TEST(textures_obey_the_folder_rule)
{
    write_textures();
    CHECK(mkdir("inner", 0700) == 0, "mkdir");
    write_changed(SAMPLES "arm.dae", "paint.png", "../paint.png");
    copy_sample("changed", "inner/arm.dae");
    expect_warning(load("inner/arm.dae", NULL), "outside the model's folder");
    CHECK(load("inner/arm.dae", &(rst_load_desc){.root = "."})->image_count == 1, "with a root");
}

TEST(limits_hold_and_a_cut_file_is_refused)
{
    expect_refusal(SAMPLES "flag.fbx", &(rst_load_desc){.limits.triangles = 1}, RST_ERR_LIMIT,
                   "triangles");
    const rst_bytes file = read_file(SAMPLES "arm.dae");
    write_file("cut.dae", file.data, file.size / 2);
    expect_refusal("cut.dae", NULL, RST_ERR_FORMAT, "assimp cannot read it as Collada");
}

TEST(the_programs_memory_is_limited)
{
    if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace")) {
        skip(); /* there the program cannot limit itself */
    }
    write_changed(SAMPLES "arm.dae", "count=\"12\"", "count=\"400000000\"");
    expect_refusal("changed", &(rst_load_desc){.limits.unpacked_bytes = 1 << 20}, RST_ERR_LIMIT,
                   "more memory");
}

TEST(a_model_in_an_archive_finds_its_textures_there)
{
    write_textures();
    write_zip("arm.zae", (const char *[]){"arm.dae", ("@" SAMPLES "arm.dae"), "maps/paint.png",
                                          "@paint.png", "maps/mask.png", "@mask.png", NULL});
    CHECK(remove("paint.png") == 0 && !load("arm.zae", NULL)->warning_count, "warnings");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(collada_keeps_units_names_textures_and_skins),
        FORMAT_TEST(joints_of_one_name_are_told_apart),
        FORMAT_TEST(other_up_axes_are_turned_upright),
        FORMAT_TEST(fbx_keeps_units_names_materials_and_blend_shapes),
        FORMAT_TEST(blenders_colours_are_linear),
        FORMAT_TEST(a_3ds_file_is_known_by_its_size),
        FORMAT_TEST(textures_obey_the_folder_rule),
        FORMAT_TEST(limits_hold_and_a_cut_file_is_refused),
        FORMAT_TEST(the_programs_memory_is_limited),
        FORMAT_TEST(a_model_in_an_archive_finds_its_textures_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
