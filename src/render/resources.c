/* Finds and loads the textures and generated normals that a frame's passes need. */
#include "render/pass.h"

/* Above this, facets are smaller than pixels or differ too little to be seen. */
#define MOST_TRIANGLES_TO_SMOOTH 200000

/* Pixel shaders find a triangle's own normal by themselves; the palette style has none. */
static bool uses_generated_normals(const rst_scene_view *view, rst_pass_kind kind,
                                   const rst_draw_item *item)
{
    const rst_geometry *geometry = item->geometry;
    if (geometry->mesh.normals || geometry->topology != RST_MODEL_TRIANGLES) {
        return false;
    }
    if (kind == RST_PASS_PALETTE || (kind == RST_PASS_CLASSIC && item->material->unlit)) {
        return !item->material->unlit;
    }
    size_t pixels = (size_t)view->camera.width * view->camera.height;
    size_t triangles = rst_mesh_corners(&geometry->mesh) / 3;
    return (kind == RST_PASS_PBR || kind == RST_PASS_CLASSIC || kind == RST_PASS_NORMALS) &&
           !geometry->flat_shaded && triangles <= RST_MAX(pixels / 2, MOST_TRIANGLES_TO_SMOOTH);
}

const rst_mesh_view *rst_pass_mesh(const rst_scene_view *view, rst_pass_kind kind,
                                   const rst_draw_item *item)
{
    const rst_geometry *geometry = item->geometry;
    return uses_generated_normals(view, kind, item) ? &geometry->generated : &geometry->mesh;
}

/* How long one unit of normalized space may appear. It goes by the scene's middle, so that it holds
 * still on a turntable. */
static double pixels_per_unit(const rst_scene_view *view)
{
    const rst_frame_camera *camera = &view->camera;
    double focal_length = RST_MAX(camera->fx, camera->fy);
    if (camera->orthographic) {
        return 1.2 * focal_length * view->list->radius;
    }
    double depth =
        dvec3_dot(rst_draw_list_normalize(view->list, rst_camera_column(camera, RST_EYE)),
                  rst_camera_column(camera, RST_BACK));
    return depth > 1.5 ? focal_length / (depth - 0.6) : INFINITY;
}

static double largest_scale(const rst_mat4 *matrix)
{
    const rst_affine affine = rst_affine_from_mat4(matrix);
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        const dvec3 v = rst_affine_axis(&affine, axis);
        squared = RST_MAX(squared, dvec3_dot(v, v));
    }
    return sqrt(squared);
}

rst_result rst_resources_reset(const rst_draw_list *list)
{
    for (size_t i = 0; i < rst_scene_asset_count(list->scene); i++) {
        RST_TRY(rst_textures_reset_requests(&rst_scene_asset(list->scene, i)->textures));
    }
    return RST_OK;
}

void rst_resources_request(const rst_scene_view *view, rst_pass_kind pass)
{
    const double zoom = pixels_per_unit(view);
    for (size_t i = 0; i < view->list->item_count; i++) {
        const rst_draw_item *item = &view->list->items[i];
        const rst_model_material *material = item->material;
        rst_geometry *geometry = item->geometry;
        geometry->wants_normals |= uses_generated_normals(view, pass, item);
        for (int kind = 0; kind < RST_MAP_COUNT; kind++) {
            int set = material->maps[kind].uv_set;
            if (rst_pass_samples(pass, material, kind) && geometry->mesh.uvs[set]) {
                /* A cut-out keeps all its texels, so that all outputs agree on its outline. */
                bool cuts = kind == RST_MAP_BASE_COLOR &&
                            rst_pass_samples(RST_PASS_SURFACE, material, kind);
                double scale = cuts ? INFINITY : largest_scale(&item->normalized);
                rst_textures_request(&item->object->asset->textures, material, kind,
                                     zoom * scale * geometry->uv_lengths[set],
                                     cuts ? INFINITY : scale * scale * geometry->area);
            }
        }
    }
}

rst_result rst_resources_load(rst_draw_list *list)
{
    RST_TRY(rst_draw_list_generate_normals(list));
    for (size_t i = 0; i < rst_scene_asset_count(list->scene); i++) {
        RST_TRY(rst_textures_load(&rst_scene_asset(list->scene, i)->textures));
    }
    return RST_OK;
}
