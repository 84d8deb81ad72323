#include "render/test_models.h"

#include <math.h>
#include <string.h>

test_model *test_model_create(void)
{
    test_model *test = calloc(1, sizeof *test);
    CHECK(test, "out of memory");
    for (size_t i = 0; i < (size_t)CHECKER_SIZE * CHECKER_SIZE; i++) {
        size_t x = i % CHECKER_SIZE * 4 / CHECKER_SIZE, y = i / CHECKER_SIZE * 4 / CHECKER_SIZE;
        const uint8_t texel[4] = {(uint8_t)(90 + 30 * x), (uint8_t)(90 + 30 * y),
                                  (uint8_t)(200 + i % 7 * 8), (x + y) % 2 ? 255 : 0};
        memcpy(&test->texels[4 * i], texel, 4);
    }
    test->checker = (rst_model_image){"", CHECKER_SIZE, CHECKER_SIZE, false, test->texels};
    test->model = (rst_model){.meshes = test->meshes,
                              .nodes = test->nodes,
                              .materials = test->materials,
                              .images = &test->checker,
                              .image_count = 1,
                              .lights = &test->light,
                              .light_count = 1};
    return test;
}

static void stop(test_model *test)
{
    rst_renderer_destroy(test->renderer);
    rst_environment_destroy(test->environment);
    test->environment = NULL;
    rst_context_destroy(test->ctx);
}

void test_model_destroy(test_model *test)
{
    stop(test);
    free(test);
}

/* A grid of triangles; `place` maps u and v from 0 to 1. */
static test_mesh add_grid(test_model *test, const double at[3], int columns, int rows,
                          rst_vec3 (*place)(double u, double v))
{
    const size_t n = test->model.mesh_count++;
    test->model.node_count = test->model.material_count = n + 1;
    uint32_t *index = test->indices[n];
    for (int row = 0; row <= rows; row++) {
        for (int column = 0; column <= columns; column++) {
            uint32_t a = (uint32_t)(row * (columns + 1) + column), b = a + (uint32_t)columns + 1;
            double u = (double)column / columns, v = (double)row / rows;
            test->positions[n][a] = place(u, v);
            test->uvs[n][a] = (rst_vec2){(float)u, (float)v};
            if (row < rows && column < columns) {
                memcpy(index, (uint32_t[]){a, b, b + 1, a, b + 1, a + 1}, 6 * sizeof *index);
                index += 6;
            }
        }
    }
    test->materials[n] = *rst_model_default_material();
    test->materials[n].base_color = (rst_vec4){0.6f, 0.6f, 0.6f, 1};
    test->materials[n].metallic = 0;
    test->parts[n] = (rst_model_part){.vertex_count = (size_t)(rows + 1) * (columns + 1),
                                      .positions = test->positions[n],
                                      .uvs = {test->uvs[n]},
                                      .index_count = (size_t)(index - test->indices[n]),
                                      .indices = test->indices[n],
                                      .material = &test->materials[n]};
    test->meshes[n] = (rst_model_mesh){.part_count = 1, .parts = &test->parts[n]};
    test->nodes[n] = (rst_model_node)RST_MODEL_NODE_DEFAULT;
    test->nodes[n].mesh = &test->meshes[n];
    memcpy(test->nodes[n].translation, at, sizeof test->nodes[n].translation);
    return (test_mesh){&test->parts[n], &test->nodes[n], &test->materials[n]};
}

static rst_vec3 around(double u, double radius, double y)
{
    double angle = 2 * RST_PI * (u - floor(u));
    return (rst_vec3){(float)(radius * rst_sin(angle)), (float)y, (float)(radius * rst_cos(angle))};
}

static rst_vec3 on_ball(double u, double v)
{
    return around(u, rst_sin(RST_PI * v), rst_cos(RST_PI * v));
}

static rst_vec3 on_square(double u, double v)
{
    return (rst_vec3){(float)(2 * u - 1), (float)(1 - 2 * v), 0};
}

static rst_vec3 on_can(double u, double v)
{
    return around(u, v > 0 && v < 1, v < 0.5 ? 1 : -1);
}

test_mesh add_ball(test_model *test, double x, double y, double z)
{
    test_mesh ball = add_grid(test, (double[]){x, y, z}, 32, 16, on_ball);
    ball.part->normals = ball.part->positions;
    return ball;
}

test_mesh add_square(test_model *test, double x, double y, double z)
{
    return add_grid(test, (double[]){x, y, z}, 1, 1, on_square);
}

test_mesh add_can(test_model *test, double x, double y, double z, int sides)
{
    return add_grid(test, (double[]){x, y, z}, sides, 3, on_can);
}

test_model *test_model_still_life(void)
{
    test_model *test = test_model_create();
    rst_model_material *mapped = add_ball(test, -1.2, 0, 0).material;
    for (int kind = 0; kind < RST_MAP_COUNT; kind++) {
        mapped->maps[kind].image = &test->checker;
    }
    mapped->maps[RST_MAP_EMISSIVE].transformed = true;
    memcpy(mapped->maps[RST_MAP_EMISSIVE].transform, (float[]){2, 1, 0, 3, 0.1f, 0}, 24);
    mapped->emissive = (rst_vec3){0.1f, 0, 0};
    mapped->metallic = 1;
    mapped->sheen_color = (rst_vec3){0.2f, 0.4f, 0.9f};
    mapped->sheen_roughness = mapped->clearcoat = 0.5f;

    test_mesh can = add_can(test, 1.2, 0, -0.5, 24);
    can.node->scale = (rst_vec3){-0.8f, 1.3f, 0.6f};
    can.material->metallic = 1;
    can.material->roughness = 0.2f;

    test_mesh glass = add_ball(test, 1, -0.5, 1.2);
    glass.node->scale = (rst_vec3){0.5f, 0.5f, 0.5f};
    glass.material->transmission = 1;
    glass.material->roughness = 0;
    glass.material->double_sided = true;

    for (int i = 0; i < 2; i++) {
        rst_model_material *holed = add_square(test, -0.5 + i, 1.2 - 0.2 * i, 1.5 - 3 * i).material;
        holed->maps[RST_MAP_BASE_COLOR].image = &test->checker;
        holed->alpha_mode = i ? RST_ALPHA_BLEND : RST_ALPHA_MASK;
        holed->double_sided = i;
    }

    test_mesh dots = add_can(test, 0, 1.5, -3, 8);
    dots.part->topology = RST_MODEL_POINTS;
    dots.node->light = &test->light;
    test->light = (rst_model_light){.kind = RST_MODEL_LIGHT_POINT, {1, 0.8f, 0.6f}, 9};
    return test;
}

void test_model_start(test_model *test, test_path path)
{
    stop(test);
    test->ctx = test_context(path);
    CHECK_OK(test->ctx, rst_model_validate(test->ctx, &test->model));
    CHECK_OK(test->ctx, rst_renderer_create(test->ctx, &test->model, &test->renderer));
}

rst_frame test_model_draw(test_model *test, const rst_shot *shot)
{
    if (!test->renderer) {
        test_model_start(test, (test_path){0});
    }
    rst_frame frame;
    CHECK_OK(test->ctx, rst_renderer_draw(test->renderer, shot, &frame));
    return frame;
}

rst_shot small_shot(void)
{
    rst_shot shot = rst_shot_default();
    shot.width = 150;
    shot.height = 110;
    shot.outputs = RST_OUTPUT_COLOR | RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS | RST_OUTPUT_IDS;
    return shot;
}

rst_shot front_shot(void)
{
    rst_shot shot = small_shot();
    shot.azimuth = shot.elevation = 0;
    shot.orthographic = true;
    return shot;
}

uint64_t hash_frame(const rst_frame *frame)
{
    const size_t count = (size_t)frame->width * frame->height;
    uint64_t hash = hash_bytes(HASH_START, frame->pixels, 4 * count);
    hash = hash_bytes(hash, frame->depth, 4 * count);
    hash = hash_bytes(hash, frame->normals, 12 * count);
    return hash_bytes(hash, frame->ids, 4 * count);
}

const uint8_t *pixel_at(const rst_frame *frame, double x, double y, double z)
{
    const rst_frame_camera *camera = &frame->camera;
    const double *m = camera->pose;
    double local[3];
    for (int k = 0; k < 3; k++) {
        local[k] = (x - m[12]) * m[4 * k] + (y - m[13]) * m[4 * k + 1] + (z - m[14]) * m[4 * k + 2];
    }
    double divisor = camera->orthographic ? 1 : -local[2];
    double column = floor(camera->cx + camera->fx * local[0] / divisor);
    double row = floor(camera->cy - camera->fy * local[1] / divisor);
    CHECK(column >= 0 && column < frame->width && row >= 0 && row < frame->height,
          "(%g, %g, %g) is outside the picture", x, y, z);
    return frame->pixels + 4 * (size_t)(row * frame->width + column);
}
