/* Contact sheets: pictures of one size in a grid. */
#include "image/image.h"

#include <inttypes.h>

static uint64_t choose_columns(uint64_t count)
{
    uint64_t square = 1;
    while (square * square < count && square <= RST_MAX_SIZE) {
        square++;
    }
    for (uint64_t columns = square; 2 * columns <= 3 * square; columns++) {
        if (count % columns == 0) {
            return columns;
        }
    }
    return square;
}

rst_result rst_sheet_measure(rst_context *ctx, const rst_sheet_desc *desc, rst_image *sheet)
{
    RST_REQUIRE(ctx, desc && sheet, "desc or sheet is NULL");
    *sheet = (rst_image){0};
    RST_REQUIRE(ctx, desc->count > 0 && desc->count <= INT32_MAX,
                "a sheet needs at least one picture, and fewer than 2^31");
    RST_REQUIRE(ctx, rst_size_is_valid(desc->width, desc->height) && desc->columns >= 0,
                "a sheet's pictures must have a valid size, and its columns cannot be negative");
    const uint64_t count = desc->count;
    const uint64_t columns =
        desc->columns ? RST_MIN((uint64_t)desc->columns, count) : choose_columns(count);
    const uint64_t width = columns * (uint64_t)desc->width;
    const uint64_t height = (count + columns - 1) / columns * (uint64_t)desc->height;
    RST_REQUIRE(ctx, width <= RST_MAX_SIZE && height <= RST_MAX_SIZE,
                "the sheet would be %" PRIu64 "x%" PRIu64 ", but a side is at most %d", width,
                height, RST_MAX_SIZE);
    *sheet = (rst_image){(int32_t)width, (int32_t)height};
    return RST_OK;
}

rst_result rst_sheet_create(rst_context *ctx, const rst_sheet_desc *desc, rst_image *sheet)
{
    RST_TRY(rst_sheet_measure(ctx, desc, sheet));
    RST_REQUIRE(ctx, ctx, "ctx is NULL");
    const size_t count = (size_t)sheet->width * (size_t)sheet->height;
    sheet->pixels = rst_alloc(ctx, count, 4);
    if (!sheet->pixels) {
        return rst_out_of_memory(ctx);
    }
    const uint32_t argb = desc->background;
    const uint8_t gap[4] = {(uint8_t)(argb >> 16), (uint8_t)(argb >> 8), (uint8_t)argb,
                            (uint8_t)(argb >> 24)};
    for (size_t i = count - (size_t)sheet->width * (size_t)desc->height; i < count; i++) {
        memcpy(sheet->pixels + 4 * i, gap, 4);
    }
    return RST_OK;
}

rst_result rst_sheet_place(rst_context *ctx, const rst_image *sheet, size_t index,
                           const rst_image *picture)
{
    rst_image to, from;
    RST_TRY(rst_image_check(ctx, sheet, &to));
    RST_TRY(rst_image_check(ctx, picture, &from));
    const size_t columns = (size_t)(to.width / from.width),
                 rows = (size_t)(to.height / from.height);
    RST_REQUIRE(ctx, to.width % from.width == 0 && to.height % from.height == 0,
                "the picture does not have the size of the sheet's cells");
    RST_REQUIRE(ctx, index < columns * rows, "the sheet has no cell %zu", index);
    const size_t row_bytes = 4 * (size_t)from.width;
    const int32_t top = (int32_t)(index / columns) * from.height;
    for (int32_t y = 0; y < from.height; y++) {
        memcpy(rst_image_row(&to, top + y) + index % columns * row_bytes, rst_image_row(&from, y),
               row_bytes);
    }
    return RST_OK;
}
