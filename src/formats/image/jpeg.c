/* Reads and writes JPEG through libjpeg-turbo, with its accurate transform: only that gives the
 * same bits with and without SIMD. */
#include "formats/image/image.h"
#include "formats/output/output.h"

#if RST_WITH_JPEG
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#include <jerror.h>

enum {
    MAX_SCANS = 500,        /* each walks the whole image; real files have about ten */
    PIXELS_PER_BYTE = 1024, /* twice what one bit for each block comes to */
};

/* The library reports a failure by a call that must not return. */
typedef struct error_handler {
    struct jpeg_error_mgr errors;
    jmp_buf bail_out;
} error_handler;

/* A progressive image's coefficients. The library leaves this type to its memory manager. */
struct jvirt_barray_control {
    struct jvirt_barray_control *next;
    JBLOCKROW rows[];
};

typedef struct decoder {
    struct jpeg_decompress_struct jpeg;
    error_handler error_handler;
    struct jpeg_progress_mgr progress;
    const rst_context *ctx;
    jvirt_barray_ptr coefficients;
} decoder;

static void bail_out(j_common_ptr jpeg)
{
    longjmp(((error_handler *)jpeg->err)->bail_out, 1);
}

/* Stray bytes and a missing end marker are common and harmless; these warnings mean lost pixels. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 &&
        (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)) {
        bail_out(jpeg);
    }
}

static struct jpeg_error_mgr *init_error_handler(error_handler *g)
{
    jpeg_std_error(&g->errors);
    g->errors.error_exit = bail_out;
    g->errors.emit_message = on_message;
    return &g->errors;
}

static void limit_scans(j_common_ptr jpeg)
{
    if (((j_decompress_ptr)jpeg)->input_scan_number > MAX_SCANS) {
        bail_out(jpeg);
    }
}

/* From the context, whose large pages spare a quarter of the time that decoding takes. */
static jvirt_barray_ptr request_coefficients(j_common_ptr jpeg, int pool, boolean zeroed,
                                             JDIMENSION columns, JDIMENSION rows, JDIMENSION window)
{
    (void)pool, (void)zeroed, (void)window;
    decoder *d = (decoder *)jpeg;
    size_t head = rst_round_up(sizeof(*d->coefficients) + rows * sizeof(JBLOCKROW), 64);
    char *memory = rst_alloc_zeroed(d->ctx, head + (size_t)rows * columns * sizeof(JBLOCK), 1);
    if (!memory) {
        jpeg->err->msg_code = JERR_OUT_OF_MEMORY;
        bail_out(jpeg);
    }
    jvirt_barray_ptr array = (jvirt_barray_ptr)memory;
    array->next = d->coefficients;
    d->coefficients = array;
    for (size_t y = 0; y < rows; y++) {
        array->rows[y] = (JBLOCKROW)(memory + head) + y * columns;
    }
    return array;
}

static JBLOCKARRAY access_coefficients(j_common_ptr jpeg, jvirt_barray_ptr array, JDIMENSION first,
                                       JDIMENSION count, boolean writable)
{
    (void)jpeg, (void)count, (void)writable;
    return array->rows + first;
}

/* Adobe stores the inks inverted. */
static void cmyk_to_rgba(uint8_t *pixel, size_t count)
{
    for (; count > 0; count--, pixel += 4) {
        for (int k = 0; k < 3; k++) {
            pixel[k] = (uint8_t)((pixel[k] * pixel[3] + 127) / 255);
        }
        pixel[3] = 255;
    }
}

static void read_rows(decoder *d, const rst_encoded_image *image, uint8_t *pixels, size_t row_bytes)
{
    struct jpeg_decompress_struct *jpeg = &d->jpeg;
    bool cmyk = jpeg->out_color_space == JCS_CMYK;
    jpeg->out_color_space = cmyk ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg->scale_num = 1;
    jpeg->scale_denom = 1u << image->halvings;
    jpeg->mem->request_virt_barray = request_coefficients;
    jpeg->mem->access_virt_barray = access_coefficients;
    d->progress.progress_monitor = limit_scans;
    jpeg->progress = &d->progress;
    jpeg_start_decompress(jpeg);
    for (size_t y = 0; y < jpeg->output_height; y++) {
        JSAMPROW row = pixels + y * row_bytes;
        jpeg_read_scanlines(jpeg, &row, 1);
        cmyk_to_rgba(row, cmyk ? jpeg->output_width : 0);
    }
}

/* Reads the header, and the pixels if there is a place for them. */
static rst_result run_decoder(decoder *d, const rst_encoded_image *image, uint8_t *pixels,
                              size_t row_bytes)
{
    d->jpeg.err = init_error_handler(&d->error_handler);
    if (setjmp(d->error_handler.bail_out)) {
        return d->error_handler.errors.msg_code == JERR_OUT_OF_MEMORY ? RST_ERR_MEMORY
                                                                      : RST_ERR_FORMAT;
    }
    jpeg_create_decompress(&d->jpeg);
    jpeg_mem_src(&d->jpeg, image->data, (unsigned long)image->size);
    jpeg_read_header(&d->jpeg, TRUE);
    if (pixels) {
        read_rows(d, image, pixels, row_bytes);
    }
    return RST_OK;
}

static rst_result measure_jpeg(rst_encoded_image *image)
{
    decoder d = {0};
    rst_result result = run_decoder(&d, image, NULL, 0);
    image->width = (int32_t)d.jpeg.image_width;
    image->height = (int32_t)d.jpeg.image_height;
    image->opaque = true;
    jpeg_destroy_decompress(&d.jpeg);
    bool held = (uint64_t)image->width * image->height / PIXELS_PER_BYTE <= image->size;
    return held ? result : RST_ERR_FORMAT;
}

static rst_result decode_jpeg(const rst_context *ctx, const rst_encoded_image *image,
                              uint8_t *pixels, size_t row_bytes)
{
    decoder d = {.ctx = ctx};
    rst_result result = run_decoder(&d, image, pixels, row_bytes);
    jpeg_destroy_decompress(&d.jpeg);
    for (jvirt_barray_ptr array = d.coefficients, next = NULL; array; array = next) {
        next = array->next;
        rst_free(ctx, array);
    }
    return result;
}

const rst_image_codec rst_jpeg_codec = {measure_jpeg, decode_jpeg, .most_halvings = 3};

typedef struct encoder {
    struct jpeg_compress_struct jpeg;
    error_handler error_handler;
    uint8_t *row;
    unsigned char *file; /* from malloc */
    unsigned long size;
} encoder;

static void write_rows_over_white(encoder *e, const rst_image *image)
{
    for (size_t y = 0; y < (size_t)image->height; y++) {
        const uint8_t *pixel = image->pixels + y * image->row_bytes;
        for (size_t x = 0; x < (size_t)image->width; x++, pixel += 4) {
            for (size_t k = 0; k < 3; k++) {
                e->row[3 * x + k] = (uint8_t)(255 - ((255 - pixel[k]) * pixel[3] + 127) / 255);
            }
        }
        jpeg_write_scanlines(&e->jpeg, &e->row, 1);
    }
}

/* Fails only for memory. */
static bool run_encoder(encoder *e, const rst_image *image, int quality)
{
    struct jpeg_compress_struct *jpeg = &e->jpeg;
    jpeg->err = init_error_handler(&e->error_handler);
    if (setjmp(e->error_handler.bail_out)) {
        if (jpeg->dest && jpeg->dest->next_output_byte) {
            jpeg->dest->term_destination(jpeg); /* tells where the grown file now lies */
        }
        return false;
    }
    jpeg_create_compress(jpeg);
    jpeg_mem_dest(jpeg, &e->file, &e->size);
    jpeg->image_width = (JDIMENSION)image->width;
    jpeg->image_height = (JDIMENSION)image->height;
    jpeg->input_components = 3;
    jpeg->in_color_space = JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    /* Rendered edges are sharp, and halved chroma would smear them. */
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    write_rows_over_white(e, image);
    jpeg_finish_compress(jpeg);
    return true;
}

rst_result rst_encode_jpeg(rst_context *ctx, const rst_image *image, int quality, rst_bytes *out)
{
    encoder e = {.row = rst_alloc(ctx, (size_t)image->width, 3)};
    rst_result result = e.row && run_encoder(&e, image, quality)
                            ? rst_copy_bytes(ctx, e.file, e.size, out)
                            : rst_out_of_memory(ctx);
    jpeg_destroy_compress(&e.jpeg);
    free(e.file);
    rst_free(ctx, e.row);
    return result;
}

#else

rst_result rst_encode_jpeg(rst_context *ctx, const rst_image *image, int quality, rst_bytes *out)
{
    (void)image, (void)quality, (void)out;
    return rst_fail(ctx, RST_ERR_UNSUPPORTED, "this build was made without libjpeg");
}

#endif
