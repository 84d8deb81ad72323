/* Paths, as text. */
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

/* `folder`/`name`, to be freed; NULL if memory ran out. */
char *join_path(const char *folder, const char *name);

/* What follows `folder` and a slash in `path`, going by their text; NULL if it is not under it. */
const char *path_under(const char *folder, const char *path);

/* The way from the folder of `file` to `target`, to be freed. Both folders must exist; NULL, and
 * errno, if they do not or memory ran out. */
char *path_from(const char *file, const char *target);

#endif
