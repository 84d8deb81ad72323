/* Selection and feedback (sections 5.2 and 5.3). Polygons are fed back as triangles. */
#include "gl/context.h"

void gl_select_buffer(gl_context *gl, GLsizei size, GLuint *buffer)
{
    GL_CHECK(gl, size >= 0 && (buffer || !size), GL_INVALID_VALUE);
    GL_CHECK(gl, gl->render_mode != GL_SELECT, GL_INVALID_OPERATION);
    gl->selection = (gl_selection){buffer, size, .is_set = true};
}

void gl_select_depth(gl_context *gl, float z)
{
    gl_selection *s = &gl->selection;
    z = gl_saturate(z);
    s->least_z = s->hit ? RST_MIN(s->least_z, z) : z;
    s->greatest_z = s->hit ? RST_MAX(s->greatest_z, z) : z;
    s->hit = true;
}

static void select_value(gl_selection *s, GLuint value)
{
    if (s->count < (size_t)s->size) {
        s->buffer[s->count] = value;
    }
    s->count++;
}

/* Returns whether the name stack is in use. */
static bool write_hit_record(gl_context *gl)
{
    gl_selection *s = &gl->selection;
    if (s->hit) {
        select_value(s, (GLuint)s->depth);
        select_value(s, (GLuint)((double)s->least_z * UINT32_MAX + 0.5));
        select_value(s, (GLuint)((double)s->greatest_z * UINT32_MAX + 0.5));
        for (int i = 0; i < s->depth; i++) {
            select_value(s, s->names[i]);
        }
        s->hits++;
        s->hit = false;
    }
    return gl->render_mode == GL_SELECT;
}

void gl_init_names(gl_context *gl)
{
    write_hit_record(gl);
    gl->selection.depth = 0;
}

void gl_load_name(gl_context *gl, GLuint name)
{
    if (write_hit_record(gl)) {
        GL_CHECK(gl, gl->selection.depth > 0, GL_INVALID_OPERATION);
        gl->selection.names[gl->selection.depth - 1] = name;
    }
}

void gl_push_name(gl_context *gl, GLuint name)
{
    if (write_hit_record(gl)) {
        GL_CHECK(gl, gl->selection.depth < MAX_NAMES, GL_STACK_OVERFLOW);
        gl->selection.names[gl->selection.depth++] = name;
    }
}

void gl_pop_name(gl_context *gl)
{
    if (write_hit_record(gl)) {
        GL_CHECK(gl, gl->selection.depth > 0, GL_STACK_UNDERFLOW);
        gl->selection.depth--;
    }
}

void gl_feedback_buffer(gl_context *gl, GLsizei size, GLenum type, GLfloat *buffer)
{
    GL_CHECK(gl, gl->render_mode != GL_FEEDBACK, GL_INVALID_OPERATION);
    GL_CHECK(gl, size >= 0 && (buffer || !size), GL_INVALID_VALUE);
    GL_CHECK(gl, type >= GL_2D && type <= GL_4D_COLOR_TEXTURE, GL_INVALID_ENUM);
    gl->feedback = (gl_feedback){buffer, size, .type = type, .is_set = true};
}

static void feed_values(gl_feedback *f, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++, f->count++) {
        if (f->count < (size_t)f->size) {
            f->buffer[f->count] = values[i];
        }
    }
}

static void feed_token(gl_feedback *f, GLenum token)
{
    feed_values(f, &(float){(float)token}, 1);
}

static void feed_vertex(gl_feedback *f, const gl_window_vertex *vertex)
{
    feed_values(f, vertex->position, f->type == GL_2D ? 2 : f->type == GL_4D_COLOR_TEXTURE ? 4 : 3);
    feed_values(f, vertex->color, f->type >= GL_3D_COLOR ? 4 : 0);
    feed_values(f, vertex->texcoord[0], f->type >= GL_3D_COLOR_TEXTURE ? 4 : 0);
}

void gl_feed_back_raster_position(gl_context *gl, GLenum token)
{
    feed_token(&gl->feedback, token);
    feed_vertex(&gl->feedback, &gl->state.raster.vertex);
}

void gl_pass_through(gl_context *gl, GLfloat token)
{
    if (gl->render_mode == GL_FEEDBACK) {
        feed_token(&gl->feedback, GL_PASS_THROUGH_TOKEN);
        feed_values(&gl->feedback, &token, 1);
    }
}

typedef struct line_run {
    bool is_independent, has_started;
} line_run;

static void receive(gl_context *gl, void *user, gl_window_vertex *vertices, int count,
                    uint32_t part)
{
    (void)part;
    line_run *run = user;
    if (gl->render_mode == GL_SELECT) {
        for (int i = 0; i < count; i++) {
            gl_select_depth(gl, vertices[i].position[2]);
        }
        return;
    }
    gl_feedback *f = &gl->feedback;
    if (count == 3) {
        feed_token(f, GL_POLYGON_TOKEN);
        feed_token(f, 3);
    } else {
        bool resets = run->is_independent || !run->has_started;
        feed_token(f, count == 1 ? GL_POINT_TOKEN : resets ? GL_LINE_RESET_TOKEN : GL_LINE_TOKEN);
        run->has_started = true;
    }
    for (int i = 0; i < count; i++) {
        feed_vertex(f, &vertices[i]);
    }
}

void gl_select_or_feed_back(gl_context *gl, const gl_primitives *primitives)
{
    line_run run = {primitives->mode == GL_LINES};
    gl_capture capture = {receive, &run};
    if (gl->render_mode == GL_FEEDBACK) {
        capture.needs = (gl_fragment_needs){
            true, .stage_count = gl->feedback.type >= GL_3D_COLOR_TEXTURE, .stages = {{0, 4}}};
    }
    gl_capture_primitives(gl, primitives, &capture);
}

GLint gl_render_mode(gl_context *gl, GLenum mode)
{
    gl_selection *s = &gl->selection;
    gl_feedback *f = &gl->feedback;
    GL_CHECK(gl, mode >= GL_RENDER && mode <= GL_SELECT, GL_INVALID_ENUM, 0);
    GL_CHECK(gl, (mode != GL_SELECT || s->is_set) && (mode != GL_FEEDBACK || f->is_set),
             GL_INVALID_OPERATION, 0);
    GLint result = 0;
    if (write_hit_record(gl)) {
        result = s->count > (size_t)s->size ? -1 : s->hits;
    } else if (gl->render_mode == GL_FEEDBACK) {
        result = f->count > (size_t)f->size ? -1 : (GLint)f->count;
    }
    s->count = f->count = 0;
    s->hits = s->depth = 0;
    gl->render_mode = mode;
    return result;
}
