/* Keeps a model that lies far from the origin from falling apart in single precision. */
#include "formats/read/reader.h"

#include <math.h>

enum {
    SAMPLES = 4096 /* vertices; a box that is too small only errs towards recentring */
};

typedef struct box {
    double low[3], high[3];
} box;

static const box empty = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void grow(box *bounds, const rst_vec3 *positions, size_t count, size_t samples,
                 const rst_mat4 *world)
{
    const float *m = world->m;
    for (size_t i = 0; i < count; i += count / samples + 1) {
        double p[3] = {positions[i].x, positions[i].y, positions[i].z};
        for (int k = 0; k < 3; k++) {
            double value = p[0] * m[k] + p[1] * m[4 + k] + p[2] * m[8 + k] + m[12 + k];
            bounds->low[k] = RST_MIN(value, bounds->low[k]);
            bounds->high[k] = RST_MAX(value, bounds->high[k]);
        }
    }
}

/* Gives the centre, rounded to float, so that subtracting it from a float nearby is exact. */
static bool is_far(const box *bounds, double center[3])
{
    bool far_out = rst_model_far_origin(bounds->low, bounds->high, center);
    for (int k = 0; k < 3; k++) {
        center[k] = (float)center[k];
        far_out = far_out && isfinite(center[k]);
    }
    return far_out;
}

static rst_result recenter_mesh(rst_reader *reader, rst_model_mesh *mesh)
{
    const rst_mat4 identity = RST_MAT4_IDENTITY;
    rst_model_part *parts = (rst_model_part *)mesh->parts;
    box bounds = empty;
    for (size_t i = 0; i < mesh->part_count; i++) {
        grow(&bounds, parts[i].positions, parts[i].vertex_count, SAMPLES, &identity);
    }
    double center[3];
    if (!is_far(&bounds, center)) {
        return RST_OK;
    }
    for (size_t i = 0; i < mesh->part_count; i++) {
        /* A copy, as other meshes may share the array. */
        RST_TRY(RST_CHARGE(reader, unpacked_bytes, parts[i].vertex_count * sizeof(rst_vec3)));
        rst_vec3 *moved = rst_model_alloc(reader->model, parts[i].vertex_count, sizeof *moved);
        RST_NEED(reader, moved);
        for (size_t v = 0; v < parts[i].vertex_count; v++) {
            rst_vec3 p = parts[i].positions[v];
            moved[v] = (rst_vec3){(float)(p.x - center[0]), (float)(p.y - center[1]),
                                  (float)(p.z - center[2])};
        }
        parts[i].positions = moved;
    }
    for (int k = 0; k < 3; k++) {
        mesh->origin[k] += center[k];
    }
    return RST_OK;
}

rst_result rst_recenter(rst_reader *reader, bool *read_again)
{
    rst_model *model = reader->model;
    rst_model_mesh *meshes = (rst_model_mesh *)model->meshes;
    if (!read_again) {
        memcpy(model->origin, reader->origin, sizeof model->origin);
        for (size_t i = 0; i < model->mesh_count; i++) {
            memcpy(meshes[i].origin, reader->origin, sizeof meshes[i].origin);
        }
        return RST_OK;
    }
    rst_pose *pose = NULL;
    RST_TRY(rst_pose_create(reader->ctx, model, NULL, &pose));
    box bounds = empty;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const rst_pose_instance *instance = &pose->instances[i];
        grow(&bounds, instance->positions, instance->part->vertex_count,
             SAMPLES / pose->instance_count + 4, &instance->world);
    }
    rst_pose_destroy(pose);

    double center[3];
    if (!is_far(&bounds, center)) {
        return RST_OK;
    }
    *read_again = reader->rounds;
    memcpy(reader->rounds ? reader->origin : model->origin, center, sizeof center);
    for (size_t i = 0; i < model->mesh_count && !reader->rounds; i++) {
        RST_TRY(recenter_mesh(reader, &meshes[i]));
    }
    return RST_OK;
}
