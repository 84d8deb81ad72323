/* Shows frames on an X window or pixmap, for GLX and EGL. They are drawn in shared memory and shown
 * with MIT-SHM, or sent over the connection if that is remote. This goes through XCB, where an
 * error, such as a window that is gone, comes back to the caller and does not end the program. */
#ifndef RST_GL_X11_WINDOW_H
#define RST_GL_X11_WINDOW_H

#include "gl/platform/platform.h"

#include <X11/Xutil.h>
#include <xcb/xcb.h>

/* It starts as zeros and the surface's config. A pbuffer is one that is never opened. */
typedef struct x11_window {
    gl_surface surface; /* first, so that each leads to the other */
    xcb_drawable_t id;  /* a window or pixmap; 0 for a pbuffer */
    xcb_connection_t *connection;
    xcb_gcontext_t gc;
    uint8_t depth;
    uint32_t segment; /* 0 without shared memory */
    uint32_t *pixels; /* both colour buffers */
} x11_window;

/* Those that frames can be shown on, for XFree. NULL if there are none. */
XVisualInfo *x11_visuals(Display *display, int screen, int *count);

/* Ties the surface to a window or pixmap, and follows its size. False if there is none such. */
bool x11_open_window(x11_window *window, Display *display, XID id);

/* It need not be open, and must not be current. */
void x11_finalize_window(x11_window *window);

/* False if the window or pixmap is gone. The reply also says that the server has read every frame.
 */
bool x11_query_size(x11_window *window, int *width, int *height);

/* Copies what the window or pixmap shows into the front buffer. It needs the surface's lock. */
void x11_read_window(x11_window *window);

/* Returns when the server has read every frame: whether the window still exists. */
bool x11_wait_for_server(x11_window *window);

#endif
