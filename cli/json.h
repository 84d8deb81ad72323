/* Builds JSON without a check at every step: a failed allocation shows when it is printed. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <rastrum/base.h>

#include <cJSON.h>

cJSON *json_document(void);

/* Adds a new object to an array. */
cJSON *json_append(cJSON *array);

void json_add_numbers(cJSON *object, const char *key, const double *values, int count);

/* The number with the fewest digits that gives this float. */
double json_float(float value);

/* Prints the document on stdout, and deletes it. */
rst_result json_print(rst_context *ctx, cJSON *document, bool one_line);

#endif
