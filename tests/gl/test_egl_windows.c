/* EGL on X windows. What a window shows is read back through X. */
#include "gl/canvas.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <X11/Xutil.h>

static Display *server;

typedef struct drawing {
    EGLDisplay display;
    EGLConfig config;
    EGLContext context;
    Window window;
} drawing;

/* As xscreensaver asks, before it draws with OpenGL. */
static const EGLint for_windows[] = {EGL_SURFACE_TYPE, EGL_WINDOW_BIT, EGL_RENDERABLE_TYPE,
                                     EGL_OPENGL_ES2_BIT, EGL_NONE};

static drawing start_drawing(EGLDisplay display)
{
    drawing made = {display};
    EGLint count = 0, visual = 0;
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
              eglChooseConfig(display, for_windows, &made.config, 1, &count) && count == 1 &&
              eglGetConfigAttrib(display, made.config, EGL_NATIVE_VISUAL_ID, &visual),
          "error %#x", eglGetError());
    CHECK((VisualID)visual == DefaultVisual(server, 0)->visualid, "visual %#x", visual);
    made.context = eglCreateContext(display, made.config, NULL, NULL);
    made.window = XCreateSimpleWindow(server, DefaultRootWindow(server), 0, 0, SIZE, SIZE, 0, 0, 0);
    XMapWindow(server, made.window);
    XSync(server, False);
    return made;
}

static void finish_drawing(drawing made)
{
    CHECK_ERROR(GL_NO_ERROR);
    eglReleaseThread();
    eglTerminate(made.display);
    XDestroyWindow(server, made.window);
}

static void draw_on(drawing made, EGLSurface surface)
{
    CHECK(surface && eglMakeCurrent(made.display, surface, surface, made.context), "error %#x",
          eglGetError());
}

/* Red at the lower left, on blue. */
static void show_frame(drawing made, EGLSurface surface, int size)
{
    glViewport(0, 0, size, size);
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glColor3f(1, 0, 0);
    glRectf(-1, -1, 0, 0);
    EGLint width = 0; /* its reply comes after the server has shown the frame */
    CHECK(eglSwapBuffers(made.display, surface) &&
              eglQuerySurface(made.display, surface, EGL_WIDTH, &width) && width == size,
          "width %d, error %#x", width, eglGetError());
    XImage *image =
        XGetImage(server, made.window, 0, 0, (unsigned)size, (unsigned)size, 0xffffff, ZPixmap);
    unsigned long low = XGetPixel(image, 1, size - 1), high = XGetPixel(image, size - 1, 1);
    XDestroyImage(image);
    CHECK(low == 0xff0000 && high == 0x0000ff, "%06lx and %06lx", low, high);
}

TEST(a_window_shows_frames_and_changes_its_size)
{
    drawing made = start_drawing(eglGetPlatformDisplay(EGL_PLATFORM_X11_KHR, server, NULL));
    EGLSurface surface =
        eglCreatePlatformWindowSurface(made.display, made.config, &made.window, NULL);
    draw_on(made, surface);
    show_frame(made, surface, SIZE);
    XResizeWindow(server, made.window, 2 * SIZE, 2 * SIZE);
    show_frame(made, surface, 2 * SIZE);
    finish_drawing(made);
}

TEST(a_context_moves_from_a_pbuffer_to_a_window_of_the_default_display)
{
    drawing made = start_drawing(eglGetDisplay(EGL_DEFAULT_DISPLAY));
    draw_on(made, eglCreatePbufferSurface(made.display, made.config,
                                          (EGLint[]){EGL_WIDTH, 8, EGL_HEIGHT, 8, EGL_NONE}));
    glDrawBuffer(GL_BACK);
    glRectf(-1, -1, 1, 1);
    CHECK_PIXEL(4, 4, 0xffffffff, 0);
    EGLSurface surface = eglCreateWindowSurface(made.display, made.config, made.window, NULL);
    draw_on(made, surface);
    show_frame(made, surface, SIZE);
    finish_drawing(made);
}

TEST(displays_are_separate_and_refuse_windows_that_they_cannot_have)
{
    drawing made = start_drawing(eglGetDisplay(server));
    EGLDisplay other = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLint count = -1;
    CHECK(eglInitialize(other, NULL, NULL) &&
              eglChooseConfig(other, for_windows, NULL, 0, &count) && count == 0,
          "%d configs", count);
    CHECK(!eglDestroyContext(other, made.context) && eglGetError() == EGL_BAD_CONTEXT, "shared");
    eglTerminate(other);
    CHECK(!eglCreateWindowSurface(made.display, made.config, None, NULL) &&
              eglGetError() == EGL_BAD_NATIVE_WINDOW,
          "no window");
    draw_on(made, eglCreateWindowSurface(made.display, made.config, made.window, NULL));
    finish_drawing(made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_shows_frames_and_changes_its_size),
        cmocka_unit_test(a_context_moves_from_a_pbuffer_to_a_window_of_the_default_display),
        cmocka_unit_test(displays_are_separate_and_refuse_windows_that_they_cannot_have),
    };
    server = XOpenDisplay(NULL);
    int failed = server ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    if (server) {
        XCloseDisplay(server);
    }
    return failed;
}
