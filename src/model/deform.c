/* Morphs and skins vertices. */
#include "model/pose.h"

#include <math.h>

static rst_vec3 add_scaled(rst_vec3 a, rst_vec3 b, float scale)
{
    return (rst_vec3){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

/* A column of a matrix. Every processor has vectors of this size, and they give scalar code's bits.
 */
typedef float column __attribute__((vector_size(16)));

RST_INLINE column load_column(const rst_mat4 *matrix, int index)
{
    column values;
    memcpy(&values, &matrix->m[4 * index], sizeof values);
    return values;
}

RST_INLINE column cross(column a, column b)
{
    return (column){a[1], a[2], a[0], a[3]} * (column){b[2], b[0], b[1], b[3]} -
           (column){a[2], a[0], a[1], a[3]} * (column){b[1], b[2], b[0], b[3]};
}

RST_INLINE column combine(const column axes[3], rst_vec3 v)
{
    return (column){0} + axes[0] * v.x + axes[1] * v.y + axes[2] * v.z;
}

/* In doubles, as a skin in small units would underflow. */
RST_INLINE rst_vec3 with_length(column v, double length)
{
    double squared = (double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2];
    double scale = squared > 0 ? length / sqrt(squared) : 0;
    return (rst_vec3){(float)(v[0] * scale), (float)(v[1] * scale), (float)(v[2] * scale)};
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
RST_INLINE void blend_joints(const rst_deformation *d, size_t vertex, column axes[4])
{
    const rst_model_part *part = d->part;
    column x = {0}, y = {0}, z = {0}, origin = {0};
    float total = 0;
    for (size_t i = vertex * part->influences; i < (vertex + 1) * part->influences; i++) {
        const float weight = part->weights[i];
        if (weight > 0 && part->joints[i] < d->joint_count) {
            const rst_mat4 *joint = &d->joints[part->joints[i]];
            x += load_column(joint, 0) * weight;
            y += load_column(joint, 1) * weight;
            z += load_column(joint, 2) * weight;
            origin += load_column(joint, 3) * weight;
            total += weight;
        }
    }
    const bool weighted = total > 0;
    const float scale = weighted ? 1 / total : 0;
    axes[0] = weighted ? x * scale : load_column(d->joints, 0);
    axes[1] = weighted ? y * scale : load_column(d->joints, 1);
    axes[2] = weighted ? z * scale : load_column(d->joints, 2);
    axes[3] = weighted ? origin * scale : load_column(d->joints, 3);
}

RST_INLINE void skin(const rst_deformation *d, size_t i)
{
    column axes[4];
    blend_joints(d, i, axes);
    const column position = combine(axes, d->positions[i]) + axes[3];
    d->positions[i] = (rst_vec3){position[0], position[1], position[2]};
    if (!d->normals) {
        return;
    }
    const column cofactors[3] = {cross(axes[1], axes[2]), cross(axes[2], axes[0]),
                                 cross(axes[0], axes[1])};
    const column products = axes[0] * cofactors[0];
    const float sign = products[0] + products[1] + products[2] < 0 ? -1.0f : 1.0f;
    d->normals[i] = with_length(combine(cofactors, d->normals[i]), sign);
    if (d->tangents) {
        const rst_vec4 t = d->tangents[i];
        const rst_vec3 turned = with_length(combine(axes, (rst_vec3){t.x, t.y, t.z}), 1);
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
