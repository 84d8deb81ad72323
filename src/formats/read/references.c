/* Finds the files that a model refers to, and keeps it from reaching any others. */
#include "formats/read/reader.h"

#include <stdio.h>

typedef enum outcome {
    FOUND,
    MISSING,
    OUTSIDE,
    NOT_A_FILE,
    UNREADABLE,
    NO_MEMORY,
    TOO_LARGE,
} outcome;

enum {
    MAX_NAME_BYTES = 1024,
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
        reader->watcher.notice(reader->watcher.user, path + (reader->relative_paths && *path));
    }
}

static bool ends_search(outcome found)
{
    return found == FOUND || found >= NO_MEMORY;
}

/* The path as the file system wants it. */
static const char *outer_path(const rst_reader *reader, const char *path)
{
    return path + (reader->relative_paths && *path == '/');
}

/* Appends one name of a path, or applies its "." or "..". False if it does not fit. */
static bool append_name(char path[RST_MAX_PATH], const char *name, size_t size)
{
    size_t length = strlen(path);
    if (size == 2 && name[0] == '.' && name[1] == '.') {
        path[length ? rst_base_name(path) - path - 1 : 0] = '\0';
    } else if (size > 1 || (size == 1 && name[0] != '.')) {
        if (length + size + 2 > RST_MAX_PATH) {
            return false;
        }
        snprintf(path + length, size + 2, "/%s", name);
    }
    return true;
}

bool rst_resolve_path(const rst_reader *reader, const char *path, char real[RST_MAX_PATH])
{
    if (reader->files->resolve) {
        return reader->files->resolve(reader->files->user, path, real);
    }
    real[0] = '\0';
    for (const char *name = path; *name; name += *name == '/') {
        size_t size = strcspn(name, "/");
        if (!append_name(real, name, size)) {
            return false;
        }
        name += size;
    }
    if (!real[0]) {
        memcpy(real, "/", 2);
    }
    return true;
}

/* A folder whose names are in the memo table, under keys that start with this struct's address. */
typedef struct listing {
    rst_reader *reader; /* NULL until it is listed */
} listing;

static void *name_in(const listing *folder, const char *name, bool exact)
{
    char key[MAX_NAME_BYTES + 32];
    snprintf(key, sizeof key, "%p/%s", (const void *)folder, name);
    return exact ? rst_memo_get(folder->reader, RST_MEMO_EXACT_NAME, key, strlen(key), sizeof(bool))
                 : rst_memo_get_name(folder->reader, RST_MEMO_SPELLING, key, sizeof(char *));
}

static bool add_name(void *names, const char *name)
{
    const listing *folder = names;
    if (strlen(name) > MAX_NAME_BYTES) {
        return true;
    }
    bool *exists = name_in(folder, name, true);
    const char **spelling = name_in(folder, name, false);
    if (!exists || !spelling) {
        return false;
    }
    *exists = true;
    /* The least of several matches, as the order of entries differs by machine. */
    if (!*spelling || strcmp(name, *spelling) < 0) {
        *spelling = rst_scratch_text(folder->reader, name, strlen(name));
    }
    return *spelling != NULL;
}

/* Corrects the letter case of the path's last name, if only that keeps it from existing. Each
 * folder is listed once. False when out of memory. */
static bool correct_case(rst_reader *reader, char *path, size_t folder_length)
{
    const rst_file_system *files = reader->files;
    char *name = path + folder_length + 1;
    char parent[RST_MAX_PATH];
    char real[RST_MAX_PATH];
    snprintf(parent, sizeof parent, "%.*s", (int)folder_length + 1, path);
    if (!files->list || (files->resolve && files->resolve(files->user, path, real)) ||
        strlen(name) > MAX_NAME_BYTES || !rst_resolve_path(reader, parent, real) ||
        !is_allowed(reader, real)) {
        return true;
    }
    tell_watcher(reader, path);
    listing *folder = rst_memo_get(reader, RST_MEMO_FOLDER, real, strlen(real), sizeof *folder);
    if (folder && !folder->reader) {
        folder->reader = reader;
        folder =
            files->list(files->user, outer_path(reader, real), add_name, folder) ? folder : NULL;
    }
    const bool *exists = folder ? name_in(folder, name, true) : NULL;
    const char **spelling = exists ? name_in(folder, name, false) : NULL;
    if (spelling && *spelling && !*exists) {
        memcpy(name, *spelling, strlen(name) + 1);
    }
    return spelling != NULL;
}

/* Joins a reference to the model's folder by its text, looking only into allowed folders. */
static outcome join(rst_reader *reader, const char *reference, char path[RST_MAX_PATH])
{
    bool from_top = reference[0] == '/' || strcmp(reader->folder, "/") == 0;
    snprintf(path, RST_MAX_PATH, "%s", from_top ? "" : reader->folder);
    for (const char *name = reference; *name; name += *name == '/') {
        size_t size = strcspn(name, "/");
        size_t length = strlen(path);
        bool may_look = is_allowed(reader, path);
        if (!append_name(path, name, size)) {
            return MISSING;
        }
        if (may_look && strlen(path) > length && !correct_case(reader, path, length)) {
            return NO_MEMORY;
        }
        name += size;
    }
    if (!path[0]) {
        memcpy(path, "/", 2);
    }
    return FOUND;
}

/* Whether the last folder that exists on a missing file's path lies outside. Cuts the path. */
static bool leads_outside(const rst_reader *reader, char *path)
{
    char real[RST_MAX_PATH];
    bool outside = false;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (is_allowed(reader, path)) {
            if (!rst_resolve_path(reader, path, real)) {
                break;
            }
            outside = !is_allowed(reader, real);
        }
        *slash = '/';
    }
    return outside;
}

static outcome open_resolved(rst_reader *reader, const char *real, rst_source *out)
{
    const rst_file_system *files = reader->files;
    rst_file file = {0};
    switch (files->open(files->user, outer_path(reader, real), &file)) {
    case RST_OK:
        break;
    case RST_ERR_IO:
        return files->resolve ? UNREADABLE : MISSING;
    case RST_ERR_UNSUPPORTED:
        return NOT_A_FILE;
    case RST_ERR_MEMORY:
        return NO_MEMORY;
    case RST_ERR_LIMIT:
        return TOO_LARGE;
    default:
        return UNREADABLE;
    }
    *out = rst_source_of(file);
    if (!file.identity[0] && !file.identity[1]) { /* the path's place in the table stands in */
        out->file.identity[1] =
            (uintptr_t)rst_memo_get(reader, RST_MEMO_PATH, real, strlen(real), 0);
        return out->file.identity[1] ? FOUND : NO_MEMORY;
    }
    return FOUND;
}

static outcome try_path(rst_reader *reader, const char *reference, rst_source *out)
{
    char path[RST_MAX_PATH];
    char real[RST_MAX_PATH];
    outcome joined = join(reader, reference, path);
    if (joined != FOUND) {
        return joined;
    }
    /* Refused before it is looked at, so that no message tells what exists out there. */
    if (!is_allowed(reader, path)) {
        return OUTSIDE;
    }
    tell_watcher(reader, path);
    if (!rst_resolve_path(reader, path, real)) {
        return leads_outside(reader, path) ? OUTSIDE : MISSING;
    }
    return is_allowed(reader, real) ? open_resolved(reader, real, out) : OUTSIDE;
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
    outcome last = first;
    for (const char *c = path; *c && !ends_search(last); c++) {
        last = *c == '/' && slashes-- <= MAX_TAILS ? try_path(reader, c + 1, out) : last;
    }
    for (size_t i = 0; i < RST_COUNT(usual_folders) && !ends_search(last); i++) {
        char nearby[RST_MAX_PATH + 16];
        snprintf(nearby, sizeof nearby, "%s/%s", usual_folders[i], rst_base_name(path));
        last = try_path(reader, nearby, out);
    }
    return ends_search(last) ? last : first;
}

static outcome search_spellings(rst_reader *reader, const char *reference, rst_source *out)
{
    char path[RST_MAX_PATH];
    const char *after_scheme = rst_after_prefix(reference, "file://");
    if (snprintf(path, sizeof path, "%s", after_scheme ? after_scheme : reference) >=
        RST_MAX_PATH) {
        return MISSING;
    }
    for (char *c = path; *c; c++) {
        *c = *c == '\\' ? '/' : *c;
    }
    if (!strchr(path, '%')) {
        return search(reader, path, out);
    }
    char decoded[RST_MAX_PATH];
    memcpy(decoded, path, sizeof decoded);
    rst_decode_percents(decoded);
    outcome first = search(reader, decoded, out);
    outcome second = ends_search(first) ? first : search(reader, path, out);
    return ends_search(second) ? second : first;
}

static const char *const causes[] = {
    [MISSING] = "does not exist",
    [OUTSIDE] = "lies outside the model's folder; allow it with a root folder (--root)",
    [NOT_A_FILE] = "is not a regular file",
    [UNREADABLE] = "cannot be opened",
    [TOO_LARGE] = "exceeds a limit on size",
};

static rst_result result_of(outcome found)
{
    return found == TOO_LARGE ? RST_ERR_LIMIT : RST_ERR_IO;
}

rst_result rst_open_path(rst_reader *reader, const char *path, rst_source *out)
{
    *out = (rst_source){0};
    char real[RST_MAX_PATH];
    outcome found =
        rst_resolve_path(reader, path, real) ? open_resolved(reader, real, out) : MISSING;
    RST_NEED(reader, found != NO_MEMORY);
    return found == FOUND ? rst_source_check_size(reader->ctx, out, reader->limits.file_bytes)
                          : RST_FAIL(reader, result_of(found), "the file %s", causes[found]);
}

rst_result rst_open_reference(rst_reader *reader, const char *reference, rst_source *out)
{
    *out = (rst_source){0};
    outcome found = reader->folder ? search_spellings(reader, reference, out) : MISSING;
    /* Windows programs write Latin-1, but the file's name has become UTF-8 on its way here. */
    if (reader->folder && !ends_search(found) &&
        reference[rst_utf8_valid_bytes(reference, strlen(reference))]) {
        const char *recoded = rst_keep_name(reader, reference, strlen(reference));
        outcome second = recoded ? search_spellings(reader, recoded, out) : NO_MEMORY;
        found = ends_search(second) ? second : found;
    }
    RST_NEED(reader, found != NO_MEMORY);
    if (found == FOUND) {
        return RST_OK;
    }
    const char *colon = strstr(reference, "://");
    bool url = colon && colon - reference > 1 && !rst_after_prefix(reference, "file:");
    return RST_FAIL(reader, result_of(found), "\"%.300s\" %s", reference,
                    url ? "is a URL, and those are never fetched"
                    : reader->folder
                        ? causes[found]
                        : "is a separate file, but the model has no folder; name one (--root)");
}

rst_result rst_open_in_folder(rst_reader *reader, const char *folder, const char *name,
                              rst_source *out)
{
    *out = (rst_source){0};
    char real[RST_MAX_PATH];
    if (!rst_resolve_path(reader, folder, real)) {
        return RST_FAIL(reader, RST_ERR_IO, "\"%.300s\" is in \"%.300s\", which does not exist",
                        name, folder);
    }
    const char *own = reader->folder;
    reader->folder = real;
    rst_result result = rst_open_reference(reader, name, out);
    reader->folder = own;
    return result;
}
