/* Makes an environment's textures from its picture. */
#include "scene/environment.h"

#include "base/float_mode.h"

#define HALF_RANGE 32768.0 /* the brightest texel is scaled to between half of this and this */

enum {
    WIDTH = RST_ENVIRONMENT_WIDTH,
    ATLAS_WIDTH = WIDTH + 2,
    SKY_BAND_ROWS = 32,
    PYRAMID_FLOATS = 2 * WIDTH * WIDTH /* 3 channels, half as many rows, and a third for halvings */
};

_Static_assert(3 * RST_MAX_SIZE * SKY_BAND_ROWS <= PYRAMID_FLOATS, "a band of the sky must fit");

typedef struct resampling {
    const rst_environment_desc *from;
    const rst_sphere_image *to;
    float scale;
    float *rows; /* one of the source's for each worker */
} resampling;

/* The source's texels under a tent filter that is as wide as the larger of the two texels. */
typedef struct tent {
    int32_t first, last;
    float middle, slope;
} tent;

static tent place_tent(int32_t i, int32_t count, int32_t source_count)
{
    const float step = (float)source_count / (float)count, radius = RST_MAX(step, 1);
    const float middle = ((float)i + 0.5f) * step - 0.5f;
    return (tent){(int32_t)(middle - radius + 65536) - 65535,
                  65535 - (int32_t)(65536 - middle - radius), middle, 1 / radius};
}

static float tent_weight(const tent *t, int32_t i)
{
    return RST_MAX(1 - fabsf((float)i - t->middle) * t->slope, 0);
}

static void resample_row(void *argument, size_t y, int worker)
{
    const resampling *job = argument;
    const int32_t width = job->from->width, height = job->from->height;
    float *row = job->rows + (size_t)worker * 3 * width;
    memset(row, 0, 3 * (size_t)width * sizeof *row);
    const tent down = place_tent((int32_t)y, WIDTH / 2, height);
    float row_weight = 0;
    for (int32_t k = down.first; k <= down.last; k++) {
        const float *source = job->from->pixels + 3 * (size_t)width * RST_CLAMP(k, 0, height - 1);
        const float weight = tent_weight(&down, k), factor = weight * job->scale;
        for (int32_t i = 0; i < 3 * width; i++) {
            row[i] += source[i] * factor;
        }
        row_weight += weight;
    }
    float *red = rst_sphere_row(job->to, 0, (int32_t)y);
    float *green = rst_sphere_row(job->to, 1, (int32_t)y);
    float *blue = rst_sphere_row(job->to, 2, (int32_t)y);
    for (int32_t x = 0; x < WIDTH; x++) {
        const tent across = width == WIDTH ? (tent){x, x, (float)x} : place_tent(x, WIDTH, width);
        float sum[3] = {0, 0, 0}, total = 0;
        for (int32_t k = across.first; k <= across.last; k++) {
            const float *texel = row + 3 * (k < 0 ? k + width : k >= width ? k - width : k);
            const float weight = tent_weight(&across, k);
            for (int channel = 0; channel < 3; channel++) {
                sum[channel] += texel[channel] * weight;
            }
            total += weight;
        }
        const float inverse = 1 / (total * row_weight);
        red[x] = sum[0] * inverse;
        green[x] = sum[1] * inverse;
        blue[x] = sum[2] * inverse;
    }
}

/* Rows count by their solid angles. */
static void halve(const rst_sphere_image *from, const rst_sphere_image *to)
{
    for (int32_t y = 0; y < to->width / 2; y++) {
        const double upper = rst_sphere_solid_angle(from->width, 2 * y);
        const double lower = rst_sphere_solid_angle(from->width, 2 * y + 1);
        const float weight = (float)(0.5 * upper / (upper + lower));
        for (int channel = 0; channel < 3; channel++) {
            const float *a = rst_sphere_row(from, channel, 2 * y), *b = a + from->width;
            float *out = rst_sphere_row(to, channel, y);
            for (int32_t x = 0; x < to->width; x++) {
                out[x] = (a[2 * x] + a[2 * x + 1]) * weight +
                         (b[2 * x] + b[2 * x + 1]) * (0.5f - weight);
            }
        }
    }
}

static rst_vec3 mean_radiance(const rst_sphere_image *image, double scale)
{
    double sums[3] = {0, 0, 0};
    for (int32_t y = 0; y < image->width / 2; y++) {
        const double weight = rst_sphere_solid_angle(image->width, y) * scale / (4 * RST_PI);
        for (int32_t i = 0; i < 3 * image->width; i++) {
            sums[i % 3] += rst_sphere_row(image, i % 3, y)[i / 3] * weight;
        }
    }
    return dvec3_round((dvec3){sums[0], sums[1], sums[2]});
}

static double level_roughness(int level)
{
    return (double)level / (RST_ENVIRONMENT_LEVELS - 1);
}

/* Places the levels on shelves, and returns the atlas's height. */
static int32_t lay_out_atlas(rst_environment *environment)
{
    int32_t left = 0, top = 0, bottom = 0;
    for (int level = 0; level < RST_ENVIRONMENT_LEVELS; level++) {
        const int32_t width = level ? WIDTH >> rst_prefilter_level(level_roughness(level)) : WIDTH;
        if (left + width + 2 > ATLAS_WIDTH) {
            left = 0;
            top = bottom;
        }
        environment->lefts[level] = left + 1;
        environment->tops[level] = top + 1;
        environment->widths[level] = width;
        left += width + 2;
        bottom = RST_MAX(bottom, top + width / 2 + 2);
    }
    return bottom;
}

/* The border wraps around at the sides. Beyond a pole lie the texels of the opposite side. */
static rst_result store_level(const rst_environment *environment, int level,
                              const rst_sphere_image *image)
{
    const int32_t width = image->width, height = width / 2;
    for (int32_t y = -1; y <= height; y++) {
        float texels[ATLAS_WIDTH][3];
        const int32_t shift = y < 0 || y == height ? height - 1 : width - 1;
        for (int channel = 0; channel < 3; channel++) {
            const float *row = rst_sphere_row(image, channel, RST_CLAMP(y, 0, height - 1));
            for (int32_t x = 0; x < width + 2; x++) {
                texels[x][channel] = row[(x + shift) & (width - 1)];
            }
        }
        const rst_texture_region region = {environment->lefts[level] - 1,
                                           environment->tops[level] + y, width + 2, 1};
        RST_TRY(rst_texture_update(environment->atlas, &region,
                                   &(rst_pixel_layout){RST_FORMAT_RGB32F}, texels));
    }
    return RST_OK;
}

static rst_result make_atlas(rst_environment *environment, const rst_environment_desc *desc,
                             float *memory)
{
    rst_context *ctx = environment->ctx;
    rst_sphere_image pyramid[RST_PYRAMID_LEVELS];
    for (int level = 0; level < RST_PYRAMID_LEVELS; level++) {
        pyramid[level] = (rst_sphere_image){WIDTH >> level, memory};
        memory = rst_sphere_row(&pyramid[level], 3, 0);
    }
    resampling job = {desc, pyramid, 1 / environment->scale, pyramid[0].values + PYRAMID_FLOATS};
    rst_parallel_for(ctx, WIDTH / 2, resample_row, &job);
    environment->sun = rst_extract_sun(pyramid);
    environment->sun.illuminance =
        dvec3_round(dvec3_scale(dvec3_from(environment->sun.illuminance), environment->scale));
    for (int level = 1; level < RST_PYRAMID_LEVELS; level++) {
        halve(&pyramid[level - 1], &pyramid[level]);
    }
    environment->mean = mean_radiance(&pyramid[RST_PYRAMID_LEVELS - 1], environment->scale);

    const rst_texture_desc atlas = {ATLAS_WIDTH, lay_out_atlas(environment),
                                    .format = RST_FORMAT_RGB32F, .no_mipmaps = true};
    environment->atlas_width = (float)atlas.width;
    environment->atlas_height = (float)atlas.height;
    RST_TRY(rst_texture_create(ctx, &atlas, &environment->atlas));
    RST_TRY(store_level(environment, 0, pyramid));

    /* Level 0 is not read again, so its memory holds the results. */
    rst_sphere_image results[RST_PYRAMID_LEVELS] = {{0}};
    for (int level = 1; level < RST_PYRAMID_LEVELS; level++) {
        results[level] = (rst_sphere_image){
            WIDTH >> level, pyramid[0].values + (pyramid[level].values - pyramid[1].values)};
    }
    for (int level = 1; level < RST_ENVIRONMENT_LEVELS; level++) {
        const int result = rst_prefilter(ctx, pyramid, level_roughness(level), results);
        RST_TRY(store_level(environment, level, &results[result]));
    }
    return RST_OK;
}

/* `band` has room for PYRAMID_FLOATS. */
static rst_result make_sky(rst_environment *environment, const rst_environment_desc *desc,
                           float *band)
{
    const rst_texture_desc sky = {desc->width, desc->height, .format = RST_FORMAT_RGB32F};
    RST_TRY(rst_texture_create(environment->ctx, &sky, &environment->sky));
    const size_t row_floats = 3 * (size_t)desc->width;
    const float factor = 1 / environment->scale;
    for (int32_t y = 0; y < desc->height; y += SKY_BAND_ROWS) {
        const int32_t rows = RST_MIN(desc->height - y, SKY_BAND_ROWS);
        for (size_t i = 0; i < rows * row_floats; i++) {
            band[i] = desc->pixels[y * row_floats + i] * factor;
        }
        RST_TRY(rst_texture_update(environment->sky, &(rst_texture_region){.y = y, .height = rows},
                                   &(rst_pixel_layout){RST_FORMAT_RGB32F}, band));
    }
    return RST_OK;
}

/* The bits of floats from 0 up order as integers do, and those of all others are greater. */
static uint32_t greatest_bits(const float *values, size_t count)
{
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = rst_float_bits(values[i] + 0.0f);
        greatest = RST_MAX(greatest, bits);
    }
    return greatest;
}

rst_result rst_environment_create(rst_context *ctx, const rst_environment_desc *desc,
                                  rst_environment **out)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && desc && desc->pixels, "an environment needs a context and pixels");
    RST_REQUIRE(ctx, rst_size_is_valid(desc->width, desc->height),
                "the environment is %dx%d, but each side must be from 1 to %d", (int)desc->width,
                (int)desc->height, RST_MAX_SIZE);
    const uint32_t greatest = greatest_bits(desc->pixels, 3 * (size_t)desc->width * desc->height);
    RST_REQUIRE(ctx, greatest < rst_float_bits(INFINITY),
                "the environment has a value that is negative or not finite");
    const float power_of_two = rst_bits_float(greatest & rst_float_bits(INFINITY));

    const size_t rows = 3 * (size_t)desc->width * rst_context_threads(ctx);
    rst_environment *environment = rst_alloc_zeroed(ctx, 1, sizeof *environment);
    float *memory = rst_alloc(ctx, PYRAMID_FLOATS + rows, sizeof *memory);
    if (!environment || !memory) {
        rst_free(ctx, environment);
        rst_free(ctx, memory);
        return rst_out_of_memory(ctx);
    }
    environment->ctx = ctx;
    environment->scale = RST_MAX(power_of_two, 0x1p-60f) * (float)(2 / HALF_RANGE);
    rst_result result = make_sky(environment, desc, memory);
    result = result == RST_OK ? make_atlas(environment, desc, memory) : result;
    rst_free(ctx, memory);
    if (result != RST_OK) {
        rst_environment_destroy(environment);
        return result;
    }
    *out = environment;
    return RST_OK;
}

void rst_environment_destroy(rst_environment *environment)
{
    if (environment) {
        rst_texture_destroy(environment->sky);
        rst_texture_destroy(environment->atlas);
        rst_free(environment->ctx, environment);
    }
}
