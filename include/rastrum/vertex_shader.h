/* Vertex shaders: C functions over batches of vertices. Each component is an array of its own, so
 * a plain loop vectorises, and so do the wrappers of <rastrum/simd.h>. */
#ifndef RASTRUM_VERTEX_SHADER_H
#define RASTRUM_VERTEX_SHADER_H

#include <rastrum/device.h>

RST_BEGIN_DECLS

#define RST_MAX_ATTRIBUTES 32
#define RST_MAX_CLIP_PLANES 8 /* a draw's planes and its shader's distances together */
#define RST_MAX_VERTICES 128  /* in a batch */

/* An output that no shader writes is taken from the attribute of its name. That costs next to
 * nothing for colours of type RST_ARGB and for other values of type RST_FLOAT. */
enum {
    RST_ATTRIBUTE_POSITION,
    RST_ATTRIBUTE_DIFFUSE,  /* default: white */
    RST_ATTRIBUTE_SPECULAR, /* default: opaque black */
    RST_ATTRIBUTE_UV0,
    RST_ATTRIBUTE_UV1,

    /* Their components are the varyings, in this order. Texture stages can sample at varyings too:
     * that gives further sets of coordinates, and cube, 3D and projective ones (see rst_stage). */
    RST_ATTRIBUTE_VARYINGS0,
    RST_ATTRIBUTE_VARYINGS1,
    RST_ATTRIBUTE_VARYINGS2,
    RST_ATTRIBUTE_VARYINGS3,

    RST_ATTRIBUTE_POINT_SIZE, /* pixels; default: the state's */
    RST_ATTRIBUTE_EDGE_FLAG,  /* 0 leaves a vertex, and the edge that it starts, out of the point
                                 and line modes of triangles, quads and polygons */
    RST_ATTRIBUTE_NORMAL,     /* this and those after it mean nothing to the pipeline */
    RST_ATTRIBUTE_CUSTOM,
};

/* The arrays hold `count` values, and are aligned to 64 bytes. A shader may use outputs that it has
 * not declared as scratch space. */
typedef struct rst_vertices {
    /* Inputs, which the shader must not change. */
    float attribute[RST_MAX_ATTRIBUTES][4][RST_MAX_VERTICES];
    uint32_t vertex[RST_MAX_VERTICES], instance[RST_MAX_VERTICES]; /* their numbers in the draw */

    /* Outputs. Colours are red, green, blue and alpha, and are clamped to 0..1. */
    float position[4][RST_MAX_VERTICES]; /* x, y, z, w; see rst_space */
    float varying[RST_MAX_VARYINGS][RST_MAX_VERTICES];
    float diffuse[4][RST_MAX_VERTICES], specular[4][RST_MAX_VERTICES];
    float back_diffuse[4][RST_MAX_VERTICES], back_specular[4][RST_MAX_VERTICES];
    float uv[2][2][RST_MAX_VERTICES];
    float point_size[RST_MAX_VERTICES];
    float clip_distance[RST_MAX_CLIP_PLANES][RST_MAX_VERTICES]; /* what is negative is cut away */

    size_t count; /* a multiple of 16; the last vertex may repeat */
    const void *uniforms;
    int varyings; /* how many will be read, which in a depth-only draw is none */
    rst_isa isa;
} rst_vertices;

enum {
    RST_WRITES_POSITION = 1 << 0,
    RST_WRITES_DIFFUSE = 1 << 1,
    RST_WRITES_SPECULAR = 1 << 2,
    RST_WRITES_POINT_SIZE = 1 << 3,
    RST_WRITES_BACK_COLORS = 1 << 4, /* for those of the two that it writes */
    RST_WRITES_UV0 = 1 << 5,
    RST_WRITES_UV1 = 1 << 6,
};

/* Called from many threads at once, on any vertices any number of times. A vertex's outputs must
 * depend on its own inputs and the uniforms alone. */
typedef void rst_vertex_fn(rst_vertices *vertices);

typedef struct rst_vertex_shader {
    rst_vertex_fn *shade;
    rst_vertex_fn *variants[RST_ISA_COUNT]; /* optional builds, chosen by the context's set */
    uint32_t inputs;                        /* bit i asks for attribute i; a draw must supply it */
    uint32_t outputs;                       /* RST_WRITES_ bits */
    int varyings, clip_distances;           /* how many it writes */
} rst_vertex_shader;

RST_END_DECLS

#endif
