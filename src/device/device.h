/* The inside of the device interface: all that the pipeline and the raster device share. */
#ifndef RST_DEVICE_DEVICE_H
#define RST_DEVICE_DEVICE_H

#include "base/buffer.h"

#include <rastrum/device.h>

enum {
    RST_BATCH_MAX_VERTICES = 1 << 16,
    RST_BATCH_MAX_PRIMITIVES = 1 << 15,
    RST_BATCH_PADDING = 64, /* readable elements after a batch's last index and last position */
};

#define RST_DEPTH_BIAS_UNIT 0x1p-15f

/* Where one chunk of work sends its batches. */
typedef struct rst_sink {
    rst_device *device;
    uint32_t order; /* chunks are drawn in this order, whichever thread finishes first */
    int worker;
    bool stopped; /* the device takes no more of this chunk */
    rst_result result;

    /* If set, the batch of filled triangles has positions alone, so that only vertices which
     * survive culling are shaded. The device calls this once with those, in rising order, to have
     * the batch completed. If it returns true, their attributes go by their place in that list. */
    bool (*shade_kept)(void *argument, const uint32_t *vertices, size_t count);
    void *argument;
} rst_sink;

/* `run` may be called more than once for a chunk, and must emit the same batches each time. */
typedef struct rst_job {
    size_t chunk_count, primitive_count;
    void (*run)(void *argument, size_t chunk, rst_sink *sink);
    void *argument;
} rst_job;

struct rst_raster_clear_desc;

/* A device that takes batches from all threads at once, in waves of bounded memory. */
typedef struct rst_wave_device {
    /* States are numbered from 0 in each pass. */
    rst_result (*add_state)(void *user, const rst_state *state);

    /* Announces about that many primitives. */
    rst_result (*expect)(void *user, size_t primitives);

    /* False when the wave is full. */
    bool (*submit)(void *user, const rst_batch *batch, uint32_t state, const rst_sink *sink);

    /* Draws the chunks before `end_order`, and forgets the rest. `starved` says that one chunk did
     * not fit into an empty wave. */
    rst_result (*drain)(void *user, uint32_t end_order, bool starved);

    /* Optional: draws all that it has taken, so that its pixels can be read, and forgets its
     * states. The pass goes on. */
    rst_result (*finish)(void *user);

    bool calls_shade_kept; /* see rst_sink */

    /* Optional: takes a job that is all of its pass, which it may then run several times, through
     * rst_device_run. */
    rst_result (*run_pass)(rst_device *device, const rst_job *job);

    /* Optional: the state of a rectangle that clears `area`. Its vertices have the depth, and the
     * colour both as diffuse and as four varyings. */
    rst_state (*clearing_state)(const void *user, const struct rst_raster_clear_desc *clear,
                                rst_rect area);
} rst_wave_device;

/* The memory in which the pipeline keeps a pass's draws until it runs them (pipeline/record.h). The
 * device owns it, as all views and screen-space draws take turns there. */
typedef struct rst_draw_queue {
    uint32_t draw_count;   /* in the pass */
    rst_arena arena;       /* until the draws have run */
    rst_arena pixel_arena; /* until their pixels are finished */
    rst_buffer records, chunks, items, spare_items, workers;
} rst_draw_queue;

struct rst_device {
    rst_context *ctx;
    rst_device_desc desc;
    const rst_wave_device *waves; /* NULL for a device that takes batches in order */
    const void *owner;            /* what opened the pass: a view or the device; else NULL */
    uint32_t next_order;
    bool is_ending;         /* the next job is the last of the pass */
    rst_buffer states;      /* the distinct rst_states of the pass */
    rst_buffer state_table; /* a hash table of their numbers, plus 1 */
    rst_draw_queue queue;
};

rst_result rst_device_open(rst_device *device, const rst_pass *pass, const void *owner);
rst_result rst_device_close(rst_device *device);

/* Finishes the pixels of all batches so far, and starts numbering states afresh. */
rst_result rst_device_finish(rst_device *device);

rst_result rst_state_check(rst_context *ctx, const rst_state *state);

/* Checks a state and gives its number in the open pass; equal states share one. */
rst_result rst_device_number_state(rst_device *device, const rst_state *state, uint32_t *number);

static inline const rst_state *rst_device_state(const rst_device *device, uint32_t number)
{
    return (const rst_state *)device->states.data + number;
}

rst_result rst_device_run(rst_device *device, const rst_job *job);

/* Fills in batch->state. Does nothing once the sink has stopped. */
void rst_sink_emit(rst_sink *sink, rst_batch *batch, uint32_t state);

static inline rst_rect rst_rect_intersect(rst_rect a, rst_rect b)
{
    return (rst_rect){RST_MAX(a.left, b.left), RST_MAX(a.top, b.top), RST_MIN(a.right, b.right),
                      RST_MIN(a.bottom, b.bottom)};
}

/* All zeros would mean no scissor. */
#define RST_EMPTY_SCISSOR ((rst_rect){1, 1, 1, 1})

static inline bool rst_rect_is_empty(rst_rect rect)
{
    return rect.left >= rect.right || rect.top >= rect.bottom;
}

static inline bool rst_rect_is_unset(rst_rect rect)
{
    return (rect.left | rect.top | rect.right | rect.bottom) == 0;
}

static inline bool rst_rect_equal(rst_rect a, rst_rect b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

#endif
