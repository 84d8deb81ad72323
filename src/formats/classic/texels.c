/* From a picture to the palette rasterizer's texture. */
#include "formats/classic/classic.h"

enum {
    SIDE = RST_PALETTE_TEXTURE_SIZE,
    MAGENTA = 0xff00ff, /* what tools without alpha paint holes with */
    NEARLY_BLACK = 1    /* how the game stores black, since 0 is a hole */
};

bool rst_classic_texels(const rst_image *image, uint32_t texels[CLASSIC_TEXELS])
{
    const size_t row_bytes = image->row_bytes ? image->row_bytes : 4 * (size_t)image->width;
    bool has_alpha = false;
    bool has_magenta = false;
    for (int i = 0; i < CLASSIC_TEXELS; i++) {
        const size_t column = (size_t)(i % SIDE * image->width / SIDE);
        const size_t row = (size_t)(i / SIDE * image->height / SIDE);
        const uint8_t *rgba = image->pixels + row * row_bytes + 4 * column;
        const uint32_t rgb = (uint32_t)rgba[0] << 16 | (uint32_t)rgba[1] << 8 | rgba[2];
        texels[i] = rgba[3] < 128 ? 0 : rgb ? rgb : NEARLY_BLACK;
        has_alpha |= rgba[3] < 128;
        has_magenta |= rgb == MAGENTA;
    }
    for (int i = 0; has_magenta && !has_alpha && i < CLASSIC_TEXELS; i++) {
        texels[i] = texels[i] == MAGENTA ? 0 : texels[i];
    }
    return !has_alpha && !has_magenta;
}
