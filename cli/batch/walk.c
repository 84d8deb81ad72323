#include "batch/walk.h"

#include <dirent.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct link_to_folder {
    struct link_to_folder *next;
    char path[];
} link_to_folder;

typedef struct journey {
    const walker *how;
    void *visited; /* a tree of real paths */
    link_to_folder *links, **end_of_links;
    char top[PATH_MAX];
} journey;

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

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool postpone(journey *j, const char *path)
{
    link_to_folder *link = calloc(1, sizeof *link + strlen(path) + 1);
    if (link) {
        stpcpy(link->path, path);
        *j->end_of_links = link;
        j->end_of_links = &link->next;
    }
    return link != NULL;
}

static bool visit_folder(journey *j, const char *path);

static bool visit_entry(journey *j, const char *path, int type)
{
    struct stat status;
    if (type == DT_UNKNOWN && lstat(path, &status) == 0) {
        type = IFTODT(status.st_mode);
    }
    if (type == DT_LNK && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return postpone(j, path);
    }
    return type == DT_DIR ? visit_folder(j, path) : j->how->file(j->how->user, path);
}

static bool visit_entries(journey *j, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_shown, by_name);
    if (count < 0) {
        return j->how->unreadable(j->how->user, folder);
    }
    bool going = true;
    for (int i = 0; i < count; i++) {
        char *path = going ? join_path(folder, entries[i]->d_name) : NULL;
        going = path && visit_entry(j, path, entries[i]->d_type);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return going;
}

static bool visit_folder(journey *j, const char *path)
{
    char *real = realpath(path, NULL);
    if (!real) {
        return j->how->unreadable(j->how->user, path);
    }
    const bool is_above_top = strcmp(real, j->top) != 0 && path_under(real, j->top);
    if (is_above_top || tfind(real, &j->visited, by_text)) {
        free(real);
        return true;
    }
    if (!tsearch(real, &j->visited, by_text)) {
        free(real);
        return false;
    }
    return visit_entries(j, path);
}

bool walk(const char *top, const walker *how)
{
    journey j = {how};
    j.end_of_links = &j.links;
    bool going = realpath(top, j.top) ? visit_folder(&j, top) : how->unreadable(how->user, top);
    while (j.links) {
        link_to_folder *link = j.links;
        going = going && visit_folder(&j, link->path);
        j.links = link->next;
        free(link);
    }
    while (j.visited) {
        char *real = *(char **)j.visited;
        tdelete(real, &j.visited, by_text);
        free(real);
    }
    return going;
}
