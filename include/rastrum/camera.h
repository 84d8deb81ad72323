/* Cameras, the maps between world and pixels, and frustum culling.
 *
 * View space is glTF's and OpenGL's: x to the right, y up, looking down -z. Clip z runs from -w at
 * the near plane to w at the far one. Pixel coordinates start at the top-left corner of the image,
 * with y down, so the centre of pixel (i, j) is (i + 0.5, j + 0.5).
 *
 * `ctx` only receives the error message here, and may be NULL; then any thread may call. Every
 * failure is RST_ERR_ARGUMENT and leaves the output alone. */
#ifndef RASTRUM_CAMERA_H
#define RASTRUM_CAMERA_H

#include <rastrum/base.h>
#include <rastrum/vector.h>

RST_BEGIN_DECLS

/* The camera of frames, picks, camera files and Python: a pose, a lens and a picture's size.
 * A point (x, y, z) in the camera's space lies at depth d = -z, and lands on the pixel
 * (cx + (fx * x - skew * y) / d, cy - fy * y / d); an orthographic camera does not divide by d. */
typedef struct rst_frame_camera {
    double pose[16]; /* camera to world, stored like rst_mat4: a rotation and a translation */
    bool orthographic;
    double fx, fy, cx, cy;
    double near_z, far_z;  /* depths outside are cut away; 0 cuts nothing */
    int32_t width, height; /* pixels, 1..RST_MAX_SIZE */
    double skew;           /* K[0][1] of OpenCV's camera matrix; 0 for nearly all lenses */
} rst_frame_camera;

/* Fails unless the size is in range, the pose is a rotation and a translation to within 1%, the
 * lens is finite with fx and fy above 0, and near_z is less than any far_z. The calls below check
 * the same. */
RST_API rst_result rst_frame_camera_check(rst_context *ctx, const rst_frame_camera *camera);

/* Gives the camera a picture of another size. Pixels keep their shape, and the whole old
 * view fits in the middle of the new one. */
RST_API rst_result rst_frame_camera_resize(rst_context *ctx, rst_frame_camera *camera,
                                           int32_t width, int32_t height);

/* Maps `count` points (x, y, z) in the world to (pixel x, pixel y, depth), and back. The arrays may
 * be the same. A perspective camera gives NaN for x and y when the depth is 0 or less. */
RST_API rst_result rst_frame_camera_project(rst_context *ctx, const rst_frame_camera *camera,
                                            size_t count, const double *points, double *pixels);
RST_API rst_result rst_frame_camera_unproject(rst_context *ctx, const rst_frame_camera *camera,
                                              size_t count, const double *pixels, double *points);

/* A centred perspective camera at the origin, looking down -z; `fov` is vertical, in degrees. */
RST_API rst_result rst_frame_camera_from_fov(rst_context *ctx, int32_t width, int32_t height,
                                             double fov, rst_frame_camera *camera);

/* Sets the pose alone. Eye and target must be finite and apart, and `up` not zero. If the camera
 * looks straight along `up`, one of the world's axes is used in its place. */
RST_API rst_result rst_frame_camera_look_at(rst_context *ctx, rst_frame_camera *camera,
                                            const double eye[3], const double target[3],
                                            const double up[3]);

/* Directions on a sphere, in degrees as a shot takes them. They are spread evenly by area between
 * two elevations (-90 <= low <= high <= 90), and each depends on the seed and its index alone. */
RST_API rst_result rst_sample_sphere(rst_context *ctx, uint64_t seed, uint64_t index, double low,
                                     double high, double *azimuth, double *elevation);

/* Sets the pose alone: `distance` from the target in such a direction, looking at it. Azimuth 0 is
 * the +z side, or the -y side if `up` is +z, and it rises counter-clockwise about `up`. */
RST_API rst_result rst_frame_camera_orbit(rst_context *ctx, rst_frame_camera *camera,
                                          const double target[3], const double up[3],
                                          double azimuth, double elevation, double distance);

/* A viewer's camera, which turns about a pivot on its axis. The calls take finite numbers. */
typedef struct rst_orbit {
    rst_frame_camera camera;
    double distance; /* from the eye to the pivot */
    double radius;   /* of what it looks at; it bounds the zoom */
    double up[3];    /* of unit length */
} rst_orbit;

/* Starts from a camera that looks at a sphere. The pivot is at the depth of the sphere's centre. */
RST_API rst_result rst_orbit_start(rst_context *ctx, const rst_frame_camera *camera,
                                   const double center[3], double radius, const double up[3],
                                   rst_orbit *orbit);

/* In radians: about the up axis, and towards the pole above. It stops at the poles. */
RST_API void rst_orbit_turn(rst_orbit *orbit, double around, double upward);

/* Moves what lies at the pivot's depth by that many pixels. */
RST_API void rst_orbit_pan(rst_orbit *orbit, double x, double y);

/* Magnifies what lies at the pivot's depth, about the place (x, y) in the picture. */
RST_API void rst_orbit_zoom(rst_orbit *orbit, double factor, double x, double y);

/* Slides the camera sideways, so that a point in view becomes the pivot. */
RST_API void rst_orbit_center(rst_orbit *orbit, const double point[3]);

/* Keeps the vertical field of view for a window of another size. */
RST_API void rst_orbit_resize(rst_orbit *orbit, int32_t width, int32_t height);

/* Below are matrices, for those who draw through a view of their own. */

/* A view matrix, at any scale. Fails if eye and target coincide or `up` lies along their line. */
RST_API rst_result rst_look_at(rst_context *ctx, rst_vec3 eye, rst_vec3 target, rst_vec3 up,
                               rst_mat4 *view);

/* `fov_y` is the whole vertical angle, between 0 and pi radians; `aspect` is width / height.
 * 0 < z_near < z_far are distances in front of the camera, and z_far may be INFINITY. */
RST_API rst_result rst_perspective(rst_context *ctx, float fov_y, float aspect, float z_near,
                                   float z_far, rst_mat4 *projection);

/* A pinhole camera, in pixels. OpenCV has pixel centres on whole numbers, so add 0.5 to its cx and
 * cy. */
typedef struct rst_intrinsics {
    float fx, fy; /* focal lengths, above 0 */
    float cx, cy; /* where the view axis meets the image */
    int32_t width, height;
} rst_intrinsics;

/* The projection of that camera; z_near and z_far are as for rst_perspective. */
RST_API rst_result rst_perspective_from_intrinsics(rst_context *ctx, rst_intrinsics intrinsics,
                                                   float z_near, float z_far, rst_mat4 *projection);

/* As glOrtho: finite bounds with left != right, bottom != top and z_near < z_far. */
RST_API rst_result rst_orthographic(rst_context *ctx, float left, float right, float bottom,
                                    float top, float z_near, float z_far, rst_mat4 *projection);

/* Any invertible affine view will do, and any projection whose w is -z, +z or 1. */
typedef struct rst_camera {
    rst_mat4 view;         /* world to view space */
    rst_mat4 projection;   /* view to clip space */
    int32_t width, height; /* pixels, above 0 */
} rst_camera;

/* The matrices of a frame's camera. `z_near` and `z_far` replace those of its own that are 0, and
 * must then suit rst_perspective or rst_orthographic. */
RST_API rst_result rst_frame_camera_matrices(rst_context *ctx, const rst_frame_camera *camera,
                                             float z_near, float z_far, rst_camera *matrices);

/* The points origin + t * direction, for t_min <= t <= t_max. */
typedef struct rst_ray {
    rst_vec3 origin, direction;
    float t_min; /* 0 or more */
    float t_max; /* default, when 0: no limit */
} rst_ray;

/* pixel->x and y may lie outside the image. pixel->z is the depth: the distance in front of the
 * camera along its axis. A perspective camera gives NaN for x and y when the depth is 0 or less. */
RST_API rst_result rst_camera_world_to_pixel(rst_context *ctx, const rst_camera *camera,
                                             rst_vec3 point, rst_vec3 *pixel);

/* The ray through the pixel coordinates (x, y), limited to the near and far planes. Its direction
 * has length 1. It starts at the eye; for an orthographic camera, on the plane through the eye, or
 * on the near plane if that lies behind. */
RST_API rst_result rst_camera_pixel_to_ray(rst_context *ctx, const rst_camera *camera, float x,
                                           float y, rst_ray *ray);

/* Right, left, top, bottom, far and near. The normals (x, y, z) have length 1 and point outwards:
 * p is inside when dot(normal, p) + w <= 0. A plane at infinity is (0, 0, 0, -1). */
typedef struct rst_frustum {
    rst_vec4 planes[6];
} rst_frustum;

typedef struct rst_sphere {
    rst_vec3 center;
    float radius; /* 0 or more */
} rst_sphere;

typedef struct rst_box {
    rst_vec3 min, max; /* min <= max on each axis */
} rst_box;

/* What the camera sees, in world space. Its width and height are not used. */
RST_API rst_result rst_camera_frustum(rst_context *ctx, const rst_camera *camera,
                                      rst_frustum *frustum);

/* False only if the shape is wholly outside one plane, rounding included. So nothing visible is
 * dropped, but a shape just off a corner may be kept. True for NaN or a NULL frustum. */
RST_API bool rst_frustum_sees_sphere(const rst_frustum *frustum, rst_sphere sphere);
RST_API bool rst_frustum_sees_box(const rst_frustum *frustum, rst_box box);

RST_END_DECLS

#endif
