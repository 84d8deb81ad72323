/* conformance camera|geometry|palette FILE: runs a file of test vectors through the library. */
#include "conformance.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2,
    EXIT_SKIPPED = 77
};

static const struct {
    const char *name;
    void (*run)(conformance_run *run, rst_context *ctx);
} systems[] = {
    {"palette", conformance_palette},
    {"camera", conformance_camera},
    {"geometry", conformance_geometry},
    {NULL, NULL},
};

struct conformance_run {
    const char *path;
    char *rest; /* of the file's text */
    long line_number, passed, failed;
};

char *conformance_next_line(conformance_run *run)
{
    while (*run->rest) {
        char *line = run->rest + strspn(run->rest, " \t");
        char *end = line + strcspn(line, "\n");
        run->rest = *end ? end + 1 : end;
        run->line_number++;
        while (end > line && strchr(" \t\r", end[-1])) {
            end--;
        }
        *end = '\0';
        if (*line && *line != '#') {
            return line;
        }
    }
    return NULL;
}

void conformance_pass(conformance_run *run)
{
    run->passed++;
}

void conformance_fail(conformance_run *run, const char *format, ...)
{
    run->failed++;
    printf("%s:%ld: ", run->path, run->line_number);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

static char *read_text(const char *path)
{
    FILE *file = fopen(path, "rb");
    char *text = NULL;
    for (size_t size = 0, capacity = 1 << 20; file; capacity *= 2) {
        char *grown = realloc(text, capacity);
        if (grown) {
            text = grown;
            size += fread(text + size, 1, capacity - 1 - size, file);
            text[size] = '\0';
        }
        if (!grown || ferror(file)) {
            free(text);
            text = NULL;
        }
        if (!text || feof(file)) {
            fclose(file);
            file = NULL;
        }
    }
    return text;
}

int main(int argc, char **argv)
{
    size_t chosen = 0;
    while (argc == 3 && systems[chosen].name && strcmp(systems[chosen].name, argv[1]) != 0) {
        chosen++;
    }
    if (argc != 3 || !systems[chosen].name) {
        fputs("usage: conformance camera|geometry|palette FILE\n", stderr);
        return EXIT_USAGE;
    }
    rst_context *ctx = NULL;
    rst_result result = rst_context_create(NULL, &ctx);
    if (result == RST_ERR_UNSUPPORTED) {
        fputs("conformance: RASTRUM_ISA names no instruction set of this machine\n", stderr);
        return EXIT_SKIPPED;
    }
    char *text = result == RST_OK ? read_text(argv[2]) : NULL;
    if (!text) {
        fprintf(stderr, "conformance: %s: %s\n", argv[2], strerror(errno));
        rst_context_destroy(ctx);
        return EXIT_FAILURE;
    }
    size_t byte_order_mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    conformance_run run = {.path = argv[2], .rest = text + byte_order_mark};
    systems[chosen].run(&run, ctx);
    printf("%ld passed, %ld failed\n", run.passed, run.failed);
    free(text);
    rst_context_destroy(ctx);
    return run.failed == 0 && run.passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
