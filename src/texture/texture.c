/* Making textures, and their layout in memory. */
#include "base/float_mode.h"
#include "texture/pixels.h"

enum {
    /* The mip filter loads whole vectors, which may reach this far past the last level. */
    PADDING_WORDS = 64
};

static size_t layer_words(const rst_texture *texture, int level)
{
    return (size_t)texture->pitch[level] * (texture->height[level] + 2) *
           texel_words(texture->texel);
}

texture_image rst_texture_layer(const rst_texture *texture, int level, int32_t layer)
{
    const size_t words = texel_words(texture->texel);
    const size_t first = ((size_t)texture->offset[level] + texture->pitch[level] + 1) * words;
    return (texture_image){texture->texels + first + layer * layer_words(texture, level),
                           texture->width[level], texture->height[level],
                           texture->pitch[level] * words};
}

pixel_source rst_texture_as_source(const rst_texture *texture, int level)
{
    const texture_image image = rst_texture_layer(texture, level, 0);
    return (pixel_source){
        .pixels = image.texels,
        .layout = {texture->format, (ptrdiff_t)(image.pitch * sizeof(uint32_t)),
                   (ptrdiff_t)(layer_words(texture, level) * sizeof(uint32_t))},
        .width = image.width,
        .height = image.height,
        .layers = texture->layers[level],
        .alpha_cutoff = level == 0 ? texture->alpha_cutoff : 0,
        .is_level = true,
    };
}

typedef struct texture_size {
    int32_t width, height, layers;
} texture_size;

static texture_size halved(texture_size size, rst_texture_type type)
{
    return (texture_size){RST_MAX(size.width / 2, 1), RST_MAX(size.height / 2, 1),
                          type == RST_TEXTURE_3D ? RST_MAX(size.layers / 2, 1) : size.layers};
}

static int32_t longest_side(texture_size size, rst_texture_type type)
{
    return RST_MAX(RST_MAX(size.width, size.height), type == RST_TEXTURE_3D ? size.layers : 1);
}

/* Fills in the tables. False if the texels are too many for their offsets. */
static bool lay_out_levels(rst_texture *texture, texture_size size, int max_levels)
{
    int64_t total = 0;
    int32_t offset = 0;
    bool more = true;
    for (int level = 0; level < TEXTURE_LEVELS && total <= INT32_MAX; level++) {
        if (more) {
            size = level ? halved(size, texture->type) : size;
            offset = (int32_t)total;
            total += (int64_t)(size.width + 2) * (size.height + 2) * size.layers;
            texture->level_count = level + 1;
            more = texture->level_count != max_levels && longest_side(size, texture->type) > 1;
        }
        texture->offset[level] = offset;
        texture->pitch[level] = size.width + 2;
        texture->width[level] = size.width;
        texture->height[level] = size.height;
        texture->layers[level] = size.layers;
        texture->x_scale[level] = (int32_t)rst_float_bits((float)(size.width << TEXTURE_X_BITS));
        texture->y_scale[level] = (int32_t)rst_float_bits((float)(size.height << TEXTURE_Y_BITS));
    }
    const uint64_t words = (uint64_t)total * texel_words(texture->texel) + PADDING_WORDS;
    texture->word_count = (size_t)words;
    return total <= INT32_MAX && words < PTRDIFF_MAX / sizeof(uint32_t) - sizeof *texture;
}

static rst_result allocate_like(const rst_texture *like, rst_texture **out)
{
    *out = rst_alloc(like->ctx, 1, sizeof *like + like->word_count * sizeof(uint32_t));
    if (!*out) {
        return rst_out_of_memory(like->ctx);
    }
    **out = *like;
    (*out)->texels = (uint32_t *)(*out + 1);
    return RST_OK;
}

/* Zeroes the levels from `first` on, and the padding. */
static void clear_levels(rst_texture *texture, int first)
{
    const size_t start = first < texture->level_count
                             ? texture->offset[first] * texel_words(texture->texel)
                             : texture->word_count - PADDING_WORDS;
    memset(texture->texels + start, 0, (texture->word_count - start) * sizeof(uint32_t));
}

/* All but the sizes. */
static rst_texture describe_texture(rst_context *ctx, const rst_texture_desc *desc)
{
    static const rst_format stored[] = {[TEXEL_BYTES] = RST_FORMAT_BGRA8,
                                        [TEXEL_FLOAT] = RST_FORMAT_R32F,
                                        [TEXEL_HALF2] = RST_FORMAT_RG16F,
                                        [TEXEL_HALF4] = RST_FORMAT_RGBA16F};
    const texel_type texel = rst_format_info(desc->format).texel;
    rst_texture texture = {
        .type = desc->type,
        .texel = texel,
        .format = desc->format == RST_FORMAT_DEPTH ? RST_FORMAT_DEPTH : stored[texel],
        .srgb = desc->srgb,
        .manual_mipmaps = desc->manual_mipmaps,
        .alpha_weighted = texel == TEXEL_BYTES &&
                          (desc->alpha == RST_TEXTURE_ALPHA_OPACITY || desc->alpha_cutoff > 0 ||
                           (desc->alpha == RST_TEXTURE_ALPHA_DEFAULT && desc->srgb)),
        .ctx = ctx,
    };
    if (desc->alpha_cutoff > 0) {
        /* The slack lets 51 pass a cutoff of 0.2f, which is a little more than 51 / 255. */
        const float slack = 0x1p-10f;
        texture.alpha_cutoff = RST_MAX(desc->alpha_cutoff * 255 - slack, slack);
    }
    if (texel == TEXEL_FLOAT || texel == TEXEL_HALF2) {
        memset(texture.least_alphas, 255, sizeof texture.least_alphas);
        texture.least_alpha = 255;
    }
    return texture;
}

/* The next step towards max_size. A texture that is still too large lives only until the next is
 * made, and gets one level. */
static rst_result make_texture(rst_context *ctx, const rst_texture_desc *desc,
                               const pixel_source *from, rst_texture **out, bool *done)
{
    const int32_t limit = desc->max_size ? desc->max_size : RST_MAX_SIZE;
    texture_size size = {from->width, from->height, from->layers};
    const bool halve = longest_side(size, desc->type) > limit;
    size = halve ? halved(size, desc->type) : size;
    *done = longest_side(size, desc->type) <= limit;
    const bool one_level =
        !*done || desc->no_mipmaps || (desc->format == RST_FORMAT_DEPTH && !desc->manual_mipmaps);

    rst_texture layout = describe_texture(ctx, desc);
    layout.alpha_cutoff = halve ? 0 : layout.alpha_cutoff; /* level 0 is coverage already */
    if (!lay_out_levels(&layout, size, one_level ? 1 : desc->max_levels)) {
        return rst_fail(ctx, RST_ERR_LIMIT, "a texture of %d by %d by %d texels is too large",
                        size.width, size.height, size.layers);
    }
    RST_TRY(allocate_like(&layout, out));
    clear_levels(*out, !from->pixels ? 0 : desc->manual_mipmaps ? 1 : TEXTURE_LEVELS);
    if (from->pixels && halve) {
        rst_texture_downsample(*out, from);
    } else if (from->pixels) {
        rst_texture_write(*out, whole_level(*out, 0), from);
    }
    return RST_OK;
}

static rst_result check_shape(rst_context *ctx, const rst_texture_desc *desc)
{
    RST_REQUIRE(ctx, rst_size_is_valid(desc->width, desc->height),
                "a texture is %d by %d texels; each side must be from 1 to %d", desc->width,
                desc->height, RST_MAX_SIZE);
    RST_REQUIRE(ctx, (unsigned)desc->type <= RST_TEXTURE_1D, "%d is not a texture type",
                (int)desc->type);
    RST_REQUIRE(ctx, desc->type != RST_TEXTURE_CUBE || desc->width == desc->height,
                "a cube map's faces are %d by %d texels; they must be square", desc->width,
                desc->height);
    RST_REQUIRE(ctx, desc->type != RST_TEXTURE_1D || desc->height == 1,
                "a 1D texture's height is %d; it must be 1", desc->height);
    RST_REQUIRE(ctx,
                desc->type == RST_TEXTURE_3D ? rst_size_is_valid(desc->depth, 1)
                                             : desc->depth == 0 || desc->depth == 1,
                "a texture's depth is %d; only a 3D texture has one, from 1 to %d", desc->depth,
                RST_MAX_SIZE);
    RST_REQUIRE(ctx, desc->max_size >= 0 && desc->max_levels >= 0,
                "a texture's max_size or max_levels is negative");
    RST_REQUIRE(ctx, desc->row_bytes <= PTRDIFF_MAX, "a texture's row_bytes is too large");
    return RST_OK;
}

static rst_result check_filtering(rst_context *ctx, const rst_texture_desc *desc)
{
    const bool has_bytes = rst_format_info(desc->format).texel == TEXEL_BYTES;
    RST_REQUIRE(ctx, has_bytes || !desc->srgb, "a float texture cannot be sRGB");
    RST_REQUIRE(ctx, (unsigned)desc->alpha <= RST_TEXTURE_ALPHA_DATA,
                "%d is not an rst_texture_alpha", (int)desc->alpha);
    RST_REQUIRE(ctx, desc->alpha_cutoff >= 0 && desc->alpha_cutoff <= 1,
                "a texture's alpha_cutoff must be from 0 to 1");
    RST_REQUIRE(ctx,
                desc->alpha_cutoff == 0 || (has_bytes && desc->type == RST_TEXTURE_2D &&
                                            desc->alpha != RST_TEXTURE_ALPHA_DATA),
                "an alpha_cutoff needs a four-byte 2D texture whose alpha is opacity");
    return RST_OK;
}

rst_result rst_texture_create(rst_context *ctx, const rst_texture_desc *desc, rst_texture **out)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, out, "rst_texture_create needs a place for the texture");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && desc, "a texture needs a context and a description");
    RST_TRY(check_shape(ctx, desc));
    pixel_source from = {
        .pixels = desc->pixels,
        .layout = {desc->format, (ptrdiff_t)desc->row_bytes, .palette = desc->palette},
        .width = desc->width,
        .height = desc->height,
        .layers = desc->type == RST_TEXTURE_CUBE ? CUBE_FACES : RST_MAX(desc->depth, 1),
    };
    RST_TRY(rst_pixel_layout_complete(ctx, &from.layout, from.width, from.height));
    RST_TRY(check_filtering(ctx, desc));
    from.alpha_cutoff = describe_texture(ctx, desc).alpha_cutoff;
    for (bool done = false; !done;) {
        rst_texture *larger = *out;
        *out = NULL;
        const rst_result result = make_texture(ctx, desc, &from, out, &done);
        rst_texture_destroy(larger);
        RST_TRY(result);
        from = rst_texture_as_source(*out, 0);
    }
    return RST_OK;
}

rst_result rst_texture_allocate(rst_context *ctx, const rst_texture_desc *desc, rst_texture **out)
{
    rst_texture layout = describe_texture(ctx, desc);
    if (!lay_out_levels(&layout, (texture_size){desc->width, desc->height, 1}, desc->max_levels)) {
        return rst_out_of_memory(ctx);
    }
    RST_TRY(allocate_like(&layout, out));
    clear_levels(*out, layout.level_count);
    return RST_OK;
}

void rst_texture_convert_in_place(rst_texture *texture)
{
    pixel_source from = rst_texture_as_source(texture, 0);
    from.layout.format = RST_FORMAT_RGBA8;
    rst_texture_write(texture, whole_level(texture, 0), &from);
}

static void expand_texels(const rst_texture *texture, uint32_t *to)
{
    RST_FLOAT_SCOPE;
    const int32_t pitch = texture->pitch[0];
    for (int32_t y = 0; y < texture->height[0] + 2; y += 2) {
        for (int32_t x = 0; x < pitch; x += 2) {
            const int32_t offset = RST_MIN(y, texture->height[0]) * pitch + RST_MIN(x, pitch - 2);
            float quad[4];
            texture->compressed->fetch_quads(texture, &offset, 1, &quad);
            memcpy(to + offset, quad, 2 * sizeof *quad);
            memcpy(to + offset + pitch, quad + 2, 2 * sizeof *quad);
        }
    }
}

void rst_texture_expand(rst_texture *texture)
{
    if (texture->compressed) {
        expand_texels(texture, texture->texels);
        rst_free(texture->ctx, texture->compressed);
        texture->compressed = NULL;
    }
}

rst_result rst_texture_clone(const rst_texture *texture, rst_texture **out)
{
    RST_REQUIRE(texture ? texture->ctx : NULL, out, "rst_texture_clone needs a place for the copy");
    *out = NULL;
    RST_REQUIRE(NULL, texture, "texture is NULL");
    RST_TRY(allocate_like(texture, out));
    memcpy((*out)->texels, texture->texels, texture->word_count * sizeof(uint32_t));
    (*out)->compressed = NULL;
    if (texture->compressed) {
        expand_texels(texture, (*out)->texels);
    }
    return RST_OK;
}

void rst_texture_destroy(rst_texture *texture)
{
    if (texture) {
        rst_free(texture->ctx, texture->compressed);
        rst_free(texture->ctx, texture);
    }
}

bool rst_texture_get_level(const rst_texture *texture, int level, rst_texture_level *out)
{
    if (!texture || !out || level < 0 || level >= texture->level_count) {
        return false;
    }
    *out = (rst_texture_level){
        texture->width[level], texture->height[level],
        texture->texel == TEXEL_BYTES ? rst_texture_layer(texture, level, 0).texels : NULL,
        (size_t)texture->pitch[level], texture->layers[level]};
    return true;
}
