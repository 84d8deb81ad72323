/* Small models built in memory, and ways to look at their frames. */
#ifndef TEST_RENDER_TEST_MODELS_H
#define TEST_RENDER_TEST_MODELS_H

#include "support/support.h"

enum {
    MOST_TEST_MESHES = 8,
    TEST_MESH_VERTICES = 33 * 17,
    CHECKER_SIZE = 512,
};

/* A mesh of one part, with a node and a material of its own. */
typedef struct test_mesh {
    rst_model_part *part;
    rst_model_node *node;
    rst_model_material *material;
} test_mesh;

typedef struct test_model {
    rst_model model;
    rst_model_mesh meshes[MOST_TEST_MESHES];
    rst_model_part parts[MOST_TEST_MESHES];
    rst_model_node nodes[MOST_TEST_MESHES];
    rst_model_material materials[MOST_TEST_MESHES];
    rst_vec3 positions[MOST_TEST_MESHES][TEST_MESH_VERTICES];
    rst_vec2 uvs[MOST_TEST_MESHES][TEST_MESH_VERTICES];
    uint32_t indices[MOST_TEST_MESHES][6 * TEST_MESH_VERTICES];
    rst_model_image checker; /* 4x4 coloured squares, every other one transparent */
    uint8_t texels[CHECKER_SIZE * CHECKER_SIZE * 4];
    rst_model_light light;

    rst_context *ctx;
    rst_renderer *renderer;
    rst_environment *environment; /* optional; it ends with the context */
} test_model;

test_model *test_model_create(void);
void test_model_destroy(test_model *test);

/* All are matt, light grey and centred on (x, y, z), and reach 1 from there. Only the ball has
 * normals. The square faces +z; the can stands on y, with caps. */
test_mesh add_ball(test_model *test, double x, double y, double z);
test_mesh add_square(test_model *test, double x, double y, double z);
test_mesh add_can(test_model *test, double x, double y, double z, int sides);

/* One of each: all maps, metal, glass, a cut-out, a mirrored node, points and a light. */
test_model *test_model_still_life(void);

/* Makes a new context and renderer; test_model_draw does so if there is none. */
void test_model_start(test_model *test, test_path path);
rst_frame test_model_draw(test_model *test, const rst_shot *shot);

/* A small shot of all outputs. */
rst_shot small_shot(void);

/* The same, orthographic, along -z. */
rst_shot front_shot(void);

uint64_t hash_frame(const rst_frame *frame);

/* The pixel on which a point lands. */
const uint8_t *pixel_at(const rst_frame *frame, double x, double y, double z);

#endif
