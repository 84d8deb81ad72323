/* The painter's order: far to near, within and between priorities. */
#include "base/common.h"
#include "palette/model.h"

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    FIRST_DEPTH_SORTED = 10 /* this priority and the next go by depth among the others */
};

/* Turns counts into the place where each group starts. */
static void prefix_sum(uint32_t *counts, size_t groups)
{
    for (uint32_t i = 0, total = 0; i < groups; i++) {
        uint32_t count = counts[i];
        counts[i] = total;
        total += count;
    }
}

static uint32_t digit_of(sort_key face, int32_t farthest, int shift)
{
    return ((uint32_t)farthest - (uint32_t)face.depth) >> shift & (DIGITS - 1);
}

/* A stable radix sort, in as few passes as the depths need. */
static sort_key *sort_far_to_near(sort_key *faces, sort_key *spare, size_t count)
{
    int32_t nearest = INT32_MAX;
    int32_t farthest = INT32_MIN;
    for (size_t i = 0; i < count; i++) {
        nearest = RST_MIN(nearest, faces[i].depth);
        farthest = RST_MAX(farthest, faces[i].depth);
    }
    uint64_t range = (uint32_t)farthest - (uint32_t)nearest;
    for (int shift = 0; range >> shift; shift += DIGIT_BITS) {
        uint32_t starts[DIGITS] = {0};
        for (size_t i = 0; i < count; i++) {
            starts[digit_of(faces[i], farthest, shift)]++;
        }
        prefix_sum(starts, DIGITS);
        for (size_t i = 0; i < count; i++) {
            spare[starts[digit_of(faces[i], farthest, shift)]++] = faces[i];
        }
        sort_key *sorted = spare;
        spare = faces;
        faces = sorted;
    }
    return faces;
}

typedef struct priority_classes {
    uint32_t start[RST_PALETTE_PRIORITIES], count[RST_PALETTE_PRIORITIES];
    int64_t bucket_sum[RST_PALETTE_PRIORITIES]; /* a bucket is a depth plus the model's radius */
} priority_classes;

static priority_classes group_by_priority(const rst_palette_model *model, const sort_key *faces,
                                          sort_key *grouped, size_t count)
{
    priority_classes classes = {0};
    for (size_t i = 0; i < count; i++) {
        uint8_t priority = model->faces[faces[i].face].priority;
        classes.start[priority]++;
        classes.bucket_sum[priority] += faces[i].depth + model->radius;
    }
    prefix_sum(classes.start, RST_PALETTE_PRIORITIES);
    for (size_t i = 0; i < count; i++) {
        uint8_t priority = model->faces[faces[i].face].priority;
        grouped[classes.start[priority] + classes.count[priority]++] = faces[i];
    }
    return classes;
}

static int64_t mean_bucket(const priority_classes *classes, int a, int b)
{
    int64_t count = classes->count[a] + classes->count[b];
    return count ? (classes->bucket_sum[a] + classes->bucket_sum[b]) / count : 0;
}

/* Faces of priority 10 and 11 beyond this bucket are painted before the priority. */
static int64_t threshold_before(const priority_classes *classes, int priority)
{
    switch (priority) {
    case 0:
        return mean_bucket(classes, 1, 2);
    case 3:
        return mean_bucket(classes, 3, 4);
    case 5:
        return mean_bucket(classes, 6, 8);
    default:
        return INT64_MAX;
    }
}

static void apply_priorities(const rst_palette_model *model, sort_key *faces, sort_key *grouped,
                             size_t count)
{
    priority_classes classes = group_by_priority(model, faces, grouped, count);
    size_t next = classes.start[FIRST_DEPTH_SORTED];
    for (int priority = 0; priority < FIRST_DEPTH_SORTED; priority++) {
        int64_t threshold = threshold_before(&classes, priority);
        while (next < count && grouped[next].depth + model->radius > threshold) {
            *faces++ = grouped[next++];
        }
        memcpy(faces, grouped + classes.start[priority], classes.count[priority] * sizeof *faces);
        faces += classes.count[priority];
    }
    memcpy(faces, grouped + next, (count - next) * sizeof *faces);
}

sort_key *rst_palette_order_faces(const rst_palette_model *model, sort_key *faces, sort_key *spare,
                                  size_t count)
{
    sort_key *sorted = sort_far_to_near(faces, spare, count);
    if (model->has_priorities) {
        apply_priorities(model, sorted, sorted == faces ? spare : faces, count);
    }
    return sorted;
}
