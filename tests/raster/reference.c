#include "raster/reference.h"

#include "raster/render_target.h"

snapped snap_triangle(const rst_vertex corners[3])
{
    snapped t;
    for (int i = 0; i < 3; i++) {
        t.x[i] = llrint(corners[i].x * 256.0);
        t.y[i] = llrint(corners[i].y * 256.0);
    }
    return t;
}

/* Positive to the right of the edge that starts at corner `from`. */
static int64_t edge_side(const snapped *t, int from, int64_t x, int64_t y)
{
    int to = (from + 1) % 3;
    return (t->x[to] - t->x[from]) * (y - t->y[from]) - (t->y[to] - t->y[from]) * (x - t->x[from]);
}

int64_t snapped_area(const snapped *t)
{
    return edge_side(t, 0, t->x[2], t->y[2]);
}

/* The top-left rule: a point on an edge counts as lying a little to the right and, less, below. */
static bool covers(const snapped *t, int64_t area, int64_t x, int64_t y)
{
    for (int edge = 0; edge < 3; edge++) {
        int64_t side = edge_side(t, edge, x, y);
        side = side ? side : edge_side(t, edge, x + 1, y);
        side = side ? side : edge_side(t, edge, x, y + 1);
        if ((side > 0) != (area > 0)) {
            return false;
        }
    }
    return true;
}

uint32_t reference_coverage(const snapped *t, int x, int y, int samples)
{
    static const int sixteenths[4][2] = {{-2, -6}, {6, -2}, {-6, 2}, {2, 6}};
    int64_t area = snapped_area(t);
    int step = samples == 4 ? 16 : 0;
    uint32_t covered = 0;
    for (int i = 0; i < samples && area != 0; i++) {
        bool inside =
            covers(t, area, 256 * x + step * sixteenths[i][0], 256 * y + step * sixteenths[i][1]);
        covered |= (uint32_t)inside << i;
    }
    return covered;
}

void screen_weights(const rst_vertex corners[3], double x, double y, double weights[3])
{
    snapped t = snap_triangle(corners);
    for (int i = 0; i < 3; i++) {
        int a = (i + 1) % 3;
        int b = (i + 2) % 3;
        weights[i] = ((double)(t.x[b] - t.x[a]) * (256 * y - (double)t.y[a]) -
                      (double)(t.y[b] - t.y[a]) * (256 * x - (double)t.x[a])) /
                     (double)snapped_area(&t);
    }
}

void perspective_weights(const rst_vertex corners[3], double x, double y, double weights[3])
{
    screen_weights(corners, x, y, weights);
    double rhw =
        weights[0] * corners[0].rhw + weights[1] * corners[1].rhw + weights[2] * corners[2].rhw;
    for (int i = 0; i < 3; i++) {
        weights[i] *= corners[i].rhw / rhw;
    }
}

static int times(int a, int b)
{
    return (a * b + 127) / 255;
}

static uint32_t place(int value, int channel)
{
    return (uint32_t)(value < 0 ? 0 : value > 255 ? 255 : value) << 8 * channel;
}

static int stage_channel(rst_stage_mode mode, uint32_t texel, uint32_t before, int f, int channel)
{
    int t = channel_of(texel, channel);
    int c = channel_of(before, channel);
    int texel_alpha = channel_of(texel, 3);
    bool alpha = channel == 3;
    switch (mode) {
    case RST_STAGE_MODULATE:
        return times(t, c);
    case RST_STAGE_MODULATE_2X:
        return 2 * times(t, c);
    case RST_STAGE_MODULATE_4X:
        return 4 * times(t, c);
    case RST_STAGE_REPLACE:
        return t;
    case RST_STAGE_DECAL:
        return alpha ? c : times(t, texel_alpha) + times(c, 255 - texel_alpha);
    case RST_STAGE_ADD:
        return t + c;
    case RST_STAGE_ADD_SIGNED:
        return t + c - 128;
    case RST_STAGE_SUBTRACT:
        return alpha ? t : t - c;
    case RST_STAGE_ALPHA_SIGNED:
        return alpha ? 255 - t + c - 128 : c;
    case RST_STAGE_ADD_FACTOR:
        return alpha ? times(t, f) + times(f, 255 - f) : t + c;
    case RST_STAGE_MIX_FACTOR:
        return alpha ? t : times(t, f) + times(c, 255 - f);
    default:
        return c;
    }
}

uint32_t reference_shade(const rst_state *state, uint32_t diffuse, uint32_t specular,
                         const uint32_t *texels)
{
    uint32_t color = diffuse;
    for (int i = 0; i < RST_MAX_STAGES; i++) {
        const rst_stage *stage = &state->stages[i];
        if (!stage->texture || stage->mode == RST_STAGE_DISABLE) {
            break;
        }
        uint32_t before = color;
        color = 0;
        for (int k = 0; k < 4; k++) {
            color |= place(
                stage_channel(stage->mode, texels[i], before, (int)state->texture_factor, k), k);
        }
        const int alphas[] = {
            [RST_STAGE_ALPHA_BY_MODE] = channel_of(color, 3),
            [RST_STAGE_ALPHA_KEEP] = channel_of(before, 3),
            [RST_STAGE_ALPHA_MODULATE] = times(channel_of(texels[i], 3), channel_of(before, 3)),
            [RST_STAGE_ALPHA_REPLACE] = channel_of(texels[i], 3),
        };
        color = (color & 0xffffff) | place(alphas[stage->alpha], 3);
    }
    uint32_t added = state->shade == RST_SHADE_SPECULAR ? specular & 0xffffff : 0;
    uint32_t sum = 0;
    for (int k = 0; k < 4; k++) {
        sum |= place(channel_of(color, k) + channel_of(added, k), k);
    }
    return sum;
}

uint32_t reference_fog(const rst_fog *fog, uint32_t color, double specular_alpha, double distance)
{
    double depth = fog->density * distance;
    const double factors[] = {
        [RST_FOG_OFF] = 1,
        [RST_FOG_VERTEX] = specular_alpha / 255,
        [RST_FOG_LINEAR] = (fog->end - distance) / (fog->end - fog->start),
        [RST_FOG_EXP] = exp(-depth),
        [RST_FOG_EXP2] = exp(-depth * depth),
    };
    int f = (int)lrint(255 * fmin(fmax(factors[fog->mode], 0), 1));
    uint32_t result = color & 0xff000000;
    for (int k = 0; k < 3; k++) {
        result |=
            place(times(channel_of(color, k), f) + times(channel_of(fog->color, k), 255 - f), k);
    }
    return result;
}

static bool compare(rst_compare how, double value, double other)
{
    const bool answers[] = {
        [RST_COMPARE_NEVER] = false,
        [RST_COMPARE_LESS] = (value < other),
        [RST_COMPARE_EQUAL] = value == other,
        [RST_COMPARE_LESS_EQUAL] = value <= other,
        [RST_COMPARE_GREATER] = (value > other),
        [RST_COMPARE_NOT_EQUAL] = value != other,
        [RST_COMPARE_GREATER_EQUAL] = value >= other,
        [RST_COMPARE_ALWAYS] = true,
    };
    return answers[how];
}

bool reference_alpha_test(const rst_state *state, uint32_t color)
{
    rst_compare usual = state->alpha_reference ? RST_COMPARE_GREATER : RST_COMPARE_ALWAYS;
    return compare(state->alpha_compare ? state->alpha_compare : usual, channel_of(color, 3),
                   state->alpha_reference);
}

bool reference_depth_test(const rst_state *state, float z, float stored)
{
    return state->depth == RST_DEPTH_OFF ||
           compare(state->depth_compare ? state->depth_compare : RST_COMPARE_LESS_EQUAL, z, stored);
}

static void update_stencil(const rst_stencil *face, rst_stencil_op op, uint8_t *stored)
{
    const int values[] = {
        [RST_STENCIL_KEEP] = *stored,
        [RST_STENCIL_ZERO] = 0,
        [RST_STENCIL_REPLACE] = face->reference,
        [RST_STENCIL_INCREMENT] = *stored == 255 ? 255 : *stored + 1,
        [RST_STENCIL_DECREMENT] = *stored == 0 ? 0 : *stored - 1,
        [RST_STENCIL_INVERT] = 255 - *stored,
        [RST_STENCIL_INCREMENT_WRAP] = (*stored + 1) % 256,
        [RST_STENCIL_DECREMENT_WRAP] = (*stored + 255) % 256,
    };
    *stored = (uint8_t)((*stored & face->kept_bits) | (values[op] & ~face->kept_bits));
}

bool reference_stencil_test(const rst_stencil *face, bool depth_passes, uint8_t *stored)
{
    const bool passes =
        !face->compare || compare(face->compare, face->reference & ~face->ignored_bits,
                                  *stored & ~face->ignored_bits);
    update_stencil(face,
                   !passes        ? face->on_fail
                   : depth_passes ? face->on_pass
                                  : face->on_depth_fail,
                   stored);
    return passes && depth_passes;
}

double reference_factor(rst_factor factor, const double source[4], const double destination[4],
                        const double constant[4], int channel, double one)
{
    const double values[] = {
        [RST_FACTOR_ONE] = one,
        [RST_FACTOR_ZERO] = 0,
        [RST_FACTOR_SOURCE_ALPHA] = source[3],
        [RST_FACTOR_INVERSE_SOURCE_ALPHA] = one - source[3],
        [RST_FACTOR_DESTINATION_ALPHA] = destination[3],
        [RST_FACTOR_INVERSE_DESTINATION_ALPHA] = one - destination[3],
        [RST_FACTOR_SOURCE_COLOR] = source[channel],
        [RST_FACTOR_DESTINATION_COLOR] = destination[channel],
        [RST_FACTOR_INVERSE_SOURCE_COLOR] = one - source[channel],
        [RST_FACTOR_INVERSE_DESTINATION_COLOR] = one - destination[channel],
        [RST_FACTOR_CONSTANT_COLOR] = constant[channel],
        [RST_FACTOR_INVERSE_CONSTANT_COLOR] = one - constant[channel],
        [RST_FACTOR_CONSTANT_ALPHA] = constant[3],
        [RST_FACTOR_INVERSE_CONSTANT_ALPHA] = one - constant[3],
        [RST_FACTOR_ALPHA_SATURATE] = channel == 3 ? one : fmin(source[3], one - destination[3]),
    };
    return values[factor];
}

double reference_equation(rst_equation equation, double source, double destination,
                          double weighted_source, double weighted_destination)
{
    const double values[] = {
        [RST_EQUATION_ADD] = weighted_source + weighted_destination,
        [RST_EQUATION_SUBTRACT] = weighted_source - weighted_destination,
        [RST_EQUATION_REVERSE_SUBTRACT] = weighted_destination - weighted_source,
        [RST_EQUATION_MIN] = fmin(source, destination),
        [RST_EQUATION_MAX] = fmax(source, destination),
    };
    return values[equation];
}

static int blend_by_function(rst_blend_function function, const uint32_t colors[3], int channel)
{
    double values[3][4]; /* source, destination and constant */
    for (int i = 0; i < 12; i++) {
        values[i / 4][i % 4] = channel_of(colors[i / 4], i % 4);
    }
    int weighted[2];
    for (int i = 0; i < 2; i++) {
        weighted[i] = times((int)values[i][channel],
                            (int)reference_factor(i ? function.destination : function.source,
                                                  values[0], values[1], values[2], channel, 255));
    }
    return (int)reference_equation(function.equation, values[0][channel], values[1][channel],
                                   weighted[0], weighted[1]);
}

static int blend_channel(const rst_state *state, uint32_t source, uint32_t destination, int channel)
{
    int s = channel_of(source, channel);
    int d = channel_of(destination, channel);
    int alpha = channel_of(source, 3);
    const uint32_t colors[3] = {source, destination, state->blend_color};
    switch (state->blend) {
    case RST_BLEND_OVER:
        return (channel == 3 ? s : times(s, alpha)) + times(d, 255 - alpha);
    case RST_BLEND_ALPHA:
        return times(s, alpha) + times(d, 255 - alpha);
    case RST_BLEND_OFF:
        return s;
    case RST_BLEND_PREMULTIPLIED:
        return s + times(d, 255 - alpha);
    case RST_BLEND_ADD:
        return times(s, alpha) + d;
    case RST_BLEND_DARKEN:
        return times(d, 255 - alpha);
    case RST_BLEND_MULTIPLY:
        return times(s, d);
    case RST_BLEND_MULTIPLY_2X:
        return 2 * times(s, d);
    case RST_BLEND_FACTORS:
        return blend_by_function(
            (rst_blend_function){state->source_factor, state->destination_factor}, colors, channel);
    default:
        return blend_by_function(channel == 3 ? state->alpha_function : state->color_function,
                                 colors, channel);
    }
}

static uint32_t logic(rst_logic_op op, uint32_t s, uint32_t d)
{
    const uint32_t values[] = {
        [RST_LOGIC_CLEAR] = 0,
        [RST_LOGIC_AND] = s & d,
        [RST_LOGIC_AND_REVERSE] = s & ~d,
        [RST_LOGIC_COPY] = s,
        [RST_LOGIC_AND_INVERTED] = ~s & d,
        [RST_LOGIC_KEEP] = d,
        [RST_LOGIC_XOR] = s ^ d,
        [RST_LOGIC_OR] = s | d,
        [RST_LOGIC_NOR] = ~(s | d),
        [RST_LOGIC_EQUIVALENT] = ~(s ^ d),
        [RST_LOGIC_INVERT] = ~d,
        [RST_LOGIC_OR_REVERSE] = s | ~d,
        [RST_LOGIC_COPY_INVERTED] = ~s,
        [RST_LOGIC_OR_INVERTED] = ~s | d,
        [RST_LOGIC_NAND] = ~(s & d),
        [RST_LOGIC_SET] = UINT32_MAX,
    };
    return values[op];
}

uint32_t reference_blend(const rst_state *state, uint32_t source, uint32_t destination)
{
    uint32_t result = 0;
    for (int k = 0; k < 4; k++) {
        static const uint32_t keep_bits[4] = {RST_KEEP_BLUE, RST_KEEP_GREEN, RST_KEEP_RED,
                                              RST_KEEP_ALPHA};
        result |=
            place(state->keep & keep_bits[k] ? channel_of(destination, k)
                  : state->logic_op ? channel_of(logic(state->logic_op, source, destination), k)
                                    : blend_channel(state, source, destination, k),
                  k);
    }
    return result;
}
