#include "render/outputs.h"

#define OUTPUT(field, bytes)                                                 \
    {                                                                        \
        offsetof(rst_frame_arrays, field), offsetof(rst_frame, field), bytes \
    }

/* In the order of the RST_OUTPUT_ bits. */
static const struct output {
    size_t in_arrays, in_frame, pixel_bytes;
} kinds[RST_OUTPUT_KINDS] = {
    OUTPUT(pixels, 4),
    OUTPUT(depth, 4),
    OUTPUT(normals, 12),
    OUTPUT(ids, 4),
    OUTPUT(classes, 4),
    OUTPUT(positions, 12),
    OUTPUT(shading_normals, 12),
    OUTPUT(albedo, 12),
    OUTPUT(roughness_metallic, 8),
    OUTPUT(flow, 8),
    OUTPUT(linear, 16),
};

static void *array_of(const rst_frame_arrays *arrays, int kind)
{
    void *array;
    memcpy(&array, (const char *)arrays + kinds[kind].in_arrays, sizeof array);
    return array;
}

uint32_t rst_outputs_given(const rst_frame_arrays *arrays)
{
    uint32_t given = 0;
    for (int kind = 0; kind < RST_OUTPUT_KINDS; kind++) {
        given |= (uint32_t)(array_of(arrays, kind) != NULL) << kind;
    }
    return given;
}

size_t rst_outputs_pixel_bytes(uint32_t outputs)
{
    size_t bytes = 0;
    for (; outputs; outputs &= outputs - 1) {
        bytes += kinds[__builtin_ctz(outputs)].pixel_bytes;
    }
    return bytes;
}

static void set_array(rst_frame_arrays *arrays, int kind, void *array)
{
    memcpy((char *)arrays + kinds[kind].in_arrays, &array, sizeof array);
}

rst_result rst_outputs_provide(rst_context *ctx, rst_output_memory *memory, const rst_shot *shot,
                               rst_frame_arrays *arrays)
{
    const uint64_t pixels = (uint64_t)shot->width * shot->height;
    for (int kind = 0; kind < RST_OUTPUT_KINDS; kind++) {
        rst_buffer *own = &memory->buffers[kind];
        if (!(shot->outputs >> kind & 1)) {
            set_array(arrays, kind, NULL);
        } else if (!array_of(arrays, kind)) {
            if (!rst_buffer_reserve_exactly(ctx, own, pixels * kinds[kind].pixel_bytes)) {
                return rst_out_of_memory(ctx);
            }
            set_array(arrays, kind, own->data);
        }
    }
    return RST_OK;
}

void rst_outputs_place(uint32_t outputs, size_t pixels, char *memory, rst_frame_arrays *arrays)
{
    for (; outputs; outputs &= outputs - 1) {
        set_array(arrays, __builtin_ctz(outputs), memory);
        memory += pixels * kinds[__builtin_ctz(outputs)].pixel_bytes;
    }
}

typedef struct copy_job {
    uint32_t outputs;
    const rst_frame_arrays *from, *to;
    rst_region region;
    size_t width;
} copy_job;

static void copy_row(void *argument, size_t index, int worker)
{
    (void)worker;
    const copy_job *job = argument;
    const rst_rect own = job->region.own, drawn = job->region.drawn;
    const size_t from =
        (index + (size_t)(own.top - drawn.top)) * (size_t)(drawn.right - drawn.left) +
        (size_t)(own.left - drawn.left);
    const size_t to = (index + (size_t)own.top) * job->width + (size_t)own.left;
    for (uint32_t rest = job->outputs; rest; rest &= rest - 1) {
        const int kind = __builtin_ctz(rest);
        const size_t bytes = kinds[kind].pixel_bytes;
        memcpy((char *)array_of(job->to, kind) + to * bytes,
               (const char *)array_of(job->from, kind) + from * bytes,
               (size_t)(own.right - own.left) * bytes);
    }
}

void rst_outputs_copy(rst_context *ctx, uint32_t outputs, const rst_frame_arrays *drawn,
                      rst_region region, const rst_frame_arrays *picture, int32_t width)
{
    copy_job job = {outputs, drawn, picture, region, (size_t)width};
    rst_parallel_for(ctx, (size_t)(region.own.bottom - region.own.top), copy_row, &job);
}

void rst_outputs_publish(const rst_frame_arrays *arrays, uint32_t outputs, rst_frame *frame)
{
    for (int kind = 0; kind < RST_OUTPUT_KINDS; kind++) {
        const void *array = outputs >> kind & 1 ? array_of(arrays, kind) : NULL;
        memcpy((char *)frame + kinds[kind].in_frame, &array, sizeof array);
    }
}

bool rst_outputs_show(const rst_frame_arrays *arrays, uint32_t outputs, size_t pixels)
{
    for (; outputs; outputs &= outputs - 1) {
        const int kind = __builtin_ctz(outputs);
        const char *bytes = array_of(arrays, kind);
        if (bytes[0] || memcmp(bytes, bytes + 1, pixels * kinds[kind].pixel_bytes - 1) != 0) {
            return true;
        }
    }
    return false;
}

void rst_outputs_release(const rst_context *ctx, rst_output_memory *memory)
{
    for (int kind = 0; kind < RST_OUTPUT_KINDS; kind++) {
        rst_buffer_free(ctx, &memory->buffers[kind]);
    }
}
