/* What a model holds, as JSON. */
#include "base/float_mode.h"
#include "formats/json/writer.h"

#include <rastrum/info.h>
#include <rastrum/math.h>

static void add_count(rst_json_node json, const char *key, uint64_t count)
{
    rst_json_add_number(json, key, (double)count);
}

static void add_float(rst_json_node json, const char *key, float value)
{
    rst_json_add_number(json, key, rst_json_shortest(value));
}

static rst_json_node add_named(rst_json_node list, const char *name)
{
    rst_json_node entry = rst_json_add(list, NULL, cJSON_CreateObject());
    rst_json_add_text(entry, "name", name);
    return entry;
}

static void add_counts(rst_json_node json, const rst_pose *pose)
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

static void add_bounds(rst_json_node json, const rst_pose *pose)
{
    rst_vec3 corners[2];
    if (!rst_pose_bounds(pose, &corners[0], &corners[1])) {
        rst_json_add(json, "bounds", cJSON_CreateNull());
        return;
    }
    rst_json_node bounds = rst_json_add(json, "bounds", cJSON_CreateObject());
    const double *origin = pose->model->origin;
    const rst_vec3 low = corners[0], high = corners[1];
    for (int i = 0; i < 2; i++) {
        const float p[3] = {corners[i].x, corners[i].y, corners[i].z};
        double place[3];
        for (int k = 0; k < 3; k++) {
            place[k] = origin[k] + rst_json_shortest(p[k]);
        }
        rst_json_add_numbers(bounds, i ? "max" : "min", place, 3);
    }
    const double size[3] = {rst_json_shortest(high.x - low.x), rst_json_shortest(high.y - low.y),
                            rst_json_shortest(high.z - low.z)};
    rst_json_add_numbers(bounds, "size", size, 3);
}

static void add_material(rst_json_node list, const rst_model_material *material)
{
    static const char *const modes[] = {"opaque", "mask", "blend"};
    const char *kinds[RST_MAP_COUNT] = {0};
    for (rst_property property = 0; property < RST_PROPERTY_COUNT; property++) {
        const rst_property_info *info = rst_property_describe(property);
        kinds[info->map] = info->map_name ? info->map_name : kinds[info->map];
    }
    rst_json_node entry = add_named(list, material->name);
    const rst_vec4 base = material->base_color;
    const double color[4] = {rst_json_shortest(base.x), rst_json_shortest(base.y),
                             rst_json_shortest(base.z), rst_json_shortest(base.w)};
    rst_json_add_numbers(entry, "base_color", color, 4);
    add_float(entry, "metallic", material->metallic);
    add_float(entry, "roughness", material->roughness);
    add_float(entry, "transmission", material->transmission);
    rst_json_add_text(entry, "alpha", modes[material->alpha_mode]);
    rst_json_add_bool(entry, "double_sided", material->double_sided);
    rst_json_add_bool(entry, "unlit", material->unlit);
    rst_json_node maps = rst_json_add(entry, "maps", cJSON_CreateArray());
    for (int kind = 0; kind < RST_MAP_COUNT; kind++) {
        if (material->maps[kind].image) {
            rst_json_add_text(maps, NULL, kinds[kind]);
        }
    }
}

static void add_camera(rst_json_node list, const rst_model_camera *camera)
{
    rst_json_node entry = add_named(list, camera->name);
    rst_json_add_text(entry, "type", camera->orthographic ? "orthographic" : "perspective");
    if (camera->orthographic) {
        add_float(entry, "height", 2 * camera->half_height);
    } else {
        add_float(entry, "fov", (float)(camera->fov_y * (180 / RST_PI)));
    }
}

static void add_lists(rst_json_node json, const rst_model *model)
{
    static const char *const light_kinds[] = {"directional", "point", "spot"};
    rst_json_node list = rst_json_add(json, "materials", cJSON_CreateArray());
    for (size_t i = 0; i < model->material_count; i++) {
        add_material(list, &model->materials[i]);
    }
    list = rst_json_add(json, "images", cJSON_CreateArray());
    for (size_t i = 0; i < model->image_count; i++) {
        rst_json_node entry = add_named(list, model->images[i].name);
        add_count(entry, "width", (uint64_t)model->images[i].width);
        add_count(entry, "height", (uint64_t)model->images[i].height);
    }
    list = rst_json_add(json, "cameras", cJSON_CreateArray());
    for (size_t i = 0; i < model->camera_count; i++) {
        add_camera(list, &model->cameras[i]);
    }
    list = rst_json_add(json, "lights", cJSON_CreateArray());
    for (size_t i = 0; i < model->light_count; i++) {
        rst_json_node entry = add_named(list, model->lights[i].name);
        rst_json_add_text(entry, "type", light_kinds[model->lights[i].kind]);
        add_float(entry, "intensity", model->lights[i].intensity);
    }
    list = rst_json_add(json, "animations", cJSON_CreateArray());
    for (size_t i = 0; i < model->animation_count; i++) {
        rst_json_node entry = add_named(list, model->animations[i].name);
        add_float(entry, "duration", model->animations[i].duration);
    }
    list = rst_json_add(json, "scenes", cJSON_CreateArray());
    for (size_t i = 0; i < model->scene_count; i++) {
        bool is_default = model->default_scene ? model->default_scene == &model->scenes[i] : i == 0;
        rst_json_add_bool(add_named(list, model->scenes[i].name), "default", is_default);
    }
    list = rst_json_add(json, "variants", cJSON_CreateArray());
    for (size_t i = 0; i < model->variant_count; i++) {
        add_named(list, model->variants[i]);
    }
}

/* What the numbers of a frame's ids stand for. */
static void add_objects(rst_json_node json, const rst_pose *pose)
{
    rst_json_node list = rst_json_add(json, "objects", cJSON_CreateArray());
    for (size_t i = 0; i < pose->instance_count; i++) {
        const rst_pose_instance *instance = &pose->instances[i];
        if (i == 0 || instance->object != instance[-1].object) {
            rst_json_node entry = rst_json_add(list, NULL, cJSON_CreateObject());
            add_count(entry, "id", instance->object + 1);
            rst_json_add_text(entry, "node_name", instance->node ? instance->node->name : "");
            rst_json_add_text(entry, "mesh_name", instance->mesh->name);
        }
    }
}

rst_result rst_model_info(rst_context *ctx, const rst_model *model, const rst_pose_desc *pose,
                          rst_bytes *out)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_bytes){0};
    rst_pose *posed;
    RST_TRY(rst_pose_create(ctx, model, pose, &posed));
    bool failed = false;
    const rst_json_node json = {cJSON_CreateObject(), &failed};
    rst_json_add_text(json, "format", model->format);
    rst_json_add_text(json, "up",
                      model->up == RST_MODEL_Z_UP     ? "+Z"
                      : model->up == RST_MODEL_Y_DOWN ? "-Y"
                                                      : "+Y");
    if (model->meters_per_unit > 0) {
        rst_json_add_number(json, "unit_meters", model->meters_per_unit);
    }
    add_counts(json, posed);
    add_bounds(json, posed);
    add_lists(json, model);
    add_objects(json, posed);
    rst_pose_destroy(posed);
    return rst_json_finish(ctx, json, out);
}
