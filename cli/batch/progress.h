/* A batch's counts, shown as a bar on the last line if standard error is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct progress {
    size_t total, done, skipped, failed;
    double started, drawn_at;
    bool on_terminal, showing;
} progress;

double seconds_now(void);

progress start_progress(size_t total);

/* Call hide before printing anything else to the terminal. End leaves a summary. */
void show_progress(progress *self);
void hide_progress(progress *self);
void end_progress(progress *self);

#endif
