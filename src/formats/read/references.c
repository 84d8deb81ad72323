/* Finds the files that a model refers to, and keeps it from reaching any others. */
#include "formats/read/reader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum outcome {
    FOUND,
    MISSING,
    OUTSIDE,
    NOT_A_FILE,
    UNREADABLE,
    NO_MEMORY,
} outcome;

enum {
    MAX_TAILS = 8 /* of a foreign path's last folders that are tried nearby */
};

static bool lies_under(const char *path, const char *folder)
{
    if (!folder) {
        return false;
    }
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static bool is_allowed(const rst_reader *reader, const char *path)
{
    return lies_under(path, reader->folder) || lies_under(path, reader->root);
}

static void tell_watcher(const rst_reader *reader, const char *path)
{
    if (reader->watcher.notice) {
        reader->watcher.notice(reader->watcher.user, path);
    }
}

/* Notes how a name in the folder is spelt, under the folder's place in memory and the name. */
static const char **spelling_of(rst_reader *reader, const bool *listed, const char *name)
{
    char key[NAME_MAX + 32];
    snprintf(key, sizeof key, "%p/%s", (const void *)listed, name);
    return rst_memo_get_name(reader, RST_MEMO_SPELLING, key, sizeof(char *));
}

static bool list_folder(rst_reader *reader, const char *path, const bool *listed)
{
    DIR *folder = opendir(path);
    if (!folder) {
        return errno != ENOMEM;
    }
    bool whole = true;
    for (struct dirent *entry = NULL; whole && (entry = readdir(folder));) {
        const char **spelling = spelling_of(reader, listed, entry->d_name);
        /* The least of several matches, as the order of entries differs by machine. */
        if (spelling && (!*spelling || strcmp(entry->d_name, *spelling) < 0)) {
            *spelling = rst_scratch_text(reader, entry->d_name, strlen(entry->d_name));
        }
        whole = spelling && *spelling;
    }
    closedir(folder);
    return whole;
}

/* Corrects the letter case of the path's last name, if only that keeps it from existing. Each
 * folder is listed once. False when out of memory. */
static bool correct_case(rst_reader *reader, char *path, size_t folder_length)
{
    char *name = path + folder_length + 1;
    char folder[PATH_MAX];
    char real[PATH_MAX];
    struct stat status;
    snprintf(folder, sizeof folder, "%.*s", (int)folder_length + 1, path);
    if (lstat(path, &status) == 0 || strlen(name) > NAME_MAX || !realpath(folder, real) ||
        !is_allowed(reader, real)) {
        return true;
    }
    tell_watcher(reader, path);
    bool *listed = rst_memo_get(reader, RST_MEMO_FOLDER, real, strlen(real), sizeof *listed);
    if (!listed || (!*listed && !list_folder(reader, real, listed))) {
        return false;
    }
    *listed = true;
    const char **spelling = spelling_of(reader, listed, name);
    if (spelling && *spelling) {
        memcpy(name, *spelling, strlen(name) + 1);
    }
    return spelling != NULL;
}

/* Joins a reference to the model's folder by its text, looking only into allowed folders. */
static outcome join(rst_reader *reader, const char *reference, char path[PATH_MAX])
{
    bool from_top = reference[0] == '/' || strcmp(reader->folder, "/") == 0;
    size_t length = (size_t)snprintf(path, PATH_MAX, "%s", from_top ? "" : reader->folder);
    for (const char *name = reference; *name; name += *name == '/') {
        size_t size = strcspn(name, "/");
        if (size == 2 && name[0] == '.' && name[1] == '.') {
            length = length ? (size_t)(rst_base_name(path) - path) - 1 : 0;
            path[length] = '\0';
        } else if (size > 1 || (size == 1 && name[0] != '.')) {
            if (length + size + 2 > PATH_MAX) {
                return MISSING;
            }
            bool may_look = is_allowed(reader, path);
            snprintf(path + length, size + 2, "/%s", name);
            if (may_look && !correct_case(reader, path, length)) {
                return NO_MEMORY;
            }
            length += size + 1;
        }
        name += size;
    }
    return FOUND;
}

/* Whether the last folder that exists on a missing file's path lies outside. Cuts the path. */
static bool leads_outside(const rst_reader *reader, char *path)
{
    char real[PATH_MAX];
    bool outside = false;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (is_allowed(reader, path)) {
            if (!realpath(path, real)) {
                break;
            }
            outside = !is_allowed(reader, real);
        }
        *slash = '/';
    }
    return outside;
}

static outcome try_path(rst_reader *reader, const char *reference, rst_source *out)
{
    char path[PATH_MAX];
    char real[PATH_MAX];
    outcome joined = join(reader, reference, path);
    if (joined != FOUND) {
        return joined;
    }
    /* Refused before it is looked at, so that no message tells what exists out there. */
    if (!is_allowed(reader, path)) {
        return OUTSIDE;
    }
    tell_watcher(reader, path);
    if (!realpath(path, real)) {
        return leads_outside(reader, path) ? OUTSIDE : MISSING;
    }
    if (!is_allowed(reader, real)) {
        return OUTSIDE;
    }
    struct stat status;
    if (lstat(real, &status) != 0 || !S_ISREG(status.st_mode)) {
        return NOT_A_FILE;
    }
    int file = open(real, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (file < 0) {
        return UNREADABLE;
    }
    *out = (rst_source){.file = file,
                        .size = (uint64_t)status.st_size,
                        .open = true,
                        .identity = {status.st_dev, status.st_ino}};
    return FOUND;
}

/* Tries the path, then its ever shorter tails, then the folders in which textures are often put.
 * A failure is that of the path itself. */
static outcome search(rst_reader *reader, const char *path, rst_source *out)
{
    static const char *const usual_folders[] = {"textures", "texture", "maps", "images"};
    outcome first = try_path(reader, path, out);
    size_t slashes = 0;
    for (const char *c = path; *c; c++) {
        slashes += *c == '/';
    }
    for (const char *c = path; *c && !out->open; c++) {
        if (*c == '/' && slashes-- <= MAX_TAILS && try_path(reader, c + 1, out) == NO_MEMORY) {
            return NO_MEMORY;
        }
    }
    for (size_t i = 0; i < RST_COUNT(usual_folders) && !out->open; i++) {
        char nearby[PATH_MAX + 16];
        snprintf(nearby, sizeof nearby, "%s/%s", usual_folders[i], rst_base_name(path));
        if (try_path(reader, nearby, out) == NO_MEMORY) {
            return NO_MEMORY;
        }
    }
    return out->open && first != NO_MEMORY ? FOUND : first;
}

static outcome search_spellings(rst_reader *reader, const char *reference, rst_source *out)
{
    char path[PATH_MAX];
    const char *after_scheme = rst_after_prefix(reference, "file://");
    if (snprintf(path, sizeof path, "%s", after_scheme ? after_scheme : reference) >= PATH_MAX) {
        return MISSING;
    }
    for (char *c = path; *c; c++) {
        *c = *c == '\\' ? '/' : *c;
    }
    if (!strchr(path, '%')) {
        return search(reader, path, out);
    }
    char decoded[PATH_MAX];
    memcpy(decoded, path, sizeof decoded);
    rst_decode_percents(decoded);
    outcome first = search(reader, decoded, out);
    outcome second = first == FOUND || first == NO_MEMORY ? first : search(reader, path, out);
    return second == FOUND || second == NO_MEMORY ? second : first;
}

rst_result rst_open_reference(rst_reader *reader, const char *reference, rst_source *out)
{
    static const char *const causes[] = {
        [MISSING] = "does not exist",
        [OUTSIDE] = "lies outside the model's folder; allow it with a root folder (--root)",
        [NOT_A_FILE] = "is not a regular file",
        [UNREADABLE] = "cannot be opened",
    };
    *out = (rst_source){0};
    const char *cause = "is a separate file, but the model has no folder; name one (--root)";
    if (reader->folder) {
        outcome found = search_spellings(reader, reference, out);
        /* Windows programs write Latin-1, but the file's name has become UTF-8 on its way here. */
        const char *recoded =
            out->open ? reference : rst_keep_name(reader, reference, strlen(reference));
        RST_NEED(reader, recoded && found != NO_MEMORY);
        if (strcmp(recoded, reference) != 0) {
            RST_NEED(reader, search_spellings(reader, recoded, out) != NO_MEMORY);
        }
        cause = causes[found];
    }
    if (out->open) {
        return RST_OK;
    }
    const char *colon = strstr(reference, "://");
    if (colon && colon - reference > 1 && !rst_after_prefix(reference, "file:")) {
        cause = "is a URL, and those are never fetched";
    }
    return RST_FAIL(reader, RST_ERR_IO, "\"%.300s\" %s", reference, cause);
}
