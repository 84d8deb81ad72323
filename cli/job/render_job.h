/* Carries out a plan on one model: draws each view, and writes every file or none. */
#ifndef CLI_RENDER_JOB_H
#define CLI_RENDER_JOB_H

#include "job/plan.h"

/* `prefix` goes before each output's name; `stem` is for write_pending_file. It counts the model's
 * blank views, and fails if a fitted camera saw nothing in any. */
rst_result run_render_job(const plan *wanted, loaded_model *loaded, const char *prefix,
                          const char *stem);

#endif
