/* Draws: derives the device's state when OpenGL's has changed, and hands over the arrays. */
#include "gl/vertices/immediate.h"

enum {
    DRAW_BYTES = 1024 /* about what the device keeps of a draw, beside its arrays */
};

bool gl_can_draw(gl_context *gl)
{
    gl_buffers buffers;
    return gl->group->validated == gl || (gl->draw_surface && !gl->draw_framebuffer) ||
           gl_get_draw_buffers(gl, &buffers);
}

bool gl_can_triangulate(gl_context *gl)
{
    const gl_polygon_state *polygon = &gl->state.polygon;
    return polygon->modes[0] == GL_FILL && polygon->modes[1] == GL_FILL &&
           gl->render_mode != GL_FEEDBACK && (!polygon->smooth || gl_multisamples(gl));
}

static gl_draw_kind kind_of(const gl_context *gl, const gl_primitives *primitives)
{
    gl_draw_kind kind = {(uint8_t)gl_corner_count(primitives->mode),
                         .coverage = (uint8_t)primitives->coverage,
                         .in_window_space = primitives->in_window_space,
                         .rectangle = (uint8_t)primitives->rectangle,
                         .is_not_polygon = primitives->is_not_polygon,
                         .has_quads = gl_has_quads(primitives->mode)};
    for (int unit = 0; unit < MAX_UNITS; unit++) {
        int attribute = ATTRIBUTE_TEXCOORD + unit;
        bool has_q = primitives->varying >> attribute & 1 ? primitives->projective >> unit & 1
                                                          : gl->state.attributes[attribute][3] != 1;
        kind.projective |= (uint8_t)(has_q << unit);
    }
    const float *m = gl_top(&gl->projection)->m;
    kind.w_is_distance = gl->state.fog.enabled && !kind.in_window_space && m[3] == 0 && m[7] == 0 &&
                         m[11] == -1 && m[15] == 0;
    return kind;
}

static bool is_invisible(const gl_context *gl, gl_draw_kind kind, const gl_buffers *buffers)
{
    const gl_polygon_state *polygon = &gl->state.polygon;
    const GLint *box = gl->state.viewport.box;
    rst_rect area = gl_drawable_area(gl, buffers);
    if (kind.in_window_space) {
        return gl_rect_is_empty(area);
    }
    return gl_rect_is_empty(gl_intersect(area, gl_rect_at(box[0], box[1], box[2], box[3]))) ||
           (kind.corners == 3 && polygon->cull && polygon->cull_face == GL_FRONT_AND_BACK);
}

/* A draw on the device has one depth offset, and each polygon mode needs its own. */
static bool has_two_offsets(const gl_context *gl, gl_draw_kind kind, const gl_buffers *buffers)
{
    const gl_polygon_state *polygon = &gl->state.polygon;
    return kind.corners == 3 && !polygon->cull && polygon->modes[0] != polygon->modes[1] &&
           (gl_offsets_depth(gl_depth_offset(gl, polygon->modes[0], buffers)) ||
            gl_offsets_depth(gl_depth_offset(gl, polygon->modes[1], buffers)));
}

static bool is_expanded(gl_context *gl, gl_draw_kind kind, const gl_buffers *buffers,
                        const gl_fragment_needs *needs)
{
    const gl_state *state = &gl->state;
    if (kind.in_window_space) {
        return false;
    }
    bool smooths = !(buffers->samples && state->multisample.enabled);
    return needs->expands_sprites || has_two_offsets(gl, kind, buffers) ||
           (state->polygon.smooth && smooths && gl_rasterizes_as(gl, kind, GL_FILL)) ||
           ((state->line.stipple || (state->line.smooth && smooths)) &&
            gl_rasterizes_as(gl, kind, GL_LINE)) ||
           ((state->point.sprite ? kind.corners == 3 : state->point.smooth) &&
            gl_rasterizes_as(gl, kind, GL_POINT));
}

static bool validate(gl_context *gl, gl_draw_kind kind)
{
    gl_pipeline *pipeline = &gl->pipeline;
    gl_buffers buffers;
    gl_invalidate(gl->group);
    if (!gl_get_draw_buffers(gl, &buffers) || is_invisible(gl, kind, &buffers)) {
        return false;
    }
    gl_pixel_program pixels;
    gl_fragment_needs needs;
    gl_set_up_texturing(gl, kind, &buffers, &pixels, &needs);
    pipeline->kind = kind;
    pipeline->is_expanded = is_expanded(gl, kind, &buffers, &needs);
    if (pipeline->is_expanded) {
        return true;
    }
    rst_view *view = pipeline->view = gl_begin_pass(gl, &buffers);
    if (!view) {
        return false;
    }

    gl_set_up_vertices(gl, kind, &needs, false, &pipeline->vertex);
    const gl_vertex_program *program = &pipeline->vertex.program;
    if (pipeline->vertex.shader.shade) {
        size_t bytes = offsetof(gl_vertex_program, lights) +
                       (size_t)program->light_count * sizeof(gl_shader_light);
        program = gl_keep_for_pass(gl, view, program, bytes);
    }
    pipeline->program = program;
    pipeline->geometry = gl_geometry_state(gl, kind);
    rst_state state = gl_fragment_state(gl, kind, &buffers);
    state.cull = gl_cull_state(gl, &pipeline->geometry);
    if (!gl_rasterizes_as(gl, kind, GL_FILL)) { /* an outline takes its polygon's slope */
        pipeline->geometry.outline_slope = state.depth_offset.slope;
        state.depth_offset.slope = 0;
    }
    if (!program || !gl_add_texturing(gl, view, &pixels, &pipeline->vertex, &state) ||
        !gl_succeeds(gl, rst_view_set_state(view, &state)) ||
        !gl_succeeds(gl, rst_view_set_geometry(view, &pipeline->geometry))) {
        return false;
    }
    gl->group->validated = gl;
    return true;
}

/* The device takes them in the space of the positions. */
static bool set_clip_planes(gl_context *gl, rst_view *view, rst_geometry_state *geometry)
{
    const gl_transform_state *transform = &gl->state.transform;
    geometry->clip_plane_count = 0;
    for (int i = 0; i < MAX_CLIP_PLANES; i++) {
        if (transform->clips[i]) {
            geometry->clip_planes[geometry->clip_plane_count++] =
                gl_plane_times_matrix(transform->clip_planes[i], gl_top(&gl->modelview));
        }
    }
    /* It refuses planes that are not finite, which leave nothing to draw. */
    return geometry->clip_plane_count == 0 || rst_view_set_geometry(view, geometry) == RST_OK;
}

/* Whether the device may read an array where it is, and need not copy it. */
static bool borrow(gl_context *gl, const rst_view *view, uint64_t *used_in, size_t bytes)
{
    if (view == gl->capture_view) { /* which ends before the command does */
        return true;
    }
    if (used_in) {
        *used_in = gl->group->pass.number;
    } else {
        gl->group->pass.bytes += bytes;
    }
    return used_in;
}

typedef struct device_arrays {
    rst_vertex_array arrays[ATTRIBUTE_COUNT];
    size_t count;
    uint32_t colors[2];
} device_arrays;

static bool add_array(gl_context *gl, const rst_view *view, const gl_vertex_setup *setup,
                      const gl_primitives *primitives, int attribute, device_arrays *out)
{
    unsigned stage = (unsigned)(attribute - ATTRIBUTE_TEXCOORD);
    unsigned color = (unsigned)(attribute - ATTRIBUTE_COLOR);
    int from =
        stage < MAX_UNITS ? ATTRIBUTE_TEXCOORD + setup->program.stages[stage].unit : attribute;
    bool is_passed = !(setup->shader.inputs >> attribute & 1);
    rst_vertex_array *array = &out->arrays[out->count++];
    if (primitives->varying >> from & 1) {
        const gl_source *source = &primitives->sources[from];
        GL_CHECK(gl, source->count >= primitives->vertex_count, GL_INVALID_OPERATION, false);
        *array = (rst_vertex_array){attribute, source->type, source->components, source->data,
                                    source->stride};
        array->copy =
            !borrow(gl, view, source->used_in, primitives->vertex_count * sizeof(rst_vec4));
    } else if (color < 2 && is_passed) {
        out->colors[color] = gl_pack_color(gl->state.attributes[from]);
        *array = (rst_vertex_array){attribute,           RST_ARGB,     4,
                                    &out->colors[color], RST_CONSTANT, .copy = true};
    } else {
        *array = (rst_vertex_array){attribute,    RST_FLOAT,   4, gl->state.attributes[from],
                                    RST_CONSTANT, .copy = true};
    }
    if (attribute == ATTRIBUTE_NORMAL || (stage < MAX_UNITS && is_passed)) {
        array->components = RST_MIN(array->components, attribute == ATTRIBUTE_NORMAL ? 3 : 2);
    }
    return true;
}

void gl_record_draw(gl_context *gl, rst_view *view, const gl_vertex_setup *setup,
                    const gl_vertex_program *program, rst_geometry_state *geometry,
                    const gl_primitives *primitives)
{
    static const rst_primitive by_mode[] = {
        RST_POINTS,         RST_LINES,        RST_LINE_LOOP, RST_LINE_STRIP, RST_TRIANGLES,
        RST_TRIANGLE_STRIP, RST_TRIANGLE_FAN, RST_QUADS,     RST_QUAD_STRIP, RST_POLYGON};
    rst_array_draw draw = {by_mode[primitives->mode], primitives->vertex_count,
                           .id = primitives->part};
    uint32_t attributes = setup->passed;
    if (primitives->mode != GL_TRIANGLES && primitives->mode != GL_QUADS &&
        primitives->mode != GL_POLYGON) {
        attributes &= ~(1u << ATTRIBUTE_EDGE_FLAG);
    }

    gl_vertex_uniforms uniforms;
    rst_vertex_shader shader;
    if (setup->shader.shade) {
        uniforms.program = program;
        shader = setup->shader;
        shader.inputs = gl_set_vertex_uniforms(gl, setup, primitives->varying, &uniforms);
        attributes |= shader.inputs;
        draw.shader = &shader;
        draw.uniforms = &uniforms;
        draw.uniform_size = sizeof uniforms;
    }
    device_arrays arrays;
    arrays.count = 0;
    for (; attributes; attributes &= attributes - 1) {
        if (!add_array(gl, view, setup, primitives, __builtin_ctz(attributes), &arrays)) {
            return;
        }
    }
    draw.arrays = arrays.arrays;
    draw.array_count = arrays.count;

    if (primitives->indices) {
        size_t bytes = primitives->index_count * primitives->index_size;
        bool borrowed = borrow(gl, view, primitives->indices_used_in, bytes);
        draw.prepared = primitives->prepared;
        if (!draw.prepared) {
            draw.indices = primitives->indices;
            draw.index_size = primitives->index_size;
            draw.index_count = primitives->index_count;
            draw.copy_indices = !borrowed;
        }
    }
    rst_mat4 matrix;
    if (!primitives->in_window_space) {
        matrix = rst_mat4_concat(*gl_top(&gl->modelview), *gl_top(&gl->projection));
        draw.matrix = &matrix;
        if (!set_clip_planes(gl, view, geometry)) {
            return;
        }
    }
    gl_pixel_uniforms pixel_uniforms;
    if (primitives->uniforms) {
        pixel_uniforms = *primitives->uniforms;
        pixel_uniforms.program = gl->pipeline.pixel_program;
        draw.pixel_uniforms = &pixel_uniforms;
        draw.pixel_uniform_size = sizeof pixel_uniforms;
    }
    gl_succeeds(gl, rst_view_draw_arrays(view, &draw));
}

/* Returns false if the primitives must be expanded first. */
static bool draw_directly(gl_context *gl, const gl_primitives *primitives)
{
    gl_pipeline *pipeline = &gl->pipeline;
    gl_draw_kind kind = kind_of(gl, primitives);
    if (gl->group->validated != gl || memcmp(&kind, &pipeline->kind, sizeof kind) != 0) {
        if (!validate(gl, kind)) {
            return true;
        }
        if (pipeline->is_expanded) {
            return false;
        }
    }
    gl_record_draw(gl, pipeline->view, &pipeline->vertex, pipeline->program, &pipeline->geometry,
                   primitives);
    gl->group->pass.bytes += DRAW_BYTES;
    gl_limit_pass(gl->group);
    return true;
}

/* The second colour buffer must meet the depths and stencil that the first did. */
static bool draw_on_front(gl_context *gl, const gl_primitives *primitives)
{
    gl_buffers buffers = gl_peek_draw_buffers(gl);
    rst_rect area = {0, 0, buffers.size.width, buffers.size.height};
    const bool changes[PLANE_COUNT] = {false, gl->state.depth.enabled, gl->state.stencil.enabled};
    uint32_t *saved[PLANE_COUNT] = {NULL};
    for (gl_plane plane = PLANE_DEPTH; plane < PLANE_COUNT; plane++) {
        if (changes[plane] && buffers.slices[plane].image) {
            saved[plane] = gl_copy_area(gl, buffers.slices[plane], plane, area);
        }
    }
    gl->draws_on_front = true;
    gl_invalidate(gl->group);
    bool drawn = draw_directly(gl, primitives);
    gl->draws_on_front = false;
    gl_invalidate(gl->group);
    for (gl_plane plane = PLANE_DEPTH; plane < PLANE_COUNT; plane++) {
        if (saved[plane]) {
            gl_write_area(gl, buffers.slices[plane], plane, area, saved[plane], area.right);
            free(saved[plane]);
        }
    }
    return drawn;
}

void gl_draw(gl_context *gl, const gl_primitives *primitives)
{
    if (gl->render_mode != GL_RENDER) {
        gl_select_or_feed_back(gl, primitives);
    } else if ((gl_draws_on_both(gl) && !draw_on_front(gl, primitives)) ||
               !draw_directly(gl, primitives)) {
        gl_draw_expanded(gl, primitives);
    }
}

void gl_draw_window_vertices(gl_context *gl, gl_primitives primitives, gl_window_vertex *vertices,
                             size_t count)
{
    if (count == 0) {
        return;
    }
    const float *fields[ATTRIBUTE_COUNT] = {[ATTRIBUTE_POSITION] = vertices->position,
                                            [ATTRIBUTE_COLOR] = vertices->color,
                                            [ATTRIBUTE_SECONDARY_COLOR] = vertices->secondary_color,
                                            [ATTRIBUTE_FOG] = &vertices->fog,
                                            [ATTRIBUTE_COVERAGE] = vertices->coverage};
    for (int unit = 0; unit < MAX_UNITS; unit++) {
        fields[ATTRIBUTE_TEXCOORD + unit] = vertices->texcoord[unit];
    }
    gl_source sources[ATTRIBUTE_COUNT];
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        if (fields[i]) {
            sources[i] = (gl_source){RST_FLOAT, i == ATTRIBUTE_FOG ? 1 : 4, fields[i],
                                     sizeof *vertices, count};
            primitives.varying |= 1u << i;
        }
    }
    for (gl_window_vertex *vertex = vertices; vertex < vertices + count; vertex++) {
        vertex->position[3] = 1 / vertex->position[3];
        for (int unit = 0; unit < MAX_UNITS; unit++) {
            primitives.projective |= (uint32_t)(vertex->texcoord[unit][3] != 1) << unit;
        }
    }
    primitives.sources = sources;
    primitives.vertex_count = count;
    primitives.in_window_space = true;
    gl_draw(gl, &primitives);
}
