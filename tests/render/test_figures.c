/* What catalogues and figures ask for: edges, margins, backdrops, supersampling and points. */
#include "render/test_light.h"

#include <math.h>
#include <string.h>

static bool is_red(const uint8_t *pixel)
{
    return pixel[0] > 200 && pixel[1] < 60 && pixel[3] > 200;
}

TEST(edges_follow_creases_and_outlines_but_not_facets_or_what_is_hidden)
{
    test_model *test = test_model_create();
    add_can(test, 0, 0, 0, 48).node->scale.x = -1;
    add_square(test, 2.5, 0, 0).node->rotation = (rst_vec4){0, 1, 0, 0};
    rst_shot shot = front_shot();
    shot.width *= 2;
    shot.elevation = 30;
    shot.edges = true;
    shot.edge_color = 0xffff0000;
    shot.edge_width = 4;
    const rst_frame frame = test_model_draw(test, &shot);
    CHECK(is_red(pixel_at(&frame, 0, 1, 1)) && is_red(pixel_at(&frame, 0, -1, 1)), "no rims");
    CHECK(is_red(pixel_at(&frame, 1, 0, 0)) && is_red(pixel_at(&frame, -1, 0, 0)), "no outline");
    CHECK(!is_red(pixel_at(&frame, 0, -1, -1)), "the hidden rim shows");
    CHECK(!is_red(pixel_at(&frame, 2.5, 1, 0)), "a culled face has a border");
    for (int i = -40; i <= 40; i++) {
        const double x = 0.02 * i;
        CHECK(!is_red(pixel_at(&frame, x, 0.3, sqrt(1 - x * x))) &&
                  !is_red(pixel_at(&frame, x, 1, 0)),
              "a line at x = %g", x);
    }
    test_model_destroy(test);
}

TEST(a_seam_that_differs_by_a_sines_rounding_is_no_edge)
{
    test_model *test = test_model_create();
    add_ball(test, 0, 0, 0);
    for (size_t row = 0; row < 17; row++) {
        test->positions[0][33 * row + 32].x = -2e-16f;
    }
    rst_shot shot = front_shot();
    shot.edges = true;
    shot.edge_color = 0xffff0000;
    shot.edge_width = 4;
    const rst_frame frame = test_model_draw(test, &shot);
    CHECK(is_red(pixel_at(&frame, 1, 0, 0)), "no outline");
    CHECK(!is_red(pixel_at(&frame, 0, 0, 1)), "the seam shows");
    test_model_destroy(test);
}

TEST(a_grey_override_leaves_no_tint_in_any_layer)
{
    test_model *test = test_model_create();
    rst_model_material *m = add_ball(test, 0, 0, 0).material;
    m->sheen_color = m->specular_color = m->diffuse_transmission_color = (rst_vec3){0, 0.2f, 1};
    m->sheen_roughness = m->diffuse_transmission = 0.5f;
    rst_shot shot = front_shot();
    shot.material = (rst_material_override){RST_OVERRIDE_COLOR, {0.5f, 0.5f, 0.5f, 1}};
    const rst_frame frame = test_model_draw(test, &shot);
    for (size_t i = 0; i < (size_t)frame.width * frame.height; i++) {
        CHECK(frame.pixels[4 * i] == frame.pixels[4 * i + 2] && !frame.blank, "pixel %zu", i);
    }
    test_model_destroy(test);
}

TEST(a_margin_is_left_on_each_side)
{
    test_model *test = test_model_create();
    add_square(test, 0, 0, 0);
    rst_shot shot = front_shot();
    shot.width = shot.height = 100;
    shot.has_margin = true;
    for (int pixels = 0; pixels <= 40; pixels += 20) {
        shot.margin = pixels / 100.0;
        const rst_frame frame = test_model_draw(test, &shot);
        for (int x = 0; x < 100; x++) {
            CHECK((frame.ids[5000 + x] != 0) == (x >= pixels && x < 100 - pixels), "%d, %d", pixels,
                  x);
        }
    }
    test_model_destroy(test);
}

TEST(a_gradient_or_a_picture_lies_behind_the_model)
{
    test_model *test = test_model_create();
    add_ball(test, 0, 0, 0);
    rst_shot shot = front_shot();
    rst_frame frame = test_model_draw(test, &shot);
    uint8_t middle[4];
    memcpy(middle, pixel_at(&frame, 0, 0, 0), 4);
    shot.background = 0xffff0000;
    shot.background_bottom = 0xff0000ff;
    shot.has_gradient = true;
    frame = test_model_draw(test, &shot);
    const uint8_t *last = frame.pixels + 4 * ((size_t)frame.width * frame.height - 1);
    CHECK(is_red(frame.pixels) && frame.pixels[2] < 30 && last[0] < 30 && last[2] > 250 &&
              !memcmp(middle, pixel_at(&frame, 0, 0, 0), 4),
          "the gradient is wrong");

    static const uint8_t texels[2][4] = {{255, 0, 0, 255}, {0, 255, 0, 255}};
    rst_texture *picture;
    CHECK_OK(test->ctx, rst_texture_create(
                            test->ctx, &(rst_texture_desc){2, 1, texels, .srgb = true}, &picture));
    shot.background_picture = picture;
    frame = test_model_draw(test, &shot);
    last = frame.pixels + 4 * ((size_t)frame.width * frame.height - 1);
    CHECK(frame.pixels[0] > 200 && last[1] > 200 && last[2] == 0 &&
              !memcmp(middle, pixel_at(&frame, 0, 0, 0), 4),
          "the picture is wrong");
    rst_texture_destroy(picture);
    test_model_destroy(test);
}

/* Of a square that is turned a little, in the columns that its top edge crosses. */
static double coverage_error(int supersample)
{
    const double angle = 0.05;
    test_model *test = test_model_create();
    add_square(test, 0, 0, 0).node->rotation =
        (rst_vec4){0, 0, (float)sin(angle / 2), (float)cos(angle / 2)};
    rst_shot shot = front_shot();
    shot.supersample = supersample;
    const rst_frame frame = test_model_draw(test, &shot);
    double worst = 0;
    for (int x = 45; x < 105; x++) {
        double covered = 0;
        for (int y = 0; y < 55; y++) {
            covered += frame.pixels[4 * (y * frame.width + x) + 3] / 255.0;
        }
        const double top = frame.camera.fy / cos(angle) + (x + 0.5 - 75) * tan(angle);
        worst = fmax(worst, fabs(covered - top));
    }
    test_model_destroy(test);
    return worst;
}

TEST(supersampling_comes_closer_to_the_true_coverage)
{
    const double plain = coverage_error(1), fine = coverage_error(4);
    CHECK(plain > 0.08 && fine < 0.04, "%g and %g", plain, fine);
}

TEST(points_are_discs_of_the_size_that_is_asked_for)
{
    test_model *test = test_model_create();
    const test_mesh corners = add_square(test, 0, 0, 0);
    corners.part->topology = RST_MODEL_POINTS;
    corners.part->indices = NULL;
    corners.part->index_count = 0;
    rst_shot shot = front_shot();
    shot.has_margin = true;
    shot.margin = 0.2;
    shot.point_size = 20;
    const rst_frame frame = test_model_draw(test, &shot);
    double area = 0;
    for (int i = 0; i < frame.width * frame.height; i++) {
        area += frame.pixels[4 * i + 3] / 255.0;
    }
    CHECK(fabs(area / (4 * RST_PI * 100) - 1) < 0.04, "they cover %g pixels", area);
    test_model_destroy(test);
}

TEST(the_faces_of_a_white_cube_differ_from_each_other_and_from_a_white_page)
{
    test_model *test = test_model_create();
    const test_mesh cube = add_can(test, 0, 0, 0, 4);
    cube.node->rotation = (rst_vec4){0, 0.38268343f, 0, 0.92387953f};
    cube.material->base_color = (rst_vec4){1, 1, 1, 1};
    const rst_shot shot = small_shot();
    const rst_frame frame = test_model_draw(test, &shot);
    const int top = pixel_at(&frame, 0, 1, 0)[1], front = pixel_at(&frame, 0, 0, 0.7)[1],
              side = pixel_at(&frame, 0.7, 0, 0)[1];
    CHECK(top < 245 && top - front > 10 && front - side > 20 && side > 128, "%d, %d, %d", top,
          front, side);
    test_model_destroy(test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_follow_creases_and_outlines_but_not_facets_or_what_is_hidden),
        cmocka_unit_test(a_seam_that_differs_by_a_sines_rounding_is_no_edge),
        cmocka_unit_test(a_grey_override_leaves_no_tint_in_any_layer),
        cmocka_unit_test(a_margin_is_left_on_each_side),
        cmocka_unit_test(a_gradient_or_a_picture_lies_behind_the_model),
        cmocka_unit_test(supersampling_comes_closer_to_the_true_coverage),
        cmocka_unit_test(points_are_discs_of_the_size_that_is_asked_for),
        cmocka_unit_test(the_faces_of_a_white_cube_differ_from_each_other_and_from_a_white_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
