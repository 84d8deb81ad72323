/* Writes OpenEXR through OpenEXRCore, which is opened on first use. The chunks are compressed
 * here, with libdeflate and on all threads, as the library would use zlib on one. */
#include "formats/output/output.h"

#if RST_WITH_EXR

#include "base/buffer.h"
#include "formats/shared_library.h"

#include <libdeflate.h>
#include <openexr.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(exr_start_write) X(exr_finish) X(exr_add_part) X(exr_initialize_required_attr_simple) \
    X(exr_add_channel) X(exr_write_header) X(exr_write_scanline_chunk)
/* clang-format on */

enum {
    CHUNK_ROWS = 16, /* what ZIP compression has */
    BATCH_CHUNKS = 16,
    LEVEL = 1,
};

typedef struct exr_writer {
    FUNCTIONS(RST_FUNCTION_FIELD)
    const rst_context *ctx;
    const rst_npy_desc *array;
    const char *names;
    exr_context_t exr;
    rst_buffer file;

    /* The chunks that are being compressed. */
    int32_t first_row;
    rst_bytes batch[BATCH_CHUNKS];
} exr_writer;

/* The table of chunks comes before them, and is written last. */
static int64_t write_bytes(exr_const_context_t exr, void *user, const void *data, uint64_t size,
                           uint64_t offset, exr_stream_error_func_ptr_t fail)
{
    (void)exr, (void)fail;
    exr_writer *w = user;
    const uint64_t end = offset + size;
    if (end > w->file.size &&
        (end > PTRDIFF_MAX || !rst_buffer_push(w->ctx, &w->file, (size_t)end - w->file.size))) {
        return -1;
    }
    memcpy((char *)w->file.data + offset, data, (size_t)size);
    return (int64_t)size;
}

static void stay_silent(exr_const_context_t exr, exr_result_t code, const char *message)
{
    (void)exr, (void)code, (void)message;
}

static bool write_header(exr_writer *w)
{
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = stay_silent;
    setup.user_data = w;
    setup.write_fn = write_bytes;
    int part;
    bool failed = w->exr_start_write(&w->exr, "image", EXR_WRITE_FILE_DIRECTLY, &setup) ||
                  w->exr_add_part(w->exr, NULL, EXR_STORAGE_SCANLINE, &part) ||
                  w->exr_initialize_required_attr_simple(w->exr, 0, w->array->width,
                                                         w->array->height, EXR_COMPRESSION_ZIP);
    for (const char *name = w->names; *name && !failed; name++) {
        failed =
            w->exr_add_channel(w->exr, 0, (char[]){*name, '\0'},
                               w->array->type == RST_NPY_FLOAT32 ? EXR_PIXEL_FLOAT : EXR_PIXEL_UINT,
                               EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    }
    return !failed && !w->exr_write_header(w->exr);
}

/* A chunk holds each row's channels one after another, in the order of their names. */
static void gather_rows(const exr_writer *w, size_t first, size_t count, uint8_t *out)
{
    const size_t width = (size_t)w->array->width, channels = (size_t)w->array->channels;
    for (size_t c = 0; c < channels; c++) {
        size_t rank = 0;
        for (size_t k = 0; k < channels; k++) {
            rank += (uint8_t)w->names[k] < (uint8_t)w->names[c];
        }
        for (size_t y = 0; y < count; y++) {
            const uint8_t *from =
                (const uint8_t *)w->array->data + (first + y) * w->array->row_bytes;
            uint8_t *to = out + (y * channels + rank) * width * 4;
            for (size_t x = 0; x < width; x++) {
                memcpy(to + x * 4, from + (x * channels + c) * 4, 4);
            }
        }
    }
}

/* ZIP's predictor: the even bytes and then the odd ones, each less the one before it, plus 128. */
static void predict(const uint8_t *restrict raw, size_t size, uint8_t *restrict out)
{
    const size_t half = size / 2;
    out[0] = raw[0];
    out[half] = (uint8_t)(raw[1] - raw[size - 2] + 128);
    for (size_t i = 1; i < half; i++) {
        out[i] = (uint8_t)(raw[2 * i] - raw[2 * i - 2] + 128);
        out[half + i] = (uint8_t)(raw[2 * i + 1] - raw[2 * i - 1] + 128);
    }
}

/* Leaves the chunk without data when out of memory. */
static void compress_chunk(void *argument, size_t index, int worker)
{
    (void)worker;
    exr_writer *w = argument;
    const size_t first = (size_t)w->first_row + index * CHUNK_ROWS;
    const size_t rows = RST_MIN((size_t)w->array->height - first, CHUNK_ROWS);
    const size_t size = rows * (size_t)w->array->width * (size_t)w->array->channels * 4;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    uint8_t *bytes = compressor ? rst_alloc(w->ctx, size, 2) : NULL;
    size_t packed = 0;
    if (bytes) {
        gather_rows(w, first, rows, bytes);
        predict(bytes, size, bytes + size);
        packed = libdeflate_zlib_compress(compressor, bytes + size, size, bytes, size - 1);
        if (!packed) { /* a chunk that does not shrink is stored as it is */
            gather_rows(w, first, rows, bytes);
        }
    }
    w->batch[index] = (rst_bytes){bytes, packed ? packed : size};
    libdeflate_free_compressor(compressor);
}

static bool write_batch(rst_context *ctx, exr_writer *w)
{
    const int32_t left = (w->array->height - w->first_row - 1) / CHUNK_ROWS + 1;
    const int32_t count = RST_MIN(left, BATCH_CHUNKS);
    rst_parallel_for(ctx, (size_t)count, compress_chunk, w);
    bool written = true;
    for (int32_t i = 0; i < count; i++) {
        const rst_bytes chunk = w->batch[i];
        written = written && chunk.data &&
                  !w->exr_write_scanline_chunk(w->exr, 0, w->first_row + i * CHUNK_ROWS, chunk.data,
                                               chunk.size);
        rst_free(ctx, chunk.data);
    }
    return written;
}

static rst_result encode(rst_context *ctx, const rst_npy_desc *array, const char *names,
                         rst_bytes *out)
{
    exr_writer w = {.ctx = ctx, .array = array, .names = names};
    if (!rst_open_shared_library(RST_EXR_SONAME, FUNCTIONS(RST_FUNCTION_NAME), &w)) {
        return rst_fail(ctx, RST_ERR_UNSUPPORTED,
                        "OpenEXR needs " RST_EXR_SONAME " to be installed");
    }
    bool written = write_header(&w);
    for (; written && w.first_row < array->height; w.first_row += BATCH_CHUNKS * CHUNK_ROWS) {
        written = write_batch(ctx, &w);
    }
    written &= w.exr && !w.exr_finish(&w.exr);
    if (!written) {
        rst_buffer_free(ctx, &w.file);
        return rst_out_of_memory(ctx);
    }
    *out = (rst_bytes){w.file.data, w.file.size};
    return RST_OK;
}

#else

static rst_result encode(rst_context *ctx, const rst_npy_desc *array, const char *names,
                         rst_bytes *out)
{
    (void)array, (void)names, (void)out;
    return rst_fail(ctx, RST_ERR_UNSUPPORTED, "this build has no OpenEXR; it needs OpenEXRCore");
}

#endif

rst_result rst_exr_encode(rst_context *ctx, const rst_npy_desc *array, const char *names,
                          rst_bytes *out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_bytes){0};
    rst_npy_desc checked;
    RST_TRY(rst_check_array(ctx, array, &checked));
    RST_REQUIRE(ctx, checked.type == RST_NPY_FLOAT32 || checked.type == RST_NPY_UINT32,
                "OpenEXR holds only floats and unsigned integers of 32 bits");
    bool named = names && strlen(names) == (size_t)checked.channels;
    for (int i = 0; named && i < checked.channels; i++) {
        named = strchr(names, names[i]) == names + i;
    }
    RST_REQUIRE(ctx, named, "names must have a different letter for each channel");
    return encode(ctx, &checked, names, out);
}
