/* The raster device and textures that a target draws with, and the hash of what they then hold. */
#include "fuzz/states.h"

#include <math.h>

/* Of exactly the size that the format needs. */
static void *take_pixels(fuzz_input *in, rst_format format, size_t width, size_t height,
                         size_t layers)
{
    static const uint8_t bits[RST_FORMAT_RGBA32F + 1] = {
        32, 32, 24, 24, 16, 16, 16, 4, 8, 4, 8, 8, 16, 8, 16, 8, 16, 32, 32, 32, 64, 96, 64, 128};
    size_t block = format == RST_FORMAT_DXT1 || format == RST_FORMAT_DXT3 ? 4 : 1;
    size_t texels = (width + block - 1) / block * block * block;
    size_t row = (texels * bits[(uint32_t)format % COUNT(bits)] + 7) / 8;
    return take_noise(in, row * ((height + block - 1) / block) * layers);
}

static void take_texture_features(fuzz_input *in, rst_texture_desc *desc)
{
    desc->format = (rst_format)take_choice(in, RST_FORMAT_RGBA32F + 1);
    desc->type = (rst_texture_type)take_choice(in, RST_TEXTURE_1D + 1);
    desc->height = desc->type == RST_TEXTURE_CUBE ? desc->width
                   : desc->type == RST_TEXTURE_1D ? 1
                                                  : desc->height;
    desc->depth = desc->type == RST_TEXTURE_3D ? 1 + take_byte(in) % 5 : 0;
    desc->max_levels = (int)take_choice(in, 4);
    desc->manual_mipmaps = take_flag(in);
    desc->alpha = (rst_texture_alpha)take_choice(in, 3);
    desc->alpha_cutoff = take_flag(in) ? take_float(in, 1) : 0;
}

static void take_update(fuzz_input *in, rst_texture *texture)
{
    rst_texture_region region = {.level = (int)take_choice(in, 3)};
    region.x = (int32_t)take_choice(in, 8);
    region.y = (int32_t)take_choice(in, 8);
    region.layer = (int32_t)take_choice(in, 2);
    region.width = 1 + take_byte(in) % 18;
    region.height = 1 + take_byte(in) % 18;
    region.layer_count = 1 + take_byte(in) % 2;
    rst_pixel_layout layout = {(rst_format)take_choice(in, RST_FORMAT_RGBA32F + 1)};
    layout.palette = take_noise(in, 1024);
    void *pixels = take_pixels(in, layout.format, region.width, region.height, region.layer_count);
    rst_texture_update(texture, &region, &layout, pixels);
    rst_texture_read(texture, &region, &layout, pixels);
    if (take_flag(in)) {
        rst_texture_generate_mipmaps(texture, region.level);
    }
}

static rst_texture *take_texture(rst_context *ctx, fuzz_input *in)
{
    rst_texture_desc desc = {0};
    const uint8_t first = take_byte(in);
    const bool has_features = first >= 144;
    desc.width = 1 + first % 18;
    desc.height = 1 + take_byte(in) % 18;
    desc.format = (rst_format)take_choice(in, RST_FORMAT_DXT3 + 1);
    if (has_features) {
        take_texture_features(in, &desc);
    }
    const int layers = desc.type == RST_TEXTURE_CUBE ? 6 : desc.depth ? desc.depth : 1;
    desc.pixels = take_pixels(in, desc.format, desc.width, desc.height, layers);
    desc.palette = take_noise(in, desc.format == RST_FORMAT_P8 ? 1024 : 64);
    desc.srgb = take_flag(in);
    desc.no_mipmaps = take_flag(in);
    desc.max_size = (int32_t)take_choice(in, 32);
    rst_texture *texture;
    rst_texture_create(ctx, &desc, &texture);
    if (has_features) {
        take_update(in, texture);
    }
    return texture;
}

static void compress_tones(const rst_tone_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        batch->color[1][i] /= 1 + batch->color[0][i] + (batch->x ? batch->x[i] / 64 : 0);
    }
}

/* Room for half-floats, which hold no NaN and so can be hashed. */
static size_t pixel_bytes(const rst_raster_desc *desc)
{
    return (size_t)desc->width * desc->height * (desc->format == RST_FORMAT_RGBA16F ? 8 : 4);
}

static void take_target_features(fuzz_input *in, rst_raster_desc *desc)
{
    const uint8_t bits = take_byte(in);
    desc->format = bits & 1 ? RST_FORMAT_RGBA16F : desc->format;
    desc->hdr = bits & 2;
    desc->tone_map = (rst_tone_map){desc->hdr && bits & 4 ? compress_tones : NULL, NULL, bits & 8};
    desc->no_color = bits >> 4 == 15;
    desc->extra_outputs = (int)take_choice(in, RST_MAX_EXTRA_OUTPUTS + 1);
    const size_t area = (size_t)desc->width * desc->height;
    desc->depths = bits & 16 ? fuzz_alloc(area, sizeof(float)) : NULL;
    if (bits & 32 && desc->extra_outputs > 0 && desc->extra_outputs <= RST_MAX_EXTRA_OUTPUTS) {
        desc->extras = fuzz_alloc(area * desc->extra_outputs, sizeof(float));
    }
}

/* Compression must not show. So it is often left off for the portable instruction set, with which
 * the fastest one must agree. */
static void take_depth_texture(rst_context *ctx, fuzz_input *in, fuzz_device *run,
                               rst_raster_desc *target)
{
    const uint8_t bits = take_byte(in);
    const rst_texture_desc desc = {run->desc.width, run->desc.height, .format = RST_FORMAT_DEPTH};
    REQUIRE(rst_texture_create(ctx, &desc, &run->depth_texture) == RST_OK, "no depth texture");
    if (bits & 3) {
        *target = (rst_raster_desc){.no_color = true, .transient = target->transient};
    }
    target->depth_texture = run->depth_texture;
    target->compress_depth = bits & 12 && (bits & 16 || rst_context_isa(ctx) != RST_ISA_PORTABLE);
    run->depth_sampler.filter = (rst_filter)(bits >> 7);
    take_sampler_features(in, &run->depth_sampler);
    run->depth_line = take_floats(in, 6, 2);
}

/* CPUs differ in the NaNs that they make, so all count as one. */
static void mix_floats(uint64_t *hash, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = isnan(values[i]) ? -1 : values[i];
    }
    mix(hash, values, count * sizeof *values);
}

/* Samples the depth texture along a line. */
static void mix_depth_samples(fuzz_device *run)
{
    enum {
        POINTS = 70
    };
    float uvw[3][POINTS], samples[POINTS] = {0};
    for (size_t k = 0; k < 3; k++) {
        for (size_t i = 0; i < POINTS; i++) {
            uvw[k][i] = run->depth_line[k] + run->depth_line[3 + k] * (float)i / POINTS;
        }
    }
    rst_texture_sample(run->depth_texture, &run->depth_sampler,
                       &(rst_coords){uvw[0], uvw[1], .w = uvw[2]}, POINTS, (float *[4]){samples});
    mix_floats(&run->hash, samples, POINTS);
}

static void mix_texels(uint64_t *hash, rst_texture *texture)
{
    rst_texture_level level;
    for (int i = 0; rst_texture_get_level(texture, i, &level); i++) {
        const size_t count = (size_t)level.width * level.height * level.layer_count;
        float *rgba = fuzz_alloc(count, 16);
        rst_texture_read(texture, &(rst_texture_region){.level = i},
                         &(rst_pixel_layout){RST_FORMAT_RGBA32F}, rgba);
        mix_floats(hash, rgba, 4 * count);
    }
}

bool fuzz_device_open(rst_context *ctx, fuzz_input *in, fuzz_device *out)
{
    *out = (fuzz_device){.hash = 1, .whole = true};
    rst_raster_desc *desc = &out->desc;
    desc->width = 1 + (take_byte(in) + 32) % 80;
    desc->height = 1 + (take_byte(in) + 16) % 72;
    desc->format = (rst_format)take_choice(in, 2);
    desc->samples = take_flag(in) ? 4 : 1;
    const uint32_t planes = take_choice(in, 128);
    desc->planes = planes & ~64u;
    desc->linear = take_flag(in);
    desc->transient = take_flag(in);
    if (planes & 64) {
        take_target_features(in, desc);
    }
    desc->pixels = fuzz_alloc(pixel_bytes(desc), 1);
    out->textures[0] = take_texture(ctx, in);
    out->textures[1] = take_texture(ctx, in);
    rst_raster_desc target = *desc;
    target.pixels = desc->no_color ? NULL : desc->pixels;
    if (desc->width % 16 == 15) {
        target = (rst_raster_desc){
            .texture = out->textures[1], .samples = desc->samples, .linear = desc->linear};
    } else if (desc->width % 8 == 6) {
        take_depth_texture(ctx, in, out, &target);
    }
    return mix_result(&out->hash, rst_raster_create(ctx, &target, &out->device));
}

uint64_t fuzz_device_close(fuzz_device *run)
{
    size_t area = (size_t)run->desc.width * run->desc.height;
    mix(&run->hash, run->desc.pixels, pixel_bytes(&run->desc));
    mix(&run->hash, &run->passed_samples, sizeof run->passed_samples);
    for (uint32_t plane = RST_PLANE_DEPTH; plane <= RST_PLANE_STENCIL; plane *= 2) {
        float *values = fuzz_alloc(area, 4);
        if (plane != RST_PLANE_EXTRA &&
            rst_raster_read(run->device, (rst_plane)plane, values) == RST_OK) {
            mix_floats(&run->hash, values, area);
        }
    }
    mix_texels(&run->hash, run->textures[1]);
    if (run->depth_texture) {
        mix_depth_samples(run); /* before reading expands it */
        mix_texels(&run->hash, run->depth_texture);
    }
    rst_device_destroy(run->device);
    rst_texture_destroy(run->depth_texture);
    rst_texture_destroy(run->textures[0]);
    rst_texture_destroy(run->textures[1]);
    return run->whole ? run->hash : 0;
}
