/* rastrum pick: what a pixel of the picture shows. */
#include "pick.h"

#include "json.h"

#include <stdlib.h>

/* X and Y count pixels, so the ray passes half a pixel further on. */
static bool parse_pixel(const settings *given, rst_vec2 *pixel)
{
    char *x_end, *y_end;
    const double x = strtod(given->operands[1], &x_end), y = strtod(given->operands[2], &y_end);
    if (!*given->operands[1] || !*given->operands[2] || *x_end || *y_end ||
        !(x >= 0 && y >= 0 && x < given->options.shot.width && y < given->options.shot.height)) {
        return false;
    }
    *pixel = (rst_vec2){(float)(x + 0.5), (float)(y + 0.5)};
    return true;
}

static void add_member(cJSON *json, const char *key, const char *name_key, ptrdiff_t index,
                       const char *name)
{
    if (index < 0) {
        cJSON_AddNullToObject(json, key);
        cJSON_AddNullToObject(json, name_key);
    } else {
        cJSON_AddNumberToObject(json, key, (double)index);
        cJSON_AddStringToObject(json, name_key, name);
    }
}

static void describe_hit(cJSON *json, const rst_model *model, const rst_frame_hit *hit)
{
    const rst_pose_instance *instance = hit->instance;
    const rst_model_node *node = instance->node;
    const rst_model_material *material = instance->material;
    cJSON_AddNumberToObject(json, "id", hit->id);
    add_member(json, "node", "node_name", node ? node - model->nodes : -1,
               node ? node->name : NULL);
    add_member(json, "mesh", "mesh_name", instance->mesh - model->meshes, instance->mesh->name);
    add_member(json, "material", "material_name",
               material == rst_model_default_material() ? -1 : material - model->materials,
               material->name);
    cJSON_AddNumberToObject(json, "part", (double)(instance->part - instance->mesh->parts));
    cJSON_AddNumberToObject(json, "triangle", (double)hit->triangle);
    cJSON_AddNumberToObject(json, "distance", hit->distance);
    cJSON_AddNumberToObject(json, "depth", hit->depth);
    json_add_numbers(json, "position", hit->position, 3);
    json_add_numbers(json, "normal", hit->normal, 3);
    json_add_numbers(json, "barycentrics", hit->barycentrics, 3);
}

rst_result print_hit(const loaded_model *loaded, const rst_frame_hit *hit)
{
    cJSON *json = json_document();
    cJSON_AddBoolToObject(json, "hit", hit->instance != NULL);
    if (hit->instance) {
        describe_hit(json, loaded->model, hit);
    }
    return json_print(loaded->ctx, json);
}

static rst_result pick(const loaded_model *loaded, const settings *given)
{
    rst_vec2 pixel = {0, 0};
    parse_pixel(given, &pixel);
    rst_shot shot;
    rst_frame_hit hit;
    TRY(shot_of(loaded, &given->options, 0, &shot));
    TRY(name_failure(loaded, rst_renderer_pick(loaded->renderer, &shot, 1, &pixel, &hit)));
    report_warnings(loaded);
    return print_hit(loaded, &hit);
}

static exit_status run(const settings *given)
{
    rst_vec2 pixel;
    if (!parse_pixel(given, &pixel)) {
        return report_usage(&pick_command, "'%s %s' is not a pixel of a %dx%d picture",
                            given->operands[1], given->operands[2], (int)given->options.shot.width,
                            (int)given->options.shot.height);
    }
    return run_on_model(given, pick);
}

const command pick_command = {
    .name = "pick",
    .operands = "MODEL X Y",
    .least_operands = 3,
    .most_operands = 3,
    .summary = "tell what a pixel of the picture shows",
    .details =
        "Prints, as one line of JSON, what 'rastrum render' shows at column X and row Y with the\n"
        "same options: node, triangle, distance, position and more. 0 0 is the top left pixel.\n"
        "A miss is {\"hit\":false}, with exit status 0. Defaults are in brackets.\n\n"
        "  rastrum pick chair.glb 256 300\n",
    .groups =
        RST_OPTIONS_SIZE | RST_OPTIONS_CAMERA | RST_OPTIONS_POSE | OPTIONS_LIMITS | OPTIONS_GENERAL,
    .run = run,
};
