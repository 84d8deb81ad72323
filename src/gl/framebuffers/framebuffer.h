/* What a context draws on and reads from: a surface of the window system, or a framebuffer object.
 */
#ifndef RST_GL_FRAMEBUFFER_H
#define RST_GL_FRAMEBUFFER_H

#include "gl/device/pass.h"

typedef struct gl_renderbuffer {
    gl_object object;
    gl_image image;
} gl_renderbuffer;

typedef struct gl_attachment {
    GLenum type;       /* GL_NONE, GL_RENDERBUFFER or GL_TEXTURE */
    gl_object *object; /* a counted reference */
    int level, face, layer;
} gl_attachment;

enum {
    ATTACHMENT_DEPTH = MAX_COLOR_ATTACHMENTS,
    ATTACHMENT_STENCIL,
    ATTACHMENT_COUNT,
};

typedef struct gl_framebuffer {
    gl_object object;
    gl_attachment attachments[ATTACHMENT_COUNT];
    GLenum draw_buffer, read_buffer;
    gl_target target;
} gl_framebuffer;

/* The buffers that a surface has. */
typedef struct gl_config {
    bool alpha, double_buffer, depth, stencil, accum;
    int samples;
    bool back_is_front; /* an EGL pbuffer has one colour buffer, with both names */
} gl_config;

typedef struct gl_surface gl_surface;

struct gl_surface {
    gl_config config;
    gl_image front, back, depth_stencil;
    float (*accum)[4]; /* NULL until it is used */
    gl_target target;
    bool front_changed; /* since it was last shown */

    /* The group that last used it. That group's lock guards all of the surface. */
    gl_group *group;
    int bindings; /* to contexts that are current */

    /* Optional. The first shows the front buffer, and the second follows a window's size. */
    void (*present)(gl_surface *surface);
    void (*update_size)(gl_surface *surface);
};

/* For glViewport, which is how a program reacts to a window's new size before it draws a frame. */
void gl_follow_window(gl_context *gl, int width, int height);

void gl_finalize_renderbuffer(gl_group *group, gl_object *object);
void gl_finalize_framebuffer(gl_group *group, gl_object *object);

/* Takes a texture or renderbuffer out of the bound framebuffers. */
void gl_detach(gl_context *gl, const gl_object *object);

/* NULL unless something with storage is attached. */
gl_image *gl_attached_image(const gl_attachment *attachment);

GLenum gl_framebuffer_status(const gl_framebuffer *framebuffer, const gl_surface *surface);

/* The images that draws and reads reach. False after GL_INVALID_FRAMEBUFFER_OPERATION. */
bool gl_get_draw_buffers(gl_context *gl, gl_buffers *out);
bool gl_get_read_buffers(gl_context *gl, gl_buffers *out);

/* What glReadPixels and the copies read. Without an image after an error. */
gl_slice gl_readable_slice(gl_context *gl, gl_plane plane);

/* Without an error: no images if the framebuffer is not complete. */
gl_buffers gl_peek_draw_buffers(gl_context *gl);

/* Whether the draw buffer is GL_FRONT_AND_BACK, or the like, of a surface that has both. */
bool gl_draws_on_both(const gl_context *gl);

/* Runs the body once for each colour buffer that is drawn on. */
#define FOR_EACH_COLOR_BUFFER(gl)                                                      \
    for (int remaining = gl_draws_on_both(gl) ? 2 : 1;                                 \
         (gl)->draws_on_front = remaining == 2, gl_invalidate((gl)->group), remaining; \
         remaining--)

/* All of the buffers, or the part within the scissor box. */
rst_rect gl_drawable_area(const gl_context *gl, const gl_buffers *buffers);

#endif
