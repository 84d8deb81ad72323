/* The default file system: POSIX files, pipes and folders. */
#include "base/buffer.h"
#include "formats/read/source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(PATH_MAX <= RST_MAX_PATH, "realpath writes up to PATH_MAX bytes");

enum {
    PIPE_READ_BYTES = 512 * 1024
};

rst_result rst_fail_errno(rst_context *ctx, const char *action)
{
    rst_fail(ctx, RST_ERR_IO, "cannot %s: %s", action, strerror(errno));
    return RST_ERR_IO;
}

static bool read_file(void *handle, uint64_t offset, size_t size, void *into)
{
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread((int)(intptr_t)handle, (char *)into + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return false;
        }
        done += (size_t)RST_MAX(got, 0);
    }
    return true;
}

static void close_file(void *handle)
{
    close((int)(intptr_t)handle);
}

static rst_file file_of(int descriptor, const struct stat *status)
{
    return (rst_file){.size = (uint64_t)status->st_size,
                      .read = read_file,
                      .close = close_file,
                      .handle =
                          (void *)(intptr_t)descriptor, /* NOLINT(performance-no-int-to-ptr) */
                      .identity = {status->st_dev, status->st_ino}};
}

static rst_result open_regular_file(void *user, const char *path, rst_file *out)
{
    (void)user;
    struct stat status;
    if (lstat(path, &status) != 0) {
        return RST_ERR_IO;
    }
    if (!S_ISREG(status.st_mode)) {
        return RST_ERR_UNSUPPORTED;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) {
        return RST_ERR_IO;
    }
    *out = file_of(descriptor, &status);
    return RST_OK;
}

static bool list_folder(void *user, const char *path, bool (*add)(void *, const char *),
                        void *names)
{
    (void)user;
    DIR *folder = opendir(path);
    if (!folder) {
        return errno != ENOMEM;
    }
    bool whole = true;
    for (struct dirent *entry = NULL; whole && (entry = readdir(folder));) {
        whole = add(names, entry->d_name);
    }
    closedir(folder);
    return whole;
}

static bool resolve_links(void *user, const char *path, char *real)
{
    (void)user;
    return realpath(path, real) != NULL;
}

const rst_file_system *rst_disk_file_system(void)
{
    static const rst_file_system disk = {open_regular_file, list_folder, resolve_links};
    return &disk;
}

rst_result rst_source_drain(rst_context *ctx, int file, uint64_t limit, rst_source *out)
{
    rst_buffer buffer = {0};
    for (;;) {
        if (!rst_buffer_reserve(ctx, &buffer, buffer.size + PIPE_READ_BYTES)) {
            return rst_out_of_memory(ctx);
        }
        out->data = out->owned = buffer.data;
        ssize_t got = read(file, (char *)buffer.data + buffer.size, PIPE_READ_BYTES);
        if (got == 0) {
            return RST_OK;
        }
        if (got < 0 && errno != EINTR) {
            return rst_fail_errno(ctx, "read");
        }
        out->size = buffer.size += (size_t)RST_MAX(got, 0);
        RST_TRY(rst_source_check_size(ctx, out, limit));
    }
}

rst_result rst_source_open(rst_context *ctx, const char *path, uint64_t limit, rst_source *out)
{
    *out = (rst_source){0};
    struct stat status;
    if (stat(path, &status) != 0) {
        return rst_fail_errno(ctx, "open");
    }
    /* Merely opening a device can block, or have an effect. */
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
        return rst_fail(ctx, RST_ERR_IO, "it is a %s, not a file",
                        S_ISDIR(status.st_mode) ? "folder" : "device");
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        return rst_fail_errno(ctx, "open");
    }
    bool known = fstat(descriptor, &status) == 0;
    *out = rst_source_of(file_of(descriptor, &status));
    if (!known) {
        return rst_fail_errno(ctx, "open");
    }
    return S_ISFIFO(status.st_mode) ? rst_source_drain(ctx, descriptor, limit, out)
                                    : rst_source_check_size(ctx, out, limit);
}
