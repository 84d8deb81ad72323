/* What a frame gives besides its colour, and many frames at once. */
#include "render/test_light.h"

#include <math.h>
#include <string.h>

#define SURFACE_OUTPUTS                                                            \
    (RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS | RST_OUTPUT_IDS | RST_OUTPUT_CLASSES | \
     RST_OUTPUT_POSITIONS | RST_OUTPUT_SHADING_NORMALS | RST_OUTPUT_ALBEDO |       \
     RST_OUTPUT_ROUGHNESS_METALLIC)

static test_model *ball_and_wall(void)
{
    test_model *test = test_model_create();
    rst_model_material *ball = add_ball(test, 0, 0, 1).material;
    ball->base_color = (rst_vec4){0.1f, 0.2f, 0.3f, 1};
    ball->roughness = 0.4f;
    ball->metallic = 0.7f;
    const test_mesh wall = add_square(test, 1, 0.5, -1);
    wall.material->maps[RST_MAP_NORMAL].image = &test->checker;
    add_square(test, -1, 1, 0).part->topology = RST_MODEL_LINES;
    const test_mesh veil = add_square(test, -0.7, -0.8, 1.7);
    veil.material->alpha_mode = RST_ALPHA_BLEND;
    veil.material->base_color.w = 0.5f;
    test_model_start(test, (test_path){0});
    return test;
}

static rst_object *object_of(const test_model *test)
{
    return rst_scene_object(rst_renderer_scene(test->renderer), 0);
}

TEST(each_output_describes_the_surface_at_its_pixel)
{
    test_model *test = ball_and_wall();
    CHECK_OK(test->ctx, rst_object_set_label(object_of(test), 0, 77));
    rst_shot shot = front_shot();
    shot.outputs |= SURFACE_OUTPUTS;
    const rst_frame frame = test_model_draw(test, &shot);
    const size_t ball = index_at(&frame, 0.6, 0, 0), wall = index_at(&frame, 1.7, 1.2, 0);
    const rst_vec3 at = frame.positions[ball], albedo = frame.albedo[ball];
    CHECK(fabs(at.x - 0.6) < 0.03 && fabs(at.z - 1.8) < 0.03 &&
              fabs(frame.positions[wall].z + 1.0) < 1e-5,
          "(%g, %g, %g)", at.x, at.y, at.z);
    CHECK(albedo.x == 0.1f && albedo.z == 0.3f && frame.roughness_metallic[ball].x == 0.4f &&
              frame.roughness_metallic[ball].y == 0.7f,
          "the material is wrong");
    CHECK(frame.classes[ball] == 77 && frame.classes[0] == 0 && frame.ids[wall] == 2,
          "the labels are wrong");
    CHECK(frame.ids[index_at(&frame, -0.6, -0.6, 0)] == 4 &&
              frame.ids[index_at(&frame, -0.1, -0.1, 0)] == 1 &&
              frame.albedo[index_at(&frame, -0.6, -0.6, 0)].x == 0.6f,
          "the veil does not cut the ball");
    CHECK(frame.normals[wall].z > 0.9999f && frame.shading_normals[wall].z < 0.95f &&
              frame.shading_normals[wall].x > 0.2f,
          "the normals are wrong");
    test_model_destroy(test);
}

static uint64_t hash_surface(const rst_frame *frame)
{
    const size_t count = (size_t)frame->width * frame->height;
    uint64_t hash = hash_bytes(HASH_START, frame->depth, 4 * count);
    hash = hash_bytes(hash, frame->ids, 4 * count);
    hash = hash_bytes(hash, frame->normals, 12 * count);
    hash = hash_bytes(hash, frame->shading_normals, 12 * count);
    return hash_bytes(hash, frame->albedo, 12 * count);
}

TEST(outputs_do_not_depend_on_which_others_are_asked_for)
{
    test_model *test = ball_and_wall();
    rst_shot shot = small_shot();
    for (shot.samples = 1; shot.samples <= 4; shot.samples += 3) {
        uint64_t colors[2], surfaces[2];
        for (int together = 0; together < 2; together++) {
            shot.outputs = RST_OUTPUT_COLOR | (together ? SURFACE_OUTPUTS : 0);
            rst_frame frame = test_model_draw(test, &shot);
            colors[together] =
                hash_bytes(HASH_START, frame.pixels, 4 * (size_t)shot.width * shot.height);
            shot.outputs = SURFACE_OUTPUTS | (together ? RST_OUTPUT_COLOR : 0);
            frame = test_model_draw(test, &shot);
            surfaces[together] = hash_surface(&frame);
        }
        CHECK(colors[0] == colors[1] && surfaces[0] == surfaces[1], "with %d samples",
              shot.samples);
    }
    test_model_destroy(test);
}

TEST(flow_leads_back_to_where_the_earlier_camera_saw_the_surface)
{
    test_model *test = ball_and_wall();
    rst_shot shot = small_shot();
    const rst_frame_camera before = test_model_draw(test, &shot).camera;
    CHECK_OK(test->ctx, rst_scene_mark_previous(rst_renderer_scene(test->renderer)));
    const double moved[16] = {1, [5] = 1, [10] = 1, [12] = 0.3, -0.2, 0.5, 1};
    CHECK_OK(test->ctx, rst_object_set_transform(object_of(test), moved));
    shot.azimuth += 10;
    shot.outputs = RST_OUTPUT_IDS | RST_OUTPUT_POSITIONS | RST_OUTPUT_FLOW;
    shot.previous_camera = &before;
    const rst_frame frame = test_model_draw(test, &shot);
    for (int i = 0; i < frame.width * frame.height; i++) {
        const int row = i / frame.width;
        const double *m = before.pose;
        const dvec3 from_eye = dvec3_subtract(dvec3_from(frame.positions[i]),
                                              (dvec3){m[12] + 0.3, m[13] - 0.2, m[14] + 0.5});
        const double depth = -dvec3_dot(from_eye, (dvec3){m[8], m[9], m[10]});
        const double x =
            before.cx + before.fx * dvec3_dot(from_eye, (dvec3){m[0], m[1], m[2]}) / depth;
        const double y =
            before.cy - before.fy * dvec3_dot(from_eye, (dvec3){m[4], m[5], m[6]}) / depth;
        const double dx = frame.ids[i] ? i % frame.width + 0.5 - x : 0,
                     dy = frame.ids[i] ? row + 0.5 - y : 0;
        const double tolerance =
            frame.ids[i] == 3 ? 0.1 : 0.02; /* a line is wider than its segment */
        CHECK(hypot(frame.flow[i].x - dx, frame.flow[i].y - dy) < tolerance && !frame.blank,
              "(%g, %g), not (%g, %g)", frame.flow[i].x, frame.flow[i].y, dx, dy);
    }
    test_model_destroy(test);
}

TEST(many_shots_at_once_give_the_frames_of_one_call_each)
{
    enum {
        SHOTS = 7,
        SIDE = 48
    };
    static uint8_t pixels[SHOTS][4 * SIDE * SIDE];
    static float depths[SHOTS][SIDE * SIDE];
    rst_shot shots[SHOTS];
    rst_frame_arrays arrays[SHOTS];
    for (int i = 0; i < SHOTS; i++) {
        shots[i] = rst_shot_default();
        shots[i].width = shots[i].height = SIDE;
        shots[i].outputs |= RST_OUTPUT_DEPTH;
        shots[i].azimuth = 50 * i;
        shots[i].shadow = i % 2;
        shots[i].style = (rst_style)(i % 4);
        arrays[i] = (rst_frame_arrays){pixels[i], depths[i]};
    }
    test_model *test = test_model_still_life();
    test_model_start(test, (test_path){.threads = 3});
    CHECK_OK(test->ctx, rst_renderer_draw_many(test->renderer, SHOTS, shots, arrays, NULL));
    test_model_start(test, (test_path){.threads = 1});
    for (int i = 0; i < SHOTS; i++) {
        const rst_frame frame = test_model_draw(test, &shots[i]);
        CHECK(hash_bytes(HASH_START, frame.pixels, sizeof pixels[i]) ==
                      hash_bytes(HASH_START, pixels[i], sizeof pixels[i]) &&
                  hash_bytes(HASH_START, frame.depth, sizeof depths[i]) ==
                      hash_bytes(HASH_START, depths[i], sizeof depths[i]),
              "shot %d", i);
    }
    test_model_destroy(test);
}

/* The square is stretched to twice its width, so each point has moved by half its x. */
TEST(flow_follows_vertices_that_were_replaced)
{
    test_model *test = test_model_create();
    const rst_model_part *part = add_square(test, 0, 0, 0).part;
    test_model_start(test, (test_path){0});
    rst_vec3 positions[4];
    const rst_vec3 normals[4] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < 4; i++) {
            positions[i] = part->positions[i];
            positions[i].x *= step ? 1.5f : 0.75f;
        }
        CHECK_OK(test->ctx, rst_scene_mark_previous(rst_renderer_scene(test->renderer)));
        CHECK_OK(test->ctx, rst_object_set_vertices(object_of(test), part, positions, normals));
    }
    rst_shot shot = front_shot();
    shot.outputs = RST_OUTPUT_IDS | RST_OUTPUT_POSITIONS | RST_OUTPUT_FLOW;
    const rst_frame frame = test_model_draw(test, &shot);
    CHECK(!frame.blank, "nothing is drawn");
    for (int i = 0; i < frame.width * frame.height; i++) {
        const double wanted = frame.ids[i] ? frame.positions[i].x / 2 * frame.camera.fx : 0;
        CHECK(hypot(frame.flow[i].x - wanted, frame.flow[i].y) < 0.02, "(%g, %g), not (%g, 0)",
              frame.flow[i].x, frame.flow[i].y, wanted);
    }
    test_model_destroy(test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_output_describes_the_surface_at_its_pixel),
        cmocka_unit_test(outputs_do_not_depend_on_which_others_are_asked_for),
        cmocka_unit_test(flow_leads_back_to_where_the_earlier_camera_saw_the_surface),
        cmocka_unit_test(many_shots_at_once_give_the_frames_of_one_call_each),
        cmocka_unit_test(flow_follows_vertices_that_were_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
