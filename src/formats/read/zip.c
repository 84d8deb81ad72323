/* libzip reads the directory. ISA-L inflates, as it is about three times as fast as zlib. */
#include "formats/read/zip.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdio.h>
#include <zip.h>

enum {
    INPUT_BYTES = 32 * 1024,
    MAX_READ_BYTES = 1 << 30, /* ISA-L counts in 32 bits */
    BEST_DEFLATE_RATIO = 1032,
};

struct rst_zip_stream {
    zip_file_t *file;
    bool deflated; /* `file` gives the compressed bytes */
    uint64_t left;
    uint32_t crc, wanted_crc;
    struct inflate_state inflater;
    uint8_t input[INPUT_BYTES];
};

int64_t rst_zip_count(const rst_zip *zip)
{
    return zip_get_num_entries(zip->zip, 0);
}

const char *rst_zip_name(const rst_zip *zip, int64_t entry)
{
    const char *name = zip_get_name(zip->zip, (uint64_t)entry, 0);
    return name ? name : "";
}

/* libzip would go through all names for each one that is not spelt exactly. Besides, some archivers
 * on Windows part folders with backslashes. */
static rst_result index_names(const rst_zip *zip)
{
    for (int64_t entry = rst_zip_count(zip); entry > 0; entry--) {
        int64_t *known = rst_memo_get_name(zip->reader, RST_MEMO_ENTRY_NAME,
                                           rst_zip_name(zip, entry - 1), sizeof *known);
        RST_NEED(zip->reader, known);
        *known = entry;
    }
    return RST_OK;
}

rst_result rst_zip_open(rst_reader *reader, rst_zip *out)
{
    *out = (rst_zip){reader};
    RST_TRY(rst_source_read_all(reader->ctx, &reader->source, &out->bytes));
    zip_source_t *source = zip_source_buffer_create(out->bytes, reader->source.size, 0, NULL);
    RST_NEED(reader, source);
    out->zip = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (!out->zip) {
        zip_source_free(source);
    }
    RST_EXPECT(reader, out->zip, "the 3MF or ZIP archive is truncated or damaged");
    return index_names(out);
}

void rst_zip_close(rst_zip *zip)
{
    if (zip->zip) {
        zip_discard(zip->zip);
    }
    rst_free(zip->reader->ctx, zip->bytes);
}

rst_result rst_zip_find(const rst_zip *zip, const char *path, int64_t *entry)
{
    char name[1024];
    snprintf(name, sizeof name, "%s", path + (*path == '/'));
    *entry = -1;
    for (int attempt = 0; attempt < 2 && *entry < 0; attempt++, rst_decode_percents(name)) {
        const int64_t *known =
            rst_memo_get_name(zip->reader, RST_MEMO_ENTRY_NAME, name, sizeof *known);
        RST_NEED(zip->reader, known);
        *entry = zip_name_locate(zip->zip, name, 0);
        *entry = *entry < 0 ? *known - 1 : *entry;
    }
    return RST_OK;
}

int64_t rst_zip_find_extension(const rst_zip *zip, const char *extension)
{
    for (int64_t entry = 0; entry < rst_zip_count(zip); entry++) {
        if (rst_same_name(rst_extension(rst_zip_name(zip, entry)), extension)) {
            return entry;
        }
    }
    return -1;
}

rst_result rst_zip_stream_open(const rst_zip *zip, int64_t entry, rst_zip_stream **out,
                               uint64_t *size)
{
    rst_reader *reader = zip->reader;
    zip_stat_t status;
    *out = NULL;
    RST_EXPECT(reader, zip_stat_index(zip->zip, (uint64_t)entry, 0, &status) == 0,
               "the archive is damaged");
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, status.size));
    RST_EXPECT(reader, status.size / BEST_DEFLATE_RATIO <= status.comp_size,
               "%.300s: the archive cannot hold %" PRIu64 " bytes", status.name, status.size);
    rst_zip_stream *stream = *out = rst_alloc(reader->ctx, 1, sizeof *stream);
    RST_NEED(reader, stream);
    stream->deflated =
        status.comp_method == ZIP_CM_DEFLATE && status.encryption_method == ZIP_EM_NONE;
    stream->file =
        zip_fopen_index(zip->zip, (uint64_t)entry, stream->deflated ? ZIP_FL_COMPRESSED : 0);
    stream->left = *size = status.size;
    stream->crc = 0;
    stream->wanted_crc = status.crc;
    isal_inflate_init(&stream->inflater);
    RST_EXPECT(reader, stream->file, "%.300s: %s", status.name, zip_strerror(zip->zip));
    return RST_OK;
}

void rst_zip_stream_close(const rst_zip *zip, rst_zip_stream *stream)
{
    if (stream && stream->file) {
        zip_fclose(stream->file);
    }
    rst_free(zip->reader->ctx, stream);
}

static bool inflate_into(rst_zip_stream *stream, uint8_t *into, uint32_t size)
{
    struct inflate_state *inflater = &stream->inflater;
    inflater->next_out = into;
    inflater->avail_out = size;
    while (isal_inflate(inflater) == ISAL_DECOMP_OK && inflater->avail_out) {
        int64_t got = inflater->avail_in ? 0 : zip_fread(stream->file, stream->input, INPUT_BYTES);
        if (got <= 0 || inflater->block_state == ISAL_BLOCK_FINISH) {
            break;
        }
        inflater->next_in = stream->input;
        inflater->avail_in = (uint32_t)got;
    }
    return !inflater->avail_out;
}

bool rst_zip_stream_read(rst_zip_stream *stream, void *into, size_t size)
{
    for (uint8_t *at = into; size;) {
        uint32_t count = (uint32_t)RST_MIN(size, MAX_READ_BYTES);
        if (count > stream->left ||
            (stream->deflated ? !inflate_into(stream, at, count)
                              : zip_fread(stream->file, at, count) != count)) {
            return false;
        }
        stream->crc = crc32_gzip_refl(stream->crc, at, count);
        stream->left -= count;
        at += count;
        size -= count;
    }
    return stream->left || stream->crc == stream->wanted_crc;
}

rst_result rst_zip_unpack(const rst_zip *zip, int64_t entry, rst_bytes *out)
{
    rst_reader *reader = zip->reader;
    rst_zip_stream *stream = NULL;
    uint64_t size = 0;
    *out = (rst_bytes){0};
    rst_result result = rst_zip_stream_open(zip, entry, &stream, &size);
    uint8_t *data =
        result == RST_OK && size < SIZE_MAX ? rst_alloc(reader->ctx, (size_t)size + 1, 1) : NULL;
    bool whole = data && rst_zip_stream_read(stream, data, (size_t)size);
    rst_zip_stream_close(zip, stream);
    RST_TRY(result);
    RST_NEED(reader, data);
    if (!whole) {
        rst_free(reader->ctx, data);
        return RST_FAIL(reader, RST_ERR_FORMAT, "%.300s: the archive is damaged",
                        rst_zip_name(zip, entry));
    }
    data[size] = 0;
    *out = (rst_bytes){data, (size_t)size};
    return RST_OK;
}

rst_result rst_zip_keep(const rst_zip *zip, int64_t entry, rst_bytes *out)
{
    rst_bytes *kept = rst_memo_get(zip->reader, RST_MEMO_ENTRY, &entry, sizeof entry, sizeof *kept);
    RST_NEED(zip->reader, kept);
    if (!kept->data) {
        RST_TRY(rst_zip_unpack(zip, entry, out));
        RST_NEED(zip->reader, rst_model_adopt(zip->reader->model, out->data));
        *kept = *out;
    }
    *out = *kept;
    return RST_OK;
}
