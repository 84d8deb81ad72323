/* The kernel behind rst_transform. */
#include "pipeline/classic_transformer.h"

static void store_lanes(char *to, size_t stride, const void *lanes, size_t size, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * stride, (const char *)lanes + i * size, size);
    }
}

static void transform(const rst_transform_desc *given, size_t first, size_t end)
{
    const rst_transform_desc desc = *given;
    for (size_t at = first; at < end; at += RST_LANES) {
        vfloat source[4];
        vfloat point[4];
        load_points(source, desc.input, desc.input_stride, at, end, desc.input_has_w);
        source[3] = desc.input_has_w ? source[3] : vf_splat(1);
        RST_UNROLL
        for (size_t c = 0; c < 4; c++) {
            point[c] = desc.matrix ? transform_component(source, &desc.matrix->m[c],
                                                         desc.input_has_w, desc.sum_backwards)
                                   : source[c];
        }
        if (desc.fourth != RST_FOURTH_COMPUTED) {
            point[3] = desc.fourth == RST_FOURTH_ONE ? vf_splat(1) : 1.0f / point[2];
        }

        size_t count = RST_MIN(end - at, RST_LANES);
        char *points = (char *)desc.points + at * desc.point_stride;
        if (count == RST_LANES) {
            vf_store_records(points, desc.point_stride, point);
        } else {
            rst_vec4 lanes[RST_LANES];
            vf_store_records(lanes, sizeof lanes[0], point);
            store_lanes(points, desc.point_stride, lanes, sizeof lanes[0], count);
        }
        if (desc.codes) {
            vint codes = clip_codes(point, desc.volume);
            char *to = (char *)desc.codes + at * desc.code_stride;
            if (count == RST_LANES && desc.code_stride == sizeof(uint32_t)) {
                vi_store(to, codes);
            } else {
                store_lanes(to, desc.code_stride, &codes, sizeof(uint32_t), count);
            }
        }
    }
}

const rst_transformer_kernels RST_KERNEL(rst_transformer) = {transform};
