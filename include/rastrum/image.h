/* Pictures in memory: comparison, contact sheets, and the false colours and regions of a frame's
 * data. <rastrum/formats.h> reads and writes them as files.
 *
 * Unless a call says otherwise, it fails only with RST_ERR_ARGUMENT, and `ctx` only receives the
 * message and may be NULL. */
#ifndef RASTRUM_IMAGE_H
#define RASTRUM_IMAGE_H

#include <rastrum/base.h>
#include <rastrum/vector.h>

RST_BEGIN_DECLS

/* RGBA8 with straight alpha, top row first. */
typedef struct rst_image {
    int32_t width, height; /* 1..RST_MAX_SIZE */
    uint8_t *pixels;
    size_t row_bytes; /* default: width * 4 */
} rst_image;

/* Checks the size, pixels and row_bytes, and gives a copy in which row_bytes is set. */
RST_API rst_result rst_image_check(rst_context *ctx, const rst_image *image, rst_image *checked);

/* Comparison */

/* A pixel's difference is the largest among alpha and the colours times alpha, so the colour of a
 * transparent pixel does not count. */
typedef struct rst_comparison {
    size_t pixels;
    size_t different; /* by more than the tolerance */
    int largest;      /* 0..255 */
    double psnr;      /* in dB, over all four channels; infinite if `largest` is 0 */
} rst_comparison;

/* Compares two images of one size; `tolerance` is 0..255. `marks` is optional, and may be `a`: it
 * becomes a pale copy of `a` that is red past the tolerance and yellow within it. */
RST_API rst_result rst_image_compare(rst_context *ctx, const rst_image *a, const rst_image *b,
                                     int tolerance, const rst_image *marks, rst_comparison *out);

/* Contact sheets */

typedef struct rst_sheet_desc {
    size_t count;          /* of pictures, which go row by row */
    int32_t width, height; /* of each */
    int32_t columns;       /* default: about square, and without a gap where that is possible */
    uint32_t background;   /* 0xAARRGGBB, for a gap in the last row */
} rst_sheet_desc;

/* The sheet's size alone, with no pixels. Fails if a side would be over RST_MAX_SIZE. */
RST_API rst_result rst_sheet_measure(rst_context *ctx, const rst_sheet_desc *desc,
                                     rst_image *sheet);

/* The same with pixels, which are undefined until each picture has been placed. Release them with
 * rst_free. It needs a context, and may fail with RST_ERR_MEMORY. */
RST_API rst_result rst_sheet_create(rst_context *ctx, const rst_sheet_desc *desc, rst_image *sheet);

/* Copies a picture into the cell of that index. */
RST_API rst_result rst_sheet_place(rst_context *ctx, const rst_image *sheet, size_t index,
                                   const rst_image *picture);

/* False colour. Each reads a value for every pixel of `out`, without padding, and fills its pixels.
 * The first three give transparent black where there is no surface. */

/* From white at the nearest point to dark grey at the farthest. */
RST_API rst_result rst_false_color_depth(rst_context *ctx, const float *depth,
                                         const rst_image *out);

/* Each of x, y and z from 0 for -1 to 255 for 1. */
RST_API rst_result rst_false_color_normals(rst_context *ctx, const rst_vec3 *normals,
                                           const rst_image *out);

/* The colour 0xRRGGBB is id * 0x9e3779 modulo 2^24. Consecutive ids get very different colours, and
 * no two ids below 2^24 get the same. */
RST_API rst_result rst_false_color_ids(rst_context *ctx, const uint32_t *ids, const rst_image *out);

typedef enum rst_value_scale {
    RST_VALUES_LINEAR_COLOR, /* encoded as sRGB; a fourth channel is premultiplied alpha */
    RST_VALUES_UNIT,         /* 0 to 255 for 0 to 1 */
    RST_VALUES_SIGNED,       /* 128 for 0, and the ends for the largest magnitude in the array */
} rst_value_scale;

/* Two to four floats a pixel become red, green and blue. It is opaque, unless they have alpha. */
RST_API rst_result rst_false_color_floats(rst_context *ctx, const float *values, int channels,
                                          rst_value_scale scale, const rst_image *out);

/* Regions */

/* The pixels that have one id, and the smallest box around them. */
typedef struct rst_region {
    uint32_t id;
    int32_t x, y, width, height;
    uint32_t area;
} rst_region;

/* Finds the region of each id but 0 in a frame's ids or classes, in rising order. Release *out
 * with rst_free. It needs a context, and may fail with RST_ERR_MEMORY. */
RST_API rst_result rst_find_regions(rst_context *ctx, const uint32_t *ids, int32_t width,
                                    int32_t height, rst_region **out, size_t *count);

RST_END_DECLS

#endif
