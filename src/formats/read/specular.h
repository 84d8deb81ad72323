/* Turns a specular-glossiness material into a metallic-roughness one. */
#ifndef RST_FORMATS_SPECULAR_H
#define RST_FORMATS_SPECULAR_H

#include <rastrum/model.h>

/* Reflectances, in linear light, and glossiness. */
typedef struct rst_specular_glossiness {
    float diffuse[4], specular[3], glossiness;
} rst_specular_glossiness;

/* Sets the base colour, metalness and roughness that reflect as much. */
void rst_convert_specular(const rst_specular_glossiness *from, rst_model_material *to);

#endif
