/* A user's OpenGL program, linked with the system's libraries. It draws through OSMesa or EGL if
 * that macro is defined, else through GLX, and fails unless Rastrum drew the right pixels. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    SIZE = 16
};

#if defined(OSMESA)
#include <GL/osmesa.h>

static bool make_context(void)
{
    static GLubyte buffer[SIZE][SIZE][4];
    OSMesaContext context = OSMesaCreateContext(OSMESA_RGBA, NULL);
    return context && OSMesaMakeCurrent(context, buffer, GL_UNSIGNED_BYTE, SIZE, SIZE);
}
#elif defined(EGL)
#include <EGL/egl.h>
#include <GL/gl.h>

static bool make_context(void)
{
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, SIZE, EGL_HEIGHT, SIZE, EGL_NONE};
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    EGLConfig config;
    EGLint count = 0;
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &count) || !count) {
        return false;
    }
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    return eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, NULL));
}
#else
#include <GL/glx.h>

static bool make_context(void)
{
    Display *display = XOpenDisplay(NULL);
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, None};
    XVisualInfo *visual = display ? glXChooseVisual(display, 0, wanted) : NULL;
    if (!visual) {
        return false;
    }
    const Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    const Window window = XCreateWindow(display, root, 0, 0, SIZE, SIZE, 0, visual->depth,
                                        InputOutput, visual->visual, CWColormap, &attributes);
    return glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
}
#endif

int main(void)
{
    if (!make_context()) {
        puts("no context");
        return 1;
    }
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glColor3f(1, 0, 0);
    glBegin(GL_TRIANGLES);
    glVertex2f(-1, -1);
    glVertex2f(1, -1);
    glVertex2f(-1, 1);
    glEnd();

    GLubyte pixels[SIZE][SIZE][3];
    glReadPixels(0, 0, SIZE, SIZE, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    const GLubyte *inside = pixels[2][2], *outside = pixels[SIZE - 2][SIZE - 2];
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    printf("%s drew %d %d %d on %d %d %d\n", renderer, inside[0], inside[1], inside[2], outside[0],
           outside[1], outside[2]);
    return !strstr(renderer, "Rastrum") || memcmp(inside, (GLubyte[]){255, 0, 0}, 3) != 0 ||
           memcmp(outside, (GLubyte[]){0, 0, 255}, 3) != 0;
}
