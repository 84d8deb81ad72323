/* bench pick [SCENE [TRIANGLES]]: builds a BVH and traces single rays, beside Embree, on one
 * thread. */
#include "math/shapes.h"
#include "suites.h"
#include "timing.h"

#include <rastrum/rastrum.h>

#if EMBREE_MAJOR == 3
#include <embree3/rtcore.h>
#else
#include <embree4/rtcore.h>
#endif

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RAY_SIDE = 400,
    RAY_COUNT = RAY_SIDE * RAY_SIDE,
    ROUNDS = 5
};

/* Every scene fits the cube from -1 to 1. */
typedef struct mesh {
    rst_vec3 *vertices;
    uint32_t *indices;
    size_t vertex_count, triangle_count;
} mesh;

static void add_triangle(mesh *m, uint32_t a, uint32_t b, uint32_t c)
{
    memcpy(&m->indices[3 * m->triangle_count++], (uint32_t[]){a, b, c}, sizeof(uint32_t[3]));
}

static void add_torus(mesh *m, size_t triangles, rst_vec3 center, float size)
{
    uint32_t side = (uint32_t)sqrt((double)triangles / 2), base = (uint32_t)m->vertex_count;
    for (uint32_t i = 0; i < side; i++) {
        for (uint32_t j = 0; j < side; j++) {
            double u = 2 * RST_PI * i / side, v = 2 * RST_PI * j / side;
            double tube = size * (0.28 + 0.03 * sin(23 * u) * sin(11 * v));
            double ring = size * 0.68 + tube * cos(v);
            m->vertices[m->vertex_count++] =
                (rst_vec3){center.x + (float)(ring * cos(u)), center.y + (float)(tube * sin(v)),
                           center.z + (float)(ring * sin(u))};
            uint32_t row = base + i * side, next_row = base + (i + 1) % side * side;
            uint32_t next = (j + 1) % side;
            add_triangle(m, row + j, row + next, next_row + j);
            add_triangle(m, next_row + j, row + next, next_row + next);
        }
    }
}

static void add_scattered(mesh *m, size_t triangles, float size, test_random *random)
{
    for (size_t i = 0; i < triangles; i++) {
        rst_vec3 center = random_point(random, (rst_vec3){0}, 1 - size);
        uint32_t base = (uint32_t)m->vertex_count;
        for (int k = 0; k < 3; k++) {
            m->vertices[m->vertex_count++] = random_point(random, center, size);
        }
        add_triangle(m, base, base + 1, base + 2);
    }
}

static void make_torus(mesh *m, size_t triangles)
{
    add_torus(m, triangles, (rst_vec3){0}, 1);
}

static void make_soup(mesh *m, size_t triangles)
{
    add_scattered(m, triangles, 1 / cbrtf((float)triangles), &(test_random){1});
}

/* Objects of very different sizes and detail, among a few huge triangles. */
static void make_clutter(mesh *m, size_t triangles)
{
    test_random random = {2};
    add_scattered(m, 20, 0.7f, &random);
    while (m->triangle_count + 32 < triangles) {
        size_t detail = 32 + (triangles / 32 >> random_below(&random, 10));
        size_t left = triangles - m->triangle_count;
        float size = exp2f(random_between(&random, -6, -2));
        add_torus(m, detail < left ? detail : left, random_point(&random, (rst_vec3){0}, 1 - size),
                  size);
    }
}

/* Incoherent rays join random points around and in the scene; the others are a camera's. */
static void make_rays(rst_ray *rays, bool incoherent)
{
    test_random random = {3};
    rst_camera camera = {.width = RAY_SIDE, .height = RAY_SIDE};
    rst_look_at(NULL, (rst_vec3){1.2f, 1.5f, 2}, (rst_vec3){0}, (rst_vec3){0, 1, 0}, &camera.view);
    rst_perspective(NULL, 0.7f, 1, 0.01f, INFINITY, &camera.projection);
    for (int i = 0; i < RAY_COUNT; i++) {
        if (incoherent) {
            rst_vec3 from = random_point(&random, (rst_vec3){0}, 1.5f);
            rst_vec3 to = random_point(&random, (rst_vec3){0}, 0.7f);
            rays[i] = (rst_ray){from, {to.x - from.x, to.y - from.y, to.z - from.z}, 0, INFINITY};
        } else {
            int row = i / RAY_SIDE, column = i % RAY_SIDE;
            rst_camera_pixel_to_ray(NULL, &camera, (float)column, (float)row, &rays[i]);
        }
    }
}

static RTCScene embree_build(RTCDevice device, const mesh *m)
{
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, m->vertices,
                               0, sizeof(rst_vec3), m->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, m->indices, 0,
                               sizeof(uint32_t[3]), m->triangle_count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene);
    return scene;
}

static float embree_distance(RTCScene scene, const rst_ray *ray)
{
    struct RTCRayHit query = {
        .ray = {ray->origin.x, ray->origin.y, ray->origin.z, ray->t_min, ray->direction.x,
                ray->direction.y, ray->direction.z, .tfar = ray->t_max, .mask = ~0u},
        .hit.geomID = RTC_INVALID_GEOMETRY_ID,
    };
#if EMBREE_MAJOR == 3
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene, &context, &query);
#else
    rtcIntersect1(scene, &query, NULL);
#endif
    return query.ray.tfar;
}

/* The two sides take turns, and each keeps its best time. */
typedef struct comparison {
    rst_context *ctx;
    RTCDevice device;
    rst_bvh *bvh;
    RTCScene scene;
    rst_ray rays[RAY_COUNT];
    float ours[RAY_COUNT], theirs[RAY_COUNT];
} comparison;

static bool time_builds(comparison *c, const mesh *m)
{
    rst_bvh_mesh source = {m->vertices, .vertex_count = m->vertex_count, .indices = m->indices,
                           .triangle_count = m->triangle_count};
    double ours = INFINITY, theirs = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        rst_bvh_destroy(c->bvh);
        double start = bench_now();
        if (rst_bvh_create(c->ctx, &(rst_bvh_desc){&source, 1}, &c->bvh) != RST_OK) {
            fprintf(stderr, "bench: %s\n", rst_error_message(c->ctx));
            return false;
        }
        ours = fmin(ours, bench_now() - start);
        rtcReleaseScene(c->scene);
        start = bench_now();
        c->scene = embree_build(c->device, m);
        theirs = fmin(theirs, bench_now() - start);
    }
    printf(" %8.2f %8.2f %5.2fx", ours, theirs, theirs / ours);
    return true;
}

/* False if the distances differ for more rays than grazing an edge can explain. */
static bool time_rays(comparison *c, bool incoherent)
{
    make_rays(c->rays, incoherent);
    double ours = INFINITY, theirs = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = bench_now();
        for (int i = 0; i < RAY_COUNT; i++) {
            rst_hit hit;
            c->ours[i] = rst_bvh_pick(c->bvh, &c->rays[i], &hit) == RST_OK ? hit.distance : NAN;
        }
        double middle = bench_now();
        for (int i = 0; i < RAY_COUNT; i++) {
            c->theirs[i] = embree_distance(c->scene, &c->rays[i]);
        }
        ours = fmin(ours, middle - start);
        theirs = fmin(theirs, bench_now() - middle);
    }
    printf("  %8.2f %8.2f %5.2fx", RAY_COUNT / ours / 1e3, RAY_COUNT / theirs / 1e3, theirs / ours);
    int different = 0;
    for (int i = 0; i < RAY_COUNT; i++) {
        different += !(c->ours[i] == c->theirs[i] || fabsf(c->ours[i] - c->theirs[i]) < 1e-4f);
    }
    if (different > RAY_COUNT / 5000) {
        printf("  WRONG: %d distances differ", different);
    }
    return different <= RAY_COUNT / 5000;
}

static bool run_scene(comparison *c, const char *name, void (*make)(mesh *, size_t),
                      size_t triangles)
{
    /* Embree reads past the last vertex. */
    mesh m = {calloc(3 * triangles + 1, sizeof(rst_vec3)), calloc(3 * triangles, sizeof(uint32_t))};
    bool right = m.vertices && m.indices;
    if (right) {
        make(&m, triangles);
        printf("%-8s %9zu", name, m.triangle_count);
        right = time_builds(c, &m) && time_rays(c, true) && time_rays(c, false);
        putchar('\n');
    }
    free(m.vertices);
    free(m.indices);
    return right;
}

int bench_pick(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*make)(mesh *, size_t);
    } scenes[] = {{"torus", make_torus}, {"soup", make_soup}, {"clutter", make_clutter}};
    long triangles = argc > 1 ? strtol(argv[1], NULL, 10) : 1000000;
    comparison *c = triangles >= 100 ? calloc(1, sizeof *c) : NULL;
    int ran = 0;
    bool right = c && rst_context_create(&(rst_context_desc){.threads = 1}, &c->ctx) == RST_OK;
    if (right) {
        /* Told to do without AVX-512, both do. */
        bool avx2 = rst_context_isa(c->ctx) == RST_ISA_AVX2;
        c->device = rtcNewDevice(avx2 ? "threads=1,max_isa=avx2" : "threads=1");
        c->scene = rtcNewScene(c->device);
        printf("Rastrum (%s), then Embree %s\n%18s %24s  %24s  %24s\n",
               rst_isa_name(rst_context_isa(c->ctx)), RTC_VERSION_STRING, "triangles", "build, ms",
               "incoherent, Mrays/s", "camera, Mrays/s");
        for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
            if (argc == 0 || strcmp(argv[0], "all") == 0 || strcmp(argv[0], scenes[i].name) == 0) {
                right &= run_scene(c, scenes[i].name, scenes[i].make, (size_t)triangles);
                ran++;
            }
        }
        rtcReleaseScene(c->scene);
        rtcReleaseDevice(c->device);
        rst_bvh_destroy(c->bvh);
        rst_context_destroy(c->ctx);
    }
    free(c);
    if (!ran) {
        fputs("usage: bench pick [all|torus|soup|clutter [TRIANGLES, 100 or more]]\n", stderr);
        return 2;
    }
    return !right;
}
