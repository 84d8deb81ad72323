/* A device that draws in the manner of the palette rasterizer, for any view: corners snap to whole
 * pixels, colours are palette entries, and textures have about 128x128 texels and no filtering.
 * Unlike <rastrum/palette.h> it has a depth buffer, and nothing wraps around at any size.
 *
 * Of an rst_state it follows:
 *
 * - cull, fill, flat shading, point size, line width, scissor, depth bias, depth and alpha tests;
 * - stage 0, which modulates or replaces with a 2D texture of bytes that wraps, clamps or mirrors.
 *   Filters and the level of detail are its own;
 * - RST_FOG_VERTEX toward black, as the light level: the specular colour's alpha then moves a
 *   colour along its ramp of the palette, where darker vertex colours might pick another ramp;
 * - the preset blends and the factors that need no constant, on premultiplied sRGB bytes.
 *   RST_BLEND_OFF writes opaque pixels, and a source factor of SOURCE_ALPHA leaves alpha alone.
 *
 * A draw that asks for more, such as a shader or stencil, gives RST_ERR_UNSUPPORTED. */
#ifndef RASTRUM_PALETTE_DEVICE_H
#define RASTRUM_PALETTE_DEVICE_H

#include <rastrum/device.h>

RST_BEGIN_DECLS

/* Optional fields left at zero take their defaults. */
typedef struct rst_palette_device_desc {
    int32_t width, height; /* pixels, 1..RST_MAX_SIZE */
    void *pixels; /* the top row, with straight alpha; borrowed, touched only during a pass */
    ptrdiff_t row_bytes; /* from one row to the next; default: 4 * width */
    rst_format format;   /* RST_FORMAT_RGBA8 or RST_FORMAT_BGRA8 */
    int samples;         /* 1 (default), or 4 to draw at twice the size and average */
    bool transient;      /* no pass keeps the depths of the one before, which saves their memory */
} rst_palette_device_desc;

/* Release it with rst_device_destroy. It draws on all the context's threads, and holds about 16 MB
 * of primitives at most. On RST_ERR_ARGUMENT or RST_ERR_MEMORY, *out is NULL. */
RST_API rst_result rst_palette_device_create(rst_context *ctx, const rst_palette_device_desc *desc,
                                             rst_device **out);

/* Draws later passes into other pixels of the same layout. RST_ERR_ARGUMENT during a pass. */
RST_API rst_result rst_palette_device_set_pixels(rst_device *device, void *pixels);

RST_END_DECLS

#endif
