/* Models that a caller fills in: their validation and their poses. */
#include "support/support.h"

#include <math.h>
#include <string.h>

static const rst_vec3 corners[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {99, 99, 99}};
static const uint32_t triangle[] = {0, 1, 2};
static const float half_root = 0.70710678f;

/* A triangle on node 0, which is the child of node 1. */
typedef struct rig {
    rst_context *ctx;
    rst_model_part part;
    rst_model_mesh mesh;
    rst_model_node nodes[3];
    rst_model model;
    rst_pose *pose;
} rig;

static void set_up(rig *r)
{
    *r = (rig){test_context((test_path){0}),
               {.vertex_count = 4,
                .positions = corners,
                .normals = corners,
                .index_count = 3,
                .indices = triangle},
               {.part_count = 1, .parts = &r->part},
               {RST_MODEL_NODE_DEFAULT, RST_MODEL_NODE_DEFAULT, RST_MODEL_NODE_DEFAULT},
               {.mesh_count = 1, .meshes = &r->mesh, .node_count = 3, .nodes = r->nodes}};
    r->nodes[0].mesh = &r->mesh;
    r->nodes[0].parent = &r->nodes[1];
}

static void tear_down(rig *r)
{
    rst_pose_destroy(r->pose);
    rst_context_destroy(r->ctx);
}

static const rst_pose_instance *pose(rig *r, const rst_pose_desc *desc)
{
    rst_pose_destroy(r->pose);
    CHECK_OK(r->ctx, rst_model_validate(r->ctx, &r->model));
    CHECK_OK(r->ctx, rst_pose_create(r->ctx, &r->model, desc, &r->pose));
    CHECK(r->pose, "there is no pose");
    return r->pose->instances;
}

static void expect_point(rst_vec3 p, double x, double y, double z)
{
    CHECK(fabs(p.x - x) + fabs(p.y - y) + fabs(p.z - z) < 1e-5, "(%g, %g, %g), not (%g, %g, %g)",
          p.x, p.y, p.z, x, y, z);
}

static rst_vec3 first_corner(const rst_pose_instance *instance)
{
    return rst_transform_point(instance->world, instance->positions[0]);
}

TEST(nodes_chain_and_bounds_cover_only_what_is_drawn)
{
    rig r;
    set_up(&r);
    r.nodes[0].scale.x = -2;
    r.nodes[1].rotation = (rst_vec4){0, 0, 3, 3};
    r.nodes[1].translation[0] = 1e9 + 0.25;
    r.model.origin[0] = 1e9;
    const rst_pose_instance *instance = pose(&r, NULL);
    expect_point(first_corner(instance), 0.25, -2, 0);
    CHECK(instance->mirrored && instance->positions == corners &&
              instance->material == rst_model_default_material(),
          "instance");
    rst_vec3 low;
    rst_vec3 high;
    CHECK(rst_pose_bounds(r.pose, &low, &high), "bounds");
    expect_point(low, -0.75, -2, 0);
    expect_point(high, 0.25, 0, 1);
    tear_down(&r);
}

TEST(a_scene_holds_what_hangs_from_its_roots)
{
    rig r;
    set_up(&r);
    const rst_model_node *roots[] = {&r.nodes[1], &r.nodes[2]};
    const rst_model_scene scenes[] = {{NULL, 1, &roots[0]}, {NULL, 1, &roots[1]}};
    const rst_model_light light = {0};
    r.model.scenes = scenes;
    r.model.scene_count = 2;
    r.model.lights = r.nodes[2].light = &light;
    r.model.light_count = 1;
    r.nodes[2].rotation = (rst_vec4){0, half_root, 0, half_root};
    pose(&r, NULL);
    CHECK(r.pose->instance_count == 1 && r.pose->light_count == 0, "first");
    pose(&r, &(rst_pose_desc){.scene = &scenes[1]});
    CHECK(r.pose->instance_count == 0 && r.pose->light_count == 1, "second");
    expect_point(r.pose->lights[0].direction, -1, 0, 0);
    tear_down(&r);
}

TEST(channels_interpolate_and_hold_their_ends)
{
    rig r;
    set_up(&r);
    const float turn[] = {0, 0, 0, 1, 0, 0, -half_root, -half_root}; /* a quarter, the long way */
    rst_model_channel channel = {
        &r.nodes[1], RST_MODEL_ROTATION, RST_MODEL_LINEAR, 2, 4, (float[]){1, 4}, turn};
    const rst_model_animation animation = {NULL, 4, 1, &channel};
    r.model.animations = &animation;
    r.model.animation_count = 1;
    expect_point(first_corner(pose(&r, &(rst_pose_desc){NULL, &animation, 2})), sqrt(0.75), 0.5, 0);
    expect_point(first_corner(pose(&r, &(rst_pose_desc){NULL, &animation, 0})), 1, 0, 0);
    expect_point(first_corner(pose(&r, &(rst_pose_desc){NULL, &animation, 9})), 0, 1, 0);
    channel.interpolation = RST_MODEL_STEP;
    expect_point(first_corner(pose(&r, &(rst_pose_desc){NULL, &animation, 3.9f})), 1, 0, 0);

    const float cube[18] = {[4] = 1, [7] = 3, [10] = 48, [13] = 64}; /* y = t^3 */
    channel = (rst_model_channel){
        &r.nodes[1], RST_MODEL_TRANSLATION, RST_MODEL_CUBIC, 2, 3, channel.times, cube};
    expect_point(first_corner(pose(&r, &(rst_pose_desc){NULL, &animation, 2})), 1, 8, 0);
    tear_down(&r);
}

TEST(morphs_come_before_the_skin_which_ignores_its_node)
{
    rig r;
    set_up(&r);
    const rst_model_node *joints[] = {&r.nodes[1], &r.nodes[2]};
    const rst_model_skin skin = {NULL, 2, joints};
    r.model.skins = r.nodes[0].skin = &skin;
    r.model.skin_count = 1;
    r.part.influences = 2;
    r.part.joints = (uint16_t[8]){0, 1, 1, 7};
    r.part.weights = (float[8]){2, 2, 1, 1};
    r.part.target_count = r.mesh.weight_count = 1;
    r.part.targets = &(rst_model_morph_target){corners};
    r.mesh.weights = (float[]){0.5f};
    r.nodes[0].translation[2] = 50;
    r.nodes[2].rotation = (rst_vec4){0, 0, half_root, half_root};
    const rst_pose_instance *instance = pose(&r, NULL);
    expect_point(first_corner(instance), 0.75, 0.75, 0);
    expect_point(instance->normals[0], half_root, half_root, 0);
    expect_point(instance->positions[1], -1.5, 0, 0); /* joint 7 does not exist */
    tear_down(&r);
}

static void expect_fault(rig *r, const char *words)
{
    CHECK(rst_model_validate(r->ctx, &r->model) == RST_ERR_ARGUMENT &&
              strstr(rst_error_message(r->ctx), words),
          "%s", rst_error_message(r->ctx));
    tear_down(r);
    set_up(r);
}

TEST(validation_names_the_fault)
{
    rig r;
    set_up(&r);
    r.part.vertex_count = 2;
    expect_fault(&r, "meshes[0]: parts[0]: indices[2] is 2");
    r.part.positions = NULL;
    expect_fault(&r, "positions is NULL");
    r.part.material = rst_model_default_material();
    expect_fault(&r, "not one of the model's");
    r.nodes[1].parent = &r.nodes[0];
    expect_fault(&r, "its own ancestor");
    CHECK(rst_pose_create(r.ctx, &r.model, &(rst_pose_desc){.variant = "red"}, &r.pose) ==
              RST_ERR_ARGUMENT,
          "variant");
    tear_down(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_chain_and_bounds_cover_only_what_is_drawn),
        cmocka_unit_test(a_scene_holds_what_hangs_from_its_roots),
        cmocka_unit_test(channels_interpolate_and_hold_their_ends),
        cmocka_unit_test(morphs_come_before_the_skin_which_ignores_its_node),
        cmocka_unit_test(validation_names_the_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
