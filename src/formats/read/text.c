#include "formats/read/text.h"

#include <math.h>

enum {
    EXACT_POWERS = 22,
    MAX_EXPONENT = 400
};

typedef struct decimal {
    uint64_t digits;
    int64_t exponent;
} decimal;

size_t rst_line_number(const char *start, const char *at)
{
    size_t line = 1;
    for (const char *c = start; c < at; c++) {
        line += *c == '\r' || (*c == '\n' && (c == start || c[-1] != '\r'));
    }
    return line;
}

static const char *add_digits(const char *at, bool after_point, decimal *number)
{
    for (; rst_is_digit(*at); at++) {
        bool fits = number->digits < 100000000000000000u;
        number->digits = fits ? number->digits * 10 + (uint64_t)(*at - '0') : number->digits;
        number->exponent += (int)!fits - (int)after_point;
    }
    return at;
}

static double value_of(decimal number)
{
    static const double tens[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    double value = (double)(int64_t)number.digits;
    int64_t exponent = RST_CLAMP(number.exponent, -MAX_EXPONENT, MAX_EXPONENT);
    for (; exponent > EXACT_POWERS; exponent -= EXACT_POWERS) {
        value *= tens[EXACT_POWERS];
    }
    for (; exponent < -EXACT_POWERS; exponent += EXACT_POWERS) {
        value /= tens[EXACT_POWERS];
    }
    return exponent < 0 ? value / tens[-exponent] : value * tens[exponent];
}

/* "inf", "nan(ind)", and Microsoft's "1.#INF00" and "1.#QNAN". */
static const char *parse_not_finite(const char *at, double sign, double *out)
{
    bool infinite = rst_after_prefix(at, "inf") || rst_after_prefix(at, "1.#inf");
    if (!infinite && !rst_after_prefix(at, "nan") && !rst_after_prefix(at, "1.#")) {
        return NULL;
    }
    *out = infinite ? sign * INFINITY : NAN;
    return rst_skip_word(at);
}

const char *rst_parse_any_number(const char *at, double *out)
{
    double sign = *at == '-' ? -1 : 1;
    const char *first = at + (*at == '-' || *at == '+');
    decimal number = {0};
    at = add_digits(first, false, &number);
    bool has_digits = at > first;
    if (*at == '.' || (*at == ',' && rst_is_digit(at[1]))) {
        has_digits |= rst_is_digit(at[1]);
        at = add_digits(at + 1, true, &number);
    }
    if (rst_lower(*at) == 'e' || rst_lower(*at) == 'd') {
        int64_t exponent = 0;
        at = rst_parse_integer(at + 1, &exponent);
        number.exponent += exponent;
    }
    at = at && *at == ',' && rst_ends_word(at[1]) ? at + 1 : at;
    if (!at || !has_digits || (!rst_ends_word(*at) && *at != '#') ||
        rst_after_prefix(first, "1.#")) {
        return parse_not_finite(first, sign, out);
    }
    *out = sign * value_of(number);
    return at;
}
