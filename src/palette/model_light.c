/* Makes a model: checks it, measures it and lights its faces. */
#include "base/float_mode.h"
#include "palette/model.h"
#include "palette/points.h"

#include <math.h>

typedef struct directional_light {
    rst_palette_point direction;
    int32_t ambient, divisor;
} directional_light;

typedef struct vertex_normal {
    rst_palette_point sum;
    int32_t count;
} vertex_normal;

static rst_result check_model(rst_context *ctx, const rst_palette_model_desc *desc)
{
    RST_REQUIRE(ctx, ctx && desc, "there is no model to make");
    RST_REQUIRE(ctx, desc->vertices || desc->vertex_count == 0, "the model has no vertices");
    RST_REQUIRE(ctx, desc->faces || desc->face_count == 0, "the model has no faces");
    if (desc->vertex_count > RST_PALETTE_MAX_ELEMENTS ||
        desc->face_count > RST_PALETTE_MAX_ELEMENTS) {
        return rst_fail(ctx, RST_ERR_LIMIT, "a palette model has at most %d vertices and faces",
                        RST_PALETTE_MAX_ELEMENTS);
    }
    for (size_t i = 0; i < desc->face_count; i++) {
        const rst_palette_face *face = &desc->faces[i];
        RST_REQUIRE(ctx, face->priority < RST_PALETTE_PRIORITIES,
                    "face %zu has priority %d, but the highest is %d", i, face->priority,
                    RST_PALETTE_PRIORITIES - 1);
        for (int k = 0; k < 3; k++) {
            size_t last =
                RST_MAX(face->corners[k], face->has_texture_points ? face->texture_points[k] : 0);
            RST_REQUIRE(ctx, last < desc->vertex_count,
                        "face %zu uses vertex %zu, but the model has %zu", i, last,
                        desc->vertex_count);
        }
    }
    return RST_OK;
}

static int32_t length_of(rst_palette_point vector)
{
    return (int32_t)sqrt((uint32_t)point_dot(vector, vector));
}

/* Of length 256, or 0. */
static rst_palette_point face_normal(const rst_palette_point *vertices, const uint32_t corners[3])
{
    rst_palette_point a = vertices[corners[0]];
    rst_palette_point n = point_cross(point_subtract(vertices[corners[1]], a),
                                      point_subtract(vertices[corners[2]], a));
    while (RST_MAX(RST_MAX(n.x, n.y), n.z) > 8192 || RST_MIN(RST_MIN(n.x, n.y), n.z) < -8192) {
        n = (rst_palette_point){n.x >> 1, n.y >> 1, n.z >> 1};
    }
    int32_t length = length_of(n);
    return (rst_palette_point){wrap_divide(256 * n.x, length), wrap_divide(256 * n.y, length),
                               wrap_divide(256 * n.z, length)};
}

static void sum_normals(const rst_palette_model_desc *desc, vertex_normal *normals)
{
    for (size_t i = 0; i < desc->face_count; i++) {
        const rst_palette_face *face = &desc->faces[i];
        if (!face->flat) {
            rst_palette_point normal = face_normal(desc->vertices, face->corners);
            for (int k = 0; k < 3; k++) {
                vertex_normal *shared = &normals[face->corners[k]];
                *shared = (vertex_normal){point_add(shared->sum, normal), shared->count + 1};
            }
        }
    }
}

static directional_light make_light(const rst_palette_model_desc *desc)
{
    rst_palette_point direction = desc->light;
    if (direction.x == 0 && direction.y == 0 && direction.z == 0) {
        direction = (rst_palette_point){-50, -10, -50};
    }
    int32_t contrast = wrap_add(768, desc->extra_contrast);
    return (directional_light){direction, wrap_add(64, desc->extra_ambient),
                               wrap_multiply(length_of(direction), contrast) >> 8};
}

static uint16_t shade_corner(const rst_palette_face *face, const directional_light *light,
                             rst_palette_point normal, int32_t divisor)
{
    int32_t level =
        wrap_add(light->ambient, wrap_divide(point_dot(light->direction, normal), divisor));
    if (face->texture.texels) {
        return (uint16_t)RST_CLAMP(level, 2, 126);
    }
    int32_t lightness = wrap_multiply(face->color & 127, level) >> 7;
    return (uint16_t)((face->color & 0xff80) + RST_CLAMP(lightness, 2, 126));
}

static lit_face light_face(const rst_palette_model_desc *desc, const rst_palette_face *face,
                           const directional_light *light, const vertex_normal *normals)
{
    lit_face lit = {.alpha = face->alpha, .priority = face->priority, .texture = face->texture};
    lit.fill = face->texture.texels                             ? RST_PALETTE_TEXTURED
               : face->flat || face->alpha == RST_PALETTE_SMEAR ? RST_PALETTE_FLAT
                                                                : RST_PALETTE_GOURAUD;
    memcpy(lit.corners, face->corners, sizeof lit.corners);
    memcpy(lit.texture_points, face->has_texture_points ? face->texture_points : face->corners,
           sizeof lit.texture_points);
    if (face->unlit && !face->texture.texels) {
        lit.fill = RST_PALETTE_FLAT;
        lit.shade[0] = face->color;
        return lit;
    }
    if (face->flat) {
        lit.shade[0] = lit.shade[1] = lit.shade[2] =
            shade_corner(face, light, face_normal(desc->vertices, face->corners),
                         light->divisor + light->divisor / 2);
        return lit;
    }
    for (int k = 0; k < 3; k++) {
        vertex_normal normal = normals[face->corners[k]];
        lit.shade[k] =
            shade_corner(face, light, normal.sum, wrap_multiply(light->divisor, normal.count));
    }
    return lit;
}

static void light_faces(rst_palette_model *model, const rst_palette_model_desc *desc,
                        vertex_normal *normals)
{
    directional_light light = make_light(desc);
    sum_normals(desc, normals);
    for (size_t i = 0; i < desc->face_count; i++) {
        const rst_palette_face *face = &desc->faces[i];
        if (face->alpha < (face->texture.texels ? RST_PALETTE_SMEAR : RST_PALETTE_HIDDEN)) {
            model->faces[model->face_count++] = light_face(desc, face, &light, normals);
            model->has_priorities |= face->priority != 0;
        }
    }
}

static double root_rounded_up(double square)
{
    return floor(sqrt(square) + 0.99);
}

static void copy_vertices(rst_palette_model *model, const rst_palette_model_desc *desc)
{
    double widest = 0;
    for (size_t i = 0; i < desc->vertex_count; i++) {
        rst_palette_point vertex = model->vertices[i] = desc->vertices[i];
        widest = RST_MAX(widest, (double)vertex.x * vertex.x + (double)vertex.z * vertex.z);
        model->height = RST_MAX(model->height, -(int64_t)vertex.y);
    }
    double radius_xz = root_rounded_up(widest);
    double height = (double)model->height;
    model->radius = (int64_t)root_rounded_up(radius_xz * radius_xz + height * height);
    model->vertex_count = desc->vertex_count;
}

rst_result rst_palette_model_create(rst_context *ctx, const rst_palette_model_desc *desc,
                                    rst_palette_model **out)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, out, "there is no place for the model");
    *out = NULL;
    RST_TRY(check_model(ctx, desc));
    rst_palette_model *model = rst_alloc(ctx, 1,
                                         sizeof *model + desc->face_count * sizeof(lit_face) +
                                             desc->vertex_count * sizeof(rst_palette_point));
    vertex_normal *normals = rst_alloc_zeroed(ctx, desc->vertex_count, sizeof *normals);
    if (!model || !normals) {
        rst_free(ctx, model);
        rst_free(ctx, normals);
        return rst_out_of_memory(ctx);
    }
    *model = (rst_palette_model){.ctx = ctx, .faces = (lit_face *)(model + 1)};
    model->vertices = (rst_palette_point *)(model->faces + desc->face_count);
    copy_vertices(model, desc);
    light_faces(model, desc, normals);
    rst_free(ctx, normals);
    *out = model;
    return RST_OK;
}

void rst_palette_model_destroy(rst_palette_model *model)
{
    if (model) {
        rst_free(model->ctx, model);
    }
}
