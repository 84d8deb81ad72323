/* Rastrum's own JSON: camera files and model info. This builds a document with cJSON, and without a
 * check at every step: a failed allocation shows when it is finished. */
#ifndef RST_FORMATS_JSON_WRITER_H
#define RST_FORMATS_JSON_WRITER_H

#include "base/common.h"

#include <rastrum/output.h>

#include <cJSON.h>

/* An object or array, and where its document notes a failure. */
typedef struct rst_json_node {
    cJSON *item;
    bool *failed;
} rst_json_node;

/* Each takes a static key for a member of an object, or NULL for an element of an array. */
rst_json_node rst_json_add(rst_json_node parent, const char *key, cJSON *item);
void rst_json_add_number(rst_json_node parent, const char *key, double value);
void rst_json_add_numbers(rst_json_node parent, const char *key, const double *values, int count);
void rst_json_add_bool(rst_json_node parent, const char *key, bool value);
void rst_json_add_text(rst_json_node parent, const char *key, const char *text); /* NULL is "" */

/* It reads back as this very double; cJSON's own numbers may lose the last bit. */
void rst_json_add_exact(rst_json_node parent, const char *key, double value);

/* The number with the fewest digits that gives this float. */
double rst_json_shortest(float value);

/* Gives the text, with a final newline and then a NUL, and deletes the document. */
rst_result rst_json_finish(rst_context *ctx, rst_json_node root, rst_bytes *out);

#endif
