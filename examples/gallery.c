/* Every primitive and every built-in layer, in a grid of ten views. */
#include "example.h"

enum {
    CELL = 192,
    ACROSS = 5,
    STEPS = 200 /* vertices along a curve */
};

typedef struct gallery {
    example e;
    rst_material *material; /* of the current cell */
    rst_texture *checker;
    sphere ball;
    rst_draw ball_draw;
    rst_vec3 curve[STEPS];
    uint32_t rainbow[STEPS];
} gallery;

static const rst_environment_light lights[3] = {
    {{-4, 5, 6}, RST_ENVIRONMENT_SPECULAR, {1, 0.55f, 0.2f}},
    {{5, -2, 1}, RST_ENVIRONMENT_DIFFUSE, {0.1f, 0.3f, 0.9f}},
    {{0, 0, 9}, RST_ENVIRONMENT_AMBIENT, {0.2f, 0.2f, 0.25f}},
};

#define USE_CHAIN(g, ...) \
    check((g)->e.ctx,     \
          rst_material_create((g)->e.ctx, &(rst_material_desc){{__VA_ARGS__}}, &(g)->material))

static void use_state(const gallery *g, rst_state state)
{
    check(g->e.ctx, rst_view_set_state(g->e.view, &state));
}

static void submit(const gallery *g, rst_draw draw)
{
    check(g->e.ctx, rst_view_draw(g->e.view, g->material, &draw));
}

/* Even and odd vertices wind around a cone on two tracks, which lie `gap` apart. */
static void draw_spiral(gallery *g, rst_primitive primitive, float gap)
{
    for (int i = 0; i < STEPS; i++) {
        float along = (float)(i - i % 2) / STEPS;
        float radius = 1 - 0.7f * along;
        g->curve[i] =
            (rst_vec3){radius * cosf(19 * along), 1.5f * along - 0.75f + (i % 2 ? gap : 0),
                       radius * sinf(19 * along)};
        g->rainbow[i] = 0xff000000;
        for (int channel = 0; channel < 3; channel++) {
            float level = 150 + 105 * cosf(6 * along + 2.1f * (float)channel);
            g->rainbow[i] |= (uint32_t)level << 8 * channel;
        }
    }
    USE_CHAIN(g, {RST_LAYER_COORDS}, {RST_LAYER_COLORS},
              {RST_LAYER_STATES, .states = {RST_CHANGE_CULL, .double_sided = true}},
              {RST_LAYER_DRAW});
    submit(g, (rst_draw){primitive, STEPS, {{g->curve, STEPS}, {g->rainbow, STEPS}}});
}

static void show_points(gallery *g)
{
    use_state(g, (rst_state){.point_size = 3});
    draw_spiral(g, RST_POINTS, 0.15f);
}

static void show_lines(gallery *g)
{
    draw_spiral(g, RST_LINES, 0.3f);
}

static void show_strip(gallery *g)
{
    draw_spiral(g, RST_TRIANGLE_STRIP, 0.3f);
}

/* Triangles from six corners that are transformed once, with uvs from a table of three. */
static void show_indexed_layers(gallery *g)
{
    static const rst_vec3 corners[6] = {{1.15f, 0, 0},  {0, 1.15f, 0},  {0, 0, 1.15f},
                                        {-1.15f, 0, 0}, {0, -1.15f, 0}, {0, 0, -1.15f}};
    static const uint8_t faces[24] = {0, 1, 2, 2, 1, 3, 3, 1, 5, 5, 1, 0,
                                      2, 4, 0, 3, 4, 2, 5, 4, 3, 0, 4, 5};
    static const rst_vec2 uvs[3] = {{0, 0.5f}, {0.25f, 0}, {0.5f, 0.5f}};
    static const uint8_t picks[24] = {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2,
                                      0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2};
    static rst_vec4 points[6];
    static uint32_t codes[6];
    check(g->e.ctx, rst_view_transform(g->e.view, &(rst_stream){corners, 6}, points, codes));
    USE_CHAIN(g, {RST_LAYER_INDEX_COORDS}, {RST_LAYER_UV_TABLE}, {RST_LAYER_INDEXED_UV},
              {RST_LAYER_TEXTURE}, {RST_LAYER_DRAW});
    submit(g,
           (rst_draw){RST_TRIANGLES,
                      24,
                      {{points, 6}, {codes, 6}, {faces, 24}, {uvs, 3}, {picks, 24}, {g->checker}}});
}

/* Three panes, given nearest first, that the sort layer puts right. */
static void show_sorted_quads(gallery *g)
{
    static const rst_vec3 pane[4] = {
        {-0.7f, -0.7f, 0}, {0.7f, -0.7f, 0}, {0.7f, 0.7f, 0}, {-0.7f, 0.7f, 0}};
    static const uint32_t tints[3] = {0xa0ff4040, 0xa040ff40, 0xa04080ff};
    USE_CHAIN(g, {RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_SORT}, {RST_LAYER_DRAW});
    rst_stack_translate(rst_view_object(g->e.view), 0, 0, 1.4f);
    for (int i = 0; i < 3; i++) {
        rst_stack_translate(rst_view_object(g->e.view), 0, 0, -0.7f);
        submit(g, (rst_draw){RST_QUADS, 4, {{pane, 4}, {&tints[i], .stride = RST_CONSTANT}}});
    }
}

/* The streams that follow the sphere's points. */
static void draw_ball(const gallery *g, const rst_stream streams[4])
{
    rst_draw draw = g->ball_draw;
    for (int i = 0; i < 4; i++) {
        draw.streams[1 + i] = streams[i];
    }
    submit(g, draw);
}

static void show_environment(gallery *g)
{
    static const rst_surface glossy = {{0.8f, 0.8f, 0.8f}, 0.4f, .shininess = 12};
    USE_CHAIN(g, {RST_LAYER_COORDS}, {RST_LAYER_ENVIRONMENT}, {RST_LAYER_DRAW});
    draw_ball(g, (rst_stream[4]){{g->ball.points, SPHERE_VERTICES},
                                 {lights, 3},
                                 {&glossy, .stride = RST_CONSTANT}});
}

/* The same texture twice: along the surface, and projected from the front. */
static void show_two_stages(gallery *g)
{
    USE_CHAIN(g, {RST_LAYER_COORDS}, {RST_LAYER_UV}, {RST_LAYER_TEXTURE},
              {RST_LAYER_UV, .stage = 1}, {RST_LAYER_TEXTURE, .stage = 1},
              {RST_LAYER_DRAW_TWO_STAGE});
    draw_ball(g, (rst_stream[4]){{g->ball.uvs, SPHERE_VERTICES},
                                 {g->checker},
                                 {g->ball.points, SPHERE_VERTICES, sizeof(rst_vec3)},
                                 {g->checker}});
}

static void show_specular_and_fog(gallery *g)
{
    static const uint32_t glow = 0xff500060;
    use_state(
        g, (rst_state){.shade = RST_SHADE_SPECULAR, .fog = {RST_FOG_LINEAR, 0xff14181f, 2, 2.75f}});
    USE_CHAIN(g, {RST_LAYER_COORDS}, {RST_LAYER_UV}, {RST_LAYER_TEXTURE}, {RST_LAYER_SPECULAR},
              {RST_LAYER_DRAW});
    draw_ball(g, (rst_stream[4]){{g->ball.uvs, SPHERE_VERTICES},
                                 {g->checker},
                                 {&glow, .stride = RST_CONSTANT}});
}

/* Varyings 0 to 3 are the normal, and 4 is the height. */
static void shade_slices(const rst_fragments *f)
{
    for (size_t i = 0; i < f->count; i++) {
        for (int k = 0; k < 3; k++) {
            f->color[k][i] = (0.5f + 0.5f * f->varying[k][i]) * (0.7f + 0.3f * f->facing[i]);
        }
        f->color[3][i] = 1;
        f->discard[i] = (uint32_t)(f->varying[4][i] * 7 + 8) % 2;
    }
}

static void show_shader(gallery *g)
{
    static const rst_shader slices = {shade_slices, .inputs = RST_INPUT_FACING, .varyings = 5,
                                      .discards = true};
    use_state(g, (rst_state){.shader = &slices, .cull = RST_CULL_NONE});
    USE_CHAIN(g, {RST_LAYER_COORDS}, {RST_LAYER_NORMALS}, {RST_LAYER_VARYINGS, .size = 1},
              {RST_LAYER_DRAW});
    draw_ball(g, (rst_stream[4]){{g->ball.points, SPHERE_VERTICES},
                                 {&g->ball.points[0].y, SPHERE_VERTICES, sizeof(rst_vec3)}});
}

static void add_ripples(const rst_layer_call *call)
{
    const rst_vec3 *points = call->dependencies[0].data;
    const float *height = call->dependencies[1].data;
    for (size_t i = 0; i < call->count; i++) {
        rst_vec3 p = points[call->vertices[i]];
        float scale = 1 + *height * sinf(9 * p.y);
        ((rst_vec3 *)call->output)[i] = (rst_vec3){p.x * scale, p.y, p.z * scale};
    }
}

static void show_data_and_wireframe(gallery *g)
{
    static const rst_layer ripples = {"ripples", RST_ROLE_POSITIONS,
                                      .dependencies = {{RST_ROLE_POSITIONS}, {RST_ROLE_DATA}},
                                      .run = add_ripples};
    static const float height = 0.12f;
    static const uint32_t teal = 0x8040e0d0;
    use_state(g, (rst_state){.fill = RST_FILL_WIREFRAME});
    USE_CHAIN(g, {RST_LAYER_COORDS}, {RST_LAYER_DATA, .size = sizeof height}, {.custom = &ripples},
              {RST_LAYER_COLORS}, {RST_LAYER_DRAW});
    draw_ball(g, (rst_stream[4]){{&height, 1}, {&teal, .stride = RST_CONSTANT}});
}

static rst_texture *make_checker(rst_context *ctx)
{
    static uint32_t texels[128 * 128];
    for (int i = 0; i < 128 * 128; i++) {
        texels[i] = (i / 16 + i / (128 * 16)) % 2 ? 0xfff0e8d8 : 0xff3078b0;
    }
    rst_texture *texture = NULL;
    check(ctx, rst_texture_create(ctx, &(rst_texture_desc){128, 128, texels, RST_FORMAT_BGRA8},
                                  &texture));
    return texture;
}

int main(void)
{
    static void (*const cells[2 * ACROSS])(gallery *) = {
        show_points,       show_lines,
        show_strip,        show_indexed_layers,
        show_sorted_quads, show_environment,
        show_two_stages,   show_specular_and_fog,
        show_shader,       show_data_and_wireframe};
    static gallery g;
    g.e = example_open(ACROSS * CELL, 2 * CELL);
    g.checker = make_checker(g.e.ctx);
    g.ball_draw = sphere_build(&g.ball);
    for (int i = 0; i < 2 * ACROSS; i++) {
        rst_viewport place = {(float)(i % ACROSS * CELL), i < ACROSS ? 0 : CELL, CELL, CELL};
        check(g.e.ctx,
              rst_view_configure(g.e.view, &(rst_view_desc){place, {.fov = 52}, {0xff14181f}}));
        use_state(&g, (rst_state){0});
        rst_stack_reset(rst_view_object(g.e.view));
        rst_stack_rotate(rst_view_object(g.e.view), 0.6f, 0.6f, -1, 0);
        check(g.e.ctx, rst_view_begin(g.e.view));
        cells[i](&g);
        check(g.e.ctx, rst_view_end(g.e.view));
        rst_material_destroy(g.material);
    }
    rst_texture_destroy(g.checker);
    return example_close(&g.e, "gallery.ppm");
}
