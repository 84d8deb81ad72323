/* Sets up a vector of triangles at a time: edge functions, depth plane and the blocks to visit.
 *
 * The edge through (x0, y0) along (dx, dy) has the edge function (Pineda, 1988)
 *
 *     E(X, Y) = a * (X - x0) + b * (Y - y0),  a = -dy,  b = dx,
 *
 * in subpixels. A sample is covered where all three are positive, or zero on a top or left edge.
 * Subtracting 1 on the other edges makes that a test of the sign. E needs 50 bits, but lanes
 * have 32. At the pixel (x, y) of the tile, E = 256 * (a * x + b * y) + E(0, 0), whose sign is that
 * of
 *
 *     a * x + b * y + c,  c = floor(E(0, 0) / 256).
 *
 * That is exact, and fits. With MSAA each sample has its own c, from E at its offset. */
#include "raster/depth_plane.h"
#include "raster/tile.h"

typedef struct sample_pattern {
    int count;
    bool spread; /* or else all lie at the pixel's centre */
} sample_pattern;

/* The edge through (x, y) along (dx, dy), with the inside on its right. */
RST_INLINE void set_up_edge(tile_setup *setup, size_t at, size_t edge, vint x, vint y, vint dx,
                            vint dy, bool is_short, sample_pattern samples)
{
    vint a = -dy;
    vint b = dx;
    /* A sample on the edge is inside if that is a left or a top edge. */
    vint facing = vi_select(vi_equal(a, vi_splat(0)), b, a);
    vwide at_origin = wide_dot(a, -x, b, -y, facing >> 31);
    vint c = at_origin.low >> SUBPIXEL_BITS;
    if (!is_short) {
        c = (vint)((vuint)c + ((vuint)at_origin.high << (32 - SUBPIXEL_BITS)));

        /* Across the tile the value changes by less than 2^30 from the middle. One that is further
         * from zero than that would overflow, and only its sign matters. */
        vint to_middle = (a + b) * (TILE_SIZE / 2);
        vfloat middle = wide_to_float(at_origin) * (1.0f / SUBPIXELS) + vf_from_int(to_middle);
        vint limit = vi_round(vf_clamp(middle, -0x1p30f, 0x1p30f));
        c = vi_select(vf_less(vf_abs(middle), vf_splat(0x1p30f)), c, limit - to_middle);
    }

    vi_store(&setup->a[edge][at], a);
    vi_store(&setup->b[edge][at], b);
    vi_store(&setup->short_ab[edge][at], (vint)(((vuint)a & 0xffff) | (vuint)b << 16));
    vint eighths = (at_origin.low & (SUBPIXELS - 1)) / SAMPLE_UNIT;
    vint least = c;
    vint greatest = c;
    for (int s = 0; s < samples.count; s++) {
        vint at_sample =
            samples.spread ? c + ((eighths + a * sample_x[s] + b * sample_y[s]) >> 3) : c;
        vi_store(&setup->c[s][edge][at], at_sample);
        least = vi_min(least, at_sample);
        greatest = vi_max(greatest, at_sample);
    }
    vint across = a * (BLOCK_WIDTH - 1);
    vint down = b * (BLOCK_HEIGHT - 1);
    vint fall = vi_min(across, vi_splat(0)) + vi_min(down, vi_splat(0));
    vi_store(&setup->least_c[edge][at], least + fall);
    vi_store(&setup->greatest_c[edge][at], greatest + (across + down - fall));
}

RST_INLINE void set_up_edges(tile_setup *setup, size_t at, const vtriangle *t, vfloat area,
                             bool parallelograms, bool is_short, sample_pattern samples)
{
    vint flip = (vint)area >> 31;
    RST_UNROLL
    for (size_t edge = 0; edge < 3; edge++) {
        size_t end = (edge + 1) % 3;
        vint dx = t->x[end] - t->x[edge];
        vint dy = t->y[end] - t->y[edge];
        if (parallelograms && edge > 0) { /* the side opposite the first, and then none */
            dx = edge == 1 ? t->x[0] - t->x[1] : vi_splat(0);
            dy = edge == 1 ? t->y[0] - t->y[1] : vi_splat(0);
        }
        set_up_edge(setup, at, edge, t->x[end], t->y[end], (dx ^ flip) - flip, (dy ^ flip) - flip,
                    is_short, samples);
    }
}

/* Floats lose the small depths of a triangle that also has large ones. Such a plane is solved in
 * doubles, and anchored as near to the corner with the least depth as the tile allows. */
static RST_NOINLINE void refine_depth(const raster_tile *tile, const vcorner_values *corners,
                                      uint32_t lanes, vdepth *depth)
{
    vfloat x = corners->x[0];
    vfloat y = corners->y[0];
    vfloat least = vf_abs(corners->value[0]);
    for (size_t k = 1; k < 3; k++) {
        vmask less = vf_less(vf_abs(corners->value[k]), least);
        least = vf_select(less, vf_abs(corners->value[k]), least);
        x = vf_select(less, corners->x[k], x);
        y = vf_select(less, corners->y[k], y);
    }
    x = vf_clamp(vf_round(x) * (1.0f / SUBPIXELS) - tile->origin[0], 0, TILE_SIZE);
    y = vf_clamp(vf_round(y) * (1.0f / SUBPIXELS) - tile->origin[1], 0, TILE_SIZE);
    const vplane plane =
        solve_plane(corners, (x + tile->origin[0]) * SUBPIXELS, (y + tile->origin[1]) * SUBPIXELS);
    const vmask chosen = vm_from_bits(lanes);
    *depth = (vdepth){vf_select(chosen, x, depth->x), vf_select(chosen, y, depth->y),
                      vf_select(chosen, plane.value, depth->z),
                      vf_select(chosen, plane.dx * SUBPIXELS, depth->dx),
                      vf_select(chosen, plane.dy * SUBPIXELS, depth->dy)};
}

RST_INLINE vfloat by_face(vmask is_back, float front, float back)
{
    return vf_select(is_back, vf_splat(back), vf_splat(front));
}

/* Facing, line tolerance and depth offsets. */
static RST_NOINLINE void set_up_features(raster_tile *tile, size_t at, const vfloat z[3],
                                         const vfloat *area, vdepth *depth)
{
    const coverage_state *coverage = &tile->run.state->coverage;
    const vmask is_back =
        tile->run.parallelograms
            ? vm_from_bits(0)
            : vf_less(vf_splat(0), coverage->features & COVER_CLOCKWISE_FRONT ? -*area : *area);
    vi_store(&tile->setup.is_back[at], vi_select(is_back, vi_splat(1), vi_splat(0)));

    const vfloat least = vf_min(vf_min(z[0], z[1]), z[2]);
    const vfloat greatest = vf_max(vf_max(z[0], z[1]), z[2]);
    if (coverage->features & COVER_TOLERANCE) {
        /* A triangle seen edge-on has any slope, but hides what is behind all of it. */
        vfloat change = (vf_abs(depth->dx) + vf_abs(depth->dy)) * coverage->line_tolerance;
        vf_store(&tile->setup.tolerance[at], vf_min(change, (greatest - least) * 4.0f));
    }
    if (coverage->features & COVER_OFFSETS) {
        const rst_depth_offset *offsets = coverage->offsets;
        vfloat offset = by_face(is_back, offsets[0].slope, offsets[1].slope) *
                            vf_max(vf_abs(depth->dx), vf_abs(depth->dy)) +
                        by_face(is_back, offsets[0].constant, offsets[1].constant);
        const vfloat relative = by_face(is_back, offsets[0].ulps, offsets[1].ulps) * 0x1p-23f;
        if (coverage->features & COVER_TRIANGLE_ULPS) {
            offset += relative * (vfloat)((vint)vf_max(greatest, -least) & 0x7f800000);
        } else {
            offset += relative * depth->z;
            depth->dx += relative * depth->dx;
            depth->dy += relative * depth->dy;
        }
        depth->z += offset;
    }
}

/* `area` is twice that of the snapped triangle. */
RST_INLINE void set_up_depth(raster_tile *tile, size_t at, vcorner_values *c, vfloat area,
                             sample_pattern samples)
{
    tile_setup *setup = &tile->setup;
    const vmask snapped = snap_slivers(c, tile->raster->pass.snapped_depth);
    const vfloat z1 = c->value[1] - c->value[0];
    const vfloat z2 = c->value[2] - c->value[0];
    const vfloat scale = (float)SUBPIXELS / vf_select(snapped, area, corner_area(c));
    vdepth depth = {c->x[0] * (1.0f / SUBPIXELS) - tile->origin[0],
                    c->y[0] * (1.0f / SUBPIXELS) - tile->origin[1], c->value[0],
                    (z1 * (c->y[2] - c->y[0]) - z2 * (c->y[1] - c->y[0])) * scale,
                    (z2 * (c->x[1] - c->x[0]) - z1 * (c->x[2] - c->x[0])) * scale};
    const uint32_t is_deep = vm_bits(
        vm_and(vm_not(snapped), vf_less(vf_abs(c->value[0]), (vf_abs(z1) + vf_abs(z2)) * 4.0f)));
    if (RST_UNLIKELY(is_deep || tile->run.state->coverage.features)) {
        /* Copies, so that the usual path keeps its values in registers. */
        const vcorner_values corners = *c;
        const vfloat signed_area = area;
        vdepth changed = depth;
        if (is_deep) {
            refine_depth(tile, &corners, is_deep, &changed);
        }
        if (tile->run.state->coverage.features) {
            set_up_features(tile, at, corners.value, &signed_area, &changed);
        }
        depth = changed;
    }
    const vfloat z_dx = (vfloat)((vint)depth.dx ^ tile->depth_sign);
    const vfloat z_dy = (vfloat)((vint)depth.dy ^ tile->depth_sign);
    vf_store(&setup->x[at], depth.x);
    vf_store(&setup->y[at], depth.y);
    vi_store(&setup->z[at], (vint)depth.z ^ tile->depth_sign);
    vf_store(&setup->z_dx[at], z_dx);
    vf_store(&setup->z_dy[at], z_dy);
    for (int s = 0; samples.count > 1 && s < samples.count; s++) {
        vf_store(&setup->z_to_sample[s][at],
                 samples.spread ? z_dx * ((float)sample_x[s] / 8) + z_dy * ((float)sample_y[s] / 8)
                                : vf_splat(0));
    }
}

RST_INLINE void set_up_visits(tile_setup *setup, size_t at, const vtriangle *t, vrect box)
{
    vuint column = (vuint)box.left / BLOCK_WIDTH;
    vuint row = (vuint)box.top / BLOCK_HEIGHT;
    vuint columns = ((vuint)box.right - 1) / BLOCK_WIDTH - column + 1;
    vint count = (vint)(columns * (((vuint)box.bottom - 1) / BLOCK_HEIGHT - row + 1));
    vrect extent = triangle_extent(t);
    vint size = vi_max(extent.right - extent.left, extent.bottom - extent.top);
    vmask small = vm_and(vm_and(vi_less((vint)columns, vi_splat(SMALL_COLUMNS + 1)),
                                vi_less(count, vi_splat(SMALL_BLOCKS + 1))),
                         vi_less(size, vi_splat(INT16_MAX)));
    vi_store(&setup->block_count[at],
             vi_select(rect_has_pixels(box), vi_select(small, count, vi_splat(-1)), vi_splat(0)));
    vi_store(&setup->columns[at], (vint)((columns - 1) % SMALL_COLUMNS + 1));
    vi_store(&setup->first_visit[at],
             (vint)((vuint)(vi_ramp() + (int32_t)at) << 10 | row * BLOCK_COLUMNS | column));
    vi_store(&setup->first_pixel[at], (vint)((vuint)box.left | (vuint)box.top << 16));
    vi_store(&setup->last_pixel[at],
             (vint)(((vuint)box.right - 1) | ((vuint)box.bottom - 1) << 16));
}

/* Whether all corners are within 32 pixels of the tile, so that 32 bits hold E(0, 0) and the area.
 */
RST_INLINE bool are_short(const vtriangle *t)
{
    const int32_t margin = 32 * SUBPIXELS;
    vint bits = vi_splat(0);
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        bits |= (t->x[k] + margin) | (t->y[k] + margin);
    }
    return vm_all(vi_equal(bits & -(TILE_SIZE * SUBPIXELS + 2 * margin), vi_splat(0)));
}

RST_INLINE void set_up_group(raster_tile *tile, size_t first, size_t count, bool parallelograms,
                             sample_pattern samples)
{
    tile_setup *setup = &tile->setup;
    const rst_rect scissor = tile->run.state->coverage.scissor;
    const rst_rect limit = rst_rect_intersect(
        tile->part, (rst_rect){scissor.left - tile->left, scissor.top - tile->top,
                               scissor.right - tile->left, scissor.bottom - tile->top});
    vint top = vi_splat(TILE_SIZE);
    vint bottom = vi_splat(0);
    int tiny_count = 0;
    for (size_t at = 0; at < count; at += RST_LANES) {
        const tile_triangle *triangles = &tile->triangles[first + at];
        vcorner_values corners;
        vtriangle t;
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            vfloat words[4];
            vf_load_records(words, (vaddresses){tile->wave, 1, &triangles->vertices[k], 4});
            corners.x[k] = words[0];
            corners.y[k] = words[1];
            corners.value[k] = words[2];
            t.x[k] = vi_round(words[0]) - tile->left * SUBPIXELS;
            t.y[k] = vi_round(words[1]) - tile->top * SUBPIXELS;
        }
        vrect box = triangle_pixels(&t, parallelograms, samples.count > 1, limit);
        vfloat area;
        if (!parallelograms && are_short(&t)) {
            area = vf_from_int((t.x[1] - t.x[0]) * (t.y[2] - t.y[0]) -
                               (t.x[2] - t.x[0]) * (t.y[1] - t.y[0]));
            set_up_edges(setup, at, &t, area, false, true, samples);
        } else {
            area = triangle_area(&t);
            set_up_edges(setup, at, &t, area, parallelograms, false, samples);
        }
        set_up_depth(tile, at, &corners, area, samples);
        set_up_visits(setup, at, &t, box);
        vfloat fields[4];
        vf_load_records(fields, (vaddresses){triangles, sizeof *triangles});
        vf_store(&setup->visibility_id[at], fields[3]);
        tiny_count +=
            __builtin_popcount(vm_bits(vi_less(vi_load(&setup->block_count[at]), vi_splat(3))));
        top = vi_min(top, box.top);
        bottom = vi_max(bottom, box.bottom);
    }
    setup->mostly_tiny = samples.count == 1 && (size_t)tiny_count * 4 >= count * 3;
    if (tile->run.shading == SHADE_DEFERRED) {
        int32_t first_row = vi_reduce_min(top) / STAMP_SIZE * STAMP_BLOCKS;
        int32_t end_row = (vi_reduce_max(bottom) + STAMP_SIZE - 1) / STAMP_SIZE * STAMP_BLOCKS;
        bool none_yet = tile->first_deferred_row >= tile->end_deferred_row;
        tile->first_deferred_row =
            none_yet ? first_row : RST_MIN(tile->first_deferred_row, first_row);
        tile->end_deferred_row = RST_MAX(tile->end_deferred_row, end_row);
    }
}

void RST_KERNEL(rst_tile_set_up)(raster_tile *tile, size_t first, size_t count)
{
    /* Spare lanes repeat the last triangle. */
    for (size_t i = count; i % RST_LANES != 0; i++) {
        tile->triangles[first + i] = tile->triangles[first + count - 1];
    }
    tile->setup.first = first;
    tile->setup.count = count;
    tile->stored_plane_sets = 0;
    const int samples = tile->target->samples;
    const bool spread = samples > 1 && !(tile->run.state->coverage.features & COVER_CENTERED);
    if (samples == 1 && !tile->run.parallelograms) {
        set_up_group(tile, first, count, false, (sample_pattern){1, false});
    } else if (samples == 4 && spread && !tile->run.parallelograms) {
        set_up_group(tile, first, count, false, (sample_pattern){4, true});
    } else {
        set_up_group(tile, first, count, tile->run.parallelograms,
                     (sample_pattern){samples, spread});
    }
}
