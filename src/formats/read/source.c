#include "formats/read/source.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 512 * 1024
};

rst_result rst_fail_errno(rst_context *ctx, const char *action)
{
    rst_fail(ctx, RST_ERR_IO, "cannot %s: %s", action, strerror(errno));
    return RST_ERR_IO;
}

static rst_result too_large(rst_context *ctx, uint64_t limit)
{
    return rst_fail(ctx, RST_ERR_LIMIT, "the file is larger than the limit of %" PRIu64 " bytes",
                    limit);
}

rst_result rst_source_drain(rst_context *ctx, int file, uint64_t limit, rst_source *out)
{
    rst_buffer buffer = {0};
    for (;;) {
        if (!rst_buffer_reserve(ctx, &buffer, buffer.size + PIECE_BYTES)) {
            return rst_out_of_memory(ctx);
        }
        out->data = out->owned = buffer.data;
        ssize_t got = read(file, (char *)buffer.data + buffer.size, PIECE_BYTES);
        if (got == 0) {
            return RST_OK;
        }
        if (got < 0 && errno != EINTR) {
            return rst_fail_errno(ctx, "read");
        }
        out->size = buffer.size += (size_t)RST_MAX(got, 0);
        if (out->size > limit) {
            return too_large(ctx, limit);
        }
    }
}

rst_result rst_source_open(rst_context *ctx, const char *path, uint64_t limit, rst_source *out)
{
    *out = (rst_source){0};
    struct stat status;
    if (stat(path, &status) != 0) {
        return rst_fail_errno(ctx, "open");
    }
    /* Merely opening a device can block, or have an effect. */
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
        return rst_fail(ctx, RST_ERR_IO, "it is a %s, not a file",
                        S_ISDIR(status.st_mode) ? "folder" : "device");
    }
    out->file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    out->open = out->file >= 0;
    if (!out->open || fstat(out->file, &status) != 0) {
        return rst_fail_errno(ctx, "open");
    }
    if (S_ISFIFO(status.st_mode)) {
        return rst_source_drain(ctx, out->file, limit, out);
    }
    out->size = (uint64_t)status.st_size;
    return out->size > limit ? too_large(ctx, limit) : RST_OK;
}

void rst_source_close(const rst_context *ctx, rst_source *source)
{
    if (source->open) {
        close(source->file);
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
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(source->file, (char *)into + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return false;
        }
        done += (size_t)RST_MAX(got, 0);
    }
    return true;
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
