#include "batch/walk.h"

#include "paths.h"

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

typedef struct directory_walk {
    const walker *how;
    void *visited; /* a tree of real paths */
    link_to_folder *links, **end_of_links;
    char top[PATH_MAX];
} directory_walk;

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool defer_link(directory_walk *w, const char *path)
{
    link_to_folder *link = calloc(1, sizeof *link + strlen(path) + 1);
    if (link) {
        stpcpy(link->path, path);
        *w->end_of_links = link;
        w->end_of_links = &link->next;
    }
    return link != NULL;
}

static bool visit_folder(directory_walk *w, const char *path);

static bool visit_entry(directory_walk *w, const char *path, int type)
{
    struct stat status;
    if (type == DT_UNKNOWN && lstat(path, &status) == 0) {
        type = IFTODT(status.st_mode);
    }
    if (type == DT_LNK && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return defer_link(w, path);
    }
    return type == DT_DIR ? visit_folder(w, path) : w->how->file(w->how->user, path);
}

static bool visit_entries(directory_walk *w, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_shown, compare_entries);
    if (count < 0) {
        return w->how->unreadable(w->how->user, folder);
    }
    bool going = true;
    for (int i = 0; i < count; i++) {
        char *path = going ? join_path(folder, entries[i]->d_name) : NULL;
        going = path && visit_entry(w, path, entries[i]->d_type);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return going;
}

static bool visit_folder(directory_walk *w, const char *path)
{
    char *real = realpath(path, NULL);
    if (!real) {
        return w->how->unreadable(w->how->user, path);
    }
    const bool is_above_top = strcmp(real, w->top) != 0 && path_under(real, w->top);
    if (is_above_top || tfind(real, &w->visited, by_text)) {
        free(real);
        return true;
    }
    if (!tsearch(real, &w->visited, by_text)) {
        free(real);
        return false;
    }
    return visit_entries(w, path);
}

bool walk(const char *top, const walker *how)
{
    directory_walk w = {how};
    w.end_of_links = &w.links;
    bool going = realpath(top, w.top) ? visit_folder(&w, top) : how->unreadable(how->user, top);
    while (w.links) {
        link_to_folder *link = w.links;
        going = going && visit_folder(&w, link->path);
        w.links = link->next;
        free(link);
    }
    while (w.visited) {
        char *real = *(char **)w.visited;
        tdelete(real, &w.visited, by_text);
        free(real);
    }
    return going;
}
