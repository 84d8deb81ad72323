/* An image: a texture's mip level, a renderbuffer or a buffer of a surface. It has up to three
 * planes of 32-bit values, with the bottom row first.
 *
 * Colours always lie in the image's memory, and a device draws straight into that. Depths, stencil
 * and samples stay in the device that last drew on them, the holder, until another needs them. */
#ifndef RST_GL_IMAGE_H
#define RST_GL_IMAGE_H

#include "gl/objects.h"
#include "gl/state.h"

typedef enum gl_plane {
    PLANE_COLOR,   /* 0xAARRGGBB */
    PLANE_DEPTH,   /* floats */
    PLANE_STENCIL, /* 0..255 */
    PLANE_COUNT,
} gl_plane;

typedef struct gl_internal_format {
    GLenum name;
    GLenum base; /* GL_RGB, GL_LUMINANCE, GL_DEPTH_STENCIL, GL_STENCIL_INDEX and so on */
    bool srgb, has_float_depth;
} gl_internal_format;

/* NULL if there is none of that name. */
const gl_internal_format *gl_find_internal_format(GLenum name);
bool gl_has_plane(const gl_internal_format *format, gl_plane plane);

/* The bits of GL_RED, GL_ALPHA, GL_LUMINANCE, GL_DEPTH, GL_STENCIL and so on. 0 for NULL. */
int gl_format_bits(const gl_internal_format *format, GLenum component);

/* Turns RGBA colours into what a texture of that base format gives. GL_ALPHA gives white, so that
 * it can modulate. */
void gl_reduce_colors(GLenum base, uint32_t *colors, size_t count);

typedef struct gl_target gl_target;

typedef struct gl_box {
    rst_rect area; /* `top` is the least y, here and in all of this library */
    int first_layer, end_layer;
} gl_box;

typedef struct gl_image {
    const gl_internal_format *format; /* NULL until it has storage */
    gl_size size;
    int samples; /* 0 or MAX_SAMPLES */
    int border;  /* as specified; `size` is without it */

    uint32_t *planes[PLANE_COUNT]; /* depth and stencil are NULL until they have values */
    bool borrows_colors;
    bool top_down;   /* the colours lie the other way up, as a window system wants them */
    bool has_colors; /* something has been drawn or written */
    gl_target *holder;

    /* Of a texture's image. */
    gl_texture *texture;
    int level, face;
    struct gl_image *bordered; /* a copy with the border texels, if any; see gl_with_border */
    gl_box stale;              /* where the texture's cache lags behind */
    bool cache_is_newer;       /* depths were drawn straight into that cache */
} gl_image;

static inline bool gl_rect_is_empty(rst_rect rect)
{
    return rect.right <= rect.left || rect.bottom <= rect.top;
}

static inline rst_rect gl_intersect(rst_rect a, rst_rect b)
{
    return (rst_rect){RST_MAX(a.left, b.left), RST_MAX(a.top, b.top), RST_MIN(a.right, b.right),
                      RST_MIN(a.bottom, b.bottom)};
}

static inline rst_rect gl_rect_at(int x, int y, int width, int height)
{
    return (rst_rect){x, y, (int)RST_MIN((int64_t)x + width, INT32_MAX),
                      (int)RST_MIN((int64_t)y + height, INT32_MAX)};
}

static inline gl_size gl_rect_size(rst_rect rect)
{
    return (gl_size){rect.right - rect.left, rect.bottom - rect.top, 1};
}

static inline size_t gl_volume(gl_size size)
{
    return (size_t)size.width * (size_t)size.height * (size_t)size.depth;
}

static inline rst_rect gl_image_area(const gl_image *image)
{
    return (rst_rect){0, 0, image->size.width, image->size.height};
}

/* Values from one row to the next. */
static inline ptrdiff_t gl_image_pitch(const gl_image *image, gl_plane plane)
{
    return image->top_down && plane == PLANE_COLOR ? -image->size.width : image->size.width;
}

static inline uint32_t *gl_image_row(const gl_image *image, gl_plane plane, int y, int layer)
{
    int row = gl_image_pitch(image, plane) < 0 ? image->size.height - 1 - y : y;
    return image->planes[plane] + ((size_t)layer * image->size.height + row) * image->size.width;
}

/* Gives an image new, undefined contents. `colors` is optional, and borrowed. If memory runs out it
 * returns false, and leaves an image without storage. */
bool gl_define_image(gl_group *group, gl_image *image, const gl_internal_format *format,
                     gl_size size, int samples, uint32_t *colors);
void gl_free_image(gl_group *group, gl_image *image);

/* These bring newer values to the image's memory, and return false if there is not enough of that.
 * The last does both, and leaves all of the image there. */
bool gl_take_from_holder(gl_group *group, gl_image *image, bool keep);
bool gl_fetch_from_cache(gl_image *image);
bool gl_fetch_image(gl_group *group, gl_image *image);

/* Gives a plane memory, all zeros, if it has none. False if there is not enough. */
bool gl_allocate_plane(gl_image *image, gl_plane plane);

/* Ends the open pass if it draws on the image. */
void gl_finish_image(gl_group *group, const gl_image *image);

/* Notes that memory has changed. */
void gl_touch_image(gl_image *image, gl_box box);

/* One layer of an image, as a framebuffer sees it. */
typedef struct gl_slice {
    gl_image *image;
    int layer;
} gl_slice;

/* Copy an area within the image, to and from rows that are `pitch` values apart. Colours are read
 * with an alpha of 1 if the format has none, and can be written only if it has one sample. */
void gl_read_area(gl_context *gl, gl_slice from, gl_plane plane, rst_rect area, uint32_t *values,
                  ptrdiff_t pitch);
void gl_write_area(gl_context *gl, gl_slice to, gl_plane plane, rst_rect area,
                   const uint32_t *values, ptrdiff_t pitch);

/* The same into new memory without padding, which the caller frees. The area may reach outside the
 * image, and is 0 there. NULL after GL_OUT_OF_MEMORY. */
uint32_t *gl_copy_area(gl_context *gl, gl_slice from, gl_plane plane, rst_rect area);

#endif
