/* The renderer's state, and the steps of a frame. Each step reads `shot` and `camera`. */
#ifndef RST_RENDER_RENDERER_H
#define RST_RENDER_RENDERER_H

#include "render/target.h"
#include "scene/texture_cache.h"

#include <rastrum/pick.h>

#define RST_FAINTEST_SURFACE 0.1f /* the least alpha that has a depth and can be picked */

/* One way to draw all items. */
typedef enum rst_pass_kind {
    RST_PASS_PBR,
    RST_PASS_CLASSIC,
    RST_PASS_CLAY,    /* the wire style's surfaces */
    RST_PASS_EDGES,   /* and its lines */
    RST_PASS_SURFACE, /* depth and ids */
    RST_PASS_NORMALS, /* the same, and normals */
    RST_PASS_SHADOW,  /* depth of what stops light */
} rst_pass_kind;

struct rst_renderer {
    rst_context *ctx;
    const rst_model *model;
    rst_draw_list list;
    rst_texture_cache textures;
    rst_fit fit;

    rst_shot shot;
    rst_viewpoint camera;
    rst_lighting lighting;

    /* Variants last for one frame. Each material has a list of its own; the default one comes last.
     */
    rst_arena variant_memory;
    struct rst_material_variant **variants;
    rst_material *chains[(RST_MAX_VARYINGS / 4 + 1) * 3 * 2]; /* by varyings, uv sets and sorting */

    rst_render_target color, surface, key_shadow;
    rst_frame_arrays arrays;           /* where the frame's outputs go */
    rst_buffer pixels, normals, ids;   /* for those that the caller has no array for */
    struct rst_palette_style *palette; /* NULL until a frame has that style */

    struct {
        rst_render_target target;
        rst_buffer scratch;
        rst_texture *texture;
        rst_material *material;
        rst_vec3 corners[4];
        uint64_t serial; /* of the scene that the texture shows */
        double floor;
    } ground;

    struct {
        rst_bvh *bvh;
        uint64_t serial;
        bool two_sided;
    } picking;
};

/* Checks a shot, poses the scene and aims the camera. */
rst_result rst_renderer_set_up(rst_renderer *renderer, const rst_shot *shot);

void rst_place_lights(rst_renderer *renderer);

/* Requests the textures and creases that a pass needs. */
void rst_pass_request(rst_renderer *renderer, rst_pass_kind pass);

/* The item's own shape, or its generated one. */
const rst_mesh_view *rst_pass_shape(const rst_renderer *renderer, rst_pass_kind pass,
                                    const rst_draw_item *item);

/* False if the item is surely out of sight. */
bool rst_item_in_frustum(rst_view *view, const rst_draw_item *item);

/* Records all items in an open target. */
rst_result rst_pass_draw(rst_renderer *renderer, rst_pass_kind pass, rst_render_target *target);

/* Renders the key light's shadow map into the lighting, and the texture of the ground's shadow. */
rst_result rst_cast_key_shadow(rst_renderer *renderer);
rst_result rst_cast_ground_shadow(rst_renderer *renderer);
rst_result rst_draw_ground(rst_renderer *renderer, rst_render_target *target);

/* Paints the frame's pixels in the palette style, from the textures and creases that the classic
 * pass requests. */
rst_result rst_palette_style_draw(rst_renderer *renderer);
void rst_palette_style_destroy(const rst_context *ctx, struct rst_palette_style *s);

/* Fills in the frame's depth, normals and ids, and tells whether they show anything. */
rst_result rst_draw_surfaces(rst_renderer *renderer, uint32_t outputs, rst_frame *frame,
                             bool *seen);

/* Shades the frame's colours by their depths, if the model is only points that nothing can light.
 */
rst_result rst_eye_dome_pass(rst_renderer *renderer, rst_frame *frame);

/* The alpha below which a material leaves no surface; 0 if it always does. */
float rst_surface_cutoff(const rst_model_material *material);

rst_sampler rst_map_sampler(const rst_model_map *map);

/* In pixels: large enough to close the surface of a dense cloud, and to see a sparse one. */
float rst_point_size(const rst_renderer *renderer);

#endif
