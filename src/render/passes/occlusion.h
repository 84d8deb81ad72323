/* Ambient occlusion and one bounce of light, in screen space.
 *
 * A small picture holds the front and back depths of what stops light, and its colours. From each
 * texel, rays march across that picture. Along a ray, the half circle from straight behind to
 * straight toward the eye is cut into 32 sectors, one bit each. Every step sets the bits between
 * the back and the front of what it finds (Therrien et al. 2023, "Screen Space Indirect Lighting
 * with Visibility Bitmask"). So light passes behind thin things, and they cast no halo.
 *
 * Each sector counts by the environment's light from its direction, times the cosine to the normal.
 * The result is the ratio of hidden light to all light, and so a soft shadow that falls the right
 * way.
 *
 * The 16 texels of a 4 x 4 block march in 64 directions between them, and a blur of that size adds
 * them up; nothing is random. Texels with the same place in their blocks are stored as one layer,
 * so a vector of them takes each step with one load (Bavoil and Jansen 2013, "Deinterleaved
 * Texturing").
 *
 * So few steps leave faint copies of far things on plain surfaces. A last filter evens those out:
 * along rows and then columns, a texel takes in the means of pairs that lie opposite each other on
 * its plane, if they differ little from it. That keeps both even slopes and sharp contacts. */
#ifndef RST_RENDER_OCCLUSION_H
#define RST_RENDER_OCCLUSION_H

#include "render/shading/uniforms.h"

#define RST_NO_SURFACE (-1e9f) /* the closeness of a texel that shows nothing */

enum {
    RST_OCCLUSION_LAYERS = 16,
    RST_OCCLUSION_RAYS = 4, /* of each texel */
    RST_OCCLUSION_STEPS = 10,
    RST_SECTORS = 32,
    RST_BLUR_TAPS = 7 * 7
};

typedef struct rst_occlusion_step {
    float dx, dy, inverse_length;
    int32_t rows;   /* dy again */
    int32_t offset; /* in the input's layers */
} rst_occlusion_step;

typedef struct rst_blur_tap {
    float dx, dy, weight;
    int32_t input_offset, output_offset;
} rst_blur_tap;

typedef struct rst_occlusion_ray {
    float x, y;   /* its direction on the screen */
    float dither; /* 0..1: shifts its sectors */
    rst_occlusion_step steps[RST_OCCLUSION_STEPS];
    /* For each group of four sectors and each set of them: the sum of their weights times the
     * cosine of their angle to the eye, in the high half, and times its sine, in the low half. */
    int32_t light[RST_SECTORS / 4][16], solid_angle[RST_SECTORS / 4][16];
} rst_occlusion_ray;

/* The sums of a texel's rays. */
enum {
    RST_SUM_HIDDEN_LIGHT,
    RST_SUM_ALL_LIGHT,
    RST_SUM_HIDDEN,
    RST_SUM_ALL,
    RST_SUM_SENT, /* red, green and blue from what hides, times RST_SUM_HIDDEN */
    RST_SUM_ALBEDO = RST_SUM_SENT + 3, /* its grey, likewise */
    RST_SUM_COUNT
};

/* What a texel gets: the part of the environment's light, and then the indirect red, green and blue
 * in units of that light's mean. */
enum {
    RST_OCCLUSION_VALUES = 4
};

/* Layers of `rows` rows, `stride` values apart; each row is preceded by padding. */
typedef struct rst_layered_size {
    int32_t columns, rows, stride;
} rst_layered_size;

/* Of texel (x, y) of the picture. */
static inline ptrdiff_t rst_layered_index(rst_layered_size size, int32_t x, int32_t y)
{
    return ((ptrdiff_t)((y & 3) * 4 + (x & 3)) * size.rows + (y >> 2)) * size.stride + (x >> 2);
}

typedef struct rst_occlusion_job {
    const rst_lighting *lighting;
    rst_vec3 right, up;
    float focal_length;                       /* in texels */
    float growth;                             /* of each step over the one before */
    float z_scale, z_offset;                  /* from Z to closeness */
    rst_occlusion_ray *rays;                  /* by layer */
    rst_blur_tap (*blur_taps)[RST_BLUR_TAPS]; /* likewise */

    /* The picture as it was drawn, with a border of `border` blocks beyond the frame. */
    float *drawn_front, *drawn_back;
    uint32_t *drawn_items[2]; /* whose front face is nearest, and whose back face */
    uint32_t *drawn_albedo;
    int32_t border;

    /* The same, in layers. */
    rst_layered_size input;
    float *front, *back;
    uint32_t *albedo;

    /* In layers, with a border of one block. */
    rst_layered_size output;
    float *sums[RST_SUM_COUNT];
    float *values[RST_OCCLUSION_VALUES]; /* between the two filters, they are in `sums` */
    int32_t filter_step;                 /* texels */

    rst_occlusion_texel *texels;
    int32_t texel_stride;
} rst_occlusion_job;

/* Tasks of a job, in this order. */
typedef struct rst_occlusion_kernels {
    void (*weigh_sectors)(rst_occlusion_job *job); /* the rays have all but their tables */
    rst_task_fn *deinterleave;                     /* for each row of the input */
    rst_task_fn *march;                            /* for each row of the output */
    rst_task_fn *blur;                         /* for each of those but the first and the last */
    rst_task_fn *smooth_rows, *smooth_columns; /* likewise; the second writes the texels */
} rst_occlusion_kernels;

RST_DECLARE_KERNELS(rst_occlusion_kernels, rst_occlude);

#endif
