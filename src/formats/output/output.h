/* What the encoders share. */
#ifndef RST_FORMATS_OUTPUT_H
#define RST_FORMATS_OUTPUT_H

#include "base/common.h"

#include <rastrum/formats.h>

/* Checks a caller's array, and gives a copy in which channels and row_bytes are set. */
rst_result rst_check_array(rst_context *ctx, const rst_npy_desc *array, rst_npy_desc *checked);

/* Copies a codec's output into the context's memory. */
rst_result rst_copy_bytes(rst_context *ctx, const void *data, size_t size, rst_bytes *out);

/* Writes and frees the bytes of an encoder that gave `encoded`; a failure names the file. */
rst_result rst_save_bytes(rst_context *ctx, const char *path, rst_result encoded, rst_bytes bytes);

/* A file's bytes: a head, and then rows that need not touch. */
typedef struct rst_file_content {
    const char *head;
    size_t head_size;
    const char *rows;
    size_t row_size, row_stride, row_count;
} rst_file_content;

/* Both are like rst_file_prepare, with *out already NULL. The second does not copy the array. */
rst_result rst_prepare_content(rst_context *ctx, const char *path, const char *stem,
                               const rst_file_content *content, rst_pending_file **out);
rst_result rst_prepare_npy(rst_context *ctx, const char *path, const char *stem,
                           const rst_npy_desc *array, rst_pending_file **out);

rst_result rst_encode_png(rst_context *ctx, const rst_image *image, rst_bytes *out);
rst_result rst_encode_depth_png(rst_context *ctx, const rst_npy_desc *depth, double scale,
                                rst_bytes *out);
rst_result rst_encode_jpeg(rst_context *ctx, const rst_image *image, int quality, rst_bytes *out);
rst_result rst_encode_webp(rst_context *ctx, const rst_image *image, int quality, rst_bytes *out);

#endif
