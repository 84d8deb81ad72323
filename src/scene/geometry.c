/* Measures one part: its box, the state of its normals and the scale of its uvs. */
#include "scene/geometry.h"

#define THINNEST 1e-5 /* a triangle's width over its length */

enum {
    SAMPLES = 251 /* triangles that stand for all */
};

const dvec3 rst_box_directions[RST_MAX_DIRECTIONS] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                                      {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};

static const rst_affine identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

dvec3 rst_mesh_face(const rst_mesh_view *mesh, size_t triangle, const rst_affine *transform,
                    dvec3 *corner)
{
    dvec3 p[3];
    for (size_t k = 0; k < 3; k++) {
        p[k] = rst_affine_point(
            transform, dvec3_from(mesh->positions[rst_mesh_vertex(mesh, 3 * triangle + k)]));
    }
    if (corner) {
        *corner = p[0];
    }
    return dvec3_cross(dvec3_subtract(p[1], p[0]), dvec3_subtract(p[2], p[0]));
}

void rst_geometry_support(const rst_context *ctx, const rst_geometry *geometry,
                          const rst_mat4 *to_inliers, const dvec3 directions[RST_MAX_DIRECTIONS],
                          float out[RST_MAX_DIRECTIONS])
{
    const rst_mesh_view *mesh = &geometry->mesh;
    rst_support_query query = {
        .positions = mesh->positions,
        .indices = geometry->uses_all_vertices ? NULL : mesh->indices,
        .to_inliers = to_inliers,
        .origin = to_inliers ? (rst_vec3){0} : dvec3_round(geometry->middle),
    };
    query.count = query.indices ? mesh->index_count : mesh->vertex_count;
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        query.directions[k] = dvec3_round(directions[k]);
    }
    RST_SELECT_KERNELS(rst_measure, rst_context_isa(ctx))->support(&query, out);
}

/* If so, the vertices can be read in their order, which is several times faster than by index. */
static bool uses_all_vertices(const rst_context *ctx, const rst_mesh_view *mesh)
{
    uint8_t *used = mesh->indices ? rst_alloc_zeroed(ctx, mesh->vertex_count, 1) : NULL;
    if (!used) {
        return !mesh->indices;
    }
    const uint32_t *indices = mesh->indices, *end = indices + mesh->index_count;
    for (; indices < end; indices++) {
        used[*indices] = 1;
    }
    const bool all = !memchr(used, 0, mesh->vertex_count);
    rst_free(ctx, used);
    return all;
}

static void measure_box(const rst_context *ctx, rst_geometry *geometry)
{
    float found[RST_MAX_DIRECTIONS];
    rst_geometry_support(ctx, geometry, NULL, rst_box_directions, found);
    geometry->drawable = isfinite(found[0]);
    if (geometry->drawable) {
        const double support[6] = {found[0], found[1], found[2], found[3], found[4], found[5]};
        dvec3 middle;
        rst_box_from_support(support, &middle, &geometry->half);
        /* The kernel subtracts the middle as floats, so the box grows by what rounding moves it. */
        geometry->middle = dvec3_from(dvec3_round(middle));
        dvec3 moved = dvec3_subtract(geometry->middle, middle);
        geometry->half =
            dvec3_add(geometry->half, (dvec3){fabs(moved.x), fabs(moved.y), fabs(moved.z)});
    }
}

/* Corners that were in line are a little off it once they are rounded to floats. */
static bool has_area(const rst_mesh_view *mesh, size_t triangles)
{
    for (size_t triangle = 0; triangle < triangles; triangle++) {
        dvec3 corner;
        const double area = dvec3_length(rst_mesh_face(mesh, triangle, &identity, &corner));
        double length = 0;
        for (size_t k = 1; k < 3; k++) {
            dvec3 other = dvec3_from(mesh->positions[rst_mesh_vertex(mesh, 3 * triangle + k)]);
            length = RST_MAX(length, dvec3_length(dvec3_subtract(other, corner)));
        }
        if (area > THINNEST * length * length) {
            return true;
        }
    }
    return false;
}

/* Spread evenly, with a wobble that keeps a regular grid from hiding some kind of triangle. */
static size_t sample_triangle(size_t sample, size_t triangles)
{
    size_t step = triangles / SAMPLES;
    return step ? (size_t)((uint64_t)sample * triangles / SAMPLES) + sample * 7 % step : sample;
}

/* Exporters write normals that are zero, or that disagree with the winding. Where the format is
 * `loose` about winding, a part in which only some do is better off with normals of our own. */
static void check_normals(rst_geometry *geometry, size_t triangles, bool loose)
{
    rst_mesh_view *mesh = &geometry->mesh;
    size_t missing = 0, along = 0, against = 0, count = 0;
    for (size_t i = 0; i < RST_MIN(triangles, SAMPLES); i++) {
        size_t triangle = sample_triangle(i, triangles);
        dvec3 normal = dvec3_from(mesh->normals[rst_mesh_vertex(mesh, 3 * triangle)]);
        dvec3 face = rst_mesh_face(mesh, triangle, &identity, NULL);
        if (dvec3_dot(face, face) > 0) {
            double cosine = dvec3_dot(normal, face) / (dvec3_length(normal) * dvec3_length(face));
            count++;
            missing += !isfinite(cosine);
            along += cosine > 0.5;
            against += cosine < -0.5;
        }
    }
    if (missing > count / 4 || (loose && missing + RST_MIN(along, against) > count / 25)) {
        mesh->normals = NULL;
    } else if (loose && against > along) {
        geometry->normal_sign = -1;
    }
}

static void measure_uvs(rst_geometry *geometry, int set, size_t triangles)
{
    const rst_mesh_view *mesh = &geometry->mesh;
    const rst_vec2 *uvs = mesh->uvs[set];
    double areas = 0, mixed = 0;
    for (size_t i = 0; i < RST_MIN(triangles, SAMPLES); i++) {
        size_t triangle = sample_triangle(i, triangles);
        rst_vec2 a = uvs[rst_mesh_vertex(mesh, 3 * triangle)];
        rst_vec2 b = uvs[rst_mesh_vertex(mesh, 3 * triangle + 1)];
        rst_vec2 c = uvs[rst_mesh_vertex(mesh, 3 * triangle + 2)];
        double uv_area =
            fabs((double)(b.x - a.x) * (c.y - a.y) - (double)(b.y - a.y) * (c.x - a.x));
        double area = dvec3_length(rst_mesh_face(mesh, triangle, &identity, NULL));
        areas += area;
        mixed += sqrt(area * uv_area);
    }
    geometry->area = 0.5 * areas * (double)triangles / (double)RST_MIN(triangles, SAMPLES);
    geometry->uv_lengths[set] = mixed > 0 ? areas / mixed : INFINITY;
}

void rst_geometry_measure(const rst_context *ctx, const rst_pose_instance *instance,
                          bool flat_shaded, rst_geometry *geometry)
{
    const rst_model_part *part = instance->part;
    *geometry = (rst_geometry){
        .measured = true,
        .flat_shaded = flat_shaded,
        .topology = part->topology,
        .mesh = {.vertex_count = part->vertex_count,
                 .index_count = part->index_count,
                 .indices = part->indices,
                 .positions = instance->positions,
                 .normals = instance->normals,
                 .tangents = instance->tangents,
                 .colors = part->colors,
                 .uvs = {part->uvs[0], part->uvs[1]}},
        .normal_sign = 1,
        .uv_lengths = {INFINITY, INFINITY},
    };
    size_t primitives = rst_model_part_primitives(part);
    if (primitives == 0) {
        return;
    }
    geometry->uses_all_vertices = uses_all_vertices(ctx, &geometry->mesh);
    measure_box(ctx, geometry);
    if (part->topology != RST_MODEL_TRIANGLES) {
        return;
    }
    geometry->drawable &= has_area(&geometry->mesh, primitives);
    if (instance->normals) {
        check_normals(geometry, primitives, !flat_shaded && !instance->mirrored);
    }
    for (int set = 0; set < 2; set++) {
        if (part->uvs[set]) {
            measure_uvs(geometry, set, primitives);
        }
    }
}

void rst_geometry_release(const rst_context *ctx, rst_geometry *geometry)
{
    rst_free(ctx, geometry->generated_memory);
}
