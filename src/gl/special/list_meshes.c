/* Turns a display list's runs of polygons into prepared meshes, with equal vertices shared.
 *
 * A vertex takes the attributes that the run has set so far, and the others are current when the
 * list is called. So a mesh ends where one more attribute gets set, and a polygon within which that
 * happens stays as commands. */
#include "gl/vertices/immediate.h"

typedef struct polygon_run {
    GLenum mode;
    uint32_t first, count; /* in the mesh's `order` */
} polygon_run;

struct gl_mesh {
    gl_mesh *next;
    uint32_t attributes, projective;
    size_t vertex_count;
    gl_source sources[ARRAY_COUNT];
    float *arrays;
    rst_vec4 last_values[ARRAY_COUNT]; /* they become current */

    gl_bytes triangles; /* indices, with each polygon's provoking vertex last */
    rst_prepared *prepared;
    gl_bytes runs, order; /* the polygons as they were given, for outlines and feedback */
    uint64_t used_in;
};

typedef struct builder {
    gl_context *gl;
    gl_list *list;
    bool failed;
    uint32_t known; /* the attributes that have been set since the last command of another kind */
    rst_vec4 values[ARRAY_COUNT];

    gl_mesh *mesh;     /* the one that grows, if any */
    gl_bytes vertices; /* its attributes, one vertex after another */
    uint32_t *slots;   /* a hash table of vertex numbers plus 1 */
    size_t slot_count;
} builder;

static void *append(builder *b, gl_bytes *to, const void *data, size_t bytes)
{
    void *room = gl_append(b->gl, to, bytes);
    b->failed |= !room;
    return room ? memcpy(room, data, bytes) : NULL;
}

static size_t vertex_bytes(const gl_mesh *mesh)
{
    return (size_t)__builtin_popcount(mesh->attributes) * sizeof(rst_vec4);
}

static uint32_t *slot_of(const builder *b, const char *vertex)
{
    size_t bytes = vertex_bytes(b->mesh);
    uint64_t hash = 0;
    for (size_t i = 0; i < bytes; i += sizeof hash) {
        uint64_t word;
        memcpy(&word, vertex + i, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15u;
    }
    for (size_t i = (size_t)(hash >> 32);; i++) {
        uint32_t *slot = &b->slots[i & (b->slot_count - 1)];
        if (!*slot || memcmp(b->vertices.data + (*slot - 1) * bytes, vertex, bytes) == 0) {
            return slot;
        }
    }
}

static bool grow_table(builder *b)
{
    free(b->slots);
    b->slot_count = RST_MAX(4 * b->slot_count, 256);
    b->slots = gl_allocate(b->gl, b->slot_count, sizeof *b->slots);
    b->failed |= !b->slots;
    for (uint32_t i = 0; b->slots && i < b->mesh->vertex_count; i++) {
        *slot_of(b, b->vertices.data + i * vertex_bytes(b->mesh)) = i + 1;
    }
    return b->slots;
}

static void add_vertex(builder *b)
{
    gl_mesh *mesh = b->mesh;
    if (b->failed || (2 * mesh->vertex_count >= b->slot_count && !grow_table(b))) {
        return;
    }
    rst_vec4 vertex[ARRAY_COUNT] = {0};
    size_t count = 0;
    for (uint32_t rest = mesh->attributes; rest; rest &= rest - 1) {
        vertex[count++] = b->values[__builtin_ctz(rest)];
    }
    uint32_t *slot = slot_of(b, (const char *)vertex);
    if (!*slot && append(b, &b->vertices, vertex, count * sizeof *vertex)) {
        *slot = (uint32_t)++mesh->vertex_count;
    }
    append(b, &mesh->order, &(uint32_t){*slot - 1}, sizeof(uint32_t));
}

static void triangulate(builder *b, polygon_run run)
{
    const uint32_t *order = (const uint32_t *)b->mesh->order.data + run.first;
    for (uint32_t i = 0; i < gl_triangle_count(run.mode, run.count); i++) {
        uint32_t corners[3];
        gl_triangle_corners(run.mode, i, corners);
        const uint32_t v[3] = {order[corners[0]], order[corners[1]], order[corners[2]]};
        if (v[0] != v[1] && v[1] != v[2] && v[0] != v[2]) {
            append(b, &b->mesh->triangles, v, sizeof v);
        }
    }
}

static void replay_mesh(gl_context *gl, const void *record)
{
    gl_mesh *mesh = *(gl_mesh *const *)record;
    if (!gl_start_command(gl) || !gl_can_draw(gl)) {
        return;
    }
    gl_primitives draw = {GL_TRIANGLES,     mesh->vertex_count,
                          mesh->attributes, mesh->projective,
                          mesh->sources,    mesh->triangles.data,
                          sizeof(uint32_t), mesh->triangles.size / sizeof(uint32_t),
                          &mesh->used_in};
    if (gl_can_triangulate(gl)) {
        draw.prepared = mesh->prepared;
        if (draw.index_count) {
            gl_draw(gl, &draw);
        }
    } else {
        const polygon_run *runs = (const polygon_run *)mesh->runs.data;
        for (size_t i = 0; i < mesh->runs.size / sizeof *runs; i++) {
            draw.mode = runs[i].mode;
            draw.indices = (const uint32_t *)mesh->order.data + runs[i].first;
            draw.index_count = runs[i].count;
            gl_draw(gl, &draw);
        }
    }
    for (uint32_t rest = mesh->attributes & ~1u; rest; rest &= rest - 1) {
        gl_set_attribute(gl, __builtin_ctz(rest), mesh->last_values[__builtin_ctz(rest)]);
    }
}

/* Gives an attribute an array of its own, without the components that are the default's throughout.
 * Returns the floats that it takes. */
static size_t extract_array(builder *b, int attribute, size_t column, float *to)
{
    gl_mesh *mesh = b->mesh;
    const rst_vec4 *from = (const rst_vec4 *)b->vertices.data + column;
    size_t step = vertex_bytes(mesh) / sizeof *from;
    size_t components = attribute == ATTRIBUTE_POSITION ? 3 : 2;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        components = RST_MAX(components, from[i * step].w != 1   ? 4u
                                         : from[i * step].z != 0 ? 3u
                                                                 : 2u);
    }
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        memcpy(to + i * components, &from[i * step], components * sizeof *to);
    }
    mesh->sources[attribute] =
        (gl_source){RST_FLOAT,          (int)components, to, components * sizeof *to,
                    mesh->vertex_count, &mesh->used_in};
    unsigned unit = (unsigned)(attribute - ATTRIBUTE_TEXCOORD);
    mesh->projective |= unit < MAX_UNITS && components == 4 ? 1u << unit : 0;
    return mesh->vertex_count * components;
}

static void finish_mesh(builder *b)
{
    gl_mesh *mesh = b->mesh;
    if (!mesh) {
        return;
    }
    mesh->arrays = b->failed ? NULL : gl_allocate(b->gl, b->vertices.size, 1);
    gl_mesh **record =
        mesh->arrays ? gl_add_record(b->gl, &b->list->commands, replay_mesh, sizeof(gl_mesh *))
                     : NULL;
    if (record) {
        *record = mesh;
        float *next = mesh->arrays;
        size_t column = 0;
        for (uint32_t rest = mesh->attributes; rest; rest &= rest - 1) {
            next += extract_array(b, __builtin_ctz(rest), column++, next);
        }
        rst_prepare_desc desc = {{mesh->arrays, mesh->vertex_count, 3 * sizeof(float)},
                                 .indices32 = (const uint32_t *)mesh->triangles.data,
                                 .index_count = mesh->triangles.size / sizeof(uint32_t)};
        if (mesh->sources[ATTRIBUTE_POSITION].components == 3) {
            rst_prepared_create(b->gl->group->ctx, &desc,
                                &mesh->prepared); /* it draws without, too */
        }
    }
    free(b->slots);
    b->slots = NULL;
    b->slot_count = b->vertices.size = 0;
    b->mesh = NULL;
}

static const gl_list_command *after(const gl_list_command *command)
{
    return (const gl_list_command *)((const char *)command + command->size);
}

static bool sets_attribute(const gl_list_command *command)
{
    return command->replay == gl_attribute_replay && command->attribute < ARRAY_COUNT;
}

static void note_attribute(builder *b, const gl_list_command *command)
{
    b->values[command->attribute] = gl_vec4((const float *)(command + 1));
    b->known |= 1u << command->attribute;
}

/* The attributes of the polygons that start with a glBegin; 0 unless they can join a mesh. */
static uint32_t polygon_attributes(const builder *b, const gl_list_command *begin, const char *end)
{
    GLenum mode = *(const GLenum *)(begin + 1);
    uint32_t known = b->known | 1, at_first_vertex = 0;
    size_t count = 0;
    const gl_list_command *command = after(begin);
    for (; (const char *)command < end && sets_attribute(command); command = after(command)) {
        known |= 1u << command->attribute;
        if (command->attribute == ATTRIBUTE_POSITION && count++ == 0) {
            at_first_vertex = known;
        }
    }
    bool is_whole = (const char *)command < end && command->replay == gl_end_replay;
    return is_whole && mode >= GL_TRIANGLES && mode <= GL_POLYGON && known == at_first_vertex &&
                   gl_whole_vertices(mode, count)
               ? known
               : 0;
}

/* Returns its glEnd. */
static const gl_list_command *add_polygons(builder *b, const gl_list_command *begin)
{
    gl_mesh *mesh = b->mesh;
    polygon_run run = {*(const GLenum *)(begin + 1),
                       (uint32_t)(mesh->order.size / sizeof(uint32_t))};
    const gl_list_command *command = after(begin);
    for (; sets_attribute(command); command = after(command)) {
        note_attribute(b, command);
        if (command->attribute == ATTRIBUTE_POSITION) {
            add_vertex(b);
            run.count++;
        }
    }
    run.count = (uint32_t)gl_whole_vertices(run.mode, run.count);
    if (append(b, &mesh->runs, &run, sizeof run) && !b->failed) {
        triangulate(b, run);
    }
    memcpy(mesh->last_values, b->values, sizeof b->values);
    return command;
}

static void start_mesh(builder *b, uint32_t attributes)
{
    finish_mesh(b);
    b->mesh = gl_allocate(b->gl, 1, sizeof *b->mesh);
    if (b->mesh) {
        *b->mesh = (gl_mesh){b->list->meshes, attributes};
        b->list->meshes = b->mesh;
    }
}

void gl_compile_meshes(gl_context *gl, const gl_bytes *commands, gl_list *list)
{
    if (!commands->data) {
        return;
    }
    builder b = {gl, list};
    const char *end = commands->data + commands->size;
    for (const gl_list_command *command = (const gl_list_command *)commands->data;
         (const char *)command < end && !b.failed; command = after(command)) {
        uint32_t attributes =
            command->replay == gl_begin_replay ? polygon_attributes(&b, command, end) : 0;
        if (attributes && (!b.mesh || b.mesh->attributes != attributes)) {
            start_mesh(&b, attributes);
        }
        if (attributes && b.mesh) {
            command = add_polygons(&b, command);
            continue;
        }
        bool is_value = sets_attribute(command) && command->attribute != ATTRIBUTE_POSITION;
        if (is_value) {
            note_attribute(&b, command);
        } else {
            b.known = 0;
        }
        if (is_value && b.mesh && b.mesh->attributes >> command->attribute & 1) {
            b.mesh->last_values[command->attribute] = b.values[command->attribute];
        } else {
            finish_mesh(&b);
            append(&b, &list->commands, command, command->size);
        }
    }
    finish_mesh(&b);
    free(b.vertices.data);
}

void gl_free_meshes(gl_group *group, gl_mesh *meshes)
{
    while (meshes) {
        gl_mesh *mesh = meshes;
        meshes = mesh->next;
        gl_end_pass_using(group, mesh->used_in);
        rst_prepared_destroy(mesh->prepared);
        free(mesh->arrays);
        free(mesh->triangles.data);
        free(mesh->runs.data);
        free(mesh->order.data);
        free(mesh);
    }
}
