/* Culls a batch, turns its lines and points into triangles and squares, and stores them. */
#include "base/simd.h"
#include "palette/device/device.h"

#include <math.h>

typedef struct binner {
    palette_device *device;
    const rst_batch *batch;
    const palette_state *state;
    uint32_t state_number, order;
    triangle_block **block;
    float scale;
} binner;

RST_INLINE void load_attribute(void *to, rst_attribute attribute, uint32_t index, size_t bytes)
{
    memcpy(to, (const char *)attribute.data + index * attribute.stride, bytes);
}

/* Its colours come from the vertex `provoking` if shading is flat. */
RST_INLINE palette_vertex load_vertex(const binner *self, uint32_t index, uint32_t provoking)
{
    const rst_batch *batch = self->batch;
    const float *position = batch->positions + 4 * (size_t)index;
    const uint32_t colored = batch->state->shade == RST_SHADE_FLAT ? provoking : index;
    float uv[2] = {0, 0};
    uint32_t color = 0xffffffff;
    uint32_t specular = 0xff000000;
    if (self->state->level_count && batch->uv[0].data) {
        load_attribute(uv, batch->uv[0], index, sizeof uv);
    }
    if (batch->diffuse.data) {
        load_attribute(&color, batch->diffuse, colored, sizeof color);
    }
    if (self->state->lit && batch->specular.data) {
        load_attribute(&specular, batch->specular, colored, sizeof specular);
    }
    return (palette_vertex){(position[0] + 0.5f) * self->scale,
                            (position[1] + 0.5f) * self->scale,
                            position[2],
                            position[3],
                            uv[0],
                            uv[1],
                            (float)(specular >> 24) * (128.0f / 255),
                            color | self->state->ignored_color};
}

/* Appends a triangle that has rows in [top, bottom). NULL when the wave is full. */
RST_INLINE binned_triangle *add_triangle(const binner *self, int32_t top, int32_t bottom)
{
    triangle_block *block = *self->block;
    if (RST_UNLIKELY(!block || block->order != self->order || block->count == BLOCK_TRIANGLES)) {
        const size_t taken = atomic_fetch_add(&self->device->blocks_taken, 1);
        if (taken >= self->device->block_capacity) {
            return NULL;
        }
        block = *self->block = &self->device->blocks[taken];
        block->order = self->order;
        block->count = 0;
        block->all_bands = (palette_y_range){UINT16_MAX, 0};
        memset(block->bands, 0, sizeof block->bands);
    }
    const palette_y_range bands = {(uint16_t)(top / BAND_ROWS),
                                   (uint16_t)((bottom + BAND_ROWS - 1) / BAND_ROWS)};
    block->all_bands.top = RST_MIN(block->all_bands.top, bands.top);
    block->all_bands.bottom = RST_MAX(block->all_bands.bottom, bands.bottom);
    block->bands[block->count] = bands;
    binned_triangle *triangle = &block->triangles[block->count++];
    triangle->state = self->state_number;
    triangle->is_square = false;
    return triangle;
}

RST_INLINE bool is_in_guard_band(const binner *self, const palette_vertex *vertex)
{
    const float low = (PALETTE_GUARD_LOW - RST_MAX_POINT_SIZE) * self->scale;
    const float high = (PALETTE_GUARD_HIGH + RST_MAX_POINT_SIZE) * self->scale;
    return vertex->x > low && vertex->x < high && vertex->y > low && vertex->y < high;
}

RST_INLINE palette_vertex moved(palette_vertex vertex, float dx, float dy)
{
    vertex.x += dx;
    vertex.y += dy;
    return vertex;
}

/* A point's square or half a line. Like all below, it gives false when the wave is full. */
RST_INLINE bool bin_shape(const binner *self, palette_vertex a, palette_vertex b, palette_vertex c,
                          bool is_square)
{
    const rst_rect scissor = self->state->scissor;
    const rst_rect box =
        rst_rect_intersect(scissor, (rst_rect){palette_snap(RST_MIN(RST_MIN(a.x, b.x), c.x)),
                                               palette_snap(RST_MIN(RST_MIN(a.y, b.y), c.y)),
                                               palette_snap(RST_MAX(RST_MAX(a.x, b.x), c.x)),
                                               palette_snap(RST_MAX(RST_MAX(a.y, b.y), c.y))});
    if (rst_rect_is_empty(box)) {
        return true;
    }
    binned_triangle *triangle = add_triangle(self, box.top, box.bottom);
    if (triangle) {
        triangle->corners[0] = a;
        triangle->corners[1] = b;
        triangle->corners[2] = c;
        triangle->is_square = is_square;
    }
    return triangle != NULL;
}

/* In samples, for a width in pixels whose default is 1. Less than a sample could vanish. */
RST_INLINE float half_width(const binner *self, float pixels)
{
    return RST_CLAMP((pixels == 0 ? 1 : pixels) * self->scale, 1,
                     RST_MAX_POINT_SIZE * self->scale) /
           2;
}

static bool bin_point(const binner *self, uint32_t index)
{
    const palette_vertex center = load_vertex(self, index, index);
    const float half = half_width(self, self->batch->state->point_size);
    return !is_in_guard_band(self, &center) ||
           bin_shape(self, moved(center, -half, -half), moved(center, half, -half),
                     moved(center, -half, half), true);
}

/* A parallelogram, whose width lies along the shorter axis. */
static bool bin_line(const binner *self, uint32_t from, uint32_t to, uint32_t provoking)
{
    const palette_vertex a = load_vertex(self, from, provoking);
    const palette_vertex b = load_vertex(self, to, provoking);
    const bool steep = fabsf(b.y - a.y) > fabsf(b.x - a.x);
    const float half = half_width(self, self->batch->state->line_width);
    const float dx = steep ? half : 0;
    const float dy = steep ? 0 : half;
    return !is_in_guard_band(self, &a) || !is_in_guard_band(self, &b) ||
           (bin_shape(self, moved(a, -dx, -dy), moved(a, dx, dy), moved(b, -dx, -dy), false) &&
            bin_shape(self, moved(a, dx, dy), moved(b, -dx, -dy), moved(b, dx, dy), false));
}

/* Finds the triangles to draw among a vector of them, and their rows. Facing is judged before
 * snapping, which can turn a small triangle over. */
RST_INLINE vmask cull_triangles(const binner *self, const uint32_t *indices, vint *top,
                                vint *bottom)
{
    vfloat x[3];
    vfloat y[3];
    vint column[3];
    vint row[3];
    RST_UNROLL
    for (int k = 0; k < 3; k++) {
        vfloat xy[2];
        vf_load_short_records(
            xy, (vaddresses){self->batch->positions, 4 * sizeof(float), indices + k, 3});
        x[k] = xy[0];
        y[k] = xy[1];
        column[k] = vi_truncate(vf_floor((x[k] + 0.5f) * self->scale + 0.5f));
        row[k] = vi_truncate(vf_floor((y[k] + 0.5f) * self->scale + 0.5f));
    }
    const rst_cull cull = self->batch->state->cull;
    const vfloat area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
    vmask kept = cull == RST_CULL_NONE
                     ? vm_from_bits(RST_ALL_LANES)
                     : vf_less_equal(cull == RST_CULL_CLOCKWISE ? area : -area, vf_splat(0));

    const vint left = vi_min(vi_min(column[0], column[1]), column[2]);
    const vint right = vi_max(vi_max(column[0], column[1]), column[2]);
    *top = vi_min(vi_min(row[0], row[1]), row[2]);
    *bottom = vi_max(vi_max(row[0], row[1]), row[2]);
    /* Clipping leaves a corner far outside only if rounding went wild. */
    const int32_t scale = self->device->scale;
    kept = vm_and(kept, vi_less(vi_splat((PALETTE_GUARD_LOW - RST_MAX_POINT_SIZE) * scale),
                                vi_min(left, *top)));
    kept = vm_and(kept, vi_less(vi_max(right, *bottom),
                                vi_splat((PALETTE_GUARD_HIGH + RST_MAX_POINT_SIZE) * scale)));
    if (self->batch->state->fill == RST_FILL_WIREFRAME) {
        return kept;
    }
    const rst_rect scissor = self->state->scissor;
    *top = vi_max(*top, vi_splat(scissor.top));
    *bottom = vi_min(*bottom, vi_splat(scissor.bottom));
    kept = vm_and(kept, vi_less(*top, *bottom));
    return vm_and(kept, vi_less(vi_max(left, vi_splat(scissor.left)),
                                vi_min(right, vi_splat(scissor.right))));
}

RST_INLINE bool bin_triangle(const binner *self, const uint32_t corners[3], int32_t top,
                             int32_t bottom)
{
    if (self->batch->state->fill == RST_FILL_WIREFRAME) {
        return bin_line(self, corners[0], corners[1], corners[0]) &&
               bin_line(self, corners[1], corners[2], corners[0]) &&
               bin_line(self, corners[2], corners[0], corners[0]);
    }
    binned_triangle *triangle = add_triangle(self, top, bottom);
    for (int k = 0; triangle && k < 3; k++) {
        triangle->corners[k] = load_vertex(self, corners[k], corners[0]);
    }
    return triangle != NULL;
}

static bool bin_triangles(const binner *self)
{
    const size_t count = self->batch->primitive_count;
    for (size_t first = 0; first < count; first += RST_LANES) {
        const uint32_t *indices = self->batch->indices + 3 * first;
        vint top;
        vint bottom;
        const vmask kept =
            vm_and(cull_triangles(self, indices, &top, &bottom), vm_first((int)(count - first)));
        for (uint32_t left = vm_bits(kept); left; left &= left - 1) {
            const int lane = __builtin_ctz(left);
            if (!bin_triangle(self, indices + 3 * lane, top[lane], bottom[lane])) {
                return false;
            }
        }
    }
    return true;
}

static bool submit(void *user, const rst_batch *batch, uint32_t state, const rst_sink *sink)
{
    palette_device *device = user;
    const binner self = {device,
                         batch,
                         (const palette_state *)device->states.data + state,
                         state,
                         sink->order,
                         &device->open_blocks[sink->worker],
                         (float)device->scale};
    if (batch->primitive == RST_TRIANGLES) {
        return bin_triangles(&self);
    }
    const uint32_t *indices = batch->indices;
    bool fits = true;
    for (size_t i = 0; fits && i < batch->primitive_count; i++) {
        fits = batch->primitive == RST_POINTS
                   ? bin_point(&self, indices[i])
                   : bin_line(&self, indices[2 * i], indices[2 * i + 1], indices[2 * i]);
    }
    return fits;
}

const palette_bin_kernels RST_KERNEL(rst_palette_binning) = {submit};
