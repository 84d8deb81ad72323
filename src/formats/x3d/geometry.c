/* Turns a geometry node into faces. */
#include "formats/x3d/x3d.h"

typedef enum grouping {
    RUNS, /* faces or polylines, as they are listed */
    THREES,
    FOURS,
    STRIPS,
} grouping;

static const struct kind {
    const char *type;
    rst_model_topology topology;
    grouping grouping;
    const char *index_field, *count_field; /* without either, the points in their order */
} kinds[] = {
    {"IndexedFaceSet", RST_MODEL_TRIANGLES, RUNS, "coordIndex"},
    {"IndexedTriangleSet", RST_MODEL_TRIANGLES, THREES, "index"},
    {"IndexedQuadSet", RST_MODEL_TRIANGLES, FOURS, "index"},
    {"IndexedTriangleFanSet", RST_MODEL_TRIANGLES, RUNS, "index"},
    {"IndexedTriangleStripSet", RST_MODEL_TRIANGLES, STRIPS, "index"},
    {"TriangleSet", RST_MODEL_TRIANGLES, THREES},
    {"QuadSet", RST_MODEL_TRIANGLES, FOURS},
    {"TriangleFanSet", RST_MODEL_TRIANGLES, RUNS, NULL, "fanCount"},
    {"TriangleStripSet", RST_MODEL_TRIANGLES, STRIPS, NULL, "stripCount"},
    {"IndexedLineSet", RST_MODEL_LINES, RUNS, "coordIndex"},
    {"LineSet", RST_MODEL_LINES, RUNS, NULL, "vertexCount"},
    {"PointSet", RST_MODEL_POINTS, RUNS},
};

static rst_result new_indices(x3d *x, size_t count, int32_t **out)
{
    RST_TRY(RST_CHARGE(x->reader, unpacked_bytes, (uint64_t)count * sizeof **out));
    RST_NEED(x->reader, *out = rst_scratch(x->reader, count, sizeof **out));
    return RST_OK;
}

/* 0, 1, 2 and so on, in runs of those lengths. */
static rst_result count_out(x3d *x, rst_index_array lengths, rst_faces *faces)
{
    int32_t *corners = NULL;
    RST_TRY(new_indices(x, faces->positions.count + lengths.count, &corners));
    size_t size = 0, next = 0;
    for (size_t run = 0; run < RST_MAX(lengths.count, 1); run++) {
        const size_t length = lengths.count ? (size_t)RST_MAX(lengths.values[run], 0) : SIZE_MAX;
        for (size_t i = 0; i < length && next < faces->positions.count; i++) {
            corners[size++] = (int32_t)next++;
        }
        if (lengths.count) {
            corners[size++] = -1;
        }
    }
    faces->corners = (rst_index_array){corners, size};
    return RST_OK;
}

/* Makes each triangle or quad a run of its own. */
static rst_result regroup(x3d *x, grouping how, rst_index_array *corners)
{
    const int32_t *from = corners->values;
    int32_t *to = NULL;
    RST_TRY(new_indices(x, (how == STRIPS ? 4 : 2) * corners->count, &to));
    size_t size = 0;
    for (size_t i = 0, run = 0; i < corners->count; i++) {
        run = from[i] < 0 ? 0 : run + 1;
        if (how == STRIPS && run >= 3) {
            to[size++] = from[i - 1 - run % 2];
            to[size++] = from[i - 2 + run % 2];
        }
        if (how == STRIPS ? run >= 3 : run > 0) {
            to[size++] = from[i];
        }
        if (how == STRIPS ? run >= 3 : run && run % (how == THREES ? 3 : 4) == 0) {
            to[size++] = -1;
        }
    }
    *corners = (rst_index_array){to, size};
    return RST_OK;
}

static rst_result read_corners(x3d *x, const x3d_node *node, const struct kind *kind,
                               rst_faces *faces)
{
    faces->topology = kind->topology;
    RST_TRY(rst_x3d_floats(x, rst_x3d_child(node, "Coordinate CoordinateDouble Coordinate3"),
                           "point", 3, &faces->positions));
    rst_index_array lengths = {0};
    RST_TRY(kind->count_field ? rst_x3d_indices(x, node, kind->count_field, &lengths) : RST_OK);
    RST_TRY(kind->index_field ? rst_x3d_indices(x, node, kind->index_field, &faces->corners)
                              : count_out(x, lengths, faces));
    return kind->grouping == RUNS ? RST_OK : regroup(x, kind->grouping, &faces->corners);
}

static rst_result read_attribute(x3d *x, const x3d_node *geometry, const x3d_node *node,
                                 const char *const fields[3], size_t width, rst_face_attribute *out)
{
    if (!node) {
        return RST_OK;
    }
    *out = (rst_face_attribute){.per_face = !rst_x3d_flag(geometry, fields[2], true)};
    RST_TRY(rst_x3d_floats(x, node, fields[0], width, &out->values));
    return rst_x3d_indices(x, geometry, fields[1], &out->indices);
}

static rst_result read_attributes(x3d *x, const x3d_node *node, rst_faces *faces)
{
    const x3d_node *colors = rst_x3d_child(node, "Color ColorRGBA");
    faces->clockwise = !rst_x3d_flag(node, "ccw", true);
    RST_TRY(read_attribute(x, node, colors,
                           (const char *[]){"color", "colorIndex", "colorPerVertex"},
                           rst_x3d_is(colors, "Color") ? 3 : 4, &faces->colors));
    RST_TRY(read_attribute(x, node, rst_x3d_child(node, "Normal"),
                           (const char *[]){"vector", "normalIndex", "normalPerVertex"}, 3,
                           &faces->normals));
    const x3d_node *layers = rst_x3d_child(node, "MultiTextureCoordinate");
    return read_attribute(
        x, node, rst_x3d_child(layers ? layers : node, "TextureCoordinate TextureCoordinate2"),
        (const char *[]){"point", "texCoordIndex", ""}, 2, &faces->uvs);
}

rst_result rst_x3d_part(x3d *x, const x3d_node *geometry, bool textured, rst_model_part *out)
{
    if (geometry && geometry->faces) {
        return rst_faces_to_part(x->reader, geometry->faces, textured, out);
    }
    rst_faces faces = {0};
    RST_TRY(rst_x3d_solid(x, geometry, &faces));
    for (size_t i = 0; i < RST_COUNT(kinds); i++) {
        RST_TRY(rst_x3d_is(geometry, kinds[i].type) ? read_corners(x, geometry, &kinds[i], &faces)
                                                    : RST_OK);
    }
    if (geometry && !faces.positions.width) {
        return rst_warn(x->reader, "%.100s nodes are left out", geometry->type);
    }
    if (!faces.positions.count) {
        return RST_OK;
    }
    RST_TRY(read_attributes(x, geometry, &faces));
    return rst_faces_to_part(x->reader, &faces, textured, out);
}
