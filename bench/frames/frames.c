/* The `frames` suite: whole frames beside llvmpipe, with the PSNR between the two pictures. */
#include "frames/catalog.h"
#include "frames/harness.h"
#include "frames/llvmpipe.h"
#include "frames/ours.h"
#include "suites.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SCENES = 64,
    MAX_COLUMNS = 2
};

/* Below these, in dB, the two renderers cannot be said to have done the same work. A hard edge in
 * a texture, a cut-out or a line falls on either side of a pixel by rounding alone. */
#define LEAST_PSNR 40
#define LEAST_PSNR_HARD_EDGES 30

typedef struct options {
    uint64_t chosen; /* a bit for each scene of the catalog; 0 for all */
    int threads[MAX_COLUMNS], columns;
    int width, height;
    double budget;
    bool no_peer, point, prepared, arrays;
    const char *folder;
} options;

/* Ratios to llvmpipe, or times without it. */
typedef struct totals {
    double figures[MAX_COLUMNS][MAX_SCENES];
    size_t count;
} totals;

typedef struct report {
    totals core, others;
    char peer[sizeof((llvmpipe_result *)NULL)->name];
    bool failed;
} report;

static int usage(void)
{
    fputs("usage: bench frames [SCENE...] [OPTIONS]\n\n"
          "  core          the first seven scenes\n"
          "  device        the last seven: stencil, shaders, instances and textures of all kinds\n"
          "  --threads N   instead of 1 and 2\n"
          "  --no-peer     without llvmpipe\n"
          "  --budget MS   for each measurement (default 200)\n"
          "  --size WxH    instead of each scene's own\n"
          "  --point       point-sampled and without mip levels, on both sides\n"
          "  --prepared    with prepared meshes and a transient target\n"
          "  --arrays      with vertex arrays instead of a layer chain\n"
          "  --save DIR    write both pictures there, as PPM\n\nscenes:",
          stderr);
    for (const catalog_entry *entry = scene_catalog; entry->name; entry++) {
        fprintf(stderr, " %s", entry->name);
    }
    fputs("\n", stderr);
    return 2;
}

static bool choose_scenes(options *o, const char *name)
{
    uint64_t named = 0;
    for (size_t i = 0; scene_catalog[i].name; i++) {
        if (strcmp(name, scene_catalog[i].name) == 0 ||
            (strcmp(name, "core") == 0 && scene_catalog[i].core) ||
            (strcmp(name, "device") == 0 && scene_catalog[i].device)) {
            named |= UINT64_C(1) << i;
        }
    }
    o->chosen |= named;
    return named != 0;
}

static bool parse_value(options *o, const char *name, const char *value)
{
    char rest;
    if (strcmp(name, "--threads") == 0) {
        o->columns = 1;
        return sscanf(value, "%4d%c", &o->threads[0], &rest) == 1 && o->threads[0] > 0 &&
               o->threads[0] <= RST_MAX_THREADS;
    }
    if (strcmp(name, "--budget") == 0) {
        return sscanf(value, "%lf%c", &o->budget, &rest) == 1;
    }
    if (strcmp(name, "--size") == 0) {
        return sscanf(value, "%6dx%6d%c", &o->width, &o->height, &rest) == 2 && o->width > 0 &&
               o->height > 0 && o->width <= RST_MAX_SIZE && o->height <= RST_MAX_SIZE;
    }
    o->folder = value;
    return strcmp(name, "--save") == 0;
}

static bool parse(options *o, int argc, char **argv)
{
    for (int i = 0; i < argc; i++) {
        if (strcmp(argv[i], "--no-peer") == 0) {
            o->no_peer = true;
        } else if (strcmp(argv[i], "--point") == 0) {
            o->point = true;
        } else if (strcmp(argv[i], "--prepared") == 0) {
            o->prepared = true;
        } else if (strcmp(argv[i], "--arrays") == 0) {
            o->arrays = true;
        } else if (i + 1 < argc && argv[i][0] == '-' && parse_value(o, argv[i], argv[i + 1])) {
            i++;
        } else if (!choose_scenes(o, argv[i])) {
            return false;
        }
    }
    return true;
}

static bool save(const options *o, const char *name, const char *renderer, const scene *s,
                 const uint8_t *rgba)
{
    if (!o->folder) {
        return true;
    }
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-%s.ppm", o->folder, name, renderer);
    FILE *file = fopen(path, "wb");
    if (!file) {
        perror(path);
        return false;
    }
    fprintf(file, "P6\n%d %d\n255\n", s->width, s->height);
    for (size_t i = 0; i < (size_t)s->width * s->height; i++) {
        fwrite(&rgba[4 * i], 3, 1, file);
    }
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

static void print_heading(const options *o)
{
    printf("%-22s", "median ms per frame");
    for (int i = 0; i < o->columns; i++) {
        printf("  %3d thread%s", o->threads[i], o->threads[i] == 1 ? " " : "s");
        printf("%s", o->no_peer ? "" : " llvmpipe  ratio");
    }
    puts(o->no_peer ? "" : "  PSNR, dB");
}

static void print_psnr(const scene *s, double psnr, report *r)
{
    bool hard_edges = s->point_sampled || s->lines || s->surface == SURFACE_CUTOUT;
    double usual = hard_edges ? LEAST_PSNR_HARD_EDGES : LEAST_PSNR;
    bool alike =
        psnr >= (s->program && s->program->least_psnr > 0 ? s->program->least_psnr : usual);
    printf("  %8.1f%s", psnr, alike ? "" : "  the pictures differ");
    r->failed |= !alike;
}

static void measure_scene(const options *o, const catalog_entry *entry, const scene *s, report *r)
{
    totals *group = entry->core ? &r->core : &r->others;
    uint8_t *pixels = bench_need(calloc((size_t)s->width * s->height, 4));
    double psnr = INFINITY;
    printf("%-10s %8zu %s", entry->name, scene_primitives(s), s->lines ? "ln" : "tr");
    for (int i = 0; i < o->columns; i++) {
        double time = ours_measure(s, &(rst_context_desc){o->threads[i]}, o->budget, pixels);
        printf("  %10.3f ", time);
        r->failed |= !save(o, entry->name, "rastrum", s, pixels);
        group->figures[i][group->count] = o->no_peer ? time : NAN;
        llvmpipe_result *peer = o->no_peer ? NULL : llvmpipe_measure(s, o->threads[i], o->budget);
        if (peer) {
            printf(" %8.3f %5.1fx", peer->median, peer->median / time);
            group->figures[i][group->count] = peer->median / time;
            psnr = fmin(psnr, bench_psnr(pixels, peer->pixels, (size_t)s->width * s->height));
            memcpy(r->peer, peer->name, sizeof r->peer);
            r->failed |= !save(o, entry->name, "llvmpipe", s, peer->pixels);
            free(peer);
        } else if (!o->no_peer) {
            psnr = -INFINITY;
        }
    }
    if (!o->no_peer) {
        print_psnr(s, psnr, r);
    }
    puts("");
    group->count++;
    free(pixels);
}

static void run_scene(const options *o, const catalog_entry *entry, report *r)
{
    scene s = scene_start();
    entry->build(&s);
    s.point_sampled = o->point;
    s.prepared = o->prepared;
    s.arrays = o->arrays;
    if (o->width) {
        s.width = o->width;
        s.height = o->height;
    }
    if (s.draw_count == 0) {
        printf("%-10s skipped: set RASTRUM_MODELS to the folder of its model\n", entry->name);
    } else if (s.shading && o->point) {
        printf("%-10s skipped: its shader chooses the filter\n", entry->name);
    } else if (s.program && (o->point || o->prepared)) {
        printf("%-10s skipped: it makes its own calls\n", entry->name);
    } else {
        measure_scene(o, entry, &s, r);
    }
    scene_free(&s);
}

static void run_group(const options *o, bool core, report *r)
{
    for (size_t i = 0; scene_catalog[i].name; i++) {
        if (scene_catalog[i].core == core && (!o->chosen || o->chosen >> i & 1)) {
            run_scene(o, &scene_catalog[i], r);
        }
    }
    const totals *group = core ? &r->core : &r->others;
    if (group->count > 1) {
        printf("%-22s", "  geometric mean");
        for (int i = 0; i < o->columns; i++) {
            double mean = bench_geometric_mean(group->figures[i], group->count);
            printf(o->no_peer ? "  %10.3f " : "  %26.2fx", mean);
        }
        puts("");
    }
}

int bench_frames(int argc, char **argv)
{
    options o = {.threads = {1, 2}, .columns = 2, .budget = 200};
    if (!parse(&o, argc, argv)) {
        return usage();
    }
    rst_context *ctx = NULL;
    bench_check(NULL, rst_context_create(NULL, &ctx));
    rst_isa isa = rst_context_isa(ctx);
    rst_context_destroy(ctx);

    report r = {0};
    print_heading(&o);
    run_group(&o, true, &r);
    run_group(&o, false, &r);
    printf("Rastrum %s, %s%s%s\n", RST_VERSION, rst_isa_name(isa), r.peer[0] ? "; " : "", r.peer);
    return r.failed;
}
