/* Sets up the ambient occlusion; occlusion.h has the method. */
#include "render/passes/occlusion.h"

#include "base/parallel.h"
#include "render/lighting.h"
#include "render/passes/passes.h"

#include <stdlib.h>

#define FULL_SIZE 256.0   /* texels along a side, up to which a texel is a pixel */
#define LARGEST_TEXEL 3   /* pixels */
#define REACH 0.7         /* of a ray, as a part of the picture's side */
#define FILTER_STEP 0.008 /* likewise */
#define BORDER 0.1        /* likewise: what lies this far outside the frame still counts */

/* The order in which the texels of a block take their directions: a Bayer matrix, so that any few
 * neighbours cover the circle evenly. */
static const uint8_t bayer[RST_OCCLUSION_LAYERS] = {0, 8,  2, 10, 12, 4, 14, 6,
                                                    3, 11, 1, 9,  15, 7, 13, 5};

/* From any texel of a layer to the one that lies (dx, dy) from it. */
static int32_t layered_offset(rst_layered_size size, int layer, int32_t dx, int32_t dy)
{
    const int32_t x = layer % 4, y = layer / 4;
    return (int32_t)(rst_layered_index(size, x + dx, y + dy) - rst_layered_index(size, x, y));
}

/* The steps and sectors of the 64 rays are shifted by two rank-1 lattices, which spreads them
 * evenly. */
static void aim_rays(rst_occlusion_job *job)
{
    const int count = RST_OCCLUSION_LAYERS * RST_OCCLUSION_RAYS;
    for (int i = 0; i < count; i++) {
        const int number =
            bayer[i / RST_OCCLUSION_RAYS] + i % RST_OCCLUSION_RAYS * RST_OCCLUSION_LAYERS;
        const double angle = (number + 0.5) * 2 * RST_PI / count, x = rst_cos(angle),
                     y = rst_sin(angle);
        rst_occlusion_ray *ray = &job->rays[i];
        ray->x = (float)x;
        ray->y = (float)y;
        ray->dither = ((float)(number * 19 % count) + 0.5f) / (float)count;
        double length = rst_pow(job->growth, (number * 27 % count + 0.5) / count);
        for (int k = 0; k < RST_OCCLUSION_STEPS; k++, length *= job->growth) {
            const double dx = floor(x * length + 0.5), dy = floor(y * length + 0.5);
            ray->steps[k] = (rst_occlusion_step){
                (float)dx, (float)dy, (float)(1 / sqrt(dx * dx + dy * dy)), (int32_t)dy,
                layered_offset(job->input, i / RST_OCCLUSION_RAYS, (int32_t)dx, (int32_t)dy)};
        }
    }
}

/* A tent of 7 x 7 texels holds each layer equally. */
static void list_blur_taps(rst_occlusion_job *job)
{
    for (int layer = 0; layer < RST_OCCLUSION_LAYERS; layer++) {
        for (int32_t i = 0; i < RST_BLUR_TAPS; i++) {
            const int32_t dx = i % 7 - 3, dy = i / 7 - 3;
            job->blur_taps[layer][i] =
                (rst_blur_tap){(float)dx, (float)dy, (float)((4 - abs(dx)) * (4 - abs(dy))) / 16,
                               layered_offset(job->input, layer, dx, dy),
                               layered_offset(job->output, layer, dx, dy)};
        }
    }
}

/* Hands out parts of one block. With no block, it only adds up their sizes. */
typedef struct carver {
    char *block;
    uint64_t used;
} carver;

static void *carve(carver *c, uint64_t bytes)
{
    void *part = c->block ? c->block + c->used : NULL;
    c->used += (bytes + RST_CACHE_LINE - 1) / RST_CACHE_LINE * RST_CACHE_LINE;
    return part;
}

/* Rows are read past both ends, so there is padding after the last, and a further row of it. */
static void *carve_layers(carver *c, rst_layered_size size)
{
    const uint64_t rows = (uint64_t)RST_OCCLUSION_LAYERS * size.rows + 2;
    float *values = carve(c, (rows * size.stride + RST_CACHE_LINE) * sizeof(float));
    return values ? values + size.stride - size.columns : NULL;
}

static uint64_t lay_out(rst_occlusion_job *job, char *block)
{
    carver c = {block};
    const uint64_t blocks = (uint64_t)job->input.columns * job->input.rows + 4; /* read ahead */
    const uint64_t drawn = RST_OCCLUSION_LAYERS * blocks * sizeof(float);
    job->rays = carve(&c, sizeof *job->rays * RST_OCCLUSION_LAYERS * RST_OCCLUSION_RAYS);
    job->blur_taps = carve(&c, sizeof *job->blur_taps * RST_OCCLUSION_LAYERS);
    job->front = carve_layers(&c, job->input);
    /* The values come after the march, which is the last to read these two. */
    carver later = c;
    job->back = carve_layers(&c, job->input);
    job->albedo = carve_layers(&c, job->input);
    for (int i = 0; i < RST_OCCLUSION_VALUES; i++) {
        job->values[i] = carve_layers(&later, job->output);
    }
    c.used = RST_MAX(c.used, later.used);
    /* The drawn picture is not needed once it is in layers, so the results take its place. */
    carver first = c;
    job->drawn_front = carve(&first, drawn);
    job->drawn_back = carve(&first, drawn);
    job->drawn_items[0] = carve(&first, drawn);
    job->drawn_items[1] = carve(&first, drawn);
    job->drawn_albedo = carve(&first, drawn);
    for (int i = 0; i < RST_SUM_COUNT; i++) {
        job->sums[i] = carve_layers(&c, job->output);
    }
    return RST_MAX(c.used, first.used);
}

static rst_result draw_occluders(rst_submitter *submitter, const rst_scene_view *view,
                                 const rst_occlusion_job *job)
{
    rst_render_target *target = &submitter->target;
    const int32_t width = view->camera.width, height = view->camera.height;
    rst_lighting lighting = *job->lighting;
    lighting.eye = rst_place_eye(view);
    const rst_raster_desc first = {width, height, job->drawn_albedo, .depths = job->drawn_front,
                                   .ids = job->drawn_items[0]};
    RST_TRY(rst_target_configure(submitter->ctx, target, first));
    rst_scene_pass pass = {RST_PASS_OCCLUDERS, view, &lighting, .numbers_items = true};
    RST_TRY(rst_draw_pass(submitter, &pass));
    pass.kind = RST_PASS_BACK_FACES;
    const rst_raster_desc second = {width, height, .no_color = true, .depths = job->drawn_back,
                                    .ids = job->drawn_items[1]};
    RST_TRY(rst_target_configure(submitter->ctx, target, second));
    return rst_draw_pass(submitter, &pass);
}

rst_result rst_occlusion_pass(rst_submitter *submitter, const rst_scene_view *view,
                              rst_occlusion *occlusion, rst_lighting *lighting)
{
    rst_context *ctx = submitter->ctx;
    const double pixels = sqrt((double)view->camera.width * view->camera.height);
    const double side =
                     RST_CLAMP(RST_MIN(pixels, FULL_SIZE), pixels / LARGEST_TEXEL, 4 * FULL_SIZE),
                 scale = side / pixels;
    const double reach = RST_MAX(REACH * side, 4);
    const int32_t columns = (int32_t)ceil(view->camera.width * scale / 4),
                  rows = (int32_t)ceil(view->camera.height * scale / 4);
    const int32_t most_border = (RST_MAX_SIZE / 4 - RST_MAX(columns, rows)) / 2;
    const int32_t border = RST_MIN((int32_t)(BORDER * side / 4) + 2, most_border);
    if (border < 2) { /* a strip as long as any target, and a few pixels wide */
        return RST_OK;
    }
    const int32_t padded = (int32_t)rst_round_up((size_t)columns + 2, 16);
    rst_occlusion_job job = {
        .lighting = lighting,
        .right = dvec3_round(rst_camera_column(&view->camera, RST_RIGHT)),
        .up = dvec3_round(rst_camera_column(&view->camera, RST_UP)),
        .focal_length = (float)(lighting->eye.focal_length * scale),
        .growth = (float)rst_pow(reach, 1.0 / RST_OCCLUSION_STEPS),
        .z_scale = 1 / lighting->eye.z_scale,
        .z_offset = -lighting->eye.z_offset / lighting->eye.z_scale,
        .border = border,
        .input = {columns + 2 * border, rows + 2 * border,
                  columns + 2 * border + (int32_t)(reach / 4) + 18},
        .output = {padded, rows + 2, padded + 1},
        .filter_step = (int32_t)RST_MAX(FILTER_STEP * side + 0.5, 1),
        .texel_stride = 4 * padded,
    };
    const uint64_t texels = (uint64_t)job.texel_stride * 4 * job.output.rows;
    char *scratch = rst_pass_scratch(submitter, lay_out(&job, NULL));
    if (!scratch ||
        !rst_buffer_reserve_exactly(ctx, &occlusion->texels, texels * sizeof *job.texels)) {
        return rst_out_of_memory(ctx);
    }
    lay_out(&job, scratch);
    job.texels = occlusion->texels.data;
    const rst_scene_view small =
        rst_scene_view_resample(view, scale, 4 * job.input.columns, 4 * job.input.rows, 4 * border);
    RST_TRY(draw_occluders(submitter, &small, &job));

    const rst_occlusion_kernels *kernels = RST_SELECT_KERNELS(rst_occlude, rst_context_isa(ctx));
    aim_rays(&job);
    list_blur_taps(&job);
    kernels->weigh_sectors(&job);
    rst_parallel_ranges(ctx, (size_t)job.input.rows, kernels->deinterleave, &job);
    rst_parallel_ranges(ctx, (size_t)job.output.rows, kernels->march, &job);
    rst_parallel_ranges(ctx, (size_t)rows, kernels->blur, &job);
    rst_parallel_ranges(ctx, (size_t)rows, kernels->smooth_rows, &job);
    rst_parallel_ranges(ctx, (size_t)rows, kernels->smooth_columns, &job);
    lighting->occlusion = (rst_occlusion_map){job.texels,   4 * columns, 4 * rows, job.texel_stride,
                                              (float)scale, job.right,   job.up};
    return RST_OK;
}

void rst_occlusion_release(const rst_context *ctx, rst_occlusion *occlusion)
{
    rst_buffer_free(ctx, &occlusion->texels);
}
