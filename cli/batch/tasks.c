#include "batch/tasks.h"

#include "batch/walk.h"
#include "hash.h"
#include "paths.h"
#include "text_file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct search {
    rst_context *ctx;
    const settings *given;
    task_list *list;
    char here[PATH_MAX];
    const char *folder, *folder_name; /* that is being walked */
} search;

uint64_t key_of(const char *name)
{
    return hash_text(HASH_START, name);
}

bool is_in_shard(const settings *given, uint64_t key)
{
    return !given->shards || key % (uint64_t)given->shards == (uint64_t)given->shard;
}

/* A task's three texts share one allocation. */
static bool add_task(const search *s, const char *path, const char *name, const char *fault)
{
    task_list *list = s->list;
    const uint64_t key = key_of(name);
    list->found++;
    if (!is_in_shard(s->given, key)) {
        return true;
    }
    if (list->count == list->capacity) {
        task *larger = reallocarray(list->tasks, 2 * list->capacity + 64, sizeof *larger);
        if (!larger) {
            return false;
        }
        list->tasks = larger;
        list->capacity = 2 * list->capacity + 64;
    }
    char *texts = malloc(strlen(path) + strlen(name) + strlen(fault) + 3);
    if (texts) {
        char *own_name = stpcpy(texts, path) + 1, *own_fault = stpcpy(own_name, name) + 1;
        stpcpy(own_fault, fault);
        const uint32_t seed = (uint32_t)hash_number(key, s->given->options.seed);
        list->tasks[list->count++] =
            (task){texts, own_name, *fault ? own_fault : NULL, choose_variation(s->given, seed)};
    }
    return texts != NULL;
}

static bool add_found(const search *s, const char *path, const char *fault)
{
    const char *rest = path_under(s->folder, path);
    char *name = join_path(s->folder_name, rest ? rest : "");
    const bool added = name && add_task(s, path, name, fault);
    free(name);
    return added;
}

static bool found_file(void *user, const char *path)
{
    const search *s = user;
    const rst_model_format *format = rst_model_format_of_file(s->ctx, path);
    struct stat status;
    /* A format that cannot be read is reported, and so is a broken link; a pipe would only wait. */
    return !format || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) ||
           add_found(s, path, "");
}

static bool found_unreadable(void *user, const char *path)
{
    return add_found(user, path, strerror(errno));
}

/* Drops empty and "." steps. False if there is a "..", which only the file system can resolve. */
static bool tidy(const char *path, char name[PATH_MAX])
{
    char *end = name;
    bool plain = true;
    for (const char *step = path; *step; step += *step == '/') {
        const size_t length = strcspn(step, "/");
        const bool dots = length <= 2 && strspn(step, ".") == length;
        plain &= !dots || length < 2;
        if (!dots) {
            end = mempcpy(end == name ? end : stpcpy(end, "/"), step, length);
        }
        step += length;
    }
    *end = '\0';
    return plain;
}

/* The path from the current folder if it lies under it, else from the top of the file system. */
static void name_for(const search *s, const char *path, char name[PATH_MAX])
{
    char folder[PATH_MAX], real[PATH_MAX];
    const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
    last += strcmp(last, "..") == 0 ? 2 : 0;
    snprintf(folder, sizeof folder, "%.*s", (int)(last - path), path);
    if (!tidy(path, name) && realpath(folder, real) && strlen(real) + strlen(last) + 1 < PATH_MAX) {
        stpcpy(stpcpy(real + strlen(real), "/"), last);
        path = real;
    }
    const char *rest = path_under(s->here, path);
    tidy(rest ? rest : path, name);
}

static bool add_operand(search *s, const char *path, bool alone)
{
    char name[PATH_MAX];
    if (strlen(path) >= PATH_MAX) {
        return add_task(s, path, path, strerror(ENAMETOOLONG));
    }
    name_for(s, path, name);
    struct stat status;
    if (stat(path, &status) != 0) {
        return add_task(s, path, name, strerror(errno));
    }
    if (!S_ISDIR(status.st_mode)) {
        return add_task(s, path, name, "");
    }
    s->folder = path;
    s->folder_name = alone ? "" : name;
    const bool walked = walk(path, &(walker){found_file, found_unreadable, s});
    s->folder_name = NULL;
    return walked;
}

/* Spaces around a line are dropped, unless there is a file of exactly that name. */
static const char *trim_line(char *line)
{
    const char *start = line + strspn(line, " \t");
    size_t length = strlen(line);
    while (line + length > start && strchr(" \t", line[length - 1])) {
        length--;
    }
    struct stat status;
    if ((start == line && !line[length]) || lstat(line, &status) == 0) {
        return line;
    }
    line[length] = '\0';
    return start;
}

/* One name a line, or each ended by a zero byte as from find -print0. */
static rst_result add_listed(rst_context *ctx, search *s, const char *list)
{
    char *text;
    size_t size;
    rst_result result = read_text_file(ctx, list, &text, &size);
    const char *ends = result == RST_OK && memchr(text, '\0', size) ? "" : "\r\n";
    for (size_t at = 0, length; result == RST_OK && at < size; at += length + 1) {
        length = strcspn(text + at, ends);
        text[at + length] = '\0';
        const char *path = *ends ? trim_line(text + at) : text + at;
        result = !*path || add_operand(s, path, false) ? RST_OK : fail_memory(ctx);
    }
    free(text);
    return result;
}

static size_t folder_length(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? (size_t)(slash - name) : 0;
}

/* The models of a panorama stay together, so that a worker prefilters it once; among them those of
 * a folder, so that it lists the folder once. Tasks with one name end up side by side. */
static int compare_tasks(const void *first, const void *second)
{
    const task *a = first, *b = second;
    const size_t a_length = folder_length(a->name), b_length = folder_length(b->name);
    int order = a->varied.environment ? strcmp(a->varied.environment, b->varied.environment) : 0;
    order = order ? order : strncmp(a->name, b->name, a_length < b_length ? a_length : b_length);
    order = order ? order : (a_length > b_length) - (a_length < b_length);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->path, b->path);
}

/* A model that was named twice is done once. Different files share a name only if one is /a/b
 * and the other a/b. */
static void drop_repeats(task_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        task next = list->tasks[i];
        const task *last = kept ? &list->tasks[kept - 1] : NULL;
        if (last && strcmp(last->name, next.name) == 0) {
            struct stat a, b;
            if (stat(last->path, &a) != 0
                    ? stat(next.path, &b) != 0
                    : stat(next.path, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino) {
                free(next.path);
                continue;
            }
            next.fault = "Another model has the same name in the output folder";
        }
        list->tasks[kept++] = next;
    }
    list->count = kept;
}

rst_result find_tasks(rst_context *ctx, const settings *given, task_list *out)
{
    *out = (task_list){0};
    search s = {ctx, given, out};
    if (!getcwd(s.here, sizeof s.here)) {
        return fail_errno(ctx, "the current folder", "find");
    }
    for (int i = 0; i < given->operand_count; i++) {
        const char *operand = given->operands[i];
        if (strcmp(operand, "-") == 0) {
            TRY(add_listed(ctx, &s, operand));
        } else if (!add_operand(&s, operand, given->operand_count == 1 && !given->list)) {
            return fail_memory(ctx);
        }
    }
    if (given->list) {
        TRY(add_listed(ctx, &s, given->list));
    }
    if (out->count) {
        qsort(out->tasks, out->count, sizeof *out->tasks, compare_tasks);
        drop_repeats(out);
    }
    return out->found ? RST_OK
                      : rst_fail(ctx, RST_ERR_FORMAT, "%s: there is no model in it",
                                 given->list ? given->list : given->operands[0]);
}

void release_tasks(task_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->tasks[i].path);
    }
    free(list->tasks);
}
