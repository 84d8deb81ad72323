/* Hashes of all that a model's files were made from. While they hold, the files are up to date. */
#ifndef CLI_FINGERPRINT_H
#define CLI_FINGERPRINT_H

#include "job/plan.h"

/* The version, the cameras, and the options that bear on the files. */
uint64_t fingerprint_options(const plan *wanted);

/* A model's own file. False for what cannot be fingerprinted, such as a pipe. */
bool fingerprint_model(const char *path, uint64_t *fingerprint);

/* The environment and the background. False like fingerprint_model. */
bool fingerprint_pictures(const rst_options *options, uint64_t *fingerprint);

/* A path that an rst_file_watcher was given. False if memory ran out. */
bool fingerprint_side_file(const char *path, uint64_t *fingerprint);

/* Where the model's side files are looked for. `root` may be NULL. */
bool fingerprint_folders(const char *path, const char *root, uint64_t *fingerprint);

/* The files that the plan makes under this prefix. False if one is missing. */
bool fingerprint_outputs(const plan *wanted, const char *prefix, uint64_t *fingerprint);

#endif
