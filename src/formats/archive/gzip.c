/* A model inside gzip, as SPZ is and VRML often is. It stays in its folder. */
#include "formats/read/format.h"

#include <libdeflate.h>

RST_DECLARE_READER(gzip);

enum {
    LEAST_BYTES = 18,
    BEST_RATIO = 1032, /* of Deflate */
};

rst_match rst_match_gzip(const rst_file_head *head)
{
    return rst_head_starts(head, "\x1f\x8b\x08") ? RST_MATCH_SIGNATURE : RST_MATCH_NONE;
}

static rst_result inflate(rst_reader *reader, const uint8_t *packed, rst_source *out)
{
    const size_t packed_size = (size_t)reader->source.size;
    const size_t size = packed_size >= LEAST_BYTES ? rst_le32(packed + packed_size - 4) : 0;
    RST_EXPECT(reader, size / BEST_RATIO <= packed_size, "its gzip data is damaged or truncated");
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, size));
    RST_NEED(reader, out->data = out->owned = rst_alloc(reader->ctx, size, 1));
    out->size = size;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    RST_NEED(reader, inflater);
    size_t used = 0;
    const enum libdeflate_result result =
        libdeflate_gzip_decompress_ex(inflater, packed, packed_size, out->owned, size, &used, NULL);
    libdeflate_free_decompressor(inflater);
    RST_EXPECT(
        reader, result == LIBDEFLATE_SUCCESS && used == packed_size,
        "its gzip data is damaged or truncated, or has several members; try unpacking it first");
    return RST_OK;
}

static rst_result read_content(rst_reader *reader)
{
    if (rst_same_name(rst_extension(reader->name), "gz")) {
        reader->name = rst_scratch_text(reader, reader->name, strlen(reader->name) - 3);
        RST_NEED(reader, reader->name);
    }
    const rst_format *format = NULL;
    RST_TRY(rst_recognise(reader, &format));
    RST_EXPECT(reader, format != reader->format, "it is gzip within gzip; unpack it first");
    reader->format = format;
    reader->model->format = format->about.name;
    return format->read(reader);
}

rst_result rst_read_gzip(rst_reader *reader)
{
    const rst_source packed = reader->source;
    const char *name = reader->name;
    rst_source unpacked = {0};
    uint8_t *bytes = NULL;
    RST_TRY(rst_source_read_all(reader->ctx, &packed, &bytes));
    rst_result result = inflate(reader, bytes, &unpacked);
    rst_free(reader->ctx, bytes);
    reader->source = unpacked;
    result = result == RST_OK ? read_content(reader) : result;
    rst_source_close(reader->ctx, &reader->source);
    reader->source = packed;
    reader->name = name;
    return result;
}
