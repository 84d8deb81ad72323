/* Finds a sun: a small disc that gives much of a picture's light. As a light of its own it can cast
 * sharp shadows, which a prefiltered picture cannot.
 *
 * Within a cone around the brightest spot, all that exceeds the sky just outside the cone is the
 * sun's. It moves from the picture to the light, so the total stays the same. */
#include "scene/environment.h"

#define CONE 0.07        /* radians: the sun and its glare */
#define SKY_RING 1.5     /* cones; the sky is measured out to here */
#define LEAST_SHARE 0.15 /* of all light; a weaker source's shadows would hardly show */

typedef struct sky_sums {
    /* Integrals over solid angle; the last is weighted by luminance. */
    dvec3 sky, excess, direction;
    double sky_solid_angle;
} sky_sums;

typedef enum sweep {
    MEASURE_SKY,
    MEASURE_SUN,
    REMOVE_SUN,
} sweep;

static dvec3 texel_direction(int32_t width, int32_t x, int32_t y)
{
    const double polar = rst_sphere_polar_angle(width, y);
    const double azimuth = rst_sphere_polar_angle(width, x) - RST_PI;
    const double sine = rst_sin(polar);
    return (dvec3){sine * rst_cos(azimuth), rst_cos(polar), sine * rst_sin(azimuth)};
}

/* Returns the integral of the luminance. */
static double find_peak(const rst_sphere_image *image, int32_t *peak_x, int32_t *peak_y)
{
    double total = 0;
    float peak = -1;
    for (int32_t y = 0; y < image->width / 2; y++) {
        const float *red = rst_sphere_row(image, 0, y), *green = rst_sphere_row(image, 1, y);
        const float *blue = rst_sphere_row(image, 2, y);
        dvec3 sum = {0, 0, 0};
        for (int32_t x = 0; x < image->width; x++) {
            sum = dvec3_add(sum, (dvec3){red[x], green[x], blue[x]});
            if (red[x] + green[x] + blue[x] > peak) {
                peak = red[x] + green[x] + blue[x];
                *peak_x = x;
                *peak_y = y;
            }
        }
        total += rst_luminance(sum) * rst_sphere_solid_angle(image->width, y);
    }
    return total;
}

static void visit_texel(float *const rgb[3], dvec3 direction, double solid_angle, sweep what,
                        sky_sums *sums)
{
    const dvec3 value = {*rgb[0], *rgb[1], *rgb[2]};
    if (what == MEASURE_SKY) {
        sums->sky = dvec3_add(sums->sky, dvec3_scale(value, solid_angle));
        sums->sky_solid_angle += solid_angle;
        return;
    }
    const dvec3 sky = dvec3_scale(sums->sky, 1 / sums->sky_solid_angle);
    const dvec3 kept = {RST_MIN(value.x, sky.x), RST_MIN(value.y, sky.y), RST_MIN(value.z, sky.z)};
    if (what == REMOVE_SUN) {
        *rgb[0] = (float)kept.x;
        *rgb[1] = (float)kept.y;
        *rgb[2] = (float)kept.z;
        return;
    }
    const dvec3 excess = dvec3_scale(dvec3_subtract(value, kept), solid_angle);
    sums->excess = dvec3_add(sums->excess, excess);
    sums->direction = dvec3_add(sums->direction, dvec3_scale(direction, rst_luminance(excess)));
}

static void sweep_around(const rst_sphere_image *image, int32_t peak_x, int32_t peak_y, sweep what,
                         sky_sums *sums)
{
    const int32_t width = image->width;
    const dvec3 peak = texel_direction(width, peak_x, peak_y);
    const double inner = rst_cos(CONE), outer = rst_cos(SKY_RING * CONE);
    const int32_t rows = (int32_t)(SKY_RING * CONE * width / (2 * RST_PI)) + 1;
    for (int32_t y = RST_MAX(peak_y - rows, 0); y <= RST_MIN(peak_y + rows, width / 2 - 1); y++) {
        const double solid_angle = rst_sphere_solid_angle(width, y);
        for (int32_t side = -1; side <= 1; side += 2) {
            for (int32_t step = side < 0; step < width / 2 + (side < 0); step++) {
                const int32_t x = (peak_x + side * step) & (width - 1);
                const dvec3 direction = texel_direction(width, x, y);
                const double cosine = dvec3_dot(direction, peak);
                if (cosine < outer) {
                    break;
                }
                if ((cosine < inner) == (what == MEASURE_SKY)) {
                    float *const rgb[3] = {rst_sphere_row(image, 0, y) + x,
                                           rst_sphere_row(image, 1, y) + x,
                                           rst_sphere_row(image, 2, y) + x};
                    visit_texel(rgb, direction, solid_angle, what, sums);
                }
            }
        }
    }
}

rst_sun rst_extract_sun(const rst_sphere_image *image)
{
    int32_t x = 0, y = 0;
    const double total = find_peak(image, &x, &y);
    sky_sums sums = {0};
    /* An overexposed sun's brightest texel may lie on its rim, so the cone moves to its middle. */
    for (int round = 0; round < 3; round++) {
        if (dvec3_length(sums.direction) > 0) {
            const dvec3 middle = dvec3_unit(sums.direction);
            const double per_radian = image->width / (2 * RST_PI);
            x = (int32_t)((rst_atan2(middle.z, middle.x) + RST_PI) * per_radian) % image->width;
            y = RST_MIN((int32_t)(rst_acos(RST_CLAMP(middle.y, -1, 1)) * per_radian),
                        image->width / 2 - 1);
        }
        sums = (sky_sums){0};
        sweep_around(image, x, y, MEASURE_SKY, &sums);
        sweep_around(image, x, y, MEASURE_SUN, &sums);
    }
    const double strength = rst_luminance(sums.excess);
    if (!(strength > LEAST_SHARE * total)) {
        return (rst_sun){0};
    }
    sweep_around(image, x, y, REMOVE_SUN, &sums);
    /* Over a disc of radius r, the mean cosine to its middle is 1 - r^2 / 4. */
    const double mean_cosine = RST_MIN(dvec3_length(sums.direction) / strength, 1);
    const double radius = RST_MAX(2 * sqrt(1 - mean_cosine), RST_PI / image->width);
    return (rst_sun){dvec3_round(dvec3_unit(sums.direction)), dvec3_round(sums.excess),
                     (float)radius};
}
