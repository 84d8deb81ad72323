#include "image/image.h"

rst_result rst_image_check(rst_context *ctx, const rst_image *image, rst_image *checked)
{
    RST_REQUIRE(ctx, image && image->pixels && checked, "the image or its pixels are NULL");
    RST_REQUIRE(ctx, rst_size_is_valid(image->width, image->height),
                "the image is %dx%d, but sides go from 1 to %d", (int)image->width,
                (int)image->height, RST_MAX_SIZE);
    const size_t packed = (size_t)image->width * 4;
    *checked = *image;
    checked->row_bytes = image->row_bytes ? image->row_bytes : packed;
    RST_REQUIRE(ctx, checked->row_bytes >= packed && checked->row_bytes <= INT32_MAX,
                "row_bytes is less than a row, or over 2 GiB");
    return RST_OK;
}
