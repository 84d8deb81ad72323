/* The geometry stage, as one thread sees it.
 *
 * Triangles share vertices, and each should be shaded once. A GPU looks every index up in a small
 * cache, which does not vectorise. Here a thread takes a few thousand primitives, and finds the
 * least and the greatest of their indices. If
 *
 *     greatest - least < the number of corners,
 *
 * as in any well-ordered mesh, the cache is that range of vertices and a corner's slot is
 * index - least. Otherwise the vertices are listed, and a hash table finds most of the repeats.
 * Either way no more vertices are shaded than there are corners, and the results stay in the CPU's
 * cache.
 *
 *     vertex_cache.c     chooses the vertices, and fetches what needs no conversion
 *     vertex_shading.c   converts arrays, and runs the vertex shader
 *     positions.c        transforms, gives clip codes, and projects
 *     assemble.c         rejects and clips primitives, and sends batches */
#ifndef RST_PIPELINE_VERTEX_CACHE_H
#define RST_PIPELINE_VERTEX_CACHE_H

#include "base/isa.h"
#include "pipeline/clip.h"
#include "pipeline/record.h"
#include "pipeline/sort.h"

enum {
    MAX_CACHE_CORNERS = 3 << 14,
    CLIP_ROOM = 1024, /* vertices that clipping may add before a batch is sent */
    CACHE_SLACK = CLIP_ROOM + 2 * RST_BATCH_PADDING,

    /* Streams are read in bursts too short for the CPU to learn. What lies past one draw's part is
     * often the next draw's. */
    PREFETCH_DISTANCE = 4096,
};

/* Primitives of a draw: a range in each of some instances, or those that `items` name. */
typedef struct primitive_range {
    const draw_record *record;
    size_t first, count;
    const sorted_item *items;
    uint32_t instance, more_instances; /* the first, and how many follow it */
} primitive_range;

typedef struct vertex_cache {
    _Alignas(64) rst_context *ctx;
    size_t capacity;    /* slots */
    uint32_t *corners;  /* of the primitives in turn, as slots */
    uint32_t *vertices; /* each slot's vertex in the draw */
    uint32_t *instances;
    float (*points)[4]; /* on the screen */
    uint32_t *codes;
    uint32_t *indices;                        /* of the batch */
    uint32_t *kept_vertices, *kept_instances; /* of the slots that the device has kept */
    char *values[MAX_SOURCES];                /* room for each source */
    float *clip_rows; /* `capacity` floats for each clip coordinate that a shader writes */
    rst_vertices *shader_batch;

    primitive_range held; /* a further pass over the same primitives finds them transformed */
    size_t corner_count, first_vertex, count;
    bool scattered; /* the slots are not a range of vertices */
    bool has_vertex_list, has_instance_list;
    const draw_record *unmerged; /* its corners share too few vertices to be worth merging */
    uint32_t any_codes, all_codes;
    rst_attribute sources[MAX_SOURCES]; /* by slot */

    uint32_t bad_draw;  /* the first with an index out of range, or UINT32_MAX */
    rst_buffer *pieces; /* if set, triangles are listed there as sorted_items instead of drawn */
    bool out_of_memory;
} vertex_cache;

typedef struct rst_geometry_kernels {
    /* Sets any_codes and all_codes. False if an index is out of range. */
    bool (*transform)(vertex_cache *cache, const primitive_range *range);
    void (*draw)(vertex_cache *cache, const primitive_range *range, rst_sink *sink);

    /* The least and the greatest of one or more indices. */
    void (*find_index_range)(const void *indices, size_t size, size_t count, uint32_t range[2]);

    /* The mean distance of each primitive's corners. */
    void (*find_depths)(vertex_cache *cache, const primitive_range *range, sorted_item *items);
} rst_geometry_kernels;
RST_DECLARE_KERNELS(rst_geometry_kernels, rst_geometry);

#ifdef RST_KERNEL_ISA

/* Positions that can be read from the cache's first slot on. */
static inline size_t readable_positions(const vertex_cache *cache)
{
    /* The cache's own memory has room for whole vectors, and a stream may go on past the draw. */
    return cache->sources[SOURCE_POSITIONS].data == cache->values[SOURCE_POSITIONS]
               ? cache->count + RST_BATCH_PADDING
               : cache->held.record->readable_count - cache->first_vertex;
}

static inline size_t clip_distance_count(const draw_record *record)
{
    return (record->program ? record->program->distance_count : 0) +
           (record->planes ? (size_t)record->planes->count : 0);
}

/* These work on the held draw. Without `projects`, the points stay in clip space. */
void RST_KERNEL(rst_transform_classic)(vertex_cache *cache, bool projects);
void RST_KERNEL(rst_transform_homogeneous)(vertex_cache *cache, bool projects);

/* The clip-space positions of the `slot`s of up to four vertices. */
void RST_KERNEL(rst_classic_clip_positions)(const vertex_cache *cache, clip_vertex *vertices,
                                            size_t count);
void RST_KERNEL(rst_homogeneous_clip_positions)(const vertex_cache *cache, clip_vertex *vertices,
                                                size_t count);

/* Runs the held draw's program, and sets the sources that it computes. */
void RST_KERNEL(rst_shade_vertices)(vertex_cache *cache);

/* Fetches or computes all sources but the positions. */
void RST_KERNEL(rst_complete_vertices)(vertex_cache *cache);

/* The same for the listed slots alone, and in their order; or for all, if that is as fast. Returns
 * whether it took the list. */
bool RST_KERNEL(rst_complete_listed)(vertex_cache *cache, const uint32_t *slots, size_t count);

/* Sends the cache's primitives to the sink. */
void RST_KERNEL(rst_assemble_primitives)(vertex_cache *cache, rst_sink *sink);

#endif

#endif
