/* A camera that turns about a pivot on its axis. */
#ifndef VIEWER_ORBIT_H
#define VIEWER_ORBIT_H

#include <rastrum/scene.h>

typedef struct orbit {
    rst_frame_camera camera;
    double distance; /* from the eye to the pivot */
    double radius;   /* of the model; it bounds the zoom */
    double up[3];
} orbit;

/* Takes over the view of a frame, with the pivot at the depth of the model's middle. */
orbit orbit_from_frame(const rst_frame *frame, rst_up up);

/* In radians: about the up axis, and towards the pole above. It stops at the poles. */
void orbit_turn(orbit *self, double around, double upward);

/* Moves what lies at the pivot's depth by that many pixels. */
void orbit_pan(orbit *self, double x, double y);

/* Magnifies what lies at the pivot's depth, about the place (x, y) in the picture. */
void orbit_zoom(orbit *self, double factor, double x, double y);

/* Slides the camera sideways, so that a point in view becomes the pivot. */
void orbit_center(orbit *self, const double point[3]);

/* Keeps the vertical field of view for a picture of another size. */
void orbit_resize(orbit *self, int width, int height);

/* Where a point lands in the picture; false if it lies behind the camera. */
bool project_point(const rst_frame_camera *camera, const double point[3], double *x, double *y);

#endif
