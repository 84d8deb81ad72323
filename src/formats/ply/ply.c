/* Makes a mesh, lines or a point cloud of a PLY file. */
#include "formats/ply/ply.h"

#include "formats/read/format.h"
#include "formats/read/parts.h"
#include "formats/read/textures.h"
#include "formats/splats/splats.h"

RST_DECLARE_READER(ply);

static bool has_all(const ply_element *element, ply_role first, ply_role last)
{
    return !memchr(&element->has[first], false, (size_t)(last - first) + 1);
}

/* Roles that an element's kind has no use for are taken away. */
static rst_result choose_elements(ply_file *ply)
{
    for (size_t i = 0; i < ply->header.element_count; i++) {
        ply_element *element = &ply->header.elements[i];
        element->count = element->property_count ? element->count : 0;
        bool polygons = element->kind == PLY_FACES || element->kind == PLY_STRIPS;
        for (size_t k = 0; k < element->property_count && !polygons; k++) {
            ply_property *property = &element->properties[k];
            property->role = property->count_type ? PLY_UNUSED : property->role;
        }
        if (!element->count) {
            continue;
        }
        RST_EXPECT(ply->reader, !polygons || element->has[PLY_INDICES],
                   "the faces have no list \"vertex_indices\"");
        bool edges = element->kind == PLY_EDGES && has_all(element, PLY_VERTEX1, PLY_VERTEX2);
        if (element->kind == PLY_VERTICES && !ply->vertices) {
            ply->vertices = element;
        } else if (polygons && !ply->primitives) {
            ply->primitives = element;
        } else if (edges && !ply->edges) {
            ply->edges = element;
        }
    }
    if (!ply->primitives) {
        ply->primitives = ply->edges;
        ply->edges = NULL;
    }
    RST_EXPECT(ply->reader, ply->vertices, "the file holds no geometry");
    RST_EXPECT(ply->reader, has_all(ply->vertices, PLY_X, PLY_Y), "the vertices have no x and y");
    return RST_OK;
}

static bool all_zero(const rst_vec3 *normals, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (normals[i].x != 0 || normals[i].y != 0 || normals[i].z != 0) {
            return false;
        }
    }
    return true;
}

/* Lists the splats that are solid enough to draw as points, unless that is all or none. */
static rst_result choose_splats(ply_file *ply, rst_model_part *part)
{
    size_t count = 0;
    for (size_t i = 0; i < part->vertex_count; i++) {
        count += ply->colors[i].w > 0;
    }
    if (count == 0 || count == part->vertex_count) {
        return RST_OK;
    }
    uint32_t *indices = rst_model_alloc(ply->reader->model, count, sizeof *indices);
    RST_NEED(ply->reader, indices);
    part->indices = indices;
    for (uint32_t i = 0; i < part->vertex_count; i++) {
        if (ply->colors[i].w > 0) {
            indices[part->index_count++] = i;
        }
    }
    return RST_OK;
}

/* Programs put 8-bit colours in 16-bit fields, and fractions in what they call bytes. Either would
 * come out black. */
static void rescale_colors(rst_vec4 *colors, size_t count)
{
    float most = 0;
    for (size_t i = 0; i < count && most <= 1.001f / 255; i++) {
        most = RST_MAX(most, RST_MAX(RST_MAX(colors[i].x, colors[i].y), colors[i].z));
    }
    const float scale = most < 1.001f / 257 ? 257 : 255;
    for (size_t i = 0; i < count && most <= 1.001f / 255; i++) {
        colors[i] = (rst_vec4){colors[i].x * scale, colors[i].y * scale, colors[i].z * scale, 1};
    }
}

static bool is_uniform(const rst_vec4 *colors, size_t count)
{
    return count < 2 || !memcmp(colors, colors + 1, (count - 1) * sizeof *colors);
}

/* Makes colours linear, or gives NULL for those that are only filler. */
static rst_vec4 *finish_colors(rst_vec4 *colors, size_t count)
{
    if (!colors || rst_is_all_black(colors, count)) {
        return NULL;
    }
    rescale_colors(colors, count);
    rst_linearize_colors(colors, count);
    return colors;
}

static rst_result read_vertices(ply_file *ply, const rst_chunks *chunks)
{
    rst_reader *reader = ply->reader;
    rst_model *model = reader->model;
    const ply_element *element = ply->vertices;
    if (element->count > INT32_MAX) {
        return RST_FAIL(reader, RST_ERR_LIMIT, "the file has 2^31 vertices or more");
    }
    size_t count = (size_t)element->count;
    RST_NEED(reader, ply->positions = rst_model_alloc(model, count, sizeof(rst_vec3)));
    if (has_all(element, PLY_NX, PLY_NZ)) {
        RST_NEED(reader, ply->normals = rst_model_alloc(model, count, sizeof(rst_vec3)));
    }
    if (has_all(element, PLY_U, PLY_V)) {
        RST_NEED(reader, ply->uvs = rst_model_alloc(model, count, sizeof(rst_vec2)));
    }
    if (has_all(element, PLY_RED, PLY_BLUE)) {
        RST_NEED(reader, ply->colors = rst_model_alloc(model, count, sizeof(rst_vec4)));
    }
    RST_TRY(rst_ply_parse(ply, chunks, element));
    ply->normals = ply->normals && !all_zero(ply->normals, count) ? ply->normals : NULL;
    return RST_OK;
}

typedef struct gather_job {
    const ply_chunk *chunks;
    char **places;
} gather_job;

static void gather_chunk(void *argument, size_t index, int worker)
{
    (void)worker;
    const gather_job *job = argument;
    const rst_buffer *indices = &job->chunks[index].indices;
    if (indices->size) {
        memcpy(job->places[index], indices->data, indices->size);
    }
}

static rst_result gather_indices(ply_file *ply, rst_model_part *part)
{
    gather_job job = {ply->chunks, rst_scratch(ply->reader, ply->chunk_count, sizeof(char *))};
    char *place = rst_model_alloc(ply->reader->model, part->index_count, sizeof(uint32_t));
    RST_NEED(ply->reader, job.places && place);
    part->indices = (const uint32_t *)place;
    for (size_t i = 0; i < ply->chunk_count; place += ply->chunks[i++].indices.size) {
        job.places[i] = place;
    }
    rst_parallel_for(ply->reader->ctx, ply->chunk_count, gather_chunk, &job);
    return RST_OK;
}

/* Finishes a part, and adds it to the model's only mesh. */
static rst_result add_part(ply_file *ply, size_t texture, rst_model_part part)
{
    rst_model *model = ply->reader->model;
    rst_model_mesh *mesh = (rst_model_mesh *)model->meshes;
    const rst_model_image *image = NULL;
    if (part.uvs[0] && texture < ply->header.texture_count) {
        RST_TRY(rst_add_image_file(ply->reader, ply->header.textures[texture], &image));
    }
    /* Beside a texture, scanners write the same colours again at the vertices. */
    part.colors = image ? NULL : part.colors;
    rst_model_material *material = (rst_model_material *)&model->materials[model->material_count];
    *material = rst_model_plain_material(image || part.colors);
    material->maps[RST_MAP_BASE_COLOR].image = image;
    part.material = material;
    RST_TRY(rst_finish_part(ply->reader, &part));
    if (part.vertex_count) {
        ((rst_model_part *)mesh->parts)[mesh->part_count++] = part;
        model->material_count++;
    }
    return RST_OK;
}

typedef struct corner_arrays {
    rst_vec3 *positions, *normals;
    rst_vec2 *uvs;
    rst_vec4 *own_colors, *vertex_colors;
} corner_arrays;

/* Writes each primitive's corners at next[its texture], and moves that on. */
static void unweld(const ply_file *ply, size_t size, const corner_arrays *out, size_t *next)
{
    for (size_t c = 0; c < ply->chunk_count; c++) {
        const uint32_t *indices = ply->chunks[c].indices.data;
        const ply_face_attributes *all = ply->chunks[c].face_attributes.data;
        for (size_t i = 0; i < ply->chunks[c].indices.size / sizeof *indices; i++) {
            const ply_face_attributes *face = &all[i / size];
            size_t to =
                next[face->texture < ply->header.texture_count ? face->texture
                                                               : ply->header.texture_count]++;
            if (!out) {
                continue;
            }
            out->positions[to] = ply->positions[indices[i]];
            out->uvs[to] = face->uvs[i % size];
            out->own_colors[to] = face->color;
            if (ply->normals) {
                out->normals[to] = ply->normals[indices[i]];
            }
            if (ply->colors) {
                out->vertex_colors[to] = ply->colors[indices[i]];
            }
        }
    }
}

/* Whether the colours of the faces or edges may say more than those of the vertices. */
static bool prefers_own_colors(const ply_file *ply)
{
    return has_all(ply->primitives, PLY_RED, PLY_BLUE) &&
           (!ply->colors || ply->primitives->kind == PLY_EDGES ||
            is_uniform(ply->colors, (size_t)ply->vertices->count));
}

static const rst_vec4 *choose_colors(const ply_file *ply, const corner_arrays *all, size_t count)
{
    const rst_vec4 *own =
        prefers_own_colors(ply) && count ? finish_colors(all->own_colors, count) : NULL;
    bool all_white = own && own->x + own->y + own->z == 3 && is_uniform(own, count);
    return !ply->colors || (own && !all_white) ? own : all->vertex_colors;
}

/* Gives every primitive vertices of its own, and every texture a part. */
static rst_result add_unwelded(ply_file *ply, rst_model_topology topology, size_t corners)
{
    rst_reader *reader = ply->reader;
    rst_model *model = reader->model;
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, (uint64_t)corners * 48));
    const corner_arrays all = {
        rst_model_alloc(model, corners, sizeof(rst_vec3)),
        rst_model_alloc(model, ply->normals ? corners : 0, sizeof(rst_vec3)),
        rst_model_alloc(model, corners, sizeof(rst_vec2)),
        rst_model_alloc(model, corners, sizeof(rst_vec4)),
        rst_model_alloc(model, ply->colors ? corners : 0, sizeof(rst_vec4)),
    };
    RST_NEED(reader,
             all.positions && all.normals && all.uvs && all.own_colors && all.vertex_colors);
    size_t ends[PLY_MAX_TEXTURES + 2] = {0};
    size_t textures = ply->header.texture_count;
    unweld(ply, rst_model_topology_size(topology), NULL, ends + 1);
    for (size_t i = 0; i < textures; i++) {
        ends[i + 1] += ends[i];
    }
    unweld(ply, rst_model_topology_size(topology), &all, ends);
    const rst_vec4 *colors = choose_colors(ply, &all, corners);
    for (size_t i = 0, first = 0; i <= textures; first = ends[i++]) {
        rst_model_part part = {
            .topology = topology,
            .vertex_count = ends[i] - first,
            .positions = all.positions + first,
            .normals = ply->normals ? all.normals + first : NULL,
            .uvs[0] = i < textures ? all.uvs + first : NULL,
            .colors = colors ? colors + first : NULL,
        };
        RST_TRY(part.vertex_count ? add_part(ply, i, part) : RST_OK);
    }
    return RST_OK;
}

/* Some programs list every edge of the faces. Only the others are lines in their own right. */
static rst_result drop_face_edges(ply_file *ply, const rst_model_part *faces, rst_model_part *lines)
{
    uint32_t *ends = (uint32_t *)lines->indices;
    uint8_t *on_edge = rst_scratch(ply->reader, lines->vertex_count, 1);
    RST_NEED(ply->reader, on_edge);
    for (size_t i = 0; i < lines->index_count; i++) {
        on_edge[ends[i]] = 1;
    }
    for (size_t i = 0; i < faces->index_count; i++) {
        const uint32_t a = faces->indices[i], b = faces->indices[i % 3 == 2 ? i - 2 : i + 1];
        const uint32_t key[] = {RST_MIN(a, b), RST_MAX(a, b)};
        RST_NEED(ply->reader, !on_edge[a] || !on_edge[b] ||
                                  rst_memo_get(ply->reader, RST_MEMO_EDGE, key, sizeof key, 0));
    }
    size_t kept = 0;
    for (size_t i = 0; i < lines->index_count; i += 2) {
        const uint32_t key[] = {RST_MIN(ends[i], ends[i + 1]), RST_MAX(ends[i], ends[i + 1])};
        if (!rst_memo_find(ply->reader, RST_MEMO_EDGE, key, sizeof key, 0)) {
            ends[kept++] = key[0];
            ends[kept++] = key[1];
        }
    }
    lines->index_count = kept;
    return RST_OK;
}

/* Adds ply->primitives. `part` has the vertices, and gets the indices. `faces` may be NULL. */
static rst_result add_primitives(ply_file *ply, const rst_chunks *chunks,
                                 const rst_model_part *faces, rst_model_part *part)
{
    const ply_element *element = ply->primitives;
    bool lines = element->kind == PLY_EDGES;
    size_t textures = ply->header.texture_count;
    ply->unwelded =
        prefers_own_colors(ply) ||
        (!lines && textures && (element->has[PLY_CORNER_UVS] || element->has[PLY_TEXTURE]));
    for (size_t i = 0; i < ply->chunk_count; i++) {
        ply->chunks[i].indices.size = ply->chunks[i].face_attributes.size = 0;
    }
    RST_TRY(rst_ply_parse(ply, chunks, element));
    part->topology = lines ? RST_MODEL_LINES : RST_MODEL_TRIANGLES;
    for (size_t i = 0; i < ply->chunk_count; i++) {
        part->index_count += ply->chunks[i].indices.size / sizeof(uint32_t);
    }
    RST_TRY(RST_CHARGE(ply->reader, triangles,
                       part->index_count / rst_model_topology_size(part->topology)));
    RST_TRY(!ply->unwelded || (ply->edges && !lines) ? gather_indices(ply, part) : RST_OK);
    if (ply->unwelded) {
        return add_unwelded(ply, part->topology, part->index_count);
    }
    RST_TRY(faces ? drop_face_edges(ply, faces, part) : RST_OK);
    return add_part(ply, 0, *part);
}

static rst_result start_model(ply_file *ply)
{
    rst_reader *reader = ply->reader;
    size_t most = ply->header.texture_count + 2; /* and faces without one, and edges */
    rst_model_mesh *mesh = rst_keep(reader, 1, sizeof *mesh);
    rst_model_part *parts = rst_keep(reader, most, sizeof *parts);
    reader->model->materials = rst_model_alloc(reader->model, most, sizeof(rst_model_material));
    RST_NEED(reader, mesh && parts && reader->model->materials);
    *mesh = (rst_model_mesh){.name = "", .parts = parts};
    reader->model->meshes = mesh;
    reader->model->mesh_count = 1;
    reader->model->up = ply->header.from_blender ? RST_MODEL_Z_UP : RST_MODEL_Y_UP;
    return rst_reserve_images(reader, ply->header.texture_count);
}

static rst_result build(ply_file *ply)
{
    rst_reader *reader = ply->reader;
    rst_chunks chunks;
    RST_TRY(rst_ply_read_header(reader, &ply->header));
    if (rst_ply_holds_splats(&ply->header)) {
        return rst_read_ply_splats(ply);
    }
    RST_TRY(choose_elements(ply));
    RST_TRY(rst_ply_split(ply, &chunks));
    RST_TRY(
        RST_CHARGE(reader, triangles, (ply->primitives ? ply->primitives : ply->vertices)->count));
    RST_TRY(start_model(ply));
    RST_TRY(read_vertices(ply, &chunks));
    rst_model_part part = {RST_MODEL_POINTS, (size_t)ply->vertices->count, ply->positions,
                           ply->normals, .uvs[0] = ply->uvs};
    if (ply->colors && !ply->primitives && ply->vertices->has[PLY_OPACITY]) {
        RST_TRY(choose_splats(ply, &part));
    }
    part.colors = ply->colors = finish_colors(ply->colors, part.vertex_count);
    if (!ply->primitives) {
        return add_part(ply, 0, part);
    }
    rst_model_part lines = part;
    reader->used.triangles -= ply->primitives->count; /* the true number is charged next */
    RST_TRY(add_primitives(ply, &chunks, NULL, &part));
    ply->primitives = ply->edges;
    return ply->edges ? add_primitives(ply, &chunks, &part, &lines) : RST_OK;
}

rst_match rst_match_ply(const rst_file_head *head)
{
    const char *rest = rst_after_word(head->first_word, "ply");
    return rest && rst_is_line_end(*rest) ? RST_MATCH_SIGNATURE : RST_MATCH_NONE;
}

rst_result rst_read_ply(rst_reader *reader)
{
    reader->rounds = true;
    ply_file ply = {reader};
    rst_result result = build(&ply);
    for (size_t i = 0; i < ply.chunk_count; i++) {
        rst_buffer_free(reader->ctx, &ply.chunks[i].indices);
        rst_buffer_free(reader->ctx, &ply.chunks[i].face_attributes);
    }
    return result;
}
