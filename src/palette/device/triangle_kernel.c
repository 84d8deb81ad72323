/* Draws a triangle into a band. The exact rasterizer's set-up and edge walk decide the coverage,
 * and its integer rules the colour: lightness along one ramp of the palette, or a lit texel.
 *
 * Only the interpolation differs. The original's fixed-point gradients wrap on large faces and
 * overshoot on thin ones. Here each value is a float plane through the corners before snapping,
 * clamped to their range, because a snapped triangle covers samples that lie outside the true one.
 */
#include "palette/device/device.h"
#include "palette/scalar_setup.h"
#include "palette/spans.h"
#include "raster/color.h"

#include <math.h>

/* Keeps the far edge of a face's uvs off the next texel, which in an atlas is another face's. */
#define UV_INSET 0x1p-10f

enum {
    TYPICAL_LIGHT = 205, /* of 256 */
    LOW_RES_GROUP = 4    /* samples of a span that share a ramp, as in low-res shading */
};

/* value = at_corner + dx * x + dy * y, with x and y measured from corner 0. */
typedef struct plane {
    float at_corner, dx, dy, low, high;
} plane;

/* The gradients of the barycentric weights of corners 1 and 2. */
typedef struct gradients {
    float dx1, dy1, dx2, dy2;
    float inverse_area; /* 0 for a triangle without any */
} gradients;

typedef struct interpolants {
    float x, y; /* of corner 0, less half a sample */
    plane depth, light;

    bool has_one_color;
    uint32_t color;
    int32_t ramp;
    plane channels[4]; /* blue, green, red, alpha */

    plane rhw, u, v; /* u and v times rhw, but with the range of the quotients */
    float texel_density;
    int first_level, last_level;
} interpolants;

RST_INLINE gradients find_gradients(const palette_vertex c[3])
{
    const float x1 = c[1].x - c[0].x;
    const float y1 = c[1].y - c[0].y;
    const float x2 = c[2].x - c[0].x;
    const float y2 = c[2].y - c[0].y;
    const float area = x1 * y2 - x2 * y1;
    const float inverse = fabsf(area) > 0x1p-20f ? 1 / area : 0;
    return (gradients){y2 * inverse, -x2 * inverse, -y1 * inverse, x1 * inverse, fabsf(inverse)};
}

RST_INLINE plane make_plane(const gradients *g, float a, float b, float c)
{
    return (plane){a, (b - a) * g->dx1 + (c - a) * g->dx2, (b - a) * g->dy1 + (c - a) * g->dy2,
                   RST_MIN(RST_MIN(a, b), c), RST_MAX(RST_MAX(a, b), c)};
}

RST_INLINE vfloat unclamped_value(const plane *p, vfloat x, float y)
{
    return (p->at_corner + p->dy * y) + p->dx * x;
}

RST_INLINE vfloat value_at(const plane *p, vfloat x, float y)
{
    return vf_clamp(unclamped_value(p, x, y), p->low, p->high);
}

/* The first index of a colour's hue and saturation. A pale colour has full HSL saturation, and
 * would turn vivid as light lowers its lightness; so it is matched as it typically appears. */
RST_INLINE int32_t find_ramp(const palette_device *device, const palette_state *state,
                             uint32_t color)
{
    if (state->lit) {
        color = ((color & 0xff00ff) * TYPICAL_LIGHT >> 8 & 0xff00ff) |
                ((color & 0xff00) * TYPICAL_LIGHT >> 8 & 0xff00);
    }
    return rst_palette_match(device->palette, color) & ~127;
}

RST_INLINE void set_up_color(const palette_device *device, const palette_state *state,
                             const palette_vertex c[3], const gradients *g, interpolants *out)
{
    out->color = c[0].color;
    out->has_one_color = c[1].color == c[0].color && c[2].color == c[0].color;
    out->ramp =
        out->has_one_color && !state->level_count ? find_ramp(device, state, c[0].color) : 0;
    for (int i = 0; !out->has_one_color && i < 4; i++) {
        out->channels[i] =
            make_plane(g, (float)(c[0].color >> 8 * i & 255), (float)(c[1].color >> 8 * i & 255),
                       (float)(c[2].color >> 8 * i & 255));
    }
}

RST_INLINE plane make_uv_plane(const gradients *g, const float rhw[3], float a, float b, float c)
{
    plane p = make_plane(g, a * rhw[0], b * rhw[1], c * rhw[2]);
    p.low = RST_MIN(RST_MIN(a, b), c);
    p.high = RST_MAX(RST_MAX(RST_MAX(a, b), c) - UV_INSET, p.low);
    return p;
}

/* The texels that one sample covers are the Jacobian of the perspective mapping,
 *
 *     texture area * uv area / screen area * rhw0 * rhw1 * rhw2 / rhw^3 = texel_density * w^3
 *
 * and the mip level is half their binary logarithm, which the float's exponent gives. */
RST_INLINE vint mip_level(const palette_state *state, float texel_density, vfloat w)
{
    const vint level = (((vint)(texel_density * (w * w * w)) >> 23 & 255) - 127) >> 1;
    return vi_clamp(level, 0, state->level_count - 1);
}

RST_INLINE void set_up_texture(const palette_state *state, const palette_vertex c[3],
                               const gradients *g, interpolants *out)
{
    const float unit = 1 / c[0].rhw; /* so that the cubes stay in range at any distance */
    const float rhw[3] = {1, c[1].rhw * unit, c[2].rhw * unit};
    out->rhw = make_plane(g, rhw[0], rhw[1], rhw[2]);
    out->u = make_uv_plane(g, rhw, c[0].u, c[1].u, c[2].u);
    out->v = make_uv_plane(g, rhw, c[0].v, c[1].v, c[2].v);
    const float uv_area =
        fabsf((c[1].u - c[0].u) * (c[2].v - c[0].v) - (c[2].u - c[0].u) * (c[1].v - c[0].v));
    const float texels = (float)(state->levels[0].width * state->levels[0].height);
    out->texel_density = texels * uv_area * g->inverse_area * rhw[1] * rhw[2];
    const vfloat extremes = {out->rhw.high, out->rhw.low, 1, 1};
    const vint levels = mip_level(state, out->texel_density, 1 / extremes);
    out->first_level = levels[0];
    out->last_level = RST_MAX(levels[0], levels[1]);
}

/* The depth plane may run on a little past the corners, so that a decal of small triangles stays
 * in front of its wall; but not far, for it is as steep as the face is edge-on. */
RST_INLINE plane make_depth_plane(const palette_vertex c[3], const gradients *g, int32_t size)
{
    plane depth = make_plane(g, c[0].z, c[1].z, c[2].z);
    const float slack = 2 * (depth.high - depth.low) / (float)size;
    depth.low -= slack;
    depth.high += slack;
    return depth;
}

RST_INLINE vint texel_coordinate(vfloat uv, int32_t size, rst_address address)
{
    if (address == RST_ADDRESS_WRAP) {
        uv -= vf_floor(uv);
    } else if (address == RST_ADDRESS_MIRROR) {
        uv = vf_abs(uv - 2 * vf_floor(uv * 0.5f + 0.5f));
    }
    return vi_truncate(vf_clamp(uv * (float)size, 0, (float)(size - 1)));
}

RST_INLINE vint sample_level(const palette_state *state, const rst_texture_level *level, vfloat u,
                             vfloat v, int count)
{
    const vint column = texel_coordinate(u, level->width, state->address_u);
    const vint row = texel_coordinate(v, level->height, state->address_v);
    return vi_gather(level->texels, row * (int32_t)level->row_texels + column, count);
}

/* Here and below, only the first `count` lanes are needed. */
RST_INLINE vint sample_texture(const palette_state *state, const interpolants *in, vfloat x,
                               float y, int count)
{
    const vfloat w = 1 / value_at(&in->rhw, x, y);
    const vfloat u = vf_clamp(unclamped_value(&in->u, x, y) * w, in->u.low, in->u.high);
    const vfloat v = vf_clamp(unclamped_value(&in->v, x, y) * w, in->v.low, in->v.high);
    if (in->first_level == in->last_level) {
        return sample_level(state, &state->levels[in->first_level], u, v, count);
    }
    const vint levels = mip_level(state, in->texel_density, w);
    vint texels = vi_splat(0);
    for (int level = in->first_level; level <= in->last_level; level++) {
        const vmask wanted = vi_equal(levels, vi_splat(level));
        if (vm_any(wanted)) {
            texels =
                vi_select(wanted, sample_level(state, &state->levels[level], u, v, count), texels);
        }
    }
    return texels;
}

RST_INLINE vint vertex_colors(const interpolants *in, vfloat x, float y)
{
    if (in->has_one_color) {
        return vi_splat((int32_t)in->color);
    }
    vuint colors = {0};
    RST_UNROLL
    for (int i = 0; i < 4; i++) {
        colors |= (vuint)vi_round(value_at(&in->channels[i], x, y)) << 8 * i;
    }
    return (vint)colors;
}

/* The original's rule for a lit face: only the lightness changes, and it stays within 2..126. */
RST_INLINE vint look_up_colors(const palette_device *device, const palette_state *state,
                               const interpolants *in, vint colors, vint light, int count)
{
    vint ramp = vi_splat(in->ramp);
    for (int i = 0; !in->has_one_color && i < RST_MIN(count, RST_LANES); i += LOW_RES_GROUP) {
        ramp =
            vi_select(vm_first(i), ramp, vi_splat(find_ramp(device, state, (uint32_t)colors[i])));
    }
    const vint red = colors >> 16 & 255;
    const vint green = colors >> 8 & 255;
    const vint blue = colors & 255;
    const vint lightness = vi_max(vi_max(red, green), blue) + vi_min(vi_min(red, green), blue);
    const vint index = ramp + vi_clamp(lightness * light >> 9, 2, 126);
    return vi_gather(palette_colors(device->palette), index, count);
}

/* 0xAARRGGBB, with straight alpha. */
RST_INLINE vint shade(const palette_device *device, const palette_state *state,
                      const interpolants *in, vfloat x, float y, int count, bool textured)
{
    const vint light = vi_round(value_at(&in->light, x, y));
    vint colors = vertex_colors(in, x, y);
    vint lit;
    if (textured) {
        const vcolor texels =
            color_unpack(sample_texture(state, in, x, y, count) | (int32_t)state->ignored_texel);
        colors = color_pack(color_product(texels, color_unpack(colors), false));
        lit = light_texels((vuint)colors, 2 * (vuint)light);
    } else {
        lit = look_up_colors(device, state, in, colors, light, count);
    }
    return lit & (colors | 0xffffff);
}

RST_INLINE vmask compare(uint32_t accepts, vfloat value, vfloat stored)
{
    vmask passes = vm_from_bits(0);
    passes = accepts & ACCEPT_LESS ? vf_less(value, stored) : passes;
    passes = accepts & ACCEPT_EQUAL ? vm_or(passes, vf_equal(value, stored)) : passes;
    return accepts & ACCEPT_GREATER ? vm_or(passes, vf_less(stored, value)) : passes;
}

RST_INLINE vcolor blend_factor(rst_factor factor, vcolor source, vcolor destination)
{
    const vcolor factors[] = {
        [RST_FACTOR_ONE] = color_gray(vs_splat(255)),
        [RST_FACTOR_ZERO] = color_gray(vs_splat(0)),
        [RST_FACTOR_SOURCE_ALPHA] = color_alpha(source),
        [RST_FACTOR_INVERSE_SOURCE_ALPHA] = color_invert(color_alpha(source), false),
        [RST_FACTOR_DESTINATION_ALPHA] = color_alpha(destination),
        [RST_FACTOR_INVERSE_DESTINATION_ALPHA] = color_invert(color_alpha(destination), false),
        [RST_FACTOR_SOURCE_COLOR] = source,
        [RST_FACTOR_DESTINATION_COLOR] = destination,
        [RST_FACTOR_INVERSE_SOURCE_COLOR] = color_invert(source, false),
        [RST_FACTOR_INVERSE_DESTINATION_COLOR] = color_invert(destination, false),
    };
    return factors[factor];
}

static RST_NOINLINE vint blend(const palette_state *state, vint fragments, vint samples)
{
    const vcolor source = color_unpack(fragments);
    const vcolor destination = color_unpack(samples);
    vcolor added =
        color_product(source, blend_factor(state->source_factor, source, destination), false);
    if (state->source_factor == RST_FACTOR_SOURCE_ALPHA) {
        added = color_with_alpha(added, source);
    }
    const vcolor kept = color_product(
        destination, blend_factor(state->destination_factor, source, destination), false);
    return color_pack(color_clamp(color_add(added, kept)));
}

/* The band is this thread's and its rows are padded, so whole vectors are written back. */
RST_INLINE void draw_span(const palette_device *device, const palette_state *state,
                          const interpolants *in, const sample_band *band, int32_t row,
                          int32_t left, int32_t right, bool textured)
{
    uint32_t *colors = band->colors + (row - band->top) * band->stride;
    float *depths = band->depths + (row - band->top) * band->stride;
    const float y = (float)row - in->y;
    for (int32_t column = left; column < right; column += RST_LANES) {
        const vfloat x = vf_from_int(vi_ramp() + column) - in->x;
        const vfloat depth = value_at(&in->depth, x, y);
        const vfloat stored_depth = vf_load(depths + column);
        vmask drawn =
            vm_and(vm_first(right - column), compare(state->depth_accepts, depth, stored_depth));
        if (!vm_any(drawn)) {
            continue;
        }
        vint fragments = shade(device, state, in, x, y, right - column, textured);
        if (state->alpha_accepts != ACCEPT_ALL) {
            drawn = vm_and(drawn, compare(state->alpha_accepts,
                                          vf_from_int((vint)((vuint)fragments >> 24)),
                                          vf_splat(state->alpha_reference)));
        }
        const vint stored = vi_load(colors + column);
        fragments =
            state->blends ? blend(state, fragments, stored) : fragments | (int32_t)PALETTE_DRAWN;
        vi_store(colors + column, vi_select(drawn, fragments, stored));
        if (state->writes_depth) {
            vf_store(depths + column, vf_select(drawn, depth, stored_depth));
        }
    }
}

/* Columns count from the scissor's left edge, which clips the walk. Returns the longer side of the
 * triangle's box, or 0 if it covers nothing in the band. */
RST_INLINE int32_t set_up_coverage(const binned_triangle *triangle, rst_rect scissor,
                                   palette_band rows, uint32_t walk[WALK_FIELDS])
{
    int32_t x[3];
    int32_t y[3];
    setup_corners corners = {.fill = RST_PALETTE_FLAT};
    RST_UNROLL
    for (int k = 0; k < 3; k++) {
        corners.x[k] = (lane_set)(x[k] = palette_snap(triangle->corners[k].x) - scissor.left);
        corners.y[k] = (lane_set)(y[k] = palette_snap(triangle->corners[k].y));
    }
    if (triangle->is_square) {
        set_up_rectangle(x[0], x[1], RST_MAX(y[0], rows.top), RST_MIN(y[2], rows.bottom), walk);
        return 1;
    }
    if ((int64_t)(x[1] - x[0]) * (y[2] - y[0]) == (int64_t)(x[2] - x[0]) * (y[1] - y[0])) {
        return 0;
    }
    set_up_walk(&corners, false, scissor.bottom, rows, walk);
    return RST_MAX(RST_MAX(RST_MAX(x[0], x[1]), x[2]) - RST_MIN(RST_MIN(x[0], x[1]), x[2]),
                   RST_MAX(RST_MAX(y[0], y[1]), y[2]) - RST_MIN(RST_MIN(y[0], y[1]), y[2]));
}

RST_INLINE void draw_triangle_as(const palette_device *device, const palette_state *state,
                                 const binned_triangle *triangle, const sample_band *band,
                                 bool textured)
{
    const rst_rect scissor = state->scissor;
    const palette_band rows = {RST_MAX(band->top, scissor.top),
                               RST_MIN(band->top + BAND_ROWS, scissor.bottom)};
    uint32_t walk[WALK_FIELDS];
    const int32_t size = set_up_coverage(triangle, scissor, rows, walk);
    if (size == 0) {
        return;
    }
    const palette_vertex *c = triangle->corners;
    const gradients g = find_gradients(c);
    interpolants in;
    in.x = c[0].x - 0.5f;
    in.y = c[0].y - 0.5f;
    in.depth = make_depth_plane(c, &g, size);
    in.light = make_plane(&g, c[0].light, c[1].light, c[2].light);
    set_up_color(device, state, c, &g, &in);
    if (textured) {
        set_up_texture(state, c, &g, &in);
    }
    const palette_target region = {.width = scissor.right - scissor.left};
    for (int32_t top = (int32_t)walk[WALK_TOP]; top < (int32_t)walk[WALK_BOTTOM];
         top += RST_LANES) {
        const spans found = walk_rows(&region, walk, top);
        for (uint32_t live = vm_bits(vi_less(vi_splat(0), found.length)); live; live &= live - 1) {
            const int i = __builtin_ctz(live);
            const int32_t left = scissor.left + found.x[i];
            draw_span(device, state, &in, band, top + i, left, left + found.length[i], textured);
        }
    }
}

static void draw_triangle(const palette_device *device, const binned_triangle *triangle,
                          const sample_band *band)
{
    const palette_state *state = (const palette_state *)device->states.data + triangle->state;
    if (state->level_count) {
        draw_triangle_as(device, state, triangle, band, true);
    } else {
        draw_triangle_as(device, state, triangle, band, false);
    }
}

const palette_triangle_kernels RST_KERNEL(rst_palette_triangles) = {draw_triangle};
