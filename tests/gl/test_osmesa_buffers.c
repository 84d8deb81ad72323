/* What only OSMesa has: the layouts of the program's buffer, and the calls that describe it. */
#include "gl/canvas.h"

#include <GL/osmesa.h>
#include <string.h>

static GLint osmesa_integer(GLint name)
{
    GLint value = -1;
    OSMesaGetIntegerv(name, &value);
    return value;
}

TEST(each_format_has_its_order_of_channels)
{
    static const struct {
        GLenum format, type;
        size_t size;
        union {
            uint8_t bytes[16];
            uint16_t shorts[8];
            float floats[4];
        } pixel;
    } cases[] = {
        {OSMESA_RGBA, GL_UNSIGNED_BYTE, 4, {{255, 0, 51, 102}}},
        {OSMESA_BGRA, GL_UNSIGNED_BYTE, 4, {{51, 0, 255, 102}}},
        {OSMESA_ARGB, GL_UNSIGNED_BYTE, 4, {{102, 255, 0, 51}}},
        {OSMESA_RGB, GL_UNSIGNED_BYTE, 3, {{255, 0, 51}}},
        {OSMESA_BGR, GL_UNSIGNED_BYTE, 3, {{51, 0, 255}}},
        {OSMESA_RGB_565, GL_UNSIGNED_SHORT_5_6_5, 2, {.shorts = {31 << 11 | 6}}},
        {OSMESA_RGBA, GL_UNSIGNED_SHORT, 8, {.shorts = {65535, 0, 13107, 26214}}},
        {OSMESA_RGBA, GL_FLOAT, 16, {.floats = {1, 0, 0.2f, 0.4f}}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        _Alignas(float) uint8_t buffer[3 * 3 * 16 + 1];
        memset(buffer, 7, sizeof buffer);
        OSMesaContext context = OSMesaCreateContext(cases[i].format, NULL);
        CHECK(OSMesaMakeCurrent(context, buffer, cases[i].type, 3, 3), "case %zu", i);
        glClearColor(1, 0, 0.2f, 0.4f);
        glClear(GL_COLOR_BUFFER_BIT);
        glFinish();
        const size_t size = cases[i].size;
        CHECK(memcmp(buffer + 8 * size, cases[i].pixel.bytes, size) == 0, "case %zu", i);
        CHECK(buffer[9 * size] == 7, "case %zu writes past its rows", i);
        CHECK(osmesa_integer(OSMESA_FORMAT) == (GLint)cases[i].format &&
                  osmesa_integer(OSMESA_TYPE) == (GLint)cases[i].type,
              "case %zu", i);
        OSMesaDestroyContext(context);
    }
    CHECK(!OSMesaCreateContext(OSMESA_COLOR_INDEX, NULL), "there is no colour index mode");
}

TEST(rows_may_be_longer_and_run_downwards)
{
    uint32_t buffer[2][5] = {{[4] = 7}, {[4] = 7}};
    OSMesaContext context = OSMesaCreateContext(OSMESA_BGRA, NULL);
    CHECK(OSMesaMakeCurrent(context, buffer, GL_UNSIGNED_BYTE, 4, 2), "refused");
    OSMesaPixelStore(OSMESA_ROW_LENGTH, 5);
    OSMesaPixelStore(OSMESA_Y_UP, 0);
    CHECK(osmesa_integer(OSMESA_WIDTH) == 4 && osmesa_integer(OSMESA_HEIGHT) == 2 &&
              osmesa_integer(OSMESA_ROW_LENGTH) == 5 && osmesa_integer(OSMESA_Y_UP) == 0,
          "the layout");
    glClear(GL_COLOR_BUFFER_BIT);
    glRectf(-1, -1, 0, 0);
    glFinish();
    const uint32_t expected[2][5] = {{0, 0, 0, 0, 7}, {~0u, ~0u, 0, 0, 7}};
    CHECK(memcmp(buffer, expected, sizeof buffer) == 0, "the lower left quarter");
    OSMesaPixelStore(OSMESA_ROW_LENGTH, -1);
    CHECK_ERROR(GL_INVALID_VALUE);
    OSMesaDestroyContext(context);
}

TEST(the_getters_give_finished_buffers)
{
    uint32_t buffer[2][4] = {0};
    OSMesaContext context = OSMesaCreateContext(OSMESA_RGBA, NULL);
    CHECK(OSMesaMakeCurrent(context, buffer, GL_UNSIGNED_BYTE, 4, 2), "refused");
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    glTranslatef(0, 0, -0.5f);
    glRectf(-1, -1, 0, 0);
    GLint width = 0, height = 0, format = 0, bytes = 0;
    void *given = NULL;
    CHECK(OSMesaGetColorBuffer(context, &width, &height, &format, &given), "no colours");
    CHECK(width == 4 && height == 2 && format == OSMESA_RGBA && given == buffer, "the layout");
    CHECK(buffer[0][1] == ~0u, "the rectangle is not there yet");
    CHECK(OSMesaGetDepthBuffer(context, &width, &height, &bytes, &given) && bytes == 4, "no depth");
    const uint32_t *depths = given;
    CHECK(depths[1] == 0x400000 && depths[5] == 0xffffff, "%#x, %#x", depths[1], depths[5]);
    OSMesaDestroyContext(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_has_its_order_of_channels),
        cmocka_unit_test(rows_may_be_longer_and_run_downwards),
        cmocka_unit_test(the_getters_give_finished_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
