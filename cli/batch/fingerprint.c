#include "batch/fingerprint.h"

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

uint64_t fingerprint_options(const plan *wanted)
{
    const settings *given = wanted->views.given;
    uint64_t hash = hash_number(hash_text(HASH_START, RST_VERSION), wanted->views.listed_hash);
    hash = given->lights_hash ? hash_number(hash, given->lights_hash) : hash;
    for (const given_option *at = given->given; at->option; at++) {
        const bool affects_files = at->option->group & (OPTIONS_PICTURES | OPTIONS_OUTPUT) ||
                                   at->text == given->root || at->text == given->textures;
        if (at->text && at->text != given->options.cameras && affects_files) {
            hash = hash_text(hash_text(hash, at->option->name), at->text);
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

/* Archivers and cp -p can set a file's mtime, but not its ctime. */
static uint64_t hash_input(uint64_t hash, const struct stat *status)
{
    hash = hash_number(hash_status(hash, status), (uint64_t)status->st_ctim.tv_sec);
    return hash_number(hash, (uint64_t)status->st_ctim.tv_nsec);
}

bool fingerprint_model(const char *path, uint64_t *fingerprint)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    *fingerprint = hash_input(*fingerprint, &status);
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

/* Cached, as the next models are likely to lie in the same folder. NULL if memory ran out. */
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

/* Readers take a name in any letter case, so for a missing file this hashes its other spellings. */
static bool fingerprint_spellings(const char *path, uint64_t *fingerprint)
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
    *fingerprint = hash_number(*fingerprint, sum);
    return true;
}

bool fingerprint_pictures(const rst_options *options, uint64_t *fingerprint)
{
    const char *const paths[] = {options->environment, options->background_image};
    bool known = true;
    for (size_t i = 0; i < COUNT(paths); i++) {
        if (paths[i]) {
            *fingerprint = hash_text(*fingerprint, paths[i]);
            known &= fingerprint_model(paths[i], fingerprint);
        }
    }
    return known;
}

bool fingerprint_side_file(const char *path, uint64_t *fingerprint)
{
    *fingerprint = hash_text(*fingerprint, path);
    return fingerprint_model(path, fingerprint) || fingerprint_spellings(path, fingerprint);
}

static bool fingerprint_real_path(const char *folder, uint64_t *fingerprint)
{
    char real[PATH_MAX];
    if (!realpath(folder, real)) {
        return false;
    }
    *fingerprint = hash_text(*fingerprint, real);
    return true;
}

bool fingerprint_folders(const char *path, const char *root, uint64_t *fingerprint)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return fingerprint_real_path(dirname(copy), fingerprint) &&
           (!root || fingerprint_real_path(root, fingerprint));
}

bool fingerprint_outputs(const plan *wanted, const char *prefix, uint64_t *fingerprint)
{
    for (const output *out = wanted->outputs; out < wanted->outputs + wanted->output_count; out++) {
        for (size_t i = 0; i < file_count(wanted, out); i++) {
            char path[PATH_MAX];
            struct stat status;
            if (!file_name(out, prefix, i, path) || stat(path, &status) != 0) {
                return false;
            }
            *fingerprint = hash_status(*fingerprint, &status);
        }
    }
    return true;
}
