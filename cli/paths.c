#include "paths.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

char *join_path(const char *folder, const char *name)
{
    const bool has_slash = !*folder || folder[strlen(folder) - 1] == '/';
    char *path;
    return asprintf(&path, "%s%s%s", folder, has_slash ? "" : "/", name) < 0 ? NULL : path;
}

const char *path_under(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    length -= length && folder[length - 1] == '/';
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* With symlinks resolved, and ending in a slash. */
static bool real_folder(const char *path, char real[PATH_MAX + 1])
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(last_name(path) - path), path);
    if (!realpath(folder, real)) {
        return false;
    }
    stpcpy(real + strlen(real), real[1] ? "/" : "");
    return true;
}

char *path_from(const char *file, const char *target)
{
    char from[PATH_MAX + 1], to[PATH_MAX + 1];
    if (!real_folder(file, from) || !real_folder(target, to)) {
        return NULL;
    }
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++) {
        shared = from[i] == '/' ? i + 1 : shared;
    }
    char *path = malloc(2 * strlen(from) + strlen(to) + strlen(target) + 1), *end = path;
    for (const char *at = from + shared; path && (at = strchr(at, '/')); at++) {
        end = stpcpy(end, "../");
    }
    if (path) {
        stpcpy(stpcpy(end, to + shared), last_name(target));
    }
    return path;
}
