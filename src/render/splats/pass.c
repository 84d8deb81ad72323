/* The steps of the splat pass. */
#include "render/splats/bins.h"
#include "render/splats/tile.h"

enum {
    TASK_SPLATS = 4096
};

typedef struct pass {
    rst_splat_frame frame;
    rst_splat_bins bins;
} pass;

/* The vector whose image under the linear part of `world` is `v`. */
static rst_vec3 solve(const rst_affine *world, dvec3 v)
{
    const double determinant = rst_affine_determinant(world);
    return dvec3_round(
        dvec3_scale(rst_affine_adjugate(world, v), determinant != 0 ? 1 / determinant : 0));
}

static rst_splat_cloud place_cloud(const rst_scene_view *view, const rst_draw_item *item)
{
    const rst_frame_camera *camera = &view->camera;
    const dvec3 up = rst_camera_column(camera, RST_UP), back = rst_camera_column(camera, RST_BACK);
    const double unit = 1 / view->unit, lens = camera->orthographic ? 1 : unit;
    const dvec3 rows[3] = {
        dvec3_subtract(dvec3_scale(rst_camera_column(camera, RST_RIGHT), camera->fx * lens),
                       dvec3_scale(up, camera->skew * lens)),
        dvec3_scale(up, -camera->fy * lens),
        dvec3_scale(back, -unit),
    };
    const dvec3 from_eye =
        dvec3_subtract(rst_affine_axis(&item->world, 3), rst_camera_column(camera, RST_EYE));
    rst_splat_cloud cloud = {
        .item = item,
        .positions = item->instance->positions,
        .splats = *item->instance->part->splats,
        .count = (uint32_t)item->instance->part->vertex_count,
        .eye = solve(&item->world, dvec3_scale(camera->orthographic ? back : from_eye, -1)),
    };
    for (int column = 0; column < 4; column++) {
        const dvec3 axis = column < 3 ? rst_affine_axis(&item->world, column) : from_eye;
        for (int row = 0; row < 3; row++) {
            cloud.to_screen.m[4 * column + row] = (float)dvec3_dot(rows[row], axis);
        }
    }
    return cloud;
}

static rst_result place_clouds(pass *p)
{
    const rst_draw_list *list = p->frame.view->list;
    rst_buffer *memory = &p->bins.buffers->clouds;
    if (!rst_buffer_reserve(list->ctx, memory, list->item_count * sizeof(rst_splat_cloud))) {
        return rst_out_of_memory(list->ctx);
    }
    rst_splat_cloud *clouds = memory->data;
    p->frame.clouds = clouds;
    for (const rst_draw_item *item = list->items; item < list->items + list->item_count; item++) {
        if (item->instance->part->splats && item->instance->part->vertex_count) {
            rst_splat_cloud *cloud = &clouds[p->frame.cloud_count++];
            *cloud = place_cloud(p->frame.view, item);
            cloud->first = (uint32_t)p->bins.ellipse_count;
            p->bins.ellipse_count += rst_round_up(cloud->count, RST_SPLAT_PADDING);
            if (p->bins.ellipse_count > RST_MIN(INT32_MAX, SIZE_MAX / sizeof(rst_ellipse))) {
                return rst_out_of_memory(list->ctx);
            }
        }
    }
    return RST_OK;
}

static void project_task(void *argument, size_t task, int worker)
{
    (void)worker;
    const pass *p = argument;
    const rst_splat_projector *kernels =
        RST_SELECT_KERNELS(rst_splat_project, rst_context_isa(p->bins.ctx));
    uint32_t at = (uint32_t)task * TASK_SPLATS;
    const uint32_t end = (uint32_t)RST_MIN((size_t)at + TASK_SPLATS, p->bins.ellipse_count);
    for (const rst_splat_cloud *cloud = rst_splat_cloud_of(&p->frame, at); at < end; cloud++) {
        const uint32_t stop =
            RST_MIN(end, cloud->first + (uint32_t)rst_round_up(cloud->count, RST_SPLAT_PADDING));
        kernels->project(&p->frame.projection, cloud, at - cloud->first, stop - cloud->first);
        at = stop;
    }
}

static rst_result project(pass *p)
{
    rst_context *ctx = p->bins.ctx;
    rst_splat_buffers *buffers = p->bins.buffers;
    const size_t count = p->bins.ellipse_count;
    if (!rst_buffer_reserve(ctx, &buffers->ellipses, count * sizeof(rst_ellipse)) ||
        !rst_buffer_reserve(ctx, &buffers->depths, count * sizeof(float)) ||
        !rst_buffer_reserve(ctx, &buffers->boxes, count * sizeof(rst_tile_box))) {
        return rst_out_of_memory(ctx);
    }
    const rst_scene_view *view = p->frame.view;
    p->frame.projection = (rst_splat_projection){
        .orthographic = view->camera.orthographic,
        .width = (float)view->camera.width,
        .height = (float)view->camera.height,
        .whole = {(float)-view->left, (float)-view->top, (float)view->whole_width,
                  (float)view->whole_height},
        .center_x = (float)view->camera.cx,
        .center_y = (float)view->camera.cy,
        .near_z = (float)(view->near_z / view->unit),
        .far_z = (float)(view->far_z / view->unit),
        .ellipses = buffers->ellipses.data,
        .depths = buffers->depths.data,
        .boxes = buffers->boxes.data,
    };
    rst_parallel_for(ctx, (count + TASK_SPLATS - 1) / TASK_SPLATS, project_task, p);
    return RST_OK;
}

static void tile_task(void *argument, size_t task, int worker)
{
    const pass *p = argument;
    const rst_tile_box tiles = p->bins.tiles;
    const size_t across = (size_t)(tiles.right - tiles.left);
    const size_t column = tiles.left + task % across, row = tiles.top + task / across;
    rst_splat_tile tile;
    tile.x = (int32_t)column * RST_SPLAT_TILE;
    tile.y = (int32_t)row * RST_SPLAT_TILE;
    tile.width = RST_MIN(p->frame.view->camera.width - tile.x, RST_SPLAT_TILE);
    tile.height = RST_MIN(p->frame.view->camera.height - tile.y, RST_SPLAT_TILE);
    tile.ellipses = p->frame.projection.ellipses;
    tile.entries = rst_splat_bins_sort(&p->bins, column, row, worker, &tile.entry_count);
    rst_splat_draw_tile(&p->frame, &tile);
}

/* A tile reads its neighbours' mesh depths, which they must not have replaced. */
static const float *keep_mesh_depth(const rst_scene_view *view, const rst_splat_desc *desc)
{
    const size_t bytes = sizeof(float) * view->camera.width * view->camera.height;
    const bool replaced = desc->outputs & RST_OUTPUT_DEPTH && desc->outputs & RST_OUTPUT_COLOR;
    return replaced ? memcpy(desc->scratch, desc->arrays.depth, bytes) : desc->arrays.depth;
}

rst_result rst_splat_pass(rst_splat_buffers *buffers, const rst_scene_view *view,
                          const rst_splat_desc *desc, bool *seen)
{
    pass p = {
        .frame = {view, *desc, desc->over_meshes ? keep_mesh_depth(view, desc) : NULL,
                  rst_previous_camera(view, desc->previous_camera)},
        .bins = {.ctx = view->list->ctx,
                 .buffers = buffers,
                 .columns = (size_t)(view->camera.width + RST_SPLAT_TILE - 1) / RST_SPLAT_TILE,
                 .rows = (size_t)(view->camera.height + RST_SPLAT_TILE - 1) / RST_SPLAT_TILE},
    };
    RST_TRY(place_clouds(&p));
    RST_TRY(project(&p));
    RST_TRY(rst_splat_bins_count(&p.bins));
    const rst_tile_box *tiles = &p.bins.tiles;
    while (tiles->bottom < p.bins.rows || tiles->right < p.bins.columns) {
        RST_TRY(rst_splat_bins_fill(&p.bins));
        *seen |= p.bins.longest > 0;
        const size_t count = (size_t)(tiles->right - tiles->left) * (tiles->bottom - tiles->top);
        rst_parallel_for(p.bins.ctx, count, tile_task, &p);
    }
    return RST_OK;
}

void rst_splat_buffers_release(const rst_context *ctx, rst_splat_buffers *buffers)
{
    rst_buffer *const all[] = {&buffers->clouds,  &buffers->ellipses, &buffers->depths,
                               &buffers->boxes,   &buffers->counts,   &buffers->starts,
                               &buffers->entries, &buffers->sorting};
    for (size_t i = 0; i < RST_COUNT(all); i++) {
        rst_buffer_free(ctx, all[i]);
    }
}
