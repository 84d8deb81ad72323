#include "frames/calls.h"

#include "frames/harness.h"
#include "support/random.h"
#include "timing.h"

#include <rastrum/rastrum.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_ITEMS = 1 << 22
};

typedef struct job {
    rst_context *ctx;
    size_t count;      /* of items; a square number */
    int32_t side;      /* its root */
    int variant;       /* a texture format, a plane or flags, as the call needs */
    rst_vec3 *corners; /* of small triangles in front of the camera; they serve as texels too */
    void *output;      /* room for 20 bytes per item */
} job;

/* Each returns the milliseconds that the call in question took, without its set-up. */
typedef double timed_call(const job *j);

static double time_texture(const job *j)
{
    rst_texture *texture = NULL;
    rst_texture_desc desc = {j->side, j->side, j->corners, j->variant / 2, .srgb = j->variant % 2};
    double start = bench_now();
    bench_check(j->ctx, rst_texture_create(j->ctx, &desc, &texture));
    rst_texture_destroy(texture);
    return bench_now() - start;
}

static double time_transform(const job *j)
{
    rst_transform_desc desc = {.matrix = &(rst_mat4)RST_MAT4_IDENTITY,
                               .fourth = RST_FOURTH_RECIPROCAL,
                               .count = j->count,
                               .input = j->corners,
                               .points = j->output,
                               .codes = (rst_vec4 *)j->output + j->count,
                               .volume = {.near_z = 1, .far_z = 100}};
    double start = bench_now();
    bench_check(j->ctx, rst_transform(j->ctx, &desc));
    return bench_now() - start;
}

static double time_depth_sort(const job *j)
{
    rst_sort_item *items = j->output;
    for (size_t i = 0; i < j->count; i++) {
        items[i] = (rst_sort_item){j->corners[i].z, (uint32_t)i};
    }
    double start = bench_now();
    bench_check(NULL, rst_depth_sort(items, j->count));
    return bench_now() - start;
}

static double time_read(const job *j)
{
    rst_device *device = NULL;
    rst_raster_desc desc = {j->side, j->side, j->output, .planes = j->variant};
    bench_check(j->ctx, rst_raster_create(j->ctx, &desc, &device));
    bench_check(j->ctx, rst_device_begin(device, NULL));
    bench_check(j->ctx, rst_device_end(device));
    double start = bench_now();
    bench_check(j->ctx, rst_raster_read(device, j->variant, j->output));
    double time = bench_now() - start;
    rst_device_destroy(device);
    return time;
}

enum {
    SORTED = 1 << 0,
    DRAW_EACH = 1 << 1, /* a draw, with its own matrix, for each triangle */
    RECORDING_ONLY = 1 << 2,
    ARRAYS = 1 << 3,
};

static void record_arrays(const job *j, rst_view *view)
{
    static const uint32_t glass = 0x80ffffff;
    rst_vertex_array arrays[] = {{RST_ATTRIBUTE_POSITION, RST_FLOAT, 3},
                                 {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &glass, RST_CONSTANT}};
    const rst_mat4 matrix = {{1.73f, [5] = 1.73f, [10] = -1, -1, [14] = -0.2f}};
    const rst_array_draw draw = {RST_TRIANGLES, 3, arrays, 2, .matrix = &matrix};
    bench_check(j->ctx, rst_view_begin(view));
    for (size_t i = 0; i < j->count; i++) {
        arrays[0].data = &j->corners[3 * i];
        bench_check(j->ctx, rst_view_draw_arrays(view, &draw));
    }
}

static void record(const job *j, rst_view *view, const rst_material *material)
{
    static const uint32_t glass = 0x80ffffff;
    size_t draws = j->variant & DRAW_EACH ? j->count : 1;
    rst_draw draw = {.vertex_count = 3 * j->count / draws,
                     .streams[1] = {&glass, .stride = RST_CONSTANT}};
    bench_check(j->ctx, rst_view_begin(view));
    for (size_t i = 0; i < draws; i++) {
        rst_stack_load(rst_view_object(view), &(rst_mat4)RST_MAT4_IDENTITY);
        draw.streams[0] = (rst_stream){&j->corners[3 * i], draw.vertex_count};
        bench_check(j->ctx, rst_view_draw(view, material, &draw));
    }
}

/* Of the second frame, when the buffers have grown. */
static double time_frame(const job *j)
{
    rst_device *device = NULL;
    rst_view *view = NULL;
    rst_material *material = NULL;
    rst_material_desc chain = {{{RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_DRAW}}};
    if (j->variant & SORTED) {
        chain.layers[2].type = RST_LAYER_SORT;
        chain.layers[3].type = RST_LAYER_DRAW;
    }
    bench_check(j->ctx,
                rst_raster_create(j->ctx, &(rst_raster_desc){256, 256, j->output}, &device));
    bench_check(j->ctx, rst_view_create(device, NULL, &view));
    bench_check(j->ctx, rst_material_create(j->ctx, &chain, &material));
    double time = 0;
    for (int frame = 0; frame < 2; frame++) {
        double start = bench_now();
        if (j->variant & ARRAYS) {
            record_arrays(j, view);
        } else {
            record(j, view, material);
        }
        double recorded = bench_now();
        bench_check(j->ctx, rst_view_end(view));
        time = (j->variant & RECORDING_ONLY ? recorded : bench_now()) - start;
    }
    rst_material_destroy(material);
    rst_view_destroy(view);
    rst_device_destroy(device);
    return time;
}

static const struct {
    const char *name, *item;
    timed_call *time;
    int variant;
    int32_t sides[2];
} calls[] = {
    {"rst_texture_create, RGBA8", "texel", time_texture, 2 * RST_FORMAT_RGBA8, {16, 2048}},
    {"rst_texture_create, sRGB", "texel", time_texture, 2 * RST_FORMAT_RGBA8 + 1, {16, 2048}},
    {"rst_texture_create, RGB565", "texel", time_texture, 2 * RST_FORMAT_RGB565, {15, 2047}},
    {"rst_texture_create, DXT1", "texel", time_texture, 2 * RST_FORMAT_DXT1, {16, 2048}},
    {"rst_transform, with codes", "point", time_transform, 0, {16, 1024}},
    {"rst_depth_sort", "key", time_depth_sort, 0, {16, 512}},
    {"rst_raster_read, depth", "pixel", time_read, RST_PLANE_DEPTH, {64, 2048}},
    {"rst_raster_read, ids", "pixel", time_read, RST_PLANE_ID, {64, 2048}},
    {"rst_view_draw", "draw", time_frame, DRAW_EACH | RECORDING_ONLY, {16, 320}},
    {"rst_view_draw_arrays", "draw", time_frame, ARRAYS | RECORDING_ONLY, {16, 320}},
    {"blended frame, one draw", "triangle", time_frame, 0, {32, 512}},
    {"sorted frame, one draw", "triangle", time_frame, SORTED, {32, 512}},
    {"blended frame, many draws", "draw", time_frame, DRAW_EACH, {32, 320}},
    {"blended frame, array draws", "draw", time_frame, ARRAYS, {32, 320}},
    {"sorted frame, many draws", "draw", time_frame, SORTED | DRAW_EACH, {32, 320}},
};

static rst_vec3 *scatter_triangles(void)
{
    rst_vec3 *corners = bench_need(calloc(MAX_ITEMS / 2, sizeof *corners));
    test_random random = {1};
    for (size_t i = 0; i + 3 <= MAX_ITEMS / 2; i += 3) {
        float z = random_between(&random, -20, -10);
        float x = random_between(&random, -5, 5);
        float y = random_between(&random, -5, 5);
        corners[i] = (rst_vec3){x, y, z};
        corners[i + 1] = (rst_vec3){x + 0.2f, y, z};
        corners[i + 2] = (rst_vec3){x, y + 0.2f, z};
    }
    return corners;
}

bool report_calls(void)
{
    job j = {.corners = scatter_triangles(), .output = bench_need(calloc(MAX_ITEMS, 20))};
    bench_check(NULL, rst_context_create(&(rst_context_desc){2}, &j.ctx));
    printf("%-27s %-9s %9s %9s %9s %9s\n", "Other calls, best of 5", "item", "items", "ns each",
           "items", "ns each");
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        printf("%-27s %-9s", calls[i].name, calls[i].item);
        for (int size = 0; size < 2; size++) {
            j.variant = calls[i].variant;
            j.side = calls[i].sides[size];
            j.count = (size_t)j.side * j.side;
            double best = INFINITY;
            for (int run = 0; run < 5; run++) {
                best = fmin(best, calls[i].time(&j));
            }
            printf(" %9zu %9.2f", j.count, 1e6 * best / (double)j.count);
        }
        puts("");
    }
    rst_context_destroy(j.ctx);
    free(j.output);
    free(j.corners);
    return true;
}
