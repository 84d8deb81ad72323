/* Interpolates for the stages, in several short loops. In one long loop each vector would wait on
 * its own chain of results, and the CPU could not look far enough ahead to overlap the next. */
#include "raster/stage_inputs.h"

typedef struct vcorner_colors {
    vint corners[3];
} vcorner_colors;

/* What a group of fragments needs beside its planes. */
typedef struct stage_planes {
    vvarying u[2], v[2];
    vcorner_colors colors[2];
} stage_planes;

typedef struct interpolation {
    stage_planes of_group[BATCH_VECTORS];
    const fragment_locations *locations;
    bool extrapolates; /* fragments may lie outside their triangles */
    bool affine;       /* every triangle has one rhw, as those that face the eye do */
    bool varies[2]; /* some triangle's corners differ in their diffuse, or their specular colour */
} interpolation;

RST_INLINE vcorner_colors take_colors(const vcorners *corners, size_t word)
{
    return (vcorner_colors){{(vint)corners->words[0][word], (vint)corners->words[1][word],
                             (vint)corners->words[2][word]}};
}

RST_INLINE vint color_differences(const vcorner_colors *colors)
{
    return (colors->corners[0] ^ colors->corners[1]) | (colors->corners[0] ^ colors->corners[2]);
}

/* Where triangles have tens of pixels, most vectors hold several of them, and each triangle turns
 * up in several vectors. It then pays to work out each one's planes once, and to gather those. */
typedef union stored_planes {
    struct {
        vplanes planes;
        vvarying u, v;
        vcorner_colors diffuse;
        vint unused;
    };
    vfloat words[STORED_WORDS];
} stored_planes;

RST_INLINE void derive_planes(const raster_tile *tile, const vcorners *corners, stored_planes *out)
{
    out->planes = find_planes(tile, corners);
    out->u = make_varying(&out->planes, corners, WORD_U);
    out->v = make_varying(&out->planes, corners, WORD_V);
    out->diffuse = take_colors(corners, WORD_DIFFUSE);
    out->unused = vi_splat(0);
}

static bool has_specular(const rst_state *state)
{
    return state->shade == RST_SHADE_SPECULAR || state->fog.mode == RST_FOG_VERTEX;
}

static bool stored_planes_serve(const raster_state *state)
{
    return !state->shade && !has_specular(&state->given) &&
           state->stage_count == (int)state->basic_stages && state->stage_count < 2;
}

void RST_KERNEL(rst_tile_store_planes)(raster_tile *tile, const raster_state *state,
                                       size_t fragments)
{
    const size_t count = tile->triangle_count;
    if (tile->has_stored_planes || count > MAX_STORED_PLANES || fragments < 6 * count ||
        !stored_planes_serve(state)) {
        return;
    }
    for (size_t i = count; i % RST_LANES != 0; i++) {
        tile->triangles[i] = tile->triangles[0];
    }
    for (size_t first = 0; first < count; first += RST_LANES) {
        vcorners corners;
        load_corners(&corners, (lane_triangles){tile->wave, &tile->triangles[first], false}, 0, 8);
        stored_planes all;
        derive_planes(tile, &corners, &all);
        RST_UNROLL
        for (size_t word = 0; word < STORED_WORDS; word += 4) {
            vf_store_records(&tile->stored_planes[first][word], sizeof tile->stored_planes[0],
                             &all.words[word]);
        }
    }
    tile->has_stored_planes = true;
}

RST_INLINE void load_stored_planes(const raster_tile *tile, const fragment_group *group,
                                   stored_planes *out)
{
    const uint32_t *numbers = (const uint32_t *)tile->fragments.triangle + group->first * RST_LANES;
    if (group->shared) {
        const float *words = tile->stored_planes[numbers[0]];
        RST_UNROLL
        for (size_t word = 0; word < STORED_WORDS / 2; word++) {
            out->words[2 * word] = (vfloat)vi_splat((int32_t)rst_float_bits(words[2 * word]));
            out->words[2 * word + 1] =
                (vfloat)vi_splat((int32_t)rst_float_bits(words[2 * word + 1]));
        }
        return;
    }
    const size_t size = sizeof tile->stored_planes[0];
    vf_load_long_records(&out->words[0],
                         (vaddresses){&tile->stored_planes[0][0], size, numbers, 1});
    vf_load_long_records(&out->words[8],
                         (vaddresses){&tile->stored_planes[0][8], size, numbers, 1});
    vf_load_records(&out->words[16], (vaddresses){&tile->stored_planes[0][16], size, numbers, 1});
}

/* Returns whether all diffuse colours are opaque white. */
RST_INLINE bool find_all_planes(const raster_tile *tile, bool are_stored, int uv_sets,
                                bool specular, fragment_locations *locations, interpolation *self)
{
    vint differences[3] = {{0}}; /* in the two colours, and in rhw */
    vint common_bits = vi_splat(-1);
    for (size_t g = 0; g < locations->group_count; g++) {
        fragment_group *group = &locations->groups[g];
        stage_planes *out = &self->of_group[g];
        vcorners corners;
        stored_planes found;
        if (are_stored) {
            load_stored_planes(tile, group, &found);
        } else {
            load_group_corners(&corners, tile, group, 0, 8);
            derive_planes(tile, &corners, &found);
        }
        group->planes = found.planes;
        out->colors[0] = found.diffuse;
        differences[0] |= color_differences(&found.diffuse);
        differences[2] |= (vint)found.planes.total_slope.x | (vint)found.planes.total_slope.y;
        common_bits &= found.diffuse.corners[0];
        if (specular) {
            out->colors[1] = take_colors(&corners, WORD_SPECULAR);
            differences[1] |= color_differences(&out->colors[1]);
        }
        if (uv_sets > 0) {
            out->u[0] = found.u;
            out->v[0] = found.v;
        }
        if (uv_sets > 1) {
            RST_FORGET(group);
            load_group_corners(&corners, tile, group, VERTEX_SECOND_UV, 2);
            out->u[1] = make_varying(&found.planes, &corners, 0);
            out->v[1] = make_varying(&found.planes, &corners, 1);
        }
    }
    self->affine = vm_all(vi_equal(differences[2] & INT32_MAX, vi_splat(0)));
    for (size_t k = 0; k < 2; k++) {
        self->varies[k] = !vm_all(vi_equal(differences[k], vi_splat(0)));
    }
    return !self->varies[0] && vm_all(vi_equal(common_bits, vi_splat(-1)));
}

/* With seven fraction bits, which leaves room for the sign of a difference. */
RST_INLINE vshort mix_channels(vshort corner, vshort first, vshort second, vshort first_weight,
                               vshort second_weight)
{
    vshort change = vs_multiply_fraction((first - corner) * 128, first_weight) +
                    vs_multiply_fraction((second - corner) * 128, second_weight);
    return corner + vs_multiply_fraction(change, vs_splat(256));
}

/* Outside a triangle, red, green and blue go on along their planes. Alpha stays as it is, between
 * the corners', on which the choice of a shading order has relied. */
static void extrapolate_colors(const interpolation *self, size_t which, vint *restrict out)
{
    const fragment_locations *locations = self->locations;
    for (size_t i = 0; i < locations->vector_count; i++) {
        const size_t group = locations->group_of[i];
        const vpoint *slopes = locations->groups[group].planes.weight_slopes;
        const vint *corners = self->of_group[group].colors[which].corners;
        vfloat first =
            vf_clamp(dot(slopes[0], locations->offsets[i]) * locations->per_total[i], -1e4f, 1e4f);
        vfloat second =
            vf_clamp(dot(slopes[1], locations->offsets[i]) * locations->per_total[i], -1e4f, 1e4f);
        vint color = (vint)((vuint)out[i] & 0xff000000u);
        RST_UNROLL
        for (int shift = 0; shift < 24; shift += 8) {
            vint a = corners[0] >> shift & 255;
            vfloat value = vf_from_int(a) + first * vf_from_int((corners[1] >> shift & 255) - a) +
                           second * vf_from_int((corners[2] >> shift & 255) - a);
            color |= vi_round(vf_clamp(value, 0, 255)) << shift;
        }
        out[i] = color;
    }
}

static void interpolate_colors(const interpolation *self, size_t which, bool flat,
                               vint *restrict out)
{
    const fragment_locations *locations = self->locations;
    const size_t count = locations->vector_count;
    if (flat || !self->varies[which]) {
        for (size_t i = 0; i < count; i++) {
            out[i] = self->of_group[locations->group_of[i]].colors[which].corners[0];
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t group = locations->group_of[i];
        const vpoint *slopes = locations->groups[group].planes.weight_slopes;
        const vint *corners = self->of_group[group].colors[which].corners;
        const vpoint offset = locations->offsets[i];
        vfloat scale = locations->per_total[i] * 32768.0f;
        vint first = vi_clamp(vi_round(dot(slopes[0], offset) * scale), 0, INT16_MAX);
        vint second = vi_max(vi_round(dot(slopes[1], offset) * scale), vi_splat(0));
        second = vi_min(second, INT16_MAX - first);
        vcolor a = color_unpack(corners[0]);
        vcolor b = color_unpack(corners[1]);
        vcolor c = color_unpack(corners[2]);
        out[i] = color_pack((vcolor){
            mix_channels(a.blue_red, b.blue_red, c.blue_red, spread_low(first), spread_low(second)),
            mix_channels(a.green_alpha, b.green_alpha, c.green_alpha, spread_low(first),
                         spread_low(second))});
    }
    if (self->extrapolates) {
        extrapolate_colors(self, which, out);
    }
}

RST_INLINE vint find_lod(const stage_planes *from, const vplanes *planes, int stage, vpoint change,
                         vfloat per_total, const float size[2])
{
    vpoint u = varying_gradient(&from->u[stage], planes, change.x, per_total * size[0]);
    vpoint v = varying_gradient(&from->v[stage], planes, change.y, per_total * size[1]);
    return level_of_detail(u.x, v.x, u.y, v.y);
}

RST_INLINE void interpolate_uv(const interpolation *self, int stage, const float *size_for_lod,
                               sample_points *restrict out)
{
    const fragment_locations *locations = self->locations;
    for (size_t i = 0; i < locations->vector_count; i++) {
        const size_t group = locations->group_of[i];
        const stage_planes *from = &self->of_group[group];
        const vpoint offset = locations->offsets[i];
        const vfloat per_total = locations->per_total[i];
        vpoint change = {dot(from->u[stage].slope, offset) * per_total,
                         dot(from->v[stage].slope, offset) * per_total};
        if (size_for_lod) {
            out->lod[i] = find_lod(from, &locations->groups[group].planes, stage, change, per_total,
                                   size_for_lod);
        }
        out->u[i] = from->u[stage].at_corner + change.x;
        out->v[i] = from->v[stage].at_corner + change.y;
    }
}

static void interpolate_points(const interpolation *self, int number, const rst_stage *stage,
                               sample_points *restrict out)
{
    const fragment_locations *locations = self->locations;
    const float size[2] = {(float)stage->texture->width[0], (float)stage->texture->height[0]};
    const bool uses_lod = sampler_uses_lod(&stage->sampler, stage->texture);
    if (uses_lod && !self->affine) {
        interpolate_uv(self, number, size, out);
        return;
    }
    interpolate_uv(self, number, NULL, out);
    if (uses_lod) { /* it is the same all over a triangle */
        vint lods[BATCH_VECTORS];
        for (size_t g = 0; g < locations->group_count; g++) {
            const vplanes *planes = &locations->groups[g].planes;
            lods[g] = find_lod(&self->of_group[g], planes, number, (vpoint){0},
                               1.0f / planes->total_at_corner, size);
        }
        for (size_t i = 0; i < locations->vector_count; i++) {
            out->lod[i] = lods[locations->group_of[i]];
        }
    }
}

void RST_KERNEL(rst_interpolate_stage_inputs)(raster_tile *tile, const raster_state *state,
                                              size_t vector_count, stage_inputs *out)
{
    const rst_state *given = &state->given;
    const bool flat = given->shade == RST_SHADE_FLAT;
    const bool specular = has_specular(given);
    const bool are_stored = tile->has_stored_planes && stored_planes_serve(state);
    const int sets = state->basic_stages > 1 ? 2 : (int)state->basic_stages;
    fragment_locations *locations = &out->locations;
    interpolation self;
    self.locations = locations;
    RST_KERNEL(rst_group_fragments)(tile, vector_count, !are_stored, locations);
    if (are_stored) {
        out->is_white = find_all_planes(tile, true, 1, false, locations, &self);
    } else if (!specular && sets == 0) {
        out->is_white = find_all_planes(tile, false, 0, false, locations, &self);
    } else if (!specular && sets == 1) {
        out->is_white = find_all_planes(tile, false, 1, false, locations, &self);
    } else {
        out->is_white = find_all_planes(tile, false, sets, specular, locations, &self);
    }
    self.extrapolates = tile->target->samples > 1 && given->flags & RST_STATE_SHADE_AT_CENTER;
    RST_KERNEL(rst_locate_fragments)(tile, state, self.affine, locations);

    for (int i = 0; i < sets; i++) {
        if (state->basic_stages >> i & 1) {
            interpolate_points(&self, i, &given->stages[i], &out->points[i]);
        }
    }
    if (!first_stage_replaces(state, out)) {
        interpolate_colors(&self, 0, flat, (vint *)tile->fragments.color[0]);
    }
    if (specular) {
        interpolate_colors(&self, 1, flat, out->specular);
    }
    for (size_t i = 0; given->fog.mode > RST_FOG_VERTEX && i < vector_count; i++) {
        out->distance[i] =
            find_distance(&locations->groups[locations->group_of[i]].planes, locations->offsets[i]);
    }
}
