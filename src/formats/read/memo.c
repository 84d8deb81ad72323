/* What a load remembers, so that what a file names many times is looked up and read once. */
#include "formats/read/reader.h"

/* A node of a hash trie. The note comes first in `bytes`, then the key. */
typedef struct rst_memo {
    struct rst_memo *children[4];
    rst_topic topic;
    size_t key_size;
    _Alignas(16) uint8_t bytes[];
} rst_memo;

void *rst_recall(rst_reader *reader, rst_topic topic, const void *key, size_t key_size,
                 size_t note_size)
{
    uint64_t hash = (uintptr_t)reader + topic; /* a seed that a file cannot foresee */
    for (size_t i = 0; i < key_size; i++) {
        hash = (hash ^ hash >> 32 ^ ((const uint8_t *)key)[i]) * 0x9e3779b97f4a7c15u;
    }
    rst_memo **link = &reader->memos;
    for (; *link; link = &(*link)->children[hash >> 62], hash <<= 2) {
        if ((*link)->topic == topic && (*link)->key_size == key_size &&
            memcmp((*link)->bytes + note_size, key, key_size) == 0) {
            return (*link)->bytes;
        }
    }
    rst_memo *memo = *link = rst_scratch(reader, 1, sizeof *memo + note_size + key_size);
    if (!memo) {
        return NULL;
    }
    memo->topic = topic;
    memo->key_size = key_size;
    memcpy(memo->bytes + note_size, key, key_size);
    return memo->bytes;
}

void *rst_recall_name(rst_reader *reader, rst_topic topic, const char *name, size_t note_size)
{
    char lower[4096];
    size_t length = 0;
    for (; name[length] && length < sizeof lower; length++) {
        lower[length] = name[length] == '\\' ? '/' : rst_lower(name[length]);
    }
    return rst_recall(reader, topic, lower, length, note_size);
}
