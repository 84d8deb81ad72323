#include "scene/normals.h"

#include "math/dvec3.h"
#include "model/normals.h"

#include <rastrum/math.h>

#define FLAT_COSINE 2.0f /* never reached */

/* Two faces whose width times their angle exceeds this share of the radius are no facets of a
 * curve, but meet at a shallow edge. */
#define WIDEST_FACET 0.12f

enum {
    LARGEST_FAN = 48 /* corners at one point that are still compared in pairs */
};

/* Lengths are in radii of the shape. */
typedef struct face {
    rst_vec3 normal;
    float width;
    float weights[3]; /* area times the corner's angle: how a quad was split does not matter */
} face;

typedef struct smoother {
    const rst_mesh_view *mesh;
    size_t corner_count;
    float cosine;
    uint32_t *points; /* for each vertex, the first one in the same place */
    uint32_t *ends;   /* for each point, where its corners end in `fans` */
    uint32_t *fans;   /* corners, grouped by point */
    face *faces;
    uint32_t *indices; /* for each corner, its new vertex */
    uint32_t *sources; /* for each new vertex, the old one */
    rst_vec3 *normals;
    size_t vertex_count;
} smoother;

static float dot(rst_vec3 a, rst_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static bool same(rst_vec3 a, rst_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static uint64_t hash_position(rst_vec3 p)
{
    const uint64_t mix = 0x9e3779b97f4a7c15u;
    uint64_t hash = rst_float_bits(p.x + 0.0f) * mix; /* the sums turn -0 into 0 */
    hash = ((hash ^ hash >> 32) + rst_float_bits(p.y + 0.0f)) * mix;
    return ((hash ^ hash >> 32) + rst_float_bits(p.z + 0.0f)) * mix;
}

/* A sine that should be 0 comes out as 1e-16, which floats keep, but only beside 0. */
static rst_vec3 flush_rounding(rst_vec3 p)
{
    const float least = 0x1p-24f * RST_MAX(RST_MAX(fabsf(p.x), fabsf(p.y)), fabsf(p.z));
    return (rst_vec3){fabsf(p.x) < least ? 0 : p.x, fabsf(p.y) < least ? 0 : p.y,
                      fabsf(p.z) < least ? 0 : p.z};
}

bool rst_weld(const rst_context *ctx, const rst_mesh_view *mesh, uint32_t *points)
{
    int bits = 4;
    while (((uint64_t)1 << bits) < 2 * (uint64_t)mesh->vertex_count) {
        bits++;
    }
    size_t slots = (size_t)1 << bits;
    uint32_t *table = rst_alloc_zeroed(ctx, slots, sizeof *table); /* vertex + 1 */
    if (!table) {
        return false;
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const rst_vec3 p = flush_rounding(mesh->positions[i]);
        points[i] = i;
        if (!same(p, p)) {
            continue;
        }
        size_t slot = (size_t)(hash_position(p) >> (64 - bits));
        while (table[slot] && !same(flush_rounding(mesh->positions[table[slot] - 1]), p)) {
            slot = (slot + 1) & (slots - 1);
        }
        table[slot] = table[slot] ? table[slot] : i + 1;
        points[i] = table[slot] - 1;
    }
    rst_free(ctx, table);
    return true;
}

static face measure_face(const rst_mesh_view *mesh, size_t triangle, double scale)
{
    dvec3 corners[3], edges[3];
    for (size_t k = 0; k < 3; k++) {
        corners[k] = dvec3_from(mesh->positions[rst_mesh_vertex(mesh, 3 * triangle + k)]);
    }
    double longest = 0;
    for (size_t k = 0; k < 3; k++) {
        edges[k] = dvec3_scale(dvec3_subtract(corners[(k + 1) % 3], corners[k]), scale);
        longest = RST_MAX(longest, dvec3_dot(edges[k], edges[k]));
    }
    dvec3 normal = dvec3_cross(edges[0], edges[1]);
    double area = dvec3_length(normal);
    if (!(area > 0 && isfinite(area))) {
        return (face){0};
    }
    face result = {dvec3_round(dvec3_scale(normal, 1 / area)), (float)(area / sqrt(longest))};
    for (size_t k = 0; k < 3; k++) {
        double angle = rst_rough_angle(area, -dvec3_dot(edges[k], edges[(k + 2) % 3]));
        result.weights[k] = (float)(area * RST_MAX(angle, 0.001));
    }
    return result;
}

static void group_corners(smoother *c)
{
    for (size_t corner = 0; corner < c->corner_count; corner++) {
        c->ends[c->points[rst_mesh_vertex(c->mesh, corner)]]++;
    }
    uint32_t start = 0;
    for (size_t point = 0; point < c->mesh->vertex_count; point++) {
        uint32_t count = c->ends[point];
        c->ends[point] = start;
        start += count;
    }
    for (uint32_t corner = 0; corner < c->corner_count; corner++) {
        c->fans[c->ends[c->points[rst_mesh_vertex(c->mesh, corner)]]++] = corner;
    }
}

static bool blends(const smoother *c, const face *a, const face *b)
{
    float cosine = dot(a->normal, b->normal);
    float width = RST_MIN(a->width, b->width);
    return cosine >= c->cosine && width * width * 2 * (1 - cosine) < WIDEST_FACET * WIDEST_FACET;
}

/* The mean normal of those faces of a fan that blend with `own`, or of all. */
static rst_vec3 mean_normal(const smoother *c, const uint32_t *fan, size_t count, const face *own)
{
    dvec3 sum = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        const face *other = &c->faces[fan[i] / 3];
        if (!own || own == other || blends(c, own, other)) {
            sum =
                dvec3_add(sum, dvec3_scale(dvec3_from(other->normal), other->weights[fan[i] % 3]));
        }
    }
    return dvec3_dot(sum, sum) > 0 ? dvec3_round(dvec3_unit(sum)) : (rst_vec3){0};
}

/* Reuses one of the vertices from `first` on, if it is alike in all but its index. */
static uint32_t add_vertex(smoother *c, size_t first, uint32_t source, rst_vec3 normal)
{
    const rst_mesh_view *mesh = c->mesh;
    bool bare = !mesh->uvs[0] && !mesh->uvs[1] && !mesh->colors;
    size_t found = c->vertex_count - RST_MIN(c->vertex_count - first, LARGEST_FAN);
    while (found < c->vertex_count &&
           !(same(c->normals[found], normal) && (bare || c->sources[found] == source))) {
        found++;
    }
    if (found == c->vertex_count) {
        c->sources[found] = source;
        c->normals[found] = normal;
        c->vertex_count++;
    }
    return (uint32_t)found;
}

static void split_fan(smoother *c, const uint32_t *fan, size_t count)
{
    const size_t first = c->vertex_count;
    const face pole = {count > LARGEST_FAN ? mean_normal(c, fan, count, NULL) : (rst_vec3){0}};
    for (size_t i = 0; i < count; i++) {
        const face *own = &c->faces[fan[i] / 3];
        rst_vec3 normal = count <= LARGEST_FAN    ? mean_normal(c, fan, count, own)
                          : blends(c, own, &pole) ? pole.normal
                                                  : own->normal;
        c->indices[fan[i]] =
            add_vertex(c, first, (uint32_t)rst_mesh_vertex(c->mesh, fan[i]), normal);
    }
}

/* Appends the elements that `sources` names, or the first ones, at *end. */
static const void *append(char **end, const void *array, size_t size, const uint32_t *sources,
                          size_t count)
{
    if (!array) {
        return NULL;
    }
    char *start = *end;
    for (size_t i = 0; i < count; i++) {
        memcpy(start + i * size, (const char *)array + (sources ? sources[i] : i) * size, size);
    }
    *end += count * size;
    return start;
}

static void *gather(const rst_context *ctx, const smoother *c, rst_mesh_view *out)
{
    const rst_mesh_view *old = c->mesh;
    const size_t count = c->vertex_count;
    uint64_t floats = 6 + (old->colors ? 4 : 0) + (old->uvs[0] ? 2 : 0) + (old->uvs[1] ? 2 : 0);
    uint64_t words = floats * count + c->corner_count;
    char *memory = words <= SIZE_MAX / 4 ? rst_alloc(ctx, (size_t)words, 4) : NULL;
    if (!memory) {
        return NULL;
    }
    char *end = memory;
    *out = (rst_mesh_view){.vertex_count = count, .index_count = c->corner_count};
    out->indices = append(&end, c->indices, sizeof(uint32_t), NULL, c->corner_count);
    out->normals = append(&end, c->normals, sizeof(rst_vec3), NULL, count);
    out->positions = append(&end, old->positions, sizeof(rst_vec3), c->sources, count);
    out->colors = append(&end, old->colors, sizeof(rst_vec4), c->sources, count);
    out->uvs[0] = append(&end, old->uvs[0], sizeof(rst_vec2), c->sources, count);
    out->uvs[1] = append(&end, old->uvs[1], sizeof(rst_vec2), c->sources, count);
    return memory;
}

void *rst_generate_normals(const rst_context *ctx, const rst_mesh_view *mesh, double radius,
                           bool smooth, rst_mesh_view *out)
{
    const size_t corners = rst_mesh_corners(mesh) / 3 * 3;
    smoother c = {
        .mesh = mesh,
        .corner_count = corners,
        .cosine = smooth ? RST_CREASE_COSINE : FLAT_COSINE,
        .points = rst_alloc(ctx, mesh->vertex_count, sizeof *c.points),
        .ends = rst_alloc_zeroed(ctx, mesh->vertex_count, sizeof *c.ends),
        .fans = rst_alloc(ctx, corners, sizeof *c.fans),
        .faces = rst_alloc(ctx, corners / 3, sizeof *c.faces),
        .indices = rst_alloc(ctx, corners, sizeof *c.indices),
        .sources = rst_alloc(ctx, corners, sizeof *c.sources),
        .normals = rst_alloc(ctx, corners, sizeof *c.normals),
    };
    void *memory = NULL;
    if (c.points && c.ends && c.fans && c.faces && c.indices && c.sources && c.normals &&
        rst_weld(ctx, mesh, c.points)) {
        for (size_t triangle = 0; triangle < corners / 3; triangle++) {
            c.faces[triangle] = measure_face(mesh, triangle, 1 / radius);
        }
        group_corners(&c);
        for (size_t point = 0, start = 0; point < mesh->vertex_count; start = c.ends[point++]) {
            split_fan(&c, c.fans + start, c.ends[point] - start);
        }
        memory = gather(ctx, &c, out);
    }
    void *scratch[] = {c.points, c.ends, c.fans, c.faces, c.indices, c.sources, c.normals};
    for (size_t i = 0; i < RST_COUNT(scratch); i++) {
        rst_free(ctx, scratch[i]);
    }
    return memory;
}
