/* Writes and reads regions of a texture, and keeps what derives from them up to date. */
#include "base/float_mode.h"
#include "texture/pixels.h"

#include <stdatomic.h>

enum {
    BAND_TEXELS = 1 << 15 /* the work of one task */
};

typedef struct fill_job {
    const rst_texture *texture;
    const rst_convert_kernels *convert;
    const rst_mip_kernels *mip;
    rst_texture_region region;
    const pixel_source *from; /* NULL if the region is filled */
    bool downsample;          /* `from` is a whole level of twice the size, not just the region */
    size_t rows, band_rows;   /* counted through all layers */
    atomic_uint least_alphas[CUBE_FACES];
} fill_job;

static void lower_atomically(atomic_uint *least, unsigned value)
{
    unsigned seen = *least;
    while (value < seen && !atomic_compare_exchange_weak(least, &seen, value)) {
    }
}

static void fill_band(void *argument, size_t band, int worker)
{
    (void)worker;
    fill_job *job = argument;
    const rst_texture *texture = job->texture;
    const rst_texture_region region = job->region;
    for (size_t i = band * job->band_rows; i < RST_MIN((band + 1) * job->band_rows, job->rows);
         i++) {
        const texel_place inner = {0, (int32_t)(i % region.height), (int32_t)(i / region.height)};
        const texel_place at = {region.x, region.y + inner.y, region.layer + inner.layer};
        const texture_image image = rst_texture_layer(texture, region.level, at.layer);
        uint32_t *row = image.texels + at.y * image.pitch + at.x * texel_words(texture->texel);
        if (job->downsample) {
            job->mip->downsample_row(texture, job->from, at, region.width, row);
        } else if (job->from) {
            job->convert->convert_row(job->from, inner, region.width, texture->format, row);
        }
        if (texture->texel == TEXEL_BYTES) {
            lower_atomically(&job->least_alphas[at.layer % texture_faces(texture)],
                             job->convert->least_alpha(row, region.width));
        }
    }
}

/* A bound can rise only when all that it stands for was written. */
static void note_least_alphas(rst_texture *texture, const fill_job *job)
{
    const rst_texture_region region = job->region;
    const bool is_cube = texture->type == RST_TEXTURE_CUBE;
    const bool whole = region.width == texture->width[region.level] &&
                       region.height == texture->height[region.level] &&
                       (is_cube || region.layer_count == texture->layers[region.level]);
    const int first = is_cube ? region.layer : 0;
    for (int face = first; face < first + (is_cube ? region.layer_count : 1); face++) {
        uint8_t *least = &texture->least_alphas[region.level][face];
        const uint8_t written = (uint8_t)job->least_alphas[face];
        *least = whole ? written : RST_MIN(*least, written);
    }
}

static void fill_region(rst_texture *texture, rst_texture_region region, const pixel_source *from,
                        bool downsample)
{
    const rst_isa isa = rst_context_isa(texture->ctx);
    fill_job job = {.texture = texture,
                    .convert = RST_SELECT_KERNELS(rst_convert, isa),
                    .mip = RST_SELECT_KERNELS(rst_mip, isa),
                    .region = region,
                    .from = from,
                    .downsample = downsample,
                    .rows = (size_t)region.height * region.layer_count,
                    .band_rows = BAND_TEXELS / region.width,
                    .least_alphas = {255, 255, 255, 255, 255, 255}};
    if (from || texture->texel == TEXEL_BYTES) {
        if (job.rows <= job.band_rows) {
            fill_band(&job, 0, 0);
        } else {
            rst_parallel_for(texture->ctx, (job.rows + job.band_rows - 1) / job.band_rows,
                             fill_band, &job);
        }
    }
    if (texture->texel == TEXEL_BYTES) {
        note_least_alphas(texture, &job);
    }
    rst_texture_fill_borders(texture, region);
}

/* Texel i of the next level covers those from 2i on. */
static void shrink_span(int32_t size, int32_t *first, int32_t *count)
{
    const int32_t last = RST_MIN((*first + *count - 1) / 2, RST_MAX(size / 2, 1) - 1);
    *first = RST_MAX(*first + 2 - mip_tap_count(size), 0) / 2;
    *count = last - *first + 1;
}

static void derive_levels(rst_texture *texture, rst_texture_region region)
{
    while (region.level + 1 < texture->level_count) {
        const pixel_source larger = rst_texture_as_source(texture, region.level++);
        shrink_span(larger.width, &region.x, &region.width);
        shrink_span(larger.height, &region.y, &region.height);
        if (texture->type == RST_TEXTURE_3D) {
            shrink_span(larger.layers, &region.layer, &region.layer_count);
        }
        fill_region(texture, region, &larger, true);
    }
}

static void finish_change(rst_texture *texture)
{
    texture->revision++;
    texture->least_alpha = 255;
    for (int level = 0; level < texture->level_count; level++) {
        for (int face = 0; face < texture_faces(texture); face++) {
            texture->least_alpha =
                RST_MIN(texture->least_alpha, texture->least_alphas[level][face]);
        }
    }
}

static void fill_and_derive(rst_texture *texture, rst_texture_region region,
                            const pixel_source *from, bool downsample)
{
    RST_FLOAT_SCOPE;
    fill_region(texture, region, from, downsample);
    if (!texture->manual_mipmaps) {
        derive_levels(texture, region);
    }
    finish_change(texture);
}

void rst_texture_write(rst_texture *texture, rst_texture_region region, const pixel_source *from)
{
    fill_and_derive(texture, region, from, false);
}

void rst_texture_downsample(rst_texture *texture, const pixel_source *from)
{
    fill_and_derive(texture, whole_level(texture, 0), from, true);
}

void rst_texture_changed(rst_texture *texture, rst_texture_region region)
{
    if (region.width > 0 && region.height > 0 && region.layer_count > 0) {
        fill_and_derive(texture, region, NULL, false);
    }
}

static rst_result check_level(const rst_texture *texture, int level)
{
    RST_REQUIRE(NULL, texture, "texture is NULL");
    RST_REQUIRE(texture->ctx, level >= 0 && level < texture->level_count,
                "the texture has no level %d; its last is %d", level, texture->level_count - 1);
    return RST_OK;
}

static bool complete_span(int32_t size, int32_t first, int32_t *count)
{
    if (first < 0 || first >= size || *count < 0 || *count > size - first) {
        return false;
    }
    *count = *count ? *count : size - first;
    return true;
}

/* Checks what an update or a read was given, and fills in the defaults. */
static rst_result complete_transfer(const rst_texture *texture, rst_texture_region *region,
                                    rst_pixel_layout *layout, const void *pixels)
{
    RST_TRY(check_level(texture, region->level));
    const rst_texture_region all = whole_level(texture, region->level);
    RST_REQUIRE(texture->ctx,
                complete_span(all.width, region->x, &region->width) &&
                    complete_span(all.height, region->y, &region->height) &&
                    complete_span(all.layer_count, region->layer, &region->layer_count),
                "the region reaches outside level %d, which is %d by %d by %d texels", all.level,
                all.width, all.height, all.layer_count);
    RST_REQUIRE(texture->ctx, pixels, "the pixels are NULL");
    return rst_pixel_layout_complete(texture->ctx, layout, region->width, region->height);
}

rst_result rst_texture_update(rst_texture *texture, const rst_texture_region *region,
                              const rst_pixel_layout *layout, const void *pixels)
{
    rst_texture_region box = region ? *region : (rst_texture_region){0};
    pixel_source from = {pixels, layout ? *layout : (rst_pixel_layout){0}};
    RST_TRY(complete_transfer(texture, &box, &from.layout, pixels));
    rst_texture_expand(texture);
    rst_texture_write(texture, box, &from);
    return RST_OK;
}

static void read_region(const rst_texture *texture, rst_texture_region box, rst_pixel_layout to,
                        void *pixels)
{
    const rst_convert_kernels *kernels =
        RST_SELECT_KERNELS(rst_convert, rst_context_isa(texture->ctx));
    const pixel_source from = rst_texture_as_source(texture, box.level);
    for (int32_t layer = 0; layer < box.layer_count; layer++) {
        for (int32_t y = 0; y < box.height; y++) {
            kernels->convert_row(&from, (texel_place){box.x, box.y + y, box.layer + layer},
                                 box.width, to.format,
                                 (char *)pixels + layer * to.layer_bytes + y * to.row_bytes);
        }
    }
}

rst_result rst_texture_read(const rst_texture *texture, const rst_texture_region *region,
                            const rst_pixel_layout *layout, void *pixels)
{
    RST_FLOAT_SCOPE;
    rst_texture_region box = region ? *region : (rst_texture_region){0};
    rst_pixel_layout to = layout ? *layout : (rst_pixel_layout){0};
    RST_TRY(complete_transfer(texture, &box, &to, pixels));
    RST_REQUIRE(texture->ctx, to.format <= RST_FORMAT_BGRA8 || rst_format_info(to.format).floats,
                "a texture can be read as RGBA8, BGRA8 or a float format, not as format %d",
                (int)to.format);
    if (texture->compressed) {
        rst_texture *expanded = NULL;
        RST_TRY(rst_texture_clone(texture, &expanded));
        read_region(expanded, box, to, pixels);
        rst_texture_destroy(expanded);
    } else {
        read_region(texture, box, to, pixels);
    }
    return RST_OK;
}

rst_result rst_texture_generate_mipmaps(rst_texture *texture, int level)
{
    RST_FLOAT_SCOPE;
    RST_TRY(check_level(texture, level));
    derive_levels(texture, whole_level(texture, level));
    finish_change(texture);
    return RST_OK;
}
