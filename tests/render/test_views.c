/* Framing, cameras, depth, normals, ids and picks, against geometry worked out here. */
#include "render/test_models.h"

#include <math.h>
#include <string.h>

/* Pixels between the model and the left, right, top and bottom of the picture. */
static void measure_margins(const rst_frame *frame, int margins[4])
{
    margins[0] = margins[1] = margins[2] = margins[3] = RST_MAX_SIZE;
    for (int i = 0; i < frame->width * frame->height; i++) {
        const int x = i % frame->width, y = i / frame->width;
        const int here[4] = {x, frame->width - 1 - x, y, frame->height - 1 - y};
        for (int k = 0; frame->ids[i] && k < 4; k++) {
            margins[k] = here[k] < margins[k] ? here[k] : margins[k];
        }
    }
}

TEST(the_model_fills_the_picture_at_any_scale_and_offset)
{
    static const float scales[] = {1, 0x1p-60f, 0x1p60f, 3};
    for (int i = 0; i < 32; i++) {
        const float scale = scales[i % 4];
        const double far = i % 4 == 3 ? 1e6 : 0;
        test_model *test = test_model_create();
        add_can(test, far, 0, 0, 5).node->scale = (rst_vec3){scale, 2 * scale, scale};
        test_mesh ball = add_ball(test, far + 3 * scale, 0, -4 * scale);
        ball.node->scale = (rst_vec3){scale, scale, scale};
        test->positions[0][test->parts[0].vertex_count++] = (rst_vec3){900, 0, 0}; /* unused */
        rst_shot shot = small_shot();
        shot.orthographic = i & 4;
        shot.height = i & 8 ? 300 : shot.height;
        shot.fov = i & 16 ? 70 : 30;
        shot.azimuth = 47 * i;
        rst_frame frame = test_model_draw(test, &shot);
        int m[4];
        measure_margins(&frame, m);
        const double lopsided = i & 16 ? 0.015 : 0.04; /* a wide lens is measured again */
        double tightest =
            fmin((double)(m[0] + m[1]) / shot.width, (double)(m[2] + m[3]) / shot.height);
        CHECK(tightest > 0.06 && tightest < 0.11 && abs(m[0] - m[1]) <= lopsided * shot.width &&
                  abs(m[2] - m[3]) <= lopsided * shot.height,
              "case %d has margins %d %d %d %d", i, m[0], m[1], m[2], m[3]);
        test_model_destroy(test);
    }
}

TEST(a_held_camera_stays_put_and_crops_nothing)
{
    test_model *test = test_model_create();
    add_can(test, 0, 0, 0, 4);
    const rst_model_channel slide = {add_ball(test, 0, 0, 0).node,
                                     RST_MODEL_TRANSLATION,
                                     RST_MODEL_LINEAR,
                                     2,
                                     3,
                                     (float[]){0, 2},
                                     (float[]){2, 0, 0, 5, 3, 0}};
    const rst_model_animation animation = {"", 2, 1, &slide};
    test->model.animations = &animation;
    test->model.animation_count = 1;
    rst_shot shot = small_shot();
    shot.pose.animation = &animation;
    shot.hold = RST_HOLD_TURNTABLE | RST_HOLD_ANIMATION;
    double eyes[12][3];
    int closest = RST_MAX_SIZE;
    for (int i = 0; i < 12; i++) {
        const int turn = i % 4, moment = i / 4;
        shot.azimuth = 90 * turn + 13;
        shot.pose.time = (float)moment;
        rst_frame frame = test_model_draw(test, &shot);
        memcpy(eyes[i], frame.camera.pose + 12, sizeof eyes[i]);
        CHECK(memcmp(eyes[i], eyes[turn], sizeof eyes[i]) == 0, "time moved the eye, frame %d", i);
        CHECK(fabs(eyes[i][1] - eyes[0][1]) < 1e-9, "turning raised the eye, frame %d", i);
        int m[4];
        measure_margins(&frame, m);
        closest = (int)fmin(closest, fmin(fmin(m[0], m[1]), fmin(m[2], m[3])));
    }
    CHECK(closest >= 3 && closest < 12, "the model comes within %d pixels of the edge", closest);
    test_model_destroy(test);
}

static void unproject(const rst_frame *frame, int i, double point[3])
{
    const rst_frame_camera *camera = &frame->camera;
    const int column = i % frame->width, row = i / frame->width;
    const double depth = frame->depth[i], spread = camera->orthographic ? 1 : depth;
    const double x = (column + 0.5 - camera->cx) / camera->fx * spread;
    const double y = (camera->cy - row - 0.5) / camera->fy * spread;
    for (int k = 0; k < 3; k++) {
        const double *m = camera->pose + k;
        point[k] = x * m[0] + y * m[4] - depth * m[8] + m[12];
    }
}

/* A can of four sides is the solid |x| + |z| <= 1, |y| <= 1. */
static void check_on_the_can(const rst_frame *frame, const double center[3], int which)
{
    int covered = 0;
    for (int i = 0; i < frame->width * frame->height; i++) {
        const rst_vec3 n = frame->normals[i];
        if (!frame->ids[i]) {
            CHECK(frame->depth[i] == 0 && n.x == 0 && n.y == 0 && n.z == 0, "case %d", which);
            continue;
        }
        double p[3];
        unproject(frame, i, p);
        const double x = p[0] - center[0], y = p[1] - center[1], z = p[2] - center[2];
        const double outside = fmax((fabs(x) + fabs(z) - 1) / sqrt(2), fabs(y) - 1);
        const double pixel = (frame->camera.orthographic ? 1 : frame->depth[i]) / frame->camera.fy;
        /* Corners snap to 1/256 pixel, so a face may reach a little past its edge, in its plane. */
        CHECK(fabs(outside) < pixel / 128, "case %d: pixel %d is %g pixels off the surface", which,
              i, outside / pixel);
        const double plane = fabsf(n.y) > 0.5f ? 1 : sqrt(0.5);
        CHECK(fabs(n.x * x + n.y * y + n.z * z - plane) < 2e-5, "case %d: normal %d", which, i);
        covered++;
    }
    CHECK(covered > 1000, "case %d covers %d pixels", which, covered);
}

TEST(depth_and_camera_put_every_pixel_back_on_the_surface)
{
    for (int i = 0; i < 24; i++) {
        test_model *test = test_model_create();
        add_can(test, 3, -2, 5, 4);
        const double origin = i % 2 ? 5e6 : 0;
        test->model.origin[0] = origin;
        test->nodes[0].translation[0] += origin;
        const double center[3] = {origin + 3, -2, 5};
        rst_shot shot = small_shot();
        shot.orthographic = i & 2;
        shot.up = (rst_up)(i % 7);
        shot.azimuth = 20 + 31 * i;
        shot.samples = i & 4 ? 1 : 4;
        shot.aim = i < 8 ? RST_AIM_FIT : RST_AIM_LOOK;
        shot.has_eye = i >= 16;
        memcpy(shot.eye, (double[]){origin + 6, 1, 1}, sizeof shot.eye);
        rst_frame frame = test_model_draw(test, &shot);
        check_on_the_can(&frame, center, i);

        shot.aim = RST_AIM_CAMERA;
        shot.camera = frame.camera;
        shot.camera.cx += 11.3;
        shot.camera.cy -= 4;
        shot.camera.fx *= 1.2;
        frame = test_model_draw(test, &shot);
        check_on_the_can(&frame, center, 100 + i);
        test_model_destroy(test);
    }
}

TEST(a_frames_camera_gives_the_same_frame)
{
    test_model *test = test_model_still_life();
    for (int i = 0; i < 2; i++) {
        rst_shot shot = small_shot();
        shot.orthographic = i;
        rst_frame frame = test_model_draw(test, &shot);
        const uint64_t wanted = hash_frame(&frame);
        CHECK_OK(test->ctx, rst_renderer_camera(test->renderer, &shot, &shot.camera));
        shot.aim = RST_AIM_CAMERA;
        frame = test_model_draw(test, &shot);
        CHECK(hash_frame(&frame) == wanted, "orthographic: %d", i);
    }
    test_model_destroy(test);
}

TEST(a_models_camera_sees_what_its_lens_says)
{
    test_model *test = test_model_create();
    add_square(test, 0, 0, 0);
    const rst_model_camera lens = {.fov_y = (float)(RST_PI / 2), .z_near = 0.5f};
    test->model.cameras = &lens;
    test->model.camera_count = 1;
    test_mesh behind = add_square(test, 0.4, 0, 2);
    behind.node->camera = &lens;
    rst_shot shot = small_shot();
    shot.width = shot.height = 100;
    shot.aim = RST_AIM_MODEL;
    shot.model_camera = &lens;
    shot.camera_normals = true;
    rst_frame frame = test_model_draw(test, &shot);
    int m[4];
    measure_margins(&frame, m);
    CHECK(m[0] == 15 && m[1] == 35 && m[2] == 25 && m[3] == 25, "%d %d %d %d", m[0], m[1], m[2],
          m[3]);
    CHECK(fabsf(frame.depth[5050] - 2) < 1e-5f, "depth %g", frame.depth[5050]);
    test_model_destroy(test);
}

TEST(camera_normals_turn_with_the_camera)
{
    test_model *test = test_model_create();
    add_square(test, 0, 0, 0);
    rst_shot shot = small_shot();
    shot.azimuth = 60;
    shot.elevation = 0;
    shot.camera_normals = true;
    rst_frame frame = test_model_draw(test, &shot);
    rst_vec3 n = frame.normals[55 * 150 + 75];
    CHECK(fabs(n.x + sqrt(0.75)) + fabsf(n.y) + fabs(n.z - 0.5) < 1e-4, "%g %g %g", n.x, n.y, n.z);
    test_model_destroy(test);
}

static bool is_near_an_edge(const rst_frame *frame, int i)
{
    const int w = frame->width, x = i % w, y = i / w;
    bool edge = x == 0 || y == 0 || x == w - 1 || y == frame->height - 1;
    for (int k = 0; !edge && k < 9; k++) {
        edge = frame->ids[i + (k / 3 - 1) * w + k % 3 - 1] != frame->ids[i];
    }
    return edge;
}

TEST(picks_agree_with_ids_and_depth_away_from_edges)
{
    test_model *test = test_model_still_life();
    test->model.node_count--; /* points cannot be picked */
    static rst_vec2 pixels[150 * 110];
    static rst_frame_hit hits[COUNT(pixels)];
    for (size_t i = 0; i < COUNT(pixels); i++) {
        const size_t row = i / 150;
        pixels[i] = (rst_vec2){(float)(i % 150) + 0.5f, (float)row + 0.5f};
    }
    unsigned seen = 0;
    for (int view = 0; view < 8; view++) {
        rst_shot shot = small_shot();
        shot.azimuth = 10 + 65 * view;
        shot.orthographic = view % 2;
        shot.aim = view < 6 ? RST_AIM_FIT : RST_AIM_LOOK;
        shot.has_eye = true;
        memcpy(shot.eye, (double[]){-1.2, 0.1, 0.3}, sizeof shot.eye); /* inside the ball */
        rst_frame frame = test_model_draw(test, &shot);
        CHECK_OK(test->ctx, rst_renderer_pick(test->renderer, &shot, COUNT(pixels), pixels, hits));
        for (int i = 0; i < (int)COUNT(pixels); i++) {
            if (is_near_an_edge(&frame, i)) {
                continue;
            }
            CHECK(hits[i].id == frame.ids[i], "view %d, pixel %d: picked %u, drew %u", view, i,
                  hits[i].id, frame.ids[i]);
            double point[3], error = fabs(hits[i].depth - frame.depth[i]);
            unproject(&frame, i, point);
            for (int k = 0; hits[i].id && k < 3; k++) {
                error = fmax(error, fabs(point[k] - hits[i].position[k]));
            }
            CHECK(error < 0.005, "view %d, pixel %d: off by %g", view, i, error);
            seen |= 1u << hits[i].id;
        }
    }
    CHECK(seen == 0x3f, "objects seen: %x", seen);
    test_model_destroy(test);
}

TEST(a_lone_wall_that_faces_away_is_still_drawn_and_picked)
{
    test_model *test = test_model_create();
    add_square(test, 0, 0, 0);
    rst_shot shot = small_shot();
    shot.azimuth = 200;
    CHECK(!test_model_draw(test, &shot).blank, "the fitted picture is empty");
    rst_frame_hit hit;
    CHECK_OK(test->ctx, rst_renderer_pick(test->renderer, &shot, 1, &(rst_vec2){75, 55}, &hit));
    CHECK(hit.id == 1 && hit.normal[2] == -1, "id %u", hit.id);
    shot.aim = RST_AIM_LOOK;
    CHECK(test_model_draw(test, &shot).blank, "a camera of one's own sees a back face");
    test_model_destroy(test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_fills_the_picture_at_any_scale_and_offset),
        cmocka_unit_test(a_held_camera_stays_put_and_crops_nothing),
        cmocka_unit_test(depth_and_camera_put_every_pixel_back_on_the_surface),
        cmocka_unit_test(a_frames_camera_gives_the_same_frame),
        cmocka_unit_test(a_models_camera_sees_what_its_lens_says),
        cmocka_unit_test(camera_normals_turn_with_the_camera),
        cmocka_unit_test(picks_agree_with_ids_and_depth_away_from_edges),
        cmocka_unit_test(a_lone_wall_that_faces_away_is_still_drawn_and_picked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
