/* From a shot to a view of a draw list. */
#ifndef RST_RENDER_FRAMING_H
#define RST_RENDER_FRAMING_H

#include "camera/fit.h"
#include "render/view.h"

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

#endif
