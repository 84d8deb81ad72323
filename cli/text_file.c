#include "text_file.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_BYTES = 1 << 30
};

static rst_result read_stream(rst_context *ctx, const char *path, FILE *file, char **text,
                              size_t *size)
{
    for (size_t room = 1 << 16; room <= MAX_BYTES; room *= 2) {
        char *larger = realloc(*text, room + 1);
        if (!larger) {
            return fail_memory(ctx);
        }
        *text = larger;
        *size += fread(larger + *size, 1, room - *size, file);
        larger[*size] = '\0';
        if (*size < room) {
            return ferror(file) ? fail_errno(ctx, path, "read") : RST_OK;
        }
    }
    return rst_fail(ctx, RST_ERR_LIMIT, "%s: the file is larger than the limit of 1 GiB", path);
}

rst_result read_text_file(rst_context *ctx, const char *path, char **text, size_t *size)
{
    *text = NULL;
    *size = 0;
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file) {
        return fail_errno(ctx, path, "open");
    }
    rst_result result = read_stream(ctx, path, file, text, size);
    if (file != stdin) {
        fclose(file);
    }
    TRY(result);
    if (*size >= 2 && (memcmp(*text, "\xff\xfe", 2) == 0 || memcmp(*text, "\xfe\xff", 2) == 0)) {
        return rst_fail(ctx, RST_ERR_FORMAT, "%s: the text is UTF-16; save it as UTF-8", path);
    }
    if (*size >= 3 && memcmp(*text, "\xef\xbb\xbf", 3) == 0) {
        *size -= 3;
        memmove(*text, *text + 3, *size + 1);
    }
    return RST_OK;
}
