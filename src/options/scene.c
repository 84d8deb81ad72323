/* The options that change a scene, not a shot: lights, and the model's place. */
#include "scene/scene.h"
#include "base/float_mode.h"
#include "camera/camera.h"
#include "camera/sampling.h"
#include "options/options.h"

#include <rastrum/math.h>

#define RADIANS (RST_PI / 180)

/* Random lights stand between these elevations, and together give this many lux. */
#define LOWEST_LIGHT 15
#define HIGHEST_LIGHT 80
#define MIN_LUX 1.5
#define MAX_LUX 5.0
#define MAX_TINT 0.35 /* by which the red of a cool light, or the blue of a warm one, falls */

#define LIGHT_STREAM (UINT64_C(1) << 32) /* keeps a seed's lights apart from its views */

typedef struct light_fields {
    rst_light light;
    uint32_t color;
} light_fields;

#define FIELD(kind, member) \
    RST_OPTION_##kind, offsetof(light_fields, member), sizeof(((light_fields *)0)->member)

static const rst_option light_keys[] = {
    {"the kind", .type = FIELD(WORD, light.kind), .words = "directional point spot"},
    {"position", .type = FIELD(DOUBLES, light.position), .expects = "three numbers like 0,2,1"},
    {"direction", .type = FIELD(FLOATS, light.direction), .expects = "three numbers like 0,-1,0"},
    {"intensity", .type = FIELD(FLOATS, light.intensity), 0, FLT_MAX, .expects = "0 or more"},
    {"color", .type = FIELD(COLOR, color)},
    {"range", .type = FIELD(FLOATS, light.range), 0, FLT_MAX, .expects = "0 or more"},
    {"inner", .type = FIELD(FLOATS, light.inner_angle), 0, 90},
    {"outer", .type = FIELD(FLOATS, light.outer_angle), 0, 90},
    {"shadow", .type = FIELD(FLAG, light.shadow)},
};

static rst_result read_light_key(rst_context *ctx, char *word, light_fields *fields)
{
    char *value = strchr(word, '=');
    if (value) {
        *value++ = '\0';
    }
    for (size_t i = 1; i < RST_COUNT(light_keys); i++) {
        if (strcmp(word, light_keys[i].name) == 0) {
            return rst_option_parse(ctx, &light_keys[i], RST_SPELL_KEYWORD, value, fields);
        }
    }
    return rst_fail(ctx, RST_ERR_ARGUMENT,
                    "a light has no '%s', but position, direction, intensity, color, range, inner, "
                    "outer and shadow",
                    word);
}

rst_result rst_light_parse(rst_context *ctx, const char *text, rst_light *light)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, text && light, "text or light is NULL");
    light_fields fields = {{.direction = {NAN}, .intensity = (float)RST_PI, .outer_angle = 45},
                           0xffffffff};
    text += strspn(text, " \t");
    for (bool is_first = true; is_first || *text; is_first = false) {
        char word[128] = "";
        const size_t length = strcspn(text, " \t");
        RST_REQUIRE(ctx, length < sizeof word, "'%.40s...' is too long", text);
        memcpy(word, text, length);
        RST_TRY(is_first ? rst_option_parse(ctx, light_keys, RST_SPELL_KEYWORD, word, &fields)
                         : read_light_key(ctx, word, &fields));
        text += length + strspn(text + length, " \t");
    }
    RST_REQUIRE(ctx, dvec3_length(dvec3_from(fields.light.direction)) != 0, "direction is zero");
    RST_REQUIRE(ctx, fields.light.inner_angle < fields.light.outer_angle,
                "inner must be less than outer");
    const rst_vec4 color = rst_option_linear_color(fields.color);
    *light = fields.light;
    light->direction.x = isnan(light->direction.x) ? 0 : light->direction.x; /* it was not given */
    light->color = (rst_vec3){color.x, color.y, color.z};
    light->inner_angle = (float)(light->inner_angle * RADIANS);
    light->outer_angle = (float)(light->outer_angle * RADIANS);
    return RST_OK;
}

void rst_options_up(const rst_options *options, const rst_model *model, double up[3])
{
    const rst_model_up own = model ? model->up : RST_MODEL_Y_UP;
    const rst_up chosen = options && options->shot.up ? options->shot.up
                          : own == RST_MODEL_Z_UP     ? RST_UP_PLUS_Z
                          : own == RST_MODEL_Y_DOWN   ? RST_UP_MINUS_Y
                                                      : RST_UP_PLUS_Y;
    const unsigned axis = (unsigned)chosen - RST_UP_PLUS_X;
    for (unsigned k = 0; up && k < 3; k++) {
        up[k] = k != axis / 2 ? 0 : axis % 2 ? -1 : 1;
    }
}

static rst_light random_light(const rst_options *options, const double up[3], size_t index)
{
    double azimuth = 0, elevation = 0;
    rst_frame_camera from = {0};
    rst_sample_sphere(NULL, LIGHT_STREAM + options->seed, index, LOWEST_LIGHT, HIGHEST_LIGHT,
                      &azimuth, &elevation);
    rst_frame_camera_orbit(NULL, &from, (double[3]){0}, up, azimuth, elevation, 1);
    rst_random random = rst_random_stream(2 * LIGHT_STREAM + options->seed, index);
    const double lux = MIN_LUX + (MAX_LUX - MIN_LUX) * rst_random_unit(&random);
    const double warmth = MAX_TINT * (2 * rst_random_unit(&random) - 1);
    return (rst_light){
        .direction = dvec3_round(dvec3_scale(rst_camera_column(&from, RST_BACK), -1)),
        .color = dvec3_round(
            (dvec3){1 + RST_MIN(warmth, 0), 1 - fabs(warmth) / 2, 1 - RST_MAX(warmth, 0)}),
        .intensity = (float)(lux / options->random_lights),
    };
}

static bool has_direction(const rst_light *light)
{
    return dvec3_length(dvec3_from(light->direction)) != 0;
}

static rst_result set_lights(rst_context *ctx, const rst_options *options, rst_scene *scene)
{
    bool is_complete = options->random_lights <= 0;
    for (size_t i = 0; i < options->light_count; i++) {
        is_complete &= has_direction(&options->lights[i]);
    }
    if (is_complete) {
        return rst_scene_set_lights(scene, options->light_count, options->lights);
    }
    const rst_object *first = rst_scene_object(scene, 0); /* it gives the scene its up axis */
    double up[3];
    rst_options_up(options, first ? first->asset->model : NULL, up);
    const size_t given = options->light_count,
                 count = given + (size_t)RST_MAX(options->random_lights, 0);
    rst_light *lights = rst_alloc(ctx, count, sizeof *lights);
    if (!lights) {
        return rst_out_of_memory(ctx);
    }
    for (size_t i = 0; i < count; i++) {
        lights[i] = i < given ? options->lights[i] : random_light(options, up, i - given);
        if (!has_direction(&lights[i])) {
            lights[i].direction = dvec3_round(dvec3_scale(rst_dvec3_load(up), -1));
        }
    }
    const rst_result result = rst_scene_set_lights(scene, count, lights);
    rst_free(ctx, lights);
    return result;
}

/* By the model at rest, so that an animation moves within one world. */
static rst_result normalize(rst_context *ctx, const rst_options *options, const rst_model *model,
                            rst_object *object)
{
    rst_pose_desc desc;
    rst_pose *pose;
    RST_TRY(rst_options_pose(ctx, options, model, &desc));
    RST_TRY(rst_pose_create(ctx, model, &(rst_pose_desc){desc.scene}, &pose));
    rst_vec3 low, high;
    rst_pose_bounds(pose, &low, &high);
    rst_pose_destroy(pose);
    const dvec3 size = dvec3_subtract(dvec3_from(high), dvec3_from(low));
    const double longest = RST_MAX(RST_MAX(size.x, size.y), size.z),
                 scale = longest > 0 ? 1 / longest : 1;
    const dvec3 middle = dvec3_add(rst_dvec3_load(model->origin),
                                   dvec3_add(dvec3_from(low), dvec3_scale(size, 0.5)));
    const double matrix[16] = {[0] = scale,
                               [5] = scale,
                               [10] = scale,
                               [12] = -scale * middle.x,
                               -scale * middle.y,
                               -scale * middle.z,
                               1};
    return rst_object_set_transform(object, matrix);
}

rst_result rst_options_set_scene(rst_context *ctx, const rst_options *options,
                                 const rst_model *model, rst_renderer *renderer)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, ctx && options && renderer && (options->lights || !options->light_count),
                "ctx, options, their lights or renderer is NULL");
    RST_REQUIRE(ctx, model || !options->normalize,
                "normalize is for one model; in a scene, each object has its own pose");
    rst_scene *scene = rst_renderer_scene(renderer);
    RST_TRY(set_lights(ctx, options, scene));
    return options->normalize ? normalize(ctx, options, model, rst_scene_object(scene, 0)) : RST_OK;
}

const char *rst_options_warning(const rst_options *options, const rst_model *model)
{
    const bool is_dark = options && model && options->shot.no_studio &&
                         options->shot.style == RST_STYLE_PBR && !options->shot.icon &&
                         !options->environment && !options->light_count &&
                         !options->random_lights && !model->light_count;
    return is_dark ? "the studio is off and there is no light, so only what glows or is unlit shows"
                   : NULL;
}
