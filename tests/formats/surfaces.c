/* Measures a model's surface and its colour, without the renderer. */
#include "formats/models.h"
#include "support/srgb.h"

static void add_triangle(shape *s, const rst_pose_instance *instance, size_t first)
{
    const float *m = instance->world.m;
    double p[3][3];
    for (size_t i = 0; i < 3; i++) {
        const uint32_t *indices = instance->part->indices;
        rst_vec3 v = instance->positions[indices ? indices[first + i] : first + i];
        for (int k = 0; k < 3; k++) {
            p[i][k] =
                (double)v.x * m[k] + (double)v.y * m[4 + k] + (double)v.z * m[8 + k] + m[12 + k];
        }
    }
    double squared = 0;
    for (int k = 0; k < 3; k++) {
        int u = (k + 1) % 3;
        int v = (k + 2) % 3;
        double normal =
            (p[1][u] - p[0][u]) * (p[2][v] - p[0][v]) - (p[1][v] - p[0][v]) * (p[2][u] - p[0][u]);
        squared += normal * normal;
        s->volume += normal * p[0][k] / (instance->mirrored ? -6 : 6);
    }
    double area = sqrt(squared) / 2;
    s->area += area;
    for (int k = 0; k < 3; k++) {
        s->center[k] += area * (p[0][k] + p[1][k] + p[2][k]) / 3;
    }
}

shape shape_of(const rst_model *model, const rst_pose_desc *desc)
{
    rst_pose *pose = NULL;
    CHECK_OK(ctx, rst_pose_create(ctx, model, desc, &pose));
    shape s = {0};
    for (size_t i = 0; i < pose->instance_count; i++) {
        const rst_model_part *part = pose->instances[i].part;
        size_t count = rst_model_part_primitives(part);
        s.primitives += count;
        for (size_t t = 0; t < count && part->topology == RST_MODEL_TRIANGLES; t++) {
            add_triangle(&s, &pose->instances[i], 3 * t);
        }
    }
    rst_vec3 low;
    rst_vec3 high;
    CHECK(rst_pose_bounds(pose, &low, &high), "the pose is empty");
    rst_pose_destroy(pose);
    const float corners[2][3] = {{low.x, low.y, low.z}, {high.x, high.y, high.z}};
    for (int k = 0; k < 3; k++) {
        s.center[k] = model->origin[k] + (s.area > 0 ? s.center[k] / s.area : 0);
        s.low[k] = model->origin[k] + corners[0][k];
        s.high[k] = model->origin[k] + corners[1][k];
    }
    return s;
}

void expect_same_shape(shape a, shape b, double tolerance, const char *label)
{
    double size = fmax(fmax(a.high[0] - a.low[0], a.high[1] - a.low[1]), a.high[2] - a.low[2]);
    CHECK(a.primitives == b.primitives, "%s: %zu and %zu", label, a.primitives, b.primitives);
    CHECK(fabs(a.area - b.area) <= tolerance * a.area, "%s: %g and %g", label, a.area, b.area);
    CHECK(fabs(a.volume - b.volume) <= tolerance * size * size * size, "%s: %g and %g", label,
          a.volume, b.volume);
    for (int k = 0; k < 3; k++) {
        double off = fabs(a.center[k] - b.center[k]) + fabs(a.low[k] - b.low[k]) +
                     fabs(a.high[k] - b.high[k]);
        CHECK(off <= tolerance * size, "%s: axis %d is off by %g", label, k, off);
    }
}

static rst_vec3 shade(const rst_model_part *part, const uint32_t v[3], const float weights[3])
{
    const rst_vec4 base = part->material->base_color;
    rst_vec3 color = {0};
    rst_vec2 uv = {0};
    for (int k = 0; k < 3; k++) {
        const rst_vec4 c = part->colors ? part->colors[v[k]] : (rst_vec4){1, 1, 1, 1};
        const rst_vec2 t = part->uvs[0] ? part->uvs[0][v[k]] : (rst_vec2){0};
        color = (rst_vec3){color.x + base.x * c.x * weights[k], color.y + base.y * c.y * weights[k],
                           color.z + base.z * c.z * weights[k]};
        uv = (rst_vec2){uv.x + t.x * weights[k], uv.y + t.y * weights[k]};
    }
    const rst_model_image *image = part->material->maps[RST_MAP_BASE_COLOR].image;
    if (!image || !part->uvs[0]) {
        return color;
    }
    size_t column = (size_t)((uv.x - floorf(uv.x)) * (float)image->width);
    size_t row = (size_t)((uv.y - floorf(uv.y)) * (float)image->height);
    const uint8_t *texel = decode(image) + 4 * (row * (size_t)image->width + column);
    const float *linear = rst_srgb_table();
    return (rst_vec3){color.x * linear[texel[0]], color.y * linear[texel[1]],
                      color.z * linear[texel[2]]};
}

rst_vec3 color_at(const rst_model_mesh *mesh, float x, float y)
{
    for (const rst_model_part *part = mesh->parts; part < mesh->parts + mesh->part_count; part++) {
        for (uint32_t t = 0;
             part->topology == RST_MODEL_TRIANGLES && t < rst_model_part_primitives(part); t++) {
            uint32_t v[3];
            float w[3];
            for (uint32_t k = 0; k < 3; k++) {
                v[k] = part->indices ? part->indices[3 * t + k] : 3 * t + k;
            }
            for (int k = 0; k < 3; k++) {
                const rst_vec3 a = part->positions[v[(k + 1) % 3]],
                               b = part->positions[v[(k + 2) % 3]];
                w[k] = (a.x - x) * (b.y - y) - (a.y - y) * (b.x - x);
            }
            const float sum = w[0] + w[1] + w[2];
            if (w[0] >= 0 && w[1] >= 0 && w[2] >= 0 && sum > 0) {
                return shade(part, v, (float[]){w[0] / sum, w[1] / sum, w[2] / sum});
            }
        }
    }
    CHECK(false, "nothing faces up at %g, %g", x, y);
    return (rst_vec3){0};
}

void expect_color(rst_vec3 color, uint32_t wanted, const char *label)
{
    const double linear[] = {color.x, color.y, color.z};
    for (int k = 0; k < 3; k++) {
        double level = 255 * linear_to_srgb(linear[k]);
        CHECK(fabs(level - (wanted >> (16 - 8 * k) & 255)) < 2, "%s: channel %d of %06x is %g",
              label, k, wanted, level);
    }
}
