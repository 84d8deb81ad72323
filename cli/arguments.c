/* Reads a subcommand's options, and runs it. */
#include "command.h"

#include "hash.h"
#include "variation.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_LONG_CODE = 256, /* getopt's code for an option without a letter, less its index */
};

static int option_code(const settings *given, size_t index)
{
    const char letter = given->given[index].option->letter;
    return letter ? letter : FIRST_LONG_CODE + (int)index;
}

typedef struct getopt_tables {
    struct option names[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 2];
} getopt_tables;

static void fill_tables(const command *self, settings *into, getopt_tables *tables)
{
    const rst_option *list[MAX_OPTIONS + 1];
    list_options(self, list);
    char *letter = tables->letters;
    *letter++ = ':';
    for (size_t i = 0; list[i]; i++) {
        const rst_option *option = into->given[i].option = list[i];
        tables->names[i] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            option_code(into, i)};
        if (option->letter) {
            *letter++ = option->letter;
        }
        if (option->letter && option->value) {
            *letter++ = ':';
        }
    }
}

static given_option *find_option(settings *given, int code)
{
    for (size_t i = 0; given->given[i].option; i++) {
        if (option_code(given, i) == code) {
            return &given->given[i];
        }
    }
    return NULL;
}

/* `argument` is the one that getopt last finished with. */
static exit_status report_bad_option(const command *self, const given_option *known, int code,
                                     const char *argument)
{
    if (known) {
        return report_usage(self, "--%s %s", known->option->name,
                            code == ':' ? "needs a value" : "takes no value");
    }
    return optopt ? report_usage(self, "%s has no option '-%c'", self->name, optopt)
                  : report_usage(self, "%s has no option '%s'", self->name, argument);
}

/* Each use of --light adds one. */
static rst_result add_light(rst_context *ctx, const char *text, settings *into)
{
    rst_options *options = &into->options;
    rst_light *lights =
        reallocarray((void *)options->lights, options->light_count + 1, sizeof *lights);
    if (!lights) {
        return fail_memory(ctx);
    }
    options->lights = lights;
    into->lights_hash = hash_text(into->lights_hash, text);
    return name_file(ctx, "--light", rst_light_parse(ctx, text, &lights[options->light_count++]));
}

static rst_result set_option(rst_context *ctx, const command *self, given_option given,
                             settings *into)
{
    if (given.option == rst_option_find(given.option->name)) {
        return rst_options_set(ctx, &into->options, given.option->name, given.text);
    }
    if (strcmp(given.option->name, "light") == 0) {
        return add_light(ctx, given.text, into);
    }
    void *fields = into;
    for (const rst_option *own = self->own_options; self->own_fields && own->name; own++) {
        fields = own == given.option ? self->own_fields : fields;
    }
    return rst_option_parse(ctx, given.option, RST_SPELL_COMMAND, given.text, fields);
}

static exit_status parse_arguments(rst_context *ctx, const command *self, int count, settings *into)
{
    char **arguments = into->arguments;
    getopt_tables tables = {0};
    fill_tables(self, into, &tables);
    for (int code;
         (code = getopt_long(count, arguments, tables.letters, tables.names, NULL)) >= 0;) {
        given_option *given = find_option(into, code);
        if (!given) {
            return report_bad_option(self, find_option(into, optopt), code, arguments[optind - 1]);
        }
        given->text = given->option->value ? optarg : "";
        if (set_option(ctx, self, *given, into) != RST_OK) {
            return report_usage(self, "%s", rst_error_message(ctx));
        }
    }
    into->operands = arguments + optind;
    into->operand_count = count - optind;
    return STATUS_DONE;
}

static exit_status complete_settings(rst_context *ctx, const command *self, settings *given)
{
    if (given->operand_count < self->least_operands) {
        return report_usage(self, "%s expects %s", self->name, self->operands);
    }
    if (given->operand_count > self->most_operands) {
        return report_usage(self, "%s expects %s, but also got '%s'", self->name, self->operands,
                            given->operands[self->most_operands]);
    }
    if (given->environments && given->options.environment) {
        return report_usage(self, "--random-environment cannot be used with --environment");
    }
    if (rst_options_check(ctx, &given->options) != RST_OK) {
        return report_usage(self, "%s", rst_error_message(ctx));
    }
    return list_panoramas(ctx, given) == RST_OK ? STATUS_DONE
                                                : report_failure("%s", rst_error_message(ctx));
}

exit_status run_command(const command *self, int count, char **arguments)
{
    settings given = {rst_options_default(), .arguments = arguments, .operands = arguments};
    given.options.spelling = RST_SPELL_COMMAND;
    rst_context *ctx; /* for messages alone */
    if (rst_context_create(&(rst_context_desc){1, RST_ISA_PORTABLE}, &ctx) != RST_OK) {
        return report_failure("out of memory");
    }
    exit_status status = parse_arguments(ctx, self, count, &given);
    if (status == STATUS_DONE && given.help) {
        print_help(self);
    } else if (status == STATUS_DONE) {
        status = complete_settings(ctx, self, &given);
    }
    rst_context_destroy(ctx);
    status = status == STATUS_DONE && !given.help ? self->run(&given) : status;
    release_panoramas(&given);
    free((void *)given.options.lights);
    return status;
}
