/* Questions to a view: is this seen, and where does it land? */
#include "base/float_mode.h"
#include "math/formulas.h"
#include "pipeline/view.h"

#include <math.h>

static bool frustum_sees(rst_view *view, rst_vec3 center, float radius)
{
    if (view->setup.kind == SETUP_ON_SCREEN) {
        return true;
    }
    rst_view_clip_matrix(view);
    rst_mat4 to_clip;
    for (size_t i = 0; i < 16; i++) {
        to_clip.m[i] = (float)view->world_to_clip[i];
    }
    const float size = fabsf(radius);
    const rst_vec3 extent = {fabsf(center.x) + size, fabsf(center.y) + size,
                             fabsf(center.z) + size};
    const rst_frustum frustum = rst_setup_frustum(&view->setup, &to_clip, extent);
    return !(sphere_outside(&frustum, lane_vec3_splat(center), radius) > 0);
}

bool rst_view_sees_sphere(rst_view *view, rst_vec3 center, float radius)
{
    RST_FLOAT_SCOPE;
    RST_FLOAT_PIN(center);
    RST_FLOAT_PIN(radius);
    if (!view) {
        return false;
    }
    bool original = view->desc.exact && view->desc.projection.kind != RST_PROJECTION_MATRIX;
    bool seen =
        original ? rst_classic_view_sees(view, center, radius) : frustum_sees(view, center, radius);
    RST_FLOAT_PIN(seen);
    return seen;
}

static rst_vec3 project_homogeneous(rst_view *view, rst_vec3 point)
{
    static const rst_mat4 identity = RST_MAT4_IDENTITY;
    const float *m =
        (view->setup.kind == SETUP_ON_SCREEN ? &identity : rst_view_clip_matrix(view))->m;
    const screen_map *map = &view->setup.screen;
    double clip[4];
    for (size_t c = 0; c < 4; c++) {
        clip[c] = (double)point.x * m[c] + (double)point.y * m[4 + c] + (double)point.z * m[8 + c] +
                  m[12 + c];
    }
    return (rst_vec3){(float)(clip[0] / clip[3] * map->scale[0] + map->offset[0]),
                      (float)(clip[1] / clip[3] * map->scale[1] + map->offset[1]),
                      (float)(clip[2] / clip[3] * map->scale[2] + map->offset[2])};
}

rst_result rst_view_project(rst_view *view, rst_vec3 point, rst_vec3 *out)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, out, "rst_view_project needs a place for the result");
    if (!view_is_classic(view)) {
        RST_FLOAT_PIN(point);
        *out = project_homogeneous(view, point);
        return RST_OK;
    }
    const view_mapping *map = &view->mapping;
    rst_vec4 clip;
    rst_transform_desc desc = {.matrix = &view->classic.matrix,
                               .fourth = map->info.volume.orthographic ? RST_FOURTH_ONE
                                                                       : RST_FOURTH_RECIPROCAL,
                               .count = 1,
                               .input = &point,
                               .points = &clip};
    RST_TRY(rst_transform(view->ctx, &desc));
    /* The original rounds this differently from a drawn vertex. */
    *out = (rst_vec3){
        clip.w * clip.x * map->classic.screen.scale[0] + map->center[0] + map->pixel_offset,
        clip.w * clip.y * map->classic.screen.scale[1] + map->center[1] + map->pixel_offset,
        (map->classic.screen.scale[2] * clip.z + map->classic.screen.offset[2]) * clip.w};
    return RST_OK;
}

rst_result rst_view_transform(rst_view *view, const rst_stream *positions, rst_vec4 *points,
                              uint32_t *codes)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, positions && points && codes,
                "rst_view_transform needs positions, points and codes");
    RST_REQUIRE(view->ctx, view_is_classic(view),
                "the points of rst_view_transform " NEEDS_CLASSIC_SPACE);
    const rst_volume *volume = &view->mapping.info.volume;
    rst_transform_desc desc = {.matrix = &view->classic.matrix,
                               .sum_backwards = volume->orthographic,
                               .fourth =
                                   volume->orthographic ? RST_FOURTH_ONE : RST_FOURTH_RECIPROCAL,
                               .count = positions->count,
                               .input = positions->data,
                               .input_stride = positions->stride,
                               .points = points,
                               .codes = codes,
                               .volume = *volume};
    return rst_transform(view->ctx, &desc);
}
