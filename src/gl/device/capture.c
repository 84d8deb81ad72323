/* Vertices that come back from the pipeline, for selection, feedback, the raster position and
 * primitives that the device does not have. They are drawn on a device that only hands them on. */
#include "gl/vertices/immediate.h"

typedef struct gl_capture_job {
    const gl_capture *capture;
    gl_vertex_setup setup;
} gl_capture_job;

static void set_varyings(gl_window_vertex *vertex, const gl_vertex_program *program,
                         const float *varyings)
{
    for (const gl_vertex_stage *stage = program->stages;
         stage < program->stages + program->stage_count; stage++) {
        memcpy(vertex->texcoord[stage->unit], varyings + stage->out.first_varying,
               sizeof *vertex->texcoord);
    }
    if (program->fog_varying >= 0) {
        vertex->fog = varyings[program->fog_varying];
    }
    if (program->point_size_varying >= 0) {
        vertex->point_size = varyings[program->point_size_varying];
    }
}

/* Sets only what the capture needs. */
static void read_vertex(const gl_context *gl, const rst_batch *batch, uint32_t index,
                        gl_window_vertex *out)
{
    const gl_capture_job *job = gl->capture;
    const float *at = batch->positions + 4 * (size_t)index;
    const GLint *box = gl->state.viewport.box;
    const float position[4] = {at[0] + 0.5f + (float)box[0], at[1] + 0.5f + (float)box[1], at[2],
                               1 / at[3]};
    memcpy(out->position, position, sizeof position);
    if (job->capture->needs.color) {
        float varyings[RST_MAX_VARYINGS];
        rst_vertex v = rst_batch_vertex(batch, index, varyings);
        gl_unpack_color(v.diffuse, out->color);
        if (job->capture->needs.secondary_color) {
            gl_unpack_color(v.specular, out->secondary_color);
        }
        set_varyings(out, &job->setup.program, varyings);
    }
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
    const gl_capture *capture = gl->capture->capture;
    gl_window_vertex v[3] = {0};
    for (int i = 0; i < 3 * MAX_UNITS; i++) {
        v[i / MAX_UNITS].texcoord[i % MAX_UNITS][3] = 1;
    }
    for (size_t i = 0; i < batch->primitive_count; i++) {
        for (int k = 0; k < corners; k++) {
            read_vertex(gl, batch, batch->indices[i * (size_t)corners + (size_t)k], &v[k]);
            if (k > 0 && batch->state->shade == RST_SHADE_FLAT) {
                memcpy(v[k].color, v[0].color, sizeof v->color);
                memcpy(v[k].secondary_color, v[0].secondary_color, sizeof v->secondary_color);
            }
        }
        if (corners < 3 || !is_culled(batch->state->cull, v)) {
            capture->receive(gl, capture->user, v, corners, batch->id);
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
        bool fits = gl->capture_size.width == box[2] && gl->capture_size.height == box[3];
        gl->capture_size = (gl_size){box[2], box[3]};
        return fits ? RST_OK : rst_view_configure(gl->capture_view, &desc);
    }
    gl->capture_size = (gl_size){box[2], box[3]};
    if (!gl->capture_device) {
        rst_device_desc device = {RST_MAX_SIZE, RST_MAX_SIZE, .user = gl, .draw = receive_batch};
        rst_result result = rst_device_create(gl->group->ctx, &device, &gl->capture_device);
        if (result != RST_OK) {
            return result;
        }
    }
    return rst_view_create(gl->capture_device, &desc, &gl->capture_view);
}

/* Polygon `number` of a draw, as its own draw of the same mode. Returns its corners; 0 past the
 * last. */
static size_t find_polygon(const gl_primitives *all, size_t number, uint32_t corners[4])
{
    const GLenum mode = all->mode;
    const size_t count = gl_has_quads(mode) ? 4 : 3;
    const size_t step = mode == GL_TRIANGLES || mode == GL_QUADS ? count : count - 2;
    const size_t first = number * step;
    if (first + count > (all->indices ? all->index_count : all->vertex_count)) {
        return 0;
    }
    const gl_input indices = {all->index_size == 1   ? GL_UNSIGNED_BYTE
                              : all->index_size == 2 ? GL_UNSIGNED_SHORT
                                                     : GL_UNSIGNED_INT,
                              all->indices};
    for (size_t i = 0; i < count; i++) {
        corners[i] = (uint32_t)(first + i);
    }
    if (count == 3) {
        gl_triangle_corners(mode, (uint32_t)number, corners);
    }
    for (size_t i = 0; i < count && indices.data; i++) {
        corners[i] = (uint32_t)gl_read_number(indices, corners[i]);
    }
    return count;
}

/* Narrows a copy of a draw to its part of that number. False if there is none. */
static bool find_part(gl_context *gl, const gl_primitives *all, gl_primitives *part)
{
    if (all->strip_count) {
        if (part->part == all->strip_count) {
            return false;
        }
        const uint32_t start = part->part ? all->strip_ends[part->part - 1] : 0;
        part->indices = (const uint32_t *)all->indices + start;
        part->index_count = all->strip_ends[part->part] - start;
        return true;
    }
    if (all->mode < GL_TRIANGLES || all->mode == GL_POLYGON) {
        return part->part == 0;
    }
    uint32_t *corners = rst_view_allocate(gl->capture_view, 4 * sizeof *corners);
    GL_CHECK(gl, corners, GL_OUT_OF_MEMORY, false);
    part->indices = corners;
    part->index_size = sizeof *corners;
    part->index_count = find_polygon(all, part->part, corners);
    part->prepared = NULL;
    return part->index_count;
}

static void record_parts(gl_context *gl, rst_geometry_state *geometry, const gl_primitives *all)
{
    const uint32_t parts_at_once = 4096; /* the view keeps about a kilobyte of each */
    const gl_vertex_setup *setup = &gl->capture->setup;
    for (gl_primitives part = *all; find_part(gl, all, &part); part.part++) {
        gl_record_draw(gl, gl->capture_view, setup, &setup->program, geometry, &part);
        if ((part.part + 1) % parts_at_once == 0 &&
            !gl_succeeds(gl, rst_view_flush(gl->capture_view))) {
            return;
        }
    }
}

void gl_capture_primitives(gl_context *gl, const gl_primitives *primitives,
                           const gl_capture *capture)
{
    const gl_polygon_state *polygon = &gl->state.polygon;
    gl_draw_kind kind = {(uint8_t)gl_corner_count(primitives->mode),
                         .has_quads = gl_has_quads(primitives->mode)};
    if ((kind.corners == 3 && polygon->cull && polygon->cull_face == GL_FRONT_AND_BACK) ||
        !gl_succeeds(gl, configure_view(gl))) {
        return;
    }
    rst_view *view = gl->capture_view;
    gl_capture_job job;
    job.capture = capture;
    gl_set_up_vertices(gl, kind, &capture->needs, true, &job.setup);
    rst_geometry_state geometry = gl_geometry_state(gl, kind);
    geometry.viewport = (rst_viewport){0};
    geometry.outline_slope = capture->outline_slope;
    /* The pipeline computes only what a state reads. This shader never runs. */
    rst_shader reader = {gl_pixel_shader_portable,
                         .inputs = (capture->needs.color ? RST_INPUT_DIFFUSE : 0) |
                                   (capture->needs.secondary_color ? RST_INPUT_SPECULAR : 0),
                         .varyings = job.setup.shader.varyings};
    rst_state state = {.shader = &reader,
                       .cull = gl_cull_state(gl, &geometry),
                       .shade = gl->state.lighting.shade_model == GL_FLAT ? RST_SHADE_FLAT
                                                                          : RST_SHADE_SPECULAR};
    if (gl_succeeds(gl, rst_view_set_state(view, &state)) &&
        gl_succeeds(gl, rst_view_set_geometry(view, &geometry)) &&
        gl_succeeds(gl, rst_view_begin(view))) {
        gl->capture = &job;
        if (capture->numbers_parts) {
            record_parts(gl, &geometry, primitives);
        } else {
            gl_record_draw(gl, view, &job.setup, &job.setup.program, &geometry, primitives);
        }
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
    static const gl_fragment_needs all_outputs = {true, true, true, .stage_count = MAX_UNITS,
                                                  .stages = {{0, 4}, {1, 4}, {2, 4}, {3, 4}}};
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

    float varyings[RST_MAX_VARYINGS] = {0};
    for (int i = 0; i < setup.shader.varyings; i++) {
        varyings[i] = batch->varying[i][0];
    }
    set_varyings(out, &setup.program, varyings);
    out->fog = setup.program.fog_from_attribute ? out->fog : fabsf(out->fog);
    for (int c = 0; c < 4; c++) {
        out->color[c] = gl_saturate(batch->diffuse[c][0]);
        out->secondary_color[c] = gl_saturate(batch->specular[c][0]);
    }
    return true;
}
