/* Awkward files, through the command, to pictures: each against its well-formed twin. */
#include "cli/run.h"

#include <math.h>
#include <string.h>

#define AWKWARD TEST_DATA "/awkward"

typedef struct twin {
    const char *file, *clean;
    const char *warning; /* what it must name; NULL for silence */
    const char *options, *clean_options;
} twin;

static void check_twins(const twin *twins, size_t count, int tolerance, double share)
{
    for (const twin *t = twins; t < twins + count; t++) {
        const outcome *clean = render_file(AWKWARD, t->clean, t->clean_options);
        const outcome *awkward = render_file(AWKWARD, t->file, t->options);
        double differs = share_that_differs(clean, awkward, tolerance);
        CHECK(share_covered(clean) > 0.1 && differs <= share, "%s: %g%% differs", t->file,
              100 * differs);
        CHECK(t->warning ? strstr(awkward->err, "warning") && strstr(awkward->err, t->warning)
                         : !awkward->err[0],
              "%s said: %s", t->file, awkward->err);
    }
}

TEST(these_give_the_same_pixels_as_their_twins)
{
    static const twin twins[] = {
        {"stl-ascii-crlf.stl", "clean.stl"},
        {"stl-solid-header.stl", "clean.stl"},
        {"stl-solid-header-padded.stl", "clean.stl"},
        {"stl-zero-normals.stl", "clean.stl"},
        {"stl-count-zero.stl", "clean.stl"},
        {"stl-nan-vertex.stl", "clean.stl", "stl-nan-vertex.stl"},
        {"STL-UPPER.STL", "clean.stl"},
        {"obj-bom-crlf.obj", "clean.obj"},
        {"obj-negative.obj", "clean.obj"},
        {"obj-stray-vertex.obj", "clean.obj"},
        {"obj-backslash.obj", "clean-textured.obj"},
        {"obj with spaces.obj", "clean-textured.obj"},
        {"obj-other-mtl-name.obj", "clean-textured.obj"},
        {"obj-author-path.obj", "clean-textured.obj"},
        {"obj-map-options.obj", "clean-textured.obj"},
        {"obj-png16.obj", "clean-textured.obj"},
        {"obj-missing-mtl.obj", "clean.obj", "absent.mtl"},
        {"ply-big-endian.ply", "clean.ply"},
        {"ply-extra-fields.ply", "clean.ply"},
        {"glb-no-extension", "clean.gltf"},
        {"3mf-split-parts.3mf", "clean.3mf"},
    };
    check_twins(twins, COUNT(twins), 0, 0);
}

TEST(these_come_close_to_their_twins)
{
    static const twin twins[] = {
        {"stl-inside-out.stl", "clean.stl"},
        {"stl-far.stl", "clean.stl"},
        {"stl-tiny.stl", "clean.stl"},
        {"stl-z-up.stl", "clean.stl", NULL, "--up +Z", "--up +Y"},
        {"obj-concave.obj", "clean.obj"},
        {"obj-survey.obj", "clean.obj"},
        {"obj-vertex-colours.obj", "clean.ply"},
        {"gltf-mirrored.gltf", "clean.gltf"},
        {"gltf-nonuniform.gltf", "clean.gltf"},
        {"gltf-two-roots.gltf", "clean-pair.gltf"},
        {"stl-inside-out.stl", "clean.stl", NULL, "--style classic", "--style classic"},
        {"gltf-mirrored.gltf", "clean.gltf", NULL, "--style classic", "--style classic"},
        {"gltf-nonuniform.gltf", "clean.gltf", NULL, "--style classic", "--style classic"},
    };
    check_twins(twins, COUNT(twins), 2, 0.005);
}

TEST(these_fail_with_one_message_and_no_file)
{
    static const char *const errors[][2] = {
        {"stl-truncated.stl", "truncated:"},
        {"stl-no-triangles.stl", "no geometry"},
        {"obj-bad-index.obj", "line 53"},
        {"gltf-missing-bin.gltf", "absent.bin"},
        {"gltf-unknown-required.gltf", "ACME_future_codec"},
        {"inner/gltf-outside.gltf", "../outside.bin"},
        {"glb-lfs-pointer.glb", "Git LFS"},
    };
    for (size_t i = 0; i < COUNT(errors); i++) {
        check_failed(render_file(AWKWARD, errors[i][0], NULL), errors[i][0], errors[i][1]);
    }
}

TEST(files_outside_the_models_folder_need_a_root)
{
    const char *outside = AWKWARD "/inner/obj-outside.obj", *root = AWKWARD;
    const outcome *clean = render_file(AWKWARD, "clean-textured.obj", NULL);
    const outcome *bare = RUN("render", outside, "-o", picture_path);
    CHECK(share_that_differs(clean, bare, 8) > 0.1 && strstr(bare->err, "../tiles.png"), "%s",
          bare->err);
    CHECK(share_that_differs(clean, RUN("render", outside, "-o", picture_path, "--root", root),
                             0) == 0,
          "the texture is still missing");

    outside = AWKWARD "/inner/gltf-outside.gltf";
    clean = render_file(AWKWARD, "clean.gltf", NULL);
    CHECK(share_that_differs(clean, RUN("render", outside, "-o", picture_path, "--root", root),
                             0) == 0,
          "the buffer is still missing");
}

TEST(a_flat_part_is_not_seen_edge_on)
{
    for (int i = 0; i < 2; i++) {
        double covered = share_covered(render_file(AWKWARD, "stl-flat.stl", i ? "--up +Y" : NULL));
        CHECK(covered > 0.08, "%g%% is covered", 100 * covered);
    }
}

TEST(a_point_cloud_is_a_ball_of_colored_dots)
{
    const outcome *ball = render_file(AWKWARD, "ply-points.ply", NULL);
    const double covered = share_covered(ball);
    int strongest[3] = {0};
    for (int i = 0; i < 512 * 512; i++) {
        const uint8_t *p = ball->picture.pixels + 4 * i;
        const int row = i / 512;
        CHECK(!p[3] || hypot(i % 512 - 255.5, row - 255.5) < 246, "pixel %d is outside", i);
        for (int c = 0; p[3] == 255 && c < 3; c++) {
            strongest[c] += p[c] > p[(c + 1) % 3] + 40 && p[c] > p[(c + 2) % 3] + 40;
        }
    }
    CHECK(covered > 0.04 && covered < 0.3 && strongest[0] > 500 && strongest[1] > 500 &&
              strongest[2] > 500,
          "%g%% is covered; %d red, %d green, %d blue", 100 * covered, strongest[0], strongest[1],
          strongest[2]);
}

TEST(a_part_without_a_material_is_bright_and_its_faces_differ)
{
    const outcome *block = render_file(AWKWARD, "gltf-no-material.gltf", NULL);
    CHECK(share_covered(block) > 0.1, "too small");
    int histogram[256] = {0}, faces = 0;
    for (int i = 0; i < 512 * 512; i++) {
        const uint8_t *p = block->picture.pixels + 4 * i;
        histogram[p[1]] += p[3] == 255;
    }
    for (int level = 0, last = -99; level < 256; level++) {
        CHECK(level > 100 || histogram[level] == 0, "%d pixels of grey %d", histogram[level],
              level);
        if (histogram[level] > 3000 && level >= last + 15) {
            faces++;
            last = level;
        }
    }
    CHECK(faces >= 3, "%d shades", faces);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(these_give_the_same_pixels_as_their_twins),
        cmocka_unit_test(these_come_close_to_their_twins),
        cmocka_unit_test(these_fail_with_one_message_and_no_file),
        cmocka_unit_test(files_outside_the_models_folder_need_a_root),
        cmocka_unit_test(a_flat_part_is_not_seen_edge_on),
        cmocka_unit_test(a_point_cloud_is_a_ball_of_colored_dots),
        cmocka_unit_test(a_part_without_a_material_is_bright_and_its_faces_differ),
    };
    return cmocka_run_group_tests(tests, start_runs, end_runs);
}
