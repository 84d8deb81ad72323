#include "scene/textures.h"

#include <math.h>
#include <stdlib.h>

enum {
    SMALLEST = 256, /* texels a side; halving further saves too little */
    SIZES = 7,      /* from RST_MAX_SIZE down to that */
    UNWANTED = SIZES,
};

/* Each size is kept apart, so that a frame's pixels do not depend on what earlier frames needed. */
typedef struct rst_texture_slot {
    rst_texture *sizes[SIZES]; /* by the number of halvings */
    int wanted;
    bool damaged;
} slot;

typedef struct job {
    const rst_model_image *image;
    slot *slot;
    bool srgb;
    rst_result result;
} job;

static bool is_srgb(rst_model_map_kind kind)
{
    return kind == RST_MAP_BASE_COLOR || kind == RST_MAP_EMISSIVE;
}

static slot *find_slot(const rst_texture_cache *cache, const rst_model_image *image,
                       rst_model_map_kind kind)
{
    return &cache->slots[2 * (image - cache->model->images) + is_srgb(kind)];
}

rst_result rst_textures_forget_wishes(rst_texture_cache *cache)
{
    size_t count = 2 * cache->model->image_count;
    if (!cache->slots && !(cache->slots = rst_alloc_zeroed(cache->ctx, count, sizeof(slot)))) {
        return rst_out_of_memory(cache->ctx);
    }
    for (size_t i = 0; i < count; i++) {
        cache->slots[i].wanted = UNWANTED;
    }
    return RST_OK;
}

void rst_textures_wish(rst_texture_cache *cache, const rst_model_material *material,
                       rst_model_map_kind kind, double pixels)
{
    const rst_model_map *map = &material->maps[kind];
    if (map->transformed) {
        const float *t = map->transform;
        pixels /= sqrt(fabs((double)t[0] * t[3] - (double)t[1] * t[2]));
    }
    int halvings = 0;
    int32_t side = RST_MIN(map->image->width, map->image->height) / 2;
    for (; side >= SMALLEST && side >= pixels && !map->sampler.minify_nearest; side /= 2) {
        halvings++;
    }
    slot *wished = find_slot(cache, map->image, kind);
    wished->wanted = RST_MIN(wished->wanted, halvings);
}

static rst_result make_texture(rst_context *ctx, const job *work)
{
    const rst_model_image *image = work->image;
    const int halvings = work->slot->wanted;
    const size_t row_bytes = 4 * (size_t)image->width;
    uint8_t *decoded = NULL;
    rst_result result = RST_OK;
    if (!image->pixels) {
        decoded = rst_alloc(ctx, (size_t)image->height, row_bytes);
        result = decoded ? image->decode(ctx, image, decoded, row_bytes) : RST_ERR_MEMORY;
    }
    if (result == RST_OK) {
        int32_t longest = RST_MAX(image->width, image->height);
        rst_texture_desc desc = {
            .width = image->width,
            .height = image->height,
            .pixels = decoded ? decoded : image->pixels,
            .srgb = work->srgb,
            .max_size = (longest + (1 << halvings) - 1) >> halvings,
        };
        result = rst_texture_create(ctx, &desc, &work->slot->sizes[halvings]);
    }
    rst_free(ctx, decoded);
    return result;
}

static void run_job(void *argument, size_t index, int worker)
{
    (void)worker;
    rst_texture_cache *cache = argument;
    job *work = (job *)cache->jobs.data + index;
    work->result = make_texture(cache->ctx, work);
    work->slot->damaged = work->result != RST_OK && work->result != RST_ERR_MEMORY;
}

static int largest_first(const void *first, const void *second)
{
    const rst_model_image *a = ((const job *)first)->image, *b = ((const job *)second)->image;
    return b->width * b->height - a->width * a->height;
}

rst_result rst_textures_grant(rst_texture_cache *cache)
{
    cache->jobs.size = 0;
    for (size_t i = 0; i < 2 * cache->model->image_count; i++) {
        slot *wished = &cache->slots[i];
        if (wished->wanted != UNWANTED && !wished->damaged && !wished->sizes[wished->wanted]) {
            job *work = rst_buffer_push(cache->ctx, &cache->jobs, sizeof *work);
            if (!work) {
                return rst_out_of_memory(cache->ctx);
            }
            *work = (job){&cache->model->images[i / 2], wished, i % 2};
        }
    }
    size_t count = cache->jobs.size / sizeof(job);
    if (count == 0) {
        return RST_OK;
    }
    job *jobs = cache->jobs.data;
    qsort(jobs, count, sizeof *jobs, largest_first);
    rst_parallel_for(cache->ctx, count, run_job, cache);
    for (size_t i = 0; i < count; i++) {
        if (jobs[i].result == RST_ERR_MEMORY) {
            return rst_out_of_memory(cache->ctx);
        }
    }
    return RST_OK;
}

const rst_texture *rst_textures_find(const rst_texture_cache *cache,
                                     const rst_model_material *material, rst_model_map_kind kind)
{
    const rst_model_image *image = material->maps[kind].image;
    const slot *found = image ? find_slot(cache, image, kind) : NULL;
    return found && found->wanted != UNWANTED ? found->sizes[found->wanted] : NULL;
}

bool rst_textures_failed(const rst_texture_cache *cache, size_t image)
{
    return cache->slots && image < cache->model->image_count &&
           (cache->slots[2 * image].damaged || cache->slots[2 * image + 1].damaged);
}

void rst_textures_release(rst_texture_cache *cache)
{
    for (size_t i = 0; cache->slots && i < 2 * cache->model->image_count; i++) {
        for (int size = 0; size < SIZES; size++) {
            rst_texture_destroy(cache->slots[i].sizes[size]);
        }
    }
    rst_free(cache->ctx, cache->slots);
    rst_buffer_free(cache->ctx, &cache->jobs);
}
