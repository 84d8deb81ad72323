/* Finds the subcommand, and runs it. */
#include "job/pending_files.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

const command *const commands[] = {&render_command, &batch_command, &compare_command,
                                   &info_command,   &pick_command,  &view_command,
                                   &icon_command,   &gl_command,    &generate_command};
const size_t command_count = COUNT(commands);

static void print_overview(FILE *stream)
{
    fprintf(stream, "%s\nusage: rastrum COMMAND [OPTIONS]\n\n", introduction);
    for (size_t i = 0; i < command_count; i++) {
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\n'rastrum COMMAND --help' lists a command's options; --version shows the version.\n",
          stream);
    fputs(exit_statuses, stream);
}

static exit_status dispatch(int count, char **arguments)
{
    if (count == 0) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    const char *word = arguments[0];
    if (strcmp(word, "--version") == 0) {
        puts("rastrum " RST_VERSION);
        return STATUS_DONE;
    }
    bool help = strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
    if (help && count == 1) {
        print_overview(stdout);
        return STATUS_DONE;
    }
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (strcmp(arguments[help], commands[i]->name) != 0) {
            continue;
        }
        if (help) {
            print_help(commands[i]);
            return STATUS_DONE;
        }
        return run_command(commands[i], count, arguments);
    }
    return report_usage(NULL, "'%s' is not a command", arguments[help]);
}

int main(int argc, char **argv)
{
    /* A closed pipe or a quota is a failed write, with a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    remove_pending_on_signal(false);
    exit_status status = dispatch(argc > 0 ? argc - 1 : 0, argv + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == STATUS_DONE) {
        status = report_failure("standard output: %s", strerror(errno));
    }
    return (int)status;
}
