/* Runs the built command, and reads what it wrote. */
#ifndef TEST_CLI_RUN_H
#define TEST_CLI_RUN_H

#include "support/support.h"

#include <rastrum/formats.h>

typedef struct outcome {
    int status;
    char out[1 << 14], err[1 << 12];
    rst_image picture; /* what it wrote to picture_path; its pixels are NULL if nothing */
} outcome;

/* cmocka's group fixtures: they make and remove a scratch folder. */
int start_runs(void **state);
int end_runs(void **state);

/* A path in the scratch folder, valid until the next call; and one that stays. */
const char *scratch_path(const char *name);
extern char picture_path[];

/* `arguments` ends with NULL. The outcome lasts until three more runs have been made. */
const outcome *run_rastrum(const char *const *arguments);
#define RUN(...) run_rastrum((const char *const[]){__VA_ARGS__, NULL})

/* Renders folder/file to picture_path. `options` are separated by spaces, or NULL. */
const outcome *render_file(const char *folder, const char *file, const char *options);

/* Exit status 1, one line that holds both texts, and no file. */
void check_failed(const outcome *result, const char *text, const char *other_text);

/* The share of pixels in which a premultiplied channel differs by more than `tolerance`. */
double share_that_differs(const outcome *a, const outcome *b, int tolerance);

/* The share of pixels that are more than half opaque. */
double share_covered(const outcome *result);

#endif
