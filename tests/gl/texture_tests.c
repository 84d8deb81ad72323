/* Border texels, against the formulas of section 3.8.8. */
#include "gl/canvas.h"

enum {
    LEVELS = 3,
    SIDE = 4, /* of the first level, without its border */
};

static const GLenum targets[] = {GL_TEXTURE_1D, GL_TEXTURE_2D, GL_TEXTURE_3D};

/* The red of texel (i, j, k), each from -1 to the level's size. Faces count along k. */
static GLubyte texel(int level, const int at[3])
{
    test_random random = {(uint32_t)(1000 * level + 100 * at[2] + 10 * at[1] + at[0] + 112)};
    random_bits(&random);
    return (GLubyte)(random_bits(&random) >> 8);
}

static void specify(GLenum target, int dimensions, int face, int level)
{
    GLubyte reds[(SIDE + 2) * (SIDE + 2) * (SIDE + 2)];
    const int n = (SIDE >> level) + 2;
    for (int i = 0; i < n * n * n; i++) {
        reds[i] = texel(level, (int[]){i % n - 1, dimensions > 1 ? i / n % n - 1 : 0,
                                       dimensions > 2 ? i / n / n - 1 : face});
    }
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (dimensions == 1) {
        glTexImage1D(target, level, GL_RGB, n, 1, GL_RED, GL_UNSIGNED_BYTE, reds);
    } else if (dimensions == 2) {
        glTexImage2D(target, level, GL_RGB, n, n, 1, GL_RED, GL_UNSIGNED_BYTE, reds);
    } else {
        glTexImage3D(target, level, GL_RGB, n, n, n, 1, GL_RED, GL_UNSIGNED_BYTE, reds);
    }
}

typedef struct lookup {
    int dimensions, face;
    GLenum wrap[3];
    double at[3];
} lookup;

static double filtered(const lookup *l, int level, bool is_linear)
{
    const int n = SIDE >> level;
    double sum = 0;
    for (int corner = 0; corner < 1 << l->dimensions; corner++) {
        int at[3] = {0, 0, l->face};
        double weight = 1;
        for (int axis = 0; axis < l->dimensions; axis++) {
            const GLenum wrap = l->wrap[axis];
            const double least = wrap == GL_CLAMP ? 0 : wrap == GL_CLAMP_TO_EDGE ? 0.5 : -0.5;
            double u = l->at[axis] * n;
            u = wrap == GL_REPEAT ? u : fmin(fmax(u, least), n - least);
            const int second = corner >> axis & 1;
            const double fraction = u - 0.5 - floor(u - 0.5);
            at[axis] = is_linear                    ? (int)floor(u - 0.5) + second
                       : wrap == GL_CLAMP && u == n ? n - 1
                                                    : (int)floor(u);
            at[axis] = wrap == GL_REPEAT ? (at[axis] + 8 * n) % n : at[axis];
            weight *= !is_linear ? 0.5 : second ? fraction : 1 - fraction;
        }
        sum += weight * texel(level, at);
    }
    return sum;
}

/* One pixel, whose coordinates are `at`, and move by `step` to the pixel on its right. */
static double drawn_red(const double at[3], const double step[3])
{
    glBegin(GL_QUADS);
    for (int i = 0; i < 4; i++) {
        const int x = i == 1 || i == 2;
        const double way = x - 0.5;
        glTexCoord4d(2 * (at[0] + way * step[0]), 2 * (at[1] + way * step[1]),
                     2 * (at[2] + way * step[2]), 2);
        glVertex2i(x, i / 2);
    }
    glEnd();
    return read_pixel(0, 0) >> 24;
}

/* Sets random wrap modes and filters, and returns the red that they must give at a level of detail.
 */
static double choose_state(test_random *random, GLenum target, lookup *l, size_t wrap_count,
                           double lod)
{
    static const GLenum wraps[] = {GL_CLAMP, GL_CLAMP_TO_BORDER, GL_CLAMP_TO_EDGE, GL_REPEAT};
    static const GLenum names[] = {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R};
    static const GLenum filters[] = {GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_NEAREST,
                                     GL_NEAREST_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_LINEAR};
    for (int axis = 0; axis < 3; axis++) {
        l->wrap[axis] = wraps[axis ? random_bits(random) % wrap_count : random_bits(random) % 2];
    }
    if (l->dimensions > 1 &&
        random_bits(random) % 2) { /* one axis or the other reaches the border */
        const GLenum first = l->wrap[0];
        l->wrap[0] = l->wrap[1];
        l->wrap[1] = first;
    }
    for (int axis = 0; axis < 3; axis++) {
        glTexParameteri(target, names[axis], (GLint)l->wrap[axis]);
    }
    const GLenum min = filters[random_bits(random) % COUNT(filters)];
    /* With no linear filter GL_CLAMP needs no border, and the device's level of detail is rougher.
     */
    const GLenum mag =
        min == GL_NEAREST_MIPMAP_LINEAR ? GL_LINEAR : filters[random_bits(random) % 2];
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, (GLint)min);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, (GLint)mag);
    if (lod < 0 || min == GL_NEAREST || min == GL_LINEAR) {
        return filtered(l, 0, (lod < 0 ? mag : min) == GL_LINEAR);
    }
    if (min == GL_LINEAR_MIPMAP_NEAREST) {
        return filtered(l, (int)lround(lod), true);
    }
    const bool is_linear = min == GL_LINEAR_MIPMAP_LINEAR;
    const double fraction = lod - floor(lod);
    return (1 - fraction) * filtered(l, (int)lod, is_linear) +
           fraction * filtered(l, (int)lod + 1, is_linear);
}

static const double lods[] = {-1, 0.7, 1.2, 1.6};

GL_TEST(border_texels_take_part_in_every_filter)
{
    test_random random = {5};
    for (int dimensions = 1; dimensions <= 3; dimensions++) {
        const GLenum target = targets[dimensions - 1];
        for (int level = 0; level < LEVELS; level++) {
            specify(target, dimensions, 0, level);
        }
        glEnable(target);
        for (int i = 0; i < 300; i++) {
            lookup l = {dimensions};
            for (int axis = 0; axis < 3; axis++) { /* never between two texels */
                l.at[axis] = (random_bits(&random) % 32 + 0.5) / 16 - 0.5;
            }
            double lod = lods[i % COUNT(lods)], step[3] = {0};
            step[i % dimensions] = exp2(lod) / SIDE;
            double expected = choose_state(&random, target, &l, 4, lod),
                   red = drawn_red(l.at, step);
            CHECK(fabs(red - expected) <= 2, "%dD, case %d: %g, and not %g", dimensions, i, red,
                  expected);
        }
    }
}

/* Table 3.19, backwards. */
static void cube_direction(int face, double major, double sc, double tc, double out[3])
{
    const double all[6][3] = {{major, -tc, -sc}, {-major, -tc, sc}, {sc, major, tc},
                              {sc, -major, -tc}, {sc, -tc, major},  {-sc, -tc, -major}};
    memcpy(out, all[face], sizeof all[face]);
}

GL_TEST(a_cube_map_filters_with_each_faces_border)
{
    test_random random = {6};
    for (int i = 0; i < 6 * LEVELS; i++) {
        specify(GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)(i % 6), 2, i % 6, i / 6);
    }
    glEnable(GL_TEXTURE_CUBE_MAP);
    for (int i = 0; i < 300; i++) {
        lookup l = {2, (int)(random_bits(&random) % 6)};
        for (int axis = 0; axis < 2; axis++) {
            l.at[axis] = (random_bits(&random) % 16 + 0.5) / 16;
        }
        double lod = lods[i % COUNT(lods)], direction[3], step[3];
        cube_direction(l.face, 1, 2 * l.at[0] - 1, 2 * l.at[1] - 1, direction);
        cube_direction(l.face, 0, 2 * exp2(lod) / SIDE, 0, step);
        double expected = choose_state(&random, GL_TEXTURE_CUBE_MAP, &l, 3, lod);
        double red = drawn_red(direction, step);
        CHECK(fabs(red - expected) <= 2, "case %d: %g, and not %g", i, red, expected);
    }
}

GL_TEST(a_border_can_be_changed_read_back_and_averaged)
{
    specify(GL_TEXTURE_2D, 2, 0, 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    glEnable(GL_TEXTURE_2D);
    glTexCoord2f(-1, 0.125f);
    glRecti(10, 0, 19, 9);
    glTexSubImage2D(GL_TEXTURE_2D, 0, -1, 0, 1, 1, GL_RED, GL_UNSIGNED_BYTE, (GLubyte[]){40});
    glRecti(20, 0, 29, 9);
    CHECK_PIXEL(14, 4, (uint32_t)texel(0, (int[]){-1, 0, 0}) << 24 | 255, 0);
    CHECK_PIXEL(24, 4, 0x280000ff, 0);

    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 3, 4, 24, 4, 2, 1);
    GLubyte reds[SIDE + 2][SIDE + 2];
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RED, GL_UNSIGNED_BYTE, reds);
    for (int y = -1; y <= SIDE; y++) {
        for (int x = -1; x <= SIDE; x++) {
            bool is_new = (x == -1 && y == 0) || (x >= 3 && y == 4);
            CHECK(reds[y + 1][x + 1] == (is_new ? 40 : texel(0, (int[]){x, y, 0})), "%d, %d", x, y);
        }
    }
    glGenerateMipmap(GL_TEXTURE_2D);
    GLubyte half[4][4];
    glGetTexImage(GL_TEXTURE_2D, 1, GL_RED, GL_UNSIGNED_BYTE, half);
    CHECK(half[0][0] == reds[0][0] && abs(2 * half[2][3] - reds[3][5] - reds[4][5]) <= 1 &&
              abs(2 * half[0][1] - reds[0][1] - reds[0][2]) <= 1,
          "%d, %d, %d", half[0][0], half[2][3], half[0][1]);
}

GL_TEST(a_depth_texture_compares_with_its_border)
{
    const float depths[3][3] = {{1, 1, 1}, {0.25f, 1, 0.75f}, {1, 1, 1}};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, 3, 3, 1, GL_DEPTH_COMPONENT, GL_FLOAT,
                 depths);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_R_TO_TEXTURE);
    glEnable(GL_TEXTURE_2D);
    double left = drawn_red((double[]){-3, 0.5, 0.5}, (double[3]){0});
    double right = drawn_red((double[]){3, 0.5, 0.5}, (double[3]){0});
    CHECK(fabs(left - 127.5) < 2 && right == 255, "%g, %g", left, right);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, 1, 1, 0, GL_STENCIL_INDEX, GL_INT, NULL);
    CHECK_ERROR(GL_INVALID_OPERATION);
}

/* 7 texels become 3, centred at 7/6, 7/2 and 35/6, and then 1. Of 6, 3 become 1. */
GL_TEST(a_mip_level_samples_an_odd_side_bilinearly)
{
    static const struct {
        GLint format, width, level;
        uint8_t reds[7], expected[3];
    } cases[] = {
        {GL_RGB, 7, 1, {90, 0, 0, 255, 0, 30, 0}, {30, 255, 20}},
        {GL_RGB, 7, 2, {90, 0, 0, 255, 0, 30, 0}, {255}},
        {GL_RGB, 6, 2, {0, 0, 100, 200, 0, 0}, {150}},
        {GL_SRGB, 7, 1, {255, 0, 0, 77, 0, 255, 0}, {156, 77, 213}}, /* 1/3 and 2/3 of the light */
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        uint8_t reds[4] = {0};
        glTexImage2D(GL_TEXTURE_2D, 0, cases[i].format, cases[i].width, 1, 0, GL_RED,
                     GL_UNSIGNED_BYTE, cases[i].reds);
        glGenerateMipmap(GL_TEXTURE_2D);
        glGetTexImage(GL_TEXTURE_2D, cases[i].level, GL_RED, GL_UNSIGNED_BYTE, reds);
        for (int x = 0; x < 3; x++) {
            CHECK(abs(reds[x] - cases[i].expected[x]) <= 1, "case %zu, texel %d: %d", i, x,
                  reds[x]);
        }
    }
}

int run_texture_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(border_texels_take_part_in_every_filter),
        cmocka_unit_test(a_cube_map_filters_with_each_faces_border),
        cmocka_unit_test(a_border_can_be_changed_read_back_and_averaged),
        cmocka_unit_test(a_depth_texture_compares_with_its_border),
        cmocka_unit_test(a_mip_level_samples_an_odd_side_bilinearly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
