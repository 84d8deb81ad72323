/* The MSAA resolve: a pixel is the mean of its samples, in the caller's format.
 *
 * An HDR target tone-maps each sample first. Were the mean mapped instead, one very bright sample
 * would saturate its pixel, and the edges of lights would be jagged. Most pixels lie within one
 * triangle, so only the samples that differ from a pixel's first are mapped again. */
#include "raster/color.h"
#include "raster/tile.h"
#include "texture/half.h"

RST_INLINE vint average_bytes(const vint *samples)
{
    vcolor sum = color_gray(vs_splat(2));
    RST_UNROLL
    for (int s = 0; s < 4; s++) {
        sum = color_add(sum, color_unpack(samples[s]));
    }
    return color_pack((vcolor){sum.blue_red >> 2, sum.green_alpha >> 2});
}

/* From linear, premultiplied colours, in any one unit, to sRGB with straight alpha. */
RST_INLINE vint encode_pixels(vfloat rgba[4], float unit)
{
    vmask visible = vf_less(vf_splat(0), rgba[3]);
    if (!vm_any(visible)) {
        return vi_splat(0);
    }
    vfloat per_alpha = vf_select(visible, 1.0f / rgba[3], vf_splat(0));
    RST_UNROLL
    for (size_t i = 0; i < 3; i++) {
        rgba[i] = vf_clamp(rgba[i] * per_alpha, 0, 1);
    }
    rgba[3] *= unit;
    encode_srgb(rgba);
    return color_pack(color_from_floats(rgba, false));
}

RST_INLINE vint average_wide(const vint *words, size_t samples)
{
    vuint sums[4] = {{0}};
    for (size_t s = 0; s < samples; s++) {
        sums[0] += (vuint)words[2 * s] >> 16;
        sums[1] += (vuint)words[2 * s + 1] & 0xffff;
        sums[2] += (vuint)words[2 * s] & 0xffff;
        sums[3] += (vuint)words[2 * s + 1] >> 16;
    }
    vfloat rgba[4];
    RST_UNROLL
    for (size_t i = 0; i < 4; i++) {
        rgba[i] = vf_from_int((vint)sums[i]);
    }
    return encode_pixels(rgba, 1.0f / (65535.0f * (float)samples));
}

RST_INLINE vfloat average_floats(const vfloat samples[4])
{
    return ((samples[0] + samples[1]) + (samples[2] + samples[3])) * 0.25f;
}

RST_INLINE void store_floats(vfloat rgba[4], size_t pixel_words, vint *pixels)
{
    if (pixel_words == 1) {
        pixels[0] = encode_pixels(rgba, 1);
    } else if (pixel_words == 2) {
        pixels[0] = vi_to_halves(rgba[0], rgba[1]);
        pixels[1] = vi_to_halves(rgba[2], rgba[3]);
    } else {
        memcpy(pixels, rgba, 4 * sizeof *rgba);
    }
}

static void resolve_floats(const raster_target *target, const vint *colors, size_t count,
                           vint *pixels)
{
    const size_t samples = (size_t)target->desc.samples;
    const size_t pixel_words = (size_t)target->pixel_words;
    for (size_t block = 0; block < count; block++, colors += 4 * samples) {
        vfloat rgba[4];
        RST_UNROLL
        for (size_t i = 0; i < 4; i++) {
            rgba[i] =
                samples == 1
                    ? (vfloat)colors[i]
                    : average_floats((vfloat[]){(vfloat)colors[i], (vfloat)colors[4 + i],
                                                (vfloat)colors[8 + i], (vfloat)colors[12 + i]});
        }
        store_floats(rgba, pixel_words, pixels + block * pixel_words);
    }
}

/* The blocks of one call of the tone map. Their first samples lead the arrays, as whole vectors. */
typedef struct tone_blocks {
    size_t first, count;
    uint16_t differing[BATCH_VECTORS][4]; /* for each sample after the first, the lanes */
    size_t sample_count;
} tone_blocks;

RST_INLINE uint32_t differing_lanes(const vint *first, const vint *other)
{
    vint bits = ((first[0] ^ other[0]) | (first[1] ^ other[1])) |
                ((first[2] ^ other[2]) | (first[3] ^ other[3]));
    return vm_bits(vi_equal(bits, vi_splat(0))) ^ RST_ALL_LANES;
}

/* Takes as many blocks as fit, with a vector to spare for the stores that overshoot. */
static void choose_blocks(tone_blocks *batch, const vint *colors, size_t samples, size_t end)
{
    batch->count = batch->sample_count = 0;
    for (size_t block = batch->first; block < end; block++, batch->count++) {
        if (batch->sample_count + (samples + (samples > 1)) * RST_LANES > RST_MAX_FRAGMENTS) {
            break;
        }
        const vint *words = &colors[block * samples * 4];
        batch->sample_count += RST_LANES;
        for (size_t s = 1; s < samples; s++) {
            uint32_t lanes = differing_lanes(words, words + 4 * s);
            batch->differing[batch->count][s] = (uint16_t)lanes;
            batch->sample_count += (size_t)__builtin_popcount(lanes);
        }
    }
}

static void pack_samples(raster_tile *tile, const tone_blocks *batch, const vint *colors,
                         size_t samples)
{
    shader_arrays *arrays = &tile->shader;
    int32_t *positions = tile->fragments.pixel;
    size_t at = batch->count * RST_LANES;
    for (size_t i = 0; i < batch->count; i++) {
        const size_t block = batch->first + i;
        const vint *words = &colors[block * samples * 4];
        vi_store(positions + i * RST_LANES, block_pixels(tile, block));
        RST_UNROLL
        for (size_t k = 0; k < 4; k++) {
            vi_store(arrays->result[k] + i * RST_LANES, words[k]);
        }
        const uint16_t *lanes = batch->differing[i];
        for (size_t s = 1; s < samples && (lanes[1] | lanes[2] | lanes[3]); s++) {
            vi_store(positions + at, vi_compress(block_pixels(tile, block), lanes[s]));
            RST_UNROLL
            for (size_t k = 0; k < 4; k++) {
                vi_store(arrays->result[k] + at, vi_compress(words[4 * s + k], lanes[s]));
            }
            at += (size_t)__builtin_popcount(lanes[s]);
        }
    }
    for (; at % 16 != 0; at++) {
        positions[at] = positions[0];
        for (size_t k = 0; k < 4; k++) {
            arrays->result[k][at] = arrays->result[k][0];
        }
    }
}

static void map_samples(raster_tile *tile, size_t count)
{
    const rst_tone_map *tone_map = &tile->target->desc.tone_map;
    shader_arrays *arrays = &tile->shader;
    rst_tone_batch batch = {
        rst_round_up(count, 16), tone_map->uniforms,
        .color = {arrays->result[0], arrays->result[1], arrays->result[2], arrays->result[3]}};
    if (tone_map->uses_position) {
        batch.x = arrays->position[0];
        batch.y = arrays->position[1];
        for (size_t i = 0; i < batch.count; i += RST_LANES) {
            store_pixel_positions(tile, vi_load(tile->fragments.pixel + i), arrays->position[0] + i,
                                  arrays->position[1] + i);
        }
    }
    tone_map->map(&batch);
}

static void average_mapped(const raster_tile *tile, const tone_blocks *batch, size_t samples,
                           vint *pixels)
{
    const shader_arrays *arrays = &tile->shader;
    const size_t pixel_words = (size_t)tile->target->pixel_words;
    size_t at = batch->count * RST_LANES;
    for (size_t i = 0; i < batch->count; i++) {
        vfloat rgba[4];
        RST_UNROLL
        for (size_t k = 0; k < 4; k++) {
            rgba[k] = vf_load(arrays->result[k] + i * RST_LANES);
        }
        const uint16_t *lanes = batch->differing[i];
        if (samples > 1 && (lanes[1] | lanes[2] | lanes[3])) {
            vfloat channels[4][4] = {{rgba[0]}, {rgba[1]}, {rgba[2]}, {rgba[3]}};
            RST_UNROLL
            for (size_t s = 1; s < 4; s++) {
                RST_UNROLL
                for (size_t k = 0; k < 4; k++) {
                    vint mapped = vi_expand(vi_load(arrays->result[k] + at), lanes[s]);
                    channels[k][s] = vf_select(vm_from_bits(lanes[s]), (vfloat)mapped, rgba[k]);
                }
                at += (size_t)__builtin_popcount(lanes[s]);
            }
            /* Not the mean of four equal samples, which could overflow. */
            const vmask mixed = vm_from_bits((uint32_t)(lanes[1] | lanes[2] | lanes[3]));
            RST_UNROLL
            for (size_t k = 0; k < 4; k++) {
                rgba[k] = vf_select(mixed, average_floats(channels[k]), rgba[k]);
            }
        }
        store_floats(rgba, pixel_words, pixels + (batch->first + i) * pixel_words);
    }
}

void RST_KERNEL(rst_tile_resolve)(raster_tile *tile, const vint *colors, size_t count, vint *pixels)
{
    const raster_target *target = tile->target;
    const size_t samples = (size_t)target->desc.samples;
    if (target->color == COLOR_BYTES) {
        for (size_t block = 0; block < count; block++) {
            pixels[block] = samples == 1 ? colors[block] : average_bytes(&colors[4 * block]);
        }
    } else if (target->color == COLOR_LINEAR) {
        for (size_t block = 0; block < count; block++) {
            pixels[block] = samples == 1 ? average_wide(&colors[2 * block], 1)
                                         : average_wide(&colors[8 * block], 4);
        }
    } else if (!target->desc.tone_map.map) {
        resolve_floats(target, colors, count, pixels);
    } else {
        tone_blocks batch;
        for (batch.first = 0; batch.first < count; batch.first += batch.count) {
            choose_blocks(&batch, colors, samples, count);
            pack_samples(tile, &batch, colors, samples);
            map_samples(tile, batch.sample_count);
            average_mapped(tile, &batch, samples, pixels);
        }
    }
}
