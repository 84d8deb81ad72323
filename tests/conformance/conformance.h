/* What the runners of the three vector files share. */
#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include <rastrum/rastrum.h>

typedef struct conformance_run conformance_run;

/* The next line that is neither blank nor a comment, without its line end; NULL after the last.
 * The caller may change it. */
char *conformance_next_line(conformance_run *run);

/* Counts the current line as passed, or as failed for the printf-style reason. */
void conformance_pass(conformance_run *run);
void conformance_fail(conformance_run *run, const char *format, ...) RST_PRINTF(2, 3);

/* Each reads lines until there are none. An unknown or malformed line fails. */
void conformance_camera(conformance_run *run, rst_context *ctx);
void conformance_geometry(conformance_run *run, rst_context *ctx);
void conformance_palette(conformance_run *run, rst_context *ctx);

#endif
