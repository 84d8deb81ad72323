/* Makes a mip level by bilinear sampling of the one before, as Mesa's drivers do. Where a side is
 * odd, the device's box filter would give another picture: it fades a thin line that this keeps. */
#include "gl/textures/texture.h"

enum {
    RUN = 256 /* texels that are sampled at a time */
};

/* The byte whose linear value is nearest. */
static uint32_t encode_srgb(const float table[256], float linear)
{
    uint32_t below = 0;
    for (uint32_t step = 128; step; step /= 2) {
        below += table[below + step] <= linear ? step : 0;
    }
    return below + (below < 255 && table[below + 1] - linear < linear - table[below]);
}

static void pack(float *const rgba[4], int count, bool srgb, uint32_t *out)
{
    const float *table = rst_srgb_table();
    memset(out, 0, (size_t)count * sizeof *out);
    for (int c = 0; c < 4; c++) {
        const int shift = gl_channel_shift(c);
        for (int i = 0; i < count; i++) {
            out[i] |= (srgb && c < 3 ? encode_srgb(table, rgba[c][i]) : gl_byte(rgba[c][i]))
                      << shift;
        }
    }
}

void gl_resample_level(const rst_texture *chain, int from_level, gl_image *image)
{
    const rst_sampler sampler = {.mip = RST_MIP_NONE,
                                 RST_ADDRESS_CLAMP,
                                 RST_ADDRESS_CLAMP,
                                 .base_level = (uint8_t)from_level};
    const gl_size size = image->size;
    float u[RUN], v[RUN], channels[4][RUN];
    float *const rgba[4] = {channels[0], channels[1], channels[2], channels[3]};
    for (int y = 0; y < size.height; y++) {
        for (int x = 0; x < size.width; x += RUN) {
            const int count = RST_MIN(RUN, size.width - x);
            for (int i = 0; i < count; i++) {
                u[i] = ((float)(x + i) + 0.5f) / (float)size.width;
                v[i] = ((float)y + 0.5f) / (float)size.height;
            }
            rst_texture_sample(chain, &sampler, &(rst_coords){u, v}, (size_t)count, rgba);
            pack(rgba, count, image->format->srgb, gl_image_row(image, PLANE_COLOR, y, 0) + x);
        }
    }
}
