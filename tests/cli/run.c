#include "cli/run.h"

#include <dirent.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_ARGUMENTS = 24
};

static char scratch[] = "rastrum-test-XXXXXX";
char picture_path[64];
static rst_context *ctx;
static outcome outcomes[4];

const char *scratch_path(const char *name)
{
    static char path[512];
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    return path;
}

int start_runs(void **state)
{
    (void)state;
    ctx = test_context((test_path){.threads = 1});
    bool made = mkdtemp(scratch) != NULL;
    snprintf(picture_path, sizeof picture_path, "%s/out.png", scratch);
    return !made;
}

int end_runs(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(outcomes); i++) {
        rst_free(ctx, outcomes[i].picture.pixels);
    }
    rst_context_destroy(ctx);
    DIR *folder = opendir(scratch);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        unlink(scratch_path(entry->d_name));
    }
    return !folder || closedir(folder) || rmdir(scratch);
}

static void read_text(const char *name, char *text, size_t size)
{
    FILE *file = fopen(scratch_path(name), "rb");
    CHECK(file, "%s", name);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

static int spawn(char *const *arguments)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int flags = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch_path("stdout"), flags, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch_path("stderr"), flags, 0600);
    pid_t child = 0;
    int status = 0;
    CHECK(posix_spawn(&child, RASTRUM_COMMAND, &actions, NULL, arguments, environ) == 0 &&
              waitpid(child, &status, 0) == child && WIFEXITED(status),
          "the command did not end by itself: status %d", status);
    posix_spawn_file_actions_destroy(&actions);
    return WEXITSTATUS(status);
}

const outcome *run_rastrum(const char *const *arguments)
{
    static size_t runs;
    outcome *result = &outcomes[runs++ % COUNT(outcomes)];
    rst_free(ctx, result->picture.pixels);
    result->picture = (rst_image){0};
    char *line[MAX_ARGUMENTS + 2] = {"rastrum"};
    for (size_t i = 0; i < MAX_ARGUMENTS && arguments[i]; i++) {
        line[i + 1] = (char *)arguments[i];
    }
    unlink(picture_path);
    result->status = spawn(line);
    read_text("stdout", result->out, sizeof result->out);
    read_text("stderr", result->err, sizeof result->err);
    if (access(picture_path, F_OK) == 0) {
        CHECK_OK(ctx, rst_image_load(ctx, picture_path, &result->picture));
    }
    return result;
}

const outcome *render_file(const char *folder, const char *file, const char *options)
{
    char path[1024], words[512];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    snprintf(words, sizeof words, "%s", options ? options : "");
    const char *arguments[MAX_ARGUMENTS + 1] = {"render", path, "-o", picture_path};
    size_t count = 4;
    for (char *word = strtok(words, " "); word && count < MAX_ARGUMENTS; word = strtok(NULL, " ")) {
        arguments[count++] = word;
    }
    return run_rastrum(arguments);
}

void check_failed(const outcome *result, const char *text, const char *other_text)
{
    const char *end = strchr(result->err, '\n');
    CHECK(result->status == 1 && !result->picture.pixels && !result->out[0] && end && !end[1] &&
              strstr(result->err, text) && strstr(result->err, other_text),
          "status %d; wanted '%s' and '%s' in: %s", result->status, text, other_text, result->err);
}

double share_that_differs(const outcome *a, const outcome *b, int tolerance)
{
    CHECK(a->status == 0 && b->status == 0 && a->picture.pixels && b->picture.pixels &&
              a->picture.width == b->picture.width && a->picture.height == b->picture.height,
          "%s%s", a->err, b->err);
    const size_t count = (size_t)a->picture.width * a->picture.height;
    size_t different = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *p = a->picture.pixels + 4 * i, *q = b->picture.pixels + 4 * i;
        bool differs = abs(p[3] - q[3]) > tolerance;
        for (int c = 0; c < 3; c++) {
            differs |= abs(p[c] * p[3] - q[c] * q[3]) > 255 * tolerance;
        }
        different += differs;
    }
    return (double)different / (double)count;
}

double share_covered(const outcome *result)
{
    CHECK(result->status == 0 && result->picture.pixels, "status %d: %s", result->status,
          result->err);
    const size_t count = (size_t)result->picture.width * result->picture.height;
    size_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        covered += result->picture.pixels[4 * i + 3] > 127;
    }
    return (double)covered / (double)count;
}
