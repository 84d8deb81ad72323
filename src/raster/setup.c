/* Sets up a vector of triangles at a time: edges, depth plane and the blocks to visit. */
#include "raster/tile.h"

/* The edge through (x, y) along (dx, dy), with the inside on its right. */
RST_INLINE void set_up_edge(tile_setup *setup, size_t at, size_t edge, vint x, vint y, vint dx,
                            vint dy, int samples)
{
    vint a = -dy;
    vint b = dx;
    /* A sample on the edge is inside if that is a left or a top edge. */
    vint facing = vi_select(vi_equal(a, vi_splat(0)), b, a);
    vwide at_origin = wide_dot(a, -x, b, -y, facing >> 31);
    vint c = (vint)((vuint)(at_origin.low >> SUBPIXEL_BITS) +
                    ((vuint)at_origin.high << (32 - SUBPIXEL_BITS)));

    /* Across the tile the value changes by less than 2^30 from the middle. One that is further from
     * zero than that would overflow, and only its sign matters. */
    vint to_middle = (a + b) * (TILE_SIZE / 2);
    vfloat middle = wide_to_float(at_origin) * (1.0f / SUBPIXELS) + vf_from_int(to_middle);
    vint limit = vi_round(vf_clamp(middle, -0x1p30f, 0x1p30f));
    c = vi_select(vf_less(vf_abs(middle), vf_splat(0x1p30f)), c, limit - to_middle);

    vi_store(&setup->a[edge][at], a);
    vi_store(&setup->b[edge][at], b);
    vi_store(&setup->short_ab[edge][at], (vint)(((vuint)a & 0xffff) | (vuint)b << 16));
    vint eighths = (at_origin.low & (SUBPIXELS - 1)) / SAMPLE_UNIT;
    vint least = c;
    vint greatest = c;
    for (int s = 0; s < samples; s++) {
        vint at_sample = samples > 1 ? c + ((eighths + a * sample_x[s] + b * sample_y[s]) >> 3) : c;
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
                             bool parallelograms, int samples)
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
                    samples);
    }
}

RST_INLINE void set_up_depth(tile_setup *setup, size_t at, vfloat corners[3][4], vfloat area,
                             int samples)
{
    vfloat first[3];
    vfloat second[3];
    RST_UNROLL
    for (size_t axis = 0; axis < 3; axis++) {
        first[axis] = corners[1][axis] - corners[0][axis];
        second[axis] = corners[2][axis] - corners[0][axis];
    }
    vfloat scale = (float)(SUBPIXELS * SUBPIXELS) / area;
    vfloat z_dx = (first[2] * second[1] - second[2] * first[1]) * scale;
    vfloat z_dy = (second[2] * first[0] - first[2] * second[0]) * scale;
    vf_store(&setup->x[at], corners[0][0]);
    vf_store(&setup->y[at], corners[0][1]);
    vf_store(&setup->z[at], corners[0][2]);
    vf_store(&setup->z_dx[at], z_dx);
    vf_store(&setup->z_dy[at], z_dy);
    for (int s = 0; samples > 1 && s < MAX_SAMPLES; s++) {
        vf_store(&setup->z_to_sample[s][at],
                 z_dx * ((float)sample_x[s] / 8) + z_dy * ((float)sample_y[s] / 8));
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

RST_INLINE void set_up_group(raster_tile *tile, size_t first, size_t count, bool parallelograms,
                             int samples)
{
    tile_setup *setup = &tile->setup;
    const rst_rect scissor = tile->run.state->coverage.scissor;
    const rst_rect limit = rst_rect_intersect(
        tile->area, (rst_rect){scissor.left - tile->left, scissor.top - tile->top,
                               scissor.right - tile->left, scissor.bottom - tile->top});
    vint top = vi_splat(TILE_SIZE);
    vint bottom = vi_splat(0);
    int tiny_count = 0;
    for (size_t at = 0; at < count; at += RST_LANES) {
        const tile_triangle *triangles = &tile->triangles[first + at];
        vfloat corners[3][4];
        vtriangle t;
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            vf_load_records(corners[k], (vaddresses){tile->wave, 1, &triangles->vertices[k], 4});
            corners[k][0] -= tile->origin[0];
            corners[k][1] -= tile->origin[1];
            t.x[k] = to_subpixels(corners[k][0]);
            t.y[k] = to_subpixels(corners[k][1]);
        }
        vfloat area = triangle_area(&t);
        vrect box = triangle_pixels(&t, parallelograms, samples > 1, limit);
        set_up_edges(setup, at, &t, area, parallelograms, samples);
        set_up_depth(setup, at, corners, area, samples);
        set_up_visits(setup, at, &t, box);
        vfloat fields[4];
        vf_load_records(fields, (vaddresses){triangles, sizeof *triangles});
        vf_store(&setup->visibility_id[at], fields[3]);
        tiny_count +=
            __builtin_popcount(vm_bits(vi_less(vi_load(&setup->block_count[at]), vi_splat(3))));
        top = vi_min(top, box.top);
        bottom = vi_max(bottom, box.bottom);
    }
    setup->mostly_tiny = samples == 1 && (size_t)tiny_count * 4 >= count * 3;
    if (tile->run.shading == SHADE_DEFERRED) {
        int32_t first_row = vi_reduce_min(top) / BLOCK_HEIGHT;
        int32_t end_row = (vi_reduce_max(bottom) + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT;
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
    if (tile->raster->samples == 1 && !tile->run.parallelograms) {
        set_up_group(tile, first, count, false, 1);
    } else {
        set_up_group(tile, first, count, tile->run.parallelograms, tile->raster->samples);
    }
}
