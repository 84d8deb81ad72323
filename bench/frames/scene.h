/* A scene as plain arrays, which every renderer under test draws, and the means to build one. */
#ifndef BENCH_FRAMES_SCENE_H
#define BENCH_FRAMES_SCENE_H

#include <rastrum/rastrum.h>

enum {
    NO_TEXTURE = -1
};

#define SCENE_BACKGROUND 0xff102040u

typedef struct scene_vertex {
    rst_vec3 position;
    rst_vec2 uv;
    uint32_t color; /* 0xAARRGGBB */
} scene_vertex;

typedef struct scene_draw {
    size_t first_vertex, vertex_count;
    size_t first_index, index_count; /* indices count from the draw's first vertex */
    int texture;
} scene_draw;

typedef struct scene_texture {
    int32_t width, height;
    uint8_t *rgba;
} scene_texture;

/* One effect, written for each renderer. The C shader gets the scene's textures as its uniforms, an
 * array of rst_texture pointers, and the normals as three varyings. The GLSL gets them as
 * `uniform sampler2D textures[]` and gl_Normal. */
typedef struct scene_shading {
    const rst_shader *shader;
    const char *vertex_source, *fragment_source;
} scene_shading;

struct ours;
struct scene;

/* Calls of a scene's own, for each renderer. All but `ours_frame` are optional. The "open" ones run
 * after the usual set-up, and the "frame" ones in place of the usual clear and draws. */
typedef struct scene_program {
    void (*ours_open)(const struct ours *renderer);
    void (*ours_frame)(const struct ours *renderer);
    void (*ours_close)(void);
    void (*peer_open)(const struct scene *s, const unsigned *textures);
    void (*peer_frame)(const struct scene *s, const unsigned *textures);
    bool stencil;
    double least_psnr; /* default: as for other scenes */
} scene_program;

typedef enum scene_surface {
    SURFACE_SOLID,   /* depth-tested, without back faces */
    SURFACE_CUTOUT,  /* depth-tested, two-sided, and only where alpha exceeds one half */
    SURFACE_BLENDED, /* two-sided and alpha-blended, without depth */
} scene_surface;

/* Textures repeat, and are multiplied by the vertex colour. */
typedef struct scene {
    int32_t width, height;
    bool antialiased;
    bool point_sampled; /* and without mip levels; otherwise trilinear */
    bool prepared;      /* Rastrum draws prepared meshes on a transient target */
    bool arrays;        /* Rastrum draws vertex arrays, and not a layer chain */
    bool lines;
    scene_surface surface;
    float fog_start, fog_end; /* linear, in the background's colour; none if both are 0 */
    const scene_shading *shading;
    const scene_program *program;

    rst_mat4 camera; /* the vertical field of view is one radian */
    float near_z, far_z;

    size_t vertex_count, index_count, draw_count, texture_count;
    scene_vertex *vertices;
    rst_vec3 *normals;    /* only with `shading` or `program` */
    rst_vec2 *detail_uvs; /* if not NULL, the last texture is multiplied in as a second stage */
    uint32_t *indices;
    scene_draw *draws;
    scene_texture *textures;

    uint32_t seed;
} scene;

/* An empty scene of 1920x1080. */
scene scene_start(void);
void scene_free(scene *s);

rst_mat4 scene_projection(const scene *s);
size_t scene_primitives(const scene *s);

/* From 0 up to 1; the same sequence in every scene. */
float scene_random(scene *s);

/* Channels from 0 to 1, rounded down. */
uint32_t scene_color(float red, float green, float blue, float alpha);

/* The yaw turns right from -z, and the pitch up; both in radians. */
void scene_look(scene *s, rst_vec3 eye, float yaw, float pitch, float near_z, float far_z);

/* Returns the texels to fill in. */
uint8_t *scene_add_texture(scene *s, int32_t width, int32_t height);

/* A noisy checker of a random hue. `alpha` is optional, and takes coordinates from -1 to 1. */
void scene_add_checker(scene *s, int32_t size, float (*alpha)(float x, float y));

/* The rest add to the latest draw. */
void scene_add_draw(scene *s, int texture);
void scene_add_vertex(scene *s, scene_vertex vertex);
void scene_add_index(scene *s, uint32_t index);

/* Joins the next (columns + 1) * (rows + 1) vertices, row by row, with triangles or lines. */
void scene_add_grid(scene *s, int columns, int rows);

/* The texture repeats that many times along each side. */
void scene_add_quad(scene *s, rst_vec3 corner, rst_vec3 across, rst_vec3 up, float repeat,
                    uint32_t color);
void scene_add_box(scene *s, rst_vec3 corner, rst_vec3 size, float repeat);

#endif
