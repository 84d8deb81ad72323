#ifndef RST_RENDER_LIGHTING_H
#define RST_RENDER_LIGHTING_H

#include "render/framing.h"
#include "render/shading/uniforms.h"

/* Places the studio and, if `punctual`, the lights of the scene and its models. */
void rst_place_lights(const rst_scene_view *view, bool fixed_studio, bool punctual,
                      rst_lighting *lighting);

#endif
