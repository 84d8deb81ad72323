/* rastrum generate: the man page, the shells' completions and the desktop's entries. */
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
        {"thumbnailer", print_thumbnailer},
        {"mime", print_mime_types},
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
    .operands = "man|bash|zsh|fish|thumbnailer|mime",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print the man page, completions or desktop entries",
    .details =
        "Prints the man page, a shell's completions, or the thumbnailer's entry and its MIME\n"
        "types. An installation has them in place.\n\n"
        "  source <(rastrum generate bash)\n"
        "  rastrum generate man | man -l -\n",
    .run = run,
    .words = "man bash zsh fish thumbnailer mime",
};
