/* A vector of stored texels to floats and back. Word 1 counts only for TEXEL_HALF4. */
#ifndef RST_TEXTURE_TEXELS_H
#define RST_TEXTURE_TEXELS_H

#include "texture/half.h"
#include "texture/texture.h"

RST_INLINE void unpack_texels(texel_type texel, const vint words[2], vfloat rgba[4])
{
    if (texel == TEXEL_BYTES) {
        rgba[0] = vf_from_int(words[0] >> 16 & 255) * (1.0f / 255);
        rgba[1] = vf_from_int(words[0] >> 8 & 255) * (1.0f / 255);
        rgba[2] = vf_from_int(words[0] & 255) * (1.0f / 255);
        rgba[3] = vf_from_int((vint)((vuint)words[0] >> 24)) * (1.0f / 255);
        return;
    }
    rgba[0] = texel == TEXEL_FLOAT ? (vfloat)words[0] : vf_from_half(words[0], 0);
    rgba[1] = texel == TEXEL_FLOAT ? vf_splat(0) : vf_from_half(words[0], 1);
    rgba[2] = texel == TEXEL_HALF4 ? vf_from_half(words[1], 0) : vf_splat(0);
    rgba[3] = texel == TEXEL_HALF4 ? vf_from_half(words[1], 1) : vf_splat(1);
}

RST_INLINE vuint vu_to_byte(vfloat value)
{
    return (vuint)vi_round(vf_clamp(value, 0, 1) * 255.0f);
}

RST_INLINE vint pack_argb(const vfloat rgba[4])
{
    return (vint)(vu_to_byte(rgba[3]) << 24 | vu_to_byte(rgba[0]) << 16 | vu_to_byte(rgba[1]) << 8 |
                  vu_to_byte(rgba[2]));
}

/* Two words for each lane, side by side. */
RST_INLINE void store_word_pairs(void *to, vint first, vint second)
{
    vi_store_groups(to, 32, vi_zip_low(first, second));
    vi_store_groups((char *)to + 16, 32, vi_zip_high(first, second));
}

RST_INLINE void store_texels(texel_type texel, const vfloat rgba[4], void *to)
{
    if (texel == TEXEL_BYTES) {
        vi_store(to, pack_argb(rgba));
    } else if (texel == TEXEL_FLOAT) {
        vf_store(to, vf_finite(rgba[0], FLT_MAX));
    } else if (texel == TEXEL_HALF2) {
        vi_store(to, vi_to_halves(rgba[0], rgba[1]));
    } else {
        store_word_pairs(to, vi_to_halves(rgba[0], rgba[1]), vi_to_halves(rgba[2], rgba[3]));
    }
}

#endif
