/* Which images a command draws on and reads from (sections 4.2.1 and 4.3.2), and whether a
 * framebuffer object is complete. */
#include "gl/textures/texture.h"

gl_image *gl_attached_image(const gl_attachment *attachment)
{
    gl_image *image = NULL;
    if (attachment->type == GL_RENDERBUFFER) {
        image = &((gl_renderbuffer *)attachment->object)->image;
    } else if (attachment->type == GL_TEXTURE) {
        image = ((gl_texture *)attachment->object)->images[attachment->face][attachment->level];
    }
    return image && image->format ? image : NULL;
}

static bool is_attachment_complete(const gl_attachment *attachment, int point)
{
    const gl_image *image = gl_attached_image(attachment);
    if (!image || gl_volume(image->size) == 0 || attachment->layer >= image->size.depth) {
        return false;
    }
    if (point < ATTACHMENT_DEPTH) {
        return gl_has_plane(image->format, PLANE_COLOR);
    }
    return gl_has_plane(image->format, point == ATTACHMENT_DEPTH ? PLANE_DEPTH : PLANE_STENCIL);
}

static const gl_attachment *color_attachment(const gl_framebuffer *framebuffer, GLenum buffer)
{
    return buffer == GL_NONE ? NULL : &framebuffer->attachments[buffer - GL_COLOR_ATTACHMENT0];
}

static bool is_missing(const gl_attachment *attachment)
{
    return attachment && attachment->type == GL_NONE;
}

GLenum gl_framebuffer_status(const gl_framebuffer *framebuffer, const gl_surface *surface)
{
    if (!framebuffer) {
        return surface ? GL_FRAMEBUFFER_COMPLETE : GL_FRAMEBUFFER_UNDEFINED;
    }
    int samples = -1;
    for (int i = 0; i < ATTACHMENT_COUNT; i++) {
        const gl_attachment *attachment = &framebuffer->attachments[i];
        if (attachment->type == GL_NONE) {
            continue;
        }
        if (!is_attachment_complete(attachment, i)) {
            return GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT;
        }
        const gl_image *image = gl_attached_image(attachment);
        if (samples >= 0 && samples != image->samples) {
            return GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE;
        }
        if (i < ATTACHMENT_DEPTH && !gl_format_bits(image->format, GL_RED)) {
            return GL_FRAMEBUFFER_UNSUPPORTED;
        }
        samples = image->samples;
    }
    if (samples < 0) {
        return GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT;
    }
    if (is_missing(color_attachment(framebuffer, framebuffer->draw_buffer))) {
        return GL_FRAMEBUFFER_INCOMPLETE_DRAW_BUFFER;
    }
    return is_missing(color_attachment(framebuffer, framebuffer->read_buffer))
               ? GL_FRAMEBUFFER_INCOMPLETE_READ_BUFFER
               : GL_FRAMEBUFFER_COMPLETE;
}

static gl_slice slice_of(const gl_attachment *attachment)
{
    return attachment ? (gl_slice){gl_attached_image(attachment), attachment->layer}
                      : (gl_slice){0};
}

static gl_buffers object_buffers(gl_framebuffer *framebuffer, GLenum buffer)
{
    gl_buffers buffers = {{slice_of(color_attachment(framebuffer, buffer)),
                           slice_of(&framebuffer->attachments[ATTACHMENT_DEPTH]),
                           slice_of(&framebuffer->attachments[ATTACHMENT_STENCIL])},
                          {RST_MAX_SIZE, RST_MAX_SIZE, 1},
                          .target = &framebuffer->target};
    for (int i = 0; i < ATTACHMENT_COUNT; i++) {
        const gl_image *image = gl_attached_image(&framebuffer->attachments[i]);
        if (image) {
            buffers.size.width = RST_MIN(buffers.size.width, image->size.width);
            buffers.size.height = RST_MIN(buffers.size.height, image->size.height);
            buffers.samples = image->samples;
        }
    }
    return buffers;
}

enum {
    FRONT = 1,
    BACK = 2,
};

/* Those of a surface's colour buffers that a name stands for. There is no right or auxiliary one.
 */
static int named_buffers(const gl_surface *surface, GLenum name)
{
    int present = !surface || surface->config.double_buffer ? FRONT | BACK : FRONT;
    switch (name) {
    case GL_FRONT:
    case GL_FRONT_LEFT:
        return FRONT;
    case GL_BACK:
    case GL_BACK_LEFT:
        return surface && surface->config.back_is_front ? FRONT : present & BACK;
    case GL_LEFT:
    case GL_FRONT_AND_BACK:
        return present;
    default:
        return 0;
    }
}

static gl_buffers surface_buffers(gl_surface *surface, int named, bool prefers_front)
{
    gl_buffers buffers = {.size = surface->front.size,
                          .samples = surface->config.samples,
                          .target = &surface->target};
    if (named) {
        bool front = named == FRONT || (named != BACK && prefers_front);
        buffers.slices[PLANE_COLOR].image = front ? &surface->front : &surface->back;
    }
    buffers.slices[PLANE_DEPTH].image = surface->config.depth ? &surface->depth_stencil : NULL;
    buffers.slices[PLANE_STENCIL].image = surface->config.stencil ? &surface->depth_stencil : NULL;
    return buffers;
}

bool gl_draws_on_both(const gl_context *gl)
{
    return !gl->draw_framebuffer &&
           named_buffers(gl->draw_surface, gl->state.color.draw_buffer) == (FRONT | BACK);
}

gl_buffers gl_peek_draw_buffers(gl_context *gl)
{
    if (gl_framebuffer_status(gl->draw_framebuffer, gl->draw_surface) != GL_FRAMEBUFFER_COMPLETE) {
        return (gl_buffers){0};
    }
    if (gl->draw_framebuffer) {
        return object_buffers(gl->draw_framebuffer, gl->draw_framebuffer->draw_buffer);
    }
    int named = named_buffers(gl->draw_surface, gl->state.color.draw_buffer);
    return surface_buffers(gl->draw_surface, named, gl->draws_on_front);
}

bool gl_get_draw_buffers(gl_context *gl, gl_buffers *out)
{
    *out = gl_peek_draw_buffers(gl);
    GL_CHECK(gl, out->target, GL_INVALID_FRAMEBUFFER_OPERATION, false);
    if (gl->draw_surface && out->slices[PLANE_COLOR].image == &gl->draw_surface->front) {
        gl->draw_surface->front_changed = true;
    }
    return true;
}

bool gl_get_read_buffers(gl_context *gl, gl_buffers *out)
{
    gl_framebuffer *framebuffer = gl->read_framebuffer;
    gl_surface *surface = gl->read_surface;
    GL_CHECK(gl, gl_framebuffer_status(framebuffer, surface) == GL_FRAMEBUFFER_COMPLETE,
             GL_INVALID_FRAMEBUFFER_OPERATION, false);
    *out = framebuffer ? object_buffers(framebuffer, framebuffer->read_buffer)
                       : surface_buffers(surface,
                                         named_buffers(surface, gl->state.pixel.read_buffer), true);
    return true;
}

gl_slice gl_readable_slice(gl_context *gl, gl_plane plane)
{
    gl_buffers buffers;
    if (!gl_get_read_buffers(gl, &buffers)) {
        return (gl_slice){0};
    }
    GL_CHECK(gl, buffers.slices[plane].image && !(gl->read_framebuffer && buffers.samples),
             GL_INVALID_OPERATION, (gl_slice){0});
    return buffers.slices[plane];
}

rst_rect gl_drawable_area(const gl_context *gl, const gl_buffers *buffers)
{
    rst_rect area = {0, 0, buffers->size.width, buffers->size.height};
    const GLint *box = gl->state.scissor.box;
    return gl->state.scissor.enabled
               ? gl_intersect(area, gl_rect_at(box[0], box[1], box[2], box[3]))
               : area;
}

static bool check_buffer(gl_context *gl, GLenum name, bool is_object, const gl_surface *surface)
{
    GL_CHECK(gl,
             name == GL_NONE || (name >= GL_FRONT_LEFT && name <= GL_AUX3) ||
                 (name >= GL_COLOR_ATTACHMENT0 && name <= GL_COLOR_ATTACHMENT31),
             GL_INVALID_ENUM, false);
    GL_CHECK(gl,
             name == GL_NONE || (is_object ? name - GL_COLOR_ATTACHMENT0 < MAX_COLOR_ATTACHMENTS
                                           : named_buffers(surface, name) != 0),
             GL_INVALID_OPERATION, false);
    return true;
}

void gl_draw_buffer(gl_context *gl, GLenum buf)
{
    gl_framebuffer *framebuffer = gl->draw_framebuffer;
    if (check_buffer(gl, buf, framebuffer, gl->draw_surface)) {
        *(framebuffer ? &framebuffer->draw_buffer : &gl->state.color.draw_buffer) = buf;
    }
}

void gl_read_buffer(gl_context *gl, GLenum src)
{
    gl_framebuffer *framebuffer = gl->read_framebuffer;
    if (check_buffer(gl, src, framebuffer, gl->read_surface)) {
        *(framebuffer ? &framebuffer->read_buffer : &gl->state.pixel.read_buffer) = src;
    }
}
