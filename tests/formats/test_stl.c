#include "formats/models.h"

#define FACET(a, b, c)                                                                            \
    "facet normal 0 0 0\nouter loop\nvertex " a "\nvertex " b "\nvertex " c "\nendloop\nendfacet" \
    "\n"
#define UNIT FACET("0 0 0", "2 0 0", "0 1 0")

TEST(text_is_read_however_it_is_spelled)
{
    static const char *const spellings[] = {
        "solid\n" UNIT "endsolid",
        "\xef\xbb\xbf \n solid my vertex box\n" UNIT "endsolid my vertex box\n",
        "solid a\nendsolid a\nsolid b\n" UNIT "endsolid b\n",
        "solid\n" UNIT,
        "solid vertex\nendsolid vertex\nsolid top 2 vertex 1\n" UNIT "endsolid top vertex 1\n",
        "solid\n" UNIT FACET("-9 0 0", "-9 0 0", "-9 0 0") "endsolid",
        "SOLID X\rFACET NORMAL NAN NAN NAN\rOUTER LOOP\rVERTEX 0 0 0\rVERTEX\t2,0E+000 0 0\r"
        "VERTEX 0 1 0\rENDLOOP\rENDFACET\rENDSOLID",
        "solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 2 0 0 vertex 0 1 0 endloop "
        "endfacet endsolid a",
    };
    for (size_t i = 0; i < COUNT(spellings); i++) {
        shape s = shape_of(load_text(spellings[i]), NULL);
        CHECK(s.primitives == 1 && s.area == 1, "%s", spellings[i]);
    }
    char padded[9000] = "solid\n" UNIT "endsolid";
    CHECK(shape_of(load_bytes(padded, sizeof padded), NULL).area == 1, "zeros at the end");
    shape far = shape_of(
        load_text("solid\n" FACET("7000000.1 0 0", "7000000.3 0 0", "7000000.1 1 0") "endsolid"),
        NULL);
    CHECK(near(far.area, 0.1), "%g", far.area);
}

TEST(damaged_text_is_refused)
{
    expect_text_refusal("solid\n" UNIT "facet normal 0 0 1\nouter loop\nvertex 0 0 0\n",
                        RST_ERR_FORMAT, "truncated");
    expect_text_refusal("solid\n" UNIT "facet normal 0 0", RST_ERR_FORMAT, "truncated");
    expect_text_refusal("solid\n" FACET("0 0 0", "1 a 0", "0 1 0"), RST_ERR_FORMAT, "line 5");
    expect_text_refusal("solid\n" FACET("0 0 0", "1 0 0", "1 1 0\nvertex 0 1 0"), RST_ERR_FORMAT,
                        "line 7: the facet");
    expect_text_refusal("solid a\nendsolid a\n", RST_ERR_FORMAT, "no geometry");
}

TEST(binary_is_read_whatever_its_header_count_and_padding)
{
    rst_bytes clean = read_file(AWKWARD "clean.stl");
    shape block = shape_of(load_bytes(clean.data, clean.size), NULL);
    static const char *const headers[] = {
        "solid a\nfacet normal", "ply\n", "{", "# v 1 2 3", "<html>", "OFF\n", "\xff\xfe"};
    static const uint32_t counts[] = {20, 0, UINT32_MAX, 20u << 24, 7};
    static const size_t paddings[] = {0, 2, 50, 512};
    uint8_t file[2048];
    for (size_t i = 0; i < COUNT(headers) + COUNT(counts) * COUNT(paddings); i++) {
        size_t k = i < COUNT(headers) ? 0 : i - COUNT(headers);
        uint32_t count = counts[k / COUNT(paddings)];
        size_t padding = count == 20 || count == 0 ? paddings[k % COUNT(paddings)] : 0;
        memset(file, 0, sizeof file);
        memcpy(file + 80, clean.data + 80, clean.size - 80);
        memcpy(file + 80, &count, 4);
        snprintf((char *)file, 80, "%s", headers[i < COUNT(headers) ? i : 0]);
        expect_same_shape(block, shape_of(load_bytes(file, clean.size + padding), NULL), 0,
                          "binary");
    }
}

TEST(colors_are_read_in_both_conventions)
{
    static const struct {
        const char *header;
        uint16_t first, others;
        bool colored; /* the first triangle is red, and the others are blue */
    } cases[] = {
        {"", 0xfc00, 0x801f, true},
        {"COLOR=\1\1\xff\xff", 0x001f, 0x8000, true},
        {"COLOR=\x7f\x7f\x7f\x7f", 0x801f, 0xfc00, true},
        {"COLOR=\x7f\x7f\x7f\x7f", 0, 0, false},
        {"", 0xffff, 0xffff, false},
        {"", 0x1234, 0xabcd, false},
    };
    rst_bytes clean = read_file(AWKWARD "clean.stl");
    for (size_t i = 0; i < COUNT(cases); i++) {
        uint8_t file[84 + 20 * 50] = {0};
        memcpy(file + 80, clean.data + 80, sizeof file - 80);
        snprintf((char *)file, 80, "%s", cases[i].header);
        for (size_t k = 0; k < 20; k++) {
            memcpy(file + 84 + 50 * k + 48, k ? &cases[i].others : &cases[i].first, 2);
        }
        const rst_vec4 *c = first_part(load_bytes(file, sizeof file))->colors;
        CHECK(cases[i].colored
                  ? c && near(c[2].x, 1) && c[2].z == 0 && c[3].x < 0.001f && near(c[3].z, 1)
                  : !c,
              "case %zu", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(text_is_read_however_it_is_spelled),
        FORMAT_TEST(colors_are_read_in_both_conventions),
        FORMAT_TEST(damaged_text_is_refused),
        FORMAT_TEST(binary_is_read_whatever_its_header_count_and_padding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
