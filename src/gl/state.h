/* A context's state variables, in the groups that glPushAttrib saves (section 6.2). */
#ifndef RST_GL_STATE_H
#define RST_GL_STATE_H

#include "gl/values.h"

#include <rastrum/vertex_shader.h>

enum {
    MAX_UNITS = 4,
    MAX_LIGHTS = 8,
    MAX_CLIP_PLANES = 6,
    MAX_MATRICES = 32,
    MAX_ATTRIB_DEPTH = 16,
    MAX_NAMES = 64,
    MAX_LIST_NESTING = 64,
    MAX_EVAL_ORDER = 30,
    MAX_PIXEL_MAP = 256,
    MAX_LEVELS = 15,
    MAX_3D_SIZE = 2048,
    MAX_CUBE_SIZE = 8192,
    MAX_COLOR_ATTACHMENTS = 8,
    MAX_SAMPLES = 4,
    MAX_LOD_BIAS = 16,
    ACCUM_BITS = 16,
    MAX_POINT_SIZE = 255, /* and line width */
    MAP_COUNT = 9,        /* evaluators of each dimension */
    PIXEL_MAP_COUNT = 10,
};

enum {
    MATERIAL_AMBIENT,
    MATERIAL_DIFFUSE,
    MATERIAL_SPECULAR,
    MATERIAL_EMISSION,
    MATERIAL_SHININESS,
    MATERIAL_TERMS,
};

/* All that may change from one vertex to the next, numbered as the device's attributes. */
enum {
    ATTRIBUTE_POSITION = RST_ATTRIBUTE_POSITION,
    ATTRIBUTE_COLOR = RST_ATTRIBUTE_DIFFUSE,
    ATTRIBUTE_SECONDARY_COLOR = RST_ATTRIBUTE_SPECULAR,
    ATTRIBUTE_TEXCOORD = RST_ATTRIBUTE_UV0,           /* one for each unit */
    ATTRIBUTE_INDEX = ATTRIBUTE_TEXCOORD + MAX_UNITS, /* kept, but never drawn */
    ATTRIBUTE_EDGE_FLAG = RST_ATTRIBUTE_EDGE_FLAG,
    ATTRIBUTE_NORMAL = RST_ATTRIBUTE_NORMAL,
    ATTRIBUTE_FOG,
    ARRAY_COUNT,                      /* those above can come from arrays */
    ATTRIBUTE_MATERIAL = ARRAY_COUNT, /* the front's terms, then the back's */
    ATTRIBUTE_COVERAGE = ATTRIBUTE_MATERIAL + 2 * MATERIAL_TERMS, /* see gl_coverage */
    ATTRIBUTE_COUNT,
};

/* In rising order of precedence. */
enum {
    TARGET_1D,
    TARGET_2D,
    TARGET_3D,
    TARGET_CUBE,
    TARGET_COUNT,
};

typedef struct gl_texture gl_texture;
typedef struct gl_buffer gl_buffer;

/* A vertex after transformation and lighting. */
typedef struct gl_window_vertex {
    float position[4]; /* window x, y and z, and clip w */
    float color[4], secondary_color[4];
    float texcoord[MAX_UNITS][4];
    float fog, point_size;
    float coverage[4];
} gl_window_vertex;

typedef struct gl_raster_position {
    gl_window_vertex vertex;
    float index;
    bool valid;
} gl_raster_position;

typedef struct gl_light_source {
    bool enabled;
    float ambient[4], diffuse[4], specular[4];
    float position[4], spot_direction[3]; /* in eye space */
    float spot_exponent, spot_cutoff, attenuation[3];
} gl_light_source;

typedef struct gl_lighting_state {
    bool enabled, color_material, local_viewer, two_side;
    GLenum shade_model, color_material_face, color_material_mode, color_control;
    float ambient[4], color_indexes[2][3];
    gl_light_source lights[MAX_LIGHTS];
} gl_lighting_state;

typedef struct gl_transform_state {
    GLenum matrix_mode, clip_origin, clip_depth;
    bool normalize, rescale_normal, clips[MAX_CLIP_PLANES];
    rst_vec4 clip_planes[MAX_CLIP_PLANES]; /* in eye space */
} gl_transform_state;

typedef struct gl_viewport_state {
    GLint box[4];
    float depth_range[2];
} gl_viewport_state;

typedef struct gl_fog_state {
    bool enabled, color_sum;
    GLenum mode, source;
    float color[4], density, start, end, index;
} gl_fog_state;

typedef struct gl_point_state {
    bool smooth, sprite, replaces_coords[MAX_UNITS];
    float size, min_size, max_size, fade_threshold, attenuation[3];
} gl_point_state;

typedef struct gl_line_state {
    bool smooth, stipple;
    float width;
    GLint stipple_pattern, stipple_repeat;
} gl_line_state;

typedef struct gl_polygon_state {
    bool cull, smooth, stipple, offset_point, offset_line, offset_fill;
    GLenum cull_face, front_face, modes[2];
    float offset_factor, offset_units;
} gl_polygon_state;

typedef struct gl_multisample_state {
    bool enabled, alpha_to_coverage, alpha_to_one, coverage, invert;
    float value;
} gl_multisample_state;

typedef struct gl_combiner {
    GLenum function, sources[3], operands[3];
    float scale;
} gl_combiner;

typedef struct gl_texgen {
    GLenum mode;
    float object_plane[4], eye_plane[4];
} gl_texgen;

typedef struct gl_texture_unit {
    bool enabled[TARGET_COUNT], generates[4];
    gl_texture *bound[TARGET_COUNT]; /* counted references, never NULL */
    GLenum mode;
    float color[4], lod_bias;
    gl_combiner combiners[2]; /* colour, alpha */
    gl_texgen texgen[4];
} gl_texture_unit;

typedef struct gl_texture_state {
    int active;
    gl_texture_unit units[MAX_UNITS];
} gl_texture_state;

typedef struct gl_scissor_state {
    bool enabled;
    GLint box[4];
} gl_scissor_state;

typedef struct gl_stencil_state {
    bool enabled;
    GLenum function, on_fail, on_depth_fail, on_pass;
    GLint reference, value_mask, write_mask, clear;
} gl_stencil_state;

typedef struct gl_depth_state {
    bool enabled, writes;
    GLenum function;
    float clear;
} gl_depth_state;

typedef struct gl_color_state {
    bool alpha_test, blend, dither, index_logic, color_logic, writes[4];
    GLenum alpha_function, source_rgb, destination_rgb, source_alpha, destination_alpha;
    GLenum equation, logic_op;
    GLenum draw_buffer; /* the surface's; framebuffer objects have their own */
    float alpha_reference, blend_color[4], clear[4], clear_index;
    GLint index_mask;
} gl_color_state;

typedef struct gl_pixel_state {
    bool map_color, map_stencil;
    GLint index_shift, index_offset;
    float scale[5], bias[5]; /* red, green, blue, alpha, depth */
    float zoom[2];
    GLenum read_buffer; /* the surface's */
} gl_pixel_state;

typedef struct gl_eval_state {
    bool auto_normal, map1[MAP_COUNT], map2[MAP_COUNT];
    GLint segments1, segments2[2];
    float domain1[2], domain2[4];
} gl_eval_state;

typedef struct gl_hint_state {
    GLenum perspective, point, line, polygon, fog, compression, mipmap;
} gl_hint_state;

typedef struct gl_state {
    float attributes[ATTRIBUTE_COUNT][4]; /* current values and materials */
    gl_raster_position raster;
    gl_lighting_state lighting;
    gl_transform_state transform;
    gl_viewport_state viewport;
    gl_fog_state fog;
    gl_point_state point;
    gl_line_state line;
    gl_polygon_state polygon;
    uint32_t polygon_stipple[32]; /* bit x of word y */
    gl_multisample_state multisample;
    gl_texture_state texture;
    gl_scissor_state scissor;
    gl_stencil_state stencil;
    gl_depth_state depth;
    gl_color_state color;
    gl_pixel_state pixel;
    gl_eval_state eval;
    gl_hint_state hint;
    float accum_clear[4];
    GLuint list_base;
    bool seamless_cube_maps;
} gl_state;

/* The groups that glPushClientAttrib saves. */

typedef struct gl_pixel_storage {
    GLint swap_bytes, lsb_first, row_length, skip_rows, skip_pixels, alignment;
    GLint image_height, skip_images;
} gl_pixel_storage;

typedef struct gl_array {
    bool enabled;
    GLint size, stride;
    GLenum type;
    const void *pointer; /* an offset, if there is a buffer */
    gl_buffer *buffer;   /* a counted reference */
} gl_array;

typedef struct gl_vertex_arrays {
    gl_array arrays[ARRAY_COUNT];
    gl_buffer *array_buffer, *element_buffer; /* counted references */
    int active_unit;
    GLint locked_first, locked_count;
} gl_vertex_arrays;

typedef struct gl_client_state {
    gl_pixel_storage pack, unpack;
    gl_vertex_arrays vertex;
} gl_client_state;

/* Sets all but the texture bindings to their initial values. */
void gl_reset_state(gl_state *state, gl_client_state *client);

#endif
