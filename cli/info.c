/* rastrum info: what a model holds. The text is laid out from the JSON, so the two always agree. */
#include "json.h"
#include "loaded_model.h"

#include <rastrum/math.h>

#include <string.h>

static void add_count(cJSON *json, const char *key, uint64_t count)
{
    cJSON_AddNumberToObject(json, key, (double)count);
}

static void add_float(cJSON *json, const char *key, float value)
{
    cJSON_AddNumberToObject(json, key, json_float(value));
}

static cJSON *add_named(cJSON *list, const char *name)
{
    cJSON *entry = json_append(list);
    cJSON_AddStringToObject(entry, "name", name);
    return entry;
}

static void add_counts(cJSON *json, const rst_pose *pose)
{
    uint64_t primitives[3] = {0}, vertices = 0;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const rst_model_part *part = pose->instances[i].part;
        primitives[part->topology] += rst_model_part_primitives(part);
        vertices += part->vertex_count;
    }
    add_count(json, "triangles", primitives[RST_MODEL_TRIANGLES]);
    add_count(json, "lines", primitives[RST_MODEL_LINES]);
    add_count(json, "points", primitives[RST_MODEL_POINTS]);
    add_count(json, "vertices", vertices);
    add_count(json, "meshes", pose->model->mesh_count);
    add_count(json, "nodes", pose->model->node_count);
    add_count(json, "skins", pose->model->skin_count);
}

static void add_bounds(cJSON *json, const rst_pose *pose)
{
    rst_vec3 corners[2];
    if (!rst_pose_bounds(pose, &corners[0], &corners[1])) {
        cJSON_AddNullToObject(json, "bounds");
        return;
    }
    cJSON *bounds = cJSON_AddObjectToObject(json, "bounds");
    const double *origin = pose->model->origin;
    const rst_vec3 low = corners[0], high = corners[1];
    for (int i = 0; i < 2; i++) {
        const float p[3] = {corners[i].x, corners[i].y, corners[i].z};
        double place[3];
        for (int k = 0; k < 3; k++) {
            place[k] = origin[k] + json_float(p[k]);
        }
        json_add_numbers(bounds, i ? "max" : "min", place, 3);
    }
    const double size[3] = {json_float(high.x - low.x), json_float(high.y - low.y),
                            json_float(high.z - low.z)};
    json_add_numbers(bounds, "size", size, 3);
}

static void add_material(cJSON *list, const rst_model_material *material)
{
    static const char *const modes[] = {"opaque", "mask", "blend"};
    const char *kinds[RST_MAP_COUNT] = {0};
    for (rst_property property = 0; property < RST_PROPERTY_COUNT; property++) {
        const rst_property_info *info = rst_property_describe(property);
        kinds[info->map] = info->map_name ? info->map_name : kinds[info->map];
    }
    cJSON *entry = add_named(list, material->name);
    const rst_vec4 base = material->base_color;
    const double color[4] = {json_float(base.x), json_float(base.y), json_float(base.z),
                             json_float(base.w)};
    json_add_numbers(entry, "base_color", color, 4);
    add_float(entry, "metallic", material->metallic);
    add_float(entry, "roughness", material->roughness);
    add_float(entry, "transmission", material->transmission);
    cJSON_AddStringToObject(entry, "alpha", modes[material->alpha_mode]);
    cJSON_AddBoolToObject(entry, "double_sided", material->double_sided);
    cJSON_AddBoolToObject(entry, "unlit", material->unlit);
    cJSON *maps = cJSON_AddArrayToObject(entry, "maps");
    for (int kind = 0; maps && kind < RST_MAP_COUNT; kind++) {
        if (material->maps[kind].image) {
            cJSON_AddItemToArray(maps, cJSON_CreateString(kinds[kind]));
        }
    }
}

static void add_camera(cJSON *list, const rst_model_camera *camera)
{
    cJSON *entry = add_named(list, camera->name);
    cJSON_AddStringToObject(entry, "type", camera->orthographic ? "orthographic" : "perspective");
    if (camera->orthographic) {
        add_float(entry, "height", 2 * camera->half_height);
    } else {
        add_float(entry, "fov", (float)(camera->fov_y * (180 / RST_PI)));
    }
}

static void add_lists(cJSON *json, const rst_model *model)
{
    static const char *const light_kinds[] = {"directional", "point", "spot"};
    cJSON *list = cJSON_AddArrayToObject(json, "materials");
    for (size_t i = 0; i < model->material_count; i++) {
        add_material(list, &model->materials[i]);
    }
    list = cJSON_AddArrayToObject(json, "images");
    for (size_t i = 0; i < model->image_count; i++) {
        cJSON *entry = add_named(list, model->images[i].name);
        add_count(entry, "width", (uint64_t)model->images[i].width);
        add_count(entry, "height", (uint64_t)model->images[i].height);
    }
    list = cJSON_AddArrayToObject(json, "cameras");
    for (size_t i = 0; i < model->camera_count; i++) {
        add_camera(list, &model->cameras[i]);
    }
    list = cJSON_AddArrayToObject(json, "lights");
    for (size_t i = 0; i < model->light_count; i++) {
        cJSON *entry = add_named(list, model->lights[i].name);
        cJSON_AddStringToObject(entry, "type", light_kinds[model->lights[i].kind]);
        add_float(entry, "intensity", model->lights[i].intensity);
    }
    list = cJSON_AddArrayToObject(json, "animations");
    for (size_t i = 0; i < model->animation_count; i++) {
        cJSON *entry = add_named(list, model->animations[i].name);
        add_float(entry, "duration", model->animations[i].duration);
    }
    list = cJSON_AddArrayToObject(json, "scenes");
    for (size_t i = 0; i < model->scene_count; i++) {
        bool is_default = model->default_scene ? model->default_scene == &model->scenes[i] : i == 0;
        cJSON_AddBoolToObject(add_named(list, model->scenes[i].name), "default", is_default);
    }
    list = cJSON_AddArrayToObject(json, "variants");
    for (size_t i = 0; i < model->variant_count; i++) {
        add_named(list, model->variants[i]);
    }
}

/* What the numbers of --ids stand for. */
static void add_objects(cJSON *json, const rst_pose *pose)
{
    cJSON *list = cJSON_AddArrayToObject(json, "objects");
    for (size_t i = 0; i < pose->instance_count; i++) {
        const rst_pose_instance *instance = &pose->instances[i];
        if (i == 0 || instance->object != instance[-1].object) {
            cJSON *entry = json_append(list);
            add_count(entry, "id", instance->object + 1);
            cJSON_AddStringToObject(entry, "node_name", instance->node ? instance->node->name : "");
            cJSON_AddStringToObject(entry, "mesh_name", instance->mesh->name);
        }
    }
}

/* Zero, false and empty values say nothing, and are left out of the text. */
static bool is_worth_printing(const cJSON *value)
{
    return cJSON_IsTrue(value) || value->child || (cJSON_IsString(value) && *value->valuestring) ||
           (cJSON_IsNumber(value) && value->valuedouble != 0);
}

static void print_value(const cJSON *value, int digits)
{
    if (cJSON_IsString(value)) {
        print_text(stdout, value->valuestring);
    } else if (cJSON_IsNumber(value)) {
        printf("%.*g", digits, value->valuedouble);
    }
    const char *separator = "";
    for (const cJSON *member = value->child; member; member = member->next) {
        if (!member->string || is_worth_printing(member)) {
            bool labelled = member->string && strcmp(member->string, "name") != 0;
            printf("%s%s%s", separator, labelled ? member->string : "",
                   labelled && !cJSON_IsTrue(member) ? " " : "");
            print_value(member, digits);
            separator = member->string ? ", " : " ";
        }
    }
}

static void print_summary(const cJSON *json)
{
    for (const cJSON *field = json->child; field; field = field->next) {
        if (!is_worth_printing(field)) {
            continue;
        }
        printf("%-11s ", field->string);
        if (cJSON_IsArray(field)) {
            printf("%d", cJSON_GetArraySize(field));
            size_t index = 0;
            for (const cJSON *entry = field->child; entry; entry = entry->next) {
                printf("\n  %3zu  ", index++);
                print_value(entry, 5);
            }
        } else {
            print_value(field, 12);
        }
        putchar('\n');
    }
}

static rst_result describe(const loaded_model *loaded, const settings *given)
{
    const rst_model *model = loaded->model;
    rst_pose *pose;
    rst_result result = rst_pose_create(loaded->ctx, model, &loaded->shot.pose, &pose);
    if (result != RST_OK) {
        return name_failure(loaded, result);
    }
    cJSON *json = json_document();
    cJSON_AddStringToObject(json, "format", model->format);
    cJSON_AddStringToObject(json, "up", model->up == RST_MODEL_Z_UP ? "+Z" : "+Y");
    if (model->meters_per_unit > 0) {
        cJSON_AddNumberToObject(json, "unit_meters", model->meters_per_unit);
    }
    add_counts(json, pose);
    add_bounds(json, pose);
    add_lists(json, model);
    if (given->json) {
        add_objects(json, pose);
    }
    rst_pose_destroy(pose);
    if (given->json || !json) {
        return json_print(loaded->ctx, json, false);
    }
    print_summary(json);
    cJSON_Delete(json);
    return RST_OK;
}

static exit_status run(const settings *given)
{
    return run_on_model(given, describe);
}

const command info_command = {
    .name = "info",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "list what a model holds",
    .details = "Prints counts, bounds, materials, images, cameras, lights, animations, scenes and\n"
               "variants. Triangles, vertices and bounds are those drawn, instances included.\n\n"
               "  rastrum info chair.glb --json\n",
    .groups = OPTIONS_JSON | OPTIONS_POSE | OPTIONS_LIMITS | OPTIONS_GENERAL,
    .run = run,
};
