/* The palette's entries, its brightness curve, and the way back from RGB to an index. */
#include "base/float_mode.h"
#include "palette/rasterizer.h"

enum {
    HUES = 64,
    SATURATIONS = 8,
    LIGHTNESSES = 128,
    COOL_HUE = 144 /* of 256: no entry is pure grey, and this tint shows least */
};

static double power_of_level(int level, int exponent)
{
    double power = 1;
    for (int i = 0; i < exponent; i++) {
        power *= level / 256.0;
    }
    return power;
}

/* curve[c] = floor(256 * (c / 256)^(tenths / 10)), found by comparing tenth powers. */
static void build_curve(rst_palette *palette, int tenths)
{
    for (int c = 0, level = 0; c < 256; c++) {
        while (power_of_level(level + 1, 10) <= power_of_level(c, tenths)) {
            level++;
        }
        palette->curve[c] = (uint8_t)level;
    }
    if (tenths == 8) {
        palette->curve[8] = 15; /* exactly 16, but the original's 0.8 is a little too large */
    }
    for (int level = 0, c = 0; level < 256; level++) {
        while (c < 255 && palette->curve[c] + palette->curve[c + 1] <= 2 * level) {
            c++;
        }
        palette->inverse_curve[level] = (uint8_t)c;
    }
}

/* How much red, green and blue a hue holds, from 0 to 64. */
static void hue_weights(int hue, int weights[3])
{
    int turn = 6 * hue + 3;
    int ramp = turn % 128 < 64 ? turn % 128 : 128 - turn % 128;
    const int by_sector[6] = {64, ramp, 0, 0, ramp, 64};
    for (int channel = 0; channel < 3; channel++) {
        weights[channel] = by_sector[(turn / 64 + 4 * channel) % 6];
    }
}

static void build_ramp(const uint8_t curve[256], const int weights[3], int saturation,
                       uint32_t ramp[LIGHTNESSES])
{
    for (int lightness = 0; lightness < LIGHTNESSES; lightness++) {
        int chroma = RST_MIN(lightness, LIGHTNESSES - lightness) * (2 * saturation + 1);
        uint32_t rgb = 0;
        RST_UNROLL
        for (int channel = 0; channel < 3; channel++) {
            rgb = rgb << 8 | curve[(512 * lightness + chroma * (weights[channel] - 32)) >> 8];
        }
        ramp[lightness] = PALETTE_DRAWN | (rgb ? rgb : 1);
    }
}

rst_result rst_palette_set_brightness(rst_palette *palette, int tenths)
{
    RST_FLOAT_SCOPE;
    PALETTE_REQUIRE(palette);
    RST_REQUIRE(palette->ctx, tenths >= 6 && tenths <= 10,
                "the brightness is %d, but must be from 6 to 10", tenths);
    if (tenths == palette->brightness) {
        return RST_OK;
    }
    palette->brightness = tenths;
    build_curve(palette, tenths);
    uint32_t *ramp = palette->padded_colors + PALETTE_MARGIN;
    for (int hue = 0; hue < HUES; hue++) {
        int weights[3];
        hue_weights(hue, weights);
        for (int saturation = 0; saturation < SATURATIONS; saturation++, ramp += LIGHTNESSES) {
            build_ramp(palette->curve, weights, saturation, ramp);
        }
    }
    return RST_OK;
}

uint32_t rst_palette_color(const rst_palette *palette, int32_t index)
{
    return palette ? palette_color(palette, index) & ~PALETTE_DRAWN : 0;
}

static uint32_t map_channels(const uint8_t table[256], uint32_t rgb)
{
    return (uint32_t)table[rgb >> 16 & 255] << 16 | (uint32_t)table[rgb >> 8 & 255] << 8 |
           table[rgb & 255];
}

uint32_t rst_palette_brighten(const rst_palette *palette, uint32_t rgb)
{
    return palette ? map_channels(palette->curve, rgb) : 0;
}

/* Each from 0 to 255. */
typedef struct hsl {
    int hue, saturation, lightness;
} hsl;

static hsl hsl_from_rgb(uint32_t rgb)
{
    int red = (int)(rgb >> 16 & 255);
    int green = (int)(rgb >> 8 & 255);
    int blue = (int)(rgb & 255);
    int high = RST_MAX(red, RST_MAX(green, blue));
    int low = RST_MIN(red, RST_MIN(green, blue));
    int chroma = high - low;
    int sum = high + low;
    if (chroma == 0) {
        return (hsl){0, 0, sum >> 1};
    }
    int turn = red == high     ? green - blue
               : green == high ? blue - red + 2 * chroma
                               : red - green + 4 * chroma;
    int saturation = 256 * chroma / RST_MIN(sum, 512 - sum);
    return (hsl){(256 * turn / (6 * chroma)) & 255, RST_MIN(saturation, 255), sum >> 1};
}

static uint16_t index_from_hsl(hsl color)
{
    return (uint16_t)(1024 * (color.hue >> 2) + 128 * (color.saturation >> 5) +
                      (color.lightness >> 1));
}

uint16_t rst_palette_index_from_rgb(uint32_t rgb)
{
    hsl color = hsl_from_rgb(rgb);
    int light = color.lightness;
    color.saturation >>= (light > 179) + (light > 192) + (light > 217) + (light > 243);
    return index_from_hsl(color);
}

uint16_t rst_palette_match(const rst_palette *palette, uint32_t rgb)
{
    if (!palette) {
        return 0;
    }
    hsl color = hsl_from_rgb(map_channels(palette->inverse_curve, rgb));
    if (color.saturation == 0) {
        color.hue = COOL_HUE;
    }
    return index_from_hsl(color);
}
