/* Interpolates for the stages, in several short loops. In one long loop each vector would wait on
 * its own chain of results, and the CPU could not look far enough ahead to overlap the next. */
#include "raster/stage_inputs.h"

#include "raster/interpolate.h"

typedef struct vcorner_colors {
    vint corners[3];
} vcorner_colors;

/* Neighbouring vectors of fragments share these when they lie in one triangle. */
typedef struct stage_planes {
    vplanes planes;
    vvarying u[2], v[2];
    vcorner_colors colors[2];
} stage_planes;

typedef struct vfragment_position {
    vpoint offset;
    vfloat per_total;
} vfragment_position;

typedef struct interpolation {
    stage_planes distinct[BATCH_VECTORS];
    vfragment_position positions[BATCH_VECTORS];
    const stage_planes *planes[BATCH_VECTORS];
    size_t vector_count, distinct_count;
    bool affine;    /* every triangle has one rhw, as those that face the eye do */
    bool varies[2]; /* some triangle's corners differ in their diffuse, or their specular colour */
} interpolation;

/* Returns the bits in which the corners differ. */
RST_INLINE vint take_colors(vcorner_colors *colors, const vcorners *corners, size_t word)
{
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        colors->corners[k] = (vint)corners->words[k][word];
    }
    return (colors->corners[0] ^ colors->corners[1]) | (colors->corners[0] ^ colors->corners[2]);
}

RST_INLINE void find_stage_planes(const raster_tile *tile, lane_triangles triangles,
                                  int stage_count, bool specular, stage_planes *out,
                                  vint differences[3])
{
    vcorners corners;
    load_corners(&corners, triangles, 0, 8);
    const vplanes planes = find_planes(tile, &corners);
    out->planes = planes;
    differences[2] |= (vint)vf_abs(planes.total_slope.x) | (vint)vf_abs(planes.total_slope.y);
    differences[0] |= take_colors(&out->colors[0], &corners, WORD_DIFFUSE);
    if (specular) {
        differences[1] |= take_colors(&out->colors[1], &corners, WORD_SPECULAR);
    }
    if (stage_count > 0) {
        out->u[0] = make_varying(&planes, &corners, WORD_U);
        out->v[0] = make_varying(&planes, &corners, WORD_V);
    }
    if (stage_count > 1) {
        RST_FORGET(triangles.each);
        load_corners(&corners, triangles, VERTEX_SECOND_UV, 4);
        out->u[1] = make_varying(&planes, &corners, 0);
        out->v[1] = make_varying(&planes, &corners, 1);
    }
}

RST_INLINE void find_all_planes(const raster_tile *tile, int stage_count, bool specular,
                                interpolation *out)
{
    vint differences[3] = {{0}}; /* in the two colours, and in rhw */
    stage_planes *next = out->distinct;
    int32_t shared = -1; /* the triangle of the last vector, if it had only one */
    for (size_t i = 0; i < out->vector_count; i++) {
        const int32_t *numbers = tile->fragments.triangle + i * RST_LANES;
        if (!lanes_share_triangle(numbers)) {
            tile_triangle copies[RST_LANES];
            copy_triangles(tile, numbers, copies);
            lane_triangles triangles = {tile->wave, copies, false};
            RST_FORGET(triangles.each);
            find_stage_planes(tile, triangles, stage_count, specular, next++, differences);
            shared = -1;
        } else if (numbers[0] != shared) {
            shared = numbers[0];
            lane_triangles triangle = {tile->wave, &tile->triangles[shared], true};
            find_stage_planes(tile, triangle, stage_count, specular, next++, differences);
        }
        out->planes[i] = next - 1;
    }
    out->distinct_count = (size_t)(next - out->distinct);
    out->affine = vm_all(vi_equal(differences[2], vi_splat(0)));
    for (size_t k = 0; k < 2; k++) {
        out->varies[k] = !vm_all(vi_equal(differences[k], vi_splat(0)));
    }
}

RST_INLINE void find_positions(const raster_tile *tile, bool multisampled, interpolation *self)
{
    for (size_t i = 0; i < self->vector_count; i++) {
        const vplanes *planes = &self->planes[i]->planes;
        vpoint offset =
            find_offset(planes, vi_load(tile->fragments.pixel + i * RST_LANES), multisampled);
        self->positions[i] = (vfragment_position){offset, 1.0f / total_weight(planes, offset)};
    }
}

/* With seven fraction bits, which leaves room for the sign of a difference. */
RST_INLINE vshort mix_channels(vshort corner, vshort first, vshort second, vshort first_weight,
                               vshort second_weight)
{
    vshort change = vs_multiply_fraction((first - corner) * 128, first_weight) +
                    vs_multiply_fraction((second - corner) * 128, second_weight);
    return corner + vs_multiply_fraction(change, vs_splat(256));
}

static void interpolate_colors(const interpolation *self, size_t which, bool flat,
                               vint *restrict out)
{
    if (flat || !self->varies[which]) {
        for (size_t i = 0; i < self->vector_count; i++) {
            out[i] = self->planes[i]->colors[which].corners[0];
        }
        return;
    }
    for (size_t i = 0; i < self->vector_count; i++) {
        const vpoint *slopes = self->planes[i]->planes.weight_slopes;
        const vint *corners = self->planes[i]->colors[which].corners;
        vfloat scale = self->positions[i].per_total * 32768.0f;
        vint first =
            vi_clamp(vi_round(dot(slopes[0], self->positions[i].offset) * scale), 0, INT16_MAX);
        vint second =
            vi_max(vi_round(dot(slopes[1], self->positions[i].offset) * scale), vi_splat(0));
        second = vi_min(second, INT16_MAX - first);
        vcolor a = color_unpack(corners[0]);
        vcolor b = color_unpack(corners[1]);
        vcolor c = color_unpack(corners[2]);
        out[i] = color_pack((vcolor){
            mix_channels(a.blue_red, b.blue_red, c.blue_red, spread_low(first), spread_low(second)),
            mix_channels(a.green_alpha, b.green_alpha, c.green_alpha, spread_low(first),
                         spread_low(second))});
    }
}

RST_INLINE vint find_lod(const stage_planes *from, int stage, vpoint change, vfloat per_total,
                         const float size[2])
{
    vpoint u = varying_gradient(&from->u[stage], &from->planes, change.x, per_total * size[0]);
    vpoint v = varying_gradient(&from->v[stage], &from->planes, change.y, per_total * size[1]);
    return level_of_detail(u.x, v.x, u.y, v.y);
}

RST_INLINE void interpolate_uv(const interpolation *self, int stage, const float *size_for_lod,
                               sample_points *restrict out)
{
    for (size_t i = 0; i < self->vector_count; i++) {
        const stage_planes *from = self->planes[i];
        const vfragment_position place = self->positions[i];
        vpoint change = {dot(from->u[stage].slope, place.offset) * place.per_total,
                         dot(from->v[stage].slope, place.offset) * place.per_total};
        if (size_for_lod) {
            out->lod[i] = find_lod(from, stage, change, place.per_total, size_for_lod);
        }
        out->u[i] = from->u[stage].at_corner + change.x;
        out->v[i] = from->v[stage].at_corner + change.y;
    }
}

static void interpolate_points(const interpolation *self, int number, const rst_stage *stage,
                               sample_points *restrict out)
{
    const float size[2] = {(float)stage->texture->width[0], (float)stage->texture->height[0]};
    const bool uses_lod = sampler_uses_lod(&stage->sampler, stage->texture);
    if (uses_lod && !self->affine) {
        interpolate_uv(self, number, size, out);
        return;
    }
    interpolate_uv(self, number, NULL, out);
    if (uses_lod) { /* it is the same all over a triangle */
        vint lods[BATCH_VECTORS];
        for (size_t i = 0; i < self->distinct_count; i++) {
            const stage_planes *from = &self->distinct[i];
            lods[i] =
                find_lod(from, number, (vpoint){0}, 1.0f / from->planes.total_at_corner, size);
        }
        for (size_t i = 0; i < self->vector_count; i++) {
            out->lod[i] = lods[self->planes[i] - self->distinct];
        }
    }
}

void RST_KERNEL(rst_interpolate_stage_inputs)(raster_tile *tile, const raster_state *state,
                                              size_t vector_count, stage_inputs *out)
{
    const rst_state *given = &state->given;
    const bool flat = given->shade == RST_SHADE_FLAT;
    const bool specular = given->shade == RST_SHADE_SPECULAR || given->fog.mode == RST_FOG_VERTEX;
    const int sets = state->basic_stages > 1 ? 2 : (int)state->basic_stages;
    interpolation self;
    self.vector_count = vector_count;
    if (!specular && sets == 0) {
        find_all_planes(tile, 0, false, &self);
    } else if (!specular && sets == 1) {
        find_all_planes(tile, 1, false, &self);
    } else {
        find_all_planes(tile, sets, specular, &self);
    }
    if (tile->target->samples == 1) {
        find_positions(tile, false, &self);
    } else {
        find_positions(tile, true, &self);
    }

    for (int i = 0; i < sets; i++) {
        if (state->basic_stages >> i & 1) {
            interpolate_points(&self, i, &given->stages[i], &out->points[i]);
        }
    }
    interpolate_colors(&self, 0, flat, (vint *)tile->fragments.color[0]);
    if (specular) {
        interpolate_colors(&self, 1, flat, out->specular);
    }
    if (given->fog.mode > RST_FOG_VERTEX) {
        for (size_t i = 0; i < vector_count; i++) {
            out->distance[i] = find_distance(&self.planes[i]->planes, self.positions[i].offset);
        }
    }
}
