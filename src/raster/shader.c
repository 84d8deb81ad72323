/* Runs a user's shader: interpolates what it asks for, and converts what it writes. */
#include "raster/interpolate.h"
#include "raster/sample_color.h"

enum {
    FIRST_VARYING = 4 /* among shader_arrays.values */
};

/* A vector of fragments in their triangles. */
typedef struct vlocation {
    vplanes planes;
    vpoint barycentrics; /* of corners 1 and 2 */
    vfloat per_total;
    tile_triangle triangles[RST_LANES];
    bool shared;
} vlocation;

RST_INLINE void store_position(raster_tile *tile, uint32_t inputs, size_t at, const vplanes *planes,
                               vpoint offset)
{
    shader_arrays *arrays = &tile->shader;
    if (inputs & RST_INPUT_POSITION) {
        store_pixel_positions(tile, vi_load(tile->fragments.pixel + at), arrays->position[0] + at,
                              arrays->position[1] + at);
        vf_store(arrays->position[2] + at, total_weight(planes, offset) / planes->area);
    }
    if (inputs & RST_INPUT_FACING) {
        vf_store(arrays->facing + at,
                 vf_select(vf_less(planes->area, vf_splat(0)), vf_splat(1), vf_splat(-1)));
    }
}

RST_INLINE void load_location_corners(vcorners *corners, const raster_tile *tile,
                                      const vlocation *location, size_t offset, size_t count)
{
    if (location->shared) {
        load_corners(corners, (lane_triangles){tile->wave, location->triangles, true}, offset,
                     count);
    } else {
        load_corners(corners, (lane_triangles){tile->wave, location->triangles, false}, offset,
                     count);
    }
}

static void find_triangles(const raster_tile *tile, vlocation *locations, size_t vector_count)
{
    for (size_t i = 0; i < vector_count; i++) {
        const int32_t *numbers = tile->fragments.triangle + i * RST_LANES;
        vlocation *location = &locations[i];
        location->shared = lanes_share_triangle(numbers);
        if (location->shared) {
            location->triangles[0] = tile->triangles[numbers[0]];
        } else {
            copy_triangles(tile, numbers, location->triangles);
        }
        RST_FORGET(location);
        vcorners corners;
        load_location_corners(&corners, tile, location, 0, 4);
        location->planes = find_planes(tile, &corners);
    }
}

static void find_barycentrics(raster_tile *tile, uint32_t inputs, vlocation *locations,
                              size_t vector_count)
{
    const bool multisampled = tile->target->samples > 1;
    for (size_t i = 0; i < vector_count; i++) {
        const vplanes *planes = &locations[i].planes;
        vpoint offset =
            find_offset(planes, vi_load(tile->fragments.pixel + i * RST_LANES), multisampled);
        vfloat per_total = 1.0f / total_weight(planes, offset);
        locations[i].per_total = per_total;
        /* In a sliver, rounding can leave the barycentrics anywhere. */
        locations[i].barycentrics =
            (vpoint){vf_clamp(dot(planes->weight_slopes[0], offset) * per_total, 0, 1),
                     vf_clamp(dot(planes->weight_slopes[1], offset) * per_total, 0, 1)};
        store_position(tile, inputs, i * RST_LANES, planes, offset);
    }
}

RST_INLINE vfloat store_value(float *array, const vlocation *location, const vcorners *corners,
                              size_t word)
{
    vfloat change = dot(corner_changes(corners, word), location->barycentrics);
    vf_store(array, corners->words[0][word] + change);
    return change;
}

/* `count` floats from `offset` on in the records, in one load of `width` words. */
RST_INLINE void interpolate_floats(raster_tile *tile, const vlocation *locations,
                                   size_t vector_count, size_t offset, size_t width, size_t count,
                                   size_t first_value, uint32_t derivatives)
{
    for (size_t i = 0; i < vector_count; i++) {
        const vlocation *location = &locations[i];
        vcorners corners;
        load_location_corners(&corners, tile, location, offset, width);
        RST_UNROLL
        for (size_t word = 0; word < width; word++) {
            if (word >= count) {
                break;
            }
            float(*arrays)[RST_MAX_FRAGMENTS] = tile->shader.values[first_value + word];
            vfloat change = store_value(arrays[0] + i * RST_LANES, location, &corners, word);
            if (derivatives >> word & 1) {
                vvarying varying = make_varying(&location->planes, &corners, word);
                vpoint gradient =
                    varying_gradient(&varying, &location->planes, change, location->per_total);
                vf_store(arrays[1] + i * RST_LANES, gradient.x);
                vf_store(arrays[2] + i * RST_LANES, gradient.y);
            }
        }
    }
}

static void interpolate_colors(raster_tile *tile, const vlocation *locations, size_t vector_count,
                               size_t which, bool flat)
{
    for (size_t i = 0; i < vector_count; i++) {
        vcorners packed;
        vcorners channels;
        load_location_corners(&packed, tile, &locations[i],
                              VERTEX_COLORS + which * sizeof(uint32_t), 1);
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            vint color = flat ? (vint)packed.words[0][0] : (vint)packed.words[k][0];
            color_to_floats(color_unpack(color), false, channels.words[k]);
        }
        RST_UNROLL
        for (size_t channel = 0; channel < 4; channel++) {
            store_value(tile->shader.colors[which][channel] + i * RST_LANES, &locations[i],
                        &channels, channel);
        }
    }
}

static void interpolate(raster_tile *tile, const raster_state *state, size_t vector_count)
{
    vlocation locations[BATCH_VECTORS];
    find_triangles(tile, locations, vector_count);
    find_barycentrics(tile, state->inputs, locations, vector_count);
    for (size_t i = 0; i < 2; i++) {
        if (state->inputs & RST_INPUT_DIFFUSE << i) {
            interpolate_colors(tile, locations, vector_count, i,
                               state->given.shade == RST_SHADE_FLAT);
        }
        if (state->inputs & RST_INPUT_UV0 << i) {
            interpolate_floats(tile, locations, vector_count, i ? VERTEX_SECOND_UV : VERTEX_UV, 2,
                               2, 2 * i, 3);
        }
    }
    for (size_t first = 0; first < state->varying_count; first += 8) {
        size_t offset = state->varying_offset + first * sizeof(float);
        size_t count = state->varying_count - first;
        if (count > 4) {
            interpolate_floats(tile, locations, vector_count, offset, 8, count,
                               FIRST_VARYING + first, state->derivatives >> first);
        } else {
            interpolate_floats(tile, locations, vector_count, offset, 4, count,
                               FIRST_VARYING + first, state->derivatives >> first);
        }
    }
}

static void point_at_inputs(const shader_arrays *arrays, const raster_state *state,
                            rst_fragments *out)
{
    if (state->inputs & RST_INPUT_POSITION) {
        out->x = arrays->position[0];
        out->y = arrays->position[1];
        out->rhw = arrays->position[2];
    }
    out->id = state->inputs & RST_INPUT_ID ? arrays->ids : NULL;
    out->facing = state->inputs & RST_INPUT_FACING ? arrays->facing : NULL;
    for (size_t i = 0; i < 4; i++) {
        out->diffuse[i] = state->inputs & RST_INPUT_DIFFUSE ? arrays->colors[0][i] : NULL;
        out->specular[i] = state->inputs & RST_INPUT_SPECULAR ? arrays->colors[1][i] : NULL;
    }
    for (size_t set = 0; set < 2; set++) {
        if (state->inputs & RST_INPUT_UV0 << set) {
            const float(*u)[RST_MAX_FRAGMENTS] = arrays->values[2 * set];
            const float(*v)[RST_MAX_FRAGMENTS] = arrays->values[2 * set + 1];
            out->uv[set] = (rst_coords){u[0], v[0], u[1], v[1], u[2], v[2]};
        }
    }
    for (size_t i = 0; i < state->varying_count; i++) {
        out->varying[i] = arrays->values[FIRST_VARYING + i][0];
        if (state->derivatives >> i & 1) {
            out->varying_dx[i] = arrays->values[FIRST_VARYING + i][1];
            out->varying_dy[i] = arrays->values[FIRST_VARYING + i][2];
        }
    }
}

void RST_KERNEL(rst_interpolate_inputs)(raster_tile *tile, const raster_state *state,
                                        rst_fragments *out)
{
    out->count = rst_round_up(tile->fragments.count, 16);
    interpolate(tile, state, out->count / RST_LANES);
    if (state->inputs & RST_INPUT_ID) {
        RST_KERNEL(rst_tile_find_ids)(tile, tile->shader.ids);
    }
    point_at_inputs(&tile->shader, state, out);
}

RST_INLINE void convert_results(raster_tile *tile, color_kind kind, bool opaque)
{
    tile_fragments *fragments = &tile->fragments;
    for (size_t at = 0; at < fragments->count; at += RST_LANES) {
        vfloat rgba[4];
        RST_UNROLL
        for (size_t i = 0; i < 4; i++) {
            rgba[i] = i == 3 && opaque ? vf_splat(1) : vf_load(tile->shader.result[i] + at);
        }
        vint words[4];
        words_from_floats(kind, rgba, words);
        RST_UNROLL
        for (size_t i = 0; i < (size_t)kind; i++) {
            vi_store(fragments->color[i] + at, words[i]);
        }
    }
}

void RST_KERNEL(rst_run_shader)(raster_tile *tile, const tile_run *run)
{
    const raster_target *target = tile->target;
    const rst_shader *shader = run->state->given.shader;
    tile_fragments *fragments = &tile->fragments;
    rst_fragments batch = {.uniforms = run->uniforms, .isa = rst_context_isa(tile->raster->ctx)};
    RST_KERNEL(rst_interpolate_inputs)(tile, run->state, &batch);
    for (int i = 0; i < 4; i++) {
        batch.color[i] = tile->shader.result[i];
    }
    for (int i = 0; target->extra_output >= 0 && i < target->desc.extra_outputs; i++) {
        batch.extra[i] = fragments->outputs[target->extra_output + i];
    }
    if (shader->discards) {
        batch.discard = memset(fragments->discard, 0, batch.count * sizeof *batch.discard);
    }
    batch.depth = shader->writes_depth ? fragments->depth : NULL;
    run->state->shade(&batch);
    if (target->color == COLOR_FLOAT) {
        convert_results(tile, COLOR_FLOAT, shader->opaque);
    } else if (target->color == COLOR_LINEAR) {
        convert_results(tile, COLOR_LINEAR, shader->opaque);
    } else {
        convert_results(tile, COLOR_BYTES, shader->opaque);
    }
}
