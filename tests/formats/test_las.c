#include "formats/checks.h"

enum {
    HEADER = 375,
    POINTS = 9000, /* several chunks */
    RECORD = 70,   /* longer than any format's, as with extra bytes */
};

static uint8_t file[HEADER + POINTS * RECORD];

/* Point i lies at (i, 2 i, 3) mm from a place on a map, and every third is withheld. */
static void make_file(uint8_t format, uint16_t red)
{
    static const uint8_t colors[] = {0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30};
    memset(file, 0, sizeof file);
    memcpy(file, (char[]){'L', 'A', 'S', 'F'}, 4);
    memcpy(file + 24, (uint8_t[]){1, format < 6 ? 2 : 4}, 2);
    memcpy(file + 94, (uint16_t[]){HEADER, HEADER, 0}, 6);
    memcpy(file + 104, (uint8_t[]){format, RECORD}, 2);
    memcpy(file + (format < 6 ? 107 : 247), &(uint32_t){POINTS}, 4);
    memcpy(file + 131, (double[]){0.001, 0.001, 0.001, 500000, 4000000, 100}, 48);
    for (int32_t i = 0; i < POINTS; i++) {
        uint8_t *record = file + HEADER + (size_t)i * RECORD;
        memcpy(record, (int32_t[]){i, 2 * i, 3}, 12);
        record[15] = i % 3 != 2 ? 0 : format < 6 ? 0x80 : 0x04;
        if (format < COUNT(colors) && colors[format]) {
            memcpy(record + colors[format], &red, 2);
        }
    }
}

TEST(every_point_format_keeps_millimetres_on_a_map)
{
    for (uint8_t format = 0; format <= 10; format++) {
        make_file(format, 32768);
        const rst_model *model = load_bytes(file, sizeof file);
        const rst_model_part *part = first_part(model);
        CHECK(part->vertex_count == POINTS / 3 * 2 && model->up == RST_MODEL_Z_UP, "format %d",
              format);
        for (size_t i = 0; i < part->vertex_count; i++) {
            const size_t point = i / 2 * 3 + i % 2;
            CHECK(fabs(part->positions[i].y + model->meshes->origin[1] - 4000000 -
                       0.002 * (double)point) < 1e-5,
                  "format %d, point %zu", format, point);
        }
        CHECK(!part->colors == !(0x5ac >> format & 1), "the colours of format %d", format);
        if (part->colors) {
            expect_rgba(part->colors[part->vertex_count - 1], LINEAR_HALF, 0, 0, 1);
        }
    }
}

TEST(colours_may_be_bytes_or_absent)
{
    make_file(2, 255);
    expect_rgba(first_part(load_bytes(file, sizeof file))->colors[0], 1, 0, 0, 1);
    make_file(2, 0);
    CHECK(!first_part(load_bytes(file, sizeof file))->colors, "black is no colour");
}

TEST(faults_are_named)
{
    make_file(3, 0);
    write_file("cut.las", file, sizeof file - 1);
    expect_refusal("cut.las", NULL, RST_ERR_FORMAT, "8999 of 9000 points");
    make_file(0x83, 0);
    write_file("packed.laz", file, 1000);
    expect_refusal("packed.laz", NULL, RST_ERR_UNSUPPORTED, "LAZ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(every_point_format_keeps_millimetres_on_a_map),
        FORMAT_TEST(colours_may_be_bytes_or_absent),
        FORMAT_TEST(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
