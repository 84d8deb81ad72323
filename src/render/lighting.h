/* Puts the camera, the environment and the lights of a frame into shading space. */
#ifndef RST_RENDER_LIGHTING_H
#define RST_RENDER_LIGHTING_H

#include "render/pass.h"

rst_eye_uniforms rst_place_eye(const rst_scene_view *view);

/* Only the eye, the unit and the studio's directions: enough for all but the PBR style. */
rst_lighting rst_basic_lighting(const rst_scene_view *view, const rst_shot *shot);

/* All that the shot and the scene say. The lights lie in the submitter's arena. */
rst_result rst_place_lights(rst_submitter *submitter, const rst_scene_view *view,
                            const rst_shot *shot, rst_lighting *lighting);

#endif
