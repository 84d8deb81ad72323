/* OSMesa: drawing into a program's own memory, which is written by glFlush and glFinish. */
#include "gl/platform/platform.h"

#include <GL/osmesa.h>

struct osmesa_context {
    gl_surface surface; /* first, so that each leads to the other */
    gl_context *gl;
    GLenum format, type;
    void *buffer;
    GLint row_length;
    bool y_up, is_current;
    uint32_t *depths; /* for OSMesaGetDepthBuffer */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* As glReadPixels would say it; no format if there is none such. */
static gl_pixels buffer_layout(GLenum format, GLenum type)
{
    switch (format) {
    case OSMESA_RGBA:
    case OSMESA_RGB:
    case OSMESA_BGRA:
    case OSMESA_BGR:
        format = format == OSMESA_BGRA ? GL_BGRA : format == OSMESA_BGR ? GL_BGR : format;
        return (gl_pixels){
            .format = IS_ONE_OF(type, GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_FLOAT) ? format : 0,
            .type = type};
    case OSMESA_ARGB:
        return (gl_pixels){.format = type == GL_UNSIGNED_BYTE ? GL_BGRA : 0,
                           .type = GL_UNSIGNED_INT_8_8_8_8};
    case OSMESA_RGB_565:
        return (gl_pixels){.format = type == GL_UNSIGNED_SHORT_5_6_5 ? GL_RGB : 0, .type = type};
    default:
        return (gl_pixels){0};
    }
}

static void present(gl_surface *surface)
{
    const struct osmesa_context *context = (struct osmesa_context *)surface;
    const gl_image *front = &surface->front;
    gl_pixels out = buffer_layout(context->format, context->type);
    out.data = context->buffer;
    out.size = front->size;
    out.storage = (gl_pixel_storage){.row_length = context->row_length, .alignment = 1};
    if (gl_volume(out.size)) {
        gl_pack_rows(surface->group, NULL, &out,
                     (gl_pixel_rows){{0},
                                     out.size,
                                     PLANE_COLOR,
                                     gl_image_row(front, PLANE_COLOR,
                                                  context->y_up ? 0 : out.size.height - 1, 0),
                                     context->y_up ? out.size.width : -out.size.width});
    }
}

OSMesaContext OSMesaCreateContextExt(GLenum format, GLint depthBits, GLint stencilBits,
                                     GLint accumBits, OSMesaContext sharelist)
{
    GLenum type = format == OSMESA_RGB_565 ? GL_UNSIGNED_SHORT_5_6_5 : GL_UNSIGNED_BYTE;
    gl_pixels layout = buffer_layout(format, type);
    if (!layout.format) {
        gl_explain("OSMesa's format %#x is not one of red, green and blue", format);
        return NULL;
    }
    OSMesaContext context = malloc(sizeof *context);
    gl_context *gl = context ? gl_create_context(sharelist ? sharelist->gl : NULL) : NULL;
    if (!gl) {
        free(context);
        return NULL;
    }
    gl_config config = {.alpha = layout.format == GL_RGBA || layout.format == GL_BGRA,
                        .depth = depthBits > 0,
                        .stencil = stencilBits > 0,
                        .accum = accumBits > 0};
    *context =
        (struct osmesa_context){{config, .present = present}, gl, format, type, .y_up = true};
    return context;
}

OSMesaContext OSMesaCreateContext(GLenum format, OSMesaContext sharelist)
{
    return OSMesaCreateContextExt(format, 24, 8, 0, sharelist);
}

OSMesaContext OSMesaCreateContextAttribs(const int *attribList, OSMesaContext sharelist)
{
    int format = OSMESA_RGBA, depth = 0, stencil = 0, accum = 0;
    int profile = OSMESA_COMPAT_PROFILE, major = 1, minor = 0;
    for (const int *pair = attribList; pair && pair[0]; pair += 2) {
        int *field = pair[0] == OSMESA_FORMAT                  ? &format
                     : pair[0] == OSMESA_DEPTH_BITS            ? &depth
                     : pair[0] == OSMESA_STENCIL_BITS          ? &stencil
                     : pair[0] == OSMESA_ACCUM_BITS            ? &accum
                     : pair[0] == OSMESA_PROFILE               ? &profile
                     : pair[0] == OSMESA_CONTEXT_MAJOR_VERSION ? &major
                     : pair[0] == OSMESA_CONTEXT_MINOR_VERSION ? &minor
                                                               : NULL;
        if (!field || pair[1] < 0) {
            return NULL;
        }
        *field = pair[1];
    }
    bool is_core = profile != OSMESA_COMPAT_PROFILE && major < 3; /* which began with 3.2 */
    return gl_offers_version(is_core ? 3 : major, is_core ? 2 : minor)
               ? OSMesaCreateContextExt((GLenum)format, depth, stencil, accum, sharelist)
               : NULL;
}

OSMesaContext OSMesaGetCurrentContext(void)
{
    return gl_current ? (OSMesaContext)gl_current->draw_surface : NULL;
}

static void release_current(void)
{
    OSMesaContext current = OSMesaGetCurrentContext();
    gl_make_current(NULL, NULL, NULL);
    if (current) {
        current->is_current = false;
    }
}

void OSMesaDestroyContext(OSMesaContext ctx)
{
    if (!ctx) {
        return;
    }
    pthread_mutex_lock(&lock);
    ctx->surface.present = NULL; /* programs free their buffers first */
    if (ctx == OSMesaGetCurrentContext()) {
        release_current();
    }
    gl_finalize_surface(&ctx->surface);
    gl_destroy_context(ctx->gl);
    pthread_mutex_unlock(&lock);
    free(ctx->depths);
    free(ctx);
}

static bool bind_buffer(OSMesaContext ctx, void *buffer, GLenum type, int width, int height)
{
    gl_surface *surface = &ctx->surface;
    bool resizes = width != surface->front.size.width || height != surface->front.size.height;
    gl_lock_surface(surface);
    bool fits = !resizes || gl_resize_surface(surface, width, height, NULL, NULL);
    gl_unlock_surface(surface);
    ctx->buffer = buffer;
    ctx->type = type;
    return fits;
}

GLboolean OSMesaMakeCurrent(OSMesaContext ctx, void *buffer, GLenum type, GLsizei width,
                            GLsizei height)
{
    if (ctx ? !buffer || width < 1 || height < 1 || RST_MAX(width, height) > RST_MAX_SIZE ||
                  !buffer_layout(ctx->format, type).format
            : buffer != NULL) {
        return GL_FALSE;
    }
    pthread_mutex_lock(&lock);
    bool done = !ctx || !ctx->is_current;
    if (ctx && ctx == OSMesaGetCurrentContext()) {
        /* Without a flush: a program that resizes has freed the old buffer by now. */
        done = bind_buffer(ctx, buffer, type, width, height);
    } else if (done) {
        release_current();
        if (ctx) {
            done = ctx->is_current = bind_buffer(ctx, buffer, type, width, height) &&
                                     gl_make_current(ctx->gl, &ctx->surface, &ctx->surface);
        }
    }
    pthread_mutex_unlock(&lock);
    return done;
}

void OSMesaPixelStore(GLint pname, GLint value)
{
    OSMesaContext ctx = OSMesaGetCurrentContext();
    if (ctx && pname == OSMESA_Y_UP) {
        ctx->y_up = value;
    } else if (ctx) {
        GL_CHECK(ctx->gl, pname == OSMESA_ROW_LENGTH, GL_INVALID_ENUM);
        GL_CHECK(ctx->gl, value >= 0, GL_INVALID_VALUE);
        ctx->row_length = value;
    }
}

void OSMesaGetIntegerv(GLint pname, GLint *value)
{
    static const struct osmesa_context none;
    const struct osmesa_context *ctx = gl_current ? OSMesaGetCurrentContext() : &none;
    const GLint values[][2] = {{OSMESA_WIDTH, ctx->surface.front.size.width},
                               {OSMESA_HEIGHT, ctx->surface.front.size.height},
                               {OSMESA_FORMAT, (GLint)ctx->format},
                               {OSMESA_TYPE, (GLint)ctx->type},
                               {OSMESA_ROW_LENGTH, ctx->row_length},
                               {OSMESA_Y_UP, ctx->y_up},
                               {OSMESA_MAX_WIDTH, RST_MAX_SIZE},
                               {OSMESA_MAX_HEIGHT, RST_MAX_SIZE}};
    for (size_t i = 0; i < RST_COUNT(values) && value; i++) {
        if (values[i][0] == pname) {
            *value = values[i][1];
        }
    }
}

static void describe_buffer(OSMesaContext ctx, GLint *width, GLint *height)
{
    if (ctx == OSMesaGetCurrentContext()) {
        gl_flush_current();
    }
    *width = ctx->surface.front.size.width;
    *height = ctx->surface.front.size.height;
}

GLboolean OSMesaGetColorBuffer(OSMesaContext c, GLint *width, GLint *height, GLint *format,
                               void **buffer)
{
    if (!c || !width || !height || !format || !buffer) {
        return GL_FALSE;
    }
    describe_buffer(c, width, height);
    *format = (GLint)c->format;
    *buffer = c->buffer;
    return c->buffer != NULL;
}

/* A copy as it is now, with 24 bits of depth in the low bits of each word. */
GLboolean OSMesaGetDepthBuffer(OSMesaContext c, GLint *width, GLint *height, GLint *bytesPerValue,
                               void **buffer)
{
    if (!c || !width || !height || !bytesPerValue || !buffer) {
        return GL_FALSE;
    }
    RST_FLOAT_SCOPE;
    describe_buffer(c, width, height);
    free(c->depths);
    c->depths = NULL;
    gl_image *image = &c->surface.depth_stencil;
    if (c->buffer && c->surface.config.depth) {
        gl_lock_surface(&c->surface);
        c->depths = gl_copy_area(c->gl, (gl_slice){image}, PLANE_DEPTH, gl_image_area(image));
        gl_unlock_surface(&c->surface);
    }
    for (size_t i = 0; c->depths && i < gl_volume(image->size); i++) {
        c->depths[i] = (uint32_t)gl_round((double)rst_bits_float(c->depths[i]) * 0xffffff);
    }
    *bytesPerValue = c->depths ? sizeof *c->depths : 0;
    *buffer = c->depths;
    return c->depths != NULL;
}

/* OpenGL 1.5 always clamps colours, and there are no filters. */

void OSMesaColorClamp(GLboolean enable)
{
    (void)enable;
}

void OSMesaPostprocess(OSMesaContext osmesa, const char *filter, unsigned enable_value)
{
    (void)osmesa, (void)filter, (void)enable_value;
}

OSMESAproc OSMesaGetProcAddress(const char *funcName)
{
    static const gl_named_proc own[] = {
        {"OSMesaColorClamp", (gl_proc)OSMesaColorClamp},
        {"OSMesaCreateContext", (gl_proc)OSMesaCreateContext},
        {"OSMesaCreateContextAttribs", (gl_proc)OSMesaCreateContextAttribs},
        {"OSMesaCreateContextExt", (gl_proc)OSMesaCreateContextExt},
        {"OSMesaDestroyContext", (gl_proc)OSMesaDestroyContext},
        {"OSMesaGetColorBuffer", (gl_proc)OSMesaGetColorBuffer},
        {"OSMesaGetCurrentContext", (gl_proc)OSMesaGetCurrentContext},
        {"OSMesaGetDepthBuffer", (gl_proc)OSMesaGetDepthBuffer},
        {"OSMesaGetIntegerv", (gl_proc)OSMesaGetIntegerv},
        {"OSMesaGetProcAddress", (gl_proc)OSMesaGetProcAddress},
        {"OSMesaMakeCurrent", (gl_proc)OSMesaMakeCurrent},
        {"OSMesaPixelStore", (gl_proc)OSMesaPixelStore},
        {"OSMesaPostprocess", (gl_proc)OSMesaPostprocess}};
    return gl_find_proc(funcName, own, RST_COUNT(own));
}
