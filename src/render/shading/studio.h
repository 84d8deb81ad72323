/* The built-in environment: a grey room with three round softboxes. It is a formula, not a picture,
 * so it needs no memory and no preparation; and colourless, so one channel serves.
 *
 * Its numbers are a lighting design. From the default camera, the top, left and right faces of a
 * white cube show 0.97, 0.79 and 0.50: bright, yet distinct from each other and from a white page.
 */
#ifndef RST_RENDER_STUDIO_H
#define RST_RENDER_STUDIO_H

#include "math/vvec3.h"
#include "render/shading/uniforms.h"

/* What each softbox adds to a white surface that faces it. */
static const float softbox_strengths[RST_SOFTBOXES] = {0.55f, 0.1f, 0.17f};

/* The part of the light between surfaces that is kept. With all of it, a white part's pockets and
 * bosses would fill with light and vanish. */
#define STUDIO_BOUNCE 0.5f

#define SOFTBOX_SIZE 0.028f /* 1 - the cosine of its angular radius */

/* The room's diffuse light. */
RST_INLINE vfloat room_irradiance(vfloat up)
{
    return 0.4f + 0.07f * up;
}

/* The brightness of a white matt surface. `key` is the part of the key light that reaches it. */
RST_INLINE vfloat studio_diffuse(const rst_vec3 softboxes[RST_SOFTBOXES], vvec3 normal, vfloat key)
{
    vfloat sum = room_irradiance(normal.y);
    RST_UNROLL
    for (int i = 0; i < RST_SOFTBOXES; i++) {
        const vfloat cosine = vf_positive(v3_dot(normal, v3_splat(softboxes[i])));
        sum += (i == 0 ? key * cosine : cosine) * softbox_strengths[i];
    }
    return sum;
}

/* The studio, prefiltered for a roughness. With x = 1 - cos of the angle beyond its rim, a softbox
 * has the skirt (w / (w + x))^3, whose width w grows as the GGX lobe's does. Disc and skirt cover
 * the solid angle pi (2 size + w), so dividing by that keeps its energy. */
RST_INLINE vfloat studio_specular(const rst_vec3 softboxes[RST_SOFTBOXES], vvec3 direction,
                                  vfloat roughness, vfloat key)
{
    const vfloat alpha = roughness * roughness;
    const vfloat width = 0.004f + alpha * (0.4f + 0.45f * alpha);
    const vfloat area = 2 * SOFTBOX_SIZE + width;
    const vfloat inverse = 1.0f / (width * area);

    vfloat boxes = vf_splat(0), toward_key = vf_splat(0);
    RST_UNROLL
    for (int i = 0; i < RST_SOFTBOXES; i++) {
        const vfloat cosine = v3_dot(direction, v3_splat(softboxes[i]));
        const vfloat falloff = width / (width + vf_positive(1 - SOFTBOX_SIZE - cosine));
        const vfloat inside = falloff * falloff * falloff;
        boxes += (i == 0 ? key * inside : inside) * softbox_strengths[i];
        toward_key = i == 0 ? cosine : toward_key;
    }

    /* Bright walls over a floor that darkens towards the horizon: the line that tells metal. */
    const vfloat floor = 0.12f - 0.25f * direction.y + 0.06f * toward_key;
    const vfloat wall = 0.62f - 0.29f * direction.y + 0.23f * toward_key;
    const vfloat above = vf_smooth_step(0.5f + (direction.y + 0.06f) * inverse * area * 0.06f);
    const vfloat room = vf_mix(vf_mix(floor, wall, above), room_irradiance(direction.y), alpha);
    return room + boxes * (inverse * width);
}

#endif
