/* Tells formats apart by content. The name only settles what content leaves open. */
#include "formats/read/format.h"
#include "formats/read/whole_text.h"

#include <stdio.h>

enum {
    MAX_ZEROS_KEPT = 84 /* a binary STL's header, which may be all that tells it from text */
};

static const struct {
    const char *signature, *description;
    size_t offset;
} other_files[] = {
    {"version https://git-lfs", "a Git LFS pointer, not the model; run 'git lfs pull'"},
    {"\x28\xb5\x2f\xfd", "compressed with Zstandard (as Blender files are); unpack or export it"},
    {"\xfd\x37\x7a\x58\x5a", "compressed with xz; unpack it first"},
    {"BZh9", "compressed with bzip2; unpack it first"},
    {"7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
    {"Rar!", "a RAR archive; unpack it first"},
    {"ustar", "a tar archive; unpack it first", 257},
    {"Mac OS X        ", "a macOS resource fork, not the model", 8},
    {"\x89PNG", "a PNG image, not a model"},
    {"\xff\xd8\xff", "a JPEG image, not a model"},
    {"WEBPVP8", "a WebP image, not a model", 8},
    {"GIF8", "a GIF image, not a model"},
    {"%PDF-", "a PDF document, not a model"},
};

/* Passes over the declaration, comments and DOCTYPE, and the element's prefix. */
static const char *find_xml_root(const rst_file_head *h)
{
    for (const char *at = h->first_word; at && at < h->end; at = memchr(at, '<', h->end - at)) {
        at++;
        if (rst_after_prefix(at, "!--")) {
            at = memmem(at, h->end - at, "-->", 3);
            at = at ? at : h->end;
        } else if (*at != '?' && *at != '!') {
            size_t length = strcspn(at, ": \t\r\n/>");
            return at[length] == ':' ? at + length + 1 : at;
        }
    }
    return "";
}

static rst_result read_head(rst_reader *reader, rst_file_head *h)
{
    h->source = &reader->source;
    h->extension = rst_extension(reader->name);
    h->size = (size_t)RST_MIN(reader->source.size, RST_HEAD_BYTES);
    if (!rst_source_read(&reader->source, 0, h->size, h->bytes)) {
        return RST_FAIL(reader, RST_ERR_IO, "cannot read the file");
    }
    memset(h->bytes + h->size, '\n', RST_TEXT_PADDING);
    h->bytes[h->size + RST_TEXT_PADDING] = '\0';
    h->end = h->bytes + h->size + 1;
    h->first_word = rst_skip_blanks(rst_skip_mark(h->bytes), h->end);

    /* Text may have a few zeros in a name, and any number of them at its end. */
    size_t size = h->size;
    while (size > MAX_ZEROS_KEPT && !h->bytes[size - 1]) {
        size--;
    }
    size_t controls = 0;
    for (size_t i = 0; i < size; i++) {
        controls += (unsigned char)h->bytes[i] < '\t';
    }
    h->is_text = controls <= size / 100;
    h->xml_root = h->is_text && *h->first_word == '<' ? find_xml_root(h) : NULL;
    return RST_OK;
}

static rst_match match_format(const rst_format *format, const rst_file_head *h)
{
    if (format->match) {
        return format->match(h);
    }
    for (size_t i = 0; i < RST_COUNT(format->signatures) && format->signatures[i]; i++) {
        if (rst_head_starts(h, format->signatures[i]) ||
            (h->is_text &&
             !strncmp(h->first_word, format->signatures[i], strlen(format->signatures[i])))) {
            return RST_MATCH_SIGNATURE;
        }
    }
    const char *rest =
        format->xml_root && h->xml_root ? rst_after_prefix(h->xml_root, format->xml_root) : NULL;
    if (rest && (rst_ends_word(*rest) || *rest == '>' || *rest == '/')) {
        return RST_MATCH_SIGNATURE;
    }
    return rst_is_listed(format->about.extensions, h->extension) ? RST_MATCH_EXTENSION
                                                                 : RST_MATCH_NONE;
}

static rst_match find_best_match(const rst_file_head *h, const rst_format **out)
{
    rst_match best = RST_MATCH_NONE;
    for (size_t i = 0; i < rst_format_count; i++) {
        rst_match match = match_format(&rst_formats[i], h);
        *out = match > best ? &rst_formats[i] : *out;
        best = RST_MAX(match, best);
    }
    return best;
}

/* RST_OK unless the content shows something that is no model. */
static rst_result refuse_other_files(rst_reader *reader, const rst_file_head *h)
{
    for (size_t i = 0; i < RST_COUNT(other_files); i++) {
        size_t length = strlen(other_files[i].signature);
        if (other_files[i].offset + length <= h->size &&
            memcmp(h->bytes + other_files[i].offset, other_files[i].signature, length) == 0) {
            return RST_FAIL(reader, RST_ERR_UNSUPPORTED, "the file is %s",
                            other_files[i].description);
        }
    }
    if (!h->xml_root) {
        return RST_OK;
    }
    if (rst_after_prefix(h->xml_root, "html") ||
        rst_after_prefix(h->first_word, "<!DOCTYPE html")) {
        return RST_FAIL(reader, RST_ERR_UNSUPPORTED,
                        "the file is an HTML page, not a model; a download may have failed");
    }
    /* Object stores answer a failed request with <Error>. */
    return RST_FAIL(reader, RST_ERR_UNSUPPORTED,
                    "the file is XML with the root <%.*s>, not a model%s",
                    (int)RST_MIN(strcspn(h->xml_root, " \t\r\n/>"), 40), h->xml_root,
                    rst_after_prefix(h->xml_root, "Error") ? "; a download may have failed" : "");
}

static rst_result refuse_unknown(rst_reader *reader)
{
    char names[512] = "";
    for (size_t i = 0, length = 0; i < rst_format_count && length < sizeof names; i++) {
        if (rst_formats[i].read) {
            length += (size_t)snprintf(names + length, sizeof names - length, "%s%s",
                                       length ? ", " : "", rst_formats[i].about.name);
        }
    }
    return RST_FAIL(reader, RST_ERR_FORMAT, "the file is not %s or another known format", names);
}

rst_result rst_recognise(rst_reader *reader, const rst_format **out)
{
    RST_EXPECT(reader, reader->source.size, "the file is empty");
    rst_file_head h;
    *out = NULL;
    RST_TRY(read_head(reader, &h));
    rst_match match = find_best_match(&h, out);
    if (match < RST_MATCH_SIZES &&
        (rst_head_starts(&h, "\xff\xfe") || rst_head_starts(&h, "\xfe\xff"))) {
        *out = NULL;
        RST_TRY(rst_convert_utf16(reader, &reader->source));
        RST_TRY(read_head(reader, &h));
        match = find_best_match(&h, out);
    }
    RST_TRY(match < RST_MATCH_SIGNATURE ? refuse_other_files(reader, &h) : RST_OK);
    reader->is_text = h.is_text;
    if (!*out) {
        return refuse_unknown(reader);
    }
    if (!(*out)->read) {
        return RST_FAIL(reader, RST_ERR_UNSUPPORTED, "the %s format is not supported; %s",
                        (*out)->about.name, (*out)->advice ? (*out)->advice : "convert it to glTF");
    }
    return RST_OK;
}

const rst_model_format *rst_model_format_of_file(rst_context *ctx, const char *path)
{
    const rst_model_format *found = rst_model_format_of(path);
    for (size_t i = 0; ctx && path && !found && i < rst_format_count; i++) {
        const rst_format *format = &rst_formats[i];
        char real[RST_MAX_PATH];
        rst_reader reader = {.ctx = ctx, .name = path, .files = rst_disk_file_system()};
        rst_file file = {0};
        if (format->shared_extensions &&
            rst_is_listed(format->shared_extensions, rst_extension(path)) &&
            rst_resolve_path(&reader, path, real) &&
            reader.files->open(NULL, real, &file) == RST_OK) {
            rst_file_head h;
            reader.source = rst_source_of(file);
            bool fits =
                read_head(&reader, &h) == RST_OK && match_format(format, &h) >= RST_MATCH_CONTENT;
            found = fits ? &format->about : NULL;
            rst_source_close(ctx, &reader.source);
        }
    }
    return found;
}
