/* From a shot to a view of a draw list. */
#ifndef RST_RENDER_FRAMING_H
#define RST_RENDER_FRAMING_H

#include "camera/fit.h"
#include "render/draw_list.h"

/* What a pass draws, and from where. */
typedef struct rst_scene_view {
    const rst_draw_list *list;
    rst_frame_camera camera; /* in upright space */
    double floor;            /* the height of the ground */
    bool two_sided;          /* every triangle turns its back, so none is culled */
} rst_scene_view;

/* The latest fit, and what it depends on. It is kept, as a held fit visits many poses. */
typedef struct rst_fit_cache {
    bool valid;
    struct rst_fit_key {
        uint64_t serial; /* of the scene; over an animation, less the changes of its time */
        double azimuth, elevation, slopes[2];
        uint16_t hold, up, shadow, orthographic;
    } key;
    rst_fit fit;
    dvec3 pivot;
    double floor;
} rst_fit_cache;

/* Collects the list and aims the camera. `posed` takes the shot's pose; it may be NULL. */
rst_result rst_frame_shot(rst_draw_list *list, rst_object *posed, const rst_shot *shot,
                          rst_fit_cache *cache, rst_scene_view *view);

/* The view's camera in the world. */
rst_frame_camera rst_scene_view_camera(const rst_scene_view *view);

/* The depths between which the scene is drawn. False if none of it lies there. */
bool rst_scene_view_depths(const rst_scene_view *view, double *near_z, double *far_z);

#endif
