/* X3D and VRML, which are one scene graph in two syntaxes. classic.c and xml.c parse a file into a
 * tree whose values stay text, and vrml1.c rewrites VRML 1's state machine as such a graph.
 * scene.c walks it, and has each shape built by appearance.c and geometry.c. */
#ifndef RST_FORMATS_X3D_H
#define RST_FORMATS_X3D_H

#include "formats/faces/faces.h"
#include "formats/read/format.h"

typedef struct x3d_node x3d_node;

/* A value, or one child. A node that is used again is in several fields. */
typedef struct x3d_field {
    const char *name;
    const char *text; /* terminated, and padded as text.h needs; NULL for a child */
    x3d_node *child;
    struct x3d_field *next;
    const float *floats; /* once parsed */
    size_t float_count;
} x3d_field;

typedef struct x3d_file {
    const char *folder; /* as the model names it; "" or ends with a slash */
    x3d_node *root;
    double radians; /* its unit of angle; 0 unless it states one */
    double meters;  /* its unit of length */
} x3d_file;

struct x3d_node {
    const char *type, *name;
    const x3d_file *file;
    x3d_field *fields, *last_field;
    const rst_faces *faces; /* of geometry that another format's reader has filled in */

    /* From ROUTEs: the interpolators of a Transform, by rst_model_property; an interpolator's
     * TimeSensor. */
    x3d_node *drivers[3], *clock;

    /* scene.c's notes. */
    bool measuring, measured;
    uint64_t instances;
    uint32_t height;
    const rst_model_mesh *mesh;
    const rst_model_material *materials[2][2]; /* of an Appearance: by x3d_use's two flags */
};

typedef struct x3d {
    rst_reader *reader;
    size_t shape_count, texture_count; /* parsed, so no fewer than are used */
    rst_model_mesh *meshes;
    rst_model_material *materials;
    rst_buffer channels;
} x3d;

/* tree.c */

rst_result rst_x3d_new_node(x3d *x, const x3d_file *file, const char *type, x3d_node **out);
rst_result rst_x3d_add_child(x3d *x, x3d_node *parent, const char *field, x3d_node *child);

/* Copies the text; commas outside of strings become spaces. */
rst_result rst_x3d_add_value(x3d *x, x3d_node *node, const char *field, const char *text,
                             size_t length);

/* DEF and USE. *out is NULL for a name that is not defined. */
rst_result rst_x3d_define(x3d *x, x3d_node *node, const char *name);
rst_result rst_x3d_find(x3d *x, const x3d_file *file, const char *name, x3d_node **out);
rst_result rst_x3d_route(x3d *x, const x3d_file *file, const char *from, const char *to,
                         const char *to_field);

/* All of these take a NULL node for one without fields. `types` is a list with spaces. */
bool rst_x3d_is(const x3d_node *node, const char *types);
x3d_node *rst_x3d_child(const x3d_node *node, const char *types);
const char *rst_x3d_text(const x3d_node *node, const char *field); /* "" if there is none */
bool rst_x3d_flag(const x3d_node *node, const char *field, bool otherwise);

/* Replaces as many of the values as the field has. Returns whether it has any. */
bool rst_x3d_numbers(const x3d_node *node, const char *field, double *values, size_t count);
double rst_x3d_number(const x3d_node *node, const char *field, double otherwise);

/* In scratch memory. */
rst_result rst_x3d_floats(x3d *x, const x3d_node *node, const char *field, size_t width,
                          rst_float_array *out);
rst_result rst_x3d_indices(x3d *x, const x3d_node *node, const char *field, rst_index_array *out);

/* Moves *at past the next string of a url field, and gives it as a reference from the model's
 * folder; NULL at the end. */
rst_result rst_x3d_next_url(x3d *x, const x3d_node *node, const char **at, const char **out);

/* A UNIT statement. Only angles and lengths matter. */
rst_result rst_x3d_set_unit(x3d *x, x3d_file *file, const char *category, const char *factor);

/* An angle in one of the node's fields, in radians. */
double rst_x3d_radians(const x3d_node *node, double angle);

/* From an axis and such an angle. */
rst_vec4 rst_x3d_quaternion(const x3d_node *node, const double rotation[4]);

/* classic.c, xml.c: add the children of file->root. The text is terminated, and may be changed. */
rst_result rst_x3d_parse_classic(x3d *x, x3d_file *file, char *text, size_t size);
rst_result rst_x3d_parse_xml(x3d *x, x3d_file *file, const char *text, size_t size);

/* vrml1.c: replaces file->root. */
rst_result rst_x3d_upgrade(x3d *x, x3d_file *file);

/* scene.c: fills the model. */
rst_result rst_x3d_build(x3d *x, x3d_node *root);

/* x3d.c: the root of the file that an Inline names; NULL, with a warning, if it is missing. */
rst_result rst_x3d_open_inline(x3d *x, const x3d_node *node, x3d_node **out);

/* appearance.c */

typedef struct x3d_use {
    bool colored; /* the geometry has colours */
    bool lit;     /* it is triangles */
} x3d_use;

rst_result rst_x3d_material(x3d *x, x3d_node *appearance, x3d_use use,
                            const rst_model_material **out);

/* The ImageTexture that colours the surface, or NULL. */
const x3d_node *rst_x3d_texture(const x3d_node *appearance);

/* geometry.c */

/* A part without a material; it has no vertices if the node is not geometry that is read. */
rst_result rst_x3d_part(x3d *x, const x3d_node *geometry, bool textured, rst_model_part *out);

/* solids.c: Box, Cone, Cylinder, Sphere, ElevationGrid and Extrusion. Leaves others alone. */
rst_result rst_x3d_solid(x3d *x, const x3d_node *geometry, rst_faces *out);

#endif
