/* Fails each allocation of a frame in turn. The linker sends malloc and its kin here. */
#include "gl/canvas.h"
#include "gl/platform/platform.h"

static struct {
    long count, fails_at; /* 0: none fails */
    bool goes_on_failing;
    long live;
} heap;

static bool fails(void)
{
    heap.count++;
    return heap.fails_at &&
           (heap.count == heap.fails_at || (heap.goes_on_failing && heap.count > heap.fails_at));
}

static void *counted(void *memory)
{
    heap.live += memory != NULL;
    return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(malloc) __real_malloc, __wrap_malloc;
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(realloc) __real_realloc, __wrap_realloc;
__typeof__(free) __real_free, __wrap_free;

void *__wrap_malloc(size_t bytes)
{
    return fails() ? NULL : counted(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t bytes)
{
    return !memory ? __wrap_malloc(bytes) : fails() ? NULL : __real_realloc(memory, bytes);
}

void __wrap_free(void *memory)
{
    heap.live -= memory != NULL;
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static float noise[1024];

static void send_shape(GLenum mode, int x)
{
    glBegin(mode);
    for (int i = 0; i < 4; i++) {
        const int s = i == 1 || i == 2, t = i / 2;
        glColor3fv(noise + x + i);
        glTexCoord2i(2 * s - 1, t);
        glVertex2i(x + 7 * s + t, 40 + 9 * t + s);
    }
    glEnd();
}

static void draw_geometry(GLuint name)
{
    glNewList(name, GL_COMPILE);
    send_shape(GL_POLYGON, 0);
    glBitmap(8, 4, 0, 0, 0, 0, (const GLubyte *)noise);
    glEndList();
    glRasterPos2i(2, 55);
    glCallLists(1, GL_UNSIGNED_INT, &name);
    const GLenum capabilities[] = {GL_POLYGON_SMOOTH, GL_LINE_STIPPLE, GL_LIGHTING, GL_FOG};
    for (int i = 0; i < 4; i++) {
        glEnable(capabilities[i]);
        send_shape(i == 1 ? GL_LINE_LOOP : GL_QUADS, 10 + 10 * i);
        glDisable(capabilities[i]);
    }
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glBufferData(GL_ARRAY_BUFFER, 24, (float[]){0, 30, 9, 30, 5, 38}, GL_STATIC_DRAW);
    glInterleavedArrays(GL_V2F, 0, NULL);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, (GLubyte[]){0, 1, 2});
    glMap1f(GL_MAP1_VERTEX_3, 0, 1, 3, 2, (float[]){20, 30, 0, 40, 35, 0});
    glEnable(GL_MAP1_VERTEX_3);
    glEvalMesh1(GL_LINE, 0, 1);
}

static void draw_images(GLuint name)
{
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, GL_TRUE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 6, 6, 1, GL_RGB, GL_FLOAT, noise);
    glEnable(GL_TEXTURE_2D);
    send_shape(GL_TRIANGLE_FAN, 50);
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 2, 42, 3, 3);
    glRecti(50, 30, 59, 39);
    glDisable(GL_TEXTURE_2D);

    glBindTexture(GL_TEXTURE_2D, name + 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, 8, 8, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                 noise);
    glBindRenderbuffer(GL_RENDERBUFFER, name);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 8, 8);
    glBindFramebuffer(GL_FRAMEBUFFER, name);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, name + 1, 0);
    glEnable(GL_DEPTH_TEST);
    glRecti(0, 0, 8, 8);
    glDisable(GL_DEPTH_TEST);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, 8, 8, 0, 0, 16, 16, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT,
                      GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);

    glWindowPos2i(20, 0);
    glDrawPixels(8, 8, GL_RGB, GL_FLOAT, noise);
    glDrawPixels(8, 8, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, noise);
    glWindowPos2i(30, 0);
    glCopyPixels(0, 0, 9, 9, GL_COLOR);
    glAccum(GL_LOAD, 0.75f);
    glAccum(GL_RETURN, 1);
}

typedef struct frame {
    uint32_t colors[SIZE * SIZE], depths_and_stencil[SIZE * SIZE];
} frame;

/* Each frame makes its objects anew, from `name` on. */
static GLenum draw_frame(GLuint name, frame *out)
{
    glColor3f(1, 1, 1);
    glTexCoord2f(0, 0);
    use_pixel_coordinates();
    glPushAttrib(GL_LINE_BIT);
    glLineStipple(1, 0x3333);
    draw_geometry(name);
    draw_images(name);
    glPopAttrib();
    glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, out->colors);
    glReadPixels(0, 0, SIZE, SIZE, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, out->depths_and_stencil);
    GLenum first = glGetError();
    while (glGetError() != GL_NO_ERROR) {
    }
    return first;
}

/* Returns whether there were that many allocations. */
static bool run_with_failure(long fails_at, bool goes_on_failing, frame *expected)
{
    static frame drawn;
    const long live = heap.live;
    heap.count = 0;
    heap.fails_at = fails_at;
    heap.goes_on_failing = goes_on_failing;
    gl_surface surface = {{true, .depth = true, .stencil = true, .accum = true}};
    gl_context *gl = gl_create_context(NULL);
    bool has_started = gl && gl_resize_surface(&surface, SIZE, SIZE, NULL, NULL) &&
                       gl_make_current(gl, &surface, &surface);
    GLenum error = has_started ? draw_frame(1, fails_at ? &drawn : expected) : GL_OUT_OF_MEMORY;
    const bool has_failed = fails_at && heap.count >= fails_at;
    heap.fails_at = 0;
    CHECK((has_failed && error == GL_OUT_OF_MEMORY) ||
              (error == GL_NO_ERROR && (!fails_at || memcmp(&drawn, expected, sizeof drawn) == 0)),
          "allocation %ld: error %#x, or a wrong frame without one", fails_at, error);
    if (has_started) {
        error = draw_frame(3, &drawn);
        CHECK(error == GL_NO_ERROR && memcmp(&drawn, expected, sizeof drawn) == 0,
              "allocation %ld: error %#x in the next frame, or wrong pixels", fails_at, error);
    }
    gl_make_current(NULL, NULL, NULL);
    if (gl) {
        gl_destroy_context(gl);
    }
    gl_finalize_surface(&surface);
    CHECK(heap.live == live, "allocation %ld: %ld blocks leak", fails_at, heap.live - live);
    return has_failed;
}

TEST(a_failed_allocation_is_reported_and_the_context_goes_on)
{
    static frame expected;
    for (size_t i = 0; i < COUNT(noise); i++) {
        noise[i] = (float)(i * 37 % 101) / 100;
    }
    setenv("RASTRUM_GL_THREADS", "1", true);
    run_with_failure(0, false, &expected);
    long number = 1;
    while (run_with_failure(number, false, &expected) &&
           run_with_failure(number, true, &expected)) {
        number++;
    }
    CHECK(number > 60, "only %ld allocations", number);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_reported_and_the_context_goes_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
