/* A subcommand, and how it reports. To add one, define it in a file and list it in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "options.h"

#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns a failure to the caller. */
#define TRY(call)                  \
    do {                           \
        rst_result tried = (call); \
        if (tried != RST_OK) {     \
            return tried;          \
        }                          \
    } while (0)

typedef enum exit_status {
    STATUS_DONE,
    STATUS_FAILED, /* bad input or a failed write */
    STATUS_USAGE,
} exit_status;

typedef struct own_help {
    const char *option, *help;
} own_help;

typedef struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    int least_operands, most_operands;
    const char *summary; /* one line, for the list of commands */
    const char *details; /* the paragraph and examples of its own help */
    unsigned groups;     /* of the shared options that it takes */
    exit_status (*run)(const settings *given);
    const char *words;         /* optional: the operands that a shell offers in place of files */
    const own_help *own_helps; /* optional: where its defaults differ; ends with zeros */
    const rst_option *own_options; /* optional: those that it shares with none; ends with zeros */
    void *own_fields;              /* optional: where those are stored, if not in the settings */
} command;

extern const command render_command, batch_command, compare_command, info_command, pick_command,
    view_command, icon_command, gl_command, generate_command;
extern const command *const commands[];
extern const size_t command_count;

static inline bool shares_option(const command *self, const rst_option *entry)
{
    return entry->group & (self->groups | OPTIONS_HELP);
}

/* Fills and returns `list`: the command's own options, the shared ones that it takes, and NULL. */
const rst_option *const *list_options(const command *self, const rst_option *list[MAX_OPTIONS + 1]);

/* The first argument is the name by which it was called, and a NULL follows the last. */
exit_status run_command(const command *self, int count, char **arguments);

/* Each prints one line on stderr. The first two return their status. */
exit_status report_failure(const char *format, ...) __attribute__((format(printf, 1, 2)));
exit_status report_usage(const command *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void report_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message "PATH: cannot ACTION: " and errno's text, and returns RST_ERR_IO. */
rst_result fail_errno(rst_context *ctx, const char *path, const char *action);
rst_result fail_memory(rst_context *ctx);

/* Call it with errno after a failed write, on any thread. Returns whether the disk is full. */
bool note_write_error(int error);

/* Whether any write has found the disk full. */
bool is_disk_full(void);

/* Puts a file's name before the message of a call that did not know it. Passes RST_OK on. */
rst_result name_file(rst_context *ctx, const char *path, rst_result result);

/* Reports its own failure, and then returns NULL. 0 threads are all cores. */
rst_context *create_context(int threads);

/* Prints text that came from a file or the user, with control characters made harmless. */
void print_text(FILE *stream, const char *text);

extern const char introduction[], exit_statuses[];
const char *option_help(const command *self, const rst_option *entry);
void print_help(const command *self);

#endif
