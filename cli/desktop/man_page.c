#include "desktop/generators.h"

#include <string.h>

static void print_escaped(const char *text, size_t length)
{
    for (size_t i = 0; i < length && text[i]; i++) {
        const char *escape = text[i] == '-'    ? "\\-"
                             : text[i] == '\\' ? "\\e"
                             : text[i] == '\'' ? "\\(aq"
                                               : NULL;
        if (escape) {
            fputs(escape, stdout);
        } else {
            putchar(text[i]);
        }
    }
}

static void print_between(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_escaped(text, SIZE_MAX);
    fputs(after, stdout);
}

/* Indented lines are examples. */
static void print_details(const char *text)
{
    bool in_example = false;
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        if (length && in_example != (*text == ' ')) {
            in_example = !in_example;
            puts(in_example ? ".PP\n.nf" : ".fi\n.PP");
        }
        if (length) {
            fputs("\\&", stdout);
            print_escaped(text, length);
            putchar('\n');
        }
    }
    fputs(in_example ? ".fi\n" : "", stdout);
}

static void print_option(const rst_option *entry, const char *help)
{
    puts(".TP");
    if (entry->letter) {
        printf("\\fB\\-%c\\fR, ", entry->letter);
    }
    print_between("\\fB\\-\\-", entry->name, "\\fR");
    if (entry->value) {
        print_between(" \\fI", entry->value, "\\fR");
    }
    print_between("\n\\&", help, "\n");
}

static bool is_shared(const rst_option *entry)
{
    size_t takers = 0;
    for (size_t i = 0; i < command_count; i++) {
        const rst_option *list[MAX_OPTIONS + 1];
        for (const rst_option *const *at = list_options(commands[i], list); *at; at++) {
            takers += *at == entry;
        }
    }
    return takers > 1;
}

static void print_command(const command *self)
{
    print_between(".SS \"rastrum ", self->name, " ");
    print_between("", self->operands, "\"\n");
    print_details(self->details);
    const rst_option *list[MAX_OPTIONS + 1];
    for (const rst_option *const *entry = list_options(self, list); *entry; entry++) {
        const char *help = option_help(self, *entry);
        if (!is_shared(*entry) || help != (*entry)->help) {
            print_option(*entry, help);
        }
    }
}

static void print_shared_options(void)
{
    unsigned group = 0;
    const char *heading = NULL;
    const rst_option *list[MAX_OPTIONS + 1];
    for (const rst_option *const *at = list_shared_options(list); *at; at++) {
        const rst_option *entry = *at;
        if (!is_shared(entry)) {
            continue;
        }
        if (entry->group != group) {
            group = entry->group;
            if (heading == group_heading(group)) {
                puts(".PP");
            } else {
                heading = group_heading(group);
                print_between(".SS ", heading, "\n");
            }
            const char *before = "For ";
            for (size_t i = 0; i < command_count; i++) {
                if (shares_option(commands[i], entry)) {
                    printf("%s\\fB%s\\fR", before, commands[i]->name);
                    before = ", ";
                }
            }
            puts(":");
        }
        print_option(entry, entry->help);
    }
}

void print_man_page(void)
{
    puts(".TH RASTRUM 1 \"\" \"Rastrum " RST_VERSION "\"\n"
         ".SH NAME\nrastrum \\- draw 3D models on the CPU\n"
         ".SH SYNOPSIS\n.nf");
    for (size_t i = 0; i < command_count; i++) {
        print_between("\\fBrastrum ", commands[i]->name, "\\fR ");
        print_between("", commands[i]->operands, " [OPTIONS]\n");
    }
    puts("\\fBrastrum \\-\\-version\\fR\n.fi\n.SH DESCRIPTION");
    print_details(introduction);
    puts(".SH COMMANDS");
    for (size_t i = 0; i < command_count; i++) {
        print_command(commands[i]);
    }
    puts(".SH SHARED OPTIONS");
    print_shared_options();
    puts(".SH EXIT STATUS");
    print_details(exit_statuses);
    puts(".SH ENVIRONMENT\n.TP\n.B RASTRUM_ISA\n"
         "The instruction set to use, such as portable or avx2.\nThe pixels do not depend on it.");
}
