/* Makes a mesh of each of an OBJ file's objects, with a part for each material. */
#include "formats/obj/obj.h"

#include "formats/read/format.h"
#include "formats/read/parts.h"
#include "formats/read/textures.h"

#include <stdlib.h>

RST_DECLARE_READER(obj);

enum {
    /* Vertices at one position that are compared. Past that, a twin costs only memory. */
    MAX_WELD_SEARCH = 16
};

typedef struct welded_vertex {
    uint32_t index[OBJ_ARRAYS];
    uint32_t previous; /* at the same position, plus one */
} welded_vertex;

typedef struct builder {
    obj_file obj;
    obj_library library;
    rst_buffer runs;
    bool groups_are_objects, has_opaque_material;
    const char *last_object_name;
    uint32_t *latest; /* for each position its latest vertex plus one; zeros between parts */
} builder;

static const obj_event *events_of(const obj_chunk *chunk, size_t *count)
{
    *count = chunk->events.size / sizeof(obj_event);
    return chunk->events.data;
}

static const char *name_of(const obj_chunk *chunk, const obj_event *event)
{
    return (const char *)chunk->names.data + event->first;
}

static rst_result warn_of_omissions(rst_reader *reader, const obj_chunk *chunk)
{
    if (chunk->has_short_face) {
        RST_TRY(rst_warn(reader, "skipped faces with fewer than three vertices"));
    }
    if (chunk->lacks_attribute) {
        RST_TRY(rst_warn(reader, "faces use normals or texture coordinates that do not exist"));
    }
    return chunk->lines[OBJ_SURF] ? rst_warn(reader, "skipped free-form surfaces") : RST_OK;
}

static rst_result read_libraries(builder *b)
{
    bool uses_materials = false;
    for (size_t c = 0; c < b->obj.chunk_count; c++) {
        const obj_chunk *chunk = &b->obj.chunks[c];
        size_t count = 0;
        const obj_event *events = events_of(chunk, &count);
        for (size_t i = 0; i < count; i++) {
            if (events[i].statement == OBJ_MTLLIB) {
                RST_TRY(rst_obj_read_library(&b->library, name_of(chunk, &events[i])));
            }
        }
        uses_materials |= chunk->lines[OBJ_USEMTL] > 0;
    }
    if (uses_materials && !b->library.definitions.size) {
        RST_TRY(rst_obj_read_library(&b->library, NULL)); /* both files were renamed */
    }
    return rst_obj_close_library(&b->library);
}

static uint32_t smoothing_group(const char *name)
{
    int64_t number = 0;
    if (!rst_parse_integer(name, &number)) {
        return rst_after_prefix(name, "on") != NULL;
    }
    return number > 0 ? (uint32_t)((number - 1) % (OBJ_SMOOTHING_UNSET - 1) + 1) : 0;
}

/* Groups are the objects of a file that does not have several of its own. */
static bool has_groups_as_objects(const obj_file *obj)
{
    size_t objects = 0;
    for (size_t c = 0; c < obj->chunk_count; c++) {
        objects += obj->chunks[c].lines[OBJ_O];
    }
    return objects <= 1;
}

/* The number, from 1, that a key got when it was first met. */
static rst_result number_of(rst_reader *reader, rst_memo_kind kind, const void *key, size_t size,
                            size_t next, size_t *out)
{
    size_t *known = rst_memo_get(reader, kind, key, size, sizeof *known);
    RST_NEED(reader, known);
    *out = *known = *known ? *known : next + 1;
    return RST_OK;
}

/* A file may come back to a group. */
static rst_result enter_object(builder *b, const obj_event *event, obj_run *state)
{
    const char *name = name_of(state->chunk, event);
    if (event->statement == OBJ_O) {
        state->object = state->order + 1;
        state->object_name = b->last_object_name = name;
    } else if (b->groups_are_objects) {
        state->object_name = name;
        return number_of(b->obj.reader, RST_MEMO_OBJECT_NAME, name,
                         rst_obj_before_comment(name, strlen(name), false), state->order,
                         &state->object);
    }
    return RST_OK;
}

static rst_result list_runs(builder *b)
{
    rst_reader *reader = b->obj.reader;
    obj_run state = {.object_name = "", .smoothing = OBJ_SMOOTHING_UNSET};
    const char *new_material = "";
    b->groups_are_objects = has_groups_as_objects(&b->obj);
    for (size_t c = 0; c < b->obj.chunk_count; c++) {
        state.chunk = &b->obj.chunks[c];
        RST_TRY(warn_of_omissions(reader, state.chunk));
        size_t count = 0;
        const obj_event *events = events_of(state.chunk, &count);
        for (size_t i = 0; i < count; i++, state.order++) {
            const obj_statement statement = events[i].statement;
            if (statement == OBJ_O || statement == OBJ_G) {
                RST_TRY(enter_object(b, &events[i], &state));
            } else if (statement == OBJ_S) {
                state.smoothing = smoothing_group(name_of(state.chunk, &events[i]));
            } else if (statement == OBJ_USEMTL) {
                new_material = name_of(state.chunk, &events[i]);
            } else if (statement <= OBJ_P) {
                if (new_material) {
                    RST_TRY(rst_obj_find_material(&b->library, new_material, &state.material));
                    RST_TRY(number_of(reader, RST_MEMO_PART, (const void *)&state.material,
                                      sizeof(void *), state.order, &state.material_order));
                    b->has_opaque_material |=
                        state.material && rst_obj_opacity(state.material) == 1;
                    new_material = NULL;
                }
                state.event = &events[i];
                state.has_normals = events[i].has[OBJ_NORMAL];
                RST_TRY(rst_append(reader, &b->runs, &state, sizeof state));
            }
        }
    }
    return RST_OK;
}

static bool is_flat(const obj_run *run)
{
    return !run->has_normals && !run->smoothing && run->event->statement == OBJ_F;
}

#define COMPARE(a, b)              \
    if ((a) != (b)) {              \
        return (a) < (b) ? -1 : 1; \
    }

static int compare_parts(const obj_run *a, const obj_run *b)
{
    COMPARE(a->object, b->object)
    COMPARE(a->material_order, b->material_order)
    COMPARE(a->event->statement, b->event->statement)
    COMPARE(a->has_normals, b->has_normals)
    COMPARE(is_flat(a), is_flat(b))
    return 0;
}

static int compare_runs(const void *a, const void *b)
{
    int by_part = compare_parts(a, b);
    COMPARE(by_part, 0)
    COMPARE(((const obj_run *)a)->order, ((const obj_run *)b)->order)
    return 0;
}

static void copy_run(void *runs, size_t index, int worker)
{
    (void)worker;
    const obj_run *r = (const obj_run *)runs + index;
    memcpy(r->indices, obj_corners(r, OBJ_POSITION), r->event->count * sizeof *r->indices);
}

/* Whether one index serves for all of each corner's attributes. */
static bool has_single_indices(const obj_run *runs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (runs[i].normals || runs[i].chunk->corners[OBJ_UV].data ||
            runs[i].chunk->corners[OBJ_NORMAL].data ||
            runs[i].event->has[OBJ_UV] != runs[0].event->has[OBJ_UV]) {
            return false;
        }
    }
    return true;
}

/* The model takes over the file's arrays. */
static rst_result share_vertices(obj_file *obj, const bool has[OBJ_ARRAYS], rst_model_part *part)
{
    void *arrays[] = {obj->positions, obj->uvs, obj->normals, obj->colors};
    part->vertex_count = obj->counts[OBJ_POSITION];
    part->positions = obj->positions;
    part->uvs[0] = has[OBJ_UV] ? obj->uvs : NULL;
    part->normals = has[OBJ_NORMAL] ? obj->normals : NULL;
    part->colors = obj->colors;
    obj->positions = obj->normals = NULL;
    obj->uvs = NULL;
    obj->colors = NULL;
    bool adopted = true;
    for (size_t i = 0; i < RST_COUNT(arrays); i++) {
        adopted &= rst_model_adopt(obj->reader->model, arrays[i]);
    }
    RST_NEED(obj->reader, adopted);
    return RST_OK;
}

static size_t weld_run(const obj_run *r, uint32_t *latest, welded_vertex *vertices, size_t count)
{
    const uint32_t *positions = obj_corners(r, OBJ_POSITION);
    const uint32_t *uvs = r->event->has[OBJ_UV] ? obj_corners(r, OBJ_UV) : NULL;
    const uint32_t *normals = r->has_normals ? obj_corners(r, OBJ_NORMAL) : NULL;
    for (size_t i = 0; i < r->event->count; i++) {
        welded_vertex wanted = {{positions[i], uvs ? uvs[i] : UINT32_MAX, normals ? normals[i] : 0},
                                latest[positions[i]]};
        uint32_t found = wanted.previous;
        for (int tries = 1;
             found && (vertices[found - 1].index[OBJ_UV] != wanted.index[OBJ_UV] ||
                       vertices[found - 1].index[OBJ_NORMAL] != wanted.index[OBJ_NORMAL]);
             tries++) {
            found = tries < MAX_WELD_SEARCH ? vertices[found - 1].previous : 0;
        }
        if (!found) {
            vertices[count++] = wanted;
            found = latest[positions[i]] = (uint32_t)count;
        }
        r->indices[i] = found - 1;
    }
    return count;
}

static rst_result fill_vertices(builder *b, const welded_vertex *vertices, bool has_uvs,
                                bool has_normals, rst_model_part *part)
{
    const obj_file *obj = &b->obj;
    rst_model *model = obj->reader->model;
    size_t count = part->vertex_count;
    rst_vec3 *positions = rst_model_alloc(model, count, sizeof *positions);
    rst_vec2 *uvs = has_uvs ? rst_model_alloc(model, count, sizeof *uvs) : NULL;
    rst_vec3 *normals = has_normals ? rst_model_alloc(model, count, sizeof *normals) : NULL;
    rst_vec4 *colors = obj->colors ? rst_model_alloc(model, count, sizeof *colors) : NULL;
    RST_NEED(obj->reader, positions && (uvs || !has_uvs) && (normals || !has_normals) &&
                              (colors || !obj->colors));
    for (size_t i = 0; i < count; i++) {
        const uint32_t *index = vertices[i].index;
        b->latest[index[OBJ_POSITION]] = 0;
        positions[i] = obj->positions[index[OBJ_POSITION]];
        if (uvs) {
            uvs[i] = index[OBJ_UV] == UINT32_MAX ? (rst_vec2){0, 1} : obj->uvs[index[OBJ_UV]];
        }
        if (normals) {
            normals[i] = obj->normals[index[OBJ_NORMAL]];
        }
        if (colors) {
            colors[i] = obj->colors[index[OBJ_POSITION]];
        }
    }
    part->positions = positions;
    part->uvs[0] = uvs;
    part->normals = normals;
    part->colors = colors;
    return RST_OK;
}

/* Makes a vertex of each distinct combination of position, UV and normal. */
static rst_result weld_vertices(builder *b, const obj_run *runs, size_t count, rst_model_part *part)
{
    rst_reader *reader = b->obj.reader;
    if (!b->latest) {
        b->latest = rst_alloc_zeroed(reader->ctx, b->obj.counts[OBJ_POSITION], sizeof *b->latest);
        RST_NEED(reader, b->latest);
    }
    welded_vertex *vertices = rst_alloc(reader->ctx, part->index_count, sizeof *vertices);
    RST_NEED(reader, vertices);
    bool has_uvs = false;
    for (size_t i = 0; i < count; i++) {
        part->vertex_count = weld_run(&runs[i], b->latest, vertices, part->vertex_count);
        has_uvs |= runs[i].event->has[OBJ_UV];
    }
    rst_result result = fill_vertices(b, vertices, has_uvs, runs->has_normals, part);
    rst_free(reader->ctx, vertices);
    return result;
}

static bool has_no_real_colors(const rst_model_part *part)
{
    const rst_vec4 *colors = part->colors;
    return colors->x == 1 && colors->y == 1 && colors->z == 1 &&
           !memcmp(colors, colors + 1, (part->vertex_count - 1) * sizeof *colors);
}

static rst_result build_part(builder *b, obj_run *runs, size_t count, rst_model_part *part)
{
    rst_reader *reader = b->obj.reader;
    obj_statement statement = runs->event->statement;
    *part = (rst_model_part){.flat_shaded = is_flat(runs),
                             .topology = statement == OBJ_F   ? RST_MODEL_TRIANGLES
                                         : statement == OBJ_L ? RST_MODEL_LINES
                                                              : RST_MODEL_POINTS};
    for (size_t i = 0; i < count; i++) {
        part->index_count += runs[i].event->count;
    }
    RST_TRY(RST_CHARGE(reader, instances, 1));
    RST_TRY(
        RST_CHARGE(reader, triangles, part->index_count / rst_model_topology_size(part->topology)));
    uint32_t *indices = rst_model_alloc(reader->model, part->index_count, sizeof *indices);
    RST_NEED(reader, indices && part->index_count < UINT32_MAX);
    part->indices = indices;
    for (size_t i = 0; i < count; indices += runs[i++].event->count) {
        runs[i].indices = indices;
    }
    if (count * sizeof *runs == b->runs.size && has_single_indices(runs, count)) {
        rst_parallel_for(reader->ctx, count, copy_run, runs);
        RST_TRY(share_vertices(&b->obj, (bool[]){true, runs->event->has[OBJ_UV], runs->has_normals},
                               part));
    } else {
        RST_TRY(weld_vertices(b, runs, count, part));
    }
    RST_TRY(rst_finish_part(reader, part));
    /* Vertices without a colour are white, and exporters fill in white for none. */
    if (runs->material && part->colors && part->vertex_count && has_no_real_colors(part)) {
        part->colors = NULL;
    }
    return part->vertex_count ? rst_obj_set_material(&b->library, runs->material, part) : RST_OK;
}

static rst_result build_meshes(builder *b)
{
    rst_reader *reader = b->obj.reader;
    obj_run *runs = b->runs.data;
    size_t run_count = b->runs.size / sizeof *runs;
    qsort(runs, run_count, sizeof *runs, compare_runs);
    size_t most = 1;
    for (size_t i = 1; i < run_count; i++) {
        most += compare_parts(&runs[i - 1], &runs[i]) != 0;
    }
    rst_model_part *part = rst_keep(reader, most, sizeof *part);
    rst_model_mesh *meshes = rst_keep(reader, most, sizeof *meshes);
    RST_NEED(reader, part && meshes);
    reader->model->meshes = meshes;

    rst_model_mesh *mesh = NULL;
    size_t object = 0;
    for (size_t first = 0, end = 0; first < run_count; first = end) {
        while (end < run_count && compare_parts(&runs[first], &runs[end]) == 0) {
            end++;
        }
        /* Exporters disagree on which end is clear, so 0 is believed only beside a 1. */
        if (runs[first].material && b->has_opaque_material &&
            rst_obj_opacity(runs[first].material) == 0) {
            continue;
        }
        if (!mesh || runs[first].object != object) {
            /* A group that is all of an object goes by the object's name. */
            bool alone = b->groups_are_objects && b->last_object_name &&
                         runs[0].object == runs[run_count - 1].object;
            const char *name = alone ? b->last_object_name : runs[first].object_name;
            object = runs[first].object;
            mesh = &meshes[reader->model->mesh_count++];
            mesh->parts = part;
            RST_NEED(reader, mesh->name = rst_keep_name(
                                 reader, name, rst_obj_before_comment(name, strlen(name), false)));
        }
        RST_TRY(build_part(b, runs + first, end - first, part));
        mesh->part_count += part->vertex_count > 0;
        part += part->vertex_count > 0;
    }
    return rst_settle_alpha_modes(reader);
}

/* Scanners write vertices and nothing else. */
static rst_result build_point_cloud(obj_file *obj)
{
    for (size_t i = 0; i < obj->chunk_count; i++) {
        if (obj->chunks[i].lines[OBJ_SURF]) {
            return RST_FAIL(obj->reader, RST_ERR_UNSUPPORTED,
                            "the file holds only free-form surfaces; export it with polygons");
        }
    }
    const bool has[OBJ_ARRAYS] = {[OBJ_NORMAL] = obj->counts[OBJ_NORMAL] == obj->counts[0]};
    rst_model_part part = {.topology = RST_MODEL_POINTS};
    RST_TRY(RST_CHARGE(obj->reader, triangles, obj->counts[OBJ_POSITION]));
    RST_TRY(share_vertices(obj, has, &part));
    return rst_set_only_part(obj->reader, part);
}

static rst_result build(builder *b)
{
    RST_TRY(rst_obj_parse(&b->obj));
    RST_TRY(read_libraries(b));
    RST_TRY(list_runs(b));
    RST_TRY(rst_obj_smooth(&b->obj, b->runs.data, b->runs.size / sizeof(obj_run)));
    return b->runs.size ? build_meshes(b) : build_point_cloud(&b->obj);
}

rst_match rst_match_obj(const rst_file_head *head)
{
    if (!head->is_text) {
        return RST_MATCH_NONE;
    }
    for (const char *at = head->first_word; at < head->end; at = rst_next_line(at, head->end)) {
        const char *rest = rst_after_word(at, "v");
        double values[3];
        if (rst_after_word(at, "mtllib") || (rest && rst_parse_numbers(&rest, values, 3) == 3)) {
            return RST_MATCH_CONTENT;
        }
    }
    return rst_same_name(head->extension, "obj") ? RST_MATCH_EXTENSION : RST_MATCH_NONE;
}

rst_result rst_read_obj(rst_reader *reader)
{
    reader->rounds = true;
    builder b = {.obj.reader = reader, .library.reader = reader};
    rst_result result = build(&b);
    rst_obj_free(&b.obj);
    rst_buffer_free(reader->ctx, &b.library.definitions);
    rst_buffer_free(reader->ctx, &b.library.files);
    rst_buffer_free(reader->ctx, &b.runs);
    rst_free(reader->ctx, b.latest);
    return result;
}
