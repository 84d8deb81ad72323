/* One band's share of a wave: the first wave clears it, and the last resolves it into pixels. */
#include "palette/device/device.h"
#include "palette/spans.h"
#include "raster/color.h"

RST_INLINE vint premultiply(vint pixels)
{
    const vcolor color = color_unpack(pixels);
    return color_pack(color_with_alpha(color_product(color, color_alpha(color), false), color));
}

RST_INLINE vint unpremultiply(vint pixels)
{
    vfloat rgba[4];
    color_to_floats(color_unpack(pixels), false, rgba);
    const vfloat inverse = 1 / rgba[3];
    RST_UNROLL
    for (int i = 0; i < 3; i++) {
        rgba[i] *= inverse;
    }
    return color_pack(color_from_floats(rgba, false));
}

/* Between 0xAARRGGBB and the pixels' format, either way. */
RST_INLINE vint convert(const palette_device *device, vint pixels)
{
    return device->desc.format == RST_FORMAT_RGBA8 ? swap_red_and_blue(pixels) : pixels;
}

RST_INLINE void *pixel_at(const palette_device *device, int32_t x, int32_t y)
{
    return (char *)device->desc.pixels + y * device->desc.row_bytes + 4 * x;
}

static void fill_words(void *to, int32_t count, vint value)
{
    for (int32_t i = 0; i < count; i += RST_LANES) {
        vi_store_masked((uint32_t *)to + i, vm_first(count - i), value);
    }
}

/* Gives each sample of a row the colour of its pixel. */
static void load_row(const palette_device *device, uint32_t *samples, int32_t y)
{
    const rst_rect area = device->pass.area;
    const int32_t scale = device->scale;
    for (int32_t x = area.left; x < area.right; x += RST_LANES) {
        const vint pixels = vi_load_masked(pixel_at(device, x, y), vm_first(area.right - x));
        const vint colors = premultiply(convert(device, pixels));
        for (int i = 0; i < RST_LANES * scale; i++) {
            samples[x * scale + i] = (uint32_t)colors[i / scale];
        }
    }
}

static void clear_rows(const palette_device *device, const sample_band *band, palette_band rows)
{
    const rst_clear *clear = &device->pass.clear;
    const int32_t left = device->pass.area.left * device->scale;
    const int32_t width = device->pass.area.right * device->scale - left;
    for (int32_t y = rows.top; y < rows.bottom; y++) {
        const int32_t start = (y - band->top) * band->stride;
        if (clear->keep_color) {
            load_row(device, band->colors + start, y / device->scale);
        } else {
            fill_words(band->colors + start + left, width,
                       premultiply(vi_splat((int32_t)clear->color)));
        }
        if (!clear->keep_depth) {
            fill_words(band->depths + start + left, width, (vint)vf_splat(clear->depth));
        }
    }
}

/* The means of a vector of squares of four samples. */
RST_INLINE vint average_samples(const uint32_t *samples, int32_t stride)
{
    vcolor sum = color_gray(vs_splat(2));
    RST_UNROLL
    for (int row = 0; row < 2; row++) {
        vfloat pair[2];
        vf_load_short_records(pair, (vaddresses){samples + row * stride, 2 * sizeof *samples});
        sum = color_add(sum, color_add(color_unpack((vint)pair[0]), color_unpack((vint)pair[1])));
    }
    return color_pack((vcolor){sum.blue_red >> 2, sum.green_alpha >> 2});
}

static void resolve_rows(const palette_device *device, const sample_band *band, palette_band rows)
{
    const rst_rect area = device->pass.area;
    const int32_t scale = device->scale;
    const bool keeps = device->pass.clear.keep_color;
    vint background = vi_splat((int32_t)device->pass.clear.color);
    vint untouched = premultiply(background);
    for (int32_t y = rows.top; y < rows.bottom; y += scale) {
        const uint32_t *row = band->colors + (y - band->top) * band->stride;
        for (int32_t x = area.left; x < area.right; x += RST_LANES) {
            void *to = pixel_at(device, x, y / scale);
            const vmask inside = vm_first(area.right - x);
            vint colors =
                scale == 2 ? average_samples(row + 2 * x, band->stride) : vi_load(row + x);
            if (keeps) {
                background = convert(device, vi_load_masked(to, inside));
                untouched = premultiply(background);
            }
            /* Premultiplying rounds, so a pixel that nothing changed takes the exact background. */
            const vmask same = vi_equal(colors, untouched);
            const vmask opaque = vi_equal(colors >> 24, vi_splat(-1));
            colors = vm_all(vm_or(same, opaque)) ? colors : unpremultiply(colors);
            store_pixels(to, inside, convert(device, vi_select(same, background, colors)),
                         area.right - x < RST_LANES);
        }
    }
}

static void draw_block(const palette_device *device, const triangle_block *block,
                       const sample_band *band, palette_band number)
{
    uint32_t found[BLOCK_TRIANGLES + RST_LANES];
    int count = 0;
    for (uint32_t first = 0; first < block->count; first += RST_LANES) {
        const uint32_t bits = vm_bits(overlaps_band(&block->bands[first], number));
        vi_store(&found[count], vi_compress(vi_ramp() + (int32_t)first, bits));
        count += __builtin_popcount(bits);
    }
    for (int i = 0; i < count; i++) { /* Those of a point cloud lie far apart. */
        rst_prefetch(&block->triangles[found[i]], 0, 2 * RST_CACHE_LINE + 1, false);
    }
    for (int i = 0; i < count; i++) {
        RST_KERNEL(rst_palette_triangles).draw(device, &block->triangles[found[i]], band);
    }
}

static void draw_band(const palette_device *device, const sample_band *band)
{
    const rst_rect area = device->pass.area;
    const palette_band rows = {RST_MAX(band->top, area.top * device->scale),
                               RST_MIN(band->top + BAND_ROWS, area.bottom * device->scale)};
    const int32_t number = band->top / BAND_ROWS;
    if (device->is_first_wave) {
        clear_rows(device, band, rows);
    }
    for (size_t i = 0; i < device->ordered_count; i++) {
        const triangle_block *block = device->ordered[i];
        if (block->all_bands.top <= number && number < block->all_bands.bottom) {
            draw_block(device, block, band, (palette_band){number, number + 1});
        }
    }
    if (device->is_last_wave) {
        resolve_rows(device, band, rows);
    }
}

const palette_band_kernels RST_KERNEL(rst_palette_bands) = {draw_band};
