#include "render/lighting.h"

/* Files state lights in physical units but no exposure, and many would burn the picture out. So in
 * the studio, a model's lights together add less than this to a white surface. */
#define LIGHT_BUDGET 0.9
#define STUDIO_DIMMING 0.3 /* by lights that use the whole budget */
#define FIXED_AZIMUTH 30.0
#define RADIANS (RST_PI / 180)
#define BRIGHTEST_LIGHT 1e30

/* Key, fill and rim, for a camera that looks along -z. */
static const dvec3 softboxes[RST_SOFTBOXES] = {
    {-0.56, 0.66, 0.5}, {0.86, 0.2, 0.47}, {0.3, 0.72, -0.62}};

/* Around +y, so that +x turns into `right`. */
static dvec3 turn_around_up(dvec3 v, dvec3 right)
{
    return (dvec3){v.x * right.x - v.z * right.z, v.y, v.x * right.z + v.z * right.x};
}

static dvec3 right_at(double degrees)
{
    const double angle = (degrees - 360 * floor(degrees / 360)) * RADIANS;
    return (dvec3){rst_cos(angle), 0, -rst_sin(angle)};
}

static void place_studio(const rst_frame_camera *camera, const rst_shot *shot,
                         rst_environment_uniforms *environment)
{
    const dvec3 back = rst_camera_column(camera, RST_BACK);
    dvec3 right = rst_camera_column(camera, RST_RIGHT);
    right.y = 0;
    if (shot->fixed_lights) {
        right = right_at(FIXED_AZIMUTH);
    } else if (dvec3_length(right) < 0.01) { /* the camera lies on its side */
        right = (dvec3){back.z, 0, -back.x};
    }
    right = turn_around_up(dvec3_unit(right), right_at(shot->environment_rotation));
    for (int i = 0; i < RST_SOFTBOXES; i++) {
        environment->softboxes[i] = dvec3_round(turn_around_up(dvec3_unit(softboxes[i]), right));
    }
}

static double closeness_at(const rst_scene_view *view, double z)
{
    const double depth = rst_depth_of(view, z) / view->unit;
    return view->camera.orthographic ? -depth : 1 / depth;
}

rst_eye_uniforms rst_place_eye(const rst_scene_view *view)
{
    const rst_frame_camera *camera = &view->camera;
    const rst_affine to_upright = rst_shading_to_upright(view);
    const double span = closeness_at(view, 1) - closeness_at(view, 0);
    dvec3 origin, first;
    rst_camera_ray(camera, 0.5, 0.5, &origin, &first);
    rst_eye_uniforms eye = {
        .to_eye = dvec3_round(dvec3_scale(first, -1)),
        .back = dvec3_round(rst_camera_column(camera, RST_BACK)),
        .to_clip = rst_clip_matrix(view, &to_upright),
        .width = (float)camera->width,
        .height = (float)camera->height,
        .left = (float)view->left,
        .top = (float)view->top,
        .focal_length =
            (float)(sqrt(camera->fx * camera->fy) * (camera->orthographic ? view->unit : 1)),
        .z_scale = (float)(1 / span),
        .z_offset = (float)(-closeness_at(view, 0) / span),
        .orthographic = camera->orthographic,
    };
    if (!camera->orthographic) {
        const dvec3 dx = dvec3_scale(rst_camera_column(camera, RST_RIGHT), -1 / camera->fx);
        const dvec3 up =
            dvec3_subtract(rst_camera_column(camera, RST_UP), dvec3_scale(dx, camera->skew));
        eye.to_eye_dx = dvec3_round(dx);
        eye.to_eye_dy = dvec3_round(dvec3_scale(up, 1 / camera->fy));
    }
    return eye;
}

rst_lighting rst_basic_lighting(const rst_scene_view *view, const rst_shot *shot)
{
    const rst_draw_list *list = view->list;
    rst_lighting lighting = {.eye = rst_place_eye(view),
                             .environment = {.strength = 1, .sky_blur = shot->skybox_blur},
                             .exposure = 1,
                             .unit = (float)view->unit,
                             .maps_tones = true};
    place_studio(&view->camera, shot, &lighting.environment);
    if (list->has.thin) {
        const rst_vec3 axis = dvec3_round(
            dvec3_scale(rst_camera_column(&view->camera, RST_BACK), view->unit / list->radius));
        const double middle = rst_affine_point(&view->to_camera, list->middle).z;
        lighting.depth_cue = (rst_vec4){axis.x, axis.y, axis.z, (float)(-middle / list->radius)};
    }
    return lighting;
}

static rst_vec3 bounded(dvec3 color)
{
    return dvec3_round((dvec3){RST_MIN(color.x, BRIGHTEST_LIGHT), RST_MIN(color.y, BRIGHTEST_LIGHT),
                               RST_MIN(color.z, BRIGHTEST_LIGHT)});
}

/* `light` is in upright space. Its cone is that of KHR_lights_punctual. */
static void add_light(const rst_scene_view *view, const rst_light *light, double scale,
                      rst_lighting *lighting)
{
    const bool distant = light->kind == RST_MODEL_LIGHT_DIRECTIONAL;
    const dvec3 position = {light->position[0], light->position[1], light->position[2]};
    const double strength =
        scale * light->intensity / RST_PI / (distant ? 1 : view->unit * view->unit);
    const dvec3 color = dvec3_scale(dvec3_from(light->color), strength);
    const dvec3 direction = light->kind == RST_MODEL_LIGHT_POINT
                                ? (dvec3){0, 0, -1}
                                : dvec3_unit(dvec3_from(light->direction));
    if (!(color.x >= 0 && color.y >= 0 && color.z >= 0 && color.x + color.y + color.z > 0) ||
        !isfinite(dvec3_length(position) + dvec3_length(direction))) {
        return;
    }
    rst_light_uniforms *out = &lighting->lights[lighting->light_count++];
    *out = (rst_light_uniforms){
        .distant = distant,
        .casts_shadows = light->shadow,
        .position = dvec3_round(dvec3_scale(
            dvec3_subtract(position, rst_camera_column(&view->camera, RST_EYE)), 1 / view->unit)),
        .direction = dvec3_round(direction),
        .color = bounded(color),
        .cone_offset = 1,
    };
    if (light->range > 0) {
        const double inverse = RST_MIN(view->unit / light->range, 1e9);
        out->inverse_range_squared = (float)(inverse * inverse);
    }
    if (light->kind == RST_MODEL_LIGHT_SPOT) {
        const double outer = rst_cos(light->outer_angle), gap = rst_cos(light->inner_angle) - outer;
        out->cone_scale = (float)(1 / RST_MAX(gap, 0.001));
        out->cone_offset = (float)(-outer * out->cone_scale);
    }
}

static rst_light place_light(rst_light light, const rst_affine *to_upright)
{
    const dvec3 at = rst_affine_point(
        to_upright, (dvec3){light.position[0], light.position[1], light.position[2]});
    rst_affine turn = *to_upright;
    memset(turn.axes[3], 0, sizeof turn.axes[3]);
    memcpy(light.position, &at, sizeof at);
    light.direction = dvec3_round(dvec3_unit(rst_affine_point(&turn, dvec3_from(light.direction))));
    return light;
}

static rst_light model_light(const rst_draw_list *list, const rst_object *object, size_t index)
{
    const rst_pose_light *placed = &object->pose->lights[index];
    const rst_model_light *source = placed->light;
    const rst_light light = {
        source->kind,        {placed->position.x, placed->position.y, placed->position.z},
        placed->direction,   source->color,
        source->intensity,   source->range,
        source->inner_angle, source->outer_angle};
    const rst_affine to_upright = rst_pose_to_upright(list->up, object);
    return place_light(light, &to_upright);
}

/* Roughly what the models' lights add to a white surface of the scene. */
static double rate_model_lights(const rst_draw_list *list)
{
    double total = 0;
    for (size_t i = 0; i < rst_scene_object_count(list->scene); i++) {
        const rst_object *object = rst_scene_object(list->scene, i);
        for (size_t k = 0; object->visible && k < object->pose->light_count; k++) {
            const rst_light light = model_light(list, object, k);
            const dvec3 offset = dvec3_subtract(
                (dvec3){light.position[0], light.position[1], light.position[2]}, list->middle);
            const double squared =
                light.kind == RST_MODEL_LIGHT_DIRECTIONAL
                    ? 1
                    : RST_MAX(dvec3_dot(offset, offset), 0.25 * list->radius * list->radius);
            const double rating = RST_MAX(RST_MAX(light.color.x, light.color.y), light.color.z) *
                                  light.intensity / (RST_PI * squared);
            total += rating > 0 && isfinite(rating) ? rating : 0;
        }
    }
    return total;
}

static void add_punctual_lights(const rst_scene_view *view, double model_scale,
                                rst_lighting *lighting)
{
    const rst_draw_list *list = view->list;
    const rst_affine to_upright =
        rst_affine_to_upright(list->up, rst_affine_translation((double[3]){0}));
    const rst_light *own = list->scene->lights.data;
    for (size_t i = 0; i < list->scene->lights.size / sizeof *own; i++) {
        const rst_light light = place_light(own[i], &to_upright);
        add_light(view, &light, lighting->exposure, lighting);
    }
    for (size_t i = 0; list->model_lights && i < rst_scene_object_count(list->scene); i++) {
        const rst_object *object = rst_scene_object(list->scene, i);
        for (size_t k = 0; object->visible && k < object->pose->light_count; k++) {
            const rst_light light = model_light(list, object, k);
            add_light(view, &light, lighting->exposure * model_scale, lighting);
        }
    }
}

static void place_picture(const rst_environment *picture, double degrees, rst_lighting *lighting)
{
    const dvec3 right = right_at(degrees);
    const float c = (float)right.x, s = (float)right.z, strength = lighting->environment.strength;
    lighting->environment.picture = picture;
    lighting->environment.to_picture = (rst_mat4){{c, 0, -s, 0, 0, 1, 0, 0, s, 0, c}};
    const rst_sun *sun = &picture->sun;
    if (sun->radius > 0 && strength > 0) {
        lighting->has_sun = true;
        lighting->lights[lighting->light_count++] = (rst_light_uniforms){
            .distant = true,
            .casts_shadows = true,
            .direction =
                dvec3_round(dvec3_scale(turn_around_up(dvec3_from(sun->direction), right), -1)),
            .color = bounded(dvec3_scale(dvec3_from(sun->illuminance), strength / RST_PI)),
            .radius = sun->radius,
        };
    }
}

rst_result rst_place_lights(rst_submitter *submitter, const rst_scene_view *view,
                            const rst_shot *shot, rst_lighting *lighting)
{
    const rst_draw_list *list = view->list;
    const rst_environment *picture = list->scene->environment;
    const size_t most = list->scene->lights.size / sizeof(rst_light) + list->model_lights + 1;
    *lighting = rst_basic_lighting(view, shot);
    lighting->tone_map = shot->tone_map;
    lighting->exposure = (float)rst_exp2(shot->exposure);
    lighting->lights =
        rst_arena_alloc(submitter->ctx, &submitter->arena, most * sizeof *lighting->lights);
    if (!lighting->lights) {
        return rst_out_of_memory(submitter->ctx);
    }
    /* The models' lights are compressed as x / (1 + x), so that brighter ones stay brighter. */
    const bool studio = !picture && !shot->no_studio;
    const double model_scale =
        studio && list->model_lights ? 1 / (1 + rate_model_lights(list) / LIGHT_BUDGET) : 1;
    const double strength = picture ? 1 : studio ? 1 - STUDIO_DIMMING * (1 - model_scale) : 0;
    lighting->environment.strength =
        (float)RST_MIN(strength * shot->environment_strength * lighting->exposure, BRIGHTEST_LIGHT);
    if (picture) {
        place_picture(picture, shot->environment_rotation, lighting);
    }
    /* A sun reaches a quarter of all facings. */
    const dvec3 mean =
        picture ? dvec3_add(dvec3_from(picture->mean),
                            dvec3_scale(dvec3_from(picture->sun.illuminance), 0.25 / RST_PI))
                : (dvec3){RST_STUDIO_MEAN, RST_STUDIO_MEAN, RST_STUDIO_MEAN};
    lighting->environment.mean = bounded(
        dvec3_add(dvec3_scale(mean, lighting->environment.strength), (dvec3){1e-30, 1e-30, 1e-30}));
    add_punctual_lights(view, model_scale, lighting);
    for (size_t i = 0; i < lighting->light_count; i++) {
        lighting->lights[i].casts_shadows |= shot->shadow;
    }
    return RST_OK;
}
