/* Places the studio and the model's own lights for a frame. */
#include "scene/renderer.h"

#include <rastrum/math.h>

/* Lamps together add at most this to a white surface. Files state lights in physical units but no
 * exposure, and many would burn the picture out. */
#define LAMP_BUDGET 0.9
#define STUDIO_DIMMING 0.7 /* by lamps that use the whole budget */
#define FIXED_AZIMUTH 30.0

/* Key, fill and rim, for a camera that looks along -z. */
static const dvec3 softboxes[RST_SOFTBOXES] = {
    {-0.56, 0.66, 0.5}, {0.86, 0.2, 0.47}, {0.3, 0.72, -0.62}};

static void place_studio(const rst_renderer *renderer, rst_lighting *lighting)
{
    const rst_sight *sight = &renderer->sight;
    dvec3 right = {sight->right.x, 0, sight->right.z};
    if (renderer->shot.fixed_lights) {
        double angle = FIXED_AZIMUTH * RST_PI / 180;
        right = (dvec3){rst_cos(angle), 0, -rst_sin(angle)};
    } else if (dvec3_length(right) < 0.01) { /* the camera lies on its side */
        right = (dvec3){sight->back.z, 0, -sight->back.x};
    }
    right = dvec3_unit(right);
    for (int i = 0; i < RST_SOFTBOXES; i++) {
        dvec3 d = dvec3_unit(softboxes[i]);
        lighting->softboxes[i] =
            dvec3_round((dvec3){d.x * right.x - d.z * right.z, d.y, d.x * right.z + d.z * right.x});
    }
}

static void place_eye(const rst_sight *sight, rst_lighting *lighting)
{
    dvec3 origin, first;
    rst_sight_ray(sight, 0.5, 0.5, &origin, &first);
    lighting->to_eye = dvec3_round(dvec3_scale(first, -1));
    lighting->back = dvec3_round(sight->back);
    if (!sight->orthographic) {
        lighting->to_eye_dx = dvec3_round(dvec3_scale(sight->right, -1 / sight->fx));
        lighting->to_eye_dy = dvec3_round(dvec3_scale(sight->up, 1 / sight->fy));
    }
}

typedef struct rated_lamp {
    rst_lamp lamp;
    dvec3 color;
    double rating; /* roughly what it adds to the model's surface */
} rated_lamp;

static rated_lamp rate_lamp(const rst_scene_stage *stage, const rst_pose_light *placed)
{
    const rst_model_light *light = placed->node->light;
    dvec3 position = rst_stage_point(stage, rst_stage_upright(stage, dvec3_from(placed->position)));
    rst_lamp lamp = {
        .distant = light->kind == RST_MODEL_LIGHT_DIRECTIONAL,
        .position = dvec3_round(position),
        .direction = dvec3_round(rst_stage_upright(stage, dvec3_from(placed->direction))),
        .cone_offset = 1,
    };
    if (light->range > 0) {
        double inverse = RST_MIN(stage->radius / light->range, 1e6);
        lamp.inverse_range_squared = (float)(inverse * inverse);
    }
    if (light->kind == RST_MODEL_LIGHT_SPOT) {
        double outer = rst_cos(light->outer_angle), gap = rst_cos(light->inner_angle) - outer;
        lamp.cone_scale = (float)(1 / RST_MAX(gap, 0.001));
        lamp.cone_offset = (float)(-outer * lamp.cone_scale);
    }
    double strength =
        light->intensity / RST_PI / (lamp.distant ? 1 : stage->radius * stage->radius);
    dvec3 color = dvec3_scale(dvec3_from(light->color), strength);
    double squared = lamp.distant ? 1 : RST_MAX(dvec3_dot(position, position), 0.25);
    return (rated_lamp){lamp, color, RST_MAX(RST_MAX(color.x, color.y), color.z) / squared};
}

/* Keeps the strongest, in falling order. */
static int choose_lamps(const rst_scene_stage *stage, rated_lamp chosen[RST_MAX_LAMPS + 1])
{
    int count = 0;
    for (size_t i = 0; i < stage->pose->light_count; i++) {
        rated_lamp lamp = rate_lamp(stage, &stage->pose->lights[i]);
        if (lamp.rating > 0 && isfinite(lamp.rating)) {
            int place = count;
            for (; place > 0 && chosen[place - 1].rating < lamp.rating; place--) {
                chosen[place] = chosen[place - 1];
            }
            chosen[place] = lamp;
            count = RST_MIN(count + 1, RST_MAX_LAMPS);
        }
    }
    return count;
}

static void place_lamps(const rst_scene_stage *stage, rst_lighting *lighting)
{
    rated_lamp chosen[RST_MAX_LAMPS + 1];
    lighting->lamp_count = choose_lamps(stage, chosen);
    double total = 0;
    for (int i = 0; i < lighting->lamp_count; i++) {
        total += chosen[i].rating;
    }
    double exposure = total > LAMP_BUDGET ? LAMP_BUDGET / total : 1;
    for (int i = 0; i < lighting->lamp_count; i++) {
        lighting->lamps[i] = chosen[i].lamp;
        lighting->lamps[i].color = dvec3_round(dvec3_scale(chosen[i].color, exposure));
    }
    lighting->studio = (float)(1 - (1 - STUDIO_DIMMING) * total * exposure / LAMP_BUDGET);
}

void rst_light_stage(rst_renderer *renderer)
{
    rst_lighting *lighting = &renderer->lighting;
    *lighting = (rst_lighting){.studio = 1};
    place_eye(&renderer->sight, lighting);
    place_studio(renderer, lighting);
    if (renderer->shot.style == RST_STYLE_PBR) {
        place_lamps(&renderer->stage, lighting);
    }
}
