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

rst_result rst_outputs_provide(rst_context *ctx, rst_output_memory *memory, const rst_shot *shot,
                               uint32_t needed, rst_frame_arrays *arrays)
{
    for (int kind = 0; kind < RST_OUTPUT_KINDS; kind++) {
        void *array = shot->outputs >> kind & 1 ? array_of(arrays, kind) : NULL;
        if (needed >> kind & 1 && !array) {
            const uint64_t bytes = (uint64_t)shot->width * shot->height * kinds[kind].pixel_bytes;
            if (bytes >= SIZE_MAX ||
                !rst_buffer_reserve(ctx, &memory->buffers[kind], (size_t)bytes)) {
                return rst_out_of_memory(ctx);
            }
            array = memory->buffers[kind].data;
        }
        memcpy((char *)arrays + kinds[kind].in_arrays, &array, sizeof array);
    }
    return RST_OK;
}

void rst_outputs_publish(const rst_frame_arrays *arrays, uint32_t outputs, rst_frame *frame)
{
    for (int kind = 0; kind < RST_OUTPUT_KINDS; kind++) {
        const void *array = outputs >> kind & 1 ? array_of(arrays, kind) : NULL;
        memcpy((char *)frame + kinds[kind].in_frame, &array, sizeof array);
    }
}

bool rst_output_shows(const rst_frame_arrays *arrays, uint32_t output, size_t pixels)
{
    const int kind = __builtin_ctz(output);
    const char *bytes = array_of(arrays, kind);
    return bytes[0] || memcmp(bytes, bytes + 1, pixels * kinds[kind].pixel_bytes - 1) != 0;
}

void rst_outputs_release(const rst_context *ctx, rst_output_memory *memory)
{
    for (int kind = 0; kind < RST_OUTPUT_KINDS; kind++) {
        rst_buffer_free(ctx, &memory->buffers[kind]);
    }
}
