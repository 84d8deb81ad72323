/* A state, compiled into what the kernels need. */
#ifndef RST_RASTER_STATE_H
#define RST_RASTER_STATE_H

#include "texture/texture.h"

#include <rastrum/state.h>

/* When a batch's fragments are shaded. */
typedef enum shading_order {
    SHADE_DEFERRED, /* they replace what is there, so only the visible ones, once per tile */
    SHADE_NEVER,    /* they change depth and stencil alone */
    SHADE_EARLY_Z,  /* at once, after the tests and the depth write */
    SHADE_LATE_Z,   /* at once, before those: they may be discarded, or write their own depth */
    SHADE_SORTED,   /* at the end of the pass, from far to near */
} shading_order;

static inline bool shades_at_once(shading_order order)
{
    return order == SHADE_EARLY_Z || order == SHADE_LATE_Z;
}

/* Which results of a comparison pass. */
enum {
    PASS_LESS = 1,
    PASS_EQUAL = 2,
    PASS_GREATER = 4,
    PASS_ALWAYS = 7
};

/* Every operation is clamp(((s & mask) ^ flip) + step, low, high), in the bits that it may write.
 */
typedef struct stencil_update {
    int32_t mask, flip, step, low, high;
    int32_t written; /* 0 if it changes nothing */
} stencil_update;

/* Every comparison is a range that may wrap: ((s & mask) - first) % 256 < count. */
typedef struct stencil_face {
    int32_t mask, first, count;
    stencil_update on_fail, on_depth_fail, on_pass;
} stencil_face;

/* Features that the plain depth test lacks. */
enum {
    COVER_OFFSETS = 1 << 0,
    COVER_STENCIL = 1 << 1,
    COVER_STENCIL_REJECTS = 1 << 2, /* some sample may fail the comparison */
    COVER_STENCIL_HIDDEN = 1 << 3,  /* samples that fail the depth test may be updated */
    COVER_COUNTS = 1 << 4,
    COVER_TOLERANCE = 1 << 5,
    COVER_CLOCKWISE_FRONT = 1 << 6,
    COVER_TRIANGLE_ULPS = 1 << 7,
    COVER_CENTERED = 1 << 8,

    COVER_EXTENDED = COVER_STENCIL | COVER_COUNTS | COVER_TOLERANCE /* they act on each sample */
};

/* The part of a state that decides which samples a triangle takes. Pairs are front, then back. */
typedef struct coverage_state {
    rst_rect scissor; /* within the pass's area */
    uint32_t depth_passes, depth_writes;
    uint32_t features; /* COVER_ bits; without any, the fields below are zero */
    float line_tolerance;
    uint64_t *passed_samples;
    rst_depth_offset offsets[2];
    stencil_face stencil[2];
} coverage_state;

/* A vertex record: x y z rhw, diffuse specular u v, then u2 v2 and varyings if they are read. X and
 * Y are in subpixels, and not yet snapped. */
enum {
    VERTEX_COLORS = 16,
    VERTEX_UV = 24,
    VERTEX_SECOND_UV = 32
};

typedef struct raster_state {
    coverage_state coverage;
    rst_shader_fn *shade;
    int stage_count;
    uint32_t basic_stages; /* a bit for each that samples bytes at its own uv set */

    /* What is interpolated into an rst_fragments: for the shader, or for the other stages. */
    uint32_t inputs, varying_count, derivatives;
    bool has_second_uv;
    uint32_t varying_offset, vertex_bytes;

    uint32_t alpha_passes;
    rst_blend_function color_function, alpha_function;
    bool may_discard, premultiplies;
    bool writes_color, writes_outputs;
    bool merges;          /* a mask or logic operation needs the old sample, whatever the alpha */
    bool always_replaces; /* all of a sample that it passes, whatever the alpha */
    bool greater_is_nearer;
    shading_order opaque_shading; /* for vertices whose alpha is 255, and no stages */
    rst_state given;
} raster_state;

/* The `uniforms` of the states with which clear.c draws. */
extern const char rst_raster_clear_mark;

static inline bool same_coverage(const coverage_state *a, const coverage_state *b)
{
    return memcmp(a, b, offsetof(coverage_state, passed_samples)) == 0 &&
           (!a->features || memcmp(a, b, sizeof *a) == 0);
}

static inline bool has_specular(const raster_state *state)
{
    return state->given.shade == RST_SHADE_SPECULAR || state->given.fog.mode == RST_FOG_VERTEX;
}

/* How many of the tile's sets of stored planes its stages read; see stage_planes.h. */
static inline int plane_sets(const raster_state *state)
{
    return state->basic_stages & 2 || has_specular(state) ? 2 : 1;
}

/* Whether some stage is not a basic one. */
static inline bool has_other_stages(const raster_state *state)
{
    return state->basic_stages != (1u << state->stage_count) - 1;
}

static inline bool shader_writes_depth(const raster_state *state)
{
    return state->shade && state->given.shader->writes_depth;
}

struct raster_device;

/* RST_ERR_ARGUMENT for a checked state that the target or the pass cannot take. */
rst_result rst_raster_compile(const struct raster_device *raster, const rst_state *state,
                              raster_state *out);

/* For vertices whose diffuse alpha is no less than that. */
shading_order rst_raster_shading_order(const raster_state *state, uint32_t least_alpha);

#endif
