/* Lights of your own, for a scene. A model's own lights come with its object. */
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
} rst_light;

RST_END_DECLS

#endif
