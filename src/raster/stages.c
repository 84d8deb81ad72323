/* The device's own shader: two texture stages, specular and fog. */
#include "raster/interpolate.h"

/* What is interpolated. Constant fields select a specialised copy of the loop. */
typedef struct stage_inputs {
    int stage_count;
    bool multisampled;
    bool specular, distance;
} stage_inputs;

typedef struct stage_values {
    sample_points points[2];
    vint specular[BATCH_VECTORS];
    vfloat distance[BATCH_VECTORS];
} stage_values;

typedef struct vcorner_colors {
    vint corners[3];
    bool constant;
} vcorner_colors;

typedef struct stage_triangles {
    vplanes planes;
    vcorner_colors diffuse, specular;
    vvarying u[2], v[2];
} stage_triangles;

RST_INLINE vcorner_colors make_colors(vfloat corners[3][4], size_t word, bool flat)
{
    vcorner_colors colors = {
        {(vint)corners[0][word], (vint)corners[1][word], (vint)corners[2][word]}};
    vint differences =
        (colors.corners[0] ^ colors.corners[1]) | (colors.corners[0] ^ colors.corners[2]);
    colors.constant = flat || vm_all(vi_equal(differences, vi_splat(0)));
    return colors;
}

RST_INLINE void load_triangles(const raster_tile *tile, lane_triangles triangles,
                               stage_inputs inputs, bool flat, stage_triangles *out)
{
    vfloat corners[3][4];
    out->planes = find_planes(tile, triangles);
    load_corners(corners, triangles, VERTEX_COLORS);
    out->diffuse = make_colors(corners, 0, flat);
    out->specular = inputs.specular ? make_colors(corners, 1, flat) : out->diffuse;
    if (inputs.stage_count > 0) {
        out->u[0] = make_varying(&out->planes, corners, 2);
        out->v[0] = make_varying(&out->planes, corners, 3);
    }
    if (inputs.stage_count > 1) {
        load_corners(corners, triangles, VERTEX_SECOND_UV);
        out->u[1] = make_varying(&out->planes, corners, 0);
        out->v[1] = make_varying(&out->planes, corners, 1);
    }
}

/* With seven fraction bits, which leaves room for the sign of a difference. */
RST_INLINE vshort mix_channels(vshort corner, vshort first, vshort second, vshort first_share,
                               vshort second_share)
{
    vshort change = vs_multiply_fraction((first - corner) * 128, first_share) +
                    vs_multiply_fraction((second - corner) * 128, second_share);
    return corner + vs_multiply_fraction(change, vs_splat(256));
}

RST_INLINE vint interpolate_color(const vcorner_colors *colors, vshares shares)
{
    if (colors->constant) {
        return colors->corners[0];
    }
    vint first = vi_clamp(vi_round(shares.first * 32768.0f), 0, INT16_MAX);
    vint second =
        vi_min(vi_max(vi_round(shares.second * 32768.0f), vi_splat(0)), INT16_MAX - first);
    vcolor a = color_unpack(colors->corners[0]);
    vcolor b = color_unpack(colors->corners[1]);
    vcolor c = color_unpack(colors->corners[2]);
    return color_pack((vcolor){
        mix_channels(a.blue_red, b.blue_red, c.blue_red, spread_low(first), spread_low(second)),
        mix_channels(a.green_alpha, b.green_alpha, c.green_alpha, spread_low(first),
                     spread_low(second))});
}

/* A stage's texture size; 0 if it has no use for a level of detail. */
typedef struct texture_size {
    float width, height;
} texture_size;

RST_INLINE void interpolate_uv(const stage_triangles *triangles, int stage, vshares shares,
                               texture_size size, sample_points *points, size_t at)
{
    vfloat du = varying_change(&triangles->u[stage], shares);
    vfloat dv = varying_change(&triangles->v[stage], shares);
    points->u[at] = triangles->u[stage].at_corner + du;
    points->v[at] = triangles->v[stage].at_corner + dv;
    if (size.width > 0) {
        vgradient u = varying_gradient(&triangles->u[stage], &triangles->planes, du,
                                       shares.per_total * size.width);
        vgradient v = varying_gradient(&triangles->v[stage], &triangles->planes, dv,
                                       shares.per_total * size.height);
        points->lod[at] = level_of_detail(u.dx, v.dx, u.dy, v.dy);
    }
}

RST_INLINE void interpolate_vector(tile_fragments *fragments, const stage_triangles *triangles,
                                   stage_inputs inputs, const texture_size sizes[2], size_t at,
                                   stage_values *out)
{
    vshares shares = find_shares(&triangles->planes, vi_load(fragments->pixel + at * RST_LANES),
                                 inputs.multisampled);
    vi_store(fragments->color[0] + at * RST_LANES, interpolate_color(&triangles->diffuse, shares));
    if (inputs.stage_count > 0) {
        interpolate_uv(triangles, 0, shares, sizes[0], &out->points[0], at);
    }
    if (inputs.stage_count > 1) {
        interpolate_uv(triangles, 1, shares, sizes[1], &out->points[1], at);
    }
    if (inputs.specular) {
        out->specular[at] = interpolate_color(&triangles->specular, shares);
    }
    if (inputs.distance) {
        out->distance[at] = find_distance(&triangles->planes, shares);
    }
}

RST_INLINE void interpolate(raster_tile *tile, const raster_state *state, stage_inputs inputs,
                            size_t vector_count, stage_values *out)
{
    tile_fragments *fragments = &tile->fragments;
    const bool flat = state->given.shade == RST_SHADE_FLAT;
    texture_size sizes[2] = {{0}};
    for (int i = 0; i < inputs.stage_count; i++) {
        const rst_stage *stage = &state->given.stages[i];
        if (sampler_uses_lod(&stage->sampler, stage->texture)) {
            sizes[i] = (texture_size){(float)stage->texture->width[0], (float)stage->texture->height[0]};
        }
    }
    for (size_t at = 0; at < vector_count;) {
        const int32_t *numbers = fragments->triangle + at * RST_LANES;
        stage_triangles triangles;
        if (!lanes_share_triangle(numbers)) {
            tile_triangle copies[RST_LANES];
            load_triangles(tile, many_triangles(tile, numbers, copies), inputs, flat, &triangles);
            interpolate_vector(fragments, &triangles, inputs, sizes, at++, out);
            continue;
        }
        load_triangles(tile, one_triangle(tile, numbers), inputs, flat, &triangles);
        vint number = vi_load(numbers);
        do {
            interpolate_vector(fragments, &triangles, inputs, sizes, at++, out);
        } while (at < vector_count &&
                 vm_all(vi_equal(vi_load(fragments->triangle + at * RST_LANES), number)));
    }
}

RST_INLINE vcolor times(vcolor a, vcolor b)
{
    return color_product(a, b, false);
}

RST_INLINE vcolor mix_by(vcolor share, vcolor chosen, vcolor rest)
{
    return color_add(times(chosen, share), times(rest, color_invert(share, false)));
}

RST_INLINE vcolor combine(rst_stage_mode mode, vcolor texel, vcolor color, vcolor factor)
{
    const vcolor half = color_gray(vs_splat(128));
    switch (mode) {
    case RST_STAGE_MODULATE:
        return times(texel, color);
    case RST_STAGE_MODULATE_2X:
    case RST_STAGE_MODULATE_4X: {
        vcolor product = times(texel, color);
        int shift = mode == RST_STAGE_MODULATE_2X ? 1 : 2;
        return color_clamp((vcolor){product.blue_red << shift, product.green_alpha << shift});
    }
    case RST_STAGE_DECAL:
        return color_with_alpha(color_clamp(mix_by(color_alpha(texel), texel, color)), color);
    case RST_STAGE_ADD:
        return color_clamp(color_add(texel, color));
    case RST_STAGE_ADD_SIGNED:
        return color_clamp(color_subtract(color_add(texel, color), half));
    case RST_STAGE_SUBTRACT:
        return color_with_alpha(color_clamp(color_subtract(texel, color)), texel);
    case RST_STAGE_ALPHA_SIGNED:
        return color_with_alpha(
            color, color_clamp(color_subtract(color_add(color_invert(texel, false), color), half)));
    case RST_STAGE_ADD_FACTOR:
        return color_clamp(
            color_with_alpha(color_add(texel, color), mix_by(factor, texel, factor)));
    case RST_STAGE_MIX_FACTOR:
        return color_with_alpha(color_clamp(mix_by(factor, texel, color)), texel);
    default:
        return texel;
    }
}

RST_INLINE void combine_all(rst_stage_mode mode, const vtexels *texels, vint *colors,
                            uint32_t factor, size_t vector_count)
{
    vcolor gray = color_gray(vs_splat((int16_t)factor));
    for (size_t i = 0; i < vector_count; i++) {
        colors[i] = color_pack(
            combine(mode, color_unpack(texels_to_bytes(texels[i])), color_unpack(colors[i]), gray));
    }
}

static void run_stage(const rst_state *state, int number, const sample_points *points, vint *colors,
                      size_t vector_count)
{
    const rst_stage *stage = &state->stages[number];
    vtexels texels[BATCH_VECTORS];
    RST_KERNEL(rst_sample_texels)(stage->texture, &stage->sampler, points, vector_count, texels);
    if (stage->mode == RST_STAGE_MODULATE) {
        combine_all(RST_STAGE_MODULATE, texels, colors, 0, vector_count);
    } else {
        combine_all(stage->mode, texels, colors, state->texture_factor, vector_count);
    }
}

static void add_specular(const vint *specular, vint *colors, size_t vector_count)
{
    for (size_t i = 0; i < vector_count; i++) {
        colors[i] = color_pack(
            color_clamp(color_add(color_unpack(colors[i]), color_unpack(specular[i] & 0xffffff))));
    }
}

/* How much of the colour is left, as a byte. */
RST_INLINE vint fog_clearness(const rst_fog *fog, const stage_values *values, size_t at)
{
    const float log2_e = 1.44269504f;
    if (fog->mode == RST_FOG_VERTEX) {
        return (vint)((vuint)values->specular[at] >> 24);
    }
    vfloat thickness = values->distance[at] * fog->density;
    vfloat clearness =
        fog->mode == RST_FOG_LINEAR
            ? (fog->end - values->distance[at]) * (1 / (fog->end - fog->start))
            : vf_exp2((fog->mode == RST_FOG_EXP ? thickness : thickness * thickness) * -log2_e);
    return vi_round(vf_clamp(clearness, 0, 1) * 255.0f);
}

static void add_fog(rst_fog fog, const stage_values *values, vint *colors, size_t vector_count)
{
    vcolor haze = color_unpack(vi_splat((int32_t)fog.color));
    for (size_t i = 0; i < vector_count; i++) {
        vcolor color = color_unpack(colors[i]);
        vcolor clearness = color_gray(spread_low(fog_clearness(&fog, values, i)));
        colors[i] =
            color_pack(color_with_alpha(color_clamp(mix_by(clearness, color, haze)), color));
    }
}

static void linearize(tile_fragments *fragments)
{
    for (size_t i = 0; i < fragments->count; i += RST_LANES) {
        vcolor wide = color_linearize(vi_load(fragments->color[0] + i));
        vi_store(fragments->color[0] + i, (vint)wide.blue_red);
        vi_store(fragments->color[1] + i, (vint)wide.green_alpha);
    }
}

static void interpolate_inputs(raster_tile *tile, const raster_state *state, stage_inputs inputs,
                               size_t vector_count, stage_values *out)
{
    bool plain = !inputs.specular && !inputs.distance;
    if (plain && inputs.stage_count == 0 && !inputs.multisampled) {
        interpolate(tile, state, (stage_inputs){0}, vector_count, out);
    } else if (plain && inputs.stage_count == 1 && !inputs.multisampled) {
        interpolate(tile, state, (stage_inputs){.stage_count = 1}, vector_count, out);
    } else {
        interpolate(tile, state, inputs, vector_count, out);
    }
}

void RST_KERNEL(rst_run_stages)(raster_tile *tile, const raster_state *state)
{
    const raster_device *raster = tile->raster;
    const rst_state *given = &state->given;
    tile_fragments *fragments = &tile->fragments;
    const size_t vector_count = (fragments->count + RST_LANES - 1) / RST_LANES;
    vint *colors = (vint *)fragments->color[0];
    stage_inputs inputs = {
        .stage_count = state->stage_count,
        .multisampled = raster->samples > 1,
        .specular = given->shade == RST_SHADE_SPECULAR || given->fog.mode == RST_FOG_VERTEX,
        .distance = given->fog.mode > RST_FOG_VERTEX || raster->distance_output >= 0,
    };
    stage_values values;
    interpolate_inputs(tile, state, inputs, vector_count, &values);
    for (int i = 0; i < state->stage_count; i++) {
        run_stage(given, i, &values.points[i], colors, vector_count);
    }
    if (given->shade == RST_SHADE_SPECULAR) {
        add_specular(values.specular, colors, vector_count);
    }
    if (given->fog.mode != RST_FOG_OFF) {
        add_fog(given->fog, &values, colors, vector_count);
    }
    if (raster->distance_output >= 0) {
        memcpy(fragments->outputs[raster->distance_output], values.distance,
               vector_count * sizeof(vfloat));
    }
    if (raster->desc.linear) {
        linearize(fragments);
    }
}
