/* A ZIP download: one of its entries is read as the model, with the archive as its file system. */
#include "formats/read/zip.h"
#include "formats/read/format.h"

#include <stdio.h>

RST_DECLARE_READER(zip);
RST_DECLARE_READER(3mf);

enum {
    NAME_LENGTH = 28, /* places in an entry of the directory */
    NAME = 46,
};

/* By the end of the directory, which is all of it in most archives. */
static bool lists_a_model(const rst_source *source)
{
    uint8_t tail[RST_HEAD_BYTES];
    const size_t size = (size_t)RST_MIN(source->size, sizeof tail);
    const uint8_t *end = tail + size;
    const uint8_t *at = rst_source_read(source, source->size - size, size, tail) ? tail : end;
    for (; (at = memmem(at, (size_t)(end - at), "PK\1\2", 4)) && end - at > NAME; at++) {
        char name[256];
        const size_t length = RST_MIN(rst_le16(at + NAME_LENGTH), (size_t)(end - at) - NAME);
        snprintf(name, sizeof name, "%.*s", (int)length, (const char *)at + NAME);
        if (rst_model_format_of(name) || rst_same_name(rst_extension(name), "zip")) {
            return true;
        }
    }
    return false;
}

/* Other programs' own formats are archives too. Their extensions say more than we could. */
rst_match rst_match_zip(const rst_file_head *head)
{
    if (!rst_head_starts(head, "PK\3\4")) {
        return RST_MATCH_NONE;
    }
    char name[32];
    snprintf(name, sizeof name, ".%s", head->extension);
    const rst_model_format *named = rst_model_format_of(name);
    return lists_a_model(head->source) ? RST_MATCH_CONTENT
           : named && !named->readable ? RST_MATCH_GUESS
                                       : RST_MATCH_EXTENSION;
}

#if RST_WITH_3MF
#include <zip.h>

typedef struct entry {
    const char *path; /* with forward slashes */
    int64_t number;
    rst_bytes bytes;        /* once unpacked */
    struct entry *namesake; /* the next with the same last name */
} entry;

typedef struct archive {
    rst_reader *reader;
    rst_zip zip;
    size_t count;
    entry *entries;
    struct rst_memo *names;
    struct archive *outer; /* some sites wrap the author's archive in one with the textures */
} archive;

/* The first entry with a path's last name. The archive has its own table, as the reader's changes
 * with the file system. */
static entry **namesakes(archive *a, const char *path)
{
    struct rst_memo *others = a->reader->memos;
    a->reader->memos = a->names;
    entry **first =
        rst_memo_get_name(a->reader, RST_MEMO_ENTRY_NAME, rst_base_name(path), sizeof(entry *));
    a->names = a->reader->memos;
    a->reader->memos = others;
    return first;
}

static rst_result list_entries(archive *a)
{
    const int64_t count = rst_zip_count(&a->zip);
    RST_NEED(a->reader, a->entries = rst_scratch(a->reader, (size_t)count, sizeof *a->entries));
    for (int64_t i = count - 1; i >= 0; i--) {
        const char *name = rst_zip_name(&a->zip, i);
        char *path = rst_scratch_text(a->reader, name, strlen(name));
        RST_NEED(a->reader, path);
        for (char *c = path; (c = strchr(c, '\\'));) {
            *c = '/';
        }
        while (*path == '/' || rst_after_prefix(path, "./") || rst_after_prefix(path, "../")) {
            path++;
        }
        /* Folders, and the resource forks that macOS adds. */
        if (*rst_base_name(path) && !rst_after_prefix(rst_base_name(path), "._")) {
            entry **first = namesakes(a, path);
            RST_NEED(a->reader, first);
            a->entries[a->count] = (entry){path, i, .namesake = *first};
            *first = &a->entries[a->count++];
        }
    }
    return RST_OK;
}

static size_t common_ending(const char *a, const char *b)
{
    size_t length = 0;
    for (size_t i = strlen(a), k = strlen(b); i && k && rst_lower(a[--i]) == rst_lower(b[--k]);) {
        length++;
    }
    return length;
}

/* Downloads are repacked with the textures moved, so a path stands for the entry of that name
 * whose path ends most like it, wherever that lies. */
static rst_result open_entry(void *user, const char *path, rst_file *out)
{
    archive *a = user;
    entry **first = namesakes(a, path), *best = NULL;
    RST_NEED(a->reader, first);
    size_t best_score = 0;
    for (entry *e = *first; e; e = e->namesake) {
        const size_t score = 3 * common_ending(e->path, path) + rst_same_name(e->path, path) +
                             (strcmp(e->path, path) == 0);
        best = score > best_score ? e : best;
        best_score = RST_MAX(score, best_score);
    }
    if (!best) {
        return a->outer ? open_entry(a->outer, path, out) : RST_ERR_IO;
    }
    RST_TRY(best->bytes.data ? RST_OK : rst_zip_unpack(&a->zip, best->number, &best->bytes));
    *out = (rst_file){best->bytes.size, best->bytes.data, .identity = {(uintptr_t)best}};
    return RST_OK;
}

/* 0 for what is no model. Downloads often hold one model in several formats, and the richest wins.
 * One that we cannot read is still better than none: its refusal names it. */
static int rank_of(const archive *a, const char *path)
{
    static const char *const best_last[] = {"stl", "ply", "obj",  "dae",
                                            "fbx", "3mf", "gltf", "glb"};
    for (size_t i = 0; i < RST_COUNT(best_last); i++) {
        if (rst_same_name(rst_extension(path), best_last[i])) {
            return 5 + (int)i;
        }
    }
    const rst_model_format *format = rst_model_format_of(path);
    if (rst_is_listed("zip zae kmz", rst_extension(path))) {
        return a->outer ? 0 : 2;
    }
    /* A DXF beside another model is its drawing. */
    return !format ? 0 : !format->readable ? 1 : rst_same_name(format->name, "DXF") ? 3 : 4;
}

/* Of the best rank, the largest. *others counts the rest of that rank. */
static const entry *choose_model(const archive *a, size_t *others)
{
    const entry *best = NULL;
    int best_rank = 1;
    uint64_t best_size = 0;
    for (const entry *e = a->entries; e < a->entries + a->count; e++) {
        const int rank = rank_of(a, e->path);
        zip_stat_t status = {0};
        if (rank < best_rank || zip_stat_index(a->zip.zip, e->number, 0, &status) != 0) {
            continue;
        }
        *others = best && rank == best_rank ? *others + 1 : 0;
        if (rank > best_rank || status.size >= best_size) {
            best = e;
            best_rank = rank;
            best_size = status.size;
        }
    }
    return best;
}

static rst_result read_archive(archive *a)
{
    rst_reader *reader = a->reader;
    RST_TRY(rst_zip_open(reader, &a->zip));
    if (rst_zip_find_extension(&a->zip, "model") >= 0) { /* a 3MF under another name */
        reader->model->format = "3MF";
        return rst_read_3mf(reader);
    }
    RST_TRY(list_entries(a));
    size_t others = 0;
    const entry *model = choose_model(a, &others);
    if (!model) {
        return RST_FAIL(reader, RST_ERR_UNSUPPORTED,
                        "the file is a ZIP archive that holds no model");
    }
    if (others) {
        RST_TRY(rst_warn(reader, "the archive holds %zu models; this is the largest, \"%.300s\"",
                         others + 1, model->path));
    }
    /* Why an entry cannot be unpacked is not a matter of paths. */
    rst_file unpacked;
    RST_TRY(open_entry(a, model->path, &unpacked));
    return rst_read_nested(reader, &(rst_file_system){open_entry, .user = a}, model->path);
}

rst_result rst_read_zip(rst_reader *reader)
{
    archive a = {reader, .outer = reader->files->open == open_entry ? reader->files->user : NULL};
    RST_EXPECT(reader, !a.outer || !a.outer->outer, "its archives lie three deep; unpack it first");
    const rst_result result = read_archive(&a);
    for (size_t i = 0; i < a.count; i++) {
        rst_free(reader->ctx, a.entries[i].bytes.data);
    }
    rst_zip_close(&a.zip);
    return result;
}
#endif
