#include "splats/clouds.h"

#include "support/random.h"

#include <math.h>
#include <stdlib.h>

/* A sum of uniform numbers, so that it is the same on every machine. */
static float normal(test_random *random)
{
    float sum = 0;
    for (int i = 0; i < 3; i++) {
        sum += random_between(random, -1, 1);
    }
    return sum;
}

static rst_vec3 direction(test_random *random)
{
    rst_vec3 v;
    v.x = normal(random);
    v.y = normal(random);
    v.z = normal(random);
    const float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z) + 1e-9f;
    return (rst_vec3){v.x / length, v.y / length, v.z / length};
}

static void place(test_random *random, rst_vec3 *at, rst_vec3 *across)
{
    const int surface = (int)random_between(random, 0, 10);
    const float u = random_between(random, -4, 4), v = random_between(random, -3, 3),
                off = 0.02f * normal(random);
    if (surface < 3) {
        *at = (rst_vec3){u, off, v};
        *across = (rst_vec3){0, 1, 0};
    } else if (surface < 5) {
        *at = (rst_vec3){u, 1.5f + v / 2, off - 3};
        *across = (rst_vec3){0, 0, 1};
    } else {
        *across = direction(random);
        const float radius = 0.7f + off;
        *at =
            (rst_vec3){(float)(surface - 7) * 1.3f + radius * across->x, 0.7f + radius * across->y,
                       (float)(surface % 2) - 0.5f + radius * across->z};
    }
}

static void make_splat(test_cloud *c, size_t i, float size, test_random *random)
{
    rst_vec3 n;
    place(random, &c->positions[i], &n);
    const rst_vec3 at = c->positions[i], tilt = direction(random);
    /* Turns +z to the surface's normal, give or take; it is not of unit length. */
    c->rotations[i] = (rst_vec4){0.1f * tilt.x - n.y, 0.1f * tilt.y + n.x, tilt.z / 4, 1 + n.z};
    size *= (float)rst_exp2(normal(random));
    const float stretch = (float)rst_exp2(0.8 * normal(random));
    c->scales[i] = (rst_vec3){size * stretch, size / stretch, size / 8};
    const float noise = 0.15f * normal(random), opacity = random_between(random, 0, 1);
    c->colors[i] = (rst_vec4){0.5f + 0.4f * (float)rst_sin(3 * at.x) + noise,
                              0.5f + 0.4f * (float)rst_sin(5 * at.y) + noise,
                              0.5f + 0.4f * (float)rst_sin(4 * at.z) + noise, opacity * opacity};
}

test_cloud *test_cloud_create(size_t count, int32_t degree, uint32_t seed)
{
    const size_t harmonics = count * degree * (degree + 2);
    test_cloud *c = calloc(1, sizeof *c);
    if (!c || !(c->positions = malloc(count * sizeof(rst_vec3))) ||
        !(c->scales = malloc(count * sizeof(rst_vec3))) ||
        !(c->harmonics = malloc((harmonics ? harmonics : 1) * sizeof(rst_vec3))) ||
        !(c->rotations = malloc(count * sizeof(rst_vec4))) ||
        !(c->colors = malloc(count * sizeof(rst_vec4)))) {
        abort();
    }
    test_random random = {seed};
    for (size_t i = 0; i < count; i++) {
        make_splat(c, i, 10 / sqrtf((float)count + 500), &random);
    }
    for (size_t i = 0; i < 3 * harmonics; i++) {
        ((float *)c->harmonics)[i] = random_between(&random, -0.25f, 0.25f);
    }
    c->splats = (rst_model_splats){c->scales, c->rotations, c->colors, c->harmonics, degree};
    c->part = (rst_model_part){RST_MODEL_POINTS, count, c->positions, .splats = &c->splats};
    c->mesh = (rst_model_mesh){.part_count = 1, .parts = &c->part};
    c->model = (rst_model){.mesh_count = 1, .meshes = &c->mesh};
    return c;
}

void test_cloud_destroy(test_cloud *cloud)
{
    free(cloud->positions);
    free(cloud->scales);
    free(cloud->harmonics);
    free(cloud->rotations);
    free(cloud->colors);
    free(cloud);
}
