/* Parses the XML in an archive's entry as it is unpacked.
 *
 * Nearly all of a model is runs of like elements without content, such as <vertex .../>. Tasks turn
 * those into records on all threads, while one more inflates the next window of the entry. Expat
 * sees the rest, and the first element of each run. Only if that one turns out to be an element
 * that the handler takes as a record, and not a part of a comment, say, is the run skipped. */
#ifndef RST_FORMATS_3MF_XML_H
#define RST_FORMATS_3MF_XML_H

#include "formats/read/zip.h"

/* Elements and attributes in namespaces other than 3MF's and the root's are left out. */
typedef struct rst_xml_element {
    const char *name;        /* without its prefix */
    const char **attributes; /* pairs of names and values, ended by NULL */
    size_t depth;            /* the root's is 1 */
    bool is_record;          /* the handler sets it if like elements may go to add_record */
} rst_xml_element;

typedef struct rst_xml_handler {
    rst_result (*on_element)(void *user, rst_xml_element *element);
    void *user;

    /* Optional. parse_record runs in parallel tasks, and gives false for an element that it does
     * not know or that is faulty. A record may point into the values, which lose their zeros. */
    bool (*parse_record)(const char *name, const char **attributes, void *record);
    rst_result (*add_record)(void *user, const void *record);
    size_t record_size;
} rst_xml_handler;

/* Faults are reported with the entry's name and the line. */
rst_result rst_xml_parse(const rst_zip *zip, int64_t entry, const rst_xml_handler *handler);

/* The value of an attribute, with no prefix or else with any; NULL if there is none. */
const char *rst_xml_attribute(const char **attributes, const char *name);

static inline bool rst_xml_attribute_is(const char **attributes, const char *name,
                                        const char *value)
{
    const char *text = rst_xml_attribute(attributes, name);
    return text && strcmp(text, value) == 0;
}

static inline const char *rst_xml_local_name(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

/* Between xml.c and xml_runs.c */

typedef struct rst_xml_run {
    const char *start, *first_end, *end;
    size_t record_count, line_breaks; /* after the first element */
} rst_xml_run;

/* A part of a window that ends before a "<" or a zero, and what was found in it. */
typedef struct rst_xml_piece {
    char *start, *end;
    rst_buffer runs, records;
} rst_xml_piece;

/* Leaves the text as it was. If memory runs out, it gives false. */
bool rst_xml_find_runs(const rst_context *ctx, const rst_xml_handler *handler,
                       rst_xml_piece *piece);

#endif
