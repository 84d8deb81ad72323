/* A RuneScape model as an rst_model: y up, facing +z, with a part for each texture. */
#include "formats/classic/classic.h"
#include "formats/read/format.h"
#include "formats/read/parts.h"
#include "formats/read/textures.h"
#include "math/dvec3.h"

#include <rastrum/math.h>

#include <stdio.h>
#include <stdlib.h>

/* Of the model's size: more than depth's rounding, and far less than a pixel. */
#define DECAL_LIFT 0x1p-14

RST_DECLARE_READER(classic);

enum {
    /* Faces are grouped by their texture's number, or else one of these. */
    GROUP_OPAQUE = RST_CLASSIC_NO_TEXTURE,
    GROUP_BLENDED,
};

typedef struct visible_face {
    const rst_classic_face *face;
    uint32_t group;
    dvec3 normal;
    double distance; /* of its plane from the origin */
    double lift;     /* along its normal */
} visible_face;

typedef struct converter {
    rst_reader *reader;
    const rst_classic_model *model;
    rst_palette *palette;
    dvec3 *vertex_normals; /* sums */
} converter;

rst_match rst_match_classic(const rst_file_head *head)
{
    const uint64_t size = head->source->size;
    const size_t tail_bytes = (size_t)RST_MIN(size, CLASSIC_MAX_FOOTER_BYTES);
    uint8_t tail[CLASSIC_MAX_FOOTER_BYTES];
    classic_footer footer = {0};
    const bool adds_up = rst_source_read(head->source, size - tail_bytes, tail_bytes, tail) &&
                         rst_classic_read_footer(tail, size, &footer);
    const bool is_named = rst_is_listed("ob2 dat", head->extension);
    if (adds_up && (is_named || footer.layout != RST_CLASSIC_OLD)) {
        return is_named ? RST_MATCH_SIZES : RST_MATCH_CONTENT;
    }
    if (rst_same_name(head->extension, "ob2") || (is_named && footer.layout != RST_CLASSIC_OLD)) {
        return RST_MATCH_EXTENSION;
    }
    /* Anything may be called .dat, and a few bytes can add up by chance. */
    return adds_up || (is_named && !head->is_text) ? RST_MATCH_GUESS : RST_MATCH_NONE;
}

static dvec3 position(const converter *self, uint32_t vertex)
{
    const rst_palette_point p = self->model->vertices[vertex];
    return (dvec3){p.x, 0.0 - p.y, 0.0 - p.z};
}

static dvec3 edge(const converter *self, const uint32_t vertices[3], int to)
{
    return dvec3_subtract(position(self, vertices[to]), position(self, vertices[0]));
}

/* Also sums the vertices' normals. Faces that smear have no colour of their own, and are left out.
 */
static size_t list_visible_faces(const converter *self, visible_face *out)
{
    size_t count = 0;
    for (size_t i = 0; i < self->model->face_count; i++) {
        const rst_classic_face *face = &self->model->faces[i];
        const dvec3 cross = dvec3_cross(edge(self, face->corners, 1), edge(self, face->corners, 2));
        const double length = dvec3_length(cross);
        if (length == 0) {
            continue;
        }
        const dvec3 normal = dvec3_scale(cross, 1 / length);
        for (int k = 0; face->type == RST_CLASSIC_SMOOTH && k < 3; k++) {
            dvec3 *sum = &self->vertex_normals[face->corners[k]];
            *sum = dvec3_add(*sum, normal);
        }
        if (rst_classic_face_is_drawn(face) && face->alpha != RST_PALETTE_SMEAR) {
            const bool blended = face->texture == RST_CLASSIC_NO_TEXTURE && face->alpha != 0;
            out[count++] =
                (visible_face){face, blended ? GROUP_BLENDED : face->texture, normal,
                               dvec3_dot(cross, position(self, face->corners[0])) / length};
        }
    }
    return count;
}

static int compare_planes(const visible_face *a, const visible_face *b)
{
    /* Rounding to floats makes equal planes compare equal. */
    const float first[] = {(float)a->normal.x, (float)a->normal.y, (float)a->normal.z,
                           (float)a->distance};
    const float second[] = {(float)b->normal.x, (float)b->normal.y, (float)b->normal.z,
                            (float)b->distance};
    for (size_t i = 0; i < RST_COUNT(first); i++) {
        if (first[i] != second[i]) {
            return first[i] < second[i] ? -1 : 1;
        }
    }
    return 0;
}

static int by_plane_and_priority(const void *first, const void *second)
{
    const visible_face *a = first;
    const visible_face *b = second;
    const int order = compare_planes(a, b);
    return order ? order : a->face->priority - b->face->priority;
}

static int by_group(const void *first, const void *second)
{
    const visible_face *a = first;
    const visible_face *b = second;
    return a->group != b->group ? (a->group < b->group ? -1 : 1)
                                : (a->face > b->face) - (a->face < b->face);
}

/* The game paints a decal onto a face in the same plane by giving it a higher priority. With a
 * depth buffer the two would fight, so each higher priority of a plane is lifted off the last. */
static void lift_decals(const converter *self, visible_face *faces, size_t count)
{
    double size = 0;
    for (uint32_t i = 0; i < self->model->vertex_count; i++) {
        size = RST_MAX(size, dvec3_length(dvec3_subtract(position(self, i), position(self, 0))));
    }
    qsort(faces, count, sizeof *faces, by_plane_and_priority);
    for (size_t i = 1; i < count; i++) {
        if (compare_planes(&faces[i - 1], &faces[i]) == 0) {
            const bool is_higher = faces[i].face->priority != faces[i - 1].face->priority;
            faces[i].lift = faces[i - 1].lift + (is_higher ? size * DECAL_LIFT : 0);
        }
    }
}

/* With the mapping's edges a and b, and n = a x b: p = origin + u * a + v * b + w * n. */
static rst_vec2 uv_at(const converter *self, const uint32_t points[3], uint32_t vertex)
{
    const dvec3 a = edge(self, points, 1);
    const dvec3 b = edge(self, points, 2);
    const dvec3 n = dvec3_cross(a, b);
    const dvec3 p = dvec3_subtract(position(self, vertex), position(self, points[0]));
    const double squared = RST_MAX(dvec3_dot(n, n), 1);
    return (rst_vec2){(float)(dvec3_dot(dvec3_cross(p, b), n) / squared),
                      (float)(dvec3_dot(dvec3_cross(a, p), n) / squared)};
}

static rst_vec4 color_of(const converter *self, const rst_classic_face *face)
{
    const float *linear = rst_srgb_table();
    const uint32_t rgb =
        face->type == RST_CLASSIC_BLACK ? 0 : rst_palette_color(self->palette, face->color);
    return (rst_vec4){linear[rgb >> 16], linear[rgb >> 8 & 255], linear[rgb & 255],
                      1 - (float)face->alpha / 256};
}

static rst_result add_image(rst_reader *reader, const char *name, const rst_image *picture,
                            rst_model_material *material)
{
    uint32_t *texels = rst_keep(reader, CLASSIC_TEXELS, sizeof *texels);
    const char *kept_name = rst_keep_name(reader, name, strlen(name));
    RST_NEED(reader, texels && kept_name);
    RST_TRY(RST_CHARGE(reader, texture_pixels, CLASSIC_TEXELS));
    const bool opaque = rst_classic_texels(picture, texels);
    for (int i = 0; i < CLASSIC_TEXELS; i++) { /* to RGBA8 */
        texels[i] = texels[i] ? __builtin_bswap32(texels[i] << 8 | 255) : 0;
    }
    *material = rst_model_plain_material(true);
    material->alpha_mode = opaque ? RST_ALPHA_OPAQUE : RST_ALPHA_MASK;
    material->maps[RST_MAP_BASE_COLOR] = (rst_model_map){
        rst_append_image(reader, (rst_model_image){kept_name, RST_PALETTE_TEXTURE_SIZE,
                                                   RST_PALETTE_TEXTURE_SIZE, opaque,
                                                   (const uint8_t *)texels}),
        {.wrap_u = RST_MODEL_CLAMP}};
    return RST_OK;
}

/* A texture that is missing or damaged leaves the material as it is. */
static rst_result add_texture(rst_reader *reader, uint32_t number, rst_model_material *material)
{
    char name[16];
    snprintf(name, sizeof name, "%u.png", number);
    const char *folder = reader->desc ? reader->desc->textures : NULL;
    if (!folder) {
        return rst_warn(reader, "the model shows textures; name their folder (--textures)");
    }
    rst_bytes bytes = {0};
    rst_source source;
    rst_result result = rst_open_in_folder(reader, folder, name, &source);
    result = result == RST_OK ? rst_keep_source(reader, &source, &bytes) : result;
    rst_source_close(reader->ctx, &source);
    if (result == RST_ERR_IO) {
        return rst_warn(reader, "the texture %s", rst_error_message(reader->ctx));
    }
    RST_TRY(result);
    rst_image picture;
    result = rst_image_decode(reader->ctx, bytes.data, bytes.size, &picture);
    if (result != RST_OK) {
        return result == RST_ERR_MEMORY ? result
                                        : rst_warn(reader, "the texture \"%s\": %s", name,
                                                   rst_error_message(reader->ctx));
    }
    result = add_image(reader, name, &picture, material);
    rst_free(reader->ctx, picture.pixels);
    return result;
}

static rst_result make_material(rst_reader *reader, uint32_t group, rst_model_material *material)
{
    *material = rst_model_plain_material(group >= GROUP_OPAQUE);
    material->alpha_mode = group == GROUP_BLENDED ? RST_ALPHA_BLEND : RST_ALPHA_OPAQUE;
    RST_TRY(group < GROUP_OPAQUE ? add_texture(reader, group, material) : RST_OK);
    material->double_sided = false;
    material->roughness = 1;
    return RST_OK;
}

/* Colours belong to faces, so every corner gets a vertex of its own. */
static rst_result make_part(const converter *self, const visible_face *faces, size_t count,
                            rst_model_part *part)
{
    rst_reader *reader = self->reader;
    const bool textured = faces->group < GROUP_OPAQUE;
    rst_vec3 *positions = rst_keep(reader, 3 * count, sizeof *positions);
    rst_vec3 *normals = rst_keep(reader, 3 * count, sizeof *normals);
    rst_vec2 *uvs = textured ? rst_keep(reader, 3 * count, sizeof *uvs) : NULL;
    rst_vec4 *colors = textured ? NULL : rst_keep(reader, 3 * count, sizeof *colors);
    RST_NEED(reader, positions && normals && (uvs || colors));
    for (size_t i = 0; i < 3 * count; i++) {
        const visible_face *visible = &faces[i / 3];
        const rst_classic_face *face = visible->face;
        const uint32_t vertex = face->corners[i % 3];
        positions[i] = dvec3_round(
            dvec3_add(position(self, vertex), dvec3_scale(visible->normal, visible->lift)));
        /* The two sides of a leaf share their vertices, and their normals cancel. */
        const dvec3 sum = self->vertex_normals[vertex];
        const bool smooth =
            face->type == RST_CLASSIC_SMOOTH && dvec3_dot(sum, visible->normal) > 0.25;
        normals[i] =
            dvec3_round(smooth ? dvec3_scale(sum, 1 / dvec3_length(sum)) : visible->normal);
        if (uvs) {
            uvs[i] = uv_at(self, face->texture_points, vertex);
        } else {
            colors[i] = color_of(self, face);
        }
    }
    *part = (rst_model_part){.vertex_count = 3 * count,
                             .positions = positions,
                             .normals = normals,
                             .uvs = {uvs},
                             .colors = colors};
    return RST_OK;
}

static rst_result make_mesh(const converter *self, const visible_face *faces, size_t count)
{
    rst_reader *reader = self->reader;
    size_t groups = 1;
    for (size_t i = 1; i < count; i++) {
        groups += faces[i].group != faces[i - 1].group;
    }
    rst_model_mesh *mesh = rst_keep(reader, 1, sizeof *mesh);
    rst_model_part *parts = rst_keep(reader, groups, sizeof *parts);
    rst_model_material *materials = rst_keep(reader, groups, sizeof *materials);
    RST_NEED(reader, mesh && parts && materials);
    RST_TRY(rst_reserve_images(reader, groups));
    for (size_t first = 0, end = 0, i = 0; first < count; first = end, i++) {
        while (end < count && faces[end].group == faces[first].group) {
            end++;
        }
        RST_TRY(make_material(reader, faces[first].group, &materials[i]));
        RST_TRY(make_part(self, faces + first, end - first, &parts[i]));
        parts[i].material = &materials[i];
    }
    *mesh = (rst_model_mesh){.name = "", .part_count = groups, .parts = parts};
    rst_model *model = reader->model;
    model->meshes = mesh;
    model->mesh_count = 1;
    model->materials = materials;
    model->material_count = groups;
    return RST_OK;
}

static rst_result convert(converter *self)
{
    rst_reader *reader = self->reader;
    const rst_classic_model *model = self->model;
    RST_TRY(RST_CHARGE(reader, triangles, model->face_count));
    self->vertex_normals = rst_scratch(reader, model->vertex_count, sizeof(dvec3));
    visible_face *faces = rst_scratch(reader, model->face_count, sizeof *faces);
    RST_NEED(reader, self->vertex_normals && faces);
    const size_t count = list_visible_faces(self, faces);
    RST_EXPECT(reader, count, "the file holds no geometry that can be seen");
    RST_TRY(rst_palette_create(reader->ctx, &self->palette));
    rst_palette_set_brightness(self->palette, 10);
    lift_decals(self, faces, count);
    qsort(faces, count, sizeof *faces, by_group);
    return make_mesh(self, faces, count);
}

rst_result rst_read_classic(rst_reader *reader)
{
    rst_classic_model *model = NULL;
    RST_TRY(rst_classic_read_source(reader->ctx, &reader->source, &model));
    converter self = {reader, model};
    const rst_result result = convert(&self);
    rst_palette_destroy(self.palette);
    rst_free(reader->ctx, model);
    return result;
}
