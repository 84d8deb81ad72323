/* The classic ray tests and mesh pickers. Every cast to float is a rounding of the original's. */
#include "math/dvec3.h"
#include "math/pure.h"
#include "pick/classic_prefilter.h"
#include "pick/classic_triangle.h"

static const rst_classic_hit miss = {.distance = INFINITY};

RST_INLINE rst_result check_ray(rst_context *ctx, rst_classic_ray ray, const rst_classic_hit *hit)
{
    dvec3 direction = dvec3_from(ray.direction);
    RST_REQUIRE(ctx, fabs(dvec3_dot(direction, direction) - 1) < 0x1p-10,
                "the ray's direction has length %g, not 1", dvec3_length(direction));
    RST_REQUIRE(ctx, hit, "the output for the hit is NULL");
    return RST_OK;
}

rst_result rst_classic_ray_sphere(rst_context *ctx, rst_classic_ray ray, rst_sphere sphere,
                                  rst_classic_hit *hit)
{
    RST_PURE_SCOPE(&ray, &sphere);
    RST_TRY(check_ray(ctx, ray, hit));
    dvec3 o = dvec3_from(ray.origin), d = dvec3_from(ray.direction), c = dvec3_from(sphere.center);
    double t = (c.x - o.x) * d.x + (c.z - o.z) * d.z + (c.y - o.y) * d.y, radius = sphere.radius;
    double x = (float)((float)(t * d.x + o.x) - c.x);
    double y = (float)(t * d.y + o.y - c.y);
    double z = (float)(t * d.z) + o.z - c.z;
    bool found = t >= -radius && z * z + y * y + x * x <= radius * radius;
    *hit = found ? (rst_classic_hit){true, (float)t} : miss;
    return RST_OK;
}

RST_INLINE rst_classic_hit test_triangle(rst_classic_ray ray, rst_vec3 v0, rst_vec3 v1, rst_vec3 v2)
{
    first_half test =
        start_test(ray, lane_vec3_splat(v0), lane_vec3_splat(v1), lane_vec3_splat(v2));
    float u = (float)test.u[0];
    if (!(fabs(test.determinant[0]) >= 0x1p-22 && test.u[0] >= 0 && u <= 1)) {
        return miss;
    }
    lane_vec3 q = rounded_cross(test.to_origin, test.edge1);
    dvec3 d = dvec3_from(ray.direction), b = {test.edge2.x, test.edge2.y, test.edge2.z};
    double v = (q.y * d.y + q.x * d.x + q.z * d.z) * test.reciprocal;
    if (!(v >= 0 && u + v <= 1)) {
        return miss;
    }
    return (rst_classic_hit){true, (float)((q.y * b.y + q.z * b.z + q.x * b.x) * test.reciprocal)};
}

rst_result rst_classic_ray_triangle(rst_context *ctx, rst_classic_ray ray,
                                    const rst_vec3 triangle[3], rst_classic_hit *hit)
{
    RST_PURE_SCOPE(&ray);
    RST_TRY(check_ray(ctx, ray, hit));
    RST_REQUIRE(ctx, triangle, "the triangle is NULL");
    *hit = test_triangle(ray, triangle[0], triangle[1], triangle[2]);
    return RST_OK;
}

static const rst_prefilter_kernels *kernels(const rst_context *ctx)
{
    rst_isa isa = rst_context_isa(ctx);
    return RST_SELECT_KERNELS(rst_prefilter, isa);
}

static rst_result check_mesh(rst_context *ctx, const void *vertices, size_t vertex_count,
                             rst_classic_faces faces)
{
    RST_REQUIRE(ctx, ctx && vertices && faces.indices, "the vertices or the indices are NULL");
    RST_REQUIRE(ctx, (unsigned)faces.topology <= RST_CLASSIC_FAN, "unknown topology %d",
                (int)faces.topology);
    RST_REQUIRE(ctx,
                faces.index_count >= 3 &&
                    (faces.topology != RST_CLASSIC_LIST || faces.index_count % 3 == 0),
                "%zu indices do not make whole triangles", faces.index_count);
    size_t highest = kernels(ctx)->highest_index(faces.indices, faces.index_count);
    RST_REQUIRE(ctx, highest < vertex_count, "a face uses vertex %zu, but there are %zu", highest,
                vertex_count);
    return RST_OK;
}

static rst_classic_hit nearest_face(const rst_context *ctx, rst_classic_ray ray,
                                    rst_classic_mesh mesh, float least_distance)
{
    rst_classic_faces faces = mesh.faces;
    size_t count =
        faces.topology == RST_CLASSIC_LIST ? faces.index_count / 3 : faces.index_count - 2;
    rst_classic_hit best = miss;
    /* With a single vertex, every face is a point and is missed. */
    for (size_t first = 0; first < count && mesh.vertex_count > 1; first += RST_PREFILTER_FACES) {
        uint32_t kept[RST_PREFILTER_FACES];
        size_t kept_count = kernels(ctx)->prefilter(
            &ray, &mesh, first, RST_MIN(count - first, RST_PREFILTER_FACES), kept);
        for (size_t i = 0; i < kept_count; i++) {
            size_t face = first + kept[i];
            rst_classic_hit hit = test_triangle(ray, mesh.vertices[rst_face_vertex(faces, face, 0)],
                                                mesh.vertices[rst_face_vertex(faces, face, 1)],
                                                mesh.vertices[rst_face_vertex(faces, face, 2)]);
            if (hit.distance >= least_distance && hit.distance < best.distance) {
                best = (rst_classic_hit){true, hit.distance, face};
            }
        }
    }
    return best;
}

rst_result rst_classic_pick(rst_context *ctx, rst_classic_ray ray, const rst_vec3 *vertices,
                            size_t vertex_count, rst_classic_faces faces, rst_classic_hit *hit)
{
    RST_PURE_SCOPE(&ray);
    RST_TRY(check_ray(ctx, ray, hit));
    RST_TRY(check_mesh(ctx, vertices, vertex_count, faces));
    *hit = nearest_face(ctx, ray, (rst_classic_mesh){vertices, vertex_count, faces}, -INFINITY);
    return RST_OK;
}

rst_result rst_classic_pick_skinned(rst_context *ctx, rst_classic_ray ray, rst_bones bones,
                                    const rst_skinned_vertex *vertices, size_t vertex_count,
                                    rst_classic_faces faces, rst_classic_hit *hit)
{
    RST_PURE_SCOPE(&ray);
    RST_TRY(check_ray(ctx, ray, hit));
    RST_TRY(check_mesh(ctx, vertices, vertex_count, faces));
    rst_vec3 *posed = rst_alloc(ctx, vertex_count, sizeof *posed);
    if (!posed) {
        return rst_out_of_memory(ctx);
    }
    rst_result result = rst_skin_vertices(ctx, bones, vertices, vertex_count, posed);
    if (result == RST_OK) {
        *hit = nearest_face(ctx, ray, (rst_classic_mesh){posed, vertex_count, faces}, 0);
    }
    rst_free(ctx, posed);
    return result;
}
