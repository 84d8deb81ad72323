/* Writes the files of one job together or not at all: each waits under a temporary name until the
 * last is ready. A process writes one job at a time. */
#ifndef CLI_PENDING_FILES_H
#define CLI_PENDING_FILES_H

#include "command.h"

/* From now on SIGINT, SIGTERM and SIGHUP call `handler`, unless they were set to be ignored. */
void catch_stop_signals(void (*handler)(int signal));

/* Reports the signal and ends the process: with status 1, or by SIGINT, so that a shell's loop
 * stops too. Safe in a handler. */
_Noreturn void end_by_signal(int signal);

/* Makes those signals remove the pending files before the process ends. */
void remove_pending_on_signal(bool silently);

/* Files wait as `stem`-N.tmp; with a NULL stem, beside their targets. "-" is standard output. That,
 * a device or a pipe is written at once. */
rst_result write_pending_file(rst_context *ctx, const char *stem, const char *path,
                              rst_bytes bytes);

/* The same for the values of an output. A .npy file is written without a copy of them. */
rst_result write_pending_array(rst_context *ctx, const char *stem, const rst_output_desc *array);

/* Puts the pending files in place if `result` is RST_OK, else removes them. Returns the outcome. */
rst_result finish_pending_files(rst_context *ctx, rst_result result);

/* Whether both names lead to one regular file. */
bool is_same_file(const char *first, const char *second);

#endif
