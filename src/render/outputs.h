/* A frame's arrays: the caller's where there are any, and otherwise the renderer's. */
#ifndef RST_RENDER_OUTPUTS_H
#define RST_RENDER_OUTPUTS_H

#include "base/buffer.h"
#include "render/regions.h"

#include <rastrum/scene.h>

#define RST_OUTPUT_KINDS 11
#define RST_ALL_OUTPUTS ((1u << RST_OUTPUT_KINDS) - 1)

/* All zeros is empty. */
typedef struct rst_output_memory {
    rst_buffer buffers[RST_OUTPUT_KINDS];
} rst_output_memory;

/* A bit for each array that is not NULL. */
uint32_t rst_outputs_given(const rst_frame_arrays *arrays);

/* Of these outputs together. */
size_t rst_outputs_pixel_bytes(uint32_t outputs);

/* Gives `arrays` one for each of the shot's outputs, and no others. It keeps the caller's. */
rst_result rst_outputs_provide(rst_context *ctx, rst_output_memory *memory, const rst_shot *shot,
                               rst_frame_arrays *arrays);

/* Lays the arrays of these outputs in `memory`, one after another. */
void rst_outputs_place(uint32_t outputs, size_t pixels, char *memory, rst_frame_arrays *arrays);

/* Copies a region's own pixels from what was drawn into a picture of that width. */
void rst_outputs_copy(rst_context *ctx, uint32_t outputs, const rst_frame_arrays *drawn,
                      rst_region region, const rst_frame_arrays *picture, int32_t width);

/* Points the frame to the arrays of these outputs. */
void rst_outputs_publish(const rst_frame_arrays *arrays, uint32_t outputs, rst_frame *frame);

/* Whether the array of any of these outputs holds anything but zeros. */
bool rst_outputs_show(const rst_frame_arrays *arrays, uint32_t outputs, size_t pixels);

void rst_outputs_release(const rst_context *ctx, rst_output_memory *memory);

#endif
