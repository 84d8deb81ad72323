/* A seeded mix of states, primitives, layers and shaders, partly clipped. */
#ifndef TEST_PIPELINE_JUMBLE_H
#define TEST_PIPELINE_JUMBLE_H

#include "pipeline/studio.h"

enum {
    JUMBLE_DRAWS = 24,
    JUMBLE_VERTICES = 48, /* in a draw */
    JUMBLE_INDICES = 60,
    JUMBLE_TEXTURES = 4,
    JUMBLE_MATERIALS = 4,
};

typedef struct jumble_vertex {
    rst_vec3 position, normal;
    uint32_t diffuse, specular;
    rst_vec2 uv[2];
} jumble_vertex;

typedef struct jumble_draw {
    rst_state state;
    rst_primitive primitive;
    int material;
    const rst_texture *textures[2];
    rst_mat4 object;
    jumble_vertex vertices[JUMBLE_VERTICES];
    uint32_t indices[JUMBLE_INDICES];
    uint16_t short_indices[JUMBLE_INDICES];
    jumble_vertex expanded[JUMBLE_INDICES];
} jumble_draw;

typedef struct jumble {
    studio *studio;
    uint32_t seed;
    rst_texture *textures[JUMBLE_TEXTURES];
    const rst_material *materials[JUMBLE_MATERIALS];
    jumble_draw draws[JUMBLE_DRAWS];
} jumble;

/* Materials that draw twice or sort are used only if `whole_draws`. */
jumble *jumble_create(studio *s, uint32_t seed, bool whole_draws);
void jumble_destroy(jumble *j);

/* Sets the draw's state and matrix, and gives it with 32-bit indices or as expanded vertices. */
rst_draw jumble_select(const jumble *j, size_t index, bool expanded);

/* Every draw, in one pass. */
rst_result jumble_frame(const jumble *j);

#endif
