/* Depth and filtering must be right without being told the scene's scale. */
#include "render/test_light.h"

#include <math.h>
#include <string.h>

static rst_shot look_from(double y, double z)
{
    rst_shot shot = small_shot();
    shot.aim = RST_AIM_LOOK;
    shot.has_eye = shot.has_target = true;
    shot.eye[1] = shot.target[1] = y;
    shot.eye[2] = z;
    return shot;
}

TEST(a_wide_floor_neither_cuts_what_is_near_nor_makes_far_layers_fight)
{
    test_model *test = test_model_create();
    add_floor(test, -2, 100, 1);
    add_square(test, 0, 0, -0.001).node->scale = (rst_vec3){9, 9, 1};
    add_square(test, 0, 0, 0).node->scale = (rst_vec3){9, 9, 1};
    add_ball(test, 0, 0, 49.95).node->scale = (rst_vec3){0.002f, 0.002f, 0.002f};
    const rst_shot shot = look_from(0, 50);
    const rst_frame frame = test_model_draw(test, &shot);
    int counts[5] = {0};
    for (int i = 0; i < frame.width * frame.height; i++) {
        counts[frame.ids[i]]++;
    }
    CHECK(counts[2] == 0 && counts[3] > 2000 && counts[4] > 150, "%d, %d, %d", counts[2], counts[3],
          counts[4]);
    test_model_destroy(test);
}

TEST(depth_lies_on_the_true_triangle)
{
    test_model *test = test_model_create();
    add_floor(test, -1.3, 7, 1);
    const rst_shot shot = look_from(0, 3);
    const rst_frame frame = test_model_draw(test, &shot);
    for (int y = 100; y < frame.height; y++) {
        const double wanted = 1.3 * frame.camera.fy / (y + 0.5 - frame.camera.cy);
        for (int x = 0; x < frame.width; x++) {
            const double found = frame.depth[y * frame.width + x];
            CHECK(fabs(found / wanted - 1) < 2e-6, "%.9g, not %.9g", found, wanted);
        }
    }
    test_model_destroy(test);
}

TEST(of_two_coincident_faces_the_one_that_faces_the_eye_wins)
{
    test_model *test = test_model_create();
    add_square(test, 0, 0, 0).material->double_sided = true;
    const test_mesh back = add_square(test, 0, 0, 0);
    back.material->double_sided = true;
    back.node->rotation = (rst_vec4){0, 1, 0, 0};
    rst_shot shot = small_shot();
    for (int azimuth = 10; azimuth < 360; azimuth += 50) {
        shot.azimuth = azimuth;
        const rst_frame frame = test_model_draw(test, &shot);
        const uint32_t loser = cos(azimuth * RST_PI / 180) > 0 ? 2 : 1;
        for (int i = 0; i < frame.width * frame.height; i++) {
            CHECK(frame.ids[i] != loser && !frame.blank, "from %d degrees", azimuth);
        }
    }
    test_model_destroy(test);
}

/* Each tiny triangle shows the whole texture, so those alone would need no fine mip levels. */
TEST(a_panel_keeps_its_fine_mip_levels_among_a_thousand_small_triangles)
{
    uint64_t hashes[2];
    for (int with_small = 0; with_small < 2; with_small++) {
        test_model *test = test_model_create();
        const test_mesh panel = add_square(test, 0, 0, 0);
        panel.material->maps[RST_MAP_BASE_COLOR].image = &test->checker;
        panel.material->unlit = true;
        for (uint32_t i = 0; i < 3; i++) {
            test->positions[0][4 + i] = (rst_vec3){i == 1 ? 0.01f : 0, i == 2 ? 0.01f : 0, 0};
            test->uvs[0][4 + i] = (rst_vec2){(float)(i == 1), (float)(i == 2)};
        }
        panel.part->vertex_count = 7;
        if (with_small) {
            uint32_t *indices = test->indices[0];
            memcpy(indices + 1503, indices, 6 * sizeof *indices);
            for (uint32_t i = 0; i < 3006; i++) {
                indices[i] = i >= 1503 && i < 1509 ? indices[i] : 6 - i % 3; /* facing away */
            }
            panel.part->index_count = 3006;
        }
        rst_shot shot = front_shot();
        shot.width = shot.height = CHECKER_SIZE;
        const rst_frame frame = test_model_draw(test, &shot);
        CHECK(!frame.blank, "the panel is not drawn");
        hashes[with_small] = hash_bytes(HASH_START, frame.pixels, 4 * (size_t)CHECKER_SIZE * 200);
        test_model_destroy(test);
    }
    CHECK(hashes[0] == hashes[1], "the small triangles change the panel");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wide_floor_neither_cuts_what_is_near_nor_makes_far_layers_fight),
        cmocka_unit_test(depth_lies_on_the_true_triangle),
        cmocka_unit_test(of_two_coincident_faces_the_one_that_faces_the_eye_wins),
        cmocka_unit_test(a_panel_keeps_its_fine_mip_levels_among_a_thousand_small_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
