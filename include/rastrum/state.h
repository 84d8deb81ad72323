/* The state that a draw's pixels pass through, in this order: stage 0, stage 1, specular, fog,
 * alpha test, depth test, blend. Colours are words 0xAARRGGBB. Arithmetic is on bytes: a product is
 * (a * b + 127) / 255, one half is 128, and every result is clamped. */
#ifndef RASTRUM_STATE_H
#define RASTRUM_STATE_H

#include <rastrum/shader.h>

RST_BEGIN_DECLS

#define RST_MAX_POINT_SIZE 1024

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

typedef struct rst_stage {
    const rst_texture *texture;
    rst_stage_mode mode;
    rst_sampler sampler;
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

/* How a fragment's value must compare with the stored depth or the alpha reference. */
typedef enum rst_compare {
    RST_COMPARE_DEFAULT, /* depth: LESS_EQUAL. Alpha: GREATER, or no test if the reference is 0 */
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
} rst_factor;

/* S is the fragment and D the stored pixel. But for the first, all four channels blend alike. */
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
} rst_blend;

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
    rst_stage stages[2];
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
} rst_state;

/* The state that the original device starts in, as exact views do: clockwise triangles are drawn,
 * the blend is RST_BLEND_ALPHA, alpha must exceed 16, textures clamp and take the nearest mip
 * level, stage 1 replaces, and the fog colour and texture factor are white. */
RST_API rst_state rst_state_classic(void);

RST_END_DECLS

#endif
