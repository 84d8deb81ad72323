/* Translates each function of the camera vectors, with its old numbers, into our call. */
#include "camera.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ITEMS = 512, /* more points, bones or vertices than a line can hold */
    FIRST_MODE = 3,  /* list; then strip and fan */
    FORMAT_COUNT = 9,
    WIDE_FORMAT = 1,
    MAX_IMAGE_BYTES = 1 << 30,
};

static void take(camera_case *c, void *to, size_t bytes)
{
    if (bytes / 4 > c->input_count - c->inputs_taken) {
        c->fault = "too few inputs";
        memset(to, 0, bytes);
        return;
    }
    memcpy(to, &c->inputs[c->inputs_taken], bytes);
    c->inputs_taken += bytes / 4;
}

/* Declares a variable that is made of 32-bit fields, and fills it from the next inputs. */
#define TAKE(type, name) \
    type name;           \
    take(c, &(name), sizeof(name))

static uint32_t take_up_to(camera_case *c, uint32_t limit)
{
    TAKE(uint32_t, value);
    if (value > limit) {
        c->fault = "an input is out of range";
        return 0;
    }
    return value;
}

/* A count, and then that many items. */
static size_t take_array(camera_case *c, void *items, size_t item_bytes)
{
    size_t count = take_up_to(c, MAX_ITEMS);
    take(c, items, count * item_bytes);
    return count;
}

/* Room for the next outputs. */
static void *output(camera_case *c, size_t bytes)
{
    c->output_count += bytes / 4;
    return &c->out->words[c->output_count - bytes / 4];
}

#define OUTPUT(type) ((type *)output(c, sizeof(type)))
#define GIVE(type, value) (*OUTPUT(type) = (value), RST_OK)

/* The two shapes of a call that cannot fail. */
#define UNARY(name, result, function, type) \
    static rst_result name(camera_case *c)  \
    {                                       \
        TAKE(type, a);                      \
        return GIVE(result, function(a));   \
    }

#define BINARY(name, result, function, first, second) \
    static rst_result name(camera_case *c)            \
    {                                                 \
        TAKE(first, a);                               \
        TAKE(second, b);                              \
        return GIVE(result, function(a, b));          \
    }

UNARY(det4, float, rst_mat4_determinant, rst_mat4)
UNARY(det3, float, rst_mat3_determinant, rst_mat3)
UNARY(inv4, rst_mat4, rst_mat4_inverse, rst_mat4)
UNARY(inv3, rst_mat3, rst_mat3_inverse, rst_mat3)
UNARY(quant, float, rst_classic_quantize, float)
UNARY(vec4_negate, rst_vec4, rst_vec4_negate, rst_vec4)
BINARY(mul4, rst_mat4, rst_mat4_concat, rst_mat4, rst_mat4)
BINARY(mul3, rst_mat3, rst_mat3_concat, rst_mat3, rst_mat3)
BINARY(translate, rst_mat4, rst_mat4_translate, rst_mat4, rst_vec3)
BINARY(xform_point, rst_vec3, rst_transform_point, rst_mat4, rst_vec3)
BINARY(xform_vec4, rst_vec4, rst_transform_vec4, rst_mat4, rst_vec4)
BINARY(point_hash, uint32_t, rst_classic_clip_code, rst_mat4, rst_vec3)
BINARY(vec4_scale, rst_vec4, rst_vec4_scale, rst_vec4, float)
BINARY(vec4_sub, rst_vec4, rst_vec4_subtract, rst_vec4, rst_vec4)

static rst_result vec4_set(camera_case *c)
{
    TAKE(rst_vec4, v);
    return GIVE(rst_vec4, rst_vec4_make(v.x, v.y, v.z, v.w));
}

static rst_result row2(camera_case *c)
{
    TAKE(rst_mat4, matrix);
    return GIVE(rst_vec4, rst_mat4_row(matrix, 2));
}

static rst_result row3(camera_case *c)
{
    TAKE(rst_mat4, matrix);
    return GIVE(rst_vec4, rst_mat4_row(matrix, 3));
}

static rst_result perspective(camera_case *c)
{
    float a[4];
    take(c, a, sizeof a);
    return rst_classic_perspective(c->ctx, a[0], a[1], a[2], a[3], OUTPUT(rst_mat4));
}

static rst_result ortho(camera_case *c)
{
    float a[6];
    take(c, a, sizeof a);
    return rst_classic_orthographic(c->ctx, a[0], a[1], a[2], a[3], a[4], a[5], OUTPUT(rst_mat4));
}

static rst_result look_at(camera_case *c, rst_handedness world)
{
    rst_vec3 a[3];
    take(c, a, sizeof a);
    return rst_classic_look_at(c->ctx, a[0], a[1], a[2], world, OUTPUT(rst_mat4));
}

static rst_result lookat1(camera_case *c)
{
    return look_at(c, RST_RIGHT_HANDED);
}

static rst_result lookat2(camera_case *c)
{
    return look_at(c, RST_LEFT_HANDED);
}

static rst_result corners(camera_case *c)
{
    TAKE(rst_mat4, view);
    TAKE(rst_mat4, projection);
    return rst_classic_frustum_corners(c->ctx, view, projection, output(c, 8 * sizeof(rst_vec3)));
}

static rst_result aabb(camera_case *c)
{
    TAKE(rst_mat4, view);
    TAKE(rst_mat4, projection);
    return rst_classic_frustum_bounds(c->ctx, view, projection, OUTPUT(rst_box));
}

static rst_result planes(camera_case *c)
{
    TAKE(rst_mat4, clip);
    return rst_classic_frustum_planes(c->ctx, clip, OUTPUT(rst_frustum));
}

static rst_result in_frustum(camera_case *c)
{
    TAKE(rst_frustum, frustum);
    TAKE(rst_vec3, point);
    TAKE(float, margin);
    return GIVE(uint32_t, rst_classic_frustum_contains(frustum, point, margin));
}

static rst_result unproject(camera_case *c)
{
    TAKE(rst_classic_world_map, map);
    rst_vec3 points[MAX_ITEMS];
    size_t count = take_array(c, points, sizeof *points);
    uint32_t *mapped = OUTPUT(uint32_t);
    rst_result result = rst_classic_world_to_window(
        c->ctx, &map, points, count, output(c, count * sizeof *points), &c->out->flag);
    if (result == RST_OK) {
        *mapped = c->out->flag;
        c->output_count = *mapped ? c->output_count : 1;
    }
    return result;
}

static rst_result project(camera_case *c)
{
    TAKE(rst_classic_flat_map, map);
    rst_vec3 points[MAX_ITEMS];
    size_t count = take_array(c, points, sizeof *points);
    return rst_classic_flat_to_window(c->ctx, &map, points, count,
                                      output(c, count * sizeof *points));
}

/* The first of the device's two flags has no effect. */
static bool take_snap_flags(camera_case *c)
{
    uint32_t flags[2];
    take(c, flags, sizeof flags);
    return flags[1] != 0;
}

static rst_result axis_remap(camera_case *c)
{
    bool enabled = take_snap_flags(c);
    TAKE(rst_vec2, point);
    uint32_t *written = OUTPUT(uint32_t);
    *written = rst_classic_snap(point, enabled, OUTPUT(rst_vec3));
    c->output_count = *written ? c->output_count : 1;
    return RST_OK;
}

static rst_result decal_uv(camera_case *c)
{
    rst_classic_decal decal;
    rst_vec2 given[4], uv[4];
    take(c, &decal.map, sizeof decal.map);
    decal.snap = take_snap_flags(c);
    take(c, decal.corners, sizeof decal.corners);
    take(c, given, sizeof given);
    decal.texture_width = take_up_to(c, UINT32_MAX);
    decal.texture_height = take_up_to(c, UINT32_MAX);
    memcpy(uv, given, sizeof uv);
    rst_result result = rst_classic_decal_uv(c->ctx, &decal, uv, &c->out->flag);
    if (result == RST_OK) {
        *OUTPUT(uint32_t) = c->out->flag;
    }
    if (result == RST_OK || memcmp(uv, given, sizeof uv) != 0) {
        memcpy(output(c, sizeof uv), uv, sizeof uv);
    }
    return result;
}

typedef struct image {
    uint32_t format, width, height, stride;
} image;

/* Filled with CAMERA_UNWRITTEN; NULL if it is too large. */
static uint8_t *new_image(image shape, size_t *bytes)
{
    uint64_t size = (uint64_t)shape.height * shape.stride + 1;
    *bytes = size <= MAX_IMAGE_BYTES ? (size_t)size : 0;
    uint8_t *data = *bytes ? malloc(*bytes) : NULL;
    return data ? memset(data, CAMERA_UNWRITTEN, *bytes) : NULL;
}

static void number_elements(uint8_t *data, image shape, size_t element_bytes)
{
    for (uint32_t y = 0; y < shape.height; y++) {
        for (uint32_t x = 0; x < shape.width && (x + 1) * element_bytes <= shape.stride; x++) {
            uint32_t value = y * (element_bytes == 4 ? 65536 : shape.width) + x;
            for (size_t k = 0; k < element_bytes; k++) {
                data[(size_t)y * shape.stride + x * element_bytes + k] = (uint8_t)(value >> 8 * k);
            }
        }
    }
}

/* Moves the elements to the outputs, and leaves CAMERA_UNWRITTEN in their place. */
static void give_elements(camera_case *c, uint8_t *data, image shape, size_t element_bytes)
{
    for (size_t i = 0; i < (size_t)shape.width * shape.height && i < CAMERA_MAX_WORDS; i++) {
        uint8_t *element = data + i / shape.width * shape.stride + i % shape.width * element_bytes;
        uint32_t value = 0;
        for (size_t k = 0; k < element_bytes; k++) {
            value |= (uint32_t)element[k] << 8 * k;
            element[k] = CAMERA_UNWRITTEN;
        }
        *OUTPUT(uint32_t) = value;
    }
}

static rst_result resample(camera_case *c)
{
    TAKE(image, from);
    TAKE(image, to);
    size_t element_bytes = from.format >= FORMAT_COUNT || to.format >= FORMAT_COUNT ? 0
                           : from.format == WIDE_FORMAT && to.format == WIDE_FORMAT ? 4
                                                                                    : 2;
    size_t source_bytes, bytes;
    uint8_t *source = new_image(from, &source_bytes), *destination = new_image(to, &bytes);
    if (source) {
        number_elements(source, from, element_bytes);
    }
    rst_result result = rst_classic_resample(
        c->ctx, element_bytes, source, (rst_resample_layout){from.width, from.height, from.stride},
        destination, (rst_resample_layout){to.width, to.height, to.stride});
    if (destination && result == RST_OK) {
        give_elements(c, destination, to, element_bytes);
    }
    for (size_t i = 0; destination && i < bytes; i++) {
        c->fault = destination[i] != CAMERA_UNWRITTEN ? "wrote where it must not" : c->fault;
    }
    free(source);
    free(destination);
    return result;
}

static rst_result give_hit(camera_case *c, rst_result result, bool with_face)
{
    if (result == RST_OK) {
        *OUTPUT(uint32_t) = c->out->hit.found;
        *OUTPUT(float) = c->out->hit.distance;
        if (with_face) {
            *OUTPUT(uint32_t) = (uint32_t)c->out->hit.face;
        }
    }
    return result;
}

static rst_result ray_sphere(camera_case *c)
{
    TAKE(rst_classic_ray, ray);
    TAKE(rst_sphere, sphere);
    return give_hit(c, rst_classic_ray_sphere(c->ctx, ray, sphere, &c->out->hit), false);
}

static rst_result ray_triangle(camera_case *c)
{
    TAKE(rst_classic_ray, ray);
    rst_vec3 triangle[3];
    take(c, triangle, sizeof triangle);
    return give_hit(c, rst_classic_ray_triangle(c->ctx, ray, triangle, &c->out->hit), false);
}

static rst_classic_faces take_faces(camera_case *c, uint16_t indices[CAMERA_MAX_WORDS])
{
    TAKE(uint32_t, mode);
    size_t count = take_up_to(c, CAMERA_MAX_WORDS);
    for (size_t i = 0; i < count; i++) {
        indices[i] = (uint16_t)take_up_to(c, UINT16_MAX);
    }
    return (rst_classic_faces){(rst_classic_topology)(mode - FIRST_MODE), indices, count};
}

static rst_result static_pick(camera_case *c)
{
    TAKE(rst_classic_ray, ray);
    rst_vec3 vertices[MAX_ITEMS];
    uint16_t indices[CAMERA_MAX_WORDS];
    size_t count = take_array(c, vertices, sizeof *vertices);
    rst_classic_faces faces = take_faces(c, indices);
    return give_hit(c, rst_classic_pick(c->ctx, ray, vertices, count, faces, &c->out->hit), true);
}

static rst_skinned_vertex take_vertex(camera_case *c)
{
    rst_skinned_vertex vertex;
    take(c, &vertex.position, sizeof vertex.position);
    for (int slot = 0; slot < 4; slot++) {
        vertex.bones[slot] = (uint16_t)take_up_to(c, UINT16_MAX);
    }
    for (int slot = 0; slot < 4; slot++) {
        vertex.weights[slot] = (uint8_t)take_up_to(c, UINT8_MAX);
    }
    return vertex;
}

static rst_result skin_vertex(camera_case *c)
{
    rst_mat4 matrices[MAX_ITEMS];
    rst_bones bones = {matrices, take_array(c, matrices, sizeof *matrices)};
    rst_skinned_vertex vertex = take_vertex(c);
    return rst_skin_vertex(c->ctx, bones, vertex, OUTPUT(rst_vec3));
}

static rst_result skinned_pick(camera_case *c)
{
    TAKE(rst_classic_ray, ray);
    rst_mat4 matrices[MAX_ITEMS];
    rst_skinned_vertex vertices[MAX_ITEMS];
    uint16_t indices[CAMERA_MAX_WORDS];
    rst_bones bones = {matrices, take_array(c, matrices, sizeof *matrices)};
    size_t count = take_up_to(c, MAX_ITEMS);
    for (size_t i = 0; i < count; i++) {
        vertices[i] = take_vertex(c);
    }
    rst_classic_faces faces = take_faces(c, indices);
    return give_hit(
        c, rst_classic_pick_skinned(c->ctx, ray, bones, vertices, count, faces, &c->out->hit),
        true);
}

camera_call *camera_call_named(const char *name)
{
    static const struct {
        const char *name;
        camera_call *call;
    } calls[] = {
        {"aabb", aabb},
        {"axis_remap", axis_remap},
        {"corners", corners},
        {"decal_uv", decal_uv},
        {"det3", det3},
        {"det4", det4},
        {"in_frustum", in_frustum},
        {"inv3", inv3},
        {"inv4", inv4},
        {"lookat1", lookat1},
        {"lookat2", lookat2},
        {"mul3", mul3},
        {"mul4", mul4},
        {"ortho", ortho},
        {"perspective", perspective},
        {"planes", planes},
        {"point_hash", point_hash},
        {"project", project},
        {"quant", quant},
        {"ray_sphere", ray_sphere},
        {"ray_triangle", ray_triangle},
        {"resample", resample},
        {"row2", row2},
        {"row3", row3},
        {"skin_vertex", skin_vertex},
        {"skinned_pick", skinned_pick},
        {"static_pick", static_pick},
        {"translate", translate},
        {"unproject", unproject},
        {"vec4_negate", vec4_negate},
        {"vec4_scale", vec4_scale},
        {"vec4_set", vec4_set},
        {"vec4_sub", vec4_sub},
        {"xform_point", xform_point},
        {"xform_vec4", xform_vec4},
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (strcmp(calls[i].name, name) == 0) {
            return calls[i].call;
        }
    }
    return NULL;
}
