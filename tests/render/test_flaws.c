/* Models with flaws must look like their flawless twins. */
#include "render/test_models.h"

#include <math.h>
#include <string.h>

/* Draws both, destroys both, and counts the pixels that differ visibly. */
static int count_differences(test_model *a, test_model *b)
{
    const rst_shot shot = small_shot();
    const rst_frame first = test_model_draw(a, &shot), second = test_model_draw(b, &shot);
    int count = 0;
    for (int i = 0; i < 4 * shot.width * shot.height; i += 4) {
        bool differs = false;
        for (int c = i; c < i + 4; c++) {
            differs |= abs(first.pixels[c] - second.pixels[c]) > 2;
        }
        count += differs;
    }
    test_model_destroy(a);
    test_model_destroy(b);
    return count;
}

static test_model *lone_ball(void)
{
    test_model *test = test_model_create();
    add_ball(test, 0, 0, 0);
    return test;
}

TEST(outliers_do_not_count_in_the_framing)
{
    static const double distances[] = {300, 1e6, 1e30};
    for (size_t i = 0; i < 3 * COUNT(distances); i++) {
        test_model *test = lone_ball();
        const double far = distances[i / 3];
        if (i % 3 == 2) { /* one corner of the ball's own mesh, on a triangle without area */
            const uint32_t outlier = (uint32_t)test->parts[0].vertex_count - 1;
            for (size_t k = 0; k < test->parts[0].index_count; k++) {
                test->indices[0][k] -= test->indices[0][k] == outlier; /* the same pole */
            }
            test->positions[0][outlier] = (rst_vec3){(float)far, 0, 0};
            memcpy(test->indices[0] + test->parts[0].index_count,
                   (uint32_t[]){outlier, outlier, outlier}, 12);
            test->parts[0].index_count += 3;
        } else {
            add_square(test, far, 0, 0).part->topology =
                i % 3 ? RST_MODEL_POINTS : RST_MODEL_TRIANGLES;
        }
        const int count = count_differences(test, lone_ball());
        CHECK(count < 20, "case %zu: %d pixels differ", i, count);
    }
}

TEST(a_wide_floor_or_a_distant_twin_is_no_outlier)
{
    for (int i = 0; i < 2; i++) {
        test_model *test = lone_ball();
        if (i) {
            add_ball(test, 100, 0, 0);
        } else {
            add_square(test, 0, 0, -2).node->scale = (rst_vec3){100, 100, 100};
        }
        const rst_shot shot = front_shot();
        const rst_frame frame = test_model_draw(test, &shot);
        (void)pixel_at(&frame, 0, 0, 0); /* fails if the ball is outside the picture */
        CHECK(pixel_at(&frame, 99.9, 0, 0)[3] > 0, "case %d is not drawn", i);
        test_model_destroy(test);
    }
}

TEST(what_cannot_be_seen_does_not_count_in_the_framing)
{
    for (int i = 0; i < 3; i++) {
        test_model *test = lone_ball();
        const test_mesh hidden = add_ball(test, 5, 0, 0);
        if (i == 2) {
            hidden.node->scale = (rst_vec3){0, 0, 1};
        } else {
            hidden.material->alpha_mode = i ? RST_ALPHA_MASK : RST_ALPHA_BLEND;
            hidden.material->base_color.w = 0.3f * (float)i;
        }
        CHECK(count_differences(test, lone_ball()) == 0, "case %d", i);
    }
}

TEST(triangles_in_a_line_are_refused)
{
    test_model *test = test_model_create();
    add_square(test, 0, 0, 0);
    for (int i = 0; i < 4; i++) {
        const float along = (float)(i * i);
        test->positions[0][i] = (rst_vec3){along, 1.3f * along, 0.7f * along};
    }
    test_model_start(test, (test_path){0});
    rst_frame frame;
    CHECK(rst_renderer_draw(test->renderer, NULL, &frame) == RST_ERR_FORMAT, "it was drawn");
    CHECK(strstr(rst_error_message(test->ctx), "area"), "%s", rst_error_message(test->ctx));
    test_model_destroy(test);
}

TEST(normals_that_are_wrong_in_places_are_replaced)
{
    static rst_vec3 normals[TEST_MESH_VERTICES];
    for (int factor = -1; factor <= 0; factor++) {
        test_model *test = lone_ball(), *bare = lone_ball();
        for (size_t i = 0; i < test->parts[0].vertex_count; i++) {
            const rst_vec3 n = test->parts[0].normals[i];
            const float scale = n.z > 0.75f ? (float)factor : 1;
            normals[i] = (rst_vec3){n.x * scale, n.y * scale, n.z * scale};
        }
        test->parts[0].normals = normals;
        bare->parts[0].normals = NULL;
        CHECK(count_differences(test, bare) == 0, "normals times %d", factor);
    }
}

TEST(a_model_is_the_same_whoever_owns_its_memory_and_whatever_its_label)
{
    test_model *sets[2];
    rst_vec3 lows[2], highs[2];
    rst_context *ctx = test_context((test_path){0});
    rst_model *owned;
    CHECK_OK(ctx, rst_model_create(ctx, &owned));
    for (int i = 0; i < 2; i++) {
        test_model *test = sets[i] = test_model_create();
        rst_model_part *part = add_can(test, 0, 0, 0, 24).part;
        test->positions[0][part->vertex_count++] = (rst_vec3){4, 0, 0}; /* no index names it */
        test->model.memory = i ? owned->memory : NULL;
        test->model.format = i ? "glTF" : "STL";
        rst_pose *pose;
        CHECK_OK(ctx, rst_pose_create(ctx, &test->model, NULL, &pose));
        CHECK(rst_pose_bounds(pose, &lows[i], &highs[i]) && highs[i].x == 1, "%g", highs[i].x);
        rst_pose_destroy(pose);
    }
    CHECK(count_differences(sets[0], sets[1]) == 0, "the pictures differ");
    rst_model_destroy(owned);
    rst_context_destroy(ctx);
}

TEST(a_flat_shaded_model_gets_no_smooth_normals)
{
    test_model *smooth = test_model_create(), *flat = test_model_create();
    add_can(smooth, 0, 0, 0, 24);
    add_can(flat, 0, 0, 0, 24);
    flat->model.flat_shaded = true;
    CHECK(count_differences(smooth, flat) > 100, "the facets do not show");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outliers_do_not_count_in_the_framing),
        cmocka_unit_test(a_wide_floor_or_a_distant_twin_is_no_outlier),
        cmocka_unit_test(what_cannot_be_seen_does_not_count_in_the_framing),
        cmocka_unit_test(triangles_in_a_line_are_refused),
        cmocka_unit_test(normals_that_are_wrong_in_places_are_replaced),
        cmocka_unit_test(a_model_is_the_same_whoever_owns_its_memory_and_whatever_its_label),
        cmocka_unit_test(a_flat_shaded_model_gets_no_smooth_normals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
