/* Chapters 2 and 5, against the specification's formulas. */
#include "gl/canvas.h"

static const float square[4][2] = {{8, 8}, {56, 8}, {56, 56}, {8, 56}};

static uint32_t grey(double value)
{
    return (uint32_t)lround(fmin(value, 1) * 255) * 0x01010100 | 255;
}

GL_TEST(a_spotlight_follows_the_lighting_equation)
{
    const double light[3] = {40, 30, 20}, at[3] = {32.5, 32.5, 0}, normal[3] = {0.6, 0, 0.8};
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_NORMALIZE);
    glLightfv(GL_LIGHT0, GL_POSITION, (float[]){40, 30, 20, 1});
    glLightf(GL_LIGHT0, GL_SPOT_CUTOFF, 40);
    glLightf(GL_LIGHT0, GL_SPOT_EXPONENT, 3);
    glLightf(GL_LIGHT0, GL_LINEAR_ATTENUATION, 0.03f);
    glMaterialfv(GL_FRONT, GL_SPECULAR, (float[]){0.5f, 0.5f, 0.5f, 1});
    glMaterialf(GL_FRONT, GL_SHININESS, 9);
    glBegin(GL_POINTS);
    glNormal3f(3, 0, 4);
    glVertex3dv(at);
    glEnd();

    double to[3] = {light[0] - at[0], light[1] - at[1], light[2]};
    double distance = sqrt(to[0] * to[0] + to[1] * to[1] + to[2] * to[2]);
    double n_dot_l = (normal[0] * to[0] + normal[2] * to[2]) / distance, cosine = to[2] / distance;
    double n_dot_h = (n_dot_l + normal[2]) / sqrt(2 + 2 * cosine);
    double strength = pow(cosine, 3) / (1 + 0.03 * distance);
    CHECK_PIXEL(32, 32, grey(0.2 * 0.2 + strength * (0.8 * n_dot_l + 0.5 * pow(n_dot_h, 9))), 1);
}

GL_TEST(back_faces_take_their_own_material_which_may_change_at_each_vertex)
{
    glEnable(GL_LIGHTING);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, (float[4]){0});
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, 1);
    glBegin(GL_QUADS);
    for (int i = 3; i >= 0; i--) {
        glMaterialfv(GL_BACK, GL_EMISSION, (float[]){square[i][0] > 8 ? 1 : 0, 1, 0, 1});
        glVertex2fv(square[i]);
    }
    glEnd();
    CHECK_PIXEL(20, 30, 0x42ff00ff, 1); /* 12.5 / 48 of the way */
}

GL_TEST(arrays_may_change_once_a_draw_has_returned)
{
    float corners[4][2];
    memcpy(corners, square, sizeof corners);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, corners);
    glColor3f(1, 0, 0);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, (GLubyte[]){1, 2, 3});
    memset(corners, 0, sizeof corners);

    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof square, square, GL_STATIC_DRAW);
    glVertexPointer(2, GL_FLOAT, 0, NULL);
    glColor3f(0, 1, 0);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, (GLubyte[]){0, 1, 3});
    glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof corners, corners);
    CHECK_PIXEL(50, 50, 0xff0000ff, 0);
    CHECK_PIXEL(12, 12, 0x00ff00ff, 0);
}

GL_TEST(no_index_or_offset_reads_outside_a_buffer)
{
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof square, square, GL_STATIC_DRAW);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, NULL);
    glDrawArrays(GL_QUADS, 1, 4);
    CHECK_ERROR(GL_INVALID_OPERATION);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_INT, (GLuint[]){0, 1, 1u << 31});
    CHECK_ERROR(GL_INVALID_OPERATION);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 2);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, 3, (GLubyte[]){0, 1, 2}, GL_STATIC_DRAW);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, NULL);
    CHECK_ERROR(GL_INVALID_OPERATION);
    CHECK_PIXEL(50, 20, 0, 0);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, NULL);
    CHECK_PIXEL(50, 20, 0xffffffff, 0);
}

static void draw_random_polygons(void)
{
    test_random random = {7};
    for (GLenum mode = GL_TRIANGLES; mode <= GL_POLYGON; mode++) {
        const GLenum row = mode / 7;
        float x = (float)(mode % 3 * 20 + 10), y = (float)(row * 30 + 15);
        glBegin(mode);
        for (int i = 0; i < 8; i++) {
            bool is_strip = mode == GL_TRIANGLE_STRIP || mode == GL_QUAD_STRIP;
            int step = is_strip ? (i % 2 ? i / 2 + 1 : -i / 2) : i;
            float angle = (float)step * 0.78f;
            if (mode > GL_TRIANGLES) { /* the first takes the colour that is current */
                glColor3ub((GLubyte)random_bits(&random), (GLubyte)(30 * i), 200);
            }
            glVertex2f(x + 9 * cosf(angle), y + 13 * sinf(angle));
        }
        glEnd();
    }
}

GL_TEST(a_display_list_draws_what_its_commands_would)
{
    static uint32_t direct[SIZE * SIZE], listed[SIZE * SIZE];
    glNewList(1, GL_COMPILE);
    draw_random_polygons();
    glEndList();
    for (int variant = 0; variant < 4; variant++) {
        glShadeModel(variant & 1 ? GL_FLAT : GL_SMOOTH);
        glPolygonMode(GL_FRONT_AND_BACK, variant & 2 ? GL_LINE : GL_FILL);
        float last_colors[2][4];
        for (int from_list = 0; from_list < 2; from_list++) {
            glClear(GL_COLOR_BUFFER_BIT);
            glColor3f(1, 0.25f * (float)variant, 0);
            from_list ? glCallList(1) : draw_random_polygons();
            glGetFloatv(GL_CURRENT_COLOR, last_colors[from_list]);
            glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, from_list ? listed : direct);
        }
        CHECK(memcmp(last_colors[0], last_colors[1], sizeof *last_colors) == 0, "%d", variant);
        for (int i = 0; i < SIZE * SIZE; i++) {
            CHECK(color_distance(direct[i], listed[i]) <= 1, "variant %d, pixel %d", variant, i);
        }
    }
}

GL_TEST(a_clip_plane_stays_where_it_was_given)
{
    glTranslatef(32, 0, 0);
    glClipPlane(GL_CLIP_PLANE2, (double[]){1, 0, 0, 0});
    glEnable(GL_CLIP_PLANE2);
    glLoadIdentity();
    glRecti(0, 0, SIZE, SIZE);
    CHECK_PIXEL(31, 9, 0, 0);
    CHECK_PIXEL(32, 9, 0xffffffff, 0);
}

GL_TEST(selection_reports_what_is_in_the_view_volume)
{
    GLuint hits[8] = {0};
    glSelectBuffer(8, hits);
    glRenderMode(GL_SELECT);
    glPushName(5);
    glRecti(SIZE + 1, 0, SIZE + 9, 9);
    glLoadName(6);
    glTranslatef(0, 0, 0.5f);
    glRecti(-9, -9, 1, 1);
    CHECK(glRenderMode(GL_RENDER) == 1 && hits[0] == 1 && hits[3] == 6, "name %u", hits[3]);
    CHECK(fabs((double)hits[1] / UINT32_MAX - 0.25) < 1e-6, "depth %u", hits[1]);
    CHECK_PIXEL(0, 0, 0, 0);
}

GL_TEST(feedback_gives_the_points_of_an_evaluated_curve_clipped)
{
    float values[16] = {0};
    glMap1f(GL_MAP1_VERTEX_3, 0, 2, 3, 3, (float[]){0, 8, 0, 40, 48, 0, 112, 8, 0});
    glEnable(GL_MAP1_VERTEX_3);
    glMapGrid1f(2, 0, 2);
    glFeedbackBuffer(16, GL_2D, values);
    glRenderMode(GL_FEEDBACK);
    glEvalMesh1(GL_LINE, 0, 2);
    const float expected[] = {GL_LINE_RESET_TOKEN, 0, 8, 48, 28, GL_LINE_TOKEN, 48, 28, SIZE, 23};
    CHECK(glRenderMode(GL_RENDER) == COUNT(expected), "count");
    for (size_t i = 0; i < COUNT(expected); i++) {
        CHECK(fabsf(values[i] - expected[i]) < 1e-3f, "value %zu is %g", i, values[i]);
    }
}

GL_TEST(bad_calls_set_an_error_and_change_nothing)
{
    glDepthFunc(GL_BLEND);
    glLineWidth(-1);
    CHECK_ERROR(GL_INVALID_ENUM); /* the first stays */
    glPopMatrix();
    CHECK_ERROR(GL_STACK_UNDERFLOW);
    glBegin(GL_LINES);
    glEnable(GL_FOG);
    glEnd();
    CHECK_ERROR(GL_INVALID_OPERATION);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA, 2048, 2048, 2048, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    CHECK_ERROR(GL_OUT_OF_MEMORY);
    GLint function = 0;
    glGetIntegerv(GL_DEPTH_FUNC, &function);
    CHECK(function == GL_LESS && !glIsEnabled(GL_FOG), "function %#x", function);
}

GL_TEST(popping_restores_only_the_groups_that_were_pushed)
{
    GLuint texture = plain_texture(GL_RGBA, 0x00ff00ff);
    glPushAttrib(GL_TEXTURE_BIT | GL_CURRENT_BIT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP);
    plain_texture(GL_RGBA, 0xff0000ff);
    glColor3f(0, 0, 0);
    glColorMask(1, 1, 1, 0);
    glPopAttrib();
    GLint bound = 0, wrap = 0;
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, &wrap);
    CHECK(bound == (GLint)texture && wrap == GL_REPEAT, "texture %d, wrap %#x", bound, wrap);
    glRecti(0, 0, 9, 9);
    CHECK_PIXEL(4, 4, 0x00ff0000, 0);
}

/* The third draw has no colours of its own. */
GL_TEST(arrays_in_a_display_list_leave_the_current_values_alone)
{
    static const float corners[][2] = {{0, 0},   {16, 0}, {0, 16}, {20, 0}, {36, 0},
                                       {20, 16}, {40, 0}, {56, 0}, {40, 16}};
    static const float reds[6][3] = {{1}, {1}, {1}, {1}, {1}, {1}};
    glVertexPointer(2, GL_FLOAT, 0, corners);
    glColorPointer(3, GL_FLOAT, 0, reds);
    glEnableClientState(GL_VERTEX_ARRAY);
    for (GLenum mode = GL_COMPILE; mode <= GL_COMPILE_AND_EXECUTE; mode++) {
        glColor3f(0, 0, 1);
        glEnableClientState(GL_COLOR_ARRAY);
        glNewList(1, mode);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, (GLubyte[]){3, 4, 5});
        glDisableClientState(GL_COLOR_ARRAY);
        glDrawArrays(GL_TRIANGLES, 6, 3);
        glEndList();
        CHECK_PIXEL(42, 2, mode == GL_COMPILE ? 0 : 0x0000ffff, 0);
        glColor3f(0, 1, 0);
        glCallList(1);
        glRectf(0, 30, 9, 40);
        CHECK_PIXEL(2, 2, 0xff0000ff, 0);
        CHECK_PIXEL(22, 2, 0xff0000ff, 0);
        CHECK_PIXEL(42, 2, 0x00ff00ff, 0);
        CHECK_PIXEL(2, 32, 0x00ff00ff, 0);
    }
}

int run_vertex_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spotlight_follows_the_lighting_equation),
        cmocka_unit_test(back_faces_take_their_own_material_which_may_change_at_each_vertex),
        cmocka_unit_test(arrays_may_change_once_a_draw_has_returned),
        cmocka_unit_test(no_index_or_offset_reads_outside_a_buffer),
        cmocka_unit_test(a_display_list_draws_what_its_commands_would),
        cmocka_unit_test(arrays_in_a_display_list_leave_the_current_values_alone),
        cmocka_unit_test(a_clip_plane_stays_where_it_was_given),
        cmocka_unit_test(selection_reports_what_is_in_the_view_volume),
        cmocka_unit_test(feedback_gives_the_points_of_an_evaluated_curve_clipped),
        cmocka_unit_test(bad_calls_set_an_error_and_change_nothing),
        cmocka_unit_test(popping_restores_only_the_groups_that_were_pushed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
