/* Builds JSON without a check at every step: a failed allocation shows when it is printed. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <rastrum/base.h>

#include <cJSON.h>

/* A new document that is an object, or an array. */
cJSON *json_document(void);
cJSON *json_list(void);

/* Adds a new object to an array. */
cJSON *json_append(cJSON *array);

void json_add_numbers(cJSON *object, const char *key, const double *values, int count);

/* The number with the fewest digits that gives this float. */
double json_float(float value);

/* An item that reads back as this very double; cJSON's own numbers may lose the last bit. */
cJSON *json_exact(double value);

/* A string item from any bytes: those that are not UTF-8 become U+FFFD. */
cJSON *json_text(const char *text);
bool is_utf8(const char *text);

/* The document as text with a final newline, to be released with free; NULL if memory ran out.
 * The document is deleted. */
char *json_finish(cJSON *document, bool one_line);

/* Prints the document on stdout, and deletes it. */
rst_result json_print(rst_context *ctx, cJSON *document, bool one_line);

#endif
