/* Whole frames of a model, in every style. */
#include "case_run.h"

#include "render/test_light.h"

/* What makes a ball skinned, morphed and animated. */
typedef struct rig {
    uint16_t joints[TEST_MESH_VERTICES][2];
    float weights[TEST_MESH_VERTICES][2];
    rst_vec3 bulge[TEST_MESH_VERTICES];
    rst_model_morph_target target;
    const rst_model_node *bones[2];
    rst_model_skin skin;
    rst_model_channel channels[2];
    rst_model_animation animation;
} rig;

static void add_rigged_ball(test_model *test, rig *r)
{
    static const float times[] = {0, 2};
    static const float turn[] = {0, 0, 0, 1, 0.3f, 0.2f, 0.5f, 0.8f};
    static const float swell[] = {0, 0.2f, 0.7f, -0.4f, 1, 0};
    test_mesh ball = add_ball(test, -0.4, -0.9, 1.9);
    ball.node->scale = (rst_vec3){0.5f, 0.5f, 0.5f};
    ball.material->base_color = (rst_vec4){0.8f, 0.1f, 0.05f, 1};
    ball.material->roughness = 0.4f;
    for (size_t i = 0; i < TEST_MESH_VERTICES; i++) {
        r->joints[i][1] = 1;
        r->weights[i][1] = ball.part->uvs[0][i].y / 4;
        r->weights[i][0] = 1 - r->weights[i][1];
        r->bulge[i].x = ball.part->positions[i].x * ball.part->positions[i].y;
    }
    r->target.positions = r->bulge;
    r->bones[0] = ball.node;
    r->bones[1] = &test->nodes[2];
    r->skin = (rst_model_skin){"", 2, r->bones};
    r->channels[0] =
        (rst_model_channel){ball.node, RST_MODEL_ROTATION, RST_MODEL_LINEAR, 2, 4, times, turn};
    r->channels[1] =
        (rst_model_channel){ball.node, RST_MODEL_WEIGHTS, RST_MODEL_CUBIC, 2, 1, times, swell};
    r->animation = (rst_model_animation){"", 2, 2, r->channels};
    ball.part->influences = 2;
    ball.part->joints = r->joints[0];
    ball.part->weights = r->weights[0];
    ball.part->target_count = 1;
    ball.part->targets = &r->target;
    ball.node->skin = test->model.skins = &r->skin;
    test->model.animations = &r->animation;
    test->model.skin_count = test->model.animation_count = 1;
}

static rst_shot choose_shot(uint32_t seed, const rig *r)
{
    static const rst_style styles[] = {RST_STYLE_PBR,     RST_STYLE_CLASSIC, RST_STYLE_PBR,
                                       RST_STYLE_PALETTE, RST_STYLE_PBR,     RST_STYLE_WIRE};
    rst_shot shot = small_shot();
    shot.style = styles[seed % COUNT(styles)];
    shot.samples = seed / COUNT(styles) % 2 ? 1 : 4;
    shot.shadow = seed % 4 < 2;
    shot.orthographic = seed % 5 == 4;
    shot.background = seed % 3 ? 0 : 0xffd0d8e0;
    shot.azimuth = 30 + 47.3 * seed;
    shot.pose = (rst_pose_desc){.animation = &r->animation, .time = 0.17f * (float)seed};
    return shot;
}

static double overcast(dvec3 d)
{
    return 0.6 + 0.4 * d.y + 0.2 * rst_sin(9 * d.x);
}

static double sunny(dvec3 d)
{
    return 0.4 * overcast(d) + (dvec3_dot(d, (dvec3){0.48, 0.8, 0.36}) > 0.999 ? 300 : 0);
}

/* Between them, the seeds use every material feature and every pass. */
static void choose_features(uint32_t seed, test_model *test, rst_shot *shot)
{
    const uint32_t bits = seed / 2;
    rst_model_material *mapped = &test->materials[0], *glass = &test->materials[2];
    if (bits & 1) {
        mapped->metallic = mapped->diffuse_transmission = mapped->iridescence = 0.6f;
        test->materials[1].anisotropy = 0.8f;
        glass->thickness = glass->dispersion = glass->attenuation_distance = 1;
        glass->attenuation_color = (rst_vec3){0.9f, 0.5f, 0.3f};
    }
    glass->roughness = bits & 2 ? 0.3f : 0;
    shot->tone_map = (rst_tone_curve)(bits % 3);
    shot->skybox = seed % 7 == 2;
    shot->edges = seed % 7 == 1 || seed % 7 == 4;
    shot->supersample = seed % 7 == 6 ? 2 : 1;
    shot->has_gradient = seed % 7 == 3;
}

static void add_picks(case_run *t, test_model *test, const rst_shot *shot)
{
    enum {
        PICKS = 40
    };
    rst_vec2 pixels[PICKS];
    rst_frame_hit hits[PICKS];
    for (int i = 0; i < PICKS; i++) {
        pixels[i] = (rst_vec2){(float)(i * 37 % shot->width), (float)(i * 23 % shot->height)};
    }
    CHECK_OK(test->ctx, rst_renderer_pick(test->renderer, shot, PICKS, pixels, hits));
    for (const rst_frame_hit *hit = hits; hit < hits + PICKS; hit++) {
        case_run_add_bytes(t, (uint32_t[]){hit->id, (uint32_t)hit->triangle}, 8);
        case_run_add_doubles(t, hit->barycentrics, 3);
        case_run_add_doubles(t, hit->position, 3);
        case_run_add_doubles(t, hit->normal, 3);
        case_run_add_doubles(t, &hit->distance, 1);
    }
}

void run_frame(case_run *t, uint32_t seed)
{
    test_model *test = test_model_still_life();
    rig r = {0};
    add_rigged_ball(test, &r);
    rst_shot shot = choose_shot(seed, &r);
    choose_features(seed, test, &shot);
    case_run_enter(t);
    test_model_start(test, t->path);
    if (seed % 3 == 2) {
        set_environment(test, seed % 4 ? sunny : overcast);
    }
    const rst_frame frame = test_model_draw(test, &shot);
    CHECK(!frame.blank, "seed %u", seed);
    case_run_add_bytes(t, &(uint64_t){hash_frame(&frame)}, sizeof(uint64_t));
    case_run_add_doubles(t, frame.camera.pose, COUNT(frame.camera.pose));
    case_run_add_picture(t, frame.width, frame.height, RST_FORMAT_RGBA8, frame.pixels);
    add_picks(t, test, &shot);
    case_run_leave(t);
    test_model_destroy(test);
}
