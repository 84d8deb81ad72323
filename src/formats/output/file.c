/* Writes a file whole or not at all. */
#include "formats/names.h"
#include "formats/read/source.h"

#include <rastrum/formats.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40,
    MOST_ATTEMPTS = 10000
};

/* Closes the file in any case. */
static bool write_and_close(int file, const char *data, size_t size)
{
    while (size) {
        ssize_t written = write(file, data, size);
        if (written < 0 && errno != EINTR) {
            int error = errno;
            close(file);
            errno = error;
            return false;
        }
        data += RST_MAX(written, 0);
        size -= (size_t)RST_MAX(written, 0);
    }
    return close(file) == 0;
}

static bool replace_tail(char path[PATH_MAX], size_t keep, const char *tail)
{
    errno = ENAMETOOLONG;
    return (size_t)snprintf(path + keep, PATH_MAX - keep, "%s", tail) < PATH_MAX - keep;
}

/* Unlike realpath, this also follows a link whose target does not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    bool fits = replace_tail(target, 0, path);
    for (int i = 0; fits && i < MOST_LINKS; i++) {
        char link[PATH_MAX];
        ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0) {
            return true;
        }
        link[length] = '\0';
        fits = replace_tail(target, link[0] == '/' ? 0 : rst_base_name(target) - target, link);
    }
    errno = fits ? ELOOP : ENAMETOOLONG;
    return false;
}

static int create_beside(const char *target, char temporary[PATH_MAX])
{
    size_t folder_length = (size_t)(rst_base_name(target) - target);
    memcpy(temporary, target, folder_length);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        char name[64];
        snprintf(name, sizeof name, ".rastrum-%ld-%d.tmp", (long)getpid(), attempt);
        if (!replace_tail(temporary, folder_length, name)) {
            break;
        }
        int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST) {
            return file;
        }
    }
    return -1;
}

static bool write_file(const char *path, const void *data, size_t size)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    /* A file without links is open somewhere, and reached through /dev/stdout or the like. */
    if (exists && (!S_ISREG(status.st_mode) || !status.st_nlink)) {
        int file = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return file >= 0 && write_and_close(file, data, size);
    }
    char target[PATH_MAX];
    char temporary[PATH_MAX];
    if ((exists && access(path, W_OK) != 0) || !follow_links(path, target)) {
        return false;
    }
    int file = create_beside(target, temporary);
    if (file < 0) {
        return false;
    }
    if (exists) {
        fchmod(file, status.st_mode & 0777); /* some file systems have no permissions */
    }
    if (write_and_close(file, data, size) && rename(temporary, target) == 0) {
        return true;
    }
    int error = errno;
    unlink(temporary);
    errno = error;
    return false;
}

rst_result rst_file_write(rst_context *ctx, const char *path, const void *data, size_t size)
{
    RST_REQUIRE(ctx, ctx && path && (data || !size), "ctx, path or data is NULL");
    return write_file(path, data, size) ? RST_OK
                                        : rst_name_failure(ctx, rst_fail_errno(ctx, "write"), path);
}
