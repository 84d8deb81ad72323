/* Places the studio and the model's own lights for a frame. */
#include "render/renderer.h"

#include <rastrum/math.h>

/* Lights together add at most this to a white surface. Files state lights in physical units but no
 * exposure, and many would burn the picture out. */
#define LIGHT_BUDGET 0.9
#define STUDIO_DIMMING 0.7 /* by lights that use the whole budget */
#define FIXED_AZIMUTH 30.0

/* Key, fill and rim, for a camera that looks along -z. */
static const dvec3 softboxes[RST_SOFTBOXES] = {
    {-0.56, 0.66, 0.5}, {0.86, 0.2, 0.47}, {0.3, 0.72, -0.62}};

static void place_studio(const rst_renderer *renderer, rst_lighting *lighting)
{
    const rst_viewpoint *camera = &renderer->camera;
    dvec3 right = {camera->right.x, 0, camera->right.z};
    if (renderer->shot.fixed_lights) {
        double angle = FIXED_AZIMUTH * RST_PI / 180;
        right = (dvec3){rst_cos(angle), 0, -rst_sin(angle)};
    } else if (dvec3_length(right) < 0.01) { /* the camera lies on its side */
        right = (dvec3){camera->back.z, 0, -camera->back.x};
    }
    right = dvec3_unit(right);
    for (int i = 0; i < RST_SOFTBOXES; i++) {
        dvec3 d = dvec3_unit(softboxes[i]);
        lighting->softboxes[i] =
            dvec3_round((dvec3){d.x * right.x - d.z * right.z, d.y, d.x * right.z + d.z * right.x});
    }
}

static void place_eye(const rst_viewpoint *camera, rst_lighting *lighting)
{
    dvec3 origin, first;
    rst_viewpoint_ray(camera, 0.5, 0.5, &origin, &first);
    lighting->to_eye = dvec3_round(dvec3_scale(first, -1));
    lighting->back = dvec3_round(camera->back);
    if (!camera->orthographic) {
        lighting->to_eye_dx = dvec3_round(dvec3_scale(camera->right, -1 / camera->fx));
        lighting->to_eye_dy = dvec3_round(dvec3_scale(camera->up, 1 / camera->fy));
    }
}

typedef struct rated_light {
    rst_light_uniforms light;
    dvec3 color;
    double rating; /* roughly what it adds to the model's surface */
} rated_light;

static rated_light rate_light(const rst_draw_list *list, const rst_pose_light *placed)
{
    const rst_model_light *source = placed->node->light;
    dvec3 position =
        rst_draw_list_normalize(list, rst_draw_list_upright(list, dvec3_from(placed->position)));
    rst_light_uniforms light = {
        .distant = source->kind == RST_MODEL_LIGHT_DIRECTIONAL,
        .position = dvec3_round(position),
        .direction = dvec3_round(rst_draw_list_upright(list, dvec3_from(placed->direction))),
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
static int choose_lights(const rst_draw_list *list, rated_light chosen[RST_MAX_LIGHTS + 1])
{
    int count = 0;
    for (size_t i = 0; i < list->pose->light_count; i++) {
        rated_light light = rate_light(list, &list->pose->lights[i]);
        if (light.rating > 0 && isfinite(light.rating)) {
            int place = count;
            for (; place > 0 && chosen[place - 1].rating < light.rating; place--) {
                chosen[place] = chosen[place - 1];
            }
            chosen[place] = light;
            count = RST_MIN(count + 1, RST_MAX_LIGHTS);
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

void rst_place_lights(rst_renderer *renderer)
{
    rst_lighting *lighting = &renderer->lighting;
    *lighting = (rst_lighting){.studio = 1};
    place_eye(&renderer->camera, lighting);
    place_studio(renderer, lighting);
    if (renderer->shot.style == RST_STYLE_PBR) {
        place_lights(&renderer->list, lighting);
    }
}
