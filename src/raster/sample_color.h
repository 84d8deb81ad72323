/* The words in which a fragment or a sample holds its colour; see color_kind. */
#ifndef RST_RASTER_SAMPLE_COLOR_H
#define RST_RASTER_SAMPLE_COLOR_H

#include "raster/color.h"
#include "raster/raster.h"

RST_INLINE void words_from_floats(color_kind kind, const vfloat rgba[4], vint words[4])
{
    const vcolor color = color_from_floats(rgba, kind == COLOR_LINEAR);
    RST_UNROLL
    for (size_t i = 0; i < 4; i++) {
        words[i] = (vint)rgba[i];
    }
    if (kind != COLOR_FLOAT) {
        words[0] = kind == COLOR_LINEAR ? (vint)color.blue_red : color_pack(color);
        words[1] = (vint)color.green_alpha;
    }
}

/* On a premultiplied target, bytes count as sRGB. */
RST_INLINE void words_from_bytes(const raster_target *target, vint argb, vint words[4])
{
    vfloat rgba[4];
    color_to_floats(color_unpack(argb), false, rgba);
    if (target->premultiplied) {
        decode_srgb(rgba);
    }
    words_from_floats(target->color, rgba, words);
}

RST_INLINE void premultiply_words(color_kind kind, vint words[4])
{
    if (kind == COLOR_FLOAT) {
        RST_UNROLL
        for (size_t i = 0; i < 3; i++) {
            words[i] = (vint)((vfloat)words[i] * (vfloat)words[3]);
        }
    } else {
        vcolor color = color_premultiply((vcolor){(vshort)words[0], (vshort)words[1]});
        words[0] = (vint)color.blue_red;
        words[1] = (vint)color.green_alpha;
    }
}

#endif
