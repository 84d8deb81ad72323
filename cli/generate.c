/* rastrum generate: the man page and the shells' completions. */
#include "desktop/generators.h"

#include <string.h>

static exit_status run(const settings *given)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } generators[] = {
        {"man", print_man_page},
        {"bash", print_bash_completions},
        {"zsh", print_zsh_completions},
        {"fish", print_fish_completions},
    };
    for (size_t i = 0; i < COUNT(generators); i++) {
        if (strcmp(given->operands[0], generators[i].name) == 0) {
            generators[i].print();
            return STATUS_DONE;
        }
    }
    return report_usage(&generate_command, "generate expects %s, not '%s'",
                        generate_command.operands, given->operands[0]);
}

const command generate_command = {
    .name = "generate",
    .operands = "man|bash|zsh|fish",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print the man page, or a shell's completions",
    .details =
        "Prints the man page or a shell's completions. An installation has them in place.\n\n"
        "  source <(rastrum generate bash)\n"
        "  rastrum generate man | man -l -\n",
    .run = run,
    .words = "man bash zsh fish",
};
