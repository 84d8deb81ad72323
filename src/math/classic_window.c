/* The classic maps to window coordinates. */
#include "base/common.h"
#include "base/float_mode.h"

#include <rastrum/classic_camera.h>
#include <rastrum/math.h>

#include <math.h>

static rst_vec4 to_clip(rst_mat4 clip, rst_vec3 point)
{
    return rst_transform_vec4(clip, (rst_vec4){point.x, point.y, point.z, 1});
}

rst_result rst_classic_world_to_window(rst_context *ctx, const rst_classic_world_map *map,
                                       const rst_vec3 *points, size_t count, rst_vec3 *out,
                                       bool *mapped)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, map && mapped && (count == 0 || (points && out)),
                "the map, the points or an output is NULL");
    rst_mat4 clip = rst_mat4_concat(map->view, map->projection);
    *mapped = true;
    for (size_t i = 0; i < count && *mapped; i++) {
        *mapped = !(fabsf(to_clip(clip, points[i]).w) < 0.001f);
    }
    rst_classic_window window = map->window;
    double width = (double)window.right - window.left, height = (double)window.bottom - window.top;
    for (size_t i = 0; i < count && *mapped; i++) {
        rst_vec4 p = to_clip(clip, points[i]);
        double k = 1.0 / p.w;
        out[i] = (rst_vec3){(float)((p.x * k + 1) * 0.5 * width + window.left),
                            (float)((p.y * k + 1) * 0.5 * height + window.bottom),
                            (float)((p.z * k + 1) * 0.5 * map->z1 - map->z0 + map->z0)};
    }
    return RST_OK;
}

static double window_fraction(const float *weights, rst_vec3 point, double from, double to)
{
    float clip = (float)((double)weights[0] * point.x + (double)weights[4] * point.y + weights[12]);
    return (clip + 1.0) * (to - from) * 0.5 + from;
}

rst_result rst_classic_flat_to_window(rst_context *ctx, const rst_classic_flat_map *map,
                                      const rst_vec3 *points, size_t count, rst_vec3 *out)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, map && (count == 0 || (points && out)),
                "the map, the points or the output is NULL");
    rst_classic_viewport viewport = map->viewport;
    double right = map->window.right, bottom = map->window.bottom;
    for (size_t i = 0; i < count; i++) {
        double x = window_fraction(&map->matrix.m[0], points[i], viewport.x0, viewport.x1);
        double y = window_fraction(&map->matrix.m[1], points[i], viewport.y0, viewport.y1);
        out[i] = (rst_vec3){(float)(x * right), (float)(bottom - y * bottom), 1};
    }
    return RST_OK;
}
