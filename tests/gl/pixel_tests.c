/* Pixel formats, rectangles and the accumulation buffer. */
#include "gl/canvas.h"

/* A pixel in memory, and its colour by tables 2.9 and 3.6 to 3.11. */
static const struct {
    GLenum format, type;
    size_t element_size;
    union {
        GLubyte bytes[16];
        GLushort shorts[4];
        GLuint words[4];
        GLfloat floats[4];
    } pixel;
    uint32_t color;
} cases[] = {
    {GL_BGR, GL_UNSIGNED_BYTE, 1, {{1, 2, 3}}, 0x030201ff},
    {GL_GREEN, GL_UNSIGNED_BYTE, 1, {{7}}, 0x000700ff},
    {GL_ALPHA, GL_BYTE, 1, {{127}}, 0x000000ff},
    {GL_RGB, GL_UNSIGNED_BYTE_3_3_2, 1, {{0x39}}, 0x24db55ff},
    {GL_RGB, GL_UNSIGNED_SHORT_5_6_5_REV, 2, {.shorts = {0x081f}}, 0xff0008ff},
    {GL_BGRA, GL_UNSIGNED_SHORT_4_4_4_4, 2, {.shorts = {0x1234}}, 0x33221144},
    {GL_RGBA, GL_UNSIGNED_SHORT, 2, {.shorts = {0x1212, 0, 0xffff, 0x8080}}, 0x1200ff80},
    {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, 4, {.words = {0x800003ff}}, 0xff0000aa},
    {GL_BLUE, GL_UNSIGNED_INT, 4, {.words = {0x55555555}}, 0x000055ff},
    {GL_RGB, GL_FLOAT, 4, {.floats = {0.2f, 1, 0.6f}}, 0x33ff99ff},
};

GL_TEST(pixels_of_each_type_go_in_and_come_out_in_either_byte_order)
{
    glRasterPos2i(0, 0);
    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        const size_t swaps = i % 2, k = i / 2;
        GLubyte given[16], read[16] = {0};
        for (size_t at = 0; at < sizeof given; at++) {
            given[at] = cases[k].pixel.bytes[swaps ? at ^ (cases[k].element_size - 1) : at];
        }
        glPixelStorei(GL_UNPACK_SWAP_BYTES, (GLint)swaps);
        glDrawPixels(1, 1, cases[k].format, cases[k].type, given);
        CHECK_PIXEL(0, 0, cases[k].color, 0);
        glPixelStorei(GL_PACK_SWAP_BYTES, (GLint)swaps);
        glReadPixels(0, 0, 1, 1, cases[k].format, cases[k].type, read);
        glPixelStorei(GL_PACK_SWAP_BYTES, 0);
        CHECK(memcmp(read, given, sizeof read) == 0, "case %zu, swapped %zu", k, swaps);
    }
}

GL_TEST(a_large_image_survives_conversion_on_several_threads)
{
    enum {
        LARGE = 301
    };
    static GLushort given[LARGE][LARGE][2];
    static float sums[LARGE][LARGE][2];
    for (int i = 0; i < 2 * LARGE * LARGE; i++) {
        given[i / 2 / LARGE][i / 2 % LARGE][i % 2] = (GLushort)(i % 251 * 257);
    }
    new_framebuffer(LARGE, 0);
    glWindowPos2i(0, 0);
    glDrawPixels(LARGE, LARGE, GL_LUMINANCE_ALPHA, GL_UNSIGNED_SHORT, given);
    glPixelTransferf(GL_BLUE_SCALE, 0.5f);
    glReadPixels(0, 0, LARGE, LARGE, GL_LUMINANCE_ALPHA, GL_FLOAT, sums);
    for (int i = 0; i < 2 * LARGE * LARGE; i++) {
        const double expected = fmin(i % 251 / 255.0 * (i % 2 ? 1 : 2.5), 1);
        CHECK(fabs(sums[i / 2 / LARGE][i / 2 % LARGE][i % 2] - expected) < 1e-6, "value %d", i);
    }
}

GL_TEST(drawn_depths_are_tested_and_drawn_colours_are_textured)
{
    glEnable(GL_DEPTH_TEST);
    glRecti(0, 0, SIZE, SIZE); /* white, at depth 0.5 */
    glColor3f(1, 0, 0);
    glWindowPos2i(4, 4);
    glPixelZoom(1.5f, 2);
    glDrawPixels(2, 1, GL_DEPTH_COMPONENT, GL_FLOAT, (float[]){0.75f, 0.25f});
    GLushort depths[3];
    glReadPixels(4, 5, 3, 1, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, depths);
    CHECK(depths[0] == 0x8000 && depths[2] == 0x4000, "%#x, %#x", depths[0], depths[2]);
    CHECK_PIXEL(4, 5, 0xffffffff, 0);
    CHECK_PIXEL(6, 5, 0xff0000ff, 0);
    CHECK_PIXEL(7, 5, 0xffffffff, 0);

    plain_texture(GL_RGBA, 0x80ff00ff);
    glWindowPos2i(20, 20);
    glDrawPixels(1, 1, GL_RGB, GL_UNSIGNED_BYTE, (GLubyte[]){100, 50, 255});
    CHECK_PIXEL(20, 21, 0x323200ff, 0);
}

GL_TEST(stencil_bits_keep_their_places_in_a_bitmap)
{
    glWindowPos2i(0, 0);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 3);
    glDrawPixels(9, 1, GL_STENCIL_INDEX, GL_BITMAP, (GLubyte[]){0x15, 0x30});
    GLubyte values[9], bits[2] = {0, 0xff};
    glReadPixels(0, 0, 9, 1, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, values);
    CHECK(memcmp(values, (GLubyte[]){1, 0, 1, 0, 1, 0, 0, 1, 1}, sizeof values) == 0, "unpacked");
    glPixelStorei(GL_PACK_SKIP_PIXELS, 2);
    glPixelStorei(GL_PACK_LSB_FIRST, GL_TRUE);
    glReadPixels(0, 0, 9, 1, GL_STENCIL_INDEX, GL_BITMAP, bits);
    CHECK(bits[0] == 0x54 && bits[1] == 0xfe, "%#x, %#x", bits[0], bits[1]);
}

GL_TEST(the_accumulation_buffer_sums_within_the_scissor_box)
{
    GLint bits = 0;
    glGetIntegerv(GL_ACCUM_RED_BITS, &bits);
    if (bits == 0) { /* as in EGL */
        glAccum(GL_LOAD, 1);
        CHECK_ERROR(GL_INVALID_OPERATION);
        return;
    }
    glClearAccum(0.2f, 0, -0.2f, 0);
    glClearColor(0.4f, 0.8f, 0.8f, 1);
    glClear(GL_ACCUM_BUFFER_BIT | GL_COLOR_BUFFER_BIT);
    glAccum(GL_ACCUM, 0.5f); /* 0.4, 0.4, 0.2, 0.5 */
    glEnable(GL_SCISSOR_TEST);
    glScissor(5, 6, 9, 9);
    glAccum(GL_MULT, 0.5f);
    glAccum(GL_ADD, -0.1f);
    glDisable(GL_SCISSOR_TEST);
    glAccum(GL_RETURN, 2);
    CHECK_PIXEL(4, 6, 0xcccc66ff, 1);
    CHECK_PIXEL(5, 6, 0x3333004d, 1);
    glColorMask(1, 0, 1, 1);
    glAccum(GL_RETURN, 1);
    CHECK_PIXEL(4, 6, 0x66cc3380, 1);
}

GL_TEST(popping_restores_a_framebuffer_objects_buffers)
{
    new_framebuffer(SIZE, 0);
    glPushAttrib(GL_COLOR_BUFFER_BIT | GL_PIXEL_MODE_BIT);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    glPopAttrib();
    glRecti(0, 0, 9, 9);
    CHECK_PIXEL(4, 4, 0xffffffff, 0);
}

int run_pixel_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixels_of_each_type_go_in_and_come_out_in_either_byte_order),
        cmocka_unit_test(a_large_image_survives_conversion_on_several_threads),
        cmocka_unit_test(drawn_depths_are_tested_and_drawn_colours_are_textured),
        cmocka_unit_test(stencil_bits_keep_their_places_in_a_bitmap),
        cmocka_unit_test(the_accumulation_buffer_sums_within_the_scissor_box),
        cmocka_unit_test(popping_restores_a_framebuffer_objects_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
