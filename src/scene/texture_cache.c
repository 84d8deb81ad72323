#include "scene/texture_cache.h"

#include <math.h>
#include <stdlib.h>

#define MINOR_SHARE 0.1 /* of an image's surfaces may get half the texels that they could show */

enum {
    SMALLEST = 256, /* texels a side; halving further saves too little */
    SIZES = 7,      /* from RST_MAX_SIZE down to that */
    UNWANTED = SIZES,
};

/* Each size is kept apart, so that a frame's pixels do not depend on what earlier frames needed. */
typedef struct rst_texture_slot {
    rst_texture *sizes[SIZES]; /* by the number of halvings */
    double areas[SIZES];       /* of the surfaces that request each */
    int wanted;
    bool damaged;
} slot;

typedef struct job {
    const rst_model_image *image;
    slot *slot;
    bool srgb;
    int halvings; /* still to do */
    const uint8_t *pixels;
    rst_result result;
} job;

static bool is_srgb(rst_model_map_kind kind)
{
    return kind == RST_MAP_BASE_COLOR || kind == RST_MAP_EMISSIVE || kind == RST_MAP_SHEEN;
}

static slot *find_slot(const rst_texture_cache *cache, const rst_model_image *image,
                       rst_model_map_kind kind)
{
    return &cache->slots[2 * (image - cache->model->images) + is_srgb(kind)];
}

rst_result rst_textures_reset_requests(rst_texture_cache *cache)
{
    size_t count = 2 * cache->model->image_count;
    if (!cache->slots && !(cache->slots = rst_alloc_zeroed(cache->ctx, count, sizeof(slot)))) {
        return rst_out_of_memory(cache->ctx);
    }
    for (size_t i = 0; i < count; i++) {
        cache->slots[i].wanted = UNWANTED;
        memset(cache->slots[i].areas, 0, sizeof cache->slots[i].areas);
    }
    return RST_OK;
}

void rst_textures_request(rst_texture_cache *cache, const rst_model_material *material,
                          rst_model_map_kind kind, double pixels, double area)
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
    slot *requested = find_slot(cache, map->image, kind);
    requested->wanted = RST_MIN(requested->wanted, halvings);
    requested->areas[halvings] += area;
}

/* A few stretched parts should not make a whole atlas four times as large. */
static void settle_requests(slot *requested)
{
    double total = 0;
    for (int size = 0; size < SIZES; size++) {
        total += requested->areas[size];
    }
    requested->wanted += requested->areas[requested->wanted] < MINOR_SHARE * total;
}

static void decode(const rst_context *ctx, job *work, rst_buffer *scratch)
{
    const rst_model_image *image = work->image;
    const size_t row_bytes = 4 * (size_t)image->width;
    work->pixels = image->pixels;
    if (!image->pixels) {
        work->result = rst_buffer_reserve(ctx, scratch, image->height * row_bytes)
                           ? image->decode(ctx, image, scratch->data, row_bytes)
                           : RST_ERR_MEMORY;
        work->pixels = scratch->data;
    }
}

static void make_texture(rst_context *ctx, job *work)
{
    const rst_model_image *image = work->image;
    const int halvings = work->halvings;
    const rst_texture_desc desc = {
        .width = image->width,
        .height = image->height,
        .pixels = work->pixels,
        .srgb = work->srgb,
        .max_size = (RST_MAX(image->width, image->height) + (1 << halvings) - 1) >> halvings,
    };
    if (work->result == RST_OK) {
        work->result = rst_texture_create(ctx, &desc, &work->slot->sizes[work->slot->wanted]);
    }
    work->slot->damaged = work->result != RST_OK && work->result != RST_ERR_MEMORY;
}

/* Each worker decodes into the same memory again, since fresh pages cost as much as the decoding.
 * An image that outweighs all others is only decoded there; then all threads make its levels. */
typedef struct decode_jobs {
    rst_context *ctx;
    job *jobs;
    bool first_is_giant;
    rst_buffer giant, scratch[RST_MAX_THREADS];
} decode_jobs;

static void run_job(void *argument, size_t index, int worker)
{
    decode_jobs *batch = argument;
    job *work = &batch->jobs[index];
    if (index == 0 && batch->first_is_giant) {
        decode(batch->ctx, work, &batch->giant);
        return;
    }
    decode(batch->ctx, work, &batch->scratch[worker]);
    make_texture(batch->ctx, work);
}

static void run_jobs(rst_context *ctx, job *jobs, size_t count)
{
    int64_t lead = 0;
    for (size_t i = 0; i < count; i++) {
        lead += (int64_t)jobs[i].image->width * jobs[i].image->height * (i ? -1 : 1);
    }
    decode_jobs batch = {ctx, jobs, lead > 0};
    rst_parallel_for(ctx, count, run_job, &batch);
    for (size_t i = 0; i < RST_COUNT(batch.scratch); i++) {
        rst_buffer_free(ctx, &batch.scratch[i]);
    }
    if (batch.first_is_giant) {
        make_texture(ctx, jobs);
        rst_buffer_free(ctx, &batch.giant);
    }
}

static int largest_first(const void *first, const void *second)
{
    const rst_model_image *a = ((const job *)first)->image, *b = ((const job *)second)->image;
    return b->width * b->height - a->width * a->height;
}

rst_result rst_textures_load(rst_texture_cache *cache)
{
    cache->jobs.size = 0;
    for (size_t i = 0; i < 2 * cache->model->image_count; i++) {
        slot *requested = &cache->slots[i];
        if (requested->wanted == UNWANTED) {
            continue;
        }
        settle_requests(requested);
        if (!requested->damaged && !requested->sizes[requested->wanted]) {
            job *work = rst_buffer_push(cache->ctx, &cache->jobs, sizeof *work);
            if (!work) {
                return rst_out_of_memory(cache->ctx);
            }
            *work = (job){&cache->model->images[i / 2], requested, i % 2, requested->wanted};
            for (; work->halvings > 0 && work->image->half; work->halvings--) {
                work->image = work->image->half;
            }
        }
    }
    size_t count = cache->jobs.size / sizeof(job);
    if (count == 0) {
        return RST_OK;
    }
    job *jobs = cache->jobs.data;
    qsort(jobs, count, sizeof *jobs, largest_first);
    run_jobs(cache->ctx, jobs, count);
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
