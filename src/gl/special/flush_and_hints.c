/* glFlush, glFinish and glHint (sections 5.5 and 5.6). */
#include "gl/context.h"

/* A program can see nothing but the front buffer without asking for it. */
void gl_flush(gl_context *gl)
{
    gl_surface *surface = gl->draw_surface;
    if (surface && surface->front_changed) {
        gl_finish_image(gl->group, &surface->front);
        surface->front_changed = false;
        if (surface->present) {
            surface->present(surface);
        }
    }
}

/* Programs time their work by this, so it does all of it. */
void gl_finish(gl_context *gl)
{
    gl_end_pass(gl->group);
    gl_flush(gl);
}

void gl_hint(gl_context *gl, GLenum target, GLenum mode)
{
    gl_hint_state *hint = &gl->state.hint;
    GLenum *first_five[] = {&hint->perspective, &hint->point, &hint->line, &hint->polygon,
                            &hint->fog};
    GLenum index = target - GL_PERSPECTIVE_CORRECTION_HINT;
    GLenum *field = index < RST_COUNT(first_five)           ? first_five[index]
                    : target == GL_TEXTURE_COMPRESSION_HINT ? &hint->compression
                    : target == GL_GENERATE_MIPMAP_HINT     ? &hint->mipmap
                                                            : NULL;
    GL_CHECK(gl, field && mode >= GL_DONT_CARE && mode <= GL_NICEST, GL_INVALID_ENUM);
    *field = mode;
}
