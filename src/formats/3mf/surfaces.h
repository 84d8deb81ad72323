/* What a 3MF triangle looks like. Triangles of one surface can share a part and its material. */
#ifndef RST_FORMATS_3MF_SURFACES_H
#define RST_FORMATS_3MF_SURFACES_H

#include "formats/3mf/3mf.h"

typedef enum mf_surface_kind {
    MF_SURFACE_HIDDEN,
    MF_SURFACE_PLAIN,
    MF_SURFACE_COLORS,
    MF_SURFACE_TEXTURE,   /* `source` is the texture */
    MF_SURFACE_COMPOSITE, /* layers with the same UVs: `source` is their group, `variant` the
                             composite */
    MF_SURFACE_ATLAS, /* any other layers; a triangle needs a square of 2^variant texels a side */
} mf_surface_kind;

/* It has no padding, so its bytes serve as a key. */
typedef struct mf_surface {
    mf_resource *source;
    const mf_display *display;
    uint32_t kind, variant;
} mf_surface;

/* One property over a triangle: a linear colour at each corner, or with a texture u and v in x and
 * y. */
typedef struct mf_layer {
    mf_resource *texture;
    rst_vec4 corners[3];
} mf_layer;

/* The layers of a triangle's properties, which are one unless they are multi-properties. */
typedef struct mf_stack {
    size_t count;
    size_t lowest; /* those under it are wholly covered */
    bool on_material;
    const bool *multiplies;
    mf_layer layers[MF_MAX_LAYERS];
} mf_stack;

/* Looks properties up for one object, and remembers the last group. */
typedef struct mf_resolver {
    mf_file *mf;
    const mf_resource *object;
    uint32_t filament;
    uint32_t group_id;
    mf_resource *group, *layers[MF_MAX_LAYERS], *textures[MF_MAX_LAYERS];
    const mf_resource *display;
} mf_resolver;

/* Gives a triangle's surface, and its colour or UV at each corner unless that is in an atlas. */
rst_result rst_3mf_resolve(mf_resolver *resolver, const mf_properties *properties,
                           mf_surface *surface, mf_stack *stack, rst_vec4 corners[3]);

/* layers.c */

/* Blends a linear RGBA colour for each layer into an opaque one. */
rst_vec4 rst_3mf_blend(const mf_stack *stack, const rst_vec4 colors[MF_MAX_LAYERS]);

/* Adds an image of the layers over the whole range of their common UVs. */
rst_result rst_3mf_add_composite(mf_file *mf, const mf_stack *stack, const rst_model_image **out);

/* Adds an image with a square for each of `count` triangles, whose stacks the caller fills in. */
typedef struct mf_atlas mf_atlas;
rst_result rst_3mf_add_atlas(mf_file *mf, size_t count, uint32_t size_log2, mf_atlas **atlas,
                             const rst_model_image **out);

/* Sets one triangle's layers, and gives the UVs of its corners in the atlas. */
rst_result rst_3mf_fill_atlas(mf_file *mf, mf_atlas *atlas, size_t index, const mf_stack *stack,
                              rst_vec4 corners[3]);

#endif
