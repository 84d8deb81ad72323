/* src/formats turns files into models. load.c opens a source, recognise.c chooses a row of the
 * table in formats.c, and that row's reader, which has a folder of its own, fills in the model.
 *
 * This is the state of one load, and the services that all readers share. A reader's messages give
 * the cause; the file's name is put before them afterwards. */
#ifndef RST_FORMATS_READER_H
#define RST_FORMATS_READER_H

#include "base/buffer.h"
#include "formats/names.h"
#include "formats/read/source.h"

#include <rastrum/formats.h>

#include <inttypes.h>

typedef struct rst_reader {
    rst_context *ctx;
    rst_model *model;
    const rst_load_desc *desc;       /* the caller's, or NULL */
    const struct rst_format *format; /* the row whose reader is running */
    rst_source source;
    const char *name;
    bool is_text; /* by the look of its start */
    const rst_file_system *files;
    const char *folder, *root; /* absolute paths without links, or NULL */
    bool relative_paths;       /* `files` gets paths without their first slash */
    rst_file_watcher watcher;
    rst_load_limits limits;
    rst_load_limits used;

    /* Readers of coordinates that have more digits than a float subtract `origin` from them, and
     * set `rounds`. A model that turns out to lie far away is then read again. */
    double origin[3];
    bool rounds;

    rst_arena scratch;
    struct rst_memo *memos;
    rst_buffer warnings;  /* of strings */
    rst_buffer new_index; /* for rst_finish_part; all zeros between calls */
} rst_reader;

/* For the reader of an archive: recognises and reads the model at `path` in another file system, in
 * which it may open any file. Failures name the path. */
rst_result rst_read_nested(rst_reader *reader, const rst_file_system *files, const char *path);

/* Sets the message, printf style, and has the value of `result`. */
#define RST_FAIL(reader, result, ...) (rst_fail((reader)->ctx, result, __VA_ARGS__), result)

/* Returns RST_ERR_FORMAT with a message unless the condition holds. */
#define RST_EXPECT(reader, condition, ...)                        \
    do {                                                          \
        if (RST_UNLIKELY(!(condition))) {                         \
            return RST_FAIL(reader, RST_ERR_FORMAT, __VA_ARGS__); \
        }                                                         \
    } while (0)

/* Returns RST_ERR_MEMORY if an allocation gave NULL or false. */
#define RST_NEED(reader, allocated)                  \
    do {                                             \
        if (RST_UNLIKELY(!(allocated))) {            \
            return rst_out_of_memory((reader)->ctx); \
        }                                            \
    } while (0)

/* Adds a line to the model's warnings, unless it is there already. Fails only for memory. */
rst_result rst_warn(rst_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Zeroed memory that the model keeps, or that lasts until the load ends. NULL on failure. */
void *rst_keep(rst_reader *reader, size_t count, size_t size);
void *rst_scratch(rst_reader *reader, size_t count, size_t size);

/* A name for the model to keep. Text that is not UTF-8 is taken for Latin-1. NULL on failure. */
const char *rst_keep_name(rst_reader *reader, const char *text, size_t length);

/* A terminated copy in scratch memory. NULL on failure. */
char *rst_scratch_text(rst_reader *reader, const char *text, size_t length);

typedef enum rst_memo_kind {
    RST_MEMO_FOLDER,
    RST_MEMO_SPELLING,
    RST_MEMO_EXACT_NAME,
    RST_MEMO_PATH,
    RST_MEMO_FILE,
    RST_MEMO_LIBRARY,
    RST_MEMO_IMAGE,
    RST_MEMO_DERIVED_IMAGE,
    RST_MEMO_INFLUENCES,
    RST_MEMO_ENTRY_NAME,
    RST_MEMO_ENTRY,
    RST_MEMO_DOCUMENT,
    RST_MEMO_RESOURCE,
    RST_MEMO_MESH,
    RST_MEMO_PART,
    RST_MEMO_MATERIAL,
    RST_MEMO_BUILD_ITEM,
    RST_MEMO_OBJECT_NAME,
    RST_MEMO_EDGE,
    RST_MEMO_X3D_NODE,
    RST_MEMO_X3D_FILE,
    RST_MEMO_DXF_NAME,
} rst_memo_kind;

/* The value memoised under a key until the load ends: zeros at first, and NULL on failure. All
 * values of a kind have one size. A name is the same key in any letter case, and with either slash.
 */
void *rst_memo_get(rst_reader *reader, rst_memo_kind kind, const void *key, size_t key_size,
                   size_t value_size);
void *rst_memo_get_name(rst_reader *reader, rst_memo_kind kind, const char *name,
                        size_t value_size);

/* NULL unless rst_memo_get has made the value. */
void *rst_memo_find(rst_reader *reader, rst_memo_kind kind, const void *key, size_t key_size,
                    size_t value_size);

/* Copies a value to the end of a buffer. Fails only for memory. */
static inline rst_result rst_append(rst_reader *reader, rst_buffer *buffer, const void *value,
                                    size_t size)
{
    void *slot = rst_buffer_push(reader->ctx, buffer, size);
    RST_NEED(reader, slot);
    memcpy(slot, value, size);
    return RST_OK;
}

/* Counts an amount against one of the limits: RST_CHARGE(reader, triangles, 12). */
#define RST_CHARGE(reader, limit, amount) \
    rst_charge(reader, &(reader)->used.limit, (reader)->limits.limit, amount, #limit)
rst_result rst_charge(rst_reader *reader, uint64_t *used, uint64_t limit, uint64_t amount,
                      const char *name);

/* Replaces %20 and the like in place. */
void rst_decode_percents(char *text);

/* Opens a file that the model refers to, if it lies in the allowed folders. Paths from another
 * machine are looked for nearby, and in any letter case. RST_ERR_IO leaves a message that starts
 * with the reference. Close the source whatever the result, and charge for what is read. */
rst_result rst_open_reference(rst_reader *reader, const char *reference, rst_source *out);

/* The same in a folder that the caller named, in place of the model's. */
rst_result rst_open_in_folder(rst_reader *reader, const char *folder, const char *name,
                              rst_source *out);

/* For load.c: the absolute form of a path or folder that the caller gave; false if there is none.
 */
bool rst_resolve_path(const rst_reader *reader, const char *path, char real[RST_MAX_PATH]);

/* For load.c: opens the model's own path in the reader's file system. */
rst_result rst_open_path(rst_reader *reader, const char *path, rst_source *out);

/* rst_open_reference, charged and read whole into memory that the model keeps; once for each file.
 */
rst_result rst_keep_reference(rst_reader *reader, const char *reference, rst_bytes *out);
rst_result rst_keep_source(rst_reader *reader, const rst_source *source, rst_bytes *out);

/* Sets the model's origin if it lies far away for its size, and moves far meshes' positions close
 * to their own origins. With `rounds` set, it sets the reader's origin instead, and *read_again. */
rst_result rst_recenter(rst_reader *reader, bool *read_again);

#endif
