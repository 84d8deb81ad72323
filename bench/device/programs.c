#include "device/programs.h"

rst_array_draw ours_part(const scene *s, size_t part, rst_vertex_array arrays[PART_ARRAYS])
{
    const scene_draw *draw = &s->draws[part];
    const scene_vertex *first = &s->vertices[draw->first_vertex];
    const size_t stride = sizeof *first;
    arrays[0] = (rst_vertex_array){RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, &first->position, stride};
    arrays[1] = (rst_vertex_array){RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &first->color, stride};
    arrays[2] = (rst_vertex_array){RST_ATTRIBUTE_UV0, RST_FLOAT, 2, &first->uv, stride};
    return (rst_array_draw){.vertex_count = draw->vertex_count,
                            .arrays = arrays,
                            .array_count = 3,
                            .indices = &s->indices[draw->first_index],
                            .index_size = sizeof *s->indices,
                            .index_count = draw->index_count};
}

void ours_draw(const ours *renderer, const rst_state *state, const rst_array_draw *draw)
{
    bench_check(renderer->ctx, rst_view_set_state(renderer->view, state));
    bench_check(renderer->ctx, rst_view_draw_arrays(renderer->view, draw));
}

void ours_draw_parts(const ours *renderer, rst_state state, size_t first, size_t end)
{
    for (size_t part = first; part < end; part++) {
        const int texture = renderer->scene->draws[part].texture;
        state.stages[0].texture = texture == NO_TEXTURE ? NULL : renderer->textures[texture];
        rst_vertex_array arrays[PART_ARRAYS];
        const rst_array_draw draw = ours_part(renderer->scene, part, arrays);
        ours_draw(renderer, &state, &draw);
    }
}

void peer_draw_parts(const scene *s, const GLuint *textures, size_t first, size_t end)
{
    for (const scene_draw *draw = s->draws + first; draw < s->draws + end; draw++) {
        if (textures) {
            glBindTexture(GL_TEXTURE_2D, draw->texture == NO_TEXTURE ? 0 : textures[draw->texture]);
        }
        llvmpipe_draw(s, draw);
    }
}

GLuint peer_use_program(const char *vertex_source, const char *fragment_source)
{
    const GLuint program = llvmpipe_program(vertex_source, fragment_source);
    glBindAttribLocation(program, PEER_FIRST, "first");
    glBindAttribLocation(program, PEER_SECOND, "second");
    glLinkProgram(program);
    glUseProgram(program);
    return program;
}

void peer_attribute(GLuint location, const rst_vertex_array *array, size_t bytes)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)bytes, array->data, GL_STATIC_DRAW);
    glEnableVertexAttribArray(location);
    glVertexAttribPointer(location, array->components,
                          array->type == RST_FLOAT ? GL_FLOAT : GL_UNSIGNED_BYTE, GL_FALSE, 0,
                          NULL);
    glVertexAttribDivisor(location, array->divisor);
}
