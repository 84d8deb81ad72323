#include "base/simd.h"
#include "scene/environment.h"

static void convolve_row(const float *row, int32_t width, const float *weights, int32_t taps,
                         float *out)
{
    float wrapped[2 * RST_ENVIRONMENT_WIDTH + 2];
    float *middle = wrapped + taps;
    memcpy(wrapped, row + width - taps, (size_t)taps * sizeof *row);
    memcpy(middle, row, (size_t)width * sizeof *row);
    memcpy(middle + width, row, (size_t)taps * sizeof *row);
    for (int32_t x = 0; x < width; x += RST_LANES) {
        vfloat sum = vf_load(out + x) + weights[0] * vf_load(middle + x);
        for (int32_t k = 1; k < taps; k++) {
            sum += weights[k] * (vf_load(middle + x - k) + vf_load(middle + x + k));
        }
        vf_store(out + x, sum);
    }
}

const rst_prefilter_kernels RST_KERNEL(rst_prefiltering) = {convolve_row};
