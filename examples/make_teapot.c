/* Writes the sample model, a painted teapot with gold fittings: make_teapot teapot.glb
 * Every part is a circle swept along a curve. */
#include <rastrum/formats.h>
#include <rastrum/math.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    STEPS = 5, /* rings from one knot to the next */
    PAINT_WIDTH = 256,
    PAINT_HEIGHT = 512,
    PAINT_REPEATS = 6, /* around the pot */
};

/* A circle's centre, in the plane z = 0, and its radius. */
typedef struct knot {
    double x, y, radius;
} knot;

enum {
    PAINTED,
    BLUE,
    GOLD
};

typedef struct part {
    const char *name;
    int material, sides;
    bool lathed; /* the circles lie flat, instead of across the curve */
    size_t knot_count;
    knot knots[10];
} part;

/* clang-format off */
static const part parts[] = {
    {"Body", PAINTED, 48, true, 8, {{0, .08, .5}, {0, .2, .76}, {0, .42, .94}, {0, .7, 1}, {0, .98, .93},
                                    {0, 1.2, .76}, {0, 1.33, .57}, {0, 1.39, .46}}},
    {"Foot", GOLD, 48, true, 6, {{0, .01, 0}, {0, 0, .5}, {0, 0, .56}, {0, .04, .59}, {0, .09, .56}, {0, .12, .5}}},
    {"Rim", GOLD, 48, true, 5, {{0, 1.35, .47}, {0, 1.37, .52}, {0, 1.41, .535}, {0, 1.44, .5}, {0, 1.43, .45}}},
    {"Lid", BLUE, 48, true, 5, {{0, 1.42, .48}, {0, 1.5, .42}, {0, 1.57, .28}, {0, 1.6, .13}, {0, 1.61, 0}}},
    {"Knob", GOLD, 24, true, 7, {{0, 1.59, .12}, {0, 1.63, .06}, {0, 1.68, .06}, {0, 1.73, .115}, {0, 1.8, .125},
                                 {0, 1.86, .075}, {0, 1.875, 0}}},
    {"Spout", BLUE, 24, false, 5, {{-.7, .48, .27}, {-1.08, .56, .2}, {-1.3, .82, .135}, {-1.4, 1.12, .1},
                                   {-1.56, 1.34, .082}}},
    {"Lip", GOLD, 24, false, 5, {{-1.535, 1.313, .08}, {-1.547, 1.326, .098}, {-1.567, 1.348, .098},
                                 {-1.578, 1.36, .07}, {-1.579, 1.361, 0}}},
    {"Handle", GOLD, 16, false, 7, {{.74, 1.06, .09}, {1.04, 1.25, .066}, {1.38, 1.26, .066}, {1.56, .98, .066},
                                    {1.42, .64, .06}, {1.1, .43, .06}, {.8, .36, .085}}},
};
/* clang-format on */

static const char materials[] =
    "{\"name\":\"Painted glaze\",\"pbrMetallicRoughness\":{\"baseColorTexture\":{\"index\":0},"
    "\"metallicFactor\":0,\"roughnessFactor\":0.12}},"
    "{\"name\":\"Cobalt glaze\",\"pbrMetallicRoughness\":{\"baseColorFactor\":[0.012,0.05,0.3,1],"
    "\"metallicFactor\":0,\"roughnessFactor\":0.12}},"
    "{\"name\":\"Gold\",\"pbrMetallicRoughness\":{\"baseColorFactor\":[1,0.71,0.29,1],"
    "\"roughnessFactor\":0.22}}";

/* The Catmull-Rom spline through a part's knots; t counts knots. */
static knot knot_at(const part *shape, double t)
{
    const int last = (int)shape->knot_count - 1;
    const int first = (int)fmax(0, fmin(t, last - 1));
    const double s = t - first;
    const double weights[4] = {s * (-1 + s * (2 - s)), 2 + s * s * (3 * s - 5),
                               s * (1 + s * (4 - 3 * s)), s * s * (s - 1)};
    knot sum = {0, 0, 0};
    for (int i = 0; i < 4; i++) {
        const knot *k = &shape->knots[(int)fmax(0, fmin(first + i - 1, last))];
        sum = (knot){sum.x + k->x * weights[i] / 2, sum.y + k->y * weights[i] / 2,
                     sum.radius + k->radius * weights[i] / 2};
    }
    return sum;
}

typedef struct vertex {
    float position[3], normal[3], uv[2];
} vertex;

static vertex sweep(const part *shape, int ring, int side)
{
    const double t = (double)ring / STEPS,
                 angle = 2 * RST_PI * (side % shape->sides) / shape->sides;
    const knot here = knot_at(shape, t), a = knot_at(shape, t - 1e-4), b = knot_at(shape, t + 1e-4);
    const double dx = b.x - a.x, dy = b.y - a.y, widening = b.radius - a.radius;
    const double run = shape->lathed ? dy : sqrt(dx * dx + dy * dy);
    const double along[3] = {shape->lathed ? 0 : dx / run, shape->lathed ? 1 : dy / run, 0};
    const double out[3] = {along[1] * rst_sin(angle), -along[0] * rst_sin(angle), rst_cos(angle)};
    const double center[3] = {here.x, here.y, 0}, slant = sqrt(run * run + widening * widening);
    vertex result = {.uv = {(float)(PAINT_REPEATS * side) / (float)shape->sides,
                            (float)(1 - t / (double)(shape->knot_count - 1))}};
    for (int k = 0; k < 3; k++) {
        result.position[k] = (float)(0.07 * (center[k] + out[k] * here.radius)); /* metres */
        result.normal[k] = (float)((out[k] * run - along[k] * widening) / slant);
    }
    return result;
}

/* Positive inside a rosette of petals around (0, 0). */
static double rosette(double x, double y, double size, int petals)
{
    return size * (0.35 + 0.65 * fabs(rst_cos(0.5 * petals * rst_atan2(y, x)))) -
           sqrt(x * x + y * y);
}

static double stripe(double at, double middle, double half_width)
{
    return half_width - fabs(at - middle);
}

/* The pot's colour at (x, y), in units of the pattern's width: white, cobalt, pale blue or gold. */
static const uint8_t *pigment(double x, double y)
{
    static const uint8_t white[] = {244, 241, 232}, cobalt[] = {28, 63, 149},
                         pale[] = {120, 160, 215}, gold[] = {226, 168, 60};
    const double near = x - 0.5, far = x - (x > 0.5), flower = y - 0.86;
    if (rosette(near, flower, 0.055, 0) > 0 || stripe(y, 0.3, 0.008) > 0) {
        return gold;
    }
    if (rosette(near, flower, 0.075, 0) > 0) {
        return white;
    }
    if (rosette(near, flower, 0.19, 8) > 0) {
        return pale;
    }
    bool scallops = y < 0.37 + 0.07 * fabs(rst_sin(4 * RST_PI * x)) ||
                    y > 1.36 - 0.07 * fabs(rst_sin(4 * RST_PI * x));
    if (scallops || rosette(near, flower, 0.33, 8) > 0 || rosette(far, flower, 0.035, 0) > 0) {
        return cobalt;
    }
    return rosette(far, fabs(flower) - 0.22, 0.115, 4) > 0 ? pale : white;
}

static rst_result paint(rst_context *ctx, rst_bytes *png)
{
    static uint8_t pixels[PAINT_HEIGHT][PAINT_WIDTH][4];
    for (int i = 0; i < PAINT_WIDTH * PAINT_HEIGHT; i++) {
        const int column = i % PAINT_WIDTH, row = i / PAINT_WIDTH;
        int sums[4] = {0, 0, 0, 9 * 255};
        for (int sample = 0; sample < 9; sample++) {
            const int x = 3 * column + sample % 3, y = 3 * row + sample / 3;
            const uint8_t *color =
                pigment((x + 0.5) / (3 * PAINT_WIDTH), 1.7 * (y + 0.5) / (3 * PAINT_HEIGHT));
            for (int c = 0; c < 3; c++) {
                sums[c] += color[c];
            }
        }
        for (int c = 0; c < 4; c++) {
            pixels[row][column][c] = (uint8_t)(sums[c] / 9);
        }
    }
    return rst_image_encode(ctx, &(rst_image){PAINT_WIDTH, PAINT_HEIGHT, pixels[0][0]}, NULL, png);
}

/* The file's binary chunk, and the JSON lists that describe it. Each entry ends in a comma. */
static struct {
    uint8_t bytes[1 << 20];
    size_t size;
    char views[4096], accessors[8192], meshes[4096], nodes[1024], roots[64];
} glb;

#define APPEND(list, ...) snprintf((list) + strlen(list), sizeof(list) - strlen(list), __VA_ARGS__)

static void put(const void *data, size_t size)
{
    memcpy(glb.bytes + glb.size, data, size);
    glb.size += size;
}

static void add_part(const part *shape, int index)
{
    const int rings = STEPS * ((int)shape->knot_count - 1) + 1, row = shape->sides + 1;
    const size_t vertices = glb.size;
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < rings * row; i++) {
        vertex v = sweep(shape, i / row, i % row);
        put(&v, sizeof v);
        for (int k = 0; k < 3; k++) {
            low[k] = fminf(low[k], v.position[k]);
            high[k] = fmaxf(high[k], v.position[k]);
        }
    }
    const size_t indices = glb.size;
    for (int i = 0; i < (rings - 1) * row; i++) {
        const uint16_t a = (uint16_t)i, b = (uint16_t)(i + row);
        const uint16_t quad[6] = {a, (uint16_t)(a + 1), (uint16_t)(b + 1), a, (uint16_t)(b + 1), b};
        put(quad, i % row < shape->sides ? sizeof quad : 0);
    }
    APPEND(glb.views,
           "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,\"byteStride\":%zu},"
           "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu},",
           vertices, indices - vertices, sizeof(vertex), indices, glb.size - indices);
    for (int i = 0; i < 3; i++) {
        APPEND(glb.accessors,
               "{\"bufferView\":%d,\"byteOffset\":%d,\"componentType\":5126,\"count\":%d,"
               "\"type\":\"VEC%d\"",
               2 * index, 12 * i, rings * row, i < 2 ? 3 : 2);
        if (i == 0) {
            APPEND(glb.accessors, ",\"min\":[%.9g,%.9g,%.9g],\"max\":[%.9g,%.9g,%.9g]", low[0],
                   low[1], low[2], high[0], high[1], high[2]);
        }
        APPEND(glb.accessors, "},");
    }
    APPEND(glb.accessors,
           "{\"bufferView\":%d,\"componentType\":5123,\"count\":%zu,\"type\":\"SCALAR\"},",
           2 * index + 1, (glb.size - indices) / 2);
    APPEND(glb.meshes,
           "{\"primitives\":[{\"attributes\":{\"POSITION\":%d,\"NORMAL\":%d,\"TEXCOORD_0\":%d},"
           "\"indices\":%d,\"material\":%d}]},",
           4 * index, 4 * index + 1, 4 * index + 2, 4 * index + 3, shape->material);
    APPEND(glb.nodes, "{\"name\":\"%s\",\"mesh\":%d},", shape->name, index);
    APPEND(glb.roots, "%d,", index);
}

static const char *without_comma(char *list)
{
    list[strlen(list) - 1] = '\0';
    return list;
}

static rst_result save(rst_context *ctx, const char *path, rst_bytes png)
{
    static char json[1 << 15];
    static uint8_t file[sizeof json + sizeof glb.bytes + 28];
    APPEND(glb.views, "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}", glb.size, png.size);
    put(png.data, png.size);
    APPEND(json,
           "{\"asset\":{\"version\":\"2.0\",\"generator\":\"Rastrum make_teapot\"},\"scene\":0,"
           "\"scenes\":[{\"nodes\":[%s]}],\"nodes\":[%s],\"meshes\":[%s],\"materials\":[%s],"
           "\"textures\":[{\"source\":0,\"sampler\":0}],\"samplers\":[{\"wrapT\":33071}],"
           "\"images\":[{\"bufferView\":%zu,\"mimeType\":\"image/png\"}],\"accessors\":[%s],"
           "\"bufferViews\":[%s],\"buffers\":[{\"byteLength\":%zu}]}   ",
           without_comma(glb.roots), without_comma(glb.nodes), without_comma(glb.meshes), materials,
           2 * COUNT(parts), without_comma(glb.accessors), glb.views, glb.size);

    const uint32_t text = (uint32_t)strlen(json) / 4 * 4, binary = (uint32_t)(glb.size + 3) / 4 * 4;
    /* The hexadecimal words spell "glTF", "JSON" and "BIN". */
    const uint32_t header[5] = {0x46546c67, 2, 28 + text + binary, text, 0x4e4f534a};
    const uint32_t chunk[2] = {binary, 0x004e4942};
    memcpy(file, header, sizeof header);
    memcpy(file + 20, json, sizeof json); /* the next chunk covers what is left over */
    memcpy(file + 20 + text, chunk, sizeof chunk);
    memcpy(file + 28 + text, glb.bytes, binary);
    return rst_file_write(ctx, path, file, header[2]);
}

int main(int argc, char **argv)
{
    rst_context *ctx;
    if (argc != 2 || rst_context_create(NULL, &ctx) != RST_OK) {
        fputs("usage: make_teapot OUT.glb\n", stderr);
        return 2;
    }
    for (size_t i = 0; i < COUNT(parts); i++) {
        add_part(&parts[i], (int)i);
    }
    rst_bytes png = {0};
    bool saved = paint(ctx, &png) == RST_OK && save(ctx, argv[1], png) == RST_OK;
    if (!saved) {
        fprintf(stderr, "make_teapot: %s\n", rst_error_message(ctx));
    }
    rst_free(ctx, png.data);
    rst_context_destroy(ctx);
    return !saved;
}
