/* Reads the first part of an OpenEXR file through OpenEXRCore, a chunk for each task. */
#include "formats/image/image.h"
#include "formats/shared_library.h"

#include <math.h>
#include <openexr.h>
#include <stdatomic.h>

#define LARGEST_HALF 65504.0f

/* clang-format off */
#define FUNCTIONS(X) \
    X(exr_start_read) X(exr_finish) X(exr_get_storage) X(exr_get_data_window) X(exr_get_channels) \
    X(exr_get_compression) X(exr_get_scanlines_per_chunk) X(exr_get_tile_sizes) \
    X(exr_read_scanline_chunk_info) X(exr_read_tile_chunk_info) X(exr_decoding_initialize) \
    X(exr_decoding_choose_default_routines) X(exr_decoding_run) X(exr_decoding_destroy)
/* clang-format on */

enum {
    BEST_RATIO = 1 << 14, /* of pixels or unpacked bytes to the bytes of the file */
};

typedef struct exr_file {
    FUNCTIONS(RST_FUNCTION_FIELD)
    const rst_context *ctx;
    rst_encoded_image *image;
    exr_context_t exr;
    bool tiled;
    int32_t top, chunk_width, chunk_height, columns;
    int channels[3]; /* that hold red, green and blue */
    float *pixels;
    atomic_int error;
} exr_file;

static int64_t read_bytes(exr_const_context_t exr, void *user, void *to, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t fail)
{
    (void)exr, (void)fail;
    const rst_encoded_image *image = user;
    offset = RST_MIN(offset, image->size);
    size = RST_MIN(size, image->size - offset);
    memcpy(to, image->data + offset, (size_t)size);
    return (int64_t)size;
}

static int64_t count_bytes(exr_const_context_t exr, void *user)
{
    (void)exr;
    return (int64_t)((const rst_encoded_image *)user)->size;
}

static void stay_silent(exr_const_context_t exr, exr_result_t code, const char *message)
{
    (void)exr, (void)code, (void)message;
}

/* The channel of that name; else, as renderers put each pass in a layer, the first in any layer. */
static int find_channel(const exr_attr_chlist_t *list, const char *name)
{
    int found = -1;
    for (int i = 0; i < list->num_channels; i++) {
        const char *whole = list->entries[i].name.str;
        const char *dot = strrchr(whole, '.');
        if (strcmp(dot ? dot + 1 : whole, name) == 0 && (found < 0 || !dot)) {
            found = i;
        }
    }
    return found;
}

static rst_result choose_channels(exr_file *f)
{
    const exr_attr_chlist_t *list = NULL;
    exr_compression_t compression = EXR_COMPRESSION_NONE;
    if (f->exr_get_channels(f->exr, 0, &list) || f->exr_get_compression(f->exr, 0, &compression)) {
        return RST_ERR_FORMAT;
    }
    bool usable = true;
    for (int k = 0; k < 3; k++) {
        f->channels[k] = find_channel(list, (const char *[]){"R", "G", "B"}[k]);
        f->channels[k] = f->channels[k] < 0 ? find_channel(list, "Y") : f->channels[k];
        usable &= f->channels[k] >= 0;
    }
    for (int i = 0; i < list->num_channels; i++) {
        usable &= list->entries[i].x_sampling == 1 && list->entries[i].y_sampling == 1;
        /* Version 3.1 of the library gives wrong values for these. */
        if ((compression == EXR_COMPRESSION_B44 || compression == EXR_COMPRESSION_B44A) &&
            list->entries[i].pixel_type != EXR_PIXEL_HALF) {
            f->image->unsupported =
                "has 32-bit channels in B44, which is not supported; save it as ZIP or PIZ";
            return RST_ERR_UNSUPPORTED;
        }
    }
    f->image->unsupported = "is OpenEXR without RGB or grey at full size, which is not supported";
    return usable ? RST_OK : RST_ERR_UNSUPPORTED;
}

/* Finish f->exr whatever the result. */
static rst_result open_file(exr_file *f)
{
    rst_encoded_image *image = f->image;
    if (!rst_open_shared_library(RST_EXR_SONAME, FUNCTIONS(RST_FUNCTION_NAME), f)) {
        image->unsupported = "is OpenEXR, which needs " RST_EXR_SONAME " to be installed";
        return RST_ERR_UNSUPPORTED;
    }
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = stay_silent;
    setup.user_data = image;
    setup.read_fn = read_bytes;
    setup.size_fn = count_bytes;
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    exr_attr_box2i_t window;
    if (f->exr_start_read(&f->exr, "image", &setup) || f->exr_get_storage(f->exr, 0, &storage) ||
        f->exr_get_data_window(f->exr, 0, &window)) {
        return RST_ERR_FORMAT;
    }
    f->tiled = storage == EXR_STORAGE_TILED;
    if (!f->tiled && storage != EXR_STORAGE_SCANLINE) {
        image->unsupported = "is deep OpenEXR, which is not supported";
        return RST_ERR_UNSUPPORTED;
    }
    f->top = window.min.y;
    image->width = (int32_t)RST_CLAMP((int64_t)window.max.x - window.min.x + 1, 0, INT32_MAX);
    image->height = (int32_t)RST_CLAMP((int64_t)window.max.y - window.min.y + 1, 0, INT32_MAX);
    f->chunk_width = image->width;
    if ((f->tiled ? f->exr_get_tile_sizes(f->exr, 0, 0, 0, &f->chunk_width, &f->chunk_height)
                  : f->exr_get_scanlines_per_chunk(f->exr, 0, &f->chunk_height)) ||
        f->chunk_width < 1 || f->chunk_height < 1 ||
        (uint64_t)image->width * (uint64_t)image->height / BEST_RATIO > image->size) {
        return RST_ERR_FORMAT;
    }
    f->columns = (image->width - 1) / f->chunk_width + 1;
    return choose_channels(f);
}

static void close_file(exr_file *f)
{
    if (f->exr) {
        f->exr_finish(&f->exr);
    }
}

static rst_result measure_exr(rst_encoded_image *image)
{
    exr_file f = {.image = image};
    rst_result result = open_file(&f);
    close_file(&f);
    return result;
}

static float half_to_float(uint16_t half)
{
    float magnitude = (half & 0x7c00) == 0x7c00
                          ? (half & 0x3ff ? NAN : INFINITY)
                          : rst_bits_float((uint32_t)(half & 0x7fff) << 13) * 0x1p112f;
    return half & 0x8000 ? -magnitude : magnitude;
}

static float value_at(const exr_coding_channel_info_t *channel, size_t i)
{
    uint32_t bits = 0;
    float value = 0;
    if (channel->data_type == EXR_PIXEL_HALF) {
        memcpy(&bits, channel->decode_to_ptr + 2 * i, 2);
        value = half_to_float((uint16_t)bits);
    } else {
        memcpy(&bits, channel->decode_to_ptr + 4 * i, 4);
        value = channel->data_type == EXR_PIXEL_FLOAT ? rst_bits_float(bits) : (float)bits;
    }
    return value == INFINITY ? LARGEST_HALF : value > 0 ? value : 0;
}

/* Every channel is decoded to a plane of its own type: the library's other layouts have had faults.
 */
static exr_result_t decode_planes(const exr_file *f, exr_decode_pipeline_t *pipeline,
                                  uint8_t *planes, float *out)
{
    size_t width = (size_t)pipeline->chunk.width;
    size_t height = (size_t)pipeline->chunk.height;
    for (int i = 0; i < pipeline->channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline->channels[i];
        channel->decode_to_ptr = planes;
        channel->user_data_type = channel->data_type;
        channel->user_pixel_stride = channel->user_bytes_per_element =
            (uint8_t)channel->bytes_per_element;
        channel->user_line_stride = (int32_t)width * channel->user_pixel_stride;
        planes += width * height * 4;
    }
    exr_result_t error = f->exr_decoding_choose_default_routines(f->exr, 0, pipeline);
    error = error ? error : f->exr_decoding_run(f->exr, 0, pipeline);
    for (size_t y = 0; y < height && !error; y++, out += (size_t)f->image->width * 3) {
        for (int k = 0; k < 3; k++) {
            const exr_coding_channel_info_t channel = pipeline->channels[f->channels[k]];
            for (size_t x = 0; x < width; x++) {
                out[3 * x + k] = value_at(&channel, y * width + x);
            }
        }
    }
    return error;
}

static exr_result_t decode_chunk(const exr_file *f, int32_t column, int32_t row)
{
    const int32_t x = column * f->chunk_width, y = row * f->chunk_height;
    exr_chunk_info_t chunk;
    if ((f->tiled ? f->exr_read_tile_chunk_info(f->exr, 0, column, row, 0, 0, &chunk)
                  : f->exr_read_scanline_chunk_info(f->exr, 0, f->top + y, &chunk)) ||
        chunk.width != RST_MIN(f->chunk_width, f->image->width - x) ||
        chunk.height != RST_MIN(f->chunk_height, f->image->height - y) ||
        chunk.unpacked_size / BEST_RATIO > chunk.packed_size ||
        (chunk.compression == EXR_COMPRESSION_NONE && chunk.packed_size != chunk.unpacked_size)) {
        return EXR_ERR_CORRUPT_CHUNK;
    }
    exr_decode_pipeline_t pipeline = EXR_DECODE_PIPELINE_INITIALIZER;
    exr_result_t error = f->exr_decoding_initialize(f->exr, 0, &chunk, &pipeline);
    if (!error) {
        uint8_t *planes = rst_alloc_zeroed(f->ctx, (size_t)chunk.width * (size_t)chunk.height,
                                           4 * (size_t)pipeline.channel_count);
        float *out = f->pixels + 3 * ((size_t)y * (size_t)f->image->width + (size_t)x);
        error = planes ? decode_planes(f, &pipeline, planes, out) : EXR_ERR_OUT_OF_MEMORY;
        rst_free(f->ctx, planes);
    }
    f->exr_decoding_destroy(f->exr, &pipeline);
    return error;
}

static void run_chunk(void *argument, size_t index, int worker)
{
    (void)worker;
    exr_file *f = argument;
    exr_result_t error =
        f->error ? EXR_ERR_SUCCESS
                 : decode_chunk(f, (int32_t)index % f->columns, (int32_t)index / f->columns);
    if (error) {
        f->error = error;
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the tasks write the pixels */
static rst_result decode_exr(rst_context *ctx, rst_encoded_image *image, float *pixels)
{
    exr_file f = {.ctx = ctx, .image = image, .pixels = pixels};
    rst_result result = open_file(&f);
    if (result == RST_OK) {
        size_t rows = (size_t)(image->height - 1) / (size_t)f.chunk_height + 1;
        rst_parallel_for(ctx, rows * (size_t)f.columns, run_chunk, &f);
        image->unsupported =
            "has a compression (DWA) that this OpenEXR library lacks; save it as ZIP or PIZ";
        result = !f.error                                     ? RST_OK
                 : f.error == EXR_ERR_OUT_OF_MEMORY           ? RST_ERR_MEMORY
                 : f.error == EXR_ERR_FEATURE_NOT_IMPLEMENTED ? RST_ERR_UNSUPPORTED
                                                              : RST_ERR_FORMAT;
    }
    close_file(&f);
    return result;
}

const rst_image_codec rst_exr_codec = {measure_exr, .decode_floats = decode_exr};
