/* Shadow maps, fitted to what the camera sees.
 *
 * The depths that the camera sees are cut into cascades, each a few times as deep as the one
 * before, so that a texel is about as large as a pixel in all of them (sample distribution shadow
 * maps: Lauritzen et al. 2011). Each cascade gets a tile of the light's texture, cropped to where
 * it meets the scene's box. A point or spot light has such a tile for each face of a cube that it
 * needs. */
#include "render/passes/passes.h"

#define CASCADE_RATIO 4.0   /* of its far depth to its near one, unless that makes too many */
#define LONGEST_CASCADE 2.0 /* times its width, likewise */
#define SURVEY_MARGIN 0.05
#define BORDER 4.0      /* texels around what a tile must hold; the filter uses half of them */
#define FACE_SLOPE 1.02 /* cube faces overlap, as a point is lifted before it is looked up */

enum {
    MOST_CASCADES = RST_MAX_SHADOW_TILES / 6,
    SURVEY_SIZE = 96,
    MOST_TEXELS = 1 << 24 /* of all lights together, unless their tiles are at their smallest */
};

/* Only against a surface's own rounding, as more would let light in at the corners of a room. The
 * shader's lift does the rest. */
static const rst_depth_offset bias = {.slope = -1.0f / 64, .ulps = -64};

typedef struct bounds {
    double low[3], high[3];
} bounds;

static const bounds empty = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

typedef struct cascades {
    int count;
    double depths[MOST_CASCADES][2];
} cascades;

static void grow(bounds *box, dvec3 point)
{
    const double p[3] = {point.x, point.y, point.z};
    for (int k = 0; k < 3; k++) {
        box->low[k] = RST_MIN(box->low[k], p[k]);
        box->high[k] = RST_MAX(box->high[k], p[k]);
    }
}

/* Of what the camera sees, at that depth. */
static double width_at(const rst_frame_camera *camera, double depth)
{
    return RST_MAX(camera->width / camera->fx, camera->height / camera->fy) *
           (camera->orthographic ? 1 : depth);
}

/* Narrows the range to the depths in a small picture, if that shows anything. */
static rst_result survey(rst_submitter *submitter, const rst_scene_view *view, double range[2])
{
    float *z = rst_pass_scratch(submitter, sizeof(float[SURVEY_SIZE][SURVEY_SIZE]));
    if (!z) {
        return rst_out_of_memory(submitter->ctx);
    }
    const double scale = (double)SURVEY_SIZE / RST_MAX(view->camera.width, view->camera.height);
    const rst_scene_view small =
        rst_scene_view_resample(view, scale, RST_MAX((int32_t)(view->camera.width * scale), 1),
                                RST_MAX((int32_t)(view->camera.height * scale), 1), 0);
    float nearest = 0, farthest = 1;
    RST_TRY(rst_target_configure(
        submitter->ctx, &submitter->target,
        (rst_raster_desc){small.camera.width, small.camera.height, .no_color = true, .depths = z}));
    RST_TRY(rst_draw_pass(submitter, &(rst_scene_pass){RST_PASS_GBUFFER, &small}));
    for (int32_t i = 0; i < small.camera.width * small.camera.height; i++) {
        nearest = RST_MAX(nearest, z[i]);
        farthest = z[i] > 0 ? RST_MIN(farthest, z[i]) : farthest;
    }
    if (nearest > 0) {
        const double low = rst_depth_of(view, nearest), high = rst_depth_of(view, farthest);
        range[0] = RST_MAX(range[0], low - SURVEY_MARGIN * width_at(&view->camera, low));
        range[1] =
            RST_MIN(range[1], high + SURVEY_MARGIN * (high - low + width_at(&view->camera, high)));
    }
    return RST_OK;
}

static int cascades_needed(const rst_frame_camera *camera, const double range[2])
{
    const double by_length =
        (range[1] - range[0]) / (LONGEST_CASCADE * width_at(camera, 0.5 * (range[0] + range[1])));
    const double by_ratio =
        camera->orthographic ? 1 : rst_log2(range[1] / range[0]) / rst_log2(CASCADE_RATIO);
    const double needed = ceil(RST_MAX(by_length, by_ratio));
    return needed > 1 ? (int)RST_MIN(needed, MOST_CASCADES - 1) : 1;
}

/* What the small picture misses must have shadows too. So the first and last cascade reach to the
 * view's own planes or, where that would make them coarse, one more covers all. */
static rst_result find_cascades(rst_submitter *submitter, const rst_scene_view *view, cascades *out)
{
    double seen[2] = {view->near_z, view->far_z};
    *out = (cascades){1, {{seen[0], seen[1]}}};
    if (cascades_needed(&view->camera, seen) == 1) {
        return RST_OK;
    }
    RST_TRY(survey(submitter, view, seen));
    const int count = out->count = cascades_needed(&view->camera, seen);
    for (int i = 0; i < 2 * count; i++) {
        const int end = (i + 1) / 2;
        const double t = (double)end / count;
        out->depths[i / 2][i % 2] = view->camera.orthographic || !(seen[0] > 0)
                                        ? seen[0] + t * (seen[1] - seen[0])
                                        : seen[0] * rst_pow(seen[1] / seen[0], t);
    }
    double *first = out->depths[0], *last = out->depths[count - 1];
    if (first[0] - view->near_z > 0.5 * (first[1] - first[0]) ||
        view->far_z - last[1] > 0.5 * (last[1] - last[0])) {
        first = last = out->depths[out->count++];
    }
    first[0] = view->near_z;
    last[1] = view->far_z;
    return RST_OK;
}

static bounds scene_bounds(const rst_draw_list *list, const rst_affine *to_light)
{
    bounds box = empty;
    for (size_t i = 0; i < list->item_count; i++) {
        dvec3 middle, half;
        rst_item_box(&list->items[i], to_light, &middle, &half);
        grow(&box, dvec3_subtract(middle, half));
        grow(&box, dvec3_add(middle, half));
    }
    return box;
}

/* Where a cascade meets the scene, in the light's space. False if it does not. */
static bool receiver_bounds(const rst_frame_camera *camera, const double depths[2],
                            const rst_affine *to_light, const bounds *scene, bounds *box)
{
    *box = empty;
    for (int corner = 0; corner < 8; corner++) {
        dvec3 origin, direction;
        rst_camera_ray(camera, corner & 1 ? camera->width : 0, corner & 2 ? camera->height : 0,
                       &origin, &direction);
        grow(box, rst_affine_point(to_light,
                                   dvec3_add(origin, dvec3_scale(direction, depths[corner / 4]))));
    }
    bool meets = true;
    for (int k = 0; k < 3; k++) {
        box->low[k] = RST_MAX(box->low[k], scene->low[k]);
        box->high[k] = RST_MIN(box->high[k], scene->high[k]);
        meets &= box->low[k] <= box->high[k];
    }
    return meets;
}

/* Turns a box into that of x / depth and y / depth, within one face of the cube. */
static bool to_slopes(bounds *box)
{
    const double far = -box->low[2], near = RST_MAX(-box->high[2], 1e-9 * far);
    bool meets = far > 0;
    for (int k = 0; k < 2; k++) {
        box->low[k] = RST_MAX(box->low[k] / (box->low[k] < 0 ? near : far), -FACE_SLOPE);
        box->high[k] = RST_MIN(box->high[k] / (box->high[k] > 0 ? near : far), FACE_SLOPE);
        meets &= box->low[k] <= box->high[k];
    }
    return meets;
}

/* A camera of a tile, yet without its lens. */
typedef struct tile_plan {
    rst_frame_camera camera;
    bounds crop;
} tile_plan;

static rst_frame_camera turn_light(dvec3 back, dvec3 eye, bool orthographic)
{
    rst_frame_camera camera = {.orthographic = orthographic};
    if (!rst_camera_turn_along(&camera, back, (dvec3){0, 1, 0})) {
        rst_camera_turn_along(&camera, back, (dvec3){0, 0, 1});
    }
    rst_camera_set_column(&camera, RST_EYE, eye);
    return camera;
}

static int plan_tiles(const rst_scene_view *view, const cascades *slices,
                      const rst_light_uniforms *light, tile_plan plans[RST_MAX_SHADOW_TILES])
{
    const rst_affine to_upright = rst_shading_to_upright(view);
    const dvec3 position = rst_affine_point(&to_upright, dvec3_from(light->position));
    const int faces = light->distant ? 1 : 6;
    rst_frame_camera cameras[6];
    rst_affine to_light[6];
    bounds scenes[6];
    for (int face = 0; face < faces; face++) {
        const dvec3 back = light->distant ? dvec3_scale(dvec3_from(light->direction), -1)
                                          : rst_box_directions[face];
        cameras[face] = turn_light(back, position, light->distant);
        to_light[face] = rst_camera_inverse_pose(&cameras[face]);
        scenes[face] = scene_bounds(view->list, &to_light[face]);
        if (light->distant) { /* it must stand outside the scene */
            const double outside = scenes[face].high[2] + 0.01 * view->unit;
            rst_camera_set_column(&cameras[face], RST_EYE,
                                  dvec3_add(position, dvec3_scale(back, outside)));
        }
    }
    int count = 0;
    for (int i = 0; i < slices->count * faces; i++) {
        tile_plan *plan = &plans[count];
        plan->camera = cameras[i % faces];
        count += receiver_bounds(&view->camera, slices->depths[i / faces], &to_light[i % faces],
                                 &scenes[i % faces], &plan->crop) &&
                 (light->distant || to_slopes(&plan->crop));
    }
    return count;
}

/* Texels are square. */
static rst_scene_view tile_view(const rst_scene_view *view, const tile_plan *plan, int32_t size)
{
    const double *low = plan->crop.low, *high = plan->crop.high;
    const double least = 1e-6 * (plan->camera.orthographic ? view->unit : 1);
    rst_scene_view light = {view->list, plan->camera, view->textures, view->only, .line_width = 1};
    light.camera.width = light.camera.height = size;
    light.camera.fx = light.camera.fy =
        (size - 2 * BORDER) / RST_MAX(RST_MAX(high[0] - low[0], high[1] - low[1]), least);
    light.camera.cx = 0.5 * size - light.camera.fx * 0.5 * (low[0] + high[0]);
    light.camera.cy = 0.5 * size + light.camera.fy * 0.5 * (low[1] + high[1]);
    rst_scene_view_prepare(&light);
    return light;
}

static int32_t power_of_two_from(int32_t least)
{
    int32_t power = 1;
    while (power < least) {
        power *= 2;
    }
    return power;
}

/* Sides are powers of two, so a texture that an earlier frame left larger gives the same bits. */
static rst_result reserve_texture(rst_context *ctx, rst_shadow_maps *maps, size_t index,
                                  int32_t size, int tiles, rst_shadow_map *map)
{
    if (index == maps->textures.size / sizeof(void *)) {
        rst_texture **added = rst_buffer_push(ctx, &maps->textures, sizeof(void *));
        if (!added) {
            return rst_out_of_memory(ctx);
        }
        *added = NULL;
    }
    rst_texture **texture = (rst_texture **)maps->textures.data + index;
    rst_texture_level old = {0};
    if (*texture) {
        rst_texture_get_level(*texture, 0, &old);
    }
    rst_texture_desc desc = {size, power_of_two_from(size * tiles), .format = RST_FORMAT_DEPTH,
                             .no_mipmaps = true};
    const int32_t width = RST_MAX(desc.width, old.width), height = RST_MAX(desc.height, old.height);
    if ((uint64_t)width * height * maps->lights <= MOST_TEXELS) {
        desc.width = width;
        desc.height = height;
    }
    RST_TRY(rst_resize_texture(ctx, &desc, texture));
    *map =
        (rst_shadow_map){*texture, (float)size / (float)desc.width,
                         (float)size / (float)desc.height, 1 - (float)BORDER / (float)size, tiles};
    return RST_OK;
}

typedef struct shadow_job {
    rst_submitter *submitter;
    const rst_scene_view *view;
    rst_shadow_maps *maps;
    cascades slices;
    size_t done;
} shadow_job;

static rst_result draw_map(shadow_job *job, const rst_light_uniforms *light,
                           const rst_shadow_map **out)
{
    const rst_scene_view *view = job->view;
    rst_context *ctx = job->submitter->ctx;
    tile_plan plans[RST_MAX_SHADOW_TILES];
    const int count = plan_tiles(view, &job->slices, light, plans);
    if (count == 0) {
        return RST_OK;
    }
    int32_t size = RST_CLAMP(
        power_of_two_from(RST_MAX(view->camera.width, view->camera.height) * 5 / 4), 256, 4096);
    const uint64_t all_tiles = (uint64_t)power_of_two_from(count) * job->maps->lights;
    while (size * count > RST_MAX_SIZE || (size > 64 && all_tiles * size * size > MOST_TEXELS)) {
        size /= 2;
    }
    rst_shadow_map *map = rst_arena_alloc(ctx, &job->submitter->arena, sizeof *map);
    if (!map) {
        return rst_out_of_memory(ctx);
    }
    RST_TRY(reserve_texture(ctx, job->maps, job->done, size, count, map));
    const rst_affine to_upright = rst_shading_to_upright(view);
    rst_render_target *target = &job->submitter->target;
    RST_TRY(rst_target_configure(
        ctx, target,
        (rst_raster_desc){.no_color = true,
                          .depth_texture =
                              ((rst_texture **)job->maps->textures.data)[job->done++]}));
    for (int i = 0; i < count; i++) {
        const rst_scene_view tile = tile_view(view, &plans[i], size);
        const double texel = (light->distant ? 1 : tile.unit) / (tile.camera.fx * view->unit);
        map->tiles[i] = (rst_shadow_tile){rst_clip_matrix(&tile, &to_upright), (float)texel};
        const rst_scene_pass pass = {RST_PASS_SHADOW, &tile, .state.depth_offset = bias};
        RST_TRY(rst_begin_pass(job->submitter,
                               (rst_viewport){0, (float)(i * size), (float)size, (float)size}, 0));
        RST_TRY(rst_target_end(target, rst_submit(job->submitter, &pass, target->view)));
    }
    *out = map;
    return RST_OK;
}

rst_result rst_shadow_map_pass(rst_submitter *submitter, const rst_scene_view *view, bool key_light,
                               rst_shadow_maps *maps, rst_lighting *lighting)
{
    size_t lights = key_light;
    for (size_t i = 0; i < lighting->light_count; i++) {
        lights += lighting->lights[i].casts_shadows;
    }
    if (lights == 0 || view->list->item_count == 0) {
        return RST_OK;
    }
    if (lights != maps->lights) { /* each has another share of the texels */
        rst_shadow_maps_release(submitter->ctx, maps);
        maps->lights = lights;
    }
    shadow_job job = {submitter, view, maps};
    RST_TRY(find_cascades(submitter, view, &job.slices));
    if (key_light) {
        const rst_vec3 to_key = lighting->environment.softboxes[0];
        const rst_light_uniforms key = {.distant = true,
                                        .direction = {-to_key.x, -to_key.y, -to_key.z}};
        RST_TRY(draw_map(&job, &key, &lighting->environment.key_shadow));
    }
    for (rst_light_uniforms *light = lighting->lights;
         light < lighting->lights + lighting->light_count; light++) {
        RST_TRY(light->casts_shadows ? draw_map(&job, light, &light->shadow) : RST_OK);
    }
    return RST_OK;
}

void rst_shadow_maps_release(const rst_context *ctx, rst_shadow_maps *maps)
{
    for (size_t i = 0; i < maps->textures.size / sizeof(void *); i++) {
        rst_texture_destroy(((rst_texture **)maps->textures.data)[i]);
    }
    rst_buffer_free(ctx, &maps->textures);
}
