/* The backdrop, and supersampling. */
#include "render/passes/composite.h"

#include "render/passes/passes.h"

typedef struct row_job {
    const rst_composite_kernels *kernels;
    int32_t width, height;
    uint8_t *pixels;
    const void *source;
    int factor;
} row_job;

static void for_each_row(rst_context *ctx, rst_task_fn *task, row_job job)
{
    job.kernels = RST_SELECT_KERNELS(rst_compositing, rst_context_isa(ctx));
    rst_parallel_for(ctx, (size_t)job.height, task, &job);
}

static uint8_t *row_of(const row_job *job, size_t y)
{
    return job->pixels + 4 * y * job->width;
}

/* As in CSS: the sRGB values are mixed, each by its alpha. */
static void fill_gradient(uint32_t top, uint32_t bottom, int32_t height, uint8_t *pixels)
{
    for (int32_t y = 0; y < height; y++, pixels += 4) {
        const double t = height > 1 ? (double)y / (height - 1) : 0;
        const double upper = (top >> 24) * (1 - t), lower = (bottom >> 24) * t;
        for (int c = 0; c < 3; c++) {
            const double sum =
                (top >> (16 - 8 * c) & 255) * upper + (bottom >> (16 - 8 * c) & 255) * lower;
            pixels[c] = (uint8_t)(upper + lower > 0 ? sum / (upper + lower) + 0.5 : 0);
        }
        pixels[3] = (uint8_t)(upper + lower + 0.5);
    }
}

/* A picture covers the frame, and is centred. This many of its texels lie across a pixel. */
static double texels_per_pixel(rst_texture_level picture, int32_t width, int32_t height)
{
    return RST_MIN((double)picture.width / width, (double)picture.height / height);
}

rst_result rst_backdrop_pass(rst_context *ctx, const rst_shot *shot, bool for_glass,
                             rst_backdrop *backdrop)
{
    backdrop->picture = shot->background_picture;
    if (backdrop->picture) {
        rst_texture_level size;
        rst_texture_get_level(backdrop->picture, 0, &size);
        const double texels = texels_per_pixel(size, shot->width, shot->height);
        backdrop->source = (rst_backdrop_source){backdrop->picture,
                                                 {(float)(shot->width * texels / size.width),
                                                  (float)(shot->height * texels / size.height)},
                                                 (float)rst_log2(texels)};
        return RST_OK;
    }
    const int32_t rows = shot->has_gradient ? shot->height : 1;
    backdrop->rows.size = 0;
    if (!rst_buffer_push(ctx, &backdrop->rows, 4 * (size_t)rows)) {
        return rst_out_of_memory(ctx);
    }
    fill_gradient(shot->background, shot->background_bottom, rows, backdrop->rows.data);
    if (!for_glass) {
        return RST_OK;
    }
    const rst_texture_desc desc = {1, rows, .srgb = true, .no_mipmaps = true};
    RST_TRY(rst_resize_texture(ctx, &desc, &backdrop->rows_texture));
    backdrop->source = (rst_backdrop_source){backdrop->rows_texture, {1, 1}};
    return rst_texture_update(backdrop->rows_texture, NULL, NULL, backdrop->rows.data);
}

static void lay_row_over_color(void *argument, size_t y, int worker)
{
    (void)worker;
    const row_job *job = argument;
    const rst_buffer *rows = job->source;
    job->kernels->lay_over_color(row_of(job, y),
                                 ((const int32_t *)rows->data)[y % (rows->size / 4)], job->width);
}

static void lay_row_over_picture(void *argument, size_t y, int worker)
{
    (void)worker;
    const row_job *job = argument;
    rst_texture_level size;
    rst_texture_get_level(job->source, 0, &size);
    const double texels = texels_per_pixel(size, job->width, job->height);
    const rst_vec2 first = {
        (float)(0.5 + (0.5 - 0.5 * job->width) * texels / size.width),
        (float)(0.5 + ((double)y + 0.5 - 0.5 * job->height) * texels / size.height)};
    job->kernels->lay_over_picture(row_of(job, y), job->source, first, (float)(texels / size.width),
                                   (float)rst_log2(texels), job->width);
}

void rst_composite_pass(rst_context *ctx, const rst_backdrop *backdrop, int32_t width,
                        int32_t height, uint8_t *pixels)
{
    if (backdrop->picture) {
        for_each_row(ctx, lay_row_over_picture,
                     (row_job){NULL, width, height, pixels, backdrop->picture});
    } else {
        for_each_row(ctx, lay_row_over_color,
                     (row_job){NULL, width, height, pixels, &backdrop->rows});
    }
}

void rst_backdrop_release(const rst_context *ctx, rst_backdrop *backdrop)
{
    rst_texture_destroy(backdrop->rows_texture);
    rst_buffer_free(ctx, &backdrop->rows);
}

static void downsample_row(void *argument, size_t y, int worker)
{
    (void)worker;
    const row_job *job = argument;
    const uint8_t *large =
        (const uint8_t *)job->source + 4 * y * job->width * job->factor * job->factor;
    job->kernels->downsample(row_of(job, y), large, job->factor, job->width);
}

void rst_downsample_pass(rst_context *ctx, const uint8_t *large, int factor, int32_t width,
                         int32_t height, uint8_t *pixels)
{
    for_each_row(ctx, downsample_row, (row_job){NULL, width, height, pixels, large, factor});
}
