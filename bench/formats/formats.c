/* bench formats [FILE...]: decodes each PNG, and each one in a GLB, beside libspng on one thread;
 * and times the load of any other picture or model. Without files, takes the GLBs in
 * RASTRUM_MODELS. */
#include "suites.h"
#include "timing.h"

#include <rastrum/formats.h>

#include <glob.h>
#include <spng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_PIXELS = 256 * 256,
    MAX_IMAGES = 1024
};

typedef struct job {
    rst_context *ctx;
    const char *path;
    const uint8_t *data;
    size_t size;
    bool failed;
} job;

typedef struct totals {
    double ours, theirs, ratios[MAX_IMAGES];
    size_t count;
} totals;

static void decode_ours(void *argument)
{
    job *j = argument;
    rst_image image;
    j->failed |= rst_image_decode(j->ctx, j->data, j->size, &image) != RST_OK;
    rst_free(j->ctx, image.pixels);
}

/* Into the same kind of memory as ours, and like ours without checking the chunks' CRCs. */
static void decode_theirs(void *argument)
{
    job *j = argument;
    spng_ctx *png = spng_ctx_new(0);
    size_t size = 0;
    spng_set_crc_action(png, SPNG_CRC_USE, SPNG_CRC_USE);
    spng_set_png_buffer(png, j->data, j->size);
    j->failed |= spng_decoded_image_size(png, SPNG_FMT_RGBA8, &size) != 0;
    void *pixels = rst_alloc(j->ctx, size, 1);
    j->failed |= spng_decode_image(png, pixels, size, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS) != 0;
    rst_free(j->ctx, pixels);
    spng_ctx_free(png);
}

static void load_model(void *argument)
{
    job *j = argument;
    rst_model *model = NULL;
    j->failed |= rst_model_load(j->ctx, j->path, NULL, &model) != RST_OK;
    rst_model_destroy(model);
}

static void load_floats(void *argument)
{
    job *j = argument;
    rst_float_image image;
    j->failed |= rst_float_image_load(j->ctx, j->path, &image) != RST_OK;
    rst_free(j->ctx, image.pixels);
}

/* A GLB holds its images as they are, so they are found by their signature. */
static void compare_pngs(job *j, const uint8_t *file, size_t size, totals *sum)
{
    const uint8_t *end = file + size;
    for (const uint8_t *at = file;
         (at = memmem(at, (size_t)(end - at), "\x89PNG\r\n", 6)) && end - at > 33; at++) {
        const int width = at[18] << 8 | at[19], height = at[22] << 8 | at[23];
        if ((long)width * height < LEAST_PIXELS || sum->count == MAX_IMAGES) {
            continue;
        }
        j->data = at;
        j->size = (size_t)(end - at);
        const double ours = bench_measure(decode_ours, j, 0).best,
                     theirs = bench_measure(decode_theirs, j, 0).best;
        printf("%-32s %5dx%-5d %7.2f ms, libspng %7.2f ms  %4.1fx\n", basename(j->path), width,
               height, ours, theirs, theirs / ours);
        sum->ours += ours;
        sum->theirs += theirs;
        sum->ratios[sum->count++] = theirs / ours;
    }
}

static bool run_file(rst_context *ctx, const char *path, totals *sum)
{
    job j = {ctx, path};
    const char *extension = strrchr(path, '.');
    if (!extension || (strcmp(extension, ".png") != 0 && strcmp(extension, ".glb") != 0)) {
        printf("%-32s %7.2f ms\n", basename(path),
               bench_measure(rst_is_model_path(path) ? load_model : load_floats, &j, 200).best);
        return !j.failed;
    }
    FILE *file = fopen(path, "rb");
    const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    uint8_t *bytes = size > 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size) : NULL;
    j.failed = !bytes || fread(bytes, 1, (size_t)size, file) != (size_t)size;
    if (!j.failed) {
        compare_pngs(&j, bytes, (size_t)size, sum);
    }
    free(bytes);
    return (!file || fclose(file) == 0) && !j.failed;
}

int bench_formats(int argc, char **argv)
{
    glob_t found = {0};
    const char *models = getenv("RASTRUM_MODELS");
    for (int depth = 0; !argc && models && depth < 2; depth++) {
        char pattern[1024];
        snprintf(pattern, sizeof pattern, "%s/%s*/*.glb", models, depth ? "*/" : "");
        glob(pattern, depth ? GLOB_APPEND : 0, NULL, &found);
    }
    rst_context *ctx = NULL;
    if (rst_context_create(NULL, &ctx) != RST_OK) {
        return 1;
    }
    totals sum = {0};
    int status = 0;
    for (size_t i = 0; i < (argc ? (size_t)argc : found.gl_pathc); i++) {
        const char *path = argc ? argv[i] : found.gl_pathv[i];
        if (!run_file(ctx, path, &sum)) {
            fprintf(stderr, "%s could not be read\n", path);
            status = 1;
        }
    }
    if (sum.count) {
        printf("%zu PNG textures: %.1fx libspng in all, %.1fx as a geometric mean\n", sum.count,
               sum.theirs / sum.ours, bench_geometric_mean(sum.ratios, sum.count));
    } else if (!argc) {
        puts("no textures: name some files, or set RASTRUM_MODELS");
    }
    globfree(&found);
    rst_context_destroy(ctx);
    return status;
}
