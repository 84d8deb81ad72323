/* Runs a user's shader: interpolates what it asks for, and converts what it writes. */
#include "raster/interpolate.h"
#include "raster/sample_color.h"

enum {
    FIRST_VARYING = 4 /* among shader_arrays.values */
};

/* Of corners 1 and 2. In a sliver, rounding could leave them anywhere. */
static void find_barycentrics(const fragment_locations *locations, bool extrapolates,
                              vpoint *restrict out)
{
    const float least = extrapolates ? -MOST_EXTRAPOLATION : 0,
                most = extrapolates ? MOST_EXTRAPOLATION : 1;
    for (size_t i = 0; i < locations->vector_count; i++) {
        const vpoint *slopes = locations->groups[locations->group_of[i]].planes.weight_slopes;
        const vpoint offset = locations->offsets[i];
        const vfloat per_total = locations->per_total[i];
        out[i] = (vpoint){vf_clamp(dot(slopes[0], offset) * per_total, least, most),
                          vf_clamp(dot(slopes[1], offset) * per_total, least, most)};
    }
}

static void store_positions(raster_tile *tile, uint32_t inputs, const fragment_locations *locations)
{
    shader_arrays *arrays = &tile->shader;
    for (size_t i = 0; i < locations->vector_count; i++) {
        const vplanes *planes = &locations->groups[locations->group_of[i]].planes;
        const size_t at = i * RST_LANES;
        if (inputs & RST_INPUT_POSITION) {
            store_pixel_positions(tile, vi_load(tile->fragments.pixel + at),
                                  arrays->position[0] + at, arrays->position[1] + at);
            vf_store(arrays->position[2] + at,
                     total_weight(planes, locations->offsets[i]) / planes->area);
        }
        if (inputs & RST_INPUT_FACING) {
            vf_store(arrays->facing + at,
                     vf_select(vf_less(planes->area, vf_splat(0)), vf_splat(1), vf_splat(-1)));
        }
    }
}

typedef struct interpolator {
    raster_tile *tile;
    const fragment_locations *locations;
    vpoint barycentrics[BATCH_VECTORS];
    bool extrapolates;
} interpolator;

/* The first `count` of `width` words, into arrays that lie `stride` floats apart. */
RST_INLINE void store_values(const interpolator *self, const fragment_group *group,
                             const vcorners *corners, size_t width, size_t count, float *arrays,
                             size_t stride)
{
    vpoint changes[8];
    RST_UNROLL
    for (size_t word = 0; word < width; word++) {
        changes[word] = corner_changes(corners, word);
    }
    size_t i = group->first;
    const size_t end = group->end;
    do {
        const vpoint barycentrics = self->barycentrics[i];
        RST_UNROLL
        for (size_t word = 0; word < width; word++) {
            if (word < count) {
                vf_store(arrays + word * stride + i * RST_LANES,
                         corners->words[0][word] + dot(changes[word], barycentrics));
            }
        }
    } while (++i < end);
}

RST_INLINE void store_gradients(const interpolator *self, const fragment_group *group,
                                const vcorners *corners, size_t word,
                                float arrays[3][RST_MAX_FRAGMENTS])
{
    const vplanes planes = group->planes;
    const vvarying varying = make_varying(&planes, corners, word);
    const vpoint changes = corner_changes(corners, word);
    size_t i = group->first;
    const size_t end = group->end;
    do {
        const vpoint gradient =
            varying_gradient(&varying, planes.total_slope, dot(changes, self->barycentrics[i]),
                             self->locations->per_total[i]);
        vf_store(arrays[1] + i * RST_LANES, gradient.x);
        vf_store(arrays[2] + i * RST_LANES, gradient.y);
    } while (++i < end);
}

/* `count` floats from `offset` on in the records, in one load of `width` words. */
RST_INLINE void interpolate_floats(const interpolator *self, size_t offset, size_t width,
                                   size_t count, size_t first_value, uint32_t derivatives)
{
    const fragment_locations *locations = self->locations;
    float(*arrays)[3][RST_MAX_FRAGMENTS] = self->tile->shader.values + first_value;
    for (size_t g = 0; g < locations->group_count; g++) {
        const fragment_group *group = &locations->groups[g];
        vcorners corners;
        load_group_corners(&corners, self->tile, group, offset, width);
        store_values(self, group, &corners, width, count, (float *)arrays, 3 * RST_MAX_FRAGMENTS);
        RST_UNROLL
        for (size_t word = 0; word < width; word++) {
            if (word < count && derivatives >> word & 1) {
                store_gradients(self, group, &corners, word, arrays[word]);
            }
        }
    }
}

static void interpolate_colors(const interpolator *self, size_t which, bool flat)
{
    for (size_t g = 0; g < self->locations->group_count; g++) {
        const fragment_group *group = &self->locations->groups[g];
        vcorners packed;
        vcorners channels;
        load_group_corners(&packed, self->tile, group, VERTEX_COLORS + which * sizeof(uint32_t), 1);
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            vint color = flat ? (vint)packed.words[0][0] : (vint)packed.words[k][0];
            color_to_floats(color_unpack(color), false, channels.words[k]);
        }
        store_values(self, group, &channels, 4, 4, (float *)self->tile->shader.colors[which],
                     RST_MAX_FRAGMENTS);
    }
    for (size_t i = 0; self->extrapolates && i < 4 * self->locations->vector_count; i++) {
        float *values = self->tile->shader.colors[which][i % 4] + i / 4 * RST_LANES;
        vf_store(values, vf_clamp(vf_load(values), 0, 1));
    }
}

static void interpolate(raster_tile *tile, const raster_state *state,
                        const fragment_locations *locations)
{
    enum {
        WIDTH = RST_LANES == 16 ? 8 : 4 /* as many floats as the registers hold */
    };
    interpolator self;
    self.tile = tile;
    self.locations = locations;
    self.extrapolates = extrapolates(tile, state);
    find_barycentrics(locations, self.extrapolates, self.barycentrics);
    if (state->inputs & (RST_INPUT_POSITION | RST_INPUT_FACING)) {
        store_positions(tile, state->inputs, locations);
    }
    for (size_t i = 0; i < 2; i++) {
        if (state->inputs & RST_INPUT_DIFFUSE << i) {
            interpolate_colors(&self, i, state->given.shade == RST_SHADE_FLAT);
        }
        if (state->inputs & RST_INPUT_UV0 << i) {
            interpolate_floats(&self, i ? VERTEX_SECOND_UV : VERTEX_UV, 2, 2, 2 * i, 3);
        }
    }
    for (size_t first = 0; first < state->varying_count; first += WIDTH) {
        const size_t offset = state->varying_offset + first * sizeof(float);
        const size_t count = state->varying_count - first;
        const uint32_t derivatives = state->derivatives >> first;
        if (WIDTH > 4 && count > 4) {
            interpolate_floats(&self, offset, 8, count, FIRST_VARYING + first, derivatives);
        } else {
            interpolate_floats(&self, offset, 4, count, FIRST_VARYING + first, derivatives);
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
                                        size_t vector_count, rst_fragments *out)
{
    fragment_locations locations;
    RST_KERNEL(rst_locate_fragments)(tile, state, vector_count, &locations);
    out->count = vector_count * RST_LANES;
    interpolate(tile, state, &locations);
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
    const size_t vector_count = rst_round_up(fragments->count, 16) / RST_LANES;
    RST_KERNEL(rst_interpolate_inputs)(tile, run->state, vector_count, &batch);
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
