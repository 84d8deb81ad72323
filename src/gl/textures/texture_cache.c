/* Completeness (section 3.8.10), mipmap generation, and the rst_texture that draws sample. */
#include "gl/textures/texture.h"

/* Up to this size, a texture that changes in mid-pass is copied, so that the pass can go on. */
enum {
    MAX_CLONED_TEXELS = 1 << 19
};

static gl_size halve(gl_size size)
{
    return (gl_size){RST_MAX(size.width / 2, 1), RST_MAX(size.height / 2, 1),
                     RST_MAX(size.depth / 2, 1)};
}

/* Whether each face has an image like `base`, but of that size, at that level. */
static bool has_level(const gl_texture *texture, int level, const gl_image *base, gl_size size)
{
    for (int face = 0; face < gl_face_count(texture); face++) {
        const gl_image *image = texture->images[face][level];
        if (!image || !image->format || image->format->base != base->format->base ||
            image->format->srgb != base->format->srgb || image->border != base->border ||
            memcmp(&image->size, &size, sizeof size) != 0) {
            return false;
        }
    }
    return true;
}

static gl_image *face_base(const gl_texture *texture, int face)
{
    int level = texture->parameters.base_level;
    gl_image *image = level < MAX_LEVELS ? texture->images[face][level] : NULL;
    return image && image->format && gl_volume(image->size) ? image : NULL;
}

gl_image *gl_base_image(const gl_texture *texture)
{
    gl_image *base = face_base(texture, 0);
    return base && has_level(texture, base->level, base, base->size) ? base : NULL;
}

/* How many levels a mipmap filter uses. */
static int wanted_levels(const gl_texture *texture, const gl_image *base)
{
    int levels = 1;
    for (gl_size size = base->size; gl_volume(size) > 1; size = halve(size)) {
        levels++;
    }
    int last = RST_MIN(texture->parameters.max_level, MAX_LEVELS - 1);
    return RST_MAX(RST_MIN(levels, last - base->level + 1), 1);
}

gl_plane gl_sampled_plane(const gl_image *image)
{
    return gl_has_plane(image->format, PLANE_COLOR) ? PLANE_COLOR : PLANE_DEPTH;
}

rst_texture_desc gl_describe_cache(const gl_texture *texture, const gl_image *base, int levels)
{
    static const rst_texture_type types[TARGET_COUNT] = {RST_TEXTURE_1D, RST_TEXTURE_2D,
                                                         RST_TEXTURE_3D, RST_TEXTURE_CUBE};
    return (rst_texture_desc){base->size.width,
                              base->size.height,
                              .format = gl_sampled_plane(base) == PLANE_COLOR ? RST_FORMAT_BGRA8
                                                                              : RST_FORMAT_DEPTH,
                              .srgb = base->format->srgb,
                              .type = types[texture->target],
                              .depth = texture->target == TARGET_3D ? base->size.depth : 0,
                              .max_levels = levels,
                              .manual_mipmaps = true,
                              .alpha = RST_TEXTURE_ALPHA_DATA};
}

static gl_box whole_box(const gl_image *image)
{
    return (gl_box){gl_image_area(image), 0, image->size.depth};
}

static bool drop_cache(gl_context *gl, gl_texture *texture)
{
    if (!texture->cache) {
        return true;
    }
    gl_image *drawn = texture->images[0][texture->cache_base];
    GL_CHECK(gl, !drawn->cache_is_newer || gl_fetch_image(gl->group, drawn), GL_OUT_OF_MEMORY,
             false);
    gl_retire(gl, (gl_retired){texture->cache}, 4 * gl_volume(texture->cache_size));
    gl_drop_bordered_levels(gl, texture);
    texture->cache = NULL;
    texture->used_in = 0;
    return true;
}

static bool update_layout(gl_context *gl, gl_texture *texture, const gl_image *base)
{
    int wanted = wanted_levels(texture, base), levels = 1;
    for (gl_size size = halve(base->size);
         levels < wanted && has_level(texture, base->level + levels, base, size);
         size = halve(size)) {
        levels++;
    }
    texture->has_all_levels = levels == wanted && texture->parameters.max_level >= base->level;
    if (texture->cache && texture->cache_base == base->level && texture->cache_levels == levels &&
        texture->cache_format == base->format &&
        memcmp(&texture->cache_size, &base->size, sizeof base->size) == 0) {
        return true;
    }
    rst_texture_desc desc = gl_describe_cache(texture, base, levels);
    if (!drop_cache(gl, texture) ||
        !gl_succeeds(gl, rst_texture_create(gl->group->ctx, &desc, &texture->cache))) {
        return false;
    }
    texture->cache_base = base->level;
    texture->cache_levels = levels;
    texture->cache_format = base->format;
    texture->cache_size = base->size;
    for (int i = 0; i < gl_face_count(texture) * levels; i++) {
        gl_image *image = texture->images[i / levels][base->level + i % levels];
        gl_touch_image(image, whole_box(image));
    }
    return true;
}

/* Brings a box of the sampled plane to memory, as a texture of its base format gives it. */
static bool prepare_texels(gl_context *gl, gl_image *image, gl_box box)
{
    if (gl_sampled_plane(image) == PLANE_DEPTH) {
        GL_CHECK(gl, gl_fetch_image(gl->group, image), GL_OUT_OF_MEMORY, false);
        return image->planes[PLANE_DEPTH];
    }
    gl_finish_image(gl->group, image);
    for (int z = box.first_layer; z < box.end_layer; z++) {
        for (int y = box.area.top; y < box.area.bottom; y++) {
            gl_reduce_colors(image->format->base,
                             gl_image_row(image, PLANE_COLOR, y, z) + box.area.left,
                             (size_t)(box.area.right - box.area.left));
        }
    }
    return true;
}

static void upload(gl_context *gl, gl_texture *texture, gl_image *image)
{
    gl_box box = image->stale;
    if (gl_rect_is_empty(box.area)) {
        return;
    }
    image->stale = (gl_box){0};
    if (!prepare_texels(gl, image, box)) {
        return;
    }
    gl_plane plane = gl_sampled_plane(image);
    gl_size size = gl_rect_size(box.area);
    rst_texture_region region = {box.area.left,
                                 box.area.top,
                                 size.width,
                                 size.height,
                                 image->level - texture->cache_base,
                                 image->face + box.first_layer,
                                 box.end_layer - box.first_layer};
    ptrdiff_t row_bytes = 4 * gl_image_pitch(image, plane);
    rst_pixel_layout layout = {plane == PLANE_COLOR ? RST_FORMAT_BGRA8 : RST_FORMAT_DEPTH,
                               row_bytes, row_bytes * image->size.height};
    gl_succeeds(gl, rst_texture_update(texture->cache, &region, &layout,
                                       gl_image_row(image, plane, box.area.top, box.first_layer) +
                                           box.area.left));
}

/* The open pass must go on seeing the texels that it was recorded with. */
static void free_cache_for_change(gl_context *gl, gl_texture *texture, const gl_image *base)
{
    rst_texture *clone = NULL;
    if (texture->used_in != gl->group->pass.number) {
        return;
    }
    if (gl_sampled_plane(base) == PLANE_COLOR && gl_volume(base->size) <= MAX_CLONED_TEXELS &&
        rst_texture_clone(texture->cache, &clone) == RST_OK) {
        gl_retire(gl, (gl_retired){texture->cache},
                  6 * gl_volume(base->size) * gl_face_count(texture));
        texture->cache = clone;
        texture->used_in = 0;
    } else {
        gl_end_pass(gl->group);
    }
}

gl_image *gl_update_cache(gl_context *gl, gl_texture *texture)
{
    if (texture->layout_changed) {
        const gl_image *base = gl_base_image(texture);
        if (!base || !update_layout(gl, texture, base)) {
            return NULL;
        }
        texture->layout_changed = false;
    }
    if (!texture->cache) {
        return NULL;
    }
    gl_image *base = texture->images[0][texture->cache_base];
    if (texture->texels_changed) {
        gl_drop_bordered_levels(gl, texture);
        free_cache_for_change(gl, texture, base);
        texture->texels_changed = false;
        int levels = texture->cache_levels;
        for (int i = 0; i < gl_face_count(texture) * levels; i++) {
            upload(gl, texture, texture->images[i / levels][base->level + i % levels]);
        }
    }
    return base;
}

static bool uses_mipmaps(const gl_texture *texture)
{
    return texture->parameters.min_filter > GL_LINEAR;
}

bool gl_is_complete(const gl_texture *texture)
{
    return texture->has_all_levels || !uses_mipmaps(texture);
}

static rst_address address_mode(GLenum wrap, bool is_point_sampled)
{
    switch (wrap) {
    case GL_REPEAT:
        return RST_ADDRESS_WRAP;
    case GL_MIRRORED_REPEAT:
        return RST_ADDRESS_MIRROR;
    case GL_CLAMP_TO_BORDER:
        return RST_ADDRESS_BORDER;
    case GL_CLAMP:
        return is_point_sampled ? RST_ADDRESS_CLAMP : RST_ADDRESS_HALF_BORDER;
    default:
        return RST_ADDRESS_CLAMP;
    }
}

static void set_depth_sampling(const gl_texture_parameters *p, rst_sampler *sampler)
{
    if (p->compare_mode != GL_NONE) {
        sampler->compare = (uint8_t)(RST_COMPARE_NEVER + p->compare_function - GL_NEVER);
    }
    if (p->depth_mode == GL_ALPHA) {
        memset(sampler->swizzle, RST_SWIZZLE_ONE, sizeof sampler->swizzle);
    }
    if (p->depth_mode != GL_LUMINANCE) {
        sampler->swizzle[3] = RST_SWIZZLE_RED;
    }
}

rst_sampler gl_texture_sampler(const gl_context *gl, const gl_texture *texture, float lod_bias)
{
    const gl_texture_parameters *p = &texture->parameters;
    bool minifies_linearly = p->min_filter & 1, magnifies_linearly = p->mag_filter == GL_LINEAR;
    bool is_point_sampled = gl_is_point_sampled(p);
    rst_sampler sampler = {minifies_linearly ? RST_FILTER_BILINEAR : RST_FILTER_POINT,
                           !uses_mipmaps(texture)                      ? RST_MIP_NONE
                           : p->min_filter >= GL_NEAREST_MIPMAP_LINEAR ? RST_MIP_LINEAR
                                                                       : RST_MIP_NEAREST,
                           address_mode(p->wrap[0], is_point_sampled),
                           address_mode(p->wrap[1], is_point_sampled),
                           (float)gl_clamp(lod_bias + p->lod_bias, -MAX_LOD_BIAS, MAX_LOD_BIAS)};
    if (texture->target == TARGET_3D) {
        sampler.address_w = (uint8_t)address_mode(p->wrap[2], is_point_sampled);
    }
    if (minifies_linearly != magnifies_linearly) {
        sampler.magnify = magnifies_linearly ? RST_MAGNIFY_BILINEAR : RST_MAGNIFY_POINT;
    }
    if (p->min_lod > 0 || p->max_lod < MAX_LEVELS) {
        sampler.flags |= RST_SAMPLER_CLAMP_LOD;
        sampler.max_lod = (float)gl_clamp(p->max_lod, -1000, 1000);
        sampler.min_lod = (float)gl_clamp(p->min_lod, -1000, sampler.max_lod);
    }
    if (p->max_anisotropy >= 2 && uses_mipmaps(texture) && minifies_linearly) {
        sampler.max_anisotropy = (uint8_t)RST_MIN(p->max_anisotropy, RST_MAX_ANISOTROPY);
    }
    if (texture->cache_format->srgb) {
        sampler.flags |= RST_SAMPLER_LINEAR_STAGE;
    }
    if (texture->target == TARGET_CUBE && !gl->state.seamless_cube_maps) {
        sampler.flags |= RST_SAMPLER_CUBE_SEAMS;
    }
    sampler.border_color = gl_pack_color(p->border_color);
    gl_reduce_colors(texture->cache_format->base, &sampler.border_color, 1);
    if (gl_has_plane(texture->cache_format, PLANE_DEPTH)) {
        set_depth_sampling(p, &sampler);
    }
    return sampler;
}

static bool has_odd_side(gl_size size)
{
    return (size.width > 1 && size.width % 2) || (size.height > 1 && size.height % 2);
}

/* Fills the image from level `i` of a chain that the device has made. */
static void take_level(gl_context *gl, rst_texture *chain, int i, const gl_image *before,
                       rst_format format, gl_image *image)
{
    const gl_plane plane = gl_sampled_plane(image);
    const rst_texture_region region = {.level = i};
    const rst_pixel_layout layout = {format};
    if (plane == PLANE_COLOR && image->texture->target != TARGET_3D && has_odd_side(before->size)) {
        gl_resample_level(chain, i - 1, image);
        gl_succeeds(gl, rst_texture_update(chain, &region, &layout, image->planes[plane]));
    } else {
        rst_texture_read(chain, &region, &layout, image->planes[plane]);
    }
}

void gl_generate_levels(gl_context *gl, gl_texture *texture, int face)
{
    gl_image *base = face_base(texture, face);
    if (!base) {
        return;
    }
    gl_plane plane = gl_sampled_plane(base);
    GL_CHECK(gl, gl_allocate_plane(base, plane), GL_OUT_OF_MEMORY);
    if (!prepare_texels(gl, base, whole_box(base))) {
        return;
    }
    int levels = wanted_levels(texture, base);
    rst_texture_desc desc = gl_describe_cache(texture, base, levels);
    desc.type = desc.type == RST_TEXTURE_CUBE ? RST_TEXTURE_2D : desc.type;
    desc.format = plane == PLANE_COLOR ? desc.format : RST_FORMAT_R32F;
    desc.pixels = base->planes[plane];
    desc.manual_mipmaps = false;
    rst_texture *chain = NULL;
    if (!gl_succeeds(gl, rst_texture_create(gl->group->ctx, &desc, &chain))) {
        return;
    }
    gl_size size = halve(base->size);
    for (int i = 1; i < levels; i++, size = halve(size)) {
        gl_image *image = gl_define_texture_image(gl, texture, face, base->level + i, base->format,
                                                  size, base->border);
        if (!image || !gl_fetch_image(gl->group, image) || !gl_allocate_plane(image, plane)) {
            gl_error(gl, GL_OUT_OF_MEMORY);
            break;
        }
        const gl_image *before = texture->images[face][image->level - 1];
        if (image->border) {
            gl_derive_border(image, before);
        }
        take_level(gl, chain, i, before, desc.format, image);
        gl_touch_image(image, whole_box(image));
    }
    rst_texture_destroy(chain);
}
