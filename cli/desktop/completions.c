#include "desktop/generators.h"

#include <string.h>

/* The command's option after `entry`; its first after NULL, and NULL after its last. */
static const rst_option *next_option(const command *self, const rst_option *entry)
{
    const rst_option *list[MAX_OPTIONS + 1];
    const rst_option *const *at = list_options(self, list);
    while (entry && *at++ != entry) {
    }
    return *at;
}

static bool takes(const rst_option *entry, const char *kind)
{
    return entry->value && strcmp(entry->value, kind) == 0;
}

/* For use between single quotes. The `special` characters get a backslash. */
static void print_quoted(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'') {
            fputs("'\\''", stdout);
        } else {
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
        }
    }
}

static void print_bash_command(const command *self)
{
    printf("    %s)\n        case $previous in\n", self->name);
    for (const rst_option *entry = NULL; (entry = next_option(self, entry));) {
        if (entry->value) {
            printf("        --%s%s%.1s) ", entry->name, entry->letter ? "|-" : "", &entry->letter);
            if (takes(entry, "FILE") || takes(entry, "DIR")) {
                puts("return ;;");
            } else {
                printf("words='%s' ;;\n", entry->words ? entry->words : "");
            }
        }
    }
    printf("        *)\n            words='%s'\n            [[ $current == -* ]] && words='",
           self->words ? self->words : "");
    for (const rst_option *entry = NULL; (entry = next_option(self, entry));) {
        printf(" --%s", entry->name);
    }
    puts("'\n            [[ $words ]] || return 0 ;;\n        esac ;;");
}

void print_bash_completions(void)
{
    puts("_rastrum() {\n"
         "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words\n"
         "    [[ $current == = ]] && current=\n"
         "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n"
         "    COMPREPLY=()\n"
         "    case $( ((COMP_CWORD > 1)) && echo \"${COMP_WORDS[1]}\") in");
    for (size_t i = 0; i < command_count; i++) {
        print_bash_command(commands[i]);
    }
    fputs("    *) words='", stdout);
    for (size_t i = 0; i < command_count; i++) {
        printf("%s ", commands[i]->name);
    }
    puts("help --help --version' ;;\n"
         "    esac\n"
         "    compopt +o default 2>/dev/null\n"
         "    COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
         "}\n"
         "complete -o default -F _rastrum rastrum");
}

static void print_zsh_option(const command *self, const rst_option *entry)
{
    if (entry->letter) {
        printf("        {-%c%s,--%s%s}'[", entry->letter, entry->value ? "+" : "", entry->name,
               entry->value ? "=" : "");
    } else {
        printf("        '--%s%s[", entry->name, entry->value ? "=" : "");
    }
    print_quoted(option_help(self, entry), "[]:\\");
    putchar(']');
    if (entry->words) {
        printf(":%s:(%s)", entry->name, entry->words);
    } else if (entry->value) {
        printf(":%s:%s", entry->name,
               takes(entry, "FILE")  ? "_files"
               : takes(entry, "DIR") ? "_files -/"
                                     : " ");
    }
    puts("' \\");
}

void print_zsh_completions(void)
{
    puts("#compdef rastrum\nif ((CURRENT == 2)); then\n    local -a choices=(");
    for (size_t i = 0; i < command_count; i++) {
        printf("        '%s:", commands[i]->name);
        print_quoted(commands[i]->summary, "");
        puts("'");
    }
    puts("    )\n    _describe command choices\n    return\nfi\n"
         "shift words\n((CURRENT--))\ncase $words[1] in");
    for (size_t i = 0; i < command_count; i++) {
        const command *self = commands[i];
        printf("%s)\n    _arguments -S \\\n", self->name);
        for (const rst_option *entry = NULL; (entry = next_option(self, entry));) {
            print_zsh_option(self, entry);
        }
        if (self->words) {
            printf("        ':what:(%s)' ;;\n", self->words);
        } else {
            puts("        '*:file:_files' ;;");
        }
    }
    puts("esac");
}

static void print_fish_option(const command *self, const rst_option *entry)
{
    printf("complete -c rastrum -n '__fish_seen_subcommand_from %s' -l %s%s%.1s", self->name,
           entry->name, entry->letter ? " -s " : "", &entry->letter);
    if (takes(entry, "FILE") || takes(entry, "DIR")) {
        fputs(" -r", stdout);
    } else if (entry->value) {
        printf(" -x -a '%s'", entry->words ? entry->words : "");
    }
    fputs(" -d '", stdout);
    print_quoted(option_help(self, entry), "\\");
    puts("'");
}

void print_fish_completions(void)
{
    for (size_t i = 0; i < command_count; i++) {
        const command *self = commands[i];
        printf("complete -c rastrum -n __fish_use_subcommand -f -a %s -d '", self->name);
        print_quoted(self->summary, "\\");
        puts("'");
        if (self->words) {
            printf("complete -c rastrum -n '__fish_seen_subcommand_from %s' -f -a '%s'\n",
                   self->name, self->words);
        }
        for (const rst_option *entry = NULL; (entry = next_option(self, entry));) {
            print_fish_option(self, entry);
        }
    }
}
