/* The uniforms of the two shaders that stand for OpenGL's fixed functions. */
#ifndef RST_GL_SHADERS_H
#define RST_GL_SHADERS_H

#include "gl/state.h"

#include <rastrum/simd/variants.h>

typedef struct gl_shader_light {
    float ambient[3], diffuse[3], specular[3];
    float position[3]; /* or the unit vector towards a directional light */
    float spot_direction[3], spot_exponent, spot_cosine, attenuation[3];
    bool is_local, is_spot, attenuates, has_specular;
} gl_shader_light;

/* Where a texture stage's coordinates go: to the uv set of its number if `count` is 0. */
typedef struct gl_stage_coordinates {
    int first_varying, count;
} gl_stage_coordinates;

typedef struct gl_vertex_stage {
    int unit;
    bool computes;   /* false if the attribute goes to the device as it is */
    GLenum modes[4]; /* of texgen; 0 takes the attribute */
    float planes[4][4];
    bool has_matrix;
    rst_mat4 matrix;
    gl_stage_coordinates out;
} gl_vertex_stage;

/* What changes only with the state. */
typedef struct gl_vertex_program {
    bool needs_eye, needs_normal, normalizes;
    bool lights_vertices, two_side, local_viewer, separate_specular;
    bool fog_from_attribute, sizes_points, rounds_point_size;
    int fog_varying, coverage_varying, point_size_varying; /* -1 for none */
    float point_size, point_limits[2], point_attenuation[3], point_fade_threshold;
    int stage_count, light_count;
    float ambient[3];
    gl_vertex_stage stages[MAX_UNITS]; /* stage i reads attribute ATTRIBUTE_TEXCOORD + i */
    gl_shader_light lights[MAX_LIGHTS];
} gl_vertex_program;

typedef struct gl_vertex_uniforms {
    const gl_vertex_program *program;
    rst_mat4 modelview;
    float normal_matrix[3][3];                      /* rows */
    uint8_t material_attributes[2][MATERIAL_TERMS]; /* 0 takes the value from `materials` */
    float materials[2][MATERIAL_TERMS][4];
} gl_vertex_uniforms;

/* What the four numbers of ATTRIBUTE_COVERAGE are. Lengths are in pixels, and times w. */
typedef enum gl_coverage {
    COVERAGE_NONE,
    COVERAGE_LINE,    /* the distances inward from the rectangle's two sides and two ends */
    COVERAGE_POINT,   /* x and y from the centre, and the radius */
    COVERAGE_POLYGON, /* the number of the polygon's first edge */
} gl_coverage;

/* An edge of a smooth polygon, which lies to its left. Level edges are left out. */
typedef struct gl_edge {
    float from[2], to_y, dx_dy;
    bool is_last;
} gl_edge;

/* What the values of a pixel rectangle are to its fragments. */
typedef enum gl_rectangle_kind {
    RECTANGLE_NONE,
    RECTANGLE_COLORS,
    RECTANGLE_DEPTHS,
    RECTANGLE_BITS, /* 0 makes no fragment */
} gl_rectangle_kind;

typedef struct gl_rectangle {
    const uint32_t *values; /* without padding; fewer than 2^31 */
    gl_size size;
    float origin[2], zoom[2]; /* the corner, and the size of a value, in the window */
} gl_rectangle;

/* A texture with border texels, as a texture of its own for each mip level. */
typedef struct gl_bordered_levels {
    int count; /* 0 until they are needed */
    rst_texture *textures[MAX_LEVELS];
    int size[3]; /* of the first, without its border */
    int dimensions;
    bool is_cube;
    GLenum wrap[3];
} gl_bordered_levels;

/* The other axes have no border in those textures, and the device wraps them. */
static inline bool gl_has_border_along(const gl_bordered_levels *levels, int axis)
{
    return axis < levels->dimensions && (levels->is_cube || levels->wrap[axis] == GL_CLAMP ||
                                         levels->wrap[axis] == GL_CLAMP_TO_BORDER);
}

static inline int gl_argument_count(const gl_combiner *combiner)
{
    return combiner->function == GL_REPLACE ? 1 : combiner->function == GL_INTERPOLATE ? 3 : 2;
}

/* A combiner's sources: the texture of stage i is GL_TEXTURE0 + i. */
typedef struct gl_pixel_stage {
    gl_texture *object;
    const rst_texture *texture;
    rst_sampler sampler;
    const gl_bordered_levels *bordered; /* if not NULL, in place of `texture` */
    bool is_alpha;                      /* its colour counts as black */
    bool has_alpha;
    gl_stage_coordinates in;
    gl_combiner combiners[2];
    float color[4];
} gl_pixel_stage;

/* All but the program change from draw to draw. */
typedef struct gl_pixel_uniforms {
    const struct gl_pixel_program *program;
    gl_rectangle rectangle;
    const gl_edge *edges;
    int edge_count;
} gl_pixel_uniforms;

typedef struct gl_pixel_program {
    rst_shader shader;
    gl_pixel_uniforms uniforms; /* for draws that bring none */
    int stage_count;
    uint32_t sprite_flags;
    bool adds_secondary_color, stipples;
    rst_fog fog;
    int fog_varying, coverage_varying; /* -1 for none */
    gl_coverage coverage;
    gl_rectangle_kind rectangle;
    gl_pixel_stage stages[MAX_UNITS];
    uint32_t stipple[32];
} gl_pixel_program;

RST_DECLARE_VARIANTS(rst_vertex_fn, gl_vertex_shader);
RST_DECLARE_VARIANTS(rst_shader_fn, gl_pixel_shader);

#endif
