#include "job/pending_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct pending_file {
    struct pending_file *next;
    char *target;
    char temporary[];
} pending_file;

/* A handler may run on any thread. If the list is in use, it leaves its work to unlock_list. */
static pending_file *pending;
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
        for (const pending_file *item = pending; item; item = item->next) {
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

static FILE *create_temporary(const char *stem, const char *path, char name[PATH_MAX])
{
    static unsigned serial;
    const char *slash = strrchr(path, '/');
    FILE *file = NULL;
    do {
        int length =
            stem ? snprintf(name, PATH_MAX, "%s-%u.tmp", stem, serial++)
                 : snprintf(name, PATH_MAX, "%.*s.rastrum-%ld-%u.tmp",
                            slash ? (int)(slash + 1 - path) : 0, path, (long)getpid(), serial++);
        errno = ENAMETOOLONG;
        file = length < PATH_MAX ? fopen(name, "wbx") : NULL;
    } while (!file && errno == EEXIST);
    return file;
}

static rst_result write_temporary(rst_context *ctx, const char *stem, const char *path,
                                  rst_bytes bytes, const struct stat *existing)
{
    char name[PATH_MAX];
    FILE *file = existing && access(path, W_OK) != 0 ? NULL : create_temporary(stem, path, name);
    if (!file) {
        return fail_errno(ctx, path, "write");
    }
    if (existing) {
        fchmod(fileno(file), existing->st_mode & 0777);
    }
    bool written = fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    written &= fclose(file) == 0;
    pending_file *item = written ? malloc(sizeof *item + strlen(name) + strlen(path) + 2) : NULL;
    if (!item) {
        rst_result result = fail_errno(ctx, path, "write");
        unlink(name);
        return result;
    }
    item->next = pending;
    item->target = stpcpy(item->temporary, name) + 1;
    stpcpy(item->target, path);
    pending = item;
    return RST_OK;
}

rst_result write_pending_file(rst_context *ctx, const char *stem, const char *path, rst_bytes bytes)
{
    if (strcmp(path, "-") == 0) {
        bool written = fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size && !fflush(stdout);
        return written ? RST_OK : fail_errno(ctx, "standard output", "write");
    }
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return rst_file_write(ctx, path, bytes.data, bytes.size); /* it may block */
    }
    const bool exists = lstat(path, &status) == 0;
    lock_list();
    rst_result result = exists && S_ISLNK(status.st_mode)
                            ? rst_file_write(ctx, path, bytes.data, bytes.size)
                            : write_temporary(ctx, stem, path, bytes, exists ? &status : NULL);
    unlock_list();
    return result;
}

rst_result finish_pending_files(rst_context *ctx, rst_result result)
{
    lock_list();
    while (pending) {
        pending_file *item = pending;
        pending = item->next;
        if (result == RST_OK && rename(item->temporary, item->target) != 0) {
            result = fail_errno(ctx, item->target, "write");
        }
        if (result != RST_OK) {
            unlink(item->temporary);
        }
        free(item);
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
