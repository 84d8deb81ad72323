/* What a model may reach, and what a write may replace. */
#include "formats/models.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const rst_model *model_with_texture(const char *reference, const char *root)
{
    char text[4096];
    snprintf(text, sizeof text, "newmtl m\nmap_Kd %s\n", reference);
    write_text("in/m.mtl", text);
    write_text("in/m.obj", "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    return load("in/m.obj", &(rst_load_desc){.root = root});
}

TEST(no_reference_leads_out_of_the_folder)
{
    CHECK(!mkdir("in", 0777) && !mkdir("inside", 0777) && !mkdir("in/Textures", 0777), "folders");
    write_pixels("inside/secret.png", (uint8_t[]){1, 2, 3, 4}, 1);
    write_pixels("in/Textures/own.png", (uint8_t[]){1, 2, 3, 4}, 1);
    CHECK(!symlink("../inside/secret.png", "in/link.png") && !symlink("../inside", "in/door") &&
              !symlink("Textures/own.png", "in/alias.png") && !mkfifo("in/pipe.png", 0666),
          "links");
    char here[1024];
    char absolute[1100];
    CHECK(getcwd(here, sizeof here), "folder");
    snprintf(absolute, sizeof absolute, "file://%s/inside/secret.png", here);
    const char *const escapes[] = {"../inside/secret.png",
                                   "..\\inside\\secret.png",
                                   "%2e%2e%2finside/secret.png",
                                   "Textures/../../inside/secret.png",
                                   "link.png",
                                   "door/secret.png",
                                   absolute,
                                   absolute + strlen("file://")};
    for (size_t i = 0; i < COUNT(escapes); i++) {
        const rst_model *model = model_with_texture(escapes[i], NULL);
        CHECK(!model->image_count, "%s", escapes[i]);
        expect_warning(model, "outside the model's folder");
        CHECK(model_with_texture(escapes[i], ".")->image_count == 1, "%s, once allowed",
              escapes[i]);
    }
    expect_warning(model_with_texture("../absent.png", NULL), "outside the model's folder");
    expect_warning(model_with_texture("pipe.png", NULL), "not a regular file");
    expect_warning(model_with_texture("https://example.invalid/a.png", NULL), "URL");

    const char *const nearby[] = {"alias.png", "../in/textures/OWN.png",
                                  "D:\\work\\textures\\own.png", "/home/a/own.png"};
    for (size_t i = 0; i < COUNT(nearby); i++) {
        CHECK(model_with_texture(nearby[i], NULL)->image_count == 1, "%s", nearby[i]);
    }
    expect_refusal("in", NULL, RST_ERR_IO, "folder");
    expect_refusal("absent.glb", NULL, RST_ERR_IO, "cannot open");
}

TEST(a_model_from_a_pipe_has_no_folder)
{
    write_text("m.mtl", "newmtl m\n");
    const char text[] = "mtllib m.mtl\nv 0 0 0\n";
    int ends[2];
    int saved = dup(STDIN_FILENO);
    CHECK(!pipe(ends) && write(ends[1], text, sizeof text - 1) > 0 && !close(ends[1]) &&
              dup2(ends[0], STDIN_FILENO) >= 0,
          "pipe");
    rst_model *model = NULL;
    CHECK_OK(ctx, rst_model_load_stdin(ctx, NULL, &model));
    expect_warning(model, "has no folder");
    rst_model_destroy(model);
    dup2(saved, STDIN_FILENO);
    close(saved);
}

static int count_entries(void)
{
    int count = 0;
    DIR *folder = opendir(".");
    CHECK(folder, "folder");
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count - 2;
}

TEST(a_failed_write_leaves_the_old_file_and_nothing_else)
{
    write_text("out", "old");
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    rst_result result = rst_file_write(ctx, "out", "more than four", 14);
    setrlimit(RLIMIT_FSIZE, &before);
    CHECK(result == RST_ERR_IO && strstr(rst_error_message(ctx), "out: cannot write"), "%s",
          rst_error_message(ctx));
    assert_string_equal((char *)read_file("out").data, "old");
    CHECK(rst_file_write(ctx, "absent/out", "", 0) == RST_ERR_IO && count_entries() == 1,
          "leftovers");
}

TEST(a_write_keeps_links_pipes_and_permissions)
{
    struct stat status;
    CHECK(!symlink("real", "link") && !mkfifo("pipe", 0666), "set-up");
    CHECK_OK(ctx, rst_file_write(ctx, "link", "one", 3));
    chmod("real", 0600);
    CHECK_OK(ctx, rst_file_write(ctx, "link", "two", 3));
    assert_string_equal((char *)read_file("real").data, "two");
    CHECK(!stat("real", &status) && (status.st_mode & 0777) == 0600, "permissions");

    int end = open("pipe", O_RDONLY | O_NONBLOCK);
    char got[8] = "";
    CHECK_OK(ctx, rst_file_write(ctx, "pipe", "three", 5));
    CHECK(read(end, got, sizeof got) == 5 && !lstat("pipe", &status) && S_ISFIFO(status.st_mode),
          "pipe");
    close(end);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(no_reference_leads_out_of_the_folder),
        FORMAT_TEST(a_model_from_a_pipe_has_no_folder),
        FORMAT_TEST(a_failed_write_leaves_the_old_file_and_nothing_else),
        FORMAT_TEST(a_write_keeps_links_pipes_and_permissions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
