/* A model in memory, shaped like glTF 2.0, and its poses.
 *
 * A model is plain data. <rastrum/formats.h> reads one from a file, or you fill one in: a mesh with
 * one part that has positions is enough. Pointers between objects (a part's material, a node's
 * parent) point into the model's own arrays, so a subtraction gives an index; NULL means none.
 * Names are UTF-8. They may be NULL in a model of yours, and are "" at least in a loaded one.
 * Nothing changes a model, so any number of threads and contexts may use one at once. */
#ifndef RASTRUM_MODEL_H
#define RASTRUM_MODEL_H

#include <rastrum/base.h>
#include <rastrum/vector.h>

RST_BEGIN_DECLS

/* Images and materials */

typedef struct rst_model_image rst_model_image;

/* Writes an image as RGBA8 with straight alpha, top row first, to rows that lie `row_bytes` apart
 * (at least width * 4; the bytes between rows are left alone). It is safe in parallel tasks, takes
 * scratch memory from `ctx` and sets no message. On failure the pixels are undefined:
 * RST_ERR_MEMORY, or RST_ERR_FORMAT for a damaged image, which deserves only a warning. */
typedef rst_result rst_image_decoder(const rst_context *ctx, const rst_model_image *image,
                                     uint8_t *pixels, size_t row_bytes);

/* Either `pixels` or `decode` is set. A loaded image stays encoded until `decode` is called. */
struct rst_model_image {
    const char *name;
    int32_t width, height; /* 1..RST_MAX_SIZE */
    bool opaque;           /* alpha is known to be 255 throughout */
    const uint8_t *pixels; /* RGBA8, top row first, without padding */
    rst_image_decoder *decode;
    const void *source; /* for `decode` */
    /* Optional: the image, its sides halved and rounded up, where that decodes much faster than
     * the whole, as a JPEG does. It averages the stored values, and may have a `half` itself. */
    const rst_model_image *half;
};

typedef enum rst_model_wrap {
    RST_MODEL_REPEAT,
    RST_MODEL_CLAMP,
    RST_MODEL_MIRROR,
} rst_model_wrap;

typedef enum rst_model_mipmaps {
    RST_MODEL_MIPMAPS_LINEAR,
    RST_MODEL_MIPMAPS_NEAREST,
    RST_MODEL_MIPMAPS_NONE,
} rst_model_mipmaps;

/* All zeros repeats and filters trilinearly. */
typedef struct rst_model_sampler {
    rst_model_wrap wrap_u, wrap_v;
    bool magnify_nearest, minify_nearest;
    rst_model_mipmaps mipmaps;
} rst_model_sampler;

/* A material's use of an image. (0, 0) is the image's top left corner, in every format. */
typedef struct rst_model_map {
    const rst_model_image *image; /* NULL: no map */
    rst_model_sampler sampler;
    int32_t uv_set;   /* 0 or 1; a part may lack that set, and is then drawn without the map */
    bool transformed; /* whether `transform` applies */
    /* u' = t[0] * u + t[2] * v + t[4]; v' = t[1] * u + t[3] * v + t[5] */
    float transform[6];
} rst_model_map;

typedef enum rst_model_map_kind {
    RST_MAP_BASE_COLOR,            /* sRGB, with linear alpha */
    RST_MAP_METALLIC_ROUGHNESS,    /* linear: roughness in green, metalness in blue */
    RST_MAP_NORMAL,                /* linear, in tangent space, green up */
    RST_MAP_OCCLUSION,             /* linear, in red */
    RST_MAP_EMISSIVE,              /* sRGB */
    RST_MAP_SHEEN,                 /* sRGB */
    RST_MAP_CLEARCOAT,             /* linear, in red */
    RST_MAP_TRANSMISSION,          /* linear, in red */
    RST_MAP_SPECULAR,              /* linear, in alpha */
    RST_MAP_SPECULAR_COLOR,        /* sRGB */
    RST_MAP_GLOSSINESS,            /* linear, in alpha; it multiplies 1 - roughness */
    RST_MAP_SHEEN_ROUGHNESS,       /* linear, in alpha */
    RST_MAP_CLEARCOAT_ROUGHNESS,   /* linear, in green */
    RST_MAP_CLEARCOAT_NORMAL,      /* as RST_MAP_NORMAL */
    RST_MAP_THICKNESS,             /* linear, in green */
    RST_MAP_IRIDESCENCE,           /* linear, in red */
    RST_MAP_IRIDESCENCE_THICKNESS, /* linear, in green: from the least thickness to the most */
    RST_MAP_ANISOTROPY,            /* linear: a direction in red and green, its strength in blue */
    RST_MAP_DIFFUSE_TRANSMISSION,  /* linear, in alpha */
    RST_MAP_DIFFUSE_TRANSMISSION_COLOR, /* sRGB */
    RST_MAP_COUNT,
} rst_model_map_kind;

typedef enum rst_alpha_mode {
    RST_ALPHA_OPAQUE,
    RST_ALPHA_MASK,
    RST_ALPHA_BLEND,
} rst_alpha_mode;

/* Metallic-roughness. Colours are linear, and each factor multiplies its map. Start from
 * rst_model_default_material. */
typedef struct rst_model_material {
    const char *name;
    rst_vec4 base_color;
    float metallic, roughness;
    rst_vec3 emissive;
    float emissive_strength; /* multiplies `emissive` */
    float normal_scale, occlusion_strength;
    float transmission; /* 0..1: the share of light that passes through, as in glass */
    float ior; /* 1 or more; 0 stands for infinity, so that `specular_color` is the reflectance */
    float specular;          /* 0..1: scales all that a non-metal reflects */
    rst_vec3 specular_color; /* tints what it reflects head on */
    rst_vec3 sheen_color;    /* the glow of cloth at its outline; black for none */
    float sheen_roughness;
    float clearcoat, clearcoat_roughness; /* 0..1: a layer of varnish */
    rst_alpha_mode alpha_mode;
    float alpha_cutoff;
    bool double_sided, unlit;
    rst_model_map maps[RST_MAP_COUNT];

    float clearcoat_normal_scale;
    /* Of a transmissive volume, in the mesh's units. 0 is a thin wall, which bends no light. */
    float thickness;
    rst_vec3 attenuation_color;         /* what is left of white light after... */
    float attenuation_distance;         /* ...this distance in the world; 0 absorbs nothing */
    float dispersion;                   /* 20 over the Abbe number */
    float iridescence, iridescence_ior; /* 0..1: a thin film, as on a soap bubble */
    float iridescence_thickness_min, iridescence_thickness_max; /* nanometres */
    float anisotropy, anisotropy_rotation; /* 0..1, as in brushed metal; radians from the tangent */
    float diffuse_transmission; /* 0..1: the share of diffuse light that passes, as in a leaf */
    rst_vec3 diffuse_transmission_color;
} rst_model_material;

/* A material's factors and maps as rows of one table, which readers, descriptions and shaders
 * share. Each of these constants is the index of a row. */
typedef enum rst_property {
    RST_PROPERTY_BASE_COLOR,
    RST_PROPERTY_METALLIC,
    RST_PROPERTY_ROUGHNESS,
    RST_PROPERTY_NORMAL_SCALE,
    RST_PROPERTY_OCCLUSION_STRENGTH,
    RST_PROPERTY_EMISSIVE,
    RST_PROPERTY_EMISSIVE_STRENGTH,
    RST_PROPERTY_IOR,
    RST_PROPERTY_SPECULAR,
    RST_PROPERTY_SPECULAR_COLOR,
    RST_PROPERTY_GLOSSINESS,
    RST_PROPERTY_SHEEN_COLOR,
    RST_PROPERTY_SHEEN_ROUGHNESS,
    RST_PROPERTY_CLEARCOAT,
    RST_PROPERTY_CLEARCOAT_ROUGHNESS,
    RST_PROPERTY_CLEARCOAT_NORMAL_SCALE,
    RST_PROPERTY_TRANSMISSION,
    RST_PROPERTY_THICKNESS,
    RST_PROPERTY_ATTENUATION_COLOR,
    RST_PROPERTY_ATTENUATION_DISTANCE,
    RST_PROPERTY_DISPERSION,
    RST_PROPERTY_IRIDESCENCE,
    RST_PROPERTY_IRIDESCENCE_IOR,
    RST_PROPERTY_IRIDESCENCE_THICKNESS_MIN,
    RST_PROPERTY_IRIDESCENCE_THICKNESS_MAX,
    RST_PROPERTY_ANISOTROPY,
    RST_PROPERTY_ANISOTROPY_ROTATION,
    RST_PROPERTY_DIFFUSE_TRANSMISSION,
    RST_PROPERTY_DIFFUSE_TRANSMISSION_COLOR,
    RST_PROPERTY_ALPHA_CUTOFF,
    RST_PROPERTY_COUNT,
} rst_property;

typedef struct rst_property_info {
    const char *name;        /* of the factor, such as "sheen_color" */
    size_t offset;           /* of its floats in rst_model_material */
    int count;               /* 1, 3 or 4 of them; 0 for a map without a factor */
    float low, high;         /* shaders clamp them to this range */
    rst_property enabled_by; /* it has no effect while that factor is 0; else the row's own */

    const char *map_name; /* NULL without a map; the next three are then 0 */
    rst_model_map_kind map;
    int channel; /* the first of the map's that it takes: 0 is red */
    bool srgb;

    /* Paths within a glTF material, with slashes; NULL where there is none. */
    const char *gltf_factor, *gltf_texture;
} rst_property_info;

/* Static; NULL for an unknown property. */
RST_API const rst_property_info *rst_property_describe(rst_property property);

/* Meshes */

/* Strips and fans are read as lists. */
typedef enum rst_model_topology {
    RST_MODEL_TRIANGLES, /* the front is counter-clockwise */
    RST_MODEL_LINES,
    RST_MODEL_POINTS,
} rst_model_topology;

/* Displacements of only some vertices. Indices past the part's vertices are ignored. */
typedef struct rst_model_sparse {
    size_t count;
    const uint32_t *vertices; /* strictly rising */
    const rst_vec3 *values;
} rst_model_sparse;

/* Displacements, one for each vertex of the part, or sparse ones. Any of them may be NULL or empty.
 * Where a file has sparse ones, so does the loaded model. */
typedef struct rst_model_morph_target {
    const rst_vec3 *positions, *normals, *tangents;
    rst_model_sparse sparse_positions, sparse_normals, sparse_tangents;
} rst_model_morph_target;

enum {
    RST_MAX_SPLAT_DEGREE = 4
};

/* Makes a part's points the centres of 3D Gaussians; each array has an entry for each vertex.
 * Splats have their light in their colours, and take no material. */
typedef struct rst_model_splats {
    const rst_vec3 *scales;    /* standard deviations along a splat's own axes */
    const rst_vec4 *rotations; /* quaternions; they are normalised before use */
    /* sRGB, as splats are blended in that encoding, and not limited to 0..1; w is the opacity. */
    const rst_vec4 *colors;
    /* The colour that depends on the view: (degree + 1)^2 - 1 coefficients of real spherical
     * harmonics for each splat, from degree 1 up. Not read at degree 0. */
    const rst_vec3 *harmonics;
    int32_t degree;   /* 0..RST_MAX_SPLAT_DEGREE */
    bool antialiased; /* trained so that a splat fades as it shrinks below a pixel */
} rst_model_splats;

/* Primitives of one kind and material. All arrays but `positions` are optional.
 * In a loaded model no part is empty, every vertex is used and every position is finite. */
typedef struct rst_model_part {
    rst_model_topology topology;
    size_t vertex_count;
    const rst_vec3 *positions;
    const rst_vec3 *normals;  /* as the file has them: not always of unit length, and maybe zero */
    const rst_vec4 *tangents; /* w is the sign of the bitangent */
    const rst_vec2 *uvs[2];
    const rst_vec4 *colors; /* linear; they multiply the base colour */

    size_t index_count;
    const uint32_t *indices; /* NULL: the vertices in their order */

    size_t influences;      /* entries of `joints` and `weights` for each vertex */
    const uint16_t *joints; /* places in the skin's list of joints */
    const float *weights;

    size_t target_count;
    const rst_model_morph_target *targets;

    const rst_model_material *material; /* NULL: rst_model_default_material */
    /* Optional: one for each of the model's variants; a NULL entry keeps `material`. */
    const rst_model_material *const *variant_materials;

    const rst_model_splats *splats; /* optional, for points without indices */
    bool flat_shaded;               /* as rst_model.flat_shaded, for this part alone */
} rst_model_part;

typedef struct rst_model_mesh {
    const char *name;
    size_t part_count;
    const rst_model_part *parts;
    size_t weight_count; /* of the morph targets; those not given are 0 */
    const float *weights;
    double origin[3]; /* what the positions are relative to, so that far ones stay exact */
} rst_model_mesh;

/* Cameras and lights. Both look along their node's -Z, with +Y up. */

typedef struct rst_model_camera {
    const char *name;
    bool orthographic;
    float fov_y;                   /* perspective: radians */
    float aspect;                  /* perspective: width over height; 0 for the picture's */
    float half_width, half_height; /* orthographic */
    float z_near, z_far;           /* a z_far of 0 is infinite */
} rst_model_camera;

typedef enum rst_model_light_kind {
    RST_MODEL_LIGHT_DIRECTIONAL,
    RST_MODEL_LIGHT_POINT,
    RST_MODEL_LIGHT_SPOT,
} rst_model_light_kind;

typedef struct rst_model_light {
    const char *name;
    rst_model_light_kind kind;
    rst_vec3 color;                 /* linear */
    float intensity;                /* lux if directional, else candela */
    float range;                    /* 0 is infinite */
    float inner_angle, outer_angle; /* of a spot: radians from its axis */
} rst_model_light;

/* Nodes, skins and animations */

typedef struct rst_model_node rst_model_node;

typedef struct rst_model_skin {
    const char *name;
    size_t joint_count;
    const rst_model_node *const *joints;
    const rst_mat4 *inverse_binds; /* one for each joint; NULL for identities */
} rst_model_skin;

/* A point is scaled, rotated, mapped by `matrix` and translated, in that order, then goes through
 * the parent. Start from RST_MODEL_NODE_DEFAULT. */
struct rst_model_node {
    rst_vec4 rotation; /* a quaternion; it is normalised before use */
    rst_vec3 scale;
    const rst_mat4 *matrix; /* optional; affine */
    double translation[3];
    const char *name;
    const rst_model_node *parent;
    const rst_model_mesh *mesh;
    const rst_model_skin *skin;
    const rst_model_camera *camera;
    const rst_model_light *light;
    size_t weight_count; /* if not 0, these replace the mesh's morph weights */
    const float *weights;
    size_t copy_count; /* if not 0, the mesh is drawn once for each, under this node's transform */
    const rst_mat4 *copies;
    bool hidden; /* its mesh and light, and those below it, are left out of a pose */
};

/* An initialiser for a node that moves nothing. */
/* clang-format off */
#define RST_MODEL_NODE_DEFAULT {{0, 0, 0, 1}, {1, 1, 1}}
/* clang-format on */

typedef enum rst_model_property {
    RST_MODEL_TRANSLATION,
    RST_MODEL_ROTATION,
    RST_MODEL_SCALE,
    RST_MODEL_WEIGHTS,
} rst_model_property;

typedef enum rst_model_interpolation {
    RST_MODEL_LINEAR,
    RST_MODEL_STEP,
    RST_MODEL_CUBIC, /* each key holds three values: in-tangent, value and out-tangent */
} rst_model_interpolation;

typedef struct rst_model_channel {
    const rst_model_node *node;
    rst_model_property property;
    rst_model_interpolation interpolation;
    size_t key_count;   /* at least 1 */
    size_t width;       /* floats in a value: 3, 4 for a rotation, or the number of weights */
    const float *times; /* seconds, rising */
    const float *values;
} rst_model_channel;

typedef enum rst_model_pointer_kind {
    RST_POINTER_VISIBILITY, /* of a node: one value, which is 0 while it is hidden */
    RST_POINTER_MATERIAL,
    RST_POINTER_UV_TRANSFORM, /* of one of a material's maps */
    RST_POINTER_CAMERA,
    RST_POINTER_LIGHT,
} rst_model_pointer_kind;

/* Animates something other than a node's transform and weights, as KHR_animation_pointer does. */
typedef struct rst_model_pointer {
    rst_model_channel keys; /* without a node or property; 1 to 4 floats wide */
    rst_model_pointer_kind kind;
    size_t index;  /* of the node, material, camera or light */
    size_t offset; /* in bytes, of the floats that it sets: in that struct, or `uv_transform` */
    rst_model_map_kind map;
    float uv_transform[5]; /* the map's at rest: offset in u and v, rotation, scale in u and v */
} rst_model_pointer;

typedef struct rst_model_animation {
    const char *name;
    float duration; /* the time of the last key */
    size_t channel_count;
    const rst_model_channel *channels;
    size_t pointer_count;
    const rst_model_pointer *pointers;
} rst_model_animation;

typedef struct rst_model_scene {
    const char *name;
    size_t root_count;
    const rst_model_node *const *roots; /* these and all below them are in the scene */
} rst_model_scene;

/* The model */

typedef enum rst_model_up {
    RST_MODEL_Y_UP,
    RST_MODEL_Z_UP,
    RST_MODEL_Y_DOWN, /* as in photogrammetry, and so in splats */
} rst_model_up;

/* Without scenes all nodes are drawn; without nodes each mesh is drawn once, where it is. */
typedef struct rst_model {
    size_t mesh_count, material_count, image_count, node_count, skin_count, animation_count,
        camera_count, light_count, scene_count, variant_count, warning_count;
    const rst_model_mesh *meshes;
    const rst_model_material *materials;
    const rst_model_image *images;
    const rst_model_node *nodes;
    const rst_model_skin *skins;
    const rst_model_animation *animations;
    const rst_model_camera *cameras;
    const rst_model_light *lights;
    const rst_model_scene *scenes;
    const char *const *variants; /* the names of the sets of materials to choose from */
    const char *const *warnings; /* a line each, on what the reader skipped or could not find */

    const rst_model_scene *default_scene; /* NULL: the first */
    const char *format;                   /* only a label, such as "GLB" or "STL" */
    rst_model_up up;                      /* the format's convention */
    double meters_per_unit;               /* 0 if the format does not say */
    /* Poses are relative to this point: add it to get the file's coordinates. A reader sets it for
     * a model that lies far away for its size, and leaves it at zero otherwise. */
    double origin[3];

    struct rst_model_memory *memory; /* NULL in a model that you filled in */

    /* glTF's rule: parts without normals have flat faces, and given normals are always used.
     * Otherwise smooth normals are generated for parts that have none, or wrong ones. */
    bool flat_shaded;
} rst_model;

/* glTF's default: white, fully metallic, fully rough, opaque and single-sided. Static. */
RST_API const rst_model_material *rst_model_default_material(void);

/* What readers give a part whose file has no material: a light grey, double-sided non-metal; or, if
 * `colored`, a white one to go with vertex colours or a texture. */
RST_API rst_model_material rst_model_plain_material(bool colored);

/* Whether a box lies so far from the origin, for its size, that floats would lose its detail. If
 * so, `origin` receives its centre, to serve as a mesh's or a model's origin; otherwise zeros. */
RST_API bool rst_model_far_origin(const double low[3], const double high[3], double origin[3]);

/* Checks a model that you filled in: pointers, counts, enums, indices, joints, and that no node is
 * its own ancestor. Takes time in proportion to the model's size. A loaded model has passed; any
 * other must before it is posed. RST_ERR_ARGUMENT names the first fault; or RST_ERR_MEMORY. */
RST_API rst_result rst_model_validate(rst_context *ctx, const rst_model *model);

/* Releases a model from rst_model_create or a reader, before its context and after its poses. */
RST_API void rst_model_destroy(rst_model *model);

/* For readers: an empty model that owns what rst_model_alloc returns. RST_ERR_MEMORY. */
RST_API rst_result rst_model_create(rst_context *ctx, rst_model **out);

/* count * size uninitialised bytes, aligned to 16, that live as long as the model; NULL on overflow
 * or failure, with no message. One thread at a time. */
RST_API void *rst_model_alloc(rst_model *model, size_t count, size_t size);

/* Hands the model memory from rst_alloc on its context. On false (out of memory) it is freed. */
RST_API bool rst_model_adopt(rst_model *model, void *memory);

/* 3, 2 or 1; and the number of triangles, lines or points in a part. */
RST_API size_t rst_model_topology_size(rst_model_topology topology);
RST_API size_t rst_model_part_primitives(const rst_model_part *part);

/* Poses */

/* Takes the place of a node's own transform and of its animation, as a robot's joint does. */
typedef struct rst_node_pose {
    const rst_model_node *node;
    double matrix[16]; /* to the space of its parent; stored like rst_mat4, and affine */
} rst_node_pose;

/* All zeros is the default scene at rest, in its own materials. */
typedef struct rst_pose_desc {
    const rst_model_scene *scene;
    const rst_model_animation *animation;
    float time; /* seconds; before its first key and after its last a channel holds still */
    const char *variant; /* one of the model's variants */
    size_t node_pose_count;
    const rst_node_pose *node_poses; /* of a node that is named twice, the last counts */
} rst_pose_desc;

/* One part, placed. The arrays are the part's own unless it is skinned or morphed; indices, UVs and
 * colours are always the part's. Normals map by the inverse transpose of `world`. */
typedef struct rst_pose_instance {
    const rst_model_node *node; /* NULL in a model without nodes */
    const rst_model_mesh *mesh;
    const rst_model_part *part;
    const rst_model_material *material; /* never NULL */
    size_t object; /* counts placed meshes from 0; the parts of one share a number */
    rst_mat4 world;
    bool mirrored; /* the front is clockwise, as `world` or the skin mirrors the part */
    const rst_vec3 *positions;
    const rst_vec3 *normals;
    const rst_vec4 *tangents;
    /* `material` at this time; NULL if the animation does not change it. */
    const rst_model_material *animated_material;
} rst_pose_instance;

typedef struct rst_pose_camera {
    const rst_model_node *node;     /* node->camera is the lens */
    rst_mat4 world;                 /* from camera space; it may include a scale */
    const rst_model_camera *camera; /* the lens at this time: that one, or an animated copy */
} rst_pose_camera;

typedef struct rst_pose_light {
    const rst_model_node *node; /* node->light is the light */
    rst_vec3 position;
    rst_vec3 direction;           /* in which it shines; of unit length */
    const rst_model_light *light; /* at this time: that one, or an animated copy */
} rst_pose_light;

/* What a scene holds at one moment, in the order of the model's nodes. */
typedef struct rst_pose {
    const rst_model *model;
    size_t instance_count, camera_count, light_count;
    const rst_pose_instance *instances;
    const rst_pose_camera *cameras;
    const rst_pose_light *lights;
} rst_pose;

/* Poses a valid model, which must outlive the pose; `desc` may be NULL. Deforms on all of the
 * context's threads. On failure *out is NULL: RST_ERR_MEMORY, or RST_ERR_ARGUMENT for a time that
 * is not finite or a scene, animation, variant or node that is not the model's. */
RST_API rst_result rst_pose_create(rst_context *ctx, const rst_model *model,
                                   const rst_pose_desc *desc, rst_pose **out);
RST_API void rst_pose_destroy(rst_pose *pose);

/* The tightest box around the finite vertices of all instances, found on all threads of the pose's
 * context. False, with both corners at zero, if there is no such vertex. */
RST_API bool rst_pose_bounds(const rst_pose *pose, rst_vec3 *low, rst_vec3 *high);

RST_END_DECLS

#endif
