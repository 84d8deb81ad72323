/* The current raster position (section 2.13). */
#include "gl/vertices/immediate.h"

static bool is_clipped(const gl_transform_state *transform, rst_vec4 eye, rst_vec4 clip)
{
    for (int i = 0; i < MAX_CLIP_PLANES; i++) {
        rst_vec4 p = transform->clip_planes[i];
        if (transform->clips[i] && p.x * eye.x + p.y * eye.y + p.z * eye.z + p.w * eye.w < 0) {
            return true;
        }
    }
    float least_z = transform->clip_depth == GL_ZERO_TO_ONE ? 0 : -clip.w;
    return !(clip.w > 0 && isfinite(clip.w) && fabsf(clip.x) <= clip.w && fabsf(clip.y) <= clip.w &&
             clip.z >= least_z && clip.z <= clip.w);
}

static void place(gl_context *gl, float x, float y, float depth, float w)
{
    const float *range = gl->state.viewport.depth_range;
    float position[4] = {x, y, range[0] + depth * (range[1] - range[0]), w};
    gl_raster_position *raster = &gl->state.raster;
    memcpy(raster->vertex.position, position, sizeof position);
    raster->valid = true;
    if (gl->render_mode == GL_SELECT) {
        gl_select_depth(gl, position[2]);
    }
}

void gl_raster_pos(gl_context *gl, rst_vec4 point)
{
    const gl_transform_state *transform = &gl->state.transform;
    rst_vec4 eye = rst_transform_vec4(*gl_top(&gl->modelview), point);
    rst_vec4 clip = rst_transform_vec4(*gl_top(&gl->projection), eye);
    if (is_clipped(transform, eye, clip) || !gl_shade_vertex(gl, point, &gl->state.raster.vertex)) {
        gl->state.raster.valid = false;
        return;
    }
    const GLint *box = gl->state.viewport.box;
    float half_width = (float)box[2] / 2, half_height = (float)box[3] / 2;
    float y = transform->clip_origin == GL_LOWER_LEFT ? clip.y : -clip.y;
    float z = clip.z / clip.w;
    place(gl, clip.x / clip.w * half_width + ((float)box[0] + half_width),
          y / clip.w * half_height + ((float)box[1] + half_height),
          transform->clip_depth == GL_ZERO_TO_ONE ? z : z / 2 + 0.5f, clip.w);
}

void gl_window_pos(gl_context *gl, rst_vec4 point)
{
    gl_state *state = &gl->state;
    gl_window_vertex *vertex = &state->raster.vertex;
    gl_saturate_color(vertex->color, state->attributes[ATTRIBUTE_COLOR]);
    gl_saturate_color(vertex->secondary_color, state->attributes[ATTRIBUTE_SECONDARY_COLOR]);
    memcpy(vertex->texcoord, state->attributes + ATTRIBUTE_TEXCOORD, sizeof vertex->texcoord);
    vertex->fog = state->fog.source == GL_FOG_COORD ? state->attributes[ATTRIBUTE_FOG][0] : 0;
    place(gl, point.x, point.y, gl_saturate(point.z), 1);
}
