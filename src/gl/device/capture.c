/* Vertices that come back from the pipeline, for selection, feedback, the raster position and
 * primitives that the device does not have. They are drawn on a device that only hands them on. */
#include "gl/vertices/immediate.h"

/* Everything is computed. The varyings are then the texture coordinates, fog and point size. */
static const gl_fragment_needs all_outputs = {true, true, true, .stage_count = MAX_UNITS,
                                              .stages = {{0, 4}, {1, 4}, {2, 4}, {3, 4}}};

enum {
    FOG_VARYING = 4 * MAX_UNITS,
    POINT_SIZE_VARYING,
};

static void set_varyings(gl_window_vertex *vertex, const float *varyings)
{
    memcpy(vertex->texcoord, varyings, sizeof vertex->texcoord);
    vertex->fog = varyings[FOG_VARYING];
    vertex->point_size = varyings[POINT_SIZE_VARYING];
}

static gl_window_vertex window_vertex(const gl_context *gl, const rst_batch *batch, uint32_t index)
{
    float varyings[RST_MAX_VARYINGS] = {0};
    rst_vertex v = rst_batch_vertex(batch, index, varyings);
    const GLint *box = gl->state.viewport.box;
    gl_window_vertex out = {
        {v.x + 0.5f + (float)box[0], v.y + 0.5f + (float)box[1], v.z, 1 / v.rhw}};
    gl_unpack_color(v.diffuse, out.color);
    gl_unpack_color(v.specular, out.secondary_color);
    set_varyings(&out, varyings);
    return out;
}

static bool is_culled(rst_cull cull, const gl_window_vertex v[3])
{
    const float *a = v[0].position, *b = v[1].position, *c = v[2].position;
    float area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
    return cull != RST_CULL_NONE && (cull == RST_CULL_CLOCKWISE ? area >= 0 : area <= 0);
}

static rst_result receive_batch(void *user, const rst_batch *batch)
{
    gl_context *gl = user;
    int corners = batch->primitive == RST_TRIANGLES ? 3 : batch->primitive == RST_LINES ? 2 : 1;
    for (size_t i = 0; i < batch->primitive_count; i++) {
        gl_window_vertex v[3];
        for (int k = 0; k < corners; k++) {
            v[k] = window_vertex(gl, batch, batch->indices[i * (size_t)corners + (size_t)k]);
            if (k > 0 && batch->state->shade == RST_SHADE_FLAT) {
                memcpy(v[k].color, v[0].color, sizeof v->color);
                memcpy(v[k].secondary_color, v[0].secondary_color, sizeof v->secondary_color);
            }
        }
        if (corners < 3 || !is_culled(batch->state->cull, v)) {
            gl->capture->receive(gl, gl->capture->user, v, corners);
        }
    }
    return RST_OK;
}

/* Without a guard band, the view clips to the viewport exactly. */
static rst_result configure_view(gl_context *gl)
{
    const GLint *box = gl->state.viewport.box;
    rst_view_desc desc = {{0, 0, (float)RST_MAX(box[2], 1), (float)RST_MAX(box[3], 1)},
                          .guard_band = 1};
    if (gl->capture_view) {
        return rst_view_configure(gl->capture_view, &desc);
    }
    if (!gl->capture_device) {
        rst_device_desc device = {RST_MAX_SIZE, RST_MAX_SIZE, .user = gl, .draw = receive_batch};
        rst_result result = rst_device_create(gl->group->ctx, &device, &gl->capture_device);
        if (result != RST_OK) {
            return result;
        }
    }
    return rst_view_create(gl->capture_device, &desc, &gl->capture_view);
}

void gl_capture_primitives(gl_context *gl, const gl_primitives *primitives, gl_capture capture)
{
    const gl_polygon_state *polygon = &gl->state.polygon;
    gl_draw_kind kind = {(uint8_t)gl_corner_count(primitives->mode)};
    if ((kind.corners == 3 && polygon->cull && polygon->cull_face == GL_FRONT_AND_BACK) ||
        !gl_succeeds(gl, configure_view(gl))) {
        return;
    }
    rst_view *view = gl->capture_view;
    gl_vertex_setup setup;
    gl_set_up_vertices(gl, kind, &all_outputs, true, &setup);
    rst_geometry_state geometry = gl_geometry_state(gl, kind);
    geometry.viewport = (rst_viewport){0};
    /* The pipeline computes only what a state reads. This shader never runs. */
    rst_shader reader = {gl_pixel_shader_portable, .inputs = RST_INPUT_DIFFUSE | RST_INPUT_SPECULAR,
                         .varyings = setup.shader.varyings};
    rst_state state = {.shader = &reader,
                       .cull = gl_cull_state(gl, &geometry),
                       .shade = gl->state.lighting.shade_model == GL_FLAT ? RST_SHADE_FLAT
                                                                          : RST_SHADE_SPECULAR};
    if (gl_succeeds(gl, rst_view_set_state(view, &state)) &&
        gl_succeeds(gl, rst_view_set_geometry(view, &geometry)) &&
        gl_succeeds(gl, rst_view_begin(view))) {
        gl->capture = &capture;
        gl_record_draw(gl, view, &setup, &setup.program, &geometry, primitives);
        gl_succeeds(gl, rst_view_end(view));
        gl->capture = NULL;
    }
}

bool gl_shade_vertex(gl_context *gl, rst_vec4 position, gl_window_vertex *out)
{
    if (!gl->raster_vertices) {
        gl->raster_vertices = rst_alloc_zeroed(gl->group->ctx, 1, sizeof *gl->raster_vertices);
        GL_CHECK(gl, gl->raster_vertices, GL_OUT_OF_MEMORY, false);
    }
    gl_vertex_setup setup;
    gl_set_up_vertices(gl, (gl_draw_kind){.corners = 2}, &all_outputs, true, &setup);
    gl_vertex_uniforms uniforms = {&setup.program};
    gl_set_vertex_uniforms(gl, &setup, 0, &uniforms);

    rst_vertices *batch = gl->raster_vertices;
    memcpy(gl->state.attributes[ATTRIBUTE_POSITION], &position, sizeof position);
    for (int c = 0; c < 4; c++) {
        for (int i = 0; i < ARRAY_COUNT; i++) {
            batch->attribute[i][c][0] = gl->state.attributes[i][c];
        }
        batch->diffuse[c][0] = gl->state.attributes[ATTRIBUTE_COLOR][c];
        batch->specular[c][0] = gl->state.attributes[ATTRIBUTE_SECONDARY_COLOR][c];
    }
    batch->count = 1;
    batch->uniforms = &uniforms;
    gl_vertex_shader_portable(batch);

    float varyings[POINT_SIZE_VARYING + 1] = {0};
    for (int i = 0; i <= FOG_VARYING; i++) {
        varyings[i] = batch->varying[i][0];
    }
    set_varyings(out, varyings);
    out->fog = setup.program.fog_from_attribute ? out->fog : fabsf(out->fog);
    for (int c = 0; c < 4; c++) {
        out->color[c] = gl_saturate(batch->diffuse[c][0]);
        out->secondary_color[c] = gl_saturate(batch->specular[c][0]);
    }
    return true;
}
