/* Scenes of objects: each setting must give the picture of a model that was built that way. */
#include "render/test_models.h"
#include "support/counting_allocator.h"

#include <math.h>
#include <string.h>

typedef struct world {
    rst_context *ctx;
    rst_scene *scene;
    rst_renderer *renderer;
} world;

static world create_world(rst_context *ctx)
{
    world w = {ctx ? ctx : test_context((test_path){0})};
    CHECK_OK(w.ctx, rst_scene_create(w.ctx, &w.scene));
    CHECK_OK(w.ctx, rst_renderer_create_for_scene(w.scene, &w.renderer));
    return w;
}

static void destroy_world(world w)
{
    rst_renderer_destroy(w.renderer);
    rst_scene_destroy(w.scene);
    rst_context_destroy(w.ctx);
}

static void placement(double x, double y, double z, double scale_x, double matrix[16])
{
    memcpy(matrix, (double[16]){scale_x, [5] = 1, [10] = 1, [12] = x, y, z, 1},
           16 * sizeof(double));
}

static rst_object *place(world w, const test_model *test, double x, double y, double scale_x)
{
    rst_object *object;
    double matrix[16];
    placement(x, y, 0, scale_x, matrix);
    CHECK_OK(w.ctx, rst_scene_add(w.scene, &test->model, &object));
    CHECK_OK(w.ctx, rst_object_set_transform(object, matrix));
    return object;
}

static rst_frame draw(world w, const rst_shot *shot)
{
    rst_frame frame;
    CHECK_OK(w.ctx, rst_renderer_draw(w.renderer, shot, &frame));
    return frame;
}

static uint64_t hash_world(world w, const rst_shot *shot)
{
    const rst_frame frame = draw(w, shot);
    return hash_frame(&frame);
}

/* Destroys the twin. */
static bool looks_like(world w, test_model *twin)
{
    rst_shot shot = small_shot();
    shot.shadow = true;
    bool same = true;
    for (int style = RST_STYLE_PBR; style <= RST_STYLE_WIRE; style++) {
        shot.style = (rst_style)style;
        const rst_frame wanted = test_model_draw(twin, &shot);
        same &= !wanted.blank && hash_world(w, &shot) == hash_frame(&wanted);
    }
    test_model_destroy(twin);
    return same;
}

static test_model *ball_model(void)
{
    test_model *test = test_model_create();
    add_ball(test, 0, 0, 0);
    return test;
}

TEST(objects_look_like_the_nodes_of_one_model)
{
    test_model *ball = ball_model(), *can = test_model_create(), *twin = test_model_create();
    add_can(can, 0, 0, 0, 24);
    add_ball(twin, -2, 0, 0);
    add_can(twin, 0.5, 1, 0, 24).node->scale.x = -0.5f;
    add_ball(twin, 3, -1, 0).node->scale.x = 2;
    const world w = create_world(NULL);
    place(w, ball, -2, 0, 1);
    place(w, can, 0.5, 1, -0.5);
    place(w, ball, 3, -1, 2);
    CHECK(looks_like(w, twin), "the frames differ");
    destroy_world(w);
    test_model_destroy(ball);
    test_model_destroy(can);
}

TEST(hidden_and_destroyed_objects_leave_no_trace)
{
    test_model *ball = ball_model(), *other = test_model_still_life();
    const rst_shot shot = small_shot();
    const world w = create_world(NULL);
    rst_object *first = place(w, other, 5, 0, 1);
    place(w, ball, 0, 0, 1);
    rst_object *last = place(w, other, -5, 0, 1);
    draw(w, &shot);
    rst_object_destroy(first);
    CHECK_OK(w.ctx, rst_object_set_visible(last, false));
    CHECK(looks_like(w, ball_model()), "the frames differ");
    rst_object_destroy(last);
    test_model_destroy(other);
    CHECK(rst_scene_object_count(w.scene) == 1 && looks_like(w, ball_model()), "they differ");
    destroy_world(w);
    test_model_destroy(ball);
}

TEST(ids_and_picks_follow_labels_and_moves)
{
    test_model *ball = ball_model();
    const world w = create_world(NULL);
    rst_object *objects[3] = {place(w, ball, -3, 0, 1), place(w, ball, 0, 0, 1),
                              place(w, ball, 3, 0, 1)};
    CHECK_OK(w.ctx, rst_object_set_label(objects[1], 4000000000u, 9));
    const uint32_t ids[3] = {1, 4000000000u, 2};
    const rst_shot shot = front_shot();
    for (int step = 0; step < 2; step++) {
        const rst_frame frame = draw(w, &shot);
        double matrices[3][16];
        for (int i = 0; i < 3; i++) {
            const double x = 3 * ((i + step) % 3 - 1);
            const size_t at = (size_t)(pixel_at(&frame, x, 0, 0) - frame.pixels) / 4;
            const size_t row = at / (size_t)shot.width;
            const rst_vec2 pixel = {(float)(at % (size_t)shot.width) + 0.5f, (float)row + 0.5f};
            rst_frame_hit hit;
            CHECK_OK(w.ctx, rst_renderer_pick(w.renderer, &shot, 1, &pixel, &hit));
            CHECK(frame.ids[at] == ids[i] && hit.id == ids[i] && hit.object == objects[i] &&
                      fabs(hit.position[0] - x) < 0.1,
                  "object %d in step %d", i, step);
            placement(3 * ((i + 1) % 3 - 1), 0, 0, 1, matrices[i]);
        }
        CHECK_OK(w.ctx, rst_scene_set_transforms(w.scene, 3, matrices[0]));
    }
    destroy_world(w);
    test_model_destroy(ball);
}

TEST(an_override_replaces_factors_maps_and_vertex_colors)
{
    static rst_vec4 blue[TEST_MESH_VERTICES];
    for (size_t i = 0; i < COUNT(blue); i++) {
        blue[i] = (rst_vec4){0, 0, 1, 1};
    }
    test_model *painted = ball_model(), *twin = ball_model();
    painted->parts[0].colors = blue;
    painted->materials[0].maps[RST_MAP_BASE_COLOR].image = &painted->checker;
    painted->materials[0].maps[RST_MAP_METALLIC_ROUGHNESS].image = &painted->checker;
    const rst_material_override red = {RST_OVERRIDE_COLOR | RST_OVERRIDE_METALLIC |
                                           RST_OVERRIDE_ROUGHNESS,
                                       {0.8f, 0.1f, 0.1f, 1},
                                       0.5f,
                                       0.25f};
    twin->materials[0].base_color = red.color;
    twin->materials[0].metallic = red.metallic;
    twin->materials[0].roughness = red.roughness;
    const world w = create_world(NULL);
    rst_object *object = place(w, painted, 0, 0, 1);
    rst_shot shot = small_shot();
    const uint64_t before = hash_world(w, &shot);
    CHECK_OK(w.ctx, rst_object_set_material(object, &red));
    const uint64_t overridden = hash_world(w, &shot);
    CHECK(looks_like(w, twin), "the frames differ");
    CHECK_OK(w.ctx, rst_object_set_material(object, NULL));
    CHECK(hash_world(w, &shot) == before, "the override stayed");
    shot.material = red;
    CHECK(hash_world(w, &shot) == overridden, "the shot's override differs");
    destroy_world(w);
    test_model_destroy(painted);
}

TEST(an_animated_material_is_drawn_as_it_is_at_that_time)
{
    test_model *test = test_model_create();
    add_square(test, 0, 0, 0).material->unlit = true;
    const rst_model_pointer fading = {{.key_count = 2,
                                       .width = 3,
                                       .times = (float[]){0, 1},
                                       .values = (float[]){1, 0, 0, 0, 0, 1}},
                                      RST_POINTER_MATERIAL,
                                      .offset = offsetof(rst_model_material, base_color)};
    const rst_model_animation animation = {"", 1, .pointer_count = 1, .pointers = &fading};
    test->model.animation_count = 1;
    test->model.animations = &animation;
    rst_shot shot = front_shot();
    shot.pose.animation = &animation;
    for (int time = 0; time < 2; time++) {
        shot.pose.time = (float)time;
        const rst_frame frame = test_model_draw(test, &shot);
        const uint8_t *pixel = pixel_at(&frame, 0, 0, 0);
        CHECK(pixel[0] == 255 * !time && pixel[1] == 0 && pixel[2] == 255 * time,
              "at %d s it is %d, %d, %d", time, pixel[0], pixel[1], pixel[2]);
    }
    test_model_destroy(test);
}

TEST(replaced_vertices_and_node_poses_belong_to_one_object)
{
    test_model *ball = ball_model(), *twin = test_model_create();
    test_mesh egg = add_ball(twin, -2, 0, 0);
    egg.part->normals = NULL;
    for (size_t i = 0; i < egg.part->vertex_count; i++) {
        twin->positions[0][i].y *= 2;
    }
    add_ball(twin, 2, 0, 0);
    add_ball(twin, 0, 3, 0).node->scale.x = 2;
    const world w = create_world(NULL);
    rst_object *replaced = place(w, ball, -2, 0, 1);
    rst_object *restored = place(w, ball, 2, 0, 1);
    rst_object *posed = place(w, ball, 0, 1, 1);
    rst_node_pose joint = {ball->nodes};
    placement(0, 2, 0, 2, joint.matrix);
    CHECK_OK(w.ctx, rst_object_set_pose(posed, &(rst_pose_desc){.node_pose_count = 1, &joint}));
    joint.matrix[13] = 50; /* it was copied */
    CHECK_OK(w.ctx, rst_object_set_vertices(replaced, ball->parts, twin->positions[0], NULL));
    CHECK_OK(w.ctx, rst_object_set_vertices(restored, ball->parts, twin->positions[0], NULL));
    CHECK_OK(w.ctx, rst_object_set_vertices(restored, ball->parts, NULL, NULL));
    CHECK(looks_like(w, twin), "the frames differ");
    destroy_world(w);
    test_model_destroy(ball);
}

static void move(world w, const test_model *test, int step)
{
    for (size_t i = 0; i < rst_scene_object_count(w.scene); i++) {
        rst_node_pose joint = {test->nodes};
        double matrix[16];
        placement(4 * (double)i + 0.3 * step, 0.1 * step, -0.2 * step, 1, matrix);
        placement(0, 0.2 * step, 0, 1, joint.matrix);
        rst_object *object = rst_scene_object(w.scene, i);
        CHECK_OK(w.ctx, rst_object_set_transform(object, matrix));
        CHECK_OK(w.ctx,
                 rst_object_set_pose(object, &(rst_pose_desc){.node_pose_count = 1, &joint}));
    }
}

TEST(a_moved_scene_allocates_nothing_and_equals_a_new_one)
{
    counting_allocator counts = {0};
    test_model *test = test_model_still_life();
    const world moving = create_world(create_counting_context(&counts)), fresh = create_world(NULL);
    for (int i = 0; i < 3; i++) {
        place(moving, test, 0, 0, 1);
        place(fresh, test, 0, 0, 1);
    }
    const rst_shot shot = small_shot();
    long warm = 0;
    uint64_t hash = 0;
    for (int step = 0; step < 8; step++) {
        warm = step == 4 ? counts.calls : warm;
        move(moving, test, step % 4);
        hash = hash_world(moving, &shot);
    }
    CHECK(counts.calls == warm, "%ld allocations", counts.calls - warm);
    move(fresh, test, 3);
    CHECK(hash_world(fresh, &shot) == hash, "the frames differ");
    destroy_world(moving);
    destroy_world(fresh);
    CHECK(counts.live == 0, "%ld blocks leak", counts.live);
    test_model_destroy(test);
}

TEST(a_camera_may_look_into_an_empty_scene_but_not_be_fitted_to_it)
{
    const world w = create_world(NULL);
    rst_shot shot = small_shot();
    rst_frame frame;
    CHECK(rst_renderer_draw(w.renderer, &shot, &frame) == RST_ERR_FORMAT, "it was fitted");
    shot.aim = RST_AIM_LOOK;
    shot.has_eye = shot.has_target = shot.shadow = true;
    shot.eye[2] = 3;
    frame = draw(w, &shot);
    CHECK(frame.blank && frame.pixels[3] == 0 && frame.ids[0] == 0, "it shows something");
    destroy_world(w);
}

TEST(bad_settings_are_refused_and_change_nothing)
{
    test_model *ball = ball_model(), *other = ball_model();
    const world w = create_world(NULL);
    rst_object *object = place(w, ball, 0, 0, 1);
    double projective[16], endless[16];
    placement(1, 0, 0, 1, projective);
    placement(INFINITY, 0, 0, 1, endless);
    projective[3] = 0.5;
    const rst_light aimless = {RST_MODEL_LIGHT_SPOT, .color = {1, 1, 1}, 1, .outer_angle = 1};
    const rst_node_pose foreign = {other->nodes, {1, [5] = 1, [10] = 1, [15] = 1}};
    const rst_result results[] = {
        rst_object_set_transform(object, projective),
        rst_scene_set_transforms(w.scene, 1, endless),
        rst_scene_set_transforms(w.scene, 0, NULL),
        rst_object_set_material(object,
                                &(rst_material_override){RST_OVERRIDE_ROUGHNESS, .roughness = NAN}),
        rst_object_set_pose(object, &(rst_pose_desc){.variant = "absent"}),
        rst_object_set_pose(object, &(rst_pose_desc){.node_pose_count = 1, &foreign}),
        rst_object_set_vertices(object, other->parts, other->positions[0], NULL),
        rst_scene_set_lights(w.scene, 1, &aimless),
        rst_scene_add(w.scene, NULL, NULL),
    };
    for (size_t i = 0; i < COUNT(results); i++) {
        CHECK(results[i] == RST_ERR_ARGUMENT, "call %zu", i);
    }
    CHECK(looks_like(w, other), "the frames differ");
    destroy_world(w);
    test_model_destroy(ball);
}

TEST(many_objects_are_posed_on_threads_as_on_one)
{
    test_model *ball = ball_model();
    rst_shot shot = small_shot();
    shot.width = 600;
    uint64_t hashes[2][2];
    for (int i = 0; i < 2; i++) {
        /* A scene poses objects in parallel only if it has several for each thread. */
        const world w = create_world(test_context((test_path){.threads = i ? 2 : 16}));
        for (int k = 0; k < 12; k++) {
            place(w, ball, 0, 0, 1);
        }
        for (int step = 0; step < 2; step++) {
            move(w, ball, 3 * step);
            rst_node_pose joint = {ball->nodes};
            placement(0, step, 0, 1 + step, joint.matrix);
            CHECK_OK(w.ctx, rst_object_set_pose(rst_scene_object(w.scene, 5),
                                                &(rst_pose_desc){.node_pose_count = 1, &joint}));
            hashes[i][step] = hash_world(w, &shot);
        }
        destroy_world(w);
    }
    CHECK(hashes[0][0] != hashes[0][1] && memcmp(hashes[0], hashes[1], sizeof hashes[0]) == 0,
          "the frames differ");
    test_model_destroy(ball);
}

static test_model *textured_square(uint8_t red)
{
    test_model *test = test_model_create();
    test->checker.width = test->checker.height = 1;
    memcpy(test->texels, (uint8_t[]){red, 90, 0, 255}, 4);
    add_square(test, 0, 0, 0).material->maps[RST_MAP_BASE_COLOR].image = &test->checker;
    return test;
}

TEST(a_model_keeps_its_texture_when_another_leaves_the_scene)
{
    test_model *leaving = textured_square(0), *staying = textured_square(255);
    const rst_shot shot = small_shot();
    const world w = create_world(NULL);
    rst_object *first = place(w, leaving, -3, 0, 1);
    place(w, staying, 0, 0, 1);
    draw(w, &shot);
    rst_object_destroy(first);
    test_model_destroy(leaving);
    CHECK(looks_like(w, textured_square(255)), "the frames differ");
    destroy_world(w);
    test_model_destroy(staying);
}

TEST(overrides_also_replace_glass_glow_and_a_specular_workflow)
{
    test_model *mapped = ball_model(), *twin = ball_model();
    rst_model_material *m = &mapped->materials[0];
    m->ior = 0; /* as read from specular and glossiness */
    m->specular_color = (rst_vec3){0.9f, 0.2f, 0.2f};
    m->emissive_strength = 7;
    m->maps[RST_MAP_TRANSMISSION].image = m->maps[RST_MAP_EMISSIVE].image = &mapped->checker;
    const rst_material_override override = {
        RST_OVERRIDE_METALLIC | RST_OVERRIDE_TRANSMISSION | RST_OVERRIDE_EMISSIVE,
        .metallic = 0.25f, .transmission = 0.5f, .emissive = {0, 0.1f, 0}};
    twin->materials[0].metallic = override.metallic;
    twin->materials[0].transmission = override.transmission;
    twin->materials[0].emissive = override.emissive;
    const world w = create_world(NULL);
    CHECK_OK(w.ctx, rst_object_set_material(place(w, mapped, 0, 0, 1), &override));
    CHECK(looks_like(w, twin), "the frames differ");
    destroy_world(w);
    test_model_destroy(mapped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_look_like_the_nodes_of_one_model),
        cmocka_unit_test(hidden_and_destroyed_objects_leave_no_trace),
        cmocka_unit_test(ids_and_picks_follow_labels_and_moves),
        cmocka_unit_test(an_override_replaces_factors_maps_and_vertex_colors),
        cmocka_unit_test(an_animated_material_is_drawn_as_it_is_at_that_time),
        cmocka_unit_test(replaced_vertices_and_node_poses_belong_to_one_object),
        cmocka_unit_test(a_moved_scene_allocates_nothing_and_equals_a_new_one),
        cmocka_unit_test(a_camera_may_look_into_an_empty_scene_but_not_be_fitted_to_it),
        cmocka_unit_test(bad_settings_are_refused_and_change_nothing),
        cmocka_unit_test(many_objects_are_posed_on_threads_as_on_one),
        cmocka_unit_test(a_model_keeps_its_texture_when_another_leaves_the_scene),
        cmocka_unit_test(overrides_also_replace_glass_glow_and_a_specular_workflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
