/* What lights a scene: an environment around it, and lights in it. A model's own lights come with
 * its object. */
#ifndef RASTRUM_LIGHT_H
#define RASTRUM_LIGHT_H

#include <rastrum/model.h>

RST_BEGIN_DECLS

/* As glTF's KHR_lights_punctual defines it, with a unit of the world taken for a metre. A white
 * matt surface under pi lux shows the linear value 1. */
typedef struct rst_light {
    rst_model_light_kind kind;
    double position[3];             /* of a point or spot light */
    rst_vec3 direction;             /* in which a directional or spot light shines; not zero */
    rst_vec3 color;                 /* linear, each 0 or more */
    float intensity;                /* lux if directional, else candela; 0 or more */
    float range;                    /* where it has faded to nothing; 0 is infinite */
    float inner_angle, outer_angle; /* of a spot: radians from its axis, inner < outer <= pi / 2 */
    bool shadow;                    /* it casts shadows even if the shot does not ask for them */
} rst_light;

/* The light from all directions, as an equirectangular picture. With +y up, the direction (x, y, z)
 * lies at u = 0.5 + atan2(z, x) / 2 pi, and v = acos(y) / pi. A white matt surface in a picture of
 * ones shows the linear value 1. */
typedef struct rst_environment_desc {
    int32_t width, height; /* 1..RST_MAX_SIZE */
    const float *pixels;   /* linear red, green and blue, top row first; finite, and 0 or more */
} rst_environment_desc;

/* It never changes, so any number of scenes of its context may share it. */
typedef struct rst_environment rst_environment;

/* Prefilters the picture on the context's threads; it is not needed afterwards. A sun in it becomes
 * a light that casts shadows. On RST_ERR_ARGUMENT or RST_ERR_MEMORY, *out is NULL. */
RST_API rst_result rst_environment_create(rst_context *ctx, const rst_environment_desc *desc,
                                          rst_environment **out);

/* A scene that has this environment must not be drawn afterwards. */
RST_API void rst_environment_destroy(rst_environment *environment);

RST_END_DECLS

#endif
