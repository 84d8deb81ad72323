/* Paths, as text. */
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include <dirent.h>

/* For scandir: by the bytes of the names, so that the order is the same in every locale. */
int compare_entries(const struct dirent **a, const struct dirent **b);

/* `folder`/`name`, to be freed; NULL if memory ran out. */
char *join_path(const char *folder, const char *name);

/* What follows `folder` and a slash in `path`, going by their text; NULL if it is not under it. */
const char *path_under(const char *folder, const char *path);

/* Without its dot; "" if there is none. */
const char *extension_of(const char *path);

/* The relative path from the folder of `file` to `target`, to be freed. Both folders must exist;
 * NULL, and errno, if they do not or memory ran out. */
char *path_from(const char *file, const char *target);

#endif
