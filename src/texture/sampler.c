/* What a sampler needs and gives, and the public ways to sample. */
#include "base/float_mode.h"
#include "texture/texture.h"

#include <rastrum/state.h>

#include <math.h>

_Static_assert(sizeof(rst_sampler) == 44, "states are compared as bytes: no padding");

enum {
    BATCH_STEP = 16, /* the kernels take multiples of it */
    COORD_ARRAYS = sizeof(rst_coords) / sizeof(const float *),
};

bool rst_sampler_filters_bytes(const rst_sampler *sampler, const rst_texture *texture)
{
    const uint8_t *swizzle = sampler->swizzle;
    /* Alpha weighting counts even while all is opaque: an update in an open pass can end that. */
    const bool is_plain =
        sampler->flags & RST_SAMPLER_RAW || (!texture->srgb && !texture->alpha_weighted);
    return texture->type != RST_TEXTURE_3D && texture->texel == TEXEL_BYTES && is_plain &&
           sampler_magnify_filter(sampler) == sampler->filter && sampler->base_level == 0 &&
           !(sampler->flags & RST_SAMPLER_CLAMP_LOD) &&
           !(swizzle[0] | swizzle[1] | swizzle[2] | swizzle[3]);
}

bool rst_sampler_is_basic(const rst_sampler *sampler, const rst_texture *texture)
{
    return texture->type == RST_TEXTURE_2D && !sampler_is_anisotropic(sampler, texture) &&
           rst_sampler_filters_bytes(sampler, texture);
}

bool rst_sampler_needs_derivatives(const rst_sampler *sampler, const rst_texture *texture)
{
    return sampler_last_level(sampler, texture) > sampler_base_level(sampler, texture) ||
           sampler_magnify_filter(sampler) != sampler->filter ||
           sampler_is_anisotropic(sampler, texture);
}

uint32_t rst_sampler_least_alpha(const rst_sampler *sampler, const rst_texture *texture)
{
    if (sampler->swizzle[3] != RST_SWIZZLE_SAME && sampler->swizzle[3] != RST_SWIZZLE_ALPHA) {
        return sampler->swizzle[3] == RST_SWIZZLE_ONE ? 255 : 0;
    }
    uint32_t least = sampler_has_border(sampler, texture) ? sampler->border_color >> 24 : 255;
    const int last = texture->least_alpha < least ? sampler_last_level(sampler, texture) : -1;
    for (int level = sampler_base_level(sampler, texture); level <= last && least > 0; level++) {
        for (int face = 0; face < texture_faces(texture); face++) {
            least = RST_MIN(least, texture->least_alphas[level][face]);
        }
    }
    return texture->alpha_cutoff > 0 && least < 255 ? 0 : least;
}

rst_result rst_sampler_check(rst_context *ctx, const rst_sampler *sampler, const char *name)
{
    const uint8_t *swizzle = sampler->swizzle;
    const struct {
        const char *name;
        uint32_t value, last;
    } fields[] = {
        {"filter", sampler->filter, RST_FILTER_POINT},
        {"mip", sampler->mip, RST_MIP_NONE},
        {"address_u", sampler->address_u, RST_ADDRESS_HALF_BORDER},
        {"address_v", sampler->address_v, RST_ADDRESS_HALF_BORDER},
        {"address_w", sampler->address_w, RST_ADDRESS_HALF_BORDER},
        {"magnify", sampler->magnify, RST_MAGNIFY_POINT},
        {"max_anisotropy", sampler->max_anisotropy, RST_MAX_ANISOTROPY},
        {"flags", sampler->flags, 2 * RST_SAMPLER_CUBE_SEAMS - 1},
        {"compare", sampler->compare, RST_COMPARE_ALWAYS},
        {"pcf_taps", sampler->pcf_taps, RST_MAX_PCF_TAPS},
        {"swizzle", RST_MAX(RST_MAX(swizzle[0], swizzle[1]), RST_MAX(swizzle[2], swizzle[3])),
         RST_SWIZZLE_ONE},
    };
    for (size_t i = 0; i < RST_COUNT(fields); i++) {
        RST_REQUIRE(ctx, fields[i].value <= fields[i].last,
                    "the state's %s.%s is %d; it must be from 0 to %u", name, fields[i].name,
                    (int)fields[i].value, fields[i].last);
    }
    RST_REQUIRE(ctx,
                isfinite(sampler->lod_bias) && isfinite(sampler->min_lod) &&
                    isfinite(sampler->max_lod),
                "the state's %s needs a finite lod_bias, min_lod and max_lod", name);
    return RST_OK;
}

/* One batch from `first` on, or the last few places through padded copies. Returns how many. */
static size_t sample_some(const rst_texture *texture, const rst_sampler *sampler,
                          const rst_coords *coords, size_t first, size_t left, float *const rgba[4])
{
    const bool padded = left < BATCH_STEP;
    const size_t count = padded ? left : RST_MIN(left / BATCH_STEP * BATCH_STEP, RST_MAX_FRAGMENTS);
    float copies[COORD_ARRAYS][BATCH_STEP], results[4][BATCH_STEP];
    const float *inputs[COORD_ARRAYS];
    memcpy(inputs, coords, sizeof inputs);
    for (size_t k = 0; k < COORD_ARRAYS; k++) {
        for (size_t i = 0; inputs[k] && padded && i < BATCH_STEP; i++) {
            copies[k][i] = inputs[k][first + RST_MIN(i, count - 1)];
        }
        inputs[k] = !inputs[k] ? NULL : padded ? copies[k] : inputs[k] + first;
    }
    rst_coords part;
    memcpy(&part, inputs, sizeof part);
    float *outputs[4];
    for (size_t k = 0; k < 4; k++) {
        outputs[k] = !rgba[k] ? NULL : padded ? results[k] : rgba[k] + first;
    }
    RST_SELECT_KERNELS(rst_sampling, rst_context_isa(texture->ctx))
        ->sample(texture, sampler, &part, padded ? BATCH_STEP : count, outputs);
    for (size_t k = 0; padded && k < 4; k++) {
        if (rgba[k]) {
            memcpy(rgba[k] + first, results[k], count * sizeof(float));
        }
    }
    return count;
}

static const rst_sampler default_sampler;

void rst_texture_sample(const rst_texture *texture, const rst_sampler *sampler,
                        const rst_coords *coords, size_t count, float *const rgba[4])
{
    RST_FLOAT_SCOPE;
    if (!coords || !coords->u || !coords->v || !rgba) {
        return;
    }
    for (size_t done = 0; texture && done < count;) {
        done += sample_some(texture, sampler ? sampler : &default_sampler, coords, done,
                            count - done, rgba);
    }
    for (size_t k = 0; !texture && k < 4; k++) {
        for (size_t i = 0; rgba[k] && i < count; i++) {
            rgba[k][i] = 1;
        }
    }
}

void rst_sample(const rst_fragments *fragments, const rst_texture *texture,
                const rst_sampler *sampler, const rst_coords *coords, float *const rgba[4])
{
    if (!fragments || fragments->count > RST_MAX_FRAGMENTS || fragments->count % BATCH_STEP != 0) {
        return;
    }
    if (texture && coords && coords->u && coords->v && rgba && fragments->count > 0) {
        RST_SELECT_KERNELS(rst_sampling, rst_context_isa(texture->ctx))
            ->sample(texture, sampler ? sampler : &default_sampler, coords, fragments->count, rgba);
    } else {
        rst_texture_sample(texture, sampler, coords, fragments->count, rgba);
    }
}
