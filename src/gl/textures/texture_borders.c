/* Border texels (sections 3.8.1 and 3.8.8). Only GL_CLAMP and GL_CLAMP_TO_BORDER reach them, so an
 * image and its cache leave them out, and they are kept in a larger copy of the image.
 * device/border_sampling.c samples the textures that are made from those copies. */
#include "gl/textures/texture.h"

gl_image *gl_with_border(gl_context *gl, gl_image *image)
{
    gl_image *whole = image->bordered;
    if (!whole) {
        return image;
    }
    const gl_offset margin = gl_margins(image->texture, image->border);
    for (gl_plane plane = 0; plane < PLANE_COUNT && gl_volume(image->size); plane++) {
        for (int z = 0; z < image->size.depth && whole->planes[plane]; z++) {
            gl_read_area(gl, (gl_slice){image, z}, plane, gl_image_area(image),
                         gl_image_row(whole, plane, margin.y, z + margin.z) + margin.x,
                         whole->size.width);
        }
    }
    return whole;
}

void gl_drop_bordered_levels(gl_context *gl, gl_texture *texture)
{
    gl_bordered_levels *levels = &texture->bordered;
    for (int i = 0; i < levels->count; i++) {
        gl_retire(gl, (gl_retired){levels->textures[i]}, 4 * gl_volume(texture->cache_size) >> i);
    }
    levels->count = 0;
}

static bool add_level(gl_context *gl, gl_texture *texture)
{
    gl_bordered_levels *levels = &texture->bordered;
    const int level = texture->cache_base + levels->count;
    gl_image first = *texture->images[0][level];
    const gl_offset all = gl_margins(texture, 1);
    const gl_offset kept = {gl_has_border_along(levels, 0), gl_has_border_along(levels, 1),
                            gl_has_border_along(levels, 2)};
    first.size = gl_add_margins(first.size, kept);
    const rst_texture_desc desc = gl_describe_cache(texture, &first, 1);
    rst_texture **created = &levels->textures[levels->count];
    if (!gl_succeeds(gl, rst_texture_create(gl->group->ctx, &desc, created))) {
        return false;
    }
    levels->count++;
    for (int face = 0; face < gl_face_count(texture); face++) {
        gl_image *whole = gl_with_border(gl, texture->images[face][level]);
        const gl_plane plane = gl_sampled_plane(whole);
        const ptrdiff_t row_bytes = 4 * gl_image_pitch(whole, plane);
        gl_reduce_colors(whole->format->base, whole->planes[plane], gl_volume(whole->size));
        rst_texture_update(
            *created, &(rst_texture_region){.layer = face, .layer_count = first.size.depth},
            &(rst_pixel_layout){desc.format, row_bytes, row_bytes * whole->size.height},
            gl_image_row(whole, plane, all.y - kept.y, all.z - kept.z) + (all.x - kept.x));
    }
    return true;
}

static bool reaches_border(const gl_context *gl, const gl_texture *texture)
{
    const gl_texture_parameters *p = &texture->parameters;
    bool reaches = false;
    for (int axis = 0; axis < gl_dimensions(texture); axis++) {
        reaches |= p->wrap[axis] == GL_CLAMP_TO_BORDER ||
                   (p->wrap[axis] == GL_CLAMP && !gl_is_point_sampled(p));
    }
    return reaches && !(texture->target == TARGET_CUBE && gl->state.seamless_cube_maps);
}

const gl_bordered_levels *gl_bordered_levels_of(gl_context *gl, gl_texture *texture)
{
    const gl_image *base = texture->images[0][texture->cache_base];
    gl_bordered_levels *levels = &texture->bordered;
    if (!base->border || !reaches_border(gl, texture)) {
        return NULL;
    }
    if (levels->count && memcmp(levels->wrap, texture->parameters.wrap, sizeof levels->wrap) == 0) {
        return levels;
    }
    gl_drop_bordered_levels(gl, texture);
    *levels = (gl_bordered_levels){.size = {base->size.width, base->size.height, base->size.depth},
                                   .dimensions = gl_dimensions(texture),
                                   .is_cube = texture->target == TARGET_CUBE};
    memcpy(levels->wrap, texture->parameters.wrap, sizeof levels->wrap);
    while (levels->count < texture->cache_levels) {
        if (!add_level(gl, texture)) {
            gl_drop_bordered_levels(gl, texture);
            return NULL;
        }
    }
    return levels;
}

/* The first or the last texel under texel i, along an axis of that many in the two levels, all
 * counted with the border. An axis of one texel has no border. */
static int texel_under(int i, int count, int larger_count, bool last)
{
    if (i == 0 || i == count - 1) {
        return i == 0 ? 0 : larger_count - 1;
    }
    return (i - !last) * (larger_count - 2) / (count - 2) + !last;
}

static uint32_t average_under(const gl_image *from, gl_size size, gl_offset at)
{
    const gl_plane plane = gl_sampled_plane(from);
    float mean[4] = {0};
    for (int corner = 0; corner < 8; corner++) {
        const int y = texel_under(at.y, size.height, from->size.height, corner & 2);
        const int z = texel_under(at.z, size.depth, from->size.depth, corner & 4);
        const uint32_t texel = gl_image_row(
            from, plane, y, z)[texel_under(at.x, size.width, from->size.width, corner & 1)];
        float values[4] = {rst_bits_float(texel)};
        if (plane == PLANE_COLOR) {
            gl_unpack_color(texel, values);
        }
        for (int i = 0; i < 4; i++) {
            mean[i] += values[i] / 8;
        }
    }
    return plane == PLANE_COLOR ? gl_pack_color(mean) : rst_float_bits(mean[0]);
}

void gl_derive_border(gl_image *image, const gl_image *larger)
{
    const gl_image *whole = image->bordered;
    const gl_offset margin = gl_margins(image->texture, 1);
    const gl_size size = whole->size;
    for (int z = 0; z < size.depth; z++) {
        for (int y = 0; y < size.height; y++) {
            const bool is_inner = y >= margin.y && y < size.height - margin.y && z >= margin.z &&
                                  z < size.depth - margin.z;
            uint32_t *row = gl_image_row(whole, gl_sampled_plane(whole), y, z);
            for (int x = 0; x < size.width; x += is_inner ? size.width - 1 : 1) {
                row[x] = average_under(larger->bordered, size, (gl_offset){x, y, z});
            }
        }
    }
}
