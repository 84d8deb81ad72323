/* What the scene's shaders read.
 *
 * They work in shading space: upright space (draw_list.h) with its origin at the eye, and scaled by
 * a power of two so that the farthest depth is about 1. Floats serve there, whatever the file's
 * scale and place. All light has been multiplied by the exposure, and a light's colour is what a
 * white matt surface that faces it shows.
 *
 * vertex_kernel.c makes the varyings. In a pixel shader, inputs_kernel.c reads the material's maps,
 * lobes_kernel.c turns them into the lobes of its BRDF, and ambient_, direct_ and
 * transmission_kernel.c each add one kind of light. fragment_kernel.c has the shaders. */
#ifndef RST_RENDER_UNIFORMS_H
#define RST_RENDER_UNIFORMS_H

#include "scene/environment.h"

#include <rastrum/raster.h>
#include <rastrum/scene.h>
#include <rastrum/vertex_shader.h>

#define RST_STUDIO_MEAN 0.605f  /* radiance: the room's, and a quarter of the softboxes' */
#define RST_OCCLUDER_RANGE 3.0f /* times the mean light: the most that an occluder sends */
#define RST_GLASS_CLARITY 0.75f /* how transparent glass is in the styles that cannot refract */

enum {
    RST_SOFTBOXES = 3,         /* the first is the key light */
    RST_MAX_SHADOW_TILES = 30, /* five cascades of six cube faces */
    RST_ALBEDO_STEPS = 16,
    RST_DETAIL_REACH =
        64,        /* pixels around a fragment that a refraction's `detail` is sure to have */
    RST_NONE = -1, /* as the place of a varying or an output */
};

/* The directional albedo of GGX with a Fresnel term of 1, and of (1 - v.h)^5; and that of sheen. */
extern const int16_t rst_ggx_albedo[RST_ALBEDO_STEPS][RST_ALBEDO_STEPS][2];
extern const int16_t rst_sheen_albedo[RST_ALBEDO_STEPS][RST_ALBEDO_STEPS];

typedef struct rst_eye_uniforms {
    rst_vec3 to_eye, to_eye_dx, to_eye_dy; /* at pixel (0, 0), and its steps; of any length */
    rst_vec3 back;                         /* the camera's +z */
    rst_mat4 to_clip;
    float width, height;
    float left, top;    /* where its pixels start in the whole picture */
    float focal_length; /* pixels for each unit across, at depth 1 */
    /* Z is closeness * z_scale + z_offset. Closeness is 1 / depth or, if orthographic, -depth:
     * either is linear on the screen. */
    float z_scale, z_offset;
    bool orthographic;
} rst_eye_uniforms;

/* One of the views of a light. They are stacked in its texture. */
typedef struct rst_shadow_tile {
    rst_mat4 to_clip;
    float texel; /* its width where clip w is 1 */
} rst_shadow_tile;

typedef struct rst_shadow_map {
    const rst_texture *depths;
    float tile_width, tile_height; /* in texture coordinates */
    float inner;                   /* the part of a tile that leaves room for the filter */
    int tile_count;
    rst_shadow_tile tiles[RST_MAX_SHADOW_TILES]; /* the finest first */
} rst_shadow_map;

typedef struct rst_light_uniforms {
    bool distant, casts_shadows;
    rst_vec3 position, direction;
    rst_vec3 color; /* at distance 1 */
    float radius;   /* in radians, of a distant one */
    float inverse_range_squared;
    float cone_scale, cone_offset; /* from the cosine off its axis to 0..1 */
    const rst_shadow_map *shadow;  /* optional */
} rst_light_uniforms;

typedef struct rst_environment_uniforms {
    const rst_environment *picture; /* NULL: the studio */
    float strength;
    rst_vec3 mean;                     /* radiance, times the strength, with its sun; above 0 */
    rst_mat4 to_picture;               /* a rotation */
    rst_vec3 softboxes[RST_SOFTBOXES]; /* unit directions to the studio's */
    const rst_shadow_map *key_shadow;  /* optional */
    float sky_blur;                    /* a roughness */
} rst_environment_uniforms;

/* A texel of the ambient occlusion. */
typedef struct rst_occlusion_texel {
    float closeness;
    uint32_t lit;         /* the part of the environment's light that arrives, out of 65535 */
    uint16_t indirect[3]; /* light from what hides the rest: the high halves of floats */
    uint8_t facing[2];    /* the x and y of its normal as the eye sees it, from -1 to 1 */
} rst_occlusion_texel;

typedef struct rst_occlusion_map {
    const rst_occlusion_texel *texels; /* NULL: there is none */
    int32_t width, height, stride;
    float scale; /* texels for each pixel */
    rst_vec3 right, up;
} rst_occlusion_map;

typedef struct rst_backdrop_source {
    const rst_texture *texture;
    rst_vec2 size; /* of the frame, in texture coordinates; their middles are the same */
    float lod;
} rst_backdrop_source;

/* What is seen through glass. Where `color` is empty, it is the environment's picture if there is
 * one, and else the backdrop. */
typedef struct rst_refraction_source {
    rst_eye_uniforms eye;      /* of the whole picture */
    const rst_texture *color;  /* premultiplied, with mip levels; NULL if `detail` has it all */
    const rst_texture *depths; /* depth times coverage, and coverage; only for rough glass */
    float lod_bias;            /* of those two, if they are smaller than the picture */

    const rst_texture *detail; /* optional: a square of `color` at the picture's own size */
    rst_vec2 detail_corner;
    float detail_side;

    const rst_backdrop_source *backdrop; /* optional */
} rst_refraction_source;

typedef struct rst_lighting {
    rst_eye_uniforms eye;
    rst_environment_uniforms environment;
    size_t light_count;
    rst_light_uniforms *lights;
    bool has_sun; /* the environment's, which is then the first light */
    rst_occlusion_map occlusion;
    bool has_glass; /* and so `behind` */
    rst_refraction_source behind;
    const float *peeled; /* optional, for each pixel: a Z that the pass must lie behind */
    float exposure;      /* for emission */
    float unit;          /* of shading space, in the world */
    rst_vec4 depth_cue; /* a plane that runs from -1 at the scene's far side to 1 at its near one */
    rst_tone_curve tone_map;
    bool maps_tones; /* the shaders do, rather than the target */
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

/* Where each of a G-buffer's values starts among the extra outputs. */
typedef struct rst_gbuffer_layout {
    int normal, shading_normal, albedo, roughness_metallic;
    int count;
    rst_mat4 normal_space; /* a rotation */
} rst_gbuffer_layout;

/* The uniforms of all draws that share a material and a kind of geometry. */
typedef struct rst_material_uniforms {
    const rst_lighting *lighting;
    const rst_gbuffer_layout *gbuffer;    /* optional */
    float factors[RST_PROPERTY_COUNT][4]; /* within their ranges; 1 for a map without a factor */
    uint32_t mapped;                      /* a bit for each property that has a map */
    rst_map_binding maps[RST_MAP_COUNT];
    bool occlusion_is_packed; /* it lies in the red of the metallic-roughness map */

    /* Where each starts among the varyings. */
    int normal, position, tangent, color, light, scale, previous;
    int varyings;
    rst_vertex_light vertex_light;
    float normal_sign; /* of the vertices' normals */
    float front;       /* the `facing` of a front face; 0 for lines and points */
    float round_size;  /* of points that are discs, in pixels; else 0 */

    float cutoff; /* fragments of less alpha are discarded */
    bool has_alpha, blended;
} rst_material_uniforms;

_Static_assert(RST_PROPERTY_COUNT <= 32, "each property needs a bit of `mapped`");

/* The uniforms of one draw's vertex shader. */
typedef struct rst_item_uniforms {
    const rst_material_uniforms *material;
    rst_mat4 positions, normals, tangents; /* to shading space; the last two at any scale */
    rst_mat4 previous, current;            /* to clip space; only for optical flow */
    float handedness, scale;
} rst_item_uniforms;

enum {
    RST_ATTRIBUTE_TANGENT = RST_ATTRIBUTE_CUSTOM,
    RST_ATTRIBUTE_LINEAR_COLOR,
    RST_ATTRIBUTE_PREVIOUS_POSITION,
};

typedef struct rst_vertex_kernels {
    rst_vertex_fn *varyings;
} rst_vertex_kernels;

typedef struct rst_fragment_kernels {
    rst_shader_fn *pbr;
    rst_shader_fn *facets;   /* `plain`, lit as the vertices of each triangle would be */
    rst_shader_fn *plain;    /* base colour and emission */
    rst_shader_fn *gbuffer;  /* only the extra outputs, which the others write too */
    rst_shader_fn *occluder; /* what it sends to its neighbours */
    rst_shader_fn *flow;     /* in pixels, as extra outputs */
    rst_shader_fn *sky;      /* its uniforms are an rst_lighting */
    rst_tone_fn *tone_map;   /* likewise */
} rst_fragment_kernels;

RST_DECLARE_KERNELS(rst_vertex_kernels, rst_scene_vertices);
RST_DECLARE_KERNELS(rst_fragment_kernels, rst_scene_fragments);

#endif
