/* One pass over a view of the scene: what it needs loaded (resources.c), and its draws (submit.c).
 */
#ifndef RST_RENDER_PASS_H
#define RST_RENDER_PASS_H

#include "render/shading/uniforms.h"
#include "render/target.h"

#define RST_FAINTEST_SURFACE 0.1f /* the least alpha that has a depth and can be picked */

/* How the items are shaded. */
typedef enum rst_pass_kind {
    RST_PASS_PBR,
    RST_PASS_CLASSIC,
    RST_PASS_PALETTE,
    RST_PASS_CLAY,    /* the wire style's surfaces */
    RST_PASS_EDGES,   /* and its lines */
    RST_PASS_SURFACE, /* depth and ids */
    RST_PASS_NORMALS, /* the same, and normals */
    RST_PASS_SHADOW,  /* depth of what stops light */
} rst_pass_kind;

typedef struct rst_scene_pass {
    rst_pass_kind kind;
    const rst_scene_view *view;
    const rst_lighting *lighting; /* not for shadows */
} rst_scene_pass;

/* Before a frame: forget the last one's requests, make those of each pass, and load them all. */
rst_result rst_resources_reset(const rst_draw_list *list);
void rst_resources_request(const rst_scene_view *view, rst_pass_kind kind);
rst_result rst_resources_load(rst_draw_list *list);

/* Whether the pass samples that map of a material, on a mesh that has its uvs. */
bool rst_pass_samples(rst_pass_kind pass, const rst_model_material *material,
                      rst_model_map_kind kind);

/* The item's own mesh, or the one with generated normals. */
const rst_mesh_view *rst_pass_mesh(const rst_scene_view *view, rst_pass_kind kind,
                                   const rst_draw_item *item);

/* False if the item is surely out of sight. */
bool rst_item_in_frustum(rst_view *view, const rst_draw_item *item);

/* What recording keeps from pass to pass. Start with `ctx`, and zeros elsewhere. */
typedef struct rst_submitter {
    rst_context *ctx;
    rst_arena variants; /* they last until the frame ends */
    rst_buffer buckets; /* a hash table of those of the pass */
    rst_material *chains[(RST_MAX_VARYINGS / 4 + 1) * 3 * 2]; /* by varyings, uv sets and sorting */
} rst_submitter;

/* Records all items in an open target. */
rst_result rst_submit(rst_submitter *submitter, const rst_scene_pass *pass,
                      rst_render_target *target);
void rst_submitter_release(rst_submitter *submitter);

/* The alpha below which a material leaves no surface; 0 if it always does. */
float rst_surface_cutoff(const rst_model_material *material);
rst_sampler rst_map_sampler(const rst_model_map *map);

/* In pixels: large enough to close the surface of a dense cloud, and to see a sparse one. */
float rst_point_size(const rst_scene_view *view);

#endif
