/* Words and numbers in text that ends with a line break and RST_TEXT_PADDING readable bytes.
 * Nothing here depends on the locale or the C library. A line ends at LF, CR or both. */
#ifndef RST_FORMATS_TEXT_H
#define RST_FORMATS_TEXT_H

#include "formats/names.h"

enum {
    RST_TEXT_PADDING = 16
};

static inline bool rst_is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* Control characters count as spaces: DOS ends a file with one, and some writers pad with zeros. */
static inline bool rst_ends_word(char c)
{
    return (unsigned char)c <= ' ';
}

static inline bool rst_is_digit(char c)
{
    return (unsigned char)(c - '0') <= 9;
}

static inline const char *rst_skip_spaces(const char *at)
{
    while (rst_ends_word(*at) && !rst_is_line_end(*at)) {
        at++;
    }
    return at;
}

/* Skips line breaks too. */
static inline const char *rst_skip_blanks(const char *at, const char *end)
{
    while (at < end && rst_ends_word(*at)) {
        at++;
    }
    return at;
}

#define RST_BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline const char *rst_skip_mark(const char *at)
{
    const char *rest = rst_after_prefix(at, RST_BYTE_ORDER_MARK);
    return rest ? rest : at;
}

static inline const char *rst_skip_word(const char *at)
{
    while (!rst_ends_word(*at)) {
        at++;
    }
    return at;
}

/* The first `a` or `b`; else a place at or a little past the end. */
static inline const char *rst_find_either(const char *at, const char *end, char a, char b)
{
    const uint64_t ones = 0x0101010101010101u;
    for (; at < end; at += 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        uint64_t with_a = word ^ ones * (uint8_t)a;
        uint64_t with_b = word ^ ones * (uint8_t)b;
        uint64_t zeros = (((with_a - ones) & ~with_a) | ((with_b - ones) & ~with_b)) & ones << 7;
        if (zeros) {
            return at + __builtin_ctzll(zeros) / 8;
        }
    }
    return at;
}

static inline const char *rst_line_end(const char *at, const char *end)
{
    return rst_find_either(at, end, '\n', '\r');
}

/* The first word of the next line that has one, or `end`. */
static inline const char *rst_next_line(const char *at, const char *end)
{
    return rst_skip_blanks(rst_line_end(at, end), end);
}

/* If the text starts with that word, in any letter case: the next word or the line's end. */
static inline const char *rst_after_word(const char *at, const char *word)
{
    at = rst_after_prefix(at, word);
    return at && rst_ends_word(*at) ? rst_skip_spaces(at) : NULL;
}

/* The length of the rest of the line, without the spaces at its end. */
static inline size_t rst_rest_of_line(const char *at)
{
    size_t length = 0;
    for (size_t i = 0; !rst_is_line_end(at[i]); i++) {
        length = rst_ends_word(at[i]) ? length : i + 1;
    }
    return length;
}

/* The number, from 1, of the line that `at` is on. */
size_t rst_line_number(const char *start, const char *at);

/* Reads digits with an optional sign, saturating near 2^62. Returns their end, or NULL. */
static inline const char *rst_parse_integer(const char *at, int64_t *out)
{
    bool negative = *at == '-';
    at += negative || *at == '+';
    const char *start = at;
    uint64_t value = 0;
    for (; rst_is_digit(*at); at++) {
        value = value * 10 + (uint64_t)(*at - '0');
    }
    int64_t magnitude = at - start > 18 ? INT64_MAX / 2 : (int64_t)value;
    *out = negative ? -magnitude : magnitude;
    return at > start ? at : NULL;
}

const char *rst_parse_any_number(const char *at, double *out);

/* Reads a word that is a number, and returns its end, or NULL. It may have a decimal comma, be
 * followed by a comma or a comment, or be any C library's spelling of infinity or NaN. Up to 15
 * digits with an exponent up to 22 round correctly; others are off by a few units of a double's
 * last place at most. */
RST_INLINE const char *rst_parse_number(const char *start, double *out)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                  1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    bool negative = *start == '-';
    const char *first = start + negative;
    const char *at = first;
    uint64_t digits = 0;
    for (; rst_is_digit(*at); at++) {
        digits = digits * 10 + (uint64_t)(*at - '0');
    }
    const char *point = at;
    if (*at == '.') {
        for (point = ++at; rst_is_digit(*at); at++) {
            digits = digits * 10 + (uint64_t)(*at - '0');
        }
    }
    if (RST_UNLIKELY(!rst_ends_word(*at) || !rst_is_digit(*first) || at - first > 18)) {
        return rst_parse_any_number(start, out);
    }
    double magnitude = (double)(int64_t)digits / tens[at - point];
    *out = negative ? -magnitude : magnitude;
    return at;
}

/* Reads up to `most` numbers from a line and returns how many. *at moves to the next word. */
RST_INLINE size_t rst_parse_numbers(const char **at, double *values, size_t most)
{
    size_t count = 0;
    const char *next = rst_skip_spaces(*at);
    for (; count < most && !rst_is_line_end(*next); count++) {
        const char *end = rst_parse_number(next, &values[count]);
        if (!end) {
            break;
        }
        next = rst_skip_spaces(end);
    }
    *at = next;
    return count;
}

#endif
