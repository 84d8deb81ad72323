#include "formats/read/textures.h"

#include "formats/image/image.h"

enum {
    MAX_PIXELS_KEPT = 1 << 26 /* of images that had to be decoded during the load */
};

static rst_result decode_image(const rst_context *ctx, const rst_model_image *image,
                               uint8_t *pixels, size_t row_bytes)
{
    if (!ctx || !image || !pixels || row_bytes < (size_t)image->width * 4 ||
        row_bytes > INT32_MAX) {
        return RST_ERR_ARGUMENT;
    }
    const rst_encoded_image *encoded = image->source;
    return encoded->codec->decode(ctx, encoded, pixels, row_bytes);
}

rst_result rst_reserve_images(rst_reader *reader, size_t most)
{
    reader->model->images = rst_model_alloc(reader->model, most, sizeof(rst_model_image));
    RST_NEED(reader, reader->model->images);
    return RST_OK;
}

const rst_model_image *rst_append_image(rst_reader *reader, rst_model_image image)
{
    rst_model_image *slot = (rst_model_image *)&reader->model->images[reader->model->image_count++];
    *slot = image;
    return slot;
}

static rst_result add_halves(rst_reader *reader, rst_model_image *image, int halvings)
{
    for (; halvings > 0 && RST_MIN(image->width, image->height) > 1; halvings--) {
        rst_model_image *half = rst_keep(reader, 1, sizeof *half);
        rst_encoded_image *encoded = rst_keep(reader, 1, sizeof *encoded);
        RST_NEED(reader, half && encoded);
        *half = *image;
        *encoded = *(const rst_encoded_image *)image->source;
        half->width = encoded->width = (image->width + 1) / 2;
        half->height = encoded->height = (image->height + 1) / 2;
        encoded->halvings++;
        half->source = encoded;
        image->half = half;
        image = half;
    }
    return RST_OK;
}

static rst_result add_new_image(rst_reader *reader, const char *name, rst_bytes bytes,
                                const rst_model_image **out)
{
    rst_encoded_image *encoded = rst_keep(reader, 1, sizeof *encoded);
    const char *kept_name = rst_keep_name(reader, name, strlen(name));
    RST_NEED(reader, encoded && kept_name);
    const char *why = "";
    rst_result result = rst_image_open(bytes.data, bytes.size, encoded, &why);
    RST_NEED(reader, result != RST_ERR_MEMORY);
    if (result == RST_ERR_LIMIT) {
        return RST_FAIL(reader, RST_ERR_LIMIT, "the texture \"%.300s\" %s, the limit", name, why);
    }
    if (result != RST_OK) {
        return rst_warn(reader, "the texture \"%.300s\" %s", name, why);
    }
    RST_TRY(RST_CHARGE(reader, texture_pixels, (uint64_t)encoded->width * encoded->height));
    rst_model_image image = {kept_name,       encoded->width,         encoded->height,
                             encoded->opaque, .decode = decode_image, .source = encoded};
    RST_TRY(add_halves(reader, &image, encoded->codec->most_halvings));
    *out = rst_append_image(reader, image);
    return RST_OK;
}

rst_result rst_add_image(rst_reader *reader, const char *name, rst_bytes bytes,
                         const rst_model_image **out)
{
    *out = NULL;
    struct {
        bool tried;
        const rst_model_image *image;
    } *known = rst_memo_get(reader, RST_MEMO_IMAGE, &bytes, sizeof bytes, sizeof *known);
    RST_NEED(reader, known);
    if (!known->tried) {
        known->tried = true;
        RST_TRY(add_new_image(reader, name, bytes, &known->image));
    }
    *out = known->image;
    return RST_OK;
}

rst_result rst_add_image_file(rst_reader *reader, const char *reference,
                              const rst_model_image **out)
{
    *out = NULL;
    rst_bytes bytes = {0};
    rst_result result = rst_keep_reference(reader, reference, &bytes);
    if (result == RST_ERR_IO) {
        return rst_warn(reader, "the texture %s", rst_error_message(reader->ctx));
    }
    RST_TRY(result);
    return rst_add_image(reader, reference, bytes, out);
}

typedef struct alpha_job {
    rst_model_image *image;
    bool keep; /* the pixels, so that they are not decoded twice */
    uint8_t *pixels;
    uint8_t least, most;
    rst_result result;
} alpha_job;

typedef struct alpha_jobs {
    const rst_context *ctx;
    alpha_job *by_image;
} alpha_jobs;

static void find_alpha_range(void *argument, size_t index, int worker)
{
    (void)worker;
    const alpha_jobs *jobs = argument;
    alpha_job *job = &jobs->by_image[index];
    if (!job->image) {
        return;
    }
    job->result = rst_decode_packed(jobs->ctx, job->image, &job->pixels);
    size_t count =
        job->result == RST_OK ? (size_t)job->image->width * (size_t)job->image->height : 0;
    uint32_t all = UINT32_MAX;
    uint32_t any = 0;
    for (size_t i = 0; i < count; i++) {
        all &= ((const uint32_t *)job->pixels)[i];
        any |= ((const uint32_t *)job->pixels)[i];
    }
    job->least = (uint8_t)(all >> 24);
    job->most = (uint8_t)(any >> 24);
    if (!job->keep || !count) {
        rst_free(jobs->ctx, job->pixels);
        job->pixels = NULL;
    }
}

static rst_result copy_decoded(const rst_context *ctx, const rst_model_image *image,
                               uint8_t *pixels, size_t row_bytes)
{
    if (!ctx || !image || !pixels || row_bytes < (size_t)image->width * 4) {
        return RST_ERR_ARGUMENT;
    }
    size_t packed = (size_t)image->width * 4;
    for (size_t y = 0; y < (size_t)image->height; y++) {
        memcpy(pixels + y * row_bytes, (const uint8_t *)image->source + y * packed, packed);
    }
    return RST_OK;
}

static alpha_job *job_of(const rst_model *model, const alpha_jobs *jobs,
                         const rst_model_material *material)
{
    const rst_model_image *image = material->maps[RST_MAP_BASE_COLOR].image;
    return material->alpha_mode == RST_ALPHA_BLEND && material->base_color.w == 1 && image
               ? &jobs->by_image[image - model->images]
               : NULL;
}

rst_result rst_settle_alpha_modes(rst_reader *reader)
{
    rst_model *model = reader->model;
    rst_model_material *materials = (rst_model_material *)model->materials;
    alpha_jobs jobs = {reader->ctx, rst_scratch(reader, model->image_count, sizeof(alpha_job))};
    RST_NEED(reader, jobs.by_image);
    uint64_t pixels = 0;
    for (size_t i = 0; i < model->material_count; i++) {
        alpha_job *job = job_of(model, &jobs, &materials[i]);
        if (job && !job->image && materials[i].maps->image->decode == decode_image) {
            job->image = (rst_model_image *)materials[i].maps->image;
            pixels += (uint64_t)job->image->width * (uint64_t)job->image->height;
            job->keep = pixels <= MAX_PIXELS_KEPT;
        }
    }
    rst_parallel_for(reader->ctx, pixels ? model->image_count : 0, find_alpha_range, &jobs);
    bool enough_memory = true;
    for (alpha_job *job = jobs.by_image; job < jobs.by_image + model->image_count; job++) {
        enough_memory &=
            job->result != RST_ERR_MEMORY && (!job->pixels || rst_model_adopt(model, job->pixels));
        if (job->image && job->result == RST_OK) {
            job->image->opaque = job->least == 255;
            job->image->decode = job->pixels ? copy_decoded : decode_image;
            job->image->source = job->pixels ? job->pixels : job->image->source;
        }
    }
    RST_NEED(reader, enough_memory);
    for (size_t i = 0; i < model->material_count; i++) {
        const alpha_job *job = job_of(model, &jobs, &materials[i]);
        if (job && job->image && (job->least == 255 || job->most == 0)) {
            materials[i].alpha_mode = RST_ALPHA_OPAQUE;
        }
    }
    return RST_OK;
}
