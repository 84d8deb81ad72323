/* Writes NumPy's .npy format, version 1.0. */
#include "formats/names.h"
#include "formats/output/output.h"

#include <stdio.h>

enum {
    PREAMBLE_BYTES = 10,
    HEADER_BYTES = 128 /* a multiple of 64, so that the data is aligned */
};

static void write_header(const rst_npy_desc *array, char *header)
{
    static const char *const types[] = {"<f4", "<u4", "<i4", "|u1"};
    static const char preamble[PREAMBLE_BYTES] = {
        '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - PREAMBLE_BYTES, 0};
    char channels[16] = "";
    if (array->channels > 1) {
        snprintf(channels, sizeof channels, ", %d", (int)array->channels);
    }
    memset(header, ' ', HEADER_BYTES);
    memcpy(header, preamble, sizeof preamble);
    int length = snprintf(header + PREAMBLE_BYTES, HEADER_BYTES - PREAMBLE_BYTES,
                          "{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d%s), }",
                          types[array->type], (int)array->height, (int)array->width, channels);
    header[PREAMBLE_BYTES + length] = ' ';
    header[HEADER_BYTES - 1] = '\n';
}

static size_t packed_row_bytes(const rst_npy_desc *array)
{
    const size_t element = array->type == RST_NPY_UINT8 ? 1 : 4;
    return (size_t)array->width * (size_t)array->channels * element;
}

rst_result rst_check_array(rst_context *ctx, const rst_npy_desc *array, rst_npy_desc *checked)
{
    RST_REQUIRE(ctx, ctx && array && array->data, "ctx, the array or its data is NULL");
    RST_REQUIRE(ctx, (unsigned)array->type <= RST_NPY_UINT8, "unknown element type");
    RST_REQUIRE(ctx,
                array->width > 0 && array->height > 0 && array->width <= RST_MAX_SIZE &&
                    array->height <= RST_MAX_SIZE && array->channels >= 0 && array->channels <= 4,
                "an array has sides of 1 to %d, and 1 to 4 channels", RST_MAX_SIZE);
    *checked = *array;
    checked->channels = RST_MAX(array->channels, 1);
    checked->row_bytes = array->row_bytes ? array->row_bytes : packed_row_bytes(checked);
    RST_REQUIRE(ctx, checked->row_bytes >= packed_row_bytes(checked),
                "row_bytes is less than a row");
    return RST_OK;
}

rst_result rst_npy_encode(rst_context *ctx, const rst_npy_desc *array, rst_bytes *out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_bytes){0};
    rst_npy_desc checked;
    RST_TRY(rst_check_array(ctx, array, &checked));
    const size_t packed = packed_row_bytes(&checked), row_bytes = checked.row_bytes;
    uint64_t size = HEADER_BYTES + (uint64_t)packed * (uint64_t)array->height;
    uint8_t *file = rst_alloc(ctx, (size_t)RST_MIN(size, SIZE_MAX), 1);
    if (!file) {
        return rst_out_of_memory(ctx);
    }
    write_header(array, (char *)file);
    for (size_t y = 0; y < (size_t)array->height; y++) {
        memcpy(file + HEADER_BYTES + y * packed, (const char *)array->data + y * row_bytes, packed);
    }
    *out = (rst_bytes){file, (size_t)size};
    return RST_OK;
}

rst_result rst_prepare_npy(rst_context *ctx, const char *path, const char *stem,
                           const rst_npy_desc *array, rst_pending_file **out)
{
    rst_npy_desc checked;
    RST_TRY(rst_name_failure(ctx, rst_check_array(ctx, array, &checked), path));
    char header[HEADER_BYTES];
    write_header(&checked, header);
    rst_file_content content = {header,
                                sizeof header,
                                checked.data,
                                packed_row_bytes(&checked),
                                checked.row_bytes,
                                (size_t)checked.height};
    if (content.row_stride == content.row_size) { /* one write serves all rows */
        content.row_size *= content.row_count;
        content.row_count = 1;
    }
    return rst_prepare_content(ctx, path, stem, &content, out);
}

rst_result rst_npy_save(rst_context *ctx, const char *path, const rst_npy_desc *array)
{
    RST_REQUIRE(ctx, path, "path is NULL");
    rst_pending_file *file = NULL;
    RST_TRY(rst_prepare_npy(ctx, path, NULL, array, &file));
    return rst_file_commit(ctx, file);
}
