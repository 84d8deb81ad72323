#include "channel.h"

#include "formats/convert/protocol.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

static void transfer(bool sending, void *data, size_t size)
{
    for (char *at = data; size;) {
        ssize_t moved = sending ? write(STDIN_FILENO, at, size) : read(STDIN_FILENO, at, size);
        if (moved > 0) {
            at += moved;
            size -= (size_t)moved;
        } else if (moved == 0 || errno != EINTR) {
            _exit(EXIT_FAILURE); /* nobody is listening */
        }
    }
}

static void send_message(rst_message_kind kind, const void *data, size_t size)
{
    transfer(true, &(rst_message){kind, size}, sizeof(rst_message));
    transfer(true, (void *)data, size);
}

static void send_text(rst_message_kind kind, const char *format, va_list arguments)
{
    char text[RST_MAX_MESSAGE_TEXT];
    vsnprintf(text, sizeof text, format, arguments);
    send_message(kind, text, strlen(text));
}

/* A lower limit of the user's stays. */
static void limit(int resource, rlim_t most)
{
    struct rlimit now;
    if (getrlimit(resource, &now) == 0 && most < now.rlim_cur) {
        setrlimit(resource, &(struct rlimit){most, most});
    }
}

const char *channel_start(int argc, char **argv)
{
    if (argc != 4 || strcmp(argv[1], RST_CONVERT_VERSION) != 0) {
        fprintf(stderr, "%s is run by Rastrum, of the same version, and not by hand\n", argv[0]);
        exit(RST_EXIT_OTHER_VERSION);
    }
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    limit(RLIMIT_CORE, 0);
    if (!dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace")) { /* those map terabytes */
        limit(RLIMIT_DATA, strtoull(argv[3], NULL, 10));
    }
    return argv[2];
}

file_bytes channel_open(const char *reference)
{
    send_message(RST_MESSAGE_OPEN, reference, strnlen(reference, RST_MAX_MESSAGE_TEXT - 1));
    rst_message answer;
    transfer(false, &answer, sizeof answer);
    if (answer.kind != RST_MESSAGE_FILE) {
        return (file_bytes){0};
    }
    file_bytes file = {allocate(answer.size + 1, 1), answer.size};
    transfer(false, file.data, file.size);
    return file;
}

void channel_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_text(RST_MESSAGE_WARNING, format, arguments);
    va_end(arguments);
}

void channel_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_text(RST_MESSAGE_FAILURE, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void channel_out_of_memory(void)
{
    send_message(RST_MESSAGE_OUT_OF_MEMORY, NULL, 0);
    _exit(EXIT_FAILURE);
}

void channel_send_conventions(double meters_per_unit, bool z_up)
{
    const rst_conventions conventions = {meters_per_unit, z_up};
    send_message(RST_MESSAGE_CONVENTIONS, &conventions, sizeof conventions);
}

void channel_finish(const file_bytes *pieces, size_t count)
{
    rst_message message = {RST_MESSAGE_GLB};
    for (size_t i = 0; i < count; i++) {
        message.size += pieces[i].size;
    }
    transfer(true, &message, sizeof message);
    for (size_t i = 0; i < count; i++) {
        transfer(true, pieces[i].data, pieces[i].size);
    }
    _exit(EXIT_SUCCESS);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        channel_out_of_memory();
    }
    return memory;
}
