/* Visits what lies under a folder, each folder once, whatever the symlinks. */
#ifndef CLI_WALK_H
#define CLI_WALK_H

#include <stdbool.h>

typedef struct walker {
    /* For each name that is not a folder. Returning false ends the walk. */
    bool (*file)(void *user, const char *path);
    /* Likewise, for a folder that cannot be read; errno says why. */
    bool (*unreadable)(void *user, const char *path);
    void *user;
} walker;

/* Paths start with `top`, and their order is the same on every machine. Hidden names are left out.
 * A folder is visited under its own name rather than a link's, and a link that leads up from `top`
 * is not followed. False if a call ended the walk, or memory ran out. */
bool walk(const char *top, const walker *how);

#endif
