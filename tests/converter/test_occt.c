/* balls.step has two red balls, of radius 1 inch, whose centres lie 3 apart. assembly.step is the
 * same with the ball in Ball.stp. block.igs is a blue box of 1 x 2 x 3 mm. */
#include "formats/checks.h"

#include <unistd.h>

static void expect_balls(const rst_model *model)
{
    const double inch = 25.4;
    const shape s = shape_of(model, NULL);
    expect_box(s, (double[]){-inch, -inch, -inch, inch, inch, 4 * inch}, 0.1);
    CHECK(fabs(s.volume / (2 * 4 * M_PI / 3 * inch * inch * inch) - 1) < 0.01, "volume %g",
          s.volume);
    CHECK(model->mesh_count == 1 && has_node(model, "Pair"), "one ball, placed twice");
    expect_rgba(first_part(model)->material->base_color, 1, 0, 0, 1);
}

TEST(step_keeps_units_names_colours_and_instances)
{
    const rst_model *model = load(SAMPLES "balls.step", NULL);
    expect_balls(model);
    CHECK(model->up == RST_MODEL_Z_UP && model->meters_per_unit == 0.001, "conventions");
    CHECK(has_node(model, "Ball") && !model->warning_count, "names");
    const rst_model_part *part = first_part(model);
    for (size_t i = 0; i < part->vertex_count; i++) {
        const rst_vec3 p = part->positions[i], n = part->normals[i];
        CHECK(p.x * n.x + p.y * n.y + p.z * n.z > 25.2, "normal %zu is not the surface's", i);
    }
}

TEST(the_parts_of_an_assembly_obey_the_folder_rule)
{
    expect_balls(load(SAMPLES "assembly.step", NULL));
    copy_sample(SAMPLES "assembly.step", "assembly.step");
    CHECK(symlink(SAMPLES "Ball.stp", "Ball.stp") == 0, "symlink");
    expect_refusal("assembly.step", NULL, RST_ERR_FORMAT, "outside the model's folder");
}

TEST(iges_is_read_from_memory)
{
    const rst_bytes file = read_file(SAMPLES "block.igs");
    const rst_model *model = load_bytes(file.data, file.size);
    assert_string_equal(model->format, "IGES");
    EXPECT_BOX(model, 0, 0, 0, 1, 2, 3);
    CHECK(near(shape_of(model, NULL).area, 22), "area");
    expect_rgba(first_part(model)->material->base_color, 0, 0, 1, 1);
}

/* tubes.igs has two surfaces of revolution, with a numbered colour and with a defined one. */
TEST(a_face_with_a_location_keeps_its_colour)
{
    const rst_model *model = load(SAMPLES "tubes.igs", NULL);
    assert_int_equal(model->material_count, 2);
    expect_rgba(model->materials[0].base_color, 0, 1, 0, 1);
    expect_rgba(model->materials[1].base_color, 1, 0.214041, 0, 1);
}

TEST(a_cut_file_is_refused)
{
    static const char *const paths[] = {SAMPLES "balls.step", SAMPLES "block.igs"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        const rst_bytes file = read_file(paths[i]);
        write_file("cut", file.data, file.size * 9 / 10);
        expect_refusal("cut", NULL, RST_ERR_FORMAT, "cut short");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(step_keeps_units_names_colours_and_instances),
        FORMAT_TEST(the_parts_of_an_assembly_obey_the_folder_rule),
        FORMAT_TEST(iges_is_read_from_memory),
        FORMAT_TEST(a_face_with_a_location_keeps_its_colour),
        FORMAT_TEST(a_cut_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
