/* One pass over a view of the scene. resources.c loads what it needs, materials.c chooses the maps
 * that it samples, and submit.c records its draws. */
#ifndef RST_RENDER_PASS_H
#define RST_RENDER_PASS_H

#include "render/shading/uniforms.h"
#include "render/target.h"
#include "render/view.h"

/* Which items are drawn, and how they are shaded. The order matters: those up to OCCLUDERS read the
 * material's colour, those up to WIRES always have a pixel shader, and those from SHADOW on keep
 * only depths. */
typedef enum rst_pass_kind {
    RST_PASS_PBR,
    RST_PASS_CLASSIC,
    RST_PASS_PALETTE,
    RST_PASS_OCCLUDERS, /* the colour of what stops light */
    RST_PASS_CLAY,      /* the wire style's surfaces */
    RST_PASS_WIRES,     /* and its lines */
    RST_PASS_GBUFFER,   /* depth, ids and the pass's `outputs` */
    RST_PASS_FLOW,
    RST_PASS_SHADOW,     /* depth of what stops light */
    RST_PASS_BACK_FACES, /* the same, of the faces that turn away */
    RST_PASS_GLASS,      /* depth of what refracts */
} rst_pass_kind;

typedef struct rst_scene_pass {
    rst_pass_kind kind;
    const rst_scene_view *view;
    const rst_lighting *lighting; /* for all but depths */

    uint32_t outputs;                  /* RST_OUTPUT_ bits that its shaders write beside colour */
    const rst_gbuffer_layout *gbuffer; /* where; NULL if they are only depth and ids */
    const rst_scene_view *previous;    /* for RST_PASS_FLOW */
    bool without_glass, without_blended, only_blended;
    bool numbers_items; /* ids are 1 + the places in the draw list */

    /* The pass sets depth_offset, line_tolerance and the like. Each material sets the rest. */
    rst_state state;
} rst_scene_pass;

/* The state's depth tests for reversed Z. */
#define RST_NEARER_WINS RST_COMPARE_GREATER_EQUAL

/* resources.c. Before a frame: make the requests of each pass, end them, and load them all. */

rst_result rst_resources_request(const rst_scene_view *view, rst_pass_kind kind, uint32_t outputs);

/* Has the large meshes prepared that lie mostly outside the view, or outside each of its regions.
 * That changes no pixel, and costs about as much as a pass over them. */
void rst_resources_request_clusters(const rst_scene_view *view, bool in_regions);
rst_result rst_resources_load(rst_draw_list *list);

/* The item's own mesh, or the one with generated normals. */
const rst_mesh_view *rst_pass_mesh(const rst_scene_pass *pass, const rst_draw_item *item);

/* materials.c: what a pass makes of an item's material. */

/* A bit for each property whose map it samples. */
uint32_t rst_sampled_maps(rst_pass_kind kind, uint32_t outputs, const rst_draw_item *item);

/* How the texture of a property that is sampled must be filtered. */
rst_texture_key rst_map_key(const rst_draw_item *item, rst_property property);

/* Its texture is NULL if the image is damaged. `uv` is the mesh's set. */
rst_map_binding rst_bind_map(const rst_scene_view *view, const rst_draw_item *item,
                             rst_property property);

/* Where an item has a surface, for depths and picks: where its texture's alpha, times its
 * vertices', times `factor`, is at least `cutoff`. A cutoff of 0 is everywhere. */
typedef struct rst_alpha_test {
    float factor, cutoff;
    bool is_coverage; /* the texture gives the part of a pixel that passes */
} rst_alpha_test;

rst_alpha_test rst_surface_test(const rst_draw_item *item);

/* submit.c */

/* What recording keeps from pass to pass. Start with `ctx`, and zeros elsewhere. */
typedef struct rst_submitter {
    rst_context *ctx;
    rst_arena arena;          /* for what lasts until the frame ends, as the lights do */
    rst_arena pass_arena;     /* and until the pass ends, as the variants do */
    rst_buffer scratch;       /* see rst_pass_scratch */
    rst_buffer buckets;       /* a hash table of the pass's variants */
    rst_render_target target; /* all passes share it, and so its memory */
} rst_submitter;

enum {
    RST_SCRATCH_BYTES = 64 << 20 /* about the most that a pass may ask for */
};

/* Memory that the passes use in turn; it lasts until the next call. NULL when there is none. */
void *rst_pass_scratch(rst_submitter *submitter, uint64_t bytes);

/* Opens a pass on the submitter's target. All zeros is its whole area. */
rst_result rst_begin_pass(rst_submitter *submitter, rst_viewport area, uint32_t background);

/* Records all items in an open target. */
rst_result rst_submit(rst_submitter *submitter, const rst_scene_pass *pass, rst_view *target);

/* Opens the target, with nothing as its background, submits, and ends it. */
rst_result rst_draw_pass(rst_submitter *submitter, const rst_scene_pass *pass);

/* A draw of a mesh's primitives, without arrays. */
rst_array_draw rst_mesh_draw(const rst_mesh_view *mesh, rst_model_topology topology);

/* Takes normals to upright space, at any scale. */
rst_mat4 rst_normal_matrix(const rst_affine *world, float sign);

void rst_submitter_release(rst_submitter *submitter);

#endif
