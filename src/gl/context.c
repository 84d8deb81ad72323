/* Contexts, share groups and errors (sections 2.1 and 2.5). */
#include "gl/platform/platform.h"
#include "gl/textures/texture.h"
#include "gl/vertices/buffers.h"

#include <stdarg.h>
#include <stdio.h>

_Thread_local gl_context *gl_current __attribute__((tls_model("initial-exec")));

void gl_explain(const char *format, ...)
{
    if (!getenv("RASTRUM_GL_EXPLAIN")) {
        return;
    }
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "rastrum gl: %s\n", message);
}

intptr_t gl_refuse_command(const char *name)
{
    gl_context *gl = gl_current;
    if (gl) {
        gl_error(gl, GL_INVALID_OPERATION);
        if (!gl->has_refused) {
            gl->has_refused = true;
            gl_explain("the program calls %s, but Rastrum has OpenGL 1.5, without shaders", name);
        }
    }
    return 0;
}

bool gl_offers_version(int major, int minor)
{
    bool offered = major < 1 || (major == 1 && minor <= 5);
    if (!offered) {
        gl_explain("the program asks for OpenGL %d.%d, but Rastrum has 1.5, without shaders", major,
                   minor);
    }
    return offered;
}

bool gl_succeeds(gl_context *gl, rst_result result)
{
    if (result == RST_ERR_MEMORY || result == RST_ERR_LIMIT) {
        gl_error(gl, GL_OUT_OF_MEMORY);
    } else if (result != RST_OK) {
        if (gl->error == GL_NO_ERROR) {
            gl_explain("the device refuses a command: %s", rst_error_message(gl->group->ctx));
        }
        gl_error(gl, GL_INVALID_OPERATION);
    }
    return result == RST_OK;
}

GLenum gl_get_error(gl_context *gl)
{
    GLenum error = gl->error;
    if (error == GL_NO_ERROR && gl->group->pass.failed) {
        gl->group->pass.failed = false;
        return GL_OUT_OF_MEMORY;
    }
    gl->error = GL_NO_ERROR;
    return error;
}

static gl_group *create_group(void)
{
    const char *threads = getenv("RASTRUM_GL_THREADS");
    rst_context_desc desc = {
        .threads = threads ? gl_round(gl_clamp(strtod(threads, NULL), 0, RST_MAX_THREADS)) : 0};
    rst_context *ctx = NULL;
    rst_result result = rst_context_create(&desc, &ctx);
    gl_group *group = result == RST_OK ? malloc(sizeof *group) : NULL;
    if (!group) {
        gl_explain(result == RST_ERR_UNSUPPORTED ? "RASTRUM_ISA names no available instruction set"
                                                 : "out of memory");
        rst_context_destroy(ctx);
        return NULL;
    }
    *group = (gl_group){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .ctx = ctx,
        .textures = {sizeof(gl_texture), gl_finalize_texture},
        .buffers = {sizeof(gl_buffer), gl_finalize_buffer},
        .lists = {sizeof(gl_list), gl_finalize_list},
        .renderbuffers = {sizeof(gl_renderbuffer), gl_finalize_renderbuffer},
        .framebuffers = {sizeof(gl_framebuffer), gl_finalize_framebuffer},
        .pass.number = 1,
    };
    return group;
}

void gl_unlock_and_leave(gl_group *group)
{
    bool last = --group->references == 0;
    gl_unlock(group);
    if (!last) {
        return;
    }
    gl_end_pass(group);
    gl_remove_all(group, &group->lists);
    gl_remove_all(group, &group->textures);
    gl_remove_all(group, &group->renderbuffers);
    gl_remove_all(group, &group->framebuffers);
    gl_remove_all(group, &group->buffers);
    free(group->pass.retired.data);
    rst_context_destroy(group->ctx);
    pthread_mutex_destroy(&group->lock);
    free(group);
}

gl_context *gl_create_context(gl_context *share)
{
    gl_context *gl = calloc(1, sizeof *gl);
    gl_group *group = !gl ? NULL : share ? share->group : create_group();
    if (!group) {
        free(gl);
        return NULL;
    }
    gl->group = group;
    gl->queries = (gl_objects){sizeof(gl_query), gl_finalize_query};
    gl->render_mode = GL_RENDER;
    gl->feedback.type = GL_2D;
    gl_reset_state(&gl->state, &gl->client);
    gl->modelview.matrices[0] = gl->projection.matrices[0] = (rst_mat4)RST_MAT4_IDENTITY;
    for (int i = 0; i < MAX_UNITS; i++) {
        gl->texture_matrices[i].matrices[0] = (rst_mat4)RST_MAT4_IDENTITY;
    }
    for (int i = 0; i < PIXEL_MAP_COUNT; i++) {
        gl->pixel_maps[i].size = 1;
    }

    gl_lock(group);
    group->references++;
    gl_unlock(group);
    gl_create_default_textures(gl);
    gl_create_evaluators(gl);
    if (gl->error != GL_NO_ERROR) {
        gl_destroy_context(gl);
        return NULL;
    }
    return gl;
}

void gl_destroy_context(gl_context *gl)
{
    gl_group *group = gl->group;
    gl_lock(group);
    gl_end_pass(group);
    gl_free_attribute_stacks(gl);
    gl_release_bound_textures(group, &gl->state.texture);
    for (int i = 0; i < TARGET_COUNT; i++) {
        gl_release(group, gl->default_textures[i]);
        gl_release(group, gl->proxy_textures[i]);
    }
    gl_release_bound_buffers(group, &gl->client.vertex);
    gl_release(group, gl->draw_framebuffer);
    gl_release(group, gl->read_framebuffer);
    gl_release(group, gl->renderbuffer);
    gl_remove_all(group, &gl->queries);
    rst_view_destroy(gl->capture_view);
    rst_device_destroy(gl->capture_device);
    rst_free(group->ctx, gl->raster_vertices);
    gl_unlock_and_leave(group);

    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        free(gl->immediate.arrays[i]);
    }
    for (int i = 0; i < MAP_COUNT; i++) {
        free(gl->maps[0][i].points);
        free(gl->maps[1][i].points);
    }
    free(gl->compiler.commands.data);
    free(gl->immediate.indices.data);
    free(gl->immediate.strip_ends.data);
    free(gl->scratch_indices.data);
    free(gl->scratch_vertices.data);
    free(gl);
}

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, ((const gl_named_proc *)entry)->name);
}

gl_proc gl_find_proc(const char *name, const gl_named_proc *own, size_t own_count)
{
    if (!name) {
        return NULL;
    }
    for (size_t i = 0; i < own_count; i++) {
        if (strcmp(name, own[i].name) == 0) {
            return own[i].proc;
        }
    }
    const gl_named_proc *found =
        bsearch(name, gl_entry_points, gl_entry_point_count, sizeof *found, compare_name);
    return found ? found->proc : NULL;
}
