/* Making textures. */
#include "texture/texture.h"

#include <stdatomic.h>

enum {
    BAND_TEXELS = 1 << 16 /* the work of one task */
};

typedef struct fill_job {
    const rst_mip_kernels *kernels;
    const rst_texture_desc *from; /* of the same size or twice it; NULL if `to` is filled */
    texture_image to;
    int32_t band_rows;
    atomic_uint least_alpha;
} fill_job;

static void fill_band(void *argument, size_t band, int worker)
{
    (void)worker;
    fill_job *job = argument;
    const texture_image *to = &job->to;
    int32_t first = (int32_t)band * job->band_rows;
    unsigned least = 255;
    for (int32_t y = first; y < RST_MIN(first + job->band_rows, to->height); y++) {
        if (job->from) {
            bool same_size = job->from->width == to->width && job->from->height == to->height;
            (same_size ? job->kernels->copy_row : job->kernels->downsample_row)(job->from, to, y);
        }
        uint32_t *row = to->texels + (size_t)y * to->pitch;
        row[-1] = row[to->width - 1];
        row[to->width] = row[0];
        unsigned in_row = job->kernels->least_alpha(row, to->width);
        least = RST_MIN(least, in_row);
    }
    unsigned seen = job->least_alpha;
    while (least < seen && !atomic_compare_exchange_weak(&job->least_alpha, &seen, least)) {
    }
}

/* Fills an image and its border, and returns its least alpha. */
static uint32_t fill_image(rst_context *ctx, const rst_texture_desc *from, texture_image to)
{
    fill_job job = {RST_SELECT_KERNELS(rst_mip, rst_context_isa(ctx)), from, to,
                    BAND_TEXELS / to.width, 255};
    rst_parallel_for(ctx, (to.height + job.band_rows - 1) / job.band_rows, fill_band, &job);
    uint32_t *top = to.texels - 1;
    uint32_t *bottom = top + (size_t)(to.height - 1) * to.pitch;
    memcpy(top - to.pitch, bottom, to.pitch * sizeof *top);
    memcpy(bottom + to.pitch, top, to.pitch * sizeof *top);
    return job.least_alpha;
}

static rst_texture_desc describe(texture_image image, bool srgb)
{
    return (rst_texture_desc){.width = image.width,
                              .height = image.height,
                              .pixels = image.texels,
                              .format = RST_FORMAT_BGRA8,
                              .row_bytes = image.pitch * sizeof *image.texels,
                              .srgb = srgb};
}

texture_image rst_texture_image(const rst_texture *texture, int level)
{
    size_t pitch = (size_t)texture->pitch[level];
    return (texture_image){texture->texels + texture->offset[level] + pitch + 1,
                           texture->width[level], texture->height[level], pitch};
}

static void fill_levels(rst_texture *texture, const rst_texture_desc *from)
{
    texture->least_alpha = fill_image(texture->ctx, from, rst_texture_image(texture, 0));
    for (int level = 1; level < texture->level_count; level++) {
        rst_texture_desc larger = describe(rst_texture_image(texture, level - 1), texture->srgb);
        fill_image(texture->ctx, &larger, rst_texture_image(texture, level));
    }
}

void rst_texture_refresh(rst_texture *texture)
{
    fill_levels(texture, NULL);
}

static int32_t halved(int32_t size)
{
    return RST_MAX(size / 2, 1);
}

static rst_texture *allocate_texture(rst_context *ctx, int32_t width, int32_t height, bool srgb,
                                     bool mipmaps)
{
    rst_texture layout = {.ctx = ctx, .srgb = srgb};
    int32_t total = 0;
    int32_t offset = 0;
    bool more = true;
    for (int level = 0; level < TEXTURE_LEVELS; level++) {
        if (more) {
            width = level ? halved(width) : width;
            height = level ? halved(height) : height;
            offset = total;
            total += (width + 2) * (height + 2);
            layout.level_count++;
            more = mipmaps && (width > 1 || height > 1);
        }
        layout.offset[level] = offset;
        layout.pitch[level] = width + 2;
        layout.width[level] = width;
        layout.height[level] = height;
        layout.x_scale[level] = (int32_t)rst_float_bits((float)(width << TEXTURE_X_BITS));
        layout.y_scale[level] = (int32_t)rst_float_bits((float)(height << TEXTURE_Y_BITS));
    }
    rst_texture *texture = rst_alloc(ctx, 1, sizeof layout + (size_t)total * sizeof(uint32_t));
    if (texture) {
        *texture = layout;
        texture->texels = (uint32_t *)(texture + 1);
    }
    return texture;
}

static bool is_too_large(int32_t width, int32_t height, int32_t max_size)
{
    return max_size > 0 && RST_MAX(width, height) > max_size;
}

/* Levels above max_size live only until the next is made. */
static rst_texture *build_texture(rst_context *ctx, const rst_texture_desc *desc)
{
    rst_texture_desc from = *desc;
    rst_texture *texture = NULL;
    for (bool last = false; !last;) {
        bool halve = is_too_large(from.width, from.height, desc->max_size);
        int32_t width = halve ? halved(from.width) : from.width;
        int32_t height = halve ? halved(from.height) : from.height;
        last = !is_too_large(width, height, desc->max_size);
        rst_texture *larger = texture;
        texture = allocate_texture(ctx, width, height, desc->srgb, last && !desc->no_mipmaps);
        if (texture) {
            texture_image image = rst_texture_image(texture, 0);
            if (!from.pixels) {
                memset(image.texels, 0, image.pitch * height * sizeof *image.texels);
            }
            fill_levels(texture, from.pixels ? &from : NULL);
            from = describe(image, desc->srgb);
        }
        rst_texture_destroy(larger);
        last |= !texture;
    }
    return texture;
}

rst_result rst_texture_create(rst_context *ctx, const rst_texture_desc *desc, rst_texture **out)
{
    RST_REQUIRE(ctx, out, "rst_texture_create needs a place for the texture");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && desc, "a texture needs a context and a description");
    RST_REQUIRE(ctx, rst_size_is_valid(desc->width, desc->height),
                "a texture is %d by %d texels; each side must be from 1 to %d", desc->width,
                desc->height, RST_MAX_SIZE);
    RST_REQUIRE(ctx, (unsigned)desc->format <= RST_FORMAT_DXT3, "%d is not a texture format",
                (int)desc->format);
    RST_REQUIRE(ctx,
                desc->palette || (desc->format != RST_FORMAT_P4 && desc->format != RST_FORMAT_P8),
                "a P4 or P8 texture needs a palette");
    RST_REQUIRE(ctx, desc->max_size >= 0, "a texture's max_size is negative");
    rst_texture_desc filled = *desc;
    size_t row_bytes = rst_format_row_bytes(desc->format, desc->width);
    filled.row_bytes = desc->row_bytes ? desc->row_bytes : row_bytes;
    RST_REQUIRE(ctx, filled.row_bytes >= row_bytes,
                "a texture's row_bytes is %zu, but its rows take %zu", filled.row_bytes, row_bytes);
    *out = build_texture(ctx, &filled);
    return *out ? RST_OK : rst_out_of_memory(ctx);
}

void rst_texture_destroy(rst_texture *texture)
{
    if (texture) {
        rst_free(texture->ctx, texture);
    }
}

bool rst_texture_get_level(const rst_texture *texture, int level, rst_texture_level *out)
{
    if (!texture || !out || level < 0 || level >= texture->level_count) {
        return false;
    }
    texture_image image = rst_texture_image(texture, level);
    *out = (rst_texture_level){image.width, image.height, image.texels, image.pitch};
    return true;
}

void rst_sample(const rst_fragments *fragments, const rst_texture *texture,
                const rst_sampler *sampler, const rst_coords *coords, float *const rgba[4])
{
    static const rst_sampler default_sampler;
    if (!fragments || fragments->count > RST_MAX_FRAGMENTS || fragments->count % 16 != 0 ||
        !coords || !coords->u || !coords->v || !rgba) {
        return;
    }
    if (texture) {
        RST_SELECT_KERNELS(rst_sampling, rst_context_isa(texture->ctx))
            ->sample(fragments->count, texture, sampler ? sampler : &default_sampler, coords, rgba);
        return;
    }
    for (int channel = 0; channel < 4; channel++) {
        for (size_t i = 0; rgba[channel] && i < fragments->count; i++) {
            rgba[channel][i] = 1;
        }
    }
}
