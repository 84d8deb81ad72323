/* Bytes in a file or in memory. Large files are read a piece at a time, into buffers that are used
 * again: fresh memory costs more than the copy, and a mapped file that shrinks kills the process.
 */
#ifndef RST_FORMATS_SOURCE_H
#define RST_FORMATS_SOURCE_H

#include "base/common.h"

#include <rastrum/formats.h>

typedef struct rst_source {
    const uint8_t *data; /* NULL: `file` reads the bytes */
    uint64_t size;
    void *owned; /* freed on closing */
    rst_file file;
} rst_source;

/* The source takes over the file. */
static inline rst_source rst_source_of(rst_file file)
{
    return (rst_source){file.data, file.size, .file = file};
}

/* Opens a regular file on disk, or reads a pipe to its end. Messages do not name the file. Close
 * the source whatever the result. */
rst_result rst_source_open(rst_context *ctx, const char *path, uint64_t limit, rst_source *out);
rst_result rst_source_drain(rst_context *ctx, int file, uint64_t limit, rst_source *out);
void rst_source_close(const rst_context *ctx, rst_source *source);

/* False unless all of the bytes are there. Safe in parallel tasks. */
bool rst_source_read(const rst_source *source, uint64_t offset, size_t size, void *into);

/* Reads the whole source on all threads, into memory from rst_alloc. */
rst_result rst_source_read_all(rst_context *ctx, const rst_source *source, uint8_t **out);

/* RST_ERR_LIMIT, with a message, if the source is larger. */
rst_result rst_source_check_size(rst_context *ctx, const rst_source *source, uint64_t limit);

/* RST_ERR_IO, with the text for errno. */
rst_result rst_fail_errno(rst_context *ctx, const char *action);

static inline uint32_t rst_le16(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8;
}

static inline uint32_t rst_le32(const uint8_t *at)
{
    return rst_le16(at) | rst_le16(at + 2) << 16;
}

static inline uint32_t rst_be32(const uint8_t *at)
{
    return __builtin_bswap32(rst_le32(at));
}

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The readers and writers use little-endian arrays in place."
#endif

#endif
