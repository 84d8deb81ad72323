/* The palette style: a posed model, drawn by the palette rasterizer.
 *
 * Items become faces with whole-numbered corners, and bands of the picture are painted on all
 * threads. A face is drawn a small patch at a time, which keeps the 32-bit arithmetic in range at
 * any size. Each patch then passes a depth test, since sorting alone cannot order faces that
 * cross or lie close together, as those of most models do. */
#ifndef RST_RENDER_PALETTE_STYLE_H
#define RST_RENDER_PALETTE_STYLE_H

#include "render/renderer.h"

#include <rastrum/palette.h>

enum {
    PATCH_WIDTH = 64,
    BAND_ROWS = 16,       /* and the height of a patch */
    PATCH_ZOOM = 1 << 16, /* so large that the z of a texture point is all but exact */
    TEXTURE_BLOCK = 8,    /* pixels that share a light level and a perspective division */
    SKIN_SIDE = RST_PALETTE_TEXTURE_SIZE,
    SKIN_LEVELS = 8,
    SKIN_TEXELS = (4 * SKIN_SIDE * SKIN_SIDE - 1) / 3,
    LINEAR_STEPS = 4096
};

typedef struct palette_srgb {
    float to_linear[256];
    uint8_t from_linear[LINEAR_STEPS];
} palette_srgb;

/* A material, reduced to what the rasterizer can show. It is kept from frame to frame. */
typedef struct palette_skin {
    const rst_model_material *material; /* NULL until a frame uses it */
    const rst_texture *base, *glow;     /* what `texels` were made from */
    const rst_model_map *map;           /* NULL without either */
    uint32_t *texels;                   /* 0xAARRGGBB: 128x128, then each halving */
    bool stale;                         /* the texels are yet to be made */
    bool has_alpha;                     /* some texel is not opaque */
} palette_skin;

typedef struct palette_corner {
    int32_t x, y;
    float nearness; /* greater is nearer; linear on the screen */
    float weight;   /* for perspective: 1 / depth, or 1 */
    float u, v;
    float shade;      /* the light times the brightest channel of `color` */
    uint8_t color[4]; /* sRGB and alpha; it multiplies the texture */
} palette_corner;

typedef struct palette_face {
    palette_corner corners[3];
    /* The nearness of pixel (x, y) of corner 0, and its steps. They come from the corners before
     * rounding, so that layers which lie close together keep their order. */
    float nearness, nearness_dx, nearness_dy;
    bool textured, blended;
    const palette_skin *skin;
} palette_face;

/* Pixels [left, right) x [top, bottom). */
typedef struct palette_box {
    int32_t left, top, right, bottom;
} palette_box;

/* What one thread paints with. */
typedef struct palette_painter {
    rst_palette *palette;
    int32_t width, top; /* of the band */
    uint32_t *colors;   /* premultiplied 0xAARRGGBB */
    float *nearness;
    /* The patch being drawn: its pixels, which of them the face covers, and their alpha in blue. */
    uint32_t drawn[BAND_ROWS * PATCH_WIDTH], covered[BAND_ROWS * PATCH_WIDTH],
        alphas[BAND_ROWS * PATCH_WIDTH];
    uint32_t window[SKIN_SIDE * SKIN_SIDE]; /* the part of a skin that the patch shows */
    palette_box filled;                     /* of the window; its other texels are holes */
} palette_painter;

/* The picture that faces are made for; its pixels may be samples of the frame, or blocks of it. */
typedef struct palette_grid {
    int32_t width, height;
    double scale; /* its pixels along one of the frame's */
} palette_grid;

/* Some primitives of one shape, and the faces that one task makes of them. */
typedef struct palette_lot {
    const rst_mesh_view *shape;
    const rst_mat4 *object;
    const palette_skin *skin;
    rst_model_topology topology;
    bool mirrored, inverted;
    size_t first, end;
    rst_buffer faces;
} palette_lot;

void rst_palette_srgb_fill(palette_srgb *srgb);

/* NaN gives 0. */
RST_INLINE double palette_saturate(double value)
{
    return value > 0 ? RST_MIN(value, 1) : 0;
}

RST_INLINE uint8_t palette_encode(const palette_srgb *srgb, double linear)
{
    return srgb->from_linear[(int)(palette_saturate(linear) * (LINEAR_STEPS - 1) + 0.5)];
}

RST_INLINE uint32_t palette_pack(const uint8_t rgba[4])
{
    return (uint32_t)rgba[3] << 24 | (uint32_t)rgba[0] << 16 | (uint32_t)rgba[1] << 8 | rgba[2];
}

RST_INLINE int palette_brightest(const uint8_t rgba[4])
{
    return RST_MAX(RST_MAX(rgba[0], rgba[1]), rgba[2]);
}

/* All four channels times alpha / 255, rounded. */
RST_INLINE uint32_t palette_fade(uint32_t pixel, uint32_t alpha)
{
    uint32_t even = (pixel & 0xff00ff) * alpha + 0x800080;
    uint32_t odd = (pixel >> 8 & 0xff00ff) * alpha + 0x800080;
    return ((even + (even >> 8 & 0xff00ff)) >> 8 & 0xff00ff) |
           ((odd + (odd >> 8 & 0xff00ff)) & 0xff00ff00);
}

/* A material's colour and alpha, given those of its textures or vertices. All are linear. */
void rst_palette_surface(const rst_model_material *material, const palette_srgb *srgb,
                         rst_vec4 base, rst_vec4 glow, uint8_t out[4]);

/* Notes what a skin is made from; false when out of memory. Then weaving makes its texels. */
bool rst_palette_skin_choose(const rst_context *ctx, palette_skin *skin,
                             const rst_model_material *material, const rst_texture *base,
                             const rst_texture *glow);
void rst_palette_skin_weave(palette_skin *skin, const palette_srgb *srgb);

/* Fills a lot's faces; false when out of memory. */
bool rst_palette_make_faces(const rst_renderer *renderer, const palette_srgb *srgb,
                            palette_grid grid, palette_lot *lot);

/* Paints what a face puts in the painter's band. */
void rst_palette_paint_face(palette_painter *painter, const palette_face *face);

/* Prepares the painter's window and centre to texture a patch of a face, whose corner is the
 * origin. The window holds texels times `tint`, or their alphas without one. Unless the face is
 * drawn `whole`, its spans start at the patch's edge. */
rst_palette_mapping rst_palette_map_patch(palette_painter *painter, const palette_face *face,
                                          palette_box patch, bool whole, const uint8_t tint[4]);

RST_INLINE palette_box palette_face_box(const palette_face *face)
{
    const palette_corner *c = face->corners;
    return (palette_box){
        RST_MIN(RST_MIN(c[0].x, c[1].x), c[2].x), RST_MIN(RST_MIN(c[0].y, c[1].y), c[2].y),
        RST_MAX(RST_MAX(c[0].x, c[1].x), c[2].x), RST_MAX(RST_MAX(c[0].y, c[1].y), c[2].y)};
}

/* For each corner, its weight at the patch's pixel (x, y) as a dot product with (x, y, 1). The
 * rasterizer covers a pixel when the point one to its right is inside, so that is the point. */
RST_INLINE void palette_corner_planes(const palette_face *face, palette_box patch, dvec3 planes[3])
{
    dvec3 points[3];
    for (int i = 0; i < 3; i++) {
        points[i] = (dvec3){face->corners[i].x - patch.left - 1, face->corners[i].y - patch.top, 1};
    }
    double inverse_area = 1 / dvec3_dot(points[0], dvec3_cross(points[1], points[2]));
    for (int i = 0; i < 3; i++) {
        planes[i] =
            dvec3_scale(dvec3_cross(points[(i + 1) % 3], points[(i + 2) % 3]), inverse_area);
    }
}

RST_INLINE dvec3 palette_mix(const dvec3 planes[3], double a, double b, double c)
{
    return dvec3_add(dvec3_add(dvec3_scale(planes[0], a), dvec3_scale(planes[1], b)),
                     dvec3_scale(planes[2], c));
}

/* To the nearest whole number within `limit` of 0. NaN gives -limit. */
RST_INLINE int32_t palette_round(double value, int32_t limit)
{
    return (int32_t)((value > -limit ? RST_MIN(value, limit) : -limit) + (limit + 0.5)) - limit;
}

#endif
