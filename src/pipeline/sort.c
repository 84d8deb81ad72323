/* A radix sort, on the bits of the depths. */
#include "pipeline/sort.h"

#include "base/common.h"

enum {
    DIGITS = 4,
    DIGIT_VALUES = 256
};

static uint32_t digit(const sorted_item *item, int place)
{
    uint32_t bits = rst_float_bits(item->depth);
    uint32_t falling = bits >> 31 ? bits : bits ^ INT32_MAX;
    return falling >> 8 * place & (DIGIT_VALUES - 1);
}

sorted_item *rst_sort_far_to_near(sorted_item *items, sorted_item *spare, size_t count)
{
    size_t places[DIGITS][DIGIT_VALUES] = {{0}};
    for (size_t i = 0; i < count; i++) {
        RST_UNROLL
        for (int place = 0; place < DIGITS; place++) {
            places[place][digit(&items[i], place)]++;
        }
    }
    for (int place = 0; count && place < DIGITS; place++) {
        size_t *next = places[place];
        if (next[digit(items, place)] == count) {
            continue;
        }
        for (size_t value = 0, start = 0; value < DIGIT_VALUES; value++) {
            start += next[value];
            next[value] = start - next[value];
        }
        for (size_t i = 0; i < count; i++) {
            spare[next[digit(&items[i], place)]++] = items[i];
        }
        sorted_item *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}
