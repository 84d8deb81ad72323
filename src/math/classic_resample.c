/* Nearest-neighbour rescaling in 16.16 fixed point. */
#include "base/common.h"

#include <rastrum/classic_camera.h>

RST_INLINE void resample_row(char *to, const char *from, uint32_t width, uint32_t step,
                             size_t bytes)
{
    for (uint32_t column = 0; column < width; column++) {
        memcpy(to + column * bytes, from + (column * step >> 16) * bytes, bytes);
    }
}

static rst_result check_layout(rst_context *ctx, const char *name, rst_resample_layout layout,
                               size_t element_bytes)
{
    RST_REQUIRE(ctx, layout.width > 0 && layout.height > 0, "the %s image is empty", name);
    RST_REQUIRE(ctx, layout.row_bytes / element_bytes >= layout.width,
                "the %s image's row_bytes is less than a row", name);
    return RST_OK;
}

rst_result rst_classic_resample(rst_context *ctx, size_t element_bytes, const void *source,
                                rst_resample_layout from, void *destination, rst_resample_layout to)
{
    RST_REQUIRE(ctx, source && destination, "an image is NULL");
    RST_REQUIRE(ctx, element_bytes == 2 || element_bytes == 4, "elements must have 2 or 4 bytes");
    RST_REQUIRE(ctx, from.width <= UINT16_MAX && from.height <= UINT16_MAX,
                "the source image is over 65535 elements wide or high");
    RST_TRY(check_layout(ctx, "source", from, element_bytes));
    RST_TRY(check_layout(ctx, "destination", to, element_bytes));
    uint32_t step_x = (from.width << 16) / to.width, step_y = (from.height << 16) / to.height;
    for (uint32_t row = 0; row < to.height; row++) {
        const char *read = (const char *)source + (row * step_y >> 16) * from.row_bytes;
        char *write = (char *)destination + row * to.row_bytes;
        if (element_bytes == 4) {
            resample_row(write, read, to.width, step_x, 4);
        } else {
            resample_row(write, read, to.width, step_x, 2);
        }
    }
    return RST_OK;
}
