/* KHR_texture_transform: scale, then rotate, then offset. */
#ifndef RST_MODEL_UV_TRANSFORM_H
#define RST_MODEL_UV_TRANSFORM_H

#include <rastrum/math.h>
#include <rastrum/model.h>

/* `t` is laid out as rst_model_pointer.uv_transform. */
static inline void rst_set_uv_transform(rst_model_map *map, const float t[5])
{
    const float sine = (float)rst_sin(t[2]), cosine = (float)rst_cos(t[2]);
    const float transform[6] = {cosine * t[3], -sine * t[3], sine * t[4],
                                cosine * t[4], t[0],         t[1]};
    for (int i = 0; i < 6; i++) {
        map->transform[i] = transform[i];
    }
    map->transformed = t[0] != 0 || t[1] != 0 || t[2] != 0 || t[3] != 1 || t[4] != 1;
}

#endif
