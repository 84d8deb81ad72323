/* The renderer's state, and the steps of a frame. Each step reads `shot` and `sight`. */
#ifndef RST_SCENE_RENDERER_H
#define RST_SCENE_RENDERER_H

#include "scene/canvas.h"
#include "scene/textures.h"

#include <rastrum/pick.h>

#define RST_FAINTEST_SURFACE 0.1f /* the least alpha that has a depth and can be picked */

/* One way to draw all actors. */
typedef enum rst_coat {
    RST_COAT_PBR,
    RST_COAT_CLASSIC,
    RST_COAT_CLAY,    /* the wire style's surfaces */
    RST_COAT_EDGES,   /* and its lines */
    RST_COAT_SURFACE, /* depth and ids */
    RST_COAT_NORMALS, /* the same, and normals */
    RST_COAT_SHADOW,  /* depth of what stops light */
} rst_coat;

struct rst_renderer {
    rst_context *ctx;
    const rst_model *model;
    rst_scene_stage stage;
    rst_texture_cache textures;
    rst_fit fit;

    rst_shot shot;
    rst_sight sight;
    rst_lighting lighting;

    /* Looks last for one frame. Each material has a list of its own; the default one comes last. */
    rst_arena look_memory;
    struct rst_outfit **outfits;
    rst_material *chains[(RST_MAX_VARYINGS / 4 + 1) * 3 * 2]; /* by varyings, uv sets and sorting */

    rst_canvas color, surface, key_shadow;
    rst_frame_arrays arrays;           /* where the frame's outputs go */
    rst_buffer pixels, normals, ids;   /* for those that the caller has no array for */
    struct rst_palette_style *palette; /* NULL until a frame has that style */

    struct {
        rst_canvas canvas;
        rst_buffer scratch;
        rst_texture *texture;
        rst_material *material;
        rst_vec3 corners[4];
        uint64_t serial; /* of the stage that the texture shows */
        double floor;
    } ground;

    struct {
        rst_bvh *bvh;
        uint64_t serial;
        bool two_sided;
    } picking;
};

/* Checks a shot, poses the stage and aims the sight. */
rst_result rst_renderer_set_up(rst_renderer *renderer, const rst_shot *shot);

void rst_light_stage(rst_renderer *renderer);

/* Wishes for the textures and creases that a coat needs. */
void rst_coat_wish(rst_renderer *renderer, rst_coat coat);

/* The actor's own shape, or its creased one. */
const rst_shape *rst_coat_shape(const rst_renderer *renderer, rst_coat coat,
                                const rst_actor *actor);

/* Records all actors in an open canvas. */
rst_result rst_coat_draw(rst_renderer *renderer, rst_coat coat, rst_canvas *canvas);

/* Renders the key light's shadow map into the lighting, and the texture of the ground's shadow. */
rst_result rst_cast_key_shadow(rst_renderer *renderer);
rst_result rst_cast_ground_shadow(rst_renderer *renderer);
rst_result rst_draw_ground(rst_renderer *renderer, rst_canvas *canvas);

/* Paints the frame's pixels in the palette style, from the textures and creases that the classic
 * coat wishes for. */
rst_result rst_palette_style_draw(rst_renderer *renderer);
void rst_palette_style_destroy(const rst_context *ctx, struct rst_palette_style *s);

/* Fills in the frame's depth, normals and ids, and tells whether they show anything. */
rst_result rst_draw_surfaces(rst_renderer *renderer, uint32_t outputs, rst_frame *frame,
                             bool *seen);

/* Shades the frame's colours by their depths, if the model is only points that nothing can light.
 */
rst_result rst_emboss_cloud(rst_renderer *renderer, rst_frame *frame);

/* The alpha below which a material leaves no surface; 0 if it always does. */
float rst_surface_cutoff(const rst_model_material *material);

rst_sampler rst_map_sampler(const rst_model_map *map);

/* In pixels: large enough to close the surface of a dense cloud, and to see a sparse one. */
float rst_point_size(const rst_renderer *renderer);

#endif
