#include "batch/records.h"

#include "batch/tasks.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_FOLDER RECORD_FOLDER "/tmp"

rst_result make_folders(rst_context *ctx, const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (access(folder, F_OK) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST) {
            return fail_errno(ctx, folder, "make the folder");
        }
    }
    return RST_OK;
}

rst_result start_records(rst_context *ctx, const char *output)
{
    char path[PATH_MAX];
    if (strlen(output) > PATH_MAX - 64) {
        errno = ENAMETOOLONG;
        return fail_errno(ctx, output, "make the folder");
    }
    snprintf(path, sizeof path, "%s/" TEMPORARY_FOLDER "/", output);
    const rst_result result = make_folders(ctx, path);
    /* In a read-only folder that has records, there may be nothing to do. */
    snprintf(path, sizeof path, "%s/" RECORD_FOLDER, output);
    return !is_disk_full() && access(path, F_OK) == 0 ? RST_OK : result;
}

static const char *record_path(const char *output, uint64_t key, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" RECORD_FOLDER "/%016" PRIx64, output, key);
    return path;
}

void remove_stale_temporaries(const settings *given)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" TEMPORARY_FOLDER, given->folder);
    DIR *folder = opendir(path);
    if (!folder) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *end;
        const uint64_t key = strtoull(entry->d_name, &end, 16);
        /* Locks may not reach across machines, so other shards are left alone. */
        if (*end != '-' || !is_in_shard(given, key)) {
            continue;
        }
        const int file = open(record_path(given->folder, key, path), O_RDWR);
        if (file < 0 || flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            unlinkat(dirfd(folder), entry->d_name, 0);
        }
        if (file >= 0) {
            close(file);
        }
    }
    closedir(folder);
}

bool has_record(const char *output, uint64_t key)
{
    char path[PATH_MAX];
    return access(record_path(output, key, path), F_OK) == 0;
}

/* A new record takes its block of the disk at once, so that a full disk leaves no empty one. */
static bool reserve_fingerprint(int file)
{
    const uint64_t none = 0;
    return lseek(file, 0, SEEK_END) != 0 || pwrite(file, &none, sizeof none, 0) == sizeof none;
}

rst_result open_record(rst_context *ctx, const char *output, uint64_t key, record *out)
{
    char path[PATH_MAX];
    out->file = open(record_path(output, key, path), O_RDWR | O_CREAT, 0666);
    const int error = errno;
    if (out->file < 0) { /* it may be up to date */
        out->file = open(path, O_RDONLY);
    }
    if (out->file < 0) {
        errno = error;
        return fail_errno(ctx, path, "write");
    }
    flock(out->file, LOCK_EX); /* on a file system without locks, we go without */
    if (!reserve_fingerprint(out->file)) {
        const rst_result result = fail_errno(ctx, path, "write");
        unlink(path);
        close(out->file);
        return result;
    }
    snprintf(out->stem, sizeof out->stem, "%s/" TEMPORARY_FOLDER "/%016" PRIx64, output, key);
    return RST_OK;
}

void close_record(const record *opened)
{
    close(opened->file);
}

bool read_record(const record *opened, uint64_t *fingerprint, path_list *side_files)
{
    *side_files = (path_list){0};
    struct stat status;
    if (fstat(opened->file, &status) != 0 || status.st_size < (off_t)sizeof *fingerprint ||
        pread(opened->file, fingerprint, sizeof *fingerprint, 0) != sizeof *fingerprint) {
        return false;
    }
    const size_t size = (size_t)status.st_size - sizeof *fingerprint;
    char *text = calloc(size + 1, 1);
    if (!text || pread(opened->file, text, size, sizeof *fingerprint) != (ssize_t)size) {
        free(text);
        return false;
    }
    *side_files = (path_list){text, size};
    return true;
}

/* The fingerprint covers the paths, so after a write that fails, the model is done again. */
void write_record(const record *opened, uint64_t fingerprint, path_list side_files)
{
    (void)!pwrite(opened->file, side_files.text, side_files.size, sizeof fingerprint);
    (void)!ftruncate(opened->file, (off_t)(sizeof fingerprint + side_files.size));
    (void)!pwrite(opened->file, &fingerprint, sizeof fingerprint, 0);
}
