/* The models of a batch, and the name that each has in the output folder. */
#ifndef CLI_TASKS_H
#define CLI_TASKS_H

#include "variation.h"

typedef struct task {
    char *path;
    const char *name;  /* relative, and without ".." */
    const char *fault; /* if not NULL, why it cannot be done */
    variation varied;  /* like its shard, it depends on the name alone */
} task;

typedef struct task_list {
    task *tasks; /* of this shard: by panorama, then by folder, then by name */
    size_t count, capacity;
    size_t found; /* in all shards */
} task_list;

/* Release the list even after a failure. */
rst_result find_tasks(rst_context *ctx, const settings *given, task_list *out);
void release_tasks(task_list *list);

/* It depends on the name alone, so a model stays in its shard when others come and go. */
uint64_t key_of(const char *name);
bool is_in_shard(const settings *given, uint64_t key);

#endif
