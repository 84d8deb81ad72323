/* The model's images as textures: decoded when a frame needs them, and no larger than it can use.
 */
#ifndef RST_SCENE_TEXTURE_CACHE_H
#define RST_SCENE_TEXTURE_CACHE_H

#include "base/buffer.h"

#include <rastrum/model.h>
#include <rastrum/texture.h>

/* Start with `ctx` and `model`, and zeros elsewhere. */
typedef struct rst_texture_cache {
    rst_context *ctx;
    const rst_model *model;
    struct rst_texture_slot *slots; /* two for each image: linear, then sRGB */
    rst_buffer jobs;
} rst_texture_cache;

/* A frame forgets the requests of the last, makes its own, and has them loaded. */
rst_result rst_textures_reset_requests(rst_texture_cache *cache);

/* `pixels` is how long one unit of uv may appear in the picture, on a surface of that `area`.
 * An infinite area makes the request binding. */
void rst_textures_request(rst_texture_cache *cache, const rst_model_material *material,
                          rst_model_map_kind kind, double pixels, double area);

/* Decodes on all threads. A damaged image is no error. */
rst_result rst_textures_load(rst_texture_cache *cache);

/* NULL if it was not requested, or is damaged. */
const rst_texture *rst_textures_find(const rst_texture_cache *cache,
                                     const rst_model_material *material, rst_model_map_kind kind);

bool rst_textures_failed(const rst_texture_cache *cache, size_t image);
void rst_textures_release(rst_texture_cache *cache);

#endif
