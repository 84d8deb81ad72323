/* Topologies, provoking vertices, the two sides of a face, and draws in screen space. */
#include "pipeline/fixture.h"

#include <stdio.h>

/* A convex ring, counter-clockwise on the screen. */
static const rst_vec2 ring[7] = {{1, 4}, {2, 7}, {5, 8}, {7, 6}, {8, 3}, {6, 1}, {3, 1}};

/* Blue is the vertex's number, and 10 more on the back. */
static void number_colors(rst_vertices *v)
{
    for (size_t i = 0; i < v->count; i++) {
        for (size_t c = 0; c < 4; c++) {
            v->diffuse[c][i] = c == 2 ? (float)v->vertex[i] / 255 : 0;
            v->back_diffuse[c][i] = c == 2 ? (float)(v->vertex[i] + 10) / 255 : 0;
        }
    }
}

typedef struct assembly_case {
    const char *want; /* a hexadecimal digit for each corner's blue */
    rst_primitive primitive;
    size_t count;
    rst_geometry_state geometry;
    rst_shade shade;
    const char *edge_flags;
    bool two_sided, culls;
} assembly_case;

static void check_cases(const assembly_case *cases, size_t count)
{
    fixture s = fixture_open_recorder((test_path){0}, 10, 10, NULL);
    for (const assembly_case *c = cases; c < cases + count; c++) {
        const rst_vertex_shader shader = {number_colors,
                                          .outputs = RST_WRITES_DIFFUSE |
                                                     (c->two_sided ? RST_WRITES_BACK_COLORS : 0)};
        const rst_vertex_array arrays[] = {{RST_ATTRIBUTE_POSITION, RST_FLOAT, 2, ring},
                                           {RST_ATTRIBUTE_EDGE_FLAG, RST_UINT8, 1, c->edge_flags}};
        rst_geometry_state geometry = c->geometry;
        geometry.space = RST_SPACE_SCREEN;
        CHECK_OK(s.ctx, rst_view_set_geometry(s.view, &geometry));
        CHECK_OK(s.ctx, rst_view_set_state(s.view,
                                           &(rst_state){.cull = c->culls ? RST_CULL_COUNTERCLOCKWISE
                                                                         : RST_CULL_NONE,
                                                        .shade = c->shade}));
        fixture_begin(&s);
        fixture_draw_arrays(&s, &(rst_array_draw){c->primitive, c->count, arrays,
                                                  c->edge_flags ? 2 : 1, .shader = &shader});
        fixture_end(&s);
        rst_recording seen;
        CHECK_OK(s.ctx, rst_recorder_read(s.target.device, &seen));
        char text[100] = "", *end = text;
        for (const rst_recorded *p = seen.primitives; p < seen.primitives + seen.primitive_count;
             p++) {
            const int corners = p->primitive == RST_TRIANGLES ? 3
                                : p->primitive == RST_LINES   ? 2
                                                              : 1;
            for (int k = 0; k < corners; k++) {
                end += snprintf(end, 4, "%s%x", k || end == text ? "" : " ",
                                p->vertices[k].diffuse & 15);
            }
        }
        CHECK(strcmp(text, c->want) == 0, "case %td gives \"%s\", not \"%s\"", c - cases, text,
              c->want);
    }
    fixture_close(&s);
}

TEST(each_topology_takes_its_vertices_in_the_stated_order)
{
    const assembly_case cases[] = {
        {"120 230 340", RST_TRIANGLE_FAN, 5},
        {"012 023 034", RST_POLYGON, 5},
        {"013 032 235 254", RST_QUAD_STRIP, 7},
        {"01 12 23", RST_LINE_STRIP, 4},
        {"01 12 20", RST_LINE_LOOP, 3},
        {"01 10", RST_LINE_LOOP, 2},
        {"", RST_LINE_LOOP, 1},
        {"", RST_TRIANGLE_FAN, 2},
        {"", RST_QUAD_STRIP, 3},
    };
    check_cases(cases, COUNT(cases));
}

/* The table in section 2.14.7 of the OpenGL 1.5 specification. */
TEST(the_last_vertex_can_provoke_without_changing_the_winding)
{
    const rst_geometry_state last = {.last_vertex_provokes = true};
    const assembly_case cases[] = {
        {"201 534", RST_TRIANGLES, 6, last, RST_SHADE_FLAT},
        {"201 321 423", RST_TRIANGLE_STRIP, 5, last, RST_SHADE_FLAT},
        {"201 302", RST_TRIANGLE_FAN, 4, last, RST_SHADE_FLAT},
        {"301 312", RST_QUADS, 4, last, RST_SHADE_FLAT},
        {"320 301 542 523", RST_QUAD_STRIP, 6, last, RST_SHADE_FLAT},
        {"012 023", RST_POLYGON, 4, last, RST_SHADE_FLAT},
        {"11 22 00", RST_LINE_LOOP, 3, last, RST_SHADE_FLAT},
        {"01 12", RST_LINE_STRIP, 3, last},
    };
    check_cases(cases, COUNT(cases));
}

TEST(a_faces_side_chooses_its_colors_and_its_mode)
{
    const rst_geometry_state lines = {.front_mode = RST_POLYGON_LINE};
    const rst_geometry_state back = {.clockwise_front = true};
    const rst_geometry_state back_points = {.clockwise_front = true,
                                            .back_mode = RST_POLYGON_POINT};
    const assembly_case cases[] = {
        {"012", RST_TRIANGLES, 3, .two_sided = true},
        {"abc", RST_TRIANGLES, 3, back, .two_sided = true},
        {"012 dcb", RST_TRIANGLE_STRIP, 4, .two_sided = true},
        {"01 12 20 321", RST_TRIANGLE_STRIP, 4, lines},
        {"321", RST_TRIANGLE_STRIP, 4, lines, .culls = true},
        {"01 12 23 30", RST_QUADS, 4, lines},
        {"01 12 23 34 40", RST_POLYGON, 5, lines},
        {"01 23 40", RST_POLYGON, 5, lines, .edge_flags = "\1\0\1\0\1"},
        {"01 00 00", RST_TRIANGLES, 3, lines, RST_SHADE_FLAT},
        {"a c d", RST_QUADS, 4, back_points, .edge_flags = "\1\0\1\1", .two_sided = true},
    };
    check_cases(cases, COUNT(cases));
}

TEST(a_face_that_reaches_behind_the_eye_keeps_its_side)
{
    const rst_vec3 floor[3] = {{-1, -1, 5}, {1, -1, 5}, {0, -1, -5}};
    const rst_vertex_array array = {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, floor};
    fixture s = fixture_open_recorder((test_path){0}, 10, 10, NULL);
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.cull = RST_CULL_NONE}));
    for (int flip = 0; flip < 2; flip++) {
        CHECK_OK(s.ctx,
                 rst_view_set_geometry(
                     s.view, &(rst_geometry_state){.flip_y = flip, .back_mode = RST_POLYGON_LINE}));
        fixture_begin(&s);
        fixture_draw_arrays(&s, &(rst_array_draw){RST_TRIANGLES, 3, &array, 1});
        fixture_end(&s);
        CHECK(fixture_recording(&s, 1 + flip).primitives->primitive ==
                  (flip ? RST_LINES : RST_TRIANGLES),
              "flip %d", flip);
    }
    fixture_close(&s);
}

/* Z runs from 0.25 to 0.75 over 10 pixels down, and does not change across. */
TEST(an_outline_moves_by_its_faces_depth_slope)
{
    const rst_vec4 corners[3] = {{-1, -1, 0.5f, 1}, {3, -3, 1.5f, 3}, {0, 2, -1, 2}};
    const rst_vertex_array array = {RST_ATTRIBUTE_POSITION, RST_FLOAT, 4, corners};
    fixture s = fixture_open_recorder((test_path){0}, 40, 10, NULL);
    CHECK_OK(s.ctx,
             rst_view_set_geometry(s.view, &(rst_geometry_state){.front_mode = RST_POLYGON_LINE,
                                                                 .outline_slope = -2}));
    fixture_begin(&s);
    fixture_draw_arrays(
        &s, &(rst_array_draw){RST_TRIANGLES, 3, &array, 1, .matrix = &(rst_mat4)RST_MAT4_IDENTITY});
    fixture_end(&s);
    const rst_recorded *lines = fixture_recording(&s, 3).primitives;
    for (int i = 0; i < 3; i++) {
        const float z = lines[i].vertices[0].z;
        CHECK(fabsf(z - (i == 2 ? 0.15f : 0.65f)) < 1e-6f, "line %d starts at Z %g", i, z);
    }
    fixture_close(&s);
}

TEST(a_screen_draw_is_clipped_and_keeps_its_colors)
{
    static const float widths[] = {40000, 1e9f, 1e30f};
    render_target c = target_open((test_path){0}, (rst_raster_desc){20, 20});
    for (size_t i = 0; i < COUNT(widths); i++) {
        const float far = widths[i];
        const rst_vertex v[4] = {{-far, 4.5f, 0, 1, BLACK},
                                 {-far, 9.5f, 0, 1, BLACK},
                                 {far, 9.5f, 0, 1, 0xff0000c8},
                                 {far, 4.5f, 0, 1, 0xff0000c8}};
        target_begin(&c, (rst_clear){0});
        CHECK_OK(c.ctx,
                 rst_device_draw(c.device, NULL,
                                 &(rst_screen_draw){RST_TRIANGLES, v, 4, .index_count = 6,
                                                    .indices16 = (uint16_t[]){0, 1, 2, 0, 2, 3}}));
        target_end(&c);
        for (int at = 0; at < 400; at++) {
            uint32_t want = at / 20 >= 5 && at / 20 < 10 ? 0xff000064 : 0;
            CHECK(color_distance(c.pixels[at], want) <= 1, "width %g: pixel %d is %08x", far, at,
                  c.pixels[at]);
        }
    }
    target_close(&c);
}

TEST(all_kinds_of_draw_mix_in_order_each_with_its_own_viewport)
{
    const rst_vec3 wall[3] = {{-9, -9, -1}, {9, -9, -1}, {0, 9, -1}};
    const struct {
        int16_t x, y;
        uint8_t rgba[4];
    } widget[4] = {{0, 0, {0, 255, 0, 255}},
                   {0, 9, {0, 255, 0, 255}},
                   {2, 9, {0, 255, 0, 255}},
                   {2, 0, {0, 255, 0, 255}}};
    const rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_INT16, 2, &widget->x, sizeof *widget},
        {RST_ATTRIBUTE_DIFFUSE, RST_UNORM8, 4, widget->rgba, sizeof *widget}};
    const rst_state state = {.depth = RST_DEPTH_OFF};
    fixture s = fixture_open((test_path){0}, (rst_raster_desc){8, 1}, NULL);
    const rst_material *chain = MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_DRAW});
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &state));
    fixture_begin(&s);
    CHECK_OK(s.ctx, rst_view_set_geometry(s.view, &(rst_geometry_state){.viewport = {1, 0, 6, 1}}));
    fixture_draw(&s, chain, &(rst_draw){RST_TRIANGLES, 3, {{wall, 3}}});
    rst_vertex line[2] = {{2, 0, 0, 1, RED}, {6, 0, 0, 1, RED}};
    target_draw(&s.target, &state, RST_LINES, line, 2);
    memset(line, 0, sizeof line);
    CHECK_OK(s.ctx, rst_view_set_geometry(
                        s.view, &(rst_geometry_state){RST_SPACE_WINDOW, .viewport = {3, 0, 5, 1}}));
    fixture_draw_arrays(&s, &(rst_array_draw){RST_QUADS, 4, arrays, 2});
    CHECK_OK(s.ctx, rst_view_set_geometry(s.view, &(rst_geometry_state){.viewport = {1, 0, 0, 0}}));
    fixture_draw(&s, chain, &(rst_draw){RST_TRIANGLES, 3, {{wall, 3}}});
    fixture_end(&s);
    const uint32_t want[8] = {0, WHITE, RED, GREEN, GREEN, RED, WHITE, 0};
    assert_memory_equal(s.target.pixels, want, sizeof want);
    fixture_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_topology_takes_its_vertices_in_the_stated_order),
        cmocka_unit_test(the_last_vertex_can_provoke_without_changing_the_winding),
        cmocka_unit_test(a_faces_side_chooses_its_colors_and_its_mode),
        cmocka_unit_test(a_face_that_reaches_behind_the_eye_keeps_its_side),
        cmocka_unit_test(an_outline_moves_by_its_faces_depth_slope),
        cmocka_unit_test(a_screen_draw_is_clipped_and_keeps_its_colors),
        cmocka_unit_test(all_kinds_of_draw_mix_in_order_each_with_its_own_viewport),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
