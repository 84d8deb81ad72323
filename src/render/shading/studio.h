/* The built-in environment: a grey room with three round softboxes. It is a formula, not a picture,
 * so it needs no memory, no preparation and no look-ups; and colourless, so one channel serves. */
#ifndef RST_RENDER_STUDIO_H
#define RST_RENDER_STUDIO_H

#include "math/vvec3.h"
#include "render/shading/uniforms.h"

/* What each softbox adds to a white surface that faces it. */
static const float softbox_strengths[RST_SOFTBOXES] = {0.8f, 0.16f, 0.24f};

#define CLASSIC_EXPOSURE 0.7f /* that style has no tone mapping to catch what is too bright */
#define SOFTBOX_SIZE 0.028f   /* 1 - the cosine of its angular radius */

RST_INLINE vfloat studio_ambient(vfloat up)
{
    return 0.49f + 0.08f * up;
}

RST_INLINE vfloat smooth_step(vfloat x)
{
    x = vf_saturate(x);
    return x * x * (3.0f - (x + x));
}

/* The brightness of a white matt surface. `key` is the share of the key light that reaches it. */
RST_INLINE vfloat studio_diffuse(const rst_lighting *lighting, vvec3 normal, vfloat key)
{
    vfloat sum = studio_ambient(normal.y);
    RST_UNROLL
    for (int i = 0; i < RST_SOFTBOXES; i++) {
        vfloat cosine = vf_positive(v3_dot(normal, v3_splat(lighting->softboxes[i])));
        sum += (i == 0 ? key * cosine : cosine) * softbox_strengths[i];
    }
    return sum;
}

/* What a mirror of some roughness shows in a direction. Roughness gives each softbox a skirt with
 * the long tail of GGX, and dims it so that its energy stays. At 1 it comes near studio_diffuse. */
RST_INLINE vfloat studio_specular(const rst_lighting *lighting, vvec3 direction, vfloat roughness,
                                  vfloat key)
{
    vfloat alpha = roughness * roughness;
    vfloat skirt = 0.004f + alpha * (0.4f + 0.45f * alpha);
    vfloat area = 2 * SOFTBOX_SIZE + skirt;
    vfloat inverse = 1.0f / (skirt * area);
    vfloat sharpness = inverse * area;

    vfloat boxes = vf_splat(0);
    vfloat toward_key = vf_splat(0);
    RST_UNROLL
    for (int i = 0; i < RST_SOFTBOXES; i++) {
        vfloat cosine = v3_dot(direction, v3_splat(lighting->softboxes[i]));
        vfloat falloff = skirt / (skirt + vf_positive(1 - SOFTBOX_SIZE - cosine));
        vfloat inside = falloff * falloff * falloff;
        boxes += (i == 0 ? key * inside : inside) * softbox_strengths[i];
        toward_key = i == 0 ? cosine : toward_key;
    }

    /* Bright walls over a floor that darkens towards the horizon: the line that tells metal. */
    vfloat floor = 0.13f - 0.3f * direction.y + 0.07f * toward_key;
    vfloat wall = 0.72f - 0.35f * direction.y + 0.28f * toward_key;
    vfloat above = smooth_step(0.5f + (direction.y + 0.06f) * sharpness * 0.06f);
    vfloat room = floor + (wall - floor) * above;
    room += (studio_ambient(direction.y) - room) * alpha;
    return room + boxes * (inverse * skirt);
}

#endif
