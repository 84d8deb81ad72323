/* Finds and loads the textures, generated normals and prepared meshes that a frame's passes need.
 */
#include "render/pass.h"

/* Above this, facets are smaller than pixels or differ too little to be seen. */
#define MOST_TRIANGLES_TO_SMOOTH 200000
/* Below this, culling its clusters saves a mesh too little to be worth preparing it. */
#define LEAST_TRIANGLES_TO_PREPARE 16384
#define SQRT_2 1.4142135623730951

/* Pixel shaders find a triangle's own normal by themselves; the palette style has none. */
static bool uses_generated_normals(const rst_scene_view *view, rst_pass_kind kind, uint32_t outputs,
                                   const rst_draw_item *item)
{
    const rst_geometry *geometry = item->geometry;
    if (geometry->mesh.normals || geometry->topology != RST_MODEL_TRIANGLES) {
        return false;
    }
    if (kind == RST_PASS_PALETTE || (kind == RST_PASS_CLASSIC && item->material->unlit)) {
        return !item->material->unlit;
    }
    const size_t pixels = (size_t)view->whole_width * view->whole_height;
    const size_t triangles = rst_mesh_corners(&geometry->mesh) / 3;
    return (kind == RST_PASS_PBR || kind == RST_PASS_CLASSIC ||
            outputs & (RST_OUTPUT_NORMALS | RST_OUTPUT_SHADING_NORMALS)) &&
           !geometry->flat_shaded && triangles <= RST_MAX(pixels / 2, MOST_TRIANGLES_TO_SMOOTH);
}

const rst_mesh_view *rst_pass_mesh(const rst_scene_pass *pass, const rst_draw_item *item)
{
    return uses_generated_normals(pass->view, pass->kind, pass->outputs, item)
               ? &item->geometry->generated
               : &item->geometry->mesh;
}

/* An upper bound on how much a map stretches, by Gershgorin's theorem. It is exact without shear.
 */
static double greatest_stretch(const rst_affine *map)
{
    double squared = 0;
    for (int i = 0; i < 3; i++) {
        double sum = 0;
        for (int k = 0; k < 3; k++) {
            sum += fabs(dvec3_dot(rst_affine_axis(map, i), rst_affine_axis(map, k)));
        }
        squared = RST_MAX(squared, sum);
    }
    return sqrt(squared);
}

/* The smaller singular value of a texture transform. */
static double least_stretch(const rst_model_map *map)
{
    const double a = map->transform[0], b = map->transform[1], c = map->transform[2],
                 d = map->transform[3];
    const double mean = 0.5 * (a * a + b * b + c * c + d * d), area = fabs(a * d - b * c);
    return map->transformed ? area / sqrt(mean + sqrt(fabs(mean * mean - area * area))) : 1;
}

/* The most pixels that a unit of the item's own space can cover: at its nearest point, and in a
 * corner of the picture. */
static double greatest_zoom(const rst_scene_view *view, const rst_draw_item *item)
{
    const rst_frame_camera *c = &view->camera;
    const double zoom = greatest_stretch(&item->world) * (RST_MAX(c->fx, c->fy) + fabs(c->skew));
    if (c->orthographic) {
        return zoom;
    }
    dvec3 middle, half;
    rst_item_box(item, &view->to_camera, &middle, &half);
    const double x = RST_MAX(c->cx, c->width - c->cx) / c->fx,
                 y = RST_MAX(c->cy, c->height - c->cy) / c->fy;
    return zoom * sqrt(1 + x * x + y * y) / RST_MAX(-middle.z - half.z, view->near_z);
}

static rst_result find_areas(const rst_scene_view *view, const rst_draw_item *item,
                             const rst_model_map *map, double areas[RST_TEXTURE_SIZES])
{
    const rst_uv_density *density =
        rst_geometry_uv_density(view->list->ctx, item->geometry, map->uv_set);
    if (!density) {
        return rst_out_of_memory(view->list->ctx);
    }
    const double zoom = greatest_zoom(view, item);
    const double texels = RST_MIN(map->image->width, map->image->height) * least_stretch(map);
    /* How long one unit of uv can be in each step of the density, with the sampler's bias. */
    double pixels =
        ldexp(zoom * dvec3_length(item->geometry->half), -RST_DENSITY_UNIT / 2) * SQRT_2;
    for (int step = 0; step < RST_DENSITY_STEPS; step++, pixels *= SQRT_2) {
        int size = 0;
        while (size + 1 < RST_TEXTURE_SIZES && step + 1 < RST_DENSITY_STEPS &&
               texels >= pixels * (2 << size)) {
            size++;
        }
        areas[size] += density->areas[step] * zoom * zoom;
    }
    return RST_OK;
}

static rst_result request_map(const rst_scene_view *view, rst_pass_kind kind,
                              const rst_draw_item *item, rst_property property)
{
    const rst_model_map *map = &item->material->maps[rst_property_describe(property)->map];
    const rst_texture_key key = rst_map_key(item, property);
    double areas[RST_TEXTURE_SIZES] = {0};
    /* A cut-out keeps all its texels, so that all outputs agree on its outline. The palette device
     * samples only small levels. */
    if (key.alpha_is_opacity || map->sampler.minify_nearest || item->geometry->deformed ||
        item->geometry->topology != RST_MODEL_TRIANGLES) {
        areas[0] = INFINITY;
    } else if (kind != RST_PASS_PALETTE && rst_texture_most_halvings(map->image) &&
               rst_scene_view_sees(view, item)) {
        RST_TRY(find_areas(view, item, map, areas));
    }
    return rst_textures_request(&view->list->scene->textures, &key, areas);
}

rst_result rst_resources_request(const rst_scene_view *view, rst_pass_kind kind, uint32_t outputs)
{
    for (size_t i = 0; i < view->list->item_count; i++) {
        const rst_draw_item *item = &view->list->items[i];
        item->geometry->wants_normals |= uses_generated_normals(view, kind, outputs, item);
        for (uint32_t maps = rst_sampled_maps(kind, outputs, item); maps; maps &= maps - 1) {
            RST_TRY(request_map(view, kind, item, (rst_property)__builtin_ctz(maps)));
        }
    }
    return RST_OK;
}

/* Whether its box reaches behind the eye, or half a picture beyond a side. */
static bool reaches_far_out(const rst_scene_view *view, const rst_draw_item *item)
{
    const rst_frame_camera *c = &view->camera;
    dvec3 middle, half;
    rst_item_box(item, &view->to_camera, &middle, &half);
    const double nearest = c->orthographic ? 1 : -middle.z - half.z;
    return (fabs(middle.x) + half.x) * c->fx > c->width * nearest ||
           (fabs(middle.y) + half.y) * c->fy > c->height * nearest;
}

void rst_resources_request_clusters(const rst_scene_view *view, bool in_regions)
{
    for (size_t i = 0; i < view->list->item_count; i++) {
        const rst_draw_item *item = &view->list->items[i];
        rst_geometry *geometry = item->geometry;
        geometry->wants_clusters |=
            geometry->topology == RST_MODEL_TRIANGLES && !geometry->deformed &&
            rst_mesh_corners(&geometry->mesh) / 3 >= LEAST_TRIANGLES_TO_PREPARE &&
            !geometry->wants_clusters && (in_regions || reaches_far_out(view, item)) &&
            rst_scene_view_sees(view, item);
    }
}

rst_result rst_resources_load(rst_draw_list *list)
{
    RST_TRY(rst_draw_list_generate_normals(list));
    for (size_t i = 0; i < list->item_count; i++) {
        rst_geometry *geometry = list->items[i].geometry;
        RST_TRY(geometry->wants_clusters ? rst_geometry_prepare(list->ctx, geometry) : RST_OK);
    }
    return rst_textures_load(&list->scene->textures);
}
