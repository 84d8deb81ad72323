/* Small models built in memory, and ways to look at their frames. */
#ifndef TEST_SCENE_PROPS_H
#define TEST_SCENE_PROPS_H

#include "support/support.h"

enum {
    MOST_PROPS = 8,
    PROP_VERTICES = 33 * 17,
    CHECKER_SIZE = 512,
};

/* A mesh of one part, with a node and a material of its own. */
typedef struct prop {
    rst_model_part *part;
    rst_model_node *node;
    rst_model_material *material;
} prop;

typedef struct props {
    rst_model model;
    rst_model_mesh meshes[MOST_PROPS];
    rst_model_part parts[MOST_PROPS];
    rst_model_node nodes[MOST_PROPS];
    rst_model_material materials[MOST_PROPS];
    rst_vec3 positions[MOST_PROPS][PROP_VERTICES];
    rst_vec2 uvs[MOST_PROPS][PROP_VERTICES];
    uint32_t indices[MOST_PROPS][6 * PROP_VERTICES];
    rst_model_image checker; /* 4x4 coloured squares, every other one transparent */
    uint8_t texels[CHECKER_SIZE * CHECKER_SIZE * 4];
    rst_model_light light;

    rst_context *ctx;
    rst_renderer *renderer;
} props;

props *props_create(void);
void props_destroy(props *set);

/* All are matt, light grey and centred on (x, y, z), and reach 1 from there. Only the ball has
 * normals. The square faces +z; the can stands on y, with caps. */
prop add_ball(props *set, double x, double y, double z);
prop add_square(props *set, double x, double y, double z);
prop add_can(props *set, double x, double y, double z, int sides);

/* Something of every kind: all maps, metal, glass, a cut-out, a mirrored node, points and a lamp.
 */
props *props_still_life(void);

/* Makes a new context and renderer; props_draw does so if there is none. */
void props_start(props *set, test_path path);
rst_frame props_draw(props *set, const rst_shot *shot);

/* A small shot of all outputs. */
rst_shot small_shot(void);

/* The same, orthographic, along -z. */
rst_shot front_shot(void);

uint64_t hash_frame(const rst_frame *frame);

/* The pixel on which a point lands. */
const uint8_t *pixel_at(const rst_frame *frame, double x, double y, double z);

#endif
