#include "json.h"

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

cJSON *json_exact(double value)
{
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) {
            break;
        }
    }
    return cJSON_CreateRaw(text);
}

/* The length of the well-formed character at `text`, or 0. */
static size_t character_length(const char *text)
{
    const unsigned char *c = (const unsigned char *)text;
    if (c[0] < 0x80) {
        return 1;
    }
    size_t length = c[0] >= 0xf0 ? 4 : c[0] >= 0xe0 ? 3 : 2;
    int low = c[0] == 0xe0 ? 0xa0 : c[0] == 0xf0 ? 0x90 : 0x80;
    int high = c[0] == 0xed ? 0x9f : c[0] == 0xf4 ? 0x8f : 0xbf;
    bool valid = c[0] >= 0xc2 && c[0] <= 0xf4 && c[1] >= low && c[1] <= high;
    for (size_t i = 2; valid && i < length; i++) {
        valid = (c[i] & 0xc0) == 0x80;
    }
    return valid ? length : 0;
}

bool is_utf8(const char *text)
{
    while (*text && character_length(text)) {
        text += character_length(text);
    }
    return !*text;
}

cJSON *json_text(const char *text)
{
    char *repaired = watched_malloc(3 * strlen(text) + 1), *end = repaired;
    if (!repaired) {
        return NULL;
    }
    while (*text) {
        size_t length = character_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, "\xef\xbf\xbd");
        text += length ? length : 1;
    }
    *end = '\0';
    cJSON *item = cJSON_CreateString(repaired);
    free(repaired);
    return item;
}

char *json_finish(cJSON *document, bool one_line)
{
    char *text = one_line ? cJSON_PrintUnformatted(document) : cJSON_Print(document);
    char *line = NULL;
    if (text && !out_of_memory && asprintf(&line, "%s\n", text) < 0) {
        line = NULL;
    }
    cJSON_free(text);
    cJSON_Delete(document);
    return line;
}

rst_result json_print(rst_context *ctx, cJSON *document, bool one_line)
{
    char *text = json_finish(document, one_line);
    if (!text) {
        return rst_fail(ctx, RST_ERR_MEMORY, "out of memory");
    }
    fputs(text, stdout);
    free(text);
    return RST_OK;
}
