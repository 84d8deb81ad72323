/* Reads PNG. libspng reads the chunks before the pixels, and the rarer kinds of image. The usual
 * ones, on which a model's load time hangs, are inflated by ISA-L a band of rows at a time and
 * unfiltered in vectors, which is about three times as fast. */
#include "formats/image/image.h"
#include "formats/image/png_rows.h"
#include "formats/read/source.h"

#include <isa-l/igzip_lib.h>
#include <spng.h>

enum {
    SIGNATURE_BYTES = 8,
    CHUNK_OVERHEAD = 12, /* length, type and checksum */
    LAST_FILTER = 4,
    BEST_DEFLATE_RATIO = 1032,
};

typedef struct png_header {
    struct spng_ihdr ihdr;
    struct spng_trns trns;
    bool transparent;                      /* has a tRNS chunk */
    const uint8_t *next, *chunk_end, *end; /* of what libspng is fed */
} png_header;

typedef struct band_decoder {
    struct inflate_state inflater;
    const uint8_t *next_chunk, *end;
    const rst_png_kernels *kernels;
    size_t width, channels, row_words;
    uint32_t palette[256]; /* for one channel */
    uint32_t *rows;
    uint8_t *filtered;
} band_decoder;

static rst_result result_of(int error)
{
    return !error ? RST_OK : error == SPNG_EMEM ? RST_ERR_MEMORY : RST_ERR_FORMAT;
}

/* The others (text, profiles, an editor's own) can only run into libspng's limits and checks. */
static bool affects_pixels(const uint8_t *chunk)
{
    return !(chunk[4] & 0x20) || memcmp(chunk + 4, "tRNS", 4) == 0;
}

static int read_needed_chunks(spng_ctx *png, void *user, void *to, size_t size)
{
    (void)png;
    png_header *h = user;
    while (size) {
        if (h->next == h->chunk_end) {
            if (h->end - h->next < CHUNK_OVERHEAD ||
                rst_be32(h->next) > (size_t)(h->end - h->next) - CHUNK_OVERHEAD) {
                return SPNG_IO_EOF;
            }
            h->chunk_end = h->next + CHUNK_OVERHEAD + rst_be32(h->next);
            h->next = affects_pixels(h->next) ? h->next : h->chunk_end;
        }
        size_t count = RST_MIN(size, (size_t)(h->chunk_end - h->next));
        to = (char *)memcpy(to, h->next, count) + count;
        h->next += count;
        size -= count;
    }
    return 0;
}

static rst_result read_header(spng_ctx *png, const rst_encoded_image *image, png_header *header)
{
    if (!png) {
        return RST_ERR_MEMORY;
    }
    header->next = image->data;
    header->chunk_end = image->data + RST_MIN(image->size, SIGNATURE_BYTES);
    header->end = image->data + image->size;
    spng_set_png_stream(png, read_needed_chunks, header);
    RST_TRY(result_of(spng_get_ihdr(png, &header->ihdr)));
    int error = spng_get_trns(png, &header->trns);
    header->transparent = !error;
    return error == SPNG_ECHUNKAVAIL ? RST_OK : result_of(error);
}

static rst_result measure_png(rst_encoded_image *image)
{
    spng_ctx *png = spng_ctx_new(0);
    png_header header = {0};
    rst_result result = read_header(png, image, &header);
    spng_ctx_free(png);
    image->width = (int32_t)RST_MIN(header.ihdr.width, INT32_MAX);
    image->height = (int32_t)RST_MIN(header.ihdr.height, INT32_MAX);
    image->opaque = !header.transparent && !(header.ihdr.color_type & 4);
    uint64_t least_bytes = (uint64_t)image->width * image->height / 8 * header.ihdr.bit_depth;
    return least_bytes / BEST_DEFLATE_RATIO > image->size ? RST_ERR_FORMAT : result;
}

static rst_result decode_with_spng(const rst_context *ctx, spng_ctx *png,
                                   const rst_encoded_image *image, uint8_t *pixels,
                                   size_t row_bytes)
{
    size_t packed_row = (size_t)image->width * 4;
    size_t height = (size_t)image->height;
    uint8_t *packed = row_bytes == packed_row ? pixels : rst_alloc(ctx, height, packed_row);
    if (!packed) {
        return RST_ERR_MEMORY;
    }
    int error =
        spng_decode_image(png, packed, height * packed_row, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS);
    if (packed != pixels) {
        for (size_t y = 0; y < height && !error; y++) {
            memcpy(pixels + y * row_bytes, packed + y * packed_row, packed_row);
        }
        rst_free(ctx, packed);
    }
    return result_of(error);
}

static void make_palette(spng_ctx *png, const png_header *header, uint32_t palette[256])
{
    struct spng_plte plte = {0};
    bool indexed =
        header->ihdr.color_type == SPNG_COLOR_TYPE_INDEXED && spng_get_plte(png, &plte) == 0;
    for (uint32_t i = 0; i < 256; i++) {
        struct spng_plte_entry entry = plte.entries[i];
        uint32_t color = entry.red | (uint32_t)entry.green << 8 | (uint32_t)entry.blue << 16;
        uint32_t alpha = i < header->trns.n_type3_entries ? header->trns.type3_alpha[i] : 255;
        palette[i] = (indexed ? color : i * 0x010101u) | alpha << 24;
    }
}

static bool feed_next_chunk(band_decoder *d)
{
    while (d->end - d->next_chunk >= CHUNK_OVERHEAD) {
        const uint8_t *chunk = d->next_chunk;
        uint32_t length = rst_be32(chunk);
        if (length > (size_t)(d->end - chunk) - CHUNK_OVERHEAD) {
            break;
        }
        d->next_chunk += CHUNK_OVERHEAD + (size_t)length;
        if (memcmp(chunk + 4, "IDAT", 4) == 0) {
            d->inflater.next_in = (uint8_t *)chunk + 8;
            d->inflater.avail_in = length;
            return true;
        }
    }
    return false;
}

/* How many bytes came before the stream's end, up to `size`; -1 if it is damaged. */
static ptrdiff_t inflate_into(band_decoder *d, uint8_t *into, size_t size)
{
    struct inflate_state *inflater = &d->inflater;
    inflater->next_out = into;
    inflater->avail_out = (uint32_t)size;
    while (isal_inflate(inflater) == ISAL_DECOMP_OK) {
        if (!inflater->avail_out || inflater->block_state == ISAL_BLOCK_FINISH) {
            return (ptrdiff_t)(size - inflater->avail_out);
        }
        if (inflater->avail_in || !feed_next_chunk(d)) {
            break;
        }
    }
    return -1;
}

static bool decode_band(band_decoder *d, size_t count, uint8_t *pixels, size_t row_bytes)
{
    size_t filtered_row = 1 + d->width * d->channels;
    if (inflate_into(d, d->filtered, count * filtered_row) != (ptrdiff_t)(count * filtered_row)) {
        return false;
    }
    int32_t filters[RST_PNG_BAND_ROWS] = {0};
    for (size_t y = 0; y < count; y++) {
        const uint8_t *row = d->filtered + y * filtered_row;
        if (row[0] > LAST_FILTER) {
            return false;
        }
        filters[y] = row[0];
        d->kernels->widen(row + 1, d->channels, d->width, d->rows + y * d->row_words);
    }
    d->kernels->unfilter(d->rows, d->row_words, d->width, filters);
    for (size_t y = 0; y < count; y++, pixels += row_bytes) {
        const uint32_t *words = d->rows + y * d->row_words;
        if (d->channels > 1) {
            d->kernels->copy(words, d->width, d->channels == 3 ? 0xff000000u : 0, pixels);
            continue;
        }
        for (size_t x = 0; x < d->width; x++) {
            memcpy(pixels + 4 * x, &d->palette[words[x]], 4);
        }
    }
    memcpy(d->rows - d->row_words, d->rows + (count - 1) * d->row_words, d->width * 4);
    return true;
}

static rst_result decode_in_bands(const rst_context *ctx, spng_ctx *png, const png_header *header,
                                  const rst_encoded_image *image, uint8_t *pixels, size_t row_bytes)
{
    static const uint8_t channels_by_color_type[] = {1, 0, 3, 1, 2, 0, 4};
    size_t width = (size_t)image->width;
    size_t height = (size_t)image->height;
    size_t channels = channels_by_color_type[header->ihdr.color_type];
    size_t row_words = rst_round_up(width, 16) + 2 * RST_PNG_MARGIN;
    size_t band_bytes = (RST_PNG_BAND_ROWS + 1) * row_words * 4;
    size_t head_bytes = rst_round_up(sizeof(band_decoder), 64);
    size_t filtered_bytes = RST_PNG_BAND_ROWS * (1 + width * channels) + 64;
    uint8_t *memory = rst_alloc_zeroed(ctx, head_bytes + band_bytes + filtered_bytes, 1);
    if (!memory) {
        return RST_ERR_MEMORY;
    }
    band_decoder *d = (band_decoder *)memory;
    d->next_chunk = image->data + SIGNATURE_BYTES;
    d->end = image->data + image->size;
    d->kernels = RST_SELECT_KERNELS(rst_png_rows, rst_context_isa(ctx));
    d->width = width;
    d->channels = channels;
    d->row_words = row_words;
    d->rows = (uint32_t *)(memory + head_bytes) + row_words + RST_PNG_MARGIN;
    d->filtered = memory + head_bytes + band_bytes;
    make_palette(png, header, d->palette);
    isal_inflate_init(&d->inflater);
    d->inflater.crc_flag = ISAL_ZLIB;

    bool whole = feed_next_chunk(d);
    for (size_t y = 0; y < height && whole; y += RST_PNG_BAND_ROWS) {
        whole = decode_band(d, RST_MIN(height - y, RST_PNG_BAND_ROWS), pixels + y * row_bytes,
                            row_bytes);
    }
    whole = whole && inflate_into(d, d->filtered, 1) >= 0; /* on to the checksum */
    rst_free(ctx, memory);
    return whole ? RST_OK : RST_ERR_FORMAT;
}

static rst_result decode_png(const rst_context *ctx, const rst_encoded_image *image,
                             uint8_t *pixels, size_t row_bytes)
{
    spng_ctx *png = spng_ctx_new(0);
    png_header header = {0};
    rst_result result = read_header(png, image, &header);
    if (result == RST_OK) {
        bool keyed = header.transparent && header.ihdr.color_type != SPNG_COLOR_TYPE_INDEXED;
        result = header.ihdr.bit_depth == 8 && !header.ihdr.interlace_method && !keyed
                     ? decode_in_bands(ctx, png, &header, image, pixels, row_bytes)
                     : decode_with_spng(ctx, png, image, pixels, row_bytes);
    }
    spng_ctx_free(png);
    return result;
}

const rst_image_codec rst_png_codec = {measure_png, decode_png};
