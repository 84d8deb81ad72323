/* The geometry nodes that are given by a few numbers. All are made of grids of quads, and of caps.
 */
#include "formats/x3d/x3d.h"
#include "model/affine.h"

#include <rastrum/math.h>

#include <math.h>

enum {
    SLICES = 48, /* around a round solid */
    STACKS = 24, /* up a sphere */
};

typedef struct solid {
    float *positions, *normals, *uvs;
    int32_t *corners;
    size_t vertex_count, corner_count;
} solid;

/* Makes room for the vertices, and for a quad and a corner of a cap at each. */
static rst_result reserve(x3d *x, uint64_t vertices, solid *s)
{
    const size_t bytes = 8 * sizeof(float) + 6 * sizeof(int32_t);
    RST_EXPECT(x->reader, vertices <= INT32_MAX, "a shape has 2^31 corners or more");
    RST_TRY(RST_CHARGE(x->reader, unpacked_bytes, vertices * bytes));
    RST_NEED(x->reader, s->positions = rst_scratch(x->reader, (size_t)vertices, bytes));
    s->normals = s->positions + 3 * vertices;
    s->uvs = s->normals + 3 * vertices;
    s->corners = (int32_t *)(s->uvs + 2 * vertices);
    return RST_OK;
}

static void add_vertex(solid *s, dvec3 position, dvec3 normal, double u, double v)
{
    const size_t i = s->vertex_count++;
    memcpy(s->positions + 3 * i, (rst_vec3[]){dvec3_round(position)}, sizeof(rst_vec3));
    memcpy(s->normals + 3 * i, (rst_vec3[]){dvec3_round(normal)}, sizeof(rst_vec3));
    memcpy(s->uvs + 2 * i, (float[]){(float)u, (float)v}, sizeof(rst_vec2));
}

/* Joins the latest vertices, which were added row by row. */
static void add_grid(solid *s, size_t columns, size_t rows, bool reversed)
{
    const size_t first = s->vertex_count - columns * rows;
    const int32_t right = reversed ? (int32_t)columns : 1, up = reversed ? 1 : (int32_t)columns;
    for (size_t row = 0; row + 1 < rows; row++) {
        for (size_t column = 0; column + 1 < columns; column++) {
            const int32_t at = (int32_t)(first + row * columns + column);
            const int32_t quad[] = {at, at + right, at + right + up, at + up, -1};
            memcpy(s->corners + s->corner_count, quad, sizeof quad);
            s->corner_count += RST_COUNT(quad);
        }
    }
}

/* Makes one face of the latest vertices. */
static void add_cap(solid *s, size_t count, bool reversed)
{
    for (size_t i = 0; i < count; i++) {
        s->corners[s->corner_count++] = (int32_t)(s->vertex_count - (reversed ? 1 + i : count - i));
    }
    s->corners[s->corner_count++] = -1;
}

static rst_result make_box(x3d *x, const x3d_node *node, solid *s)
{
    /* Each side's normal, and the way that its texture's u runs. */
    static const dvec3 sides[6][2] = {{{0, 0, 1}, {1, 0, 0}},  {{0, 0, -1}, {-1, 0, 0}},
                                      {{1, 0, 0}, {0, 0, -1}}, {{-1, 0, 0}, {0, 0, 1}},
                                      {{0, 1, 0}, {1, 0, 0}},  {{0, -1, 0}, {1, 0, 0}}};
    double size[3] = {rst_x3d_number(node, "width", 2), rst_x3d_number(node, "height", 2),
                      rst_x3d_number(node, "depth", 2)}; /* those of VRML 1's Cube */
    rst_x3d_numbers(node, "size", size, 3);
    RST_TRY(reserve(x, 24, s));
    for (int i = 0; i < 24; i++) {
        const dvec3 normal = sides[i / 4][0], right = sides[i / 4][1];
        const int u = i & 1, v = i >> 1 & 1;
        const dvec3 p = dvec3_add(dvec3_add(dvec3_scale(normal, 0.5), dvec3_scale(right, u - 0.5)),
                                  dvec3_scale(dvec3_cross(normal, right), v - 0.5));
        add_vertex(s, (dvec3){p.x * size[0], p.y * size[1], p.z * size[2]}, normal, u, v);
        if (u && v) {
            add_grid(s, 2, 2, false);
        }
    }
    return RST_OK;
}

/* Counter-clockwise from above, starting at the back. */
static dvec3 around(int slice, double radius, double y)
{
    const double angle = 2 * M_PI * (slice % SLICES) / SLICES;
    return (dvec3){-radius * rst_sin(angle), y, -radius * rst_cos(angle)};
}

static void add_ring(solid *s, double radius, double y, double outward, double upward, double v)
{
    for (int i = 0; i <= SLICES; i++) {
        add_vertex(s, around(i, radius, y), around(i, outward, upward), (double)i / SLICES, v);
    }
}

static void add_disc(solid *s, double radius, double y, double upward)
{
    for (int i = 0; i < SLICES; i++) {
        const dvec3 unit = around(i, 0.5, 0);
        add_vertex(s, around(i, radius, y), (dvec3){0, upward, 0}, 0.5 + unit.x,
                   0.5 - upward * unit.z);
    }
    add_cap(s, SLICES, upward < 0);
}

static rst_result make_sphere(x3d *x, const x3d_node *node, solid *s)
{
    const double radius = rst_x3d_number(node, "radius", 1);
    RST_TRY(reserve(x, (uint64_t)(SLICES + 1) * (STACKS + 1), s));
    for (int i = 0; i <= STACKS; i++) {
        const double out = i % STACKS ? rst_sin(M_PI * i / STACKS) : 0,
                     up = -rst_cos(M_PI * i / STACKS);
        add_ring(s, radius * out, radius * up, out, up, (double)i / STACKS);
    }
    add_grid(s, SLICES + 1, STACKS + 1, false);
    return RST_OK;
}

static rst_result make_cone_or_cylinder(x3d *x, const x3d_node *node, solid *s)
{
    const bool cone = rst_x3d_is(node, "Cone");
    const double radius = rst_x3d_number(node, cone ? "bottomRadius" : "radius", 1);
    const double height = rst_x3d_number(node, "height", 2), top = cone ? 0 : radius;
    RST_TRY(reserve(x, (uint64_t)4 * (SLICES + 1), s));
    if (rst_x3d_flag(node, "side", true)) {
        add_ring(s, radius, -height / 2, height, radius - top, 0);
        add_ring(s, top, height / 2, height, radius - top, 1);
        add_grid(s, SLICES + 1, 2, false);
    }
    if (rst_x3d_flag(node, "bottom", true)) {
        add_disc(s, radius, -height / 2, -1);
    }
    if (!cone && rst_x3d_flag(node, "top", true)) {
        add_disc(s, radius, height / 2, 1);
    }
    return RST_OK;
}

static rst_result make_elevation_grid(x3d *x, const x3d_node *node, solid *s)
{
    rst_float_array heights;
    RST_TRY(rst_x3d_floats(x, node, "height", 1, &heights));
    const double across = rst_x3d_number(node, "xDimension", 0);
    const double along = rst_x3d_number(node, "zDimension", 0);
    if (across < 2 || along < 2) {
        return RST_OK;
    }
    RST_EXPECT(x->reader, floor(across) * floor(along) <= (double)heights.count,
               "an ElevationGrid has too few heights");
    const size_t columns = (size_t)across, rows = (size_t)along;
    const double dx = rst_x3d_number(node, "xSpacing", 1), dz = rst_x3d_number(node, "zSpacing", 1);
    RST_TRY(reserve(x, columns * rows, s));
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            const dvec3 at = {(double)column * dx, heights.values[s->vertex_count],
                              (double)row * dz};
            add_vertex(s, at, (dvec3){0}, (double)column / (double)(columns - 1),
                       (double)row / (double)(rows - 1));
        }
    }
    add_grid(s, columns, rows, true);
    s->normals = NULL;
    return RST_OK;
}

/* An Extrusion sweeps a cross-section along a spine. Its frame at each point of the spine is that
 * of ISO/IEC 19775-1, 13.3.5: y along the spine, and z across the plane in which it bends. */

typedef struct extrusion {
    const x3d_node *node;
    rst_float_array spine, section, scales, orientations;
    bool closed;
} extrusion;

static dvec3 spine_point(const extrusion *e, size_t i)
{
    return (dvec3){e->spine.values[3 * i], e->spine.values[3 * i + 1], e->spine.values[3 * i + 2]};
}

static dvec3 unit_or(dvec3 v, dvec3 otherwise)
{
    const double length = sqrt(dvec3_dot(v, v));
    return length > 0 ? dvec3_scale(v, 1 / length) : otherwise;
}

/* Zeros where the spine gives none. */
static void spine_axes(const extrusion *e, size_t i, dvec3 *y, dvec3 *z)
{
    const size_t last = e->spine.count - 1;
    const dvec3 at = spine_point(e, i);
    const dvec3 before = spine_point(e, i ? i - 1 : e->closed ? last - 1 : 0);
    const dvec3 after = spine_point(e, i < last ? i + 1 : e->closed ? 1 : last);
    *y = unit_or(dvec3_subtract(after, before), (dvec3){0});
    *z = dvec3_cross(unit_or(dvec3_subtract(after, at), (dvec3){0}),
                     unit_or(dvec3_subtract(before, at), (dvec3){0}));
    *z = dvec3_dot(*z, *z) > 1e-10 ? unit_or(*z, *z) : (dvec3){0};
}

/* The first that the spine gives; for a straight one, +z as the turn from +y to the spine leaves
 * it. */
static dvec3 first_z(const extrusion *e)
{
    dvec3 y = {0, 1, 0};
    for (size_t i = 0; i < e->spine.count; i++) {
        dvec3 along, z;
        spine_axes(e, i, &along, &z);
        if (dvec3_dot(z, z) > 0) {
            return z;
        }
        y = unit_or(along, y);
    }
    const rst_vec4 turn = {(float)y.z, 0, (float)-y.x, (float)(1 + y.y)};
    const rst_affine turned =
        rst_affine_rotation(turn.w > 1e-6f ? turn : (rst_vec4){1, 0, 0, 0}, (rst_vec3){1, 1, 1});
    return rst_affine_axis(&turned, 2);
}

static rst_affine section_frame(const extrusion *e, size_t i, dvec3 *y, dvec3 *z)
{
    dvec3 along, across;
    spine_axes(e, i, &along, &across);
    *y = unit_or(along, *y);
    *z = unit_or(dvec3_scale(across, dvec3_dot(across, *z) < 0 ? -1 : 1), *z);
    const dvec3 x = dvec3_cross(*y, *z), at = spine_point(e, i);
    const rst_affine frame = {
        {{x.x, x.y, x.z}, {y->x, y->y, y->z}, {z->x, z->y, z->z}, {at.x, at.y, at.z}}};
    const float *s = e->scales.values + 2 * RST_MIN(i, e->scales.count - 1);
    const float *r = e->orientations.values + 4 * RST_MIN(i, e->orientations.count - 1);
    return rst_affine_multiply(
        &frame, rst_affine_rotation(rst_x3d_quaternion(e->node, (double[]){r[0], r[1], r[2], r[3]}),
                                    (rst_vec3){s[0], 1, s[1]}));
}

static rst_result read_or(x3d *x, const x3d_node *node, const char *field,
                          rst_float_array otherwise, rst_float_array *out)
{
    RST_TRY(rst_x3d_floats(x, node, field, otherwise.width, out));
    *out = out->count ? *out : otherwise;
    return RST_OK;
}

static bool is_closed(const rst_float_array *points)
{
    const float *last = points->values + points->width * (points->count - 1);
    bool same = points->count > 2;
    for (size_t k = 0; k < points->width; k++) {
        same = same && points->values[k] == last[k];
    }
    return same;
}

static rst_result make_extrusion(x3d *x, const x3d_node *node, solid *s)
{
    static const float spine[] = {0, 0, 0, 0, 1, 0}, square[] = {1, 1, 1, -1, -1, -1, -1, 1, 1, 1};
    static const float scale[] = {1, 1}, orientation[] = {0, 0, 1, 0};
    extrusion e = {node};
    RST_TRY(read_or(x, node, "spine", (rst_float_array){spine, 2, 3}, &e.spine));
    RST_TRY(read_or(x, node, "crossSection", (rst_float_array){square, 5, 2}, &e.section));
    RST_TRY(read_or(x, node, "scale", (rst_float_array){scale, 1, 2}, &e.scales));
    RST_TRY(read_or(x, node, "orientation", (rst_float_array){orientation, 1, 4}, &e.orientations));
    const size_t columns = e.section.count, rows = e.spine.count;
    if (columns < 2 || rows < 2) {
        return RST_OK;
    }
    e.closed = is_closed(&e.spine);
    RST_TRY(reserve(x, (uint64_t)columns * (rows + 2), s));
    dvec3 y = {0, 1, 0}, z = first_z(&e);
    for (size_t row = 0; row < rows; row++) {
        const rst_affine frame = section_frame(&e, row, &y, &z);
        for (size_t k = 0; k < columns; k++) {
            const dvec3 at = {e.section.values[2 * k], 0, e.section.values[2 * k + 1]};
            add_vertex(s, rst_affine_point(&frame, at), (dvec3){0},
                       (double)k / (double)(columns - 1), (double)row / (double)(rows - 1));
        }
    }
    add_grid(s, columns, rows, false);
    const size_t corners = columns - is_closed(&e.section);
    for (size_t end = 0; end < 2; end++) {
        if (rst_x3d_flag(node, end ? "endCap" : "beginCap", true)) {
            for (size_t k = 0; k < corners; k++) {
                const float *p = s->positions + 3 * (end * (rows - 1) * columns + k);
                add_vertex(s, (dvec3){p[0], p[1], p[2]}, (dvec3){0}, e.section.values[2 * k],
                           e.section.values[2 * k + 1]);
            }
            add_cap(s, corners, !end);
        }
    }
    s->normals = NULL;
    return RST_OK;
}

rst_result rst_x3d_solid(x3d *x, const x3d_node *geometry, rst_faces *out)
{
    static const struct {
        const char *types;
        rst_result (*make)(x3d *x, const x3d_node *node, solid *s);
    } makers[] = {{"Box Cube", make_box},
                  {"Sphere", make_sphere},
                  {"Cone Cylinder", make_cone_or_cylinder},
                  {"ElevationGrid", make_elevation_grid},
                  {"Extrusion", make_extrusion}};
    for (size_t i = 0; i < RST_COUNT(makers); i++) {
        if (rst_x3d_is(geometry, makers[i].types)) {
            solid s = {0};
            RST_TRY(makers[i].make(x, geometry, &s));
            *out = (rst_faces){.positions = {s.positions, s.vertex_count, 3},
                               .corners = {s.corners, s.corner_count},
                               .normals.values = {s.normals, s.normals ? s.vertex_count : 0, 3},
                               .uvs.values = {s.uvs, s.vertex_count, 2}};
        }
    }
    return RST_OK;
}
