/* Names of files, and words in them. Letter case is ASCII's in every locale. */
#ifndef RST_FORMATS_NAMES_H
#define RST_FORMATS_NAMES_H

#include "base/common.h"

static inline char rst_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* What follows `prefix` in `text`, in any letter case; NULL if it does not start so. */
static inline const char *rst_after_prefix(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++) {
        if (rst_lower(*text) != rst_lower(*prefix)) {
            return NULL;
        }
    }
    return text;
}

static inline bool rst_same_name(const char *a, const char *b)
{
    const char *rest = rst_after_prefix(a, b);
    return rest && !*rest;
}

/* Whether a word is in a list that spaces separate, in any letter case. */
static inline bool rst_is_listed(const char *list, const char *word)
{
    for (; *word && *list; list += strcspn(list, " "), list += *list == ' ') {
        const char *rest = rst_after_prefix(list, word);
        if (rest && (!*rest || *rest == ' ')) {
            return true;
        }
    }
    return false;
}

static inline const char *rst_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Without the dot; "" if there is none. */
static inline const char *rst_extension(const char *path)
{
    const char *dot = strrchr(rst_base_name(path), '.');
    return dot ? dot + 1 : "";
}

/* Puts the file's name before the message of a failure. */
static inline rst_result rst_name_failure(rst_context *ctx, rst_result result, const char *name)
{
    if (result != RST_OK) {
        size_t length = strlen(name);
        const size_t most = 500; /* leaves room for the cause */
        rst_fail(ctx, result, "%s%s: %s", length > most ? "..." : "",
                 name + (length > most ? length - most : 0), rst_error_message(ctx));
    }
    return result;
}

#endif
