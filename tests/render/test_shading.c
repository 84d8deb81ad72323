/* What materials, lights and styles look like. */
#include "render/test_models.h"
#include "support/srgb.h"

#include <math.h>
#include <string.h>

static int encode(double linear)
{
    return (int)lround(255 * linear_to_srgb(linear));
}

static double decode(int byte)
{
    return srgb_to_linear(byte / 255.0);
}

static void check_color(const uint8_t *pixel, double red, double green, double blue, double alpha)
{
    CHECK(abs(pixel[0] - encode(red)) <= 1 && abs(pixel[1] - encode(green)) <= 1 &&
              abs(pixel[2] - encode(blue)) <= 1 && fabs(pixel[3] - 255 * alpha) <= 1,
          "%d %d %d %d is not %g %g %g %g", pixel[0], pixel[1], pixel[2], pixel[3], red, green,
          blue, alpha);
}

static void paint(test_mesh target, float red, float green, float blue, float alpha)
{
    target.material->unlit = true;
    target.material->base_color = (rst_vec4){red, green, blue, alpha};
    target.material->alpha_mode = alpha < 1 ? RST_ALPHA_BLEND : RST_ALPHA_OPAQUE;
}

TEST(edges_keep_their_color_on_a_transparent_background)
{
    test_model *test = test_model_create();
    paint(add_ball(test, 0, 0, 0), 0.9f, 0.5f, 0.1f, 1);
    const rst_shot shot = small_shot();
    rst_frame frame = test_model_draw(test, &shot);
    int partial = 0;
    for (const uint8_t *p = frame.pixels; p < frame.pixels + 4 * 150 * 110; p += 4) {
        if (p[3]) {
            check_color(p, 0.9, 0.5, 0.1, p[3] / 255.0);
            partial += p[3] < 255;
        }
    }
    CHECK(partial > 150, "%d pixels are anti-aliased", partial);
    test_model_destroy(test);
}

TEST(layers_blend_far_to_near_in_linear_light)
{
    test_model *test = test_model_create();
    paint(add_square(test, 0, 0, 1), 1, 0, 0, 0.5f);
    paint(add_square(test, 0, 0, -1), 0, 0, 1, 0.5f);
    paint(add_square(test, 0, 0, 0), 0, 1, 0, 0.5f);
    rst_shot shot = front_shot();
    rst_frame frame = test_model_draw(test, &shot);
    check_color(pixel_at(&frame, 0.3, 0.1, 0), 4.0 / 7, 2.0 / 7, 1.0 / 7, 7.0 / 8);
    shot.background = 0xffffffff;
    frame = test_model_draw(test, &shot);
    check_color(pixel_at(&frame, 0.3, 0.1, 0), 5.0 / 8, 3.0 / 8, 2.0 / 8, 1);
    test_model_destroy(test);
}

TEST(each_alpha_mode_treats_a_texture_as_it_should)
{
    for (int i = 0; i < 6; i++) {
        test_model *test = test_model_create();
        rst_model_material *material = add_square(test, 0, 0, 0).material;
        material->maps[RST_MAP_BASE_COLOR].image = &test->checker;
        material->alpha_mode = (rst_alpha_mode)(i % 3);
        rst_shot shot = front_shot();
        shot.style = i < 3 ? RST_STYLE_PBR : RST_STYLE_CLASSIC;
        rst_frame frame = test_model_draw(test, &shot);
        const uint8_t *clear = pixel_at(&frame, -0.75, 0.75, 0),
                      *solid = pixel_at(&frame, 0.75, 0.75, 0);
        CHECK(clear[3] == (i % 3 == RST_ALPHA_OPAQUE ? 255 : 0) && solid[3] == 255, "case %d", i);
        CHECK(solid[0] > solid[1] + 40, "case %d: the top right is not the texture's", i);
        test_model_destroy(test);
    }
}

/* Gives the pixels at the middle and near the outline of a black ball with one layer. */
static void draw_layer(void (*add_layer)(rst_model_material *), uint8_t middle[4], uint8_t rim[4])
{
    test_model *test = test_model_create();
    rst_model_material *material = add_ball(test, 0, 0, 0).material;
    material->base_color = (rst_vec4){0, 0, 0, 1};
    material->roughness = 0.7f;
    material->specular = 0;
    add_layer(material);
    const rst_shot shot = front_shot();
    const rst_frame frame = test_model_draw(test, &shot);
    memcpy(middle, pixel_at(&frame, 0, 0, 1), 4);
    memcpy(rim, pixel_at(&frame, -0.94, 0, 0), 4);
    test_model_destroy(test);
}

static void add_blue_sheen(rst_model_material *material)
{
    material->sheen_color = (rst_vec3){0, 0, 1};
    material->sheen_roughness = 0.5f;
}

static void add_green_gloss(rst_model_material *material)
{
    material->specular = 1;
    material->specular_color = (rst_vec3){0, 1, 0};
}

static void add_varnish(rst_model_material *material)
{
    material->clearcoat = 1;
}

/* In stripes one texel wide, level 0 is black and white and all others are grey. */
TEST(nearest_mipmaps_do_not_blend_two_levels)
{
    int contrasts[2];
    for (int nearest = 0; nearest < 2; nearest++) {
        test_model *test = test_model_create();
        test->checker.width = test->checker.height = 128;
        for (size_t i = 0; i < (size_t)128 * 128; i++) {
            memset(test->texels + 4 * i, i % 2 ? 255 : 0, 3);
        }
        rst_model_material *material = add_square(test, 0, 0, 0).material;
        material->unlit = true;
        material->base_color = (rst_vec4){1, 1, 1, 1};
        material->maps[RST_MAP_BASE_COLOR] = (rst_model_map){
            &test->checker,
            {.mipmaps = nearest ? RST_MODEL_MIPMAPS_NEAREST : RST_MODEL_MIPMAPS_LINEAR}};
        rst_shot shot = front_shot();
        shot.width = shot.height = 68; /* just over two texels to a pixel */
        const rst_frame frame = test_model_draw(test, &shot);
        const uint8_t *row = pixel_at(&frame, -0.5, 0, 0);
        int low = 255, high = 0;
        for (size_t x = 0; x < 30; x++) {
            low = row[4 * x] < low ? row[4 * x] : low;
            high = row[4 * x] > high ? row[4 * x] : high;
        }
        contrasts[nearest] = high - low;
        test_model_destroy(test);
    }
    CHECK(contrasts[0] > 10 && contrasts[1] <= 1, "%d and %d", contrasts[0], contrasts[1]);
}

TEST(layers_add_their_own_light_to_black)
{
    uint8_t middle[4], rim[4];
    draw_layer(add_blue_sheen, middle, rim);
    CHECK(rim[2] > middle[2] + 30 && middle[2] > 30 && rim[0] == 0, "sheen %d %d", middle[2],
          rim[2]);
    draw_layer(add_green_gloss, middle, rim);
    CHECK(middle[1] > 25 && middle[0] == 0, "specular colour %d %d", middle[0], middle[1]);
    draw_layer(add_varnish, middle, rim);
    CHECK(rim[0] > middle[0] + 30 && rim[0] == rim[2], "clearcoat %d %d", middle[0], rim[0]);
}

TEST(a_transmission_map_says_where_the_glass_is)
{
    test_model *test = test_model_create();
    test->checker = (rst_model_image){"", 2, 1, true, (uint8_t[]){0, 0, 0, 255, 255, 0, 0, 255}};
    rst_model_material *pane = add_square(test, 0, 0, 0).material;
    pane->base_color = (rst_vec4){1, 1, 1, 1};
    pane->roughness = 0;
    pane->transmission = 1;
    pane->maps[RST_MAP_TRANSMISSION] = (rst_model_map){&test->checker, {.magnify_nearest = true}};
    const rst_shot shot = front_shot();
    const rst_frame frame = test_model_draw(test, &shot);
    const int left = pixel_at(&frame, -0.5, 0, 0)[3], right = pixel_at(&frame, 0.5, 0, 0)[3];
    CHECK(left == 255 && right > 0 && right < 80, "the alphas are %d and %d", left, right);
    test_model_destroy(test);
}

TEST(glass_shows_what_lies_behind_it)
{
    test_model *test = test_model_create();
    paint(add_square(test, 0, 0, -2), 0, 0.8f, 0, 1);
    rst_model_material *glass = add_ball(test, 1, 0, 0).material;
    glass->base_color = (rst_vec4){1, 1, 1, 1};
    glass->transmission = 1;
    glass->roughness = 0;
    const rst_shot shot = front_shot();
    rst_frame frame = test_model_draw(test, &shot);
    const uint8_t *through = pixel_at(&frame, 0.7, -0.3, 0),
                  *alone = pixel_at(&frame, 1.3, -0.3, 0);
    CHECK(through[1] > 200 && through[0] < 70 && through[3] == 255, "%d %d", through[0],
          through[1]);
    CHECK(alone[3] > 5 && alone[3] < 80, "alpha %d", alone[3]);
    test_model_destroy(test);
}

/* The mean, and the largest step between neighbours, of the green down the ball's middle. */
static void scan_ball(float metallic, float roughness, double *mean, int *step)
{
    test_model *test = test_model_create();
    rst_model_material *material = add_ball(test, 0, 0, 0).material;
    material->base_color = (rst_vec4){1, 1, 1, 1};
    material->metallic = metallic;
    material->roughness = roughness;
    const rst_shot shot = front_shot();
    rst_frame frame = test_model_draw(test, &shot);
    *mean = *step = 0;
    for (int i = -40; i < 40; i++) {
        int here = pixel_at(&frame, 0, i * 0.02, 0)[1];
        *mean += decode(here) / 80;
        *step = (int)fmax(*step, abs(here - pixel_at(&frame, 0, (i + 1) * 0.02, 0)[1]));
    }
    test_model_destroy(test);
}

TEST(polished_metal_mirrors_a_horizon_and_rough_metal_stays_bright)
{
    double matt, rough, polished;
    int matt_step, rough_step, polished_step;
    scan_ball(0, 1, &matt, &matt_step);
    scan_ball(1, 1, &rough, &rough_step);
    scan_ball(1, 0, &polished, &polished_step);
    CHECK(matt_step < 6 && rough_step < 6 && polished_step > 25, "steps of %d, %d and %d",
          matt_step, rough_step, polished_step);
    CHECK(matt > 0.5 && matt < 0.8 && fabs(rough / matt - 1) < 0.25 &&
              fabs(polished / matt - 1) < 0.5,
          "means of %g, %g and %g", matt, rough, polished);
}

/* A flat normal map that tilts must light a square as vertex normals with that tilt do. */
TEST(a_normal_map_tilts_right_and_up_with_or_without_tangents)
{
    static const rst_vec3 flat[4] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    static const rst_vec3 tilted[4] = {{-2, 1, 2}, {-2, 1, 2}, {-2, 1, 2}, {-2, 1, 2}};
    static const rst_vec4 tangents[4] = {{1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}};
    for (int i = 0; i < 12; i++) {
        test_model *test = test_model_create();
        test->checker.width = test->checker.height = 1;
        memcpy(test->texels, (uint8_t[]){42, 170, 212, 255}, 4);
        test_mesh mapped = add_square(test, -1.5, 0, 0), modelled = add_square(test, 1.5, 0, 0);
        mapped.material->maps[RST_MAP_NORMAL].image = &test->checker;
        mapped.part->normals = i % 3 ? flat : NULL;
        mapped.part->tangents = i % 3 == 2 ? tangents : NULL;
        modelled.part->normals = tilted;
        mapped.node->scale.x = modelled.node->scale.x = i / 3 % 2 ? -1 : 1;
        mapped.material->double_sided = modelled.material->double_sided = true;
        rst_shot shot = front_shot();
        shot.azimuth = i < 6 ? 0 : 180;
        shot.no_ao = true;
        rst_frame frame = test_model_draw(test, &shot);
        int got = pixel_at(&frame, -1.5, 0.2, 0)[1], wanted = pixel_at(&frame, 1.5, 0.2, 0)[1];
        CHECK(abs(got - wanted) <= 1, "case %d: %d, not %d", i, got, wanted);
        test_model_destroy(test);
    }
}

TEST(a_can_without_normals_is_round_with_crisp_rims_and_a_prism_stays_faceted)
{
    for (int sides = 8; sides <= 24; sides += 16) {
        test_model *test = test_model_create();
        add_can(test, 0, 0, 0, sides);
        const rst_shot shot = small_shot();
        rst_frame frame = test_model_draw(test, &shot);
        double jump = 0;
        for (int i = 1; i < 150 * 110; i++) {
            const rst_vec3 a = frame.normals[i - 1], b = frame.normals[i];
            CHECK(fabsf(b.y) < 1e-4f || b.y > 0.9999f, "pixel %d blends cap and side", i);
            if (i / 150 == 70 && abs(i % 150 - 75) < 25) {
                jump = fmax(jump, hypotf(a.x - b.x, a.z - b.z));
            }
        }
        CHECK(sides == 8 ? jump > 0.7 : jump > 0 && jump < 0.05, "%d sides: a jump of %g", sides,
              jump);
        test_model_destroy(test);
    }
}

TEST(in_the_studio_a_models_brighter_light_is_brighter_but_cannot_burn_out)
{
    double added[3];
    for (int i = 0; i < 3; i++) {
        test_model *test = test_model_create();
        add_square(test, 0, 0, 0).node->scale = (rst_vec3){3, 3, 1};
        test_mesh light = add_square(test, 0, 0, 2);
        light.node->mesh = NULL;
        light.node->light = &test->light;
        test->light =
            (rst_model_light){.kind = RST_MODEL_LIGHT_POINT, {1, 0, 0}, (float[]){5, 500, 5e9f}[i]};
        const rst_shot shot = front_shot();
        const rst_frame frame = test_model_draw(test, &shot);
        const uint8_t *p = pixel_at(&frame, 0.01, 0.01, 0);
        added[i] = decode(p[0]) - decode(p[1]);
        CHECK(p[0] < 250, "light %d burns out", i);
        test_model_destroy(test);
    }
    CHECK(added[0] > 0.1 && added[1] > 2 * added[0] && added[2] >= added[1],
          "it adds %g, %g and %g", added[0], added[1], added[2]);
}

TEST(shadows_fall_away_from_the_key_light_and_on_the_ground)
{
    test_model *test = test_model_create();
    add_can(test, 0, 0, 0, 16).node->scale = (rst_vec3){4, 0.1f, 4};
    add_ball(test, 0, 1.5, 0);
    rst_shot shot = small_shot();
    shot.azimuth = 0;
    shot.elevation = 70;
    int shaded[2], open[2], ground[2];
    for (int on = 0; on < 2; on++) {
        shot.shadow = on;
        rst_frame frame = test_model_draw(test, &shot);
        shaded[on] = pixel_at(&frame, 1.5, 0.1, -1.1)[1];
        open[on] = pixel_at(&frame, -2, 0.1, 2)[1];
        const uint8_t *beside = pixel_at(&frame, 4.2, -0.1, 0);
        ground[on] = beside[3];
        CHECK(frame.ids[(beside - frame.pixels) / 4] == 0, "the ground has an id");
        CHECK(frame.pixels[3] == 0, "the shadow reaches the corner");
    }
    CHECK(shaded[1] < shaded[0] - 25 && abs(open[1] - open[0]) <= 1, "%d to %d, and %d to %d",
          shaded[0], shaded[1], open[0], open[1]);
    CHECK(ground[0] == 0 && ground[1] > 20, "alpha %d, then %d", ground[0], ground[1]);
    test_model_destroy(test);
}

TEST(wires_follow_edges_and_hide_behind_surfaces)
{
    test_model *test = test_model_create();
    add_square(test, 0, 0, 0);
    add_square(test, 0.5, 0, -1);
    rst_shot shot = front_shot();
    shot.style = RST_STYLE_WIRE;
    shot.samples = 1;
    rst_frame frame = test_model_draw(test, &shot);
    int lines = 0;
    const uint8_t *last = pixel_at(&frame, 0.9, 0.2, 0);
    for (const uint8_t *p = pixel_at(&frame, -0.9, 0.2, 0); p < last; p += 4) {
        lines += p[1] < 128;
    }
    CHECK(lines == 1, "a row crosses %d dark pixels, not just the diagonal", lines);
    test_model_destroy(test);
}

TEST(a_bare_cloud_is_darker_where_it_turns_away)
{
    enum {
        SIDE = 200
    };
    static rst_vec3 sheet[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int row = i / SIDE;
        const float x = (float)(i % SIDE) * 2 / SIDE - 1, y = (float)row * 2 / SIDE - 1;
        sheet[i] = (rst_vec3){x, y, -fmaxf(x, 0)}; /* the right half slopes back */
    }
    test_model *test = test_model_create();
    test_mesh cloud = add_square(test, 0, 0, 0);
    *cloud.part = (rst_model_part){RST_MODEL_POINTS, COUNT(sheet), sheet};
    const rst_shot shot = front_shot();
    rst_frame frame = test_model_draw(test, &shot);
    const uint8_t *flat = pixel_at(&frame, -0.15, 0, 0), *sloped = pixel_at(&frame, 0.15, 0, 0);
    CHECK(flat[3] == 255 && flat[1] < 200 && sloped[1] < flat[1] - 10, "%d %d", flat[1], sloped[1]);
    test_model_destroy(test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_keep_their_color_on_a_transparent_background),
        cmocka_unit_test(layers_blend_far_to_near_in_linear_light),
        cmocka_unit_test(each_alpha_mode_treats_a_texture_as_it_should),
        cmocka_unit_test(nearest_mipmaps_do_not_blend_two_levels),
        cmocka_unit_test(layers_add_their_own_light_to_black),
        cmocka_unit_test(a_transmission_map_says_where_the_glass_is),
        cmocka_unit_test(glass_shows_what_lies_behind_it),
        cmocka_unit_test(polished_metal_mirrors_a_horizon_and_rough_metal_stays_bright),
        cmocka_unit_test(a_normal_map_tilts_right_and_up_with_or_without_tangents),
        cmocka_unit_test(a_can_without_normals_is_round_with_crisp_rims_and_a_prism_stays_faceted),
        cmocka_unit_test(in_the_studio_a_models_brighter_light_is_brighter_but_cannot_burn_out),
        cmocka_unit_test(shadows_fall_away_from_the_key_light_and_on_the_ground),
        cmocka_unit_test(wires_follow_edges_and_hide_behind_surfaces),
        cmocka_unit_test(a_bare_cloud_is_darker_where_it_turns_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
