/* The slower way through primitive assembly: for back colours, outlines and corner points, and for
 * flat lines whose last vertex provokes. */
#include "pipeline/assemble.h"

/* Adds a primitive of any kind to the batch, after sending one of another kind. */
static uint32_t *add_primitive(assembly *self, const own_primitive *primitive, uint32_t *next)
{
    const vertex_cache *cache = self->cache;
    uint32_t any = 0;
    uint32_t all = self->record->reject;
    for (size_t k = 0; k < primitive->count; k++) {
        any |= cache->codes[primitive->slots[k]];
        all &= cache->codes[primitive->slots[k]];
    }
    if (all) {
        return next;
    }
    if (self->batch_corners != RST_MIN(primitive->count, 3) ||
        next - cache->indices >= RST_BATCH_MAX_PRIMITIVES) {
        next = RST_KERNEL(rst_send_assembled)(self, next);
        self->batch_corners = RST_MIN(primitive->count, 3);
    }
    const bool recolors =
        primitive->takes_back_colors ||
        (self->record->spreads_first_color && primitive->provoking_slot != primitive->slots[0]);
    return any & CLIP_NEEDED || recolors || primitive->z_offset != 0
               ? RST_KERNEL(rst_clip_primitive)(self, primitive, any, make_room(self, next))
               : append_primitive(next, primitive->slots, primitive->count);
}

/* Of the rows (position[x], position[y], w), summed over a face's triangles. */
static double determinant(const clip_vertex *v, size_t count, int x, int y)
{
    double sum = 0;
    for (size_t k = 2; k < count; k++) {
        const double *a = v[0].position, *b = v[k - 1].position, *c = v[k].position;
        sum += a[x] * (b[y] * c[CLIP_W] - c[y] * b[CLIP_W]) +
               b[x] * (c[y] * a[CLIP_W] - a[y] * c[CLIP_W]) +
               c[x] * (a[y] * b[CLIP_W] - b[y] * a[CLIP_W]);
    }
    return sum;
}

/* Positive if the face is counter-clockwise on the screen. Where it needs clipping, the determinant
 * of the rows (x, y, w) gives the side even behind the eye (Olano and Greer, "Triangle Scan
 * Conversion using 2D Homogeneous Coordinates"). */
static double face_area(const assembly *self, const uint32_t *slots, size_t count)
{
    const vertex_cache *cache = self->cache;
    const screen_map *map = &self->record->setup->screen;
    clip_vertex v[4];
    uint32_t any = 0;
    for (size_t k = 0; k < count; k++) {
        any |= cache->codes[slots[k]];
        v[k].slot = slots[k];
        v[k].position[CLIP_X] = cache->points[slots[k]][0];
        v[k].position[CLIP_Y] = cache->points[slots[k]][1];
        v[k].position[CLIP_W] = 1;
    }
    double scale = -1; /* y is down */
    if (any & CLIP_NEEDED) {
        RST_KERNEL(rst_homogeneous_clip_positions)(cache, v, count);
        scale = -(double)map->scale[0] * map->scale[1];
    }
    return determinant(v, count, CLIP_X, CLIP_Y) * scale;
}

/* The face's max(|dZ/dX|, |dZ/dY|). By Cramer's rule, its plane is z = (Dzy * x + Dxz * y) / Dxy +
 * c * w, where D is the determinant. */
static double depth_slope(const assembly *self, const uint32_t *slots, size_t count)
{
    const float *scale = self->record->setup->screen.scale;
    clip_vertex v[4];
    for (size_t k = 0; k < count; k++) {
        v[k].slot = slots[k];
    }
    RST_KERNEL(rst_homogeneous_clip_positions)(self->cache, v, count);
    const double area = determinant(v, count, CLIP_X, CLIP_Y) / scale[2];
    const double across = __builtin_fabs(determinant(v, count, CLIP_Z, CLIP_Y) / (area * scale[0]));
    const double down = __builtin_fabs(determinant(v, count, CLIP_X, CLIP_Z) / (area * scale[1]));
    return across + down < 1e30 ? RST_MAX(across, down) : 0;
}

/* A bit for each corner that starts an edge of the outline. `number` counts in the instance. */
static uint32_t outline_edges(const assembly *self, const uint32_t *slots, size_t count,
                              size_t number)
{
    const draw_record *record = self->record;
    uint32_t edges = (1u << count) - 1;
    if (record->primitive == RST_POLYGON) {
        edges = (number == 0) | 2 | (uint32_t)(number + 1 == record->instance_primitives) << 2;
    } else if (!primitive_is_list(record->primitive)) {
        return edges;
    }
    for (size_t k = 0; k < count && record->layout->sizes[SOURCE_EDGE_FLAG]; k++) {
        float flag = 0;
        memcpy(&flag, slot_value(self->cache, SOURCE_EDGE_FLAG, slots[k]), sizeof flag);
        edges &= ~((uint32_t)(flag == 0) << k);
    }
    return edges;
}

static uint32_t *add_face(assembly *self, own_primitive face, double area, size_t number,
                          uint32_t *next)
{
    const draw_record *record = self->record;
    const bool back = record->setup->clockwise_front ? area > 0 : area < 0;
    const rst_polygon_mode mode = record->setup->modes[back];
    if ((record->cull == RST_CULL_CLOCKWISE && area < 0) ||
        (record->cull == RST_CULL_COUNTERCLOCKWISE && area > 0)) {
        return next;
    }
    face.takes_back_colors = back && record->layout->present & BACK_SOURCES;
    if (mode == RST_POLYGON_FILL) {
        return add_primitive(self, &face, next);
    }
    if (record->setup->outline_slope != 0) {
        face.z_offset =
            (float)(record->setup->outline_slope * depth_slope(self, face.slots, face.count));
    }
    FOR_EACH_BIT (k, outline_edges(self, face.slots, face.count, number)) {
        const uint32_t ends[2] = {face.slots[k], face.slots[k + 1 == face.count ? 0 : k + 1]};
        const own_primitive part = {ends, mode == RST_POLYGON_LINE ? 2 : 1, face.provoking_slot,
                                    face.takes_back_colors, face.z_offset};
        next = add_primitive(self, &part, next);
    }
    return next;
}

static bool is_finite(const vertex_cache *cache, const uint32_t *slots, size_t count)
{
    uint32_t any = 0;
    for (size_t k = 0; k < count; k++) {
        any |= cache->codes[slots[k]];
    }
    return !(any & CLIP_NOT_FINITE);
}

void RST_KERNEL(rst_assemble_by_side)(assembly *self, size_t corner_count)
{
    vertex_cache *cache = self->cache;
    const primitive_range *range = &cache->held;
    const size_t count = cache->corner_count / corner_count;
    /* A polygon has one side, though some of its triangles may have no area to tell it by. */
    const size_t face_size =
        self->record->primitive == RST_POLYGON && !range->items ? range->count : 1;
    uint32_t *next = cache->indices;
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *slots = cache->corners + i * corner_count;
        if (corner_count > 2 && i % face_size == 0) {
            area = 0;
            for (const uint32_t *part = slots; part < slots + face_size * corner_count;
                 part += corner_count) {
                area +=
                    is_finite(cache, part, corner_count) ? face_area(self, part, corner_count) : 0;
            }
        }
        if (!is_finite(cache, slots, corner_count)) {
            continue;
        }
        size_t number = range->items ? range->items[i].primitive % self->record->instance_primitives
                                     : range->first + i % range->count;
        next = corner_count == 2 ? add_primitive(self, &(own_primitive){slots, 2, slots[1]}, next)
                                 : add_face(self, (own_primitive){slots, corner_count, slots[0]},
                                            area, number, next);
    }
    RST_KERNEL(rst_send_assembled)(self, next);
}
