#include "gl/platform/x11_window.h"

#include <X11/Xlib-xcb.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <xcb/shm.h>

XVisualInfo *x11_visuals(Display *display, int screen, int *count)
{
    XVisualInfo wanted = {
        .screen = screen, .depth = 24, .class = TrueColor, .red_mask = 0xff0000, .blue_mask = 0xff};
    const long fields = VisualScreenMask | VisualDepthMask | VisualClassMask | VisualRedMaskMask |
                        VisualBlueMaskMask;
    return XGetVisualInfo(display, fields, &wanted, count);
}

static bool succeeds(xcb_connection_t *connection, xcb_void_cookie_t request)
{
    xcb_generic_error_t *error = xcb_request_check(connection, request);
    free(error);
    return !error;
}

static void ignore(xcb_connection_t *connection, xcb_void_cookie_t request)
{
    xcb_discard_reply(connection, request.sequence);
}

bool x11_query_size(x11_window *window, int *width, int *height)
{
    xcb_connection_t *connection = window->connection;
    xcb_generic_error_t *error = NULL;
    xcb_get_geometry_reply_t *reply =
        xcb_get_geometry_reply(connection, xcb_get_geometry(connection, window->id), &error);
    bool exists = reply;
    if (exists) {
        *width = RST_MIN(reply->width, RST_MAX_SIZE);
        *height = RST_MIN(reply->height, RST_MAX_SIZE);
        window->depth = reply->depth;
    }
    free(reply);
    free(error);
    return exists;
}

bool x11_wait_for_server(x11_window *window)
{
    int width = 0, height = 0;
    return x11_query_size(window, &width, &height);
}

static void free_pixels(x11_window *window)
{
    gl_resize_surface(&window->surface, 0, 0, NULL, NULL);
    if (window->segment) {
        ignore(window->connection, xcb_shm_detach_checked(window->connection, window->segment));
        shmdt(window->pixels);
    } else {
        free(window->pixels);
    }
    window->segment = 0;
    window->pixels = NULL;
}

/* A segment's number means something else to a server on another machine. */
static bool is_local(xcb_connection_t *connection)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    int file = xcb_get_file_descriptor(connection);
    return getsockname(file, (struct sockaddr *)&address, &size) == 0 &&
           address.ss_family == AF_UNIX;
}

static void share_pixels(x11_window *window, size_t bytes)
{
    xcb_connection_t *connection = window->connection;
    const xcb_query_extension_reply_t *extension = xcb_get_extension_data(connection, &xcb_shm_id);
    int id = is_local(connection) && extension && extension->present
                 ? shmget(IPC_PRIVATE, bytes, IPC_CREAT | 0600)
                 : -1;
    if (id < 0) {
        return;
    }
    void *memory = shmat(id, NULL, 0);
    uint32_t segment = xcb_generate_id(connection);
    if ((intptr_t)memory != -1) {
        if (succeeds(connection, xcb_shm_attach_checked(connection, segment, (uint32_t)id, true))) {
            window->segment = segment;
            window->pixels = memory;
        } else {
            shmdt(memory);
        }
    }
    shmctl(id, IPC_RMID, NULL);
}

static void resize(x11_window *window, int width, int height)
{
    gl_surface *surface = &window->surface;
    if (width == surface->front.size.width && height == surface->front.size.height) {
        return;
    }
    free_pixels(window);
    size_t count = (size_t)width * (size_t)height, buffers = surface->config.double_buffer ? 2 : 1;
    share_pixels(window, buffers * count * sizeof(uint32_t));
    if (!window->pixels) {
        window->pixels = calloc(buffers * count, sizeof(uint32_t));
    }
    if (window->pixels) {
        gl_resize_surface(surface, width, height, window->pixels, window->pixels + count);
    }
}

static void update_size(gl_surface *surface)
{
    int width = 0, height = 0;
    if (x11_query_size((x11_window *)surface, &width, &height)) {
        resize((x11_window *)surface, width, height);
    }
}

static void send_pixels(const x11_window *window, const gl_image *image)
{
    xcb_connection_t *connection = window->connection;
    const uint32_t *pixels = image->planes[PLANE_COLOR];
    xcb_drawable_t target = window->id;
    uint16_t width = (uint16_t)image->size.width, height = (uint16_t)image->size.height;
    if (window->segment) {
        ignore(connection, xcb_shm_put_image_checked(
                               connection, target, window->gc, width, height, 0, 0, width, height,
                               0, 0, window->depth, XCB_IMAGE_FORMAT_Z_PIXMAP, false,
                               window->segment, (uint32_t)(pixels - window->pixels) * 4));
        return;
    }
    const uint32_t header_words = 8;
    int band = (int)((xcb_get_maximum_request_length(connection) - header_words) / width);
    for (int y = 0; y < height && band > 0; y += band) {
        uint16_t rows = (uint16_t)RST_MIN(band, height - y);
        ignore(connection, xcb_put_image_checked(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, target,
                                                 window->gc, width, rows, 0, (int16_t)y, 0,
                                                 window->depth, 4u * width * rows,
                                                 (const uint8_t *)(pixels + (size_t)y * width)));
    }
}

/* The server copies this frame while the program goes on to the next, in the other buffer. */
static void present(gl_surface *surface)
{
    x11_window *window = (x11_window *)surface;
    int width = 0, height = 0;
    if (!x11_query_size(window, &width, &height)) {
        return;
    }
    if (window->pixels) {
        send_pixels(window, &surface->front);
    }
    if (surface->config.double_buffer) {
        xcb_flush(window->connection);
    } else {
        x11_wait_for_server(window);
    }
    resize(window, width, height);
}

void x11_read_window(x11_window *window)
{
    gl_surface *surface = &window->surface;
    gl_image *front = &surface->front;
    xcb_connection_t *connection = window->connection;
    xcb_generic_error_t *error = NULL; /* as for a window that is not on the screen */
    xcb_get_image_reply_t *reply = xcb_get_image_reply(
        connection,
        xcb_get_image(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, window->id, 0, 0,
                      (uint16_t)front->size.width, (uint16_t)front->size.height, UINT32_MAX),
        &error);
    const size_t count = gl_volume(front->size);
    if (reply && (size_t)xcb_get_image_data_length(reply) == count * sizeof(uint32_t)) {
        gl_take_from_holder(surface->group, front, false);
        const uint32_t *shown = (const uint32_t *)xcb_get_image_data(reply);
        uint32_t *colors = front->planes[PLANE_COLOR];
        for (size_t i = 0; i < count; i++) {
            colors[i] = (colors[i] & 0xff000000) | (shown[i] & 0xffffff);
        }
        front->has_colors = true;
    }
    free(reply);
    free(error);
}

bool x11_open_window(x11_window *window, Display *display, XID id)
{
    int width = 0, height = 0;
    xcb_connection_t *connection = window->connection = XGetXCBConnection(display);
    window->id = (xcb_drawable_t)id;
    XFlush(display);
    if (!x11_query_size(window, &width, &height) || window->depth < 24) {
        window->id = 0;
        return false;
    }
    window->gc = xcb_generate_id(connection);
    ignore(connection, xcb_create_gc_checked(connection, window->gc, window->id,
                                             XCB_GC_GRAPHICS_EXPOSURES, &(uint32_t){0}));
    window->surface.present = present;
    window->surface.update_size = update_size;
    resize(window, width, height);
    if (!window->surface.config.double_buffer) { /* a pixmap may hold a picture already */
        x11_read_window(window);
    }
    return true;
}

void x11_finalize_window(x11_window *window)
{
    if (window->id) {
        gl_lock_surface(&window->surface);
        free_pixels(window);
        gl_unlock_surface(&window->surface);
        ignore(window->connection, xcb_free_gc_checked(window->connection, window->gc));
    }
    gl_finalize_surface(&window->surface);
}
