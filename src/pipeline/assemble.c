/* Primitive assembly: rejects some primitives, clips some, and sends the rest on in batches. */
#include "pipeline/classic_transformer.h"
#include "pipeline/topology.h"
#include "pipeline/vertex_cache.h"

typedef struct assembly {
    vertex_cache *cache;
    const draw_record *record;
    rst_sink *sink;
    size_t vertex_count;  /* the cache's, and those that clipping added */
    size_t batch_corners; /* of each primitive in the batch */
    bool shades_late;     /* only what the device keeps */
    rst_batch batch;
} assembly;

RST_INLINE void attach_sources(assembly *self)
{
    const vertex_layout *layout = self->record->layout;
    const rst_attribute *sources = self->cache->sources;
    rst_batch *batch = &self->batch;
    batch->diffuse = sources[SOURCE_DIFFUSE];
    batch->specular = sources[SOURCE_SPECULAR];
    batch->uv[0] = sources[SOURCE_UV];
    batch->uv[1] = sources[SOURCE_SECOND_UV];
    RST_UNROLL
    for (size_t i = 0; i < RST_MAX_VARYING_STREAMS; i++) {
        batch->varying_counts[i] = layout->varying_counts[i];
        batch->varyings[i] =
            layout->varying_counts[i] ? sources[SOURCE_VARYINGS + i] : (rst_attribute){0};
    }
    batch->point_sizes =
        layout->sizes[SOURCE_POINT_SIZE] ? sources[SOURCE_POINT_SIZE] : (rst_attribute){0};
}

static bool shade_kept(void *argument, const uint32_t *slots, size_t count)
{
    assembly *self = argument;
    bool listed = RST_KERNEL(rst_complete_listed)(self->cache, slots, count);
    attach_sources(self);
    return listed;
}

/* Sends the indices before `end`, which must have padding after them. */
static void send(assembly *self, const uint32_t *indices, const uint32_t *end)
{
    static const rst_primitive kinds[] = {[1] = RST_POINTS, RST_LINES, RST_TRIANGLES};
    const draw_record *record = self->record;
    rst_batch *batch = &self->batch;
    batch->primitive = kinds[self->batch_corners];
    batch->primitive_count = count_primitives(batch->primitive, (size_t)(end - indices));
    batch->indices = indices;
    batch->id = record->id + self->cache->held.instance * record->id_step;
    batch->vertex_count = self->vertex_count;
    batch->positions = self->cache->points[0];
    batch->uniforms = record->uniforms;
    if (!self->shades_late) {
        attach_sources(self);
    }
    self->sink->shade_kept = self->shades_late ? shade_kept : NULL;
    self->sink->argument = self;
    rst_sink_emit(self->sink, batch, record->state);
}

/* Returns where the next batch's indices go. */
static uint32_t *send_assembled(assembly *self, uint32_t *end)
{
    if (end > self->cache->indices) {
        memset(end, 0, RST_BATCH_PADDING * sizeof *end);
        send(self, self->cache->indices, end);
    }
    self->vertex_count = self->cache->count;
    return self->cache->indices;
}

/* Sends the batch if another primitive's new vertices might not fit. */
RST_INLINE uint32_t *make_room(assembly *self, uint32_t *next)
{
    bool fits = self->vertex_count + 2 * MAX_POLYGON_VERTICES <= self->cache->count + CLIP_ROOM;
    return fits ? next : send_assembled(self, next);
}

static const void *slot_value(const vertex_cache *cache, size_t source, uint32_t slot)
{
    return (const char *)cache->sources[source].data + slot * cache->sources[source].stride;
}

/* Copies the attributes into the cache's own memory, where more can be added. */
static void own_attributes(vertex_cache *cache, const vertex_layout *layout)
{
    FOR_EACH_BIT (i, layout->present & INTERPOLATED_SOURCES) {
        if (cache->sources[i].stride && cache->sources[i].data != cache->values[i]) {
            cache->sources[i] = copy_values(cache->values[i], cache->sources[i], layout->sizes[i],
                                            NULL, cache->count);
        }
    }
}

/* A clip_vertex holds the attributes one after another, in the order of their sources. Returns how
 * many of them are floats. */
static size_t read_vertices(const assembly *self, const uint32_t *slots, size_t count,
                            clip_vertex *vertices)
{
    vertex_cache *cache = self->cache;
    const vertex_layout *layout = self->record->layout;
    own_attributes(cache, layout);
    size_t offset = 0;
    for (size_t k = 0; k < count; k++) {
        vertices[k].slot = slots[k];
        offset = offsetof(clip_vertex, colors);
        FOR_EACH_BIT (i, layout->present & INTERPOLATED_SOURCES) {
            memcpy((char *)&vertices[k] + offset, slot_value(cache, i, slots[k]), layout->sizes[i]);
            offset += layout->sizes[i];
        }
    }
    if (self->record->setup->kind == SETUP_CLASSIC) {
        RST_KERNEL(rst_classic_clip_positions)(cache, vertices, count);
    } else {
        RST_KERNEL(rst_homogeneous_clip_positions)(cache, vertices, count);
    }
    return (offset - offsetof(clip_vertex, values)) / sizeof(float);
}

static void project_new_vertex(const draw_record *record, const double position[4], float out[4])
{
    const screen_map *map = &record->setup->screen;
    if (record->setup->kind == SETUP_CLASSIC) {
        vfloat point[4];
        for (size_t i = 0; i < 4; i++) {
            point[i] = vf_splat((float)position[i]);
        }
        project(point, map, record->depth_bias);
        for (size_t i = 0; i < 4; i++) {
            out[i] = point[i][0];
        }
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        double value = position[i] / position[CLIP_W];
        if (record->setup->kind == SETUP_HOMOGENEOUS) {
            value =
                value * map->scale[i] + (map->offset[i] + (i == CLIP_Z ? record->depth_bias : 0));
        }
        out[i] = (float)value;
    }
    out[3] = (float)(1 / position[CLIP_W]);
}

static uint32_t add_vertex(assembly *self, const clip_vertex *vertex)
{
    vertex_cache *cache = self->cache;
    const vertex_layout *layout = self->record->layout;
    const size_t slot = self->vertex_count++;
    if (vertex->slot == NEW_VERTEX) {
        project_new_vertex(self->record, vertex->position, cache->points[slot]);
    } else {
        memcpy(cache->points[slot], cache->points[vertex->slot], sizeof cache->points[slot]);
    }
    const char *from = (const char *)vertex + offsetof(clip_vertex, colors);
    FOR_EACH_BIT (i, layout->present & INTERPOLATED_SOURCES) {
        if (cache->sources[i].stride) {
            memcpy(cache->values[i] + slot * layout->sizes[i], from, layout->sizes[i]);
        }
        from += layout->sizes[i];
    }
    return (uint32_t)slot;
}

/* A primitive that needs vertices of its own: for clipping, or for other colours. */
typedef struct own_primitive {
    const uint32_t *slots;
    size_t count;
    uint32_t provoking_slot; /* whose colours all take, if the shading is flat */
    bool takes_back_colors;
} own_primitive;

static void choose_colors(const assembly *self, const own_primitive *primitive, clip_vertex *vertex)
{
    const draw_record *record = self->record;
    const uint32_t slot = record->spreads_first_color ? primitive->provoking_slot : vertex->slot;
    for (size_t i = 0; i < 2; i++) {
        bool back = primitive->takes_back_colors && record->layout->sizes[SOURCE_BACK_DIFFUSE + i];
        memcpy(&vertex->colors[i],
               slot_value(self->cache, (back ? SOURCE_BACK_DIFFUSE : SOURCE_DIFFUSE) + i, slot),
               sizeof vertex->colors[i]);
    }
}

/* Where the fan over a clipped polygon starts. A device interpolates from a triangle's first
 * corner, and loses precision if that lies at the near plane, with an rhw far above the visible
 * pixels'. */
static size_t fan_start(const clip_job *job, const clip_vertex *polygon, size_t count)
{
    size_t farthest = 0;
    for (size_t i = 1; i < count && job->setup->kind != SETUP_CLASSIC; i++) {
        farthest = polygon[i].position[CLIP_W] > polygon[farthest].position[CLIP_W] ? i : farthest;
    }
    return farthest;
}

/* A line is clipped as the triangle (0, 1, 0). Returns the end of the indices. */
static uint32_t *clip_primitive(assembly *self, const own_primitive *primitive, uint32_t codes,
                                uint32_t *next)
{
    const size_t corner_count = primitive->count;
    clip_vertex vertices[4];
    clip_job job;
    job.setup = self->record->setup;
    job.value_count = read_vertices(self, primitive->slots, corner_count, vertices);
    job.distance_count = clip_distance_count(self->record);
    /* With every plane, two triangles cut their shared edge alike, whatever their third corners. */
    const uint32_t planes =
        RST_CLIP_NEEDED | ((1u << job.distance_count) - 1) * CLIP_FIRST_DISTANCE;
    job.planes = job.setup->exact || !(codes & CLIP_NEEDED) ? codes : planes;
    for (size_t k = 0; k < corner_count; k++) {
        choose_colors(self, primitive, &vertices[k]);
    }
    if (corner_count == 1) {
        *next = add_vertex(self, vertices);
        return next + 1;
    }
    for (size_t half = 0; half < (corner_count == 4 ? 2 : 1); half++) {
        job.polygons[0][0] = vertices[0];
        job.polygons[0][1] = vertices[1 + half];
        job.polygons[0][2] = vertices[corner_count == 2 ? 0 : 2 + half];
        size_t count = 0;
        const clip_vertex *polygon = rst_clip(&job, &count);
        const uint32_t first = (uint32_t)self->vertex_count;
        const size_t start =
            corner_count == 2 || !(codes & CLIP_NEEDED) ? 0 : fan_start(&job, polygon, count);
        for (size_t i = 0; i < (corner_count == 2 ? RST_MIN(count, 2) : count); i++) {
            uint32_t slot = add_vertex(self, &polygon[(start + i) % count]);
            if (i + 1 >= RST_MIN(corner_count, 3)) {
                next = append_primitive(
                    next, (const uint32_t[]){first, corner_count == 2 ? slot : slot - 1, slot},
                    RST_MIN(corner_count, 3));
            }
        }
    }
    return next;
}

/* For the exact sort: the least Z of each triangle that a primitive became. */
static void list_pieces(const assembly *self, size_t primitive, const uint32_t *indices,
                        const uint32_t *end)
{
    vertex_cache *cache = self->cache;
    for (uint32_t piece = 0; indices < end; indices += 3, piece++) {
        float nearest = 1e9f;
        for (size_t k = 0; k < 3; k++) {
            nearest = RST_MIN(cache->points[indices[k]][2], nearest);
        }
        sorted_item *item = rst_buffer_push(cache->ctx, cache->pieces, sizeof *item);
        if (item) {
            *item =
                (sorted_item){.depth = nearest, .primitive = (uint32_t)primitive, .piece = piece};
        }
        cache->out_of_memory |= !item;
    }
}

static uint32_t *sort_pieces(const assembly *self, size_t i, uint32_t *start, uint32_t *end)
{
    const primitive_range *range = &self->cache->held;
    if (self->cache->pieces) {
        list_pieces(self, range->first + i, start, end);
        return start;
    }
    const uint32_t *piece = start + 3 * (size_t)range->items[i].piece;
    if (piece >= end) {
        return start;
    }
    memmove(start, piece, 3 * sizeof *start);
    return start + 3;
}

RST_INLINE void assemble(assembly *self, size_t corner_count, bool by_piece)
{
    vertex_cache *cache = self->cache;
    const uint32_t *codes = cache->codes;
    const uint32_t *corners = cache->corners;
    const uint32_t reject = self->record->reject;
    const size_t count = cache->corner_count / corner_count;
    uint32_t *next = cache->indices;
    for (size_t i = 0; i < count; i++, corners += corner_count) {
        uint32_t any = 0;
        uint32_t all = reject;
        for (size_t k = 0; k < corner_count; k++) {
            any |= codes[corners[k]];
            all &= codes[corners[k]];
        }
        uint32_t *start = next;
        if (RST_UNLIKELY((any & (CLIP_NEEDED | CLIP_NOT_FINITE)) != 0 && !all)) {
            start = next = make_room(self, next);
            if (!(any & CLIP_NOT_FINITE) && corner_count > 1) {
                next = clip_primitive(self, &(own_primitive){corners, corner_count, corners[0]},
                                      any, next);
            }
        } else {
            uint32_t *appended = append_primitive(next, corners, corner_count);
            next = all ? next : appended;
        }
        if (by_piece) {
            next = sort_pieces(self, i, start, next);
        }
    }
    send_assembled(self, next);
}

/* From here on: what depends on a face's side, and flat lines whose last vertex provokes. */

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
        next = send_assembled(self, next);
        self->batch_corners = RST_MIN(primitive->count, 3);
    }
    const bool recolors =
        primitive->takes_back_colors ||
        (self->record->spreads_first_color && primitive->provoking_slot != primitive->slots[0]);
    return any & CLIP_NEEDED || recolors
               ? clip_primitive(self, primitive, any, make_room(self, next))
               : append_primitive(next, primitive->slots, primitive->count);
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
    double area = 0;
    for (size_t k = 2; k < count; k++) {
        const double *a = v[0].position, *b = v[k - 1].position, *c = v[k].position;
        area += a[CLIP_X] * (b[CLIP_Y] * c[CLIP_W] - c[CLIP_Y] * b[CLIP_W]) +
                b[CLIP_X] * (c[CLIP_Y] * a[CLIP_W] - a[CLIP_Y] * c[CLIP_W]) +
                c[CLIP_X] * (a[CLIP_Y] * b[CLIP_W] - b[CLIP_Y] * a[CLIP_W]);
    }
    return area * scale;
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
    FOR_EACH_BIT (k, outline_edges(self, face.slots, face.count, number)) {
        const uint32_t ends[2] = {face.slots[k], face.slots[k + 1 == face.count ? 0 : k + 1]};
        const own_primitive part = {ends, mode == RST_POLYGON_LINE ? 2 : 1, face.provoking_slot,
                                    face.takes_back_colors};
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

static void assemble_by_side(assembly *self, size_t corner_count)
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
    send_assembled(self, next);
}

static bool needs_sides(const draw_record *record, size_t corner_count)
{
    const geometry_setup *setup = record->setup;
    if (corner_count == 2) {
        return setup->last_vertex_provokes && record->spreads_first_color;
    }
    return corner_count > 2 &&
           (setup->modes[0] || setup->modes[1] || record->layout->present & BACK_SOURCES);
}

/* About half of a mesh faces away, and of a distant one few triangles hold a sample. If attributes
 * take work, and clipping does not need them, they wait until the device has culled. */
RST_INLINE bool can_shade_late(const vertex_cache *cache, const rst_device *device)
{
    const draw_record *record = cache->held.record;
    return (record->computes_attributes || cache->scattered) && record->is_filled &&
           !(record->program && record->program->shapes_geometry) &&
           !(cache->any_codes & CLIP_NEEDED) && device->waves && device->waves->calls_shade_kept;
}

void RST_KERNEL(rst_assemble_primitives)(vertex_cache *cache, rst_sink *sink)
{
    const draw_record *record = cache->held.record;
    const bool exact = record->setup->exact;
    const size_t corner_count = corner_count_of(record->primitive);
    const bool by_piece = cache->pieces || (cache->held.items && exact);
    const bool by_side = needs_sides(record, corner_count);
    assembly self; /* too large to clear for every draw */
    self.cache = cache;
    self.record = record;
    self.sink = sink;
    self.vertex_count = cache->count;
    self.batch_corners = RST_MIN(corner_count, 3);
    self.shades_late = !by_piece && !by_side && can_shade_late(cache, sink->device);
    if (!self.shades_late) {
        RST_KERNEL(rst_complete_vertices)(cache);
    }
    if (by_piece) {
        assemble(&self, corner_count, true);
        return;
    }
    /* The raster device drops what is off the screen faster than this could. */
    const uint32_t reject = sink->device->waves && !exact ? 0 : record->reject;
    if (RST_UNLIKELY(by_side)) {
        assemble_by_side(&self, corner_count);
    } else if (corner_count == 4) {
        assemble(&self, 4, false);
    } else if (!(cache->any_codes & (CLIP_NEEDED | CLIP_NOT_FINITE | reject))) {
        send(&self, cache->corners, cache->corners + cache->corner_count);
    } else if (corner_count == 3) {
        assemble(&self, 3, false);
    } else {
        assemble(&self, corner_count, false);
    }
}
