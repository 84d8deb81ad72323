/* Hashes of all that a model's files were made from. While they hold, the files are up to date. */
#ifndef CLI_STAMP_H
#define CLI_STAMP_H

#include "shoot/plan.h"

/* The version, the cameras, and the options that bear on the files. */
uint64_t stamp_options(const plan *wanted);

/* A model's own file. False for what cannot be stamped, such as a pipe. */
bool stamp_model(const char *path, uint64_t *stamp);

/* A path that an rst_file_watcher was given. False if memory ran out. */
bool stamp_side_file(const char *path, uint64_t *stamp);

/* Where the model's side files are looked for. `root` may be NULL. */
bool stamp_folders(const char *path, const char *root, uint64_t *stamp);

/* The files that the plan makes under this prefix. False if one is missing. */
bool stamp_outputs(const plan *wanted, const char *prefix, uint64_t *stamp);

#endif
