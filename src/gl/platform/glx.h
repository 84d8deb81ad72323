/* GLX 1.4 as a libglvnd vendor library. It needs nothing of the X server's own GLX. */
#ifndef RST_GL_GLX_H
#define RST_GL_GLX_H

#include "gl/platform/x11_window.h"

#include <glvnd/libglxabi.h>

/* A GLXFBConfig points to one. */
typedef struct glx_config {
    struct glx_screen *screen;
    gl_config config;
    int index;
    XVisualInfo visual;
    uint64_t chosen; /* when it was last given out as a visual, which several configs may share */
} glx_config;

typedef struct glx_screen {
    struct glx_screen *next;
    Display *display;
    int number;
    uint64_t choices;
    glx_config configs[CONFIG_COUNT];
} glx_screen;

typedef struct glx_drawable {
    x11_window window; /* first, so that each leads to the other */
    struct glx_drawable *next;
    Display *display;
    const glx_config *config;
    XID id;
    bool is_destroyed;
    unsigned long event_mask;
} glx_drawable;

/* The lock guards the screens, the drawables and which contexts are current. */
typedef struct glx_library {
    pthread_mutex_t lock;
    glx_screen *screens;
    glx_drawable *drawables;
} glx_library;

extern glx_library glx;

static inline glx_drawable *glx_current_drawable(void)
{
    return gl_current ? (glx_drawable *)gl_current->draw_surface : NULL;
}

/* Calls the program's error handler, as an error from the server would. */
void glx_raise_error(Display *display, int code, XID resource);

void glx_use_x_font(Font id, int first, int count, int list_base);

/* NULL if the screen has no 24-bit true-colour visual. It takes the lock. */
glx_screen *glx_find_screen(Display *display, int number);
const glx_config *glx_config_of_visual(Display *display, const XVisualInfo *visual);

/* Frees what belongs to a display that is being closed. */
void glx_forget_drawables(Display *display);

extern const gl_named_proc glx_config_procs[];
extern const size_t glx_config_proc_count;

#endif
