/* A material is a chain of layers. Each takes some of a draw's streams, in chain order, and
 * provides something to the layers after it. A draw layer draws with the nearest of each. */
#ifndef RASTRUM_MATERIAL_H
#define RASTRUM_MATERIAL_H

#include <rastrum/transform.h>

RST_BEGIN_DECLS

#define RST_MAX_LAYERS 32
#define RST_MAX_STREAMS 16
#define RST_MAX_LAYER_STREAMS 6
#define RST_MAX_DEPENDENCIES 4
#define RST_MAX_ENVIRONMENT_LIGHTS 8

/* As a stride: all vertices share one element. */
#define RST_CONSTANT SIZE_MAX

/* An array that is borrowed until the view ends. It needs no alignment. */
typedef struct rst_stream {
    const void *data;
    size_t count;  /* elements; a texture or a constant needs none */
    size_t stride; /* bytes from one element to the next; default: no padding */
} rst_stream;

/* The built-in layers, with the streams that they take. Colours are uint32_t 0xAARRGGBB. */
enum {
    RST_LAYER_COORDS = 1,     /* x, y, z floats */
    RST_LAYER_INDEX_COORDS,   /* a table of points and one of codes, both from rst_view_transform;
                                 an index into them for each vertex */
    RST_LAYER_COLORS,         /* a colour; without one, white */
    RST_LAYER_SPECULAR,       /* a colour; without one, opaque black */
    RST_LAYER_UV,             /* u, v floats */
    RST_LAYER_INDEXED_UV,     /* an index into the nearest RST_LAYER_UV_TABLE or uv layer */
    RST_LAYER_UV_TABLE,       /* a table of u, v floats, of any length */
    RST_LAYER_TEXTURE,        /* an rst_texture as the stream's data, or NULL for none */
    RST_LAYER_VARYINGS,       /* `size` floats for the shader */
    RST_LAYER_NORMALS,        /* x, y, z floats; provides four varyings: their product with the
                                 object matrix, without translation and not normalised */
    RST_LAYER_ENVIRONMENT,    /* normals; a table of rst_environment_light; an rst_surface for each
                                 vertex. Provides the nearest colours, lit */
    RST_LAYER_DATA,           /* a table of `size`-byte elements, for layers that depend on it */
    RST_LAYER_STATES,         /* none; changes the state for the rest of the chain */
    RST_LAYER_SORT,           /* none; later draw layers are sorted by depth (see rst_view_draw) */
    RST_LAYER_DRAW,           /* none; draws with stage 0, or with the shader */
    RST_LAYER_DRAW_TWO_STAGE, /* none; draws with all stages */
    RST_LAYER_POINT_SIZES,    /* a float, in place of the state's point_size */
    RST_LAYER_FIRST_CUSTOM = 0x8000, /* types from here up are for factories */
};

/* With n the normal, d the direction to the light and c = d.n, a light adds diffuse * color * c
 * where c is positive. Lights, normals and vertices meet in world space; an exact view keeps the
 * original's mixture of spaces. */
typedef enum rst_environment_kind {
    RST_ENVIRONMENT_DIFFUSE,
    RST_ENVIRONMENT_AMBIENT,  /* also adds ambient * color */
    RST_ENVIRONMENT_SPECULAR, /* also adds specular * s^shininess; s is the mirrored d along the
                                 view */
} rst_environment_kind;

typedef struct rst_environment_light {
    rst_vec3 position;
    rst_environment_kind kind;
    rst_vec3 color;
} rst_environment_light;

typedef struct rst_surface {
    rst_vec3 diffuse;
    float ambient;
    rst_vec3 specular; /* all zeros: as diffuse */
    float shininess;   /* 0: no highlight */
} rst_surface;

enum {
    RST_CHANGE_SHADE = 1 << 0,
    RST_CHANGE_DEPTH = 1 << 1,
    RST_CHANGE_BLEND = 1 << 2,
    RST_CHANGE_CULL = 1 << 3,
    RST_CHANGE_DEPTH_BIAS = 1 << 4,
};

typedef struct rst_state_change {
    uint32_t fields; /* RST_CHANGE_ bits: which of these apply */
    rst_shade shade;
    rst_depth depth;
    rst_blend blend;
    bool double_sided; /* no culling; otherwise the view's */
    float depth_bias;  /* added to the view's */
} rst_state_change;

typedef struct rst_layer rst_layer;

typedef struct rst_layer_desc {
    uint32_t type; /* RST_LAYER_..., a factory's own, or 0 with `custom` */
    uint32_t id;   /* an optional label that dependencies can ask for */
    int stage;     /* uv and texture layers: 0, or 1 for the second stage or uv set */
    size_t size;   /* varyings: floats. Data: bytes. Indices: 1 (default), 2 or 4 bytes */
    rst_state_change states;
    const rst_layer *custom; /* copied */
    const void *parameter;   /* for factories */
} rst_layer_desc;

/* Writing a layer. */

typedef enum rst_role {
    RST_ROLE_NONE,
    RST_ROLE_POSITIONS, /* x, y, z floats in object space */
    RST_ROLE_COLORS,
    RST_ROLE_SPECULAR,
    RST_ROLE_UV,
    RST_ROLE_VARYINGS, /* a draw layer takes all earlier ones, in chain order */
    RST_ROLE_DATA,
    RST_ROLE_TEXTURE, /* built-in layers only */
    RST_ROLE_POINT_SIZES,

    /* An rst_work_vertex, which a draw layer takes in place of positions. As a dependency,
     * positions serve too, and arrive transformed. It needs what rst_view_transform needs. */
    RST_ROLE_WORK_VERTICES,
} rst_role;

/* Strides are filled in here, and 0 for constants: element i is at data + i * stride. */
typedef struct rst_layer_call {
    void *user;
    const rst_stream *streams;
    const rst_stream *dependencies; /* data is NULL for an optional one that is absent */
    const rst_mat4 *object, *camera;
    bool exact;
    rst_isa isa;
    size_t vertex_count; /* of the whole draw */

    /* For `run`: element i of the output is for vertex vertices[i]. Both arrays are padded to a
     * multiple of 16 elements, and the list's padding repeats its last entry. */
    size_t count;
    const uint32_t *vertices;
    void *output;

    const rst_volume *volume; /* the view's, for rst_work_vertex_update */
} rst_layer_call;

typedef struct rst_layer_stream {
    const char *name;    /* for messages; must outlive the material */
    size_t element_size; /* bytes; 0 ends the list */
    bool table;          /* any number of elements, rather than one for each vertex */
} rst_layer_stream;

/* The nearest earlier layer with this role and, unless it is 0, this id. */
typedef struct rst_dependency {
    rst_role role; /* RST_ROLE_NONE ends the list */
    uint32_t id;
    bool optional;
} rst_dependency;

struct rst_layer {
    const char *name; /* for messages; must outlive the material */
    rst_role provides;
    size_t output_size; /* bytes for each vertex; only varyings and data need it */
    rst_layer_stream streams[RST_MAX_LAYER_STREAMS];
    rst_dependency dependencies[RST_MAX_DEPENDENCIES];

    /* Optional; called first, within rst_view_draw. It may check its input, change the state for
     * the rest of the chain, or set *stop to end the chain. An error cancels the draw. */
    rst_result (*prepare)(rst_context *ctx, const rst_layer_call *call, rst_state *state,
                          bool *stop);

    /* Writes the output. Without it, the layer provides its first stream as it is. */
    void (*run)(const rst_layer_call *call);

    /* `run` has no side effects, and may be called when the view ends, from many threads, for any
     * vertices any number of times. Otherwise it is called once, within rst_view_draw. */
    bool works_on_ranges;

    void (*destroy)(void *user); /* optional; called when the material goes or cannot be made */
    void *user;
};

/* Fills *layer, which starts as zeros, and returns RST_OK; or returns RST_ERR_UNSUPPORTED to leave
 * the type to the next factory. Any other result fails the material. */
typedef struct rst_factory {
    rst_result (*make)(void *user, const rst_layer_desc *desc, rst_layer *layer);
    void *user;
} rst_factory;

typedef struct rst_material_desc {
    rst_layer_desc layers[RST_MAX_LAYERS]; /* up to the first without a type or `custom` */
    const rst_factory *factories;          /* asked last to first, before the built-in layers */
    size_t factory_count;
} rst_material_desc;

typedef struct rst_material rst_material;

/* Numbers the stream slots and resolves the dependencies. A bad chain gives RST_ERR_ARGUMENT and a
 * message that names the layer. On failure *out is NULL. */
RST_API rst_result rst_material_create(rst_context *ctx, const rst_material_desc *desc,
                                       rst_material **out);

/* End the views that drew with it first. */
RST_API void rst_material_destroy(rst_material *material);

/* The first stream slot of the layer at that place in the chain; -1 if it takes none. */
RST_API int rst_material_slot(const rst_material *material, int layer);

RST_END_DECLS

#endif
