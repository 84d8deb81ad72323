#include "splats/clouds.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

enum {
    WIDTH = 150, /* neither side is a whole number of blocks */
    HEIGHT = 101,
    PIXELS = WIDTH * HEIGHT,
    SURFACES = RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS | RST_OUTPUT_IDS,
};

typedef struct fixture {
    rst_context *ctx;
    rst_scene *scene;
    rst_renderer *renderer;
    rst_shot shot;
    rst_frame frame;
    placed_cloud clouds[2];
    size_t cloud_count;
} fixture;

static fixture start(test_path path)
{
    fixture f = {test_context(path), .shot = rst_shot_default()};
    CHECK_OK(f.ctx, rst_scene_create(f.ctx, &f.scene));
    CHECK_OK(f.ctx, rst_renderer_create_for_scene(f.scene, &f.renderer));
    f.shot.width = WIDTH;
    f.shot.height = HEIGHT;
    return f;
}

static void finish(fixture *f)
{
    rst_renderer_destroy(f->renderer);
    rst_scene_destroy(f->scene);
    rst_context_destroy(f->ctx);
}

static const double identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
/* It turns, mirrors, stretches and moves. */
static const double awkward[16] = {0, 0, 0.5, 0, 0.2, 1.3, 0, 0, 0.7, 0, 0.1, 0, 1, 0.5, 0, 1};

static rst_object *add(fixture *f, const rst_model *model, const double matrix[16], uint32_t id)
{
    rst_object *object = NULL;
    CHECK_OK(f->ctx, rst_model_validate(f->ctx, model));
    CHECK_OK(f->ctx, rst_scene_add(f->scene, model, &object));
    CHECK_OK(f->ctx, rst_object_set_transform(object, matrix));
    CHECK_OK(f->ctx, rst_object_set_label(object, id, 0));
    if (model->meshes->parts->splats) {
        f->clouds[f->cloud_count] = (placed_cloud){model->meshes->parts, .id = id};
        memcpy(f->clouds[f->cloud_count++].matrix, matrix, sizeof identity);
    }
    return object;
}

static void draw(fixture *f)
{
    CHECK_OK(f->ctx, rst_renderer_draw(f->renderer, &f->shot, &f->frame));
}

static void look_from(fixture *f, double x, double y, double z)
{
    f->shot.aim = RST_AIM_LOOK;
    f->shot.has_eye = f->shot.has_target = true;
    f->shot.fov = 60;
    memcpy(f->shot.eye, (double[]){x, y, z}, sizeof f->shot.eye);
}

static void expect_reference(fixture *f, const char *label)
{
    draw(f);
    reference_pixel *reference = reference_draw(f->clouds, f->cloud_count, &f->frame.camera, NULL);
    const double decibels = reference_psnr(reference, &f->frame, f->shot.background);
    free(reference);
    CHECK(decibels > 50 && !f->frame.blank, "%s: %.1f dB", label, decibels);
}

TEST(every_degree_matches_the_reference)
{
    for (int32_t degree = 0; degree <= RST_MAX_SPLAT_DEGREE; degree++) {
        test_cloud *cloud = test_cloud_create(1001, degree, 1 + degree);
        cloud->splats.antialiased = degree % 2;
        fixture f = start((test_path){0});
        add(&f, &cloud->model, identity, 1);
        f.shot.azimuth = 40 * degree - 70;
        expect_reference(&f, "fitted");
        finish(&f);
        test_cloud_destroy(cloud);
    }
}

TEST(placed_objects_cameras_and_backgrounds_match_the_reference)
{
    test_cloud *cloud = test_cloud_create(1500, 2, 7);
    fixture f = start((test_path){0});
    add(&f, &cloud->model, identity, 1);
    add(&f, &cloud->model, awkward, 2);
    f.shot.background = 0x80ff4020;
    f.shot.up = RST_UP_PLUS_Z;
    expect_reference(&f, "another up axis");
    f.shot.up = RST_UP_AUTO;
    f.shot.orthographic = true;
    expect_reference(&f, "orthographic");
    f.shot.orthographic = false;
    f.shot.background = 0xff102030;
    look_from(&f, 1, 2, 2.5);
    draw(&f);
    f.shot.aim = RST_AIM_CAMERA;
    f.shot.camera = f.frame.camera;
    f.shot.camera.near_z = 0.5;
    f.shot.camera.cx += 20;
    f.shot.camera.skew = 15;
    expect_reference(&f, "inside, with a shifted and skewed lens");
    finish(&f);
    test_cloud_destroy(cloud);
}

/* An unlit green square that leans through the cloud. */
static const rst_model *square(float alpha)
{
    static const rst_vec3 corners[] = {{-2, -1, 2}, {2, -0.5f, 1}, {2, 3, -2}, {-2, 2.5f, -1}};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    static rst_model_material material;
    static const rst_model_part part = {
        RST_MODEL_TRIANGLES,  4, corners, .index_count = 6, .indices = indices,
        .material = &material};
    static const rst_model_mesh mesh = {.part_count = 1, .parts = &part};
    static const rst_model model = {1, 1, .meshes = &mesh, .materials = &material};
    material = rst_model_plain_material(true);
    material.base_color = (rst_vec4){0, 0.5f, 0, alpha};
    material.alpha_mode = alpha < 1 ? RST_ALPHA_BLEND : RST_ALPHA_OPAQUE;
    material.unlit = true;
    return &model;
}

/* The square lies between the splats in front of it and the rest. */
static void expect_square_among_splats(float alpha)
{
    static float depth[PIXELS];
    static uint8_t mesh[PIXELS][4];
    test_cloud *cloud = test_cloud_create(2000, 0, 3);
    fixture f = start((test_path){0});
    add(&f, square(alpha), identity, 5);
    look_from(&f, 1, 3, 8);
    f.shot.samples = 1;
    f.shot.outputs = RST_OUTPUT_COLOR | SURFACES;
    draw(&f);
    memcpy(depth, f.frame.depth, sizeof depth);
    memcpy(mesh, f.frame.pixels, sizeof mesh);

    add(&f, &cloud->model, identity, 9);
    f.shot.background = 0xff0000ff;
    draw(&f);
    reference_pixel *front = reference_draw(f.clouds, 1, &f.frame.camera, depth);
    reference_pixel *all = reference_draw(f.clouds, 1, &f.frame.camera, NULL);
    size_t wrong = 0, seen[10] = {0};
    for (size_t i = 0; i < PIXELS; i++) {
        const double cover = mesh[i][3] / 255.0;
        for (int c = 0; c < 3; c++) {
            all[i].color[c] = front[i].color[c] +
                              front[i].transmittance * cover * mesh[i][c] / 255 +
                              (1 - cover) * (all[i].color[c] - front[i].color[c]);
        }
        all[i].transmittance *= 1 - cover;
        const uint32_t id = front[i].id ? front[i].id : depth[i] > 0 ? 5 : 0;
        wrong += f.frame.ids[i] != id ||
                 fabs(f.frame.depth[i] - (id == 9 ? front[i].depth : depth[i])) > 1e-3;
        seen[id]++;
    }
    const double decibels = reference_psnr(all, &f.frame, f.shot.background);
    CHECK(decibels > 48, "alpha %g: %.1f dB", alpha, decibels);
    /* Rounding decides where a splat leaves a pixel almost exactly half opaque. */
    CHECK(wrong < PIXELS / 100 && seen[0] > 500 && seen[5] > 300 && seen[9] > 500,
          "%zu wrong surfaces; %zu, %zu and %zu of each", wrong, seen[0], seen[5], seen[9]);
    free(front);
    free(all);
    finish(&f);
    test_cloud_destroy(cloud);
}

TEST(meshes_lie_at_their_depth_among_the_splats)
{
    expect_square_among_splats(1);
    expect_square_among_splats(0.5f);
}

/* Red splats, one behind another along z. */
static test_cloud *row_of_splats(size_t count, rst_vec3 scale, float z)
{
    test_cloud *cloud = test_cloud_create(count, 0, 1);
    for (size_t i = 0; i < count; i++) {
        cloud->positions[i] = (rst_vec3){0, 0, z - 0.001f * (float)i};
        cloud->scales[i] = scale;
        cloud->rotations[i] = (rst_vec4){0, 0, 0, 1};
        cloud->colors[i] = (rst_vec4){1, 0, 0, 1};
    }
    return cloud;
}

TEST(no_background_shows_at_a_smooth_edge_in_front_of_splats)
{
    test_cloud *wall = row_of_splats(4, (rst_vec3){100, 100, 0.1f}, -4);
    fixture f = start((test_path){0});
    add(&f, square(1), identity, 1);
    add(&f, &wall->model, identity, 2);
    look_from(&f, 0, 0, 8);
    f.shot.background = 0xff0000ff;
    draw(&f);
    size_t mixed = 0;
    for (const uint8_t *p = f.frame.pixels; p < f.frame.pixels + (size_t)4 * PIXELS; p += 4) {
        CHECK(p[2] < 30, "blue shows: %d", p[2]);
        mixed += p[0] > 50 && p[1] > 50;
    }
    CHECK(mixed > 50, "only %zu pixels of the edge are smooth", mixed);
    finish(&f);
    test_cloud_destroy(wall);
}

TEST(a_splats_normal_is_its_thinnest_axis_on_the_side_that_is_seen)
{
    test_cloud *cloud = row_of_splats(2, (rst_vec3){0.01f, 1, 1}, 0);
    fixture f = start((test_path){0});
    add(&f, &cloud->model, identity, 3);
    look_from(&f, -4, 0, 3);
    f.shot.outputs = SURFACES;
    draw(&f);
    const size_t middle = PIXELS / 2;
    CHECK(f.frame.ids[middle] == 3 && fabsf(f.frame.depth[middle] - 5) < 1e-4, "depth %g",
          f.frame.depth[middle]);
    CHECK(f.frame.normals[middle].x == -1, "normal");
    CHECK(!f.frame.ids[0] && f.frame.depth[0] == 0 && f.frame.normals[0].x == 0, "a corner");
    f.shot.camera_normals = true;
    draw(&f);
    CHECK(fabs(f.frame.normals[middle].z - 0.8) < 1e-5, "in the camera's space");
    finish(&f);
    test_cloud_destroy(cloud);
}

TEST(the_other_outputs_describe_the_same_splat)
{
    test_cloud *cloud = row_of_splats(3, (rst_vec3){1, 1, 0.01f}, 0);
    fixture f = start((test_path){0});
    rst_object *object = add(&f, &cloud->model, identity, 3);
    CHECK_OK(f.ctx, rst_object_set_label(object, 3, 8));
    CHECK_OK(f.ctx, rst_scene_mark_previous(f.scene));
    const double moved[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.25, 0, 0, 1};
    CHECK_OK(f.ctx, rst_object_set_transform(object, moved));
    look_from(&f, 0, 0, 5);
    f.shot.outputs = RST_OUTPUT_CLASSES | RST_OUTPUT_POSITIONS | RST_OUTPUT_ALBEDO |
                     RST_OUTPUT_FLOW | RST_OUTPUT_LINEAR;
    for (int pass = 0; pass < 2; pass++) {
        f.shot.shadow = pass; /* splats alone, and then after other passes */
        draw(&f);
        const size_t i = PIXELS / 2;
        const double pixel = 5 / f.frame.camera.fx;
        CHECK(f.frame.classes[i] == 8 && !f.frame.classes[0], "classes");
        CHECK(fabs(f.frame.positions[i].x - pixel / 2) + fabsf(f.frame.positions[i].z) < 1e-5,
              "position");
        CHECK(f.frame.albedo[i].x == 1 && f.frame.albedo[i].y == 0, "albedo");
        CHECK(fabs(f.frame.flow[i].x - 0.25 / pixel) + fabsf(f.frame.flow[i].y) < 1e-4, "flow");
        CHECK(f.frame.linear[i].x == 1 && f.frame.linear[i].w == 1 && f.frame.linear[0].w == 0,
              "linear");
    }
    finish(&f);
    test_cloud_destroy(cloud);
}

TEST(splats_cast_a_shadow_on_the_ground)
{
    test_cloud *cloud = test_cloud_create(2000, 0, 3);
    for (size_t i = 0; i < cloud->part.vertex_count; i++) {
        cloud->scales[i] = (rst_vec3){0};
    }
    fixture f = start((test_path){0});
    add(&f, &cloud->model, identity, 1);
    look_from(&f, 0, 9, 6);
    size_t covered[2] = {0};
    for (int shadow = 0; shadow < 2; shadow++) {
        f.shot.shadow = shadow;
        draw(&f);
        for (size_t i = 0; i < PIXELS; i++) {
            covered[shadow] += f.frame.pixels[4 * i + 3] > 0;
        }
    }
    CHECK(covered[1] > covered[0] + 500, "%zu pixels, then %zu", covered[0], covered[1]);
    finish(&f);
    test_cloud_destroy(cloud);
}

/* Their lists exceed the budget, for several rows of tiles and then within one row. */
TEST(splats_that_each_fill_the_picture_are_drawn_in_parts)
{
    static const int32_t sizes[][2] = {{400, 400}, {6000, 40}};
    test_cloud *cloud = row_of_splats(7000, (rst_vec3){1e5f, 1e5f, 1}, 0);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        fixture f = start((test_path){0});
        add(&f, &cloud->model, identity, 1);
        look_from(&f, 0, 0, 8);
        f.shot.width = sizes[i][0];
        f.shot.height = sizes[i][1];
        draw(&f);
        for (size_t k = 0; k < (size_t)f.shot.width * f.shot.height; k++) {
            CHECK(memcmp(f.frame.pixels + 4 * k, "\xff\0\0\xff", 4) == 0, "pixel %zu", k);
        }
        finish(&f);
    }
    test_cloud_destroy(cloud);
}

TEST(every_path_gives_the_same_bits_even_for_absurd_splats)
{
    static const float absurd[] = {NAN, INFINITY, -INFINITY, 0, -1, 1e-40f, 1e30f};
    test_cloud *cloud = test_cloud_create(40000, 3, 5);
    for (size_t i = 0; i < 2000; i++) {
        float *const arrays[] = {(float *)cloud->scales, (float *)cloud->rotations,
                                 (float *)cloud->colors, (float *)cloud->harmonics};
        arrays[i % 4][37 * i] = absurd[i % COUNT(absurd)];
    }
    test_path paths[TEST_MAX_PATHS];
    uint64_t first = 0;
    for (size_t i = 0, count = test_paths(paths); i < count; i++) {
        fixture f = start(paths[i]);
        add(&f, &cloud->model, awkward, 1);
        add(&f, square(0.5f), identity, 2);
        f.shot.outputs = RST_OUTPUT_COLOR | RST_OUTPUT_DEPTH | RST_OUTPUT_IDS;
        draw(&f);
        uint64_t hash = hash_bytes(0, f.frame.pixels, (size_t)4 * PIXELS);
        hash = hash_bytes(hash_bytes(hash, f.frame.depth, (size_t)4 * PIXELS), f.frame.ids,
                          (size_t)4 * PIXELS);
        first = i ? first : hash;
        CHECK(hash == first, "instruction set %d, %d threads", paths[i].isa, paths[i].threads);
        finish(&f);
    }
    test_cloud_destroy(cloud);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_degree_matches_the_reference),
        cmocka_unit_test(placed_objects_cameras_and_backgrounds_match_the_reference),
        cmocka_unit_test(meshes_lie_at_their_depth_among_the_splats),
        cmocka_unit_test(no_background_shows_at_a_smooth_edge_in_front_of_splats),
        cmocka_unit_test(a_splats_normal_is_its_thinnest_axis_on_the_side_that_is_seen),
        cmocka_unit_test(the_other_outputs_describe_the_same_splat),
        cmocka_unit_test(splats_cast_a_shadow_on_the_ground),
        cmocka_unit_test(splats_that_each_fill_the_picture_are_drawn_in_parts),
        cmocka_unit_test(every_path_gives_the_same_bits_even_for_absurd_splats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
