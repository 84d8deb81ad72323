#include "gl/textures/texture.h"

#define MAX_PASS_BYTES ((size_t)96 << 20)

static const rst_clear no_clear = {.keep_color = true, .keep_depth = true, .keep_stencil = true};

static rst_result begin_on_device(gl_pass *pass)
{
    rst_view *view = pass->target->view;
    rst_result result = rst_view_configure(view, &(rst_view_desc){.clear = pass->clear});
    result = result == RST_OK ? rst_view_begin(view) : result;
    pass->begun = result == RST_OK;
    return result;
}

static void destroy(gl_retired things)
{
    rst_texture_destroy(things.texture);
    rst_prepared_destroy(things.mesh);
    free(things.memory);
}

static void destroy_retired(gl_pass *pass)
{
    const gl_retired *each = (const gl_retired *)pass->retired.data;
    for (size_t i = 0; i < pass->retired.size / sizeof *each; i++) {
        destroy(each[i]);
    }
    pass->retired.size = 0;
}

void gl_end_pass(gl_group *group)
{
    gl_pass *pass = &group->pass;
    gl_invalidate(group);
    if (!pass->target) {
        return;
    }
    rst_result result = pass->begun ? RST_OK : begin_on_device(pass);
    result = result == RST_OK ? rst_view_end(pass->target->view) : result;
    pass->failed |= result != RST_OK;
    destroy_retired(pass);
    pass->target = NULL;
    pass->begun = false;
    pass->bytes = 0;
    pass->number++;
}

void gl_limit_pass(gl_group *group)
{
    if (group->pass.bytes > MAX_PASS_BYTES) {
        gl_end_pass(group);
    }
}

void gl_end_pass_using(gl_group *group, uint64_t used_in)
{
    if (used_in == group->pass.number) {
        gl_end_pass(group);
    }
}

void gl_retire(gl_context *gl, gl_retired things, size_t bytes)
{
    gl_pass *pass = &gl->group->pass;
    if (!things.texture && !things.mesh && !things.memory) {
        return;
    }
    gl_retired *entry = pass->target ? gl_append(gl, &pass->retired, sizeof *entry) : NULL;
    if (entry) {
        *entry = things;
        pass->bytes += bytes;
    } else {
        gl_end_pass(gl->group);
        destroy(things);
    }
}

void *gl_keep_for_pass(gl_context *gl, rst_view *view, const void *data, size_t bytes)
{
    void *copy = rst_view_allocate(view, bytes);
    GL_CHECK(gl, copy, GL_OUT_OF_MEMORY, NULL);
    gl->group->pass.bytes += bytes;
    return memcpy(copy, data, bytes);
}

static rst_rect target_area(const gl_target *target)
{
    return (rst_rect){0, 0, target->size.width, target->size.height};
}

static bool store_plane(const gl_target *target, gl_plane plane)
{
    gl_image *image = target->slices[plane].image;
    return gl_allocate_plane(image, plane) &&
           rst_raster_read_area(target->device, gl_device_plane(plane), target_area(target),
                                gl_image_row(image, plane, 0, target->slices[plane].layer),
                                4 * gl_image_pitch(image, plane)) == RST_OK;
}

static void forget_plane(gl_target *target, gl_plane plane)
{
    gl_image *image = target->slices[plane].image;
    target->slices[plane] = (gl_slice){0};
    bool still_held = false;
    for (gl_plane other = 0; other < PLANE_COUNT; other++) {
        still_held |= target->slices[other].image == image;
    }
    if (image && !still_held) {
        image->holder = NULL;
    }
}

bool gl_unbind_plane(gl_group *group, gl_target *target, gl_plane plane, bool keep)
{
    if (!target->slices[plane].image) {
        return true;
    }
    if (group->pass.target == target) {
        gl_end_pass(group);
    }
    bool is_direct = plane == PLANE_DEPTH && target->depth_texture;
    bool stored = !keep || plane == PLANE_COLOR || is_direct || store_plane(target, plane);
    forget_plane(target, plane);
    if (is_direct) { /* the device must not outlive its texture */
        stored &= gl_destroy_target(group, target);
    }
    return stored;
}

bool gl_destroy_target(gl_group *group, gl_target *target)
{
    bool stored = true;
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        stored &= gl_unbind_plane(group, target, plane, true);
    }
    rst_view_destroy(target->view);
    rst_device_destroy(target->device);
    *target = (gl_target){0};
    return stored;
}

/* A shadow map is drawn straight into the texture that is sampled. */
static rst_texture *direct_depth_texture(gl_context *gl, const gl_buffers *buffers)
{
    const gl_image *image = buffers->slices[PLANE_DEPTH].image;
    gl_texture *texture = image ? image->texture : NULL;
    if (!texture || image->border || image->size.width != buffers->size.width ||
        image->size.height != buffers->size.height || !gl_update_cache(gl, texture)) {
        return NULL;
    }
    return image->level == texture->cache_base && texture->target == TARGET_2D ? texture->cache
                                                                               : NULL;
}

static bool configure(gl_context *gl, const gl_buffers *buffers, rst_texture *depth_texture)
{
    gl_target *target = buffers->target;
    gl_slice color = buffers->slices[PLANE_COLOR];
    rst_raster_desc desc = {buffers->size.width,
                            buffers->size.height,
                            .samples = buffers->samples,
                            .no_color = !color.image,
                            .depth_texture = depth_texture,
                            .compress_depth =
                                buffers->size.width * buffers->size.height >= 2048 * 2048};
    if (color.image) {
        desc.pixels = gl_image_row(color.image, PLANE_COLOR, 0, color.layer);
        desc.row_bytes = 4 * gl_image_pitch(color.image, PLANE_COLOR);
        desc.format = RST_FORMAT_BGRA8;
    }
    if (target->device &&
        (memcmp(&target->size, &buffers->size, sizeof target->size) != 0 ||
         target->samples != buffers->samples || target->depth_texture != depth_texture ||
         target->row_bytes != desc.row_bytes)) {
        GL_CHECK(gl, gl_destroy_target(gl->group, target), GL_OUT_OF_MEMORY, false);
    }
    if (target->device) {
        return !color.image || gl_succeeds(gl, rst_raster_set_pixels(target->device, desc.pixels));
    }
    *target = (gl_target){.size = buffers->size,
                          .samples = buffers->samples,
                          .row_bytes = desc.row_bytes,
                          .depth_texture = depth_texture};
    if (gl_succeeds(gl, rst_raster_create(gl->group->ctx, &desc, &target->device)) &&
        gl_succeeds(gl, rst_view_create(target->device, NULL, &target->view))) {
        return true;
    }
    gl_destroy_target(gl->group, target);
    return false;
}

static bool is_same_slice(gl_slice a, gl_slice b)
{
    return a.image == b.image && a.layer == b.layer;
}

/* Takes the images from whoever else holds them, and lets go of those that are no longer wanted. */
static bool exchange_images(gl_group *group, const gl_buffers *buffers)
{
    bool stored = true;
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        gl_image *image = buffers->slices[plane].image;
        if (!is_same_slice(buffers->slices[plane], buffers->target->slices[plane])) {
            stored &= gl_unbind_plane(group, buffers->target, plane, true);
        }
        if (image && image->holder && image->holder != buffers->target) {
            stored &= gl_take_from_holder(group, image, true);
        }
    }
    return stored;
}

static bool bind_plane(gl_context *gl, gl_target *target, gl_plane plane, gl_slice slice)
{
    gl_image *image = slice.image;
    bool is_direct = plane == PLANE_DEPTH && target->depth_texture;
    if (!target->slices[plane].image && plane != PLANE_COLOR && !is_direct) {
        GL_CHECK(gl, plane != PLANE_DEPTH || gl_fetch_from_cache(image), GL_OUT_OF_MEMORY, false);
        if (image->planes[plane] &&
            !gl_succeeds(gl, rst_raster_write_area(target->device, gl_device_plane(plane),
                                                   target_area(target),
                                                   gl_image_row(image, plane, 0, slice.layer),
                                                   4 * gl_image_pitch(image, plane)))) {
            return false;
        }
    }
    target->slices[plane] = slice;
    image->holder = target;
    image->has_colors |= plane == PLANE_COLOR;
    if (is_direct) {
        image->cache_is_newer = true;
    } else if (plane != PLANE_STENCIL) {
        gl_touch_image(image, (gl_box){target_area(target), slice.layer, slice.layer + 1});
    }
    return true;
}

/* All of a pixel's samples get its colour. */
static void load_samples(gl_context *gl, const gl_buffers *buffers, uint32_t *colors)
{
    float width = (float)buffers->size.width, height = (float)buffers->size.height;
    if (gl_begin_pass(gl, buffers)) {
        gl_draw_quad(gl, gl_plain_state((rst_rect){0}),
                     &(gl_quad){colors,
                                buffers->size,
                                {0, 0, width, height},
                                {0, 0, width, height},
                                .filter = RST_FILTER_POINT});
    }
    free(colors);
}

bool gl_open_pass(gl_context *gl, const gl_buffers *buffers)
{
    gl_group *group = gl->group;
    gl_target *target = buffers->target;
    bool is_open = group->pass.target == target;
    for (gl_plane plane = 0; plane < PLANE_COUNT && is_open; plane++) {
        is_open = is_same_slice(buffers->slices[plane], target->slices[plane]);
    }
    if (is_open) {
        return true;
    }
    gl_end_pass(group);
    rst_texture *depth_texture = direct_depth_texture(gl, buffers);
    GL_CHECK(gl, exchange_images(group, buffers), GL_OUT_OF_MEMORY, false);
    if (!configure(gl, buffers, depth_texture)) {
        return false;
    }
    gl_slice color = buffers->slices[PLANE_COLOR];
    bool lacks_samples = buffers->samples && color.image && color.image->has_colors &&
                         !target->slices[PLANE_COLOR].image;
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        if (buffers->slices[plane].image &&
            !bind_plane(gl, target, plane, buffers->slices[plane])) {
            return false;
        }
    }
    uint32_t *colors =
        lacks_samples ? gl_copy_area(gl, color, PLANE_COLOR, target_area(target)) : NULL;
    group->pass.target = target;
    group->pass.clear = no_clear;
    if (colors) {
        load_samples(gl, buffers, colors);
    }
    return group->pass.target;
}

rst_view *gl_begin_pass(gl_context *gl, const gl_buffers *buffers)
{
    gl_pass *pass = &gl->group->pass;
    if (!gl_open_pass(gl, buffers) || (!pass->begun && !gl_succeeds(gl, begin_on_device(pass)))) {
        return NULL;
    }
    return buffers->target->view;
}

void gl_draw_quad(gl_context *gl, rst_state state, const gl_quad *quad)
{
    rst_texture_desc desc = {quad->size.width, quad->size.height, quad->colors, RST_FORMAT_BGRA8,
                             .no_mipmaps = true};
    rst_texture *texture = NULL;
    if (!gl_succeeds(gl, rst_texture_create(gl->group->ctx, &desc, &texture))) {
        return;
    }
    state.stages[0] =
        (rst_stage){texture,
                    RST_STAGE_REPLACE,
                    {quad->filter, RST_MIP_NONE, RST_ADDRESS_CLAMP, RST_ADDRESS_CLAMP}};
    float vertices[4][5];
    for (int i = 0; i < 4; i++) {
        int x = i == 1 || i == 2 ? 2 : 0, y = i < 2 ? 1 : 3;
        float vertex[5] = {quad->to[x], quad->to[y], 0, quad->from[x] / (float)desc.width,
                           quad->from[y] / (float)desc.height};
        memcpy(vertices[i], vertex, sizeof vertex);
    }
    const rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, vertices[0], sizeof *vertices, .copy = true},
        {RST_ATTRIBUTE_UV0, RST_FLOAT, 2, vertices[0] + 3, sizeof *vertices, .copy = true}};
    rst_view *view = gl->group->pass.target->view;
    gl_invalidate(gl->group);
    if (gl_succeeds(gl, rst_view_set_state(view, &state)) &&
        gl_succeeds(gl, rst_view_set_geometry(view, &(rst_geometry_state){RST_SPACE_WINDOW}))) {
        gl_succeeds(gl, rst_view_draw_arrays(view, &(rst_array_draw){RST_QUADS, 4, arrays, 2}));
    }
    gl_retire(gl, (gl_retired){texture}, 4 * gl_volume(quad->size));
}
