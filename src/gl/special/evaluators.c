/* Evaluators (section 5.1): Bézier curves and patches that make vertices. */
#include "gl/vertices/immediate.h"

/* In the order of their enums, from GL_MAP1_COLOR_4 or GL_MAP2_COLOR_4 on. */
enum {
    MAP_COLOR,
    MAP_INDEX,
    MAP_NORMAL,
    MAP_TEXCOORD_1,
    MAP_VERTEX_3 = MAP_TEXCOORD_1 + 4,
    MAP_VERTEX_4,
};

static const struct {
    int components, attribute;
} map_kinds[MAP_COUNT] = {
    {4, ATTRIBUTE_COLOR},    {1, ATTRIBUTE_INDEX},    {3, ATTRIBUTE_NORMAL},
    {1, ATTRIBUTE_TEXCOORD}, {2, ATTRIBUTE_TEXCOORD}, {3, ATTRIBUTE_TEXCOORD},
    {4, ATTRIBUTE_TEXCOORD}, {3, ATTRIBUTE_POSITION}, {4, ATTRIBUTE_POSITION}};

/* More vertices than this in a row of glEvalMesh are taken for a mistake, and not given gigabytes.
 */
#define MAX_GRID_LINE (1 << 22)

static const GLenum first_maps[2] = {GL_MAP1_COLOR_4, GL_MAP2_COLOR_4};

static size_t float_count(const gl_evaluator *map, int kind)
{
    return (size_t)map->orders[0] * map->orders[1] * map_kinds[kind].components;
}

void gl_create_evaluators(gl_context *gl)
{
    for (int i = 0; i < 2 * MAP_COUNT; i++) {
        int kind = i % MAP_COUNT;
        float *point = gl_allocate(gl, 4, sizeof *point);
        gl->maps[i / MAP_COUNT][kind] = (gl_evaluator){{1, 1}, {0, 1, 0, 1}, point};
        if (point) {
            memcpy(point, gl->state.attributes[map_kinds[kind].attribute], 3 * sizeof *point);
            point[3] = 1;
        }
    }
}

typedef struct map_record {
    int is_patch, kind;
    gl_evaluator map;
    float points[];
} map_record;

static void replay_map(gl_context *gl, const void *record)
{
    const map_record *given = record;
    GL_CHECK(gl, gl_start_command(gl) && gl->state.texture.active == 0, GL_INVALID_OPERATION);
    size_t count = float_count(&given->map, given->kind);
    float *points = gl_allocate(gl, count, sizeof *points);
    if (points) {
        gl_evaluator *map = &gl->maps[given->is_patch][given->kind];
        free(map->points);
        *map = given->map;
        map->points = memcpy(points, given->points, count * sizeof *points);
    }
}

static void define_map(gl_context *gl, int is_patch, GLenum target, gl_evaluator map,
                       const GLint strides[2], gl_input values)
{
    if (target - first_maps[is_patch] >= MAP_COUNT) {
        gl_submit_error(gl, GL_INVALID_ENUM);
        return;
    }
    int kind = (int)(target - first_maps[is_patch]), components = map_kinds[kind].components;
    for (int axis = 0; axis < 2; axis++) {
        if (map.domain[2 * axis] == map.domain[2 * axis + 1] || strides[axis] < components ||
            map.orders[axis] < 1 || map.orders[axis] > MAX_EVAL_ORDER || !values.data) {
            gl_submit_error(gl, GL_INVALID_VALUE);
            return;
        }
    }
    size_t count = float_count(&map, kind), bytes = sizeof(map_record) + count * sizeof(float);
    map_record *record = gl_allocate(gl, 1, bytes);
    if (!record) {
        return;
    }
    *record = (map_record){is_patch, kind, map};
    for (size_t i = 0; i < count; i++) {
        size_t point = i / components, u = point / map.orders[1], v = point % map.orders[1];
        record->points[i] =
            (float)gl_read_number(values, u * strides[0] + v * strides[1] + i % components);
    }
    gl_submit_record(gl, replay_map, record, bytes);
    free(record);
}

void gl_map1(gl_context *gl, GLenum target, double u1, double u2, GLint stride, GLint order,
             gl_input values)
{
    define_map(gl, 0, target, (gl_evaluator){{order, 1}, {(float)u1, (float)u2, 0, 1}},
               (GLint[]){stride, stride}, values);
}

void gl_map2(gl_context *gl, GLenum target, double u1, double u2, GLint ustride, GLint uorder,
             double v1, double v2, GLint vstride, GLint vorder, gl_input values)
{
    define_map(gl, 1, target,
               (gl_evaluator){{uorder, vorder}, {(float)u1, (float)u2, (float)v1, (float)v2}},
               (GLint[]){ustride, vstride}, values);
}

void gl_get_map(gl_context *gl, GLenum target, GLenum query, gl_output out)
{
    size_t is_patch = target >= GL_MAP2_COLOR_4;
    GLenum kind = target - first_maps[is_patch];
    GL_CHECK(gl, kind < MAP_COUNT && query >= GL_COEFF && query <= GL_DOMAIN, GL_INVALID_ENUM);
    const gl_evaluator *map = &gl->maps[is_patch][kind];
    if (query == GL_COEFF) {
        gl_put_floats(out, map->points, float_count(map, (int)kind));
    } else if (query == GL_ORDER) {
        gl_put_floats(out, (float[]){(float)map->orders[0], (float)map->orders[1]}, 1 + is_patch);
    } else {
        gl_put_floats(out, map->domain, 2 + 2 * is_patch);
    }
}

/* Bernstein polynomials and their derivatives, by B(i, n) = (1 - t) B(i, n-1) + t B(i-1, n-1) and
 * B'(i, n) = n (B(i-1, n-1) - B(i, n-1)). */
typedef struct basis {
    double values[MAX_EVAL_ORDER], slopes[MAX_EVAL_ORDER];
} basis;

static void find_basis(int order, float parameter, const float domain[2], basis *b)
{
    const double per_length = 1 / ((double)domain[1] - domain[0]);
    const double t = ((double)parameter - domain[0]) * per_length;
    b->values[0] = 1;
    b->slopes[0] = 0;
    for (int degree = 1; degree < order; degree++) {
        double before = 0;
        for (int i = 0; i <= degree; i++) {
            const double own = i < degree ? b->values[i] : 0;
            b->slopes[i] = degree * (before - own) * per_length;
            b->values[i] = (1 - t) * own + t * before;
            before = own;
        }
    }
}

typedef struct evaluated {
    double value[4], du[4], dv[4];
} evaluated;

static evaluated evaluate(const gl_evaluator *map, int components, float u, float v)
{
    basis along_u, along_v;
    find_basis(map->orders[0], u, map->domain, &along_u);
    find_basis(map->orders[1], v, map->domain + 2, &along_v);
    evaluated e = {.value[3] = 1};
    for (int c = 0; c < components; c++) {
        double value = 0, du = 0, dv = 0;
        for (int i = 0; i < map->orders[0]; i++) {
            const float *point = map->points + i * map->orders[1] * components + c;
            double on_curve = 0, slope = 0;
            for (int j = 0; j < map->orders[1]; j++) {
                on_curve += along_v.values[j] * point[j * components];
                slope += along_v.slopes[j] * point[j * components];
            }
            value += along_u.values[i] * on_curve;
            du += along_u.slopes[i] * on_curve;
            dv += along_u.values[i] * slope;
        }
        e.value[c] = value;
        e.du[c] = du;
        e.dv[c] = dv;
    }
    return e;
}

/* The cross product of the derivatives of (x, y, z) / w, each times w^2. */
static rst_vec4 surface_normal(const evaluated *e)
{
    double a[3], b[3];
    for (int i = 0; i < 3; i++) {
        a[i] = e->du[i] * e->value[3] - e->value[i] * e->du[3];
        b[i] = e->dv[i] * e->value[3] - e->value[i] * e->dv[3];
    }
    double x = a[1] * b[2] - a[2] * b[1], y = a[2] * b[0] - a[0] * b[2],
           z = a[0] * b[1] - a[1] * b[0];
    double length = sqrt(x * x + y * y + z * z), factor = length > 0 ? 1 / length : 0;
    return (rst_vec4){(float)(x * factor), (float)(y * factor), (float)(z * factor), 1};
}

/* Evaluated attributes do not become current. */
static void make_vertex(gl_context *gl, int is_patch, float u, float v)
{
    static const int changed[] = {ATTRIBUTE_COLOR, ATTRIBUTE_INDEX, ATTRIBUTE_NORMAL,
                                  ATTRIBUTE_TEXCOORD};
    rst_vec4 current[RST_COUNT(changed)];
    for (size_t i = 0; i < RST_COUNT(changed); i++) {
        current[i] = gl_vec4(gl->state.attributes[changed[i]]);
    }
    const bool *enabled = is_patch ? gl->state.eval.map2 : gl->state.eval.map1;
    for (int kind = 0; kind < MAP_COUNT; kind++) {
        if (!enabled[kind] || (kind == MAP_VERTEX_3 && enabled[MAP_VERTEX_4])) {
            continue;
        }
        evaluated e = evaluate(&gl->maps[is_patch][kind], map_kinds[kind].components, u, v);
        if (kind >= MAP_VERTEX_3 && is_patch && gl->state.eval.auto_normal) {
            gl_set_attribute(gl, ATTRIBUTE_NORMAL, surface_normal(&e));
        }
        gl_set_attribute(
            gl, map_kinds[kind].attribute,
            (rst_vec4){(float)e.value[0], (float)e.value[1], (float)e.value[2], (float)e.value[3]});
    }
    for (size_t i = 0; i < RST_COUNT(changed); i++) {
        gl_set_attribute(gl, changed[i], current[i]);
    }
}

void gl_eval_coord1(gl_context *gl, rst_vec4 point)
{
    make_vertex(gl, 0, point.x, 0);
}

void gl_eval_coord2(gl_context *gl, rst_vec4 point)
{
    make_vertex(gl, 1, point.x, point.y);
}

void gl_map_grid1(gl_context *gl, GLint un, double u1, double u2)
{
    GL_CHECK(gl, un > 0, GL_INVALID_VALUE);
    gl_eval_state *eval = &gl->state.eval;
    eval->segments1 = un;
    memcpy(eval->domain1, (float[]){(float)u1, (float)u2}, sizeof eval->domain1);
}

void gl_map_grid2(gl_context *gl, GLint un, double u1, double u2, GLint vn, double v1, double v2)
{
    GL_CHECK(gl, un > 0 && vn > 0, GL_INVALID_VALUE);
    gl_eval_state *eval = &gl->state.eval;
    eval->segments2[0] = un;
    eval->segments2[1] = vn;
    memcpy(eval->domain2, (float[]){(float)u1, (float)u2, (float)v1, (float)v2},
           sizeof eval->domain2);
}

static float grid_line(int64_t index, GLint segments, const float domain[2])
{
    double step = ((double)domain[1] - domain[0]) / segments;
    return index == segments ? domain[1] : (float)(domain[0] + (double)index * step);
}

static void make_grid_vertex(gl_context *gl, int is_patch, int64_t i, int64_t j)
{
    const gl_eval_state *eval = &gl->state.eval;
    if (is_patch) {
        make_vertex(gl, 1, grid_line(i, eval->segments2[0], eval->domain2),
                    grid_line(j, eval->segments2[1], eval->domain2 + 2));
    } else {
        make_vertex(gl, 0, grid_line(i, eval->segments1, eval->domain1), 0);
    }
}

void gl_eval_point1(gl_context *gl, GLint i)
{
    make_grid_vertex(gl, 0, i, 0);
}

void gl_eval_point2(gl_context *gl, GLint i, GLint j)
{
    make_grid_vertex(gl, 1, i, j);
}

/* One primitive along u at v = `at`, or along v at u = `at`. A quad strip reaches to the next. */
static void draw_grid_line(gl_context *gl, GLenum mode, int is_patch, bool along_v, int64_t at,
                           int64_t first, int64_t last)
{
    GL_CHECK(gl, last - first < MAX_GRID_LINE, GL_OUT_OF_MEMORY);
    gl_begin(gl, mode);
    for (int64_t i = first; i <= last; i++) {
        make_grid_vertex(gl, is_patch, along_v ? at : i, along_v ? i : at);
        if (mode == GL_QUAD_STRIP) {
            make_grid_vertex(gl, is_patch, i, at + 1);
        }
    }
    gl_end(gl);
}

void gl_eval_mesh1(gl_context *gl, GLenum mode, GLint i1, GLint i2)
{
    GL_CHECK(gl, mode == GL_POINT || mode == GL_LINE, GL_INVALID_ENUM);
    draw_grid_line(gl, mode == GL_POINT ? GL_POINTS : GL_LINE_STRIP, 0, false, 0, i1, i2);
}

void gl_eval_mesh2(gl_context *gl, GLenum mode, GLint i1, GLint i2, GLint j1, GLint j2)
{
    GL_CHECK(gl, mode >= GL_POINT && mode <= GL_FILL, GL_INVALID_ENUM);
    GLenum primitive = mode == GL_POINT  ? GL_POINTS
                       : mode == GL_LINE ? GL_LINE_STRIP
                                         : GL_QUAD_STRIP;
    for (int64_t j = j1; j + (mode == GL_FILL) <= j2; j++) {
        draw_grid_line(gl, primitive, 1, false, j, i1, i2);
    }
    for (int64_t i = i1; i <= i2 && mode == GL_LINE; i++) {
        draw_grid_line(gl, primitive, 1, true, i, j1, j2);
    }
}
