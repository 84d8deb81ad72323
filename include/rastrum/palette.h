/* The integer palette rasterizer: flat, Gouraud and textured triangles without a depth buffer.
 *
 * Pixels are 0xAARRGGBB. A colour is an index, 1024 * hue (0..63) + 128 * saturation (0..7) +
 * lightness (0..127); indices outside the palette are clamped to it. x runs right and y down, from
 * the corner of the draw region. Arithmetic wraps at 32 bits, so every coordinate, shade and step
 * is allowed and gives one defined picture.
 *
 * Calls that return a result give RST_ERR_ARGUMENT for a NULL pointer or a value outside its
 * stated range, and change nothing when they fail. The thread rule is the context's, except that
 * parallel tasks may each create and use a palette of their own. */
#ifndef RASTRUM_PALETTE_H
#define RASTRUM_PALETTE_H

#include <rastrum/base.h>

RST_BEGIN_DECLS

#define RST_PALETTE_SIZE 65536
#define RST_PALETTE_TEXTURE_SIZE 128 /* texels along each side */
#define RST_PALETTE_SMEAR 254        /* the alpha at which flat drawing moves pixels one left */

/* A palette, a borrowed buffer and the state for drawing into it. */
typedef struct rst_palette rst_palette;

/* Starts without a buffer, at brightness 8 and zoom 512, with low-res shading on.
 * On RST_ERR_MEMORY, *out is NULL. */
RST_API rst_result rst_palette_create(rst_context *ctx, rst_palette **out);
RST_API void rst_palette_destroy(rst_palette *palette);

/* Rebuilds the colours for a brightness curve whose exponent is tenths / 10: from 6, the
 * brightest, to 10, which changes nothing. */
RST_API rst_result rst_palette_set_brightness(rst_palette *palette, int tenths);

/* The entry at an index, as 0xRRGGBB. It is never 0, except for a NULL palette. */
RST_API uint32_t rst_palette_color(const rst_palette *palette, int32_t index);

/* Passes the channels of 0xRRGGBB through the brightness curve, as is usual for texels. */
RST_API uint32_t rst_palette_brighten(const rst_palette *palette, uint32_t rgb);

/* The original conversion of 0xRRGGBB to an index. It washes out light colours and ignores the
 * brightness curve. */
RST_API uint16_t rst_palette_index_from_rgb(uint32_t rgb);

/* An index whose entry looks like 0xRRGGBB at the current brightness; 0 for a NULL palette. */
RST_API uint16_t rst_palette_match(const rst_palette *palette, uint32_t rgb);

/* Borrows width * height pixels, in rows without padding, until the next such call, and makes all
 * of them the region. Sides are 0..RST_MAX_SIZE; `pixels` may be NULL when there are none. */
RST_API rst_result rst_palette_set_buffer(rst_palette *palette, uint32_t *pixels, int32_t width,
                                          int32_t height);

/* Restricts drawing to the part of [left, right) x [top, bottom) inside the buffer, which may be
 * nothing, and puts the centre in its middle. No pixel outside the region is written. */
RST_API rst_result rst_palette_set_region(rst_palette *palette, int32_t left, int32_t top,
                                          int32_t right, int32_t bottom);

/* Moves the centre to a point of the buffer, until the region changes. The centre is where the
 * camera's axis meets the picture; only texturing and the projection of models use it. */
RST_API rst_result rst_palette_set_offset(rst_palette *palette, int32_t x, int32_t y);

/* The centre, measured from the region's corner. */
RST_API rst_result rst_palette_center(const rst_palette *palette, int32_t *x, int32_t *y);

/* The focal length in pixels, 1 or more: a point lies x * zoom / z pixels right of the centre. */
RST_API rst_result rst_palette_set_zoom(rst_palette *palette, int32_t zoom);

/* With low-res shading, each four pixels of a Gouraud span take the colour of the first. */
RST_API rst_result rst_palette_set_low_res(rst_palette *palette, bool low_res);

/* How pixels are filled, and so what a "shade" is. */
typedef enum rst_palette_fill {
    RST_PALETTE_FLAT,     /* one index */
    RST_PALETTE_FLAT_RGB, /* one colour, 0xRRGGBB */
    RST_PALETTE_GOURAUD,  /* indices, which are interpolated and then looked up */
    RST_PALETTE_TEXTURED, /* light levels, from 0 (black) to 128 (the texel's own colour) */
} rst_palette_fill;

typedef struct rst_palette_texture {
    const uint32_t *texels; /* 128 rows of 128, 0xRRGGBB; columns are clamped and rows repeat */
    bool opaque;            /* otherwise texels that are 0 leave their pixels alone */
} rst_palette_texture;

typedef struct rst_palette_point {
    int32_t x, y, z; /* right, down, away from the viewer */
} rst_palette_point;

/* Lays a texture on a plane, by three points in camera space. Faces may share one. With edges
 * longer than about 250 units the arithmetic wraps, and the texture breaks up. */
typedef struct rst_palette_mapping {
    rst_palette_texture texture;
    rst_palette_point origin, row_end, column_end; /* the ends of the first row and column */
} rst_palette_mapping;

/* Either winding is drawn, but the order of the corners can change the pixels. */
typedef struct rst_palette_triangle {
    int32_t x[3], y[3];
    int32_t shade[3];                   /* the flat fills use the first */
    uint8_t fill;                       /* an rst_palette_fill */
    uint8_t alpha;                      /* transparency: 0 is opaque. Textured fills ignore it. */
    const rst_palette_mapping *mapping; /* for a textured fill */
} rst_palette_triangle;

/* Draws a triangle on the calling thread. Drawn pixels get 0xFF in their top byte. */
RST_API rst_result rst_palette_draw_triangle(rst_palette *palette,
                                             const rst_palette_triangle *triangle);

/* Gives the pixels of one call for each triangle in turn, but faster and on all the context's
 * threads. Textures must not overlap the buffer. It keeps four bytes for each triangle of the
 * longest list; RST_ERR_MEMORY, or RST_ERR_LIMIT above 2^29 triangles. */
RST_API rst_result rst_palette_draw_triangles(rst_palette *palette,
                                              const rst_palette_triangle *triangles, size_t count);

/* The pixels [left, right) of row y, clipped to the region. */
typedef struct rst_palette_span {
    int32_t y, left, right;
    uint8_t fill, alpha; /* as for a triangle */
    /* The shade at column 0, and its change per pixel. Gouraud shades have 8 fraction bits,
     * textured ones 9, and flat ones none and no step. */
    int32_t shade, shade_step;
    /* For a textured fill. The texel's column is u / (w >> 14) / 128, and its row comes from v. */
    rst_palette_texture texture;
    int32_t u, v, w;                /* at the centre's column */
    int32_t u_step, v_step, w_step; /* per pixel */
} rst_palette_span;

/* RST_ERR_ARGUMENT for an unknown fill, or a textured one without texels. */
RST_API rst_result rst_palette_draw_span(rst_palette *palette, const rst_palette_span *span);

RST_END_DECLS

#endif
