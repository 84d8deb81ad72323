/* From a shot to a camera. */
#ifndef RST_RENDER_FRAMING_H
#define RST_RENDER_FRAMING_H

#include "render/draw_list.h"

/* A camera in upright space. The lens is that of an rst_frame_camera. */
typedef struct rst_viewpoint {
    dvec3 eye, right, up, back;
    int32_t width, height;
    bool orthographic;
    double fx, fy, cx, cy;
    double near_z, far_z;
    double floor;   /* the height of the ground */
    bool two_sided; /* every triangle turns its back, so none is culled */
} rst_viewpoint;

/* What a fit depends on, and what it found. It is kept, as a held fit visits many poses. */
typedef struct rst_fit {
    bool valid;
    struct rst_fit_key {
        const void *scene, *animation;
        double time, azimuth, elevation, slopes[2];
        uint32_t hold, up, shadow, orthographic;
    } key;
    dvec3 pivot;
    double radius, floor;
    double inner_slopes[2]; /* of a narrower frustum, which is measured too */
    double support[RST_MAX_DIRECTIONS];
} rst_fit;

/* Leaves the scene in the shot's pose. */
rst_result rst_frame_shot(rst_draw_list *list, const rst_shot *shot, rst_fit *fit,
                          rst_viewpoint *camera);

rst_frame_camera rst_viewpoint_export(const rst_draw_list *list, const rst_viewpoint *camera);

/* From the eye, or the eye's plane, through a place in the picture; depth grows by 1 along it. */
void rst_viewpoint_ray(const rst_viewpoint *camera, double x, double y, dvec3 *origin,
                       dvec3 *direction);

/* The depths between which the model is drawn. False if none of it lies there. */
bool rst_viewpoint_depths(const rst_draw_list *list, const rst_viewpoint *camera, double *near_z,
                          double *far_z);

#endif
