/* The tests see OpenGL as a program does. They are built three times, and each of osmesa.c, egl.c
 * and glx.c opens a canvas in its own way. */
#ifndef TEST_GL_CANVAS_H
#define TEST_GL_CANVAS_H

#include "support/support.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
#include <math.h>
#include <string.h>

#define SIZE 64

/* A context with SIZE x SIZE pixels of RGBA, depth and stencil. */
typedef struct canvas canvas;

/* Makes it current. `share` may be NULL. Any thread may call these. */
canvas *open_canvas(canvas *share);
void use_canvas(canvas *used);
void close_canvas(canvas *closed);

/* Finishes the frame, and returns a pixel as it comes out of the platform: 0xRRGGBB. */
uint32_t shown_pixel(canvas *shown, int x, int y);

bool can_have_version(int major, int minor);

/* A test on a new canvas, with coordinates in pixels. It must leave no error. */
#define GL_TEST(name)                    \
    static void name##_body(void);       \
    TEST(name)                           \
    {                                    \
        canvas *own = open_canvas(NULL); \
        use_pixel_coordinates();         \
        name##_body();                   \
        CHECK_ERROR(GL_NO_ERROR);        \
        close_canvas(own);               \
    }                                    \
    static void name##_body(void)

#define CHECK_ERROR(expected)                           \
    do {                                                \
        GLenum error = glGetError();                    \
        CHECK(error == (expected), "error %#x", error); \
    } while (0)

/* Colours are 0xRRGGBBAA. */
#define CHECK_PIXEL(x, y, expected, tolerance)                                             \
    CHECK(color_distance(read_pixel(x, y), expected) <= (tolerance), "%08x, and not %08x", \
          read_pixel(x, y), (uint32_t)(expected))

static inline void use_pixel_coordinates(void)
{
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glOrtho(0, SIZE, 0, SIZE, -1, 1);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

static inline uint32_t read_pixel(int x, int y)
{
    uint32_t color = 0;
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_INT_8_8_8_8, &color);
    return color;
}

static inline int color_distance(uint32_t a, uint32_t b)
{
    int greatest = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        int distance = abs((int)(a >> shift & 255) - (int)(b >> shift & 255));
        greatest = distance > greatest ? distance : greatest;
    }
    return greatest;
}

/* Binds a new texture of one colour, and enables it. */
static inline GLuint plain_texture(GLenum format, uint32_t color)
{
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, 1, 1, 0, GL_RGBA, GL_UNSIGNED_INT_8_8_8_8,
                 &color);
    glEnable(GL_TEXTURE_2D);
    return texture;
}

/* Binds a new framebuffer of that size, with depth and stencil. */
static inline GLuint new_framebuffer(int size, int samples)
{
    static const GLenum parts[][2] = {{GL_RGBA8, GL_COLOR_ATTACHMENT0},
                                      {GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL_ATTACHMENT}};
    GLuint framebuffer = 0, renderbuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (size_t i = 0; i < COUNT(parts); i++) {
        glGenRenderbuffers(1, &renderbuffer);
        glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, parts[i][0], size, size);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, parts[i][1], GL_RENDERBUFFER, renderbuffer);
    }
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    return framebuffer;
}

/* Each returns how many failed. */
int run_vertex_tests(void);
int run_primitive_tests(void);
int run_pixel_tests(void);
int run_texture_tests(void);
int run_texture_function_tests(void);
int run_fragment_tests(void);
int run_context_tests(void);

/* Writes the hashes of the frames that the same-bits test draws. */
int write_hashes(const char *path);

#endif
