/* The model that a command works on: loaded, with a renderer and the shot that the options ask for.
 */
#ifndef CLI_SUBJECT_H
#define CLI_SUBJECT_H

#include "command.h"

#include <rastrum/formats.h>

typedef struct subject {
    const char *path;
    rst_context *ctx;
    rst_model *model;
    rst_renderer *renderer;
    rst_shot shot;
    size_t blank_views;
} subject;

/* None prints. A failure's message is in the context, and names the file. Close it either way.
 */
rst_result open_subject(rst_context *ctx, const char *path, const settings *given, subject *out);
rst_result open_watched_subject(rst_context *ctx, const char *path, const settings *given,
                                rst_file_watcher watcher, subject *out);
void close_subject(subject *opened);

/* Puts the file's name before the message of a call that did not know it. Passes RST_OK on. */
rst_result name_failure(const subject *opened, rst_result result);

/* What the reader skipped, the images that proved damaged, and the views that showed nothing. */
void list_warnings(const subject *opened, void (*take)(void *user, const char *text), void *user);
void report_warnings(const subject *opened);

/* Opens the first operand, calls `work`, and reports either its failure or the warnings. */
exit_status run_on_subject(const settings *given,
                           rst_result (*work)(const subject *opened, const settings *given));

#endif
