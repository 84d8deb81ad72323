/* A frame's arrays: the caller's where there are any, and otherwise the renderer's. */
#ifndef RST_RENDER_OUTPUTS_H
#define RST_RENDER_OUTPUTS_H

#include "base/buffer.h"

#include <rastrum/scene.h>

#define RST_OUTPUT_KINDS 11
#define RST_ALL_OUTPUTS ((1u << RST_OUTPUT_KINDS) - 1)

/* All zeros is empty. */
typedef struct rst_output_memory {
    rst_buffer buffers[RST_OUTPUT_KINDS];
} rst_output_memory;

/* A bit for each array that is not NULL. */
uint32_t rst_outputs_given(const rst_frame_arrays *arrays);

/* Gives `arrays` one for each of the `needed` outputs. It keeps only those of the caller's that the
 * shot asks for. */
rst_result rst_outputs_provide(rst_context *ctx, rst_output_memory *memory, const rst_shot *shot,
                               uint32_t needed, rst_frame_arrays *arrays);

/* Points the frame to the arrays of these outputs. */
void rst_outputs_publish(const rst_frame_arrays *arrays, uint32_t outputs, rst_frame *frame);

/* Whether the array of one output holds anything but zeros. */
bool rst_output_shows(const rst_frame_arrays *arrays, uint32_t output, size_t pixels);

void rst_outputs_release(const rst_context *ctx, rst_output_memory *memory);

#endif
