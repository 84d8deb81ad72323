/* Measures one part: its box, the state of its normals and the scale of its uvs. */
#include "scene/geometry.h"

#define ROUNDING 0x1p-23 /* of a coordinate, as a float */

enum {
    SLICES = 8,              /* of a mesh's triangles, each for one task */
    SLICED_ABOVE = 16 * 1024 /* triangles */
};

const dvec3 rst_box_directions[RST_MAX_DIRECTIONS] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                                      {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};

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
        const rst_vec3 a = mesh->positions[rst_mesh_vertex(mesh, 3 * triangle)];
        const rst_vec3 b = mesh->positions[rst_mesh_vertex(mesh, 3 * triangle + 1)];
        const rst_vec3 c = mesh->positions[rst_mesh_vertex(mesh, 3 * triangle + 2)];
        const double p[3][3] = {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}};
        /* In each plane of two axes, the area against what rounding alone could make of it. */
        for (int k = 0; k < 3; k++) {
            const double *x = p[k], *y = p[(k + 1) % 3];
            const double area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
            const double slack =
                (fabs(x[1] - x[0]) + fabs(x[2] - x[0])) * (fabs(y[0]) + fabs(y[1]) + fabs(y[2])) +
                (fabs(y[1] - y[0]) + fabs(y[2] - y[0])) * (fabs(x[0]) + fabs(x[1]) + fabs(x[2]));
            if (fabs(area) > slack * ROUNDING) {
                return true;
            }
        }
    }
    return false;
}

typedef struct survey {
    const rst_mesh_view *mesh;
    const rst_vec2 *uvs;
    double radius;
    size_t slices;
    struct normal_counts {
        size_t all, missing, along, against;
    } normals[SLICES];
    rst_uv_density densities[SLICES];
} survey;

/* The sums of a slice do not depend on the thread that takes it. */
static void run_survey(rst_context *ctx, survey *s, rst_task_fn *task)
{
    s->slices = rst_mesh_corners(s->mesh) / 3 > SLICED_ABOVE ? SLICES : 1;
    rst_parallel_for(ctx, s->slices, task, s);
}

static size_t slice_start(const survey *s, size_t slice)
{
    return (size_t)((uint64_t)(rst_mesh_corners(s->mesh) / 3) * slice / s->slices);
}

/* From the first corner to the other two. */
RST_INLINE void find_edges(const rst_mesh_view *mesh, size_t triangle, size_t vertices[3],
                           dvec3 edges[2])
{
    for (size_t k = 0; k < 3; k++) {
        vertices[k] = rst_mesh_vertex(mesh, 3 * triangle + k);
    }
    const dvec3 first = dvec3_from(mesh->positions[vertices[0]]);
    edges[0] = dvec3_subtract(dvec3_from(mesh->positions[vertices[1]]), first);
    edges[1] = dvec3_subtract(dvec3_from(mesh->positions[vertices[2]]), first);
}

/* Counts the first normal of each triangle by whether it is within 60 degrees of either side's. */
static void count_normals(void *argument, size_t slice, int worker)
{
    (void)worker;
    survey *s = argument;
    struct normal_counts counts = {0};
    for (size_t i = slice_start(s, slice), end = slice_start(s, slice + 1); i < end; i++) {
        size_t vertices[3];
        dvec3 edges[2];
        find_edges(s->mesh, i, vertices, edges);
        const dvec3 face = dvec3_cross(edges[0], edges[1]);
        const dvec3 normal = dvec3_from(s->mesh->normals[vertices[0]]);
        const double dot = dvec3_dot(normal, face), face_squared = dvec3_dot(face, face);
        const double bound = 0.25 * dvec3_dot(normal, normal) * face_squared;
        if (face_squared > 0) {
            counts.all++;
            counts.missing += !(bound > 0 && bound < INFINITY);
            counts.along += dot * fabs(dot) > bound;
            counts.against += dot * fabs(dot) < -bound;
        }
    }
    s->normals[slice] = counts;
}

/* Exporters write normals that are zero, or that disagree with the winding. Where the format is
 * `loose` about winding, a part in which only some do is better off with normals of our own. */
static void check_normals(rst_context *ctx, rst_geometry *geometry, bool loose)
{
    rst_mesh_view *mesh = &geometry->mesh;
    size_t missing = 0, along = 0, against = 0, count = 0;
    survey s = {mesh};
    run_survey(ctx, &s, count_normals);
    for (size_t i = 0; i < s.slices; i++) {
        count += s.normals[i].all;
        missing += s.normals[i].missing;
        along += s.normals[i].along;
        against += s.normals[i].against;
    }
    if (missing > count / 4 || (loose && missing + RST_MIN(along, against) > count / 25)) {
        mesh->normals = NULL;
    } else if (loose && against > along) {
        geometry->normal_sign = -1;
    }
}

/* With a and b the steps in space for one unit of u and of v, the greatest step for a unit in any
 * direction is the larger singular value of (a b): s^2 = m + sqrt(m^2 - |a x b|^2), where m is the
 * mean of |a|^2 and |b|^2. */
static void measure_density(void *argument, size_t slice, int worker)
{
    (void)worker;
    survey *s = argument;
    for (size_t i = slice_start(s, slice), end = slice_start(s, slice + 1); i < end; i++) {
        size_t v[3];
        dvec3 edges[2];
        find_edges(s->mesh, i, v, edges);
        const rst_vec2 *uvs = s->uvs;
        const double du[2] = {(double)uvs[v[1]].x - uvs[v[0]].x, (double)uvs[v[2]].x - uvs[v[0]].x};
        const double dv[2] = {(double)uvs[v[1]].y - uvs[v[0]].y, (double)uvs[v[2]].y - uvs[v[0]].y};
        const dvec3 a = dvec3_subtract(dvec3_scale(edges[0], dv[1]), dvec3_scale(edges[1], dv[0]));
        const dvec3 b = dvec3_subtract(dvec3_scale(edges[1], du[0]), dvec3_scale(edges[0], du[1]));
        const double uv_area =
            du[0] * dv[1] - du[1] * dv[0]; /* a and b are yet to be divided by it */
        const double area = dvec3_length(dvec3_cross(edges[0], edges[1]));
        const double mean = 0.5 * (dvec3_dot(a, a) + dvec3_dot(b, b)), product = area * uv_area;
        const double squared = (mean + sqrt(fabs(mean * mean - product * product))) /
                               (uv_area * uv_area * s->radius * s->radius);
        /* The exponent of the square is twice that of the length. */
        const int step = squared < 0x1p64
                             ? (int)(rst_float_bits((float)squared) >> 23) - 126 + RST_DENSITY_UNIT
                             : RST_DENSITY_STEPS;
        s->densities[slice].areas[RST_CLAMP(step, 0, RST_DENSITY_STEPS - 1)] +=
            area < INFINITY ? 0.5 * area : 0;
    }
}

const rst_uv_density *rst_geometry_uv_density(rst_context *ctx, rst_geometry *geometry, int set)
{
    if (geometry->densities[set]) {
        return geometry->densities[set];
    }
    rst_uv_density *density = geometry->densities[set] = rst_alloc_zeroed(ctx, 1, sizeof *density);
    if (density) {
        survey s = {&geometry->mesh, geometry->mesh.uvs[set], dvec3_length(geometry->half)};
        run_survey(ctx, &s, measure_density);
        for (size_t i = 0; i < s.slices * RST_DENSITY_STEPS; i++) {
            density->areas[i % RST_DENSITY_STEPS] +=
                s.densities[i / RST_DENSITY_STEPS].areas[i % RST_DENSITY_STEPS];
        }
    }
    return density;
}

void rst_geometry_measure(rst_context *ctx, const rst_pose_instance *instance, bool flat_shaded,
                          rst_geometry *geometry)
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
        const bool skin_mirrors = instance->mirrored != rst_mat4_mirrors(&instance->world);
        check_normals(ctx, geometry, !flat_shaded && !skin_mirrors);
    }
}

static rst_result prepare(rst_context *ctx, rst_mesh_view *mesh)
{
    const rst_prepare_desc desc = {
        .positions = {.data = mesh->positions, .count = mesh->vertex_count},
        .indices32 = mesh->indices,
        .index_count = mesh->indices ? mesh->index_count : 0};
    return mesh->prepared ? RST_OK : rst_prepared_create(ctx, &desc, &mesh->prepared);
}

rst_result rst_geometry_prepare(rst_context *ctx, rst_geometry *geometry)
{
    RST_TRY(prepare(ctx, &geometry->mesh));
    return geometry->generated_memory ? prepare(ctx, &geometry->generated) : RST_OK;
}

void rst_geometry_release(const rst_context *ctx, rst_geometry *geometry)
{
    rst_prepared_destroy(geometry->mesh.prepared);
    rst_prepared_destroy(geometry->generated.prepared);
    rst_free(ctx, geometry->generated_memory);
    rst_free(ctx, geometry->densities[0]);
    rst_free(ctx, geometry->densities[1]);
    rst_free(ctx, geometry->edges);
}
