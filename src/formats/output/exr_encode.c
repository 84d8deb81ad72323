/* Writes OpenEXR through OpenEXRCore, which is opened on first use. */
#include "formats/output/output.h"

#if RST_WITH_EXR

#include "base/buffer.h"
#include "formats/shared_library.h"

#include <openexr.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(exr_start_write) X(exr_finish) X(exr_add_part) X(exr_initialize_required_attr_simple) \
    X(exr_add_channel) X(exr_write_header) X(exr_write_scanline_chunk_info) \
    X(exr_encoding_initialize) X(exr_encoding_choose_default_routines) X(exr_encoding_run) \
    X(exr_encoding_destroy)
/* clang-format on */

typedef struct exr_writer {
    FUNCTIONS(RST_FUNCTION_FIELD)
    const rst_context *ctx;
    const rst_npy_desc *array;
    const char *names;
    exr_context_t exr;
    rst_buffer file;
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

/* Writes the chunk that starts at row *y, and moves on to the next. */
static bool write_chunk(exr_writer *w, int32_t *y)
{
    const rst_npy_desc *array = w->array;
    exr_chunk_info_t chunk = {0};
    exr_encode_pipeline_t pipeline = EXR_ENCODE_PIPELINE_INITIALIZER;
    if (w->exr_write_scanline_chunk_info(w->exr, 0, *y, &chunk) ||
        w->exr_encoding_initialize(w->exr, 0, &chunk, &pipeline)) {
        return false;
    }
    for (int i = 0; i < pipeline.channel_count; i++) { /* the file sorts them by name */
        exr_coding_channel_info_t *channel = &pipeline.channels[i];
        channel->encode_from_ptr = (const uint8_t *)array->data + (size_t)*y * array->row_bytes +
                                   4 * (strchr(w->names, *channel->channel_name) - w->names);
        channel->user_pixel_stride = 4 * array->channels;
        channel->user_line_stride = (int32_t)array->row_bytes;
        channel->user_bytes_per_element = 4;
        channel->user_data_type = channel->data_type;
    }
    const bool written = !w->exr_encoding_choose_default_routines(w->exr, 0, &pipeline) &&
                         !w->exr_encoding_run(w->exr, 0, &pipeline);
    w->exr_encoding_destroy(w->exr, &pipeline);
    *y += chunk.height;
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
    for (int32_t y = 0; written && y < array->height;) {
        written = write_chunk(&w, &y);
    }
    written &= w.exr && !w.exr_finish(&w.exr);
    const rst_result result =
        written ? rst_copy_bytes(ctx, w.file.data, w.file.size, out) : rst_out_of_memory(ctx);
    rst_buffer_free(ctx, &w.file);
    return result;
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
    RST_REQUIRE(ctx, checked.row_bytes <= INT32_MAX / 16, "row_bytes is over 128 MiB");
    bool named = names && strlen(names) == (size_t)checked.channels;
    for (int i = 0; named && i < checked.channels; i++) {
        named = strchr(names, names[i]) == names + i;
    }
    RST_REQUIRE(ctx, named, "names must have a different letter for each channel");
    return encode(ctx, &checked, names, out);
}
