/* Saving and restoring state (section 6.1.14). */
#include "gl/textures/texture.h"
#include "gl/vertices/buffers.h"
#include "gl/vertices/immediate.h"

struct gl_saved_state {
    GLbitfield mask;
    gl_state state; /* its bound textures are counted references */
    gl_texture_parameters parameters[MAX_UNITS][TARGET_COUNT];
    bool has_draw_framebuffer, has_read_framebuffer;
    GLenum draw_buffer, read_buffer; /* of those */
};

struct gl_saved_client_state {
    GLbitfield mask;
    gl_client_state state; /* and so are its buffers */
};

#define GROUP(bit, field)                                                 \
    {                                                                     \
        bit, offsetof(gl_state, field), sizeof(((gl_state *)NULL)->field) \
    }

static const struct {
    GLbitfield bit;
    size_t offset, size;
} groups[] = {
    {GL_CURRENT_BIT, offsetof(gl_state, attributes), ARRAY_COUNT * sizeof(rst_vec4)},
    {GL_LIGHTING_BIT, offsetof(gl_state, attributes[ATTRIBUTE_MATERIAL]),
     2 * MATERIAL_TERMS * sizeof(rst_vec4)},
    GROUP(GL_CURRENT_BIT, raster),
    GROUP(GL_LIGHTING_BIT, lighting),
    GROUP(GL_TRANSFORM_BIT, transform),
    GROUP(GL_VIEWPORT_BIT, viewport),
    GROUP(GL_FOG_BIT, fog),
    GROUP(GL_POINT_BIT, point),
    GROUP(GL_LINE_BIT, line),
    GROUP(GL_POLYGON_BIT, polygon),
    GROUP(GL_POLYGON_STIPPLE_BIT, polygon_stipple),
    GROUP(GL_MULTISAMPLE_BIT, multisample),
    GROUP(GL_SCISSOR_BIT, scissor),
    GROUP(GL_STENCIL_BUFFER_BIT, stencil),
    GROUP(GL_DEPTH_BUFFER_BIT, depth),
    GROUP(GL_COLOR_BUFFER_BIT, color),
    GROUP(GL_PIXEL_MODE_BIT, pixel),
    GROUP(GL_EVAL_BIT, eval),
    GROUP(GL_HINT_BIT, hint),
    GROUP(GL_ACCUM_BUFFER_BIT, accum_clear),
    GROUP(GL_LIST_BIT, list_base),
};

/* All but GL_TEXTURE_BIT. */
static void copy_groups(gl_state *to, const gl_state *from, GLbitfield mask)
{
    for (size_t i = 0; i < RST_COUNT(groups); i++) {
        if (mask & groups[i].bit) {
            memcpy((char *)to + groups[i].offset, (const char *)from + groups[i].offset,
                   groups[i].size);
        }
    }
    if (mask & GL_ENABLE_BIT) {
        gl_copy_capabilities(to, from);
    }
}

static void save(gl_context *gl, GLbitfield mask, gl_saved_state *saved)
{
    const gl_framebuffer *draw = gl->draw_framebuffer, *read = gl->read_framebuffer;
    gl_update_tracked_materials(gl);
    saved->mask = mask;
    saved->state = gl->state;
    saved->has_draw_framebuffer = draw;
    saved->has_read_framebuffer = read;
    saved->draw_buffer = draw ? draw->draw_buffer : GL_NONE;
    saved->read_buffer = read ? read->read_buffer : GL_NONE;
    for (int unit = 0; unit < MAX_UNITS; unit++) {
        for (int target = 0; target < TARGET_COUNT; target++) {
            const gl_texture *texture = gl_retain(gl->state.texture.units[unit].bound[target]);
            saved->parameters[unit][target] = texture->parameters;
        }
    }
}

void gl_push_attrib(gl_context *gl, GLbitfield mask)
{
    GL_CHECK(gl, gl->saved_count < MAX_ATTRIB_DEPTH, GL_STACK_OVERFLOW);
    gl_saved_state *saved = malloc(sizeof *saved);
    GL_CHECK(gl, saved, GL_OUT_OF_MEMORY);
    save(gl, mask, saved);
    gl->saved[gl->saved_count++] = saved;
}

/* A texture that has been deleted since leaves the default one bound. */
static void restore_textures(gl_context *gl, const gl_saved_state *saved)
{
    gl_texture_state before = gl->state.texture;
    gl->state.texture = saved->state.texture;
    for (int unit = 0; unit < MAX_UNITS; unit++) {
        for (int target = 0; target < TARGET_COUNT; target++) {
            gl_texture **bound = &gl->state.texture.units[unit].bound[target];
            (*bound)->parameters = saved->parameters[unit][target];
            (*bound)->layout_changed = true;
            *bound = gl_retain((*bound)->object.deleted ? gl->default_textures[target] : *bound);
        }
    }
    gl_release_bound_textures(gl->group, &before);
}

static void drop_top(gl_context *gl)
{
    gl_saved_state *saved = gl->saved[--gl->saved_count];
    gl_release_bound_textures(gl->group, &saved->state.texture);
    free(saved);
}

void gl_pop_attrib(gl_context *gl)
{
    GL_CHECK(gl, gl->saved_count > 0, GL_STACK_UNDERFLOW);
    const gl_saved_state *saved = gl->saved[gl->saved_count - 1];
    gl_update_tracked_materials(gl);
    copy_groups(&gl->state, &saved->state, saved->mask);
    if (saved->mask & GL_COLOR_BUFFER_BIT && saved->has_draw_framebuffer && gl->draw_framebuffer) {
        gl->draw_framebuffer->draw_buffer = saved->draw_buffer;
    }
    if (saved->mask & GL_PIXEL_MODE_BIT && saved->has_read_framebuffer && gl->read_framebuffer) {
        gl->read_framebuffer->read_buffer = saved->read_buffer;
    }
    if (saved->mask & GL_TEXTURE_BIT) {
        restore_textures(gl, saved);
    }
    drop_top(gl);
}

/* The other context may share nothing, so textures are bound by their names. */
static void copy_textures(gl_context *gl, const gl_saved_state *saved,
                          GLuint names[MAX_UNITS][TARGET_COUNT])
{
    static const GLenum targets[TARGET_COUNT] = {GL_TEXTURE_1D, GL_TEXTURE_2D, GL_TEXTURE_3D,
                                                 GL_TEXTURE_CUBE_MAP};
    for (int i = 0; i < MAX_UNITS; i++) {
        gl_texture_unit *unit = &gl->state.texture.units[i], copy = saved->state.texture.units[i];
        memcpy(copy.bound, unit->bound, sizeof copy.bound);
        *unit = copy;
        gl->state.texture.active = i;
        for (int target = 0; target < TARGET_COUNT; target++) {
            gl_bind_texture(gl, targets[target], names[i][target]);
            unit->bound[target]->parameters = saved->parameters[i][target];
            unit->bound[target]->layout_changed = true;
        }
    }
    gl->state.texture.active = saved->state.texture.active;
}

void gl_copy_context(gl_context *to, gl_context *from, GLbitfield mask)
{
    gl_saved_state saved;
    GLuint names[MAX_UNITS][TARGET_COUNT];
    gl_lock(from->group);
    save(from, mask, &saved);
    for (int i = 0; i < MAX_UNITS * TARGET_COUNT; i++) {
        const gl_object *bound =
            &saved.state.texture.units[i / TARGET_COUNT].bound[i % TARGET_COUNT]->object;
        names[i / TARGET_COUNT][i % TARGET_COUNT] = bound->deleted ? 0 : bound->name;
    }
    gl_release_bound_textures(from->group, &saved.state.texture);
    gl_unlock(from->group);

    gl_lock(to->group);
    gl_invalidate(to->group);
    copy_groups(&to->state, &saved.state, mask);
    if (mask & GL_TEXTURE_BIT) {
        copy_textures(to, &saved, names);
    }
    gl_unlock(to->group);
}

void gl_push_client_attrib(gl_context *gl, GLbitfield mask)
{
    GL_CHECK(gl, gl->saved_client_count < MAX_ATTRIB_DEPTH, GL_STACK_OVERFLOW);
    gl_saved_client_state *saved = malloc(sizeof *saved);
    GL_CHECK(gl, saved, GL_OUT_OF_MEMORY);
    *saved = (gl_saved_client_state){mask, gl->client};
    gl_retain_bound_buffers(&gl->client.vertex);
    gl->saved_client[gl->saved_client_count++] = saved;
}

void gl_pop_client_attrib(gl_context *gl)
{
    GL_CHECK(gl, gl->saved_client_count > 0, GL_STACK_UNDERFLOW);
    gl_saved_client_state *saved = gl->saved_client[--gl->saved_client_count];
    if (saved->mask & GL_CLIENT_PIXEL_STORE_BIT) {
        gl->client.pack = saved->state.pack;
        gl->client.unpack = saved->state.unpack;
    }
    gl_vertex_arrays unused = saved->state.vertex;
    if (saved->mask & GL_CLIENT_VERTEX_ARRAY_BIT) {
        unused = gl->client.vertex;
        gl->client.vertex = saved->state.vertex;
    }
    gl_release_bound_buffers(gl->group, &unused);
    free(saved);
}

void gl_free_attribute_stacks(gl_context *gl)
{
    while (gl->saved_count) {
        drop_top(gl);
    }
    while (gl->saved_client_count) {
        gl_pop_client_attrib(gl);
    }
}
