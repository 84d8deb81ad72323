/* The kernel behind rst_transform. */
#ifndef RST_PIPELINE_CLASSIC_TRANSFORM_H
#define RST_PIPELINE_CLASSIC_TRANSFORM_H

#include "base/common.h"
#include "base/isa.h"

#include <rastrum/transform.h>

enum {
    MAX_GUARD_SHIFT = 16,
};

static inline bool rst_volume_is_valid(const rst_volume *volume)
{
    return volume->guard_shift >= 0 && volume->guard_shift <= MAX_GUARD_SHIFT;
}

typedef struct rst_transformer_kernels {
    /* The description is valid, and its strides are filled in. */
    void (*transform)(const rst_transform_desc *desc, size_t first, size_t end);
} rst_transformer_kernels;
RST_DECLARE_KERNELS(rst_transformer_kernels, rst_transformer);

#endif
