/* Pixel shaders: C functions over batches of fragments, in place of the texture stages, specular
 * and fog. The alpha test, depth test and blending still follow. */
#ifndef RASTRUM_SHADER_H
#define RASTRUM_SHADER_H

#include <rastrum/texture.h>

RST_BEGIN_DECLS

#define RST_MAX_VARYINGS 32   /* floats per vertex */
#define RST_MAX_FRAGMENTS 256 /* in a batch */
#define RST_EXTRA_OUTPUTS 4   /* unless the target asks for another number */
#define RST_MAX_EXTRA_OUTPUTS 16

/* Each pointer is an array of `count` values, aligned to 64 bytes. Inputs are perspective-correct,
 * and NULL unless the shader asked for them. They are taken at the pixel centre or, if the triangle
 * misses that, at a sample that it covers. */
typedef struct rst_fragments {
    size_t count; /* a multiple of 16, up to RST_MAX_FRAGMENTS; the last fragment may repeat */
    const void *uniforms; /* from the draw or its state */
    rst_isa isa;

    const float *x, *y;  /* the pixel's column and row */
    const float *rhw;    /* 1 / distance along the view axis; 1 in orthographic views */
    const float *facing; /* 1 where the triangle looks counter-clockwise, else -1 */
    const float *diffuse[4], *specular[4]; /* red, green, blue, alpha in 0..1 */
    rst_coords uv[2];
    const float *varying[RST_MAX_VARYINGS];
    const float *varying_dx[RST_MAX_VARYINGS], *varying_dy[RST_MAX_VARYINGS];

    /* Write all: red, green, blue, alpha. They are clamped to 0..1 unless the target has floats. */
    float *color[4];
    float *extra[RST_MAX_EXTRA_OUTPUTS]; /* start at 0; NULL past the target's extra outputs */
    uint32_t *discard;                   /* starts at 0; NULL unless the shader discards */
    float *depth; /* starts as Z at the pixel's centre; NULL unless the shader writes depth */

    const uint32_t *id; /* an input: the draw's id */
} rst_fragments;

enum {
    RST_INPUT_POSITION = 1 << 0, /* x, y and rhw */
    RST_INPUT_FACING = 1 << 1,
    RST_INPUT_DIFFUSE = 1 << 2,
    RST_INPUT_SPECULAR = 1 << 3,
    RST_INPUT_UV0 = 1 << 4,
    RST_INPUT_UV1 = 1 << 5,
    RST_INPUT_ID = 1 << 6,
};

/* Called from many threads at once, on fragments in no particular order. A fragment's outputs must
 * depend on its own inputs and the uniforms alone. */
typedef void rst_shader_fn(const rst_fragments *fragments);

typedef struct rst_shader {
    rst_shader_fn *shade;
    rst_shader_fn *variants[RST_ISA_COUNT]; /* optional builds, chosen by the context's set */
    uint32_t inputs;                        /* RST_INPUT_ bits */
    int varyings;                           /* how many it reads; a draw must supply as many */
    uint32_t derivatives;                   /* bit i asks for varying_dx[i] and varying_dy[i] */
    bool discards;
    bool opaque;       /* alpha is 1, whatever it writes, so hidden fragments need no shading */
    bool writes_depth; /* for all of a fragment's samples; hidden fragments are then shaded too */
} rst_shader;

/* Samples a texture for a whole batch, from inside a shader. Each array holds fragments->count
 * values. Results are in 0..1, except from a float texture. Channels whose pointer is NULL are
 * skipped. A NULL texture is white, and a NULL sampler is the default one. Does nothing if
 * coordinates are missing. */
RST_API void rst_sample(const rst_fragments *fragments, const rst_texture *texture,
                        const rst_sampler *sampler, const rst_coords *coords, float *const rgba[4]);

RST_END_DECLS

#endif
