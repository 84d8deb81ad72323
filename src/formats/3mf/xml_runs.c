/* Finds runs of like empty elements. It takes only the plainest XML, and leaves all else to expat.
 */
#include "formats/3mf/xml.h"

enum {
    MAX_ATTRIBUTES = 12,
    MAX_NAME_BYTES = 32,
};

typedef struct tag {
    size_t name_length;
    size_t count; /* of names and values */
    const char *attributes[2 * MAX_ATTRIBUTES + 1];
    char *ends[2 * MAX_ATTRIBUTES];
} tag;

RST_INLINE char *skip_name(char *at)
{
    while ((unsigned char)((*at | 0x20) - 'a') < 26 || (unsigned char)(*at - '0') <= ':' - '0' ||
           *at == '_') {
        at++;
    }
    return at;
}

RST_INLINE char *skip_blanks(char *at, size_t *line_breaks)
{
    for (; *at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'; at++) {
        *line_breaks += *at == '\n';
    }
    return at;
}

/* Reads <name a="b" .../> from its name on, and returns its end; NULL for anything else. */
static char *read_tag(char *name, tag *out, size_t *line_breaks)
{
    char *at = skip_name(name);
    out->name_length = (size_t)(at - name);
    for (out->count = 0;; at++) {
        at = skip_blanks(at, line_breaks);
        if (*at == '/' || out->count == RST_COUNT(out->ends)) {
            out->attributes[out->count] = NULL;
            return at[0] == '/' && at[1] == '>' && out->name_length < MAX_NAME_BYTES ? at + 2
                                                                                     : NULL;
        }
        const char *key = out->attributes[out->count] = at;
        at = out->ends[out->count++] = skip_name(at);
        if (*at != '=' || (at[1] != '"' && at[1] != '\'') ||
            (at - key >= 5 && !memcmp(key, "xmlns", 5))) {
            return NULL;
        }
        const char quote = at[1];
        out->attributes[out->count] = at += 2;
        while ((signed char)*at >= ' ' && *at != quote && *at != '&' && *at != '<') {
            at++;
        }
        if (*at != quote) {
            return NULL;
        }
        out->ends[out->count++] = at;
    }
}

static bool parse_tag(const rst_xml_handler *handler, const char *name, tag *t, void *record)
{
    for (size_t i = 0; i < t->count; i++) {
        *t->ends[i] = '\0';
    }
    bool parsed = handler->parse_record(name, t->attributes, record);
    for (size_t i = 0; i < t->count; i += 2) {
        *t->ends[i] = '=';
        *t->ends[i + 1] = t->ends[i][1];
    }
    return parsed;
}

/* Extends a run that has its first element. False if memory runs out. */
static bool extend_run(const rst_context *ctx, const rst_xml_handler *handler, rst_xml_piece *piece,
                       size_t name_length, rst_xml_run *run)
{
    char name[MAX_NAME_BYTES] = "";
    memcpy(name, run->start + 1, name_length);
    const char *local_name = rst_xml_local_name(name);
    for (;;) {
        size_t line_breaks = run->line_breaks;
        char *start = skip_blanks((char *)run->end, &line_breaks);
        tag t;
        char *end =
            start < piece->end && *start == '<' ? read_tag(start + 1, &t, &line_breaks) : NULL;
        if (!end || t.name_length != name_length || memcmp(start + 1, name, name_length) != 0) {
            return true;
        }
        void *record = rst_buffer_push(ctx, &piece->records, handler->record_size);
        if (!record || !parse_tag(handler, local_name, &t, record)) {
            piece->records.size -= record ? handler->record_size : 0;
            return record != NULL;
        }
        run->end = end;
        run->record_count++;
        run->line_breaks = line_breaks;
    }
}

bool rst_xml_find_runs(const rst_context *ctx, const rst_xml_handler *handler, rst_xml_piece *piece)
{
    piece->runs.size = piece->records.size = 0;
    for (char *at = piece->start; (at = memchr(at, '<', (size_t)(piece->end - at)));) {
        tag first;
        char *end = read_tag(at + 1, &first, &(size_t){0});
        rst_xml_run run = {at, end, end};
        if (end && !extend_run(ctx, handler, piece, first.name_length, &run)) {
            return false;
        }
        rst_xml_run *found =
            run.record_count ? rst_buffer_push(ctx, &piece->runs, sizeof run) : &run;
        if (!found) {
            return false;
        }
        *found = run;
        at = end ? (char *)run.end : at + 1;
    }
    return true;
}
