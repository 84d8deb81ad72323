/* Framebuffer and renderbuffer objects (ARB_framebuffer_object). As in the EXT form, they are
 * shared, and any name can be bound. */
#include "gl/textures/texture.h"

void gl_finalize_renderbuffer(gl_group *group, gl_object *object)
{
    gl_free_image(group, &((gl_renderbuffer *)object)->image);
}

void gl_gen_renderbuffers(gl_context *gl, GLsizei n, GLuint *renderbuffers)
{
    gl_generate(gl, &gl->group->renderbuffers, n, renderbuffers);
}

GLboolean gl_is_renderbuffer(gl_context *gl, GLuint renderbuffer)
{
    return gl_exists(&gl->group->renderbuffers, renderbuffer);
}

void gl_bind_renderbuffer(gl_context *gl, GLenum target, GLuint renderbuffer)
{
    GL_CHECK(gl, target == GL_RENDERBUFFER, GL_INVALID_ENUM);
    gl_renderbuffer *object =
        renderbuffer ? gl_find_or_add(gl, &gl->group->renderbuffers, renderbuffer) : NULL;
    if (object) {
        object->object.exists = true;
    }
    gl_rebind(gl->group, gl->renderbuffer, object);
}

static void unbind_renderbuffer(gl_context *gl, void *renderbuffer)
{
    if (gl->renderbuffer == renderbuffer) {
        gl_bind_renderbuffer(gl, GL_RENDERBUFFER, 0);
    }
    gl_detach(gl, renderbuffer);
}

void gl_delete_renderbuffers(gl_context *gl, GLsizei n, const GLuint *renderbuffers)
{
    gl_delete(gl, &gl->group->renderbuffers, n, renderbuffers, unbind_renderbuffer);
}

void gl_renderbuffer_storage_multisample(gl_context *gl, GLenum target, GLsizei samples,
                                         GLenum internalformat, GLsizei width, GLsizei height)
{
    const gl_internal_format *format = gl_find_internal_format(internalformat);
    GL_CHECK(gl,
             target == GL_RENDERBUFFER && format && format->name == internalformat &&
                 internalformat > 4,
             GL_INVALID_ENUM);
    GL_CHECK(gl,
             (GLuint)width <= RST_MAX_SIZE && (GLuint)height <= RST_MAX_SIZE &&
                 (GLuint)samples <= MAX_SAMPLES,
             GL_INVALID_VALUE);
    GL_CHECK(gl, gl->renderbuffer, GL_INVALID_OPERATION);
    GL_CHECK(gl,
             gl_define_image(gl->group, &gl->renderbuffer->image, format,
                             (gl_size){width, height, 1}, samples ? MAX_SAMPLES : 0, NULL),
             GL_OUT_OF_MEMORY);
}

void gl_renderbuffer_storage(gl_context *gl, GLenum target, GLenum internalformat, GLsizei width,
                             GLsizei height)
{
    gl_renderbuffer_storage_multisample(gl, target, 0, internalformat, width, height);
}

static const GLenum components[] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_DEPTH, GL_STENCIL};

void gl_get_renderbuffer_parameter(gl_context *gl, GLenum target, GLenum pname, gl_output out)
{
    GL_CHECK(gl, target == GL_RENDERBUFFER, GL_INVALID_ENUM);
    GL_CHECK(gl, gl->renderbuffer, GL_INVALID_OPERATION);
    const gl_image *image = &gl->renderbuffer->image;
    switch (pname) {
    case GL_RENDERBUFFER_WIDTH:
        gl_put(out, image->size.width);
        break;
    case GL_RENDERBUFFER_HEIGHT:
        gl_put(out, image->size.height);
        break;
    case GL_RENDERBUFFER_INTERNAL_FORMAT:
        gl_put(out, image->format ? image->format->name : GL_RGBA);
        break;
    case GL_RENDERBUFFER_SAMPLES:
        gl_put(out, image->samples);
        break;
    default:
        GL_CHECK(gl, pname - GL_RENDERBUFFER_RED_SIZE < RST_COUNT(components), GL_INVALID_ENUM);
        gl_put(out, gl_format_bits(image->format, components[pname - GL_RENDERBUFFER_RED_SIZE]));
    }
}

void gl_finalize_framebuffer(gl_group *group, gl_object *object)
{
    gl_framebuffer *framebuffer = (gl_framebuffer *)object;
    for (int i = 0; i < ATTACHMENT_COUNT; i++) {
        gl_release(group, framebuffer->attachments[i].object);
    }
    group->pass.failed |= !gl_destroy_target(group, &framebuffer->target);
}

void gl_gen_framebuffers(gl_context *gl, GLsizei n, GLuint *framebuffers)
{
    gl_generate(gl, &gl->group->framebuffers, n, framebuffers);
}

GLboolean gl_is_framebuffer(gl_context *gl, GLuint framebuffer)
{
    return gl_exists(&gl->group->framebuffers, framebuffer);
}

static bool check_target(gl_context *gl, GLenum target)
{
    GL_CHECK(gl, IS_ONE_OF(target, GL_FRAMEBUFFER, GL_DRAW_FRAMEBUFFER, GL_READ_FRAMEBUFFER),
             GL_INVALID_ENUM, false);
    return true;
}

static gl_framebuffer *bound_framebuffer(const gl_context *gl, GLenum target)
{
    return target == GL_READ_FRAMEBUFFER ? gl->read_framebuffer : gl->draw_framebuffer;
}

static gl_surface *bound_surface(const gl_context *gl, GLenum target)
{
    return target == GL_READ_FRAMEBUFFER ? gl->read_surface : gl->draw_surface;
}

void gl_bind_framebuffer(gl_context *gl, GLenum target, GLuint framebuffer)
{
    if (!check_target(gl, target)) {
        return;
    }
    gl_framebuffer *object =
        framebuffer ? gl_find_or_add(gl, &gl->group->framebuffers, framebuffer) : NULL;
    if (object && !object->object.exists) {
        object->object.exists = true;
        object->draw_buffer = object->read_buffer = GL_COLOR_ATTACHMENT0;
    }
    if (target != GL_READ_FRAMEBUFFER) {
        gl_rebind(gl->group, gl->draw_framebuffer, object);
    }
    if (target != GL_DRAW_FRAMEBUFFER) {
        gl_rebind(gl->group, gl->read_framebuffer, object);
    }
}

static void unbind_framebuffer(gl_context *gl, void *framebuffer)
{
    if (gl->draw_framebuffer == framebuffer) {
        gl_bind_framebuffer(gl, GL_DRAW_FRAMEBUFFER, 0);
    }
    if (gl->read_framebuffer == framebuffer) {
        gl_bind_framebuffer(gl, GL_READ_FRAMEBUFFER, 0);
    }
}

void gl_delete_framebuffers(gl_context *gl, GLsizei n, const GLuint *framebuffers)
{
    gl_delete(gl, &gl->group->framebuffers, n, framebuffers, unbind_framebuffer);
}

GLenum gl_check_framebuffer_status(gl_context *gl, GLenum target)
{
    return check_target(gl, target)
               ? gl_framebuffer_status(bound_framebuffer(gl, target), bound_surface(gl, target))
               : 0;
}

static void replace_attachment(gl_group *group, gl_attachment *attachment, gl_attachment with)
{
    gl_object *before = attachment->object;
    gl_retain(with.object);
    *attachment = with;
    gl_release(group, before);
}

void gl_detach(gl_context *gl, const gl_object *object)
{
    gl_framebuffer *bound[] = {gl->draw_framebuffer, gl->read_framebuffer};
    for (size_t f = 0; f < RST_COUNT(bound); f++) {
        for (int i = 0; bound[f] && i < ATTACHMENT_COUNT; i++) {
            if (bound[f]->attachments[i].object == object) {
                replace_attachment(gl->group, &bound[f]->attachments[i], (gl_attachment){0});
            }
        }
    }
}

/* GL_DEPTH_STENCIL_ATTACHMENT gives the depth's. NULL after an error. */
static gl_attachment *attachment_point(gl_context *gl, GLenum target, GLenum name)
{
    gl_framebuffer *framebuffer = bound_framebuffer(gl, target);
    GL_CHECK(gl, check_target(gl, target) && framebuffer, GL_INVALID_OPERATION, NULL);
    if (IS_ONE_OF(name, GL_DEPTH_ATTACHMENT, GL_STENCIL_ATTACHMENT, GL_DEPTH_STENCIL_ATTACHMENT)) {
        return &framebuffer->attachments[ATTACHMENT_DEPTH + (name == GL_STENCIL_ATTACHMENT)];
    }
    GL_CHECK(gl, name >= GL_COLOR_ATTACHMENT0 && name <= GL_COLOR_ATTACHMENT31, GL_INVALID_ENUM,
             NULL);
    GL_CHECK(gl, name - GL_COLOR_ATTACHMENT0 < MAX_COLOR_ATTACHMENTS, GL_INVALID_OPERATION, NULL);
    return &framebuffer->attachments[name - GL_COLOR_ATTACHMENT0];
}

static void attach(gl_context *gl, GLenum target, GLenum name, gl_attachment with)
{
    gl_attachment *attachment = attachment_point(gl, target, name);
    for (int i = 0; attachment && i <= (name == GL_DEPTH_STENCIL_ATTACHMENT); i++) {
        replace_attachment(gl->group, attachment + i, with.object ? with : (gl_attachment){0});
    }
}

void gl_framebuffer_renderbuffer(gl_context *gl, GLenum target, GLenum attachment,
                                 GLenum renderbuffertarget, GLuint renderbuffer)
{
    GL_CHECK(gl, renderbuffertarget == GL_RENDERBUFFER, GL_INVALID_ENUM);
    GL_CHECK(gl, !renderbuffer || gl_is_renderbuffer(gl, renderbuffer), GL_INVALID_OPERATION);
    attach(gl, target, attachment,
           (gl_attachment){GL_RENDERBUFFER, gl_find(&gl->group->renderbuffers, renderbuffer)});
}

void gl_framebuffer_texture(gl_context *gl, int dimensions, GLenum target, GLenum attachment,
                            GLenum textarget, GLuint texture, GLint level, GLint layer)
{
    gl_texture *object = gl_find(&gl->group->textures, texture);
    int face = 0;
    if (texture) {
        const gl_texture *like = gl_image_target(gl, textarget, &face);
        GL_CHECK(gl,
                 object && object->object.exists && like && !gl_is_proxy(textarget) &&
                     like->target == object->target && gl_dimensions(object) == dimensions,
                 GL_INVALID_OPERATION);
        GL_CHECK(gl, gl_is_level(object->target, level) && (GLuint)layer < MAX_3D_SIZE,
                 GL_INVALID_VALUE);
    }
    attach(gl, target, attachment,
           (gl_attachment){GL_TEXTURE, (gl_object *)object, level, face, layer});
}

void gl_framebuffer_texture_layer(gl_context *gl, GLenum target, GLenum attachment, GLuint texture,
                                  GLint level, GLint layer)
{
    gl_framebuffer_texture(gl, 3, target, attachment, GL_TEXTURE_3D, texture, level, layer);
}

static void describe_attachment(gl_context *gl, const gl_attachment *attachment,
                                const gl_image *image, bool is_stencil, GLenum name, gl_output out)
{
    const gl_internal_format *format = image ? image->format : NULL;
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) {
        gl_put(out, attachment->type);
        return;
    }
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME) {
        GL_CHECK(gl, attachment->type != GL_FRAMEBUFFER_DEFAULT, GL_INVALID_ENUM);
        gl_put(out, attachment->object ? attachment->object->name : 0);
        return;
    }
    GL_CHECK(gl, attachment->type != GL_NONE, GL_INVALID_OPERATION);
    if (name - GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE < RST_COUNT(components)) {
        gl_put(out, gl_format_bits(format, components[name - GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE]));
    } else if (name == GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) {
        gl_put(out, format && format->srgb ? GL_SRGB : GL_LINEAR);
    } else if (name == GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) {
        gl_put(out, is_stencil                          ? GL_INDEX
                    : format && format->has_float_depth ? GL_FLOAT
                                                        : GL_UNSIGNED_NORMALIZED);
    } else {
        GL_CHECK(gl,
                 attachment->type == GL_TEXTURE &&
                     name - GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL < 3,
                 GL_INVALID_ENUM);
        bool is_cube = ((const gl_texture *)attachment->object)->target == TARGET_CUBE;
        const int values[] = {attachment->level,
                              is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + attachment->face : 0,
                              attachment->layer};
        gl_put(out, values[name - GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL]);
    }
}

static void describe_surface(gl_context *gl, const gl_surface *surface, GLenum buffer, GLenum name,
                             gl_output out)
{
    GL_CHECK(gl,
             (buffer >= GL_FRONT_LEFT && buffer <= GL_BACK_RIGHT) || buffer == GL_DEPTH ||
                 buffer == GL_STENCIL,
             GL_INVALID_ENUM);
    GL_CHECK(gl, surface, GL_INVALID_OPERATION);
    const gl_config *config = &surface->config;
    bool is_color = buffer == GL_FRONT_LEFT || (buffer == GL_BACK_LEFT && config->double_buffer);
    bool exists = is_color || (buffer == GL_DEPTH && config->depth) ||
                  (buffer == GL_STENCIL && config->stencil);
    describe_attachment(gl, &(gl_attachment){exists ? GL_FRAMEBUFFER_DEFAULT : GL_NONE},
                        is_color ? &surface->front : &surface->depth_stencil, buffer == GL_STENCIL,
                        name, out);
}

void gl_get_framebuffer_attachment_parameter(gl_context *gl, GLenum target, GLenum attachment,
                                             GLenum pname, gl_output out)
{
    if (check_target(gl, target) && !bound_framebuffer(gl, target)) {
        describe_surface(gl, bound_surface(gl, target), attachment, pname, out);
        return;
    }
    const gl_attachment *point = attachment_point(gl, target, attachment);
    GL_CHECK(gl,
             point &&
                 (attachment != GL_DEPTH_STENCIL_ATTACHMENT || point[0].object == point[1].object),
             GL_INVALID_OPERATION);
    describe_attachment(gl, point, gl_attached_image(point), attachment == GL_STENCIL_ATTACHMENT,
                        pname, out);
}
