/* Texture objects (section 3.8). A program may give a texture any images in any order, so they are
 * kept as they come. Those that fit together are copied to a cache, an rst_texture, when a draw
 * needs them. */
#ifndef RST_GL_TEXTURE_H
#define RST_GL_TEXTURE_H

#include "gl/context.h"

typedef struct gl_texture_parameters {
    GLenum min_filter, mag_filter, wrap[3], depth_mode, compare_mode, compare_function;
    GLint base_level, max_level;
    float border_color[4], priority, min_lod, max_lod, lod_bias, max_anisotropy;
    bool generates_mipmaps;
} gl_texture_parameters;

struct gl_texture {
    gl_object object;
    int target;
    gl_texture_parameters parameters;
    gl_image *images[6][MAX_LEVELS]; /* by face; NULL until specified */

    rst_texture *cache;
    gl_bordered_levels bordered; /* the same levels again, if draws reach their border texels */
    const gl_internal_format *cache_format;
    gl_size cache_size;
    int cache_base, cache_levels;
    bool has_all_levels;                 /* that a mipmap filter needs */
    bool layout_changed, texels_changed; /* since the cache was brought up to date */
    uint64_t used_in;                    /* the number of the last pass that sampled the cache */
};

static inline int gl_face_count(const gl_texture *texture)
{
    return texture->target == TARGET_CUBE ? 6 : 1;
}

static inline int gl_dimensions(const gl_texture *texture)
{
    return texture->target == TARGET_CUBE ? 2 : texture->target + 1;
}

/* Minification filters that are linear within a level have odd names. */
static inline bool gl_is_point_sampled(const gl_texture_parameters *p)
{
    return !(p->min_filter & 1) && p->mag_filter == GL_NEAREST;
}

/* The TARGET_ of GL_TEXTURE_1D to GL_TEXTURE_CUBE_MAP, else -1. */
int gl_texture_target(GLenum target);

/* The texture that a target of glTexImage names, and its face. NULL if it is no such target. */
gl_texture *gl_image_target(gl_context *gl, GLenum target, int *face);
bool gl_is_level(int target, int level);

void gl_create_default_textures(gl_context *gl);
void gl_finalize_texture(gl_group *group, gl_object *object);
void gl_release_bound_textures(gl_group *group, const gl_texture_state *state);

/* Gives an image storage. NULL after GL_OUT_OF_MEMORY. */
gl_image *gl_define_texture_image(gl_context *gl, gl_texture *texture, int face, int level,
                                  const gl_internal_format *format, gl_size size, int border);

/* The image at the base level; NULL unless it has texels, and in a cube map five like it. */
gl_image *gl_base_image(const gl_texture *texture);

/* The same, with the cache up to date. That may end the pass. */
gl_image *gl_update_cache(gl_context *gl, gl_texture *texture);

/* Whether it can be sampled with its filter; after gl_update_cache. */
bool gl_is_complete(const gl_texture *texture);
rst_sampler gl_texture_sampler(const gl_context *gl, const gl_texture *texture, float lod_bias);

/* The plane that draws sample, and a texture of the device for an image like that. */
gl_plane gl_sampled_plane(const gl_image *image);
rst_texture_desc gl_describe_cache(const gl_texture *texture, const gl_image *base, int levels);

/* The border along each axis. */
static inline gl_offset gl_margins(const gl_texture *texture, int border)
{
    int dimensions = gl_dimensions(texture);
    return (gl_offset){border, dimensions > 1 ? border : 0, dimensions > 2 ? border : 0};
}

static inline gl_size gl_add_margins(gl_size size, gl_offset margin)
{
    return (gl_size){size.width + 2 * margin.x, size.height + 2 * margin.y,
                     size.depth + 2 * margin.z};
}

/* All of an image's texels: the image itself, or `bordered` with its inside brought up to date. */
gl_image *gl_with_border(gl_context *gl, gl_image *image);

/* NULL unless the texture's state reaches border texels. After gl_update_cache; it may end the
 * pass. */
const gl_bordered_levels *gl_bordered_levels_of(gl_context *gl, gl_texture *texture);
void gl_drop_bordered_levels(gl_context *gl, gl_texture *texture);

/* Averages the border of the level before into an image's. */
void gl_derive_border(gl_image *image, const gl_image *larger);

/* Derives a face's mip levels from its base level. */
void gl_generate_levels(gl_context *gl, gl_texture *texture, int face);

/* Fills a colour image from a level that is about twice its size. */
void gl_resample_level(const rst_texture *chain, int from_level, gl_image *image);

#endif
