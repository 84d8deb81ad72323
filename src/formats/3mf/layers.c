/* Blends the layers of multi-properties, by chapter 5 of the 3MF Materials Extension. Layers with
 * textures are baked into an image when somebody decodes it. */
#include "base/float_mode.h"
#include "formats/3mf/surfaces.h"
#include "formats/read/textures.h"

#include <rastrum/math.h>

#include <math.h>

enum {
    ATLAS_SIDE = 4096, /* cells shrink to fit it, down to the least */
    MIN_CELL_SIDE = 4,
    MARGIN_SHARE = 8, /* of a cell's side, on each side, so that mip levels do not mix cells */
};

/* A copy of a layer that outlives the load. */
typedef struct baked_layer {
    const rst_model_image *image;
    rst_model_sampler sampler;
    bool clear_outside[2];
} baked_layer;

/* A grid of cells, each of which shows one triangle with its first corner at the top left, and its
 * others at the top right and bottom left. A composite is one cell without a margin. */
struct mf_atlas {
    size_t columns, cell_width, cell_height, margin, count;
    size_t layer_count;
    bool on_material;
    bool multiplies[MF_MAX_LAYERS];
    baked_layer layers[MF_MAX_LAYERS];
    rst_vec4 *corners; /* three for each layer of each cell */
};

static rst_vec4 over(rst_vec4 top, rst_vec4 below)
{
    float rest = 1 - top.w;
    return (rst_vec4){top.x * top.w + below.x * rest, top.y * top.w + below.y * rest,
                      top.z * top.w + below.z * rest, top.w + below.w * rest};
}

/* A material takes no part in the blending: the other layers' result is laid over it. */
rst_vec4 rst_3mf_blend(const mf_stack *stack, const rst_vec4 colors[MF_MAX_LAYERS])
{
    bool on_material = stack->on_material && !stack->lowest && stack->count > 1;
    size_t first = on_material ? 1 : stack->lowest;
    rst_vec4 sum = colors[first];
    sum.w = on_material ? sum.w : 1;
    for (size_t i = first + 1; i < stack->count; i++) {
        const rst_vec4 c = colors[i];
        sum = stack->multiplies[i] ? (rst_vec4){sum.x * c.x, sum.y * c.y, sum.z * c.z, sum.w * c.w}
                                   : over(c, sum);
    }
    sum = on_material ? over(sum, colors[0]) : sum;
    sum.w = 1;
    return sum;
}

static size_t wrap(int64_t texel, int32_t size, rst_model_wrap mode)
{
    if (mode == RST_MODEL_CLAMP || (texel >= 0 && texel < size)) {
        return (size_t)RST_CLAMP(texel, 0, size - 1);
    }
    int64_t period = mode == RST_MODEL_MIRROR ? 2 * (int64_t)size : size;
    int64_t place = (texel % period + period) % period;
    return (size_t)(place < size ? place : period - 1 - place);
}

static rst_vec4 sample(const baked_layer *layer, const uint8_t *pixels, rst_vec4 uv)
{
    const rst_model_image *image = layer->image;
    const float *linear = rst_srgb_table();
    float x = fabsf(uv.x) < 1e6f ? uv.x * (float)image->width - 0.5f : 0;
    float y = fabsf(uv.y) < 1e6f ? uv.y * (float)image->height - 0.5f : 0;
    float rounding = layer->sampler.magnify_nearest ? 0.5f : 1 / 256.0f; /* a near hit is a hit */
    float left = floorf(x + rounding), top = floorf(y + rounding);
    float right_weight = x - left > rounding ? x - left : 0,
          lower_weight = y - top > rounding ? y - top : 0;
    rst_vec4 sum = {0};
    for (int i = 0; i < 4; i++) {
        float weight =
            (i & 1 ? right_weight : 1 - right_weight) * (i & 2 ? lower_weight : 1 - lower_weight);
        if (weight > 0) {
            size_t row = wrap((int64_t)top + i / 2, image->height, layer->sampler.wrap_v);
            const uint8_t *p =
                pixels + 4 * (row * (size_t)image->width +
                              wrap((int64_t)left + i % 2, image->width, layer->sampler.wrap_u));
            sum = (rst_vec4){sum.x + linear[p[0]] * weight, sum.y + linear[p[1]] * weight,
                             sum.z + linear[p[2]] * weight, sum.w + (float)p[3] / 255 * weight};
        }
    }
    bool outside = (layer->clear_outside[0] && (uv.x < 0 || uv.x > 1)) ||
                   (layer->clear_outside[1] && (uv.y < 0 || uv.y > 1));
    sum.w = outside ? 0 : sum.w;
    return sum;
}

static rst_vec4 interpolate(const rst_vec4 c[3], float s, float t)
{
    return (rst_vec4){c[0].x + (c[1].x - c[0].x) * s + (c[2].x - c[0].x) * t,
                      c[0].y + (c[1].y - c[0].y) * s + (c[2].y - c[0].y) * t,
                      c[0].z + (c[1].z - c[0].z) * s + (c[2].z - c[0].z) * t,
                      c[0].w + (c[1].w - c[0].w) * s + (c[2].w - c[0].w) * t};
}

static void bake_cell(const mf_atlas *atlas, size_t cell, uint8_t *const textures[MF_MAX_LAYERS],
                      const rst_srgb_encoder *encoder, uint8_t *pixels, size_t row_bytes)
{
    const mf_stack stack = {atlas->layer_count, 0, atlas->on_material, atlas->multiplies};
    const float margin = (float)atlas->margin;
    const rst_vec4 *corners =
        atlas->corners + RST_MIN(cell, atlas->count - 1) * atlas->layer_count * 3;
    pixels += cell / atlas->columns * atlas->cell_height * row_bytes +
              cell % atlas->columns * atlas->cell_width * 4;
    for (size_t y = 0; y < atlas->cell_height; y++) {
        for (size_t x = 0; x < atlas->cell_width; x++) {
            float s = ((float)x + 0.5f - margin) / ((float)atlas->cell_width - 2 * margin);
            float t = ((float)y + 0.5f - margin) / ((float)atlas->cell_height - 2 * margin);
            if (atlas->margin) { /* around a triangle, its edges go on */
                s = RST_MAX(s, 0);
                t = RST_MAX(t, 0);
                const float sum = RST_MAX(s + t, 1);
                s /= sum;
                t /= sum;
            }
            rst_vec4 colors[MF_MAX_LAYERS] = {{0}};
            for (size_t i = 0; i < atlas->layer_count; i++) {
                colors[i] = interpolate(corners + 3 * i, s, t);
                colors[i] =
                    textures[i] ? sample(&atlas->layers[i], textures[i], colors[i]) : colors[i];
            }
            const rst_vec4 c = rst_3mf_blend(&stack, colors);
            const uint8_t pixel[4] = {rst_encode_srgb(encoder, c.x), rst_encode_srgb(encoder, c.y),
                                      rst_encode_srgb(encoder, c.z), 255};
            memcpy(pixels + y * row_bytes + 4 * x, pixel, sizeof pixel);
        }
    }
}

static rst_result bake(const rst_context *ctx, const rst_model_image *image, uint8_t *pixels,
                       size_t row_bytes)
{
    RST_FLOAT_SCOPE;
    if (!ctx || !image || !pixels || row_bytes < (size_t)image->width * 4) {
        return RST_ERR_ARGUMENT;
    }
    const mf_atlas *atlas = image->source;
    uint8_t *textures[MF_MAX_LAYERS] = {0};
    rst_result result = RST_OK;
    for (size_t i = 0; i < atlas->layer_count && result == RST_OK; i++) {
        result = atlas->layers[i].image
                     ? rst_decode_packed(ctx, atlas->layers[i].image, &textures[i])
                     : RST_OK;
    }
    rst_srgb_encoder encoder;
    rst_srgb_encoder_init(&encoder);
    size_t cells = atlas->columns * ((size_t)image->height / atlas->cell_height);
    for (size_t cell = 0; cell < cells && result == RST_OK; cell++) {
        bake_cell(atlas, cell, textures, &encoder, pixels, row_bytes);
    }
    for (size_t i = 0; i < atlas->layer_count; i++) {
        rst_free(ctx, textures[i]);
    }
    return result;
}

static rst_result add_image(mf_file *mf, const mf_atlas *atlas, const rst_model_image **out)
{
    rst_reader *reader = mf->reader;
    uint64_t width = (uint64_t)atlas->columns * atlas->cell_width;
    uint64_t height = (uint64_t)((atlas->count - 1) / atlas->columns + 1) * atlas->cell_height;
    if (RST_MAX(width, height) > RST_MAX_SIZE || !mf->max_images) {
        return RST_FAIL(reader, RST_ERR_LIMIT,
                        "the textured multi-properties exceed the limit of what can be baked");
    }
    mf->max_images--;
    RST_TRY(RST_CHARGE(reader, texture_pixels, width * height));
    *out = rst_append_image(reader,
                            (rst_model_image){"multi-properties", (int32_t)width, (int32_t)height,
                                              true, .decode = bake, .source = atlas});
    return RST_OK;
}

/* Layers that are covered are blended all the same, which changes nothing. */
static rst_result set_layers(mf_file *mf, mf_atlas *atlas, const mf_stack *stack)
{
    atlas->layer_count = stack->count;
    atlas->on_material = stack->on_material;
    memcpy(atlas->multiplies, stack->multiplies, sizeof atlas->multiplies);
    for (size_t i = 0; i < stack->count; i++) {
        const mf_resource *texture = stack->layers[i].texture;
        if (texture) {
            atlas->layers[i] =
                (baked_layer){texture->map.image,
                              texture->map.sampler,
                              {texture->clear_outside[0], texture->clear_outside[1]}};
        }
    }
    size_t bytes = stack->count * sizeof stack->layers->corners;
    RST_TRY(RST_CHARGE(mf->reader, unpacked_bytes, (uint64_t)atlas->count * bytes));
    RST_NEED(mf->reader, atlas->corners = rst_keep(mf->reader, atlas->count, bytes));
    return RST_OK;
}

rst_result rst_3mf_add_composite(mf_file *mf, const mf_stack *stack, const rst_model_image **out)
{
    static const rst_vec4 whole[3] = {{0, 0}, {1, 0}, {0, 1}};
    mf_atlas *atlas = rst_keep(mf->reader, 1, sizeof *atlas);
    RST_NEED(mf->reader, atlas);
    *atlas = (mf_atlas){1, 1, 1, .count = 1};
    RST_TRY(set_layers(mf, atlas, stack));
    for (size_t i = 0; i < stack->count; i++) {
        const rst_model_image *image = atlas->layers[i].image;
        memcpy(atlas->corners + 3 * i, image ? whole : stack->layers[i].corners, sizeof whole);
        atlas->cell_width = RST_MAX(atlas->cell_width, image ? (size_t)image->width : 1);
        atlas->cell_height = RST_MAX(atlas->cell_height, image ? (size_t)image->height : 1);
    }
    return add_image(mf, atlas, out);
}

rst_result rst_3mf_add_atlas(mf_file *mf, size_t count, uint32_t size_log2, mf_atlas **atlas,
                             const rst_model_image **out)
{
    size_t columns = (size_t)ceil(sqrt((double)count));
    size_t side = (size_t)1 << size_log2;
    while (side > MIN_CELL_SIDE && side * columns > ATLAS_SIDE) {
        side /= 2;
    }
    RST_NEED(mf->reader, *atlas = rst_keep(mf->reader, 1, sizeof **atlas));
    **atlas = (mf_atlas){columns, side, side, RST_MAX(side / MARGIN_SHARE, 1), count};
    return add_image(mf, *atlas, out);
}

rst_result rst_3mf_fill_atlas(mf_file *mf, mf_atlas *atlas, size_t index, const mf_stack *stack,
                              rst_vec4 corners[3])
{
    RST_TRY(atlas->corners ? RST_OK : set_layers(mf, atlas, stack));
    for (size_t i = 0; i < stack->count; i++) {
        memcpy(atlas->corners + 3 * (index * stack->count + i), stack->layers[i].corners,
               sizeof stack->layers->corners);
    }
    const size_t rows = (atlas->count - 1) / atlas->columns + 1, row = index / atlas->columns;
    const float margin = (float)atlas->margin / (float)atlas->cell_width;
    for (int k = 0; k < 3; k++) {
        corners[k] = (rst_vec4){((float)(index % atlas->columns) + (k == 1 ? 1 - margin : margin)) /
                                    (float)atlas->columns,
                                ((float)row + (k == 2 ? 1 - margin : margin)) / (float)rows};
    }
    return RST_OK;
}
