/* Shows frames on an X window or pixmap. This goes through XCB, where an error, such as a window
 * that is gone, comes back to the caller and does not end the program. */
#include "gl/platform/glx.h"

#include <X11/Xlib-xcb.h>
#include <sys/shm.h>
#include <xcb/shm.h>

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

bool glx_query_size(glx_drawable *drawable, int *width, int *height)
{
    xcb_connection_t *connection = drawable->connection;
    xcb_generic_error_t *error = NULL;
    xcb_get_geometry_reply_t *reply = xcb_get_geometry_reply(
        connection, xcb_get_geometry(connection, (xcb_drawable_t)drawable->shown_on), &error);
    bool exists = reply;
    if (exists) {
        *width = RST_MIN(reply->width, RST_MAX_SIZE);
        *height = RST_MIN(reply->height, RST_MAX_SIZE);
        drawable->depth = reply->depth;
    }
    free(reply);
    free(error);
    return exists;
}

bool glx_wait_for_server(glx_drawable *drawable)
{
    int width = 0, height = 0;
    return glx_query_size(drawable, &width, &height);
}

static void free_pixels(glx_drawable *drawable)
{
    gl_resize_surface(&drawable->surface, 0, 0, NULL, NULL);
    if (drawable->segment) {
        ignore(drawable->connection,
               xcb_shm_detach_checked(drawable->connection, drawable->segment));
        shmdt(drawable->pixels);
    } else {
        free(drawable->pixels);
    }
    drawable->segment = 0;
    drawable->pixels = NULL;
}

/* A segment's number means something else to a server on another machine. */
static bool is_local(const glx_drawable *drawable)
{
    const char *name = DisplayString(drawable->display);
    return name[0] == ':' || name[0] == '/' || strncmp(name, "unix:", 5) == 0;
}

static void share_pixels(glx_drawable *drawable, size_t bytes)
{
    xcb_connection_t *connection = drawable->connection;
    const xcb_query_extension_reply_t *extension = xcb_get_extension_data(connection, &xcb_shm_id);
    int id = is_local(drawable) && extension && extension->present
                 ? shmget(IPC_PRIVATE, bytes, IPC_CREAT | 0600)
                 : -1;
    if (id < 0) {
        return;
    }
    void *memory = shmat(id, NULL, 0);
    uint32_t segment = xcb_generate_id(connection);
    if ((intptr_t)memory != -1) {
        if (succeeds(connection, xcb_shm_attach_checked(connection, segment, (uint32_t)id, true))) {
            drawable->segment = segment;
            drawable->pixels = memory;
        } else {
            shmdt(memory);
        }
    }
    shmctl(id, IPC_RMID, NULL);
}

static void resize(glx_drawable *drawable, int width, int height)
{
    gl_surface *surface = &drawable->surface;
    if (width == surface->front.size.width && height == surface->front.size.height) {
        return;
    }
    free_pixels(drawable);
    size_t count = (size_t)width * (size_t)height, buffers = surface->config.double_buffer ? 2 : 1;
    share_pixels(drawable, buffers * count * sizeof(uint32_t));
    if (!drawable->pixels) {
        drawable->pixels = calloc(buffers * count, sizeof(uint32_t));
    }
    if (drawable->pixels) {
        gl_resize_surface(surface, width, height, drawable->pixels, drawable->pixels + count);
    }
}

static void update_size(gl_surface *surface)
{
    int width = 0, height = 0;
    if (glx_query_size((glx_drawable *)surface, &width, &height)) {
        resize((glx_drawable *)surface, width, height);
    }
}

static void send_pixels(const glx_drawable *drawable, const gl_image *image)
{
    xcb_connection_t *connection = drawable->connection;
    const uint32_t *pixels = image->planes[PLANE_COLOR];
    xcb_drawable_t target = (xcb_drawable_t)drawable->shown_on;
    uint16_t width = (uint16_t)image->size.width, height = (uint16_t)image->size.height;
    if (drawable->segment) {
        ignore(connection, xcb_shm_put_image_checked(
                               connection, target, drawable->gc, width, height, 0, 0, width, height,
                               0, 0, drawable->depth, XCB_IMAGE_FORMAT_Z_PIXMAP, false,
                               drawable->segment, (uint32_t)(pixels - drawable->pixels) * 4));
        return;
    }
    const uint32_t header_words = 8;
    int band = (int)((xcb_get_maximum_request_length(connection) - header_words) / width);
    for (int y = 0; y < height && band > 0; y += band) {
        uint16_t rows = (uint16_t)RST_MIN(band, height - y);
        ignore(connection, xcb_put_image_checked(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, target,
                                                 drawable->gc, width, rows, 0, (int16_t)y, 0,
                                                 drawable->depth, 4u * width * rows,
                                                 (const uint8_t *)(pixels + (size_t)y * width)));
    }
}

/* The server copies this frame while the program goes on to the next, in the other buffer. */
static void present(gl_surface *surface)
{
    glx_drawable *drawable = (glx_drawable *)surface;
    int width = 0, height = 0;
    if (!glx_query_size(drawable, &width, &height)) {
        return;
    }
    if (drawable->pixels) {
        send_pixels(drawable, &surface->front);
    }
    if (surface->config.double_buffer) {
        xcb_flush(drawable->connection);
    } else {
        glx_wait_for_server(drawable);
    }
    resize(drawable, width, height);
}

void glx_read_window(glx_drawable *drawable)
{
    gl_surface *surface = &drawable->surface;
    gl_image *front = &surface->front;
    xcb_connection_t *connection = drawable->connection;
    xcb_generic_error_t *error = NULL; /* as for a window that is not on the screen */
    xcb_get_image_reply_t *reply = xcb_get_image_reply(
        connection,
        xcb_get_image(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, (xcb_drawable_t)drawable->shown_on, 0,
                      0, (uint16_t)front->size.width, (uint16_t)front->size.height, UINT32_MAX),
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

bool glx_open_window(glx_drawable *drawable)
{
    int width = 0, height = 0;
    xcb_connection_t *connection = drawable->connection = XGetXCBConnection(drawable->display);
    XFlush(drawable->display);
    if (!glx_query_size(drawable, &width, &height) || drawable->depth < 24) {
        return false;
    }
    drawable->gc = xcb_generate_id(connection);
    ignore(connection,
           xcb_create_gc_checked(connection, drawable->gc, (xcb_drawable_t)drawable->shown_on,
                                 XCB_GC_GRAPHICS_EXPOSURES, &(uint32_t){0}));
    drawable->surface.present = present;
    drawable->surface.update_size = update_size;
    resize(drawable, width, height);
    if (!drawable->surface.config.double_buffer) { /* a pixmap may hold a picture already */
        glx_read_window(drawable);
    }
    return true;
}

void glx_close_window(glx_drawable *drawable)
{
    gl_lock_surface(&drawable->surface);
    free_pixels(drawable);
    gl_unlock_surface(&drawable->surface);
    ignore(drawable->connection, xcb_free_gc_checked(drawable->connection, drawable->gc));
}
