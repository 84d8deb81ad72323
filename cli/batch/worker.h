/* A process that does one model after another, so that a crash or a hang costs only that model. It
 * is a fork, and knows the tasks: it is sent one's address, and answers with a line of JSON. */
#ifndef CLI_WORKER_H
#define CLI_WORKER_H

#include "batch/model_job.h"

#include <sys/types.h>

typedef struct worker {
    pid_t pid; /* 0 while there is no process */
    FILE *channel;
    const task *model; /* that it is working on */
    double seconds;    /* spent on that */
    size_t answers;    /* that this process has given */
} worker;

/* Starts the process if there is none. False, and errno, if that fails. The caller must not have
 * started any thread. */
bool assign_task(worker *self, const plan *wanted, const task *model, int threads);

/* Once the channel is readable: the line, to be freed, or NULL if the process has died. */
char *read_worker_line(worker *self);

/* Kills the process, if any, and returns its wait status. */
int stop_worker(worker *self);

#endif
