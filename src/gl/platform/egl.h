/* EGL 1.4 as a libglvnd vendor library: one software device, with pbuffers, X windows, and contexts
 * without a surface. */
#ifndef RST_GL_EGL_H
#define RST_GL_EGL_H

#include "gl/platform/x11_window.h"

#include <glvnd/libeglabi.h>

/* An EGLDisplay points to one. */
typedef struct egl_display {
    struct egl_display *next;
    EGLenum platform; /* EGL_NONE in the default display */
    Display *native;  /* the program's; NULL: the one that DISPLAY names */
    int screen;       /* -1: the default */
    bool is_initialized, has_explained_es;
    Display *server; /* NULL until egl_connect finds one */
    VisualID visual; /* 0 without windows */
} egl_display;

/* Each call on a display runs between these two, which take and give back the library's lock. The
 * first returns the display's error, and the second reports the call's. */
EGLint egl_enter(const egl_display *display);
EGLBoolean egl_leave(EGLint error);

/* The X server, or NULL. The default display contacts it only for a program that may want windows.
 */
Display *egl_connect(egl_display *display);

/* For gl_config_at. */
int egl_config_index(EGLint *error, EGLConfig handle);

EGLBoolean egl_choose_config(egl_display *display, const EGLint *attributes, EGLConfig *chosen,
                             EGLint size, EGLint *count);
EGLBoolean egl_get_configs(egl_display *display, EGLConfig *all, EGLint size, EGLint *count);
EGLBoolean egl_get_config_attrib(egl_display *display, EGLConfig config, EGLint name,
                                 EGLint *value);

/* Keeps the first error. */
static inline bool require(EGLint *error, bool condition, EGLint otherwise)
{
    if (*error == EGL_SUCCESS && !condition) {
        *error = otherwise;
    }
    return *error == EGL_SUCCESS;
}

static inline EGLint attribute_value(const EGLint *attributes, EGLint name, EGLint otherwise)
{
    for (; attributes && attributes[0] != EGL_NONE; attributes += 2) {
        otherwise = attributes[0] == name ? attributes[1] : otherwise;
    }
    return otherwise;
}

#endif
