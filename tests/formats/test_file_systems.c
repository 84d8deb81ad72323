/* A caller's own file system, and the table of formats. */
#include "formats/models.h"

static const char *const pack[][2] = {
    {"chair/a.obj", "mtllib ../secret.mtl\nmtllib C:\\work\\WOOD.mtl\nusemtl wood\nv 0 0 0\nv 1 0 "
                    "0\nv 0 1 0\nf 1 2 3\n"},
    {"chair/wood.mtl", "newmtl wood\nKd 1 0 0\n"},
    {"secret.mtl", "newmtl wood\nKd 0 0 1\n"},
};
static int open_files;
static bool saw_secret;

static bool read_packed(void *handle, uint64_t offset, size_t size, void *into)
{
    memcpy(into, (const char *)handle + offset, size);
    return true;
}

static void close_packed(void *handle)
{
    (void)handle;
    open_files--;
}

static rst_result open_packed(void *user, const char *path, rst_file *out)
{
    CHECK(user == pack && *path != '/' && !strstr(path, ".."), "%s", path);
    saw_secret |= strcmp(path, "secret.mtl") == 0;
    for (size_t i = 0; i < COUNT(pack); i++) {
        if (strcmp(path, pack[i][0]) == 0) {
            open_files++;
            *out = (rst_file){strlen(pack[i][1]), i ? pack[i][1] : NULL, read_packed, close_packed,
                              (void *)pack[i][1]};
            return RST_OK;
        }
    }
    return RST_ERR_IO;
}

static bool list_packed(void *user, const char *folder, bool (*add)(void *, const char *),
                        void *names)
{
    (void)user;
    return strcmp(folder, "chair") != 0 || (add(names, "a.obj") && add(names, "wood.mtl"));
}

TEST(a_model_and_its_files_come_from_the_caller_under_the_same_rules)
{
    const rst_file_system files = {open_packed, list_packed, .user = (void *)pack};
    const rst_model *model = load("./chair/a.obj", &(rst_load_desc){.files = &files});
    expect_color(color_at(model->meshes, 0.1f, 0.1f), 0xff0000, "found nearby, in another case");
    expect_warning(model, "outside the model's folder");
    CHECK(!saw_secret && !open_files, "what was opened");
    model = load("chair/a.obj", &(rst_load_desc){.root = ".", .files = &files});
    expect_color(color_at(model->meshes, 0.1f, 0.1f), 0x0000ff, "allowed by the root");
    write_text("disk.obj", pack[0][1]);
    expect_refusal("disk.obj", &(rst_load_desc){.files = &files}, RST_ERR_IO, "does not exist");
    expect_refusal("chair/a.obj", &(rst_load_desc){.limits.file_bytes = 9, .files = &files},
                   RST_ERR_LIMIT, "9 bytes");
    CHECK(!open_files, "%d files stay open", open_files);
}

TEST(the_table_knows_each_extension_once)
{
    const rst_model_format *format = NULL;
    for (size_t i = 0; (format = rst_model_format_at(i)); i++) {
        for (const char *at = format->extensions; *at; at += strcspn(at, " "), at += *at == ' ') {
            char path[64];
            snprintf(path, sizeof path, "a.b/c.%.*s", (int)strcspn(at, " "), at);
            CHECK(rst_model_format_of(path) == format &&
                      rst_is_model_path(path) == format->readable,
                  "%s", path);
        }
    }
    CHECK(rst_is_model_path("A.GLB") && !rst_model_format_of("a.gl") && !rst_model_format_of("obj"),
          "names");
    write_text("robot.xml", "<mujoco model='arm'/>");
    write_text("pom.xml", "<project/>");
    assert_string_equal(rst_model_format_of_file(ctx, "robot.xml")->name, "MJCF");
    CHECK(!rst_model_format_of_file(ctx, "pom.xml") && !rst_model_format_of_file(ctx, "absent.xml"),
          "other XML");
}

TEST(a_refusal_names_what_the_file_is)
{
    expect_text_refusal("<?xml version='1.0'?>\n<!-- <html> -->\n<robot name='html'/>",
                        RST_ERR_UNSUPPORTED, "URDF");
    expect_text_refusal("<svg xmlns='xhtml'/>", RST_ERR_UNSUPPORTED, "<svg>");
    CHECK(!strstr(rst_error_message(ctx), "download"), "%s", rst_error_message(ctx));
    expect_text_refusal("<?xml version='1.0'?><Error><Code>AccessDenied", RST_ERR_UNSUPPORTED,
                        "download");
}

TEST(utf8_is_valid_up_to_its_first_fault)
{
    static const char *const faults[] = {"\x80", "\xc0\x80", "\xe2\x82", "\xed\xa0\x80",
                                         "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT(faults); i++) {
        char text[32];
        snprintf(text, sizeof text, "a\xc3\xa9\xf0\x9f\x98\x80%s", faults[i]);
        CHECK(rst_utf8_valid_bytes(text, strlen(text)) == 7, "fault %zu", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(a_model_and_its_files_come_from_the_caller_under_the_same_rules),
        FORMAT_TEST(the_table_knows_each_extension_once),
        FORMAT_TEST(a_refusal_names_what_the_file_is),
        FORMAT_TEST(utf8_is_valid_up_to_its_first_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
