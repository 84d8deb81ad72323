/* Smooth polygons, polygon offset, and primitives that share a draw. */
#include "gl/canvas.h"

typedef struct polygon {
    int count;
    double corners[16][2];
} polygon;

/* Sutherland and Hodgman's clip, to where side * (coordinate - limit) >= 0. */
static polygon clip(const polygon *in, int axis, double limit, double side)
{
    polygon out = {0};
    for (int i = 0; i < in->count; i++) {
        const double *a = in->corners[i], *b = in->corners[(i + 1) % in->count];
        const double from = side * (a[axis] - limit), to = side * (b[axis] - limit);
        for (int crosses = from < 0; crosses <= ((from < 0) != (to < 0)); crosses++) {
            const double t = crosses ? from / (from - to) : 0;
            out.corners[out.count][0] = a[0] + t * (b[0] - a[0]);
            out.corners[out.count++][1] = a[1] + t * (b[1] - a[1]);
        }
    }
    return out;
}

static double area_in_pixel(polygon p, int x, int y)
{
    for (int side = 0; side < 4; side++) {
        p = clip(&p, side % 2, (side % 2 ? y : x) + (side < 2 ? 0 : 1), side < 2 ? 1 : -1);
    }
    double twice = 0;
    for (int i = 0; i < p.count; i++) {
        const double *a = p.corners[i], *b = p.corners[(i + 1) % p.count];
        twice += a[0] * b[1] - a[1] * b[0];
    }
    return fabs(twice) / 2;
}

/* Corners on an ellipse, which may be a sliver, lie within a pixel or reach off the screen. */
static polygon random_polygon(test_random *random, int count)
{
    static const double radii[] = {0.3, 2, 15, 45};
    const double a = radii[random_bits(random) % 4], b = radii[random_bits(random) % 4];
    const double turn = random_bits(random) % 8 * 0.4, way = random_bits(random) % 2 ? 1 : -1;
    const double x = 10 + random_bits(random) % 400 / 10.0,
                 y = 10 + random_bits(random) % 400 / 10.0;
    polygon p = {count};
    for (int i = 0; i < count; i++) {
        const double angle = way * 2 * RST_PI * (i + random_bits(random) % 3 * 0.25) / count;
        p.corners[i][0] = x + a * cos(angle) * cos(turn) - b * sin(angle) * sin(turn);
        p.corners[i][1] = y + a * cos(angle) * sin(turn) + b * sin(angle) * cos(turn);
    }
    return p;
}

static void send(GLenum mode, const polygon *p)
{
    glBegin(mode);
    for (int i = 0; i < p->count; i++) {
        const double *corner = p->corners[mode == GL_QUAD_STRIP ? i ^ i / 2 : i];
        const double w = 1 + i; /* which must not matter */
        glVertex4d(corner[0] * w, corner[1] * w, 0, w);
    }
    glEnd();
}

GL_TEST(a_smooth_polygon_gives_each_pixel_one_fragment_with_its_area)
{
    static const GLenum modes[] = {GL_TRIANGLES, GL_QUADS, GL_QUAD_STRIP, GL_POLYGON};
    static GLubyte pixels[SIZE][SIZE][4];
    test_random random = {11};
    glEnable(GL_POLYGON_SMOOTH);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    glColor4ub(1, 0, 0, 255); /* so red counts fragments */
    for (int i = 0; i < 120; i++) {
        const GLenum mode = modes[i % 4];
        const polygon p = random_polygon(&random, mode == GL_TRIANGLES ? 3
                                                  : mode == GL_POLYGON ? 7
                                                                       : 4);
        glClear(GL_COLOR_BUFFER_BIT);
        glNewList(1, i % 3 ? GL_COMPILE_AND_EXECUTE : GL_COMPILE);
        send(mode, &p);
        glEndList();
        glCallList(i % 3 ? 0 : 1);
        glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        for (int k = 0; k < SIZE * SIZE; k++) {
            const int x = k % SIZE, y = k / SIZE;
            const double area = area_in_pixel(p, x, y);
            const GLubyte *pixel = pixels[y][x];
            CHECK(pixel[0] <= 1 && fabs(pixel[3] - 255 * area) <= 2,
                  "polygon %d at %d, %d: %d fragments, alpha %d, area %g", i, x, y, pixel[0],
                  pixel[3], area);
        }
    }
}

GL_TEST(smooth_triangles_that_share_edges_add_up_to_full_coverage)
{
    glEnable(GL_POLYGON_SMOOTH);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA_SATURATE, GL_ONE);
    plain_texture(GL_RGBA, 0x00ff00ff);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, (float[]){20.3f, 33.1f, 4, 4, 60, 4, 60, 60, 4, 60});
    glDrawElements(GL_TRIANGLE_FAN, 6, GL_UNSIGNED_BYTE, (GLubyte[]){0, 1, 2, 3, 4, 1});
    for (int i = 0; i < SIZE * SIZE; i++) {
        const int x = i % SIZE, y = i / SIZE;
        CHECK_PIXEL(x, y, x >= 4 && x < 60 && y >= 4 && y < 60 ? 0x00ff00ff : 0, 2);
    }
}

static float depth_at(int x, int y)
{
    float depth = 0;
    glReadPixels(x, y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    return depth;
}

GL_TEST(each_polygon_mode_takes_its_own_offset)
{
    glEnable(GL_DEPTH_TEST);
    glPolygonOffset(3, 1 << 16);
    glPolygonMode(GL_BACK, GL_LINE);
    glLineStipple(1, 0xffff);
    const double slope = 1.0 / 256, offset = 3 * slope + 0x1p-7;
    for (int variant = 0; variant < 16; variant++) {
        const GLenum names[] = {GL_POLYGON_OFFSET_FILL, GL_POLYGON_OFFSET_LINE, GL_LINE_STIPPLE,
                                GL_POLYGON_SMOOTH};
        for (int i = 0; i < 4; i++) {
            (variant >> i & 1 ? glEnable : glDisable)(names[i]);
        }
        glClear(GL_DEPTH_BUFFER_BIT);
        glBegin(GL_QUADS);
        for (int i = 0; i < 8; i++) { /* a front face below, and a back face above */
            const int x = i % 4 == 1 || i % 4 == 2 ? 60 : 4,
                      y = (int[]){4, 4, 20, 20, 50, 50, 30, 30}[i];
            glVertex3d(x, y + 0.5, -2 * slope * x);
        }
        glEnd();
        const double plain = 0.5 + slope * 30.5, filled = depth_at(30, 10),
                     outlined = depth_at(30, 30);
        CHECK(fabs(filled - plain - (variant & 1 ? offset : 0)) < 1e-4, "%d: %g", variant, filled);
        CHECK(fabs(outlined - plain - (variant & 2 ? offset : 0)) < 1e-4, "%d: %g", variant,
              outlined);
    }
}

GL_TEST(vertices_one_by_one_draw_the_very_pixels_of_arrays)
{
    static uint32_t colors[2][SIZE * SIZE], depths[2][SIZE * SIZE];
    float vertices[18][6];
    test_random random = {3};
    for (size_t i = 0; i < 6 * COUNT(vertices); i++) {
        vertices[i / 6][i % 6] =
            (float)(random_bits(&random) % 1000) / (i % 6 == 3 || i % 6 == 4 ? 15.7f : 1000);
    }
    memcpy(vertices[6], vertices[5], sizeof *vertices); /* a strip starts where one ends */
    glInterleavedArrays(GL_C3F_V3F, 0, vertices);
    glEnable(GL_DEPTH_TEST);
    glLineStipple(3, 0x1c47);
    for (int variant = 0; variant < 4 * (GL_POLYGON + 1); variant++) {
        const GLenum mode = (GLenum)variant / 4;
        glShadeModel(variant & 1 ? GL_FLAT : GL_SMOOTH);
        (variant & 2 ? glEnable : glDisable)(GL_LINE_STIPPLE);
        for (int from_arrays = 0; from_arrays < 2; from_arrays++) {
            glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
            for (int first = 0; first < 18 && from_arrays; first += 6) {
                glDrawArrays(mode, first, 6);
            }
            for (int first = 0; first < 18 && !from_arrays; first += 6) {
                glBegin(mode);
                for (int i = 0; i < 6; i++) {
                    glArrayElement(first + i);
                }
                glEnd();
            }
            glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, colors[from_arrays]);
            glReadPixels(0, 0, SIZE, SIZE, GL_DEPTH_COMPONENT, GL_FLOAT, depths[from_arrays]);
        }
        CHECK(memcmp(colors[0], colors[1], sizeof *colors) == 0 &&
                  memcmp(depths[0], depths[1], sizeof *depths) == 0,
              "variant %d", variant);
    }
}

int run_primitive_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_smooth_polygon_gives_each_pixel_one_fragment_with_its_area),
        cmocka_unit_test(smooth_triangles_that_share_edges_add_up_to_full_coverage),
        cmocka_unit_test(each_polygon_mode_takes_its_own_offset),
        cmocka_unit_test(vertices_one_by_one_draw_the_very_pixels_of_arrays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
