/* Hands models to workers, watches their time, and prints a line for each. */
#ifndef CLI_SUPERVISOR_H
#define CLI_SUPERVISOR_H

#include "batch/model_job.h"

/* No worker and no temporary file outlasts it. On a signal to stop, it ends the process. */
exit_status supervise(const plan *wanted, const task_list *list, int threads);

#endif
