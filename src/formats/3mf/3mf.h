/* The stages of reading 3MF:
 *   resources.c   gathers objects and property groups from the XML (xml.c)
 *   slicers.c     applies a slicer's settings: the roles of parts, filaments and plates
 *   painting.c    subdivides the triangles that a slicer's brush has painted
 *   beams.c       tessellates beam lattices
 *   3mf.c         places the objects as nodes, and for each one that it meets
 *   meshes.c      makes a part of each surface, which surfaces.c finds from a triangle's properties
 *   layers.c      blends multi-properties, and bakes those that have textures into images */
#ifndef RST_FORMATS_3MF_H
#define RST_FORMATS_3MF_H

#include "formats/3mf/xml.h"

#define MF_NONE UINT32_MAX

/* Groups that no file has. Without a group, a triangle has the filament of its object. */
#define MF_FILAMENT (UINT32_MAX - 1) /* the first corner holds its number, from 1 */
#define MF_HIDDEN (UINT32_MAX - 2)

enum {
    MF_MAX_LAYERS = 8,
    MF_MAX_COMPOSITES = 8, /* images for the sets of plain colours of one multi-property group */
};

/* A resource is known by its document's entry in the upper half, and its id in the lower. */
typedef uint64_t mf_key;

static inline mf_key mf_key_of(int64_t entry, uint32_t id)
{
    return (uint64_t)entry << 32 | id;
}

/* A build item, or a component of an object. */
typedef struct mf_instance {
    mf_key object;
    double transform[12];
    const char *name;  /* NULL: the object's */
    uint32_t filament; /* 0: the object's, or else the parent's */
    uint32_t plate;    /* from 1; 0 for none */
    bool hidden;
} mf_instance;

/* A group of properties, and the one for each corner. */
typedef struct mf_properties {
    uint32_t group, corners[3];
} mf_properties;

/* A slicer's code for the brush strokes on one triangle, as a range of the object's `paint_text`.
 */
typedef struct mf_paint {
    size_t triangle, start, length;
} mf_paint;

typedef enum mf_cap {
    MF_CAP_SPHERE,
    MF_CAP_HEMISPHERE,
    MF_CAP_BUTT,
} mf_cap;

/* A ball is a beam with one vertex at both ends. */
typedef struct mf_beam {
    uint32_t vertices[2];
    float radii[2];
    mf_cap caps[2];
    mf_properties properties; /* of its two ends */
} mf_beam;

typedef struct mf_lattice {
    rst_buffer beams, balls;
    mf_beam usual;
    float min_length, ball_radius;
    bool balls_everywhere, balls_allowed;
    bool clipped, keeps_inside;
    uint32_t clipping_mesh;
} mf_lattice;

/* How a material looks beside its colour. */
typedef struct mf_display {
    bool specular_workflow;
    float metallic, roughness, transmission, ior;
    rst_vec4 specular;
} mf_display;

typedef enum mf_kind {
    MF_OBJECT,
    MF_COLORS,  /* `values` holds rst_vec4, linear */
    MF_UVS,     /* `values` holds rst_vec2; `link` is the texture */
    MF_LAYERS,  /* `values` holds `layer_count` indices for each multi-property */
    MF_TEXTURE, /* `name` is its path */
    MF_DISPLAY, /* `values` holds mf_display */
} mf_kind;

/* The textures of a multi-property group, blended with one set of plain colours. */
typedef struct mf_composite {
    size_t lowest;
    rst_vec4 colors[MF_MAX_LAYERS];
    const rst_model_image *image; /* once it is made */
} mf_composite;

typedef struct mf_resource {
    mf_key key;
    mf_kind kind;
    struct mf_resource *next; /* in the order of reading */
    const char *name;

    /* A property group's. */
    rst_buffer values;
    uint32_t link, display;
    bool is_material; /* base or composite materials, which colours lie on top of */
    size_t layer_count;
    uint32_t layers[MF_MAX_LAYERS];
    bool multiplies[MF_MAX_LAYERS];
    size_t composite_count;
    mf_composite *composites;

    /* A texture's. */
    rst_model_map map;
    bool clear_outside[2]; /* the tile style "none", for u and v */
    bool tried;

    /* An object's. `properties` is empty while all triangles have the `usual` ones. */
    rst_buffer positions, indices, properties, paints, paint_text, components;
    double origin[3];
    mf_properties usual;
    mf_lattice *lattice;
    uint32_t filament;
    bool hidden;
    const rst_model_mesh *mesh; /* the first that was made of it */
    uint64_t nodes, triangles;  /* with all that it holds; no nodes until it is counted */
    uint32_t depth;
    bool visiting;
} mf_resource;

/* A part's material, until the model's array of them stops moving. */
typedef struct mf_material_use {
    rst_model_part *part;
    size_t material;
} mf_material_use;

typedef struct mf_file {
    rst_reader *reader;
    rst_zip zip;
    int64_t root;
    mf_resource *first, *last;
    rst_buffer items;     /* of mf_instance */
    rst_buffer documents; /* of int64_t entries: those read, and those still to be */
    rst_buffer filaments; /* of linear rst_vec4 */
    rst_buffer plates;    /* of names */
    rst_buffer materials, material_uses;
    size_t max_images;
} mf_file;

/* NULL if there is none of that kind. The second looks in the document of another resource. */
mf_resource *rst_3mf_find(const mf_file *mf, mf_key key);
mf_resource *rst_3mf_find_near(const mf_file *mf, const mf_resource *neighbour, uint32_t id,
                               mf_kind kind);

static inline size_t mf_triangle_count(const mf_resource *object)
{
    return object->indices.size / (3 * sizeof(uint32_t));
}

/* MF_NONE if the text is NULL or no index. */
uint32_t rst_3mf_index(const char *text);

/* #RRGGBB or #RRGGBBAA as a linear colour; light grey, and false, for anything else. */
bool rst_3mf_color(const char *text, rst_vec4 *out);

/* Appends a triangle, and charges for it. */
rst_result rst_3mf_add_triangle(mf_file *mf, mf_resource *object, const uint32_t vertices[3],
                                const mf_properties *properties);

/* Fills object->properties, with the usual ones for each triangle that has none. */
rst_result rst_3mf_list_properties(mf_file *mf, mf_resource *object);

/* Reads the root document, and all that it leads to. */
rst_result rst_3mf_read_resources(mf_file *mf);

rst_result rst_3mf_read_slicer_settings(mf_file *mf);
rst_result rst_3mf_apply_paint(mf_file *mf, mf_resource *object);

/* Takes any element inside an object, and ignores those that are not of a beam lattice. */
rst_result rst_3mf_read_lattice(mf_file *mf, mf_resource *object, const rst_xml_element *element);
rst_result rst_3mf_tessellate_lattice(mf_file *mf, mf_resource *object);

/* The object's mesh in that filament, made on first use; NULL if it has no triangles. */
rst_result rst_3mf_mesh(mf_file *mf, mf_resource *object, uint32_t filament,
                        const rst_model_mesh **out);

/* Call after the last rst_3mf_mesh. */
rst_result rst_3mf_finish_materials(mf_file *mf);

#endif
