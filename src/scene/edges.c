#include "scene/edges.h"

#include "scene/normals.h"

#define NO_EDGE UINT32_MAX

typedef struct edge_finder {
    const rst_vec3 *positions;
    size_t bucket_count;
    uint32_t *firsts, *nexts; /* a hash table of the edges by their ends */
    rst_edge_list *list;
} edge_finder;

/* Of the triangle that an edge makes with a corner. */
static dvec3 normal_with(const rst_vec3 *positions, const rst_edge *edge, dvec3 corner,
                         double corner_w)
{
    const dvec3 start = dvec3_from(positions[edge->ends[0]]);
    return dvec3_cross(dvec3_subtract(dvec3_from(positions[edge->ends[1]]), start),
                       dvec3_subtract(corner, dvec3_scale(start, corner_w)));
}

/* A face that lies on the first, as the back of a doubled sheet does, is the same face. */
static void add_face(const edge_finder *f, uint32_t index, uint32_t corner, bool forward)
{
    rst_edge *edge = &f->list->edges[index];
    const dvec3 first =
        normal_with(f->positions, edge, dvec3_from(f->positions[edge->opposite[0]]), 1);
    const dvec3 other = normal_with(f->positions, edge, dvec3_from(f->positions[corner]), 1);
    const double cosine = -dvec3_dot(first, other) / (dvec3_length(first) * dvec3_length(other));
    edge->crowded |= !(cosine > -0.9999) || edge->opposite[1] != edge->opposite[0];
    if (cosine > -0.9999) {
        edge->opposite[1] = corner;
        edge->forward[1] = forward;
        edge->crease |= cosine < RST_CREASE_COSINE;
    }
}

static void add_edge(const edge_finder *f, uint32_t a, uint32_t b, uint32_t corner)
{
    const uint32_t low = RST_MIN(a, b), high = RST_MAX(a, b);
    uint32_t *bucket = &f->firsts[(low * UINT64_C(0x9e3779b1) + high) % f->bucket_count];
    uint32_t index = *bucket;
    while (index != NO_EDGE &&
           (f->list->edges[index].ends[0] != low || f->list->edges[index].ends[1] != high)) {
        index = f->nexts[index];
    }
    if (index != NO_EDGE) {
        add_face(f, index, corner, a < b);
        return;
    }
    index = (uint32_t)f->list->count++;
    f->list->edges[index] = (rst_edge){{low, high}, {corner, corner}, {a < b, a < b}};
    f->nexts[index] = *bucket;
    *bucket = index;
}

static void add_triangles(const edge_finder *f, const rst_mesh_view *mesh, const uint32_t *points)
{
    static const rst_affine identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (size_t triangle = 0; triangle < rst_mesh_corners(mesh) / 3; triangle++) {
        const dvec3 face = rst_mesh_face(mesh, triangle, &identity, NULL);
        for (size_t k = 0; k < 3 && dvec3_dot(face, face) > 0; k++) {
            add_edge(f, points[rst_mesh_vertex(mesh, 3 * triangle + k)],
                     points[rst_mesh_vertex(mesh, 3 * triangle + (k + 1) % 3)],
                     points[rst_mesh_vertex(mesh, 3 * triangle + (k + 2) % 3)]);
        }
    }
}

bool rst_geometry_find_edges(const rst_context *ctx, rst_geometry *geometry)
{
    if (geometry->edges) {
        return true;
    }
    const rst_mesh_view *mesh = &geometry->mesh;
    const size_t most = rst_mesh_corners(mesh);
    uint32_t *points = rst_alloc(ctx, mesh->vertex_count, sizeof *points);
    const edge_finder f = {
        .positions = mesh->positions,
        .bucket_count = most,
        .firsts = rst_alloc(ctx, most, sizeof *f.firsts),
        .nexts = rst_alloc(ctx, most, sizeof *f.nexts),
        .list = rst_alloc(ctx, most + 1, sizeof(rst_edge)),
    };
    if (points && f.firsts && f.nexts && f.list && rst_weld(ctx, mesh, points)) {
        memset(f.firsts, 0xff, most * sizeof *f.firsts);
        f.list->count = 0;
        add_triangles(&f, mesh, points);
        geometry->edges = f.list;
    } else {
        rst_free(ctx, f.list);
    }
    rst_free(ctx, points);
    rst_free(ctx, f.firsts);
    rst_free(ctx, f.nexts);
    return geometry->edges != NULL;
}

/* An edge is on the silhouette if both its faces lie on one side of the plane through it and the
 * eye. That holds whichever way they wind. */
size_t rst_visible_edges(const rst_geometry *geometry, dvec3 eye, double eye_w, bool culled,
                         uint32_t *indices)
{
    const rst_vec3 *positions = geometry->mesh.positions;
    size_t count = 0;
    for (size_t i = 0; i < geometry->edges->count; i++) {
        const rst_edge *edge = &geometry->edges->edges[i];
        const dvec3 start = dvec3_from(positions[edge->ends[0]]);
        const dvec3 plane = normal_with(positions, edge, eye, eye_w);
        const double first =
            dvec3_dot(plane, dvec3_subtract(dvec3_from(positions[edge->opposite[0]]), start));
        const double second =
            dvec3_dot(plane, dvec3_subtract(dvec3_from(positions[edge->opposite[1]]), start));
        const bool turned_away =
            !edge->crowded && (first > 0) == edge->forward[0] && (second > 0) == edge->forward[1];
        if ((edge->crease || (first > 0) == (second > 0)) && !(culled && turned_away)) {
            if (indices) {
                memcpy(indices + count, edge->ends, sizeof edge->ends);
            }
            count += 2;
        }
    }
    return count;
}
