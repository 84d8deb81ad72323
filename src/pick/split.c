/* Chooses splits by the surface area heuristic, on a sample of the items. Each lane tries one
 * candidate, so there are no bins to fill and sweep. */
#include "pick/split.h"

#include "base/simd.h"

#include <math.h>

enum {
    ALL_SAMPLED = 48,       /* a group up to this size is its own sample */
    MAX_SAMPLES = 512,      /* at a time */
    ITEMS_PER_ROUND = 4096, /* a large group is sampled several times over */
    MAX_ROUNDS = 8,
    SCAN_BLOCK = 128,
    FEW_CANDIDATES = 16,
    MANY_CANDIDATES = 32,
    MANY_FROM = 1024, /* items */
    /* Keys 0 to 2 are twice the centre of an item's box. This one is its longest side, which
     * separates a floor or a wall from the detail that it surrounds. */
    SIZE_KEY = 3,
};

typedef struct lane_box {
    vfloat min[3], max[3];
} lane_box;

typedef struct sample {
    float min[3][MAX_SAMPLES], max[3][MAX_SAMPLES], keys[4][MAX_SAMPLES];
    float least_key[4], greatest_key[4];
    uint32_t count;
} sample;

/* Items whose key is below the threshold go first. */
typedef struct candidate {
    int key;
    float threshold;
} candidate;

RST_INLINE lane_box empty_box(void)
{
    vfloat huge = vf_splat(INFINITY);
    return (lane_box){{huge, huge, huge}, {-huge, -huge, -huge}};
}

/* Loads one item into each lane, and returns their boxes. */
RST_INLINE lane_box load_items(const rst_tree_item *items, vint which,
                               vfloat fields[RST_TREE_FIELDS])
{
    uint32_t index[RST_LANES];
    vi_store(index, which);
    static const int starts[] = {0, 4, RST_TREE_FIELDS - 4};
    RST_UNROLL
    for (int i = 0; i < 3; i++) {
        vaddresses from = {(const float *)items + starts[i], sizeof *items, index, 1};
        vf_load_records(fields + starts[i], from);
    }
    lane_box box;
    RST_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = vf_min(vf_min(fields[axis], fields[3 + axis]), fields[6 + axis]);
        box.max[axis] = vf_max(vf_max(fields[axis], fields[3 + axis]), fields[6 + axis]);
    }
    return box;
}

/* The least lane of each of four vectors. */
RST_INLINE void least_of_each(vfloat a, vfloat b, vfloat c, vfloat d, float least[4])
{
    vfloat rows[4] = {a, b, c, d};
    vf_transpose4(rows);
    float groups[RST_LANES];
    vf_store(groups, vf_min(vf_min(rows[0], rows[1]), vf_min(rows[2], rows[3])));
    RST_UNROLL
    for (int i = RST_LANES - 1; i >= 4; i--) {
        groups[i - 4] = RST_MIN(groups[i - 4], groups[i]);
    }
    memcpy(least, groups, 4 * sizeof(float));
}

RST_INLINE void greatest_of_each(vfloat a, vfloat b, vfloat c, vfloat d, float greatest[4])
{
    least_of_each(-a, -b, -c, -d, greatest);
    for (int i = 0; i < 4; i++) {
        greatest[i] = -greatest[i];
    }
}

RST_INLINE vfloat longest_side(lane_box box)
{
    return vf_max(vf_max(box.max[0] - box.min[0], box.max[1] - box.min[1]),
                  box.max[2] - box.min[2]);
}

/* One item from each of `samples` equal runs, jittered so as not to beat with a grid's rows. */
RST_INLINE vint sampled_items(uint32_t first, uint32_t samples, uint32_t count, uint32_t round)
{
    vint run = vi_min(vi_ramp() + (int32_t)first, vi_splat((int32_t)samples - 1));
    if (samples == count) {
        return run;
    }
    vfloat jitter = vf_from_int((vint)(((vuint)run + round) * 0x9e3779b9u >> 24)) * 0x1p-8f;
    vint item = vi_truncate((vf_from_int(run) + jitter) * ((float)count / (float)samples));
    return vi_min(item, vi_splat((int32_t)count - 1));
}

static void take_sample(const rst_tree_item *items, uint32_t count, uint32_t round, sample *out)
{
    uint32_t samples = count <= ALL_SAMPLED ? count : RST_MIN(32 + count / 128 * 16, MAX_SAMPLES);
    vfloat huge = vf_splat(INFINITY);
    vfloat low[4] = {huge, huge, huge, huge}, high[4] = {-huge, -huge, -huge, -huge};
    for (uint32_t i = 0; i < samples; i += RST_LANES) {
        vfloat fields[RST_TREE_FIELDS];
        lane_box box = load_items(items, sampled_items(i, samples, count, round), fields);
        const vfloat keys[4] = {box.min[0] + box.max[0], box.min[1] + box.max[1],
                                box.min[2] + box.max[2], longest_side(box)};
        RST_UNROLL
        for (int k = 0; k < 4; k++) {
            vf_store(&out->keys[k][i], keys[k]);
            low[k] = vf_min(low[k], keys[k]);
            high[k] = vf_max(high[k], keys[k]);
        }
        RST_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            vf_store(&out->min[axis][i], box.min[axis]);
            vf_store(&out->max[axis][i], box.max[axis]);
        }
    }
    least_of_each(low[0], low[1], low[2], low[3], out->least_key);
    greatest_of_each(high[0], high[1], high[2], high[3], out->greatest_key);
    out->count = samples;
}

/* About twice the longest side of the sample's box. */
static float span_of(const sample *from)
{
    float span = from->greatest_key[SIZE_KEY];
    for (int axis = 0; axis < 3; axis++) {
        span = RST_MAX(span, from->greatest_key[axis] - from->least_key[axis]);
    }
    return span;
}

RST_INLINE vfloat choose_by_key(const vmask is_key[3], float x, float y, float z, float size)
{
    vfloat chosen = vf_select(is_key[2], vf_splat(z), vf_splat(size));
    return vf_select(is_key[0], vf_splat(x), vf_select(is_key[1], vf_splat(y), chosen));
}

/* Grows the lanes' boxes by a sampled item, where `mask` is set. */
RST_INLINE void grow_where(lane_box *box, vmask mask, const sample *from, uint32_t i)
{
    RST_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        vfloat min = box->min[axis], max = box->max[axis];
        box->min[axis] = vf_select(mask, vf_min(min, vf_splat(from->min[axis][i])), min);
        box->max[axis] = vf_select(mask, vf_max(max, vf_splat(from->max[axis][i])), max);
    }
}

/* Half the surface, times the leaves that the items need. NaN or infinite for an empty box. */
RST_INLINE vfloat side_cost(lane_box box, vfloat scale, vfloat leaves)
{
    vfloat x = (box.max[0] - box.min[0]) * scale, y = (box.max[1] - box.min[1]) * scale,
           z = (box.max[2] - box.min[2]) * scale;
    return (x * y + y * z + z * x) * -vf_floor(-leaves);
}

/* A vector of candidates, and where each has put the items sampled so far. */
typedef struct candidate_set {
    vint number, in_first;
    vmask is_key[3];
    vfloat threshold;
    lane_box first, second;
} candidate_set;

/* Candidates take turns among the axes, evenly spaced on each. The last one halves the sizes. */
RST_INLINE void start_candidates(candidate_set *out, const sample *from, int first, int total)
{
    vint number = vi_ramp() + first;
    vint step = number * 43 >> 7, axis = number - step * 3; /* number / 3 and number % 3 */
    int gaps = (total + 1) / 3 + 1;
    vmask spatial = vi_less(number, vi_splat(total - 1));
    out->number = number;
    out->in_first = vi_splat(0);
    out->first = out->second = empty_box();
    for (int key = 0; key < 3; key++) {
        out->is_key[key] = vm_and(spatial, vi_equal(axis, vi_splat(key)));
    }
    const float *low = from->least_key, *high = from->greatest_key;
    vfloat start = choose_by_key(out->is_key, low[0], low[1], low[2], low[3]);
    vfloat end = choose_by_key(out->is_key, high[0], high[1], high[2], high[3]);
    vfloat fraction = vf_select(spatial, vf_from_int(step + 1) / (float)gaps, vf_splat(0.5f));
    out->threshold = start + (end - start) * fraction;
}

RST_INLINE void add_sample(candidate_set *to, const sample *from)
{
    candidate_set t = *to;
    for (uint32_t i = 0; i < from->count; i++) {
        vfloat key = choose_by_key(t.is_key, from->keys[0][i], from->keys[1][i], from->keys[2][i],
                                   from->keys[SIZE_KEY][i]);
        vmask below = vf_less(key, t.threshold);
        grow_where(&t.first, below, from, i);
        grow_where(&t.second, vm_not(below), from, i);
        t.in_first = vi_select(below, t.in_first + 1, t.in_first);
    }
    *to = t;
}

/* The bits of each cost, ending in the candidate's number. Costs are not negative, so these sort
 * as they do, with infinity and NaN last. */
RST_INLINE vint rank_candidates(const candidate_set *t, float span, uint32_t samples, float leaves)
{
    vfloat scale = vf_splat(1 / span); /* so that areas fit a float at any scale */
    float leaves_per_sample = leaves / (float)samples;
    vfloat cost = side_cost(t->first, scale, vf_from_int(t->in_first) * leaves_per_sample) +
                  side_cost(t->second, scale,
                            vf_from_int((int32_t)samples - t->in_first) * leaves_per_sample);
    return ((vint)cost & (INT32_MAX - (MANY_CANDIDATES - 1))) | t->number;
}

static bool choose_split(const rst_tree_item *items, uint32_t count, uint32_t leaf_size,
                         candidate *best)
{
    int total = count >= MANY_FROM ? MANY_CANDIDATES : FEW_CANDIDATES;
    uint32_t rounds = RST_CLAMP(count / ITEMS_PER_ROUND, 1, MAX_ROUNDS);
    candidate_set sets[MANY_CANDIDATES / RST_LANES];
    sample from;
    for (uint32_t round = 0; round < rounds; round++) {
        take_sample(items, count, round, &from);
        for (int i = 0; i < total / RST_LANES; i++) {
            if (round == 0) {
                start_candidates(&sets[i], &from, i * RST_LANES, total);
            }
            add_sample(&sets[i], &from);
        }
    }
    vint ranks = vi_splat(INT32_MAX);
    float leaves = (float)count / (float)leaf_size;
    for (int i = 0; i < total / RST_LANES; i++) {
        ranks =
            vi_min(ranks, rank_candidates(&sets[i], span_of(&from), rounds * from.count, leaves));
    }
    int32_t least = INT32_MAX;
    for (int lane = 0; lane < RST_LANES; lane++) {
        least = RST_MIN(least, ranks[lane]);
    }
    int chosen = least % MANY_CANDIDATES;
    *best = (candidate){chosen == total - 1 ? SIZE_KEY : chosen % 3,
                        sets[chosen / RST_LANES].threshold[chosen % RST_LANES]};
    return least < (int32_t)rst_float_bits(INFINITY);
}

/* The greatest coordinate on an axis, plus `sign` times the least. */
RST_INLINE float axis_key(const rst_tree_item *item, int axis, float sign)
{
    float a = item->points[0][axis], b = item->points[1][axis], c = item->points[2][axis];
    float low = RST_MIN(a, b), high = RST_MAX(a, b);
    return RST_MAX(high, c) + sign * RST_MIN(low, c);
}

RST_INLINE float key_of(const rst_tree_item *item, int key, bool by_size)
{
    if (!by_size) {
        return axis_key(item, key, 1);
    }
    float x = axis_key(item, 0, -1), y = axis_key(item, 1, -1), z = axis_key(item, 2, -1);
    return RST_MAX(RST_MAX(x, y), z);
}

RST_INLINE void swap_items(rst_tree_item *a, rst_tree_item *b)
{
    rst_tree_item moved = *a;
    *a = *b;
    *b = moved;
}

/* Items that lie on the wrong side, in the order in which they were found. */
typedef struct misplaced_items {
    uint32_t at[SCAN_BLOCK];
    uint32_t next, end;
} misplaced_items;

/* Scans from both ends a block at a time, so that no branch depends on a single item. */
RST_INLINE uint32_t partition(rst_tree_item *items, uint32_t count, candidate by, bool by_size)
{
    misplaced_items low, high;
    low.next = low.end = high.next = high.end = 0;
    uint32_t front = 0, back = count;
    while (front < back) {
        if (low.next == low.end) {
            low.next = low.end = 0;
            for (uint32_t stop = RST_MIN(front + SCAN_BLOCK, back); front < stop; front++) {
                low.at[low.end] = front;
                low.end += !(key_of(&items[front], by.key, by_size) < by.threshold);
            }
        }
        if (high.next == high.end) {
            high.next = high.end = 0;
            for (uint32_t stop = back - RST_MIN(SCAN_BLOCK, back - front); back > stop;) {
                high.at[high.end] = --back;
                high.end += key_of(&items[back], by.key, by_size) < by.threshold;
            }
        }
        for (uint32_t n = RST_MIN(low.end - low.next, high.end - high.next); n > 0; n--) {
            swap_items(&items[low.at[low.next++]], &items[high.at[high.next++]]);
        }
    }
    /* One side may have misplaced items left. They gather where the scans met. */
    while (low.end > low.next) {
        swap_items(&items[low.at[--low.end]], &items[--front]);
    }
    while (high.end > high.next) {
        swap_items(&items[high.at[--high.end]], &items[front++]);
    }
    return front;
}

static uint32_t split(rst_tree_item *items, uint32_t count, uint32_t leaf_size)
{
    candidate best;
    if (!choose_split(items, count, leaf_size, &best)) {
        return 0;
    }
    return best.key == SIZE_KEY ? partition(items, count, best, true)
                                : partition(items, count, best, false);
}

static uint32_t split_off_large_items(rst_tree_item *items, uint32_t count)
{
    if (count < MANY_FROM) {
        return 0;
    }
    sample from;
    take_sample(items, count, 0, &from);
    candidate by_size = {SIZE_KEY, span_of(&from) / 16};
    uint32_t others = partition(items, count, by_size, true);
    return others < count && count - others <= count / 64 ? others : 0;
}

static void finish_leaf(rst_tree_item *items, uint32_t count, rst_tree_box *box)
{
    float rows[RST_TREE_FIELDS * RST_TREE_LEAF_SIZE + RST_LANES];
    vfloat fields[RST_TREE_LEAF_SIZE / RST_LANES][RST_TREE_FIELDS];
    lane_box all = empty_box();
    for (uint32_t i = 0; i < count; i += RST_LANES) {
        lane_box each = load_items(items, sampled_items(i, count, count, 0), fields[i / RST_LANES]);
        RST_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            all.min[axis] = vf_min(all.min[axis], each.min[axis]);
            all.max[axis] = vf_max(all.max[axis], each.max[axis]);
        }
    }
    /* Each row overwrites what the one before spilled. */
    for (uint32_t field = 0; field < RST_TREE_FIELDS; field++) {
        for (uint32_t i = 0; i < count; i += RST_LANES) {
            vf_store(&rows[field * count + i], fields[i / RST_LANES][field]);
        }
    }
    memcpy(items, rows, count * sizeof *items);

    float min[4], max[4];
    least_of_each(all.min[0], all.min[1], all.min[2], all.min[2], min);
    greatest_of_each(all.max[0], all.max[1], all.max[2], all.max[2], max);
    *box = (rst_tree_box){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}};
}

/* An index, read as a float, is tiny, so it can be checked along with the coordinates. */
static bool in_range(const rst_tree_item *items, uint32_t count)
{
    uint32_t largest = 0;
    for (size_t at = 0; at < count * sizeof *items; at += sizeof largest) {
        uint32_t bits;
        memcpy(&bits, (const char *)items + at, sizeof bits);
        largest = RST_MAX(largest, bits & INT32_MAX);
    }
    return largest <= rst_float_bits(RST_TREE_MAX_COORDINATE);
}

const rst_split_kernels RST_KERNEL(rst_split) = {in_range, split, split_off_large_items,
                                                 finish_leaf};
