/* Cameras. rst_frame_camera is the one type: frame_camera.c projects with it, fit.c places it so
 * that a shape fills the picture, and the other files make orbits and series of them.
 * This header reads and writes its pose as vectors. */
#ifndef RST_CAMERA_CAMERA_H
#define RST_CAMERA_CAMERA_H

#include "math/dvec3.h"

#include <rastrum/camera.h>

/* The columns of a pose. The camera looks along -back. */
typedef enum rst_pose_column {
    RST_RIGHT,
    RST_UP,
    RST_BACK,
    RST_EYE,
} rst_pose_column;

static inline dvec3 rst_camera_column(const rst_frame_camera *camera, rst_pose_column column)
{
    const double *m = camera->pose + 4 * column;
    return (dvec3){m[0], m[1], m[2]};
}

static inline void rst_camera_set_column(rst_frame_camera *camera, rst_pose_column column,
                                         dvec3 value)
{
    memcpy(camera->pose + 4 * column, &value, sizeof value);
    camera->pose[4 * column + 3] = column == RST_EYE;
}

static inline dvec3 rst_dvec3_load(const double values[3])
{
    return (dvec3){values[0], values[1], values[2]};
}

/* Turns the camera, in a world whose +y is up, to look from that direction, given in degrees. */
void rst_camera_turn_to(rst_frame_camera *camera, double azimuth, double elevation);

/* Turns the camera to look along -back. False if `up` gives no roll. */
bool rst_camera_turn_along(rst_frame_camera *camera, dvec3 back, dvec3 up);

/* From the eye, or the eye's plane, through a place in the picture; depth grows by 1 along it. */
void rst_camera_ray(const rst_frame_camera *camera, double x, double y, dvec3 *origin,
                    dvec3 *direction);

#endif
