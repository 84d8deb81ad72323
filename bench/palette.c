/* bench palette [SIZE [KIND]]: twelve lists of random triangles, in plain C and in Rastrum. */
#include "palette/vectors.h"
#include "palette_plain.h"
#include "suites.h"
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 765,
    HEIGHT = 503,
    MAX_TRIANGLES = 50000,
    KINDS = 4,
    SIZES = 3,
    BUDGET_MS = 100
};

enum {
    PLAIN,
    ONE_BY_ONE,
    BATCH,
    BATCH_ON_TWO,
    METHODS
};

static const struct kind {
    const char *name;
    uint8_t fill, alpha;
} kinds[KINDS] = {{"flat", RST_PALETTE_FLAT, 0},
                  {"gouraud", RST_PALETTE_GOURAUD, 0},
                  {"alpha", RST_PALETTE_GOURAUD, 128},
                  {"textured", RST_PALETTE_TEXTURED, 0}};

/* The hashes, of RGB alone, are those of the original Java. */
static const struct size {
    const char *name;
    uint32_t side;
    size_t count;
    uint64_t hashes[KINDS];
} sizes[SIZES] = {
    {"small",
     20,
     50000,
     {0x717d8f49c3535e02, 0x11ed9e32279317be, 0x040b4e9c9fe168e2, 0x5c0e458a3df505e2}},
    {"medium",
     80,
     10000,
     {0x978391fa2b076706, 0x2a1d7a24b70575d4, 0x6a1a232f4f21f83d, 0x7d58de8fe484e635}},
    {"large",
     400,
     1000,
     {0x64309e7c7524fecc, 0x355ccb5835928857, 0x6f6f014a95858bcc, 0x14e977e684623f93}},
};

typedef struct workload {
    uint32_t pixels[WIDTH * HEIGHT], colors[RST_PALETTE_SIZE], texels[TEXTURE_TEXELS];
    rst_palette_triangle triangles[MAX_TRIANGLES];
    rst_palette_mapping mappings[MAX_TRIANGLES];
    size_t count;
    rst_context *contexts[2];
    rst_palette *palettes[2]; /* on one thread and on two */
    int method;
} workload;

static void make_triangles(workload *work, const struct size *size, const struct kind *kind)
{
    uint32_t seed = size->side;
    work->count = size->count;
    for (size_t i = 0; i < size->count; i++) {
        rst_palette_triangle *triangle = &work->triangles[i];
        *triangle = (rst_palette_triangle){
            .fill = kind->fill, .alpha = kind->alpha, .mapping = &work->mappings[i]};
        uint32_t left = xorshift(&seed) % (WIDTH + 1 - size->side);
        uint32_t top = xorshift(&seed) % (HEIGHT + 1 - size->side);
        uint32_t tint = 16384 + 128 * (xorshift(&seed) % 256);
        rst_palette_point points[3];
        for (int k = 0; k < 3; k++) {
            int32_t x = triangle->x[k] = (int32_t)(left + xorshift(&seed) % size->side);
            int32_t y = triangle->y[k] = (int32_t)(top + xorshift(&seed) % size->side);
            uint32_t light = 2 + xorshift(&seed) % 125;
            int32_t z = (int32_t)(384 + xorshift(&seed) % 256);
            triangle->shade[k] =
                (int32_t)(kind->fill == RST_PALETTE_TEXTURED ? light : tint + light);
            points[k] =
                (rst_palette_point){(x - WIDTH / 2) * z / 512, (y - HEIGHT / 2) * z / 512, z};
        }
        work->mappings[i] =
            (rst_palette_mapping){{work->texels, true}, points[0], points[1], points[2]};
    }
}

static void draw(void *argument)
{
    workload *work = argument;
    if (work->method == PLAIN) {
        const plain_target target = {work->colors, work->pixels, WIDTH,     HEIGHT,     0,   0,
                                     WIDTH,        HEIGHT,       WIDTH / 2, HEIGHT / 2, 512, false};
        for (size_t i = 0; i < work->count; i++) {
            plain_draw_triangle(&target, &work->triangles[i]);
        }
    } else if (work->method == ONE_BY_ONE) {
        for (size_t i = 0; i < work->count; i++) {
            rst_palette_draw_triangle(work->palettes[0], &work->triangles[i]);
        }
    } else {
        rst_palette_draw_triangles(work->palettes[work->method == BATCH_ON_TWO], work->triangles,
                                   work->count);
    }
}

/* Prints a line, and keeps each method's speed against plain C. False if a picture is wrong. */
static bool run_workload(workload *work, const struct size *size, int kind, double ratios[METHODS])
{
    make_triangles(work, size, &kinds[kind]);
    bool right = true;
    double best[METHODS];
    for (work->method = 0; work->method < METHODS; work->method++) {
        memset(work->pixels, 0, sizeof work->pixels);
        draw(work);
        right &= hash_pixels(work->pixels, (size_t)WIDTH * HEIGHT, 0xffffff) == size->hashes[kind];
        best[work->method] = bench_measure(draw, work, BUDGET_MS).best;
        ratios[work->method] = best[PLAIN] / best[work->method];
    }
    printf("%-7s%-9s", size->name, kinds[kind].name);
    for (int method = 0; method < METHODS; method++) {
        printf("%9.3f %5.2fx", (double)size->count / best[method] / 1000, ratios[method]);
    }
    puts(right ? "" : "  WRONG PIXELS");
    return right;
}

static bool prepare(workload *work)
{
    for (int i = 0; i < 2; i++) {
        if (rst_context_create(&(rst_context_desc){.threads = i + 1}, &work->contexts[i]) !=
                RST_OK ||
            rst_palette_create(work->contexts[i], &work->palettes[i]) != RST_OK) {
            return false;
        }
        rst_palette_set_buffer(work->palettes[i], work->pixels, WIDTH, HEIGHT);
        rst_palette_set_low_res(work->palettes[i], false);
    }
    for (int32_t i = 0; i < RST_PALETTE_SIZE; i++) {
        work->colors[i] = rst_palette_color(work->palettes[0], i);
    }
    fill_texture(work->texels, 7, 0, 0);
    return true;
}

static bool run_workloads(workload *work, int argc, char **argv)
{
    printf("Millions of triangles a second at %dx%d, with %s; best pass\n", WIDTH, HEIGHT,
           rst_isa_name(rst_context_isa(work->contexts[0])));
    printf("%16s%16s%16s%16s%16s\n", "", "plain C", "one by one", "batch", "two threads");
    double ratios[METHODS][SIZES * KINDS];
    size_t done = 0;
    bool right = true;
    for (int i = 0; i < SIZES * KINDS; i++) {
        if ((argc > 0 && strcmp(argv[0], sizes[i / KINDS].name) != 0) ||
            (argc > 1 && strcmp(argv[1], kinds[i % KINDS].name) != 0)) {
            continue;
        }
        double line[METHODS];
        right &= run_workload(work, &sizes[i / KINDS], i % KINDS, line);
        for (int method = 0; method < METHODS; method++) {
            ratios[method][done] = line[method];
        }
        done++;
    }
    if (done == 0) {
        fputs("usage: bench palette [small|medium|large [flat|gouraud|alpha|textured]]\n", stderr);
        return false;
    }
    printf("%-16s", "geometric mean");
    for (int method = 0; method < METHODS; method++) {
        printf("%15.2fx", bench_geometric_mean(ratios[method], done));
    }
    putchar('\n');
    return right;
}

int bench_palette(int argc, char **argv)
{
    workload *work = calloc(1, sizeof *work);
    bool ready = work && prepare(work);
    if (!ready) {
        fputs("bench: the palette rasterizer could not be set up\n", stderr);
    }
    bool right = ready && run_workloads(work, argc, argv);
    for (int i = 0; work && i < 2; i++) {
        rst_palette_destroy(work->palettes[i]);
        rst_context_destroy(work->contexts[i]);
    }
    free(work);
    return right ? 0 : 1;
}
