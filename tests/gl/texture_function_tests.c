/* Combiners and generated coordinates, against the formulas of sections 3.8.13 and 2.11.4. */
#include "gl/canvas.h"

typedef struct combiner {
    GLint function, scale;
    int sources[3]; /* in `source_names` */
    GLint operands[3];
} combiner;

static const GLint source_names[] = {GL_TEXTURE, GL_TEXTURE0, GL_PREVIOUS, GL_PRIMARY_COLOR,
                                     GL_CONSTANT};

/* Half of them keep the usual arguments, which the device's own stages can do. */
static combiner set_random_combiner(test_random *random, bool is_alpha, bool is_usual)
{
    static const GLint functions[] = {GL_REPLACE,     GL_MODULATE, GL_ADD,      GL_ADD_SIGNED,
                                      GL_INTERPOLATE, GL_SUBTRACT, GL_DOT3_RGB, GL_DOT3_RGBA};
    const GLint own = is_alpha ? GL_SRC_ALPHA : GL_SRC_COLOR;
    combiner c = {functions[random_bits(random) % (is_alpha ? 6 : 8)],
                  1,
                  {0, 2, 0},
                  {own, own, GL_SRC_ALPHA}};
    c.scale = random_bits(random) % 2 ? 1 : 1 << random_bits(random) % 3;
    glTexEnvi(GL_TEXTURE_ENV, is_alpha ? GL_COMBINE_ALPHA : GL_COMBINE_RGB, c.function);
    glTexEnvi(GL_TEXTURE_ENV, is_alpha ? GL_ALPHA_SCALE : GL_RGB_SCALE, c.scale);
    for (GLenum i = 0; i < 3; i++) {
        if (!is_usual) {
            c.sources[i] = (int)(random_bits(random) % COUNT(source_names));
            c.operands[i] = own + (GLint)(random_bits(random) % (is_alpha ? 2 : 4));
        }
        glTexEnvi(GL_TEXTURE_ENV, (is_alpha ? GL_SRC0_ALPHA : GL_SRC0_RGB) + i,
                  source_names[c.sources[i]]);
        glTexEnvi(GL_TEXTURE_ENV, (is_alpha ? GL_OPERAND0_ALPHA : GL_OPERAND0_RGB) + i,
                  c.operands[i]);
    }
    return c;
}

static float channel_of(uint32_t rgba, int channel)
{
    return (float)(rgba >> (24 - 8 * channel) & 255) / 255;
}

static double argument(const combiner *c, const uint32_t *colors, int i, int channel)
{
    double value = channel_of(colors[c->sources[i]], c->operands[i] >= GL_SRC_ALPHA ? 3 : channel);
    return c->operands[i] % 2 ? 1 - value : value;
}

static double combine(const combiner *c, const uint32_t *colors, int channel)
{
    double a = argument(c, colors, 0, channel), b = argument(c, colors, 1, channel);
    double weight = argument(c, colors, 2, channel), dot = 0;
    for (int i = 0; i < 3; i++) {
        dot += 4 * (argument(c, colors, 0, i) - 0.5) * (argument(c, colors, 1, i) - 0.5);
    }
    return c->function == GL_REPLACE       ? a
           : c->function == GL_MODULATE    ? a * b
           : c->function == GL_ADD         ? a + b
           : c->function == GL_ADD_SIGNED  ? a + b - 0.5
           : c->function == GL_INTERPOLATE ? a * weight + b * (1 - weight)
           : c->function == GL_SUBTRACT    ? a - b
                                           : dot;
}

GL_TEST(combiners_follow_their_formulas)
{
    test_random random = {1};
    for (int round = 0; round < 400; round++) {
        const uint32_t texel = random_bits(&random), color = random_bits(&random),
                       constant = random_bits(&random);
        const uint32_t colors[] = {texel, texel, color, color, constant};
        float floats[2][4];
        for (int i = 0; i < 8; i++) {
            floats[i / 4][i % 4] = channel_of(i < 4 ? color : constant, i % 4);
        }
        GLuint texture = plain_texture(GL_RGBA, texel);
        glColor4fv(floats[0]);
        glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, floats[1]);
        glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE);
        const combiner rgb = set_random_combiner(&random, false, round % 2);
        const combiner alpha = set_random_combiner(&random, true, round % 2);
        uint32_t expected = 0;
        for (int i = 0; i < 4; i++) {
            double value =
                combine(i < 3 || rgb.function == GL_DOT3_RGBA ? &rgb : &alpha, colors, i);
            value *= i < 3 ? rgb.scale : alpha.scale;
            expected = expected << 8 | (uint32_t)lround(255 * fmin(fmax(value, 0), 1));
        }
        glRectf(0, 0, 4, 4);
        CHECK(color_distance(read_pixel(1, 1), expected) <= 2, "round %d: %08x, and not %08x",
              round, read_pixel(1, 1), expected);
        glDeleteTextures(1, &texture);
    }
}

/* Seen from the origin, (0, 0, -1/2) with the normal (0.6, 0, 0.8) reflects (0.96, 0, 0.28). */
GL_TEST(coordinates_are_generated_in_each_mode)
{
    static const struct {
        GLint mode;
        float s;
    } cases[] = {{GL_OBJECT_LINEAR, 2.75f},
                 {GL_EYE_LINEAR, 2.5f},
                 {GL_NORMAL_MAP, 0.6f},
                 {GL_REFLECTION_MAP, 0.96f},
                 {GL_SPHERE_MAP, 0.8f}};
    glTexGenfv(GL_S, GL_OBJECT_PLANE, (float[]){0, 0, 1, 3});
    glTexGenfv(GL_S, GL_EYE_PLANE, (float[]){0, 0, 1, 3});
    glEnable(GL_TEXTURE_GEN_S);
    glEnable(GL_RESCALE_NORMAL);
    glScalef(2, 2, 2);
    glNormal3f(0.6f, 0, 0.8f);
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    for (size_t i = 0; i < COUNT(cases); i++) {
        float found[4] = {0};
        glTexGeni(GL_S, GL_TEXTURE_GEN_MODE, cases[i].mode);
        glRasterPos3f(0, 0, -0.25f);
        glGetFloatv(GL_CURRENT_RASTER_TEXTURE_COORDS, found);
        CHECK(fabsf(found[0] - cases[i].s) < 1e-3f, "case %zu: %g", i, (double)found[0]);
    }
}

int run_texture_function_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(combiners_follow_their_formulas),
        cmocka_unit_test(coordinates_are_generated_in_each_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
