#include "formats/read/parts.h"

#include <rastrum/math.h>

#include <math.h>
#include <stdlib.h>

static bool all_finite(const rst_vec3 *positions, size_t count)
{
    const uint32_t exponent = 0x7f800000u;
    const float *values = (const float *)positions;
    uint32_t found = 0;
    for (size_t i = 0; i < count * 3; i++) {
        found |= (rst_float_bits(values[i]) & exponent) == exponent;
    }
    return !found;
}

/* The number of vertices up to the last that is used. */
static uint64_t index_range(const uint32_t *indices, size_t count)
{
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        last = RST_MAX(last, indices[i]);
    }
    return (uint64_t)last + 1;
}

static rst_result uses_all_vertices(rst_reader *reader, const rst_model_part *part, bool *all)
{
    *all = !part->indices;
    if (!part->indices || part->vertex_count > part->index_count) {
        return RST_OK;
    }
    uint8_t *used = rst_alloc_zeroed(reader->ctx, part->vertex_count, 1);
    RST_NEED(reader, used);
    const uint32_t *indices = part->indices;
    for (size_t i = 0, count = part->index_count; i < count; i++) {
        used[indices[i]] = 1;
    }
    *all = !memchr(used, 0, part->vertex_count);
    rst_free(reader->ctx, used);
    return RST_OK;
}

static const rst_vec3 *corner_at(const rst_model_part *part, size_t corner)
{
    return &part->positions[part->indices ? part->indices[corner] : corner];
}

static bool is_degenerate(const rst_model_part *part, size_t first)
{
    if (part->indices) {
        const uint32_t *i = part->indices + first;
        return i[0] == i[1] || i[1] == i[2] || i[2] == i[0];
    }
    const rst_vec3 *p = part->positions + first;
    return !memcmp(p, p + 1, sizeof *p) || !memcmp(p + 1, p + 2, sizeof *p) ||
           !memcmp(p, p + 2, sizeof *p);
}

/* Whether degenerate triangles widen the part's box, as the unused records that some programs leave
 * at the origin do. Others do no harm, and are not worth a copy of the part. */
static bool has_degenerate_outliers(const rst_model_part *part, size_t corners)
{
    if (part->topology != RST_MODEL_TRIANGLES || part->target_count || part->influences) {
        return false;
    }
    size_t first = 0;
    while (first < corners && !is_degenerate(part, first)) {
        first += 3;
    }
    if (first == corners) {
        return false;
    }
    float support[2][6]; /* of proper and of degenerate triangles, along each axis and against it */
    for (int k = 0; k < 6; k++) {
        support[0][k] = support[1][k] = -INFINITY;
    }
    for (first = 0; first < corners; first += 3) {
        float *own = support[is_degenerate(part, first)];
        for (size_t i = first; i < first + 3; i++) {
            const rst_vec3 p = *corner_at(part, i);
            const float along[6] = {p.x, p.y, p.z, -p.x, -p.y, -p.z};
            for (int k = 0; k < 6; k++) {
                own[k] = RST_MAX(along[k], own[k]);
            }
        }
    }
    bool wider = false;
    for (int k = 0; k < 6; k++) {
        wider |= support[1][k] > support[0][k];
    }
    return wider && support[0][0] > -INFINITY;
}

/* The vertices that stay, in their new order. */
typedef struct vertex_remap {
    rst_reader *reader;
    uint32_t *old_index;
    size_t count;
    bool drops_degenerate, has_non_finite;
    rst_result result;
} vertex_remap;

static const void *gather(vertex_remap *s, const void *array, size_t size)
{
    if (!array || s->result != RST_OK) {
        return NULL;
    }
    s->result = RST_CHARGE(s->reader, unpacked_bytes, (uint64_t)s->count * size);
    char *selected = s->result == RST_OK ? rst_model_alloc(s->reader->model, s->count, size) : NULL;
    if (!selected && s->result == RST_OK) {
        s->result = rst_out_of_memory(s->reader->ctx);
    }
    for (size_t i = 0; selected && i < s->count; i++) {
        memcpy(selected + i * size, (const char *)array + s->old_index[i] * size, size);
    }
    return selected;
}

typedef struct sparse_entry {
    uint32_t vertex;
    rst_vec3 value;
} sparse_entry;

static int compare_entries(const void *a, const void *b)
{
    const uint32_t first = ((const sparse_entry *)a)->vertex,
                   second = ((const sparse_entry *)b)->vertex;
    return (first > second) - (first < second);
}

/* The reader's table holds the new indices. */
static rst_result gather_sparse(rst_reader *reader, size_t old_count, const rst_model_sparse *from,
                                rst_model_sparse *to)
{
    if (!from->count) {
        return RST_OK;
    }
    const uint32_t *new_index = reader->new_index.data;
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, (uint64_t)from->count * sizeof(sparse_entry)));
    sparse_entry *entries = rst_alloc(reader->ctx, from->count, sizeof *entries);
    RST_NEED(reader, entries);
    size_t count = 0;
    for (size_t i = 0; i < from->count && from->vertices[i] < old_count; i++) {
        entries[count] = (sparse_entry){new_index[from->vertices[i]] - 1, from->values[i]};
        count += new_index[from->vertices[i]] > 0;
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    uint32_t *vertices = rst_model_alloc(reader->model, count, sizeof *vertices);
    rst_vec3 *values = rst_model_alloc(reader->model, count, sizeof *values);
    for (size_t i = 0; i < count && vertices && values; i++) {
        vertices[i] = entries[i].vertex;
        values[i] = entries[i].value;
    }
    rst_free(reader->ctx, entries);
    RST_NEED(reader, vertices && values);
    *to = (rst_model_sparse){count, vertices, values};
    return RST_OK;
}

static rst_result gather_vertices(vertex_remap *s, rst_model_part *part)
{
    const size_t old_count = part->vertex_count;
    part->vertex_count = s->count;
    part->positions = gather(s, part->positions, sizeof(rst_vec3));
    part->normals = gather(s, part->normals, sizeof(rst_vec3));
    part->tangents = gather(s, part->tangents, sizeof(rst_vec4));
    part->uvs[0] = gather(s, part->uvs[0], sizeof(rst_vec2));
    part->uvs[1] = gather(s, part->uvs[1], sizeof(rst_vec2));
    part->colors = gather(s, part->colors, sizeof(rst_vec4));
    part->joints = gather(s, part->joints, part->influences * sizeof(uint16_t));
    part->weights = gather(s, part->weights, part->influences * sizeof(float));
    rst_model_morph_target *targets = rst_keep(s->reader, part->target_count, sizeof *targets);
    RST_NEED(s->reader, targets);
    for (size_t i = 0; i < part->target_count; i++) {
        targets[i].positions = gather(s, part->targets[i].positions, sizeof(rst_vec3));
        targets[i].normals = gather(s, part->targets[i].normals, sizeof(rst_vec3));
        targets[i].tangents = gather(s, part->targets[i].tangents, sizeof(rst_vec3));
        RST_TRY(s->result);
        RST_TRY(gather_sparse(s->reader, old_count, &part->targets[i].sparse_positions,
                              &targets[i].sparse_positions));
        RST_TRY(gather_sparse(s->reader, old_count, &part->targets[i].sparse_normals,
                              &targets[i].sparse_normals));
        RST_TRY(gather_sparse(s->reader, old_count, &part->targets[i].sparse_tangents,
                              &targets[i].sparse_tangents));
    }
    part->targets = targets;
    return s->result;
}

/* Writes the new indices of the primitives that stay, if asked to, and returns their number. */
static size_t renumber(const rst_model_part *part, size_t corners, uint32_t *indices,
                       vertex_remap *s)
{
    uint32_t *new_index = s->reader->new_index.data; /* plus one */
    size_t size = rst_model_topology_size(part->topology);
    size_t kept = 0;
    for (size_t first = 0; first < corners; first += size) {
        bool finite = true;
        for (size_t i = first; i < first + size; i++) {
            finite &= all_finite(corner_at(part, i), 1);
        }
        s->has_non_finite |= !finite;
        bool stays = finite && !(s->drops_degenerate && is_degenerate(part, first));
        for (size_t i = first; stays && i < first + size; i++, kept++) {
            uint32_t old = part->indices ? part->indices[i] : (uint32_t)i;
            if (!new_index[old]) {
                s->old_index[s->count++] = old;
                new_index[old] = (uint32_t)s->count;
            }
            if (indices) {
                indices[kept] = new_index[old] - 1;
            }
        }
    }
    return kept;
}

/* Takes time in proportion to the part, however large the arrays that it shares. */
static rst_result compact(rst_reader *reader, rst_model_part *part, size_t corners,
                          bool drops_degenerate)
{
    uint32_t *indices = NULL;
    rst_buffer *table = &reader->new_index;
    size_t needed = part->vertex_count * sizeof(uint32_t);
    if (needed > table->size) {
        RST_NEED(reader, rst_buffer_reserve(reader->ctx, table, needed));
        memset((char *)table->data + table->size, 0, needed - table->size);
        table->size = needed;
    }
    if (part->indices) {
        RST_TRY(RST_CHARGE(reader, unpacked_bytes, (uint64_t)corners * sizeof *indices));
        RST_NEED(reader, indices = rst_model_alloc(reader->model, corners, sizeof *indices));
    }
    vertex_remap s = {reader, rst_alloc(reader->ctx, RST_MIN(corners, part->vertex_count), 4),
                      .drops_degenerate = drops_degenerate};
    RST_NEED(reader, s.old_index);
    size_t kept = renumber(part, corners, indices, &s);
    part->indices = indices;
    part->index_count = indices ? kept : 0;
    rst_result result = gather_vertices(&s, part);
    for (size_t i = 0; i < s.count; i++) {
        ((uint32_t *)table->data)[s.old_index[i]] = 0;
    }
    rst_free(reader->ctx, s.old_index);
    RST_TRY(result);
    return !s.has_non_finite
               ? RST_OK
               : rst_warn(reader, "skipped geometry with NaN or infinite coordinates");
}

rst_result rst_finish_part(rst_reader *reader, rst_model_part *part)
{
    size_t corners = rst_model_part_primitives(part) * rst_model_topology_size(part->topology);
    uint64_t range = part->indices && corners ? index_range(part->indices, corners) : corners;
    RST_EXPECT(reader, range <= part->vertex_count,
               "an index is %" PRIu64 ", but there are %zu vertices", range - 1,
               part->vertex_count);
    if (range > INT32_MAX) {
        return RST_FAIL(reader, RST_ERR_LIMIT, "a mesh has 2^31 vertices or more");
    }
    part->vertex_count = (size_t)range;
    part->index_count = part->indices ? corners : 0;
    if (!corners) {
        return RST_OK;
    }
    bool all_used = false;
    RST_TRY(uses_all_vertices(reader, part, &all_used));
    const bool outliers = has_degenerate_outliers(part, corners);
    return all_used && !outliers && all_finite(part->positions, part->vertex_count)
               ? RST_OK
               : compact(reader, part, corners, outliers);
}

rst_result rst_set_only_part(rst_reader *reader, rst_model_part part)
{
    RST_TRY(rst_finish_part(reader, &part));
    rst_model_material *material = rst_keep(reader, 1, sizeof *material);
    rst_model_part *kept = rst_keep(reader, 1, sizeof *kept);
    rst_model_mesh *mesh = rst_keep(reader, 1, sizeof *mesh);
    RST_NEED(reader, material && kept && mesh);
    *material = part.material ? *part.material : rst_model_plain_material(part.colors != NULL);
    *kept = part;
    kept->material = material;
    *mesh = (rst_model_mesh){.name = "", .part_count = part.vertex_count > 0, .parts = kept};
    rst_model *model = reader->model;
    model->mesh_count = model->material_count = 1;
    model->meshes = mesh;
    model->materials = material;
    return RST_OK;
}

bool rst_is_all_black(const rst_vec4 *colors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (colors[i].x != 0 || colors[i].y != 0 || colors[i].z != 0) {
            return false;
        }
    }
    return true;
}

/* Between the 8-bit levels a straight line is off by less than 1e-5. */
static float interpolate_table(const float table[256], float level)
{
    level = level > 0 ? RST_MIN(level, 255) : 0;
    int below = (int)level;
    return table[below] + (table[RST_MIN(below + 1, 255)] - table[below]) * (level - (float)below);
}

void rst_linearize_colors(rst_vec4 *colors, size_t count)
{
    const float *table = rst_srgb_table();
    bool bytes = false;
    for (size_t i = 0; i < count && !bytes; i++) {
        bytes = colors[i].x >= 2 || colors[i].y >= 2 || colors[i].z >= 2;
    }
    float scale = bytes ? 1 : 255;
    for (size_t i = 0; i < count; i++) {
        rst_vec4 c = colors[i];
        /* A negative alpha marks a vertex that has no colour. */
        colors[i] = c.w < 0 ? (rst_vec4){1, 1, 1, 1}
                            : (rst_vec4){interpolate_table(table, c.x * scale),
                                         interpolate_table(table, c.y * scale),
                                         interpolate_table(table, c.z * scale), 1};
    }
}
