/* Writes a file whole or not at all. */
#include "formats/names.h"
#include "formats/output/output.h"
#include "formats/read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40,
    MOST_ATTEMPTS = 10000
};

static bool write_all(int file, const char *data, size_t size)
{
    while (size) {
        ssize_t written = write(file, data, size);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        data += RST_MAX(written, 0);
        size -= (size_t)RST_MAX(written, 0);
    }
    return true;
}

/* Closes the file in any case. */
static bool write_and_close(int file, const rst_file_content *content)
{
    bool written = write_all(file, content->head, content->head_size);
    for (size_t y = 0; written && y < content->row_count; y++) {
        written = write_all(file, content->rows + y * content->row_stride, content->row_size);
    }
    if (!written) {
        const int error = errno;
        close(file);
        errno = error;
        return false;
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

/* The target's hash keeps the names of many pending files in one folder apart. */
static int create_temporary(const char *target, const char *stem, char temporary[PATH_MAX])
{
    uint32_t hash = 2166136261u;
    for (const char *c = target; *c; c++) {
        hash = (hash ^ (uint8_t)*c) * 16777619u;
    }
    const int folder_length = (int)(rst_base_name(target) - target);
    for (uint32_t serial = hash; serial != hash + MOST_ATTEMPTS; serial++) {
        const int length = stem ? snprintf(temporary, PATH_MAX, "%s-%" PRIu32 ".tmp", stem, serial)
                                : snprintf(temporary, PATH_MAX, "%.*s.rastrum-%ld-%" PRIu32 ".tmp",
                                           folder_length, target, (long)getpid(), serial);
        errno = ENAMETOOLONG;
        const int file =
            length < PATH_MAX ? open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
        if (file >= 0 || errno != EEXIST) {
            return file;
        }
    }
    return -1;
}

static void remove_quietly(const char *path)
{
    const int error = errno;
    unlink(path);
    errno = error;
}

/* `temporary` stays empty if the bytes went straight to a device or pipe. */
static bool write_temporary(const char *path, const char *stem, const rst_file_content *content,
                            char temporary[PATH_MAX], char target[PATH_MAX])
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    /* A file without links is open somewhere, and reached through /dev/stdout or the like. */
    if (exists && (!S_ISREG(status.st_mode) || !status.st_nlink)) {
        const int file = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return file >= 0 && write_and_close(file, content);
    }
    if ((exists && access(path, W_OK) != 0) || !follow_links(path, target)) {
        return false;
    }
    const bool is_link = strcmp(path, target) != 0; /* it may lead to another file system */
    const int file = create_temporary(target, is_link ? NULL : stem, temporary);
    if (file < 0) {
        return false;
    }
    if (exists) {
        fchmod(file, status.st_mode & 0777); /* some file systems have no permissions */
    }
    if (!write_and_close(file, content)) {
        remove_quietly(temporary);
        return false;
    }
    return true;
}

static rst_result fail_write(rst_context *ctx, const char *path)
{
    const int error = errno;
    const rst_result result = rst_name_failure(ctx, rst_fail_errno(ctx, "write"), path);
    errno = error;
    return result;
}

rst_result rst_prepare_content(rst_context *ctx, const char *path, const char *stem,
                               const rst_file_content *content, rst_pending_file **out)
{
    char temporary[PATH_MAX] = "", target[PATH_MAX] = "";
    if (!write_temporary(path, stem, content, temporary, target)) {
        return fail_write(ctx, path);
    }
    if (!*temporary) {
        return RST_OK;
    }
    const size_t first = strlen(temporary) + 1, second = strlen(target) + 1;
    rst_pending_file *file = rst_alloc(ctx, sizeof *file + first + second, 1);
    if (!file) {
        remove_quietly(temporary);
        return rst_name_failure(ctx, rst_out_of_memory(ctx), path);
    }
    char *names = (char *)(file + 1);
    *file = (rst_pending_file){NULL, memcpy(names, temporary, first),
                               memcpy(names + first, target, second)};
    *out = file;
    return RST_OK;
}

rst_result rst_file_prepare(rst_context *ctx, const char *path, const char *stem, const void *data,
                            size_t size, rst_pending_file **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && path && (data || !size), "ctx, path or data is NULL");
    return rst_prepare_content(ctx, path, stem, &(rst_file_content){data, size}, out);
}

rst_result rst_file_commit(rst_context *ctx, rst_pending_file *file)
{
    if (file && rename(file->temporary, file->target) != 0) {
        const rst_result result = fail_write(ctx, file->target);
        rst_file_discard(ctx, file);
        return result;
    }
    rst_free(ctx, file);
    return RST_OK;
}

void rst_file_discard(rst_context *ctx, rst_pending_file *file)
{
    if (file) {
        remove_quietly(file->temporary);
        rst_free(ctx, file);
    }
}

rst_result rst_file_write(rst_context *ctx, const char *path, const void *data, size_t size)
{
    rst_pending_file *file;
    RST_TRY(rst_file_prepare(ctx, path, NULL, data, size, &file));
    return rst_file_commit(ctx, file);
}
