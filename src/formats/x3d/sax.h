/* Runs expat over a document in memory, for X3D and AMF. */
#ifndef RST_FORMATS_X3D_SAX_H
#define RST_FORMATS_X3D_SAX_H

#include "formats/read/reader.h"

enum {
    RST_SAX_MAX_DEPTH = 256
};

/* The root's depth is 1. Attributes are pairs of names and values, ended by NULL. */
typedef struct rst_sax_handler {
    rst_result (*start)(void *user, const char *name, const char **attributes, size_t depth);
    /* Optional. `text` is the start of what followed the latest tag, padded as text.h needs. */
    rst_result (*end)(void *user, const char *name, const char *text, size_t depth);
    void *user;
} rst_sax_handler;

rst_result rst_sax_parse(rst_reader *reader, const char *text, size_t size,
                         const rst_sax_handler *handler);

/* In any letter case; "" if there is none. */
const char *rst_sax_attribute(const char **attributes, const char *name);

#endif
