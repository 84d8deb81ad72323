/* What the vertex layer and the pixel shaders read. All of it is in normalized space (see
 * draw_list.h). */
#ifndef RST_RENDER_UNIFORMS_H
#define RST_RENDER_UNIFORMS_H

#include "scene/geometry.h"

#include <rastrum/material.h>
#include <rastrum/model.h>

enum {
    RST_SOFTBOXES = 3, /* the first is the key light */
    RST_MAX_LIGHTS = 8,
    RST_SHADOW_TAPS = 4, /* along each side of the filter */
};

/* One of the model's own lights. */
typedef struct rst_light_uniforms {
    bool distant;
    rst_vec3 position, direction;
    rst_vec3 color; /* what a white surface that faces it shows, at distance 1 */
    float inverse_range_squared;
    float cone_scale, cone_offset; /* from the cosine off its axis to 0..1 */
} rst_light_uniforms;

typedef struct rst_shadow_map {
    const float *depths; /* NULL: no shadows */
    int32_t size;
    float texel;        /* its width in normalized space */
    rst_mat4 to_texels; /* gives column, row and depth */
} rst_shadow_map;

typedef struct rst_lighting {
    rst_vec3 to_eye, to_eye_dx, to_eye_dy; /* at pixel (0, 0), and its steps; of any length */
    rst_vec3 back;                         /* the camera's +z */
    rst_vec3 softboxes[RST_SOFTBOXES];     /* unit directions to them */
    float studio;                          /* its brightness */
    int light_count;
    rst_light_uniforms lights[RST_MAX_LIGHTS];
    rst_shadow_map shadow;
} rst_lighting;

typedef struct rst_map_binding {
    const rst_texture *texture; /* NULL: none */
    rst_sampler sampler;
    int uv;                 /* which of the fragments' sets */
    const float *transform; /* optional */
} rst_map_binding;

typedef enum rst_vertex_light {
    RST_VERTEX_UNLIT,
    RST_VERTEX_STUDIO,
    RST_VERTEX_DEPTH_CUE,
} rst_vertex_light;

#define RST_NO_VARYING (-1)

/* The uniforms of all draws that share a material and a kind of geometry. */
typedef struct rst_material_uniforms {
    const rst_lighting *lighting;
    rst_map_binding maps[RST_MAP_COUNT];
    bool maps_metallic, maps_roughness; /* unless they are overridden */
    bool has_colors;
    bool occlusion_is_packed; /* it lies in the red of the metallic-roughness map */

    int normal, position, tangent, color; /* where each starts among the varyings */
    int varyings;
    rst_vertex_light vertex_light;
    float normal_sign; /* of the vertices' normals */
    float front;       /* the `facing` of a front face */

    float base_color[4];
    float cutoff; /* fragments of less alpha are discarded */
    bool has_alpha, blended;
    float metallic, roughness, reflectance, transmission;
    float normal_scale, occlusion_strength;
    rst_vec3 emissive;

    bool layered; /* whether any of these, or a map of transmission, makes a difference */
    rst_vec3 tinted_reflectance, sheen;
    float specular, sheen_roughness, clearcoat, clearcoat_roughness;
} rst_material_uniforms;

/* The streams of the vertex layer: one element each. */
enum {
    RST_STREAM_UNIFORMS,
    RST_STREAM_MESH,
};

typedef struct rst_vertex_kernels {
    void (*make_varyings)(const rst_layer_call *call);
} rst_vertex_kernels;

typedef struct rst_pixel_kernels {
    rst_shader_fn *pbr;
    rst_shader_fn *layered; /* the same, for a material that is */
    rst_shader_fn *facets;  /* `plain`, lit as the vertices of each triangle would be */
    rst_shader_fn *plain;   /* base colour and emission */
    rst_shader_fn *surface; /* the normal, as extra outputs */
} rst_pixel_kernels;

RST_DECLARE_KERNELS(rst_vertex_kernels, rst_scene_vertices);
RST_DECLARE_KERNELS(rst_pixel_kernels, rst_scene_pixels);

#endif
