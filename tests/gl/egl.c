#include "gl/canvas.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

struct canvas {
    EGLDisplay display;
    EGLContext context;
    EGLSurface surface;
};

static EGLDisplay open_display(EGLConfig *config)
{
    const EGLint wanted[] = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,
                             EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_BIT,
                             EGL_ALPHA_SIZE,
                             8,
                             EGL_STENCIL_SIZE,
                             8,
                             EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLint count = 0;
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
              eglChooseConfig(display, wanted, config, 1, &count) && count == 1,
          "error %#x", eglGetError());
    return display;
}

canvas *open_canvas(canvas *share)
{
    canvas *opened = malloc(sizeof *opened);
    CHECK(opened, "out of memory");
    EGLConfig config = NULL;
    EGLDisplay display = open_display(&config);
    *opened =
        (canvas){display, eglCreateContext(display, config, share ? share->context : NULL, NULL),
                 eglCreatePbufferSurface(display, config,
                                         (EGLint[]){EGL_WIDTH, SIZE, EGL_HEIGHT, SIZE, EGL_NONE})};
    use_canvas(opened);
    return opened;
}

void use_canvas(canvas *used)
{
    CHECK(eglMakeCurrent(used->display, used->surface, used->surface, used->context), "error %#x",
          eglGetError());
}

void close_canvas(canvas *closed)
{
    eglDestroySurface(closed->display, closed->surface);
    eglDestroyContext(closed->display, closed->context);
    eglReleaseThread();
    free(closed);
}

uint32_t shown_pixel(canvas *shown, int x, int y)
{
    CHECK(eglSwapBuffers(shown->display, shown->surface), "error %#x", eglGetError());
    return read_pixel(x, y) >> 8;
}

bool can_have_version(int major, int minor)
{
    EGLConfig config = NULL;
    EGLDisplay display = open_display(&config);
    EGLContext context = eglCreateContext(
        display, config, NULL,
        (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, major, EGL_CONTEXT_MINOR_VERSION, minor, EGL_NONE});
    return context && eglDestroyContext(display, context);
}
