#include "formats/faces/faces.h"

#include "formats/read/parts.h"
#include "model/triangulate.h"

#include <math.h>

typedef struct builder {
    rst_reader *reader;
    const rst_faces *faces;
    bool shared; /* a vertex for each position; else one for each corner */
    rst_vec3 *positions, *normals;
    rst_vec2 *uvs;
    rst_vec4 *colors;
    uint32_t *indices;
    size_t index_count;
    rst_buffer polygon, scratch;
} builder;

static bool follows_positions(const rst_face_attribute *a, const rst_index_array *corners)
{
    return !a->values.count ||
           (!a->per_face && (!a->indices.count ||
                             (a->indices.count == corners->count &&
                              !memcmp(a->indices.values, corners->values, 4 * corners->count))));
}

/* The record for a corner, or zeros if the file has none. */
static const float *value_at(const rst_face_attribute *a, size_t face, size_t corner,
                             size_t position)
{
    static const float none[4] = {0};
    const size_t place = a->per_face ? face : corner;
    const size_t index = !a->indices.count          ? (a->per_face ? face : position)
                         : place < a->indices.count ? (size_t)a->indices.values[place]
                                                    : SIZE_MAX;
    return index < a->values.count ? a->values.values + index * a->values.width : none;
}

static rst_result add_vertex(builder *b, size_t face, size_t corner)
{
    const rst_faces *faces = b->faces;
    const size_t position = (size_t)faces->corners.values[corner];
    RST_EXPECT(b->reader, position < faces->positions.count, "a face names point %zu of %zu",
               position, faces->positions.count);
    const size_t at = b->shared ? position : corner;
    memcpy(&b->positions[at], faces->positions.values + 3 * position, sizeof(rst_vec3));
    if (b->normals) {
        memcpy(&b->normals[at], value_at(&faces->normals, face, corner, position),
               sizeof(rst_vec3));
    }
    if (b->colors) {
        const float *rgb = value_at(&faces->colors, face, corner, position);
        b->colors[at] = (rst_vec4){rgb[0], rgb[1], rgb[2], 1};
    }
    if (b->uvs) {
        const float *uv = value_at(&faces->uvs, face, corner, position);
        b->uvs[at] = (rst_vec2){uv[0], 1 - uv[1]};
    }
    uint32_t *slot = rst_buffer_push(b->reader->ctx, &b->polygon, sizeof *slot);
    RST_NEED(b->reader, slot);
    *slot = (uint32_t)at;
    return RST_OK;
}

static rst_result end_run(builder *b)
{
    const uint32_t *run = b->polygon.data;
    const size_t count = b->polygon.size / sizeof *run;
    const size_t size = rst_model_topology_size(b->faces->topology);
    b->polygon.size = 0;
    const uint32_t *order = NULL;
    if (size == 3 && count > 3) {
        order = rst_triangulate(b->reader->ctx, b->positions, run, count, &b->scratch);
        RST_NEED(b->reader, order);
    }
    for (size_t i = 0; i + size <= count; i++) {
        for (size_t n = 0; n < size; n++) {
            const size_t k = b->faces->clockwise ? size - 1 - n : n;
            b->indices[b->index_count++] = run[order ? order[3 * i + k] : i + k];
        }
    }
    return RST_OK;
}

static rst_result add_runs(builder *b)
{
    const rst_index_array *corners = &b->faces->corners;
    for (size_t corner = 0, face = 0; corner < corners->count; corner++) {
        const bool ends = corners->values[corner] < 0;
        RST_TRY(ends ? end_run(b) : add_vertex(b, face, corner));
        face += ends;
    }
    return end_run(b);
}

/* Without texture coordinates, u runs from 0 to 1 along the longest side of the box, and v at the
 * same scale along the second. */
static void map_by_box(const rst_float_array *all, const rst_vec3 *positions, rst_vec2 *uvs,
                       size_t count)
{
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 3 * all->count; i++) {
        low[i % 3] = RST_MIN(all->values[i], low[i % 3]);
        high[i % 3] = RST_MAX(all->values[i], high[i % 3]);
    }
    const float size[3] = {high[0] - low[0], high[1] - low[1], high[2] - low[2]};
    const int u = size[0] >= RST_MAX(size[1], size[2]) ? 0 : size[1] >= size[2] ? 1 : 2;
    const int first = u == 0 ? 1 : 0, second = u == 2 ? 1 : 2;
    const int v = size[first] >= size[second] ? first : second;
    for (size_t i = 0; size[u] > 0 && i < count; i++) {
        const float p[3] = {positions[i].x, positions[i].y, positions[i].z};
        uvs[i] = (rst_vec2){(p[u] - low[u]) / size[u], 1 - (p[v] - low[v]) / size[u]};
    }
}

static rst_result build_part(builder *b, bool textured, rst_model_part *out)
{
    rst_reader *reader = b->reader;
    const rst_faces *f = b->faces;
    /* Many small sets may share one large Coordinate. */
    b->shared = f->positions.count <= f->corners.count && follows_positions(&f->uvs, &f->corners) &&
                follows_positions(&f->normals, &f->corners) &&
                follows_positions(&f->colors, &f->corners);
    const size_t count = b->shared ? f->positions.count : f->corners.count;
    RST_EXPECT(reader, count <= INT32_MAX, "a shape has 2^31 corners or more");
    RST_TRY(
        RST_CHARGE(reader, unpacked_bytes, (uint64_t)count * 48 + (uint64_t)f->corners.count * 12));
    RST_NEED(reader, b->positions = rst_keep(reader, count, sizeof(rst_vec3)));
    RST_NEED(reader,
             b->indices = rst_model_alloc(reader->model, f->corners.count, 3 * sizeof(uint32_t)));
    RST_NEED(reader,
             !f->normals.values.count || (b->normals = rst_keep(reader, count, sizeof(rst_vec3))));
    RST_NEED(reader,
             !f->colors.values.count || (b->colors = rst_keep(reader, count, sizeof(rst_vec4))));
    RST_NEED(reader, !textured || (b->uvs = rst_keep(reader, count, sizeof(rst_vec2))));
    RST_TRY(add_runs(b));
    if (textured && !f->uvs.values.count) {
        RST_TRY(RST_CHARGE(reader, unpacked_bytes, f->positions.count)); /* for the time it takes */
        map_by_box(&f->positions, b->positions, b->uvs, count);
    }
    if (b->colors) {
        rst_linearize_colors(b->colors, count);
    }
    *out = (rst_model_part){f->topology,
                            b->index_count ? count : 0,
                            b->positions,
                            b->normals,
                            .uvs[0] = b->uvs,
                            .colors = b->colors,
                            .index_count = b->index_count,
                            .indices = b->indices};
    return b->index_count ? rst_finish_part(reader, out) : RST_OK;
}

rst_result rst_faces_to_part(rst_reader *reader, const rst_faces *faces, bool textured,
                             rst_model_part *out)
{
    builder b = {reader, faces};
    const rst_result result = build_part(&b, textured, out);
    rst_buffer_free(reader->ctx, &b.polygon);
    rst_buffer_free(reader->ctx, &b.scratch);
    return result;
}
