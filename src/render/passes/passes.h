/* The passes of a frame; frame.c has their order. Each keeps its targets and buffers in a struct
 * that starts as zeros, and reads nothing but its arguments. */
#ifndef RST_RENDER_PASSES_H
#define RST_RENDER_PASSES_H

#include "render/pass.h"

/* shadow_map.c */

/* Renders the depths of what stops light into the target's plane. `camera` has been turned; it
 * becomes a square orthographic one that looks at the scene's middle. */
rst_result rst_render_shadow_depths(rst_submitter *submitter, const rst_draw_list *list,
                                    int32_t size, double half_width, rst_frame_camera *camera,
                                    rst_render_target *target);

/* The map of a directional light. It lasts until the target is used again. */
rst_result rst_shadow_map_pass(rst_submitter *submitter, const rst_scene_view *view,
                               rst_vec3 to_light, rst_render_target *target, rst_shadow_map *map);

/* ground_shadow.c: a soft shadow, as a textured square under the scene. */

typedef struct rst_ground_shadow {
    rst_render_target target;
    rst_buffer scratch;
    rst_texture *texture;
    rst_material *material;
    rst_vec3 corners[4];
    uint64_t serial; /* of the draw list that the texture shows */
    double floor;
} rst_ground_shadow;

rst_result rst_ground_shadow_pass(rst_submitter *submitter, const rst_scene_view *view,
                                  rst_ground_shadow *ground);
rst_result rst_ground_shadow_draw(rst_context *ctx, rst_ground_shadow *ground,
                                  rst_render_target *target);
void rst_ground_shadow_release(const rst_context *ctx, rst_ground_shadow *ground);

/* color.c: opaque surfaces, then transparent ones; the tone map is fused into their shaders. */

typedef struct rst_color_desc {
    rst_scene_pass pass;
    int samples;
    uint32_t background;
    rst_ground_shadow *ground; /* optional */
    uint8_t *pixels;
    /* Optional: records what is drawn last. */
    rst_result (*overlay)(rst_submitter *submitter, const rst_scene_pass *pass,
                          rst_render_target *target);
} rst_color_desc;

rst_result rst_color_pass(rst_submitter *submitter, const rst_color_desc *desc,
                          rst_render_target *target);

/* gbuffer.c: depth, normals and ids. */

typedef struct rst_gbuffer {
    rst_render_target target;
    rst_buffer normals, ids; /* for those that the caller has no array for */
} rst_gbuffer;

typedef struct rst_gbuffer_desc {
    const rst_scene_view *view;
    const rst_lighting *lighting;
    uint32_t outputs;
    bool camera_normals;
} rst_gbuffer_desc;

/* Fills the arrays of those outputs; where one is NULL, it gets memory of the pass. `ids` is always
 * filled. */
rst_result rst_gbuffer_pass(rst_submitter *submitter, const rst_gbuffer_desc *desc,
                            rst_gbuffer *gbuffer, rst_frame_arrays *arrays);
void rst_gbuffer_release(const rst_context *ctx, rst_gbuffer *gbuffer);

/* eye_dome.c: shades a cloud of points that nothing can light, by its depths. */

bool rst_needs_eye_dome(const rst_draw_list *list);
void rst_eye_dome_pass(const rst_frame_camera *camera, const float *depths, uint8_t *pixels);

#endif
