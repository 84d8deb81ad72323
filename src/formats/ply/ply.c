/* Makes a mesh, lines or a point cloud of a PLY file. */
#include "formats/ply/ply.h"

#include "formats/read/format.h"
#include "formats/read/parts.h"
#include "formats/read/textures.h"

RST_DECLARE_READER(ply);

static bool has_all(const ply_element *element, ply_role first, ply_role last)
{
    return !memchr(&element->has[first], false, (size_t)(last - first) + 1);
}

/* Faces are preferred to edges. Roles that an element's kind has no use for are taken away. */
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
        } else if (ply->primitives ? polygons && ply->primitives->kind == PLY_EDGES
                                   : polygons || edges) {
            ply->primitives = element;
        }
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

/* Vertex colours that are all alike say less than those of faces. */
static void choose_colors(ply_file *ply)
{
    const ply_element *faces =
        ply->primitives && ply->primitives->kind != PLY_EDGES ? ply->primitives : NULL;
    const bool colored_faces = faces && has_all(faces, PLY_RED, PLY_BLUE);
    const size_t count = (size_t)ply->vertices->count;
    rst_vec4 *colors = ply->colors;
    if (colors && (rst_is_all_black(colors, count) ||
                   (colored_faces && !memcmp(colors, colors + 1, (count - 1) * sizeof *colors)))) {
        ply->colors = NULL;
    } else if (colors) {
        rescale_colors(colors, count);
        rst_linearize_colors(colors, count);
    }
    ply->unwelded = (colored_faces && !ply->colors) ||
                    (faces && faces->has[PLY_CORNER_UVS] && ply->header.texture_count);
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

static rst_result make_material(ply_file *ply, size_t texture, rst_model_part *part,
                                rst_model_material *material)
{
    const rst_model_image *image = NULL;
    if (part->uvs[0] && texture < ply->header.texture_count) {
        RST_TRY(rst_add_image_file(ply->reader, ply->header.textures[texture], &image));
    }
    /* Beside a texture, scanners write the same colours again at the vertices. */
    part->colors = image ? NULL : part->colors;
    *material = rst_model_plain_material(image || part->colors);
    material->maps[RST_MAP_BASE_COLOR].image = image;
    part->material = material;
    return RST_OK;
}

typedef struct corner_arrays {
    rst_vec3 *positions, *normals;
    rst_vec2 *uvs;
    rst_vec4 *colors;
} corner_arrays;

/* Writes each triangle's corners at next[its texture], and moves that on. */
static void unweld(const ply_file *ply, const corner_arrays *out, size_t *next)
{
    for (size_t c = 0; c < ply->chunk_count; c++) {
        const uint32_t *indices = ply->chunks[c].indices.data;
        const ply_face_attributes *face_attributes = ply->chunks[c].face_attributes.data;
        for (size_t i = 0; i < ply->chunks[c].indices.size / sizeof *indices; i++) {
            const ply_face_attributes *attributes = &face_attributes[i / 3];
            size_t to = next[attributes->texture]++;
            if (!out) {
                continue;
            }
            out->positions[to] = ply->positions[indices[i]];
            out->normals[to] = ply->normals ? ply->normals[indices[i]] : (rst_vec3){0};
            out->colors[to] = ply->colors ? ply->colors[indices[i]] : attributes->color;
            out->uvs[to] = attributes->uvs[i % 3];
        }
    }
}

/* Gives every triangle vertices of its own, and every texture a part. */
static rst_result build_unwelded(ply_file *ply, size_t corners)
{
    rst_reader *reader = ply->reader;
    rst_model *model = reader->model;
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, (uint64_t)corners * 48));
    corner_arrays all = {0};
    RST_NEED(reader, all.positions = rst_model_alloc(model, corners, sizeof(rst_vec3)));
    RST_NEED(reader, all.normals = rst_model_alloc(model, corners, sizeof(rst_vec3)));
    RST_NEED(reader, all.uvs = rst_model_alloc(model, corners, sizeof(rst_vec2)));
    RST_NEED(reader, all.colors = rst_model_alloc(model, corners, sizeof(rst_vec4)));
    size_t ends[PLY_MAX_TEXTURES + 1] = {0};
    unweld(ply, NULL, ends + 1);
    size_t used = 0;
    for (size_t i = 0; i < PLY_MAX_TEXTURES; i++) {
        used += ends[i + 1] > 0;
        ends[i + 1] += ends[i];
    }
    unweld(ply, &all, ends);
    bool colored = ply->colors || has_all(ply->primitives, PLY_RED, PLY_BLUE);
    if (colored && !ply->colors) {
        rst_linearize_colors(all.colors, corners);
    }

    rst_model_mesh *mesh = rst_keep(reader, 1, sizeof *mesh);
    rst_model_part *parts = rst_keep(reader, used, sizeof *parts);
    rst_model_material *materials = rst_keep(reader, used, sizeof *materials);
    RST_NEED(reader, mesh && parts && materials);
    *mesh = (rst_model_mesh){.name = "", .parts = parts};
    model->meshes = mesh;
    model->mesh_count = 1;
    model->materials = materials;
    for (size_t i = 0, first = 0; i < PLY_MAX_TEXTURES; first = ends[i++]) {
        if (ends[i] == first) {
            continue;
        }
        rst_model_part *part = &parts[mesh->part_count];
        *part = (rst_model_part){
            .vertex_count = ends[i] - first,
            .positions = all.positions + first,
            .normals = ply->normals ? all.normals + first : NULL,
            .uvs[0] = ply->primitives->has[PLY_CORNER_UVS] ? all.uvs + first : NULL,
            .colors = colored ? all.colors + first : NULL,
        };
        RST_TRY(make_material(ply, i, part, &materials[model->material_count++]));
        RST_TRY(rst_finish_part(reader, part));
        mesh->part_count += part->vertex_count > 0;
    }
    return RST_OK;
}

static rst_result build(ply_file *ply)
{
    rst_reader *reader = ply->reader;
    rst_chunks chunks;
    RST_TRY(rst_ply_read_header(reader, &ply->header));
    RST_TRY(choose_elements(ply));
    RST_TRY(rst_ply_split(ply, &chunks));
    RST_TRY(
        RST_CHARGE(reader, triangles, (ply->primitives ? ply->primitives : ply->vertices)->count));
    RST_TRY(rst_reserve_images(reader, ply->header.texture_count));
    RST_TRY(read_vertices(ply, &chunks));
    rst_model_part part = {RST_MODEL_POINTS, (size_t)ply->vertices->count, ply->positions,
                           ply->normals, .uvs[0] = ply->uvs};
    if (ply->colors && !ply->primitives && ply->vertices->has[PLY_OPACITY]) {
        RST_TRY(choose_splats(ply, &part));
    }
    choose_colors(ply);
    part.colors = ply->colors;
    if (ply->primitives) {
        RST_TRY(rst_ply_parse(ply, &chunks, ply->primitives));
        part.topology = ply->primitives->kind == PLY_EDGES ? RST_MODEL_LINES : RST_MODEL_TRIANGLES;
        for (size_t i = 0; i < ply->chunk_count; i++) {
            part.index_count += ply->chunks[i].indices.size / sizeof(uint32_t);
        }
        reader->used.triangles = 0;
        RST_TRY(RST_CHARGE(reader, triangles,
                           part.index_count / rst_model_topology_size(part.topology)));
        if (ply->unwelded) {
            return build_unwelded(ply, part.index_count);
        }
        RST_TRY(gather_indices(ply, &part));
    }
    rst_model_material material;
    RST_TRY(make_material(ply, 0, &part, &material));
    return rst_set_only_part(reader, part);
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
