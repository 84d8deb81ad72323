/* Reads Radiance HDR through stb_image, a band of rows for each task. Finding the bands also finds
 * any damage, on which stb would make up pixels or never end. */
#include "formats/image/image.h"

#include <stb_image.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    BAND_PIXELS = 8192, /* few enough that stb's memory is used again, and stays in the cache */
    HEADER_BYTES = 96,
    PIXELS_PER_BYTE = 16, /* a run of 127 takes two bytes in each of four channels */
};

typedef struct band_job {
    const rst_context *ctx;
    const rst_encoded_image *image;
    int32_t band_rows;
    const uint8_t **starts; /* of each band, and the end of the last */
    float *pixels;
    atomic_bool failed;
} band_job;

/* The line that gives the size follows an empty one. */
static const uint8_t *find_size_line(const rst_encoded_image *image)
{
    const uint8_t *gap = memmem(image->data, image->size, "\n\n", 2);
    return gap && image->data + image->size - gap > 8 ? gap + 2 : NULL;
}

static rst_result measure_radiance(rst_encoded_image *image)
{
    const uint8_t *line = find_size_line(image);
    if (line && (memcmp(line, "-Y ", 3) != 0 ||
                 memmem(image->data, (size_t)(line - image->data), "_rle_xyze", 9))) {
        image->unsupported =
            "is a Radiance file that is turned, flipped or in XYZ, which is not supported";
        return RST_ERR_UNSUPPORTED;
    }
    bool known = line && stbi_info_from_memory(image->data, (int)image->size, &image->width,
                                               &image->height, &(int){0});
    return known && (int64_t)image->width * image->height / PIXELS_PER_BYTE <= (int64_t)image->size
               ? RST_OK
               : RST_ERR_FORMAT;
}

static bool has_runs(const uint8_t *row, const uint8_t *end, int32_t width)
{
    return width >= 8 && end - row >= 4 && row[0] == 2 && row[1] == 2 && row[2] < 128;
}

/* The end of a row; NULL if it is damaged. */
static const uint8_t *skip_row(const uint8_t *at, const uint8_t *end, int32_t width, bool runs)
{
    if (runs != has_runs(at, end, width) ||
        (runs ? (at[2] << 8 | at[3]) != width : end - at < 4 * width)) {
        return NULL;
    }
    at += runs ? 4 : 4 * width;
    for (int channel = 0; channel < 4 && runs; channel++) {
        for (int32_t left = width; left > 0;) {
            int count = at == end ? 0 : *at > 128 ? *at - 128 : *at;
            int bytes = count && *at > 128 ? 2 : 1 + count;
            if (!count || count > left || bytes > end - at) {
                return NULL;
            }
            at += bytes;
            left -= count;
        }
    }
    return at;
}

static bool find_bands(band_job *job)
{
    const rst_encoded_image *image = job->image;
    const uint8_t *end = image->data + image->size;
    const uint8_t *at = find_size_line(image);
    at = memchr(at, '\n', (size_t)(end - at));
    bool runs = at && has_runs(++at, end, image->width);
    job->starts[0] = at;
    for (int32_t y = 0; y < image->height && at; y++) {
        job->starts[y / job->band_rows + 1] = at = skip_row(at, end, image->width, runs);
    }
    return at != NULL;
}

static void decode_band(void *argument, size_t band, int worker)
{
    (void)worker;
    band_job *job = argument;
    const int32_t top = (int32_t)band * job->band_rows;
    int width = job->image->width;
    int rows = RST_MIN(job->band_rows, job->image->height - top);
    size_t size = (size_t)(job->starts[band + 1] - job->starts[band]);
    char *file = rst_alloc(job->ctx, HEADER_BYTES + size, 1);
    float *decoded = NULL;
    if (file) {
        int header = snprintf(file, HEADER_BYTES,
                              "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", rows, width);
        memcpy(file + header, job->starts[band], size);
        decoded = stbi_loadf_from_memory((const uint8_t *)file, header + (int)size, &width, &rows,
                                         &(int){0}, 3);
    }
    if (decoded) {
        memcpy(job->pixels + 3 * (size_t)top * (size_t)width, decoded,
               (size_t)rows * (size_t)width * 3 * sizeof *decoded);
    } else {
        job->failed = true;
    }
    stbi_image_free(decoded);
    rst_free(job->ctx, file);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the tasks write the pixels */
static rst_result decode_radiance(rst_context *ctx, rst_encoded_image *image, float *pixels)
{
    const int32_t band_rows = RST_MAX(BAND_PIXELS / image->width, 1);
    const size_t bands = (size_t)(image->height - 1) / (size_t)band_rows + 1;
    band_job job = {ctx, image, band_rows,
                    (const uint8_t **)rst_alloc(ctx, bands + 1, sizeof(void *)), pixels};
    if (!job.starts) {
        return RST_ERR_MEMORY;
    }
    bool whole = find_bands(&job);
    rst_parallel_for(ctx, whole ? bands : 0, decode_band, &job);
    rst_free(ctx, (void *)job.starts);
    return !whole ? RST_ERR_FORMAT : job.failed ? RST_ERR_MEMORY : RST_OK;
}

const rst_image_codec rst_radiance_codec = {measure_radiance, .decode_floats = decode_radiance};
