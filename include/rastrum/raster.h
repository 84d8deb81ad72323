/* The device that makes pixels: tiled, vectorised and threaded. X and Y snap to 1/256 pixel,
 * coverage is exact with the top-left rule, and depth is a 32-bit float. */
#ifndef RASTRUM_RASTER_H
#define RASTRUM_RASTER_H

#include <rastrum/device.h>

RST_BEGIN_DECLS

/* Values beside colour that can be read back. They belong to the pixel's centre, with four samples
 * too. Depth and stencil are cleared as the pass says. The others come from the last fragment that
 * passed its tests, are never blended, and are cleared to 0 with the colour. */
typedef enum rst_plane {
    RST_PLANE_DEPTH = 1 << 0,     /* float: Z */
    RST_PLANE_DISTANCE = 1 << 1,  /* float: 1 / rhw; more exact than Z under perspective */
    RST_PLANE_ID = 1 << 2,        /* uint32_t: the draw's id */
    RST_PLANE_EXTRA = 1 << 3,     /* `extra_outputs` floats: a shader's extra outputs */
    RST_PLANE_SURFACE_Z = 1 << 4, /* float: Z without depth_offset and back_face_offset */
    RST_PLANE_STENCIL = 1 << 5,   /* uint32_t: 0..255 */
} rst_plane;

/* Samples of an HDR target, to be tone-mapped. Each array holds `count` values, and is aligned to
 * 64 bytes. */
typedef struct rst_tone_batch {
    size_t count; /* a multiple of 16, up to RST_MAX_FRAGMENTS */
    const void *uniforms;
    const float *x, *y; /* the pixel's column and row; NULL unless asked for */
    float *color[4];    /* linear red, green, blue and alpha, premultiplied; change them in place */
} rst_tone_batch;

/* Called from many threads at once. A sample's result must depend on its own inputs and the
 * uniforms alone, as equal samples are mapped only once. */
typedef void rst_tone_fn(const rst_tone_batch *batch);

typedef struct rst_tone_map {
    rst_tone_fn *map;     /* NULL leaves the samples as they are */
    const void *uniforms; /* borrowed, and read while a pass is open */
    bool uses_position;
} rst_tone_map;

/* Optional fields left at zero take their defaults. */
typedef struct rst_raster_desc {
    int32_t width, height; /* pixels, 1..RST_MAX_SIZE */
    void *pixels;          /* the top row; borrowed, and touched only while a pass is open */
    ptrdiff_t row_bytes;   /* to the next row, so negative for bottom-up; default: no padding */

    /* RST_FORMAT_RGBA8 or BGRA8; or RGBA16F or RGBA32F, which blend in floats without clamping. */
    rst_format format;

    /* Instead of the five fields above: draw into a texture of four bytes or four half-floats. The
     * pass cannot sample it. When it ends, mip levels are rebuilt for the area that was drawn. */
    rst_texture *texture;

    int samples;     /* 1 (default), or 4 for anti-aliasing */
    uint32_t planes; /* the rst_plane bits that rst_raster_read may ask for */

    /* Blend and anti-alias in linear light, in 16 bits with premultiplied alpha, so that a
     * transparent background gets clean edges. Shaders write linear colour; the stages' result and
     * the clear colour count as sRGB. `pixels` receives sRGB with straight alpha. A source factor
     * of SOURCE_ALPHA does not apply to alpha itself. */
    bool linear;

    /* No pass needs the depths, stencil or samples of the one before: each clears depth, and one
     * that keeps the colour starts from the pixels. They then stay in the cache, which saves time
     * and memory. */
    bool transient;

    /* Like `linear`, but in floats without clamping. As a pass ends, each sample goes through the
     * tone map, and then a pixel's samples are averaged. Byte formats receive sRGB with straight
     * alpha, and float formats the linear, premultiplied average. The pixels are never read: a pass
     * that keeps the colour goes on from the samples, so the target must not be transient. */
    bool hdr;
    rst_tone_map tone_map;

    bool no_color;     /* depth and planes alone: give no pixels and no texture */
    int extra_outputs; /* for RST_PLANE_EXTRA: 1..RST_MAX_EXTRA_OUTPUTS; default 4 */

    /* Keeps the depths in a texture of one float, as for a shadow map. It needs one sample, and
     * sets the size if nothing else does. The pass cannot sample it. */
    rst_texture *depth_texture;

    /* Which mip level, and which face or slice, of each texture. */
    int level, layer, depth_level, depth_layer;

    /* Optional: arrays that receive these planes in each pass's area, laid out as by
     * rst_raster_read. They are borrowed like `pixels`, and need no bit in `planes`. A transient
     * target then keeps no copy of its own, so each pass starts them afresh. */
    float *depths, *distances, *surface_z, *extras;
    uint32_t *ids;

    /* For a shadow map with many more texels than will be sampled. Where a tile has few triangles,
     * the depth texture keeps their planes, and works out each texel when it is sampled. The values
     * are the same. It takes effect with no_color, no planes, a 2D texture of one level, and a pass
     * that clears all of it. Reading or changing such a texture first expands it, which is slow. */
    bool compress_depth;
} rst_raster_desc;

/* Release it with rst_device_destroy. On RST_ERR_ARGUMENT or RST_ERR_MEMORY, *out is NULL. */
RST_API rst_result rst_raster_create(rst_context *ctx, const rst_raster_desc *desc,
                                     rst_device **out);

/* Gives a device another description: a new size, another cube face, another tone map. It is cheap,
 * and reuses memory. Depths, samples and planes stay if the size, the number of samples, the set of
 * planes and the way of blending (bytes, linear, floats or HDR) do; otherwise they are as in a new
 * device. After a change of size, configure the device's views again. RST_ERR_ARGUMENT during a
 * pass. On any error the device is as before. */
RST_API rst_result rst_raster_configure(rst_device *device, const rst_raster_desc *desc);

/* Draws later passes into other pixels of the same layout, as for double buffering.
 * RST_ERR_ARGUMENT during a pass, or if the device draws into a texture or has no colour. */
RST_API rst_result rst_raster_set_pixels(rst_device *device, void *pixels);

/* A clear in the middle of a pass. All zeros clears nothing. */
typedef struct rst_raster_clear_desc {
    rst_rect area; /* all zeros: the pass's */
    bool clears_color, clears_depth, clears_stencil;
    float color[4]; /* red, green, blue and alpha, as a shader would write them */
    uint32_t keep;  /* RST_KEEP_ bits; the planes beside depth and stencil always stay */
    float depth;
    uint8_t stencil, kept_stencil_bits;
} rst_raster_clear_desc;

/* Takes its place in the drawing order, as rst_device_draw does, and fails like it. */
RST_API rst_result rst_raster_clear(rst_device *device, const rst_raster_clear_desc *clear);

/* Copies one plane into `out`: width * height values without padding, the top row first.
 * RST_ERR_ARGUMENT during a pass (unless just flushed), or if the plane is not among the device's
 * `planes`. */
RST_API rst_result rst_raster_read(const rst_device *device, rst_plane plane, void *out);

/* The same for a rectangle within the target, with rows `row_bytes` apart (0: no padding; negative:
 * bottom-up). Unless the target is transient, depth and stencil can always be read. With four
 * samples and no planes, they are the first sample's. */
RST_API rst_result rst_raster_read_area(const rst_device *device, rst_plane plane, rst_rect area,
                                        void *out, ptrdiff_t row_bytes);

/* The reverse, for depth or stencil: sets all samples of each pixel. RST_ERR_ARGUMENT during a pass
 * or on a transient target. */
RST_API rst_result rst_raster_write_area(rst_device *device, rst_plane plane, rst_rect area,
                                         const void *values, ptrdiff_t row_bytes);

RST_END_DECLS

#endif
