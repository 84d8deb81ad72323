/* OpenGL's fragment stage in general: texture combiners (section 3.8.13), colour sum, fog (3.10),
 * anti-aliasing and polygon stipple. It is built once for each instruction set. */
#include "gl/device/shaders.h"

#include <rastrum/simd.h>
#include <rastrum/simd/math.h>

typedef struct texels {
    _Alignas(64) float rgba[MAX_UNITS][4][RST_MAX_FRAGMENTS];
} texels;

/* RST_LANES fragments. */
typedef struct fragment {
    const texels *texels;
    size_t at;
    vfloat primary[4], color[4];
} fragment;

static void sample(const rst_fragments *f, const gl_pixel_stage *stage, int number, texels *out)
{
    rst_coords coords = f->uv[number % 2];
    if (stage->in.count) {
        const float *value[4] = {NULL}, *dx[4] = {NULL}, *dy[4] = {NULL};
        for (int i = 0; i < stage->in.count; i++) {
            value[i] = f->varying[stage->in.first_varying + i];
            dx[i] = f->varying_dx[stage->in.first_varying + i];
            dy[i] = f->varying_dy[stage->in.first_varying + i];
        }
        coords = (rst_coords){value[0], value[1], dx[0], dx[1],    dy[0], dy[1], NULL,
                              value[2], dx[2],    dy[2], value[3], dx[3], dy[3]};
    }
    float(*rgba)[RST_MAX_FRAGMENTS] = out->rgba[number];
    rst_sample(f, stage->texture, &stage->sampler, &coords,
               (float *[]){rgba[0], rgba[1], rgba[2], rgba[3]});
    if (stage->is_alpha) {
        memset(rgba, 0, 3 * sizeof *rgba);
    }
}

static vfloat argument(const fragment *f, const gl_pixel_stage *stage, const gl_combiner *combiner,
                       int number, int channel)
{
    GLenum source = combiner->sources[number], operand = combiner->operands[number];
    channel = operand == GL_SRC_ALPHA || operand == GL_ONE_MINUS_SRC_ALPHA ? 3 : channel;
    vfloat value = source == GL_PREVIOUS        ? f->color[channel]
                   : source == GL_PRIMARY_COLOR ? f->primary[channel]
                   : source == GL_CONSTANT
                       ? vf_splat(stage->color[channel])
                       : vf_load(f->texels->rgba[source - GL_TEXTURE0][channel] + f->at);
    return operand == GL_SRC_COLOR || operand == GL_SRC_ALPHA ? value : 1.0f - value;
}

/* Table 3.24. */
static vfloat combine(const fragment *f, const gl_pixel_stage *stage, const gl_combiner *combiner,
                      int channel)
{
    vfloat a = argument(f, stage, combiner, 0, channel);
    if (combiner->function == GL_REPLACE) {
        return a;
    }
    vfloat b = argument(f, stage, combiner, 1, channel);
    switch (combiner->function) {
    case GL_MODULATE:
        return a * b;
    case GL_ADD:
        return a + b;
    case GL_ADD_SIGNED:
        return a + b - 0.5f;
    case GL_SUBTRACT:
        return a - b;
    case GL_INTERPOLATE: {
        vfloat weight = argument(f, stage, combiner, 2, channel);
        return a * weight + b * (1.0f - weight);
    }
    default: {
        vfloat sum = vf_splat(0);
        for (int i = 0; i < 3; i++) {
            sum += (argument(f, stage, combiner, 0, i) - 0.5f) *
                   (argument(f, stage, combiner, 1, i) - 0.5f);
        }
        return 4.0f * sum;
    }
    }
}

static void apply_stage(fragment *f, const gl_pixel_stage *stage)
{
    vfloat result[4];
    for (int i = 0; i < 4; i++) {
        bool is_alpha = i == 3 && stage->combiners[0].function != GL_DOT3_RGBA;
        const gl_combiner *combiner = &stage->combiners[is_alpha];
        result[i] = vf_clamp(combine(f, stage, combiner, i) * combiner->scale, 0, 1);
    }
    memcpy(f->color, result, sizeof result);
}

static vfloat fog_factor(const rst_fog *fog, vfloat distance)
{
    const float log2_e = 1.44269504f;
    if (fog->mode == RST_FOG_LINEAR) {
        float length = fog->end == fog->start ? 1 : fog->end - fog->start;
        return vf_clamp((fog->end - distance) / length, 0, 1);
    }
    vfloat exponent = fog->density * distance;
    exponent = fog->mode == RST_FOG_EXP2 ? exponent * exponent : exponent;
    return vf_exp2(vf_clamp(-log2_e * exponent, -40, 0));
}

/* How much of a pixel a slab covers, by a box filter, from the distances to its two sides. */
static vfloat slab_coverage(vfloat a, vfloat b)
{
    return vf_max(vf_clamp(a + 0.5f, 0, 1) + vf_clamp(b + 0.5f, 0, 1) - 1.0f, vf_splat(0));
}

static vfloat coverage(const rst_fragments *f, const gl_pixel_program *program, size_t at)
{
    vfloat c[4];
    for (int i = 0; i < 4; i++) {
        c[i] = vf_load(f->varying[program->coverage_varying + i] + at) * vf_load(f->rhw + at);
    }
    if (program->coverage == COVERAGE_LINE) {
        return slab_coverage(c[0], c[1]) * slab_coverage(c[2], c[3]);
    }
    vfloat distance = vf_sqrt(c[0] * c[0] + c[1] * c[1]);
    return slab_coverage(c[2] - distance, c[2] + distance);
}

void RST_KERNEL(gl_pixel_shader)(const rst_fragments *f)
{
    const gl_pixel_program *program = f->uniforms;
    texels sampled;
    for (int i = 0; i < program->stage_count; i++) {
        sample(f, &program->stages[i], i, &sampled);
    }
    float fog_color[4];
    gl_unpack_color(program->fog.color, fog_color);

    for (size_t at = 0; at < f->count; at += RST_LANES) {
        fragment each = {&sampled, at};
        for (int i = 0; i < 4; i++) {
            each.color[i] = each.primary[i] = vf_load(f->diffuse[i] + at);
        }
        for (int i = 0; i < program->stage_count; i++) {
            apply_stage(&each, &program->stages[i]);
        }
        for (int i = 0; i < 3 && program->adds_secondary_color; i++) {
            each.color[i] = vf_min(each.color[i] + vf_load(f->specular[i] + at), vf_splat(1));
        }
        if (program->fog_varying >= 0) {
            vfloat distance = vf_abs(vf_load(f->varying[program->fog_varying] + at));
            vfloat factor = fog_factor(&program->fog, distance);
            for (int i = 0; i < 3; i++) {
                each.color[i] = factor * each.color[i] + (1.0f - factor) * fog_color[i];
            }
        }
        if (program->coverage) {
            vfloat covered = coverage(f, program, at);
            each.color[3] *= covered;
            vi_store(f->discard + at,
                     vi_select(vf_less(vf_splat(0), covered), vi_splat(0), vi_splat(1)));
        }
        for (int i = 0; i < 4; i++) {
            vf_store(f->color[i] + at, each.color[i]);
        }
    }

    for (size_t i = 0; i < f->count && program->stipples; i++) {
        f->discard[i] = ~program->stipple[(int)f->y[i] & 31] >> ((int)f->x[i] & 31) & 1;
    }
}
