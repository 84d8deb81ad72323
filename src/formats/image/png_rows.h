/* Kernels that turn PNG's filtered rows of 8-bit samples into RGBA8. They work on a band of rows
 * in which every pixel, whatever its channels, is a 32-bit word. */
#ifndef RST_FORMATS_PNG_ROWS_H
#define RST_FORMATS_PNG_ROWS_H

#include "base/isa.h"

enum {
    RST_PNG_BAND_ROWS = 32,
    RST_PNG_MARGIN = 160, /* words on either side of a band's row; those on the left stay 0 */
};

typedef struct rst_png_kernels {
    /* May read and write 64 bytes past the ends. */
    void (*widen)(const uint8_t *samples, size_t channels, size_t width, uint32_t *words);

    /* Undoes each row's filter in place. The row before the first is done already. */
    void (*unfilter)(uint32_t *rows, size_t row_words, size_t width,
                     const int32_t filters[RST_PNG_BAND_ROWS]);

    /* Copies words, and sets the bits of `alpha` in each. */
    void (*copy)(const uint32_t *words, size_t width, uint32_t alpha, uint8_t *pixels);
} rst_png_kernels;

RST_DECLARE_KERNELS(rst_png_kernels, rst_png_rows);

#endif
