/* Chapters 3 and 4, and framebuffer objects. */
#include "gl/canvas.h"

/* Tables 3.22 and 3.23, for one channel. */
static double texture_function(GLenum mode, GLenum format, int channel, const double texel[4],
                               double fragment, double constant)
{
    bool is_alpha = channel == 3, is_grey = format != GL_RGB && format != GL_RGBA;
    if (is_alpha ? format == GL_RGB || format == GL_LUMINANCE : format == GL_ALPHA) {
        return fragment;
    }
    double t = texel[format == GL_INTENSITY || (is_grey && !is_alpha) ? 0 : channel];
    if (mode == GL_REPLACE) {
        return t;
    }
    if (mode == GL_MODULATE || (is_alpha && format != GL_INTENSITY)) {
        return fragment * t;
    }
    return mode == GL_ADD ? fmin(fragment + t, 1) : fragment * (1 - t) + constant * t;
}

GL_TEST(texture_functions_follow_the_tables_on_every_unit)
{
    const GLenum modes[] = {GL_REPLACE, GL_MODULATE, GL_ADD, GL_BLEND};
    const GLenum formats[] = {GL_ALPHA,     GL_LUMINANCE, GL_LUMINANCE_ALPHA,
                              GL_INTENSITY, GL_RGB,       GL_RGBA};
    const double texel[4] = {0.2, 0.4, 0.8, 0.6}, fragment[4] = {0.6, 0.8, 0.4, 0.2};
    glColor4dv(fragment);
    for (GLenum i = 0; i < COUNT(modes) * COUNT(formats); i++) {
        GLenum mode = modes[i / COUNT(formats)], format = formats[i % COUNT(formats)];
        glActiveTexture(GL_TEXTURE0 + i % 4);
        plain_texture(format, 0x3366cc99);
        glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, (GLint)mode);
        glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, (float[]){1, 1, 1, 1});
        glRecti(0, 0, 9, 9);
        glDisable(GL_TEXTURE_2D);
        uint32_t expected = 0;
        for (int c = 0; c < 4; c++) {
            double value = texture_function(mode, format, c, texel, fragment[c], 1);
            expected = expected << 8 | (uint32_t)lround(255 * value);
        }
        CHECK_PIXEL(4, 4, expected, 1);
    }
}

GL_TEST(each_draw_sees_the_texels_of_its_own_time)
{
    GLuint texture = plain_texture(GL_RGBA, 0xff0000ff);
    glRecti(0, 0, 9, 9);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGB, GL_UNSIGNED_BYTE, (GLubyte[]){0, 255, 0});
    glRecti(10, 0, 19, 9);
    glDeleteTextures(1, &texture);
    glRecti(20, 0, 29, 9);
    CHECK_PIXEL(4, 4, 0xff0000ff, 0);
    CHECK_PIXEL(14, 4, 0x00ff00ff, 0);
    CHECK_PIXEL(24, 4, 0xffffffff, 0);
}

GL_TEST(fog_goes_by_eye_distance_under_any_projection)
{
    glEnable(GL_FOG);
    glFogf(GL_FOG_DENSITY, 0.8f);
    glTranslatef(0, 0, -0.75f);
    for (int perspective = 0; perspective < 2; perspective++) {
        glClear(GL_COLOR_BUFFER_BIT);
        glRecti(-SIZE, -SIZE, SIZE, SIZE);
        CHECK_PIXEL(9, 9, (uint32_t)lround(255 * exp(-0.8 * 0.75)) * 0x01010100 | 255, 1);
        glMatrixMode(GL_PROJECTION);
        glLoadIdentity();
        glFrustum(-1, 1, -1, 1, 0.5, 9);
    }
}

GL_TEST(stipples_leave_out_their_zeros)
{
    glEnable(GL_LINE_STIPPLE);
    glLineStipple(2, 0x0c35);
    glBegin(GL_LINE_STRIP);
    glVertex2f(0, 0.5f);
    glVertex2f(21, 0.5f);
    glVertex2f(SIZE, 0.5f);
    glEnd();
    GLubyte mask[32][4] = {[3] = {0xa0, 0, 0, 1}};
    glEnable(GL_POLYGON_STIPPLE);
    glPolygonStipple(mask[0]);
    glRecti(0, 2, SIZE, SIZE);
    for (int x = 0; x < SIZE; x++) {
        CHECK_PIXEL(x, 0, 0x0c35 >> (x / 2 % 16) & 1 ? 0xffffffff : 0, 0);
        CHECK_PIXEL(x, 35, 0xa0000001 << x % 32 >> 31 ? 0xffffffff : 0, 0);
    }
}

static double total_alpha(void)
{
    static float alphas[SIZE * SIZE];
    glReadPixels(0, 0, SIZE, SIZE, GL_ALPHA, GL_FLOAT, alphas);
    glClear(GL_COLOR_BUFFER_BIT);
    double sum = 0;
    for (int i = 0; i < SIZE * SIZE; i++) {
        sum += alphas[i];
    }
    return sum;
}

GL_TEST(smooth_points_and_lines_cover_their_area)
{
    glEnable(GL_POINT_SMOOTH);
    glEnable(GL_LINE_SMOOTH);
    glPointSize(20);
    glLineWidth(2.5f);
    glBegin(GL_POINTS);
    glVertex2f(30.3f, 31.1f);
    glEnd();
    double area = total_alpha();
    CHECK(fabs(area - 100 * RST_PI) < 2, "a disc of %g", area);
    glBegin(GL_LINES);
    glVertex2f(10, 10);
    glVertex2f(50, 40);
    glEnd();
    area = total_alpha();
    CHECK(fabs(area - 50 * 2.5) < 1, "a line of %g", area);
}

GL_TEST(a_point_sprite_shows_its_texture_from_the_top_down)
{
    for (GLenum unit = 0; unit < 3; unit++) { /* the third is past the device's own sprites */
        glActiveTexture(GL_TEXTURE0 + unit);
        plain_texture(GL_RGBA, 0);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 2, 0, GL_RGBA, GL_UNSIGNED_INT_8_8_8_8,
                     (GLuint[]){0xff0000ff, 0x0000ffff});
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        glTexEnvi(GL_POINT_SPRITE, GL_COORD_REPLACE, GL_TRUE);
        glEnable(GL_POINT_SPRITE);
        glPointSize(16);
        glBegin(GL_POINTS);
        glVertex2i(32, 32);
        glEnd();
        CHECK_PIXEL(32, 39, 0xff0000ff, 0);
        CHECK_PIXEL(32, 24, 0x0000ffff, 0);
    }
}

GL_TEST(pixels_and_bitmaps_land_at_the_raster_position)
{
    glRasterPos2i(10, 20);
    glPixelZoom(2, -3);
    glPixelTransferf(GL_GREEN_BIAS, 0.2f);
    glDrawPixels(2, 1, GL_RGB, GL_UNSIGNED_SHORT_5_6_5, (GLushort[]){0xf800, 0x001f});
    glPixelTransferf(GL_GREEN_BIAS, 0);
    glBitmap(3, 1, 1, 0, 5, 0, (GLubyte[]){0xa0});
    glBitmap(1, 1, 0, 0, 0, 0, (GLubyte[]){0x80});
    CHECK_PIXEL(11, 17, 0xff3300ff, 0);
    CHECK_PIXEL(12, 19, 0x0033ffff, 0);
    for (int x = 8; x < 17; x++) {
        CHECK_PIXEL(x, 20, x == 9 || x == 11 || x == 15 ? 0xffffffff : 0, 0);
    }
}

GL_TEST(a_query_counts_what_passes_the_stencil_test)
{
    glEnable(GL_SCISSOR_TEST);
    glScissor(3, 4, 10, 7);
    glClearStencil(2);
    glClear(GL_STENCIL_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_EQUAL, 2, 255);
    glBeginQuery(GL_SAMPLES_PASSED, 1);
    glRecti(0, 0, 8, SIZE);
    glEndQuery(GL_SAMPLES_PASSED);
    GLuint count = 0;
    glGetQueryObjectuiv(1, GL_QUERY_RESULT, &count);
    CHECK(count == 5 * 7, "%u", count);
}

GL_TEST(a_blit_resolves_samples_unless_multisampling_is_off)
{
    GLuint samples = new_framebuffer(SIZE, 4), plain = new_framebuffer(SIZE, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, samples);
    glEnable(GL_DEPTH_TEST);
    glRectf(0, 0, 9.5f, 9);
    glDisable(GL_MULTISAMPLE);
    glRectf(0, 10, 9.6f, 19);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, plain);
    glBlitFramebuffer(0, 0, SIZE, SIZE, 0, 0, SIZE, SIZE, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT,
                      GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, plain);
    CHECK_PIXEL(9, 4, 0x80808080, 1);
    CHECK_PIXEL(9, 14, 0xffffffff, 0);
    glColor3f(1, 0, 0);
    glRecti(0, 0, SIZE, SIZE);
    CHECK_PIXEL(4, 4, 0xffffffff, 0); /* the depths came along */
    CHECK_PIXEL(40, 4, 0xff0000ff, 0);
}

GL_TEST(sample_coverage_and_its_inverse_share_a_pixel)
{
    GLuint samples = new_framebuffer(SIZE, 4), plain = new_framebuffer(SIZE, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, samples);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_SAMPLE_COVERAGE);
    for (int inverted = 0; inverted < 2; inverted++) {
        glSampleCoverage(0.25f, (GLboolean)inverted);
        glColor3f((float)!inverted, 0, (float)inverted);
        glRecti(10 * inverted, 0, 20 + 10 * inverted, 9);
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, plain);
    glBlitFramebuffer(0, 0, SIZE, SIZE, 0, 0, SIZE, SIZE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, plain);
    CHECK_PIXEL(4, 4, 0x40000040, 1);
    CHECK_PIXEL(14, 4, 0x4000bfff, 1);
    CHECK_PIXEL(24, 4, 0x0000bfbf, 1);
}

GL_TEST(a_shadow_map_shades_each_draw_as_it_was_then)
{
    plain_texture(GL_RGBA, 0);
    GLint map = 0;
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &map);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, SIZE, SIZE, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                 NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_R_TO_TEXTURE);
    glBindFramebuffer(GL_FRAMEBUFFER, new_framebuffer(SIZE, 0));
    GLint framebuffer = 0;
    glGetIntegerv(GL_FRAMEBUFFER_BINDING, &framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_STENCIL_ATTACHMENT, GL_RENDERBUFFER, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, (GLuint)map, 0);
    glDrawBuffer(GL_NONE);
    glEnable(GL_DEPTH_TEST);
    for (int light = 0; light < 2; light++) {
        glBindFramebuffer(GL_FRAMEBUFFER, (GLuint)framebuffer);
        glClear(GL_DEPTH_BUFFER_BIT);
        glRecti(light * 32, 0, light * 32 + 32, SIZE); /* at depth 0.5 */
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glTexCoord4f(0.5f, 1, 1.5f, 2); /* in the left half, at depth 0.75 */
        glRecti(light * 10, 0, light * 10 + 9, 9);
    }
    CHECK_PIXEL(4, 4, 0x000000ff, 0);
    CHECK_PIXEL(14, 4, 0xffffffff, 0);
    static float depths[SIZE][SIZE];
    glGetTexImage(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, GL_FLOAT, depths);
    CHECK(depths[9][31] == 1 && depths[9][32] == 0.5f, "%g, %g", depths[9][31], depths[9][32]);
}

GL_TEST(a_texture_that_was_drawn_on_gets_mip_levels)
{
    GLuint texture = plain_texture(GL_RGB, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, SIZE, SIZE, 0, GL_RGB, GL_UNSIGNED_BYTE, NULL);
    new_framebuffer(SIZE, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glColor4f(1, 0, 0, 0);
    glRecti(0, 0, SIZE / 4, SIZE); /* the texture is not complete, and so is off */
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MIN_LOD, 6);
    glColor3f(1, 1, 1);
    glRecti(0, 0, 9, 9);
    CHECK_PIXEL(4, 4, 0x400000ff, 1);
}

int run_fragment_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texture_functions_follow_the_tables_on_every_unit),
        cmocka_unit_test(each_draw_sees_the_texels_of_its_own_time),
        cmocka_unit_test(fog_goes_by_eye_distance_under_any_projection),
        cmocka_unit_test(stipples_leave_out_their_zeros),
        cmocka_unit_test(smooth_points_and_lines_cover_their_area),
        cmocka_unit_test(a_point_sprite_shows_its_texture_from_the_top_down),
        cmocka_unit_test(pixels_and_bitmaps_land_at_the_raster_position),
        cmocka_unit_test(a_query_counts_what_passes_the_stencil_test),
        cmocka_unit_test(a_blit_resolves_samples_unless_multisampling_is_off),
        cmocka_unit_test(sample_coverage_and_its_inverse_share_a_pixel),
        cmocka_unit_test(a_shadow_map_shades_each_draw_as_it_was_then),
        cmocka_unit_test(a_texture_that_was_drawn_on_gets_mip_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
