/* Reads a subcommand's options, and runs it. */
#include "command.h"

#include <getopt.h>

enum {
    FIRST_LONG_CODE = 256, /* getopt's code for an option without a letter, less its index */
};

static int option_code(size_t index)
{
    return options[index].letter ? options[index].letter : FIRST_LONG_CODE + (int)index;
}

typedef struct getopt_tables {
    struct option names[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 2];
} getopt_tables;

static void fill_tables(const command *self, getopt_tables *tables)
{
    struct option *name = tables->names;
    char *letter = tables->letters;
    *letter++ = ':';
    for (size_t i = 0; i < option_count; i++) {
        const option_spec *entry = &options[i];
        if (!takes_option(self, entry)) {
            continue;
        }
        *name++ = (struct option){entry->name, entry->value ? required_argument : no_argument, NULL,
                                  option_code(i)};
        if (entry->letter) {
            *letter++ = entry->letter;
        }
        if (entry->letter && entry->value) {
            *letter++ = ':';
        }
    }
}

static const option_spec *find_option(const command *self, int code)
{
    for (size_t i = 0; i < option_count; i++) {
        if (option_code(i) == code && takes_option(self, &options[i])) {
            return &options[i];
        }
    }
    return NULL;
}

/* `argument` is the one that getopt last finished with. */
static exit_status report_bad_option(const command *self, int code, const char *argument)
{
    const option_spec *entry = find_option(self, optopt);
    if (entry) {
        return report_usage(self, "--%s %s", entry->name,
                            code == ':' ? "needs a value" : "takes no value");
    }
    return optopt ? report_usage(self, "%s has no option '-%c'", self->name, optopt)
                  : report_usage(self, "%s has no option '%s'", self->name, argument);
}

static exit_status parse_arguments(const command *self, int count, char **arguments, settings *into)
{
    getopt_tables tables = {0};
    fill_tables(self, &tables);
    for (int code;
         (code = getopt_long(count, arguments, tables.letters, tables.names, NULL)) >= 0;) {
        const option_spec *entry = find_option(self, code);
        if (!entry) {
            return report_bad_option(self, code, arguments[optind - 1]);
        }
        const char *expected = entry->parse(optarg, into);
        if (expected) {
            return report_usage(self, "--%s expects %s, not '%s'", entry->name, expected, optarg);
        }
        into->texts[entry - options] = entry->value ? optarg : "";
    }
    into->operands = arguments + optind;
    into->operand_count = count - optind;
    return STATUS_DONE;
}

static exit_status check_settings(const command *self, const settings *given)
{
    if (given->operand_count < self->least_operands) {
        return report_usage(self, "%s expects %s", self->name, self->operands);
    }
    if (given->operand_count > self->most_operands) {
        return report_usage(self, "%s expects %s, but also got '%s'", self->name, self->operands,
                            given->operands[self->most_operands]);
    }
    if (given->camera && (given->has_angles || given->has_lens || given->shot.aim != RST_AIM_FIT)) {
        return report_usage(self, "--camera sets the whole view, so no other option may");
    }
    if (given->shot.icon && given->shot.style != RST_STYLE_PALETTE) {
        return report_usage(self, "--icon goes only with the palette style");
    }
    if (given->shot.has_eye && given->has_angles) {
        return report_usage(self, "--eye leaves no room for --azimuth or --elevation");
    }
    if (given->cameras && (given->views || given->camera || given->shot.aim != RST_AIM_FIT)) {
        return report_usage(self,
                            "--cameras leaves no room for --views, --camera, --eye or --target");
    }
    if (given->views && (given->camera || given->shot.has_eye)) {
        return report_usage(self, "--views moves the camera, so --eye and --camera may not fix it");
    }
    if (given->frames && given->has_time) {
        return report_usage(self,
                            "--frames spans the whole animation, and leaves no room for --time");
    }
    return STATUS_DONE;
}

exit_status run_command(const command *self, int count, char **arguments)
{
    settings given = {.shot = rst_shot_default(), .arguments = arguments, .operands = arguments};
    exit_status status = parse_arguments(self, count, arguments, &given);
    if (status == STATUS_DONE && given.help) {
        print_help(self);
        return STATUS_DONE;
    }
    status = status == STATUS_DONE ? check_settings(self, &given) : status;
    return status == STATUS_DONE ? self->run(&given) : status;
}
