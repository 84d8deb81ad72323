/* The support function of a draw list, and its bounding box. */
#include "render/draw_list.h"

/* An item's box, seen along upright directions. */
typedef struct projected_box {
    dvec3 local[RST_MAX_DIRECTIONS]; /* the directions, for the geometry's own space */
    double middle[RST_MAX_DIRECTIONS], half[RST_MAX_DIRECTIONS];
} projected_box;

static void project_box(const rst_draw_item *item, dvec3 origin, const dvec3 *directions,
                        projected_box *box)
{
    const rst_affine *world = &item->world;
    const rst_geometry *geometry = item->geometry;
    const dvec3 middle = dvec3_subtract(rst_affine_point(world, geometry->middle), origin);
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        dvec3 local = {dvec3_dot(rst_affine_axis(world, 0), directions[k]),
                       dvec3_dot(rst_affine_axis(world, 1), directions[k]),
                       dvec3_dot(rst_affine_axis(world, 2), directions[k])};
        box->local[k] = local;
        box->middle[k] = dvec3_dot(middle, directions[k]);
        box->half[k] =
            dvec3_dot(geometry->half, (dvec3){fabs(local.x), fabs(local.y), fabs(local.z)});
    }
}

rst_mat4 rst_to_unit_sphere(const rst_affine *map, dvec3 middle, double radius)
{
    rst_mat4 result = RST_MAT4_IDENTITY;
    for (int axis = 0; axis < 4; axis++) {
        dvec3 v = rst_affine_axis(map, axis);
        v = axis == 3 ? dvec3_subtract(v, middle) : v;
        const rst_vec3 rounded = dvec3_round(dvec3_scale(v, 1 / radius));
        memcpy(&result.m[4 * axis], &rounded, sizeof rounded);
    }
    return result;
}

/* Boxes are no guide here, as they hold the outliers too. */
static void support_of_inliers(const rst_draw_list *list, dvec3 origin, const dvec3 *directions,
                               double *out)
{
    for (size_t i = 0; i < list->item_count; i++) {
        const rst_draw_item *item = &list->items[i];
        const rst_mat4 to_inliers =
            rst_to_unit_sphere(&item->world, list->inliers.middle, list->inliers.half);
        projected_box box;
        project_box(item, origin, directions, &box);
        float support[RST_MAX_DIRECTIONS];
        rst_geometry_support(list->ctx, item->geometry, &to_inliers, box.local, support);
        const dvec3 offset = dvec3_subtract(rst_affine_axis(&item->world, 3), origin);
        for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
            out[k] = RST_MAX(out[k], dvec3_dot(offset, directions[k]) + support[k]);
        }
    }
}

/* The near side of any box bounds the answer from below, so few items need their vertices read. */
void rst_draw_list_support(const rst_draw_list *list, dvec3 origin,
                           const dvec3 directions[RST_MAX_DIRECTIONS],
                           double out[RST_MAX_DIRECTIONS])
{
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        out[k] = -INFINITY;
    }
    if (list->inliers.half > 0) {
        support_of_inliers(list, origin, directions, out);
        return;
    }
    projected_box box;
    for (size_t i = 0; i < list->item_count; i++) {
        project_box(&list->items[i], origin, directions, &box);
        for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
            out[k] = RST_MAX(out[k], box.middle[k] - box.half[k]);
        }
    }
    for (size_t i = 0; i < list->item_count; i++) {
        project_box(&list->items[i], origin, directions, &box);
        bool may_exceed = false;
        for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
            may_exceed |= box.middle[k] + box.half[k] > out[k];
        }
        if (may_exceed) {
            float support[RST_MAX_DIRECTIONS];
            rst_geometry_support(list->ctx, list->items[i].geometry, NULL, box.local, support);
            for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
                out[k] = RST_MAX(out[k], box.middle[k] + support[k]);
            }
        }
    }
}

static void measure_box(rst_draw_list *list, rst_inlier_box inliers)
{
    list->inliers = inliers;
    double support[RST_MAX_DIRECTIONS] = {0};
    if (list->item_count) {
        rst_draw_list_support(list, (dvec3){0, 0, 0}, rst_box_directions, support);
    }
    rst_box_from_support(support, &list->middle, &list->half);
    list->radius = dvec3_length(list->half);
}

rst_result rst_draw_list_measure(rst_draw_list *list)
{
    if (list->measured) {
        return RST_OK;
    }
    measure_box(list, (rst_inlier_box){0});
    const rst_inlier_box inliers = rst_find_inlier_box(list);
    if (inliers.half > 0) {
        measure_box(list, inliers);
    }
    if (!isfinite(list->radius)) {
        return rst_fail(list->ctx, RST_ERR_FORMAT, "the scene is too large for 32-bit floats");
    }
    list->radius = list->radius > 0 ? list->radius : 1;
    list->measured = true;
    return RST_OK;
}
