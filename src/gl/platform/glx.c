/* GLX's contexts and drawables, and what libglvnd calls. */
#include "gl/platform/glx.h"

#include <X11/Xlib-xcb.h>
#include <X11/Xlibint.h>

glx_library glx = {PTHREAD_MUTEX_INITIALIZER};

struct __GLXcontextRec { /* NOLINT(bugprone-reserved-identifier): GLXContext points to it */
    gl_context *gl;
    const glx_config *config;
    bool is_current, is_destroyed;
};

/* libglvnd's own record is in flux while it changes the current context. */
static _Thread_local GLXContext current_context;

void glx_raise_error(Display *display, int code, XID resource)
{
    int opcode = 0, first_event = 0, first_error = 0;
    XQueryExtension(display, "GLX", &opcode, &first_event, &first_error);
    LockDisplay(display);
    xError error = {.type = X_Error,
                    .errorCode = (BYTE)code,
                    .sequenceNumber = (CARD16)display->request,
                    .resourceID = (CARD32)resource,
                    .majorCode = (CARD8)opcode};
    _XError(display, &error);
    UnlockDisplay(display);
}

static GLXContext create_for_config(Display *display, const glx_config *config, GLXContext share)
{
    GLXContext context = config ? calloc(1, sizeof *context) : NULL;
    gl_context *gl = context ? gl_create_context(share ? share->gl : NULL) : NULL;
    if (!gl) {
        free(context);
        glx_raise_error(display, config ? BadAlloc : BadValue, 0);
        return NULL;
    }
    context->gl = gl;
    context->config = config;
    return context;
}

static GLXContext create_context(Display *display, XVisualInfo *visual, GLXContext share,
                                 Bool direct)
{
    (void)direct;
    return create_for_config(display, glx_config_of_visual(display, visual), share);
}

static GLXContext create_new_context(Display *display, GLXFBConfig config, int type,
                                     GLXContext share, Bool direct)
{
    (void)direct;
    return create_for_config(display, type == GLX_RGBA_TYPE ? (glx_config *)config : NULL, share);
}

static int attribute_value(const int *attributes, int name, int otherwise)
{
    for (; attributes && attributes[0]; attributes += 2) {
        otherwise = attributes[0] == name ? attributes[1] : otherwise;
    }
    return otherwise;
}

static GLXContext create_context_attribs(Display *display, GLXFBConfig config, GLXContext share,
                                         Bool direct, const int *attributes)
{
    if (!gl_offers_version(attribute_value(attributes, GLX_CONTEXT_MAJOR_VERSION_ARB, 1),
                           attribute_value(attributes, GLX_CONTEXT_MINOR_VERSION_ARB, 0))) {
        glx_raise_error(display, BadMatch, 0);
        return NULL;
    }
    int type = attribute_value(attributes, GLX_RENDER_TYPE, GLX_RGBA_TYPE);
    return create_new_context(display, config, type, share, direct);
}

static void free_if_unused(GLXContext context)
{
    if (context && context->is_destroyed && !context->is_current) {
        gl_destroy_context(context->gl);
        free(context);
    }
}

static void destroy_context(Display *display, GLXContext context)
{
    (void)display;
    pthread_mutex_lock(&glx.lock);
    context->is_destroyed = true;
    free_if_unused(context);
    pthread_mutex_unlock(&glx.lock);
}

static int query_context(Display *display, GLXContext context, int name, int *value)
{
    (void)display;
    if (!IS_ONE_OF(name, GLX_FBCONFIG_ID, GLX_RENDER_TYPE, GLX_SCREEN)) {
        return GLX_BAD_ATTRIBUTE;
    }
    *value = name == GLX_FBCONFIG_ID ? context->config->index + 1
             : name == GLX_SCREEN    ? context->config->screen->number
                                     : GLX_RGBA_TYPE;
    return Success;
}

static Bool is_direct(Display *display, GLXContext context)
{
    (void)display, (void)context;
    return True;
}

static void copy_context(Display *display, GLXContext from, GLXContext to, unsigned long mask)
{
    pthread_mutex_lock(&glx.lock);
    bool is_free = !to->is_current;
    if (is_free) {
        gl_copy_context(to->gl, from->gl, (GLbitfield)mask);
    }
    pthread_mutex_unlock(&glx.lock);
    if (!is_free) {
        glx_raise_error(display, BadAccess, 0);
    }
}

static glx_drawable *find_drawable(const Display *display, XID id)
{
    glx_drawable *drawable = glx.drawables;
    while (drawable &&
           (drawable->display != display || drawable->id != id || drawable->is_destroyed)) {
        drawable = drawable->next;
    }
    return drawable;
}

static glx_drawable *add_drawable(Display *display, const glx_config *config, XID id, XID shown_on,
                                  gl_size size)
{
    glx_drawable *drawable = malloc(sizeof *drawable);
    if (!drawable) {
        return NULL;
    }
    *drawable = (glx_drawable){{{config->config}}, glx.drawables, display, config, id};
    if (shown_on
            ? !x11_open_window(&drawable->window, display, shown_on)
            : !gl_resize_surface(&drawable->window.surface, size.width, size.height, NULL, NULL)) {
        x11_finalize_window(&drawable->window);
        free(drawable);
        return NULL;
    }
    glx.drawables = drawable;
    return drawable;
}

static void free_unused_drawables(void)
{
    for (glx_drawable **link = &glx.drawables; *link;) {
        glx_drawable *drawable = *link;
        if (!drawable->is_destroyed || drawable->window.surface.bindings) {
            link = &drawable->next;
            continue;
        }
        *link = drawable->next;
        x11_finalize_window(&drawable->window);
        free(drawable);
    }
}

void glx_forget_drawables(Display *display)
{
    const gl_context *gl = gl_current;
    if (gl && gl->draw_surface && ((glx_drawable *)gl->draw_surface)->display == display) {
        gl_make_current(NULL, NULL, NULL);
    }
    for (glx_drawable *drawable = glx.drawables; drawable; drawable = drawable->next) {
        drawable->is_destroyed |= drawable->display == display;
    }
    free_unused_drawables();
}

/* A plain window gets its buffers when a context first draws on it. Nothing says when such a window
 * goes, so that is the time to look for those that have. */
static gl_surface *surface_for(Display *display, XID id, const glx_config *config)
{
    glx_drawable *drawable = find_drawable(display, id);
    if (drawable) {
        return &drawable->window.surface;
    }
    for (glx_drawable *old = glx.drawables; old; old = old->next) {
        if (old->display == display && old->id == old->window.id && !old->window.surface.bindings) {
            old->is_destroyed |= !x11_wait_for_server(&old->window);
        }
    }
    return (gl_surface *)add_drawable(display, config, id, id, (gl_size){0});
}

static Bool make_context_current(Display *display, GLXDrawable draw, GLXDrawable read,
                                 GLXContext context)
{
    pthread_mutex_lock(&glx.lock);
    GLXContext old = current_context;
    gl_surface *surfaces[2] = {NULL, NULL};
    int error = Success;
    if (context) {
        surfaces[0] = draw ? surface_for(display, draw, context->config) : NULL;
        surfaces[1] = read == draw ? surfaces[0] : surface_for(display, read, context->config);
        error = !surfaces[0] || !surfaces[1]            ? BadMatch
                : context->is_current && context != old ? BadAccess
                                                        : Success;
    }
    if (!error && !gl_make_current(context ? context->gl : NULL, surfaces[0], surfaces[1])) {
        error = BadAccess;
    }
    if (!error && context != old) {
        if (old) {
            old->is_current = false;
        }
        if (context) {
            context->is_current = true;
        }
        current_context = context;
        free_if_unused(old);
    }
    free_unused_drawables();
    pthread_mutex_unlock(&glx.lock);
    if (error) {
        glx_raise_error(display, error, draw);
    }
    return !error;
}

static Bool make_current(Display *display, GLXDrawable drawable, GLXContext context)
{
    return make_context_current(display, drawable, drawable, context);
}

static XID create_drawable(Display *display, const glx_config *config, XID shown_on, gl_size size)
{
    XID id = xcb_generate_id(XGetXCBConnection(display));
    pthread_mutex_lock(&glx.lock);
    bool added = config && add_drawable(display, config, id, shown_on, size);
    pthread_mutex_unlock(&glx.lock);
    if (!added) {
        glx_raise_error(display, shown_on ? BadMatch : BadAlloc, shown_on);
    }
    return added ? id : None;
}

/* For a window or a pixmap. */
static XID create_window(Display *display, GLXFBConfig config, XID window, const int *attributes)
{
    (void)attributes;
    return create_drawable(display, (glx_config *)config, window, (gl_size){0});
}

static XID create_visual_pixmap(Display *display, XVisualInfo *visual, Pixmap pixmap)
{
    return create_drawable(display, glx_config_of_visual(display, visual), pixmap, (gl_size){0});
}

static XID create_pbuffer(Display *display, GLXFBConfig config, const int *attributes)
{
    gl_size size = {RST_MAX(attribute_value(attributes, GLX_PBUFFER_WIDTH, 0), 0),
                    RST_MAX(attribute_value(attributes, GLX_PBUFFER_HEIGHT, 0), 0)};
    return create_drawable(display, (glx_config *)config, None, size);
}

/* Takes the lock, which the caller gives back. */
static glx_drawable *lock_drawable(const Display *display, XID id)
{
    pthread_mutex_lock(&glx.lock);
    return find_drawable(display, id);
}

static void destroy_drawable(Display *display, XID id)
{
    glx_drawable *drawable = lock_drawable(display, id);
    if (drawable) {
        drawable->is_destroyed = true;
        free_unused_drawables();
    }
    pthread_mutex_unlock(&glx.lock);
}

static void swap_buffers(Display *display, GLXDrawable id)
{
    glx_drawable *drawable = lock_drawable(display, id);
    if (drawable) {
        drawable->window.surface
            .bindings++; /* so that it stays, while other threads have the lock */
        pthread_mutex_unlock(&glx.lock);
        gl_swap_buffers(&drawable->window.surface);
        pthread_mutex_lock(&glx.lock);
        drawable->window.surface.bindings--;
    }
    pthread_mutex_unlock(&glx.lock);
}

static void query_drawable(Display *display, GLXDrawable id, int name, unsigned *value)
{
    glx_drawable *drawable = lock_drawable(display, id);
    if (drawable && name == GLX_FBCONFIG_ID) {
        *value = (unsigned)drawable->config->index + 1;
    } else if (drawable && (name == GLX_WIDTH || name == GLX_HEIGHT)) {
        gl_size size = drawable->window.surface.front.size;
        if (drawable->window.id) { /* whose buffers may not have followed it yet */
            x11_query_size(&drawable->window, &size.width, &size.height);
        }
        *value = (unsigned)(name == GLX_WIDTH ? size.width : size.height);
    } else {
        *value = name == GLX_PRESERVED_CONTENTS;
    }
    pthread_mutex_unlock(&glx.lock);
}

/* No buffer is ever clobbered, so there are no events to send. */
static void select_event(Display *display, GLXDrawable id, unsigned long mask)
{
    glx_drawable *drawable = lock_drawable(display, id);
    if (drawable) {
        drawable->event_mask = mask;
    }
    pthread_mutex_unlock(&glx.lock);
}

static void get_selected_event(Display *display, GLXDrawable id, unsigned long *mask)
{
    const glx_drawable *drawable = lock_drawable(display, id);
    *mask = drawable ? drawable->event_mask : 0;
    pthread_mutex_unlock(&glx.lock);
}

static void wait_gl(void)
{
    gl_flush_current();
    if (glx_current_drawable()) {
        XSync(glx_current_drawable()->display, False);
    }
}

/* What X has drawn must be there when OpenGL goes on to draw on the front buffer. */
static void wait_x(void)
{
    glx_drawable *drawable = glx_current_drawable();
    if (!drawable) {
        return;
    }
    wait_gl();
    gl_context *gl = gl_current;
    gl_lock(gl->group);
    if (drawable->window.id &&
        (gl_draws_on_both(gl) ||
         gl_peek_draw_buffers(gl).slices[PLANE_COLOR].image == &drawable->window.surface.front)) {
        x11_read_window(&drawable->window);
    }
    gl_unlock(gl->group);
}

static const char *get_client_string(Display *display, int name)
{
    (void)display;
    return name == GLX_VENDOR    ? "Rastrum"
           : name == GLX_VERSION ? "1.4"
           : name == GLX_EXTENSIONS
               ? "GLX_ARB_create_context GLX_ARB_get_proc_address GLX_ARB_multisample "
                 "GLX_EXT_visual_info GLX_EXT_visual_rating"
               : NULL;
}

static const char *query_server_string(Display *display, int screen, int name)
{
    (void)screen;
    return get_client_string(display, name);
}

static const char *query_extensions_string(Display *display, int screen)
{
    return query_server_string(display, screen, GLX_EXTENSIONS);
}

/* libglvnd 1.3.2 and later dispatch glXCreateContextAttribsARB themselves. */
static const gl_named_proc procs[] = {
    {"glXCopyContext", (gl_proc)copy_context},
    {"glXCreateContext", (gl_proc)create_context},
    {"glXCreateContextAttribsARB", (gl_proc)create_context_attribs},
    {"glXCreateGLXPixmap", (gl_proc)create_visual_pixmap},
    {"glXCreateNewContext", (gl_proc)create_new_context},
    {"glXCreatePbuffer", (gl_proc)create_pbuffer},
    {"glXCreatePixmap", (gl_proc)create_window},
    {"glXCreateWindow", (gl_proc)create_window},
    {"glXDestroyContext", (gl_proc)destroy_context},
    {"glXDestroyGLXPixmap", (gl_proc)destroy_drawable},
    {"glXDestroyPbuffer", (gl_proc)destroy_drawable},
    {"glXDestroyPixmap", (gl_proc)destroy_drawable},
    {"glXDestroyWindow", (gl_proc)destroy_drawable},
    {"glXGetClientString", (gl_proc)get_client_string},
    {"glXGetSelectedEvent", (gl_proc)get_selected_event},
    {"glXIsDirect", (gl_proc)is_direct},
    {"glXMakeContextCurrent", (gl_proc)make_context_current},
    {"glXMakeCurrent", (gl_proc)make_current},
    {"glXQueryContext", (gl_proc)query_context},
    {"glXQueryDrawable", (gl_proc)query_drawable},
    {"glXQueryExtensionsString", (gl_proc)query_extensions_string},
    {"glXQueryServerString", (gl_proc)query_server_string},
    {"glXSelectEvent", (gl_proc)select_event},
    {"glXSwapBuffers", (gl_proc)swap_buffers},
    {"glXUseXFont", (gl_proc)glx_use_x_font},
    {"glXWaitGL", (gl_proc)wait_gl},
    {"glXWaitX", (gl_proc)wait_x},
};

static void *get_proc_address(const GLubyte *name)
{
    gl_proc proc = gl_find_proc((const char *)name, procs, RST_COUNT(procs));
    return (
        void *)(proc ? proc
                     : gl_find_proc((const char *)name, glx_config_procs, glx_config_proc_count));
}

static Bool is_screen_supported(Display *display, int screen)
{
    (void)display, (void)screen;
    return True;
}

static void *get_dispatch_address(const GLubyte *name)
{
    (void)name;
    return NULL;
}

static void set_dispatch_index(const GLubyte *name, int index)
{
    (void)name, (void)index;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the name that libglvnd looks for */
__attribute__((visibility("default"))) Bool __glx_Main(uint32_t version,
                                                       const __GLXapiExports *exports,
                                                       __GLXvendorInfo *vendor,
                                                       __GLXapiImports *imports)
{
    (void)exports, (void)vendor;
    imports->isScreenSupported = is_screen_supported;
    imports->getProcAddress = get_proc_address;
    imports->getDispatchAddress = get_dispatch_address;
    imports->setDispatchIndex = set_dispatch_index;
    return GLX_VENDOR_ABI_GET_MAJOR_VERSION(version) == GLX_VENDOR_ABI_MAJOR_VERSION;
}
