/* What a game would load from files, made from formulas: meshes, a pose, pictures and a font. */
#ifndef EXAMPLES_GAME_ASSETS_H
#define EXAMPLES_GAME_ASSETS_H

#include "example.h"

#define TURN 6.2831853f
#define BONE 0.3f /* the length of a tentacle's bones */

enum {
    SEGMENTS = 32, /* around a shape */
    PILLARS = 7,
    TENTACLES = 8,
    TENTACLE_JOINTS = 10,
    JOINTS = 1 + TENTACLES * TENTACLE_JOINTS, /* joint 0 does not move */
    SKY = 384,
    STONE = 256,
    LIGHTMAP = 128,
    COURT = 16, /* the side of the square under the lightmap */
    SPARK = 32,
    EMBERS = 500,
};

static const rst_vec3 to_sun = {-0.84f, 0.47f, 0.27f}, fire = {-2.7f, 1, -1.6f};

typedef struct game_vertex {
    rst_vec3 position, normal;
    rst_vec2 uv;
    uint32_t color;
    float joint; /* 2.25 is three quarters of joint 2, and a quarter of joint 3 */
} game_vertex;

/* Quads, in up to 400 rings. */
typedef struct mesh {
    game_vertex vertices[400 * SEGMENTS * 4];
    size_t count;
} mesh;

static float clamp01(float x)
{
    return fminf(fmaxf(x, 0), 1);
}

static float mix(float a, float b, float t)
{
    return a + (b - a) * t;
}

/* From 0 to 1. */
static float hash(int x, int y)
{
    uint32_t bits = (uint32_t)x * 0x9e3779b1u + (uint32_t)y * 0x85ebca77u;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return (float)((bits ^ bits >> 13) * 0x297a2d39u >> 8) * 0x1p-24f;
}

/* Five octaves of value noise, from 0 to 1. */
static float noise(float x, float y)
{
    float sum = 0;
    for (int scale = 1; scale < 32; scale *= 2) {
        const float at[2] = {x * (float)scale, y * (float)scale};
        const int i = (int)floorf(at[0]), j = (int)floorf(at[1]);
        const float s = at[0] - (float)i, t = at[1] - (float)j;
        const float across = s * s * (3 - 2 * s);
        sum += mix(mix(hash(i, j), hash(i + 1, j), across),
                   mix(hash(i, j + 1), hash(i + 1, j + 1), across), t * t * (3 - 2 * t)) /
               (float)(2 * scale);
    }
    return sum;
}

typedef struct lathe {
    rst_vec3 place;
    uint32_t color;
    int joint; /* if not 0, the first of a chain that runs along y */
    bool smooth;
} lathe;

/* Spins a profile of (radius, height), which runs from the bottom up, about y. */
static void add_lathe(mesh *m, lathe shape, const rst_vec2 *profile, int count)
{
    for (int i = 0; i < (count - 1) * SEGMENTS * 4; i++) {
        const int band = i / (SEGMENTS * 4), corner = i % 4, at = band + corner / 2;
        const rst_vec2 p = profile[at];
        const rst_vec2 low = profile[shape.smooth ? at - (at > 0) : band];
        const rst_vec2 high = profile[shape.smooth ? at + (at < count - 1) : band + 1];
        const float length = hypotf(high.x - low.x, high.y - low.y);
        const float out = (high.y - low.y) / length, up = (low.x - high.x) / length;
        const int step = i / 4 % SEGMENTS + (corner == 1 || corner == 2);
        const float around = (float)step / SEGMENTS, s = sinf(TURN * around),
                    c = cosf(TURN * around);
        const rst_vec3 v = {shape.place.x + p.x * s, shape.place.y + p.y, shape.place.z + p.x * c};
        const rst_vec2 on_top = {v.x * 0.3f, v.z * 0.3f};
        const rst_vec2 on_side = {around * ceilf(2 * low.x), v.y * 0.5f};
        m->vertices[m->count++] = (game_vertex){v,
                                                {out * s, up, out * c},
                                                fabsf(up) > 0.9f ? on_top : on_side,
                                                shape.color,
                                                shape.joint ? (float)shape.joint + p.y / BONE : 0};
    }
}

static void add_ball(mesh *m, rst_vec3 place, float radius, float height, uint32_t color)
{
    rst_vec2 profile[17];
    for (int i = 0; i < 17; i++) {
        profile[i] =
            (rst_vec2){radius * sinf(TURN * (float)i / 32), -height * cosf(TURN * (float)i / 32)};
    }
    add_lathe(m, (lathe){place, color, .smooth = true}, profile, 17);
}

static rst_vec3 pillar_place(int i)
{
    const float angle = TURN * (0.287f + 0.072f * (float)i);
    return (rst_vec3){5.6f * sinf(angle), 0, 5.6f * cosf(angle)};
}

static void build_court(mesh *m)
{
    static const rst_vec2 floor[] = {{7.6f, -3},     {7.6f, -0.5f}, {7.1f, -0.5f}, {7.1f, -0.25f},
                                     {6.6f, -0.25f}, {6.6f, 0},     {0, 0}};
    static const rst_vec2 bowl[] = {{0.4f, 0},     {0.4f, 0.12f},  {0.16f, 0.22f}, {0.13f, 0.7f},
                                    {0.5f, 0.92f}, {0.52f, 1.05f}, {0.44f, 1.05f}, {0, 0.9f}};
    add_lathe(m, (lathe){.color = 0xffe0d0c0}, floor, 7);
    add_lathe(m, (lathe){{fire.x, 0, fire.z}, 0xff605050}, bowl, 8);
    for (int i = 0; i < PILLARS; i++) {
        const float top = i % 4 == 0 ? 1.6f : 3.4f; /* some are short */
        const rst_vec2 pillar[] = {{0.56f, 0},         {0.56f, 0.2f},  {0.46f, 0.24f},
                                   {0.38f, 0.4f},      {0.32f, top},   {0.5f, top + 0.16f},
                                   {0.5f, top + 0.3f}, {0, top + 0.3f}};
        add_lathe(m, (lathe){pillar_place(i), 0xfffff0e0}, pillar, 8);
    }
}

/* In its bind pose, the octopus's tentacles all stand on the origin. */
static void build_octopus(mesh *m)
{
    const uint32_t skin = 0xff18c8b8;
    add_ball(m, (rst_vec3){0, 1.5f, 0}, 0.74f, 0.88f, skin);
    for (int side = -1; side <= 1; side += 2) {
        const float x = 0.29f * (float)side;
        add_ball(m, (rst_vec3){x, 1.42f, 0.56f}, 0.21f, 0.25f, 0xffffffff);
        add_ball(m, (rst_vec3){x + 0.06f, 1.43f, 0.68f}, 0.115f, 0.14f, 0xff020206);
        add_ball(m, (rst_vec3){x + 0.04f, 1.5f, 0.78f}, 0.03f, 0.03f, 0xffffffff);
    }
    rst_vec2 profile[36];
    for (int i = 0; i < 36; i++) {
        const float along = (float)i / 36;
        profile[i] =
            (rst_vec2){i < 35 ? mix(0.27f, 0.03f, along) : 0, along * BONE * (TENTACLE_JOINTS - 1)};
    }
    for (int i = 0; i < TENTACLES; i++) {
        add_lathe(m, (lathe){{0}, skin, 1 + i * TENTACLE_JOINTS, true}, profile, 36);
    }
}

/* Each tentacle bends in a vertical plane: down to the floor, and up again in a curl. */
static void pose_octopus(float time, rst_mat4 joints[JOINTS])
{
    joints[0] = (rst_mat4)RST_MAT4_IDENTITY;
    for (int i = 0; i < TENTACLES; i++) {
        const float heading = TURN * ((float)i + 0.5f) / TENTACLES, x = sinf(heading),
                    z = cosf(heading);
        const float curl = 0.034f + 0.014f * sinf(time + 2.4f * (float)i);
        float out = 0.2f, height = 1.1f;
        for (int j = 0; j < TENTACLE_JOINTS; j++) {
            const float bend = -1 + curl * (float)(j * j), s = sinf(bend), c = cosf(bend);
            const rst_mat4 joint = {{x * s, -c, z * s, 0, x * c, s, z * c, 0, -z, 0, x, 0, x * out,
                                     height, z * out, 1}};
            joints[1 + i * TENTACLE_JOINTS + j] =
                rst_mat4_translate(joint, (rst_vec3){0, -BONE * (float)j, 0});
            const float next = bend + curl * (float)j;
            out += BONE * cosf(next);
            height = fmaxf(height + BONE * sinf(next), 0.17f);
        }
    }
}

/* Linear light from a direction of unit length: dusk, clouds and three ranges of hills. */
static void sky_color(rst_vec3 d, float rgb[3])
{
    static const float zenith[] = {0.03f, 0.07f, 0.26f}, horizon[] = {1, 0.42f, 0.2f};
    static const float cloud[] = {0.95f, 0.42f, 0.4f}, hill[] = {0.04f, 0.04f, 0.13f};
    const float height = fmaxf(d.y, 0), sunward = 0.75f + 0.35f * (d.x * to_sun.x + d.z * to_sun.z);
    const float clouds = noise(d.x / (height + 0.12f) + 9, 2.5f * d.z / (height + 0.12f));
    for (int k = 0; k < 3; k++) {
        rgb[k] = mix(zenith[k], horizon[k], expf(-7 * height / sunward));
        rgb[k] = mix(rgb[k], cloud[k] * sunward, clamp01(3 * clouds - 1.5f) * clamp01(12 * height));
        for (int range = 1; range <= 3; range++) {
            const float ridge =
                0.15f * noise(4 * d.x + 17 * (float)range, 4 * d.z) - 0.045f * (float)range;
            const float haze = 0.45f / (float)(range * range) + 0.25f * clamp01(ridge - d.y);
            rgb[k] = mix(rgb[k], mix(hill[k], horizon[k], haze), clamp01(120 * (ridge - d.y)));
        }
    }
}

static void paint_sky(float faces[6][SKY][SKY][3])
{
    for (int i = 0; i < 6 * SKY * SKY; i++) {
        const int face = i / (SKY * SKY), y = i / SKY % SKY, x = i % SKY;
        const float s = (float)(2 * x + 1) / SKY - 1, t = (float)(2 * y + 1) / SKY - 1;
        const float n = 1 / sqrtf(1 + s * s + t * t), u = s * n, v = t * n;
        const rst_vec3 directions[6] = {{n, -v, -u}, {-n, -v, u}, {u, n, v},
                                        {u, -n, -v}, {u, -v, n},  {-u, -v, -n}};
        sky_color(directions[face], faces[face][y][x]);
    }
}

/* Four rows of slabs, in grey. */
static void paint_stone(uint8_t texels[STONE][STONE])
{
    for (int y = 0; y < STONE; y++) {
        for (int x = 0; x < STONE; x++) {
            const int shifted = (x + y / 64 * 32) % STONE;
            const float edge =
                31.5f - fmaxf(fabsf((float)(shifted % 64) - 31.5f), fabsf((float)(y % 64) - 31.5f));
            const float slab = 150 + 40 * hash(shifted / 64, y / 64) +
                               60 * noise((float)shifted / 12, (float)y / 12);
            texels[y][x] = (uint8_t)(slab * mix(0.55f, 1, clamp01(edge / 2)));
        }
    }
}

/* Seen from above: sky light, which is less beside the pillars, and the fire's glow. */
static void bake_lightmap(float texels[LIGHTMAP][LIGHTMAP][3])
{
    static const float sky[] = {0.17f, 0.2f, 0.36f}, glow[] = {2.6f, 0.75f, 0.12f};
    for (int i = 0; i < LIGHTMAP * LIGHTMAP; i++) {
        const int row = i / LIGHTMAP, column = i % LIGHTMAP;
        const float x = (((float)column + 0.5f) / LIGHTMAP - 0.5f) * COURT;
        const float z = (((float)row + 0.5f) / LIGHTMAP - 0.5f) * COURT;
        float open = 1;
        for (int pillar = 0; pillar < PILLARS; pillar++) {
            const rst_vec3 at = pillar_place(pillar);
            open *= 1 - 0.5f * expf(-3 * fabsf(hypotf(x - at.x, z - at.z) - 0.6f));
        }
        const float distance = hypotf(x - fire.x, z - fire.z);
        for (int k = 0; k < 3; k++) {
            texels[row][column][k] =
                sky[k] * open + glow[k] / powf(1.3f + distance * distance, 1.4f);
        }
    }
}

static void paint_spark(uint8_t alphas[SPARK][SPARK])
{
    for (int y = 0; y < SPARK; y++) {
        for (int x = 0; x < SPARK; x++) {
            const float rest = clamp01(1 - hypotf((float)x - 15.5f, (float)y - 15.5f) / 15.5f);
            alphas[y][x] = (uint8_t)(255 * rest * rest);
        }
    }
}

typedef struct ember {
    rst_vec3 position;
    uint32_t color;
    float size; /* pixels */
} ember;

/* Most are flames; every fourth is a spark that flies further. */
static ember place_ember(int i, float time)
{
    const float age = fmodf(hash(i, 0) + time / 2, 1), angle = TURN * hash(i, 1);
    const bool spark = i % 4 == 0;
    const float spread = hash(i, 2) * (spark ? 0.3f + 1.1f * age : 0.38f * (1 - age));
    const rst_vec3 at = {fire.x + spread * cosf(angle) + 0.12f * age * sinf(7 * age),
                         fire.y + age * (spark ? 3 : 1.15f), fire.z + spread * sinf(angle)};
    const uint32_t alpha = (uint32_t)((1 - age) * (spark ? 255 : 70)),
                   green = (uint32_t)mix(170, 70, age);
    return (ember){at, alpha << 24 | 0xff0020 | green << 8, spark ? 7 : mix(46, 24, age)};
}

/* A digit or a capital of 3 x 5 pixels; anything else is blank. Each octal digit is a row. */
static void paint_glyph(char character, uint8_t alphas[5][3])
{
    static const uint16_t shapes[36] = {
        075557, 026227, 071747, 071717, 055711, 074717, 074757, 071111, 075757,
        075717, 025755, 065656, 034443, 065556, 074647, 074644, 034553, 055755,
        072227, 011152, 055655, 044447, 057755, 065555, 025552, 065644, 025573,
        065655, 034216, 072222, 055557, 055552, 055775, 055255, 055222, 071247};
    const int shape = character >= 'A' && character <= 'Z'   ? shapes[character - 'A' + 10]
                      : character >= '0' && character <= '9' ? shapes[character - '0']
                                                             : 0;
    for (int i = 0; i < 15; i++) {
        alphas[i / 3][i % 3] = shape >> (14 - i) & 1 ? 255 : 0;
    }
}

#endif
