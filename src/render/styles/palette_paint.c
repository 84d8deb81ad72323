/* Draws faces a patch at a time, and lays the patches into a band. */
#include "render/styles/palette_style.h"

#include <stdlib.h>

#define TYPICAL_LIGHT 0.8 /* a light colour's saturation is matched at this level */

enum {
    LARGEST_WHOLE_FACE = 128, /* across a larger one, the rounding of the gradients would show */
    COLOR_PATCH = 4,          /* a patch has one hue, so faces of several get small ones */
    COLOR_STEP = 24,          /* the difference in a channel that makes them several */
    SHORT_EDGE = 10,          /* up to this length, an edge strays too little to matter */
    COVER_SIDE = 256,
    EDGE_SLACK = 4, /* pixels by which the rasterizer's edges may stray */
    FULL_LIGHT = 128,
    SOLID_ALPHA = 252,
    SHADE_LIMIT = 1 << 14
};

/* What a patch is drawn with. */
typedef struct stroke {
    palette_box patch;
    bool whole; /* the face itself is drawn, not a larger triangle cut to its shape */
    bool several_hues, steep;
    rst_palette_triangle outline, filling;
    uint8_t color[4];
} stroke;

static bool has_several_hues(const palette_face *face)
{
    int widest = 0;
    for (int i = 0; i < 3; i++) {
        const uint8_t *a = face->corners[i].color;
        const uint8_t *b = face->corners[(i + 1) % 3].color;
        if (memcmp(a, b, 4) != 0) {
            for (int channel = 0; channel < 3; channel++) {
                int change = a[channel] - palette_brightest(a) - b[channel] + palette_brightest(b);
                widest = RST_MAX(widest, abs(change));
            }
            widest = RST_MAX(widest, abs(a[3] - b[3]));
        }
    }
    return widest > COLOR_STEP;
}

static void mix_colors(const palette_face *face, dvec3 weights, uint8_t out[4])
{
    const palette_corner *c = face->corners;
    for (int i = 0; i < 4; i++) {
        dvec3 channel = {c[0].color[i], c[1].color[i], c[2].color[i]};
        out[i] = (uint8_t)palette_round(dvec3_dot(weights, channel), 255);
    }
}

static bool is_evenly_lit(const palette_face *face)
{
    const palette_corner *c = face->corners;
    return c[0].shade == c[1].shade && c[0].shade == c[2].shade;
}

/* Whether the rasterizer could reach a shade below 0 or above 1, which would show as a speck of
 * another colour. Long edges stray, and the light of a texture is taken up to a block away. */
static bool is_steep(const palette_face *face, palette_box box, int32_t size, bool several_hues)
{
    const palette_corner *c = face->corners;
    const double low = RST_MIN(RST_MIN(c[0].shade, c[1].shade), c[2].shade);
    const double high = RST_MAX(RST_MAX(c[0].shade, c[1].shade), c[2].shade);
    if (is_evenly_lit(face) || (size <= SHORT_EDGE && !several_hues)) {
        return false;
    }
    dvec3 planes[3];
    palette_corner_planes(face, box, planes);
    const dvec3 shade = palette_mix(planes, c[0].shade, c[1].shade, c[2].shade);
    const bool covered = several_hues || size > LARGEST_WHOLE_FACE;
    const double stray =
        fabs(shade.x) * (size * 0x1p-14 + (face->textured && covered ? TEXTURE_BLOCK : 0));
    return low - stray < -0x1p-8 || high + stray > 1 + 0x1p-8 ||
           (covered && fabs(shade.x) + fabs(shade.y) > 0.25);
}

/* Tilts a plane less, around its value at `middle`, until all of the patch is between 0 and 1. */
static dvec3 calm_shades(dvec3 shade, dvec3 middle, double at_middle)
{
    double swing = fabs(shade.x) * middle.x + fabs(shade.y) * middle.y;
    double room = RST_MIN(at_middle, 1 - at_middle);
    double scale = swing > room ? room / swing : 1;
    double dx = middle.x > 0 ? shade.x * scale : 0;
    double dy = middle.y > 0 ? shade.y * scale : 0;
    return (dvec3){dx, dy, at_middle - dx * middle.x - dy * middle.y};
}

/* Fills a triangle that covers the patch, with the face's shades carried on to its corners. */
static void cover_patch(const palette_face *face, stroke *s, double shades[3])
{
    static const rst_palette_triangle cover = {{-1, COVER_SIDE - 1, -1}, {0, 0, COVER_SIDE}};
    const palette_corner *c = face->corners;
    const dvec3 middle = {(s->patch.right - s->patch.left - 1) / 2.0,
                          (s->patch.bottom - s->patch.top - 1) / 2.0, 1};
    dvec3 planes[3];
    palette_corner_planes(face, s->patch, planes);
    dvec3 weights = {palette_saturate(dvec3_dot(planes[0], middle)),
                     palette_saturate(dvec3_dot(planes[1], middle)),
                     palette_saturate(dvec3_dot(planes[2], middle))};
    weights = dvec3_scale(weights, 1 / (weights.x + weights.y + weights.z));
    dvec3 shade = palette_mix(planes, c[0].shade, c[1].shade, c[2].shade);
    if (s->steep) {
        shade = calm_shades(
            shade, middle,
            palette_saturate(dvec3_dot(weights, (dvec3){c[0].shade, c[1].shade, c[2].shade})));
    }
    s->filling = cover;
    for (int i = 0; i < 3; i++) {
        shades[i] = dvec3_dot(shade, (dvec3){cover.x[i] - 1, cover.y[i], 1});
    }
    if (s->several_hues) {
        mix_colors(face, weights, s->color);
    }
}

/* Chooses the triangle to fill, and gives the shades of its corners. */
static void shape_stroke(const palette_face *face, stroke *s, double shades[3])
{
    s->outline = (rst_palette_triangle){.fill = RST_PALETTE_FLAT_RGB};
    for (int i = 0; i < 3; i++) {
        s->outline.x[i] = face->corners[i].x - s->patch.left;
        s->outline.y[i] = face->corners[i].y - s->patch.top;
        shades[i] = face->corners[i].shade;
    }
    s->filling = s->outline;
    if (!s->whole) {
        cover_patch(face, s, shades);
    }
}

static void scale_color(const uint8_t color[4], double factor, uint8_t out[4])
{
    for (int i = 0; i < 3; i++) {
        out[i] = (uint8_t)palette_round(color[i] * factor, 255);
    }
    out[3] = color[3];
}

/* Shades of 0 and 1 become `darkest` and `darkest + range`. */
static void set_shades(stroke *s, const double shades[3], int32_t darkest, double range)
{
    for (int i = 0; i < 3; i++) {
        s->filling.shade[i] = darkest + palette_round(shades[i] * range, SHADE_LIMIT);
    }
}

/* The buffer is as wide as the patch, so that its pixels lie end to end. */
static void aim_at(const palette_painter *painter, uint32_t *pixels, palette_box patch)
{
    int32_t width = patch.right - patch.left;
    int32_t height = patch.bottom - patch.top;
    memset(pixels, 0, sizeof *pixels * width * height);
    rst_palette_set_buffer(painter->palette, pixels, width, height);
}

/* Lighting walks along one ramp of the palette. Its ends are left out, where rounding could step
 * onto the next ramp. */
static void fill_with_indices(palette_painter *painter, const palette_face *face, stroke *s,
                              const double shades[3])
{
    uint8_t typical[4];
    scale_color(s->color, face->skin->material->unlit ? 1 : TYPICAL_LIGHT, typical);
    int32_t ramp = rst_palette_match(painter->palette, palette_pack(typical)) & ~127;
    int brightest = palette_brightest(s->color);
    int dullest = RST_MIN(RST_MIN(s->color[0], s->color[1]), s->color[2]);
    set_shades(s, shades, ramp + 2, brightest ? 61.5 * (brightest + dullest) / brightest : 123);
    s->filling.fill = RST_PALETTE_GOURAUD;
    aim_at(painter, painter->drawn, s->patch);
    rst_palette_draw_triangle(painter->palette, &s->filling);
}

/* On a sliver, rounding can aim a pixel outside the window's filled part, and leave a hole. */
static void undercoat(const palette_painter *painter, const palette_face *face,
                      rst_palette_triangle triangle)
{
    const palette_box filled = painter->filled;
    const palette_corner *c = face->corners;
    uint32_t texel = painter->window[(filled.top + filled.bottom) / 2 * SKIN_SIDE +
                                     (filled.left + filled.right) / 2];
    if (texel && filled.right - filled.left > 1) {
        triangle.fill = RST_PALETTE_FLAT_RGB;
        triangle.shade[0] =
            (int32_t)palette_fade(texel, (uint32_t)(85 * (c[0].shade + c[1].shade + c[2].shade)));
        rst_palette_draw_triangle(painter->palette, &triangle);
    }
}

static void fill_with_texture(palette_painter *painter, const palette_face *face, stroke *s,
                              uint32_t *pixels, const uint8_t tint[4])
{
    aim_at(painter, pixels, s->patch);
    const rst_palette_mapping mapping =
        rst_palette_map_patch(painter, face, s->patch, s->whole, tint);
    if (tint && !face->skin->has_alpha) {
        undercoat(painter, face, s->filling);
    }
    rst_palette_triangle triangle = s->filling;
    triangle.fill = RST_PALETTE_TEXTURED;
    triangle.mapping = &mapping;
    rst_palette_draw_triangle(painter->palette, &triangle);
}

/* The nearness of a patch's pixels. Rounded corners let a face cover pixels that are not in it,
 * where the plane of a steep one could be anywhere; hence the limits. */
typedef struct depth_plane {
    float corner, dx, dy, low, high;
} depth_plane;

static depth_plane depth_of(const palette_face *face, palette_box patch)
{
    const palette_corner *c = face->corners;
    float low = RST_MIN(RST_MIN(c[0].nearness, c[1].nearness), c[2].nearness);
    float high = RST_MAX(RST_MAX(c[0].nearness, c[1].nearness), c[2].nearness);
    palette_box box = palette_face_box(face);
    float slack = 2 * (high - low) / (float)RST_MAX(box.right - box.left, box.bottom - box.top);
    double corner = face->nearness + (double)face->nearness_dx * (patch.left - c[0].x) +
                    (double)face->nearness_dy * (patch.top - c[0].y);
    return (depth_plane){(float)corner, face->nearness_dx, face->nearness_dy, low - slack,
                         high + slack};
}

RST_INLINE float nearness_at(depth_plane plane, int32_t x, int32_t y)
{
    float nearness = plane.corner + plane.dy * (float)y + plane.dx * (float)x;
    nearness = RST_MAX(nearness, plane.low);
    return RST_MIN(nearness, plane.high);
}

static int32_t band_offset(const palette_painter *painter, palette_box patch, int32_t y)
{
    return (patch.top + y - painter->top) * painter->width + patch.left;
}

static bool is_hidden(const palette_painter *painter, palette_box patch, depth_plane plane)
{
    int shows = 0;
    for (int32_t y = 0; y < patch.bottom - patch.top && !shows; y++) {
        const float *stored = painter->nearness + band_offset(painter, patch, y);
        for (int32_t x = 0; x < patch.right - patch.left; x++) {
            shows |= nearness_at(plane, x, y) >= stored[x];
        }
    }
    return !shows;
}

/* Without branches, so that compilers vectorise it. */
static void lay_opaque_row(uint32_t *restrict colors, float *restrict stored, const uint32_t *drawn,
                           const uint32_t *covered, int32_t width, depth_plane plane, int32_t y)
{
    for (int32_t x = 0; x < width; x++) {
        float nearness = nearness_at(plane, x, y);
        uint32_t wins = (uint32_t)((int32_t)(drawn[x] & covered[x]) >> 31) &
                        (0 - (uint32_t)(nearness >= stored[x]));
        colors[x] = (drawn[x] & wins) | (colors[x] & ~wins);
        stored[x] =
            rst_bits_float((rst_float_bits(nearness) & wins) | (rst_float_bits(stored[x]) & ~wins));
    }
}

static void lay_patch(palette_painter *painter, const palette_face *face, const stroke *s,
                      depth_plane plane, bool has_alphas)
{
    const int32_t width = s->patch.right - s->patch.left;
    for (int32_t y = 0; y < s->patch.bottom - s->patch.top; y++) {
        const int32_t start = band_offset(painter, s->patch, y);
        uint32_t *colors = painter->colors + start;
        float *stored = painter->nearness + start;
        const uint32_t *drawn = painter->drawn + y * width;
        const uint32_t *covered = s->whole ? drawn : painter->covered + y * width;
        if (!face->blended) {
            lay_opaque_row(colors, stored, drawn, covered, width, plane, y);
            continue;
        }
        for (int32_t x = 0; x < width; x++) {
            float nearness = nearness_at(plane, x, y);
            if (drawn[x] && covered[x] && nearness >= stored[x]) {
                uint32_t alpha = (has_alphas ? painter->alphas[y * width + x] & 255 : 255) *
                                     (s->color[3] + 1u) >>
                                 8;
                colors[x] = palette_fade(drawn[x], alpha) + palette_fade(colors[x], 255 - alpha);
                stored[x] = alpha >= SOLID_ALPHA ? nearness : stored[x];
            }
        }
    }
}

static void paint_patch(palette_painter *painter, const palette_face *face, stroke *s)
{
    const depth_plane plane = depth_of(face, s->patch);
    if (is_hidden(painter, s->patch, plane)) {
        return;
    }
    double shades[3];
    shape_stroke(face, s, shades);
    if (!face->blended && !face->textured && s->color[3] < 128) {
        return;
    }
    if (!s->whole) {
        aim_at(painter, painter->covered, s->patch);
        rst_palette_draw_triangle(painter->palette, &s->outline);
    }
    const bool has_alphas = face->blended && face->textured && face->skin->has_alpha;
    if (has_alphas) { /* The rasterizer blends no textures, so their alpha is drawn apart. */
        set_shades(s, shades, FULL_LIGHT, 0);
        fill_with_texture(painter, face, s, painter->alphas, NULL);
    }
    if (face->textured) {
        uint8_t tint[4];
        scale_color(s->color, 255.0 / RST_MAX(palette_brightest(s->color), 1), tint);
        set_shades(s, shades, 1, FULL_LIGHT - 2);
        fill_with_texture(painter, face, s, painter->drawn, tint);
    } else {
        fill_with_indices(painter, face, s, shades);
    }
    lay_patch(painter, face, s, plane, has_alphas);
}

/* Narrows a box to the columns that the face reaches in its rows. */
static palette_box trim_columns(const palette_face *face, palette_box box)
{
    double left = box.right;
    double right = box.left;
    for (int i = 0; i < 3; i++) {
        const palette_corner *a = &face->corners[i];
        const palette_corner *b = &face->corners[(i + 1) % 3];
        if (a->y == b->y || RST_MAX(a->y, b->y) < box.top || RST_MIN(a->y, b->y) > box.bottom) {
            continue;
        }
        double slope = (double)(b->x - a->x) / (b->y - a->y);
        double from = a->x + slope * (RST_CLAMP(a->y, box.top, box.bottom) - a->y);
        double to = a->x + slope * (RST_CLAMP(b->y, box.top, box.bottom) - a->y);
        left = RST_MIN(left, RST_MIN(from, to));
        right = RST_MAX(right, RST_MAX(from, to));
    }
    box.left = RST_MAX(box.left, (int32_t)left - EDGE_SLACK);
    box.right = RST_MIN(box.right, (int32_t)right + EDGE_SLACK);
    return box;
}

void rst_palette_paint_face(palette_painter *painter, const palette_face *face)
{
    const palette_box bounds = palette_face_box(face);
    const int32_t size = RST_MAX(bounds.right - bounds.left, bounds.bottom - bounds.top);
    const bool several_hues = size > COLOR_PATCH && has_several_hues(face);
    palette_box box = {RST_MAX(bounds.left, 0), RST_MAX(bounds.top, painter->top),
                       RST_MIN(bounds.right, painter->width),
                       RST_MIN(bounds.bottom, painter->top + BAND_ROWS)};
    if (size > BAND_ROWS) {
        box = trim_columns(face, box);
    }
    const int32_t fine = several_hues ? RST_CLAMP(size / 64, COLOR_PATCH, BAND_ROWS) : 0;
    const int32_t width = fine ? fine : PATCH_WIDTH;
    const int32_t height = fine ? fine : BAND_ROWS;
    stroke s = {.several_hues = several_hues, .steep = is_steep(face, bounds, size, several_hues)};
    s.whole = !s.several_hues && !s.steep && (size <= LARGEST_WHOLE_FACE || is_evenly_lit(face));
    mix_colors(face, (dvec3){1 / 3.0, 1 / 3.0, 1 / 3.0}, s.color);
    for (int32_t top = box.top; top < box.bottom; top += height) {
        for (int32_t left = box.left; left < box.right; left += width) {
            s.patch = (palette_box){left, top, RST_MIN(left + width, box.right),
                                    RST_MIN(top + height, box.bottom)};
            paint_patch(painter, face, &s);
        }
    }
}
