#include "formats/json/writer.h"

#include <stdio.h>
#include <stdlib.h>

rst_json_node rst_json_add(rst_json_node parent, const char *key, cJSON *item)
{
    const bool added = parent.item && item &&
                       (key ? cJSON_AddItemToObjectCS(parent.item, key, item)
                            : cJSON_AddItemToArray(parent.item, item));
    if (!added) {
        cJSON_Delete(item);
        *parent.failed = true;
    }
    return (rst_json_node){added ? item : NULL, parent.failed};
}

void rst_json_add_number(rst_json_node parent, const char *key, double value)
{
    rst_json_add(parent, key, cJSON_CreateNumber(value));
}

void rst_json_add_numbers(rst_json_node parent, const char *key, const double *values, int count)
{
    rst_json_add(parent, key, cJSON_CreateDoubleArray(values, count));
}

void rst_json_add_bool(rst_json_node parent, const char *key, bool value)
{
    rst_json_add(parent, key, cJSON_CreateBool(value));
}

void rst_json_add_text(rst_json_node parent, const char *key, const char *text)
{
    rst_json_add(parent, key, cJSON_CreateString(text ? text : ""));
}

void rst_json_add_exact(rst_json_node parent, const char *key, double value)
{
    char text[40];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) {
            break;
        }
    }
    char *point = text + strspn(text, "0123456789+-e"); /* the locale's, of one byte or more */
    if (*point) {
        const char *fraction = point + strcspn(point, "0123456789");
        *point = '.';
        memmove(point + 1, fraction, strlen(fraction) + 1);
    }
    rst_json_add(parent, key, cJSON_CreateRaw(text));
}

double rst_json_shortest(float value)
{
    char text[32];
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value) {
            break;
        }
    }
    return strtod(text, NULL);
}

rst_result rst_json_finish(rst_context *ctx, rst_json_node root, rst_bytes *out)
{
    char *text = root.item && !*root.failed ? cJSON_Print(root.item) : NULL;
    cJSON_Delete(root.item);
    const size_t length = text ? strlen(text) : 0;
    uint8_t *copy = text ? rst_alloc(ctx, length + 2, 1) : NULL;
    if (copy) {
        memcpy(copy, text, length + 1);
        memcpy(copy + length, "\n", 2);
        *out = (rst_bytes){copy, length + 1};
    }
    cJSON_free(text);
    return copy ? RST_OK : rst_out_of_memory(ctx);
}
