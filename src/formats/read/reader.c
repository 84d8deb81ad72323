#include "formats/read/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_WARNINGS = 100
};

void *rst_keep(rst_reader *reader, size_t count, size_t size)
{
    void *memory = rst_model_alloc(reader->model, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *rst_scratch(rst_reader *reader, size_t count, size_t size)
{
    size_t bytes = 0;
    void *memory = __builtin_mul_overflow(count, size, &bytes)
                       ? NULL
                       : rst_arena_alloc(reader->ctx, &reader->scratch, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

char *rst_scratch_text(rst_reader *reader, const char *text, size_t length)
{
    char *copy = rst_scratch(reader, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

const char *rst_keep_name(rst_reader *reader, const char *text, size_t length)
{
    if (!length) {
        return "";
    }
    uint8_t *name = rst_keep(reader, length + 1, 2);
    const uint8_t *from = (const uint8_t *)text;
    for (size_t i = 0, end = 0; name && i < length;) {
        size_t valid = rst_utf8_valid_bytes(text + i, length - i);
        memcpy(name + end, from + i, valid);
        end += valid;
        i += valid;
        if (i < length) {
            name[end++] = 0xc0 | from[i] >> 6;
            name[end++] = 0x80 | (from[i++] & 0x3f);
        }
    }
    return (const char *)name;
}

rst_result rst_warn(rst_reader *reader, const char *format, ...)
{
    const char **warnings = reader->warnings.data;
    size_t count = reader->warnings.size / sizeof *warnings;
    if (count > MAX_WARNINGS) {
        return RST_OK;
    }
    char line[512] = "further warnings are left out";
    if (count < MAX_WARNINGS) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(line, sizeof line, format, arguments);
        va_end(arguments);
    }
    for (char *c = line; *c; c++) {
        *c = (unsigned char)*c < ' ' || *c == 0x7f ? '?' : *c;
    }
    for (size_t i = 0; i < count; i++) {
        if (strcmp(warnings[i], line) == 0) {
            return RST_OK;
        }
    }
    const char *kept = rst_keep_name(reader, line, strlen(line));
    const char **slot = kept ? rst_buffer_push(reader->ctx, &reader->warnings, sizeof *slot) : NULL;
    RST_NEED(reader, slot);
    *slot = kept;
    return RST_OK;
}

rst_result rst_charge(rst_reader *reader, uint64_t *used, uint64_t limit, uint64_t amount,
                      const char *name)
{
    if (amount <= limit - *used) {
        *used += amount;
        return RST_OK;
    }
    char words[32];
    snprintf(words, sizeof words, "%s", name);
    char *underscore = strchr(words, '_');
    if (underscore) {
        *underscore = ' ';
    }
    return RST_FAIL(reader, RST_ERR_LIMIT, "the model exceeds the limit of %" PRIu64 " %s", limit,
                    words);
}

void rst_decode_percents(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        char digits[3] = {0};
        if (*in == '%' && in[1]) {
            memcpy(digits, in + 1, 2);
        }
        long code = strspn(digits, "0123456789abcdefABCDEF") == 2 ? strtol(digits, NULL, 16) : 0;
        *out++ = (char)(code ? code : *in);
        in += code ? 2 : 0;
    }
    *out = '\0';
}

rst_result rst_keep_source(rst_reader *reader, const rst_source *source, rst_bytes *out)
{
    uint8_t *data = NULL;
    RST_TRY(rst_source_read_all(reader->ctx, source, &data));
    RST_NEED(reader, rst_model_adopt(reader->model, data));
    *out = (rst_bytes){data, (size_t)source->size};
    return RST_OK;
}

static rst_result keep_once(rst_reader *reader, const rst_source *source, rst_bytes *out)
{
    rst_bytes *kept = rst_memo_get(reader, RST_MEMO_FILE, source->file.identity,
                                   sizeof source->file.identity, sizeof *kept);
    RST_NEED(reader, kept);
    if (!kept->data) {
        RST_TRY(RST_CHARGE(reader, file_bytes, source->size));
        RST_TRY(rst_keep_source(reader, source, kept));
    }
    *out = *kept;
    return RST_OK;
}

rst_result rst_keep_reference(rst_reader *reader, const char *reference, rst_bytes *out)
{
    rst_source source;
    rst_result result = rst_open_reference(reader, reference, &source);
    if (result == RST_OK) {
        result = rst_name_failure(reader->ctx, keep_once(reader, &source, out), reference);
    }
    rst_source_close(reader->ctx, &source);
    return result;
}
