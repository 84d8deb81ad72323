#include "render/picking.h"

#include "pick/bvh.h"
#include "render/pass.h"

#define TIE 1e-5f /* of a distance */

enum {
    RAYS_PER_TASK = 256
};

static bool is_one_sided(const rst_scene_view *view, const rst_draw_item *item)
{
    return !item->material->double_sided && !view->two_sided;
}

/* A skin can mirror a part within its own space, where the BVH judges sides. */
static bool is_turned_inside_out(const rst_draw_item *item)
{
    return item->instance->mirrored != rst_mat4_mirrors(&item->instance->world);
}

/* Items that share a geometry share a mesh. Both arrays have room for all items. */
static rst_bvh_desc describe_items(const rst_scene_view *view, rst_bvh_mesh *meshes,
                                   rst_bvh_instance *instances)
{
    const rst_draw_list *list = view->list;
    rst_bvh_desc desc = {.meshes = meshes, .instances = instances};
    for (size_t i = 0; i < list->item_count; i++) {
        list->items[i].geometry->bvh_mesh = UINT32_MAX;
    }
    for (size_t i = 0; i < list->item_count; i++) {
        const rst_draw_item *item = &list->items[i];
        rst_geometry *geometry = item->geometry;
        if (geometry->topology != RST_MODEL_TRIANGLES) {
            continue;
        }
        if (geometry->bvh_mesh == UINT32_MAX) {
            geometry->bvh_mesh = (uint32_t)desc.mesh_count;
            meshes[desc.mesh_count++] =
                (rst_bvh_mesh){.positions = geometry->mesh.positions,
                               .vertex_count = geometry->mesh.vertex_count,
                               .indices = geometry->mesh.indices,
                               .triangle_count = rst_mesh_corners(&geometry->mesh) / 3};
        }
        const bool cull = is_one_sided(view, item) && !is_turned_inside_out(item);
        instances[desc.instance_count++] =
            (rst_bvh_instance){rst_to_unit_sphere(&item->world, list->middle, list->radius),
                               geometry->bvh_mesh, (uint32_t)i, cull};
    }
    return desc;
}

static rst_result build_bvh(rst_picker *picker, const rst_scene_view *view)
{
    const rst_draw_list *list = view->list;
    if (picker->bvh && picker->serial == list->serial && picker->two_sided == view->two_sided) {
        return RST_OK;
    }
    rst_bvh_destroy(picker->bvh);
    picker->bvh = NULL;
    picker->serial = list->serial;
    picker->two_sided = view->two_sided;

    rst_bvh_mesh *meshes = rst_alloc(list->ctx, list->item_count, sizeof *meshes);
    rst_bvh_instance *instances = rst_alloc(list->ctx, list->item_count, sizeof *instances);
    rst_result result;
    if (meshes && instances) {
        const rst_bvh_desc desc = describe_items(view, meshes, instances);
        result = rst_bvh_create(list->ctx, &desc, &picker->bvh);
    } else {
        result = rst_out_of_memory(list->ctx);
    }
    rst_free(list->ctx, meshes);
    rst_free(list->ctx, instances);
    return result;
}

static float texel_alpha(const rst_map_binding *map, rst_vec2 uv)
{
    const float *t = map->transform;
    if (t) {
        uv = (rst_vec2){t[0] * uv.x + t[2] * uv.y + t[4], t[1] * uv.x + t[3] * uv.y + t[5]};
    }
    float alpha = 1;
    rst_texture_sample(map->texture, &map->sampler, &(rst_coords){&uv.x, &uv.y}, 1,
                       (float *const[4]){[3] = &alpha});
    return alpha;
}

static bool is_cut_out(const rst_scene_view *view, const rst_draw_item *item, const rst_hit *hit)
{
    const rst_alpha_test test = rst_surface_test(item);
    if (test.cutoff == 0) {
        return false;
    }
    const rst_mesh_view *mesh = &item->geometry->mesh;
    const bool mapped = rst_sampled_maps(RST_PASS_GBUFFER, 0, item);
    const rst_map_binding map =
        mapped ? rst_bind_map(view, item, RST_PROPERTY_BASE_COLOR) : (rst_map_binding){0};
    const rst_vec2 *uvs = mapped ? mesh->uvs[map.uv] : NULL;
    const float weights[3] = {hit->barycentrics.x, hit->barycentrics.y, hit->barycentrics.z};
    const rst_vec4 *colors = rst_item_colors(item, mesh);
    float alpha = colors ? 0 : 1;
    rst_vec2 uv = {0, 0};
    for (size_t k = 0; k < 3; k++) {
        size_t vertex = rst_mesh_vertex(mesh, 3 * (size_t)hit->triangle + k);
        alpha += colors ? weights[k] * colors[vertex].w : 0;
        uv.x += uvs ? weights[k] * uvs[vertex].x : 0;
        uv.y += uvs ? weights[k] * uvs[vertex].y : 0;
    }
    return alpha * (uvs ? texel_alpha(&map, uv) : 1) * test.factor < test.cutoff;
}

static bool is_back(const rst_scene_view *view, const rst_hit *hit)
{
    return hit->front_face == is_turned_inside_out(&view->list->items[hit->id]);
}

static bool is_seen(const rst_scene_view *view, const rst_hit *hit)
{
    const rst_draw_item *item = &view->list->items[hit->id];
    return (!view->only || item->object == view->only) &&
           !(is_back(view, hit) && is_one_sided(view, item)) && !is_cut_out(view, item, hit);
}

/* Of two faces in one place, a frame shows the one that faces the eye. */
static rst_hit prefer_front(const rst_bvh *bvh, const rst_scene_view *view, rst_ray ray,
                            rst_hit hit)
{
    if (!is_back(view, &hit)) {
        return hit;
    }
    ray.t_max = hit.distance * (1 + TIE) + FLT_MIN;
    rst_hit front;
    bvh->kernels->trace(bvh, &ray, true, &front);
    return front.found && is_seen(view, &front) ? front : hit;
}

static rst_frame_hit describe_hit(const rst_scene_view *view, const rst_hit *found, dvec3 origin,
                                  dvec3 direction)
{
    const rst_draw_list *list = view->list;
    const rst_draw_item *item = &list->items[found->id];
    const rst_affine *world = &item->world;
    const rst_mesh_view *mesh = &item->geometry->mesh;
    rst_frame_hit hit = {
        .instance = item->instance,
        .id = item->id,
        .object = item->object,
        .triangle = found->triangle,
        .barycentrics = {found->barycentrics.x, found->barycentrics.y, found->barycentrics.z},
    };
    const double total = hit.barycentrics[0] + hit.barycentrics[1] + hit.barycentrics[2];
    dvec3 position = {0, 0, 0};
    for (size_t k = 0; k < 3; k++) {
        hit.barycentrics[k] /= total;
        rst_vec3 corner = mesh->positions[rst_mesh_vertex(mesh, 3 * hit.triangle + k)];
        position = dvec3_add(position, dvec3_scale(rst_affine_point(world, dvec3_from(corner)),
                                                   hit.barycentrics[k]));
    }
    dvec3 offset = dvec3_subtract(position, origin);
    hit.distance = dvec3_length(offset);
    hit.depth = -dvec3_dot(offset, rst_camera_column(&view->camera, RST_BACK));

    dvec3 normal = dvec3_unit(rst_mesh_face(mesh, hit.triangle, world, NULL));
    normal =
        rst_from_upright(list->up, dvec3_scale(normal, dvec3_dot(normal, direction) > 0 ? -1 : 1));
    position = rst_from_upright(list->up, position);
    memcpy(hit.normal, &normal, sizeof normal);
    memcpy(hit.position, &position, sizeof position);
    for (int k = 0; k < 3; k++) {
        hit.position[k] += 0.0;
        hit.normal[k] += 0.0; /* no -0 */
    }
    return hit;
}

static rst_frame_hit pick_one(const rst_bvh *bvh, const rst_scene_view *view, rst_vec2 pixel)
{
    const rst_draw_list *list = view->list;
    const double near_z = view->near_z, far_z = view->far_z;
    dvec3 origin, direction;
    rst_camera_ray(&view->camera, pixel.x, pixel.y, &origin, &direction);
    dvec3 start = dvec3_add(origin, dvec3_scale(direction, near_z));
    rst_ray ray = {dvec3_round(dvec3_scale(dvec3_subtract(start, list->middle), 1 / list->radius)),
                   dvec3_round(direction), 0, (float)((far_z - near_z) / list->radius)};
    rst_hit hit;
    while (rst_bvh_pick(bvh, &ray, &hit) == RST_OK && hit.found) {
        if (is_seen(view, &hit)) {
            hit = prefer_front(bvh, view, ray, hit);
            return describe_hit(view, &hit, origin, direction);
        }
        ray.t_min = rst_bits_float(rst_float_bits(fabsf(hit.distance)) + 1);
    }
    return (rst_frame_hit){0};
}

typedef struct pick_job {
    const rst_bvh *bvh;
    const rst_scene_view *view;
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
        job->hits[i] = pick_one(job->bvh, job->view, job->pixels[i]);
    }
}

rst_result rst_picker_pick(rst_picker *picker, const rst_scene_view *view, size_t count,
                           const rst_vec2 *pixels, rst_frame_hit *hits)
{
    RST_TRY(build_bvh(picker, view));
    pick_job job = {picker->bvh, view, count, pixels, hits};
    rst_parallel_for(view->list->ctx, (count + RAYS_PER_TASK - 1) / RAYS_PER_TASK, pick_some, &job);
    return RST_OK;
}
