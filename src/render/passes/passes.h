/* The passes of a frame; frame.c has their order. Each keeps its targets and buffers in a struct
 * that starts as zeros, and reads nothing but its arguments. */
#ifndef RST_RENDER_PASSES_H
#define RST_RENDER_PASSES_H

#include "render/pass.h"

/* shadow_map.c: gives a shadow map to each light that casts shadows and, with `key_light`, to the
 * studio. They last until the pass runs again. */

typedef struct rst_shadow_maps {
    rst_buffer textures; /* of pointers */
    size_t lights;       /* that share them */
} rst_shadow_maps;

rst_result rst_shadow_map_pass(rst_submitter *submitter, const rst_scene_view *view, bool key_light,
                               rst_shadow_maps *maps, rst_lighting *lighting);
void rst_shadow_maps_release(const rst_context *ctx, rst_shadow_maps *maps);

/* ground_shadow.c: a soft shadow, as a textured square under the scene. */

typedef struct rst_ground_shadow {
    rst_texture *texture;
    rst_affine placement; /* of the square from -1 to 1 in x and z */
    struct rst_ground_key {
        uint64_t serial; /* of the draw list that the texture shows */
        double floor;
        const rst_object *only;
    } key;
} rst_ground_shadow;

rst_result rst_ground_shadow_pass(rst_submitter *submitter, const rst_scene_view *view,
                                  rst_ground_shadow *ground);

/* `flags` are RST_STATE_ bits. */
rst_result rst_ground_shadow_draw(const rst_ground_shadow *ground, const rst_scene_view *view,
                                  uint32_t flags, rst_view *target);
void rst_ground_shadow_release(rst_ground_shadow *ground);

/* occlusion.c: fills in lighting->occlusion, which lasts until the pass runs again. */

typedef struct rst_occlusion {
    rst_buffer texels;
} rst_occlusion;

rst_result rst_occlusion_pass(rst_submitter *submitter, const rst_scene_view *view,
                              rst_occlusion *occlusion, rst_lighting *lighting);
void rst_occlusion_release(const rst_context *ctx, rst_occlusion *occlusion);

/* color.c: the sky, opaque surfaces and glass; then transparent surfaces, far to near in each
 * sample; then the tone map. */

typedef struct rst_color_desc {
    rst_scene_pass pass;
    rst_raster_desc target; /* its samples, and where colour and planes go */
    uint32_t background;
    const rst_lighting *sky;         /* optional: that of a skybox */
    const rst_ground_shadow *ground; /* optional */
    uint32_t edge_color;
    float edge_width; /* 0: no edges */
} rst_color_desc;

rst_result rst_color_pass(rst_submitter *submitter, const rst_color_desc *desc);

/* edges.c: records the lines along creases, borders and silhouettes. */

rst_result rst_request_edges(const rst_draw_list *list);
rst_result rst_submit_edges(const rst_scene_pass *pass, uint32_t color, float width,
                            rst_view *target);

/* refraction.c: fills in lighting->behind, which lasts until the pass runs again. `color` has the
 * same lighting. */

typedef struct rst_refraction_pictures {
    int32_t width, height;
    bool rough;
    rst_texture *colors[2], *depths;
} rst_refraction_pictures;

typedef struct rst_refraction {
    rst_refraction_pictures whole, detail;
} rst_refraction;

enum {
    RST_MOST_DETAIL_SIDE = 960
};

/* Whether a picture of that many pixels must be drawn in regions of at most that side. */
bool rst_refraction_needs_detail(const rst_draw_list *list, double pixels);

/* The first is for the whole picture, and the second for each of its regions in turn. */
rst_result rst_refraction_pass(rst_submitter *submitter, const rst_color_desc *color,
                               rst_refraction *refraction, rst_lighting *lighting);
rst_result rst_refraction_detail_pass(rst_submitter *submitter, const rst_color_desc *color,
                                      rst_refraction *refraction, rst_lighting *lighting);
void rst_refraction_release(rst_refraction *refraction);

/* gbuffer.c: the outputs that describe the nearest surface. They come from a pass of their own, or
 * from the colour pass where that is sure to see the same surfaces. */

#define RST_GBUFFER_OUTPUTS                                                        \
    (RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS | RST_OUTPUT_IDS | RST_OUTPUT_CLASSES | \
     RST_OUTPUT_POSITIONS | RST_OUTPUT_SHADING_NORMALS | RST_OUTPUT_ALBEDO |       \
     RST_OUTPUT_ROUGHNESS_METALLIC)

/* `arrays` has one for each output; and `depth` for positions, and `ids` for classes. */
typedef struct rst_gbuffer {
    uint32_t outputs;
    bool camera_normals;
    const rst_frame_arrays *arrays;
    /* Blended items are drawn apart, and merged by `depth`: in a colour pass they hide nothing. */
    bool blended_apart;
    float *scratch;

    /* From rst_gbuffer_attach. */
    rst_gbuffer_layout layout;
    float *extras; /* in the scratch, or the array of a lone value */
} rst_gbuffer;

/* For each pixel. */
size_t rst_gbuffer_scratch_bytes(uint32_t outputs, bool blended_apart);

/* Makes a pass and its target write the outputs; after it, they are to be resolved. */
void rst_gbuffer_attach(rst_gbuffer *gbuffer, rst_scene_pass *pass, rst_raster_desc *target);
rst_result rst_gbuffer_resolve(rst_submitter *submitter, const rst_scene_view *view,
                               const rst_lighting *lighting, const rst_gbuffer *gbuffer);

/* Both, around a pass of their own. */
rst_result rst_gbuffer_pass(rst_submitter *submitter, const rst_scene_view *view,
                            const rst_lighting *lighting, rst_gbuffer *gbuffer);

/* Whether such a pass would draw anything. */
rst_result rst_find_any_surface(rst_submitter *submitter, const rst_scene_view *view, bool *found);

/* `previous` is the camera then, in the world; or NULL. */
rst_result rst_flow_pass(rst_submitter *submitter, const rst_scene_view *view,
                         const rst_lighting *lighting, const rst_frame_camera *previous,
                         rst_vec2 *flow);

/* eye_dome.c: shades a picture by its depths. A cloud of points that nothing can light needs it. */

bool rst_needs_eye_dome(const rst_draw_list *list);

/* How many pixels away it looks. */
int32_t rst_eye_dome_reach(const rst_scene_view *view);
void rst_eye_dome_pass(const rst_scene_view *view, const float *depths, uint8_t *pixels);

/* composite.c: work on finished pictures, which are sRGB with straight alpha. It is done in linear
 * light. */

/* What lies behind a frame: the shot's picture, or else a colour for each row or for all. */
typedef struct rst_backdrop {
    const rst_texture *picture;
    rst_buffer rows;
    rst_texture *rows_texture;
    rst_backdrop_source source;
} rst_backdrop;

/* With `for_glass`, fills in its `source` too. */
rst_result rst_backdrop_pass(rst_context *ctx, const rst_shot *shot, bool for_glass,
                             rst_backdrop *backdrop);
void rst_composite_pass(rst_context *ctx, const rst_backdrop *backdrop, int32_t width,
                        int32_t height, uint8_t *pixels);
void rst_backdrop_release(const rst_context *ctx, rst_backdrop *backdrop);

/* Averages squares of that many pixels a side. */
void rst_downsample_pass(rst_context *ctx, const uint8_t *large, int factor, int32_t width,
                         int32_t height, uint8_t *pixels);

#endif
