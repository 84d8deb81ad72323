/* The classic camera math and pickers. Small results come back as the bytes of their structs. */
#include "classic.h"

#include <rastrum/classic_camera.h>
#include <rastrum/classic_pick.h>
#include <rastrum/math.h>

int copy_fixed_bytes(PyObject *object, void *fixed)
{
    const fixed_bytes *bytes = fixed;
    Py_buffer view;
    if (PyObject_GetBuffer(object, &view, PyBUF_SIMPLE) < 0) {
        return 0;
    }
    const bool fits = (size_t)view.len == bytes->size;
    if (fits) {
        memcpy(bytes->to, view.buf, bytes->size);
    } else {
        PyErr_Format(PyExc_ValueError, "expected %zu bytes, not %zd", bytes->size, view.len);
    }
    PyBuffer_Release(&view);
    return fits;
}

#define RETURN_BYTES(call, out) \
    return succeeded(call) ? PyByteArray_FromStringAndSize((char *)&(out), sizeof(out)) : NULL

#define PARSE(...)                                   \
    (void)module;                                    \
    if (!PyArg_ParseTuple(arguments, __VA_ARGS__)) { \
        return NULL;                                 \
    }

static PyObject *perspective(PyObject *module, PyObject *arguments)
{
    float f[4];
    rst_mat4 out;
    PARSE("O&", FILLED(f))
    RETURN_BYTES(rst_classic_perspective(message_context(), f[0], f[1], f[2], f[3], &out), out);
}

static PyObject *orthographic(PyObject *module, PyObject *arguments)
{
    float f[6];
    rst_mat4 out;
    PARSE("O&", FILLED(f))
    RETURN_BYTES(
        rst_classic_orthographic(message_context(), f[0], f[1], f[2], f[3], f[4], f[5], &out), out);
}

static PyObject *look_at(PyObject *module, PyObject *arguments)
{
    rst_vec3 v[3];
    int left_handed;
    rst_mat4 out;
    PARSE("O&p", FILLED(v), &left_handed)
    RETURN_BYTES(rst_classic_look_at(message_context(), v[0], v[1], v[2],
                                     left_handed ? RST_LEFT_HANDED : RST_RIGHT_HANDED, &out),
                 out);
}

static PyObject *concat(PyObject *module, PyObject *arguments)
{
    rst_mat4 m[2];
    PARSE("O&", FILLED(m))
    rst_mat4 out = rst_mat4_concat(m[0], m[1]);
    RETURN_BYTES(RST_OK, out);
}

static PyObject *frustum_corners(PyObject *module, PyObject *arguments)
{
    rst_mat4 m[2];
    rst_vec3 out[8];
    PARSE("O&", FILLED(m))
    RETURN_BYTES(rst_classic_frustum_corners(message_context(), m[0], m[1], out), out);
}

static PyObject *frustum_bounds(PyObject *module, PyObject *arguments)
{
    rst_mat4 m[2];
    rst_box out;
    PARSE("O&", FILLED(m))
    RETURN_BYTES(rst_classic_frustum_bounds(message_context(), m[0], m[1], &out), out);
}

static PyObject *frustum_planes(PyObject *module, PyObject *arguments)
{
    rst_mat4 clip;
    rst_frustum out;
    PARSE("O&", FILLED(clip))
    RETURN_BYTES(rst_classic_frustum_planes(message_context(), clip, &out), out);
}

/* A byte for each point: its clip code with a matrix, or else whether the frustum holds it. */
static PyObject *classify(Py_buffer *points, const rst_mat4 *clip, const rst_frustum *frustum,
                          float margin)
{
    const size_t count = ELEMENTS(*points, rst_vec3);
    PyObject *out = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)count);
    char *bytes = out ? PyByteArray_AsString(out) : NULL;
    for (size_t i = 0; bytes && i < count; i++) {
        const rst_vec3 point = ((const rst_vec3 *)points->buf)[i];
        bytes[i] = (char)(clip ? rst_classic_clip_code(*clip, point)
                               : rst_classic_frustum_contains(*frustum, point, margin));
    }
    PyBuffer_Release(points);
    return out;
}

static PyObject *frustum_contains(PyObject *module, PyObject *arguments)
{
    rst_frustum frustum;
    float margin;
    Py_buffer points;
    PARSE("O&fy*", FILLED(frustum), &margin, &points)
    return classify(&points, NULL, &frustum, margin);
}

static PyObject *clip_codes(PyObject *module, PyObject *arguments)
{
    rst_mat4 clip;
    Py_buffer points;
    PARSE("O&y*", FILLED(clip), &points)
    return classify(&points, &clip, NULL, 0);
}

/* This and the next two work in place. */
static PyObject *world_to_window(PyObject *module, PyObject *arguments)
{
    rst_classic_world_map map;
    Py_buffer points;
    bool mapped = false;
    PARSE("O&w*", FILLED(map), &points)
    const rst_result result = rst_classic_world_to_window(
        message_context(), &map, points.buf, ELEMENTS(points, rst_vec3), points.buf, &mapped);
    PyBuffer_Release(&points);
    return succeeded(result) ? PyBool_FromLong(mapped) : NULL;
}

static PyObject *flat_to_window(PyObject *module, PyObject *arguments)
{
    rst_classic_flat_map map;
    Py_buffer points;
    PARSE("O&w*", FILLED(map), &points)
    const rst_result result = rst_classic_flat_to_window(message_context(), &map, points.buf,
                                                         ELEMENTS(points, rst_vec3), points.buf);
    PyBuffer_Release(&points);
    return none_if(succeeded(result));
}

static PyObject *quantize(PyObject *module, PyObject *arguments)
{
    Py_buffer buffer;
    PARSE("w*", &buffer)
    float *values = buffer.buf;
    for (size_t i = 0; i < ELEMENTS(buffer, float); i++) {
        values[i] = rst_classic_quantize(values[i]);
    }
    PyBuffer_Release(&buffer);
    return Py_NewRef(Py_None);
}

static PyObject *decal_uv(PyObject *module, PyObject *arguments)
{
    rst_classic_decal decal = {.snap = true};
    rst_vec2 uv[4];
    bool written = false;
    PARSE("O&O&(II)O&", FILLED(decal.map), FILLED(decal.corners), &decal.texture_width,
          &decal.texture_height, FILLED(uv))
    const rst_result result = rst_classic_decal_uv(message_context(), &decal, uv, &written);
    if (result == RST_OK && !written) {
        return Py_NewRef(Py_None);
    }
    RETURN_BYTES(result, uv);
}

static PyObject *resample(PyObject *module, PyObject *arguments)
{
    Py_buffer source, destination;
    rst_resample_layout from, to;
    unsigned char element;
    PARSE("by*(II)w*(II)", &element, &source, &from.height, &from.width, &destination, &to.height,
          &to.width)
    from.row_bytes = (size_t)from.width * element;
    to.row_bytes = (size_t)to.width * element;
    const rst_result result = (size_t)source.len == from.row_bytes * from.height &&
                                      (size_t)destination.len == to.row_bytes * to.height
                                  ? rst_classic_resample(message_context(), element, source.buf,
                                                         from, destination.buf, to)
                                  : rst_fail(message_context(), RST_ERR_ARGUMENT,
                                             "an image does not have its shape's size");
    PyBuffer_Release(&source);
    PyBuffer_Release(&destination);
    return none_if(succeeded(result));
}

static PyObject *hit_object(rst_result result, const rst_classic_hit *hit)
{
    if (!succeeded(result)) {
        return NULL;
    }
    return hit->found ? Py_BuildValue("fn", hit->distance, (Py_ssize_t)hit->face)
                      : Py_NewRef(Py_None);
}

static PyObject *ray_sphere(PyObject *module, PyObject *arguments)
{
    rst_classic_ray ray;
    rst_sphere sphere;
    rst_classic_hit hit;
    PARSE("O&O&f", FILLED(ray), FILLED(sphere.center), &sphere.radius)
    return hit_object(rst_classic_ray_sphere(message_context(), ray, sphere, &hit), &hit);
}

static PyObject *ray_triangle(PyObject *module, PyObject *arguments)
{
    rst_classic_ray ray;
    rst_vec3 triangle[3];
    rst_classic_hit hit;
    PARSE("O&O&", FILLED(ray), FILLED(triangle))
    return hit_object(rst_classic_ray_triangle(message_context(), ray, triangle, &hit), &hit);
}

/* With bones, the vertices are skinned ones. */
static PyObject *pick(PyObject *module, PyObject *arguments)
{
    rst_classic_ray ray;
    int topology;
    Py_buffer vertices, indices, bones;
    rst_classic_hit hit;
    PARSE("O&y*y*iz*", FILLED(ray), &vertices, &indices, &topology, &bones)
    const rst_classic_faces faces = {(rst_classic_topology)topology, indices.buf,
                                     ELEMENTS(indices, uint16_t)};
    const rst_result result =
        bones.obj ? rst_classic_pick_skinned(
                        message_context(), ray, (rst_bones){bones.buf, ELEMENTS(bones, rst_mat4)},
                        vertices.buf, ELEMENTS(vertices, rst_skinned_vertex), faces, &hit)
                  : rst_classic_pick(message_context(), ray, vertices.buf,
                                     ELEMENTS(vertices, rst_vec3), faces, &hit);
    PyBuffer_Release(&vertices);
    PyBuffer_Release(&indices);
    PyBuffer_Release(&bones);
    return hit_object(result, &hit);
}

/* clang-format off */
#define FUNCTION(name) {#name, name, METH_VARARGS}

static PyMethodDef functions[] = {
    FUNCTION(perspective), FUNCTION(orthographic), FUNCTION(look_at), FUNCTION(concat),
    FUNCTION(frustum_corners), FUNCTION(frustum_bounds), FUNCTION(frustum_planes),
    FUNCTION(frustum_contains), FUNCTION(clip_codes), FUNCTION(world_to_window),
    FUNCTION(flat_to_window), FUNCTION(quantize), FUNCTION(decal_uv), FUNCTION(resample),
    FUNCTION(ray_sphere), FUNCTION(ray_triangle), FUNCTION(pick), {NULL},
};
/* clang-format on */

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "rastrum._core.classic", NULL, -1,
                                 functions};

bool add_classic_module(PyObject *core)
{
    PyObject *module = PyModule_Create(&definition);
    const bool added = module && add_rasterizer_type(module) &&
                       PyModule_AddObjectRef(core, "classic", module) == 0;
    Py_XDECREF(module);
    return added;
}
