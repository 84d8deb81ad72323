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

static void take_sampler_features(fuzz_input *in, rst_sampler *sampler)
{
    sampler->address_u = (rst_address)take_choice(in, RST_ADDRESS_HALF_BORDER + 1);
    sampler->address_v = (rst_address)take_choice(in, RST_ADDRESS_HALF_BORDER + 1);
    sampler->address_w = (uint8_t)take_choice(in, RST_ADDRESS_HALF_BORDER + 1);
    sampler->min_lod = take_float(in, 4);
    sampler->max_lod = take_float(in, 4);
    sampler->border_color = take_word(in);
    sampler->magnify = (uint8_t)take_choice(in, RST_MAGNIFY_POINT + 1);
    sampler->max_anisotropy = (uint8_t)take_choice(in, RST_MAX_ANISOTROPY + 1);
    sampler->base_level = (uint8_t)take_choice(in, 4);
    sampler->level_count = (uint8_t)take_choice(in, 4);
    sampler->flags = (uint8_t)take_choice(in, 2 * RST_SAMPLER_CUBE_SEAMS);
    sampler->compare = (uint8_t)take_choice(in, RST_COMPARE_ALWAYS + 1);
    sampler->pcf_taps = (uint8_t)take_choice(in, RST_MAX_PCF_TAPS + 1);
    for (int k = 0; k < 4; k++) {
        sampler->swizzle[k] = (uint8_t)take_choice(in, RST_SWIZZLE_ONE + 1);
    }
}

/* Compression must not show. So it is often left off for the portable instruction set, with which
 * the fastest one must agree. */
static void take_depth_texture(rst_context *ctx, fuzz_input *in, fuzz_device *e,
                               rst_raster_desc *target)
{
    const uint8_t bits = take_byte(in);
    const rst_texture_desc desc = {e->desc.width, e->desc.height, .format = RST_FORMAT_DEPTH};
    REQUIRE(rst_texture_create(ctx, &desc, &e->depth_texture) == RST_OK, "no depth texture");
    if (bits & 3) {
        *target = (rst_raster_desc){.no_color = true, .transient = target->transient};
    }
    target->depth_texture = e->depth_texture;
    target->compress_depth = bits & 12 && (bits & 16 || rst_context_isa(ctx) != RST_ISA_PORTABLE);
    e->depth_sampler.filter = (rst_filter)(bits >> 7);
    take_sampler_features(in, &e->depth_sampler);
    e->depth_line = take_floats(in, 6, 2);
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
static void mix_depth_samples(fuzz_device *e)
{
    enum {
        POINTS = 70
    };
    float uvw[3][POINTS], samples[POINTS] = {0};
    for (size_t k = 0; k < 3; k++) {
        for (size_t i = 0; i < POINTS; i++) {
            uvw[k][i] = e->depth_line[k] + e->depth_line[3 + k] * (float)i / POINTS;
        }
    }
    rst_texture_sample(e->depth_texture, &e->depth_sampler,
                       &(rst_coords){uvw[0], uvw[1], .w = uvw[2]}, POINTS, (float *[4]){samples});
    mix_floats(&e->hash, samples, POINTS);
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

uint64_t fuzz_device_close(fuzz_device *e)
{
    size_t area = (size_t)e->desc.width * e->desc.height;
    mix(&e->hash, e->desc.pixels, pixel_bytes(&e->desc));
    mix(&e->hash, &e->passed_samples, sizeof e->passed_samples);
    for (uint32_t plane = RST_PLANE_DEPTH; plane <= RST_PLANE_STENCIL; plane *= 2) {
        float *values = fuzz_alloc(area, 4);
        if (plane != RST_PLANE_EXTRA &&
            rst_raster_read(e->device, (rst_plane)plane, values) == RST_OK) {
            mix_floats(&e->hash, values, area);
        }
    }
    mix_texels(&e->hash, e->textures[1]);
    if (e->depth_texture) {
        mix_depth_samples(e); /* before reading expands it */
        mix_texels(&e->hash, e->depth_texture);
    }
    rst_device_destroy(e->device);
    rst_texture_destroy(e->depth_texture);
    rst_texture_destroy(e->textures[0]);
    rst_texture_destroy(e->textures[1]);
    return e->whole ? e->hash : 0;
}

rst_rect take_rect(fuzz_input *in)
{
    int32_t sides[4] = {0};
    for (int i = take_byte(in) % 4 == 3 ? 0 : 4; i < 4; i++) {
        sides[i] = take_integer(in, 80);
    }
    return (rst_rect){sides[0], sides[1], sides[2], sides[3]};
}

rst_clear take_clear(fuzz_input *in)
{
    uint8_t flags = take_byte(in);
    rst_clear clear = {take_word(in), flags & 1, flags & 2, flags & 4};
    clear.depth = clear.has_depth ? take_float(in, 1) : 0;
    clear.keep_stencil = flags & 8;
    clear.stencil = flags >> 6;
    return clear;
}

float *take_floats(fuzz_input *in, size_t count, float range)
{
    float *values = fuzz_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = take_float(in, range);
    }
    return values;
}

uint32_t *take_indices(fuzz_input *in, size_t count, uint32_t below)
{
    uint32_t *indices = fuzz_alloc(count, sizeof *indices);
    for (size_t i = 0; i < count; i++) {
        indices[i] = take_choice(in, below ? below : 1);
    }
    return indices;
}

static void shade(const rst_fragments *f)
{
    rst_sample(f, f->uniforms, NULL, &f->uv[0], f->color);
    for (size_t i = 0; i < f->count; i++) {
        f->color[0][i] *= f->diffuse[0][i] + f->rhw[i];
        f->color[1][i] += f->varying[0] ? f->varying[0][i] + f->varying_dx[0][i] : f->facing[i];
        if (f->depth) {
            f->depth[i] -= f->diffuse[1][i];
        }
        if (f->discard) {
            f->discard[i] = f->specular[2][i] > 0.5f;
        }
    }
}

static void take_stage(fuzz_input *in, const rst_texture *texture, rst_stage *stage)
{
    stage->texture = texture;
    stage->mode = (rst_stage_mode)take_choice(in, 12);
    stage->sampler.filter = (rst_filter)take_choice(in, 2);
    stage->sampler.mip = (rst_mip)take_choice(in, 3);
    stage->sampler.address_u = (rst_address)take_choice(in, 3);
    stage->sampler.address_v = (rst_address)take_choice(in, 3);
    stage->sampler.lod_bias = take_float(in, 4);
}

static void take_tests_and_blend(fuzz_input *in, rst_state *state)
{
    state->depth = (rst_depth)take_choice(in, 3);
    state->depth_compare = (rst_compare)take_choice(in, 9);
    state->depth_bias = take_float(in, 1000);
    state->alpha_compare = (rst_compare)take_choice(in, 9);
    state->alpha_reference = take_choice(in, 256);
    state->blend = (rst_blend)take_choice(in, 8);
    state->source_factor = (rst_factor)take_choice(in, 10);
    state->destination_factor = (rst_factor)take_choice(in, 10);
}

static void take_stencil(fuzz_input *in, rst_stencil *stencil)
{
    stencil->compare = (rst_compare)take_choice(in, 9);
    stencil->on_fail = (rst_stencil_op)take_choice(in, 8);
    stencil->on_depth_fail = (rst_stencil_op)take_choice(in, 8);
    stencil->on_pass = (rst_stencil_op)take_choice(in, 8);
    stencil->reference = take_byte(in);
    stencil->ignored_bits = take_byte(in);
    stencil->kept_bits = take_byte(in);
}

static void take_function(fuzz_input *in, rst_blend_function *function)
{
    function->source = (rst_factor)take_choice(in, RST_FACTOR_ALPHA_SATURATE + 1);
    function->destination = (rst_factor)take_choice(in, RST_FACTOR_ALPHA_SATURATE + 1);
    function->equation = (rst_equation)take_choice(in, RST_EQUATION_MAX + 1);
}

static void take_features(fuzz_input *in, fuzz_device *e, rst_state *state)
{
    static const rst_shader moves_depth = {shade, .inputs = 127, .writes_depth = true};
    const uint8_t parts = take_byte(in);
    const uint32_t word = take_word(in);
    state->flags = word % (2 * RST_STATE_SHADE_AT_CENTER);
    state->keep = take_choice(in, 2 * RST_KEEP_PLANES);
    state->keep |= word >> 31 ? (word >> 24 & 15) * RST_KEEP_SAMPLE_0 : 0;
    if (parts & 1) {
        take_stencil(in, &state->stencil);
        take_stencil(in, &state->back_stencil);
    }
    if (parts & 2) {
        state->blend = RST_BLEND_FUNCTIONS;
        take_function(in, &state->color_function);
        take_function(in, &state->alpha_function);
        state->blend_color = take_word(in);
    }
    if (parts & 4) {
        const float *v = take_floats(in, 8, 4);
        state->depth_offset = (rst_depth_offset){v[0], v[1], v[2]};
        state->back_face_offset = (rst_depth_offset){v[3], v[4], v[5]};
        state->line_width = 4 + v[6];
        state->line_tolerance = 4 + v[7];
    }
    for (int i = 1; parts & 8 && i < RST_MAX_STAGES; i++) {
        take_stage(in, e->textures[i % 2], &state->stages[i]);
        state->stages[i].alpha = (rst_stage_alpha)take_choice(in, 4);
        state->stages[i].varying_count = (uint16_t)take_choice(in, 5);
    }
    for (int i = 0; parts & 8 && i < RST_MAX_STAGES; i++) {
        if (take_flag(in)) {
            take_sampler_features(in, &state->stages[i].sampler);
        }
    }
    state->logic_op = parts & 16 ? (rst_logic_op)take_choice(in, 17) : RST_LOGIC_OFF;
    state->passed_samples = parts & 32 ? &e->passed_samples : NULL;
    state->shader = parts >> 6 == 3 ? &moves_depth : state->shader;
}

rst_state take_state(fuzz_input *in, fuzz_device *e)
{
    static const rst_shader shaders[] = {{shade, .inputs = 63, .opaque = true},
                                         {shade, .inputs = 63, 1, 1, .discards = true}};
    uint8_t parts = take_byte(in);
    rst_state state = {.scissor = take_rect(in), .uniforms = e->textures[0]};
    state.cull = (rst_cull)(2 - take_choice(in, 3));
    state.fill = (rst_fill)take_choice(in, 2);
    state.shade = (rst_shade)take_choice(in, 3);
    state.texture_factor = take_choice(in, 256);
    for (int i = 0; i < 2 && parts >> i & 1; i++) {
        take_stage(in, e->textures[i], &state.stages[i]);
    }
    if (parts & 4) {
        take_tests_and_blend(in, &state);
    }
    if (parts & 8) {
        const float *values = take_floats(in, 3, 8);
        state.fog = (rst_fog){(rst_fog_mode)take_choice(in, 5), 0xff4080c0, values[0], values[1],
                              values[2]};
    }
    state.point_size = parts & 16 ? 8 + take_float(in, 8) : 0;
    state.shader = parts >> 5 >= 6 ? &shaders[parts >> 5 & 1] : NULL;
    if (parts >> 5 >= 4 && parts >> 5 != 6) {
        take_features(in, e, &state);
    }
    return state;
}
