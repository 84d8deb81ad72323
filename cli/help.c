#include "command.h"

#include <string.h>

enum {
    SPELLING_WIDTH = 24
};

const char introduction[] =
    "Rastrum draws 3D models on the CPU, with the same pixels on every machine.\n"
    "It reads glTF, GLB, OBJ, STL, PLY, 3MF, point clouds and splats; with its converter\n"
    "also FBX, Collada, STEP and more.\n";
const char exit_statuses[] =
    "The exit status is 0 when done, 1 for bad input or a failed write, 2 for bad usage.\n";

const char *option_help(const command *self, const rst_option *entry)
{
    for (const own_help *own = self->own_helps; own && own->option; own++) {
        if (strcmp(own->option, entry->name) == 0) {
            return own->help;
        }
    }
    return entry->help;
}

static void print_option(const command *self, const rst_option *entry)
{
    char letter[8] = "";
    char spelling[64];
    if (entry->letter) {
        snprintf(letter, sizeof letter, "-%c, ", entry->letter);
    }
    const int length = snprintf(spelling, sizeof spelling, "%s--%s %s", letter, entry->name,
                                entry->value ? entry->value : "");
    const bool has_own_line = length > SPELLING_WIDTH;
    if (has_own_line) {
        printf("  %s\n", spelling);
    }
    printf("  %-*s %s\n", SPELLING_WIDTH, has_own_line ? "" : spelling, option_help(self, entry));
}

void print_help(const command *self)
{
    printf("usage: rastrum %s %s [OPTIONS]\n\n%s", self->name, self->operands, self->details);
    const char *heading = NULL;
    const rst_option *list[MAX_OPTIONS + 1];
    for (const rst_option *const *entry = list_options(self, list); *entry; entry++) {
        if (heading != group_heading((*entry)->group)) {
            heading = group_heading((*entry)->group);
            printf("\n%s:\n", heading);
        }
        print_option(self, *entry);
    }
}
