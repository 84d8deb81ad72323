/* Interpolates for the stages, in one pass over a batch. A vector of fragments broadcasts, gathers
 * or derives its planes (stage_planes.h), and all three give the same bits. */
#include "raster/stage_inputs.h"

#include "raster/stage_planes.h"

/* What a state needs. */
typedef struct input_plan {
    bool has_uv[2], has_lod[2], has_specular, has_distance;
    bool is_flat, moves_to_centroid;
    bool extrapolates; /* fragments may lie outside their triangles */
    float sizes[2][2]; /* of the textures */
    bool is_plain;     /* one uv set at most, and none of the above but `is_flat` */
} input_plan;

/* Where a vector of fragments lies. */
typedef struct vplace {
    vpoint offset; /* from corner 0 */
    vfloat per_total;
    vint lod; /* of the first uv set */
} vplace;

RST_INLINE vfloat change_at(vpoint slope, const vplace *place)
{
    return dot(slope, place->offset) * place->per_total;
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
static RST_NOINLINE vint extrapolate_color(vint inside, vint first_corner, vint second_corner,
                                           vint third_corner, vfloat first, vfloat second)
{
    const vint corners[3] = {first_corner, second_corner, third_corner};
    first = vf_clamp(first, -MOST_EXTRAPOLATION, MOST_EXTRAPOLATION);
    second = vf_clamp(second, -MOST_EXTRAPOLATION, MOST_EXTRAPOLATION);
    vint color = (vint)((vuint)inside & 0xff000000u);
    for (int shift = 0; shift < 24; shift += 8) {
        vint a = corners[0] >> shift & 255;
        vfloat value = vf_from_int(a) + first * vf_from_int((corners[1] >> shift & 255) - a) +
                       second * vf_from_int((corners[2] >> shift & 255) - a);
        color |= vi_round(vf_clamp(value, 0, 255)) << shift;
    }
    return color;
}

RST_INLINE vint interpolate_color(const input_plan *plan, const vint corners[3],
                                  const vpoint slopes[2], const vplace *place)
{
    const vfloat scale = place->per_total * 32768.0f;
    const vint first = vi_clamp(vi_round(dot(slopes[0], place->offset) * scale), 0, INT16_MAX);
    const vint second = vi_min(vi_max(vi_round(dot(slopes[1], place->offset) * scale), vi_splat(0)),
                               INT16_MAX - first);
    const vcolor a = color_unpack(corners[0]);
    const vcolor b = color_unpack(corners[1]);
    const vcolor c = color_unpack(corners[2]);
    const vint color = color_pack((vcolor){
        mix_channels(a.blue_red, b.blue_red, c.blue_red, spread_low(first), spread_low(second)),
        mix_channels(a.green_alpha, b.green_alpha, c.green_alpha, spread_low(first),
                     spread_low(second))});
    return plan->extrapolates
               ? extrapolate_color(color, corners[0], corners[1], corners[2],
                                   change_at(slopes[0], place), change_at(slopes[1], place))
               : color;
}

/* Returns the level of detail. */
RST_INLINE vint interpolate_uv(const input_plan *plan, size_t set, const vvarying *u,
                               const vvarying *v, vpoint total_slope, const vplace *place,
                               bool keeps_lod, size_t i, sample_points *restrict out)
{
    vint lod = place->lod;
    const vpoint change = {change_at(u->slope, place), change_at(v->slope, place)};
    out->u[i] = u->at_corner + change.x;
    out->v[i] = v->at_corner + change.y;
    if (plan->has_lod[set] && !keeps_lod) {
        const float *size = plan->sizes[set];
        const vpoint du = varying_gradient(u, total_slope, change.x, place->per_total * size[0]);
        const vpoint dv = varying_gradient(v, total_slope, change.y, place->per_total * size[1]);
        lod = level_of_detail(du.x, dv.x, du.y, dv.y);
    }
    return out->lod[i] = lod;
}

/* The planes of a vector of fragments. A plain state gathers each word when it is first needed,
 * which spares registers. */
typedef struct lane_planes {
    first_planes first;
    second_planes second;
    const uint32_t *offsets; /* among the stored ones, if they are gathered */
    bool colors_vary;
} lane_planes;

RST_INLINE bool has_second_planes(const input_plan *plan)
{
    return plan->has_uv[1] || plan->has_specular;
}

/* `place` is that of the vector before, and becomes this one's. With `repeats`, both lie in one
 * triangle without perspective. Returns the diffuse colours. */
RST_INLINE vint interpolate_vector(const raster_tile *tile, const input_plan *plan, bool gathers,
                                   lane_planes *from, vpoint position, bool repeats, size_t i,
                                   vplace *place, stage_inputs *restrict out)
{
    first_planes *p = &from->first;
    second_planes *more = &from->second;
    const float *stored = tile->stored_planes[0][0];
    if (gathers) {
        gather_words(stored, from->offsets, 0, 8, p->words);
    }
    if (gathers && !plan->is_plain) {
        gather_words(stored, from->offsets, 8, 8, p->words);
        gather_words(stored, from->offsets, 16, 4, p->words);
    }
    place->offset = (vpoint){position.x - p->corner.x, position.y - p->corner.y};
    if (plan->moves_to_centroid) {
        const vplanes planes = planes_of(p);
        place->offset = centroid_offset(&planes, place->offset);
    }
    const vfloat total = dot(p->total_slope, place->offset) + p->total_at_corner;
    if (!repeats) {
        place->per_total = 1.0f / total;
    }
    if (plan->has_distance) {
        out->distance[i] = distance_from_total(p->area, total);
    }
    if (gathers && plan->is_plain) {
        gather_words(stored, from->offsets, 8, 4, p->words);
    }
    if (plan->has_uv[0]) {
        place->lod = interpolate_uv(plan, 0, &p->u, &p->v, p->total_slope, place, repeats, i,
                                    &out->points[0]);
    }
    if (gathers && has_second_planes(plan)) {
        gather_words(tile->stored_planes[1][0], from->offsets, 0, 8, more->words);
    }
    if (plan->has_uv[1]) {
        interpolate_uv(plan, 1, &more->u, &more->v, p->total_slope, place, false, i,
                       &out->points[1]);
    }
    if (plan->has_specular) {
        if (gathers) {
            gather_words(tile->stored_planes[1][0], from->offsets, 8, 4, more->words);
        }
        out->specular[i] = plan->is_flat
                               ? more->specular[0]
                               : interpolate_color(plan, more->specular, p->weight_slopes, place);
    }
    if (!from->colors_vary) {
        return p->first_color;
    }
    if (gathers && plan->is_plain) {
        gather_words(stored, from->offsets, 12, 8, p->words);
    }
    const vint colors[3] = {p->first_color, p->other_colors[0], p->other_colors[1]};
    return interpolate_color(plan, colors, p->weight_slopes, place);
}

RST_INLINE vpoint packed_position(const raster_tile *tile, size_t vector)
{
    return pixel_position(vi_load(tile->fragments.pixel + vector * RST_LANES));
}

/* Returns the triangle's traits. */
RST_INLINE uint32_t broadcast_planes(const raster_tile *tile, const input_plan *plan,
                                     size_t triangle, lane_planes *out)
{
    const size_t row = triangle - tile->first_stored_planes;
    RST_UNROLL
    for (size_t i = 0; i < STORED_WORDS; i += 2) {
        out->first.words[i] = (vfloat)vi_load_splat(&tile->stored_planes[0][row][i]);
        out->first.words[i + 1] = (vfloat)vi_load_splat(&tile->stored_planes[0][row][i + 1]);
    }
    if (has_second_planes(plan)) {
        RST_UNROLL
        for (size_t i = 0; i < RST_COUNT(out->second.words); i++) {
            out->second.words[i] = (vfloat)vi_load_splat(&tile->stored_planes[1][row][i]);
        }
    }
    const uint32_t traits = rst_float_bits(tile->stored_planes[0][row][STORED_WORDS - 1]);
    return plan->is_flat ? traits & ~COLORS_VARY : traits;
}

RST_INLINE uint32_t row_and_source(const tile_span *span)
{
    return (span->block | (uint32_t)span->source << 16) / BLOCK_COLUMNS;
}

/* The functions below return the bits that all diffuse colours have. */

/* Whole blocks of one triangle in one row. All that depends on y alone is worked out once. */
RST_INLINE vint interpolate_row(raster_tile *tile, const input_plan *plan, lane_planes *from,
                                size_t *next, size_t end, stage_inputs *restrict out)
{
    const tile_span *spans = tile->fragments.spans;
    const uint32_t key = row_and_source(&spans[*next]);
    const vfloat y = tile->row_y[spans[*next].block / BLOCK_COLUMNS];
    vint common_bits = vi_splat(-1);
    vplace place = {0};
    size_t i = *next;
    do {
        const vpoint position = {tile->column_x[spans[i].block % BLOCK_COLUMNS], y};
        common_bits &= out->diffuse[i] =
            interpolate_vector(tile, plan, false, from, position, false, i, &place, out);
    } while (++i < end && row_and_source(&spans[i]) == key);
    *next = i;
    return common_bits;
}

RST_INLINE vint interpolate_whole(raster_tile *tile, const input_plan *plan, size_t vector_count,
                                  stage_inputs *restrict out)
{
    vint common_bits = vi_splat(-1);
    for (size_t i = 0; i < vector_count;) {
        lane_planes from;
        from.second = (second_planes){0};
        from.colors_vary =
            broadcast_planes(tile, plan, tile->fragments.spans[i].source, &from) & COLORS_VARY;
        if (plan->is_plain && !from.colors_vary) {
            from.colors_vary = false; /* a constant in this copy */
            common_bits &= interpolate_row(tile, plan, &from, &i, vector_count, out);
        } else {
            common_bits &= interpolate_row(tile, plan, &from, &i, vector_count, out);
        }
    }
    return common_bits;
}

/* The packed vectors from `*next` on that lie in one triangle. */
RST_INLINE vint interpolate_shared(raster_tile *tile, const input_plan *plan, size_t *next,
                                   size_t end, stage_inputs *restrict out)
{
    const int32_t *last_lanes = tile->fragments.triangle + RST_LANES - 1;
    size_t i = *next;
    const int32_t triangle = last_lanes[i * RST_LANES];
    lane_planes from;
    from.second = (second_planes){0};
    const uint32_t traits = broadcast_planes(tile, plan, (size_t)triangle, &from);
    from.colors_vary = traits & COLORS_VARY;
    const bool is_simple = plan->is_plain && !traits;
    vint common_bits = vi_splat(-1);
    vplace place = {0};
    do {
        common_bits &= out->diffuse[i] = interpolate_vector(
            tile, plan, false, &from, packed_position(tile, i), false, i, &place, out);
    } while (++i < end && last_lanes[i * RST_LANES] == triangle && !is_simple);
    from.colors_vary = false;
    for (; is_simple && i < end && last_lanes[i * RST_LANES] == triangle; i++) {
        out->diffuse[i] = interpolate_vector(tile, plan, false, &from, packed_position(tile, i),
                                             true, i, &place, out);
    }
    *next = i;
    return common_bits;
}

RST_INLINE vint interpolate_stored(raster_tile *tile, const input_plan *plan, size_t vector_count,
                                   stage_inputs *restrict out)
{
    const tile_fragments *fragments = &tile->fragments;
    if (fragments->kind == SPANS_WHOLE) {
        return interpolate_whole(tile, plan, vector_count, out);
    }
    _Alignas(64) uint32_t offsets[RST_MAX_FRAGMENTS];
    for (size_t i = 0; i < vector_count * RST_LANES; i += RST_LANES) {
        const vint numbers = vi_load(fragments->triangle + i) - (int32_t)tile->first_stored_planes;
        vi_store(offsets + i, vi_dot_shorts((vshort)numbers, vs_splat(STORED_WORDS / 2)));
    }
    /* Unless they come from visibility ids, fragments are in the order of their triangles. */
    const bool are_ordered = fragments->kind != SPANS_OF_IDS;
    const bool colors_vary = tile->stored_colors_vary && !plan->is_flat;
    vint common_bits = vi_splat(-1);
    for (size_t i = 0; i < vector_count;) {
        const int32_t *numbers = fragments->triangle + i * RST_LANES;
        if (are_ordered && numbers[0] == numbers[RST_LANES - 1]) {
            common_bits &= interpolate_shared(tile, plan, &i, vector_count, out);
            continue;
        }
        lane_planes from = {.offsets = offsets + i * RST_LANES, .colors_vary = colors_vary};
        vplace place = {0};
        common_bits &= out->diffuse[i] = interpolate_vector(
            tile, plan, true, &from, packed_position(tile, i), false, i, &place, out);
        i++;
    }
    return common_bits;
}

RST_INLINE vint interpolate_derived(raster_tile *tile, const input_plan *plan, size_t vector_count,
                                    stage_inputs *restrict out)
{
    vint common_bits = vi_splat(-1);
    tile_triangle triangles[RST_MAX_FRAGMENTS];
    for (size_t i = 0; i < vector_count * RST_LANES; i += 4) {
        RST_UNROLL
        for (size_t k = i; k < i + 4; k++) {
            triangles[k] = tile->triangles[(uint32_t)tile->fragments.triangle[k]];
        }
    }
    for (size_t i = 0; i < vector_count; i++) {
        lane_planes from = {.colors_vary = !plan->is_flat};
        derive_planes(tile, triangles + i * RST_LANES, has_second_planes(plan), &from.first,
                      &from.second);
        vplace place = {0};
        common_bits &= out->diffuse[i] = interpolate_vector(
            tile, plan, false, &from, packed_position(tile, i), false, i, &place, out);
    }
    return common_bits;
}

static input_plan plan_inputs(const raster_tile *tile, const raster_state *state)
{
    const rst_state *given = &state->given;
    input_plan plan = {.has_specular = has_specular(state),
                       .has_distance = given->fog.mode > RST_FOG_VERTEX,
                       .is_flat = given->shade == RST_SHADE_FLAT,
                       .moves_to_centroid = tile->target->samples > 1 && !extrapolates(tile, state),
                       .extrapolates = extrapolates(tile, state)};
    for (size_t i = 0; i < 2; i++) {
        const rst_stage *stage = &given->stages[i];
        plan.has_uv[i] = state->basic_stages >> i & 1;
        if (plan.has_uv[i]) {
            plan.has_lod[i] = sampler_uses_lod(&stage->sampler, stage->texture);
            plan.sizes[i][0] = (float)stage->texture->width[0];
            plan.sizes[i][1] = (float)stage->texture->height[0];
        }
    }
    return plan;
}

void RST_KERNEL(rst_interpolate_stage_inputs)(raster_tile *tile, const raster_state *state,
                                              size_t vector_count, stage_inputs *out)
{
    const input_plan plan = plan_inputs(tile, state);
    const bool is_plain = !has_second_planes(&plan) && !plan.has_distance &&
                          !plan.moves_to_centroid && !plan.extrapolates;
    const input_plan plain = {{plan.has_uv[0]},
                              {plan.has_lod[0]},
                              .is_flat = plan.is_flat,
                              .sizes = {{plan.sizes[0][0], plan.sizes[0][1]}},
                              .is_plain = true};
    vint common_bits;
    if (tile_stores_planes_for(tile, state)) {
        common_bits = is_plain ? interpolate_stored(tile, &plain, vector_count, out)
                               : interpolate_stored(tile, &plan, vector_count, out);
    } else if (is_plain && !plan.has_uv[0]) {
        common_bits =
            interpolate_derived(tile, &(input_plan){.is_flat = plan.is_flat}, vector_count, out);
    } else {
        common_bits = interpolate_derived(tile, &plan, vector_count, out);
    }
    out->is_white = vm_all(vi_equal(common_bits, vi_splat(-1)));
}
