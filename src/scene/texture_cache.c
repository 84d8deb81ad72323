#include "scene/texture_cache.h"

#include "model/members.h"
#include "texture/pixels.h"

#include <stdlib.h>

#define UNSEEN_AREA 0.5 /* pixels */

enum {
    UNWANTED = RST_TEXTURE_SIZES
};

typedef struct entry {
    rst_texture_key key;
    uint32_t next;                         /* in its bucket: an index plus 1, or 0 */
    rst_texture *sizes[RST_TEXTURE_SIZES]; /* by the number of halvings */
    double areas[RST_TEXTURE_SIZES];       /* of the current view's requests */
    bool requested, damaged;
    uint8_t chosen; /* a bit for each size that is to be loaded */
} entry;

typedef struct job {
    const rst_model_image *image;
    entry *entry;
    int size;
    int halvings; /* still to do */
    const uint8_t *pixels;
    rst_texture *in_place; /* instead: the texture that they were decoded into */
    rst_result result;
} job;

static size_t entry_count(const rst_texture_cache *cache)
{
    return cache->entries.size / sizeof(entry);
}

static const void *identity(const rst_model_image *image)
{
    return image->pixels ? (const void *)image->pixels : image;
}

static bool same_image(const rst_model_image *a, const rst_model_image *b)
{
    return identity(a) == identity(b) && a->width == b->width && a->height == b->height;
}

static uint32_t *bucket_of(const rst_texture_cache *cache, const rst_model_image *image)
{
    const uint64_t hash = (uintptr_t)identity(image) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return (uint32_t *)cache->buckets.data + hash % (cache->buckets.size / sizeof(uint32_t));
}

static entry *entry_at(const rst_texture_cache *cache, uint32_t link)
{
    return link ? (entry *)cache->entries.data + link - 1 : NULL;
}

static entry *first_in_bucket(const rst_texture_cache *cache, const rst_model_image *image)
{
    return cache->buckets.size ? entry_at(cache, *bucket_of(cache, image)) : NULL;
}

static entry *find_entry(const rst_texture_cache *cache, const rst_texture_key *key)
{
    entry *e = first_in_bucket(cache, key->image);
    while (e && !(same_image(e->key.image, key->image) && e->key.srgb == key->srgb &&
                  e->key.alpha_is_opacity == key->alpha_is_opacity &&
                  e->key.alpha_cutoff == key->alpha_cutoff)) {
        e = entry_at(cache, e->next);
    }
    return e;
}

static void link_entry(rst_texture_cache *cache, size_t index)
{
    entry *e = (entry *)cache->entries.data + index;
    uint32_t *bucket = bucket_of(cache, e->key.image);
    e->next = *bucket;
    *bucket = (uint32_t)index + 1;
}

static void rehash(rst_texture_cache *cache)
{
    memset(cache->buckets.data, 0, cache->buckets.size);
    for (size_t i = 0; i < entry_count(cache); i++) {
        link_entry(cache, i);
    }
}

static entry *add_entry(rst_texture_cache *cache, const rst_texture_key *key)
{
    const size_t count = entry_count(cache);
    if (count >= cache->buckets.size / sizeof(uint32_t)) {
        if (!rst_buffer_push(cache->ctx, &cache->buckets, (count + 16) * sizeof(uint32_t))) {
            return NULL;
        }
        rehash(cache);
    }
    entry *added = rst_buffer_push(cache->ctx, &cache->entries, sizeof *added);
    if (added) {
        *added = (entry){*key};
        link_entry(cache, count);
    }
    return added;
}

int rst_texture_most_halvings(const rst_model_image *image)
{
    int halvings = 0;
    while (RST_MIN(image->width, image->height) >> (halvings + 1) >= RST_SMALLEST_TEXTURE) {
        halvings++;
    }
    return halvings;
}

rst_result rst_textures_request(rst_texture_cache *cache, const rst_texture_key *key,
                                const double areas[RST_TEXTURE_SIZES])
{
    entry *e = find_entry(cache, key);
    if (!e && !(e = add_entry(cache, key))) {
        return rst_out_of_memory(cache->ctx);
    }
    for (int size = 0; size < RST_TEXTURE_SIZES; size++) {
        e->areas[size] = (e->requested ? e->areas[size] : 0) + areas[size];
    }
    e->requested = true;
    return RST_OK;
}

static int choose_size(const entry *e)
{
    const int most = rst_texture_most_halvings(e->key.image);
    int size = 0;
    for (double finer = e->areas[0]; size < most && finer < UNSEEN_AREA; finer += e->areas[size]) {
        size++;
    }
    return size;
}

rst_result rst_textures_choose(rst_texture_cache *cache, rst_buffer *choice)
{
    const size_t count = entry_count(cache);
    choice->size = 0;
    uint8_t *sizes = rst_buffer_push(cache->ctx, choice, count);
    for (size_t i = 0; i < count; i++) {
        entry *e = (entry *)cache->entries.data + i;
        if (sizes) {
            sizes[i] = (uint8_t)(e->requested ? choose_size(e) : UNWANTED);
            e->chosen |= (uint8_t)(1 << sizes[i]);
        }
        e->requested = false;
    }
    return sizes ? RST_OK : rst_out_of_memory(cache->ctx);
}

static rst_texture_desc describe(const job *work)
{
    const rst_texture_key *key = &work->entry->key;
    return (rst_texture_desc){
        .width = work->image->width,
        .height = work->image->height,
        .pixels = work->pixels,
        .srgb = key->srgb,
        .alpha = key->alpha_is_opacity ? RST_TEXTURE_ALPHA_OPACITY : RST_TEXTURE_ALPHA_DATA,
        .alpha_cutoff = key->alpha_cutoff,
    };
}

static rst_result decode_in_place(rst_context *ctx, job *work)
{
    const rst_texture_desc desc = describe(work);
    RST_TRY(rst_texture_allocate(ctx, &desc, &work->in_place));
    const texture_image level = rst_texture_layer(work->in_place, 0, 0);
    return work->image->decode(ctx, work->image, (uint8_t *)level.texels,
                               (size_t)level.pitch * sizeof *level.texels);
}

/* Only an image that is yet to be halved needs the scratch. */
static void decode(rst_context *ctx, job *work, rst_buffer *scratch)
{
    const rst_model_image *image = work->image;
    const size_t row_bytes = 4 * (size_t)image->width;
    if (image->pixels) {
        work->pixels = image->pixels;
    } else if (work->halvings == 0) {
        work->result = decode_in_place(ctx, work);
    } else {
        work->result = rst_buffer_reserve_exactly(ctx, scratch, image->height * row_bytes)
                           ? image->decode(ctx, image, scratch->data, row_bytes)
                           : RST_ERR_MEMORY;
        work->pixels = scratch->data;
    }
}

static void make_texture(rst_context *ctx, job *work)
{
    rst_texture **out = &work->entry->sizes[work->size];
    if (work->result != RST_OK) {
        rst_texture_destroy(work->in_place);
    } else if (work->in_place) {
        rst_texture_convert_in_place(work->in_place);
        *out = work->in_place;
    } else {
        rst_texture_desc desc = describe(work);
        const int halvings = work->halvings;
        desc.max_size = (RST_MAX(desc.width, desc.height) + (1 << halvings) - 1) >> halvings;
        work->result = rst_texture_create(ctx, &desc, out);
    }
}

/* Each worker decodes into the same memory again, since fresh pages cost as much as the decoding.
 * An image that outweighs all others is only decoded there; then all threads make its levels. */
typedef struct decode_jobs {
    rst_context *ctx;
    job *jobs;
    bool first_is_largest;
    rst_buffer largest, scratch[RST_MAX_THREADS];
} decode_jobs;

static void run_job(void *argument, size_t index, int worker)
{
    decode_jobs *batch = argument;
    job *work = &batch->jobs[index];
    if (index == 0 && batch->first_is_largest) {
        decode(batch->ctx, work, &batch->largest);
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
    if (batch.first_is_largest) {
        make_texture(ctx, jobs);
        rst_buffer_free(ctx, &batch.largest);
    }
}

static int largest_first(const void *first, const void *second)
{
    const rst_model_image *a = ((const job *)first)->image, *b = ((const job *)second)->image;
    return b->width * b->height - a->width * a->height;
}

static bool queue_jobs(rst_texture_cache *cache, entry *e)
{
    const unsigned chosen = e->damaged ? 0 : e->chosen;
    e->chosen = 0;
    for (int size = 0; size < RST_TEXTURE_SIZES; size++) {
        if (chosen >> size & 1 && !e->sizes[size]) {
            job *work = rst_buffer_push(cache->ctx, &cache->jobs, sizeof *work);
            if (!work) {
                return false;
            }
            *work = (job){e->key.image, e, size, size};
            for (; work->halvings > 0 && work->image->half; work->halvings--) {
                work->image = work->image->half;
            }
        }
    }
    return true;
}

rst_result rst_textures_load(rst_texture_cache *cache)
{
    cache->jobs.size = 0;
    bool complete = true;
    for (size_t i = 0; i < entry_count(cache); i++) {
        complete &= queue_jobs(cache, (entry *)cache->entries.data + i);
    }
    const size_t count = cache->jobs.size / sizeof(job);
    job *jobs = cache->jobs.data;
    if (count) {
        qsort(jobs, count, sizeof *jobs, largest_first);
        run_jobs(cache->ctx, jobs, count);
    }
    for (size_t i = 0; i < count; i++) {
        complete &= jobs[i].result != RST_ERR_MEMORY;
        jobs[i].entry->damaged |= jobs[i].result != RST_OK && jobs[i].result != RST_ERR_MEMORY;
    }
    return complete ? RST_OK : rst_out_of_memory(cache->ctx);
}

const rst_texture *rst_textures_find(const rst_texture_cache *cache, const rst_buffer *choice,
                                     const rst_texture_key *key)
{
    const entry *e = find_entry(cache, key);
    const size_t index = e ? (size_t)(e - (const entry *)cache->entries.data) : SIZE_MAX;
    const int size = index < choice->size ? ((const uint8_t *)choice->data)[index] : UNWANTED;
    return e && size != UNWANTED ? e->sizes[size] : NULL;
}

bool rst_textures_failed(const rst_texture_cache *cache, const rst_model_image *image)
{
    const entry *e = first_in_bucket(cache, image);
    while (e && !(e->damaged && same_image(e->key.image, image))) {
        e = entry_at(cache, e->next);
    }
    return e != NULL;
}

void rst_textures_forget(rst_texture_cache *cache, const rst_model *model)
{
    entry *entries = cache->entries.data;
    const size_t count = entry_count(cache);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (model && !RST_IS_ELEMENT(entries[i].key.image, model->images, model->image_count)) {
            entries[kept++] = entries[i];
            continue;
        }
        for (int size = 0; size < RST_TEXTURE_SIZES; size++) {
            rst_texture_destroy(entries[i].sizes[size]);
        }
    }
    cache->entries.size = kept * sizeof *entries;
    if (kept < count) {
        rehash(cache);
    }
}

void rst_textures_release(rst_texture_cache *cache)
{
    rst_textures_forget(cache, NULL);
    rst_buffer_free(cache->ctx, &cache->entries);
    rst_buffer_free(cache->ctx, &cache->buckets);
    rst_buffer_free(cache->ctx, &cache->jobs);
}
