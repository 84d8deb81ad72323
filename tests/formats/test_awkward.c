/* The files in tests/data/awkward, beside their well-formed twins: an L-shaped block. */
#include "formats/models.h"

static const double block_volume = 13.5; /* (1 * 3 + 3 * (1.5 + 1) / 2) * 2 */

static shape shape_of_file(const char *name)
{
    char path[1024];
    snprintf(path, sizeof path, AWKWARD "%s", name);
    return shape_of(load(path, NULL), NULL);
}

TEST(every_spelling_of_the_block_gives_the_block)
{
    static const char *const names[] = {"clean.obj",
                                        "clean.ply",
                                        "clean.gltf",
                                        "clean-textured.obj",
                                        "stl-ascii-crlf.stl",
                                        "stl-solid-header.stl",
                                        "stl-solid-header-padded.stl",
                                        "stl-zero-normals.stl",
                                        "stl-count-zero.stl",
                                        "stl-nan-vertex.stl",
                                        "STL-UPPER.STL",
                                        "obj-bom-crlf.obj",
                                        "obj-negative.obj",
                                        "obj-concave.obj",
                                        "obj-stray-vertex.obj",
                                        "obj-vertex-colours.obj",
                                        "obj-missing-mtl.obj",
                                        "ply-big-endian.ply",
                                        "ply-extra-fields.ply",
                                        "gltf-mirrored.gltf",
                                        "gltf-nonuniform.gltf",
                                        "gltf-no-material.gltf",
                                        "glb-no-extension"};
    shape block = shape_of_file("clean.stl");
    CHECK(block.primitives == 20 && near(block.volume, block_volume), "%g", block.volume);
    for (size_t i = 0; i < COUNT(names); i++) {
        expect_same_shape(block, shape_of_file(names[i]), 1e-6, names[i]);
    }
    expect_same_shape(shape_of_file("clean-pair.gltf"), shape_of_file("gltf-two-roots.gltf"), 1e-6,
                      "roots");
    expect_same_shape(shape_of_file("stl-z-up.stl"), shape_of_file("clean.3mf"), 1e-6, "3MF");
    expect_same_shape(shape_of_file("clean.3mf"), shape_of_file("3mf-split-parts.3mf"), 0, "parts");
    CHECK(near(shape_of_file("stl-inside-out.stl").volume, -block_volume), "inside out");
    CHECK(shape_of_file("ply-points.ply").primitives == 1000, "points");
}

TEST(far_and_tiny_models_keep_their_shape)
{
    CHECK(near(shape_of_file("stl-far.stl").volume, block_volume), "far");
    CHECK(near(shape_of_file("stl-tiny.stl").volume * 0x1p90, block_volume), "tiny");
    shape survey = shape_of_file("obj-survey.obj");
    CHECK(near(survey.volume * 512, block_volume), "%g", survey.volume);
    CHECK(fabs(survey.low[2] - 5412345.678) < 1e-6, "%f", survey.low[2]);
}

TEST(textures_are_found_however_they_are_named)
{
    static const char *const paths[] = {
        AWKWARD "obj-backslash.obj",      AWKWARD "obj with spaces.obj",
        AWKWARD "obj-other-mtl-name.obj", AWKWARD "obj-author-path.obj",
        AWKWARD "obj-map-options.obj",    AWKWARD "obj-png16.obj",
        AWKWARD "inner/obj-outside.obj"};
    const rst_model_image *tiles = load(AWKWARD "clean-textured.obj", NULL)->images;
    for (size_t i = 0; i < COUNT(paths); i++) {
        const rst_model *model = load(paths[i], &(rst_load_desc){.root = AWKWARD});
        const rst_model_map *map = &first_part(model)->material->maps[RST_MAP_BASE_COLOR];
        CHECK(!model->warning_count && map->image && !map->transformed && !map->sampler.wrap_u,
              "%s", paths[i]);
        CHECK(map->image->width == tiles->width && map->image->height == tiles->height &&
                  memcmp(decode(map->image), decode(tiles),
                         (size_t)tiles->width * tiles->height * 4) == 0,
              "%s", paths[i]);
    }
}

TEST(vertex_colors_agree_between_formats)
{
    const rst_model_part *obj = first_part(load(AWKWARD "obj-vertex-colours.obj", NULL));
    const rst_model_part *ply = first_part(load(AWKWARD "ply-big-endian.ply", NULL));
    CHECK(memcmp(obj->colors, ply->colors, 12 * sizeof(rst_vec4)) == 0, "colours");
    CHECK(obj->colors[0].x == 1 && obj->colors[0].y == 0 && obj->material->base_color.x == 1,
          "magenta");
}

TEST(what_is_left_out_gives_a_warning)
{
    expect_warning(load(AWKWARD "stl-nan-vertex.stl", NULL), "NaN");
    expect_warning(load(AWKWARD "obj-missing-mtl.obj", NULL), "absent.mtl");
    const rst_model *outside = load(AWKWARD "inner/obj-outside.obj", NULL);
    expect_warning(outside, "../tiles.png");
    CHECK(!outside->image_count, "the texture was read");
}

TEST(bad_files_are_refused_with_their_cause)
{
    expect_refusal(AWKWARD "stl-truncated.stl", NULL, RST_ERR_FORMAT, "is truncated");
    expect_refusal(AWKWARD "stl-no-triangles.stl", NULL, RST_ERR_FORMAT, "no geometry");
    expect_refusal(AWKWARD "obj-bad-index.obj", NULL, RST_ERR_FORMAT, "line 53");
    expect_refusal(AWKWARD "gltf-missing-bin.gltf", NULL, RST_ERR_IO, "absent.bin");
    expect_refusal(AWKWARD "gltf-unknown-required.gltf", NULL, RST_ERR_UNSUPPORTED,
                   "ACME_future_codec");
    expect_refusal(AWKWARD "glb-lfs-pointer.glb", NULL, RST_ERR_UNSUPPORTED, "Git LFS");
    expect_refusal(AWKWARD "inner/gltf-outside.gltf", NULL, RST_ERR_IO, "../outside.bin");
    const rst_model *allowed =
        load(AWKWARD "inner/gltf-outside.gltf", &(rst_load_desc){.root = AWKWARD});
    expect_same_shape(shape_of(allowed, NULL), shape_of_file("clean.gltf"), 0, "outside");
}

TEST(other_formats_are_named)
{
    static const char *const cases[][2] = {
        {"#usda 1.0\n", "USD"},
        {"BLENDER-v300", "Blender"},
        {"\n<!DOCTYPE html>\n<title>404</title>", "HTML"},
        {"{\"message\": \"Not Found\"}", "not glTF"},
        {"{\"asset\": {\"version\": \"1.0\"}}", "glTF 1.0"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect_text_refusal(cases[i][0], RST_ERR_UNSUPPORTED, cases[i][1]);
    }
    expect_text_refusal("", RST_ERR_FORMAT, "empty");
    expect_text_refusal("Dear reader,\n", RST_ERR_FORMAT, "is not glTF, GLB");
    write_zip("scene", (const char *[]){"scene.usdc", "PXR-USDC", NULL});
    expect_refusal("scene", NULL, RST_ERR_UNSUPPORTED, "USD");
}

TEST(content_decides_and_not_the_name)
{
    static const char *const cases[][2] = {
        {AWKWARD "clean.obj", "OBJ"},   {AWKWARD "stl-solid-header-padded.stl", "STL"},
        {AWKWARD "clean.ply", "PLY"},   {AWKWARD "stl-count-zero.stl", "STL"},
        {AWKWARD "clean.3mf", "3MF"},   {AWKWARD "stl-ascii-crlf.stl", "STL"},
        {AWKWARD "clean.gltf", "glTF"}, {AWKWARD "glb-no-extension", "GLB"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        rst_bytes file = read_file(cases[i][0]);
        write_file("wrong.obj", file.data, file.size);
        assert_string_equal(load("wrong.obj", NULL)->format, cases[i][1]);
        assert_string_equal(load_bytes(file.data, file.size)->format, cases[i][1]);
    }
    CHECK(rst_is_model_path("a.b/C.GLB") && !rst_is_model_path("a.glb/c"), "names");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(every_spelling_of_the_block_gives_the_block),
        FORMAT_TEST(far_and_tiny_models_keep_their_shape),
        FORMAT_TEST(textures_are_found_however_they_are_named),
        FORMAT_TEST(vertex_colors_agree_between_formats),
        FORMAT_TEST(what_is_left_out_gives_a_warning),
        FORMAT_TEST(bad_files_are_refused_with_their_cause),
        FORMAT_TEST(other_formats_are_named),
        FORMAT_TEST(content_decides_and_not_the_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
