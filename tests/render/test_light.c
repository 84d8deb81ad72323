#include "render/test_light.h"

#include <math.h>

enum {
    PICTURE_WIDTH = 256
};

rst_shot linear_shot(void)
{
    rst_shot shot = front_shot();
    shot.samples = 1;
    shot.outputs |= RST_OUTPUT_LINEAR | RST_OUTPUT_POSITIONS;
    shot.no_studio = shot.no_ao = true;
    return shot;
}

rst_light distant_light(dvec3 to_light)
{
    return (rst_light){RST_MODEL_LIGHT_DIRECTIONAL,
                       .direction = dvec3_round(dvec3_scale(to_light, -1)), .color = {1, 1, 1},
                       .intensity = (float)RST_PI};
}

static rst_scene *scene_of(test_model *test)
{
    if (!test->renderer) {
        test_model_start(test, (test_path){0});
    }
    return rst_renderer_scene(test->renderer);
}

void set_lights(test_model *test, size_t count, const rst_light *lights)
{
    rst_scene *scene = scene_of(test);
    CHECK_OK(test->ctx, rst_scene_set_lights(scene, count, lights));
}

void set_environment(test_model *test, double (*radiance)(dvec3 direction))
{
    const int32_t width = PICTURE_WIDTH, height = width / 2;
    float *pixels = malloc(sizeof *pixels * 3 * width * height), *pixel = pixels;
    CHECK(pixels, "out of memory");
    for (int32_t y = 0; y < height; y++) {
        for (int32_t x = 0; x < width; x++, pixel += 3) {
            const double polar = RST_PI * (y + 0.5) / height;
            const double around = 2 * RST_PI * ((x + 0.5) / width - 0.5), ring = rst_sin(polar);
            pixel[0] = pixel[1] = pixel[2] = (float)radiance(
                (dvec3){ring * rst_cos(around), rst_cos(polar), ring * rst_sin(around)});
        }
    }
    rst_scene *scene = scene_of(test);
    rst_environment *old = test->environment;
    const rst_environment_desc desc = {width, height, pixels};
    CHECK_OK(test->ctx, rst_environment_create(test->ctx, &desc, &test->environment));
    CHECK_OK(test->ctx, rst_scene_set_environment(scene, test->environment));
    rst_environment_destroy(old);
    free(pixels);
}

double uniform_radiance(dvec3 direction)
{
    (void)direction;
    return 1;
}

void make_matt(rst_model_material *material, float grey)
{
    material->base_color = (rst_vec4){grey, grey, grey, 1};
    material->specular = 0;
}

test_mesh add_floor(test_model *test, double y, float reach, float grey)
{
    const test_mesh floor = add_square(test, 0, y, 0);
    floor.node->rotation = (rst_vec4){-0.70710678f, 0, 0, 0.70710678f};
    floor.node->scale = (rst_vec3){reach, reach, 1};
    make_matt(floor.material, grey);
    return floor;
}

size_t index_at(const rst_frame *frame, double x, double y, double z)
{
    return (size_t)(pixel_at(frame, x, y, z) - frame->pixels) / 4;
}

double light_at(const rst_frame *frame, double x, double y, double z)
{
    return frame->linear[index_at(frame, x, y, z)].x;
}
