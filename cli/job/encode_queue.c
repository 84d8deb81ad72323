#include "job/encode_queue.h"

#include "job/pending_files.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_PIXELS = 2 << 20,
    PICTURES_A_THREAD = 4, /* they differ in cost, and this evens it out */
    MAX_PIXELS = 32 << 20,
};

static size_t pixel_count(const rst_image *image)
{
    return (size_t)image->width * (size_t)image->height;
}

bool is_worth_queueing(const encode_queue *queue, const rst_image *image)
{
    return rst_context_threads(queue->ctx) > 1 && pixel_count(image) <= LARGEST_PIXELS;
}

static void empty(queued_picture *picture)
{
    rst_free(picture->ctx, picture->image.pixels);
    rst_free(picture->ctx, picture->bytes.data);
    free(picture->path);
    *picture = (queued_picture){picture->ctx};
}

rst_result queue_picture(encode_queue *queue, const char *path, const rst_image *image,
                         rst_encode_desc encoding)
{
    queued_picture *picture = &queue->pictures[queue->count++];
    if (!picture->ctx && rst_context_create(&(rst_context_desc){.threads = 1}, &picture->ctx)) {
        return fail_memory(queue->ctx);
    }
    picture->path = strdup(path);
    picture->image =
        (rst_image){image->width, image->height, rst_alloc(picture->ctx, pixel_count(image), 4)};
    picture->encoding = encoding;
    if (!picture->path || !picture->image.pixels) {
        return fail_memory(queue->ctx);
    }
    memcpy(picture->image.pixels, image->pixels, 4 * pixel_count(image));
    const bool full = queue->count == COUNT(queue->pictures) ||
                      queue->count == PICTURES_A_THREAD * (size_t)rst_context_threads(queue->ctx) ||
                      queue->count * pixel_count(image) >= MAX_PIXELS;
    return full ? flush_queue(queue) : RST_OK;
}

static void encode(void *pictures, size_t index, int worker)
{
    (void)worker;
    queued_picture *p = (queued_picture *)pictures + index;
    p->result = rst_image_encode(p->ctx, &p->image, &p->encoding, &p->bytes);
}

rst_result flush_queue(encode_queue *queue)
{
    rst_parallel_for(queue->ctx, queue->count, encode, queue->pictures);
    for (size_t i = 0; i < queue->count; i++) {
        queued_picture *picture = &queue->pictures[i];
        if (picture->result != RST_OK) {
            return rst_fail(queue->ctx, picture->result, "%s: %s", picture->path,
                            rst_error_message(picture->ctx));
        }
        TRY(write_pending_file(queue->ctx, queue->stem, picture->path, picture->bytes));
        empty(picture);
    }
    queue->count = 0;
    return RST_OK;
}

void release_queue(encode_queue *queue)
{
    for (size_t i = 0; i < COUNT(queue->pictures) && queue->pictures[i].ctx; i++) {
        empty(&queue->pictures[i]);
        rst_context_destroy(queue->pictures[i].ctx);
    }
}
