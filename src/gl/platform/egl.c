/* EGL 1.4 as a libglvnd vendor library, for drawing without a window system: one software device,
 * one display, pbuffers, and contexts without a surface. */
#include "gl/platform/platform.h"

#include <glvnd/libeglabi.h>

/* A context or a pbuffer. Its handle is its address. */
typedef struct resource {
    gl_surface surface; /* first, so that each leads to the other */
    struct resource *next;
    gl_context *gl; /* NULL in a pbuffer */
    int config;
    bool is_current, is_destroyed;
} resource;

/* The lock guards the rest. The display's handle is this, and the device's is `device`. */
static struct {
    pthread_mutex_t lock;
    const __EGLapiExports *glvnd;
    bool is_initialized;
    resource *resources;
    char device;
} egl = {PTHREAD_MUTEX_INITIALIZER};

/* Handles are addresses in this. */
static const char configs[CONFIG_COUNT];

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

/* Each call on the display runs between these two. The first returns the display's error. */
static EGLint enter(EGLDisplay display)
{
    pthread_mutex_lock(&egl.lock);
    return display != &egl      ? EGL_BAD_DISPLAY
           : egl.is_initialized ? EGL_SUCCESS
                                : EGL_NOT_INITIALIZED;
}

static EGLBoolean leave(EGLint error)
{
    for (resource **link = &egl.resources; *link;) {
        resource *each = *link;
        if (!each->is_destroyed || each->is_current || each->surface.bindings) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        if (each->gl) {
            gl_destroy_context(each->gl);
        }
        gl_finalize_surface(&each->surface);
        free(each);
    }
    pthread_mutex_unlock(&egl.lock);
    return report(error);
}

/* Keeps the first error. */
static bool require(EGLint *error, bool condition, EGLint otherwise)
{
    if (*error == EGL_SUCCESS && !condition) {
        *error = otherwise;
    }
    return *error == EGL_SUCCESS;
}

static resource *find(EGLint *error, const void *handle, bool is_context)
{
    resource *each = egl.resources;
    while (each && (each != handle || each->is_destroyed || (each->gl != NULL) != is_context)) {
        each = each->next;
    }
    return require(error, each, is_context ? EGL_BAD_CONTEXT : EGL_BAD_SURFACE) ? each : NULL;
}

static EGLBoolean initialize(EGLDisplay display, EGLint *major, EGLint *minor)
{
    EGLint error = enter(display);
    if (error == EGL_BAD_DISPLAY) {
        return leave(error);
    }
    egl.is_initialized = true;
    gl_put((gl_output){GL_INT, major}, 1);
    gl_put((gl_output){GL_INT, minor}, 4);
    return leave(EGL_SUCCESS);
}

static EGLBoolean terminate(EGLDisplay display)
{
    EGLint error = enter(display);
    if (error == EGL_BAD_DISPLAY) {
        return leave(error);
    }
    egl.is_initialized = false;
    for (resource *each = egl.resources; each; each = each->next) {
        each->is_destroyed = true;
    }
    return leave(EGL_SUCCESS);
}

#define PLATFORMS "EGL_EXT_platform_device EGL_MESA_platform_surfaceless"

static const char *query_string(EGLDisplay display, EGLint name)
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
    EGLint error = enter(display);
    require(&error, text, EGL_BAD_PARAMETER);
    return leave(error) ? text : NULL;
}

/* A pbuffer has one colour buffer, and EGL knows no accumulation buffer. */
static bool is_offered(int index)
{
    return !gl_config_at(index).double_buffer && !gl_config_at(index).accum;
}

static int config_index(EGLint *error, EGLConfig handle)
{
    uintptr_t index = (uintptr_t)handle - (uintptr_t)configs;
    return require(error, index < CONFIG_COUNT && is_offered((int)index), EGL_BAD_CONFIG)
               ? (int)index
               : 0;
}

static gl_config_attribute find_attribute(int index, EGLint name)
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
        {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, MATCH_MASK},
        {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, MATCH_MASK},
        {EGL_LEVEL, 0, MATCH_EXACT},
        {EGL_BIND_TO_TEXTURE_RGB, EGL_FALSE, MATCH_EXACT},
        {EGL_BIND_TO_TEXTURE_RGBA, EGL_FALSE, MATCH_EXACT},
        {EGL_NATIVE_RENDERABLE, EGL_FALSE, MATCH_EXACT},
        {EGL_NATIVE_VISUAL_ID},
        {EGL_NATIVE_VISUAL_TYPE, EGL_NONE},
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

static EGLint attribute_value(const EGLint *attributes, EGLint name, EGLint otherwise)
{
    for (; attributes && attributes[0] != EGL_NONE; attributes += 2) {
        otherwise = attributes[0] == name ? attributes[1] : otherwise;
    }
    return otherwise;
}

/* A list that leaves out the kind of surface or the API gets what there is, and not the defaults,
 * windows and OpenGL ES, which nothing here would match. */
static EGLBoolean choose_config(EGLDisplay display, const EGLint *attributes, EGLConfig *chosen,
                                EGLint size, EGLint *count)
{
    EGLint error = enter(display), found = 0;
    for (int i = 0; i < CONFIG_COUNT && require(&error, count, EGL_BAD_PARAMETER); i++) {
        bool fits = is_offered(i) && (!chosen || found < size);
        for (const EGLint *pair = attributes; pair && pair[0] != EGL_NONE; pair += 2) {
            gl_config_attribute attribute = find_attribute(i, pair[0]);
            fits &= require(&error, attribute.name, EGL_BAD_ATTRIBUTE) &&
                    gl_config_matches(attribute, pair[1]);
        }
        if (fits && chosen) {
            chosen[found] = (EGLConfig)&configs[i];
        }
        found += fits;
        *count = found;
    }
    EGLint apis = attribute_value(attributes, EGL_RENDERABLE_TYPE, EGL_DONT_CARE);
    EGLint surfaces = attribute_value(attributes, EGL_SURFACE_TYPE, EGL_DONT_CARE);
    if (apis != EGL_DONT_CARE && apis & ~EGL_OPENGL_BIT) {
        gl_explain("the program asks for OpenGL ES, but Rastrum has desktop OpenGL 1.5");
    } else if (surfaces != EGL_DONT_CARE && surfaces & EGL_WINDOW_BIT) {
        gl_explain("the program asks EGL for a window, but Rastrum has those through GLX only");
    }
    return leave(error);
}

static EGLBoolean get_configs(EGLDisplay display, EGLConfig *all, EGLint size, EGLint *count)
{
    return choose_config(display, NULL, all, size, count);
}

static EGLBoolean get_config_attrib(EGLDisplay display, EGLConfig config, EGLint name,
                                    EGLint *value)
{
    EGLint error = enter(display);
    gl_config_attribute attribute = find_attribute(config_index(&error, config), name);
    if (require(&error, attribute.name, EGL_BAD_ATTRIBUTE)) {
        gl_put((gl_output){GL_INT, value}, attribute.value);
    }
    return leave(error);
}

static resource *add_resource(EGLint *error, int config)
{
    resource *added = *error == EGL_SUCCESS ? malloc(sizeof *added) : NULL;
    require(error, added, EGL_BAD_ALLOC);
    if (added) {
        *added = (resource){{gl_config_at(RST_MAX(config, 0))}, egl.resources, .config = config};
        egl.resources = added;
    }
    return added;
}

static EGLContext create_context(EGLDisplay display, EGLConfig config, EGLContext share,
                                 const EGLint *attributes)
{
    EGLint error = enter(display);
    int index = config ? config_index(&error, config) : -1;
    const resource *shared = share ? find(&error, share, true) : NULL;
    require(&error, egl.glvnd->getCurrentApi() == EGL_OPENGL_API, EGL_BAD_MATCH);
    require(&error,
            gl_offers_version(attribute_value(attributes, EGL_CONTEXT_MAJOR_VERSION, 1),
                              attribute_value(attributes, EGL_CONTEXT_MINOR_VERSION, 0)),
            EGL_BAD_MATCH);
    resource *context = add_resource(&error, index);
    if (context) {
        context->gl = gl_create_context(shared ? shared->gl : NULL);
        context->is_destroyed = !require(&error, context->gl, EGL_BAD_ALLOC);
    }
    return leave(error) ? context : EGL_NO_CONTEXT;
}

static EGLSurface create_pbuffer_surface(EGLDisplay display, EGLConfig config,
                                         const EGLint *attributes)
{
    EGLint error = enter(display);
    int index = config_index(&error, config);
    int width = attribute_value(attributes, EGL_WIDTH, 0);
    int height = attribute_value(attributes, EGL_HEIGHT, 0);
    require(&error, width >= 0 && height >= 0, EGL_BAD_PARAMETER);
    resource *pbuffer = add_resource(&error, index);
    if (pbuffer) {
        pbuffer->is_destroyed = !require(
            &error, gl_resize_surface(&pbuffer->surface, width, height, NULL, NULL), EGL_BAD_ALLOC);
    }
    return leave(error) ? pbuffer : EGL_NO_SURFACE;
}

static EGLBoolean destroy(EGLDisplay display, void *handle, bool is_context)
{
    EGLint error = enter(display);
    resource *found = find(&error, handle, is_context);
    if (found) {
        found->is_destroyed = true;
    }
    return leave(error);
}

static EGLBoolean destroy_context(EGLDisplay display, EGLContext context)
{
    return destroy(display, context, true);
}

static EGLBoolean destroy_surface(EGLDisplay display, EGLSurface surface)
{
    return destroy(display, surface, false);
}

static EGLBoolean make_current(EGLDisplay display, EGLSurface draw, EGLSurface read,
                               EGLContext handle)
{
    EGLint error = enter(display);
    error = error == EGL_NOT_INITIALIZED && !handle ? EGL_SUCCESS : error;
    resource *context = handle ? find(&error, handle, true) : NULL;
    gl_surface *drawn = draw ? (gl_surface *)find(&error, draw, false) : NULL;
    gl_surface *readable = read ? (gl_surface *)find(&error, read, false) : NULL;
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
    return leave(error);
}

static EGLBoolean release_thread(void)
{
    return make_current(&egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

static EGLBoolean query(EGLDisplay display, void *handle, bool is_context, EGLint name,
                        EGLint *value)
{
    EGLint error = enter(display);
    const resource *found = find(&error, handle, is_context);
    if (!found) {
        return leave(error);
    }
    const gl_config_attribute of_context[] = {{EGL_CONFIG_ID, found->config + 1},
                                              {EGL_CONTEXT_CLIENT_TYPE, EGL_OPENGL_API},
                                              {EGL_CONTEXT_CLIENT_VERSION, 1},
                                              {EGL_RENDER_BUFFER, EGL_BACK_BUFFER}};
    const gl_config_attribute of_surface[] = {
        {EGL_CONFIG_ID, found->config + 1},
        {EGL_WIDTH, found->surface.front.size.width},
        {EGL_HEIGHT, found->surface.front.size.height},
        {EGL_LARGEST_PBUFFER, EGL_FALSE},
        {EGL_RENDER_BUFFER, EGL_BACK_BUFFER},
        {EGL_SWAP_BEHAVIOR, EGL_BUFFER_PRESERVED},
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
    return leave(error);
}

static EGLBoolean query_context(EGLDisplay display, EGLContext context, EGLint name, EGLint *value)
{
    return query(display, context, true, name, value);
}

static EGLBoolean query_surface(EGLDisplay display, EGLSurface surface, EGLint name, EGLint *value)
{
    return query(display, surface, false, name, value);
}

/* It has no effect on a pbuffer. */
static EGLBoolean swap_buffers(EGLDisplay display, EGLSurface surface)
{
    return query_surface(display, surface, EGL_WIDTH, NULL);
}

/* For calls that have nothing to do, or that need windows, pixmaps or textures of EGL's. They read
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

static EGLBoolean query_display_attrib(EGLDisplay display, EGLint name, EGLAttrib *value)
{
    EGLint error = enter(display);
    if (require(&error, name == EGL_DEVICE_EXT && value, EGL_BAD_ATTRIBUTE)) {
        *value = (EGLAttrib)&egl.device;
    }
    return leave(error);
}

static const gl_named_proc procs[] = {
    {"eglBindAPI", (gl_proc)succeed},
    {"eglBindTexImage", (gl_proc)refuse},
    {"eglChooseConfig", (gl_proc)choose_config},
    {"eglCopyBuffers", (gl_proc)refuse},
    {"eglCreateContext", (gl_proc)create_context},
    {"eglCreatePbufferFromClientBuffer", (gl_proc)refuse},
    {"eglCreatePbufferSurface", (gl_proc)create_pbuffer_surface},
    {"eglCreatePixmapSurface", (gl_proc)refuse},
    {"eglCreatePlatformPixmapSurfaceEXT", (gl_proc)refuse},
    {"eglCreatePlatformWindowSurfaceEXT", (gl_proc)refuse},
    {"eglCreateWindowSurface", (gl_proc)refuse},
    {"eglDestroyContext", (gl_proc)destroy_context},
    {"eglDestroySurface", (gl_proc)destroy_surface},
    {"eglGetConfigAttrib", (gl_proc)get_config_attrib},
    {"eglGetConfigs", (gl_proc)get_configs},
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
    {"eglSurfaceAttrib", (gl_proc)swap_buffers},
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

static EGLDisplay get_platform_display(EGLenum platform, void *native, const EGLAttrib *attributes)
{
    (void)attributes;
    if (platform == EGL_PLATFORM_DEVICE_EXT
            ? native == &egl.device
            : IS_ONE_OF(platform, EGL_NONE, EGL_PLATFORM_SURFACELESS_MESA)) {
        report(EGL_SUCCESS);
        return &egl;
    }
    gl_explain(
        "the program asks EGL for a window system, but Rastrum has windows through GLX only");
    report(EGL_BAD_PARAMETER);
    return EGL_NO_DISPLAY;
}

static EGLBoolean supports_api(EGLenum api)
{
    return api == EGL_OPENGL_API;
}

static const char *get_vendor_string(int name)
{
    return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS ? PLATFORMS : NULL;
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
