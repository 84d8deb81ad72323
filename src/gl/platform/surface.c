#include "gl/platform/platform.h"

void gl_lock_surface(gl_surface *surface)
{
    if (surface->group) {
        gl_lock(surface->group);
    }
}

void gl_unlock_surface(gl_surface *surface)
{
    if (surface->group) {
        gl_unlock(surface->group);
    }
}

static void free_images(gl_surface *surface)
{
    gl_free_image(surface->group, &surface->front);
    gl_free_image(surface->group, &surface->back);
    gl_free_image(surface->group, &surface->depth_stencil);
    free(surface->accum);
    surface->accum = NULL;
}

bool gl_resize_surface(gl_surface *surface, int width, int height, uint32_t *front, uint32_t *back)
{
    const gl_config *config = &surface->config;
    gl_group *group = surface->group;
    gl_size size = {width, height, 1};
    const gl_internal_format *color = gl_find_internal_format(config->alpha ? GL_RGBA8 : GL_RGB8);
    if (group) {
        gl_end_pass(group);
    }
    free_images(surface);
    if (width <= RST_MAX_SIZE && height <= RST_MAX_SIZE &&
        gl_define_image(group, &surface->front, color, size, config->samples, front) &&
        (!config->double_buffer ||
         gl_define_image(group, &surface->back, color, size, config->samples, back)) &&
        gl_define_image(group, &surface->depth_stencil,
                        gl_find_internal_format(GL_DEPTH24_STENCIL8), size, config->samples,
                        NULL)) {
        return true;
    }
    if (width || height) {
        gl_resize_surface(surface, 0, 0, NULL, NULL);
    }
    return false;
}

void gl_follow_window(gl_context *gl, int width, int height)
{
    gl_surface *surface = gl->draw_surface;
    gl_pass *pass = &gl->group->pass;
    if (!surface || !surface->update_size || gl->draw_framebuffer || pass->begun ||
        (width == surface->front.size.width && height == surface->front.size.height)) {
        return;
    }
    /* A clear that came first goes on to the new buffers. */
    const bool has_cleared = pass->target == &surface->target;
    const rst_clear clear = pass->clear;
    gl_buffers buffers = {.samples = surface->config.samples, .target = &surface->target};
    memcpy(buffers.slices, surface->target.slices, sizeof buffers.slices);
    surface->update_size(surface);
    buffers.size = surface->front.size;
    if (has_cleared && gl_volume(buffers.size) && gl_open_pass(gl, &buffers)) {
        pass->clear = clear;
    }
}

/* Its device belongs to the group, so what that holds moves to memory. */
static void leave_group(gl_surface *surface)
{
    gl_group *group = surface->group;
    if (group) {
        gl_lock(group);
        group->pass.failed |= !gl_destroy_target(group, &surface->target);
        surface->group = NULL;
        gl_unlock_and_leave(group);
    }
}

void gl_finalize_surface(gl_surface *surface)
{
    gl_lock_surface(surface);
    free_images(surface);
    gl_unlock_surface(surface);
    leave_group(surface);
}

void gl_flush_current(void)
{
    gl_context *gl = gl_current;
    if (gl && !gl->immediate.inside) {
        RST_FLOAT_SCOPE;
        gl_lock(gl->group);
        gl_start_command(gl);
        gl_flush(gl);
        gl_unlock(gl->group);
    }
}

void gl_swap_buffers(gl_surface *surface)
{
    gl_flush_current();
    if (!surface->config.double_buffer || !surface->group) {
        return;
    }
    gl_group *group = surface->group;
    gl_lock(group);
    gl_end_pass(group);
    gl_take_from_holder(group, &surface->front, false);
    uint32_t *drawn = surface->back.planes[PLANE_COLOR];
    surface->back.planes[PLANE_COLOR] = surface->front.planes[PLANE_COLOR];
    surface->front.planes[PLANE_COLOR] = drawn;
    surface->front.has_colors = true;
    if (surface->present) {
        surface->present(surface);
    }
    gl_unlock(group);
}

static bool can_bind(const gl_context *gl, const gl_surface *surface)
{
    if (!surface || surface->group == gl->group) {
        return true;
    }
    const gl_context *old = gl_current;
    int own = old ? (old->draw_surface == surface) + (old->read_surface == surface) : 0;
    return surface->bindings == own;
}

static void bind(gl_context *gl, gl_surface *surface)
{
    if (!surface) {
        return;
    }
    bool joins = surface->group != gl->group;
    if (joins) {
        leave_group(surface);
    }
    gl_lock(gl->group);
    if (joins) {
        surface->group = gl->group;
        gl->group->references++;
    }
    surface->bindings++;
    if (surface->update_size) {
        surface->update_size(surface);
    }
    gl_unlock(gl->group);
}

/* A context's first surface sets its viewport, scissor box and colour buffers. */
static void adopt_first_surface(gl_context *gl, const gl_surface *surface)
{
    gl_state *state = &gl->state;
    const GLint box[4] = {0, 0, surface->front.size.width, surface->front.size.height};
    memcpy(state->viewport.box, box, sizeof box);
    memcpy(state->scissor.box, box, sizeof box);
    state->color.draw_buffer = state->pixel.read_buffer =
        surface->config.double_buffer || surface->config.back_is_front ? GL_BACK : GL_FRONT;
    gl->has_had_surface = true;
}

bool gl_make_current(gl_context *gl, gl_surface *draw, gl_surface *read)
{
    gl_context *old = gl_current;
    if (gl && (!can_bind(gl, draw) || !can_bind(gl, read))) {
        return false;
    }
    gl_flush_current();
    if (old) {
        gl_lock(old->group);
        gl_invalidate(old->group);
        gl_surface *surfaces[] = {old->draw_surface, old->read_surface};
        for (size_t i = 0; i < RST_COUNT(surfaces); i++) {
            if (surfaces[i]) {
                surfaces[i]->bindings--;
            }
        }
        old->draw_surface = old->read_surface = NULL;
        gl_unlock(old->group);
    }
    gl_current = gl;
    if (gl) {
        bind(gl, draw);
        bind(gl, read);
        gl->draw_surface = draw;
        gl->read_surface = read;
        if (draw && !gl->has_had_surface) {
            gl_lock(gl->group);
            adopt_first_surface(gl, draw);
            gl_unlock(gl->group);
        }
    }
    return true;
}
