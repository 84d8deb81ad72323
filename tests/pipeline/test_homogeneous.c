/* Homogeneous clip space against a per-pixel formula that needs no clipping: a pixel at (x, y) sees
 * the point b0 * v0 + b1 * v1 + b2 * v2 of a triangle, where b solves
 * sum(bi * (xi, yi, wi)) = (x, y, 1) and no bi is negative. */
#include "pipeline/fixture.h"

enum {
    WIDTH = 56,
    HEIGHT = 40,
    PLANES = RST_PLANE_DEPTH | RST_PLANE_DISTANCE | RST_PLANE_EXTRA,
};

typedef enum way_in {
    BY_MATRIX,
    BY_SHADER,
    BY_OBJECT_STACK, /* a layer chain */
    BY_PROJECTION,   /* the same, with the matrix as the view's projection */
    WAY_COUNT
} way_in;

typedef struct clip_case {
    rst_vec3 positions[3];
    float values[3];
    rst_mat4 matrix;
    rst_geometry_state geometry;
} clip_case;

static clip_case random_case(uint32_t seed)
{
    test_random random = {seed};
    clip_case c = {.values = {0.1f, 0.9f, 0.5f}};
    for (size_t i = 0; i < 3; i++) {
        c.positions[i] = random_point(&random, (rst_vec3){0}, seed % 5 ? 2 : 40);
    }
    for (size_t i = 0; i < 16; i++) {
        c.matrix.m[i] = random_between(&random, -1, 1) * (i % 4 == 2 ? 0.6f : 1);
    }
    c.matrix.m[15] += 1;
    rst_geometry_state *g = &c.geometry;
    g->space = (rst_space)random_below(&random, 2);
    g->flip_y = random_below(&random, 4) == 0;
    if (random_below(&random, 2)) {
        rst_vec3 corner = random_point(&random, (rst_vec3){0}, 20);
        g->viewport = (rst_viewport){rintf(corner.x), rintf(corner.y), rintf(50 + corner.z), 45};
    }
    g->has_depth_range = random_below(&random, 2);
    g->depth_range[0] = random_between(&random, 0, 1);
    g->depth_range[1] = random_between(&random, 0, 1);
    g->clip_plane_count = seed % 3 ? 0 : 1 + (int)random_below(&random, RST_MAX_CLIP_PLANES);
    for (int i = 0; i < g->clip_plane_count; i++) {
        rst_vec3 normal = random_point(&random, (rst_vec3){0}, 1);
        g->clip_planes[i] = (rst_vec4){normal.x, normal.y, normal.z, random_between(&random, 0, 1)};
    }
    return c;
}

typedef struct expected {
    bool covered;
    double z, w, value;
} expected;

static double determinant(const double a[3], const double b[3], const double c[3])
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

static expected expect(const clip_case *c, double column, double row)
{
    const rst_geometry_state *g = &c->geometry;
    const rst_viewport box =
        g->viewport.height > 0 ? g->viewport : (rst_viewport){0, 0, WIDTH, HEIGHT};
    const double ray[3] = {(column + 0.5 - box.x) / box.width * 2 - 1,
                           ((row + 0.5 - box.y) / box.height * 2 - 1) * (g->flip_y ? 1 : -1), 1};
    double xyw[3][3], z[3];
    for (size_t i = 0; i < 3; i++) {
        const rst_vec3 p = c->positions[i];
        for (size_t k = 0; k < 4; k++) {
            const float *m = c->matrix.m + k;
            *(k == 2 ? &z[i] : &xyw[i][k - (k == 3)]) =
                (double)p.x * m[0] + (double)p.y * m[4] + (double)p.z * m[8] + m[12];
        }
    }
    expected e = {fabs(ray[0]) < 1 && fabs(ray[1]) < 1};
    double sum = 0, distances[RST_MAX_CLIP_PLANES] = {0};
    for (size_t i = 0; i < 3; i++) {
        double b = determinant(ray, xyw[(i + 1) % 3], xyw[(i + 2) % 3]) /
                   determinant(xyw[0], xyw[1], xyw[2]);
        e.covered &= b >= 0;
        sum += b;
        e.z += b * z[i];
        e.value += b * c->values[i];
        for (int k = 0; k < g->clip_plane_count; k++) {
            const rst_vec4 n = g->clip_planes[k];
            const rst_vec3 p = c->positions[i];
            distances[k] += b * (n.x * p.x + n.y * p.y + n.z * p.z + n.w);
        }
    }
    for (int k = 0; k < g->clip_plane_count; k++) {
        e.covered &= distances[k] >= 0;
    }
    e.z = g->space == RST_SPACE_CLIP ? (e.z + 1) / 2 : e.z;
    e.covered &= e.z >= 0 && e.z <= 1;
    e.z = g->has_depth_range ? g->depth_range[0] + e.z * (g->depth_range[1] - g->depth_range[0])
                             : e.z;
    e.w = 1 / sum;
    e.value /= sum;
    return e;
}

static void transform_and_measure(rst_vertices *v)
{
    const clip_case *c = v->uniforms;
    for (size_t i = 0; i < v->count; i++) {
        const float x = v->attribute[0][0][i], y = v->attribute[0][1][i], z = v->attribute[0][2][i];
        for (size_t k = 0; k < 4; k++) {
            const float *m = c->matrix.m + k;
            v->position[k][i] = x * m[0] + y * m[4] + z * m[8] + m[12];
        }
        for (int k = 0; k < c->geometry.clip_plane_count; k++) {
            const rst_vec4 n = c->geometry.clip_planes[k];
            v->clip_distance[k][i] = n.x * x + n.y * y + n.z * z + n.w;
        }
        v->varying[RST_MAX_VARYINGS - 1][i] = v->varying[0][i] = c->values[v->vertex[i]];
    }
}

static void show_last_varying(const rst_fragments *f)
{
    const int *varyings = f->uniforms;
    for (size_t i = 0; i < f->count; i++) {
        f->color[0][i] = f->color[1][i] = f->color[2][i] = f->color[3][i] = 1;
        f->extra[0][i] = f->varying[*varyings - 1][i];
    }
}

static void draw_case(fixture *s, const rst_material *chain, const clip_case *c, way_in way)
{
    static const rst_mat4 identity = RST_MAT4_IDENTITY;
    const int varyings = way == BY_SHADER ? RST_MAX_VARYINGS : 1;
    const rst_shader shader = {show_last_varying, .varyings = varyings};
    const rst_vertex_shader vertex_shader = {transform_and_measure, .inputs = 1,
                                             .outputs = RST_WRITES_POSITION, .varyings = varyings,
                                             .clip_distances = c->geometry.clip_plane_count};
    rst_geometry_state geometry = c->geometry;
    geometry.clip_plane_count = way == BY_SHADER ? 0 : geometry.clip_plane_count;
    rst_view_desc desc = {.projection = {RST_PROJECTION_MATRIX,
                                         .matrix = way == BY_PROJECTION ? c->matrix : identity}};
    CHECK_OK(s->ctx, rst_view_configure(s->view, &desc));
    CHECK_OK(s->ctx, rst_view_set_geometry(s->view, &geometry));
    CHECK_OK(s->ctx,
             rst_view_set_state(s->view, &(rst_state){.shader = &shader,
                                                      .uniforms = &varyings,
                                                      .cull = RST_CULL_NONE,
                                                      .depth_compare = RST_COMPARE_ALWAYS}));
    rst_stack_load(rst_view_object(s->view), way == BY_OBJECT_STACK ? &c->matrix : &identity);
    fixture_begin(s);
    if (way >= BY_OBJECT_STACK) {
        fixture_draw(s, chain, &(rst_draw){RST_TRIANGLES, 3, {{c->positions, 3}, {c->values, 3}}});
    } else {
        const rst_vertex_array arrays[] = {{RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, c->positions},
                                           {RST_ATTRIBUTE_VARYINGS0, RST_FLOAT, 1, c->values}};
        fixture_draw_arrays(s, &(rst_array_draw){RST_TRIANGLES, 3, arrays, 2, .matrix = &c->matrix,
                                                 .shader = way == BY_SHADER ? &vertex_shader : NULL,
                                                 .uniforms = c});
    }
    fixture_end(s);
}

/* Snapping moves a vertex by up to 1/512 pixel, so a pixel may show what lies a little beside it.
 * Returns how many covered pixels it checked. */
static size_t check_pixels(const fixture *s, const clip_case *c, uint32_t seed)
{
    float *depths = target_read(&s->target, RST_PLANE_DEPTH);
    float *distances = target_read(&s->target, RST_PLANE_DISTANCE);
    float *extras = target_read(&s->target, RST_PLANE_EXTRA);
    size_t checked = 0;
    for (int at = 0; at < WIDTH * HEIGHT; at++) {
        const int x = at % WIDTH, y = at / WIDTH;
        const expected e = expect(c, x, y);
        expected slack = {true, 1e-5, 1e-4 * fabs(e.w), 1e-4};
        for (int k = 0; k < 4; k++) {
            expected beside = expect(c, x + (k & 1 ? 0.02 : -0.02), y + (k & 2 ? 0.02 : -0.02));
            slack.covered &= beside.covered == e.covered;
            slack.z += fabs(beside.z - e.z);
            slack.w += fabs(beside.w - e.w);
            slack.value += fabs(beside.value - e.value);
        }
        CHECK(!slack.covered || e.covered == (s->target.pixels[at] != 0), "seed %u, %s: (%d, %d)",
              seed, target_name(&s->target), x, y);
        if (slack.covered && e.covered) {
            const float value = extras[RST_EXTRA_OUTPUTS * at];
            CHECK(fabs(depths[at] - e.z) <= slack.z && fabs(distances[at] - e.w) <= slack.w &&
                      fabs(value - e.value) <= slack.value,
                  "seed %u, %s: (%d, %d) has %g %g %g, not %g %g %g", seed, target_name(&s->target),
                  x, y, depths[at], distances[at], value, e.z, e.w, e.value);
            checked++;
        }
    }
    free(depths);
    free(distances);
    free(extras);
    return checked;
}

TEST(any_matrix_viewport_depth_range_and_planes_follow_the_formula)
{
    test_path paths[TEST_MAX_PATHS];
    const size_t path_count = test_paths(paths);
    size_t checked[WAY_COUNT] = {0};
    for (uint32_t p = 0; p < path_count; p++) {
        fixture s =
            fixture_open(paths[p], (rst_raster_desc){WIDTH, HEIGHT, .planes = PLANES}, NULL);
        const rst_material *chain =
            MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_VARYINGS, .size = 1}, {RST_LAYER_DRAW});
        for (uint32_t seed = 1000 * p; seed < 1000 * p + 120; seed++) {
            const way_in way = (way_in)(seed % WAY_COUNT);
            clip_case c = random_case(seed);
            if (way == BY_OBJECT_STACK) { /* where world space is not the positions' */
                c.geometry = seed % 8 < 4 ? (rst_geometry_state){0} : c.geometry;
                c.geometry.clip_plane_count = 0;
            }
            draw_case(&s, chain, &c, way);
            checked[way] += check_pixels(&s, &c, seed);
        }
        fixture_close(&s);
    }
    for (int way = 0; way < WAY_COUNT; way++) {
        CHECK(checked[way] > 5000, "way %d covered only %zu pixels", way, checked[way]);
    }
}

static void draw_positions(const fixture *s, rst_primitive primitive, const rst_vec3 *positions,
                           size_t count)
{
    const rst_vertex_array array = {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, positions};
    fixture_begin(s);
    fixture_draw_arrays(s, &(rst_array_draw){primitive, count, &array, 1});
    fixture_end(s);
}

TEST(reversed_z_with_no_far_plane_keeps_every_bit)
{
    const float near_z = 1e-4f;
    const rst_view_desc desc = {
        .projection = {RST_PROJECTION_MATRIX, .matrix = {{1, [5] = 1, [11] = -1, [14] = near_z}}}};
    fixture s = fixture_open_recorder((test_path){0}, WIDTH, HEIGHT, &desc);
    CHECK_OK(s.ctx,
             rst_view_set_geometry(s.view, &(rst_geometry_state){RST_SPACE_CLIP_ZERO_TO_ONE}));
    const rst_vec3 points[] = {
        {0, 0, -near_z}, {0, 0, -50}, {0, 0, -50.001f}, {0, 0, -3e20f}, {0, 0, -near_z / 2}};
    draw_positions(&s, RST_POINTS, points, COUNT(points));
    const rst_recording seen = fixture_recording(&s, 4);
    for (size_t i = 0; i < 4; i++) {
        const rst_vertex *v = seen.primitives[i].vertices;
        CHECK(v->z == near_z / -points[i].z && v->rhw == 1 / -points[i].z, "point %zu has Z %g", i,
              v->z);
    }
    fixture_close(&s);
}

TEST(the_default_matrix_is_the_views_for_every_kind_of_projection)
{
    for (int i = 0; i < 4; i++) {
        const rst_view_desc desc = {{-9, 3, 80, 30},
                                    {(rst_projection_kind)(i % 2), .near_z = 1, .far_z = 9}};
        fixture s = fixture_open_recorder((test_path){0}, WIDTH, HEIGHT, &desc);
        const rst_vec3 point = {0.2f, -0.1f, 0.3f};
        rst_stack_translate(rst_view_camera(s.view), 0, 0, -4);
        rst_stack_rotate(rst_view_object(s.view), 1, 1, 2, 3);
        rst_vec3 classic, projected;
        CHECK_OK(s.ctx, rst_view_project(s.view, point, &classic));
        CHECK_OK(s.ctx, rst_view_set_geometry(s.view, &(rst_geometry_state){(rst_space)(i / 2)}));
        CHECK_OK(s.ctx, rst_view_project(s.view, point, &projected));
        draw_positions(&s, RST_POINTS, &point, 1);
        const rst_vertex *v = fixture_recording(&s, 1).primitives->vertices;
        CHECK(fabsf(v->x - classic.x) + fabsf(v->y - classic.y) + fabsf(v->z - classic.z) < 1e-4f &&
                  fabsf(v->x - projected.x) + fabsf(v->y - projected.y) +
                          fabsf(v->z - projected.z) <
                      1e-4f,
              "case %d", i);
        fixture_close(&s);
    }
}

TEST(clip_planes_are_in_world_space_and_a_guard_band_of_one_clips_at_the_viewport)
{
    const rst_view_desc desc = {.projection = {RST_PROJECTION_ORTHOGRAPHIC, .near_z = -1},
                                .guard_band = 1};
    fixture s = fixture_open_recorder((test_path){0}, 100, 100, &desc);
    CHECK_OK(s.ctx, rst_view_set_geometry(
                        s.view, &(rst_geometry_state){.clip_plane_count = 1,
                                                      .clip_planes = {{-1, 0, 0, 0.5f}}}));
    rst_stack_translate(rst_view_object(s.view), 10, 0, 0);
    draw_positions(&s, RST_LINES, (rst_vec3[]){{-30, 0, 0}, {0, 0, 0}}, 2);
    const rst_vertex *ends = fixture_recording(&s, 1).primitives->vertices;
    CHECK(ends[0].x == -0.5f && ends[1].x == 74.5f, "from %g to %g", ends[0].x, ends[1].x);
    draw_positions(&s, RST_POINTS, (rst_vec3[]){{-9.4f, 0, 0}, {-9.6f, 0, 0}, {-11.1f, 0, 0}}, 3);
    fixture_recording(&s, 1);
    fixture_close(&s);
}

TEST(classic_points_tolerate_the_rounding_of_an_inverse_but_no_projection)
{
    fixture s = fixture_open_recorder((test_path){0}, WIDTH, HEIGHT, NULL);
    const rst_stream positions = {&(rst_vec3){0, 0, -1}, 1};
    rst_mat4 camera = RST_MAT4_IDENTITY;
    rst_work_vertex out;
    camera.m[15] = 0.99999994f;
    rst_stack_load(rst_view_camera(s.view), &camera);
    CHECK_OK(s.ctx, rst_view_transform(s.view, &positions, &out.point, &out.code));
    camera.m[7] = 0.1f;
    rst_stack_load(rst_view_camera(s.view), &camera);
    CHECK_REFUSED(s.ctx, rst_view_transform(s.view, &positions, &out.point, &out.code), "affine");
    fixture_close(&s);
}

/* A fan around a point in sight, whose rim runs far behind the eye and beyond the guard band. */
TEST(clipped_neighbours_leave_no_crack_and_no_overlap)
{
    fixture s = fixture_open((test_path){0}, (rst_raster_desc){200, 150},
                             &(rst_view_desc){.projection = {.near_z = 1e-3f, .far_z = INFINITY}});
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.cull = RST_CULL_NONE,
                                                            .depth = RST_DEPTH_OFF,
                                                            .blend = RST_BLEND_FACTORS}));
    rst_vec3 fan[102] = {{0.1f, 0.2f, -3}};
    for (int i = 0; i <= 100; i++) {
        const float angle = (float)(i % 100) * 0.0628318f;
        fan[i + 1] =
            (rst_vec3){9000 * cosf(angle), 9000 * sinf(angle), -3 + 4000 * sinf(angle + 1)};
    }
    const uint32_t one = 1;
    const rst_vertex_array arrays[] = {{RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, fan},
                                       {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &one, RST_CONSTANT}};
    fixture_begin(&s);
    fixture_draw_arrays(&s, &(rst_array_draw){RST_TRIANGLE_FAN, COUNT(fan), arrays, 2});
    fixture_end(&s);
    for (size_t at = 0; at < s.target.area; at++) {
        CHECK(s.target.pixels[at] == 1, "pixel %zu was drawn %u times", at, s.target.pixels[at]);
    }
    fixture_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_matrix_viewport_depth_range_and_planes_follow_the_formula),
        cmocka_unit_test(reversed_z_with_no_far_plane_keeps_every_bit),
        cmocka_unit_test(the_default_matrix_is_the_views_for_every_kind_of_projection),
        cmocka_unit_test(
            clip_planes_are_in_world_space_and_a_guard_band_of_one_clips_at_the_viewport),
        cmocka_unit_test(classic_points_tolerate_the_rounding_of_an_inverse_but_no_projection),
        cmocka_unit_test(clipped_neighbours_leave_no_crack_and_no_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
