/* Runs a user's shader: interpolates what it asks for, and converts what it writes. */
#include "raster/interpolate.h"

enum {
    FIRST_VARYING = 4 /* among shader_arrays.values */
};

RST_INLINE void store_value(float arrays[3][RST_MAX_FRAGMENTS], size_t at, const vplanes *planes,
                            vshares shares, vfloat corners[3][4], size_t word, bool derivatives)
{
    vvarying varying = make_varying(planes, corners, word);
    vfloat change = varying_change(&varying, shares);
    vf_store(arrays[0] + at, varying.at_corner + change);
    if (derivatives) {
        vgradient gradient = varying_gradient(&varying, planes, change, shares.per_total);
        vf_store(arrays[1] + at, gradient.dx);
        vf_store(arrays[2] + at, gradient.dy);
    }
}

RST_INLINE void store_color(float arrays[4][RST_MAX_FRAGMENTS], size_t at, const vplanes *planes,
                            vshares shares, vfloat corners[3][4], size_t word, bool flat)
{
    vfloat channels[3][4];
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        color_to_floats(color_unpack((vint)corners[flat ? 0 : k][word]), false, channels[k]);
    }
    RST_UNROLL
    for (size_t i = 0; i < 4; i++) {
        vvarying varying = make_varying(planes, channels, i);
        vf_store(arrays[i] + at, varying.at_corner + varying_change(&varying, shares));
    }
}

RST_INLINE void store_position(raster_tile *tile, uint32_t inputs, size_t at, const vplanes *planes,
                               vshares shares)
{
    shader_arrays *arrays = &tile->shader;
    if (inputs & RST_INPUT_POSITION) {
        vint pixels = vi_load(tile->fragments.pixel + at);
        vf_store(arrays->position[0] + at, pixel_x(pixels) + (float)tile->left);
        vf_store(arrays->position[1] + at, pixel_y(pixels) + (float)tile->top);
        vf_store(arrays->position[2] + at, shares.total / planes->area);
    }
    if (inputs & RST_INPUT_FACING) {
        vf_store(arrays->facing + at,
                 vf_select(vf_less(planes->area, vf_splat(0)), vf_splat(1), vf_splat(-1)));
    }
    if (tile->raster->distance_output >= 0) {
        vf_store(tile->fragments.outputs[tile->raster->distance_output] + at,
                 find_distance(planes, shares));
    }
}

RST_INLINE void interpolate_vector(raster_tile *tile, const raster_state *state,
                                   lane_triangles triangles, size_t at)
{
    const uint32_t inputs = state->given.shader->inputs;
    const uint32_t derivatives = state->given.shader->derivatives;
    const bool flat = state->given.shade == RST_SHADE_FLAT;
    shader_arrays *arrays = &tile->shader;
    vplanes planes = find_planes(tile, triangles);
    vshares shares =
        find_shares(&planes, vi_load(tile->fragments.pixel + at), tile->raster->samples > 1);
    /* In a sliver, rounding can leave the shares anywhere. */
    shares.first = vf_clamp(shares.first, 0, 1);
    shares.second = vf_clamp(shares.second, 0, 1);
    store_position(tile, inputs, at, &planes, shares);

    vfloat corners[3][4];
    if (inputs & (RST_INPUT_DIFFUSE | RST_INPUT_SPECULAR | RST_INPUT_UV0)) {
        load_corners(corners, triangles, VERTEX_COLORS);
        if (inputs & RST_INPUT_DIFFUSE) {
            store_color(arrays->colors[0], at, &planes, shares, corners, 0, flat);
        }
        if (inputs & RST_INPUT_SPECULAR) {
            store_color(arrays->colors[1], at, &planes, shares, corners, 1, flat);
        }
        if (inputs & RST_INPUT_UV0) {
            store_value(arrays->values[0], at, &planes, shares, corners, 2, true);
            store_value(arrays->values[1], at, &planes, shares, corners, 3, true);
        }
    }
    if (inputs & RST_INPUT_UV1) {
        load_corners(corners, triangles, VERTEX_SECOND_UV);
        store_value(arrays->values[2], at, &planes, shares, corners, 0, true);
        store_value(arrays->values[3], at, &planes, shares, corners, 1, true);
    }
    for (size_t first = 0; first < state->varying_count; first += 4) {
        load_corners(corners, triangles, state->varying_offset + first * sizeof(float));
        RST_UNROLL
        for (size_t i = 0; i < 4; i++) {
            if (first + i < state->varying_count) {
                store_value(arrays->values[FIRST_VARYING + first + i], at, &planes, shares, corners,
                            i, derivatives >> (first + i) & 1);
            }
        }
    }
}

static void point_at_inputs(const shader_arrays *arrays, const rst_shader *shader,
                            rst_fragments *out)
{
    if (shader->inputs & RST_INPUT_POSITION) {
        out->x = arrays->position[0];
        out->y = arrays->position[1];
        out->rhw = arrays->position[2];
    }
    out->facing = shader->inputs & RST_INPUT_FACING ? arrays->facing : NULL;
    for (size_t i = 0; i < 4; i++) {
        out->diffuse[i] = shader->inputs & RST_INPUT_DIFFUSE ? arrays->colors[0][i] : NULL;
        out->specular[i] = shader->inputs & RST_INPUT_SPECULAR ? arrays->colors[1][i] : NULL;
    }
    for (size_t set = 0; set < 2; set++) {
        if (shader->inputs & RST_INPUT_UV0 << set) {
            const float(*u)[RST_MAX_FRAGMENTS] = arrays->values[2 * set];
            const float(*v)[RST_MAX_FRAGMENTS] = arrays->values[2 * set + 1];
            out->uv[set] = (rst_coords){u[0], v[0], u[1], v[1], u[2], v[2]};
        }
    }
    for (int i = 0; i < shader->varyings; i++) {
        out->varying[i] = arrays->values[FIRST_VARYING + i][0];
        if (shader->derivatives >> i & 1) {
            out->varying_dx[i] = arrays->values[FIRST_VARYING + i][1];
            out->varying_dy[i] = arrays->values[FIRST_VARYING + i][2];
        }
    }
}

static void convert_results(raster_tile *tile, bool opaque)
{
    tile_fragments *fragments = &tile->fragments;
    const bool wide = tile->raster->desc.linear;
    for (size_t at = 0; at < fragments->count; at += RST_LANES) {
        vfloat rgba[4];
        RST_UNROLL
        for (size_t i = 0; i < 4; i++) {
            rgba[i] = i == 3 && opaque ? vf_splat(1) : vf_load(tile->shader.result[i] + at);
        }
        vcolor color = color_from_floats(rgba, wide);
        vi_store(fragments->color[0] + at, wide ? (vint)color.blue_red : color_pack(color));
        vi_store(fragments->color[1] + at, (vint)color.green_alpha);
    }
}

void RST_KERNEL(rst_run_shader)(raster_tile *tile, const raster_state *state)
{
    const raster_device *raster = tile->raster;
    const rst_shader *shader = state->given.shader;
    tile_fragments *fragments = &tile->fragments;
    rst_fragments batch = {.count = rst_round_up(fragments->count, 16),
                           .uniforms = state->given.uniforms,
                           .isa = rst_context_isa(raster->ctx)};
    for (size_t at = 0; at < batch.count; at += RST_LANES) {
        const int32_t *numbers = fragments->triangle + at;
        tile_triangle copies[RST_LANES];
        if (lanes_share_triangle(numbers)) {
            interpolate_vector(tile, state, one_triangle(tile, numbers), at);
        } else {
            interpolate_vector(tile, state, many_triangles(tile, numbers, copies), at);
        }
    }
    point_at_inputs(&tile->shader, shader, &batch);
    for (int i = 0; i < 4; i++) {
        batch.color[i] = tile->shader.result[i];
    }
    for (int i = 0; raster->extra_output >= 0 && i < RST_EXTRA_OUTPUTS; i++) {
        batch.extra[i] = fragments->outputs[raster->extra_output + i];
    }
    if (shader->discards) {
        batch.discard = memset(fragments->discard, 0, batch.count * sizeof *batch.discard);
    }
    state->shade(&batch);
    convert_results(tile, shader->opaque);
}
