/* A pixel depends on its left and upper neighbours, so a row cannot be vectorised. Instead each
 * lane takes a row, and trails the lane above it by a few pixels. */
#include "formats/image/png_rows.h"

#include "base/simd.h"

enum {
    FILTER_SUB = 1,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
    LAG = 8, /* pixels: two steps, so that no step waits for the stores of the last */
};

_Static_assert(RST_PNG_MARGIN >= LAG * RST_LANES + RST_LANES, "lanes run into the margins");

static void widen(const uint8_t *samples, size_t channels, size_t width, uint32_t *words)
{
    if (channels == 4) {
        memcpy(words, samples, width * 4);
    } else if (channels == 3) {
        for (size_t x = 0; x < width; x += RST_LANES) {
            vint groups = vi_load_groups((vaddresses){samples + x * 3, 3}, 0);
            vint spread =
                (vint)VB_SHUFFLE(groups, 0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11);
            vi_store(words + x, spread);
        }
    } else if (channels == 2) {
        for (size_t x = 0; x < width; x++) {
            words[x] = samples[2 * x] * 0x010101u | (uint32_t)samples[2 * x + 1] << 24;
        }
    } else {
        for (size_t x = 0; x < width; x++) {
            words[x] = samples[x];
        }
    }
}

/* Paeth's predictor gives `left`, `up` or 0 when its other inputs are 0, so masks on its inputs
 * serve for all filters but the average. */
typedef struct filter_masks {
    vshort left, up, corner, average;
} filter_masks;

RST_INLINE vshort mask_of(vmask lanes)
{
    return (vshort)vi_select(lanes, vi_splat(-1), vi_splat(0));
}

RST_INLINE vshort predict(const filter_masks *masks, vshort left, vshort up, vshort corner)
{
    vshort a = left & masks->left;
    vshort b = up & masks->up;
    vshort c = corner & masks->corner;
    /* Of a, b and c, the nearest to a + b - c. */
    vshort low = vs_min(a, b);
    vshort high = vs_max(a, b);
    vshort pivot = c + c + c - b - a;
    vshort unless_high = low ^ ((low ^ c) & (high > pivot));
    vshort paeth = high ^ ((high ^ unless_high) & (pivot > low));
    return paeth + (((left + up) >> 1) & masks->average);
}

static void unfilter_lanes(uint32_t *rows, size_t row_words, size_t width, vint filters)
{
    vshort paeth = mask_of(vi_equal(filters, vi_splat(FILTER_PAETH)));
    const filter_masks masks = {
        .left = mask_of(vi_equal(filters, vi_splat(FILTER_SUB))) | paeth,
        .up = mask_of(vi_equal(filters, vi_splat(FILTER_UP))) | paeth,
        .corner = paeth,
        .average = mask_of(vi_equal(filters, vi_splat(FILTER_AVERAGE))),
    };
    size_t stride = (row_words - LAG) * sizeof *rows;
    vshort left[2] = {{0}}; /* a pixel's even bytes, and its odd ones */
    vshort corner[2] = {{0}};
    for (size_t x = 0; x < width + LAG * (RST_LANES - 1); x += 4) {
        vfloat here[4];
        vfloat above[4];
        vf_load_records(here, (vaddresses){rows + x, stride});
        vf_load_records(above, (vaddresses){rows + x - row_words, stride});
        RST_UNROLL
        for (int i = 0; i < 4; i++) {
            RST_UNROLL
            for (int odd = 0; odd < 2; odd++) {
                vshort up = (vshort)((vushort)above[i] >> 8 * odd) & 255;
                vshort residue = (vshort)((vushort)here[i] >> 8 * odd) & 255;
                left[odd] = (residue + predict(&masks, left[odd], up, corner[odd])) & 255;
                corner[odd] = up;
            }
            here[i] = (vfloat)((vushort)left[0] | (vushort)left[1] << 8);
        }
        vf_store_records(rows + x, stride, here);
    }
}

static void unfilter(uint32_t *rows, size_t row_words, size_t width,
                     const int32_t filters[RST_PNG_BAND_ROWS])
{
    for (size_t y = 0; y < RST_PNG_BAND_ROWS; y += RST_LANES) {
        vint lanes = vi_load(filters + y);
        if (!vm_all(vi_equal(lanes, vi_splat(0)))) {
            unfilter_lanes(rows + y * row_words, row_words, width, lanes);
        }
    }
}

static void copy(const uint32_t *words, size_t width, uint32_t alpha, uint8_t *pixels)
{
    for (size_t x = 0; x < width; x++) {
        uint32_t word = words[x] | alpha;
        memcpy(pixels + 4 * x, &word, 4);
    }
}

const rst_png_kernels RST_KERNEL(rst_png_rows) = {widen, unfilter, copy};
