/* The geometry stage, as one thread sees it.
 *
 * A thread takes some primitives of a draw and fills its post-transform vertex cache with their
 * vertices: the range that holds them or, if they are scattered, a list of them (vertex_cache.c).
 * Primitive assembly then rejects and clips (assemble.c). */
#ifndef RST_PIPELINE_VERTEX_CACHE_H
#define RST_PIPELINE_VERTEX_CACHE_H

#include "pipeline/sort.h"
#include "pipeline/view.h"

enum {
    MAX_CACHE_CORNERS = 3 << 14,
    CLIP_ROOM = 1024, /* vertices that clipping may add before a batch is sent */
    CACHE_SLACK = CLIP_ROOM + 2 * RST_BATCH_PADDING,
};

/* Primitives of a draw: a range, or those that `items` name. */
typedef struct primitive_range {
    const draw_record *record;
    size_t first, count;
    const sorted_item *items;
} primitive_range;

typedef struct vertex_cache {
    _Alignas(64) const rst_view *view;
    uint32_t *corners;  /* of the primitives in turn, as slots in the cache */
    uint32_t *vertices; /* each slot's vertex in the draw */
    float (*points)[4]; /* on the screen */
    uint32_t *codes;
    uint32_t *indices;         /* of the batch */
    char *values[MAX_SOURCES]; /* room for each source */

    primitive_range held; /* a further pass over the same primitives finds them transformed */
    size_t corner_count, first_vertex, count;
    bool scattered, has_vertex_list;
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

    /* The mean distance of each primitive's corners. */
    void (*find_depths)(vertex_cache *cache, const primitive_range *range, sorted_item *items);
} rst_geometry_kernels;
RST_DECLARE_KERNELS(rst_geometry_kernels, rst_geometry);

#ifdef RST_KERNEL_ISA

/* The clip-space positions of up to four slots. */
void RST_KERNEL(rst_cache_clip_positions)(const vertex_cache *cache, const uint32_t *slots,
                                          size_t count, float (*out)[4]);

/* Copies the attributes into the cache's own memory, where more can be added. */
void RST_KERNEL(rst_cache_copy_attributes)(vertex_cache *cache, const draw_record *record);

/* Sends the cache's primitives to the sink. */
void RST_KERNEL(rst_assemble_primitives)(vertex_cache *cache, const primitive_range *range,
                                         rst_sink *sink);

#endif

#endif
