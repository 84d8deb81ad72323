#include "formats/read/chunks.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    WINDOW_BYTES = 512
};

static rst_result cannot_read(rst_reader *reader)
{
    return RST_FAIL(reader, RST_ERR_IO, "cannot read all of the file");
}

/* Moves *offset to the start of a later line, or to the end. */
static bool find_line_start(const rst_source *source, uint64_t *offset)
{
    bool joined = true; /* unknown, until some of the line has been seen */
    while (*offset < source->size) {
        char window[WINDOW_BYTES];
        size_t size = (size_t)RST_MIN(source->size - *offset, sizeof window);
        if (!rst_source_read(source, *offset, size, window)) {
            return false;
        }
        for (size_t i = 0; i < size; i++) {
            if (rst_is_line_end(window[i]) && !joined) {
                *offset += i + 1;
                return true;
            }
            joined = rst_ends_word(window[i]) ? joined : window[i] == '\\';
        }
        *offset += size;
    }
    *offset = source->size;
    return true;
}

rst_result rst_split_lines(rst_reader *reader, uint64_t offset, rst_chunks *out)
{
    const rst_source *source = &reader->source;
    char mark[3];
    if (!offset && rst_source_read(source, 0, 3, mark) &&
        memcmp(mark, RST_BYTE_ORDER_MARK, 3) == 0) {
        offset = 3;
    }
    size_t most = (size_t)(source->size / RST_CHUNK_BYTES) + 1;
    *out = (rst_chunks){rst_scratch(reader, most, sizeof(rst_chunk)), 0, true};
    RST_NEED(reader, out->items);
    for (; offset < source->size; out->count++) {
        uint64_t end = offset + RST_CHUNK_BYTES;
        if (!find_line_start(source, &end)) {
            return cannot_read(reader);
        }
        RST_NEED(reader, end - offset < SIZE_MAX / 2);
        out->items[out->count] = (rst_chunk){out->count, offset, (size_t)(end - offset)};
        offset = end;
    }
    return RST_OK;
}

rst_result rst_split_records(rst_reader *reader, uint64_t offset, size_t count, size_t size,
                             rst_chunks *out)
{
    size_t each = rst_records_per_chunk(size);
    *out = (rst_chunks){rst_scratch(reader, count / each + 1, sizeof(rst_chunk))};
    RST_NEED(reader, out->items);
    for (size_t first = 0; first < count; first += each, out->count++) {
        out->items[out->count] = (rst_chunk){out->count, offset + (uint64_t)first * size,
                                             RST_MIN(each, count - first) * size};
    }
    return RST_OK;
}

rst_result rst_chunk_fail(rst_chunk *chunk, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(chunk->fault, sizeof chunk->fault, format, arguments);
    va_end(arguments);
    chunk->fault_offset = chunk->offset + RST_MIN((size_t)(at - chunk->start), chunk->size);
    return RST_ERR_FORMAT;
}

rst_result rst_chunk_expected(rst_chunk *chunk, const char *at, const char *what)
{
    if (rst_is_line_end(*at)) {
        return rst_chunk_fail(chunk, at, "the line is truncated: expected %s", what);
    }
    int length = (int)RST_MIN(rst_skip_word(at) - at, 40);
    return rst_chunk_fail(chunk, at, "expected %s, but found \"%.*s\"", what, length, at);
}

static uint64_t line_at(const rst_source *source, uint64_t offset)
{
    uint64_t line = 1;
    char window[1 + 16 * 1024] = "";
    for (uint64_t done = 0; done < offset;) {
        size_t size = (size_t)RST_MIN(offset - done, sizeof window - 1);
        if (!rst_source_read(source, done, size, window + 1)) {
            break;
        }
        for (size_t i = 0; i < size; i++) {
            line += (window[i + 1] == '\r') | ((window[i + 1] == '\n') & (window[i] != '\r'));
        }
        window[0] = window[size];
        done += size;
    }
    return line;
}

typedef struct chunk_job {
    const rst_reader *reader;
    const rst_chunks *chunks;
    rst_chunk_fn *task;
    void *argument;
    atomic_size_t failed; /* some chunk that has; those after it need not run */
    rst_buffer buffers[RST_MAX_THREADS];
} chunk_job;

static rst_result load_and_run(chunk_job *job, rst_chunk *chunk, rst_buffer *buffer)
{
    size_t usual = RST_MIN(chunk->size, RST_CHUNK_BYTES) / 16; /* room for the next ones too */
    size_t needed = chunk->size + 1 + RST_TEXT_PADDING;
    if (needed > buffer->capacity &&
        !rst_buffer_reserve(job->reader->ctx, buffer, needed + usual)) {
        return RST_ERR_MEMORY;
    }
    chunk->start = buffer->data;
    chunk->end = chunk->start + chunk->size + 1;
    memset(chunk->start + chunk->size, '\n', 1 + RST_TEXT_PADDING);
    if (!rst_source_read(&job->reader->source, chunk->offset, chunk->size, chunk->start)) {
        return RST_ERR_IO;
    }
    return job->task(job->argument, chunk);
}

static void run_chunk(void *argument, size_t index, int worker)
{
    chunk_job *job = argument;
    rst_chunk *chunk = &job->chunks->items[index];
    if (!chunk->skip && index < job->failed) {
        chunk->result = load_and_run(job, chunk, &job->buffers[worker]);
        if (chunk->result != RST_OK) {
            job->failed = index;
        }
    }
}

rst_result rst_for_each_chunk(rst_reader *reader, const rst_chunks *chunks, rst_chunk_fn *task,
                              void *argument)
{
    chunk_job job = {reader, chunks, task, argument, SIZE_MAX};
    rst_parallel_for(reader->ctx, chunks->count, run_chunk, &job);
    for (int i = 0; i < rst_context_threads(reader->ctx); i++) {
        rst_buffer_free(reader->ctx, &job.buffers[i]);
    }
    for (size_t i = 0; i < chunks->count; i++) {
        const rst_chunk *chunk = &chunks->items[i];
        RST_NEED(reader, chunk->result != RST_ERR_MEMORY);
        if (chunk->result == RST_ERR_IO) {
            return cannot_read(reader);
        }
        RST_EXPECT(
            reader, chunk->result == RST_OK, "%s %" PRIu64 ": %s", chunks->text ? "line" : "byte",
            chunks->text ? line_at(&reader->source, chunk->fault_offset) : chunk->fault_offset,
            chunk->fault);
    }
    return RST_OK;
}
