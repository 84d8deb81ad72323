/* OpenGL's fragment stage in general: pixel rectangles, texture combiners (section 3.8.13), colour
 * sum, fog (3.10), anti-aliasing and polygon stipple. Each step runs over a whole batch. */
#include "gl/device/pixel_shader.h"

#define FOR_EACH_VECTOR(f) for (size_t at = 0; at < (f)->count; at += RST_LANES)

typedef struct batch {
    gl_values texels[MAX_UNITS][4], rectangle[4];
    const float *primary[4];
    const float *color[4]; /* so far: the primary colour, or the fragments' output */
} batch;

/* The value whose square holds the pixel's centre. */
static vint rectangle_index(const gl_rectangle *r, int axis, vfloat pixel)
{
    const int size = axis ? r->size.height : r->size.width;
    vfloat index = vf_clamp((pixel + 0.5f - r->origin[axis]) / r->zoom[axis], 0, 0x1p30f);
    return vi_min(vi_truncate(index), vi_splat(size - 1));
}

static void read_rectangle(const rst_fragments *f, const gl_pixel_uniforms *uniforms, batch *b)
{
    const gl_rectangle r = uniforms->rectangle;
    const gl_rectangle_kind kind = uniforms->program->rectangle;
    FOR_EACH_VECTOR(f)
    {
        vint index = rectangle_index(&r, 1, vf_load(f->y + at)) * r.size.width +
                     rectangle_index(&r, 0, vf_load(f->x + at));
        vuint values = (vuint)vi_gather(r.values, index, RST_LANES);
        if (kind == RECTANGLE_BITS) {
            vi_store(f->discard + at, (vint)(values ^ 1));
        } else if (kind == RECTANGLE_DEPTHS) {
            vi_store(f->depth + at, (vint)values);
        } else {
            RST_UNROLL
            for (int i = 0; i < 4; i++) {
                vint bytes = (vint)(values >> gl_channel_shift(i) & 255);
                vf_store(b->rectangle[i] + at, vf_from_int(bytes) * (1.0f / 255));
            }
        }
    }
}

static void sample(const rst_fragments *f, const gl_pixel_stage *stage, int number,
                   gl_values rgba[4])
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
    if (stage->bordered) {
        RST_KERNEL(gl_sample_with_border)(f, stage, &coords, rgba);
    } else {
        rst_sample(f, stage->texture, &stage->sampler, &coords,
                   (float *[]){rgba[0], rgba[1], rgba[2], rgba[3]});
    }
    if (stage->is_alpha) {
        memset(rgba, 0, 3 * sizeof *rgba);
    }
}

/* A combiner's argument is bias + factor * values, which also stands for 1 - x and a constant. */
typedef struct argument {
    const float *values;
    float factor, bias;
} argument;

static argument argument_of(const batch *b, const gl_pixel_stage *stage,
                            const gl_combiner *combiner, int number, int channel)
{
    static const gl_values zeros;
    if (number >= gl_argument_count(combiner)) {
        return (argument){zeros};
    }
    GLenum source = combiner->sources[number], operand = combiner->operands[number];
    bool inverts = operand == GL_ONE_MINUS_SRC_COLOR || operand == GL_ONE_MINUS_SRC_ALPHA;
    channel = operand == GL_SRC_ALPHA || operand == GL_ONE_MINUS_SRC_ALPHA ? 3 : channel;
    if (source == GL_CONSTANT) {
        return (argument){zeros, 0, inverts ? 1 - stage->color[channel] : stage->color[channel]};
    }
    const float *values = source == GL_PREVIOUS        ? b->color[channel]
                          : source == GL_PRIMARY_COLOR ? b->primary[channel]
                                                       : b->texels[source - GL_TEXTURE0][channel];
    return (argument){values, inverts ? -1 : 1, inverts ? 1 : 0};
}

RST_INLINE vfloat load(argument a, size_t at)
{
    return a.bias + a.factor * vf_load(a.values + at);
}

/* Table 3.24. */
static void combine(const rst_fragments *f, const batch *b, const gl_pixel_stage *stage,
                    int channel)
{
    const gl_combiner *combiner = &stage->combiners[channel == 3];
    const argument x = argument_of(b, stage, combiner, 0, channel),
                   y = argument_of(b, stage, combiner, 1, channel),
                   z = argument_of(b, stage, combiner, 2, channel);
    const GLenum function = combiner->function;
    const float scale = combiner->scale;
    float *out = f->color[channel];
    FOR_EACH_VECTOR(f)
    {
        vfloat first = load(x, at), second = load(y, at), weight = load(z, at);
        vfloat result = function == GL_MODULATE      ? first * second
                        : function == GL_INTERPOLATE ? first * weight + second * (1.0f - weight)
                        : function == GL_SUBTRACT    ? first - second
                        : function == GL_ADD_SIGNED  ? first + second - 0.5f
                                                     : first + second; /* 0 in GL_REPLACE */
        vf_store(out + at, vf_clamp(result * scale, 0, 1));
    }
}

static void combine_dot(const rst_fragments *f, const batch *b, const gl_pixel_stage *stage,
                        int channels)
{
    const gl_combiner *combiner = &stage->combiners[0];
    argument x[3], y[3];
    for (int i = 0; i < 3; i++) {
        x[i] = argument_of(b, stage, combiner, 0, i);
        y[i] = argument_of(b, stage, combiner, 1, i);
    }
    FOR_EACH_VECTOR(f)
    {
        vfloat sum = vf_splat(0);
        for (int i = 0; i < 3; i++) {
            sum += (load(x[i], at) - 0.5f) * (load(y[i], at) - 0.5f);
        }
        for (int i = 0; i < channels; i++) {
            vf_store(f->color[i] + at, vf_clamp(4.0f * sum * stage->combiners[i == 3].scale, 0, 1));
        }
    }
}

/* It can work in place: a channel reads only itself and alpha, which comes last. */
static void apply_stage(const rst_fragments *f, batch *b, const gl_pixel_stage *stage)
{
    GLenum function = stage->combiners[0].function;
    int dotted = function == GL_DOT3_RGBA ? 4 : function == GL_DOT3_RGB ? 3 : 0;
    if (dotted) {
        combine_dot(f, b, stage, dotted);
    }
    for (int channel = dotted; channel < 4; channel++) {
        combine(f, b, stage, channel);
    }
    memcpy(b->color, f->color, sizeof b->color);
}

static void add_secondary_color(const rst_fragments *f)
{
    for (int i = 0; i < 3; i++) {
        FOR_EACH_VECTOR(f)
        {
            vfloat sum = vf_load(f->color[i] + at) + vf_load(f->specular[i] + at);
            vf_store(f->color[i] + at, vf_min(sum, vf_splat(1)));
        }
    }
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

static void apply_fog(const rst_fragments *f, const gl_pixel_program *program)
{
    const rst_fog fog = program->fog;
    float color[4];
    gl_unpack_color(fog.color, color);
    FOR_EACH_VECTOR(f)
    {
        vfloat factor = fog_factor(&fog, vf_abs(vf_load(f->varying[program->fog_varying] + at)));
        RST_UNROLL
        for (int i = 0; i < 3; i++) {
            vf_store(f->color[i] + at,
                     factor * vf_load(f->color[i] + at) + (1.0f - factor) * color[i]);
        }
    }
}

static void apply_coverage(const rst_fragments *f)
{
    gl_values coverage;
    RST_KERNEL(gl_find_coverage)(f, coverage);
    FOR_EACH_VECTOR(f)
    {
        vfloat covered = vf_load(coverage + at);
        vf_store(f->color[3] + at, vf_load(f->color[3] + at) * covered);
        vi_store(f->discard + at,
                 vi_select(vf_less(vf_splat(0), covered), vi_splat(0), vi_splat(1)));
    }
}

static void apply_stipple(const rst_fragments *f, const uint32_t rows[32])
{
    FOR_EACH_VECTOR(f)
    {
        vint x = vi_truncate(vf_load(f->x + at)) & 31, y = vi_truncate(vf_load(f->y + at)) & 31;
        vuint bits = (vuint)vi_gather(rows, y, RST_LANES) >> (vuint)x;
        vi_store(f->discard + at, vi_load(f->discard + at) | (vint)(~bits & 1));
    }
}

void RST_KERNEL(gl_pixel_shader)(const rst_fragments *f)
{
    const gl_pixel_uniforms *uniforms = f->uniforms;
    const gl_pixel_program *program = uniforms->program;
    batch b;
    if (program->rectangle) {
        read_rectangle(f, uniforms, &b);
    }
    for (int i = 0; i < 4; i++) {
        b.color[i] = b.primary[i] =
            program->rectangle == RECTANGLE_COLORS ? b.rectangle[i] : f->diffuse[i];
    }
    for (int i = 0; i < program->stage_count; i++) {
        sample(f, &program->stages[i], i, b.texels[i]);
    }
    for (int i = 0; i < program->stage_count; i++) {
        apply_stage(f, &b, &program->stages[i]);
    }
    for (int i = 0; i < 4 && program->stage_count == 0; i++) {
        memcpy(f->color[i], b.primary[i], f->count * sizeof(float));
    }
    if (program->adds_secondary_color) {
        add_secondary_color(f);
    }
    if (program->fog_varying >= 0) {
        apply_fog(f, program);
    }
    if (program->coverage) {
        apply_coverage(f);
    }
    if (program->stipples) {
        apply_stipple(f, program->stipple);
    }
}
