#include "formats/read/specular.h"

#include "base/common.h"

#include <math.h>

static float clamp01(float value)
{
    return value > 0 ? RST_MIN(value, 1) : 0;
}

static float brightness(const float color[3])
{
    return sqrtf(0.299f * color[0] * color[0] + 0.587f * color[1] * color[1] +
                 0.114f * color[2] * color[2]);
}

/* A metalness m and base colour c reflect c (1 - m) (1 - d) / (1 - specular) diffusely and
 * d (1 - m) + c m specularly, where d is a dielectric's share. Without c, m solves a quadratic. */
void rst_convert_specular(const rst_specular_glossiness *from, rst_model_material *to)
{
    const float d = 0.04f;
    const float *specular = from->specular;
    float kept = (1 - RST_MAX(RST_MAX(specular[0], specular[1]), specular[2])) / (1 - d);
    float b = brightness(from->diffuse) * kept + brightness(specular) - 2 * d;
    float c = d - brightness(specular);
    float metallic = c < 0 ? clamp01((sqrtf(b * b - 4 * d * c) - b) / (2 * d)) : 0;
    float color[3];
    for (int k = 0; k < 3; k++) {
        float by_diffuse = from->diffuse[k] * kept / RST_MAX(1 - metallic, 1e-4f);
        float by_specular = (specular[k] - d * (1 - metallic)) / RST_MAX(metallic, 1e-4f);
        color[k] = clamp01(by_diffuse + (by_specular - by_diffuse) * metallic * metallic);
    }
    to->base_color = (rst_vec4){color[0], color[1], color[2], from->diffuse[3]};
    to->metallic = metallic;
    to->roughness = 1 - from->glossiness;
}
