/* Whether a pointer is to one of a model's own objects. */
#ifndef RST_MODEL_MEMBERS_H
#define RST_MODEL_MEMBERS_H

#include "base/common.h"

static inline bool rst_is_element(const void *pointer, const void *array, size_t count, size_t size)
{
    uintptr_t distance = (uintptr_t)pointer - (uintptr_t)array;
    return pointer && distance / size < count && distance % size == 0;
}

#define RST_IS_ELEMENT(pointer, array, count) \
    rst_is_element(pointer, array, count, sizeof(array)[0])
#define RST_IS_ELEMENT_OR_NULL(pointer, array, count) \
    (!(pointer) || RST_IS_ELEMENT(pointer, array, count))

#endif
