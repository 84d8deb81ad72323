/* Builds a line of JSON without a check at every step: a failed allocation shows at the end. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <rastrum/base.h>

#include <cJSON.h>

/* A new document that is an object, or an array. */
cJSON *json_document(void);
cJSON *json_list(void);

/* Returns the item, or deletes it and returns NULL if either is NULL. */
cJSON *json_append(cJSON *array, cJSON *item);

void json_add_numbers(cJSON *object, const char *key, const double *values, int count);

/* A string item from any bytes: those that are not UTF-8 become U+FFFD. */
cJSON *json_text(const char *text);

/* The document as one line with a final newline, to be released with free; NULL if memory ran out.
 * The document is deleted. */
char *json_finish(cJSON *document);

/* Prints that line on stdout. */
rst_result json_print(rst_context *ctx, cJSON *document);

#endif
