/* From a face's uvs to the rasterizer's texture and its three points.
 *
 * The rasterizer clamps columns, and its arithmetic wraps on large textures. So each patch gets a
 * window of the repeated skin as its texture, and three points in a camera space of its own, scaled
 * to use all of the 32 bits and no more. */
#include "render/styles/palette_style.h"

#define LARGEST_PLANE_VALUE 90000.0 /* 2^17 would wrap */
#define THINNEST_UVS 0.25           /* texels across a face's uvs; a line of them has no inverse */

enum {
    WIDEST_NEED = 96, /* texels of a window; the rest is room for that aim and for rounding */
    SPECK = 2,        /* a face no larger than this shows a single texel */
    FARTHEST_CENTER = 4096,
    POINT_LIMIT = 1 << 29
};

typedef struct range {
    double low, high;
} range;

/* Columns or rows, in texels of the window's level. */
typedef struct window_axis {
    double corners[3];
    dvec3 plane;                /* the texel times the perspective weight */
    range face;                 /* of the corners */
    range aimed;                /* of the patch and the block beyond it */
    range needed;               /* where those two meet */
    double per_pixel;           /* the mean change along a row */
    int32_t lowest, highest;    /* the face's own texels */
    int32_t origin, first, end; /* the texel at place 0, and the places to fill */
} window_axis;

/* Faces keep their uvs small enough for this. */
static int32_t floor_of(double texel)
{
    int32_t whole = (int32_t)texel;
    return whole - (whole > texel);
}

static int32_t wrap_texel(int32_t texel, int32_t side, rst_model_wrap wrap)
{
    if (wrap == RST_MODEL_CLAMP) {
        return RST_CLAMP(texel, 0, side - 1);
    }
    return (wrap == RST_MODEL_MIRROR && texel & side ? ~texel : texel) & (side - 1);
}

static range range_of(const double values[3])
{
    return (range){RST_MIN(RST_MIN(values[0], values[1]), values[2]),
                   RST_MAX(RST_MAX(values[0], values[1]), values[2])};
}

/* Moves the corner opposite the longest edge away from it. False if all lie in one spot. */
static bool thicken(double u[3], double v[3])
{
    dvec3 longest = {0};
    int apex = 0;
    for (int i = 0; i < 3; i++) {
        dvec3 edge = {u[(i + 2) % 3] - u[(i + 1) % 3], v[(i + 2) % 3] - v[(i + 1) % 3], 0};
        if (dvec3_dot(edge, edge) > dvec3_dot(longest, longest)) {
            longest = edge;
            apex = i;
        }
    }
    double length = dvec3_length(longest);
    if (length < THINNEST_UVS) {
        return false;
    }
    int start = (apex + 1) % 3;
    double height = (longest.x * (v[apex] - v[start]) - longest.y * (u[apex] - u[start])) / length;
    if (fabs(height) < THINNEST_UVS) {
        double push = (copysign(THINNEST_UVS, height) - height) / length;
        u[apex] -= longest.y * push;
        v[apex] += longest.x * push;
    }
    return true;
}

static dvec3 reach_corner(palette_box patch, int corner)
{
    return (dvec3){corner & 1 ? patch.right - patch.left + TEXTURE_BLOCK - 1 : 0,
                   corner & 2 ? patch.bottom - patch.top - 1 : 0, 1};
}

static bool is_ahead(dvec3 weight, palette_box patch)
{
    bool ahead = true;
    for (int corner = 0; corner < 4; corner++) {
        ahead &= dvec3_dot(weight, reach_corner(patch, corner)) > 0;
    }
    return ahead;
}

static void narrow_to_patch(window_axis *axis, dvec3 weight, palette_box patch)
{
    axis->aimed = (range){INFINITY, -INFINITY};
    double texels[4];
    for (int corner = 0; corner < 4; corner++) {
        dvec3 pixel = reach_corner(patch, corner);
        double texel = texels[corner] = dvec3_dot(axis->plane, pixel) / dvec3_dot(weight, pixel);
        axis->aimed = (range){RST_MIN(axis->aimed.low, texel), RST_MAX(axis->aimed.high, texel)};
    }
    axis->per_pixel = RST_MAX(fabs(texels[1] - texels[0]), fabs(texels[3] - texels[2])) /
                      reach_corner(patch, 1).x;
    axis->needed = (range){RST_CLAMP(axis->aimed.low, axis->face.low, axis->face.high),
                           RST_CLAMP(axis->aimed.high, axis->face.low, axis->face.high)};
}

/* Sets the axes' planes and ranges, and returns the plane of the perspective weight. */
static dvec3 spread_uvs(const palette_face *face, palette_box patch, window_axis axes[2])
{
    dvec3 planes[3];
    palette_corner_planes(face, patch, planes);
    const palette_corner *c = face->corners;
    dvec3 w = {c[0].weight, c[1].weight, c[2].weight};
    bool ahead = is_ahead(palette_mix(planes, w.x, w.y, w.z), patch);
    if (!ahead) { /* The face is so nearly edge-on that the aim would cross its horizon. */
        w = (dvec3){1, 1, 1};
    }
    dvec3 weight = palette_mix(planes, w.x, w.y, w.z);
    for (window_axis *axis = axes; axis < axes + 2; axis++) {
        const double *texels = axis->corners;
        axis->plane = palette_mix(planes, texels[0] * w.x, texels[1] * w.y, texels[2] * w.z);
        narrow_to_patch(axis, weight, patch);
    }
    return weight;
}

/* The first level at which the patch needs few texels for its size; SKIN_LEVELS if none will do. */
static int choose_level(const window_axis axes[2], palette_box patch, bool whole)
{
    int32_t pixels = RST_MAX(patch.right - patch.left, patch.bottom - patch.top) + TEXTURE_BLOCK;
    double columns = axes[0].needed.high - axes[0].needed.low;
    double rows = axes[1].needed.high - axes[1].needed.low;
    /* A block that starts outside the face must start inside the window, or be clamped. */
    double lead = whole ? 0 : 2 * TEXTURE_BLOCK * axes[0].per_pixel;
    double excess = RST_MAX(RST_MAX(columns, rows) / RST_MIN(2 * pixels, WIDEST_NEED),
                            (columns + lead) / WIDEST_NEED);
    int level = 0;
    while (level < SKIN_LEVELS && !(excess <= 1 << level)) {
        level++;
    }
    return level;
}

static void shrink_axis(window_axis *axis, int level)
{
    const double scale = 1.0 / (1 << level);
    axis->plane = dvec3_scale(axis->plane, scale);
    range *ranges[3] = {&axis->face, &axis->aimed, &axis->needed};
    for (int i = 0; i < 3; i++) {
        *ranges[i] = (range){ranges[i]->low * scale, ranges[i]->high * scale};
    }
    axis->lowest = floor_of(axis->face.low);
    axis->highest = RST_MAX(-floor_of(-axis->face.high) - 1, axis->lowest);
}

/* The origin stays near the patch, because its place is rounded least there. */
static void place_window(window_axis *axis)
{
    int32_t low = floor_of(axis->needed.low);
    int32_t length = floor_of(axis->needed.high) + 1 - low;
    int32_t slack = 1 + length / 12;
    int32_t spare = (SKIN_SIDE - length) / 2;
    axis->origin = floor_of(RST_CLAMP(axis->aimed.low - slack, low - spare, low - slack));
    axis->first = low - slack - axis->origin;
    axis->end = low + length + slack - axis->origin;
}

/* Texels beyond the face's own repeat its last, so that neighbours in an atlas never show. */
static int32_t texel_at(const window_axis *axis, int32_t place, int level, rst_model_wrap wrap)
{
    return wrap_texel(RST_CLAMP(axis->origin + place, axis->lowest, axis->highest),
                      SKIN_SIDE >> level, wrap);
}

RST_INLINE uint32_t tint_texel(uint32_t texel, const uint8_t tint[4], bool cuts)
{
    uint32_t alpha = (texel >> 24) * (tint[3] + 1u) >> 8;
    uint32_t red = (texel >> 16 & 255) * (tint[0] + 1u) >> 8;
    uint32_t green = (texel >> 8 & 255) * (tint[1] + 1u) >> 8;
    uint32_t blue = (texel & 255) * (tint[2] + 1u) >> 8;
    return cuts && alpha < 128 ? 0 : 1u << 24 | red << 16 | green << 8 | blue;
}

static void reuse_window(palette_painter *painter, palette_box next)
{
    const palette_box last = painter->filled;
    for (int32_t y = last.top; y < last.bottom; y++) {
        memset(painter->window + y * SKIN_SIDE + last.left, 0,
               sizeof *painter->window * (last.right - last.left));
    }
    painter->filled = next;
}

static void fill_window(palette_painter *painter, const palette_face *face,
                        const window_axis axes[2], int level, const uint8_t tint[4])
{
    const rst_model_sampler *sampler = &face->skin->map->sampler;
    const int32_t side = SKIN_SIDE >> level;
    const uint32_t *texels = face->skin->texels + 4 * (SKIN_SIDE * SKIN_SIDE - side * side) / 3;
    const int32_t first = axes[0].first;
    const int32_t end = axes[0].end;
    const bool cuts = !face->blended;
    reuse_window(painter, (palette_box){first, axes[1].first, end, axes[1].end});
    int32_t columns[SKIN_SIDE];
    for (int32_t x = first; x < end; x++) {
        columns[x] = texel_at(&axes[0], x, level, sampler->wrap_u);
    }
    for (int32_t y = axes[1].first; y < axes[1].end; y++) {
        const uint32_t *from = texels + side * texel_at(&axes[1], y, level, sampler->wrap_v);
        uint32_t *to = painter->window + y * SKIN_SIDE;
        for (int32_t x = first; x < end; x++) {
            to[x] =
                tint ? tint_texel(from[columns[x]], tint, cuts) : 1u << 24 | from[columns[x]] >> 24;
        }
    }
}

static rst_palette_point round_point(dvec3 point, int32_t center_x, int32_t center_y)
{
    return (rst_palette_point){palette_round(point.x - center_x * point.z, POINT_LIMIT),
                               palette_round(point.y - center_y * point.z, POINT_LIMIT),
                               palette_round(point.z * PATCH_ZOOM, POINT_LIMIT)};
}

static rst_palette_point add_points(rst_palette_point a, rst_palette_point b)
{
    return (rst_palette_point){a.x + b.x, a.y + b.y, a.z + b.z};
}

/* The rasterizer crosses the three points to get the planes of u, v and w. Crossing the planes
 * gives the points back. */
static void find_points(rst_palette *palette, const window_axis axes[2], dvec3 w, palette_box patch,
                        rst_palette_mapping *mapping)
{
    dvec3 planes[3] = {[2] = w};
    for (int i = 0; i < 2; i++) {
        planes[i] = dvec3_scale(dvec3_subtract(axes[i].plane, dvec3_scale(w, axes[i].origin)),
                                1.0 / SKIN_SIDE);
    }
    double largest = 0;
    for (int i = 0; i < 12; i++) {
        double value = fabs(dvec3_dot(planes[i / 4], reach_corner(patch, i % 4)));
        largest = RST_MAX(largest, value);
    }
    dvec3 across = dvec3_cross(planes[1], w);
    dvec3 down = dvec3_cross(w, planes[0]);
    dvec3 origin = dvec3_cross(planes[0], planes[1]);
    double scale = sqrt(LARGEST_PLANE_VALUE / (largest * fabs(dvec3_dot(origin, w))));
    int32_t x = palette_round(origin.x / origin.z, FARTHEST_CENTER);
    int32_t y = palette_round(origin.y / origin.z, FARTHEST_CENTER);
    rst_palette_set_offset(palette, x, y);
    mapping->origin = round_point(dvec3_scale(origin, scale), x, y);
    mapping->row_end = add_points(mapping->origin, round_point(dvec3_scale(across, scale), x, y));
    mapping->column_end = add_points(mapping->origin, round_point(dvec3_scale(down, scale), x, y));
}

static bool shows_one_texel(const palette_face *face, const window_axis axes[2])
{
    palette_box box = palette_face_box(face);
    return (box.right - box.left <= SPECK && box.bottom - box.top <= SPECK) ||
           (floor_of(axes[0].face.low) == floor_of(axes[0].face.high) &&
            floor_of(axes[1].face.low) == floor_of(axes[1].face.high));
}

/* Three points at the origin show the window's first texel everywhere. */
static void fill_one_texel(palette_painter *painter, const palette_face *face, window_axis axes[2],
                           int level, const uint8_t tint[4])
{
    for (window_axis *axis = axes; axis < axes + 2; axis++) {
        shrink_axis(axis, level);
        axis->origin =
            floor_of((axis->corners[0] + axis->corners[1] + axis->corners[2]) / (3 << level));
        axis->first = 0;
        axis->end = 1;
    }
    fill_window(painter, face, axes, level, tint);
}

rst_palette_mapping rst_palette_map_patch(palette_painter *painter, const palette_face *face,
                                          palette_box patch, bool whole, const uint8_t tint[4])
{
    rst_palette_mapping mapping = {{painter->window, false}};
    window_axis axes[2] = {0};
    for (int i = 0; i < 3; i++) {
        axes[0].corners[i] = (double)face->corners[i].u * SKIN_SIDE;
        axes[1].corners[i] = (double)face->corners[i].v * SKIN_SIDE;
    }
    for (int i = 0; i < 2; i++) {
        axes[i].needed = axes[i].face = range_of(axes[i].corners);
    }
    if (shows_one_texel(face, axes) || !thicken(axes[0].corners, axes[1].corners)) {
        int level = choose_level(axes, patch, whole);
        fill_one_texel(painter, face, axes, RST_MIN(level, SKIN_LEVELS - 1), tint);
        return mapping;
    }
    dvec3 weight = spread_uvs(face, patch, axes);
    int level = choose_level(axes, patch, whole);
    if (level == SKIN_LEVELS) {
        fill_one_texel(painter, face, axes, SKIN_LEVELS - 1, tint);
        return mapping;
    }
    for (int i = 0; i < 2; i++) {
        shrink_axis(&axes[i], level);
        place_window(&axes[i]);
    }
    fill_window(painter, face, axes, level, tint);
    find_points(painter->palette, axes, weight, patch, &mapping);
    return mapping;
}
