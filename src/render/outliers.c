/* Finds outliers: a little geometry so far from the rest that a picture of both would show neither.
 * Scanners leave such points, and repair tools such triangles. */
#include "render/draw_list.h"

#include <stdlib.h>

/* Lengths are in spreads: the distance from the model's median that most of it keeps within. */
#define MOST 0.8
#define LEAST_RADIUS 20.0  /* of the scene; below that, the model is in plain view */
#define INLIER_SPREADS 6.0 /* what lies beyond is an outlier */

/* Outliers are few and all but invisible. Areas are in squared radii of the scene. */
#define LARGEST_AREA 1e-3
#define LINE_WIDTH 4e-3
#define LARGEST_SHARE_OF_POINTS 0.05

enum {
    SAMPLES = 509
};

static dvec3 corner_of(const rst_draw_item *item, size_t corner)
{
    const rst_mesh_view *mesh = &item->geometry->mesh;
    return rst_affine_point(&item->world,
                            dvec3_from(mesh->positions[rst_mesh_vertex(mesh, corner)]));
}

static double box_distance(dvec3 a, dvec3 b)
{
    return RST_MAX(RST_MAX(fabs(a.x - b.x), fabs(a.y - b.y)), fabs(a.z - b.z));
}

/* Takes finite corners at even steps through all items, and returns how many. */
static size_t sample_corners(const rst_draw_list *list, dvec3 samples[SAMPLES])
{
    uint64_t total = 0;
    for (size_t i = 0; i < list->item_count; i++) {
        total += rst_mesh_corners(&list->items[i].geometry->mesh);
    }
    const uint64_t step = total / SAMPLES + 1;
    size_t count = 0;
    uint64_t next = 0;
    for (size_t i = 0; i < list->item_count; i++) {
        const size_t corners = rst_mesh_corners(&list->items[i].geometry->mesh);
        for (; next < corners; next += step) {
            samples[count] = corner_of(&list->items[i], (size_t)next);
            count += isfinite(dvec3_length(samples[count])) != 0;
        }
        next -= corners;
    }
    return count;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(size_t)(share * (double)count)] + 0.0; /* the sum makes zeros alike */
}

static double measure_spread(const dvec3 *samples, size_t count, dvec3 *median)
{
    double values[SAMPLES], middle[3];
    for (int k = 0; k < 3; k++) {
        for (size_t i = 0; i < count; i++) {
            values[i] = k == 0 ? samples[i].x : k == 1 ? samples[i].y : samples[i].z;
        }
        middle[k] = quantile(values, count, 0.5);
    }
    *median = (dvec3){middle[0], middle[1], middle[2]};
    for (size_t i = 0; i < count; i++) {
        values[i] = box_distance(samples[i], *median);
    }
    return quantile(values, count, MOST);
}

/* The area of a triangle or line, or 1 for a point; 0 if it lies within the inlier box. */
static double outlier_weight(const rst_draw_list *list, const rst_inlier_box *inliers,
                             const rst_draw_item *item, size_t first, size_t size)
{
    dvec3 corners[3] = {{0}};
    bool outside = false;
    for (size_t k = 0; k < size; k++) {
        corners[k] = corner_of(item, first + k);
        outside |= box_distance(corners[k], inliers->middle) > inliers->half;
    }
    if (!outside || size == 1) {
        return outside;
    }
    const dvec3 a = dvec3_scale(dvec3_subtract(corners[1], corners[0]), 1 / list->radius);
    const dvec3 b = dvec3_scale(dvec3_subtract(corners[2], corners[0]), 1 / list->radius);
    double area = size == 2 ? LINE_WIDTH * dvec3_length(a) : 0.5 * dvec3_length(dvec3_cross(a, b));
    return isfinite(area) ? area : 0;
}

static bool only_outliers_lie_outside(const rst_draw_list *list, const rst_inlier_box *inliers)
{
    const uint64_t *counts = list->primitives;
    double area = LARGEST_AREA;
    double points = LARGEST_SHARE_OF_POINTS * (double)(counts[0] + counts[1] + counts[2]);
    for (size_t i = 0; i < list->item_count; i++) {
        const rst_draw_item *item = &list->items[i];
        const size_t size = rst_model_topology_size(item->geometry->topology);
        const size_t corners = rst_mesh_corners(&item->geometry->mesh);
        double *allowance = size == 1 ? &points : &area;
        for (size_t first = 0; first + size <= corners; first += size) {
            *allowance -= outlier_weight(list, inliers, item, first, size);
            if (*allowance < 0) {
                return false;
            }
        }
    }
    return true;
}

rst_inlier_box rst_find_inlier_box(const rst_draw_list *list)
{
    dvec3 samples[SAMPLES];
    const size_t count = sample_corners(list, samples);
    if (count == 0) {
        return (rst_inlier_box){0};
    }
    rst_inlier_box inliers;
    const double spread = measure_spread(samples, count, &inliers.middle);
    inliers.half = INLIER_SPREADS * spread;
    bool has_outliers = spread > 0 && list->radius > LEAST_RADIUS * spread &&
                        only_outliers_lie_outside(list, &inliers);
    return has_outliers ? inliers : (rst_inlier_box){0};
}
