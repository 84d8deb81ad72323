#include "math/vvec3.h"
#include "render/passes/composite.h"

/* Linear, and premultiplied. */
typedef struct vcolor {
    vvec3 rgb;
    vfloat alpha;
} vcolor;

RST_INLINE vfloat channel_of(vint pixels, int channel)
{
    return vf_from_int((vint)((vuint)pixels >> 8 * channel & 255)) * (1.0f / 255);
}

RST_INLINE vcolor decode(vint pixels)
{
    const vvec3 rgb = {vf_srgb_decode(channel_of(pixels, 0)), vf_srgb_decode(channel_of(pixels, 1)),
                       vf_srgb_decode(channel_of(pixels, 2))};
    return (vcolor){v3_scale(rgb, channel_of(pixels, 3)), channel_of(pixels, 3)};
}

RST_INLINE vuint to_byte(vfloat value)
{
    return (vuint)vi_round(value * 255.0f);
}

RST_INLINE vint encode_straight(vvec3 rgb, vfloat alpha)
{
    rgb = v3_clamp(rgb, 0, 1);
    return (vint)(to_byte(vf_srgb_encode(rgb.x)) | to_byte(vf_srgb_encode(rgb.y)) << 8 |
                  to_byte(vf_srgb_encode(rgb.z)) << 16 | to_byte(vf_saturate(alpha)) << 24);
}

RST_INLINE vint encode(vcolor color)
{
    return encode_straight(v3_scale(color.rgb, 1.0f / vf_max(color.alpha, vf_splat(1e-6f))),
                           color.alpha);
}

RST_INLINE vmask within(int32_t x, int32_t width)
{
    return vm_first(RST_MIN(width - x, RST_LANES));
}

/* Lays the vector of pixels from `x` on over `back`. */
RST_INLINE void lay_over(uint8_t *pixels, int32_t x, int32_t width, vint back)
{
    const vmask inside = within(x, width);
    const vint front = vi_load_masked(pixels + 4 * x, inside);
    const vint alpha = (vint)((vuint)front >> 24);
    const vmask clear = vi_equal(alpha, vi_splat(0)),
                plain = vm_or(clear, vi_equal(alpha, vi_splat(255)));
    vint result = vi_select(clear, back, front);
    if (!vm_all(plain)) {
        const vcolor a = decode(front), b = decode(back);
        const vfloat rest = 1.0f - a.alpha;
        result = vi_select(
            plain, result,
            encode((vcolor){v3_add_scaled(a.rgb, b.rgb, rest), a.alpha + b.alpha * rest}));
    }
    vi_store_masked(pixels + 4 * x, inside, result);
}

static void lay_over_color(uint8_t *pixels, int32_t behind, int32_t width)
{
    for (int32_t x = 0; x < width; x += RST_LANES) {
        lay_over(pixels, x, width, vi_splat(behind));
    }
}

static void downsample(uint8_t *pixels, const uint8_t *large, int factor, int32_t width)
{
    const vfloat weight = vf_splat(1 / (float)(factor * factor));
    for (int32_t x = 0; x < width; x += RST_LANES) {
        uint32_t columns[RST_LANES];
        vi_store(columns, vi_clamp(vi_ramp() + x, 0, width - 1) * factor);
        vcolor sum = {0};
        for (int i = 0; i < factor * factor; i++) {
            const uint8_t *start = large + 4 * ((size_t)(i / factor) * factor * width + i % factor);
            const vcolor color = decode(vi_load_each((vaddresses){start, 4, columns, 1}));
            sum = (vcolor){v3_add_scaled(sum.rgb, color.rgb, weight),
                           sum.alpha + color.alpha * weight};
        }
        vi_store_masked(pixels + 4 * x, within(x, width), encode(sum));
    }
}

static void lay_over_picture(uint8_t *pixels, const rst_texture *picture, rst_vec2 first,
                             float step, float lod, int32_t width)
{
    enum {
        BATCH = 256
    };
    static const rst_sampler clamped = {.address_u = RST_ADDRESS_CLAMP,
                                        .address_v = RST_ADDRESS_CLAMP};
    float u[BATCH], v[BATCH], lods[BATCH], rgba[4][BATCH];
    float *const channels[4] = {rgba[0], rgba[1], rgba[2], rgba[3]};
    for (int32_t start = 0; start < width; start += BATCH) {
        for (int32_t i = 0; i < BATCH; i++) {
            u[i] = first.x + step * (float)(start + i);
            v[i] = first.y;
            lods[i] = lod;
        }
        rst_texture_sample(picture, &clamped, &(rst_coords){u, v, .lod = lods}, BATCH, channels);
        for (int32_t i = 0; i < BATCH && start + i < width; i += RST_LANES) {
            lay_over(pixels, start + i, width,
                     encode_straight(v3_reload(channels, (size_t)i), vf_load(rgba[3] + i)));
        }
    }
}

const rst_composite_kernels RST_KERNEL(rst_compositing) = {lay_over_color, downsample,
                                                           lay_over_picture};
