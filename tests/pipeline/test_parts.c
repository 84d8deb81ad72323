/* Matrices, stacks, the transformer, the clipper and the sort, each used alone. The conformance
 * vectors pin their bits; these tests check their meaning and their edges. */
#include "pipeline/fixture.h"

static rst_vec3 apply(const rst_mat4 *matrix, rst_vec3 p)
{
    const float *m = matrix->m;
    return (rst_vec3){p.x * m[0] + p.y * m[4] + p.z * m[8] + m[12],
                      p.x * m[1] + p.y * m[5] + p.z * m[9] + m[13],
                      p.x * m[2] + p.y * m[6] + p.z * m[10] + m[14]};
}

static void check_near(rst_vec3 got, rst_vec3 want)
{
    CHECK(fabsf(got.x - want.x) + fabsf(got.y - want.y) + fabsf(got.z - want.z) < 1e-4f,
          "(%g, %g, %g), not (%g, %g, %g)", got.x, got.y, got.z, want.x, want.y, want.z);
}

TEST(the_newest_transform_on_a_stack_applies_first)
{
    rst_stack stack = {0};
    rst_stack_reset(&stack);
    rst_stack_translate(&stack, 10, 20, 30);
    rst_stack_rotate(&stack, 1.5707964f, 0, 0, 5);
    rst_mat4 rigid = stack.matrices[0];
    rst_stack_scale(&stack, 2, 3, 4);
    check_near(apply(&stack.matrices[0], (rst_vec3){1, 1, 1}), (rst_vec3){7, 22, 34});

    float rotation[9];
    rst_vec3 translation;
    rst_mat4 joined;
    CHECK(!rst_mat4_split(&rigid, rotation, &translation) &&
              !rst_mat4_join(rotation, translation, &joined) &&
              !rst_mat4_invert_rigid(&joined, &joined) &&
              !rst_mat4_concatenate(&stack.matrices[0], &joined, &joined),
          "a matrix call failed");
    check_near(translation, (rst_vec3){10, 20, 30});
    check_near(apply(&joined, (rst_vec3){1, 1, 1}), (rst_vec3){2, 3, 4});
    CHECK(rst_stack_rotate(&stack, 1, 0, 0, 0) == RST_ERR_ARGUMENT, "a zero axis");
}

TEST(a_stack_counts_changes_and_refuses_to_overflow)
{
    rst_stack stack = {0};
    rst_stack_reset(&stack);
    CHECK(rst_stack_pop(&stack) == RST_ERR_LIMIT, "popped the last matrix");
    for (int depth = 1; depth < RST_STACK_DEPTH; depth++) {
        CHECK(!rst_stack_push(&stack) && !rst_stack_translate(&stack, 1, 0, 0), "depth %d", depth);
    }
    CHECK(rst_stack_push(&stack) == RST_ERR_LIMIT, "pushed a full stack");
    for (int depth = RST_STACK_DEPTH - 1; depth > 0; depth--) {
        uint64_t serial = stack.serial;
        CHECK(stack.matrices[stack.top].m[12] == (float)depth && !rst_stack_pop(&stack) &&
                  stack.serial > serial,
              "depth %d", depth);
    }
}

/* For a point in front of the camera. */
static uint32_t expected_code(rst_vec3 p, const rst_volume *volume)
{
    uint32_t code =
        (p.z < volume->near_z ? RST_CLIP_NEAR : 0) | (p.z > volume->far_z ? RST_CLIP_FAR : 0);
    for (int frustum = 0; frustum < 2; frustum++) {
        float limit = ldexpf(volume->orthographic ? 1 : p.z, frustum ? 0 : volume->guard_shift);
        uint32_t sides =
            (p.y > limit ? RST_CLIP_PLUS_Y : 0) | (p.y < -limit ? RST_CLIP_MINUS_Y : 0) |
            (p.x > limit ? RST_CLIP_PLUS_X : 0) | (p.x < -limit ? RST_CLIP_MINUS_X : 0);
        code |= sides << frustum * RST_CLIP_FRUSTUM_SHIFT;
    }
    return code;
}

typedef struct record {
    rst_vec3 point;
    float fourth;
    uint32_t code, untouched;
} record;

static void check_transform(rst_context *ctx, size_t count)
{
    static const rst_mat4 matrix = {{1, 2, 0, 0, 0, 1, 0.25f, 0, 3, 0, 1, 0, 1, 2, 4, 1}};
    test_random random = {count};
    record *records = test_array(count, sizeof *records);
    rst_vec3 *inputs = test_array(count, sizeof *inputs);
    for (size_t i = 0; i < count; i++) {
        records[i].point = inputs[i] = random_point(&random, (rst_vec3){0}, 3);
    }
    bool in_place = count % 2;
    rst_transform_desc desc = {&matrix,
                               count % 5 == 0,
                               count % 3,
                               count,
                               .input = in_place ? (void *)records : inputs,
                               .input_stride = in_place ? sizeof *records : 0,
                               .points = records,
                               .point_stride = sizeof *records,
                               .codes = &records->code,
                               .code_stride = sizeof *records,
                               .volume = {count % 4 == 0, 1, 2, 6}};
    CHECK_OK(ctx, rst_transform(ctx, &desc));
    for (size_t i = 0; i < count; i++) {
        const record *r = &records[i];
        check_near(r->point, apply(&matrix, inputs[i]));
        CHECK(r->fourth == (desc.fourth == RST_FOURTH_RECIPROCAL ? 1 / r->point.z : 1) &&
                  r->code == expected_code(r->point, &desc.volume) && r->untouched == 0,
              "point %zu of %zu: fourth %g, code %x", i, count, r->fourth, r->code);
    }
    free(records);
    free(inputs);
}

TEST(the_transformer_takes_any_count_and_stride_and_works_in_place)
{
    test_path paths[TEST_MAX_PATHS];
    for (size_t path = test_paths(paths); path-- > 0;) {
        rst_context *ctx = test_context(paths[path]);
        for (size_t count = 0; count < 40; count++) {
            check_transform(ctx, count);
        }
        check_transform(ctx, 50003);
        rst_context_destroy(ctx);
    }
}

/* The corners carry their x and y as u and v. */
TEST(clipped_polygons_lie_in_the_volume_and_carry_their_attributes)
{
    int clipped = 0;
    for (uint32_t seed = 0; seed < 2000; seed++) {
        test_random random = {seed};
        rst_volume volume = {seed & 1, seed >> 1 & 1, seed & 1 ? 0 : 0.25f, 1};
        rst_vertex triangle[3];
        for (int i = 0; i < 3; i++) {
            rst_vec3 p = random_point(&random, (rst_vec3){0, 0, 0.5f}, 3);
            triangle[i] = (rst_vertex){p.x, p.y, p.z, 1, .u = p.x, .v2 = p.y};
        }
        rst_vertex polygon[RST_MAX_CLIP_VERTICES];
        int count = -1;
        rst_result result =
            rst_clip_triangle(&volume, RST_CLIP_NEEDED, seed & 4, triangle, polygon, &count);
        CHECK(result == RST_OK && (count == 0 || (count >= 3 && count <= 9)), "seed %u: %d", seed,
              count);
        for (const rst_vertex *v = polygon; v < polygon + count; v++) {
            float limit = ldexpf(volume.orthographic ? 1 : v->z, volume.guard_shift) + 1e-5f;
            CHECK(fabsf(v->x) <= limit && fabsf(v->y) <= limit && v->z > volume.near_z - 1e-5f &&
                      v->z < 1.00001f && fabsf(v->u - v->x) < 1e-5f && fabsf(v->v2 - v->y) < 1e-5f,
                  "seed %u: (%g, %g, %g)", seed, v->x, v->y, v->z);
        }
        clipped += count > 0;
    }
    CHECK(clipped > 500, "only %d triangles survived", clipped);
}

TEST(the_depth_sort_orders_any_input_and_refuses_nan)
{
    enum {
        ITEMS = 5000
    };
    static rst_sort_item items[ITEMS];
    test_random random = {1};
    for (uint32_t shape = 0; shape < 4; shape++) {
        static float keys[ITEMS];
        for (uint32_t i = 0; i < ITEMS; i++) {
            const uint32_t shapes[4] = {random_below(&random, 99), 7, ITEMS - i,
                                        i < ITEMS / 2 ? i : ITEMS - i};
            keys[i] = (float)shapes[shape];
            items[i] = (rst_sort_item){keys[i], i};
        }
        CHECK(rst_depth_sort(items, ITEMS) == RST_OK, "shape %u", shape);
        for (size_t i = 0; i < ITEMS; i++) {
            CHECK(items[i].key == keys[items[i].value] &&
                      (i == 0 || items[i - 1].key <= items[i].key),
                  "shape %u, item %zu", shape, i);
            keys[items[i].value] = -1;
        }
    }
    items[9].key = NAN;
    CHECK(rst_depth_sort(items, ITEMS) == RST_ERR_ARGUMENT, "a NaN key");
}

TEST(null_arguments_are_refused_and_null_objects_destroyed)
{
    rst_mat4 m = RST_MAT4_IDENTITY;
    rst_device *device = NULL;
    rst_view *view = NULL;
    rst_context *ctx = test_context((test_path){0});
    const rst_result results[] = {
        rst_mat4_concatenate(&m, NULL, &m),
        rst_mat4_invert_rigid(NULL, &m),
        rst_mat4_split(&m, NULL, NULL),
        rst_mat4_join(NULL, (rst_vec3){0}, &m),
        rst_stack_reset(NULL),
        rst_stack_push(NULL),
        rst_stack_pop(NULL),
        rst_stack_load(NULL, &m),
        rst_stack_multiply(NULL, &m),
        rst_transform(ctx, NULL),
        rst_transform(ctx, &(rst_transform_desc){.count = 1}),
        rst_depth_sort(NULL, 2),
        rst_clip_triangle(NULL, 0, false, NULL, NULL, NULL),
        rst_view_create(NULL, NULL, &view),
        rst_view_configure(NULL, NULL),
        rst_view_set_state(NULL, NULL),
        rst_view_begin(NULL),
        rst_view_draw(NULL, NULL, NULL),
        rst_view_end(NULL),
        rst_view_project(NULL, (rst_vec3){0}, NULL),
        rst_view_transform(NULL, NULL, NULL, NULL),
        rst_view_get_info(NULL, NULL),
        rst_material_create(ctx, NULL, NULL),
        rst_texture_create(ctx, NULL, NULL),
        rst_raster_create(ctx, NULL, &device),
        rst_raster_read(NULL, RST_PLANE_ID, &m),
        rst_device_create(ctx, NULL, &device),
        rst_recorder_create(NULL, 1, 1, &device),
        rst_recorder_read(NULL, NULL),
        rst_device_begin(NULL, NULL),
        rst_device_draw(NULL, NULL, NULL),
        rst_device_end(NULL),
    };
    for (size_t i = 0; i < COUNT(results); i++) {
        CHECK(results[i] == RST_ERR_ARGUMENT, "call %zu", i);
    }
    CHECK(!rst_view_camera(NULL) && !rst_view_object(NULL) && rst_material_slot(NULL, 0) == -1,
          "getters");
    rst_view_destroy(view);
    rst_device_destroy(device);
    rst_material_destroy(NULL);
    rst_texture_destroy(NULL);
    rst_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_newest_transform_on_a_stack_applies_first),
        cmocka_unit_test(a_stack_counts_changes_and_refuses_to_overflow),
        cmocka_unit_test(the_transformer_takes_any_count_and_stride_and_works_in_place),
        cmocka_unit_test(clipped_polygons_lie_in_the_volume_and_carry_their_attributes),
        cmocka_unit_test(the_depth_sort_orders_any_input_and_refuses_nan),
        cmocka_unit_test(null_arguments_are_refused_and_null_objects_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
