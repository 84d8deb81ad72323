#include "json.h"

#include <stdio.h>
#include <stdlib.h>

static _Thread_local bool starved;

static void *watched_malloc(size_t bytes)
{
    void *memory = malloc(bytes);
    starved |= !memory;
    return memory;
}

cJSON *json_document(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){watched_malloc, free});
    starved = false;
    return cJSON_CreateObject();
}

cJSON *json_append(cJSON *array)
{
    cJSON *object = array ? cJSON_CreateObject() : NULL;
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_add_numbers(cJSON *object, const char *key, const double *values, int count)
{
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (int i = 0; array && i < count; i++) {
        cJSON_AddItemToArray(array, cJSON_CreateNumber(values[i]));
    }
}

double json_float(float value)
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

rst_result json_print(rst_context *ctx, cJSON *document, bool one_line)
{
    char *text = one_line ? cJSON_PrintUnformatted(document) : cJSON_Print(document);
    bool complete = text && !starved;
    if (complete) {
        puts(text);
    }
    cJSON_free(text);
    cJSON_Delete(document);
    return complete ? RST_OK : rst_fail(ctx, RST_ERR_MEMORY, "out of memory");
}
