#include "gl/textures/texture.h"

/* Every colour format is kept as four bytes, and every depth as a float. */
static const gl_internal_format formats[] = {
#define SIZES(base, a, b, c, d)                    \
    {base, base}, {a, base}, {b, base}, {c, base}, \
    {                                              \
        d, base                                    \
    }
    SIZES(GL_RGBA, GL_RGBA8, GL_RGBA2, GL_RGBA4, GL_RGB5_A1),
    SIZES(GL_RGB, GL_RGB8, GL_R3_G3_B2, GL_RGB4, GL_RGB5),
    SIZES(GL_ALPHA, GL_ALPHA4, GL_ALPHA8, GL_ALPHA12, GL_ALPHA16),
    SIZES(GL_LUMINANCE, GL_LUMINANCE4, GL_LUMINANCE8, GL_LUMINANCE12, GL_LUMINANCE16),
    SIZES(GL_INTENSITY, GL_INTENSITY4, GL_INTENSITY8, GL_INTENSITY12, GL_INTENSITY16),
    SIZES(GL_LUMINANCE_ALPHA, GL_LUMINANCE4_ALPHA4, GL_LUMINANCE6_ALPHA2, GL_LUMINANCE8_ALPHA8,
          GL_LUMINANCE12_ALPHA4),
    SIZES(GL_STENCIL_INDEX, GL_STENCIL_INDEX1, GL_STENCIL_INDEX4, GL_STENCIL_INDEX8,
          GL_STENCIL_INDEX16),
    {1, GL_LUMINANCE},
    {2, GL_LUMINANCE_ALPHA},
    {3, GL_RGB},
    {4, GL_RGBA},
    {GL_LUMINANCE12_ALPHA12, GL_LUMINANCE_ALPHA},
    {GL_LUMINANCE16_ALPHA16, GL_LUMINANCE_ALPHA},
    {GL_RGB10, GL_RGB},
    {GL_RGB12, GL_RGB},
    {GL_RGB16, GL_RGB},
    {GL_RGB10_A2, GL_RGBA},
    {GL_RGBA12, GL_RGBA},
    {GL_RGBA16, GL_RGBA},
    {GL_SRGB, GL_RGB, .srgb = true},
    {GL_SRGB8, GL_RGB, .srgb = true},
    {GL_SRGB_ALPHA, GL_RGBA, .srgb = true},
    {GL_SRGB8_ALPHA8, GL_RGBA, .srgb = true},
    {GL_SLUMINANCE, GL_LUMINANCE, .srgb = true},
    {GL_SLUMINANCE8, GL_LUMINANCE, .srgb = true},
    {GL_SLUMINANCE_ALPHA, GL_LUMINANCE_ALPHA, .srgb = true},
    {GL_SLUMINANCE8_ALPHA8, GL_LUMINANCE_ALPHA, .srgb = true},
    {GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT},
    {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT},
    {GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT},
    {GL_DEPTH_COMPONENT32, GL_DEPTH_COMPONENT},
    {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, .has_float_depth = true},
    {GL_DEPTH_STENCIL, GL_DEPTH_STENCIL},
    {GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL},
    {GL_DEPTH32F_STENCIL8, GL_DEPTH_STENCIL, .has_float_depth = true},
};

const gl_internal_format *gl_find_internal_format(GLenum name)
{
    /* There is no compression, so a request for any kind of it gives the base format. */
    static const GLenum compressed[][2] = {{GL_COMPRESSED_ALPHA, GL_ALPHA},
                                           {GL_COMPRESSED_LUMINANCE, GL_LUMINANCE},
                                           {GL_COMPRESSED_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA},
                                           {GL_COMPRESSED_INTENSITY, GL_INTENSITY},
                                           {GL_COMPRESSED_RGB, GL_RGB},
                                           {GL_COMPRESSED_RGBA, GL_RGBA},
                                           {GL_COMPRESSED_SRGB, GL_SRGB},
                                           {GL_COMPRESSED_SRGB_ALPHA, GL_SRGB_ALPHA},
                                           {GL_COMPRESSED_SLUMINANCE, GL_SLUMINANCE},
                                           {GL_COMPRESSED_SLUMINANCE_ALPHA, GL_SLUMINANCE_ALPHA}};
    for (size_t i = 0; i < RST_COUNT(compressed); i++) {
        name = name == compressed[i][0] ? compressed[i][1] : name;
    }
    for (size_t i = 0; i < RST_COUNT(formats); i++) {
        if (formats[i].name == name) {
            return &formats[i];
        }
    }
    return NULL;
}

bool gl_has_plane(const gl_internal_format *format, gl_plane plane)
{
    return format && gl_format_has_plane(format->base, plane);
}

int gl_format_bits(const gl_internal_format *format, GLenum component)
{
    GLenum base = format ? format->base : GL_NONE;
    switch (component) {
    case GL_DEPTH:
        return !gl_has_plane(format, PLANE_DEPTH) ? 0 : format->has_float_depth ? 32 : 24;
    case GL_STENCIL:
        return gl_has_plane(format, PLANE_STENCIL) ? 8 : 0;
    case GL_ALPHA:
        return base == GL_RGBA || base == GL_ALPHA || base == GL_LUMINANCE_ALPHA ? 8 : 0;
    case GL_LUMINANCE:
        return base == GL_LUMINANCE || base == GL_LUMINANCE_ALPHA ? 8 : 0;
    case GL_INTENSITY:
        return base == GL_INTENSITY ? 8 : 0;
    default:
        return base == GL_RGB || base == GL_RGBA ? 8 : 0;
    }
}

void gl_reduce_colors(GLenum base, uint32_t *colors, size_t count)
{
    if (base == GL_RGB || base == GL_ALPHA) {
        uint32_t ones = base == GL_RGB ? 0xff000000 : 0x00ffffff;
        for (size_t i = 0; i < count; i++) {
            colors[i] |= ones;
        }
    } else if (base == GL_LUMINANCE || base == GL_LUMINANCE_ALPHA || base == GL_INTENSITY) {
        for (size_t i = 0; i < count; i++) {
            uint32_t red = colors[i] >> 16 & 255;
            uint32_t alpha = base == GL_INTENSITY   ? red
                             : base == GL_LUMINANCE ? 255
                                                    : colors[i] >> 24;
            colors[i] = alpha << 24 | red * 0x010101;
        }
    }
}

bool gl_take_from_holder(gl_group *group, gl_image *image, bool keep)
{
    bool stored = true;
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        if (image->holder && image->holder->slices[plane].image == image) {
            stored &= gl_unbind_plane(group, image->holder, plane, keep);
        }
    }
    return stored;
}

bool gl_allocate_plane(gl_image *image, gl_plane plane)
{
    if (!image->planes[plane]) {
        image->planes[plane] = calloc(RST_MAX(gl_volume(image->size), 1), sizeof(uint32_t));
    }
    return image->planes[plane];
}

bool gl_fetch_from_cache(gl_image *image)
{
    if (image->texture && image->cache_is_newer) {
        if (!gl_allocate_plane(image, PLANE_DEPTH) ||
            rst_texture_read(image->texture->cache, NULL, &(rst_pixel_layout){RST_FORMAT_DEPTH},
                             image->planes[PLANE_DEPTH]) != RST_OK) {
            return false;
        }
        image->cache_is_newer = false;
    }
    return true;
}

bool gl_fetch_image(gl_group *group, gl_image *image)
{
    return gl_take_from_holder(group, image, true) && gl_fetch_from_cache(image);
}

void gl_free_image(gl_group *group, gl_image *image)
{
    gl_take_from_holder(group, image, false);
    for (gl_plane plane = image->borrows_colors ? PLANE_DEPTH : 0; plane < PLANE_COUNT; plane++) {
        free(image->planes[plane]);
    }
    if (image->bordered) {
        gl_free_image(group, image->bordered);
        free(image->bordered);
    }
    *image = (gl_image){.texture = image->texture, .level = image->level, .face = image->face};
}

bool gl_define_image(gl_group *group, gl_image *image, const gl_internal_format *format,
                     gl_size size, int samples, uint32_t *colors)
{
    gl_free_image(group, image);
    image->size = size;
    image->planes[PLANE_COLOR] = colors;
    image->borrows_colors = image->top_down = colors;
    if (gl_has_plane(format, PLANE_COLOR) && !gl_allocate_plane(image, PLANE_COLOR)) {
        image->size = (gl_size){0};
        return false;
    }
    image->format = format;
    image->samples = samples;
    return true;
}

void gl_touch_image(gl_image *image, gl_box box)
{
    if (!image->texture) {
        return;
    }
    const gl_box *old = &image->stale;
    if (!gl_rect_is_empty(old->area)) {
        box = (gl_box){
            {RST_MIN(box.area.left, old->area.left), RST_MIN(box.area.top, old->area.top),
             RST_MAX(box.area.right, old->area.right), RST_MAX(box.area.bottom, old->area.bottom)},
            RST_MIN(box.first_layer, old->first_layer),
            RST_MAX(box.end_layer, old->end_layer)};
    }
    image->stale = box;
    image->texture->texels_changed = true;
}

void gl_finish_image(gl_group *group, const gl_image *image)
{
    if (image->holder && image->holder == group->pass.target) {
        gl_end_pass(group);
    }
}

/* The device that has the newest values of that area, if they are not in memory. */
static rst_device *device_holding(gl_slice slice, gl_plane plane, rst_rect area)
{
    const gl_target *holder = slice.image->holder;
    bool holds = holder && holder->slices[plane].image == slice.image &&
                 holder->slices[plane].layer == slice.layer && area.right <= holder->size.width &&
                 area.bottom <= holder->size.height;
    return holds ? holder->device : NULL;
}

static bool fetch_plane(gl_context *gl, gl_image *image, gl_plane plane)
{
    GL_CHECK(gl, gl_fetch_image(gl->group, image) && gl_allocate_plane(image, plane),
             GL_OUT_OF_MEMORY, false);
    return true;
}

void gl_read_area(gl_context *gl, gl_slice from, gl_plane plane, rst_rect area, uint32_t *values,
                  ptrdiff_t pitch)
{
    gl_image *image = from.image;
    gl_finish_image(gl->group, image);
    rst_device *device = plane == PLANE_COLOR ? NULL : device_holding(from, plane, area);
    if (gl_rect_is_empty(area) ||
        (!device && plane != PLANE_COLOR && !fetch_plane(gl, image, plane))) {
        return;
    }
    if (device && plane == PLANE_DEPTH && image->holder->depth_texture) {
        gl_size size = gl_rect_size(area);
        gl_succeeds(gl, rst_texture_read(
                            image->holder->depth_texture,
                            &(rst_texture_region){area.left, area.top, size.width, size.height},
                            &(rst_pixel_layout){RST_FORMAT_DEPTH, 4 * pitch}, values));
    } else if (device) {
        gl_succeeds(gl,
                    rst_raster_read_area(device, gl_device_plane(plane), area, values, 4 * pitch));
    }
    size_t width = (size_t)(area.right - area.left);
    for (int y = area.top; y < area.bottom; y++, values += pitch) {
        if (!device) {
            memcpy(values, gl_image_row(image, plane, y, from.layer) + area.left, 4 * width);
        }
        if (plane == PLANE_COLOR) {
            gl_reduce_colors(image->format->base, values, width);
        }
        for (size_t x = 0; x < width && plane == PLANE_DEPTH; x++) { /* offsets are not clamped */
            float depth = rst_bits_float(values[x]);
            values[x] = rst_float_bits(depth > 0 ? RST_MIN(depth, 1) : 0);
        }
    }
}

void gl_write_area(gl_context *gl, gl_slice to, gl_plane plane, rst_rect area,
                   const uint32_t *values, ptrdiff_t pitch)
{
    gl_image *image = to.image;
    if (gl_rect_is_empty(area)) {
        return;
    }
    gl_finish_image(gl->group, image);
    rst_device *device =
        plane == PLANE_COLOR || image->texture ? NULL : device_holding(to, plane, area);
    if (device) {
        gl_succeeds(gl,
                    rst_raster_write_area(device, gl_device_plane(plane), area, values, 4 * pitch));
        return;
    }
    if (plane != PLANE_COLOR && !fetch_plane(gl, image, plane)) {
        return;
    }
    for (int y = area.top; y < area.bottom; y++, values += pitch) {
        memcpy(gl_image_row(image, plane, y, to.layer) + area.left, values,
               4 * (size_t)(area.right - area.left));
    }
    image->has_colors |= plane == PLANE_COLOR;
    gl_touch_image(image, (gl_box){area, to.layer, to.layer + 1});
    gl_invalidate(gl->group);
}

uint32_t *gl_copy_area(gl_context *gl, gl_slice from, gl_plane plane, rst_rect area)
{
    gl_size size = gl_rect_size(area);
    uint32_t *values = gl_allocate(gl, gl_volume(size), sizeof *values);
    rst_rect inside = gl_intersect(area, gl_image_area(from.image));
    if (values && !gl_rect_is_empty(inside)) {
        size_t first = (size_t)(inside.top - area.top) * size.width + (inside.left - area.left);
        gl_read_area(gl, from, plane, inside, values + first, size.width);
    }
    return values;
}
