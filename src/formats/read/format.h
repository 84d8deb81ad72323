/* What a format is to the table in formats.c. */
#ifndef RST_FORMATS_FORMAT_H
#define RST_FORMATS_FORMAT_H

#include "formats/read/reader.h"
#include "formats/read/text.h"

enum {
    RST_HEAD_BYTES = 32 * 1024
};

/* The start of a file, followed by a line break and padding as text.h needs. */
typedef struct rst_file_head {
    const rst_source *source; /* the whole file */
    const char *extension;    /* of its name, without the dot */
    size_t size;
    bool is_text;
    const char *first_word, *end; /* after any byte order mark and blanks; after the line break */
    const char *xml_root;         /* the name of the first element, or NULL */
    char bytes[RST_HEAD_BYTES + 1 + RST_TEXT_PADDING];
} rst_file_head;

/* How well a file fits a format. The best wins, and among equals the earlier row. */
typedef enum rst_match {
    RST_MATCH_NONE,
    RST_MATCH_GUESS,     /* its bytes could be of this format */
    RST_MATCH_EXTENSION, /* only its name says so */
    RST_MATCH_CONTENT,   /* it has the format's keywords */
    RST_MATCH_SIGNATURE,
    RST_MATCH_SIZES, /* the counts in it add up to its size, whatever its first bytes spell */
} rst_match;

typedef rst_match rst_match_fn(const rst_file_head *head);

/* Fills reader->model, whose `format` is the row's name, from reader->source. */
typedef rst_result rst_read_fn(rst_reader *reader);

typedef struct rst_format {
    rst_model_format about;
    rst_read_fn *read;   /* NULL: it is refused by name */
    rst_match_fn *match; /* NULL: by the signatures, the XML root and the extensions */
    const char *signatures[4], *xml_root;
    const char *shared_extensions; /* that other kinds of file have too, so content decides */
    const char *advice;            /* ends a refusal; default: to convert the file */
} rst_format;

/* Declares a reader's two functions, for its own folder and for the table. */
#define RST_DECLARE_READER(id)   \
    rst_match_fn rst_match_##id; \
    rst_read_fn rst_read_##id

extern const rst_format rst_formats[];
extern const size_t rst_format_count;

/* Chooses a readable format for reader->source, or names what it is instead. A source in UTF-16
 * is replaced by its UTF-8. */
rst_result rst_recognise(rst_reader *reader, const rst_format **out);

static inline bool rst_head_starts(const rst_file_head *head, const char *signature)
{
    return strlen(signature) <= head->size && !memcmp(head->bytes, signature, strlen(signature));
}

static inline bool rst_head_contains(const rst_file_head *head, const char *text)
{
    return memmem(head->bytes, head->size, text, strlen(text)) != NULL;
}

#endif
