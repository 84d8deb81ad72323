/* The environments and backgrounds that options name, prepared once for many models and frames. */
#include "formats/names.h"

#include <rastrum/formats.h>
#include <rastrum/views.h>

#include <sys/stat.h>

enum {
    SLOTS = 4 /* a large panorama takes hundreds of megabytes */
};

/* Which file it is, and in which state. */
typedef struct file_identity {
    uint64_t device, inode, size, seconds, nanoseconds;
} file_identity;

/* It holds an environment, a texture or nothing. */
typedef struct slot {
    file_identity file;
    rst_environment *environment;
    rst_texture *texture;
} slot;

struct rst_picture_cache {
    rst_context *ctx;
    slot slots[SLOTS]; /* the latest used comes first */
};

rst_result rst_picture_cache_create(rst_context *ctx, rst_picture_cache **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx, "ctx is NULL");
    *out = rst_alloc_zeroed(ctx, 1, sizeof **out);
    if (!*out) {
        return rst_out_of_memory(ctx);
    }
    (*out)->ctx = ctx;
    return RST_OK;
}

static void clear(slot *kept)
{
    rst_environment_destroy(kept->environment);
    rst_texture_destroy(kept->texture);
    *kept = (slot){{0}};
}

void rst_picture_cache_destroy(rst_picture_cache *cache)
{
    if (cache) {
        for (size_t i = 0; i < SLOTS; i++) {
            clear(&cache->slots[i]);
        }
        rst_free(cache->ctx, cache);
    }
}

static rst_result load_environment(rst_context *ctx, const char *path, rst_environment **out)
{
    rst_float_image image;
    RST_TRY(rst_float_image_load(ctx, path, &image));
    const rst_environment_desc desc = {image.width, image.height, image.pixels};
    const rst_result result = rst_environment_create(ctx, &desc, out);
    rst_free(ctx, image.pixels);
    return rst_name_failure(ctx, result, path);
}

static rst_result load_texture(rst_context *ctx, const char *path, rst_texture **out)
{
    rst_image image;
    RST_TRY(rst_image_load(ctx, path, &image));
    const rst_texture_desc desc = {image.width, image.height, image.pixels, RST_FORMAT_RGBA8,
                                   .srgb = true};
    const rst_result result = rst_texture_create(ctx, &desc, out);
    rst_free(ctx, image.pixels);
    return rst_name_failure(ctx, result, path);
}

/* False for a pipe and the like, which is read each time. */
static bool identify(const char *path, file_identity *out)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_ino) {
        return false;
    }
    *out =
        (file_identity){(uint64_t)status.st_dev, (uint64_t)status.st_ino, (uint64_t)status.st_size,
                        (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec};
    return true;
}

/* Puts the picture in the first slot. */
static rst_result fetch(rst_picture_cache *cache, const char *path, bool as_environment)
{
    file_identity file = {0};
    const bool is_known = identify(path, &file);
    size_t at = 0;
    bool found = false;
    for (; at < SLOTS && !found; at++) {
        const slot *kept = &cache->slots[at];
        found = is_known && memcmp(&kept->file, &file, sizeof file) == 0 &&
                (as_environment ? kept->environment != NULL : kept->texture != NULL);
    }
    const slot used = cache->slots[at - 1];
    memmove(cache->slots + 1, cache->slots, (at - 1) * sizeof used);
    slot *first = cache->slots;
    *first = used;
    if (found) {
        return RST_OK;
    }
    clear(first);
    first->file = file;
    return as_environment ? load_environment(cache->ctx, path, &first->environment)
                          : load_texture(cache->ctx, path, &first->texture);
}

rst_result rst_options_load_files(rst_picture_cache *cache, const rst_options *options,
                                  rst_scene *scene, const rst_texture **background)
{
    RST_REQUIRE(cache ? cache->ctx : NULL, cache && options && background,
                "cache, options or background is NULL");
    *background = NULL;
    RST_TRY(rst_scene_set_environment(scene, NULL));
    RST_TRY(options->background_image ? fetch(cache, options->background_image, false) : RST_OK);
    const rst_texture *texture = options->background_image ? cache->slots->texture : NULL;
    if (options->environment) {
        RST_TRY(fetch(cache, options->environment, true));
        RST_TRY(rst_scene_set_environment(scene, cache->slots->environment));
    }
    *background = texture;
    return RST_OK;
}
