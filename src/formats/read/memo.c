/* The memo table of a load, so that what a file names many times is looked up and read once. */
#include "formats/read/reader.h"

/* A node of a hash trie. The value comes first in `bytes`, then the key. */
typedef struct rst_memo {
    struct rst_memo *children[4];
    rst_memo_kind kind;
    size_t key_size;
    _Alignas(16) uint8_t bytes[];
} rst_memo;

static rst_memo **find_link(rst_reader *reader, rst_memo_kind kind, const void *key,
                            size_t key_size, size_t value_size)
{
    uint64_t hash = (uintptr_t)reader + kind; /* a seed that a file cannot foresee */
    for (size_t i = 0; i < key_size; i++) {
        hash = (hash ^ hash >> 32 ^ ((const uint8_t *)key)[i]) * 0x9e3779b97f4a7c15u;
    }
    rst_memo **link = &reader->memos;
    for (; *link; link = &(*link)->children[hash >> 62], hash <<= 2) {
        if ((*link)->kind == kind && (*link)->key_size == key_size &&
            memcmp((*link)->bytes + value_size, key, key_size) == 0) {
            break;
        }
    }
    return link;
}

void *rst_memo_find(rst_reader *reader, rst_memo_kind kind, const void *key, size_t key_size,
                    size_t value_size)
{
    rst_memo *memo = *find_link(reader, kind, key, key_size, value_size);
    return memo ? memo->bytes : NULL;
}

void *rst_memo_get(rst_reader *reader, rst_memo_kind kind, const void *key, size_t key_size,
                   size_t value_size)
{
    rst_memo **link = find_link(reader, kind, key, key_size, value_size);
    if (*link) {
        return (*link)->bytes;
    }
    rst_memo *memo = *link = rst_scratch(reader, 1, sizeof *memo + value_size + key_size);
    if (!memo) {
        return NULL;
    }
    memo->kind = kind;
    memo->key_size = key_size;
    memcpy(memo->bytes + value_size, key, key_size);
    return memo->bytes;
}

void *rst_memo_get_name(rst_reader *reader, rst_memo_kind kind, const char *name, size_t value_size)
{
    char lower[4096];
    size_t length = 0;
    for (; name[length] && length < sizeof lower; length++) {
        lower[length] = name[length] == '\\' ? '/' : rst_lower(name[length]);
    }
    return rst_memo_get(reader, kind, lower, length, value_size);
}
