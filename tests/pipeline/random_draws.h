/* A seeded mix of states, primitives, layers and shaders, partly clipped. */
#ifndef TEST_PIPELINE_RANDOM_DRAWS_H
#define TEST_PIPELINE_RANDOM_DRAWS_H

#include "pipeline/fixture.h"

enum {
    RANDOM_DRAWS = 24,
    RANDOM_VERTICES = 48, /* in a draw */
    RANDOM_INDICES = 60,
    RANDOM_TEXTURES = 4,
    RANDOM_MATERIALS = 4,
};

typedef struct random_vertex {
    rst_vec3 position, normal;
    uint32_t diffuse, specular;
    rst_vec2 uv[2];
} random_vertex;

typedef struct random_draw {
    bool clears_first;
    rst_raster_clear_desc clear;
    rst_state state;
    rst_primitive primitive;
    int material;
    const rst_texture *textures[2];
    rst_mat4 object;
    random_vertex vertices[RANDOM_VERTICES];
    uint32_t indices[RANDOM_INDICES];
    uint16_t short_indices[RANDOM_INDICES];
    random_vertex expanded[RANDOM_INDICES];
} random_draw;

typedef struct random_draws {
    fixture *fixture;
    uint32_t seed;
    rst_texture *textures[RANDOM_TEXTURES];
    const rst_material *materials[RANDOM_MATERIALS];
    random_draw draws[RANDOM_DRAWS];
} random_draws;

/* A target and a view whose features vary with the seed. Half of the targets have `planes`. */
rst_raster_desc random_draws_target(uint32_t seed, int32_t width, int32_t height, uint32_t planes);
rst_view_desc random_draws_view(uint32_t seed, int32_t width, int32_t height);

/* Materials that draw twice or sort, and sorted fragments, are used only if `whole_draws`. */
random_draws *random_draws_create(fixture *s, uint32_t seed, bool whole_draws);
void random_draws_destroy(random_draws *scene);

/* Sets the draw's state and matrix, and gives it with 32-bit indices or as expanded vertices. */
rst_draw random_draws_select(const random_draws *scene, size_t index, bool expanded);

/* Every draw, in one pass. */
rst_result random_draws_frame(const random_draws *scene);

#endif
