/* The original's depth sort: an introsort. Every step shows in the order of equal keys. */
#include "base/common.h"
#include "base/float_mode.h"

#include <rastrum/transform.h>

#include <math.h>

enum {
    SHORT_RANGE = 16
};

static void sift(rst_sort_item *heap, size_t top, rst_sort_item item, size_t count)
{
    size_t hole = top;
    for (size_t child = 2 * hole + 1; child < count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < count && !(heap[child + 1].key < heap[child].key);
        heap[hole] = heap[child];
    }
    for (; hole > top && heap[(hole - 1) / 2].key < item.key; hole = (hole - 1) / 2) {
        heap[hole] = heap[(hole - 1) / 2];
    }
    heap[hole] = item;
}

static void heap_sort(rst_sort_item *items, size_t count)
{
    for (size_t top = count / 2; top-- > 0;) {
        sift(items, top, items[top], count);
    }
    for (size_t end = count - 1; end > 0; end--) {
        rst_sort_item last = items[end];
        items[end] = items[0];
        sift(items, 0, last, end);
    }
}

static size_t partition(rst_sort_item *items, size_t count)
{
    float first = items[0].key;
    float last = items[count - 1].key;
    float pivot = RST_CLAMP(items[count / 2].key, RST_MIN(first, last), RST_MAX(first, last));
    for (size_t low = 0, high = count - 1;; low++, high--) {
        while (items[low].key < pivot) {
            low++;
        }
        while (pivot < items[high].key) {
            high--;
        }
        if (low >= high) {
            return low;
        }
        rst_sort_item swapped = items[low];
        items[low] = items[high];
        items[high] = swapped;
    }
}

static void sort_roughly(rst_sort_item *items, size_t count, int budget)
{
    while (count > SHORT_RANGE) {
        if (budget-- == 0) {
            heap_sort(items, count);
            return;
        }
        size_t cut = partition(items, count);
        sort_roughly(items + cut, count - cut, budget);
        count = cut;
    }
}

rst_result rst_depth_sort(rst_sort_item *items, size_t count)
{
    RST_FLOAT_SCOPE;
    for (size_t i = 0; i < count; i++) {
        if (!items || isnan(items[i].key)) {
            return RST_ERR_ARGUMENT;
        }
    }
    int budget = 0;
    for (size_t rest = count; rest > 1; rest /= 2) {
        budget += 2;
    }
    sort_roughly(items, count, budget);
    for (size_t i = 1; i < count; i++) {
        rst_sort_item item = items[i];
        size_t hole = i;
        for (; hole > 0 && item.key < items[hole - 1].key; hole--) {
            items[hole] = items[hole - 1];
        }
        items[hole] = item;
    }
    return RST_OK;
}
