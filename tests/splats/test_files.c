/* The expected values follow from the formats' descriptions. */
#include "formats/checks.h"

static void expect_vector(rst_vec3 got, double x, double y, double z)
{
    expect_rgba((rst_vec4){got.x, got.y, got.z}, x, y, z, 0);
}

#define PROPERTY(name) "property float " #name "\n"
#define PLACE   \
    PROPERTY(x) \
    PROPERTY(y) PROPERTY(z) PROPERTY(nx) PROPERTY(f_dc_0) PROPERTY(f_dc_1) PROPERTY(f_dc_2)
#define SHAPE         \
    PROPERTY(opacity) \
    PROPERTY(rot_0)   \
    PROPERTY(rot_1) PROPERTY(rot_2) PROPERTY(rot_3) PROPERTY(scale_0) PROPERTY(scale_1)
#define REST(a, b, c) PROPERTY(f_rest_##a) PROPERTY(f_rest_##b) PROPERTY(f_rest_##c)
#define HEADER "ply\nformat ascii 1.0\nelement vertex 2\n"

TEST(plain_ply_has_logarithms_logits_and_channels_apart)
{
    const rst_model *model =
        load_text(HEADER PLACE REST(0, 1, 2) REST(3, 4, 5) REST(6, 7, 8) SHAPE PROPERTY(
            scale_2) "end_header\nnan 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 0 0 0 0 0\n"
                     "1 2 3 0 1 0 -1  1 2 3 4 5 6 7 8 9  1.0986123  .1 .2 .3 .4  0 1 -1\n");
    const rst_model_part *part = first_part(model);
    CHECK(part->vertex_count == 1 && part->splats && part->splats->degree == 1, "one splat");
    CHECK(model->up == RST_MODEL_Y_DOWN, "up");
    expect_warning(model, "not finite");
    EXPECT_BOX(model, 1, 2, 3, 1, 2, 3);
    expect_vector(part->splats->scales[0], 1, M_E, 1 / M_E);
    expect_rgba(part->splats->rotations[0], 0.2, 0.3, 0.4, 0.1);
    expect_rgba(part->splats->colors[0], 0.7821, 0.5, 0.2179, 0.75);
    expect_vector(part->splats->harmonics[1], 2, 5, 8);
}

TEST(two_scales_make_a_flat_splat_and_stray_harmonics_are_refused)
{
#define TWO "end_header\n0 0 0 0 0 0 0 0 1 0 0 0 0 1 0 0 0\n1 0 0 0 0 0 0 0 1 0 0 0 0 1 0 0 0\n"
    expect_vector(first_part(load_text(HEADER PLACE SHAPE TWO))->splats->scales[1], 1, M_E, 0);
    expect_text_refusal(HEADER PLACE SHAPE REST(0, 1, 2) TWO, RST_ERR_FORMAT, "3 f_rest");
}

TEST(packed_ply_holds_fractions_of_its_chunks_ranges)
{
    const rst_model_part *part = first_part(load(FUZZ_CORPUS "splats/seed-packed", NULL));
    const rst_model_splats *splats = part->splats;
    expect_vector(part->positions[0], 0, 0, 0);
    expect_vector(part->positions[1], 1, 1, 1);
    expect_vector(splats->scales[1], exp(-3 + 2 * 1024.0 / 2047), exp(-3), exp(-3));
    expect_rgba(splats->rotations[0], 0.0007, 0.0007, 0.0007, 1);
    expect_rgba(splats->rotations[1], 1, 0.0007, 0.0007, 0.0007);
    expect_rgba(splats->colors[0], 1, 128 / 255.0, 64 / 255.0, 1);
    expect_vector(splats->harmonics[3], 129 * 8 / 255.0 - 4, 132 * 8 / 255.0 - 4,
                  135 * 8 / 255.0 - 4);
}

TEST(every_version_of_spz_gives_the_same_splats)
{
    static const char *const paths[] = {FUZZ_CORPUS "gzip/seed-spz", FUZZ_CORPUS "spz/seed-3",
                                        FUZZ_CORPUS "spz/seed-4"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        const rst_model *model = load(paths[i], NULL);
        const rst_model_splats *splats = first_part(model)->splats;
        assert_string_equal(model->format, "SPZ");
        expect_vector(first_part(model)->positions[1], 1, -0.5, 100 / 4096.0);
        expect_vector(splats->scales[1], exp(-1.25), exp(-0.625), exp(-1.875));
        expect_rgba(splats->colors[1], 0.5184, 0.5922, 0.6659, 128 / 255.0);
        if (i == 0) {
            expect_rgba(splats->rotations[1], 0.0039, 0.0980, -0.2157, 0.9715);
        } else { /* 0x40321876: y is the largest, and the others are 3, 134 and 118 511ths */
            expect_rgba(splats->rotations[1], 0.0042, 0.9690, 0.1854, 0.1633);
            expect_vector(splats->harmonics[3], -10 / 128.0, -8 / 128.0, -6 / 128.0);
        }
        CHECK(splats->antialiased == (i == 1), "flag");
        /* The last says that its axes are right, down and forward. */
        const shape s = shape_of(model, NULL);
        CHECK(near(i == 2 ? s.high[1] : -s.low[1], 0.5) &&
                  near(i == 2 ? -s.low[2] : s.high[2], 100 / 4096.0),
              "%s", paths[i]);
    }
}

TEST(a_cut_file_is_refused_and_limits_hold)
{
    static const char *const paths[] = {FUZZ_CORPUS "spz/seed-3", FUZZ_CORPUS "spz/seed-4",
                                        FUZZ_CORPUS "splats/seed-binary",
                                        FUZZ_CORPUS "splats/seed-packed"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        const rst_bytes file = read_file(paths[i]);
        write_file("cut", file.data, file.size - 1);
        expect_refusal("cut", NULL, RST_ERR_FORMAT, "truncated");
        expect_refusal(paths[i], &(rst_load_desc){.limits.triangles = 1}, RST_ERR_LIMIT,
                       "triangles");
    }
}

TEST(an_unknown_version_of_spz_is_refused)
{
    const rst_bytes file = read_file(FUZZ_CORPUS "spz/seed-3");
    file.data[4] = 5;
    write_file("new.spz", file.data, file.size);
    expect_refusal("new.spz", NULL, RST_ERR_UNSUPPORTED, "version 5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(plain_ply_has_logarithms_logits_and_channels_apart),
        FORMAT_TEST(two_scales_make_a_flat_splat_and_stray_harmonics_are_refused),
        FORMAT_TEST(packed_ply_holds_fractions_of_its_chunks_ranges),
        FORMAT_TEST(every_version_of_spz_gives_the_same_splats),
        FORMAT_TEST(a_cut_file_is_refused_and_limits_hold),
        FORMAT_TEST(an_unknown_version_of_spz_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
