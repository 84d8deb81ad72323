/* One option's value: from text to numbers, through the row's rules, into its field. */
#include "base/float_mode.h"
#include "options/options.h"

#include <rastrum/math.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_NUMBERS = 4,
    MAX_DIGITS = 400, /* more than any double needs, written without an exponent */
    MAX_EXPONENT = 100000,
};

#define MAX_AMOUNT 1e18

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* strtod rounds correctly, but its decimal point is the locale's. So 1.25e3 goes to it as 125e1. */
const char *rst_scan_number(const char *text, double *value)
{
    char plain[MAX_DIGITS + 16];
    text += strspn(text, " \t");
    plain[0] = *text == '-' ? '-' : '+';
    text += *text == '-' || *text == '+';
    size_t length = 1;
    long exponent = 0;
    for (bool in_fraction = false; length < MAX_DIGITS; text++) {
        if (is_digit(*text)) {
            plain[length++] = *text;
            exponent -= in_fraction;
        } else if (*text == '.' && !in_fraction) {
            in_fraction = true;
        } else {
            break;
        }
    }
    if (lower(*text) == 'e' && is_digit(text[1 + (text[1] == '-' || text[1] == '+')])) {
        char *end;
        const long written = strtol(text + 1, &end, 10);
        exponent += RST_CLAMP(written, -MAX_EXPONENT, MAX_EXPONENT);
        text = end;
    }
    snprintf(plain + length, sizeof plain - length, "e%ld", exponent);
    *value = strtod(plain, NULL);
    return length > 1 ? text : NULL;
}

static const char *next_word(const char *words)
{
    words += strcspn(words, " ");
    return words + (*words == ' ');
}

/* The word's place in the list, or -1. A plus sign before a word may be left out. */
static int find_word(const char *words, const char *text)
{
    for (int index = 0; *words; index++, words = next_word(words)) {
        const char *word = words + (*words == '+' && *text != '+');
        size_t i = 0;
        while (text[i] && text[i] != ' ' && lower(text[i]) == lower(word[i])) {
            i++;
        }
        if (!text[i] && (word[i] == ' ' || !word[i])) {
            return index;
        }
    }
    return -1;
}

static int count_words(const char *words)
{
    int count = 0;
    for (; *words; words = next_word(words)) {
        count++;
    }
    return count;
}

/* Text to numbers. Each returns how many it read, or 0 if the text is not of its kind. */

static size_t read_list(const char *text, const char *separators, double numbers[MAX_NUMBERS])
{
    for (size_t count = 1; count <= MAX_NUMBERS; count++) {
        text = rst_scan_number(text, &numbers[count - 1]);
        if (text && !*text) {
            return count;
        }
        if (!text || !strchr(separators, *text++)) {
            break;
        }
    }
    return 0;
}

static size_t read_color(const char *text, double *argb)
{
    text += *text == '#';
    const size_t digits = strspn(text, "0123456789abcdefABCDEF");
    const uint32_t value = (uint32_t)strtoul(text, NULL, 16);
    *argb = digits == 6 ? 0xff000000u | value : value << 24 | value >> 8;
    return (digits == 6 || digits == 8) && !text[digits];
}

static size_t read_amount(const char *text, double thousand, double *amount)
{
    const char *suffix = rst_scan_number(text, amount);
    const int power = suffix && *suffix ? find_word("K M G T", suffix) + 1 : 0;
    for (int i = 0; i < power; i++) {
        *amount *= thousand;
    }
    return suffix && (power || !*suffix);
}

static size_t read_numbers(const rst_option *option, const char *text, double numbers[MAX_NUMBERS])
{
    switch (option->type) {
    case RST_OPTION_FLAG:
        numbers[0] = *text ? find_word("false true", text) : 1;
        return numbers[0] >= 0;
    case RST_OPTION_WORD:
        numbers[0] = option->low + find_word(option->words, text);
        return numbers[0] >= option->low;
    case RST_OPTION_COLOR:
        return read_color(text, numbers);
    case RST_OPTION_AMOUNT:
    case RST_OPTION_BYTES:
        return read_amount(text, option->type == RST_OPTION_BYTES ? 1024 : 1000, numbers);
    default:
        return read_list(text, option->type == RST_OPTION_SIZE ? "xX" : ",", numbers);
    }
}

/* The rules */

static size_t number_count(const rst_option *option)
{
    return option->type == RST_OPTION_DOUBLES  ? option->size / sizeof(double)
           : option->type == RST_OPTION_FLOATS ? option->size / sizeof(float)
           : option->type == RST_OPTION_SIZE   ? 2
                                               : 1;
}

static bool is_whole(double value, double low, double high)
{
    return value >= low && value <= high && value == floor(value);
}

static bool is_in_range(const rst_option *option, double value)
{
    return option->low == option->high ? isfinite(value)
           : option->open              ? value > option->low && value < option->high
                                       : value >= option->low && value <= option->high;
}

static bool is_listed(const char *words, double value)
{
    for (; *words; words = next_word(words)) {
        if ((double)strtol(words, NULL, 10) == value) {
            return true;
        }
    }
    return false;
}

static bool is_allowed(const rst_option *option, double value)
{
    switch (option->type) {
    case RST_OPTION_FLAG:
        return is_whole(value, 0, 1);
    case RST_OPTION_INTEGER:
    case RST_OPTION_SIZE:
        return option->words ? is_listed(option->words, value)
                             : is_whole(value, option->low, option->high);
    case RST_OPTION_DOUBLES:
        return is_in_range(option, value);
    case RST_OPTION_FLOATS:
        return is_in_range(option, value) && fabs(value) <= FLT_MAX;
    case RST_OPTION_WORD:
        return is_whole(value - option->low, 0, count_words(option->words) - 1);
    case RST_OPTION_COLOR:
        return is_whole(value, 0, UINT32_MAX);
    case RST_OPTION_AMOUNT:
    case RST_OPTION_BYTES:
        return value >= 1 && value <= MAX_AMOUNT;
    case RST_OPTION_NAME:
        return is_whole(value, -MAX_AMOUNT, MAX_AMOUNT);
    default:
        return false;
    }
}

static bool are_allowed(const rst_option *option, size_t count, const double *numbers)
{
    bool allowed = count == number_count(option) || (count == 1 && option->type == RST_OPTION_SIZE);
    for (size_t i = 0; allowed && i < count; i++) {
        allowed = is_allowed(option, numbers[i]);
    }
    return allowed;
}

/* Messages */

typedef struct phrase {
    char text[160];
} phrase;

static void append(phrase *to, const char *before, const char *text, size_t length)
{
    const size_t used = strlen(to->text);
    snprintf(to->text + used, sizeof to->text - used, "%s%.*s", used ? before : "", (int)length,
             text);
}

static phrase describe_range(const rst_option *option)
{
    static const char *const by_type[] = {
        [RST_OPTION_FLAG] = "true or false",
        [RST_OPTION_DOUBLES] = "a finite number",
        [RST_OPTION_FLOATS] = "a finite number",
        [RST_OPTION_COLOR] = "a colour like #ffffff or 20304080",
        [RST_OPTION_AMOUNT] = "an amount like 5000, 20M or 1.5G",
        [RST_OPTION_BYTES] = "an amount like 5000, 20M or 1.5G",
        [RST_OPTION_TEXT] = "a name",
        [RST_OPTION_NAME] = "a name or a number",
    };
    phrase range = {""};
    if (option->expects) {
        snprintf(range.text, sizeof range.text, "%s", option->expects);
    } else if (option->words && option->type != RST_OPTION_TEXT) {
        for (const char *word = option->words; *word; word = next_word(word)) {
            append(&range, *next_word(word) ? ", " : " or ", word, strcspn(word, " "));
        }
    } else if (option->low < option->high || !by_type[option->type]) {
        snprintf(range.text, sizeof range.text, "a %snumber %s %.10g %s %.10g",
                 option->type == RST_OPTION_INTEGER ? "whole " : "",
                 option->open ? "between" : "from", option->low, option->open ? "and" : "to",
                 option->high);
    } else {
        snprintf(range.text, sizeof range.text, "%s", by_type[option->type]);
    }
    return range;
}

rst_spelled rst_option_spell(const rst_option *option, rst_spelling spelling)
{
    const bool is_command = spelling == RST_SPELL_COMMAND;
    const char *quote = spelling == RST_SPELL_JSON ? "\"" : "";
    rst_spelled name;
    snprintf(name.text, sizeof name.text, "%s%s%s", is_command ? "--" : quote, option->name, quote);
    for (char *c = name.text; !is_command && (c = strchr(c, '-'));) {
        *c = '_';
    }
    return name;
}

static rst_result refuse_numbers(rst_context *ctx, const rst_option *option, rst_spelling spelling,
                                 size_t count, const double *numbers)
{
    phrase value = {""};
    for (size_t i = 0; i < RST_MIN(count, 2 * MAX_NUMBERS); i++) {
        char number[32];
        snprintf(number, sizeof number, "%.10g", numbers[i]);
        append(&value, option->type == RST_OPTION_SIZE ? "x" : ",", number, strlen(number));
    }
    return rst_fail(ctx, RST_ERR_ARGUMENT, "%s is %s, but must be %s",
                    rst_option_spell(option, spelling).text, count ? value.text : "empty",
                    describe_range(option).text);
}

/* Fields */

static void store_number(const rst_option *option, size_t index, double value, void *field)
{
    if (option->type == RST_OPTION_DOUBLES) {
        ((double *)field)[index] = value;
    } else if (option->type == RST_OPTION_FLOATS) {
        ((float *)field)[index] = (float)value;
    } else if (option->type == RST_OPTION_NAME) {
        *(rst_name *)field = (rst_name){NULL, (int64_t)value};
    } else if (option->size == sizeof(bool)) {
        *(bool *)field = value != 0;
    } else if (option->size == sizeof(uint64_t)) {
        *(uint64_t *)field = (uint64_t)value;
    } else {
        ((uint32_t *)field)[index] = (uint32_t)(int64_t)value;
    }
}

static double load_number(const rst_option *option, size_t index, const void *field)
{
    return option->type == RST_OPTION_DOUBLES  ? ((const double *)field)[index]
           : option->type == RST_OPTION_FLOATS ? (double)((const float *)field)[index]
                                               : (double)((const int32_t *)field)[index];
}

rst_result rst_option_store(rst_context *ctx, const rst_option *option, rst_spelling spelling,
                            size_t count, const double *numbers, void *fields)
{
    if (!are_allowed(option, count, numbers)) {
        return refuse_numbers(ctx, option, spelling, count, numbers);
    }
    for (size_t i = 0; i < number_count(option); i++) {
        store_number(option, i, numbers[i % count], (char *)fields + option->offset);
    }
    return RST_OK;
}

rst_result rst_option_parse(rst_context *ctx, const rst_option *option, rst_spelling spelling,
                            const char *text, void *fields)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, option && fields, "option or fields is NULL");
    RST_REQUIRE(ctx,
                (unsigned)option->type <= RST_OPTION_NAME && option->name &&
                    (option->words || option->type != RST_OPTION_WORD),
                "the option lacks its name, its type or its words");
    text = text ? text : "";
    void *field = (char *)fields + option->offset;
    double numbers[MAX_NUMBERS];
    size_t count = 0;
    if (option->type == RST_OPTION_TEXT && *text) {
        *(const char **)field = text;
    } else if (option->type == RST_OPTION_NAME && *text) {
        *(rst_name *)field = (rst_name){text};
    } else if ((count = read_numbers(option, text, numbers)) &&
               are_allowed(option, count, numbers)) {
        return rst_option_store(ctx, option, spelling, count, numbers, fields);
    } else {
        return rst_fail(ctx, RST_ERR_ARGUMENT, "%s is '%.200s', but must be %s",
                        rst_option_spell(option, spelling).text, text, describe_range(option).text);
    }
    return RST_OK;
}

rst_vec4 rst_option_linear_color(uint32_t argb)
{
    const float *linear = rst_srgb_table();
    return (rst_vec4){linear[argb >> 16 & 255], linear[argb >> 8 & 255], linear[argb & 255],
                      (float)(argb >> 24) / 255};
}

/* A default, such as 0 for "automatic", need not lie in the range that users may write. */
rst_result rst_shot_check_ranges(rst_context *ctx, const rst_shot *shot)
{
    const rst_shot defaults = rst_shot_default();
    for (size_t row = 0; row < rst_option_count; row++) {
        const rst_option *option = &rst_option_table[row];
        const size_t offset = option->offset - offsetof(rst_options, shot);
        if (offset >= sizeof *shot || option->size == sizeof(bool) ||
            option->type == RST_OPTION_COLOR) {
            continue;
        }
        double numbers[MAX_NUMBERS];
        const size_t count = RST_MIN(number_count(option), MAX_NUMBERS);
        bool is_default = true;
        for (size_t i = 0; i < count; i++) {
            numbers[i] = load_number(option, i, (const char *)shot + offset);
            is_default &= numbers[i] == load_number(option, i, (const char *)&defaults + offset);
        }
        if (!is_default && !are_allowed(option, count, numbers)) {
            return refuse_numbers(ctx, option, RST_SPELL_KEYWORD, count, numbers);
        }
    }
    return RST_OK;
}
