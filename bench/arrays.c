/* bench arrays [COUNT]: array calls and classic pickers, against loops over single calls. */
#include "math/shapes.h"
#include "suites.h"
#include "timing.h"

#include <rastrum/rastrum.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COUNT = 65536,
    BONES = 64,
    MIN_WORK = 65536 /* elements in one timed run */
};

typedef struct results {
    rst_vec3 points[MAX_COUNT];
    rst_vec4 vectors[MAX_COUNT];
    bool seen[MAX_COUNT];
    size_t face;
} results;

typedef struct workload {
    rst_context *ctx;
    size_t count;
    rst_mat4 matrices[BONES];
    rst_frustum frustum;
    rst_vec3 points[MAX_COUNT], posed[MAX_COUNT];
    rst_vec4 vectors[MAX_COUNT];
    rst_sphere spheres[MAX_COUNT];
    rst_box boxes[MAX_COUNT];
    rst_skinned_vertex vertices[MAX_COUNT];
    uint16_t indices[6 * MAX_COUNT];
    rst_classic_faces faces;
    results results[2], *out;
    void (*run)(struct workload *w);
} workload;

static const rst_classic_ray ray = {{0.13f, 3, -2.2f}, {0, -0.8f, 0.6f}};

/* The points form a rough height field, with two faces for each. */
static void fill(workload *w)
{
    test_random random = {1};
    for (int i = 0; i < BONES; i++) {
        w->matrices[i] = (rst_mat4)RST_MAT4_IDENTITY;
        w->matrices[i].m[13] = random_between(&random, 0, 0.01f);
    }
    rst_camera camera = {.view = RST_MAT4_IDENTITY};
    rst_perspective(NULL, 1, 1.5f, 0.1f, 9, &camera.projection);
    rst_camera_frustum(NULL, &camera, &w->frustum);
    size_t side = (size_t)sqrt((double)w->count);
    w->faces = (rst_classic_faces){RST_CLASSIC_LIST, w->indices};
    for (size_t i = 0; i < w->count; i++) {
        size_t row = i / side, column = i % side;
        float step = 2 / (float)side;
        rst_vec3 p = random_point(
            &random, (rst_vec3){(float)column * step - 1, 0, (float)row * step - 1}, step / 4);
        w->points[i] = p;
        w->vectors[i] = (rst_vec4){p.x, p.y, p.z, 1};
        w->spheres[i] = (rst_sphere){p, 0.1f};
        w->boxes[i] = (rst_box){p, {p.x + 0.1f, p.y + 0.1f, p.z + 0.1f}};
        w->vertices[i] = random_skinning(&random, p, BONES);
        const uint8_t weights[4][4] = {{255}, {200, 55}, {150, 60, 45}, {100, 80, 50, 25}};
        uint32_t used = random_below(&random, 4);
        for (int slot = 0; slot < 4; slot++) {
            w->vertices[i].weights[slot] = weights[used][slot];
            w->vertices[i].bones[slot] %= BONES;
        }
        const size_t quad[6] = {i, i + 1, i + side, i + side, i + 1, i + side + 1};
        for (int k = 0; k < 6 && column + 1 < side && row + 1 < side; k++) {
            w->indices[w->faces.index_count++] = (uint16_t)quad[k];
        }
    }
}

static void points_at_once(workload *w)
{
    rst_transform_points(w->ctx, w->matrices[0], w->points, w->count, w->out->points);
}

static void points_singly(workload *w)
{
    for (size_t i = 0; i < w->count; i++) {
        w->out->points[i] = rst_transform_point(w->matrices[0], w->points[i]);
    }
}

static void vectors_at_once(workload *w)
{
    rst_transform_vec4s(w->ctx, w->matrices[0], w->vectors, w->count, w->out->vectors);
}

static void vectors_singly(workload *w)
{
    for (size_t i = 0; i < w->count; i++) {
        w->out->vectors[i] = rst_transform_vec4(w->matrices[0], w->vectors[i]);
    }
}

static void spheres_at_once(workload *w)
{
    rst_frustum_sees_spheres(w->ctx, &w->frustum, w->spheres, w->count, w->out->seen);
}

static void spheres_singly(workload *w)
{
    for (size_t i = 0; i < w->count; i++) {
        w->out->seen[i] = rst_frustum_sees_sphere(&w->frustum, w->spheres[i]);
    }
}

static void boxes_at_once(workload *w)
{
    rst_frustum_sees_boxes(w->ctx, &w->frustum, w->boxes, w->count, w->out->seen);
}

static void boxes_singly(workload *w)
{
    for (size_t i = 0; i < w->count; i++) {
        w->out->seen[i] = rst_frustum_sees_box(&w->frustum, w->boxes[i]);
    }
}

static void skin_at_once(workload *w)
{
    rst_skin_vertices(w->ctx, (rst_bones){w->matrices, BONES}, w->vertices, w->count,
                      w->out->points);
}

static void skin_each_into(workload *w, rst_vec3 *posed)
{
    for (size_t i = 0; i < w->count; i++) {
        rst_skin_vertex(w->ctx, (rst_bones){w->matrices, BONES}, w->vertices[i], &posed[i]);
    }
}

static void skin_singly(workload *w)
{
    skin_each_into(w, w->out->points);
}

static void pick_at_once(workload *w)
{
    rst_classic_hit hit = {0};
    rst_classic_pick(w->ctx, ray, w->points, w->count, w->faces, &hit);
    w->out->face = hit.face;
}

static void test_each_face(workload *w, const rst_vec3 *points)
{
    float nearest = INFINITY;
    for (size_t i = 0; i < w->faces.index_count; i += 3) {
        const rst_vec3 face[3] = {points[w->indices[i]], points[w->indices[i + 1]],
                                  points[w->indices[i + 2]]};
        rst_classic_hit hit;
        if (rst_classic_ray_triangle(w->ctx, ray, face, &hit) == RST_OK && hit.distance < nearest) {
            nearest = hit.distance;
            w->out->face = i / 3;
        }
    }
}

static void pick_singly(workload *w)
{
    test_each_face(w, w->points);
}

static void pick_skinned_at_once(workload *w)
{
    rst_classic_hit hit = {0};
    rst_classic_pick_skinned(w->ctx, ray, (rst_bones){w->matrices, BONES}, w->vertices, w->count,
                             w->faces, &hit);
    w->out->face = hit.face;
}

static void pick_skinned_singly(workload *w)
{
    skin_each_into(w, w->posed);
    test_each_face(w, w->posed);
}

static void repeat(void *argument)
{
    workload *w = argument;
    for (size_t i = 0; i < MIN_WORK / w->count; i++) {
        w->run(w);
    }
}

static double nanoseconds_each(workload *w, void (*run)(workload *), results *out)
{
    w->run = run;
    w->out = memset(out, 0, sizeof *out);
    size_t elements = MIN_WORK / w->count * w->count;
    return bench_measure(repeat, w, 50).best * 1e6 / (double)elements;
}

int bench_arrays(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*at_once)(workload *), (*singly)(workload *);
    } comparisons[] = {
        {"transform points", points_at_once, points_singly},
        {"transform vec4s", vectors_at_once, vectors_singly},
        {"cull spheres", spheres_at_once, spheres_singly},
        {"cull boxes", boxes_at_once, boxes_singly},
        {"skin", skin_at_once, skin_singly},
        {"classic pick", pick_at_once, pick_singly},
        {"classic skinned pick", pick_skinned_at_once, pick_skinned_singly},
    };
    long count = argc > 0 ? strtol(argv[0], NULL, 10) : 10000;
    workload *w = count >= 4 && count <= MAX_COUNT ? calloc(1, sizeof *w) : NULL;
    if (!w || rst_context_create(NULL, &w->ctx) != RST_OK) {
        fputs("usage: bench arrays [COUNT, 4 to 65536]\n", stderr);
        free(w);
        return 2;
    }
    w->count = (size_t)count;
    fill(w);
    printf("%ld elements, %s; ns for each: at once, then singly\n", count,
           rst_isa_name(rst_context_isa(w->ctx)));
    int status = 0;
    for (size_t i = 0; i < sizeof comparisons / sizeof *comparisons; i++) {
        double at_once = nanoseconds_each(w, comparisons[i].at_once, &w->results[0]);
        double singly = nanoseconds_each(w, comparisons[i].singly, &w->results[1]);
        bool wrong = memcmp(&w->results[0], &w->results[1], sizeof(results)) != 0;
        printf("%-22s %7.2f %7.2f %6.1fx%s\n", comparisons[i].name, at_once, singly,
               singly / at_once, wrong ? "  WRONG" : "");
        status |= wrong;
    }
    rst_context_destroy(w->ctx);
    free(w);
    return status;
}
