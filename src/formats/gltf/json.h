/* Reads values from parsed JSON. A missing object is as good as an empty one, and a value of the
 * wrong type as good as a missing one. */
#ifndef RST_FORMATS_GLTF_JSON_H
#define RST_FORMATS_GLTF_JSON_H

#include "base/common.h"

#include <cJSON.h>
#include <float.h>
#include <stdio.h>

static inline const cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/* Follows a path with slashes to the object that holds its last name, which *key receives. */
static inline const cJSON *json_owner(const cJSON *json, const char *path, const char **key)
{
    for (const char *slash; json && (slash = strchr(path, '/')); path = slash + 1) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)(slash - path), path);
        json = json_get(json, name);
    }
    *key = path;
    return json;
}

static inline const cJSON *json_extension(const cJSON *object, const char *name)
{
    return json_get(json_get(object, "extensions"), name);
}

/* The first element of an array; the others follow by `next`. */
static inline const cJSON *json_first(const cJSON *object, const char *key)
{
    const cJSON *array = json_get(object, key);
    return array && cJSON_IsArray(array) ? array->child : NULL;
}

static inline size_t json_length(const cJSON *object, const char *key)
{
    size_t length = 0;
    for (const cJSON *item = json_first(object, key); item; item = item->next) {
        length++;
    }
    return length;
}

static inline const char *json_string(const cJSON *object, const char *key)
{
    const char *string = cJSON_GetStringValue(json_get(object, key));
    return string ? string : "";
}

static inline bool json_is(const cJSON *object, const char *key, const char *value)
{
    return strcmp(json_string(object, key), value) == 0;
}

static inline bool json_flag(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key));
}

/* Within the range of float. */
static inline double json_value(const cJSON *item, double otherwise)
{
    return item && cJSON_IsNumber(item) ? RST_CLAMP(item->valuedouble, -FLT_MAX, FLT_MAX)
                                        : otherwise;
}

static inline float json_float(const cJSON *object, const char *key, float otherwise)
{
    return (float)json_value(json_get(object, key), otherwise);
}

/* Overwrites as many of the floats as the array has. */
static inline void json_floats(const cJSON *object, const char *key, void *floats, size_t count)
{
    float *value = floats;
    for (const cJSON *item = json_first(object, key); item && count--; item = item->next, value++) {
        *value = (float)json_value(item, *value);
    }
}

/* A count, offset or code. One that is negative or absurd gives 2^40, which nothing holds, and
 * which can be multiplied by a stride. */
static inline uint64_t json_size(const cJSON *object, const char *key, uint64_t otherwise)
{
    double value = json_value(json_get(object, key), (double)otherwise);
    return value >= 0 && value < 0x1p40 ? (uint64_t)value : (uint64_t)1 << 40;
}

#endif
