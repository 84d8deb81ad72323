/* rastrum._core.classic: the exact paths. Arrays come as buffers that the Python side has laid out
 * as the library's structs. */
#ifndef BINDING_CLASSIC_H
#define BINDING_CLASSIC_H

#include "binding.h"

bool add_classic_module(PyObject *core);
bool add_rasterizer_type(PyObject *module);

typedef struct fixed_bytes {
    void *to;
    size_t size;
} fixed_bytes;

/* For the format "O&": fills a variable from a buffer of exactly its size. */
#define FILLED(variable)              \
    copy_fixed_bytes, &(fixed_bytes)  \
    {                                 \
        &(variable), sizeof(variable) \
    }
int copy_fixed_bytes(PyObject *object, void *fixed);

#define ELEMENTS(buffer, type) ((size_t)(buffer).len / sizeof(type))

#endif
