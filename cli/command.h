/* A subcommand, and how it reports. To add one, define it in a file and list it in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "options.h"

#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef enum exit_status {
    STATUS_DONE,
    STATUS_FAILED, /* bad input or a failed write */
    STATUS_USAGE,
} exit_status;

typedef struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    int least_operands, most_operands;
    const char *summary; /* one line, for the list of commands */
    const char *details; /* the paragraph and examples of its own help */
    unsigned groups;     /* the OPTIONS_ bits of the options it takes */
    exit_status (*run)(const settings *given);
} command;

extern const command render_command, info_command, pick_command;

/* Each prints one line on stderr. The first two return their status. */
exit_status report_failure(const char *format, ...) __attribute__((format(printf, 1, 2)));
exit_status report_usage(const command *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void report_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints text that came from a file or the user, with control characters made harmless. */
void print_text(FILE *stream, const char *text);

void print_overview(FILE *stream, const command *const *commands, size_t count);
void print_help(const command *self);

#endif
