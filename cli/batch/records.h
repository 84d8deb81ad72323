/* What an output folder remembers, in a hidden folder: for each model a small file with the
 * fingerprint and the side files of its last success. Whoever works on a model locks that file, so
 * batches may share a folder. */
#ifndef CLI_RECORDS_H
#define CLI_RECORDS_H

#include "command.h"

#include <limits.h>

#define RECORD_FOLDER ".rastrum"

typedef struct record {
    int file;
    char stem[PATH_MAX]; /* of the model's temporary files */
} record;

/* Makes the output folder and the hidden one. */
rst_result start_records(rst_context *ctx, const char *output);

/* Removes the temporary files of this shard's models that nobody is working on. */
void remove_stale_temporaries(const settings *given);

/* Whether a batch has ever worked on the model in this output folder. */
bool has_record(const char *output, uint64_t key);

/* Waits for the lock. Close the record after a success. */
rst_result open_record(rst_context *ctx, const char *output, uint64_t key, record *out);
void close_record(const record *opened);

/* The paths that a model's reader opened or looked for, each ending in a NUL. Free `text`. */
typedef struct path_list {
    char *text;
    size_t size;
} path_list;

/* False, with an empty list, if there is no record yet or it cannot be read. */
bool read_record(const record *opened, uint64_t *fingerprint, path_list *side_files);
void write_record(const record *opened, uint64_t fingerprint, path_list side_files);

/* Makes the folders that lead to `path`. */
rst_result make_folders(rst_context *ctx, const char *path);

#endif
