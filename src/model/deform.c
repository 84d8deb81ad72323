/* Morphs and skins vertices. */
#include "model/pose.h"

#include <math.h>

static rst_vec3 add_scaled(rst_vec3 a, rst_vec3 b, float scale)
{
    return (rst_vec3){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static rst_vec3 cross(rst_vec3 a, rst_vec3 b)
{
    return (rst_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static rst_vec3 combine(const rst_vec3 axes[3], rst_vec3 v)
{
    rst_vec3 sum = add_scaled((rst_vec3){0}, axes[0], v.x);
    return add_scaled(add_scaled(sum, axes[1], v.y), axes[2], v.z);
}

/* In doubles, as a skin in small units would underflow. */
static rst_vec3 with_length(rst_vec3 v, double length)
{
    double squared = (double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z;
    double scale = squared > 0 ? length / sqrt(squared) : 0;
    return (rst_vec3){(float)(v.x * scale), (float)(v.y * scale), (float)(v.z * scale)};
}

/* Adds to those of the vertices from `first` to `end` that it has; they lie `stride` floats apart.
 */
static void add_sparse(const rst_model_sparse *sparse, float weight, size_t first, size_t end,
                       void *vertices, size_t stride)
{
    size_t i = 0;
    for (size_t high = sparse->count; i < high;) {
        size_t middle = i + (high - i) / 2;
        *(sparse->vertices[middle] < first ? &i : &high) =
            middle + (sparse->vertices[middle] < first);
    }
    for (; vertices && weight != 0 && i < sparse->count && sparse->vertices[i] < end; i++) {
        float *v = (float *)vertices + sparse->vertices[i] * stride;
        v[0] += sparse->values[i].x * weight;
        v[1] += sparse->values[i].y * weight;
        v[2] += sparse->values[i].z * weight;
    }
}

static void morph(const rst_deformation *d, size_t first, size_t end)
{
    for (size_t t = 0; t < d->weight_count; t++) {
        const rst_model_morph_target *target = &d->part->targets[t];
        float weight = d->weights[t];
        add_sparse(&target->sparse_positions, weight, first, end, d->positions, 3);
        add_sparse(&target->sparse_normals, weight, first, end, d->normals, 3);
        add_sparse(&target->sparse_tangents, weight, first, end, d->tangents, 4);
        bool dense = target->positions || target->normals || target->tangents;
        for (size_t i = first; i < end && weight != 0 && dense; i++) {
            if (target->positions) {
                d->positions[i] = add_scaled(d->positions[i], target->positions[i], weight);
            }
            if (target->normals && d->normals) {
                d->normals[i] = add_scaled(d->normals[i], target->normals[i], weight);
            }
            if (target->tangents && d->tangents) {
                d->tangents[i].x += target->tangents[i].x * weight;
                d->tangents[i].y += target->tangents[i].y * weight;
                d->tangents[i].z += target->tangents[i].z * weight;
            }
        }
    }
}

/* The weighted mean of a vertex's joints, as three axes and a translation. */
static void blend_joints(const rst_deformation *d, size_t vertex, rst_vec3 axes[4])
{
    const rst_model_part *part = d->part;
    rst_mat4 sum = {{0}};
    float total = 0;
    for (size_t i = vertex * part->influences; i < (vertex + 1) * part->influences; i++) {
        float weight = part->weights[i];
        if (weight > 0 && part->joints[i] < d->joint_count) {
            for (int k = 0; k < 16; k++) {
                sum.m[k] += d->joints[part->joints[i]].m[k] * weight;
            }
            total += weight;
        }
    }
    const float *m = total > 0 ? sum.m : d->joints[0].m;
    float scale = total > 0 ? 1 / total : 1;
    for (int k = 0; k < 4; k++) {
        axes[k] = (rst_vec3){m[4 * k] * scale, m[4 * k + 1] * scale, m[4 * k + 2] * scale};
    }
}

static void skin(const rst_deformation *d, size_t i)
{
    rst_vec3 axes[4];
    blend_joints(d, i, axes);
    d->positions[i] = add_scaled(combine(axes, d->positions[i]), axes[3], 1);
    if (!d->normals) {
        return;
    }
    rst_vec3 cofactors[3] = {cross(axes[1], axes[2]), cross(axes[2], axes[0]),
                             cross(axes[0], axes[1])};
    float determinant =
        axes[0].x * cofactors[0].x + axes[0].y * cofactors[0].y + axes[0].z * cofactors[0].z;
    float sign = determinant < 0 ? -1.0f : 1.0f;
    d->normals[i] = with_length(combine(cofactors, d->normals[i]), sign);
    if (d->tangents) {
        rst_vec4 t = d->tangents[i];
        rst_vec3 turned = with_length(combine(axes, (rst_vec3){t.x, t.y, t.z}), 1);
        d->tangents[i] = (rst_vec4){turned.x, turned.y, turned.z, t.w * sign};
    }
}

void rst_deform(const rst_deformation *d, size_t first, size_t end)
{
    const rst_model_part *part = d->part;
    size_t count = end - first;
    memcpy(d->positions + first, part->positions + first, count * sizeof *d->positions);
    if (d->normals) {
        memcpy(d->normals + first, part->normals + first, count * sizeof *d->normals);
    }
    if (d->tangents) {
        memcpy(d->tangents + first, part->tangents + first, count * sizeof *d->tangents);
    }
    morph(d, first, end);
    for (size_t i = first; i < end && d->joint_count; i++) {
        skin(d, i);
    }
}
