/* Primitive assembly: rejects some primitives, clips some, and sends the rest on in batches. */
#include "pipeline/assemble.h"

#include "pipeline/classic_transformer.h"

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

uint32_t *RST_KERNEL(rst_send_assembled)(assembly *self, uint32_t *end)
{
    if (end > self->cache->indices) {
        memset(end, 0, RST_BATCH_PADDING * sizeof *end);
        send(self, self->cache->indices, end);
    }
    self->vertex_count = self->cache->count;
    return self->cache->indices;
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

static uint32_t add_vertex(assembly *self, const clip_vertex *vertex, float z_offset)
{
    vertex_cache *cache = self->cache;
    const vertex_layout *layout = self->record->layout;
    const size_t slot = self->vertex_count++;
    if (vertex->slot == NEW_VERTEX) {
        project_new_vertex(self->record, vertex->position, cache->points[slot]);
    } else {
        memcpy(cache->points[slot], cache->points[vertex->slot], sizeof cache->points[slot]);
    }
    if (z_offset != 0) {
        cache->points[slot][2] += z_offset;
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

/* A line is clipped as the triangle (0, 1, 0). */
uint32_t *RST_KERNEL(rst_clip_primitive)(assembly *self, const own_primitive *primitive,
                                         uint32_t codes, uint32_t *next)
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
    job.planes = job.setup->exact ? codes : planes;
    for (size_t k = 0; k < corner_count; k++) {
        choose_colors(self, primitive, &vertices[k]);
    }
    if (corner_count == 1 || !(job.setup->exact || codes & CLIP_NEEDED)) {
        uint32_t copies[4]; /* with other colours or depths, but not cut */
        for (size_t k = 0; k < corner_count; k++) {
            copies[k] = add_vertex(self, &vertices[k], primitive->z_offset);
        }
        return append_primitive(next, copies, corner_count);
    }
    if (job.setup->kind == SETUP_CLASSIC) {
        RST_KERNEL(rst_classic_clip_positions)(self->cache, vertices, corner_count);
    } else {
        RST_KERNEL(rst_homogeneous_clip_positions)(self->cache, vertices, corner_count);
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
            uint32_t slot = add_vertex(self, &polygon[(start + i) % count], primitive->z_offset);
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
                next = RST_KERNEL(rst_clip_primitive)(
                    self, &(own_primitive){corners, corner_count, corners[0]}, any, next);
            }
        } else {
            uint32_t *appended = append_primitive(next, corners, corner_count);
            next = all ? next : appended;
        }
        if (by_piece) {
            next = sort_pieces(self, i, start, next);
        }
    }
    RST_KERNEL(rst_send_assembled)(self, next);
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
        RST_KERNEL(rst_assemble_by_side)(&self, corner_count);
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
