/* Runs palette vectors. Each scene is drawn twice, triangle by triangle and in batches, and a check
 * passes only if both pictures meet it. */
#include "conformance.h"
#include "palette/vectors.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SIDE = 2048,
    MAX_PIXELS = 1 << 20,
    MAX_FIELDS = 64,
    MAX_PENDING = 1024,
    TEXTURE_SLOTS = 4,
    ONE_BY_ONE = 0,
    BATCHED = 1,
    WAYS = 2
};

typedef struct runner {
    conformance_run *run;
    rst_palette *palettes[WAYS];
    rst_palette *for_checks; /* of colours, which leave the scene's brightness alone */
    uint32_t pixels[WAYS][MAX_PIXELS];
    int32_t width, height;
    uint8_t alpha;
    uint32_t textures[TEXTURE_SLOTS][TEXTURE_TEXELS];
    bool has_texture[TEXTURE_SLOTS];
    rst_palette_triangle pending[MAX_PENDING];
    rst_palette_mapping mappings[MAX_PENDING];
    size_t pending_count;

    /* The current line's fields. */
    uint64_t bits[MAX_FIELDS];
    int32_t values[MAX_FIELDS];
    int count;
} runner;

static const char *const way_names[WAYS] = {"one by one", "in batches"};

static bool flush(runner *r)
{
    size_t count = r->pending_count;
    r->pending_count = 0;
    return rst_palette_draw_triangles(r->palettes[BATCHED], r->pending, count) == RST_OK;
}

static size_t pixel_count(const runner *r)
{
    return (size_t)r->width * r->height;
}

/* Commands return false when their line is malformed. First, those that run once for each way. */

static bool start_scene(runner *r, int way)
{
    r->alpha = 0;
    memset(r->has_texture, 0, sizeof r->has_texture);
    rst_palette_set_brightness(r->palettes[way], 8);
    rst_palette_set_low_res(r->palettes[way], true);
    return rst_palette_set_zoom(r->palettes[way], 512) == RST_OK;
}

static bool set_buffer(runner *r, int way)
{
    int32_t width = r->values[0];
    int32_t height = r->values[1];
    if (width > MAX_SIDE || height > MAX_SIDE || (int64_t)width * height > MAX_PIXELS ||
        rst_palette_set_buffer(r->palettes[way], r->pixels[way], width, height) != RST_OK) {
        return false;
    }
    r->width = width;
    r->height = height;
    memset(r->pixels[way], 0, pixel_count(r) * sizeof(uint32_t));
    return true;
}

static bool clear(runner *r, int way)
{
    for (size_t i = 0; i < pixel_count(r); i++) {
        r->pixels[way][i] = (uint32_t)r->bits[0];
    }
    return true;
}

static bool fill_noise(runner *r, int way)
{
    uint32_t seed = (uint32_t)r->values[0];
    for (size_t i = 0; i < pixel_count(r); i++) {
        r->pixels[way][i] = (xorshift(&seed) & 0x3fffffff) + 0x40000000;
    }
    return true;
}

static bool set_brightness(runner *r, int way)
{
    return rst_palette_set_brightness(r->palettes[way], r->values[0]) == RST_OK;
}

static bool set_region(runner *r, int way)
{
    const int32_t *v = r->values;
    return rst_palette_set_region(r->palettes[way], v[0], v[1], v[2], v[3]) == RST_OK;
}

static bool set_offset(runner *r, int way)
{
    return rst_palette_set_offset(r->palettes[way], r->values[0], r->values[1]) == RST_OK;
}

static bool set_zoom(runner *r, int way)
{
    return rst_palette_set_zoom(r->palettes[way], r->values[0]) == RST_OK;
}

static bool set_low_res(runner *r, int way)
{
    return (uint32_t)r->values[0] <= 1 &&
           rst_palette_set_low_res(r->palettes[way], r->values[0] != 0) == RST_OK;
}

/* From the last two fields. Without texels, the library refuses to draw. */
static rst_palette_texture find_texture(const runner *r)
{
    uint32_t slot = (uint32_t)r->values[r->count - 2];
    bool known = slot < TEXTURE_SLOTS && r->has_texture[slot];
    return (rst_palette_texture){known ? r->textures[slot] : NULL, r->values[r->count - 1] != 0};
}

static bool draw_span(runner *r, int way, rst_palette_fill fill)
{
    const int32_t *v = r->values;
    rst_palette_span span = {v[0],          v[1], v[2], (uint8_t)fill, r->alpha, v[3], v[4],
                             {NULL, false}, v[5], v[6], v[7],          v[8],     v[9], v[10]};
    if (fill == RST_PALETTE_TEXTURED) {
        span.texture = find_texture(r);
    }
    return rst_palette_draw_span(r->palettes[way], &span) == RST_OK;
}

static bool flat_span(runner *r, int way)
{
    return draw_span(r, way, RST_PALETTE_FLAT);
}

static bool gouraud_span(runner *r, int way)
{
    return draw_span(r, way, RST_PALETTE_GOURAUD);
}

static bool textured_span(runner *r, int way)
{
    return draw_span(r, way, RST_PALETTE_TEXTURED);
}

/* The rest run once, with a number from the table. */

static bool set_alpha(runner *r, int unused)
{
    (void)unused;
    r->alpha = (uint8_t)r->values[0];
    return r->alpha == r->values[0];
}

static bool set_texture(runner *r, int unused)
{
    (void)unused;
    const int32_t *v = r->values;
    if ((uint32_t)v[0] >= TEXTURE_SLOTS || (uint32_t)v[2] > 7) {
        return false;
    }
    fill_texture(r->textures[v[0]], (uint32_t)v[1], v[2], v[3]);
    r->has_texture[v[0]] = true;
    return true;
}

static bool draw_triangle(runner *r, int fill)
{
    const int32_t *v = r->values;
    rst_palette_mapping *mapping = &r->mappings[r->pending_count];
    rst_palette_triangle *triangle = &r->pending[r->pending_count];
    *mapping = (rst_palette_mapping){
        find_texture(r), {v[9], v[10], v[11]}, {v[12], v[13], v[14]}, {v[15], v[16], v[17]}};
    *triangle = (rst_palette_triangle){{v[0], v[2], v[4]}, {v[1], v[3], v[5]}, {v[6], v[7], v[8]},
                                       (uint8_t)fill,      r->alpha,           mapping};
    return rst_palette_draw_triangle(r->palettes[ONE_BY_ONE], triangle) == RST_OK &&
           (++r->pending_count < MAX_PENDING || flush(r));
}

/* Counts a failure unless the two are the same. */
static bool agrees(runner *r, const char *what, const char *how, uint64_t got, uint64_t wanted)
{
    if (got != wanted) {
        conformance_fail(r->run, "%s %s is %" PRIx64 ", not %" PRIx64, what, how, got, wanted);
    }
    return got == wanted;
}

static bool finish_check(runner *r, bool passed)
{
    if (passed) {
        conformance_pass(r->run);
    }
    return true;
}

static bool check_hashes(runner *r, int unused)
{
    (void)unused;
    bool good = true;
    for (int way = 0; good && way < WAYS; way++) {
        good = agrees(r, "the RGB hash", way_names[way],
                      hash_pixels(r->pixels[way], pixel_count(r), 0xffffff), r->bits[1]) &&
               agrees(r, "the full hash", way_names[way],
                      hash_pixels(r->pixels[way], pixel_count(r), UINT32_MAX), r->bits[0]);
    }
    return finish_check(r, good);
}

static bool check_row(runner *r, int unused)
{
    (void)unused;
    int32_t y = r->values[0];
    if (y < 0 || y >= r->height || r->count != 1 + r->width) {
        return false;
    }
    bool good = true;
    for (int way = 0; way < WAYS; way++) {
        for (int32_t x = 0; good && x < r->width; x++) {
            good = agrees(r, "a pixel", way_names[way], r->pixels[way][y * r->width + x],
                          r->bits[1 + x]);
        }
    }
    return finish_check(r, good);
}

static bool check_center(runner *r, int unused)
{
    (void)unused;
    int32_t x = 0;
    int32_t y = 0;
    rst_palette_center(r->palettes[ONE_BY_ONE], &x, &y);
    return finish_check(r,
                        agrees(r, "x", "of the centre", (uint32_t)x, (uint32_t)r->values[0]) &&
                            agrees(r, "y", "of the centre", (uint32_t)y, (uint32_t)r->values[1]));
}

static bool choose_brightness(runner *r)
{
    return rst_palette_set_brightness(r->for_checks, r->values[0]) == RST_OK;
}

static bool check_palette(runner *r, int unused)
{
    (void)unused;
    if (!choose_brightness(r)) {
        return false;
    }
    uint64_t hash = HASH_START;
    for (int32_t i = 0; i < RST_PALETTE_SIZE; i++) {
        hash = hash_pixel(hash, rst_palette_color(r->for_checks, i));
    }
    return finish_check(r, agrees(r, "the hash", "of the palette", hash, r->bits[1]));
}

static bool check_entry(runner *r, int unused)
{
    (void)unused;
    return choose_brightness(r) &&
           finish_check(r, agrees(r, "the entry", "of the palette",
                                  rst_palette_color(r->for_checks, r->values[1]), r->bits[2]));
}

static bool check_curve(runner *r, int unused)
{
    (void)unused;
    if (!choose_brightness(r) || (uint32_t)r->values[1] > 256 - 16) {
        return false;
    }
    bool good = true;
    for (int i = 0; good && i < 16; i++) {
        uint32_t level = rst_palette_brighten(r->for_checks, (uint32_t)(r->values[1] + i));
        good = agrees(r, "a level", "of the curve", level, (uint32_t)r->values[2 + i]);
    }
    return finish_check(r, good);
}

enum {
    EACH_WAY = -1
};

/* Fields are d for decimal, X for 32 bits in hexadecimal, H for 64, and s for a word. After *, the
 * kind before it repeats. */
static const struct command {
    const char *name, *fields;
    bool (*run)(runner *r, int argument);
    int argument;
} commands[] = {
    {"scene", "ss", start_scene, EACH_WAY},
    {"buffer", "dd", set_buffer, EACH_WAY},
    {"clear", "X", clear, EACH_WAY},
    {"noise", "d", fill_noise, EACH_WAY},
    {"brightness", "d", set_brightness, EACH_WAY},
    {"region", "dddd", set_region, EACH_WAY},
    {"offset", "dd", set_offset, EACH_WAY},
    {"zoom", "d", set_zoom, EACH_WAY},
    {"lowres", "d", set_low_res, EACH_WAY},
    {"flatspan", "dddd", flat_span, EACH_WAY},
    {"gouraudspan", "ddddd", gouraud_span, EACH_WAY},
    {"texspan", "ddddddddddddd", textured_span, EACH_WAY},
    {"alpha", "d", set_alpha, 0},
    {"texture", "dddd", set_texture, 0},
    {"flat", "ddddddd", draw_triangle, RST_PALETTE_FLAT},
    {"flatrgb", "ddddddX", draw_triangle, RST_PALETTE_FLAT_RGB},
    {"gouraud", "ddddddddd", draw_triangle, RST_PALETTE_GOURAUD},
    {"textured", "dddddddddddddddddddd", draw_triangle, RST_PALETTE_TEXTURED},
    {"expect", "HH", check_hashes, 0},
    {"row", "dX*", check_row, 0},
    {"centre", "dd", check_center, 0},
    {"palette", "dH", check_palette, 0},
    {"entry", "ddX", check_entry, 0},
    {"gamma", "dddddddddddddddddd", check_curve, 0},
};

static bool read_field(runner *r, char kind, const char *text)
{
    char *end = NULL;
    errno = 0;
    uint64_t bits = kind == 'd' ? (uint64_t)strtoll(text, &end, 10) : strtoull(text, &end, 16);
    bool fits = kind == 'H' || (kind == 'd' ? bits + 0x80000000u : bits) <= UINT32_MAX;
    r->bits[r->count] = bits;
    r->values[r->count++] = (int32_t)(uint32_t)bits;
    return kind == 's' || (errno == 0 && *end == '\0' && fits);
}

/* Reads the rest of the line that strtok is working on. */
static bool read_fields(runner *r, const char *kinds)
{
    r->count = 0;
    for (const char *text; (text = strtok(NULL, " \t"));) {
        const char *kind = *kinds == '*' ? kinds - 1 : kinds++;
        if (!*kind || r->count == MAX_FIELDS || !read_field(r, *kind, text)) {
            return false;
        }
    }
    return !*kinds || *kinds == '*';
}

static bool run_command(runner *r, const struct command *command)
{
    bool joins_batch = command->run == draw_triangle || command->run == set_alpha;
    if (!read_fields(r, command->fields) || (!joins_batch && !flush(r))) {
        return false;
    }
    if (command->argument == EACH_WAY) {
        return command->run(r, ONE_BY_ONE) && command->run(r, BATCHED);
    }
    return command->run(r, command->argument);
}

static void run_line(runner *r, char *line)
{
    const char *name = strtok(line, " \t");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(name, commands[i].name) == 0) {
            if (!run_command(r, &commands[i])) {
                conformance_fail(r->run, "malformed %s", name);
            }
            return;
        }
    }
    conformance_fail(r->run, "unknown command %s", name);
}

void conformance_palette(conformance_run *run, rst_context *ctx)
{
    runner *r = calloc(1, sizeof *r);
    if (r && rst_palette_create(ctx, &r->palettes[ONE_BY_ONE]) == RST_OK &&
        rst_palette_create(ctx, &r->palettes[BATCHED]) == RST_OK &&
        rst_palette_create(ctx, &r->for_checks) == RST_OK) {
        r->run = run;
        for (char *line; (line = conformance_next_line(run));) {
            run_line(r, line);
        }
    } else {
        conformance_fail(run, "out of memory");
    }
    if (r) {
        rst_palette_destroy(r->palettes[ONE_BY_ONE]);
        rst_palette_destroy(r->palettes[BATCHED]);
        rst_palette_destroy(r->for_checks);
    }
    free(r);
}
