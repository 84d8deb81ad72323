/* rastrum-convert-assimp: main.c imports a file, and the others write assimp's scene as glTF. */
#ifndef CONVERTER_ASSIMP_CONVERSION_H
#define CONVERTER_ASSIMP_CONVERSION_H

#include "glb.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>

typedef struct named_node {
    const struct aiNode *node;
    int index; /* in the GLB */
    bool animated;
    cJSON *json;
} named_node;

typedef struct conversion {
    glb out;
    const struct aiScene *scene;
    bool from_blender; /* its colours are linear; other programs write what the screen shows */
    const char *clips; /* the text of a Collada file, for the names that assimp loses */
    size_t node_count;
    named_node *nodes;   /* sorted by name */
    int (*materials)[2]; /* 1 + the GLB's index, without and with vertex colours; 0 until used */
    int *embedded;       /* the same for the scene's textures */
} conversion;

/* collada.c: takes the text over. */
file_bytes mend_collada(file_bytes text);

/* nodes.c */

/* Writes the hierarchy, and fills in `nodes`. */
void add_nodes(conversion *c);

/* The first of that name, or NULL. */
named_node *find_node(const conversion *c, const char *name);
bool names_are_ambiguous(const conversion *c);

/* After the animations: gives the nodes their transforms, meshes and skins. */
void fill_nodes(conversion *c);

/* animations.c */
void add_animations(conversion *c);

/* meshes.c: all of a node's meshes as one. Its joints are their bones, one mesh after another. */
int add_mesh(conversion *c, const struct aiNode *node);

/* materials.c */
int use_material(conversion *c, unsigned index, bool vertex_colors);
bool has_color_texture(const conversion *c, unsigned index);

#endif
