/* One frame of a game: a shadow map, a lightmapped level, a skinned character, a skybox, particles
 * and a HUD. It writes game.ppm. */
#include "game_assets.h"

#include <rastrum/draw.h>

enum {
    WIDTH = 960,
    HEIGHT = 540
};

static example game;
static rst_texture *stone, *lightmap, *sky, *spark, *font, *shadows;
static rst_mat4 joints[JOINTS], to_camera, to_sun_clip;

/* Skins with two joints. The uniforms take the world to clip space. The varyings are the normal,
 * and the place in the shadow map. */
static void skin(rst_vertices *v)
{
    const rst_mat4 *to_clip = v->uniforms;
    for (size_t i = 0; i < v->count; i++) {
        float(*p)[RST_MAX_VERTICES] = v->attribute[RST_ATTRIBUTE_POSITION];
        float(*n)[RST_MAX_VERTICES] = v->attribute[RST_ATTRIBUTE_NORMAL];
        const float joint = v->attribute[RST_ATTRIBUTE_CUSTOM][0][i];
        const rst_mat4 *pair = &joints[(int)joint];
        rst_mat4 blend;
        for (int k = 0; k < 16; k++) {
            blend.m[k] = mix(pair[0].m[k], pair[1].m[k], joint - floorf(joint));
        }
        const rst_vec4 world = rst_transform_vec4(blend, (rst_vec4){p[0][i], p[1][i], p[2][i], 1});
        const rst_vec4 normal = rst_transform_vec4(blend, (rst_vec4){n[0][i], n[1][i], n[2][i]});
        const rst_vec4 clip = rst_transform_vec4(*to_clip, world);
        const rst_vec4 sun = rst_transform_vec4(to_sun_clip, world);
        const float outputs[] = {clip.x,          clip.y,         clip.z,   clip.w,
                                 normal.x,        normal.y,       normal.z, (1 + sun.x) / 2,
                                 (1 - sun.y) / 2, (1 + sun.z) / 2};
        for (int k = 0; k < 10; k++) {
            (k < 4 ? v->position[k] : v->varying[k - 4])[i] = outputs[k];
        }
        v->uv[1][0][i] = world.x / COURT + 0.5f;
        v->uv[1][1][i] = world.z / COURT + 0.5f;
    }
}

/* Baked light and shadowed sunlight, on the texture in the uniforms. */
static void light(const rst_fragments *f)
{
    static const rst_sampler sharp = {.max_anisotropy = 8};
    static const rst_sampler pcf = {.address_u = RST_ADDRESS_CLAMP,
                                    .address_v = RST_ADDRESS_CLAMP,
                                    .compare = RST_COMPARE_LESS_EQUAL,
                                    .pcf_taps = 3};
    static const float sunlight[] = {1.9f, 1.3f, 0.8f};
    float baked[3][RST_MAX_FRAGMENTS], sunny[RST_MAX_FRAGMENTS];
    const float *const *in = f->varying;
    rst_sample(f, f->uniforms, &sharp, &f->uv[0], f->color);
    rst_sample(f, lightmap, NULL, &f->uv[1], (float *[4]){baked[0], baked[1], baked[2]});
    rst_sample(f, shadows, &pcf, &(rst_coords){in[3], in[4], .w = in[5]}, (float *[4]){sunny});
    for (size_t i = 0; i < f->count; i++) {
        const float facing = in[0][i] * to_sun.x + in[1][i] * to_sun.y + in[2][i] * to_sun.z;
        const float sun = sunny[i] * fmaxf(facing, 0), open = 0.75f + 0.25f * in[1][i];
        for (int k = 0; k < 3; k++) {
            f->color[k][i] *= f->diffuse[k][i] * (baked[k][i] * open + sunlight[k] * sun);
        }
    }
}

static void show_sky(const rst_fragments *f)
{
    rst_sample(f, sky, NULL, &(rst_coords){f->varying[0], f->varying[1], .w = f->varying[2]},
               f->color);
}

static void submit(rst_view *view, rst_state state, rst_array_draw draw)
{
    check(game.ctx, rst_view_set_state(view, &state));
    check(game.ctx, rst_view_draw_arrays(view, &draw));
}

static void draw_mesh(rst_view *view, rst_state state, const mesh *m, const rst_mat4 *to_clip)
{
    static const rst_vertex_shader shader = {skin,
                                             .inputs = 1 << RST_ATTRIBUTE_POSITION |
                                                       1 << RST_ATTRIBUTE_NORMAL |
                                                       1 << RST_ATTRIBUTE_CUSTOM,
                                             RST_WRITES_POSITION | RST_WRITES_UV1, .varyings = 6};
    const game_vertex *v = m->vertices;
    const rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, &v->position, sizeof *v},
        {RST_ATTRIBUTE_NORMAL, RST_FLOAT, 3, &v->normal, sizeof *v},
        {RST_ATTRIBUTE_UV0, RST_FLOAT, 2, &v->uv, sizeof *v},
        {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &v->color, sizeof *v},
        {RST_ATTRIBUTE_CUSTOM, RST_FLOAT, 1, &v->joint, sizeof *v}};
    submit(
        view, state,
        (rst_array_draw){RST_QUADS, m->count, arrays, 5, .shader = &shader, .uniforms = to_clip});
}

/* A box around the eye, drawn after the level so that only visible sky is shaded. */
static void draw_sky(rst_vec3 eye)
{
    static const rst_shader shader = {show_sky, .varyings = 3, .opaque = true};
    static const int8_t corners[8][3] = {{-50, -50, -50}, {50, -50, -50}, {-50, 50, -50},
                                         {50, 50, -50},   {-50, -50, 50}, {50, -50, 50},
                                         {-50, 50, 50},   {50, 50, 50}};
    static const uint8_t strip[14] = {6, 7, 4, 5, 1, 7, 3, 6, 2, 4, 0, 1, 2, 3};
    const rst_vertex_array arrays[] = {{RST_ATTRIBUTE_POSITION, RST_INT8, 3, corners},
                                       {RST_ATTRIBUTE_VARYINGS0, RST_INT8, 3, corners}};
    const rst_mat4 matrix =
        rst_mat4_concat(rst_mat4_translate((rst_mat4)RST_MAT4_IDENTITY, eye), to_camera);
    submit(game.view, (rst_state){.shader = &shader, .cull = RST_CULL_NONE},
           (rst_array_draw){RST_TRIANGLE_STRIP, 8, arrays, 2, strip, 1, 14, .matrix = &matrix});
}

static void draw_embers(float time)
{
    static ember e[EMBERS];
    for (int i = 0; i < EMBERS; i++) {
        e[i] = place_ember(i, time);
    }
    const rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, &e->position, sizeof *e},
        {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &e->color, sizeof *e},
        {RST_ATTRIBUTE_POINT_SIZE, RST_FLOAT, 1, &e->size, sizeof *e}};
    submit(game.view,
           (rst_state){{{spark}},
                       .depth = RST_DEPTH_TEST_ONLY,
                       .blend = RST_BLEND_ADD,
                       .flags = RST_STATE_SPRITE_UV0},
           (rst_array_draw){RST_POINTS, EMBERS, arrays, 3, .matrix = &to_camera});
}

/* A rectangle in pixels: plain, or a character from the font's 128 cells. */
static void draw_box(int x, int y, int width, int height, uint32_t color, char character)
{
    const int32_t corners[] = {x, y, x, y + height, x + width, y + height, x + width, y};
    const float left = (float)character / 128, right = left + 1.0f / 128;
    const float uvs[] = {left, 0, left, 1, right, 1, right, 0};
    const rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_INT32, 2, corners, .copy = true},
        {RST_ATTRIBUTE_UV0, RST_FLOAT, 2, uvs, .copy = true},
        {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &color, RST_CONSTANT, .copy = true}};
    const rst_stage glyph = {character ? font : NULL, .sampler = {RST_FILTER_POINT, RST_MIP_NONE}};
    submit(game.view, (rst_state){{glyph}, .depth = RST_DEPTH_OFF},
           (rst_array_draw){RST_QUADS, 4, arrays, 3});
}

/* Glyphs join the atlas as they are needed, while the pass is open. */
static void draw_text(int x, int y, uint32_t color, const char *text)
{
    static bool loaded[128];
    for (; *text; text++, x += 12) {
        if (!loaded[*text & 127]) {
            uint8_t alphas[5][3];
            paint_glyph(*text, alphas);
            check(game.ctx, rst_texture_update(font, &(rst_texture_region){3 * *text, 0, 3, 5},
                                               &(rst_pixel_layout){RST_FORMAT_A8}, alphas));
            loaded[*text & 127] = true;
        }
        draw_box(x, y, 9, 15, color, *text);
    }
}

static void draw_hud(void)
{
    check(game.ctx, rst_view_set_geometry(game.view, &(rst_geometry_state){RST_SPACE_WINDOW}));
    draw_box(20, HEIGHT - 84, 250, 64, 0xe0101020, 0);
    draw_text(32, HEIGHT - 73, 0xffffffff, "OTTO");
    draw_text(152, HEIGHT - 73, 0xffffc860, "SCORE 420");
    draw_box(32, HEIGHT - 46, 226, 14, 0xff303850, 0);
    draw_box(32, HEIGHT - 46, 170, 14, 0xff40e0c0, 0);
    check(game.ctx, rst_view_set_geometry(game.view, NULL));
}

static void load_textures(void)
{
    static float faces[6][SKY][SKY][3], baked[LIGHTMAP][LIGHTMAP][3];
    static uint8_t slabs[STONE][STONE], glow[SPARK][SPARK];
    paint_sky(faces);
    bake_lightmap(baked);
    paint_stone(slabs);
    paint_spark(glow);
    rst_texture **textures[] = {&sky, &lightmap, &stone, &spark, &font, &shadows};
    const rst_texture_desc descs[] = {
        {SKY, SKY, faces, RST_FORMAT_RGB32F, .type = RST_TEXTURE_CUBE},
        {LIGHTMAP, LIGHTMAP, baked, RST_FORMAT_RGB32F},
        {STONE, STONE, slabs, RST_FORMAT_L8, .srgb = true},
        {SPARK, SPARK, glow, RST_FORMAT_A8},
        {128 * 3, 5, .no_mipmaps = true},
        {2048, 2048, .format = RST_FORMAT_DEPTH}};
    for (int i = 0; i < 6; i++) {
        check(game.ctx, rst_texture_create(game.ctx, &descs[i], textures[i]));
    }
}

int main(void)
{
    static const rst_shader lit = {light,
                                   .inputs = RST_INPUT_DIFFUSE | RST_INPUT_UV0 | RST_INPUT_UV1,
                                   .varyings = 6, .opaque = true};
    static mesh court, octopus;
    const float time = 0.7f;
    const rst_vec3 eye = {2, 2.5f, 7.4f}, up = {0, 1, 0};
    game = example_open(WIDTH, HEIGHT);
    game.target.linear = true;
    rst_context *ctx = game.ctx;
    check(ctx, rst_raster_configure(game.device, &game.target));
    load_textures();
    build_court(&court);
    build_octopus(&octopus);
    pose_octopus(time, joints);

    rst_mat4 view, projection;
    check(ctx, rst_look_at(ctx, eye, (rst_vec3){0, 1.55f, 0}, up, &view));
    check(ctx, rst_perspective(ctx, 0.75f, (float)WIDTH / HEIGHT, 0.5f, 100, &projection));
    to_camera = rst_mat4_concat(view, projection);
    check(ctx, rst_look_at(ctx, to_sun, (rst_vec3){0}, up, &view));
    check(ctx, rst_orthographic(ctx, -8, 8, -5, 7, -10, 12, &projection));
    to_sun_clip = rst_mat4_concat(view, projection);

    rst_device *shadow_device = NULL;
    rst_view *from_sun = NULL;
    const rst_state caster = {.depth_offset = {.slope = 3, .constant = 0.001f}};
    check(ctx,
          rst_raster_create(ctx, &(rst_raster_desc){.no_color = true, .depth_texture = shadows},
                            &shadow_device));
    check(ctx, rst_view_create(shadow_device, NULL, &from_sun));
    check(ctx, rst_view_begin(from_sun));
    draw_mesh(from_sun, caster, &court, &to_sun_clip);
    draw_mesh(from_sun, caster, &octopus, &to_sun_clip);
    check(ctx, rst_view_end(from_sun));

    check(ctx, rst_view_begin(game.view));
    draw_mesh(game.view, (rst_state){.shader = &lit}, &octopus, &to_camera);
    draw_mesh(game.view, (rst_state){.shader = &lit, .uniforms = stone}, &court, &to_camera);
    draw_sky(eye);
    draw_embers(time);
    draw_hud();
    check(ctx, rst_view_end(game.view));

    rst_view_destroy(from_sun);
    rst_device_destroy(shadow_device);
    rst_texture *textures[] = {sky, lightmap, stone, spark, font, shadows};
    for (int i = 0; i < 6; i++) {
        rst_texture_destroy(textures[i]);
    }
    return example_close(&game, "game.ppm");
}
