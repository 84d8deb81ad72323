/* Encoding a small picture takes longer than drawing it, and uses one thread. So the pictures of a
 * series queue up, and are encoded side by side. */
#ifndef CLI_ENCODE_QUEUE_H
#define CLI_ENCODE_QUEUE_H

#include "command.h"

typedef struct queued_picture {
    rst_context *ctx; /* for the thread that encodes it */
    char *path;
    rst_image image;
    rst_encode_desc encoding;
    rst_bytes bytes;
    rst_result result;
} queued_picture;

/* Start with the first two fields set, and zeros. */
typedef struct encode_queue {
    rst_context *ctx;
    const char *stem; /* for write_pending_file */
    queued_picture pictures[64];
    size_t count;
} encode_queue;

/* Whether the queue is faster for this picture than encoding it at once. */
bool is_worth_queueing(const encode_queue *queue, const rst_image *image);

/* Copies a picture whose rows have no padding. A full queue is flushed. */
rst_result queue_picture(encode_queue *queue, const char *path, const rst_image *image,
                         rst_encode_desc encoding);

/* Encodes and writes what is queued. After a failure, the queue can only be released. */
rst_result flush_queue(encode_queue *queue);
void release_queue(encode_queue *queue);

#endif
