/* The device that makes pixels: tiled, vectorised and threaded. X and Y snap to 1/256 pixel,
 * coverage is exact with the top-left rule, and depth is a 32-bit float. */
#ifndef RASTRUM_RASTER_H
#define RASTRUM_RASTER_H

#include <rastrum/device.h>

RST_BEGIN_DECLS

/* Values beside colour that can be read back. They belong to the pixel's centre, with four samples
 * too. Depth is cleared as the pass says. The others come from the last fragment that passed its
 * tests, are never blended, and are cleared to 0 with the colour. */
typedef enum rst_plane {
    RST_PLANE_DEPTH = 1 << 0,    /* float: Z */
    RST_PLANE_DISTANCE = 1 << 1, /* float: 1 / rhw, in perspective views far more exact than Z */
    RST_PLANE_ID = 1 << 2,       /* uint32_t: the draw's id */
    RST_PLANE_EXTRA = 1 << 3,    /* RST_EXTRA_OUTPUTS floats: a shader's extra outputs */
} rst_plane;

/* Optional fields left at zero take their defaults. */
typedef struct rst_raster_desc {
    int32_t width, height; /* pixels, 1..RST_MAX_SIZE */
    void *pixels;          /* the top row; borrowed, and touched only while a pass is open */
    ptrdiff_t
        row_bytes;     /* from one row to the next, so negative for bottom-up; default: 4 * width */
    rst_format format; /* RST_FORMAT_RGBA8 or RST_FORMAT_BGRA8 */

    /* Instead of the five fields above: draw into a texture. Its mip levels are rebuilt when a pass
     * ends, and the pass cannot sample it. */
    rst_texture *texture;

    int samples;     /* 1 (default), or 4 for anti-aliasing */
    uint32_t planes; /* the rst_plane bits that rst_raster_read may ask for */

    /* Blend and anti-alias in linear light, in 16 bits with premultiplied alpha, so that a
     * transparent background gets clean edges. Shaders write linear colour; the stages' result and
     * the clear colour count as sRGB. `pixels` receives sRGB with straight alpha. A source factor
     * of SOURCE_ALPHA does not apply to alpha itself. */
    bool linear;

    /* No pass needs the depths or samples of the one before: each clears depth, and one that keeps
     * the colour starts from the pixels. They then stay in the cache, which saves time and memory.
     */
    bool transient;
} rst_raster_desc;

/* Release it with rst_device_destroy. On RST_ERR_ARGUMENT or RST_ERR_MEMORY, *out is NULL. */
RST_API rst_result rst_raster_create(rst_context *ctx, const rst_raster_desc *desc,
                                     rst_device **out);

/* Draws later passes into other pixels of the same layout, as for double buffering.
 * RST_ERR_ARGUMENT during a pass, or if the device draws into a texture. */
RST_API rst_result rst_raster_set_pixels(rst_device *device, void *pixels);

/* Copies one plane into `out`: width * height values without padding, the top row first.
 * RST_ERR_ARGUMENT during a pass, or if the device was not made with that plane. */
RST_API rst_result rst_raster_read(const rst_device *device, rst_plane plane, void *out);

RST_END_DECLS

#endif
