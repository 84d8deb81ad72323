/* EGL's displays, contexts and surfaces, and what libglvnd calls. */
#include "gl/platform/egl.h"

/* A context or a surface. Its handle is its address. */
typedef struct resource {
    x11_window window; /* first, so that each leads to the other */
    struct resource *next;
    const egl_display *display;
    gl_context *gl; /* NULL in a surface */
    int config;
    bool is_current, is_destroyed;
} resource;

/* The lock guards the rest. The device's handle is the address of `device`. */
static struct {
    pthread_mutex_t lock;
    const __EGLapiExports *glvnd;
    egl_display *displays;
    resource *resources;
    char device;
} egl = {PTHREAD_MUTEX_INITIALIZER};

static _Thread_local EGLint last_error = EGL_SUCCESS;

static EGLBoolean report(EGLint error)
{
    last_error = error;
    return error == EGL_SUCCESS;
}

static EGLint get_error(void)
{
    EGLint error = last_error;
    last_error = EGL_SUCCESS;
    return error;
}

EGLint egl_enter(const egl_display *display)
{
    pthread_mutex_lock(&egl.lock);
    const egl_display *each = egl.displays;
    while (each && each != display) {
        each = each->next;
    }
    return !each ? EGL_BAD_DISPLAY : each->is_initialized ? EGL_SUCCESS : EGL_NOT_INITIALIZED;
}

EGLBoolean egl_leave(EGLint error)
{
    for (resource **link = &egl.resources; *link;) {
        resource *each = *link;
        if (!each->is_destroyed || each->is_current || each->window.surface.bindings) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        if (each->gl) {
            gl_destroy_context(each->gl);
        }
        x11_finalize_window(&each->window);
        free(each);
    }
    pthread_mutex_unlock(&egl.lock);
    return report(error);
}

static resource *find(EGLint *error, const egl_display *display, const void *handle,
                      bool is_context)
{
    resource *each = egl.resources;
    while (each && (each != handle || each->display != display || each->is_destroyed ||
                    (each->gl != NULL) != is_context)) {
        each = each->next;
    }
    return require(error, each, is_context ? EGL_BAD_CONTEXT : EGL_BAD_SURFACE) ? each : NULL;
}

static EGLBoolean initialize(egl_display *display, EGLint *major, EGLint *minor)
{
    EGLint error = egl_enter(display);
    if (error == EGL_BAD_DISPLAY) {
        return egl_leave(error);
    }
    if (display->platform == EGL_PLATFORM_X11_KHR && !egl_connect(display)) {
        return egl_leave(EGL_NOT_INITIALIZED);
    }
    display->is_initialized = true;
    gl_put((gl_output){GL_INT, major}, 1);
    gl_put((gl_output){GL_INT, minor}, 4);
    return egl_leave(EGL_SUCCESS);
}

static EGLBoolean terminate(egl_display *display)
{
    EGLint error = egl_enter(display);
    if (error == EGL_BAD_DISPLAY) {
        return egl_leave(error);
    }
    display->is_initialized = false;
    for (resource *each = egl.resources; each; each = each->next) {
        each->is_destroyed |= each->display == display;
    }
    return egl_leave(EGL_SUCCESS);
}

static const char *query_string(egl_display *display, EGLint name)
{
    if (display == EGL_NO_DISPLAY && name == EGL_EXTENSIONS) {
        return "EGL_EXT_client_extensions EGL_EXT_device_base EGL_EXT_device_enumeration "
               "EGL_EXT_device_query EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses";
    }
    const char *text = name == EGL_VENDOR        ? "Rastrum"
                       : name == EGL_VERSION     ? "1.4 Rastrum " RST_VERSION
                       : name == EGL_CLIENT_APIS ? "OpenGL"
                       : name == EGL_EXTENSIONS
                           ? "EGL_KHR_create_context EGL_KHR_get_all_proc_addresses "
                             "EGL_KHR_no_config_context EGL_KHR_surfaceless_context"
                           : NULL;
    EGLint error = egl_enter(display);
    require(&error, text, EGL_BAD_PARAMETER);
    return egl_leave(error) ? text : NULL;
}

static resource *add_resource(EGLint *error, const egl_display *display, int config)
{
    resource *added = *error == EGL_SUCCESS ? malloc(sizeof *added) : NULL;
    require(error, added, EGL_BAD_ALLOC);
    if (added) {
        *added = (resource){
            {{gl_config_at(RST_MAX(config, 0))}}, egl.resources, display, .config = config};
        egl.resources = added;
    }
    return added;
}

static EGLContext create_context(egl_display *display, EGLConfig config, EGLContext share,
                                 const EGLint *attributes)
{
    EGLint error = egl_enter(display);
    int index = config ? egl_config_index(&error, config) : -1;
    const resource *shared = share ? find(&error, display, share, true) : NULL;
    if (egl.glvnd->getCurrentApi() != EGL_OPENGL_API) {
        gl_explain("the program asks for OpenGL ES, but Rastrum has desktop OpenGL 1.5");
        require(&error, false, EGL_BAD_MATCH);
    }
    require(&error,
            error == EGL_SUCCESS &&
                gl_offers_version(attribute_value(attributes, EGL_CONTEXT_MAJOR_VERSION, 1),
                                  attribute_value(attributes, EGL_CONTEXT_MINOR_VERSION, 0)),
            EGL_BAD_MATCH);
    resource *context = add_resource(&error, display, index);
    if (context) {
        context->gl = gl_create_context(shared ? shared->gl : NULL);
        context->is_destroyed = !require(&error, context->gl, EGL_BAD_ALLOC);
    }
    return egl_leave(error) ? context : EGL_NO_CONTEXT;
}

static EGLSurface create_pbuffer_surface(egl_display *display, EGLConfig config,
                                         const EGLint *attributes)
{
    EGLint error = egl_enter(display);
    int index = egl_config_index(&error, config);
    int width = attribute_value(attributes, EGL_WIDTH, 0);
    int height = attribute_value(attributes, EGL_HEIGHT, 0);
    require(&error, width >= 0 && height >= 0, EGL_BAD_PARAMETER);
    resource *pbuffer = add_resource(&error, display, index);
    if (pbuffer) {
        pbuffer->window.surface.config.back_is_front = true;
        pbuffer->is_destroyed =
            !require(&error, gl_resize_surface(&pbuffer->window.surface, width, height, NULL, NULL),
                     EGL_BAD_ALLOC);
    }
    return egl_leave(error) ? pbuffer : EGL_NO_SURFACE;
}

/* It always has a back buffer: EGL_RENDER_BUFFER is only a hint. */
static EGLSurface create_window_surface(egl_display *display, EGLConfig config,
                                        EGLNativeWindowType id, const void *attributes)
{
    (void)attributes;
    EGLint error = egl_enter(display);
    int index = egl_config_index(&error, config);
    Display *server = error == EGL_SUCCESS ? egl_connect(display) : NULL;
    require(&error, server, EGL_BAD_MATCH);
    resource *added = add_resource(&error, display, index);
    if (added) {
        added->window.surface.config.double_buffer = true;
        added->is_destroyed =
            !require(&error, x11_open_window(&added->window, server, id), EGL_BAD_NATIVE_WINDOW);
    }
    return egl_leave(error) ? added : EGL_NO_SURFACE;
}

static EGLSurface create_platform_window_surface(egl_display *display, EGLConfig config,
                                                 const Window *id, const void *attributes)
{
    return create_window_surface(display, config, id ? *id : None, attributes);
}

static EGLBoolean destroy(egl_display *display, void *handle, bool is_context)
{
    EGLint error = egl_enter(display);
    resource *found = find(&error, display, handle, is_context);
    if (found) {
        found->is_destroyed = true;
    }
    return egl_leave(error);
}

static EGLBoolean destroy_context(egl_display *display, EGLContext context)
{
    return destroy(display, context, true);
}

static EGLBoolean destroy_surface(egl_display *display, EGLSurface surface)
{
    return destroy(display, surface, false);
}

static EGLBoolean make_current(egl_display *display, EGLSurface draw, EGLSurface read,
                               EGLContext handle)
{
    EGLint error = egl_enter(display);
    error = handle ? error : EGL_SUCCESS; /* releasing needs no display */
    resource *context = handle ? find(&error, display, handle, true) : NULL;
    gl_surface *drawn = draw ? (gl_surface *)find(&error, display, draw, false) : NULL;
    gl_surface *readable = read ? (gl_surface *)find(&error, display, read, false) : NULL;
    const gl_context *old = gl_current;
    require(&error, !draw == !read && (handle || !draw), EGL_BAD_MATCH);
    require(&error, !context || !context->is_current || context->gl == old, EGL_BAD_ACCESS);
    if (error == EGL_SUCCESS &&
        require(&error, gl_make_current(context ? context->gl : NULL, drawn, readable),
                EGL_BAD_ACCESS)) {
        for (resource *each = egl.resources; each; each = each->next) {
            each->is_current = each == context || (each->is_current && each->gl != old);
        }
    }
    return egl_leave(error);
}

static EGLBoolean release_thread(void)
{
    return make_current(EGL_NO_DISPLAY, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

static EGLBoolean query(egl_display *display, void *handle, bool is_context, EGLint name,
                        EGLint *value)
{
    EGLint error = egl_enter(display);
    resource *found = find(&error, display, handle, is_context);
    if (!found) {
        return egl_leave(error);
    }
    gl_size size = found->window.surface.front.size;
    if (found->window.id) { /* whose buffers may not have followed it yet */
        x11_query_size(&found->window, &size.width, &size.height);
    }
    const gl_config_attribute of_context[] = {{EGL_CONFIG_ID, found->config + 1},
                                              {EGL_CONTEXT_CLIENT_TYPE, EGL_OPENGL_API},
                                              {EGL_CONTEXT_CLIENT_VERSION, 1},
                                              {EGL_RENDER_BUFFER, EGL_BACK_BUFFER}};
    const gl_config_attribute of_surface[] = {
        {EGL_CONFIG_ID, found->config + 1},
        {EGL_WIDTH, size.width},
        {EGL_HEIGHT, size.height},
        {EGL_LARGEST_PBUFFER, EGL_FALSE},
        {EGL_RENDER_BUFFER, EGL_BACK_BUFFER},
        {EGL_SWAP_BEHAVIOR, found->window.id ? EGL_BUFFER_DESTROYED : EGL_BUFFER_PRESERVED},
        {EGL_MULTISAMPLE_RESOLVE, EGL_MULTISAMPLE_RESOLVE_DEFAULT},
        {EGL_TEXTURE_FORMAT, EGL_NO_TEXTURE},
        {EGL_TEXTURE_TARGET, EGL_NO_TEXTURE},
        {EGL_MIPMAP_TEXTURE, EGL_FALSE},
        {EGL_MIPMAP_LEVEL, 0},
        {EGL_HORIZONTAL_RESOLUTION, EGL_UNKNOWN},
        {EGL_VERTICAL_RESOLUTION, EGL_UNKNOWN},
        {EGL_PIXEL_ASPECT_RATIO, EGL_UNKNOWN}};
    gl_config_attribute attribute =
        is_context ? gl_find_config_attribute(of_context, RST_COUNT(of_context), name)
                   : gl_find_config_attribute(of_surface, RST_COUNT(of_surface), name);
    if (require(&error, attribute.name, EGL_BAD_ATTRIBUTE)) {
        gl_put((gl_output){GL_INT, value}, attribute.value);
    }
    return egl_leave(error);
}

static EGLBoolean query_context(egl_display *display, EGLContext context, EGLint name,
                                EGLint *value)
{
    return query(display, context, true, name, value);
}

static EGLBoolean query_surface(egl_display *display, EGLSurface surface, EGLint name,
                                EGLint *value)
{
    return query(display, surface, false, name, value);
}

/* No attribute can be changed, and a window cannot keep its back buffer. */
static EGLBoolean surface_attrib(egl_display *display, EGLSurface handle, EGLint name, EGLint value)
{
    EGLint error = egl_enter(display);
    const resource *found = find(&error, display, handle, false);
    require(&error,
            !found || !found->window.id || name != EGL_SWAP_BEHAVIOR ||
                value != EGL_BUFFER_PRESERVED,
            EGL_BAD_MATCH);
    return egl_leave(error);
}

/* Other threads go on while the frame is made. The surface stays, as it is current. */
static EGLBoolean swap_buffers(egl_display *display, EGLSurface handle)
{
    EGLint error = egl_enter(display);
    resource *found = find(&error, display, handle, false);
    gl_surface *shown = found && found->window.id ? &found->window.surface : NULL;
    require(&error, !shown || (gl_current && gl_current->draw_surface == shown), EGL_BAD_SURFACE);
    if (egl_leave(error) && shown) {
        gl_swap_buffers(shown);
    }
    return error == EGL_SUCCESS;
}

/* For calls that have nothing to do, or that need pixmaps or textures of EGL's. They read
 * none of their arguments. */

static EGLBoolean succeed(void)
{
    return report(EGL_SUCCESS);
}

static uintptr_t refuse(void)
{
    return report(EGL_BAD_MATCH);
}

static EGLBoolean query_devices(EGLint size, EGLDeviceEXT *devices, EGLint *count)
{
    if (!count || (devices && size < 1)) {
        return report(EGL_BAD_PARAMETER);
    }
    if (devices) {
        devices[0] = &egl.device;
    }
    *count = 1;
    return report(EGL_SUCCESS);
}

static const char *query_device_string(EGLDeviceEXT device, EGLint name)
{
    return report(device != &egl.device    ? EGL_BAD_DEVICE_EXT
                  : name != EGL_EXTENSIONS ? EGL_BAD_PARAMETER
                                           : EGL_SUCCESS)
               ? "EGL_MESA_device_software"
               : NULL;
}

static EGLBoolean query_device_attrib(void)
{
    return report(EGL_BAD_ATTRIBUTE);
}

static EGLBoolean query_display_attrib(egl_display *display, EGLint name, EGLAttrib *value)
{
    EGLint error = egl_enter(display);
    if (require(&error, name == EGL_DEVICE_EXT && value, EGL_BAD_ATTRIBUTE)) {
        *value = (EGLAttrib)&egl.device;
    }
    return egl_leave(error);
}

static const gl_named_proc procs[] = {
    {"eglBindAPI", (gl_proc)succeed},
    {"eglBindTexImage", (gl_proc)refuse},
    {"eglChooseConfig", (gl_proc)egl_choose_config},
    {"eglCopyBuffers", (gl_proc)refuse},
    {"eglCreateContext", (gl_proc)create_context},
    {"eglCreatePbufferFromClientBuffer", (gl_proc)refuse},
    {"eglCreatePbufferSurface", (gl_proc)create_pbuffer_surface},
    {"eglCreatePixmapSurface", (gl_proc)refuse},
    {"eglCreatePlatformPixmapSurfaceEXT", (gl_proc)refuse},
    {"eglCreatePlatformWindowSurface", (gl_proc)create_platform_window_surface},
    {"eglCreatePlatformWindowSurfaceEXT", (gl_proc)create_platform_window_surface},
    {"eglCreateWindowSurface", (gl_proc)create_window_surface},
    {"eglDestroyContext", (gl_proc)destroy_context},
    {"eglDestroySurface", (gl_proc)destroy_surface},
    {"eglGetConfigAttrib", (gl_proc)egl_get_config_attrib},
    {"eglGetConfigs", (gl_proc)egl_get_configs},
    {"eglGetError", (gl_proc)get_error},
    {"eglInitialize", (gl_proc)initialize},
    {"eglMakeCurrent", (gl_proc)make_current},
    {"eglQueryContext", (gl_proc)query_context},
    {"eglQueryDeviceAttribEXT", (gl_proc)query_device_attrib},
    {"eglQueryDeviceStringEXT", (gl_proc)query_device_string},
    {"eglQueryDevicesEXT", (gl_proc)query_devices},
    {"eglQueryDisplayAttribEXT", (gl_proc)query_display_attrib},
    {"eglQueryString", (gl_proc)query_string},
    {"eglQuerySurface", (gl_proc)query_surface},
    {"eglReleaseTexImage", (gl_proc)refuse},
    {"eglReleaseThread", (gl_proc)release_thread},
    {"eglSurfaceAttrib", (gl_proc)surface_attrib},
    {"eglSwapBuffers", (gl_proc)swap_buffers},
    {"eglSwapInterval", (gl_proc)succeed},
    {"eglTerminate", (gl_proc)terminate},
    {"eglWaitClient", (gl_proc)succeed},
    {"eglWaitGL", (gl_proc)succeed},
    {"eglWaitNative", (gl_proc)succeed},
};

static void *get_proc_address(const char *name)
{
    return (void *)gl_find_proc(name, procs, RST_COUNT(procs));
}

/* libglvnd leaves these two to vendors. With one device, there is nothing to choose. */
static void *get_dispatch_address(const char *name)
{
    bool is_ours = strcmp(name, "eglQueryDeviceStringEXT") == 0 ||
                   strcmp(name, "eglQueryDeviceAttribEXT") == 0;
    return is_ours ? get_proc_address(name) : NULL;
}

static void set_dispatch_index(const char *name, int index)
{
    (void)name, (void)index;
}

/* EGL has no way to free a display. */
static egl_display *find_or_add_display(EGLenum platform, Display *native, int screen)
{
    for (egl_display *each = egl.displays; each; each = each->next) {
        if (each->platform == platform && each->native == native && each->screen == screen) {
            return each;
        }
    }
    egl_display *added = malloc(sizeof *added);
    if (added) {
        *added = (egl_display){egl.displays, platform, native, screen};
        egl.displays = added;
    }
    return added;
}

static EGLDisplay get_platform_display(EGLenum platform, void *native, const EGLAttrib *attributes)
{
    if (platform == EGL_PLATFORM_DEVICE_EXT
            ? native != &egl.device
            : !IS_ONE_OF(platform, EGL_NONE, EGL_PLATFORM_X11_KHR, EGL_PLATFORM_SURFACELESS_MESA)) {
        gl_explain("the program asks EGL for a window system other than X11");
        report(EGL_BAD_PARAMETER);
        return EGL_NO_DISPLAY;
    }
    int screen = -1;
    for (; attributes && attributes[0] != EGL_NONE; attributes += 2) {
        screen = attributes[0] == EGL_PLATFORM_X11_SCREEN_KHR ? (int)attributes[1] : screen;
    }
    pthread_mutex_lock(&egl.lock);
    egl_display *display =
        find_or_add_display(platform, platform == EGL_PLATFORM_X11_KHR ? native : NULL, screen);
    egl_leave(display ? EGL_SUCCESS : EGL_BAD_ALLOC);
    return display;
}

static EGLBoolean supports_api(EGLenum api)
{
    return api == EGL_OPENGL_API;
}

static const char *get_vendor_string(int name)
{
    return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS
               ? "EGL_EXT_platform_device EGL_EXT_platform_x11 EGL_KHR_platform_x11 "
                 "EGL_MESA_platform_surfaceless"
               : NULL;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the name that libglvnd looks for */
__attribute__((visibility("default"))) EGLBoolean __egl_Main(uint32_t version,
                                                             const __EGLapiExports *exports,
                                                             __EGLvendorInfo *vendor,
                                                             __EGLapiImports *imports)
{
    (void)vendor;
    egl.glvnd = exports;
    imports->getPlatformDisplay = get_platform_display;
    imports->getSupportsAPI = supports_api;
    imports->getVendorString = get_vendor_string;
    imports->getProcAddress = get_proc_address;
    imports->getDispatchAddress = get_dispatch_address;
    imports->setDispatchIndex = set_dispatch_index;
    return EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) == EGL_VENDOR_ABI_MAJOR_VERSION;
}
