#include "batch/stamp.h"

#include "batch/records.h"
#include "batch/walk.h"
#include "hash.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PLY_HEADER_BYTES = 1 << 16,
    MOST_JSON_BYTES = 1 << 26,
};

uint64_t stamp_options(const plan *wanted)
{
    const settings *given = wanted->views.given;
    uint64_t hash = hash_number(hash_text(HASH_START, RST_VERSION), wanted->views.listed.hash);
    for (size_t i = 0; i < option_count; i++) {
        const char *text = given->texts[i];
        const bool bears = options[i].group & (OPTIONS_PICTURES | OPTIONS_BATCH_OUTPUT);
        if (text && text != given->cameras && (bears || text == given->root)) {
            hash = hash_text(hash_text(hash, options[i].name), text);
        }
    }
    return hash;
}

static uint64_t hash_status(uint64_t hash, const struct stat *status)
{
    hash = hash_number(hash, (uint64_t)status->st_size);
    hash = hash_number(hash, (uint64_t)status->st_mtim.tv_sec);
    return hash_number(hash, (uint64_t)status->st_mtim.tv_nsec);
}

/* Archives and copies may set the time of modification, but nothing can set that of change. */
static uint64_t hash_input(uint64_t hash, const struct stat *status)
{
    hash = hash_number(hash_status(hash, status), (uint64_t)status->st_ctim.tv_sec);
    return hash_number(hash, (uint64_t)status->st_ctim.tv_nsec);
}

static bool ends_in(const char *path, const char *const *extensions, size_t count)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < count; i++) {
        if (strcasecmp(dot + 1, extensions[i]) == 0) {
            return true;
        }
    }
    return false;
}

static bool head_holds(FILE *file, size_t size, const char *text)
{
    char *head = size <= MOST_JSON_BYTES ? malloc(size + 1) : NULL;
    const bool holds = !head || memmem(head, fread(head, 1, size, file), text, strlen(text));
    free(head);
    return holds;
}

/* When in doubt, it does. */
static bool may_name_other_files(const char *path)
{
    static const char *const closed_formats[] = {"stl", "3mf"};
    FILE *file = ends_in(path, closed_formats, COUNT(closed_formats)) ? NULL : fopen(path, "rb");
    if (!file) {
        return false;
    }
    uint8_t start[16] = {0};
    bool may = fread(start, 1, sizeof start, file) > 0;
    if (memcmp(start, "glTF", 4) == 0) {
        const size_t json_bytes =
            start[12] | start[13] << 8 | start[14] << 16 | (size_t)start[15] << 24;
        may = head_holds(file, json_bytes + 4, "\"uri\"");
    } else if (memcmp(start, "ply", 3) == 0) {
        may = head_holds(file, PLY_HEADER_BYTES, "ile "); /* comment TextureFile NAME */
    }
    fclose(file);
    return may;
}

/* A batch's own pictures, such as a.obj.png, may lie among the models. */
static bool is_batch_output(const char *path)
{
    char text[PATH_MAX + sizeof RECORD_FOLDER];
    snprintf(text, PATH_MAX, "%s", path);
    bool named_after_model = false;
    for (char *dot; !named_after_model && (dot = strrchr(strrchr(text, '/'), '.'));) {
        *dot = '\0';
        named_after_model = rst_is_model_path(text);
    }
    for (char *slash; named_after_model && (slash = strrchr(text, '/')); *slash = '\0') {
        stpcpy(slash + 1, RECORD_FOLDER);
        if (access(text, F_OK) == 0) {
            return true;
        }
    }
    return false;
}

static bool add_companion(void *hash, const char *path)
{
    static const char *const data[] = {"bin", "glbin", "glbuf", "mtl"};
    static const char *const pictures[] = {"png", "jpg", "jpeg", "webp", "tga", "bmp"};
    struct stat status;
    if ((ends_in(path, data, COUNT(data)) ||
         (ends_in(path, pictures, COUNT(pictures)) && !is_batch_output(path))) &&
        stat(path, &status) == 0) {
        *(uint64_t *)hash = hash_input(hash_text(*(uint64_t *)hash, strrchr(path, '/')), &status);
    }
    return true;
}

static bool pass_over(void *hash, const char *path)
{
    (void)hash;
    (void)path;
    return true;
}

typedef struct folder_stamp {
    char folder[PATH_MAX];
    uint64_t hash;
} folder_stamp;

/* Readers search a model's folder for what it names, so every buffer, material library and picture
 * there counts. Neighbours come in turn, and share the answer. */
static bool stamp_folder(const char *folder, folder_stamp *last, uint64_t *stamp)
{
    if (strcmp(folder, last->folder) != 0) {
        char real[PATH_MAX];
        *last = (folder_stamp){.hash = HASH_START};
        if (!realpath(folder, real) ||
            !walk(real, &(walker){add_companion, pass_over, false, &last->hash})) {
            return false;
        }
        snprintf(last->folder, sizeof last->folder, "%s", folder);
    }
    *stamp = hash_number(*stamp, last->hash);
    return true;
}

bool stamp_model(const char *path, const char *root, uint64_t *stamp)
{
    static folder_stamp last_folder, last_root;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    *stamp = hash_input(*stamp, &status);
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return !may_name_other_files(path) || (stamp_folder(dirname(copy), &last_folder, stamp) &&
                                           (!root || stamp_folder(root, &last_root, stamp)));
}

bool stamp_outputs(const plan *wanted, const char *prefix, uint64_t *stamp)
{
    for (const output *out = wanted->outputs; out < wanted->outputs + wanted->output_count; out++) {
        for (size_t i = 0; i < file_count(wanted, out); i++) {
            char path[PATH_MAX];
            struct stat status;
            if (!file_name(out, prefix, i, path) || stat(path, &status) != 0) {
                return false;
            }
            *stamp = hash_status(*stamp, &status);
        }
    }
    return true;
}
