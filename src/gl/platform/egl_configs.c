/* EGL's configurations, and the X visual that they have for windows. */
#include "gl/platform/egl.h"

/* Handles are addresses in this. */
static const char configs[CONFIG_COUNT];

Display *egl_connect(egl_display *display)
{
    if (!display->server && IS_ONE_OF(display->platform, EGL_NONE, EGL_PLATFORM_X11_KHR)) {
        display->server = display->native ? display->native : XOpenDisplay(NULL);
    }
    Display *server = display->server;
    if (server) {
        int screen = display->screen < 0 ? DefaultScreen(server) : display->screen;
        int count = 0;
        XVisualInfo *visuals = x11_visuals(server, screen, &count);
        display->visual = visuals ? visuals->visualid : 0;
        XFree(visuals);
    }
    return server;
}

/* The surface decides on a back buffer, and EGL knows no accumulation buffer. */
static bool is_offered(int index)
{
    return !gl_config_at(index).double_buffer && !gl_config_at(index).accum;
}

int egl_config_index(EGLint *error, EGLConfig handle)
{
    uintptr_t index = (uintptr_t)handle - (uintptr_t)configs;
    return require(error, index < CONFIG_COUNT && is_offered((int)index), EGL_BAD_CONFIG)
               ? (int)index
               : 0;
}

static gl_config_attribute find_attribute(int index, VisualID visual, EGLint name)
{
    gl_config config = gl_config_at(index);
    const gl_config_attribute all[] = {
        {EGL_CONFIG_ID, index + 1, MATCH_EXACT},
        {EGL_BUFFER_SIZE, config.alpha ? 32 : 24, MATCH_AT_LEAST},
        {EGL_RED_SIZE, 8, MATCH_AT_LEAST},
        {EGL_GREEN_SIZE, 8, MATCH_AT_LEAST},
        {EGL_BLUE_SIZE, 8, MATCH_AT_LEAST},
        {EGL_ALPHA_SIZE, config.alpha * 8, MATCH_AT_LEAST},
        {EGL_LUMINANCE_SIZE, 0, MATCH_AT_LEAST},
        {EGL_ALPHA_MASK_SIZE, 0, MATCH_AT_LEAST},
        {EGL_DEPTH_SIZE, config.depth * 24, MATCH_AT_LEAST},
        {EGL_STENCIL_SIZE, config.stencil * 8, MATCH_AT_LEAST},
        {EGL_SAMPLE_BUFFERS, config.samples > 0, MATCH_AT_LEAST},
        {EGL_SAMPLES, config.samples, MATCH_AT_LEAST},
        {EGL_COLOR_BUFFER_TYPE, EGL_RGB_BUFFER, MATCH_EXACT},
        {EGL_CONFIG_CAVEAT, EGL_NONE, MATCH_EXACT},
        {EGL_CONFORMANT, EGL_OPENGL_BIT, MATCH_MASK},
        {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT},
        {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT | (visual ? EGL_WINDOW_BIT : 0), MATCH_MASK},
        {EGL_LEVEL, 0, MATCH_EXACT},
        {EGL_BIND_TO_TEXTURE_RGB, EGL_FALSE, MATCH_EXACT},
        {EGL_BIND_TO_TEXTURE_RGBA, EGL_FALSE, MATCH_EXACT},
        {EGL_NATIVE_RENDERABLE, EGL_FALSE, MATCH_EXACT},
        {EGL_NATIVE_VISUAL_ID, (int)visual},
        {EGL_NATIVE_VISUAL_TYPE, visual ? TrueColor : EGL_NONE},
        {EGL_TRANSPARENT_TYPE, EGL_NONE, MATCH_EXACT},
        {EGL_TRANSPARENT_RED_VALUE},
        {EGL_TRANSPARENT_GREEN_VALUE},
        {EGL_TRANSPARENT_BLUE_VALUE},
        {EGL_MIN_SWAP_INTERVAL},
        {EGL_MAX_SWAP_INTERVAL},
        {EGL_MAX_PBUFFER_WIDTH, RST_MAX_SIZE},
        {EGL_MAX_PBUFFER_HEIGHT, RST_MAX_SIZE},
        {EGL_MAX_PBUFFER_PIXELS, RST_MAX_SIZE * RST_MAX_SIZE},
    };
    return gl_find_config_attribute(all, RST_COUNT(all), name);
}

/* A list that leaves out the kind of surface gets what there is, and not only windows. The API does
 * not count: xscreensaver asks for OpenGL ES and then uses OpenGL, as Mesa's configs have both. */
EGLBoolean egl_choose_config(egl_display *display, const EGLint *attributes, EGLConfig *chosen,
                             EGLint size, EGLint *count)
{
    EGLint error = egl_enter(display), found = 0;
    EGLint apis = attribute_value(attributes, EGL_RENDERABLE_TYPE, EGL_DONT_CARE);
    EGLint surfaces = attribute_value(attributes, EGL_SURFACE_TYPE, EGL_DONT_CARE);
    if (error == EGL_SUCCESS && surfaces & EGL_WINDOW_BIT) {
        egl_connect(display);
    }
    VisualID visual = error == EGL_SUCCESS ? display->visual : 0;
    for (int i = 0; i < CONFIG_COUNT && require(&error, count, EGL_BAD_PARAMETER); i++) {
        bool fits = is_offered(i) && (!chosen || found < size);
        for (const EGLint *pair = attributes; pair && pair[0] != EGL_NONE; pair += 2) {
            gl_config_attribute attribute = find_attribute(i, visual, pair[0]);
            fits &= require(&error, attribute.name, EGL_BAD_ATTRIBUTE) &&
                    gl_config_matches(attribute, pair[1]);
        }
        if (fits && chosen) {
            chosen[found] = (EGLConfig)&configs[i];
        }
        found += fits;
        *count = found;
    }
    if (apis != EGL_DONT_CARE && apis & ~EGL_OPENGL_BIT && !display->has_explained_es) {
        display->has_explained_es = true;
        gl_explain("the program asks for an OpenGL ES configuration, and gets one for desktop "
                   "OpenGL 1.5 only");
    } else if (surfaces != EGL_DONT_CARE && surfaces & EGL_WINDOW_BIT && !visual) {
        gl_explain("the program asks EGL for a window, which needs a 24-bit X screen");
    }
    return egl_leave(error);
}

EGLBoolean egl_get_configs(egl_display *display, EGLConfig *all, EGLint size, EGLint *count)
{
    return egl_choose_config(display, NULL, all, size, count);
}

EGLBoolean egl_get_config_attrib(egl_display *display, EGLConfig config, EGLint name, EGLint *value)
{
    EGLint error = egl_enter(display);
    int index = egl_config_index(&error, config);
    gl_config_attribute attribute =
        find_attribute(index, error == EGL_SUCCESS ? display->visual : 0, name);
    if (require(&error, attribute.name, EGL_BAD_ATTRIBUTE)) {
        gl_put((gl_output){GL_INT, value}, attribute.value);
    }
    return egl_leave(error);
}
