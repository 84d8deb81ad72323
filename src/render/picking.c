/* Finds what a frame shows at a place, with the same sides and cut-outs. Rays run in normalized
 * space. */
#include "base/float_mode.h"
#include "model/affine.h"
#include "render/variants.h"

enum {
    RAYS_PER_TASK = 256
};

static bool is_one_sided(const rst_renderer *renderer, const rst_draw_item *item)
{
    return !item->instance->material->double_sided && !renderer->camera.two_sided;
}

/* A skin can mirror a part within its own space, where the BVH judges sides. */
static bool is_turned_inside_out(const rst_draw_item *item)
{
    return item->instance->mirrored != rst_mat4_mirrors(&item->instance->world);
}

/* The BVH's meshes are the scene's parts, then its deformed ones. */
static uint32_t mesh_index(const rst_draw_list *list, const rst_draw_item *item)
{
    const rst_geometry *geometry = item->geometry;
    return (uint32_t)(geometry->deformed
                          ? list->first_parts[list->model->mesh_count] +
                                (geometry - (const rst_geometry *)list->deformed.data)
                          : (size_t)(geometry - list->parts));
}

static size_t describe_items(const rst_renderer *renderer, rst_bvh_mesh *meshes,
                             rst_bvh_instance *instances)
{
    const rst_draw_list *list = &renderer->list;
    size_t count = 0;
    for (size_t i = 0; i < list->item_count; i++) {
        const rst_draw_item *item = &list->items[i];
        const rst_mesh_view *shape = &item->geometry->shape;
        if (item->geometry->topology == RST_MODEL_TRIANGLES) {
            uint32_t mesh = mesh_index(list, item);
            meshes[mesh] = (rst_bvh_mesh){.positions = shape->positions,
                                          .vertex_count = shape->vertex_count,
                                          .indices = shape->indices,
                                          .triangle_count = rst_mesh_corners(shape) / 3};
            bool cull = is_one_sided(renderer, item) && !is_turned_inside_out(item);
            instances[count++] = (rst_bvh_instance){item->object, mesh, (uint32_t)i, cull};
        }
    }
    return count;
}

static rst_result build_bvh(rst_renderer *renderer)
{
    const rst_draw_list *list = &renderer->list;
    if (renderer->picking.bvh && renderer->picking.serial == list->serial &&
        renderer->picking.two_sided == renderer->camera.two_sided) {
        return RST_OK;
    }
    rst_bvh_destroy(renderer->picking.bvh);
    renderer->picking.bvh = NULL;
    renderer->picking.serial = list->serial;
    renderer->picking.two_sided = renderer->camera.two_sided;

    size_t mesh_count =
        list->first_parts[list->model->mesh_count] + list->deformed.size / sizeof(rst_geometry);
    rst_bvh_mesh *meshes = rst_alloc_zeroed(renderer->ctx, mesh_count, sizeof *meshes);
    rst_bvh_instance *instances = rst_alloc(renderer->ctx, list->item_count, sizeof *instances);
    rst_result result;
    if (meshes && instances) {
        size_t count = describe_items(renderer, meshes, instances);
        result =
            rst_bvh_create(renderer->ctx, &(rst_bvh_desc){meshes, mesh_count, instances, count},
                           &renderer->picking.bvh);
    } else {
        result = rst_out_of_memory(renderer->ctx);
    }
    rst_free(renderer->ctx, meshes);
    rst_free(renderer->ctx, instances);
    return result;
}

static float texel_alpha(const rst_renderer *renderer, const rst_model_map *map,
                         const rst_texture *texture, rst_vec2 uv)
{
    const float *t = map->transform;
    if (map->transformed) {
        uv = (rst_vec2){t[0] * uv.x + t[2] * uv.y + t[4], t[1] * uv.x + t[3] * uv.y + t[5]};
    }
    _Alignas(64) float u[16], v[16], alpha[16];
    for (size_t i = 0; i < RST_COUNT(u); i++) {
        u[i] = uv.x;
        v[i] = uv.y;
    }
    const rst_fragments batch = {.count = RST_COUNT(u), .isa = rst_context_isa(renderer->ctx)};
    const rst_sampler sampler = rst_map_sampler(map);
    rst_sample(&batch, texture, &sampler, &(rst_coords){u, v}, (float *const[4]){[3] = alpha});
    return alpha[0];
}

static bool is_cut_out(const rst_renderer *renderer, const rst_draw_item *item, const rst_hit *hit)
{
    const rst_model_material *material = item->instance->material;
    if (material->alpha_mode == RST_ALPHA_OPAQUE) {
        return false;
    }
    const rst_model_map *map = &material->maps[RST_MAP_BASE_COLOR];
    const rst_mesh_view *shape = &item->geometry->shape;
    const rst_vec2 *uvs = rst_pass_samples(RST_PASS_SURFACE, material, RST_MAP_BASE_COLOR)
                              ? shape->uvs[map->uv_set]
                              : NULL;
    const float weights[3] = {hit->barycentrics.x, hit->barycentrics.y, hit->barycentrics.z};
    float alpha = shape->colors ? 0 : 1;
    rst_vec2 uv = {0, 0};
    for (size_t k = 0; k < 3; k++) {
        size_t vertex = rst_mesh_vertex(shape, 3 * (size_t)hit->triangle + k);
        alpha += shape->colors ? weights[k] * shape->colors[vertex].w : 0;
        uv.x += uvs ? weights[k] * uvs[vertex].x : 0;
        uv.y += uvs ? weights[k] * uvs[vertex].y : 0;
    }
    if (uvs) {
        alpha *=
            texel_alpha(renderer, map,
                        rst_textures_find(&renderer->textures, material, RST_MAP_BASE_COLOR), uv);
    }
    return alpha * material->base_color.w < rst_surface_cutoff(material);
}

static bool is_seen(const rst_renderer *renderer, const rst_hit *hit)
{
    const rst_draw_item *item = &renderer->list.items[hit->id];
    bool back = hit->front_face == is_turned_inside_out(item);
    return !(back && is_one_sided(renderer, item)) && !is_cut_out(renderer, item, hit);
}

static rst_frame_hit describe_hit(const rst_renderer *renderer, const rst_hit *found, dvec3 origin,
                                  dvec3 direction)
{
    const rst_draw_list *list = &renderer->list;
    const rst_draw_item *item = &list->items[found->id];
    const rst_mat4 *world = &item->instance->world;
    const rst_mesh_view *shape = &item->geometry->shape;
    rst_frame_hit hit = {
        .instance = item->instance,
        .id = (uint32_t)item->instance->object + 1,
        .triangle = found->triangle,
        .barycentrics = {found->barycentrics.x, found->barycentrics.y, found->barycentrics.z},
    };
    const double total = hit.barycentrics[0] + hit.barycentrics[1] + hit.barycentrics[2];
    dvec3 position = {0, 0, 0};
    for (size_t k = 0; k < 3; k++) {
        hit.barycentrics[k] /= total;
        rst_vec3 corner = shape->positions[rst_mesh_vertex(shape, 3 * hit.triangle + k)];
        position =
            dvec3_add(position, dvec3_scale(rst_mat4_place(world, corner), hit.barycentrics[k]));
    }
    dvec3 offset = dvec3_subtract(rst_draw_list_upright(list, position), origin);
    hit.distance = dvec3_length(offset);
    hit.depth = -dvec3_dot(offset, renderer->camera.back);

    dvec3 normal = dvec3_unit(rst_mesh_face(shape, hit.triangle, world, NULL));
    normal =
        dvec3_scale(normal, dvec3_dot(rst_draw_list_upright(list, normal), direction) > 0 ? -1 : 1);
    memcpy(hit.normal, &normal, sizeof normal);
    memcpy(hit.position, &position, sizeof position);
    for (int k = 0; k < 3; k++) {
        hit.position[k] += list->model->origin[k];
        hit.normal[k] += 0.0; /* no -0 */
    }
    return hit;
}

static rst_frame_hit pick_one(const rst_renderer *renderer, rst_vec2 pixel)
{
    const rst_draw_list *list = &renderer->list;
    double near_z, far_z;
    if (!rst_viewpoint_depths(list, &renderer->camera, &near_z, &far_z)) {
        return (rst_frame_hit){0};
    }
    dvec3 origin, direction;
    rst_viewpoint_ray(&renderer->camera, pixel.x, pixel.y, &origin, &direction);
    dvec3 start = dvec3_add(origin, dvec3_scale(direction, near_z));
    rst_ray ray = {dvec3_round(rst_draw_list_normalize(list, start)), dvec3_round(direction), 0,
                   (float)((far_z - near_z) / list->radius)};
    rst_hit hit;
    while (rst_bvh_pick(renderer->picking.bvh, &ray, &hit) == RST_OK && hit.found) {
        if (is_seen(renderer, &hit)) {
            return describe_hit(renderer, &hit, origin, direction);
        }
        ray.t_min = rst_bits_float(rst_float_bits(fabsf(hit.distance)) + 1);
    }
    return (rst_frame_hit){0};
}

typedef struct pick_job {
    const rst_renderer *renderer;
    size_t count;
    const rst_vec2 *pixels;
    rst_frame_hit *hits;
} pick_job;

static void pick_some(void *argument, size_t task, int worker)
{
    (void)worker;
    const pick_job *job = argument;
    for (size_t i = task * RAYS_PER_TASK; i < RST_MIN(job->count, (task + 1) * RAYS_PER_TASK);
         i++) {
        job->hits[i] = pick_one(job->renderer, job->pixels[i]);
    }
}

rst_result rst_renderer_pick(rst_renderer *renderer, const rst_shot *shot, size_t count,
                             const rst_vec2 *pixels, rst_frame_hit *hits)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(renderer ? renderer->ctx : NULL, renderer && (count == 0 || (pixels && hits)),
                "picking needs a renderer, pixels and hits");
    for (size_t i = 0; i < count; i++) {
        RST_REQUIRE(renderer->ctx, isfinite(pixels[i].x) && isfinite(pixels[i].y),
                    "pixels[%zu] is not finite", i);
    }
    RST_TRY(rst_renderer_set_up(renderer, shot));
    rst_pass_request(renderer, RST_PASS_SURFACE);
    RST_TRY(rst_textures_load(&renderer->textures));
    RST_TRY(build_bvh(renderer));
    pick_job job = {renderer, count, pixels, hits};
    rst_parallel_for(renderer->ctx, (count + RAYS_PER_TASK - 1) / RAYS_PER_TASK, pick_some, &job);
    return RST_OK;
}
