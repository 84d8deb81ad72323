#include "formats/3mf/xml.h"

#include <expat.h>
#include <stdatomic.h>

enum {
    WINDOW_BYTES = 1024 * 1024,
    PIECES = 32,                               /* of a window */
    MAX_BYTES_BETWEEN_TAGS = 32 * 1024 * 1024, /* expat holds an unfinished tag whole */
    MAX_NESTING = 256,
    MAX_PREFIXES = 256, /* declared at once */
    MAX_PREFIX_BYTES = 32,
    MAX_ATTRIBUTES = 2 * MAX_PREFIXES,
};

typedef struct prefix {
    char name[MAX_PREFIX_BYTES]; /* "" for the default namespace */
    size_t depth;
    bool foreign;
} prefix;

typedef struct parser {
    rst_reader *reader;
    const rst_xml_handler *handler;
    XML_Parser expat;
    rst_result result;
    size_t depth, bytes_since_tag;
    size_t foreign_depth; /* of the element that is being passed over, or 0 */
    size_t prefix_count;
    prefix prefixes[MAX_PREFIXES];

    int64_t bytes_fed, last_record; /* the latter is its place in the bytes fed */
    uint64_t lines_skipped;

    rst_zip_stream *stream;
    char *next_window;
    size_t next_size;
    bool inflated;
    atomic_bool out_of_memory;
    rst_xml_piece pieces[PIECES];
} parser;

const char *rst_xml_attribute(const char **attributes, const char *name)
{
    const char *prefixed = NULL;
    for (; *attributes; attributes += 2) {
        if (strcmp(*attributes, name) == 0) {
            return attributes[1];
        }
        if (strcmp(rst_xml_local_name(*attributes), name) == 0 &&
            strncmp(*attributes, "xmlns:", 6) != 0) {
            prefixed = attributes[1];
        }
    }
    return prefixed;
}

/* Expat's own handling of namespaces would refuse the undeclared prefixes that real files have. */
static rst_result declare_prefixes(parser *p, const char **attributes)
{
    for (; *attributes; attributes += 2) {
        const char *name = *attributes;
        if (strncmp(name, "xmlns", 5) != 0 || (name[5] && name[5] != ':')) {
            continue;
        }
        RST_EXPECT(p->reader, p->prefix_count < MAX_PREFIXES, "the XML has too many namespaces");
        const char *uri = attributes[1];
        bool known = !*uri || strstr(uri, "/3dmanufacturing/") || strstr(uri, "schemas.3mf.io") ||
                     strstr(uri, "schemas.slic3r.org") || (p->depth == 1 && !name[5]);
        prefix *added = &p->prefixes[p->prefix_count++];
        *added = (prefix){.depth = p->depth, .foreign = !known};
        strncat(added->name, name + 5 + (name[5] == ':'), MAX_PREFIX_BYTES - 1);
    }
    return RST_OK;
}

static bool is_foreign(const parser *p, const char *name)
{
    const char *colon = strchr(name, ':');
    size_t length = colon ? RST_MIN((size_t)(colon - name), MAX_PREFIX_BYTES - 1) : 0;
    for (size_t i = p->prefix_count; i-- > 0;) {
        if (strncmp(p->prefixes[i].name, name, length) == 0 && !p->prefixes[i].name[length]) {
            return p->prefixes[i].foreign;
        }
    }
    return false;
}

static rst_result start_element(parser *p, const char *name, const char **attributes)
{
    p->bytes_since_tag = 0;
    RST_EXPECT(p->reader, ++p->depth <= MAX_NESTING, "the XML is nested too deeply");
    RST_TRY(declare_prefixes(p, attributes));
    if (p->foreign_depth || (p->depth > 1 && is_foreign(p, name))) {
        p->foreign_depth = p->foreign_depth ? p->foreign_depth : p->depth;
        return RST_OK;
    }
    const char *own[2 * MAX_ATTRIBUTES + 1];
    size_t count = 0;
    bool declares = p->prefix_count && p->prefixes[p->prefix_count - 1].depth == p->depth;
    for (; *attributes && count + 2 < RST_COUNT(own); attributes += 2) {
        if (!strchr(*attributes, ':') || !is_foreign(p, *attributes)) {
            own[count++] = attributes[0];
            own[count++] = attributes[1];
        }
    }
    own[count] = NULL;
    rst_xml_element element = {rst_xml_local_name(name), own, p->depth};
    RST_TRY(p->handler->on_element(p->handler->user, &element));
    p->last_record = element.is_record && !declares ? XML_GetCurrentByteIndex(p->expat) : -1;
    return RST_OK;
}

static void stop_on_failure(parser *p, rst_result result)
{
    if (result != RST_OK) {
        p->result = result;
        XML_StopParser(p->expat, XML_FALSE);
    }
}

static void on_start(void *user, const char *name, const char **attributes)
{
    stop_on_failure(user, start_element(user, name, attributes));
}

static void on_end(void *user, const char *name)
{
    (void)name;
    parser *p = user;
    while (p->prefix_count && p->prefixes[p->prefix_count - 1].depth == p->depth) {
        p->prefix_count--;
    }
    p->foreign_depth = p->foreign_depth == p->depth ? 0 : p->foreign_depth;
    p->depth--;
}

/* 3MF forbids it, and with it go all tricks with entities. */
static void on_doctype(void *user, const char *name, const char *system_id, const char *public_id,
                       int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    parser *p = user;
    stop_on_failure(p, RST_FAIL(p->reader, RST_ERR_FORMAT, "3MF allows no DOCTYPE"));
}

static rst_result feed(parser *p, const char *start, const char *end, bool last)
{
    p->bytes_fed += end - start;
    p->bytes_since_tag += (size_t)(end - start);
    if (p->bytes_since_tag > MAX_BYTES_BETWEEN_TAGS) {
        return RST_FAIL(p->reader, RST_ERR_LIMIT,
                        "the XML exceeds the limit of %d bytes from tag to tag",
                        MAX_BYTES_BETWEEN_TAGS);
    }
    bool parsed = XML_Parse(p->expat, start, (int)(end - start), last) == XML_STATUS_OK;
    RST_TRY(p->result);
    RST_NEED(p->reader, XML_GetErrorCode(p->expat) != XML_ERROR_NO_MEMORY);
    RST_EXPECT(p->reader, parsed, "%s", XML_ErrorString(XML_GetErrorCode(p->expat)));
    return RST_OK;
}

static rst_result add_records(parser *p, const rst_xml_run *run, const char *records)
{
    const rst_xml_handler *handler = p->handler;
    for (size_t i = 0; i < run->record_count; i++, records += handler->record_size) {
        rst_result result = handler->add_record(handler->user, records);
        if (result != RST_OK) {
            for (const char *at = run->first_end; *at != '<' || i-- > 0; at++) {
                p->lines_skipped += *at == '\n';
            }
            return result;
        }
    }
    p->lines_skipped += run->line_breaks;
    return RST_OK;
}

static rst_result merge_pieces(parser *p, const char *at, const char *end)
{
    for (const rst_xml_piece *piece = p->pieces; piece < p->pieces + PIECES; piece++) {
        const rst_xml_run *runs = piece->runs.data;
        const char *records = piece->records.data;
        for (size_t i = 0; i < piece->runs.size / sizeof *runs; i++) {
            RST_TRY(feed(p, at, runs[i].first_end, false));
            at = runs[i].first_end;
            if (p->last_record == p->bytes_fed - (runs[i].first_end - runs[i].start)) {
                RST_TRY(add_records(p, &runs[i], records));
                at = runs[i].end;
            }
            records += runs[i].record_count * p->handler->record_size;
        }
    }
    return feed(p, at, end, false);
}

static void run_task(void *argument, size_t index, int worker)
{
    (void)worker;
    parser *p = argument;
    if (index == 0) {
        p->inflated = rst_zip_stream_read(p->stream, p->next_window, p->next_size);
        p->next_window[p->next_size] = '\0';
        return;
    }
    rst_xml_piece piece = p->pieces[index - 1]; /* a copy, as neighbours share a cache line */
    if (!rst_xml_find_runs(p->reader->ctx, p->handler, &piece)) {
        p->out_of_memory = true;
    }
    p->pieces[index - 1] = piece;
}

static void split_window(parser *p, char *window, size_t size)
{
    char *start = window;
    for (size_t i = 0; i < PIECES; i++) {
        size_t least =
            RST_MIN(RST_MAX((i + 1) * (WINDOW_BYTES / PIECES), (size_t)(start - window)), size);
        char *end = memchr(window + least, '<', size - least);
        p->pieces[i].start = start;
        p->pieces[i].end = start = end ? end : window + size;
    }
}

/* `windows` has room for two, each with a zero after it. */
static rst_result parse_windows(parser *p, uint64_t left, char *windows)
{
    XML_SetUserData(p->expat, p);
    XML_SetElementHandler(p->expat, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(p->expat, on_doctype);
    p->next_window = windows;
    p->next_size = (size_t)RST_MIN(left, WINDOW_BYTES);
    char *other = windows + p->next_size + 1;
    run_task(p, 0, 0);
    while (p->inflated && p->next_size) {
        char *window = p->next_window;
        size_t size = p->next_size;
        left -= size;
        p->next_window = other;
        p->next_size = (size_t)RST_MIN(left, WINDOW_BYTES);
        other = window;
        split_window(p, window, size);
        size_t pieces = p->handler->parse_record ? (size - 1) / (WINDOW_BYTES / PIECES) + 1 : 0;
        for (size_t i = pieces; i < PIECES; i++) {
            p->pieces[i].runs.size = 0;
        }
        rst_parallel_for(p->reader->ctx, 1 + pieces, run_task, p);
        RST_NEED(p->reader, !p->out_of_memory);
        RST_TRY(merge_pieces(p, window, window + size));
    }
    RST_EXPECT(p->reader, p->inflated, "the archive is damaged");
    return feed(p, windows, windows, true);
}

static rst_result parse_stream(parser *p, uint64_t size, const char *name)
{
    rst_context *ctx = p->reader->ctx;
    char *windows = rst_alloc(ctx, 2, (size_t)RST_MIN(size, WINDOW_BYTES) + 1);
    p->expat = XML_ParserCreate(NULL);
    rst_result result =
        windows && p->expat ? parse_windows(p, size, windows) : rst_out_of_memory(ctx);
    if (result == RST_ERR_FORMAT) {
        rst_fail(ctx, result, "%.300s, line %" PRIu64 ": %s", name,
                 XML_GetCurrentLineNumber(p->expat) + p->lines_skipped, rst_error_message(ctx));
    }
    for (size_t i = 0; i < PIECES; i++) {
        rst_buffer_free(ctx, &p->pieces[i].runs);
        rst_buffer_free(ctx, &p->pieces[i].records);
    }
    XML_ParserFree(p->expat);
    rst_free(ctx, windows);
    return result;
}

rst_result rst_xml_parse(const rst_zip *zip, int64_t entry, const rst_xml_handler *handler)
{
    parser p = {zip->reader, handler, .last_record = -1};
    uint64_t size = 0;
    rst_result result = rst_zip_stream_open(zip, entry, &p.stream, &size);
    result = result == RST_OK ? parse_stream(&p, size, rst_zip_name(zip, entry)) : result;
    rst_zip_stream_close(zip, p.stream);
    return result;
}
