#include "job/pending_files.h"

#include "paths.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* A signal handler may run on any thread. If the list is locked, unlock_list does its work. */
static rst_pending_file *pending;
static atomic_bool list_in_use, silent;
static atomic_int caught;

void catch_stop_signals(void (*handler)(int signal))
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT(signals); i++) {
        struct sigaction before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) {
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = handler, .sa_flags = SA_NODEFER}, NULL);
        }
    }
}

_Noreturn void end_by_signal(int signal)
{
    static const char message[] = "rastrum: stopped by a signal\n";
    if (!silent) {
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
    }
    if (signal == SIGINT) {
        sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(SIGINT);
    }
    _exit(STATUS_FAILED);
}

static void on_stop_signal(int signal)
{
    caught = signal;
    if (!atomic_exchange(&list_in_use, true)) {
        for (const rst_pending_file *item = pending; item; item = item->next) {
            unlink(item->temporary);
        }
        end_by_signal(signal);
    }
}

static void lock_list(void)
{
    while (atomic_exchange(&list_in_use, true)) {
        pause(); /* a handler is ending the process */
    }
}

static void unlock_list(void)
{
    list_in_use = false;
    if (caught) {
        on_stop_signal(caught);
    }
}

void remove_pending_on_signal(bool silently)
{
    silent = silently;
    catch_stop_signals(on_stop_signal);
}

static rst_result noted(rst_result written)
{
    if (written == RST_ERR_IO) {
        note_write_error(errno);
    }
    return written;
}

static bool is_written_at_once(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

/* A pipe may block, so this leaves the list unlocked for a signal's handler. */
static rst_result write_at_once(rst_context *ctx, const char *path, rst_bytes bytes)
{
    if (strcmp(path, "-") != 0) {
        return noted(rst_file_write(ctx, path, bytes.data, bytes.size));
    }
    const bool written = fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size && !fflush(stdout);
    return written ? RST_OK : fail_errno(ctx, "standard output", "write");
}

static void add_and_unlock(rst_pending_file *file)
{
    if (file) {
        file->next = pending;
        pending = file;
    }
    unlock_list();
}

rst_result write_pending_file(rst_context *ctx, const char *stem, const char *path, rst_bytes bytes)
{
    if (is_written_at_once(path)) {
        return write_at_once(ctx, path, bytes);
    }
    lock_list();
    rst_pending_file *file;
    const rst_result result =
        noted(rst_file_prepare(ctx, path, stem, bytes.data, bytes.size, &file));
    add_and_unlock(file);
    return result;
}

rst_result write_pending_array(rst_context *ctx, const char *stem, const rst_output_desc *array)
{
    /* A signal waits while the list is locked, so what takes long to encode is encoded first. */
    if (strcasecmp(extension_of(array->path), "npy") != 0 || is_written_at_once(array->path)) {
        rst_bytes bytes;
        TRY(name_file(ctx, array->path, rst_output_encode(ctx, array, &bytes)));
        const rst_result result = write_pending_file(ctx, stem, array->path, bytes);
        rst_free(ctx, bytes.data);
        return result;
    }
    lock_list();
    rst_pending_file *file;
    const rst_result result = noted(rst_output_prepare(ctx, array, stem, &file));
    add_and_unlock(file);
    return result;
}

rst_result finish_pending_files(rst_context *ctx, rst_result result)
{
    lock_list();
    while (pending) {
        rst_pending_file *file = pending;
        pending = file->next;
        if (result == RST_OK) {
            result = noted(rst_file_commit(ctx, file));
        } else {
            rst_file_discard(ctx, file);
        }
    }
    unlock_list();
    return result;
}

bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) && a.st_ino != 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
