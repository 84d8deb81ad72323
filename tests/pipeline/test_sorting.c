/* The order in which sorted draws reach the device. */
#include "pipeline/fixture.h"

enum {
    DRAWS = 6,
    EACH = 400 /* primitives in a draw */
};

static const rst_material *make_material(fixture *s, bool sorted)
{
    return sorted ? MATERIAL(s, {RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_SORT},
                             {RST_LAYER_DRAW})
                  : MATERIAL(s, {RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_DRAW});
}

/* Each triangle faces the camera at one of 40 distances, and its colour counts the triangles. */
static void scatter(rst_vec3 *corners, uint32_t *colors, size_t triangles)
{
    test_random random = {1};
    for (uint32_t i = 0; i < triangles; i++) {
        rst_vec3 at = random_point(&random, (rst_vec3){0}, 0.3f);
        at.z = -2 - (float)random_below(&random, 40);
        corners[3 * i] = at;
        corners[3 * i + 1] = (rst_vec3){at.x + 0.5f, at.y, at.z};
        corners[3 * i + 2] = (rst_vec3){at.x, at.y + 0.5f, at.z};
        colors[3 * i] = colors[3 * i + 1] = colors[3 * i + 2] = i;
    }
}

static rst_vec3 corners[DRAWS * EACH * 3];
static uint32_t colors[DRAWS * EACH * 3];

static rst_draw draw_of(size_t first, size_t triangles, uint32_t id)
{
    size_t count = 3 * triangles;
    return (rst_draw){RST_TRIANGLES,
                      count,
                      {{&corners[3 * first], count}, {&colors[3 * first], count}},
                      .id = id};
}

TEST(sorted_primitives_come_last_and_far_to_near_across_draws)
{
    scatter(corners, colors, DRAWS * EACH);
    for (int kind = 0; kind < 2; kind++) {
        fixture s = fixture_open_recorder((test_path){.threads = 3}, 64, 64,
                                          &(rst_view_desc){.projection = {kind}});
        const rst_material *materials[2] = {make_material(&s, true), make_material(&s, false)};
        fixture_begin(&s);
        for (uint32_t i = 0; i < DRAWS; i++) {
            CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.blend = i}));
            rst_draw draw = draw_of(i * EACH, EACH, i);
            fixture_draw(&s, materials[i % 2], &draw);
        }
        fixture_end(&s);
        rst_recording got = fixture_recording(&s, DRAWS * EACH);
        for (size_t i = 0; i < got.primitive_count; i++) {
            const rst_recorded *p = &got.primitives[i];
            const rst_vertex *now = p->vertices;
            const rst_vertex *before = got.primitives[i ? i - 1 : 0].vertices;
            bool sorted = i >= got.primitive_count / 2;
            CHECK(p->id == now->diffuse / EACH && got.states[p->state].blend == p->id &&
                      p->id % 2 != sorted,
                  "primitive %zu is from draw %u", i, p->id);
            bool in_order =
                sorted && now->z != before->z ? now->z < before->z : now->diffuse > before->diffuse;
            CHECK(in_order || i % (got.primitive_count / 2) == 0, "kind %d: primitive %zu", kind,
                  i);
        }
        fixture_close(&s);
    }
}

TEST(a_sorted_picture_equals_one_drawn_far_to_near_by_hand)
{
    scatter(corners, colors, EACH);
    for (size_t i = 0; i < 3 * EACH; i++) {
        colors[i] = colors[i] * 2654435761u >> 1;
    }
    fixture s = fixture_open((test_path){.threads = 2}, (rst_raster_desc){150, 150}, NULL);
    const rst_material *materials[2] = {make_material(&s, true), make_material(&s, false)};
    fixture_begin(&s);
    for (size_t first = 0; first < EACH; first += EACH / 8) {
        rst_draw draw = draw_of(first, EACH / 8, 0);
        fixture_draw(&s, materials[0], &draw);
    }
    fixture_end(&s);
    uint64_t sorted = target_hash(&s.target, 0);
    fixture_begin(&s);
    for (int distance = 41; distance >= 2; distance--) {
        for (size_t i = 0; i < EACH; i++) {
            rst_draw draw = draw_of(i, corners[3 * i].z == (float)-distance, 0);
            fixture_draw(&s, materials[1], &draw);
        }
    }
    fixture_end(&s);
    CHECK(target_hash(&s.target, 0) == sorted && target_at(&s.target, 77, 73),
          "the pictures differ");
    fixture_close(&s);
}

TEST(every_kind_of_primitive_is_sorted)
{
    static const rst_vec3 receding[8] = {{0, 0, -2}, {1, 0, -3}, {1, 1, -4}, {0, 1, -5},
                                         {0, 0, -6}, {1, 0, -7}, {1, 1, -8}, {0, 1, -9}};
    static const size_t counts[] = {2, 6, 4, 4, 8};
    fixture s = fixture_open_recorder((test_path){0}, 64, 64, NULL);
    const rst_material *material = make_material(&s, true);
    for (rst_primitive kind = 0; kind <= RST_POINTS; kind++) {
        fixture_pass(&s, material, &(rst_draw){kind, 8, {{receding, 8}, {colors, 8}}});
        const rst_recorded *got = fixture_recording(&s, counts[kind]).primitives;
        CHECK(got[0].vertices[0].z > got[counts[kind] - 1].vertices[0].z, "primitive %d", kind);
    }
    fixture_close(&s);
}

TEST(an_exact_view_sorts_each_draw_in_place_nearest_first)
{
    static const rst_vec3 quads[8] = {{0, 0, -6}, {1, 0, -6}, {1, 1, -6}, {0, 1, -6},
                                      {0, 0, -3}, {1, 0, -3}, {1, 1, -3}, {0, 1, -3}};
    rst_view_desc desc = {
        {0, 0, 64, 64}, {.fov = 60, .aspect = 1, .near_z = 1, .far_z = 10}, .exact = true};
    fixture s = fixture_open_recorder((test_path){0}, 64, 64, &desc);
    rst_draw draw = {RST_QUADS, 8, {{quads, 8}, {colors, 8}}};
    fixture_begin(&s);
    fixture_draw(&s, make_material(&s, true), &draw);
    fixture_draw(&s, make_material(&s, false), &draw);
    fixture_end(&s);
    rst_recording got = fixture_recording(&s, 8);
    for (int i = 0; i < 8; i++) {
        CHECK(got.primitives[i].vertices[0].rhw == (i < 2 || i >= 6 ? 1 / 3.0f : 1 / 6.0f),
              "triangle %d", i);
    }
    CHECK(got.states[0].cull == rst_state_classic().cull, "the state is not the classic one");
    fixture_close(&s);
}

TEST(a_sorted_draw_may_be_empty_or_out_of_sight)
{
    static const rst_vec3 behind[4] = {{0, 0, 6}, {1, 0, 6}, {1, 1, 6}, {0, 1, 6}};
    for (int i = 0; i < 4; i++) {
        rst_view_desc desc = {.projection = {.fov = 60, .aspect = 1, .near_z = 1, .far_z = 10},
                              .exact = i & 1};
        fixture s = fixture_open_recorder((test_path){0}, 64, 64, &desc);
        fixture_pass(&s, make_material(&s, true),
                     &(rst_draw){RST_QUADS, i & 2 ? 4 : 0, {{behind, 4}, {colors, 4}}});
        fixture_recording(&s, 0);
        fixture_close(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorted_primitives_come_last_and_far_to_near_across_draws),
        cmocka_unit_test(a_sorted_picture_equals_one_drawn_far_to_near_by_hand),
        cmocka_unit_test(every_kind_of_primitive_is_sorted),
        cmocka_unit_test(an_exact_view_sorts_each_draw_in_place_nearest_first),
        cmocka_unit_test(a_sorted_draw_may_be_empty_or_out_of_sight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
