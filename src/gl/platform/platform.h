/* What OSMesa, GLX and EGL build on. Each is a library of its own, and calls these functions with
 * its own lock held. */
#ifndef RST_GL_PLATFORM_H
#define RST_GL_PLATFORM_H

#include "gl/context.h"

/* `share` may be NULL. NULL if memory runs out. */
gl_context *gl_create_context(gl_context *share);

/* It must not be current. */
void gl_destroy_context(gl_context *gl);

/* Whether a program can have that version. If not, it explains. */
bool gl_offers_version(int major, int minor);

/* Looks in the platform's own functions, then in OpenGL's. */
gl_proc gl_find_proc(const char *name, const gl_named_proc *own, size_t own_count);

/* Gives up a reference to a group whose lock is held. */
void gl_unlock_and_leave(gl_group *group);

/* Any argument may be NULL. It fails, and changes nothing, if a surface is current in another
 * thread to a context that shares nothing with this one. */
bool gl_make_current(gl_context *gl, gl_surface *draw, gl_surface *read);

/* A surface starts as zeros, a config and the two optional functions. These run with its group's
 * lock held, and so must gl_resize_surface. */
void gl_lock_surface(gl_surface *surface);
void gl_unlock_surface(gl_surface *surface);

/* The memory for the colours is optional, borrowed, and has the top row first. If memory runs out,
 * it returns false and the surface has no pixels. */
bool gl_resize_surface(gl_surface *surface, int width, int height, uint32_t *front, uint32_t *back);

void gl_swap_buffers(gl_surface *surface);

/* glFlush for the current context, if there is one. */
void gl_flush_current(void);

/* It must not be current. */
void gl_finalize_surface(gl_surface *surface);

/* The configurations that GLX and EGL offer, from the plainest on. */
enum {
    CONFIG_COUNT = 32
};

static inline gl_config gl_config_at(int index)
{
    return (gl_config){.accum = index & 1,
                       .depth = index & 2,
                       .stencil = index & 2,
                       .samples = index & 4 ? MAX_SAMPLES : 0,
                       .double_buffer = index & 8,
                       .alpha = index & 16};
}

typedef enum gl_match {
    MATCH_ANY,
    MATCH_AT_LEAST,
    MATCH_EXACT,
    MATCH_MASK,
} gl_match;

typedef struct gl_config_attribute {
    int name, value;
    gl_match match;
} gl_config_attribute;

/* A name of 0 if there is none such. */
static inline gl_config_attribute gl_find_config_attribute(const gl_config_attribute *all,
                                                           size_t count, int name)
{
    for (size_t i = 0; i < count; i++) {
        if (all[i].name == name) {
            return all[i];
        }
    }
    return (gl_config_attribute){0};
}

/* In GLX and EGL alike, -1 means that it does not matter. */
static inline bool gl_config_matches(gl_config_attribute a, int wanted)
{
    return a.name && (wanted == -1 || a.match == MATCH_ANY ||
                      (a.match == MATCH_AT_LEAST ? a.value >= wanted
                       : a.match == MATCH_EXACT  ? a.value == wanted
                                                 : (a.value & wanted) == wanted));
}

#endif
