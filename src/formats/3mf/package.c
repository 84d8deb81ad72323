#include "formats/3mf/package.h"

#include <expat.h>
#include <stdio.h>
#include <zip.h>

enum {
    PIECE_BYTES = 256 * 1024,
    MAX_BYTES_BETWEEN_TAGS = 32 * 1024 * 1024, /* the parser holds an unfinished tag whole */
    MAX_NESTING = 256,
    BEST_DEFLATE_RATIO = 1032,
};

typedef struct document {
    rst_reader *reader;
    XML_Parser parser;
    rst_tag_fn *on_tag;
    void *argument;
    size_t depth, bytes_since_tag;
    rst_result result;
} document;

/* libzip would go through all names for each one that is not spelt exactly. Besides, some archivers
 * on Windows part folders with backslashes. */
static rst_result index_names(const rst_package *package)
{
    for (int64_t entry = zip_get_num_entries(package->zip, 0); entry > 0; entry--) {
        const char *name = zip_get_name(package->zip, (uint64_t)entry - 1, 0);
        int64_t *note =
            rst_memo_get_name(package->reader, RST_MEMO_ENTRY_NAME, name ? name : "", sizeof *note);
        RST_NEED(package->reader, note);
        *note = entry;
    }
    return RST_OK;
}

rst_result rst_package_open(rst_reader *reader, rst_package *out)
{
    *out = (rst_package){reader};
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

void rst_package_close(rst_package *package)
{
    if (package->zip) {
        zip_discard(package->zip);
    }
    rst_free(package->reader->ctx, package->bytes);
}

rst_result rst_package_find(const rst_package *package, const char *path, int64_t *entry)
{
    char name[1024];
    snprintf(name, sizeof name, "%s", path + (*path == '/'));
    *entry = -1;
    for (int attempt = 0; attempt < 2 && *entry < 0; attempt++, rst_decode_percents(name)) {
        const int64_t *note =
            rst_memo_get_name(package->reader, RST_MEMO_ENTRY_NAME, name, sizeof *note);
        RST_NEED(package->reader, note);
        *entry = zip_name_locate(package->zip, name, 0);
        *entry = *entry < 0 ? *note - 1 : *entry;
    }
    return RST_OK;
}

int64_t rst_package_find_extension(const rst_package *package, const char *extension)
{
    for (int64_t entry = 0; entry < zip_get_num_entries(package->zip, 0); entry++) {
        const char *name = zip_get_name(package->zip, (uint64_t)entry, 0);
        if (name && rst_same_name(rst_extension(name), extension)) {
            return entry;
        }
    }
    return -1;
}

static rst_result open_entry(const rst_package *package, int64_t entry, zip_stat_t *status,
                             zip_file_t **file)
{
    rst_reader *reader = package->reader;
    RST_EXPECT(reader, zip_stat_index(package->zip, (uint64_t)entry, 0, status) == 0,
               "the archive is damaged");
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, status->size));
    RST_EXPECT(reader, status->size / BEST_DEFLATE_RATIO <= reader->source.size,
               "%.300s: the archive cannot hold %" PRIu64 " bytes", status->name, status->size);
    *file = zip_fopen_index(package->zip, (uint64_t)entry, 0);
    RST_EXPECT(reader, *file, "%.300s: %s", status->name, zip_strerror(package->zip));
    return RST_OK;
}

rst_result rst_package_keep(const rst_package *package, int64_t entry, rst_bytes *out)
{
    rst_bytes *kept =
        rst_memo_get(package->reader, RST_MEMO_ENTRY, &entry, sizeof entry, sizeof *kept);
    RST_NEED(package->reader, kept);
    *out = *kept;
    if (kept->data) {
        return RST_OK;
    }
    zip_stat_t status;
    zip_file_t *file = NULL;
    RST_TRY(open_entry(package, entry, &status, &file));
    size_t size = (size_t)RST_MIN(status.size, SIZE_MAX);
    uint8_t *data = rst_model_alloc(package->reader->model, size, 1);
    int64_t got = data ? zip_fread(file, data, size) : 0;
    zip_fclose(file);
    RST_NEED(package->reader, data);
    *out = *kept = (rst_bytes){data, (size_t)RST_MAX(got, 0)};
    return RST_OK;
}

static const char *without_prefix(const char *name)
{
    for (const char *c = name; *c; c++) {
        name = *c == ':' ? c + 1 : name;
    }
    return name;
}

const char *rst_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        const char *local = without_prefix(*attributes);
        if (*local == *name && strcmp(local, name) == 0) {
            return attributes[1];
        }
    }
    return NULL;
}

static void stop_on_failure(document *d, rst_result result)
{
    d->result = result;
    if (result != RST_OK) {
        XML_StopParser(d->parser, XML_FALSE);
    }
}

static void on_start(void *argument, const char *name, const char **attributes)
{
    document *d = argument;
    d->bytes_since_tag = 0;
    stop_on_failure(d, ++d->depth > MAX_NESTING
                           ? RST_FAIL(d->reader, RST_ERR_FORMAT, "the XML is nested too deeply")
                           : d->on_tag(d->argument, without_prefix(name), attributes));
}

static void on_end(void *argument, const char *name)
{
    (void)name;
    ((document *)argument)->depth--;
}

/* 3MF forbids it, and with it go all tricks with entities. */
static void on_doctype(void *argument, const char *name, const char *system_id,
                       const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    document *d = argument;
    stop_on_failure(d, RST_FAIL(d->reader, RST_ERR_FORMAT, "3MF allows no DOCTYPE"));
}

static rst_result parse_entry(document *d, zip_file_t *file, uint64_t size)
{
    XML_SetUserData(d->parser, d);
    XML_SetElementHandler(d->parser, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(d->parser, on_doctype);
    for (int64_t got = 1; got > 0; size -= (uint64_t)got) {
        void *piece = XML_GetBuffer(d->parser, PIECE_BYTES);
        RST_NEED(d->reader, piece);
        got = zip_fread(file, piece, PIECE_BYTES);
        RST_EXPECT(d->reader, got >= 0 && (uint64_t)got <= size, "the archive is damaged");
        d->bytes_since_tag += (size_t)got;
        if (d->bytes_since_tag > MAX_BYTES_BETWEEN_TAGS) {
            return RST_FAIL(d->reader, RST_ERR_LIMIT,
                            "the XML exceeds the limit of %d bytes from tag to tag",
                            MAX_BYTES_BETWEEN_TAGS);
        }
        bool parsed = XML_ParseBuffer(d->parser, (int)got, got == 0) == XML_STATUS_OK;
        RST_TRY(d->result);
        RST_NEED(d->reader, XML_GetErrorCode(d->parser) != XML_ERROR_NO_MEMORY);
        RST_EXPECT(d->reader, parsed, "%s", XML_ErrorString(XML_GetErrorCode(d->parser)));
    }
    return RST_OK;
}

rst_result rst_package_parse(const rst_package *package, int64_t entry, rst_tag_fn *on_tag,
                             void *argument)
{
    rst_reader *reader = package->reader;
    zip_stat_t status;
    zip_file_t *file = NULL;
    RST_TRY(open_entry(package, entry, &status, &file));
    document d = {reader, XML_ParserCreate(NULL), on_tag, argument};
    rst_result result =
        d.parser ? parse_entry(&d, file, status.size) : rst_out_of_memory(reader->ctx);
    if (result == RST_ERR_FORMAT) {
        rst_fail(reader->ctx, result, "%.300s, line %lu: %s", status.name,
                 (unsigned long)XML_GetCurrentLineNumber(d.parser), rst_error_message(reader->ctx));
    }
    XML_ParserFree(d.parser);
    zip_fclose(file);
    return result;
}
