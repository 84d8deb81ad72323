#include "batch/stamp.h"

#include "hash.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    KEPT_LISTINGS = 16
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

bool stamp_model(const char *path, uint64_t *stamp)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    *stamp = hash_input(*stamp, &status);
    return true;
}

typedef struct listing {
    uint64_t key;
    struct dirent **entries;
    int count; /* negative if the folder cannot be read */
} listing;

static int by_letters(const struct dirent **a, const struct dirent **b)
{
    return strcasecmp((*a)->d_name, (*b)->d_name);
}

static int has_letters(const void *name, const void *entry)
{
    return strcasecmp(name, (*(const struct dirent *const *)entry)->d_name);
}

/* Neighbours come in turn, and share the answer. NULL if memory ran out. */
static const listing *list_folder(const char *folder)
{
    static listing kept[KEPT_LISTINGS];
    static const listing none;
    struct stat status;
    if (stat(folder, &status) != 0) {
        return &none;
    }
    const uint64_t key = hash_text(HASH_START, folder);
    listing *slot = &kept[key % KEPT_LISTINGS];
    if (slot->key != key) {
        for (int i = 0; i < slot->count; i++) {
            free(slot->entries[i]);
        }
        free(slot->entries);
        *slot = (listing){key};
        slot->count = scandir(folder, &slot->entries, NULL, by_letters);
        if (slot->count < 0 && errno == ENOMEM) {
            *slot = none;
            return NULL;
        }
    }
    return slot;
}

/* Readers take a name in any letter case, so a missing one counts the spellings that exist. */
static bool stamp_spellings(const char *path, uint64_t *stamp)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const listing *all = list_folder(dirname(folder));
    if (!all) {
        return false;
    }
    struct dirent **first = all->count > 0 ? bsearch(name, all->entries, (size_t)all->count,
                                                     sizeof(void *), has_letters)
                                           : NULL;
    while (first && first > all->entries && has_letters(name, first - 1) == 0) {
        first--;
    }
    uint64_t sum = 0;
    for (; first && first < all->entries + all->count && has_letters(name, first) == 0; first++) {
        sum += hash_text(HASH_START, (*first)->d_name);
    }
    *stamp = hash_number(*stamp, sum);
    return true;
}

bool stamp_side_file(const char *path, uint64_t *stamp)
{
    *stamp = hash_text(*stamp, path);
    return stamp_model(path, stamp) || stamp_spellings(path, stamp);
}

static bool stamp_place(const char *folder, uint64_t *stamp)
{
    char real[PATH_MAX];
    if (!realpath(folder, real)) {
        return false;
    }
    *stamp = hash_text(*stamp, real);
    return true;
}

bool stamp_folders(const char *path, const char *root, uint64_t *stamp)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return stamp_place(dirname(copy), stamp) && (!root || stamp_place(root, stamp));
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
