/* The reflectance of a thin film over a base, for KHR_materials_iridescence (Belcour and Barla
 * 2017, "A Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence").
 *
 * Light bounces between the film's two faces, and each round trip adds the same optical path.
 * Airy's sum of those waves is a Fourier series in that path. Integrated against the eye's
 * sensitivity, each term becomes a value of the sensitivity's Fourier transform, which Gaussians
 * fit well. */
#ifndef RST_RENDER_THIN_FILM_H
#define RST_RENDER_THIN_FILM_H

#include "render/shading/brdf.h"

/* cos(2 pi turns), within 1e-4: the Taylor series of the sine over a quarter turn each way. */
RST_INLINE vfloat cosine_of_turns(vfloat turns)
{
    const vfloat x = 2 * PI_F * (0.25f - vf_abs(turns - vf_floor(turns + 0.5f))), s = x * x;
    return x * (1.0f + s * (-1.0f / 6 + s * (1.0f / 120 + s * (-1.0f / 5040))));
}

/* One Gaussian of the paper's fit; `path` is in nanometres. */
RST_INLINE vfloat sensitivity_lobe(vfloat path, float weight, float frequency, float variance)
{
    const vfloat phase = (2e-9f * PI_F) * path;
    return weight * cosine_of_turns(1e-9f * frequency * path) *
           vf_exp2(-LOG2_E * variance * phase * phase);
}

/* The transform of CIE XYZ at that path, as linear Rec. 709. The weights are the paper's amplitudes
 * times sqrt(2 pi variance), over the integral of Y. */
RST_INLINE vvec3 film_sensitivity(vfloat path)
{
    const vfloat x = sensitivity_lobe(path, 0.84659f, 1.6810e6f, 4.3278e9f) +
                     sensitivity_lobe(path, 0.15387f, 2.2399e6f, 4.5282e9f);
    const vfloat y = sensitivity_lobe(path, 1.00022f, 1.7953e6f, 9.3046e9f);
    const vfloat z = sensitivity_lobe(path, 1.00112f, 2.2084e6f, 6.6121e9f);
    return (vvec3){3.2404542f * x - 1.5371385f * y - 0.4985314f * z,
                   -0.9692660f * x + 1.8760108f * y + 0.0415560f * z,
                   0.0556434f * x - 0.2040259f * y + 1.0572252f * z};
}

/* What does not depend on the base. */
typedef struct thin_film {
    vfloat ior, cosine; /* inside it */
    vfloat outer;       /* the reflectance of its outer face */
    vvec3 once, twice;  /* the sensitivity to one round trip, and to two */
} thin_film;

RST_INLINE thin_film enter_film(vfloat n_dot_v, float ior, vfloat nanometres)
{
    /* A film of no thickness must vanish, so its index fades to that of air. */
    thin_film film = {1.0f + (ior - 1) * vf_smooth_step(nanometres * (1 / 0.03f))};
    film.cosine = vf_sqrt(vf_positive(1.0f - (1.0f - n_dot_v * n_dot_v) / (film.ior * film.ior)));
    film.outer = vf_mix(ior_to_f0(film.ior, vf_splat(1)), vf_splat(1), schlick_weight(n_dot_v));
    const vfloat path = vf_min(2.0f * film.ior * nanometres * film.cosine, vf_splat(1e5f));
    film.once = film_sensitivity(path);
    film.twice = film_sensitivity(path + path);
    return film;
}

RST_INLINE vfloat film_channel(const thin_film *film, vfloat base_f0, vfloat once, vfloat twice)
{
    const vfloat amplitude = vf_sqrt(vf_clamp(base_f0, 0, 0.9999f));
    const vfloat base_ior = (1.0f + amplitude) / (1.0f - amplitude);
    const vfloat inner =
        vf_mix(ior_to_f0(base_ior, film->ior), vf_splat(1), schlick_weight(film->cosine));
    const vfloat round_trip = vf_clamp(film->outer * inner, 1e-5f, 0.9999f);
    const vfloat passed = 1.0f - film->outer;
    const vfloat returned = passed * passed * inner / (1.0f - round_trip);
    /* Reflection off a denser medium turns the phase by half a wave, which changes the sign. */
    const vfloat step = vf_sqrt(round_trip);
    const vfloat first = vf_select(vf_less(base_ior, film->ior), step, -step);
    return vf_saturate(film->outer + returned +
                       2.0f * (returned - passed) * (first * once + round_trip * twice));
}

RST_INLINE vvec3 fresnel_thin_film(const thin_film *film, vvec3 base_f0)
{
    return (vvec3){film_channel(film, base_f0.x, film->once.x, film->twice.x),
                   film_channel(film, base_f0.y, film->once.y, film->twice.y),
                   film_channel(film, base_f0.z, film->once.z, film->twice.z)};
}

#endif
