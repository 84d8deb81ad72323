/* What the generated entry points are made of. */
#ifndef RST_GL_ENTRY_H
#define RST_GL_ENTRY_H

#include "gl/context.h"
#include "gl/vertices/immediate.h"

#define EXPORT __attribute__((visibility("default")))

static inline bool gl_start_state_change(gl_context *gl)
{
    if (!gl_start_command(gl)) {
        return false;
    }
    gl_invalidate(gl->group);
    return true;
}

/* ATTRIBUTE_COUNT for a unit that does not exist. */
static inline int gl_texcoord_attribute(GLenum unit)
{
    return unit - GL_TEXTURE0 < MAX_UNITS ? ATTRIBUTE_TEXCOORD + (int)(unit - GL_TEXTURE0)
                                          : ATTRIBUTE_COUNT;
}

static inline gl_pixels gl_listed_pixels(gl_pixels image, const void *data)
{
    image.data = image.data ? data : NULL;
    return image;
}

#endif
