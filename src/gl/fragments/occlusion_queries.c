/* Occlusion queries (sections 4.1.7 and 6.1.12). The device counts into them as a pass ends. */
#include "gl/context.h"

void gl_finalize_query(gl_group *group, gl_object *object)
{
    gl_end_pass_using(group, ((gl_query *)object)->used_in);
}

void gl_gen_queries(gl_context *gl, GLsizei n, GLuint *ids)
{
    gl_generate(gl, &gl->queries, n, ids);
}

static void end_if_active(gl_context *gl, void *query)
{
    if (gl->query == query) {
        gl_end_query(gl, GL_SAMPLES_PASSED);
    }
}

void gl_delete_queries(gl_context *gl, GLsizei n, const GLuint *ids)
{
    gl_delete(gl, &gl->queries, n, ids, end_if_active);
}

GLboolean gl_is_query(gl_context *gl, GLuint id)
{
    return gl_exists(&gl->queries, id);
}

void gl_begin_query(gl_context *gl, GLenum target, GLuint id)
{
    GL_CHECK(gl, target == GL_SAMPLES_PASSED, GL_INVALID_ENUM);
    GL_CHECK(gl, id && !gl->query, GL_INVALID_OPERATION);
    gl->query = gl_find_or_add(gl, &gl->queries, id);
    if (gl->query) {
        gl_end_pass_using(gl->group, gl->query->used_in);
        gl->query->object.exists = true;
        gl->query->samples = 0;
    }
}

void gl_end_query(gl_context *gl, GLenum target)
{
    GL_CHECK(gl, target == GL_SAMPLES_PASSED, GL_INVALID_ENUM);
    GL_CHECK(gl, gl->query, GL_INVALID_OPERATION);
    gl->query = NULL;
}

void gl_get_query(gl_context *gl, GLenum target, GLenum pname, gl_output out)
{
    GL_CHECK(gl,
             target == GL_SAMPLES_PASSED &&
                 IS_ONE_OF(pname, GL_CURRENT_QUERY, GL_QUERY_COUNTER_BITS),
             GL_INVALID_ENUM);
    gl_put(out, pname == GL_QUERY_COUNTER_BITS ? 32 : gl->query ? gl->query->object.name : 0);
}

void gl_get_query_object(gl_context *gl, GLuint id, GLenum pname, gl_output out)
{
    const gl_query *query = gl_find(&gl->queries, id);
    GL_CHECK(gl, query && query->object.exists && query != gl->query, GL_INVALID_OPERATION);
    GL_CHECK(gl, pname == GL_QUERY_RESULT || pname == GL_QUERY_RESULT_AVAILABLE, GL_INVALID_ENUM);
    gl_end_pass_using(gl->group, query->used_in);
    gl_put(out, pname == GL_QUERY_RESULT ? (double)query->samples : 1);
}
