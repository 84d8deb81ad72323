/* The state that a draw's pixels pass through, in this order: texture stages, specular, fog,
 * alpha to coverage, alpha test, stencil test, depth test, blend. Colours are words 0xAARRGGBB.
 * Arithmetic is on bytes: a product is (a * b + 127) / 255, one half is 128, and every result is
 * clamped. Float targets blend in floats, without clamping. */
#ifndef RASTRUM_STATE_H
#define RASTRUM_STATE_H

#include <rastrum/shader.h>

RST_BEGIN_DECLS

#define RST_MAX_POINT_SIZE 1024 /* and line width */
#define RST_MAX_STAGES 4

/* Pixels; right and bottom are excluded. */
typedef struct rst_rect {
    int32_t left, top, right, bottom;
} rst_rect;

/* T is the texel, C the result so far (at first the diffuse colour), F the texture factor. */
typedef enum rst_stage_mode {
    /*                             rgb                     alpha */
    RST_STAGE_MODULATE,     /* T*C                     the same */
    RST_STAGE_MODULATE_2X,  /* 2*(T*C)                 the same */
    RST_STAGE_MODULATE_4X,  /* 4*(T*C)                 the same */
    RST_STAGE_REPLACE,      /* T                       T */
    RST_STAGE_DECAL,        /* T*Ta + C*(1-Ta)         C */
    RST_STAGE_ADD,          /* T+C                     the same */
    RST_STAGE_ADD_SIGNED,   /* T+C-0.5                 the same */
    RST_STAGE_SUBTRACT,     /* T-C                     T */
    RST_STAGE_ALPHA_SIGNED, /* C                       1-T + C - 0.5 */
    RST_STAGE_ADD_FACTOR,   /* T+C                     T*F + F*(1-F) */
    RST_STAGE_MIX_FACTOR,   /* T*F + C*(1-F)           T */
    RST_STAGE_DISABLE,      /* ends the stages, as a stage without a texture does */
} rst_stage_mode;

/* A stage's alpha, where it should differ from what the mode says. */
typedef enum rst_stage_alpha {
    RST_STAGE_ALPHA_BY_MODE,
    RST_STAGE_ALPHA_KEEP,     /* C */
    RST_STAGE_ALPHA_MODULATE, /* T*C */
    RST_STAGE_ALPHA_REPLACE,  /* T */
} rst_stage_alpha;

typedef struct rst_stage {
    const rst_texture *texture;
    rst_stage_mode mode;
    rst_sampler sampler;

    /* Stages 0 and 2 sample at the first uv set, and 1 and 3 at the second. With a count of 2 to 4,
     * a stage takes u, v, w and q (see rst_coords) from that many varyings instead. */
    uint16_t first_varying, varying_count;
    rst_stage_alpha alpha;
} rst_stage;

/* Which triangles are dropped, by their winding as seen on the screen. */
typedef enum rst_cull {
    RST_CULL_CLOCKWISE,
    RST_CULL_COUNTERCLOCKWISE,
    RST_CULL_NONE,
} rst_cull;

typedef enum rst_fill {
    RST_FILL_SOLID,
    RST_FILL_WIREFRAME, /* the three edges of each triangle that is not culled, as lines */
} rst_fill;

typedef enum rst_shade {
    RST_SHADE_GOURAUD,
    RST_SHADE_FLAT,     /* the colours of the first vertex */
    RST_SHADE_SPECULAR, /* Gouraud, with the specular colour added after the stages */
} rst_shade;

typedef enum rst_depth {
    RST_DEPTH_TEST_AND_WRITE,
    RST_DEPTH_TEST_ONLY,
    RST_DEPTH_OFF,
} rst_depth;

/* How a fragment's value must compare with the stored depth or the alpha reference, or the
 * stencil reference with the stored stencil. */
typedef enum rst_compare {
    RST_COMPARE_DEFAULT, /* depth: LESS_EQUAL. Stencil: ALWAYS. Alpha: GREATER, or no test if the
                          * reference is 0 */
    RST_COMPARE_NEVER,
    RST_COMPARE_LESS,
    RST_COMPARE_EQUAL,
    RST_COMPARE_LESS_EQUAL,
    RST_COMPARE_GREATER,
    RST_COMPARE_NOT_EQUAL,
    RST_COMPARE_GREATER_EQUAL,
    RST_COMPARE_ALWAYS,
} rst_compare;

typedef enum rst_factor {
    RST_FACTOR_ONE,
    RST_FACTOR_ZERO,
    RST_FACTOR_SOURCE_ALPHA,
    RST_FACTOR_INVERSE_SOURCE_ALPHA,
    RST_FACTOR_DESTINATION_ALPHA,
    RST_FACTOR_INVERSE_DESTINATION_ALPHA,
    RST_FACTOR_SOURCE_COLOR,
    RST_FACTOR_DESTINATION_COLOR,
    RST_FACTOR_INVERSE_SOURCE_COLOR,
    RST_FACTOR_INVERSE_DESTINATION_COLOR,
    RST_FACTOR_CONSTANT_COLOR, /* the state's blend_color */
    RST_FACTOR_INVERSE_CONSTANT_COLOR,
    RST_FACTOR_CONSTANT_ALPHA,
    RST_FACTOR_INVERSE_CONSTANT_ALPHA,
    RST_FACTOR_ALPHA_SATURATE, /* min(Sa, 1-Da), and 1 for alpha itself */
} rst_factor;

/* Of S and D, each times its factor. */
typedef enum rst_equation {
    RST_EQUATION_ADD,
    RST_EQUATION_SUBTRACT,         /* S - D */
    RST_EQUATION_REVERSE_SUBTRACT, /* D - S */
    RST_EQUATION_MIN,              /* this and the next ignore the factors */
    RST_EQUATION_MAX,
} rst_equation;

typedef struct rst_blend_function {
    rst_factor source, destination;
    rst_equation equation;
} rst_blend_function;

/* S is the fragment and D the stored pixel. Except with RST_BLEND_OVER and RST_BLEND_FUNCTIONS,
 * all four channels blend alike. */
typedef enum rst_blend {
    RST_BLEND_OVER,  /* S*Sa + D*(1-Sa), and alpha Sa + Da*(1-Sa): what is opaque stays so */
    RST_BLEND_ALPHA, /* S*Sa + D*(1-Sa) */
    RST_BLEND_OFF,   /* S */
    RST_BLEND_PREMULTIPLIED, /* S + D*(1-Sa) */
    RST_BLEND_ADD,           /* S*Sa + D */
    RST_BLEND_DARKEN,        /* D*(1-Sa) */
    RST_BLEND_MULTIPLY,      /* S*D */
    RST_BLEND_MULTIPLY_2X,   /* S*D + D*S */
    RST_BLEND_FACTORS,       /* S*source_factor + D*destination_factor */
    RST_BLEND_FUNCTIONS,     /* color_function for red, green and blue, and alpha_function */
} rst_blend;

/* Bitwise operations in place of blending, in OpenGL's order. */
typedef enum rst_logic_op {
    RST_LOGIC_OFF,
    RST_LOGIC_CLEAR,         /* 0 */
    RST_LOGIC_AND,           /* S & D */
    RST_LOGIC_AND_REVERSE,   /* S & ~D */
    RST_LOGIC_COPY,          /* S */
    RST_LOGIC_AND_INVERTED,  /* ~S & D */
    RST_LOGIC_KEEP,          /* D */
    RST_LOGIC_XOR,           /* S ^ D */
    RST_LOGIC_OR,            /* S | D */
    RST_LOGIC_NOR,           /* ~(S | D) */
    RST_LOGIC_EQUIVALENT,    /* ~(S ^ D) */
    RST_LOGIC_INVERT,        /* ~D */
    RST_LOGIC_OR_REVERSE,    /* S | ~D */
    RST_LOGIC_COPY_INVERTED, /* ~S */
    RST_LOGIC_OR_INVERTED,   /* ~S | D */
    RST_LOGIC_NAND,          /* ~(S & D) */
    RST_LOGIC_SET,           /* all ones */
} rst_logic_op;

/* The colour mask: what a draw leaves as it is. */
enum {
    RST_KEEP_RED = 1 << 0,
    RST_KEEP_GREEN = 1 << 1,
    RST_KEEP_BLUE = 1 << 2,
    RST_KEEP_ALPHA = 1 << 3,
    RST_KEEP_COLOR = 15,
    RST_KEEP_PLANES = 1 << 4,   /* all but depth and stencil; see rst_plane */
    RST_KEEP_SAMPLE_0 = 1 << 5, /* the sample mask: shift it left for each further sample */
    RST_KEEP_SAMPLES = 15 << 5,
};

typedef enum rst_stencil_op {
    RST_STENCIL_KEEP,
    RST_STENCIL_ZERO,
    RST_STENCIL_REPLACE,   /* with the reference */
    RST_STENCIL_INCREMENT, /* up to 255 */
    RST_STENCIL_DECREMENT, /* down to 0 */
    RST_STENCIL_INVERT,
    RST_STENCIL_INCREMENT_WRAP,
    RST_STENCIL_DECREMENT_WRAP,
} rst_stencil_op;

/* The test and update of a sample's eight stencil bits. All zeros does nothing. */
typedef struct rst_stencil {
    rst_compare compare;
    rst_stencil_op on_fail, on_depth_fail, on_pass;
    uint16_t reference;   /* 0..255 */
    uint8_t ignored_bits; /* by the comparison */
    uint8_t kept_bits;    /* by the operations */
} rst_stencil;

/* Added to Z: slope * max(|dZ/dx|, |dZ/dy|) + ulps * 2^-23 * Z + constant. With reversed Z, where
 * greater is nearer, negative values push a surface away. */
typedef struct rst_depth_offset {
    float slope, ulps, constant;
} rst_depth_offset;

enum {
    /* Front faces look clockwise, and not counter-clockwise. Lines and points are always front
     * faces. This matters to back_face_offset and to the stencil test, not to culling. */
    RST_STATE_CLOCKWISE_FRONT = 1 << 0,
    RST_STATE_TWO_SIDED_STENCIL = 1 << 1, /* back faces use back_stencil */

    /* A fragment keeps a fraction of its samples that equals its alpha, dithered over 4 x 4 pixels.
     * With one sample that is a dithered alpha test. */
    RST_STATE_ALPHA_TO_COVERAGE = 1 << 2,
    RST_STATE_ALPHA_TO_ONE = 1 << 3, /* after that and the alpha test, alpha becomes 1 */

    /* Order-independent transparency. Such draws wait until all others of the pass are done. Then
     * each sample blends the fragments that pass its depth test from far to near, and equal depths
     * in drawing order. Far is greater Z, unless the depth test passes greater values. They write
     * no depth, and cannot use stencil, count samples or have a shader that writes depth. */
    RST_STATE_SORT_FRAGMENTS = 1 << 4,

    /* Across a point's square, a uv set runs from (0, 0) at the top left to (1, 1). */
    RST_STATE_SPRITE_UV0 = 1 << 5,
    RST_STATE_SPRITE_UV1 = 1 << 6,
    RST_STATE_SPRITE_BOTTOM_UP = 1 << 7, /* from the bottom left instead */

    /* As in OpenGL, a depth offset's ulps are of the triangle's greatest Z, not of each pixel's. */
    RST_STATE_TRIANGLE_ULPS = 1 << 8,

    /* All samples take the coverage and depth of the pixel's centre, so edges are not smoothed. */
    RST_STATE_NO_MULTISAMPLE = 1 << 9,

    /* With four samples, values are taken at the pixel's centre even where the triangle misses it,
     * as on a GPU. They may then lie outside the vertices' range. */
    RST_STATE_SHADE_AT_CENTER = 1 << 10,

    /* `line_width` counts at right angles to a line, so slanted lines are no thinner. */
    RST_STATE_PERPENDICULAR_WIDTH = 1 << 11,
};

/* rgb becomes f*rgb + (1-f)*colour, where d = 1 / rhw and f is: */
typedef enum rst_fog_mode {
    RST_FOG_OFF,
    RST_FOG_VERTEX, /* the specular colour's alpha */
    RST_FOG_LINEAR, /* (end - d) / (end - start) */
    RST_FOG_EXP,    /* exp(-density * d) */
    RST_FOG_EXP2,   /* exp(-(density * d)^2) */
} rst_fog_mode;

typedef struct rst_fog {
    rst_fog_mode mode;
    uint32_t color;
    float start, end, density;
} rst_fog;

/* All zeros is the default: counter-clockwise triangles are drawn, depth-tested, Gouraud-shaded and
 * alpha-blended. What a state points to is borrowed until the pass ends. */
typedef struct rst_state {
    rst_stage stages[RST_MAX_STAGES];
    const rst_shader *shader; /* replaces stages, specular and fog */
    const void *uniforms;     /* handed to the shader */
    rst_cull cull;
    rst_fill fill;
    rst_shade shade;
    rst_depth depth;
    rst_compare depth_compare;
    float depth_bias; /* added to Z, in units of 2^-15 */
    rst_compare alpha_compare;
    uint32_t alpha_reference; /* 0..255 */
    rst_blend blend;
    rst_factor source_factor, destination_factor;
    uint32_t texture_factor; /* 0..255 */
    rst_fog fog;
    float point_size; /* the side of a point's square, up to RST_MAX_POINT_SIZE; default 1 pixel */
    rst_rect scissor; /* all zeros: none */

    /* An occlusion query; optional. By the end of the pass, the number of samples that passed all
     * tests has been added to it. */
    uint64_t *passed_samples;
    uint32_t flags;   /* RST_STATE_ bits */
    uint32_t keep;    /* RST_KEEP_ bits */
    float line_width; /* pixels along the shorter axis; default 1 */
    rst_blend_function color_function, alpha_function;
    uint32_t blend_color;
    rst_logic_op logic_op; /* only on targets that blend bytes */
    rst_stencil stencil, back_stencil;
    rst_depth_offset depth_offset;

    /* Added for back faces alone, so that the front one of two coincident faces wins. */
    rst_depth_offset back_face_offset;

    /* Shows lines and points that lie on a surface, whatever its slope. Give the same value to the
     * triangles, and to the lines and points drawn after them. Those then pass the depth test if
     * they are behind by no more than the surface's depth changes over this many pixels. Half the
     * line width or point size, plus 0.5, is enough. */
    float line_tolerance;
} rst_state;

/* The state that the original device starts in, as exact views do: clockwise triangles are drawn,
 * the blend is RST_BLEND_ALPHA, alpha must exceed 16, textures clamp and take the nearest mip
 * level, stage 1 replaces, and the fog colour and texture factor are white. */
RST_API rst_state rst_state_classic(void);

RST_END_DECLS

#endif
