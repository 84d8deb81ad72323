/* Picks the primitives of a batch that may cover a sample. */
#include "raster/bin.h"

RST_INLINE vtriangle load_triangles(const float *positions, const uint32_t *indices)
{
    vtriangle t;
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        vfloat xy[2];
        vf_load_short_records(xy, (vaddresses){positions, 4 * sizeof(float), indices + k, 3});
        t.x[k] = to_subpixels(xy[0]);
        t.y[k] = to_subpixels(xy[1]);
    }
    return t;
}

/* Clipping leaves a triangle outside only if rounding went wild. A point may reach further. */
RST_INLINE vmask within_guard_band(vrect extent)
{
    const int32_t margin = RST_MAX_POINT_SIZE;
    return vm_and(
        vi_less(vi_splat((GUARD_LOW - margin) * SUBPIXELS), vi_min(extent.left, extent.top)),
        vi_less(vi_max(extent.right, extent.bottom), vi_splat((GUARD_HIGH + margin) * SUBPIXELS)));
}

/* Moves the lanes that are not wanted to the origin, where no arithmetic overflows. */
RST_INLINE void keep_lanes(vtriangle *t, vmask wanted)
{
    if (RST_UNLIKELY(!vm_all(wanted))) {
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            t->x[k] = vi_select(wanted, t->x[k], vi_splat(0));
            t->y[k] = vi_select(wanted, t->y[k], vi_splat(0));
        }
    }
}

RST_INLINE vmask faces_viewer(const vtriangle *t, rst_cull cull)
{
    vfloat area = triangle_area(t);
    area = cull == RST_CULL_NONE ? vf_abs(area) : cull == RST_CULL_CLOCKWISE ? -area : area;
    return vf_less(vf_splat(0), area);
}

/* Along each axis, the next sample from the extent's start must come before its end. */
RST_INLINE vmask holds_a_sample(vrect extent, int samples)
{
    const vint width = extent.right - extent.left, height = extent.bottom - extent.top;
    vint signs = vi_splat(0);
    for (int s = 0; s < samples; s++) {
        const vint x = (sample_x[s] * SAMPLE_UNIT - extent.left) & (SUBPIXELS - 1);
        const vint y = (sample_y[s] * SAMPLE_UNIT - extent.top) & (SUBPIXELS - 1);
        signs |= (x - width) & (y - height);
    }
    return vi_less(signs, vi_splat(0));
}

static bool is_multisampled(const binner *self)
{
    return self->raster->target.samples > 1 && !(self->state->coverage.features & COVER_CENTERED);
}

RST_INLINE vint pack_tiles(vrect box)
{
    return (vint)((vuint)box.left >> TILE_SHIFT | (vuint)box.top >> TILE_SHIFT << 8 |
                  ((vuint)box.right - 1) >> TILE_SHIFT << 16 |
                  ((vuint)box.bottom - 1) >> TILE_SHIFT << 24);
}

RST_INLINE bool bin_shapes_as(const binner *self, const bin_shapes *shapes, bool parallelograms,
                              bool multisampled)
{
    const rst_rect scissor = self->state->coverage.scissor;
    const rst_cull cull = parallelograms ? RST_CULL_NONE : self->state->given.cull;
    const int samples = self->raster->target.samples;
    const bin_shapes local = *shapes;
    bin_scratch *scratch = self->scratch;
    size_t kept = 0;
    for (size_t first = 0; first < local.count; first += RST_LANES) {
        vtriangle t = load_triangles(local.positions, local.indices + 3 * first);
        keep_lanes(&t, vm_and(within_guard_band(triangle_extent(&t)),
                              vm_first((int)(local.count - first))));
        vrect box = triangle_pixels(&t, parallelograms, multisampled, scissor);
        vmask keep = vm_and(rect_has_pixels(box), faces_viewer(&t, cull));
        if (multisampled && !parallelograms) {
            keep = vm_and(keep, holds_a_sample(triangle_extent(&t), samples));
        }
        uint32_t bits = vm_bits(keep);
        vi_store(scratch->kept + kept, vi_compress(vi_ramp() * 3 + (int32_t)(3 * first), bits));
        vi_store(scratch->kept_tiles + kept, vi_compress(pack_tiles(box), bits));
        kept += (size_t)__builtin_popcount(bits);
    }
    return kept == 0 || RST_KERNEL(rst_bin_store)(self, shapes, kept);
}

/* The corner of a point's square, moved to the border between pixels so that it has whole ones. */
RST_INLINE vfloat square_side(vfloat center, vfloat offset)
{
    return -vf_floor(-snap(center + offset)) - 0.5f;
}

RST_INLINE vfloat point_sizes(const rst_batch *batch, const uint32_t *indices)
{
    const rst_attribute sizes = batch->point_sizes;
    if (!sizes.data) {
        return vf_splat(batch->state->point_size == 0 ? 1 : batch->state->point_size);
    }
    return vf_clamp((vfloat)vi_load_each((vaddresses){sizes.data, sizes.stride, indices, 1}), 0,
                    RST_MAX_POINT_SIZE);
}

RST_INLINE void expand_points(vfloat corners[3][4], vfloat size)
{
    vfloat half = size * 0.5f;
    vfloat x = snap(corners[0][0]);
    vfloat y = snap(corners[0][1]);
    corners[0][0] = corners[2][0] = square_side(x, -half);
    corners[0][1] = corners[1][1] = square_side(y, -half);
    corners[1][0] = square_side(x, half);
    corners[2][1] = square_side(y, half);
}

/* Each end spreads along the line's shorter axis. */
RST_INLINE void expand_lines(vfloat corners[3][4], const rst_state *state)
{
    vfloat ends[2][2];
    for (size_t i = 0; i < 4; i++) {
        ends[i / 2][i % 2] = snap(corners[i / 2][i % 2]);
    }
    const vfloat across = vf_abs(ends[1][0] - ends[0][0]), down = vf_abs(ends[1][1] - ends[0][1]);
    const vmask steep = vf_less(across, down);
    vfloat half_width = vf_splat(state->line_width == 0 ? 0.5f : state->line_width / 2);
    if (state->flags & RST_STATE_PERPENDICULAR_WIDTH) {
        const vfloat slope = vf_clamp(vf_min(across, down) / vf_max(across, down), 0, 1);
        half_width *= vf_sqrt(1.0f + slope * slope);
    }
    half_width = snap(half_width);
    const vfloat half[2] = {vf_select(steep, half_width, vf_splat(0)),
                            vf_select(steep, vf_splat(0), half_width)};
    for (size_t axis = 0; axis < 2; axis++) {
        corners[0][axis] = ends[0][axis] - half[axis];
        corners[1][axis] = ends[1][axis] - half[axis];
        corners[2][axis] = ends[0][axis] + half[axis];
    }
}

/* Up to PARALLELOGRAM_BATCH lines (two indices each) or points (one). */
static bool bin_parallelograms(binner *self, const uint32_t *indices, size_t count, size_t ends)
{
    bin_scratch *scratch = self->scratch;
    for (size_t first = 0; first < count; first += RST_LANES) {
        vfloat corners[3][4];
        for (size_t k = 0; k < 3; k++) {
            const uint32_t *sources = indices + first * ends + (k == 1 ? ends - 1 : 0);
            vf_load_records(corners[k],
                            (vaddresses){self->batch->positions, 4 * sizeof(float), sources, ends});
            for (size_t lane = 0; lane < RST_LANES; lane++) {
                size_t corner = 3 * (first + lane) + k;
                scratch->corner_sources[corner] = sources[lane * ends];
                scratch->corner_indices[corner] = (uint32_t)corner;
            }
        }
        if (ends == 1) {
            expand_points(corners, point_sizes(self->batch, indices + first));
        } else {
            expand_lines(corners, &self->state->given);
        }
        for (size_t k = 0; k < 3; k++) {
            vf_store_records(scratch->corners[3 * first + k], 3 * sizeof scratch->corners[0],
                             corners[k]);
        }
    }
    self->header.parallelograms = true;
    bin_shapes shapes = {(const float *)scratch->corners, 3 * count, scratch->corner_sources,
                         scratch->corner_indices, count};
    return bin_shapes_as(self, &shapes, true, is_multisampled(self));
}

static bool bin_wireframe(binner *self)
{
    const rst_batch *batch = self->batch;
    bin_scratch *scratch = self->scratch;
    size_t facing = 0;
    for (size_t first = 0; first < batch->primitive_count; first += RST_LANES) {
        vtriangle t = load_triangles(batch->positions, batch->indices + 3 * first);
        vmask keep = vm_and(within_guard_band(triangle_extent(&t)),
                            vm_first((int)(batch->primitive_count - first)));
        keep_lanes(&t, keep);
        if (batch->state->cull != RST_CULL_NONE) {
            keep = vm_and(keep, faces_viewer(&t, batch->state->cull));
        }
        vi_store(scratch->facing + facing, vi_compress(vi_ramp() + (int32_t)first, vm_bits(keep)));
        facing += (size_t)__builtin_popcount(vm_bits(keep));
    }
    for (size_t next = 0; next < facing;) {
        uint32_t *edge = scratch->edges;
        for (; next < facing && edge + 6 <= scratch->edges + 2 * PARALLELOGRAM_BATCH; next++) {
            const uint32_t *corners = batch->indices + 3 * (size_t)scratch->facing[next];
            for (size_t k = 0; k < 3; k++) {
                *edge++ = corners[k];
                *edge++ = corners[(k + 1) % 3];
            }
        }
        memset(edge, 0, RST_BATCH_PADDING * sizeof *edge);
        if (!bin_parallelograms(self, scratch->edges, (size_t)(edge - scratch->edges) / 2, 2)) {
            return false;
        }
    }
    return true;
}

static bool submit(void *user, const rst_batch *batch, uint32_t state, const rst_sink *sink)
{
    raster_device *raster = user;
    raster_worker *worker = &raster->workers[sink->worker];
    binner self = {.raster = raster,
                   .worker = worker,
                   .scratch = worker->bin_scratch,
                   .batch = batch,
                   .sink = sink,
                   .state = raster_state_at(raster, state),
                   .header = {.order = sink->order, .state = state, .id = batch->id}};
    self.header.uniforms = batch->uniforms ? batch->uniforms : self.state->given.uniforms;
    size_t count = batch->primitive_count;
    if (batch->primitive != RST_TRIANGLES) {
        size_t ends = batch->primitive == RST_LINES ? 2 : 1;
        bool fits = true;
        for (size_t first = 0; fits && first < count; first += PARALLELOGRAM_BATCH) {
            fits = bin_parallelograms(&self, batch->indices + first * ends,
                                      RST_MIN(count - first, PARALLELOGRAM_BATCH), ends);
        }
        return fits;
    }
    if (batch->state->fill == RST_FILL_WIREFRAME) {
        return bin_wireframe(&self);
    }
    bin_shapes shapes = {batch->positions, batch->vertex_count, NULL, batch->indices, count};
    return is_multisampled(&self) ? bin_shapes_as(&self, &shapes, false, true)
                                  : bin_shapes_as(&self, &shapes, false, false);
}

const rst_bin_kernels RST_KERNEL(rst_bin) = {sizeof(bin_scratch), submit};
