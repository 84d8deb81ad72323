/* Projections, viewports, clipping and the sphere test. */
#include "pipeline/fixture.h"

#include <rastrum/camera.h>

enum {
    WIDTH = 96,
    HEIGHT = 64
};

static const rst_vec3 triangle[3] = {{-1, -1, -3}, {1, -1, -3}, {0, 1, -3}};

static const rst_material *plain_material(fixture *s)
{
    return MATERIAL(s, {RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_DRAW});
}

static rst_draw plain_draw(rst_primitive primitive, const rst_vec3 *points, size_t count,
                           const uint32_t *color)
{
    return (rst_draw){primitive, count, {{points, count}, constant_stream(color)}};
}

/* Both the query and a drawn point must land there. */
static void check_landing(fixture *s, const rst_material *material, rst_vec3 point, rst_vec3 want)
{
    rst_vec3 asked;
    CHECK_OK(s->ctx, rst_view_project(s->view, point, &asked));
    rst_draw draw = plain_draw(RST_POINTS, &point, 1, &(uint32_t){WHITE});
    fixture_pass(s, material, &draw);
    rst_vertex drawn = fixture_recording(s, 1).primitives[0].vertices[0];
    const rst_vec3 got[2] = {asked, {drawn.x, drawn.y, drawn.z}};
    for (int i = 0; i < 2; i++) {
        CHECK(hypotf(got[i].x - want.x, got[i].y - want.y) < 2e-3f &&
                  fabsf(got[i].z - want.z) < 1e-5f,
              "%s: (%g, %g, %g), not (%g, %g, %g)", i ? "drawn" : "asked", got[i].x, got[i].y,
              got[i].z, want.x, want.y, want.z);
    }
}

TEST(the_built_in_projections_have_their_stated_defaults)
{
    const float zoom = 48 * sqrtf(3); /* half the width, over the tangent of 30 degrees */
    const struct {
        rst_view_desc desc;
        rst_vec3 want;
    } cases[] = {
        {{.exact = false}, {47.5f + zoom / 4, 31.5f - zoom / 8, 0.95f * 1000 / 999.9f}},
        {{.projection = {.fov = 90, .aspect = 1, .near_z = 1, .far_z = 5}}, {59.5f, 27.5f, 0.625f}},
        {{.projection = {RST_PROJECTION_ORTHOGRAPHIC}}, {71.5f, 19.5f, 0.002f}},
        {{{10, 20, 40, 20}, {RST_PROJECTION_ORTHOGRAPHIC, .near_z = 1, .far_z = 5}},
         {39.5f, 24.5f, 0.25f}},
    };
    fixture s = fixture_open_recorder((test_path){0}, WIDTH, HEIGHT, NULL);
    const rst_material *material = plain_material(&s);
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_OK(s.ctx, rst_view_configure(s.view, &cases[i].desc));
        check_landing(&s, material, (rst_vec3){0.5f, 0.25f, -2}, cases[i].want);
    }
    fixture_close(&s);
}

/* Perspective, without a far plane, off-centre, orthographic, and orthographic behind the eye. */
enum {
    LENSES = 5
};

static rst_camera make_camera(int lens)
{
    rst_camera camera = {.width = WIDTH, .height = HEIGHT};
    rst_mat4 *out = &camera.projection;
    rst_intrinsics pinhole = {70, 90, 30, 40, WIDTH, HEIGHT};
    rst_result result = lens < 2 ? rst_perspective(NULL, 1, 1.5f, 1, lens ? INFINITY : 9, out)
                        : lens == 2
                            ? rst_perspective_from_intrinsics(NULL, pinhole, 1, 9, out)
                            : rst_orthographic(NULL, -3, 2, -1.5f, 2, lens == 3 ? 1 : -2, 9, out);
    CHECK(result == RST_OK, "lens %d", lens);
    result = rst_look_at(NULL, (rst_vec3){1, 2, 4}, (rst_vec3){0, 0, 0}, (rst_vec3){0, 1, 0},
                         &camera.view);
    CHECK(result == RST_OK, "look at");
    return camera;
}

static void use_camera(const fixture *s, const rst_camera *camera, int guard_band)
{
    rst_view_desc desc = {.projection = {RST_PROJECTION_MATRIX, .matrix = camera->projection},
                          .guard_band = guard_band};
    CHECK_OK(s->ctx, rst_view_configure(s->view, &desc));
    CHECK_OK(s->ctx, rst_stack_load(rst_view_camera(s->view), &camera->view));
}

TEST(a_projection_matrix_agrees_with_the_camera_math)
{
    fixture s = fixture_open_recorder((test_path){0}, WIDTH, HEIGHT, NULL);
    const rst_material *material = plain_material(&s);
    test_random random = {1};
    for (int i = 0; i < 20 * LENSES; i++) {
        rst_camera camera = make_camera(i % LENSES);
        use_camera(&s, &camera, 0);
        rst_vec3 point = random_point(&random, (rst_vec3){0}, 0.6f);
        rst_vec3 pixel;
        CHECK_OK(s.ctx, rst_camera_world_to_pixel(s.ctx, &camera, point, &pixel));
        const float *m = camera.projection.m;
        float z = (m[14] - m[10] * pixel.z) / (m[15] - m[11] * pixel.z);
        check_landing(&s, material, point, (rst_vec3){pixel.x - 0.5f, pixel.y - 0.5f, (z + 1) / 2});
    }
    fixture_close(&s);
}

static void show_varyings(const rst_fragments *f)
{
    for (size_t i = 0; i < f->count; i++) {
        for (int k = 0; k < 4; k++) {
            f->color[k][i] = 1;
            f->extra[k][i] = k < 3 ? f->varying[k][i] : f->uv[0].u[i];
        }
    }
}

static void check_floor(const fixture *s, const rst_camera *camera, int lens)
{
    rst_vec4 *seen = target_read(&s->target, RST_PLANE_EXTRA);
    for (int at = 0; at < WIDTH * HEIGHT; at++) {
        int row = at / WIDTH;
        rst_ray ray;
        CHECK_OK(s->ctx, rst_camera_pixel_to_ray(s->ctx, camera, (float)(at % WIDTH) + 0.5f,
                                                 (float)row + 0.5f, &ray));
        float t = -ray.origin.y / ray.direction.y;
        rst_vec2 hit = {ray.origin.x + t * ray.direction.x, ray.origin.z + t * ray.direction.z};
        float margin = fminf(fminf(t - ray.t_min, (ray.t_max > 0 ? ray.t_max : INFINITY) - t),
                             20 - fmaxf(fabsf(hit.x), fabsf(hit.y)));
        bool lit = s->target.pixels[at] != 0;
        CHECK(lit == (margin > 0) || fabsf(margin) < 0.02f, "lens %d: pixel %d, margin %g", lens,
              at, margin);
        float error = hypotf(seen[at].x - hit.x, seen[at].z - hit.y) + fabsf(seen[at].w - hit.x);
        CHECK(!lit || error < 0.02f, "lens %d: pixel %d is off by %g", lens, at, error);
    }
    free(seen);
}

/* A floor that reaches behind the eye and past the far plane carries its own position. */
TEST(clipped_varyings_match_a_ray_through_each_pixel)
{
    static const rst_vec3 ground[4] = {{-20, 0, 20}, {20, 0, 20}, {20, 0, -20}, {-20, 0, -20}};
    static const rst_shader shader = {show_varyings, .inputs = RST_INPUT_UV0, .varyings = 3};
    fixture s = fixture_open((test_path){0},
                             (rst_raster_desc){WIDTH, HEIGHT, .planes = RST_PLANE_EXTRA}, NULL);
    const rst_material *material =
        MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_VARYINGS, .size = 1},
                 {RST_LAYER_VARYINGS, .size = 2}, {RST_LAYER_UV}, {RST_LAYER_DRAW});
    const size_t stride = sizeof *ground;
    rst_draw draw = {
        RST_QUADS,
        4,
        {{ground, 4}, {ground, 4, stride}, {&ground->y, 4, stride}, {ground, 4, stride}}};
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.shader = &shader}));
    for (int i = 0; i < 2 * LENSES; i++) {
        rst_camera camera = make_camera(i % LENSES);
        use_camera(&s, &camera, i / LENSES);
        fixture_pass(&s, material, &draw);
        check_floor(&s, &camera, i);
    }
    fixture_close(&s);
}

/* Six walls of n by n quads, from -1 to 1. Neighbours compute the same corners. */
static size_t build_room(int n, rst_vec3 *corners)
{
    size_t count = 0;
    for (int i = 0; i < 6 * n * n * 4; i++) {
        int wall = i / (4 * n * n);
        int column = i / 4 % n + (i % 4 == 1 || i % 4 == 2);
        int row = i / 4 / n % n + i % 4 / 2;
        float at[3];
        at[wall % 3] = wall < 3 ? -1 : 1;
        at[(wall + 1) % 3] = (float)(2 * column - n) / (float)n;
        at[(wall + 2) % 3] = (float)(2 * row - n) / (float)n;
        corners[count++] = (rst_vec3){at[0], at[1], at[2]};
    }
    return count;
}

TEST(a_closed_room_covers_every_pixel_once_however_it_is_clipped)
{
    rst_vec3 corners[6 * 3 * 3 * 4];
    for (int samples = 1; samples <= 4; samples += 3) {
        fixture s =
            fixture_open((test_path){0}, (rst_raster_desc){161, 120, .samples = samples}, NULL);
        const rst_material *material = plain_material(&s);
        rst_state counting = {
            .cull = RST_CULL_NONE, .depth = RST_DEPTH_OFF, .blend = RST_BLEND_FACTORS};
        CHECK_OK(s.ctx, rst_view_set_state(s.view, &counting));
        for (uint32_t seed = 0; seed < 300; seed++) {
            test_random random = {seed};
            rst_view_desc desc = {.projection = {.fov = 100, .near_z = 0.01f},
                                  .guard_band = (int)seed % 3};
            CHECK_OK(s.ctx, rst_view_configure(s.view, &desc));
            rst_vec3 axis = random_point(&random, (rst_vec3){0}, 1);
            rst_vec3 eye = random_point(&random, (rst_vec3){0}, 0.9f);
            rst_stack *camera = rst_view_camera(s.view);
            rst_stack_reset(camera);
            rst_stack_rotate(camera, random_between(&random, 0, 6), axis.x, axis.y, axis.z);
            rst_stack_translate(camera, eye.x, eye.y, eye.z);
            rst_draw draw = plain_draw(RST_QUADS, corners, build_room(seed & 1 ? 3 : 1, corners),
                                       &(uint32_t){4});
            fixture_pass(&s, material, &draw);
            for (size_t at = 0; at < s.target.area; at++) {
                CHECK(s.target.pixels[at] == 4, "seed %u, %d samples: pixel (%zu, %zu) is %u", seed,
                      samples, at % 161, at / 161, s.target.pixels[at]);
            }
        }
        fixture_close(&s);
    }
}

TEST(a_viewport_that_leaves_the_device_keeps_its_picture_in_place)
{
    for (int kind = 0; kind < 2; kind++) {
        rst_view_desc desc = {{-20, 10, 100, 80}, {kind, .fov = 90}};
        fixture s = fixture_open_recorder((test_path){0}, WIDTH, HEIGHT, &desc);
        rst_vec3 want = {-20 + 50 * 1.25f - 0.5f, 10 + 40 - 50 * 0.5f - 0.5f,
                         kind ? 0.001f : 900 / 999.9f};
        check_landing(&s, plain_material(&s), (rst_vec3){0.25f, 0.5f, -1}, want);
        rst_view_info info;
        CHECK_OK(s.ctx, rst_view_get_info(s.view, &info));
        CHECK(memcmp(&info.scissor, &(rst_rect){0, 10, 80, HEIGHT}, sizeof info.scissor) == 0 &&
                  info.viewport.width == 80 && info.volume.orthographic == kind,
              "kind %d", kind);
        fixture_close(&s);
    }
}

TEST(views_share_a_frame_by_turns)
{
    static const rst_vec3 huge[3] = {{-90, -90, -3}, {90, -90, -3}, {0, 90, -3}};
    fixture s = fixture_open((test_path){0}, (rst_raster_desc){WIDTH, HEIGHT},
                             &(rst_view_desc){.clear = {RED}});
    const rst_material *material = plain_material(&s);
    fixture inset = s;
    CHECK_OK(s.ctx, rst_view_create(s.target.device, &(rst_view_desc){{60, 5, 9, 7}}, &inset.view));
    fixture_begin(&s);
    CHECK_REFUSED(s.ctx, rst_view_begin(inset.view), "");
    fixture_end(&s);
    rst_draw draw = plain_draw(RST_TRIANGLES, huge, 3, &(uint32_t){GREEN});
    fixture_pass(&inset, material, &draw);
    CHECK_OK(s.ctx, rst_view_configure(inset.view, &(rst_view_desc){{-50, 5, 9, 7}}));
    fixture_pass(&inset, material, &draw);
    for (int at = 0; at < WIDTH * HEIGHT; at++) {
        bool inside = in_rect((rst_rect){60, 5, 69, 12}, at % WIDTH, at / WIDTH);
        CHECK(s.target.pixels[at] == (inside ? GREEN : RED), "pixel %d is %08x", at,
              s.target.pixels[at]);
    }
    rst_view_destroy(inset.view);
    fixture_close(&s);
}

/* How far the point is outside the frustum's worst plane. */
static float distance_outside(const rst_frustum *frustum, rst_vec3 p)
{
    float worst = -INFINITY;
    for (const rst_vec4 *plane = frustum->planes; plane < frustum->planes + 6; plane++) {
        if (plane->x != 0 || plane->y != 0 || plane->z != 0) { /* not one at infinity */
            worst = fmaxf(worst, plane->x * p.x + plane->y * p.y + plane->z * p.z + plane->w);
        }
    }
    return worst;
}

TEST(the_sphere_test_keeps_what_is_visible_and_drops_what_is_beyond_a_plane)
{
    fixture s = fixture_open_recorder((test_path){0}, WIDTH, HEIGHT, NULL);
    test_random random = {2};
    for (int lens = 0; lens < 2 * LENSES; lens++) {
        rst_camera camera = make_camera(lens % LENSES);
        for (int i = 0; i < 12 && lens >= LENSES; i++) {
            camera.view.m[i] *= 3; /* a camera that scales the world */
        }
        use_camera(&s, &camera, 0);
        rst_frustum frustum;
        CHECK_OK(s.ctx, rst_camera_frustum(s.ctx, &camera, &frustum));
        for (int i = 0; i < 2000; i++) {
            rst_vec3 center = random_point(&random, (rst_vec3){0}, 7);
            float radius = random_between(&random, 0, 2);
            rst_vec3 within = random_point(&random, center, radius * 0.57f);
            bool seen = rst_view_sees_sphere(s.view, center, radius);
            CHECK(seen ? distance_outside(&frustum, center) < 1.8f * radius + 0.01f
                       : distance_outside(&frustum, within) > 0,
                  "lens %d, sphere %d: %d", lens, i, seen);
        }
    }
    CHECK(!rst_view_sees_sphere(NULL, (rst_vec3){0}, 1), "no view");
    fixture_close(&s);
}

TEST(a_draw_keeps_the_matrices_and_state_that_it_was_recorded_with)
{
    fixture s = fixture_open_recorder((test_path){0}, WIDTH, HEIGHT, NULL);
    const rst_material *material = plain_material(&s);
    rst_draw draw = plain_draw(RST_POINTS, triangle, 1, &(uint32_t){WHITE});
    rst_vec3 want[4];
    fixture_begin(&s);
    for (uint32_t i = 0; i < 4; i++) {
        rst_stack_translate(i % 2 ? rst_view_camera(s.view) : rst_view_object(s.view), 0.25f, 0, 0);
        CHECK_OK(s.ctx, rst_view_set_state(s.view, i < 3 ? &(rst_state){.blend = 3 - i} : NULL));
        CHECK_OK(s.ctx, rst_view_project(s.view, triangle[0], &want[i]));
        draw.id = i;
        fixture_draw(&s, material, &draw);
    }
    rst_stack_reset(rst_view_object(s.view));
    fixture_end(&s);
    rst_recording got = fixture_recording(&s, 4);
    for (uint32_t i = 0; i < 4; i++) {
        const rst_recorded *p = &got.primitives[i];
        CHECK(p->id == i && got.states[p->state].blend == 3 - i &&
                  fabsf(p->vertices[0].x - want[i].x) < 1e-3f &&
                  (i == 0 || want[i].x > want[i - 1].x + 1),
              "draw %u", i);
    }
    fixture_close(&s);
}

TEST(primitives_that_are_not_finite_are_dropped_alone)
{
    static const float bad[] = {NAN, -NAN, INFINITY, -INFINITY};
    for (int kind = 0; kind < 2; kind++) {
        fixture s = fixture_open_recorder((test_path){0}, WIDTH, HEIGHT,
                                          &(rst_view_desc){.projection = {kind}});
        const rst_material *material = plain_material(&s);
        for (size_t i = 0; i < 9 * COUNT(bad); i++) {
            float points[18];
            memcpy(points, triangle, sizeof triangle);
            memcpy(points + 9, triangle, sizeof triangle);
            points[i % 9] = bad[i / 9];
            fixture_pass(&s, material,
                         &(rst_draw){RST_TRIANGLES, 6, {{points, 6}, constant_stream(bad)}});
            fixture_recording(&s, 1);
        }
        fixture_close(&s);
    }
}

TEST(bad_descriptions_are_refused_and_change_nothing)
{
    rst_view_desc bad[] = {
        {.projection = {RST_PROJECTION_MATRIX, .matrix = make_camera(0).projection}, .exact = true},
        {.projection = {RST_PROJECTION_MATRIX}},
        {.projection = {RST_PROJECTION_MATRIX + 1}},
        {.projection = {.fov = 180}},
        {.projection = {.fov = NAN}},
        {.projection = {.aspect = -1}},
        {.projection = {.near_z = -1}},
        {.projection = {.near_z = 5, .far_z = 4}},
        {.viewport = {0, 0, -5, 5}},
        {.viewport = {NAN, 0, 5, 5}},
        {.guard_band = 3},
        {.guard_band = 1 << 30},
    };
    bad[0].projection.matrix.m[2] = 0.3f; /* oblique */
    fixture s = fixture_open_recorder((test_path){0}, WIDTH, HEIGHT, NULL);
    rst_vec3 before;
    CHECK_OK(s.ctx, rst_view_project(s.view, triangle[0], &before));
    for (size_t i = 0; i < COUNT(bad); i++) {
        rst_view *view = s.view;
        CHECK(rst_view_create(s.target.device, &bad[i], &view) == RST_ERR_ARGUMENT && !view,
              "case %zu", i);
        CHECK_REFUSED(s.ctx, rst_view_configure(s.view, &bad[i]), i ? "" : "oblique");
    }
    check_landing(&s, plain_material(&s), triangle[0], before);
    fixture_close(&s);
}

TEST(misuse_is_refused_and_leaves_the_device_usable)
{
    fixture s = fixture_open((test_path){0}, (rst_raster_desc){WIDTH, HEIGHT}, NULL);
    const rst_material *material = plain_material(&s);
    const rst_draw good = plain_draw(RST_TRIANGLES, triangle, 3, &(uint32_t){RED});
    CHECK_REFUSED(s.ctx, rst_view_draw(s.view, material, &good), "");
    CHECK_REFUSED(s.ctx, rst_view_end(s.view), "");
    CHECK_REFUSED(s.ctx, rst_view_set_state(s.view, &(rst_state){.blend = 99}), "blend");
    fixture_begin(&s);
    CHECK_REFUSED(s.ctx, rst_view_begin(s.view), "");
    CHECK_REFUSED(s.ctx, rst_view_configure(s.view, NULL), "");
    CHECK_REFUSED(s.ctx, rst_view_draw(s.view, NULL, &good), "");
    rst_draw draw = good;
    draw.indices16 = (const uint16_t[]){0, 1, 3};
    draw.indices32 = (const uint32_t[]){0, 1, UINT32_MAX};
    draw.index_count = 3;
    CHECK_REFUSED(s.ctx, rst_view_draw(s.view, material, &draw), "indices");
    fixture_end(&s);
    for (int wide = 0; wide < 2; wide++) {
        rst_draw broken = draw;
        broken.indices16 = wide ? NULL : draw.indices16;
        broken.indices32 = wide ? draw.indices32 : NULL;
        fixture_begin(&s);
        fixture_draw(&s, material, &good);
        fixture_draw(&s, material, &broken);
        CHECK_REFUSED(s.ctx, rst_view_end(s.view), "draw 1");
    }
    fixture abandoned = s;
    CHECK_OK(s.ctx, rst_view_create(s.target.device, NULL, &abandoned.view));
    fixture_begin(&abandoned);
    fixture_draw(&abandoned, material, &good);
    rst_view_destroy(abandoned.view);
    CHECK(target_at(&s.target, 48, 32) == 0, "the destroyed view drew");
    fixture_pass(&s, material, &good);
    CHECK(target_at(&s.target, 48, 32) == RED, "the device no longer draws");
    fixture_close(&s);
}

TEST(a_view_follows_its_device_to_another_size)
{
    fixture s = fixture_open((test_path){0}, (rst_raster_desc){WIDTH, HEIGHT}, NULL);
    fixture fresh = fixture_open((test_path){0}, (rst_raster_desc){HEIGHT, WIDTH}, NULL);
    const rst_draw draw = plain_draw(RST_TRIANGLES, triangle, 3, &(uint32_t){RED});
    target_configure(&s.target,
                     (rst_raster_desc){HEIGHT, WIDTH, s.target.pixels, .format = RST_FORMAT_BGRA8});
    fixture_pass(&s, plain_material(&s), &draw);
    fixture_pass(&fresh, plain_material(&fresh), &draw);
    CHECK(target_at(&fresh.target, HEIGHT / 2, WIDTH / 2) == RED &&
              target_hash(&s.target, 0) == target_hash(&fresh.target, 0),
          "the pictures differ");
    fixture_close(&fresh);
    fixture_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_built_in_projections_have_their_stated_defaults),
        cmocka_unit_test(a_projection_matrix_agrees_with_the_camera_math),
        cmocka_unit_test(clipped_varyings_match_a_ray_through_each_pixel),
        cmocka_unit_test(a_closed_room_covers_every_pixel_once_however_it_is_clipped),
        cmocka_unit_test(a_viewport_that_leaves_the_device_keeps_its_picture_in_place),
        cmocka_unit_test(views_share_a_frame_by_turns),
        cmocka_unit_test(the_sphere_test_keeps_what_is_visible_and_drops_what_is_beyond_a_plane),
        cmocka_unit_test(a_draw_keeps_the_matrices_and_state_that_it_was_recorded_with),
        cmocka_unit_test(primitives_that_are_not_finite_are_dropped_alone),
        cmocka_unit_test(bad_descriptions_are_refused_and_change_nothing),
        cmocka_unit_test(misuse_is_refused_and_leaves_the_device_usable),
        cmocka_unit_test(a_view_follows_its_device_to_another_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
