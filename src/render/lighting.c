/* Places the studio and the model's own lights for a frame. */
#include "render/lighting.h"

#include <rastrum/math.h>

/* Lights together add at most this to a white surface. Files state lights in physical units but no
 * exposure, and many would burn the picture out. */
#define LIGHT_BUDGET 0.9
#define STUDIO_DIMMING 0.7 /* by lights that use the whole budget */
#define FIXED_AZIMUTH 30.0

/* Key, fill and rim, for a camera that looks along -z. */
static const dvec3 softboxes[RST_SOFTBOXES] = {
    {-0.56, 0.66, 0.5}, {0.86, 0.2, 0.47}, {0.3, 0.72, -0.62}};

static void place_studio(const rst_frame_camera *camera, bool fixed, rst_lighting *lighting)
{
    const dvec3 back = rst_camera_column(camera, RST_BACK);
    dvec3 right = rst_camera_column(camera, RST_RIGHT);
    right.y = 0;
    if (fixed) {
        double angle = FIXED_AZIMUTH * RST_PI / 180;
        right = (dvec3){rst_cos(angle), 0, -rst_sin(angle)};
    } else if (dvec3_length(right) < 0.01) { /* the camera lies on its side */
        right = (dvec3){back.z, 0, -back.x};
    }
    right = dvec3_unit(right);
    for (int i = 0; i < RST_SOFTBOXES; i++) {
        dvec3 d = dvec3_unit(softboxes[i]);
        lighting->softboxes[i] =
            dvec3_round((dvec3){d.x * right.x - d.z * right.z, d.y, d.x * right.z + d.z * right.x});
    }
}

static void place_eye(const rst_frame_camera *camera, rst_lighting *lighting)
{
    dvec3 origin, first;
    rst_camera_ray(camera, 0.5, 0.5, &origin, &first);
    lighting->to_eye = dvec3_round(dvec3_scale(first, -1));
    lighting->back = dvec3_round(rst_camera_column(camera, RST_BACK));
    if (!camera->orthographic) {
        const dvec3 dx = dvec3_scale(rst_camera_column(camera, RST_RIGHT), -1 / camera->fx);
        const dvec3 up =
            dvec3_subtract(rst_camera_column(camera, RST_UP), dvec3_scale(dx, camera->skew));
        lighting->to_eye_dx = dvec3_round(dx);
        lighting->to_eye_dy = dvec3_round(dvec3_scale(up, 1 / camera->fy));
    }
}

typedef struct rated_light {
    rst_light_uniforms light;
    dvec3 color;
    double rating; /* roughly what it adds to the model's surface */
} rated_light;

/* One of a model's lights, in upright space. */
static rst_light place_model_light(const rst_affine *to_upright, const rst_pose_light *placed)
{
    const rst_model_light *source = placed->node->light;
    const dvec3 at = rst_affine_point(to_upright, dvec3_from(placed->position));
    rst_affine turn = *to_upright;
    memset(turn.axes[3], 0, sizeof turn.axes[3]);
    return (rst_light){source->kind,
                       {at.x, at.y, at.z},
                       dvec3_round(rst_affine_point(&turn, dvec3_from(placed->direction))),
                       source->color,
                       source->intensity,
                       source->range,
                       source->inner_angle,
                       source->outer_angle};
}

static rst_light turn_scene_light(rst_up up, rst_light light)
{
    const dvec3 at =
        rst_to_upright(up, (dvec3){light.position[0], light.position[1], light.position[2]});
    memcpy(light.position, &at, sizeof at);
    light.direction = dvec3_round(rst_to_upright(up, dvec3_from(light.direction)));
    return light;
}

static rated_light rate_light(const rst_draw_list *list, const rst_light *source)
{
    const double *at = source->position;
    const dvec3 position = rst_draw_list_normalize(list, (dvec3){at[0], at[1], at[2]});
    const dvec3 direction = source->kind == RST_MODEL_LIGHT_POINT
                                ? (dvec3){0, 0, -1}
                                : dvec3_unit(dvec3_from(source->direction));
    rst_light_uniforms light = {
        .distant = source->kind == RST_MODEL_LIGHT_DIRECTIONAL,
        .position = dvec3_round(position),
        .direction = dvec3_round(direction),
        .cone_offset = 1,
    };
    if (source->range > 0) {
        double inverse = RST_MIN(list->radius / source->range, 1e6);
        light.inverse_range_squared = (float)(inverse * inverse);
    }
    if (source->kind == RST_MODEL_LIGHT_SPOT) {
        double outer = rst_cos(source->outer_angle), gap = rst_cos(source->inner_angle) - outer;
        light.cone_scale = (float)(1 / RST_MAX(gap, 0.001));
        light.cone_offset = (float)(-outer * light.cone_scale);
    }
    double strength =
        source->intensity / RST_PI / (light.distant ? 1 : list->radius * list->radius);
    dvec3 color = dvec3_scale(dvec3_from(source->color), strength);
    double squared = light.distant ? 1 : RST_MAX(dvec3_dot(position, position), 0.25);
    return (rated_light){light, color, RST_MAX(RST_MAX(color.x, color.y), color.z) / squared};
}

/* Keeps the strongest, in falling order. */
static int insert_light(rated_light chosen[RST_MAX_LIGHTS + 1], int count, rated_light light)
{
    if (!(light.rating > 0 && isfinite(light.rating))) {
        return count;
    }
    int place = count;
    for (; place > 0 && chosen[place - 1].rating < light.rating; place--) {
        chosen[place] = chosen[place - 1];
    }
    chosen[place] = light;
    return RST_MIN(count + 1, RST_MAX_LIGHTS);
}

static int choose_lights(const rst_draw_list *list, rated_light chosen[RST_MAX_LIGHTS + 1])
{
    int count = 0;
    const rst_light *own = list->scene->lights.data;
    for (size_t i = 0; i < list->scene->lights.size / sizeof *own; i++) {
        const rst_light light = turn_scene_light(list->up, own[i]);
        count = insert_light(chosen, count, rate_light(list, &light));
    }
    for (size_t i = 0; i < rst_scene_object_count(list->scene); i++) {
        const rst_object *object = rst_scene_object(list->scene, i);
        for (size_t k = 0; object->visible && k < object->pose->light_count; k++) {
            const rst_affine to_upright = rst_pose_to_upright(list->up, object);
            const rst_light light = place_model_light(&to_upright, &object->pose->lights[k]);
            count = insert_light(chosen, count, rate_light(list, &light));
        }
    }
    return count;
}

static void place_lights(const rst_draw_list *list, rst_lighting *lighting)
{
    rated_light chosen[RST_MAX_LIGHTS + 1];
    lighting->light_count = choose_lights(list, chosen);
    double total = 0;
    for (int i = 0; i < lighting->light_count; i++) {
        total += chosen[i].rating;
    }
    double exposure = total > LIGHT_BUDGET ? LIGHT_BUDGET / total : 1;
    for (int i = 0; i < lighting->light_count; i++) {
        lighting->lights[i] = chosen[i].light;
        lighting->lights[i].color = dvec3_round(dvec3_scale(chosen[i].color, exposure));
    }
    lighting->studio = (float)(1 - (1 - STUDIO_DIMMING) * total * exposure / LIGHT_BUDGET);
}

void rst_place_lights(const rst_scene_view *view, bool fixed_studio, bool punctual,
                      rst_lighting *lighting)
{
    *lighting = (rst_lighting){.studio = 1};
    place_eye(&view->camera, lighting);
    place_studio(&view->camera, fixed_studio, lighting);
    if (punctual) {
        place_lights(view->list, lighting);
    }
}
