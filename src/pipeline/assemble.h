/* What the two halves of primitive assembly share: assemble.c clips and sends batches, and
 * assemble_sides.c adds what depends on a face's side. */
#ifndef RST_PIPELINE_ASSEMBLE_H
#define RST_PIPELINE_ASSEMBLE_H

#include "base/simd.h"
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

/* A primitive that needs vertices of its own: for clipping, or for other colours. */
typedef struct own_primitive {
    const uint32_t *slots;
    size_t count;
    uint32_t provoking_slot; /* whose colours all take, if the shading is flat */
    bool takes_back_colors;
    float z_offset;
} own_primitive;

/* Sends the indices before `end`, and returns where the next batch's go. */
uint32_t *RST_KERNEL(rst_send_assembled)(assembly *self, uint32_t *end);

/* Adds what is left of a primitive whose corners have these codes. Returns the end of the indices.
 */
uint32_t *RST_KERNEL(rst_clip_primitive)(assembly *self, const own_primitive *primitive,
                                         uint32_t codes, uint32_t *next);

void RST_KERNEL(rst_assemble_by_side)(assembly *self, size_t corner_count);

/* Sends the batch if another primitive's new vertices might not fit. */
RST_INLINE uint32_t *make_room(assembly *self, uint32_t *next)
{
    bool fits = self->vertex_count + 2 * MAX_POLYGON_VERTICES <= self->cache->count + CLIP_ROOM;
    return fits ? next : RST_KERNEL(rst_send_assembled)(self, next);
}

RST_INLINE const void *slot_value(const vertex_cache *cache, size_t source, uint32_t slot)
{
    return (const char *)cache->sources[source].data + slot * cache->sources[source].stride;
}

#endif
