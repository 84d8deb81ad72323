/* Turns a slicer's colour painting into triangles.
 *
 * A painted triangle has a tree of subdivisions, written as hexadecimal digits that are read from
 * the last to the first. The low two bits of a digit count the edges that are halved. If there are
 * some, the high two give the corner from which the pattern starts, and the children follow, last
 * first. If there are none, the high two are the filament (0: the part's own), where 3 means that
 * further digits add to it. */
#include "formats/3mf/3mf.h"
#include "formats/read/text.h"

enum {
    MAX_DEPTH = 64
};

typedef struct edge {
    uint32_t low, high, middle; /* the last is 0 in an empty slot, as it follows both ends */
} edge;

typedef struct painter {
    mf_file *mf;
    mf_resource *object;
    edge *edges; /* a hash table of those that are halved */
    size_t edge_count, slots;
    const char *code, *next; /* the start of the digits, and the end of those not yet read */
    bool damaged;
} painter;

static edge *slot_of(const painter *p, uint32_t a, uint32_t b)
{
    const uint32_t low = RST_MIN(a, b), high = RST_MAX(a, b);
    size_t slot = (size_t)((((uint64_t)high << 32 | low) * 0x9e3779b97f4a7c15u) >> 32);
    edge *found = &p->edges[slot & (p->slots - 1)];
    while (found->middle && (found->low != low || found->high != high)) {
        found = &p->edges[++slot & (p->slots - 1)];
    }
    return found;
}

static rst_result grow_table(painter *p)
{
    edge *old = p->edges;
    size_t old_slots = p->slots;
    edge *grown = rst_alloc_zeroed(p->mf->reader->ctx, RST_MAX(4 * old_slots, 256), sizeof *grown);
    RST_NEED(p->mf->reader, grown);
    p->edges = grown;
    p->slots = RST_MAX(4 * old_slots, 256);
    for (size_t i = 0; i < old_slots; i++) {
        if (old[i].middle) {
            *slot_of(p, old[i].low, old[i].high) = old[i];
        }
    }
    rst_free(p->mf->reader->ctx, old);
    return RST_OK;
}

static rst_result halve(painter *p, uint32_t a, uint32_t b, uint32_t *middle)
{
    RST_TRY(2 * p->edge_count >= p->slots ? grow_table(p) : RST_OK);
    edge *found = slot_of(p, a, b);
    if (!found->middle) {
        rst_buffer *positions = &p->object->positions;
        const rst_vec3 u = ((const rst_vec3 *)positions->data)[a],
                       v = ((const rst_vec3 *)positions->data)[b];
        *found = (edge){RST_MIN(a, b), RST_MAX(a, b), (uint32_t)(positions->size / sizeof u)};
        p->edge_count++;
        RST_TRY(RST_CHARGE(p->mf->reader, unpacked_bytes, 8 * sizeof(edge) + sizeof u));
        RST_TRY(rst_append(p->mf->reader, positions,
                           &(rst_vec3){(u.x + v.x) / 2, (u.y + v.y) / 2, (u.z + v.z) / 2},
                           sizeof u));
    }
    *middle = found->middle;
    return RST_OK;
}

static uint32_t next_digit(painter *p)
{
    char c = p->next > p->code ? rst_lower(*--p->next) : '\0';
    bool letter = c >= 'a' && c <= 'f';
    p->damaged |= !letter && !rst_is_digit(c);
    return letter ? (uint32_t)(c - 'a' + 10) : rst_is_digit(c) ? (uint32_t)(c - '0') : 0;
}

static rst_result subdivide(painter *p, const uint32_t corners[3], const mf_properties *unpainted,
                            int depth)
{
    /* Points 0 to 2 are the corners, and 3 to 5 the middles of the edges that start at them. */
    static const uint8_t children[3][4][3] = {
        {{0, 1, 4}, {4, 2, 0}},
        {{0, 3, 5}, {3, 1, 5}, {1, 2, 5}},
        {{0, 3, 5}, {3, 1, 4}, {4, 2, 5}, {3, 4, 5}},
    };
    p->damaged |= depth == MAX_DEPTH;
    uint32_t digit = depth < MAX_DEPTH ? next_digit(p) : 0;
    uint32_t halved = digit & 3;
    if (!halved) {
        uint32_t filament = digit >> 2;
        for (uint32_t more = filament == 3 ? 15 : 0; more == 15; filament += more) {
            more = next_digit(p);
        }
        return rst_3mf_add_triangle(p->mf, p->object, corners,
                                    filament ? &(mf_properties){MF_FILAMENT, {filament}}
                                             : unpainted);
    }
    uint32_t points[6] = {0};
    for (uint32_t k = 0; k < 3; k++) {
        points[k] = corners[(k + (digit >> 2)) % 3];
    }
    for (uint32_t k = 0; k < 3; k++) {
        bool splits = halved == 3 || (halved == 1) == (k == 1);
        RST_TRY(splits ? halve(p, points[k], points[(k + 1) % 3], &points[3 + k]) : RST_OK);
    }
    for (uint32_t i = halved + 1; i-- > 0;) {
        const uint8_t *child = children[halved - 1][i];
        RST_TRY(subdivide(p, (uint32_t[]){points[child[0]], points[child[1]], points[child[2]]},
                          unpainted, depth + 1));
    }
    return RST_OK;
}

/* Splits a triangle wherever a neighbour has halved their edge, as T-junctions would show cracks.
 */
static rst_result conform(painter *p, const uint32_t corners[3], const mf_properties *properties,
                          int depth)
{
    for (int k = 0; k < 3 && depth < MAX_DEPTH; k++) {
        const uint32_t a = corners[k], b = corners[(k + 1) % 3], c = corners[(k + 2) % 3];
        uint32_t middle = slot_of(p, a, b)->middle;
        if (middle) {
            RST_TRY(RST_CHARGE(p->mf->reader, unpacked_bytes, 3 * sizeof a + sizeof *properties));
            RST_TRY(conform(p, (uint32_t[]){a, middle, c}, properties, depth + 1));
            return conform(p, (uint32_t[]){middle, b, c}, properties, depth + 1);
        }
    }
    return rst_3mf_add_triangle(p->mf, p->object, corners, properties);
}

/* Replaces the object's triangles by their subdivisions or, the second time, by conforming ones. */
static rst_result rebuild(painter *p, bool conforming)
{
    mf_resource *object = p->object;
    RST_TRY(rst_3mf_list_properties(p->mf, object));
    size_t count = mf_triangle_count(object);
    rst_buffer indices = object->indices;
    rst_buffer properties = object->properties;
    object->indices = object->properties = (rst_buffer){0};
    p->mf->reader->used.triangles -= count;
    const mf_paint *paints = object->paints.data;
    rst_result result = RST_OK;
    for (size_t i = 0, next = 0; i < count && result == RST_OK; i++) {
        const uint32_t *corners = (const uint32_t *)indices.data + 3 * i;
        const mf_properties *own = (const mf_properties *)properties.data + i;
        bool painted = !conforming && next < object->paints.size / sizeof *paints &&
                       paints[next].triangle == i;
        if (painted) {
            p->code = (const char *)object->paint_text.data + paints[next].start;
            p->next = p->code + paints[next++].length;
        }
        /* A gradient or a texture would not survive a split. */
        bool plain = own->group == MF_NONE || own->group == MF_FILAMENT ||
                     (own->group != MF_HIDDEN && own->corners[0] == own->corners[1] &&
                      own->corners[1] == own->corners[2]);
        result = plain && painted      ? subdivide(p, corners, own, 0)
                 : plain && conforming ? conform(p, corners, own, 0)
                                       : rst_3mf_add_triangle(p->mf, object, corners, own);
    }
    rst_buffer_free(p->mf->reader->ctx, &indices);
    rst_buffer_free(p->mf->reader->ctx, &properties);
    return result;
}

rst_result rst_3mf_apply_paint(mf_file *mf, mf_resource *object)
{
    if (!object->paints.size || !mf->filaments.size) {
        return RST_OK;
    }
    painter p = {mf, object};
    rst_result result = rebuild(&p, false);
    result = result == RST_OK && p.edge_count ? rebuild(&p, true) : result;
    rst_free(mf->reader->ctx, p.edges);
    return result == RST_OK && p.damaged
               ? rst_warn(mf->reader, "some of the painted colours are damaged")
               : result;
}
