#include "formats/checks.h"

#define POINTS "0 0 0\n1 0 0\n0 2 0\n"

TEST(a_concave_face_of_many_corners_keeps_its_colour)
{
    const rst_model *model =
        load_text("OFF\n12 1 0\n1 0 0\n2 0 0\n2 1 0\n3 1 0\n3 2 0\n2 2 0\n2 3 0\n1 3 0\n1 2 0\n"
                  "0 2 0\n0 1 0\n1 1 0\n12 0 1 2 3 4 5 6 7 8 9 10 11 255 0 0\n");
    CHECK(near(shape_of(model, NULL).area, 5), "a cross of five squares");
    expect_rgba(first_part(model)->colors[0], 1, 0, 0, 1);
}

TEST(headers_are_read_as_people_write_them)
{
    static const char *const files[] = {
        ("OFF3 1 0\n" POINTS "3 0 1 2"),
        ("\xef\xbb\xbf# by hand\r\nOFF\r\n\r\n3 1 0 # counts\r\n" POINTS "# faces\r\n3 0 1 2\r\n"),
        ("NOFF 3 1 0\n0 0 0 0 0 1\n1 0 0 0 0 1\n0 2 0 0 0 1\n3 0 1 2\n"),
        ("OFF\n3 0 0\n" POINTS),
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        EXPECT_BOX(load_text(files[i]), 0, 0, 0, 1, 2, 0);
    }
    const rst_model *colored =
        load_text("COFF\n3 1 0\n0 0 0 1 .5 0 1\n1 0 0 0 0 0 1\n0 2 0 0 0 0 1\n3 0 1 2\n");
    expect_rgba(first_part(colored)->colors[0], 1, LINEAR_HALF, 0, 1);
}

TEST(faults_are_named)
{
    expect_text_refusal("OFF\n3 2 0\n" POINTS "3 0 1 2\n", RST_ERR_FORMAT, "truncated");
    expect_text_refusal("OFF\n3 1 0\n" POINTS "3 0 1 x\n", RST_ERR_FORMAT, "line 6");
    expect_text_refusal("OFF\n3 1 0\n" POINTS "3 0 1 3\n", RST_ERR_FORMAT, "point 3 of 3");
    expect_text_refusal("OFF\n2000000000 1 0\n", RST_ERR_FORMAT, "truncated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(a_concave_face_of_many_corners_keeps_its_colour),
        FORMAT_TEST(headers_are_read_as_people_write_them),
        FORMAT_TEST(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
