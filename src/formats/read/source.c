#include "formats/read/source.h"

#include <inttypes.h>
#include <stdatomic.h>

enum {
    PIECE_BYTES = 512 * 1024
};

rst_result rst_source_check_size(rst_context *ctx, const rst_source *source, uint64_t limit)
{
    return source->size <= limit
               ? RST_OK
               : rst_fail(ctx, RST_ERR_LIMIT,
                          "the file is larger than the limit of %" PRIu64 " bytes", limit);
}

void rst_source_close(const rst_context *ctx, rst_source *source)
{
    if (source->file.close) {
        source->file.close(source->file.handle);
    }
    rst_free(ctx, source->owned);
    *source = (rst_source){0};
}

bool rst_source_read(const rst_source *source, uint64_t offset, size_t size, void *into)
{
    if (offset > source->size || size > source->size - offset) {
        return false;
    }
    if (source->data) {
        memcpy(into, source->data + offset, size);
        return true;
    }
    return !size ||
           (source->file.read && source->file.read(source->file.handle, offset, size, into));
}

typedef struct read_job {
    const rst_source *source;
    uint8_t *into;
    atomic_bool failed;
} read_job;

static void read_piece(void *argument, size_t index, int worker)
{
    (void)worker;
    read_job *job = argument;
    size_t offset = index * PIECE_BYTES;
    size_t size = RST_MIN((size_t)job->source->size - offset, PIECE_BYTES);
    if (!rst_source_read(job->source, offset, size, job->into + offset)) {
        job->failed = true;
    }
}

rst_result rst_source_read_all(rst_context *ctx, const rst_source *source, uint8_t **out)
{
    *out = NULL;
    read_job job = {source, rst_alloc(ctx, (size_t)RST_MIN(source->size, SIZE_MAX), 1)};
    if (!job.into) {
        return rst_out_of_memory(ctx);
    }
    size_t pieces = ((size_t)source->size + PIECE_BYTES - 1) / PIECE_BYTES;
    rst_parallel_for(ctx, pieces, read_piece, &job);
    if (job.failed) {
        rst_free(ctx, job.into);
        rst_fail(ctx, RST_ERR_IO, "cannot read all of the file");
        return RST_ERR_IO;
    }
    *out = job.into;
    return RST_OK;
}
