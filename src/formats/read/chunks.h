/* Parses a large file a chunk at a time, on all threads. Where chunks end depends on the file
 * alone, so the result does not depend on the threads. */
#ifndef RST_FORMATS_CHUNKS_H
#define RST_FORMATS_CHUNKS_H

#include "formats/read/reader.h"
#include "formats/read/text.h"

enum {
    RST_CHUNK_BYTES = 128 * 1024
};

typedef struct rst_chunk {
    size_t index;
    uint64_t offset;
    size_t size;
    bool skip; /* the next pass leaves it out */

    /* While a task runs: a copy of the bytes, which it may change, followed by a line break and
     * padding. `end` lies after that line break. */
    char *start, *end;

    rst_result result;
    uint64_t fault_offset;
    char fault[120];
} rst_chunk;

typedef struct rst_chunks {
    rst_chunk *items; /* in scratch memory */
    size_t count;
    bool text; /* messages name the line */
} rst_chunks;

/* Splits the source, from `offset` on, between lines that no backslash joins. A byte order mark at
 * the start is left out. */
rst_result rst_split_lines(rst_reader *reader, uint64_t offset, rst_chunks *out);

/* Splits `count` records of a fixed size that start at `offset`. All chunks but the last hold
 * rst_records_per_chunk of them. */
rst_result rst_split_records(rst_reader *reader, uint64_t offset, size_t count, size_t size,
                             rst_chunks *out);

static inline size_t rst_records_per_chunk(size_t size)
{
    return RST_CHUNK_BYTES / size + 1;
}

/* Gives RST_OK, RST_ERR_MEMORY or the result of rst_chunk_fail. */
typedef rst_result rst_chunk_fn(void *argument, rst_chunk *chunk);

/* Runs the task on each chunk, and reports the first fault in the file. */
rst_result rst_for_each_chunk(rst_reader *reader, const rst_chunks *chunks, rst_chunk_fn *task,
                              void *argument);

/* Notes a fault at a place in the chunk, and gives RST_ERR_FORMAT. */
rst_result rst_chunk_fail(rst_chunk *chunk, const char *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same for a word that should have been `what`. */
rst_result rst_chunk_expected(rst_chunk *chunk, const char *at, const char *what);

#endif
