/* Draws whose indices jump about, so that their vertices are not a range. */
#include "pipeline/fixture.h"

#include <stdatomic.h>

typedef struct grid_vertex {
    rst_vec2 position;
    uint32_t color;
} grid_vertex;

typedef struct grid_case {
    rst_primitive primitive;
    uint32_t side; /* vertices */
    uint32_t instances;
    uint32_t array_size; /* over which the vertices are scattered */
    size_t index_size;
} grid_case;

/* Each instance lies a little to the right of the one before. */
static void place_and_count(rst_vertices *v)
{
    **(atomic_size_t *const *)v->uniforms += v->count;
    for (size_t i = 0; i < v->count; i++) {
        v->position[0][i] = v->attribute[0][0][i] + 0.01f * (float)v->instance[i];
        v->position[1][i] = v->attribute[0][1][i];
        v->position[2][i] = 0;
        v->position[3][i] = 1;
    }
}

/* `places` says where each vertex lies in the array. Returns the number of corners. */
static size_t list_corners(const grid_case *grid, const uint32_t *places, void *indices)
{
    const uint32_t side = grid->side;
    const uint32_t triangles[6] = {0, 1, side, side, 1, side + 1};
    const uint32_t quad[4] = {0, 1, side + 1, side};
    const uint32_t lines[6] = {0, 1, 0, side, 1, side};
    const uint32_t *offsets = grid->primitive == RST_QUADS   ? quad
                              : grid->primitive == RST_LINES ? lines
                                                             : triangles;
    size_t count = 0;
    for (uint32_t cell = 0; cell < side * (side - 1); cell++) {
        for (size_t k = 0; cell % side < side - 1 && k < (offsets == quad ? 4u : 6u); k++) {
            memcpy((char *)indices + count++ * grid->index_size, &places[cell + offsets[k]],
                   grid->index_size);
        }
    }
    return count;
}

/* Returns the hash of the pixels, and gives the number of vertices shaded for each corner. */
static uint64_t draw_grid(const fixture *s, const grid_case *grid, bool scattered, double *shaded)
{
    static const rst_vertex_shader shader = {place_and_count, .inputs = 1 << RST_ATTRIBUTE_POSITION,
                                             .outputs = RST_WRITES_POSITION};
    const uint32_t count = grid->side * grid->side;
    grid_vertex *vertices = test_array(grid->array_size, sizeof *vertices);
    uint32_t *places = test_array(count, sizeof *places);
    uint32_t *indices = test_array((size_t)6 * count, sizeof *indices);
    test_random colors = {1}, random = {2};
    for (uint32_t i = 0; i < count; i++) {
        do {
            places[i] = scattered ? random_below(&random, grid->array_size) : i;
        } while (vertices[places[i]].color);
        const uint32_t row = i / grid->side;
        const float step = 1.8f / (float)grid->side;
        vertices[places[i]] =
            (grid_vertex){{(float)(i % grid->side) * step - 0.9f, (float)row * step - 0.9f},
                          random_bits(&colors) | 0x80000000};
    }
    const size_t corners = list_corners(grid, places, indices);
    const rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 2, &vertices->position, sizeof *vertices},
        {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &vertices->color, sizeof *vertices}};
    atomic_size_t calls = 0, *counter = &calls;
    fixture_begin(s);
    fixture_draw_arrays(s,
                        &(rst_array_draw){grid->primitive, grid->array_size, arrays, 2, indices,
                                          grid->index_size, corners, .shader = &shader,
                                          .uniforms = &counter, .instance_count = grid->instances});
    fixture_end(s);
    *shaded = (double)calls / (double)(corners * grid->instances);
    free(indices);
    free(places);
    free(vertices);
    return target_hash(&s->target, 0);
}

TEST(a_grid_renumbered_at_random_gives_the_same_pixels_and_still_shares_its_vertices)
{
    static const grid_case grids[] = {
        {RST_TRIANGLES, 60, 1, 65536, 2}, {RST_TRIANGLES, 130, 1, 300000, 4},
        {RST_QUADS, 60, 2, 100000, 4},    {RST_LINES, 50, 1, 60000, 2},
        {RST_TRIANGLES, 7, 30, 50000, 2}, /* instances that share the vertex cache */
    };
    test_path paths[TEST_MAX_PATHS];
    for (size_t path = test_few_paths(paths); path-- > 0;) {
        fixture s = fixture_open(paths[path], (rst_raster_desc){200, 200}, NULL);
        const uint64_t empty = target_hash(&s.target, 0);
        CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.cull = RST_CULL_NONE}));
        for (size_t i = 0; i < COUNT(grids); i++) {
            double shaded;
            const uint64_t want = draw_grid(&s, &grids[i], false, &shaded);
            CHECK(want != empty && draw_grid(&s, &grids[i], true, &shaded) == want, "grid %zu, %s",
                  i, target_name(&s.target));
            CHECK(shaded < 0.5, "grid %zu, %s: %g vertices for each corner", i,
                  target_name(&s.target), shaded);
        }
        fixture_close(&s);
    }
}

TEST(a_large_draw_with_scattered_indices_equals_the_expanded_one)
{
    enum {
        VERTICES = 70000,
        INDICES = 120001
    };
    static rst_vec3 points[VERTICES];
    static rst_vec3 expanded[INDICES];
    static uint32_t indices[INDICES];
    test_random random = {5};
    for (size_t i = 0; i < VERTICES; i++) {
        rst_vec3 center = {(float)(i % 50) / 12 - 2, (float)(i % 50 % 7) / 3 - 1, -3};
        points[i] = random_point(&random, center, 0.1f);
    }
    for (uint32_t i = 0; i < INDICES; i++) {
        indices[i] = 50 * random_below(&random, VERTICES / 50) + i / 2400 % 50;
        expanded[i] = points[indices[i]];
    }
    fixture s = fixture_open((test_path){.threads = 3}, (rst_raster_desc){100, 70},
                             &(rst_view_desc){.projection.near_z = 2.92f});
    const rst_material *material =
        MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_DRAW});
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.depth = RST_DEPTH_OFF}));
    for (rst_primitive kind = 0; kind <= RST_POINTS; kind++) {
        /* The bits of y serve as colours. */
        fixture_pass(
            &s, material,
            &(rst_draw){kind, INDICES, {{expanded, INDICES}, {&expanded->y, INDICES, 12}}});
        uint64_t want = target_hash(&s.target, 0);
        fixture_pass(&s, material,
                     &(rst_draw){kind,
                                 VERTICES,
                                 {{points, VERTICES}, {&points->y, VERTICES, 12}},
                                 .indices32 = indices,
                                 .index_count = INDICES});
        CHECK(target_hash(&s.target, 0) == want, "primitive %d", kind);
    }
    fixture_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_grid_renumbered_at_random_gives_the_same_pixels_and_still_shares_its_vertices),
        cmocka_unit_test(a_large_draw_with_scattered_indices_equals_the_expanded_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
