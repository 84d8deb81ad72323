#include "json.h"

#include <rastrum/formats.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local bool out_of_memory;

static void *watched_malloc(size_t bytes)
{
    void *memory = malloc(bytes);
    out_of_memory |= !memory;
    return memory;
}

static void start_watching(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){watched_malloc, free});
    out_of_memory = false;
}

cJSON *json_document(void)
{
    start_watching();
    return cJSON_CreateObject();
}

cJSON *json_list(void)
{
    start_watching();
    return cJSON_CreateArray();
}

cJSON *json_append(cJSON *array, cJSON *item)
{
    if (!cJSON_AddItemToArray(array, item)) {
        cJSON_Delete(item);
        return NULL;
    }
    return item;
}

void json_add_numbers(cJSON *object, const char *key, const double *values, int count)
{
    cJSON *array = cJSON_CreateDoubleArray(values, count);
    if (!cJSON_AddItemToObjectCS(object, key, array)) {
        cJSON_Delete(array);
    }
}

cJSON *json_text(const char *text)
{
    char *repaired = watched_malloc(3 * strlen(text) + 1), *end = repaired;
    if (!repaired) {
        return NULL;
    }
    for (const char *last = text + strlen(text); text < last;) {
        const size_t length = rst_utf8_valid_bytes(text, (size_t)(last - text));
        end = length ? mempcpy(end, text, length) : stpcpy(end, "\xef\xbf\xbd");
        text += length ? length : 1;
    }
    *end = '\0';
    cJSON *item = cJSON_CreateString(repaired);
    free(repaired);
    return item;
}

char *json_finish(cJSON *document)
{
    char *text = cJSON_PrintUnformatted(document);
    char *line = NULL;
    if (text && !out_of_memory && asprintf(&line, "%s\n", text) < 0) {
        line = NULL;
    }
    cJSON_free(text);
    cJSON_Delete(document);
    return line;
}

rst_result json_print(rst_context *ctx, cJSON *document)
{
    char *text = json_finish(document);
    if (!text) {
        return rst_fail(ctx, RST_ERR_MEMORY, "out of memory");
    }
    fputs(text, stdout);
    free(text);
    return RST_OK;
}
