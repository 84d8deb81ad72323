/* One model of a batch, from the check whether it is up to date to its line of JSON. */
#ifndef CLI_MODEL_JOB_H
#define CLI_MODEL_JOB_H

#include "batch/tasks.h"
#include "job/plan.h"

/* Both return a line to be freed, or NULL if memory ran out. */
char *do_model(rst_context *ctx, rst_picture_cache *pictures, const plan *wanted,
               const task *model);
char *failure_line(const task *model, const char *cause);

#endif
