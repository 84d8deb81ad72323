/* Prepared meshes skip work, and change no pixel. */
#include "pipeline/fixture.h"

enum {
    MOST_SIDE = 260, /* vertices; enough to need 32-bit indices */
    SIZE = 96
};

static rst_vec3 positions[MOST_SIDE * MOST_SIDE];
static uint32_t colors[MOST_SIDE * MOST_SIDE];
static uint32_t indices[6 * MOST_SIDE * MOST_SIDE];

/* Rough ground from -1 to 1, around `center`. */
static rst_prepare_desc make_ground(uint32_t side, float center)
{
    test_random random = {side};
    size_t count = 0;
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side;
        positions[i] =
            (rst_vec3){center + 2.0f * (float)(i % side) / (float)side - 1,
                       random_between(&random, 0, 0.05f), 2.0f * (float)row / (float)side - 1};
        colors[i] = random_bits(&random) | BLACK;
        if (i % side + 1 < side && row + 1 < side) {
            const uint32_t quad[6] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
            memcpy(&indices[count], quad, sizeof quad);
            count += 6;
        }
    }
    positions[side + 1].y = NAN;
    return (rst_prepare_desc){{positions, side * side}, .indices32 = indices, .index_count = count};
}

static rst_draw plain_draw(const rst_prepare_desc *mesh)
{
    size_t count = mesh->positions.count;
    return (rst_draw){RST_TRIANGLES,
                      count,
                      {mesh->positions, {colors, count}},
                      .indices32 = mesh->indices32,
                      .index_count = mesh->index_count};
}

static rst_draw prepared_draw(const rst_prepare_desc *mesh, const rst_prepared *prepared)
{
    size_t count = mesh->positions.count;
    return (rst_draw){
        RST_TRIANGLES, count, {mesh->positions, {colors, count}}, .prepared = prepared};
}

static void place_camera(const fixture *s, test_random *random, float center)
{
    rst_stack *camera = rst_view_camera(s->view);
    rst_vec3 eye = random_point(random, (rst_vec3){center, 0, 0}, 1.5f);
    rst_stack_reset(camera);
    rst_stack_rotate(camera, random_between(random, 0, 1.5f), 1, 0, 0);
    rst_stack_rotate(camera, random_between(random, -3.2f, 3.2f), 0, 1, 0);
    rst_stack_translate(camera, -eye.x, -0.1f - fabsf(eye.y) / 4, -eye.z);
}

TEST(a_prepared_mesh_gives_the_same_pixels)
{
    int pictures = 0;
    for (uint32_t seed = 0; seed < 8; seed++) {
        test_random random = {seed};
        float center = seed & 4 ? 3000 : 0;
        rst_prepare_desc mesh = make_ground(seed == 0 ? MOST_SIDE : 50, center);
        rst_view_desc view = {.projection = {seed & 1, .near_z = 0.05f, .far_z = 1.5f}};
        fixture s = fixture_open((test_path){.threads = 2},
                                 (rst_raster_desc){SIZE, SIZE, .samples = seed & 2 ? 4 : 1}, &view);
        const rst_material *material = MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_COLORS},
                                                {RST_LAYER_DRAW}, {RST_LAYER_DRAW});
        rst_prepared *prepared = NULL;
        CHECK_OK(s.ctx, rst_prepared_create(s.ctx, &mesh, &prepared));
        const rst_draw draws[2] = {plain_draw(&mesh), prepared_draw(&mesh, prepared)};
        for (int shot = 0; shot < 12; shot++) {
            place_camera(&s, &random, center);
            fixture_pass(&s, material, &draws[0]);
            uint64_t expected = target_hash(&s.target, 0);
            pictures += target_at(&s.target, SIZE / 2, SIZE / 2) != 0;
            fixture_pass(&s, material, &draws[1]);
            CHECK(target_hash(&s.target, 0) == expected, "seed %u, shot %d", seed, shot);
        }
        rst_prepared_destroy(prepared);
        fixture_close(&s);
    }
    assert_in_range(pictures, 20, 80);
}

static void count_vertices(const rst_layer_call *call)
{
    *(size_t *)call->user += call->count;
    memset(call->output, 0xff, call->count * sizeof(uint32_t));
}

/* How many vertices a close look at the ground has to colour. */
static size_t vertices_worked_on(bool prepare, const rst_vec3 *drawn_positions)
{
    size_t count = 0;
    rst_prepare_desc mesh = make_ground(200, 0);
    fixture s = fixture_open((test_path){.threads = 1}, (rst_raster_desc){SIZE, SIZE}, NULL);
    rst_layer counter = {.provides = RST_ROLE_COLORS,
                         .run = count_vertices,
                         .works_on_ranges = true,
                         .user = &count};
    rst_prepared *prepared = NULL;
    CHECK_OK(s.ctx, rst_prepared_create(s.ctx, &mesh, &prepared));
    rst_draw draw = prepare ? prepared_draw(&mesh, prepared) : plain_draw(&mesh);
    draw.streams[0].data = drawn_positions;
    rst_stack_rotate(rst_view_camera(s.view), 1.5707964f, 1, 0, 0);
    rst_stack_translate(rst_view_camera(s.view), -0.9f, -0.2f, 0);
    fixture_pass(&s, MATERIAL(&s, {RST_LAYER_COORDS}, {.custom = &counter}, {RST_LAYER_DRAW}),
                 &draw);
    assert_int_equal(target_at(&s.target, SIZE / 4, SIZE / 2), WHITE);
    rst_prepared_destroy(prepared);
    fixture_close(&s);
    return count;
}

TEST(bounds_skip_work_only_for_the_positions_they_were_made_from)
{
    static rst_vec3 copy[MOST_SIDE * MOST_SIDE];
    size_t plain = vertices_worked_on(false, positions);
    assert_true(vertices_worked_on(true, positions) < plain);
    memcpy(copy, positions, sizeof copy);
    assert_int_equal(vertices_worked_on(true, copy), plain);
}

TEST(bad_meshes_and_draws_are_refused)
{
    rst_prepare_desc mesh = make_ground(4, 0);
    fixture s = fixture_open((test_path){0}, (rst_raster_desc){SIZE, SIZE}, NULL);
    const rst_material *material = MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_DRAW});
    rst_prepared *prepared = NULL;
    indices[7] = 16;
    CHECK_REFUSED(s.ctx, rst_prepared_create(s.ctx, &mesh, &prepared), "indices[7] is 16");
    indices[7] = 0;
    CHECK_OK(s.ctx, rst_prepared_create(s.ctx, &mesh, &prepared));
    fixture_begin(&s);
    rst_draw draw = prepared_draw(&mesh, prepared);
    draw.vertex_count--;
    CHECK_REFUSED(s.ctx, rst_view_draw(s.view, material, &draw), "prepared mesh has 16");
    draw = prepared_draw(&mesh, prepared);
    draw.primitive = RST_LINES;
    CHECK_REFUSED(s.ctx, rst_view_draw(s.view, material, &draw), "RST_TRIANGLES");
    fixture_end(&s);
    rst_prepared_destroy(prepared);
    fixture_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prepared_mesh_gives_the_same_pixels),
        cmocka_unit_test(bounds_skip_work_only_for_the_positions_they_were_made_from),
        cmocka_unit_test(bad_meshes_and_draws_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
