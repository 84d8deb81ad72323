/* A scene's images as textures: decoded when a frame needs them, and without the mip levels that it
 * cannot sample. Images with the same pixels in memory share a texture, also across models.
 *
 * Each view requests its textures and then chooses their sizes. All that were chosen are loaded at
 * once. Each size is kept apart, so that a frame does not depend on what earlier ones needed. */
#ifndef RST_SCENE_TEXTURE_CACHE_H
#define RST_SCENE_TEXTURE_CACHE_H

#include "base/buffer.h"

#include <rastrum/model.h>
#include <rastrum/texture.h>

enum {
    RST_SMALLEST_TEXTURE = 256, /* texels a side; halving further saves too little */
    RST_TEXTURE_SIZES = 7       /* from RST_MAX_SIZE down to that */
};

/* An image, and how its texels are to be filtered. */
typedef struct rst_texture_key {
    const rst_model_image *image;
    bool srgb;
    bool alpha_is_opacity;
    float alpha_cutoff; /* as in rst_texture_desc */
} rst_texture_key;

/* Start with `ctx`, and zeros elsewhere. */
typedef struct rst_texture_cache {
    rst_context *ctx;
    rst_buffer entries, buckets, jobs;
} rst_texture_cache;

/* How often the image can be halved at all. */
int rst_texture_most_halvings(const rst_model_image *image);

/* areas[n] is how many pixels of the view could sample the image halved n times, but no less often.
 * A level is dropped only if all requests together give it less than half a pixel. */
rst_result rst_textures_request(rst_texture_cache *cache, const rst_texture_key *key,
                                const double areas[RST_TEXTURE_SIZES]);

/* Ends a view's requests. `choice` receives a byte for each texture. */
rst_result rst_textures_choose(rst_texture_cache *cache, rst_buffer *choice);

/* Decodes on all threads. A damaged image is no error. */
rst_result rst_textures_load(rst_texture_cache *cache);

/* NULL if it was not requested, or is damaged. */
const rst_texture *rst_textures_find(const rst_texture_cache *cache, const rst_buffer *choice,
                                     const rst_texture_key *key);

bool rst_textures_failed(const rst_texture_cache *cache, const rst_model_image *image);

/* Drops those that were made from the model's images; all, for NULL. */
void rst_textures_forget(rst_texture_cache *cache, const rst_model *model);
void rst_textures_release(rst_texture_cache *cache);

#endif
