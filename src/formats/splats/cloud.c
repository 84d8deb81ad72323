#include "formats/read/parts.h"
#include "formats/splats/splats.h"

#include <rastrum/math.h>

#include <math.h>

enum {
    TASK_SPLATS = 16384
};

rst_result rst_cloud_reserve(rst_reader *reader, uint64_t count, int32_t degree, rst_cloud *out)
{
    const size_t harmonics = (size_t)(degree + 1) * (degree + 1) - 1;
    RST_EXPECT(reader, count <= INT32_MAX, "it has 2^31 splats or more");
    RST_TRY(RST_CHARGE(reader, triangles, count));
    RST_TRY(RST_CHARGE(reader, unpacked_bytes,
                       count * ((2 + harmonics) * sizeof(rst_vec3) + 3 * sizeof(rst_vec4))));
    rst_model *model = reader->model;
    *out = (rst_cloud){(size_t)count, harmonics, degree};
    RST_NEED(
        reader,
        (out->positions = rst_model_alloc(model, out->count, sizeof(rst_vec3))) &&
            (out->scales = rst_model_alloc(model, out->count, sizeof(rst_vec3))) &&
            (out->harmonics = rst_model_alloc(model, out->count * harmonics, sizeof(rst_vec3))) &&
            (out->rotations = rst_model_alloc(model, out->count, sizeof(rst_vec4))) &&
            (out->colors = rst_model_alloc(model, out->count, sizeof(rst_vec4))) &&
            (out->point_colors = rst_model_alloc(model, out->count, sizeof(rst_vec4))));
    return RST_OK;
}

float rst_cloud_exp(double x)
{
    return (float)rst_exp2(x * 1.4426950408889634);
}

void rst_complete_quaternion(const float others[3], unsigned largest, float out[4])
{
    float rest = 1;
    for (unsigned i = 0; i < 3; i++) {
        out[i + (i >= largest)] = others[i];
        rest -= others[i] * others[i];
    }
    out[largest] = sqrtf(RST_MAX(rest, 0));
}

static size_t drop_unplaced(rst_cloud *c)
{
    size_t kept = 0;
    for (size_t i = 0; i < c->count; i++) {
        const rst_vec3 at = c->positions[i];
        if (!isfinite(at.x) || !isfinite(at.y) || !isfinite(at.z)) {
            continue;
        }
        if (kept < i) {
            c->positions[kept] = at;
            c->scales[kept] = c->scales[i];
            c->rotations[kept] = c->rotations[i];
            c->colors[kept] = c->colors[i];
            memcpy(c->harmonics + kept * c->harmonic_count, c->harmonics + i * c->harmonic_count,
                   c->harmonic_count * sizeof *c->harmonics);
        }
        kept++;
    }
    const size_t dropped = c->count - kept;
    c->count = kept;
    return dropped;
}

static float to_linear(const float *table, float encoded)
{
    return table[encoded > 0 ? (int)(RST_MIN(encoded, 1) * 255 + 0.5f) : 0];
}

/* For whoever takes the part for plain points. */
static void color_points(void *argument, size_t task, int worker)
{
    (void)worker;
    const rst_cloud *c = argument;
    const float *table = rst_srgb_table();
    for (size_t i = task * TASK_SPLATS; i < RST_MIN((task + 1) * TASK_SPLATS, c->count); i++) {
        const rst_vec4 color = c->colors[i];
        c->point_colors[i] = (rst_vec4){to_linear(table, color.x), to_linear(table, color.y),
                                        to_linear(table, color.z), 1};
    }
}

rst_result rst_cloud_finish(rst_reader *reader, rst_cloud *cloud)
{
    const size_t dropped = drop_unplaced(cloud);
    if (dropped) {
        RST_TRY(rst_warn(reader, "dropped %zu splats whose positions are not finite", dropped));
    }
    rst_parallel_for(reader->ctx, (cloud->count + TASK_SPLATS - 1) / TASK_SPLATS, color_points,
                     cloud);
    rst_model_splats *splats = rst_keep(reader, 1, sizeof *splats);
    RST_NEED(reader, splats);
    *splats = (rst_model_splats){cloud->scales,    cloud->rotations, cloud->colors,
                                 cloud->harmonics, cloud->degree,    cloud->antialiased};
    return rst_set_only_part(reader, (rst_model_part){.topology = RST_MODEL_POINTS,
                                                      .vertex_count = cloud->count,
                                                      .positions = cloud->positions,
                                                      .colors = cloud->point_colors,
                                                      .splats = splats});
}
