/* GLX's framebuffer configurations and visuals. */
#include "gl/platform/glx.h"

#include <X11/Xlibint.h>

/* The config with everything but multisampling, which a visual has unless it was chosen. */
enum {
    FULLEST = CONFIG_COUNT - 5
};

static int close_display(Display *display, XExtCodes *codes)
{
    (void)codes;
    pthread_mutex_lock(&glx.lock);
    glx_forget_drawables(display);
    for (glx_screen **link = &glx.screens; *link;) {
        glx_screen *screen = *link;
        if (screen->display == display) {
            *link = screen->next;
            free(screen);
        } else {
            link = &screen->next;
        }
    }
    pthread_mutex_unlock(&glx.lock);
    return 0;
}

/* Configs get visuals of their own as far as there are enough. The fullest gets the first. */
static glx_screen *create_screen(Display *display, int number)
{
    int count = 0;
    XVisualInfo *visuals = x11_visuals(display, number, &count);
    if (!visuals) {
        gl_explain("GLX needs a 24-bit true-colour screen");
        return NULL;
    }
    glx_screen *screen = malloc(sizeof *screen);
    XExtCodes *codes = screen ? XAddExtension(display) : NULL;
    if (codes) {
        XESetCloseDisplay(display, codes->extension, close_display);
        *screen = (glx_screen){glx.screens, display, number, 1};
        for (int i = 0; i < CONFIG_COUNT; i++) {
            screen->configs[i] = (glx_config){screen, gl_config_at(i), i,
                                              visuals[(i ^ FULLEST) % count], i == FULLEST};
        }
        glx.screens = screen;
    } else {
        free(screen);
        screen = NULL;
    }
    XFree(visuals);
    return screen;
}

glx_screen *glx_find_screen(Display *display, int number)
{
    pthread_mutex_lock(&glx.lock);
    glx_screen *screen = glx.screens;
    while (screen && (screen->display != display || screen->number != number)) {
        screen = screen->next;
    }
    screen = screen ? screen : create_screen(display, number);
    pthread_mutex_unlock(&glx.lock);
    return screen;
}

const glx_config *glx_config_of_visual(Display *display, const XVisualInfo *visual)
{
    const glx_screen *screen = visual && visual->depth >= 24 && visual->class == TrueColor
                                   ? glx_find_screen(display, visual->screen)
                                   : NULL;
    if (!screen) {
        return NULL;
    }
    pthread_mutex_lock(&glx.lock);
    const glx_config *best = NULL;
    for (const glx_config *c = screen->configs; c < screen->configs + CONFIG_COUNT; c++) {
        if (c->visual.visualid == visual->visualid && (!best || c->chosen > best->chosen)) {
            best = c;
        }
    }
    pthread_mutex_unlock(&glx.lock);
    return best ? best : &screen->configs[FULLEST];
}

static gl_config_attribute find_attribute(const glx_config *c, int name)
{
    const gl_config *config = &c->config;
    int accum = config->accum * ACCUM_BITS;
    const gl_config_attribute all[] = {
        {GLX_USE_GL, True},
        {GLX_RGBA, True},
        {GLX_FBCONFIG_ID, c->index + 1, MATCH_EXACT},
        {GLX_VISUAL_ID, (int)c->visual.visualid},
        {GLX_SCREEN, c->screen->number},
        {GLX_BUFFER_SIZE, config->alpha ? 32 : 24, MATCH_AT_LEAST},
        {GLX_LEVEL, 0, MATCH_EXACT},
        {GLX_DOUBLEBUFFER, config->double_buffer, MATCH_EXACT},
        {GLX_STEREO, False, MATCH_EXACT},
        {GLX_AUX_BUFFERS, 0, MATCH_AT_LEAST},
        {GLX_RED_SIZE, 8, MATCH_AT_LEAST},
        {GLX_GREEN_SIZE, 8, MATCH_AT_LEAST},
        {GLX_BLUE_SIZE, 8, MATCH_AT_LEAST},
        {GLX_ALPHA_SIZE, config->alpha * 8, MATCH_AT_LEAST},
        {GLX_DEPTH_SIZE, config->depth * 24, MATCH_AT_LEAST},
        {GLX_STENCIL_SIZE, config->stencil * 8, MATCH_AT_LEAST},
        {GLX_ACCUM_RED_SIZE, accum, MATCH_AT_LEAST},
        {GLX_ACCUM_GREEN_SIZE, accum, MATCH_AT_LEAST},
        {GLX_ACCUM_BLUE_SIZE, accum, MATCH_AT_LEAST},
        {GLX_ACCUM_ALPHA_SIZE, accum, MATCH_AT_LEAST},
        {GLX_SAMPLE_BUFFERS, config->samples > 0, MATCH_AT_LEAST},
        {GLX_SAMPLES, config->samples, MATCH_AT_LEAST},
        {GLX_RENDER_TYPE, GLX_RGBA_BIT, MATCH_MASK},
        {GLX_DRAWABLE_TYPE, GLX_WINDOW_BIT | GLX_PIXMAP_BIT | GLX_PBUFFER_BIT, MATCH_MASK},
        {GLX_X_RENDERABLE, True, MATCH_EXACT},
        {GLX_X_VISUAL_TYPE, GLX_TRUE_COLOR, MATCH_EXACT},
        {GLX_CONFIG_CAVEAT, GLX_NONE, MATCH_EXACT},
        {GLX_TRANSPARENT_TYPE, GLX_NONE, MATCH_EXACT},
        {GLX_TRANSPARENT_INDEX_VALUE},
        {GLX_TRANSPARENT_RED_VALUE},
        {GLX_TRANSPARENT_GREEN_VALUE},
        {GLX_TRANSPARENT_BLUE_VALUE},
        {GLX_TRANSPARENT_ALPHA_VALUE},
        {GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB, False, MATCH_AT_LEAST},
        {GLX_MAX_PBUFFER_WIDTH, RST_MAX_SIZE},
        {GLX_MAX_PBUFFER_HEIGHT, RST_MAX_SIZE},
        {GLX_MAX_PBUFFER_PIXELS, RST_MAX_SIZE * RST_MAX_SIZE},
    };
    return gl_find_config_attribute(all, RST_COUNT(all), name);
}

static bool matches(const glx_config *config, int name, int wanted)
{
    return gl_config_matches(find_attribute(config, name), wanted);
}

static GLXFBConfig *choose_fb_config(Display *display, int number, const int *attributes,
                                     int *count)
{
    glx_screen *screen = glx_find_screen(display, number);
    GLXFBConfig *chosen = screen ? malloc(CONFIG_COUNT * sizeof(GLXFBConfig)) : NULL;
    *count = 0;
    for (int i = 0; chosen && i < CONFIG_COUNT; i++) {
        bool fits = true;
        for (const int *pair = attributes; pair && pair[0]; pair += 2) {
            fits &= matches(&screen->configs[i], pair[0], pair[1]);
        }
        if (fits) {
            chosen[(*count)++] = (GLXFBConfig)&screen->configs[i];
        }
    }
    if (*count == 0) {
        free(chosen);
        return NULL;
    }
    return chosen;
}

static GLXFBConfig *get_fb_configs(Display *display, int number, int *count)
{
    return choose_fb_config(display, number, NULL, count);
}

static XVisualInfo *get_visual_from_fb_config(Display *display, GLXFBConfig handle)
{
    (void)display;
    glx_config *config = (glx_config *)handle;
    XVisualInfo *visual = malloc(sizeof *visual);
    if (visual) {
        pthread_mutex_lock(&glx.lock);
        *visual = config->visual;
        config->chosen = ++config->screen->choices;
        pthread_mutex_unlock(&glx.lock);
    }
    return visual;
}

/* Here flags have no value after them, and those left out are false. */
static bool matches_visual(const glx_config *config, const int *attributes)
{
    bool fits = true, rgba = false, double_buffer = false;
    for (const int *next = attributes; next && *next; next++) {
        rgba |= *next == GLX_RGBA;
        double_buffer |= *next == GLX_DOUBLEBUFFER;
        fits &= *next != GLX_STEREO;
        if (!IS_ONE_OF(*next, GLX_USE_GL, GLX_RGBA, GLX_DOUBLEBUFFER, GLX_STEREO)) {
            fits &= matches(config, next[0], next[1]);
            next++;
        }
    }
    return fits && rgba && double_buffer == config->config.double_buffer;
}

static XVisualInfo *choose_visual(Display *display, int number, const int *attributes)
{
    glx_screen *screen = glx_find_screen(display, number);
    for (int i = 0; screen && i < CONFIG_COUNT; i++) {
        if (matches_visual(&screen->configs[i], attributes)) {
            return get_visual_from_fb_config(display, (GLXFBConfig)&screen->configs[i]);
        }
    }
    return NULL;
}

static int get_fb_config_attrib(Display *display, GLXFBConfig config, int name, int *value)
{
    (void)display;
    gl_config_attribute a = find_attribute((const glx_config *)config, name);
    *value = a.value;
    return a.name ? Success : GLX_BAD_ATTRIBUTE;
}

static int get_config(Display *display, XVisualInfo *visual, int name, int *value)
{
    const glx_config *config = glx_config_of_visual(display, visual);
    if (!config) {
        *value = False;
        return name == GLX_USE_GL ? Success : GLX_BAD_VISUAL;
    }
    return get_fb_config_attrib(display, (GLXFBConfig)config, name, value);
}

const gl_named_proc glx_config_procs[] = {
    {"glXChooseFBConfig", (gl_proc)choose_fb_config},
    {"glXChooseVisual", (gl_proc)choose_visual},
    {"glXGetConfig", (gl_proc)get_config},
    {"glXGetFBConfigAttrib", (gl_proc)get_fb_config_attrib},
    {"glXGetFBConfigs", (gl_proc)get_fb_configs},
    {"glXGetVisualFromFBConfig", (gl_proc)get_visual_from_fb_config},
};
const size_t glx_config_proc_count = RST_COUNT(glx_config_procs);
