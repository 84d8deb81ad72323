/* Texture images (sections 3.8.1 to 3.8.3, and their queries). */
#include "gl/textures/texture.h"

gl_texture *gl_image_target(gl_context *gl, GLenum target, int *face)
{
    static const GLenum proxies[TARGET_COUNT] = {GL_PROXY_TEXTURE_1D, GL_PROXY_TEXTURE_2D,
                                                 GL_PROXY_TEXTURE_3D, GL_PROXY_TEXTURE_CUBE_MAP};
    *face = 0;
    for (int i = 0; i < TARGET_COUNT; i++) {
        if (target == proxies[i]) {
            return gl->proxy_textures[i];
        }
    }
    if (target - GL_TEXTURE_CUBE_MAP_POSITIVE_X < 6) {
        *face = (int)(target - GL_TEXTURE_CUBE_MAP_POSITIVE_X);
        return gl_active_unit(gl)->bound[TARGET_CUBE];
    }
    int index = gl_texture_target(target);
    return index < 0 || index == TARGET_CUBE ? NULL : gl_active_unit(gl)->bound[index];
}

static int max_size(int target)
{
    return target == TARGET_3D ? MAX_3D_SIZE : target == TARGET_CUBE ? MAX_CUBE_SIZE : RST_MAX_SIZE;
}

bool gl_is_level(int target, int level)
{
    return level >= 0 && level < MAX_LEVELS && max_size(target) >> level;
}

/* A mip level of one face, which may have no image yet. */
typedef struct level_name {
    gl_texture *texture;
    int face, level;
} level_name;

/* Without a texture after an error. 0 dimensions match any. */
static level_name name_level(gl_context *gl, int dimensions, GLenum target, int level,
                             bool takes_proxies)
{
    level_name name = {.level = level};
    gl_texture *texture = gl_image_target(gl, target, &name.face);
    GL_CHECK(gl,
             texture && (!dimensions || gl_dimensions(texture) == dimensions) &&
                 (takes_proxies || !gl_is_proxy(target)),
             GL_INVALID_ENUM, name);
    GL_CHECK(gl, gl_is_level(texture->target, level), GL_INVALID_VALUE, name);
    name.texture = texture;
    return name;
}

static gl_image *image_of(level_name name)
{
    gl_image *image = name.texture ? name.texture->images[name.face][name.level] : NULL;
    return image && image->format ? image : NULL;
}

static gl_image *image_slot(gl_context *gl, level_name name)
{
    gl_image **slot = &name.texture->images[name.face][name.level];
    if (!*slot) {
        *slot = gl_allocate(gl, 1, sizeof **slot);
        if (*slot) {
            **slot = (gl_image){.texture = name.texture, .level = name.level, .face = name.face};
        }
    }
    return *slot;
}

static bool add_border(gl_context *gl, gl_image *image)
{
    gl_image *whole = image->bordered = calloc(1, sizeof *whole);
    gl_size size = gl_add_margins(image->size, gl_margins(image->texture, 1));
    bool added = whole && gl_define_image(gl->group, whole, image->format, size, 0, NULL);
    for (gl_plane plane = 0; plane < PLANE_COUNT && added; plane++) {
        added = !gl_has_plane(image->format, plane) || gl_allocate_plane(whole, plane);
    }
    image->border = 1;
    return added;
}

gl_image *gl_define_texture_image(gl_context *gl, gl_texture *texture, int face, int level,
                                  const gl_internal_format *format, gl_size size, int border)
{
    gl_image *image = image_slot(gl, (level_name){texture, face, level});
    if (!image) {
        return NULL;
    }
    if (image->format == format && image->border == border &&
        memcmp(&image->size, &size, sizeof size) == 0) {
        return image; /* its contents are undefined, so they may stay */
    }
    texture->layout_changed = true;
    if (!gl_define_image(gl->group, image, format, size, 0, NULL) ||
        (border && !add_border(gl, image))) {
        gl_free_image(gl->group, image);
        gl_error(gl, GL_OUT_OF_MEMORY);
        return NULL;
    }
    return image;
}

/* What glTexImage and glCopyTexImage share. NULL after an error, and for a proxy. */
static gl_image *specify(gl_context *gl, level_name name, bool is_proxy,
                         const gl_internal_format *format, int border, gl_size given)
{
    int target = name.texture->target;
    gl_offset margin = gl_margins(name.texture, border);
    GL_CHECK(gl, border == 0 || border == 1, GL_INVALID_VALUE, NULL);
    GL_CHECK(gl,
             given.width >= 2 * margin.x && given.height >= 2 * margin.y &&
                 given.depth >= 2 * margin.z &&
                 (target != TARGET_CUBE || given.width == given.height),
             GL_INVALID_VALUE, NULL);
    GL_CHECK(gl, target != TARGET_3D || gl_has_plane(format, PLANE_COLOR), GL_INVALID_OPERATION,
             NULL);
    gl_size size = {given.width - 2 * margin.x, given.height - 2 * margin.y,
                    given.depth - 2 * margin.z};
    bool fits =
        RST_MAX(size.width, RST_MAX(size.height, size.depth)) <= max_size(target) >> name.level;
    bool is_affordable = fits && RST_MAX(given.width, given.height) <= RST_MAX_SIZE &&
                         gl_volume(size) <= (size_t)RST_MAX_SIZE * RST_MAX_SIZE;
    if (is_proxy) {
        gl_image *image = image_slot(gl, name);
        if (image) {
            *image = is_affordable ? (gl_image){format, size, .border = border} : (gl_image){0};
        }
        return NULL;
    }
    GL_CHECK(gl, fits, GL_INVALID_VALUE, NULL);
    GL_CHECK(gl, is_affordable, GL_OUT_OF_MEMORY, NULL);
    return gl_define_texture_image(gl, name.texture, name.face, name.level, format, size, border);
}

static bool is_texture_format(const gl_internal_format *format)
{
    return format && format->base != GL_STENCIL_INDEX;
}

static bool check_pixels(gl_context *gl, const gl_pixels *pixels, const gl_internal_format *format)
{
    GLenum error = gl_pixels_error(pixels);
    GL_CHECK(gl, error == GL_NO_ERROR, error, false);
    bool wants_depths = gl_has_plane(format, PLANE_DEPTH);
    GL_CHECK(gl, pixels->format != GL_STENCIL_INDEX,
             wants_depths ? GL_INVALID_OPERATION : GL_INVALID_ENUM, false);
    GL_CHECK(gl,
             format && gl_has_plane(format, PLANE_COLOR) ==
                           gl_format_has_plane(pixels->format, PLANE_COLOR),
             GL_INVALID_OPERATION, false);
    return true;
}

/* The part of a box that lies in the image. */
static gl_box inner_box(const gl_image *image, gl_offset at, gl_size size)
{
    return (gl_box){
        gl_intersect(gl_rect_at(at.x, at.y, size.width, size.height), gl_image_area(image)),
        RST_MAX(at.z, 0), RST_MIN(at.z + size.depth, image->size.depth)};
}

static void finish_change(gl_context *gl, gl_image *image)
{
    const gl_texture_parameters *parameters = &image->texture->parameters;
    image->texture->texels_changed |= image->border;
    if (parameters->generates_mipmaps && image->level == parameters->base_level) {
        gl_generate_levels(gl, image->texture, image->face);
    }
}

static void unpack_into(gl_context *gl, gl_image *image, gl_offset at, const gl_pixels *pixels)
{
    gl_box box = inner_box(image, at, pixels->size);
    if (gl_rect_is_empty(box.area) || box.first_layer >= box.end_layer) {
        return;
    }
    GL_CHECK(gl, gl_fetch_image(gl->group, image), GL_OUT_OF_MEMORY);
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        if (!gl_has_plane(image->format, plane) || !gl_format_has_plane(pixels->format, plane)) {
            continue;
        }
        GL_CHECK(gl, gl_allocate_plane(image, plane), GL_OUT_OF_MEMORY);
        for (int z = box.first_layer; z < box.end_layer; z++) {
            gl_unpack_rows(
                gl->group, gl, pixels,
                (gl_pixel_rows){{box.area.left - at.x, box.area.top - at.y, z - at.z},
                                gl_rect_size(box.area),
                                plane,
                                gl_image_row(image, plane, box.area.top, z) + box.area.left,
                                image->size.width});
        }
    }
    gl_touch_image(image, box);
}

/* Where a texel lies in the image's copy with the border. */
static gl_offset past_border(const gl_image *image, gl_offset at)
{
    gl_offset margin = gl_margins(image->texture, image->border);
    return (gl_offset){at.x + margin.x, at.y + margin.y, at.z + margin.z};
}

static void unpack(gl_context *gl, gl_image *image, gl_offset at, const gl_pixels *pixels)
{
    if (!pixels->data || gl_volume(pixels->size) == 0) {
        return;
    }
    unpack_into(gl, image, at, pixels);
    if (image->bordered) {
        unpack_into(gl, image->bordered, past_border(image, at), pixels);
    }
    finish_change(gl, image);
}

static gl_offset corner(const gl_image *image)
{
    gl_offset margin = gl_margins(image->texture, image->border);
    return (gl_offset){-margin.x, -margin.y, -margin.z};
}

void gl_tex_image(gl_context *gl, int dimensions, GLenum target, GLint level, GLint internalformat,
                  GLint border, gl_pixels image)
{
    level_name name = name_level(gl, dimensions, target, level, true);
    const gl_internal_format *format = gl_find_internal_format((GLenum)internalformat);
    GL_CHECK(gl, name.texture && is_texture_format(format), GL_INVALID_VALUE);
    if (check_pixels(gl, &image, format)) {
        gl_image *specified = specify(gl, name, gl_is_proxy(target), format, border, image.size);
        if (specified) {
            unpack(gl, specified, corner(specified), &image);
        }
    }
}

static bool spans(int offset, int size, int extent, int margin)
{
    return size >= 0 && offset >= -margin && (int64_t)offset + size <= extent + margin;
}

static bool check_box(gl_context *gl, const gl_image *image, gl_offset at, gl_size size)
{
    GL_CHECK(gl, image, GL_INVALID_OPERATION, false);
    gl_offset margin = gl_margins(image->texture, image->border);
    GL_CHECK(gl,
             spans(at.x, size.width, image->size.width, margin.x) &&
                 spans(at.y, size.height, image->size.height, margin.y) &&
                 spans(at.z, size.depth, image->size.depth, margin.z),
             GL_INVALID_VALUE, false);
    return true;
}

void gl_tex_sub_image(gl_context *gl, int dimensions, GLenum target, GLint level, gl_offset offset,
                      gl_pixels image)
{
    gl_image *to = image_of(name_level(gl, dimensions, target, level, false));
    if (check_pixels(gl, &image, to ? to->format : NULL) && check_box(gl, to, offset, image.size)) {
        unpack(gl, to, offset, &image);
    }
}

static bool can_copy(gl_context *gl, const gl_internal_format *format)
{
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        if (gl_has_plane(format, plane) && !gl_readable_slice(gl, plane).image) {
            return false;
        }
    }
    return true;
}

static void copy_into(gl_context *gl, gl_image *image, gl_offset at, int x, int y, gl_size size)
{
    gl_box box = inner_box(image, at, size);
    if (gl_rect_is_empty(box.area) || box.first_layer >= box.end_layer || x > RST_MAX_SIZE ||
        y > RST_MAX_SIZE) {
        return;
    }
    size = gl_rect_size(box.area);
    rst_rect from =
        gl_rect_at(x + (box.area.left - at.x), y + (box.area.top - at.y), size.width, size.height);
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        gl_slice source =
            gl_has_plane(image->format, plane) ? gl_readable_slice(gl, plane) : (gl_slice){0};
        rst_rect inside =
            source.image ? gl_intersect(from, gl_image_area(source.image)) : (rst_rect){0};
        uint32_t *values =
            gl_rect_is_empty(inside) ? NULL : gl_copy_area(gl, source, plane, inside);
        if (values) {
            gl_size copied = gl_rect_size(inside);
            gl_transfer_values(gl, plane, values, gl_volume(copied));
            gl_write_area(gl, (gl_slice){image, at.z}, plane,
                          gl_rect_at(box.area.left + (inside.left - from.left),
                                     box.area.top + (inside.top - from.top), copied.width,
                                     copied.height),
                          values, copied.width);
            free(values);
        }
    }
}

static void copy(gl_context *gl, gl_image *image, gl_offset at, int x, int y, gl_size size)
{
    if (gl_volume(size) == 0) {
        return;
    }
    /* The border comes first, in case the image is also what is read. */
    if (image->bordered) {
        copy_into(gl, image->bordered, past_border(image, at), x, y, size);
    }
    copy_into(gl, image, at, x, y, size);
    finish_change(gl, image);
}

void gl_copy_tex_image(gl_context *gl, int dimensions, GLenum target, GLint level,
                       GLenum internalformat, GLint x, GLint y, GLint border, gl_size size)
{
    level_name name = name_level(gl, dimensions, target, level, false);
    const gl_internal_format *format = gl_find_internal_format(internalformat);
    GL_CHECK(gl, name.texture && is_texture_format(format) && internalformat > 4, GL_INVALID_ENUM);
    gl_image *image = can_copy(gl, format) ? specify(gl, name, false, format, border, size) : NULL;
    if (image) {
        copy(gl, image, corner(image), x, y, size);
    }
}

void gl_copy_tex_sub_image(gl_context *gl, int dimensions, GLenum target, GLint level, GLint x,
                           GLint y, gl_offset offset, gl_size size)
{
    gl_image *image = image_of(name_level(gl, dimensions, target, level, false));
    if (check_box(gl, image, offset, size) && can_copy(gl, image->format)) {
        copy(gl, image, offset, x, y, size);
    }
}

/* OpenGL 1.5 itself defines no compressed format, and no extension here adds one. */

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
void gl_compressed_tex_image(gl_context *gl, int dimensions, GLenum target, GLint level,
                             GLenum internalformat, GLint border, GLsizei imageSize,
                             const void *data, gl_size size)
{
    gl_error(gl, GL_INVALID_ENUM);
}

void gl_compressed_tex_sub_image(gl_context *gl, int dimensions, GLenum target, GLint level,
                                 GLenum format, GLsizei imageSize, const void *data,
                                 gl_offset offset, gl_size size)
{
    gl_error(gl, GL_INVALID_ENUM);
}

void gl_get_compressed_tex_image(gl_context *gl, GLenum target, GLint level, void *img)
{
    name_level(gl, 0, target, level, false);
    gl_error(gl, GL_INVALID_OPERATION);
}
#pragma GCC diagnostic pop
/* NOLINTEND(misc-unused-parameters) */

/* Table 6.1: a luminance or an intensity is read as red alone. */
static uint32_t readable_bits(GLenum base, uint32_t *ones)
{
    *ones = base == GL_INTENSITY ? 0xff000000 : 0;
    return base == GL_RGB || base == GL_RGBA ? UINT32_MAX
           : base == GL_ALPHA                ? 0xff000000
                                             : 0xffff0000;
}

void gl_get_tex_image(gl_context *gl, GLenum target, GLint level, GLenum format, GLenum type,
                      void *pixels)
{
    level_name name = name_level(gl, 0, target, level, false);
    gl_image *image = image_of(name);
    gl_pixels out = gl_client_pixels(&gl->client.pack, (gl_size){0}, target == GL_TEXTURE_3D,
                                     format, type, pixels);
    GLenum error = format == GL_COLOR_INDEX ? GL_INVALID_ENUM : gl_pixels_error(&out);
    GL_CHECK(gl, error == GL_NO_ERROR, error);
    if (!image || !check_pixels(gl, &out, image->format) || !pixels) {
        return;
    }
    GL_CHECK(gl, format != GL_DEPTH_STENCIL || image->format->base == format, GL_INVALID_OPERATION);
    image = gl_with_border(gl, image);
    const gl_size size = out.size = image->size;
    uint32_t ones = 0, kept = readable_bits(image->format->base, &ones);
    if (format == GL_LUMINANCE || format == GL_LUMINANCE_ALPHA) {
        kept &= 0xffff0000; /* red, and not the sum that glReadPixels takes */
    }
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        for (int z = 0; z < size.depth && gl_format_has_plane(format, plane); z++) {
            uint32_t *values = gl_copy_area(gl, (gl_slice){image, z}, plane, gl_image_area(image));
            for (size_t i = 0;
                 values && plane == PLANE_COLOR && i < (size_t)size.width * size.height; i++) {
                values[i] = (values[i] & kept) | ones;
            }
            if (values) {
                gl_pack_rows(gl->group, NULL, &out,
                             (gl_pixel_rows){{0, 0, z}, size, plane, values, size.width});
            }
            free(values);
        }
    }
}

void gl_get_tex_level_parameter(gl_context *gl, GLenum target, GLint level, GLenum pname,
                                gl_output out)
{
    level_name name = name_level(gl, 0, target, level, true);
    if (!name.texture) {
        return;
    }
    static const gl_image none;
    const gl_image *image = image_of(name) ? image_of(name) : &none;
    const gl_internal_format *format = image->format;
    gl_size size = gl_add_margins(image->size, gl_margins(name.texture, image->border));
    const GLint values[][2] = {
        {GL_TEXTURE_WIDTH, size.width},
        {GL_TEXTURE_HEIGHT, size.height},
        {GL_TEXTURE_DEPTH, size.depth},
        {GL_TEXTURE_BORDER, image->border},
        {GL_TEXTURE_INTERNAL_FORMAT, format ? (GLint)format->name : 1},
        {GL_TEXTURE_RED_SIZE, gl_format_bits(format, GL_RED)},
        {GL_TEXTURE_GREEN_SIZE, gl_format_bits(format, GL_GREEN)},
        {GL_TEXTURE_BLUE_SIZE, gl_format_bits(format, GL_BLUE)},
        {GL_TEXTURE_ALPHA_SIZE, gl_format_bits(format, GL_ALPHA)},
        {GL_TEXTURE_LUMINANCE_SIZE, gl_format_bits(format, GL_LUMINANCE)},
        {GL_TEXTURE_INTENSITY_SIZE, gl_format_bits(format, GL_INTENSITY)},
        {GL_TEXTURE_DEPTH_SIZE, gl_format_bits(format, GL_DEPTH)},
        {GL_TEXTURE_STENCIL_SIZE, gl_format_bits(format, GL_STENCIL)},
        {GL_TEXTURE_COMPRESSED, GL_FALSE},
    };
    for (size_t i = 0; i < RST_COUNT(values); i++) {
        if ((GLenum)values[i][0] == pname) {
            gl_put(out, values[i][1]);
            return;
        }
    }
    gl_error(gl,
             pname == GL_TEXTURE_COMPRESSED_IMAGE_SIZE ? GL_INVALID_OPERATION : GL_INVALID_ENUM);
}
