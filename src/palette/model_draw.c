/* Transforms and projects a model, and turns its front faces into a batch. */
#include "base/float_mode.h"
#include "palette/model.h"
#include "palette/points.h"
#include "palette/rasterizer.h"

#include <rastrum/math.h>

typedef struct projected_vertex {
    rst_palette_point camera;
    int32_t x, y;
    int32_t depth; /* beyond the model's origin */
} projected_vertex;

/* Arrays in the palette's scratch memory. */
typedef struct scratch_arrays {
    rst_palette_triangle *triangles;
    rst_palette_mapping *mappings;
    sort_key *queue, *spare;
    projected_vertex *vertices;
} scratch_arrays;

/* Only whole right angles have a sine near enough to a multiple of 2^-16 to need care. */
static int32_t fixed_sine(uint32_t units)
{
    const uint32_t half = RST_PALETTE_TURN / 2;
    uint32_t within = units % half;
    int32_t size =
        within == half / 2 ? 65536 : (int32_t)(65536 * rst_sin(within * (RST_PI / half)));
    return units & half ? -size : size;
}

palette_angle rst_palette_angle(int32_t units)
{
    RST_FLOAT_SCOPE;
    RST_FLOAT_PIN(units);
    palette_angle angle = {fixed_sine((uint32_t)units),
                           fixed_sine((uint32_t)units + RST_PALETTE_TURN / 4)};
    RST_FLOAT_PIN(angle);
    return angle;
}

static void rotate(int32_t *p, int32_t *q, palette_angle by)
{
    int32_t rotated = wrap_add(wrap_multiply(*p, by.cosine), wrap_multiply(*q, by.sine)) >> 16;
    *q = wrap_subtract(wrap_multiply(*q, by.cosine), wrap_multiply(*p, by.sine)) >> 16;
    *p = rotated;
}

static int32_t project(int32_t center, int32_t across, int32_t z, int32_t zoom)
{
    return wrap_add(center, wrap_divide(wrap_multiply(across, zoom), z));
}

static void project_vertices(const palette_target *target, const rst_palette_model *model,
                             const rst_palette_placement *placement, projected_vertex *projected)
{
    palette_angle roll = rst_palette_angle(placement->roll);
    palette_angle tilt = rst_palette_angle(placement->tilt);
    palette_angle yaw = rst_palette_angle(placement->yaw);
    palette_angle pitch = rst_palette_angle(placement->pitch);
    rst_palette_point origin = placement->translation;
    rotate(&origin.z, &origin.y, pitch);
    for (size_t i = 0; i < model->vertex_count; i++) {
        rst_palette_point p = model->vertices[i];
        rotate(&p.x, &p.y, roll);
        rotate(&p.z, &p.y, tilt);
        rotate(&p.x, &p.z, yaw);
        p = point_add(p, placement->translation);
        rotate(&p.z, &p.y, pitch);
        projected[i] =
            (projected_vertex){p, project(target->center_x, p.x, p.z, target->zoom),
                               project(target->center_y, p.y, p.z, target->zoom), p.z - origin.z};
    }
}

static bool is_front_facing(const projected_vertex *a, const projected_vertex *b,
                            const projected_vertex *c)
{
    return wrap_subtract(wrap_multiply(wrap_subtract(b->x, a->x), wrap_subtract(c->y, a->y)),
                         wrap_multiply(wrap_subtract(c->x, a->x), wrap_subtract(b->y, a->y))) < 0;
}

static rst_result queue_front_faces(rst_context *ctx, const rst_palette_model *model,
                                    const scratch_arrays *scratch, size_t *count)
{
    size_t queued = 0;
    for (uint32_t i = 0; i < model->face_count; i++) {
        const projected_vertex *a = &scratch->vertices[model->faces[i].corners[0]];
        const projected_vertex *b = &scratch->vertices[model->faces[i].corners[1]];
        const projected_vertex *c = &scratch->vertices[model->faces[i].corners[2]];
        RST_REQUIRE(ctx, a->camera.z > 0 && b->camera.z > 0 && c->camera.z > 0,
                    "the model reaches behind the viewer; move it further off");
        scratch->queue[queued] = (sort_key){(a->depth + b->depth + c->depth) / 3, i};
        queued += is_front_facing(a, b, c);
    }
    *count = queued;
    return RST_OK;
}

static void make_triangle(const lit_face *face, const projected_vertex *vertices,
                          rst_palette_triangle *triangle, rst_palette_mapping *mapping)
{
    const projected_vertex *a = &vertices[face->corners[0]];
    const projected_vertex *b = &vertices[face->corners[1]];
    const projected_vertex *c = &vertices[face->corners[2]];
    *triangle = (rst_palette_triangle){
        {a->x, b->x, c->x}, {a->y, b->y, c->y}, {face->shade[0], face->shade[1], face->shade[2]},
        face->fill,         face->alpha,        mapping};
    if (face->fill == RST_PALETTE_TEXTURED) {
        const uint32_t *points = face->texture_points;
        *mapping = (rst_palette_mapping){face->texture, vertices[points[0]].camera,
                                         vertices[points[1]].camera, vertices[points[2]].camera};
    }
}

static bool reserve_scratch(rst_palette *palette, const rst_palette_model *model,
                            scratch_arrays *scratch)
{
    size_t faces = model->face_count;
    size_t per_face =
        sizeof *scratch->triangles + sizeof *scratch->mappings + 2 * sizeof *scratch->queue;
    size_t bytes = faces * per_face + (model->vertex_count + 1) * sizeof *scratch->vertices;
    if (!rst_buffer_reserve(palette->ctx, &palette->model_scratch, bytes)) {
        return false;
    }
    scratch->triangles = palette->model_scratch.data;
    scratch->mappings = (rst_palette_mapping *)(scratch->triangles + faces);
    scratch->queue = (sort_key *)(scratch->mappings + faces);
    scratch->spare = scratch->queue + faces;
    scratch->vertices = (projected_vertex *)(scratch->spare + faces);
    return true;
}

rst_result rst_palette_draw_model(rst_palette *palette, const rst_palette_model *model,
                                  const rst_palette_placement *placement)
{
    PALETTE_REQUIRE(palette);
    RST_REQUIRE(palette->ctx, model && placement, "there is no model or no placement");
    scratch_arrays scratch;
    if (!reserve_scratch(palette, model, &scratch)) {
        return rst_out_of_memory(palette->ctx);
    }
    project_vertices(&palette->target, model, placement, scratch.vertices);
    size_t count = 0;
    RST_TRY(queue_front_faces(palette->ctx, model, &scratch, &count));
    const sort_key *order = rst_palette_order_faces(model, scratch.queue, scratch.spare, count);
    for (size_t i = 0; i < count; i++) {
        make_triangle(&model->faces[order[i].face], scratch.vertices, &scratch.triangles[i],
                      &scratch.mappings[i]);
    }
    return rst_palette_draw_triangles(palette, scratch.triangles, count);
}
