#include "math/shapes.h"
#include "support/counting_allocator.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

static const rst_vec3 zero = {0, 0, 0};

static rst_bvh *build(rst_context *ctx, rst_bvh_desc desc)
{
    rst_bvh *bvh = NULL;
    CHECK_OK(ctx, rst_bvh_create(ctx, &desc, &bvh));
    return bvh;
}

static rst_hit pick(const rst_bvh *bvh, rst_ray ray)
{
    rst_hit hit;
    CHECK(rst_bvh_pick(bvh, &ray, &hit) == RST_OK, "a valid ray was refused");
    return hit;
}

static rst_ray ray_between(rst_vec3 from, rst_vec3 to)
{
    return (rst_ray){from, {to.x - from.x, to.y - from.y, to.z - from.z}};
}

static rst_vec3 mix(rst_vec3 a, rst_vec3 b, float t)
{
    return (rst_vec3){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
}

static bool same_hit(rst_hit a, rst_hit b)
{
    return a.found == b.found && a.front_face == b.front_face && a.instance == b.instance &&
           a.id == b.id && a.triangle == b.triangle && a.distance == b.distance &&
           !memcmp(&a.position, &b.position, sizeof(rst_vec3)) &&
           !memcmp(&a.barycentrics, &b.barycentrics, sizeof(rst_vec3));
}

/* Triangles of many sizes, with repeats, flat ones and broken ones. Free its positions. */
static rst_bvh_mesh random_soup(test_random *random, size_t count, float scale, bool awkward)
{
    rst_vec3 *v = malloc(3 * count * sizeof *v);
    CHECK(v, "out of memory");
    for (size_t i = 0; i < count; i++) {
        rst_vec3 center = random_point(random, zero, scale), *t = &v[3 * i];
        float size = ldexpf(scale, -(int)random_below(random, 8));
        for (int k = 0; k < 3; k++) {
            t[k] = random_point(random, center, size);
        }
        uint32_t oddity = awkward ? random_below(random, 16) : 16;
        if (oddity < 4) {
            t[0].y = t[1].y = t[2].y = (float)oddity * scale / 4;
        } else if (oddity == 4 && i > 0) {
            memcpy(t, &v[3 * random_below(random, (uint32_t)i)], 3 * sizeof *t);
        } else if (oddity == 5) {
            t[1].z = i % 3 == 0 ? NAN : i % 3 == 1 ? INFINITY : t[0].z;
        }
    }
    return (rst_bvh_mesh){v, .vertex_count = 3 * count, .triangle_count = count};
}

/* At a vertex or an edge, often along an axis or from afar: where boxes are tightest. */
static rst_ray grazing_ray(test_random *random, rst_bvh_mesh mesh, const rst_mat4 *transform,
                           float scale)
{
    const rst_vec3 *t =
        (const rst_vec3 *)mesh.positions + 3 * random_below(random, (uint32_t)mesh.triangle_count);
    rst_vec3 target = mix(t[0], t[2], random_below(random, 2) ? 0 : random_between(random, 0, 1));
    target = isfinite(target.z) ? rst_transform_point(*transform, target) : zero;
    rst_vec3 from =
        random_point(random, target, scale * (random_below(random, 4) ? 2.0f : 3000.0f));
    from.x = random_below(random, 4) ? from.x : target.x;
    from.y = random_below(random, 4) ? from.y : target.y;
    from.z = from.z == target.z ? from.z + scale : from.z;
    rst_ray ray = ray_between(from, target);
    ray.t_min = random_below(random, 2) ? 0 : random_between(random, 0.99f, 1);
    ray.t_max = random_below(random, 2) ? 0 : random_between(random, 1, 1.01f);
    return ray;
}

/* A BVH of one triangle has no boxes, so this is the bare triangle test on each in turn. */
static void brute_force(rst_context *ctx, rst_bvh_mesh mesh, rst_bvh_instance instance,
                        uint32_t number, const rst_ray *rays, size_t count, rst_hit *best)
{
    for (uint32_t t = 0; t < mesh.triangle_count; t++) {
        rst_bvh_mesh one = {(const rst_vec3 *)mesh.positions + 3 * t, .vertex_count = 3,
                            .triangle_count = 1};
        rst_bvh *bvh = build(ctx, (rst_bvh_desc){&one, 1, &instance, 1});
        for (size_t i = 0; i < count; i++) {
            rst_hit hit = pick(bvh, rays[i]);
            if (hit.distance < best[i].distance) {
                best[i] = hit;
                best[i].instance = number;
                best[i].triangle = t;
            }
        }
        rst_bvh_destroy(bvh);
    }
}

static rst_bvh_instance random_instance(test_random *random, float scale)
{
    rst_bvh_instance instance = {RST_MAT4_IDENTITY, .id = random_bits(random)};
    instance.cull_back_faces = random_below(random, 3) == 0;
    uint32_t kind = random_below(random, 8);
    if (kind > 1) {
        instance.transform = random_transform(random);
        float squash = kind == 2 ? 0 : kind == 3 ? 1e-5f : kind == 4 ? 0.02f : 1;
        for (int i = 0; i < 3; i++) {
            instance.transform.m[4 + i] *= squash;
            instance.transform.m[12 + i] *= scale;
        }
    }
    return instance;
}

TEST(the_tree_equals_brute_force_on_every_path_and_at_any_scale)
{
    enum {
        RAYS = 300,
        MAX_INSTANCES = 24
    };
    test_path paths[TEST_MAX_PATHS];
    size_t path_count = test_paths(paths);
    rst_context *ctx = test_context((test_path){.threads = 1});
    int hits = 0;
    for (uint32_t seed = 0; seed < 30; seed++) {
        test_random random = {seed};
        float scale = ldexpf(1, seed % 3 ? 0 : (int)random_below(&random, 200) - 100);
        size_t count = seed % 2 ? 1 + random_below(&random, MAX_INSTANCES) : 1;
        size_t triangles = seed == 2 ? 17000 : 1 + random_below(&random, 600 / (uint32_t)count);
        rst_bvh_mesh mesh = random_soup(&random, triangles, scale, true);
        rst_bvh_instance instances[MAX_INSTANCES];
        for (size_t i = 0; i < count; i++) {
            instances[i] = random_instance(&random, scale);
        }
        rst_ray rays[RAYS];
        rst_hit want[RAYS], got[RAYS];
        for (size_t i = 0; i < RAYS; i++) {
            rays[i] = grazing_ray(&random, mesh, &instances[i % count].transform, scale);
            want[i] = (rst_hit){.distance = INFINITY};
        }
        for (uint32_t i = 0; i < count; i++) {
            brute_force(ctx, mesh, instances[i], i, rays, RAYS, want);
        }
        for (size_t p = 0; p < path_count; p++) {
            rst_context *other = test_context(paths[p]);
            rst_bvh *bvh = build(other, (rst_bvh_desc){&mesh, 1, instances, count});
            CHECK_OK(other, rst_bvh_pick_batch(bvh, rays, RAYS, got));
            for (size_t i = 0; i < RAYS; i++) {
                CHECK(same_hit(got[i], want[i]), "seed %u, path %zu, ray %zu", (unsigned)seed, p,
                      i);
                hits += p == 0 && got[i].found;
            }
            rst_bvh_destroy(bvh);
            rst_context_destroy(other);
        }
        free((void *)mesh.positions);
    }
    CHECK(hits > 10 * RAYS, "only %d hits", hits);
    rst_context_destroy(ctx);
}

static double volume(const double a[3], const double b[3], const double c[3])
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* An independent test, by signed volumes in the world. The distance is NaN for a miss. */
static rst_hit reference_hit(rst_ray ray, const rst_vec3 *triangle, rst_mat4 transform)
{
    double v[3][3], d[3] = {ray.direction.x, ray.direction.y, ray.direction.z};
    for (int k = 0; k < 3; k++) {
        rst_vec3 p = rst_transform_point(transform, triangle[k]);
        memcpy(v[k], (double[]){p.x - ray.origin.x, p.y - ray.origin.y, p.z - ray.origin.z},
               sizeof v[k]);
    }
    double a = volume(d, v[1], v[2]), b = volume(d, v[2], v[0]), c = volume(d, v[0], v[1]);
    double sum = a + b + c, t = volume(v[0], v[1], v[2]) / sum;
    bool inside = a / sum >= 0 && b / sum >= 0 && c / sum >= 0 && t >= 0;
    return (rst_hit){.front_face = (sum < 0) != (rst_mat4_determinant(transform) < 0),
                     .distance = inside ? (float)t : NAN,
                     .position = {(float)(ray.origin.x + t * d[0]),
                                  (float)(ray.origin.y + t * d[1]),
                                  (float)(ray.origin.z + t * d[2])},
                     .barycentrics = {(float)(a / sum), (float)(b / sum), (float)(c / sum)}};
}

static bool close_to(rst_vec3 a, rst_vec3 b, float tolerance)
{
    return fabsf(a.x - b.x) + fabsf(a.y - b.y) + fabsf(a.z - b.z) < tolerance;
}

TEST(hits_agree_with_an_independent_test_in_world_space)
{
    rst_context *ctx = test_context((test_path){0});
    test_random random = {5};
    const rst_bvh_mesh meshes[2] = {random_soup(&random, 100, 1, false),
                                    random_soup(&random, 9, 1, false)};
    rst_bvh_instance instances[8];
    for (uint32_t i = 0; i < COUNT(instances); i++) {
        instances[i] = (rst_bvh_instance){random_transform(&random), i % 2, 100 + i, i % 3 == 0};
    }
    rst_bvh *bvh = build(ctx, (rst_bvh_desc){meshes, 2, instances, COUNT(instances)});
    int hits = 0;
    for (int r = 0; r < 2000; r++) {
        rst_vec3 from = random_point(&random, zero, 2);
        rst_ray ray = ray_between(from, random_point(&random, zero, 1));
        rst_hit got = pick(bvh, ray), want = {.distance = INFINITY};
        for (uint32_t i = 0; i < COUNT(instances); i++) {
            for (uint32_t t = 0; t < meshes[i % 2].triangle_count; t++) {
                const rst_vec3 *triangle = (const rst_vec3 *)meshes[i % 2].positions + 3 * t;
                rst_hit hit = reference_hit(ray, triangle, instances[i].transform);
                if (hit.distance < want.distance && (hit.front_face || i % 3 != 0)) {
                    want = hit;
                    want.id = 100 + i;
                    want.triangle = t;
                }
            }
        }
        CHECK(got.id == want.id && got.triangle == want.triangle &&
                  got.front_face == want.front_face &&
                  close_to(got.position, want.position, 1e-3f) &&
                  close_to(got.barycentrics, want.barycentrics, 1e-2f) &&
                  (!got.found || fabsf(got.distance - want.distance) < 1e-3f),
              "ray %d", r);
        hits += got.found;
    }
    CHECK(hits > 500, "only %d hits", hits);
    rst_bvh_destroy(bvh);
    free((void *)meshes[0].positions);
    free((void *)meshes[1].positions);
    rst_context_destroy(ctx);
}

enum {
    RINGS = 24,
    BALL_VERTICES = (RINGS + 1) * RINGS,
    BALL_TRIANGLES = 2 * RINGS * RINGS
};

/* A closed, bumpy ball with 16-bit indices and padded vertices. */
typedef struct ball {
    rst_vec4 vertices[BALL_VERTICES];
    uint16_t indices[3 * BALL_TRIANGLES];
} ball;

static void make_ball(ball *out, test_random *random, rst_vec3 center, float radius)
{
    for (int i = 0; i < BALL_VERTICES; i++) {
        int ring = i / RINGS, next = ring * RINGS + (i + 1) % RINGS;
        double down = RST_PI * ring / RINGS, around = 2 * RST_PI * i / RINGS;
        double across = ring % RINGS ? radius * sin(down) * random_between(random, 0.9f, 1) : 0;
        out->vertices[i] = (rst_vec4){center.x + (float)(across * cos(around)),
                                      center.y + (float)(radius * cos(down)),
                                      center.z + (float)(across * sin(around)), NAN};
        const int quad[6] = {i, next, i + RINGS, next, next + RINGS, i + RINGS};
        for (int k = 0; k < 6 && ring < RINGS; k++) {
            out->indices[6 * i + k] = (uint16_t)quad[k];
        }
    }
}

TEST(no_ray_escapes_a_closed_mesh_through_an_edge_or_a_vertex)
{
    rst_context *ctx = test_context((test_path){0});
    for (uint32_t seed = 0; seed < 60; seed++) {
        test_random random = {seed};
        float radius = ldexpf(1, (int)random_below(&random, 200) - 100);
        rst_vec3 center = random_point(&random, zero, seed % 2 ? radius * 1000 : 0);
        ball b;
        make_ball(&b, &random, center, radius);
        /* Its halves are two meshes, so the seam runs between instances. */
        rst_bvh_mesh halves[2];
        rst_bvh_instance instances[2] = {{RST_MAT4_IDENTITY, 0}, {RST_MAT4_IDENTITY, 1}};
        for (int i = 0; i < 2; i++) {
            halves[i] = (rst_bvh_mesh){b.vertices,
                                       sizeof(rst_vec4),
                                       BALL_VERTICES,
                                       b.indices + i * 3 * BALL_TRIANGLES / 2,
                                       2,
                                       BALL_TRIANGLES / 2};
        }
        rst_mat4 *m = &instances[0].transform;
        m->m[1] = seed % 3 ? random_between(&random, -1, 1) : 0;
        m->m[10] = seed % 3 ? random_between(&random, 0.05f, 3) : 1;
        instances[1].transform = *m;
        rst_bvh *bvh = build(ctx, (rst_bvh_desc){halves, 2, instances, 2});
        for (int i = 0; i < 3 * BALL_TRIANGLES; i++) {
            rst_vec3 ends[2];
            memcpy(&ends[0], &b.vertices[b.indices[i]], sizeof(rst_vec3));
            memcpy(&ends[1], &b.vertices[b.indices[i - i % 3 + (i + 1) % 3]], sizeof(rst_vec3));
            rst_vec3 to = mix(ends[0], ends[1], i % 2 ? 0 : random_between(&random, 0, 1));
            rst_vec3 from = random_point(&random, center, i % 5 ? radius / 3 : 0);
            rst_hit hit =
                pick(bvh, ray_between(rst_transform_point(*m, from), rst_transform_point(*m, to)));
            CHECK(hit.found && hit.distance < 1.01f, "seed %u, edge %d", (unsigned)seed, i);
        }
        rst_bvh_destroy(bvh);
    }
    rst_context_destroy(ctx);
}

static const rst_vec3 corner[3] = {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}};
static const rst_bvh_mesh corner_mesh = {corner, .vertex_count = 3, .triangle_count = 1};

TEST(a_flattened_instance_is_hit_and_nothing_behind_the_ray_is)
{
    rst_context *ctx = test_context((test_path){0});
    rst_bvh_instance flat = {{{[0] = 2, [5] = 1, [14] = -1, [15] = 1}}, .id = 7};
    rst_bvh *bvh = build(ctx, (rst_bvh_desc){&corner_mesh, 1, &flat, 1});
    rst_hit want = {true, true, 0, 7, 0, 3, {2, 2, -1}, {0.25f, 0.25f, 0.5f}};
    CHECK(same_hit(pick(bvh, (rst_ray){{2, 2, 2}, {0, 0, -1}}), want), "in front");
    CHECK(same_hit(pick(bvh, (rst_ray){{2, 2, 2}, {0, 0, -1}, 3, 3}), want), "ends count");
    CHECK(!pick(bvh, (rst_ray){{2, 2, 2}, {0, 0, 1}}).found, "behind");
    CHECK(!pick(bvh, (rst_ray){{2, 2, 2}, {0, 0, -1}, 0, 2.9f}).found, "too far");
    rst_bvh_destroy(bvh);
    flat.transform.m[0] = flat.transform.m[5] = 0;
    bvh = build(ctx, (rst_bvh_desc){&corner_mesh, 1, &flat, 1});
    CHECK(!pick(bvh, (rst_ray){{0, 0, 2}, {0, 0, -1}}).found, "scaled to a point");
    rst_bvh_destroy(bvh);
    bvh = build(ctx, (rst_bvh_desc){0});
    CHECK(!pick(bvh, (rst_ray){{2, 2, 2}, {0, 0, -1}}).found, "empty");
    rst_bvh_destroy(bvh);
    rst_context_destroy(ctx);
}

/* Copies of one triangle cannot be split, and sizes that halve split one at a time. */
TEST(meshes_that_defeat_splitting_still_build)
{
    enum {
        TRIANGLES = 20000
    };
    rst_context *ctx = test_context((test_path){0});
    rst_vec3 *v = malloc(sizeof(rst_vec3[3]) * TRIANGLES);
    CHECK(v, "out of memory");
    for (int sizes = 1; sizes <= 201; sizes += 200) {
        for (int i = 0; i < 3 * TRIANGLES; i++) {
            v[i] = mix(zero, corner[i % 3], ldexpf(1, i / 3 % sizes - 100));
        }
        rst_bvh_mesh mesh = {v, .vertex_count = 3 * TRIANGLES, .triangle_count = TRIANGLES};
        rst_bvh *bvh = build(ctx, (rst_bvh_desc){&mesh, 1});
        rst_hit hit = pick(bvh, (rst_ray){{0x1p-100f, 0x1p-100f, 1}, {0, 0, -1}});
        CHECK(hit.found && hit.triangle == 0 && hit.distance == 1, "%d sizes", sizes);
        rst_bvh_destroy(bvh);
    }
    free(v);
    rst_context_destroy(ctx);
}

TEST(bad_input_is_named_and_nothing_is_written)
{
    rst_context *ctx = test_context((test_path){0});
    const uint32_t indices[] = {0, 1, 3};
    const rst_bvh_mesh meshes[] = {{corner, 0, 3, indices, 4, 1},
                                   {corner, 8, 3, NULL, 0, 1},
                                   {corner, 0, 3, indices, 1, 1},
                                   {.triangle_count = SIZE_MAX}};
    const rst_bvh_instance instances[] = {{RST_MAT4_IDENTITY, 1}, {{{0}}, 0}};
    const struct {
        rst_bvh_desc desc;
        const char *message;
    } cases[] = {
        {{&meshes[0], 1}, "vertex 3"},
        {{&meshes[1], 1}, "stride"},
        {{&meshes[2], 1}, "2 or 4"},
        {{&meshes[3], 1}, "limit"},
        {{NULL, 1}, "NULL"},
        {{&corner_mesh, 1, &instances[0], 1}, "mesh 1"},
        {{&corner_mesh, 1, &instances[1], 1}, "affine"},
    };
    rst_bvh *bvh = NULL;
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK(rst_bvh_create(ctx, &cases[i].desc, &bvh) != RST_OK && !bvh, "case %zu", i);
        CHECK(strstr(rst_error_message(ctx), cases[i].message), "%s", rst_error_message(ctx));
    }
    bvh = build(ctx, (rst_bvh_desc){&corner_mesh, 1});
    const rst_ray rays[] = {{{1, 1, 1}, {0, 0, -1}},
                            {{1, 1, 1}},
                            {{NAN, 1, 1}, {0, 0, -1}},
                            {{1, 1, 1}, {0, 0, -1}, -1}};
    rst_hit hits[COUNT(rays)] = {{.id = 9}};
    for (size_t i = 1; i < COUNT(rays); i++) {
        CHECK(rst_bvh_pick(bvh, &rays[i], hits) == RST_ERR_ARGUMENT, "ray %zu", i);
    }
    CHECK(rst_bvh_pick_batch(bvh, rays, COUNT(rays), hits) == RST_ERR_ARGUMENT, "batch");
    CHECK(strstr(rst_error_message(ctx), "rays[1]") && hits[0].id == 9, "%s",
          rst_error_message(ctx));
    rst_bvh_destroy(bvh);
    rst_context_destroy(ctx);
}

TEST(any_allocation_may_fail)
{
    counting_allocator heap = {0};
    rst_context *ctx = NULL;
    const rst_context_desc with_heap = counting_context_desc(&heap, 2);
    CHECK_OK(ctx, rst_context_create(&with_heap, &ctx));
    const rst_bvh_mesh meshes[2] = {random_soup(&(test_random){1}, 17000, 1, false), corner_mesh};
    rst_bvh *bvh = NULL;
    int failures = 0;
    for (; !bvh; failures++) {
        fail_allocation(&heap, failures + 1);
        rst_result result = rst_bvh_create(ctx, &(rst_bvh_desc){meshes, 2}, &bvh);
        CHECK(result == (allocation_failed(&heap) ? RST_ERR_MEMORY : RST_OK), "allocation %d",
              failures);
    }
    CHECK(failures > 10 && pick(bvh, (rst_ray){{3, 0.5f, 1}, {0, 0, -1}}).id == 1, "%d", failures);
    rst_bvh_destroy(bvh);
    rst_context_destroy(ctx);
    free((void *)meshes[0].positions);
    CHECK(heap.live == 0, "%d leaks", (int)heap.live);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_equals_brute_force_on_every_path_and_at_any_scale),
        cmocka_unit_test(hits_agree_with_an_independent_test_in_world_space),
        cmocka_unit_test(no_ray_escapes_a_closed_mesh_through_an_edge_or_a_vertex),
        cmocka_unit_test(a_flattened_instance_is_hit_and_nothing_behind_the_ray_is),
        cmocka_unit_test(meshes_that_defeat_splitting_still_build),
        cmocka_unit_test(bad_input_is_named_and_nothing_is_written),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
