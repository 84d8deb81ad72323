#include "gl/canvas.h"

#define GLX_GLXEXT_PROTOTYPES
#include <GL/glx.h>
#include <pthread.h>

struct canvas {
    GLXContext context;
    Window window;
};

static Display *display;
static GLXFBConfig config;

static void connect_once(void)
{
    const int wanted[] = {GLX_DOUBLEBUFFER,
                          True,
                          GLX_ALPHA_SIZE,
                          8,
                          GLX_STENCIL_SIZE,
                          8,
                          GLX_ACCUM_RED_SIZE,
                          1,
                          None};
    XInitThreads();
    display = XOpenDisplay(NULL);
    int count = 0;
    GLXFBConfig *configs = display ? glXChooseFBConfig(display, 0, wanted, &count) : NULL;
    CHECK(configs, "no display, or no config");
    config = configs[0];
    XFree(configs);
}

static void open_display(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, connect_once);
}

canvas *open_canvas(canvas *share)
{
    open_display();
    canvas *opened = malloc(sizeof *opened);
    XVisualInfo *visual = glXGetVisualFromFBConfig(display, config);
    CHECK(opened && visual, "out of memory");
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    *opened = (canvas){glXCreateContext(display, visual, share ? share->context : NULL, True),
                       XCreateWindow(display, root, 0, 0, SIZE, SIZE, 0, visual->depth, InputOutput,
                                     visual->visual, CWColormap | CWBorderPixel, &attributes)};
    XFree(visual);
    use_canvas(opened);
    return opened;
}

void use_canvas(canvas *used)
{
    CHECK(glXMakeCurrent(display, used->window, used->context), "refused");
}

void close_canvas(canvas *closed)
{
    glXMakeCurrent(display, None, NULL);
    glXDestroyContext(display, closed->context);
    XDestroyWindow(display, closed->window);
    free(closed);
}

uint32_t shown_pixel(canvas *shown, int x, int y)
{
    XMapRaised(display, shown->window);
    XSync(display, False);
    glXSwapBuffers(display, shown->window);
    XImage *image = XGetImage(display, shown->window, x, SIZE - 1 - y, 1, 1, AllPlanes, ZPixmap);
    uint32_t color = (uint32_t)XGetPixel(image, 0, 0) & 0xffffff;
    XDestroyImage(image);
    return color;
}

static int ignore_error(Display *failed, XErrorEvent *error)
{
    (void)failed, (void)error;
    return 0;
}

bool can_have_version(int major, int minor)
{
    open_display();
    PFNGLXCREATECONTEXTATTRIBSARBPROC create = (PFNGLXCREATECONTEXTATTRIBSARBPROC)glXGetProcAddress(
        (GLubyte *)"glXCreateContextAttribsARB");
    XErrorHandler before = XSetErrorHandler(ignore_error);
    GLXContext context = create(
        display, config, NULL, True,
        (int[]){GLX_CONTEXT_MAJOR_VERSION_ARB, major, GLX_CONTEXT_MINOR_VERSION_ARB, minor, None});
    XSetErrorHandler(before);
    if (context) {
        glXDestroyContext(display, context);
    }
    return context;
}
