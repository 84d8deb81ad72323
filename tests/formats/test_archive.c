#include "formats/checks.h"

#include <libdeflate.h>

#define OBJ "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
#define MTL(texture) ("newmtl m\nmap_Kd " texture "\n")
#define OFF "OFF 3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"

static void write_textures(void)
{
    write_pixels("1.png", (uint8_t[]){1, 0, 0, 255}, 1);
    write_pixels("2.png", (uint8_t[]){2, 0, 0, 255}, 1);
}

/* The number of the texture that the model got, or 0. */
static int texture_of(const char *path)
{
    const rst_model_image *image =
        first_part(load(path, NULL))->material->maps[RST_MAP_BASE_COLOR].image;
    return image ? decode(image)[0] : 0;
}

TEST(a_download_gives_its_model_with_its_textures)
{
    write_textures();
    write_zip("a.zip", (const char *[]){"__MACOSX/chair/._chair.glb", "Mac OS X", "README.txt",
                                        "Hello", "chair/chair.off", OFF, "chair\\Chair.OBJ", OBJ,
                                        "chair/m.mtl", MTL("C:\\work\\Wood\\T.png"), "metal/t.png",
                                        "@1.png", "maps/wood/t.png", "@2.png", NULL});
    CHECK(texture_of("a.zip") == 2, "the one whose path ends most alike");
    const rst_model *model = load("a.zip", NULL);
    CHECK(strcmp(model->format, "OBJ") == 0 && !model->warning_count, "%s", model->format);
    CHECK(rst_model_format_of_file(ctx, "a.zip"), "a walk must take it");
}

TEST(an_archive_may_lie_in_another_that_has_the_textures)
{
    write_textures();
    write_zip("inner.zip", (const char *[]){"a.obj", OBJ, "m.mtl", MTL("t.png"), NULL});
    write_zip("a.zip",
              (const char *[]){"source/a.zip", "@inner.zip", "textures/t.png", "@1.png", NULL});
    CHECK(texture_of("a.zip") == 1, "texture");
    write_zip("b.zip", (const char *[]){"a.zip", "@a.zip", NULL});
    expect_refusal("b.zip", NULL, RST_ERR_UNSUPPORTED, "holds no model");
    write_zip("c.zip", (const char *[]){"a.obj", "@inner.zip", NULL}); /* under a model's name */
    write_zip("d.zip", (const char *[]){"c.zip", "@c.zip", NULL});
    expect_refusal("d.zip", NULL, RST_ERR_FORMAT, "three deep");
}

TEST(a_3mf_is_told_from_an_archive_that_holds_one)
{
    copy_sample(AWKWARD "clean.3mf", "renamed.zip");
    write_zip("a.zip", (const char *[]){"files/clean.3mf", "@renamed.zip", NULL});
    assert_string_equal(load("renamed.zip", NULL)->format, "3MF");
    assert_string_equal(load("a.zip", NULL)->format, "3MF");
}

TEST(a_model_in_an_archive_reads_nothing_from_the_disk)
{
    write_textures();
    write_zip("a.zip", (const char *[]){"a.obj", OBJ, "m.mtl", MTL("../1.png"), NULL});
    CHECK(texture_of("a.zip") == 0, "texture");
}

TEST(several_models_or_none_are_reported)
{
    write_zip("a.zip", (const char *[]){"a.off", OFF, "b.off", (OFF "\n\n"), "c.off", OFF, NULL});
    expect_warning(load("a.zip", NULL), "3 models; this is the largest, \"b.off\"");
    write_zip("b.zip", (const char *[]){"README.txt", "Hello", NULL});
    expect_refusal("b.zip", NULL, RST_ERR_UNSUPPORTED, "holds no model");
    CHECK(!rst_model_format_of_file(ctx, "b.zip"), "a walk must pass over it");
    write_zip("c.zip", (const char *[]){"a.blend", "BLENDER-v300", NULL});
    expect_refusal("c.zip", NULL, RST_ERR_UNSUPPORTED, "a.blend: the Blender format");
    expect_refusal("a.zip", &(rst_load_desc){.limits.unpacked_bytes = 10}, RST_ERR_LIMIT,
                   "unpacked bytes");
}

static void write_gzip(const char *path, const void *data, size_t size, size_t cut)
{
    char packed[512];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
    write_file(path, packed,
               libdeflate_gzip_compress(compressor, data, size, packed, sizeof packed) - cut);
    libdeflate_free_compressor(compressor);
}

TEST(a_model_in_gzip_stays_in_its_folder)
{
    write_textures();
    write_text("m.mtl", MTL("2.png"));
    write_gzip("a.obj.gz", OBJ, strlen(OBJ), 0);
    CHECK(texture_of("a.obj.gz") == 2, "texture");
    write_gzip("cut.gz", OBJ, strlen(OBJ), 10);
    expect_refusal("cut.gz", NULL, RST_ERR_FORMAT, "truncated");
    const rst_bytes once = read_file("a.obj.gz");
    write_gzip("twice.gz", once.data, once.size, 0);
    expect_refusal("twice.gz", NULL, RST_ERR_FORMAT, "gzip within gzip");
    uint8_t joined[1024];
    CHECK(2 * once.size <= sizeof joined, "room");
    memcpy(mempcpy(joined, once.data, once.size), once.data, once.size);
    write_file("joined.gz", joined, 2 * once.size);
    expect_refusal("joined.gz", NULL, RST_ERR_FORMAT, "several members");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(a_download_gives_its_model_with_its_textures),
        FORMAT_TEST(an_archive_may_lie_in_another_that_has_the_textures),
        FORMAT_TEST(a_3mf_is_told_from_an_archive_that_holds_one),
        FORMAT_TEST(a_model_in_an_archive_reads_nothing_from_the_disk),
        FORMAT_TEST(several_models_or_none_are_reported),
        FORMAT_TEST(a_model_in_gzip_stays_in_its_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
