/* Primitive assembly: rejects some primitives, clips some, and sends the rest on in batches. */
#include "device/primitives.h"
#include "pipeline/clip.h"
#include "pipeline/transformer.h"
#include "pipeline/vertex_cache.h"

typedef struct assembly {
    vertex_cache *cache;
    const draw_record *record;
    rst_sink *sink;
    size_t vertex_count; /* the cache's, and those that clipping added */
} assembly;

/* Sends the indices before `end`, which must have padding after them. */
static void send(const assembly *self, const uint32_t *indices, const uint32_t *end)
{
    const draw_plan *plan = self->record->plan;
    const rst_attribute *sources = self->cache->sources;
    rst_batch batch;
    batch.primitive = rst_batch_primitive(self->record->primitive);
    batch.primitive_count = rst_primitive_count(batch.primitive, (size_t)(end - indices));
    batch.indices = indices;
    batch.id = self->record->id;
    batch.vertex_count = self->vertex_count;
    batch.positions = self->cache->points[0];
    batch.diffuse = sources[SOURCE_DIFFUSE];
    batch.specular = sources[SOURCE_SPECULAR];
    batch.uv[0] = sources[SOURCE_UV];
    batch.uv[1] = sources[SOURCE_SECOND_UV];
    batch.uniforms = NULL;
    batch.point_sizes = (rst_attribute){0};
    RST_UNROLL
    for (size_t i = 0; i < RST_MAX_VARYING_STREAMS; i++) {
        bool present = SOURCE_VARYINGS + i < plan->source_count;
        batch.varyings[i] = present ? sources[SOURCE_VARYINGS + i] : (rst_attribute){0};
        batch.varying_counts[i] = plan->sizes[SOURCE_VARYINGS + i] / (int)sizeof(float);
    }
    rst_sink_emit(self->sink, &batch, self->record->state);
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

/* A clip_vertex holds the attributes one after another, in the order of their sources. */
static void read_attributes(const assembly *self, uint32_t slot, clip_vertex *vertex)
{
    const draw_plan *plan = self->record->plan;
    char *to = (char *)vertex + offsetof(clip_vertex, colors);
    for (size_t i = SOURCE_DIFFUSE; i < plan->source_count; to += plan->sizes[i++]) {
        rst_attribute from = self->cache->sources[i];
        memcpy(to, (const char *)from.data + slot * from.stride, plan->sizes[i]);
    }
}

static uint32_t add_vertex(assembly *self, const clip_vertex *vertex)
{
    vertex_cache *cache = self->cache;
    const draw_plan *plan = self->record->plan;
    const size_t slot = self->vertex_count++;
    vfloat point[4];
    for (size_t i = 0; i < 4; i++) {
        point[i] = vf_splat(vertex->position[i]);
    }
    project(point, &cache->view->mapping.screen, self->record->depth_bias);
    for (size_t i = 0; i < 4; i++) {
        cache->points[slot][i] = point[i][0];
    }
    const char *from = (const char *)vertex + offsetof(clip_vertex, colors);
    for (size_t i = SOURCE_DIFFUSE; i < plan->source_count; from += plan->sizes[i++]) {
        if (cache->sources[i].stride) {
            memcpy(cache->values[i] + slot * plan->sizes[i], from, plan->sizes[i]);
        }
    }
    return (uint32_t)slot;
}

/* A line is clipped as the triangle (0, 1, 0). Returns the end of the indices. */
static uint32_t *clip_primitive(assembly *self, const uint32_t *corners, size_t corner_count,
                                uint32_t codes, uint32_t *next)
{
    vertex_cache *cache = self->cache;
    clip_vertex vertices[4];
    float positions[4][4];
    RST_KERNEL(rst_cache_copy_attributes)(cache, self->record);
    RST_KERNEL(rst_cache_clip_positions)(cache, corners, corner_count, positions);
    for (size_t k = 0; k < corner_count; k++) {
        memcpy(vertices[k].position, positions[k], sizeof positions[k]);
        read_attributes(self, corners[k], &vertices[k]);
        if (self->record->spreads_first_color && k > 0) {
            memcpy(vertices[k].colors, vertices[0].colors, sizeof vertices[0].colors);
        }
    }

    clip_job job;
    job.volume = cache->view->mapping.info.volume;
    job.exact = cache->view->desc.exact;
    /* With every plane, two triangles cut their shared edge alike, whatever their third corners. */
    job.planes = job.exact ? codes : RST_CLIP_NEEDED;
    job.value_count = CLIP_UV_VALUES + self->record->plan->varying_count;
    for (size_t half = 0; half < (corner_count == 4 ? 2 : 1); half++) {
        job.polygons[0][0] = vertices[0];
        job.polygons[0][1] = vertices[1 + half];
        job.polygons[0][2] = vertices[corner_count == 2 ? 0 : 2 + half];
        size_t count = 0;
        const clip_vertex *polygon = rst_clip(&job, &count);
        uint32_t first = (uint32_t)self->vertex_count;
        for (size_t i = 0; i < (corner_count == 2 ? RST_MIN(count, 2) : count); i++) {
            uint32_t slot = add_vertex(self, &polygon[i]);
            if (i + 1 >= RST_MIN(corner_count, 3)) {
                next = rst_append_primitive(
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
        sorted_item *item = rst_buffer_push(cache->view->ctx, cache->pieces, sizeof *item);
        if (item) {
            *item =
                (sorted_item){.depth = nearest, .primitive = (uint32_t)primitive, .piece = piece};
        }
        cache->out_of_memory |= !item;
    }
}

static uint32_t *sort_pieces(const assembly *self, const primitive_range *range, size_t i,
                             uint32_t *start, uint32_t *end)
{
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

RST_INLINE void assemble(assembly *self, const primitive_range *range, size_t corner_count,
                         bool by_piece)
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
        if (RST_UNLIKELY((any & (RST_CLIP_NEEDED | CLIP_NOT_FINITE)) != 0 && !all)) {
            if (self->vertex_count + 2 * RST_MAX_CLIP_VERTICES > cache->count + CLIP_ROOM) {
                start = next = send_assembled(self, next);
            }
            if (!(any & CLIP_NOT_FINITE) && corner_count > 1) {
                next = clip_primitive(self, corners, corner_count, any, next);
            }
        } else {
            uint32_t *appended = rst_append_primitive(next, corners, corner_count);
            next = all ? next : appended;
        }
        if (by_piece) {
            next = sort_pieces(self, range, i, start, next);
        }
    }
    send_assembled(self, next);
}

void RST_KERNEL(rst_assemble_primitives)(vertex_cache *cache, const primitive_range *range,
                                         rst_sink *sink)
{
    const rst_view *view = cache->view;
    const draw_record *record = range->record;
    const size_t corner_count = rst_corner_count(record->primitive);
    assembly self = {cache, record, sink, cache->count};
    bool by_piece = cache->pieces || (range->items && view->desc.exact);
    /* The raster device drops what is off the screen faster than this could. */
    uint32_t reject = view->device->waves && !view->desc.exact ? 0 : record->reject;
    if (by_piece) {
        assemble(&self, range, corner_count, true);
    } else if (corner_count == 4) {
        assemble(&self, range, 4, false);
    } else if (!(cache->any_codes & (RST_CLIP_NEEDED | CLIP_NOT_FINITE | reject))) {
        send(&self, cache->corners, cache->corners + cache->corner_count);
    } else if (corner_count == 3) {
        assemble(&self, range, 3, false);
    } else {
        assemble(&self, range, corner_count, false);
    }
}
