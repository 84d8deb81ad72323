/* From a material and a kind of geometry to a state, two shaders and their uniforms. */
#ifndef RST_RENDER_VARIANTS_H
#define RST_RENDER_VARIANTS_H

#include "render/pass.h"

/* All that sets two draws of one material apart in a pass. It has no padding. */
typedef struct rst_variant_key {
    uint8_t topology;
    bool normals, tangents, colors, uvs[2];
    bool mirrored, inverted;
    bool back; /* a further draw for back faces, where vertices are lit for one side only */
} rst_variant_key;

typedef struct rst_material_variant {
    const rst_model_material *material;
    rst_variant_key key;
    struct rst_material_variant *next;

    rst_material_uniforms uniforms;
    rst_vertex_shader vertex_shader;
    rst_shader shader;
    rst_state state;
    int uv_count;
    int uv_sets[2]; /* of the mesh, for each set of the fragments */
    bool wants_back;
} rst_material_variant;

/* Fills in a variant from its key, and from any item that has its material and key. */
void rst_variant_compile(const rst_scene_pass *pass, const rst_draw_item *item,
                         rst_material_variant *variant);

#endif
