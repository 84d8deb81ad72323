#include "render/test_models.h"

#include <math.h>
#include <string.h>

test_model *test_model_create(void)
{
    test_model *set = calloc(1, sizeof *set);
    CHECK(set, "out of memory");
    for (size_t i = 0; i < (size_t)CHECKER_SIZE * CHECKER_SIZE; i++) {
        size_t x = i % CHECKER_SIZE * 4 / CHECKER_SIZE, y = i / CHECKER_SIZE * 4 / CHECKER_SIZE;
        const uint8_t texel[4] = {(uint8_t)(90 + 30 * x), (uint8_t)(90 + 30 * y),
                                  (uint8_t)(200 + i % 7 * 8), (x + y) % 2 ? 255 : 0};
        memcpy(&set->texels[4 * i], texel, 4);
    }
    set->checker = (rst_model_image){"", CHECKER_SIZE, CHECKER_SIZE, false, set->texels};
    set->model = (rst_model){.meshes = set->meshes,
                             .nodes = set->nodes,
                             .materials = set->materials,
                             .images = &set->checker,
                             .image_count = 1,
                             .lights = &set->light,
                             .light_count = 1};
    return set;
}

static void stop(test_model *set)
{
    rst_renderer_destroy(set->renderer);
    rst_environment_destroy(set->environment);
    set->environment = NULL;
    rst_context_destroy(set->ctx);
}

void test_model_destroy(test_model *set)
{
    stop(set);
    free(set);
}

/* A grid of triangles; `place` maps u and v from 0 to 1. */
static test_mesh add_grid(test_model *set, const double at[3], int columns, int rows,
                          rst_vec3 (*place)(double u, double v))
{
    const size_t n = set->model.mesh_count++;
    set->model.node_count = set->model.material_count = n + 1;
    uint32_t *index = set->indices[n];
    for (int row = 0; row <= rows; row++) {
        for (int column = 0; column <= columns; column++) {
            uint32_t a = (uint32_t)(row * (columns + 1) + column), b = a + (uint32_t)columns + 1;
            double u = (double)column / columns, v = (double)row / rows;
            set->positions[n][a] = place(u, v);
            set->uvs[n][a] = (rst_vec2){(float)u, (float)v};
            if (row < rows && column < columns) {
                memcpy(index, (uint32_t[]){a, b, b + 1, a, b + 1, a + 1}, 6 * sizeof *index);
                index += 6;
            }
        }
    }
    set->materials[n] = *rst_model_default_material();
    set->materials[n].base_color = (rst_vec4){0.6f, 0.6f, 0.6f, 1};
    set->materials[n].metallic = 0;
    set->parts[n] = (rst_model_part){.vertex_count = (size_t)(rows + 1) * (columns + 1),
                                     .positions = set->positions[n],
                                     .uvs = {set->uvs[n]},
                                     .index_count = (size_t)(index - set->indices[n]),
                                     .indices = set->indices[n],
                                     .material = &set->materials[n]};
    set->meshes[n] = (rst_model_mesh){.part_count = 1, .parts = &set->parts[n]};
    set->nodes[n] = (rst_model_node)RST_MODEL_NODE_DEFAULT;
    set->nodes[n].mesh = &set->meshes[n];
    memcpy(set->nodes[n].translation, at, sizeof set->nodes[n].translation);
    return (test_mesh){&set->parts[n], &set->nodes[n], &set->materials[n]};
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

test_mesh add_ball(test_model *set, double x, double y, double z)
{
    test_mesh ball = add_grid(set, (double[]){x, y, z}, 32, 16, on_ball);
    ball.part->normals = ball.part->positions;
    return ball;
}

test_mesh add_square(test_model *set, double x, double y, double z)
{
    return add_grid(set, (double[]){x, y, z}, 1, 1, on_square);
}

test_mesh add_can(test_model *set, double x, double y, double z, int sides)
{
    return add_grid(set, (double[]){x, y, z}, sides, 3, on_can);
}

test_model *test_model_still_life(void)
{
    test_model *set = test_model_create();
    rst_model_material *mapped = add_ball(set, -1.2, 0, 0).material;
    for (int kind = 0; kind < RST_MAP_COUNT; kind++) {
        mapped->maps[kind].image = &set->checker;
    }
    mapped->maps[RST_MAP_EMISSIVE].transformed = true;
    memcpy(mapped->maps[RST_MAP_EMISSIVE].transform, (float[]){2, 1, 0, 3, 0.1f, 0}, 24);
    mapped->emissive = (rst_vec3){0.1f, 0, 0};
    mapped->metallic = 1;
    mapped->sheen_color = (rst_vec3){0.2f, 0.4f, 0.9f};
    mapped->sheen_roughness = mapped->clearcoat = 0.5f;

    test_mesh can = add_can(set, 1.2, 0, -0.5, 24);
    can.node->scale = (rst_vec3){-0.8f, 1.3f, 0.6f};
    can.material->metallic = 1;
    can.material->roughness = 0.2f;

    test_mesh glass = add_ball(set, 1, -0.5, 1.2);
    glass.node->scale = (rst_vec3){0.5f, 0.5f, 0.5f};
    glass.material->transmission = 1;
    glass.material->roughness = 0;
    glass.material->double_sided = true;

    for (int i = 0; i < 2; i++) {
        rst_model_material *holed = add_square(set, -0.5 + i, 1.2 - 0.2 * i, 1.5 - 3 * i).material;
        holed->maps[RST_MAP_BASE_COLOR].image = &set->checker;
        holed->alpha_mode = i ? RST_ALPHA_BLEND : RST_ALPHA_MASK;
        holed->double_sided = i;
    }

    test_mesh dots = add_can(set, 0, 1.5, -3, 8);
    dots.part->topology = RST_MODEL_POINTS;
    dots.node->light = &set->light;
    set->light = (rst_model_light){.kind = RST_MODEL_LIGHT_POINT, {1, 0.8f, 0.6f}, 9};
    return set;
}

void test_model_start(test_model *set, test_path path)
{
    stop(set);
    set->ctx = test_context(path);
    CHECK_OK(set->ctx, rst_model_validate(set->ctx, &set->model));
    CHECK_OK(set->ctx, rst_renderer_create(set->ctx, &set->model, &set->renderer));
}

rst_frame test_model_draw(test_model *set, const rst_shot *shot)
{
    if (!set->renderer) {
        test_model_start(set, (test_path){0});
    }
    rst_frame frame;
    CHECK_OK(set->ctx, rst_renderer_draw(set->renderer, shot, &frame));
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
