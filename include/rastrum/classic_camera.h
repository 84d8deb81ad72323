/* The classic camera math, exact to the bit and with its quirks. New code wants <rastrum/camera.h>.
 * Its view space looks down +z. docs/camera.md lists the quirks.
 *
 * `ctx` only receives the error message here, and may be NULL; then any thread may call. Every
 * failure is RST_ERR_ARGUMENT and writes nothing. Matrices, corners, bounds and planes that would
 * not be finite are failures too. */
#ifndef RASTRUM_CLASSIC_CAMERA_H
#define RASTRUM_CLASSIC_CAMERA_H

#include <rastrum/camera.h>

RST_BEGIN_DECLS

/* The vertical angle is fov / sqrt(aspect^2 + 1).
 * Needs 0 < fov < pi, aspect > 0 and z_near < z_far. */
RST_API rst_result rst_classic_perspective(rst_context *ctx, float fov, float aspect, float z_near,
                                           float z_far, rst_mat4 *projection);

/* Needs left != right, bottom != top and z_near < z_far. */
RST_API rst_result rst_classic_orthographic(rst_context *ctx, float left, float right, float bottom,
                                            float top, float z_near, float z_far,
                                            rst_mat4 *projection);

/* The handedness of the world. A look-at shows a world of the other kind mirrored. */
typedef enum rst_handedness {
    RST_RIGHT_HANDED, /* x is forward x up; the matrix has determinant -1 */
    RST_LEFT_HANDED,  /* x is up x forward */
} rst_handedness;

/* `up` and target - eye must be at least 0.1 long. */
RST_API rst_result rst_classic_look_at(rst_context *ctx, rst_vec3 eye, rst_vec3 target, rst_vec3 up,
                                       rst_handedness world, rst_mat4 *view);

/* In the world: bottom left, top left, top right and bottom right, near and then far. */
RST_API rst_result rst_classic_frustum_corners(rst_context *ctx, rst_mat4 view, rst_mat4 projection,
                                               rst_vec3 corners[8]);
RST_API rst_result rst_classic_frustum_bounds(rst_context *ctx, rst_mat4 view, rst_mat4 projection,
                                              rst_box *bounds);

/* `clip` is rst_mat4_concat(view, projection). */
RST_API rst_result rst_classic_frustum_planes(rst_context *ctx, rst_mat4 clip,
                                              rst_frustum *frustum);

/* False if the point is more than `margin` outside any plane. */
RST_API bool rst_classic_frustum_contains(rst_frustum frustum, rst_vec3 point, float margin);

/* Bit i is set if the point is outside plane i of rst_frustum. It is the sign bit of w - x, x + w
 * and so on, so -0 counts as outside. NaN does too. */
RST_API uint32_t rst_classic_clip_code(rst_mat4 clip, rst_vec3 point);

/* In pixels, such as {0, 0, 480, 640}. */
typedef struct rst_classic_window {
    float top, left, bottom, right;
} rst_classic_window;

/* In fractions of the window, such as {0, 1, 0, 1}. */
typedef struct rst_classic_viewport {
    float x0, x1, y0, y1;
} rst_classic_viewport;

typedef struct rst_classic_world_map {
    rst_mat4 view, projection;
    rst_classic_window window;
    float z0, z1;
} rst_classic_world_map;

/* Projects and divides. y runs upwards from `bottom` to 2 * bottom - top, and z from 0 to z1.
 * If any point has |w| < 0.001, *mapped is false and no point is written. `out` may be `points`. */
RST_API rst_result rst_classic_world_to_window(rst_context *ctx, const rst_classic_world_map *map,
                                               const rst_vec3 *points, size_t count, rst_vec3 *out,
                                               bool *mapped);

typedef struct rst_classic_flat_map {
    rst_mat4 matrix;
    rst_classic_viewport viewport;
    rst_classic_window window;
} rst_classic_flat_map;

/* A 2D map: it ignores z, never divides by w, and gives z = 1. `out` may be `points`. */
RST_API rst_result rst_classic_flat_to_window(rst_context *ctx, const rst_classic_flat_map *map,
                                              const rst_vec3 *points, size_t count, rst_vec3 *out);

/* The whole number n with n - 31/32 <= x < n + 1/32. */
RST_API float rst_classic_quantize(float x);

/* If `enabled`, writes the point with x and y quantized and z = 1. Returns whether it wrote. */
RST_API bool rst_classic_snap(rst_vec2 point, bool enabled, rst_vec3 *out);

typedef struct rst_classic_decal {
    rst_classic_flat_map map;
    rst_vec3 corners[4];
    uint32_t texture_width, texture_height; /* below 2^31 */
    bool snap;                              /* without it, nothing is ever written */
} rst_classic_decal;

/* Adjusts a quad's finite texture coordinates, so that texel centres meet pixel centres. *written
 * is false, and `uv` unchanged, if the quad is under a pixel or its mip level under a texel. */
RST_API rst_result rst_classic_decal_uv(rst_context *ctx, const rst_classic_decal *decal,
                                        rst_vec2 uv[4], bool *written);

typedef struct rst_resample_layout {
    uint32_t width, height; /* above 0; at most 65535 for the source */
    size_t row_bytes;       /* at least a row's elements; needs no alignment */
} rst_resample_layout;

/* Rescales to the nearest element above and to the left, in 16.16 fixed point. Elements have 2 or
 * 4 bytes. The images must not overlap. Padding between rows stays as it is. */
RST_API rst_result rst_classic_resample(rst_context *ctx, size_t element_bytes, const void *source,
                                        rst_resample_layout from, void *destination,
                                        rst_resample_layout to);

RST_END_DECLS

#endif
