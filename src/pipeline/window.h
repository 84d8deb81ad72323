/* The geometry stage, as one thread sees it.
 *
 * A thread takes some primitives of a draw and opens a window on their vertices: the range that
 * holds them or, if they are scattered, a list of them. It transforms those into its own memory,
 * which stays in the cache (window.c), then rejects and clips primitives (assemble.c). */
#ifndef RST_PIPELINE_WINDOW_H
#define RST_PIPELINE_WINDOW_H

#include "pipeline/sort.h"
#include "pipeline/view.h"

enum {
    MAX_WINDOW_CORNERS = 3 << 14,
    CLIP_ROOM = 1024, /* vertices that clipping may add before a batch is sent */
    WINDOW_SLACK = CLIP_ROOM + 2 * RST_BATCH_PADDING,
};

/* Primitives of a draw: a range, or those that `items` name. */
typedef struct window_selection {
    const draw_record *record;
    size_t first, count;
    const sorted_item *items;
} window_selection;

typedef struct vertex_window {
    _Alignas(64) const rst_view *view;
    uint32_t *corners;  /* of the primitives in turn, as places in the window */
    uint32_t *vertices; /* each place's vertex in the draw */
    float (*points)[4]; /* on the screen */
    uint32_t *codes;
    uint32_t *indices;         /* of the batch */
    char *values[MAX_SOURCES]; /* room for each source */

    window_selection held; /* a further pass over the same primitives finds them transformed */
    size_t corner_count, first_vertex, count;
    bool scattered, has_vertex_list;
    uint32_t any_codes, all_codes;
    rst_attribute sources[MAX_SOURCES]; /* by place */

    uint32_t bad_draw;  /* the first with an index out of range, or UINT32_MAX */
    rst_buffer *pieces; /* if set, triangles are listed there as sorted_items instead of drawn */
    bool out_of_memory;
} vertex_window;

typedef struct rst_window_kernels {
    /* Sets any_codes and all_codes. False if an index is out of range. */
    bool (*transform)(vertex_window *window, const window_selection *selection);
    void (*draw)(vertex_window *window, const window_selection *selection, rst_sink *sink);

    /* The mean distance of each primitive's corners. */
    void (*find_depths)(vertex_window *window, const window_selection *selection,
                        sorted_item *items);
} rst_window_kernels;
RST_DECLARE_KERNELS(rst_window_kernels, rst_window);

#ifdef RST_KERNEL_ISA

/* The clip-space positions of up to four places. */
void RST_KERNEL(rst_window_unproject)(const vertex_window *window, const uint32_t *places,
                                      size_t count, float (*out)[4]);

/* Copies the attributes into the window's own memory, where more can be added. */
void RST_KERNEL(rst_window_own_values)(vertex_window *window, const draw_record *record);

/* Sends the window's primitives to the sink. */
void RST_KERNEL(rst_window_assemble)(vertex_window *window, const window_selection *selection,
                                     rst_sink *sink);

#endif

#endif
