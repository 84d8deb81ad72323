#include "command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

void print_text(FILE *stream, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool high_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
        fputc(*c < ' ' || *c == 0x7f || high_control ? '?' : *c, stream);
        c += high_control;
    }
}

__attribute__((format(printf, 2, 0))) static void report(const char *prefix, const char *format,
                                                         va_list arguments)
{
    char message[8192];
    vsnprintf(message, sizeof message, format, arguments);
    fprintf(stderr, "rastrum: %s", prefix);
    print_text(stderr, message);
}

exit_status report_failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("", format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return STATUS_FAILED;
}

exit_status report_usage(const command *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("", format, arguments);
    va_end(arguments);
    fprintf(stderr, " (see 'rastrum %s%s--help')\n", self ? self->name : "", self ? " " : "");
    return STATUS_USAGE;
}

void report_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("warning: ", format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

static atomic_bool disk_is_full;

bool note_write_error(int error)
{
    const bool is_full = error == ENOSPC || error == EDQUOT;
    if (is_full) {
        disk_is_full = true;
    }
    return is_full;
}

bool is_disk_full(void)
{
    return disk_is_full;
}

rst_result fail_errno(rst_context *ctx, const char *path, const char *action)
{
    note_write_error(errno);
    rst_fail(ctx, RST_ERR_IO, "%s: cannot %s: %s", path, action, strerror(errno));
    return RST_ERR_IO;
}

rst_result fail_memory(rst_context *ctx)
{
    rst_fail(ctx, RST_ERR_MEMORY, "out of memory");
    return RST_ERR_MEMORY;
}

rst_result name_file(rst_context *ctx, const char *path, rst_result result)
{
    if (result != RST_OK) {
        rst_fail(ctx, result, "%s: %s", path, rst_error_message(ctx));
    }
    return result;
}

rst_context *create_context(int threads)
{
    rst_context *ctx;
    rst_result result = rst_context_create(&(rst_context_desc){.threads = threads}, &ctx);
    if (result == RST_ERR_UNSUPPORTED) {
        report_failure("RASTRUM_ISA is '%s', which this build or processor cannot run",
                       getenv("RASTRUM_ISA"));
    } else if (result != RST_OK) {
        report_failure("%s", rst_result_name(result));
    }
    return ctx;
}
