#include "orbit.h"

#include <math.h>

/* Where the pose's columns start. */
enum {
    RIGHT = 0,
    UP = 4,
    BACK = 8,
    EYE = 12,
};

#define NEAREST 1e-3 /* the zoom's range: half the picture's height, in radii */
#define FARTHEST 1e2

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* How far a point lies from the eye along one of the camera's axes. */
static double offset_along(const rst_frame_camera *camera, int axis, const double *point)
{
    return dot(point, camera->pose + axis) - dot(camera->pose + EYE, camera->pose + axis);
}

static void move_eye(orbit *self, int axis, double length)
{
    for (int k = 0; k < 3; k++) {
        self->camera.pose[EYE + k] += length * self->camera.pose[axis + k];
    }
}

static void set_distance(orbit *self, double distance)
{
    move_eye(self, BACK, distance - self->distance);
    self->distance = distance;
}

/* At the pivot's depth. */
static double units_per_pixel(const orbit *self)
{
    return (self->camera.orthographic ? 1 : self->distance) / self->camera.fy;
}

/* An orthographic camera sees the same from further back, and there it cuts nothing away. */
static void back_away_if_orthographic(orbit *self)
{
    if (self->camera.orthographic) {
        set_distance(self, fmax(self->distance, 8 * self->radius));
    }
}

orbit orbit_from_frame(const rst_frame *frame, rst_up up)
{
    const rst_model *model = frame->pose->model;
    rst_vec3 low, high;
    rst_pose_bounds(frame->pose, &low, &high);
    const double half[3] = {0.5 * high.x - 0.5 * low.x, 0.5 * high.y - 0.5 * low.y,
                            0.5 * high.z - 0.5 * low.z};
    const double middle[3] = {model->origin[0] + low.x + half[0],
                              model->origin[1] + low.y + half[1],
                              model->origin[2] + low.z + half[2]};
    orbit self = {.camera = frame->camera, .radius = sqrt(dot(half, half))};
    self.camera.near_z = self.camera.far_z = 0;
    self.radius = self.radius > 0 ? self.radius : 1;
    self.distance = fmax(-offset_along(&self.camera, BACK, middle), 0.1 * self.radius);
    if (up == RST_UP_AUTO) {
        up = model->up == RST_MODEL_Z_UP ? RST_UP_PLUS_Z : RST_UP_PLUS_Y;
    }
    self.up[(up - RST_UP_PLUS_X) / 2] = (up - RST_UP_PLUS_X) % 2 ? -1 : 1;
    back_away_if_orthographic(&self);
    return self;
}

/* Turns the camera's axes about a unit vector, which may be one of them. */
static void rotate(orbit *self, const double *about, double angle)
{
    const double axis[3] = {about[0], about[1], about[2]};
    for (int column = RIGHT; column <= BACK; column += 4) {
        double *to = self->camera.pose + column;
        const double v[3] = {to[0], to[1], to[2]};
        for (int k = 0; k < 3; k++) {
            int a = (k + 1) % 3, b = (k + 2) % 3;
            to[k] = v[k] * cos(angle) + (axis[a] * v[b] - axis[b] * v[a]) * sin(angle) +
                    axis[k] * dot(axis, v) * (1 - cos(angle));
        }
        const double length = sqrt(dot(to, to)); /* rounding would add up over many turns */
        for (int k = 0; k < 3; k++) {
            to[k] /= length;
        }
    }
}

void orbit_turn(orbit *self, double around, double upward)
{
    const double *pose = self->camera.pose;
    const double elevation = atan2(dot(pose + BACK, self->up), dot(pose + UP, self->up));
    const double limit = fmax(M_PI_2, fabs(elevation)); /* a model's camera may start beyond */
    move_eye(self, BACK, -self->distance);
    rotate(self, pose + RIGHT, elevation - fmax(-limit, fmin(elevation + upward, limit)));
    rotate(self, self->up, around);
    move_eye(self, BACK, self->distance);
}

void orbit_pan(orbit *self, double x, double y)
{
    move_eye(self, RIGHT, -x * units_per_pixel(self));
    move_eye(self, UP, y * units_per_pixel(self));
}

void orbit_zoom(orbit *self, double factor, double x, double y)
{
    rst_frame_camera *camera = &self->camera;
    const double seen = camera->cy * units_per_pixel(self) / self->radius;
    factor = fmax(fmin(factor, fmax(seen / NEAREST, 1)), fmin(seen / FARTHEST, 1));
    orbit_pan(self, camera->cx - x, camera->cy - y);
    if (camera->orthographic) {
        camera->fx *= factor;
        camera->fy *= factor;
    } else {
        set_distance(self, self->distance / factor);
    }
    orbit_pan(self, x - camera->cx, y - camera->cy);
}

void orbit_center(orbit *self, const double point[3])
{
    move_eye(self, RIGHT, offset_along(&self->camera, RIGHT, point));
    move_eye(self, UP, offset_along(&self->camera, UP, point));
    self->distance = -offset_along(&self->camera, BACK, point);
    back_away_if_orthographic(self);
}

void orbit_resize(orbit *self, int width, int height)
{
    rst_frame_camera *camera = &self->camera;
    const double scale = 0.5 * height / camera->cy;
    camera->fx *= scale;
    camera->fy *= scale;
    camera->cx = 0.5 * width;
    camera->cy = 0.5 * height;
}

bool project_point(const rst_frame_camera *camera, const double point[3], double *x, double *y)
{
    const double depth = -offset_along(camera, BACK, point);
    if (!(depth > 0)) {
        return false;
    }
    const double divisor = camera->orthographic ? 1 : depth;
    *x = camera->cx + camera->fx * offset_along(camera, RIGHT, point) / divisor;
    *y = camera->cy - camera->fy * offset_along(camera, UP, point) / divisor;
    return true;
}
