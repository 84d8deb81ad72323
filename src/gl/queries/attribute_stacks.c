/* Saving and restoring state (section 6.1.14). */
#include "gl/textures/texture.h"
#include "gl/vertices/buffers.h"
#include "gl/vertices/immediate.h"

struct gl_saved_state {
    GLbitfield mask;
    gl_state state; /* its bound textures are counted references */
    gl_texture_parameters parameters[MAX_UNITS][TARGET_COUNT];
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

void gl_copy_state(gl_state *to, const gl_state *from, GLbitfield mask)
{
    for (size_t i = 0; i < RST_COUNT(groups); i++) {
        if (mask & groups[i].bit) {
            memmove((char *)to + groups[i].offset, (const char *)from + groups[i].offset,
                    groups[i].size);
        }
    }
    if (mask & GL_ENABLE_BIT && to != from) {
        gl_copy_capabilities(to, from);
    }
}

void gl_push_attrib(gl_context *gl, GLbitfield mask)
{
    GL_CHECK(gl, gl->saved_count < MAX_ATTRIB_DEPTH, GL_STACK_OVERFLOW);
    gl_saved_state *saved = malloc(sizeof *saved);
    GL_CHECK(gl, saved, GL_OUT_OF_MEMORY);
    gl_update_tracked_materials(gl);
    saved->mask = mask;
    saved->state = gl->state;
    for (int unit = 0; unit < MAX_UNITS; unit++) {
        for (int target = 0; target < TARGET_COUNT; target++) {
            const gl_texture *texture = gl_retain(gl->state.texture.units[unit].bound[target]);
            saved->parameters[unit][target] = texture->parameters;
        }
    }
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
    gl_copy_state(&gl->state, &saved->state, saved->mask);
    if (saved->mask & GL_TEXTURE_BIT) {
        restore_textures(gl, saved);
    }
    drop_top(gl);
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
