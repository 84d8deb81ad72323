/* From a material and a kind of geometry to a state, a shader and its uniforms. */
#ifndef RST_SCENE_LOOKS_H
#define RST_SCENE_LOOKS_H

#include "scene/renderer.h"

/* All that sets two draws of one material apart. It has no padding. */
typedef struct rst_outfit_key {
    uint8_t coat, topology;
    bool normals, tangents, colors, uvs[2];
    bool mirrored, inverted;
    bool back;  /* a further draw for back faces, where vertices are lit for one side only */
    bool solid; /* a further draw for a blended material's opaque texels, which need no sorting */
} rst_outfit_key;

typedef struct rst_outfit {
    rst_outfit_key key;
    struct rst_outfit *next;
    rst_look look;
    rst_shader shader;
    rst_state state;
    int uv_count;
    int uv_sets[2]; /* of the shape, for each set of the fragments */
    bool wants_back, wants_solid;
} rst_outfit;

/* Whether the coat samples that map of a material, on a shape that has its uvs. */
bool rst_coat_samples(rst_coat coat, const rst_model_material *material, rst_model_map_kind kind);

/* Fills in an outfit from its key. */
void rst_outfit_tailor(const rst_renderer *renderer, const rst_model_material *material,
                       rst_outfit *outfit);

#endif
