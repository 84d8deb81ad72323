/* Generated clouds of splats and a plain reference renderer, for tests and the benchmark. */
#ifndef TEST_SPLATS_CLOUDS_H
#define TEST_SPLATS_CLOUDS_H

#include <rastrum/rastrum.h>

/* A model of one part. It points into itself. */
typedef struct test_cloud {
    rst_model model;
    rst_model_mesh mesh;
    rst_model_part part;
    rst_model_splats splats;
    rst_vec3 *positions, *scales, *harmonics;
    rst_vec4 *rotations, *colors;
} test_cloud;

/* Like a capture: a floor, balls and a wall, within 5 of the origin, under several layers of flat,
 * partly clear splats whose sizes are log-normal. They come in no order. */
test_cloud *test_cloud_create(size_t count, int32_t degree, uint32_t seed);
void test_cloud_destroy(test_cloud *cloud);

typedef struct placed_cloud {
    const rst_model_part *part;
    double matrix[16];
    uint32_t id;
} placed_cloud;

typedef struct reference_pixel {
    double color[3], transmittance; /* the colour is premultiplied */
    double depth;                   /* of the splat that made it half opaque, or 0 */
    uint32_t id;
} reference_pixel;

/* Blends every splat into every pixel that it reaches, in doubles, with the C library's exp.
 * `limits` is optional: for each pixel, the depth from which splats are left out, or 0.
 * Release the result with free. */
reference_pixel *reference_draw(const placed_cloud *clouds, size_t count,
                                const rst_frame_camera *camera, const float *limits);

/* A frame against the reference over the background, in decibels, by each pixel's worst
 * premultiplied channel. */
double reference_psnr(const reference_pixel *reference, const rst_frame *frame,
                      uint32_t background);

#endif
