#include "classic/writer.h"

#include <string.h>

const rst_classic_layout test_layouts[4] = {RST_CLASSIC_OLD, RST_CLASSIC_FFFF, RST_CLASSIC_FFFE,
                                            RST_CLASSIC_FFFD};

static bool is_packed(rst_classic_layout layout)
{
    return layout == RST_CLASSIC_OLD || layout == RST_CLASSIC_FFFE;
}

static void make_corners(test_random *random, const rst_classic_face *before, uint32_t corners[3])
{
    static const int shared[3][2] = {{0, 2}, {2, 1}, {1, 0}};
    const uint32_t kind = random_below(random, 4);
    for (int k = 0; k < 3; k++) {
        corners[k] = before && kind < 3 && k < 2 ? before->corners[shared[kind][k]]
                                                 : random_below(random, TEST_VERTICES);
    }
}

void make_random_model(uint64_t seed, rst_classic_layout layout, test_model *out)
{
    static const uint8_t alphas[] = {0, 0, 0, 0, 0, 90, 254, 255};
    test_random random = {seed};
    memset(out, 0, sizeof *out);
    int32_t at[3] = {0};
    for (int i = 0; i < TEST_VERTICES; i++) {
        for (int axis = 0; axis < 3; axis++) {
            at[axis] =
                random_below(&random, 4) ? (int32_t)random_below(&random, 140) - 70 : at[axis];
        }
        out->vertices[i] = (rst_palette_point){at[0], at[1], at[2]};
    }
    for (int i = 0; i < TEST_FACES; i++) {
        rst_classic_face *face = &out->faces[i];
        make_corners(&random, i ? face - 1 : NULL, face->corners);
        face->color = (uint16_t)(random_below(&random, 6) * 9000 + 70);
        face->type = seed & 1 ? (uint8_t)random_below(&random, is_packed(layout) ? 2 : 4) : 0;
        face->alpha = seed & 2 ? alphas[random_below(&random, COUNT(alphas))] : 0;
        face->priority = seed & 4 ? (uint8_t)random_below(&random, RST_PALETTE_PRIORITIES) : 3;
        const bool textured = seed & 8 && random_below(&random, 3) == 0;
        face->texture =
            textured ? (uint16_t)random_below(&random, TEST_TEXTURES) : RST_CLASSIC_NO_TEXTURE;
        face->color = textured && is_packed(layout) ? 127 : face->color;
        memcpy(face->texture_points, face->corners, sizeof face->corners);
        if (textured && random_below(&random, 2)) {
            make_corners(&random, NULL, face->texture_points);
        }
    }
    out->model = (rst_classic_model){TEST_VERTICES, TEST_FACES, out->vertices, out->faces, layout};
}

typedef struct sections {
    test_file flags, x, y, z, vertex_groups, kinds, indices, colors, types, priorities, alphas,
        face_groups, textures, face_mappings, mapping_kinds, mappings, cylinders;
} sections;

static void put8(test_file *to, size_t value)
{
    CHECK(to->size < sizeof to->data, "the file is too long");
    to->data[to->size++] = (uint8_t)value;
}

static void put16(test_file *to, size_t value)
{
    put8(to, value >> 8);
    put8(to, value);
}

static void put_delta(test_file *to, int32_t delta)
{
    if (delta >= -64 && delta < 64) {
        put8(to, (size_t)delta + 64);
    } else {
        put16(to, (size_t)delta + 49152);
    }
}

static void put_vertices(const rst_classic_model *model, bool groups, bool bones, sections *s)
{
    rst_palette_point last = {0};
    for (size_t i = 0; i < model->vertex_count; last = model->vertices[i++]) {
        const rst_palette_point p = model->vertices[i];
        const int32_t deltas[3] = {p.x - last.x, p.y - last.y, p.z - last.z};
        test_file *axes[3] = {&s->x, &s->y, &s->z};
        put8(&s->flags, (deltas[0] != 0) + 2 * (deltas[1] != 0) + 4 * (deltas[2] != 0));
        for (int axis = 0; axis < 3; axis++) {
            if (deltas[axis]) {
                put_delta(axes[axis], deltas[axis]);
            }
        }
        if (groups) {
            put8(&s->vertex_groups, i % 7);
        }
    }
    for (size_t i = 0; bones && i < model->vertex_count; i++) {
        put8(&s->vertex_groups, 1);       /* one bone, */
        put16(&s->vertex_groups, 0x02ff); /* its number and its weight */
    }
}

static void put_corners(const uint32_t now[3], const uint32_t was[3], sections *s)
{
    const size_t kind = now[0] == was[0] && now[1] == was[2]   ? 2
                        : now[0] == was[2] && now[1] == was[1] ? 3
                        : now[0] == was[1] && now[1] == was[0] ? 4
                                                               : 1;
    put8(&s->kinds, kind);
    if (kind == 1) {
        put_delta(&s->indices, (int32_t)(now[0] - was[2]));
        put_delta(&s->indices, (int32_t)(now[1] - now[0]));
    }
    put_delta(&s->indices, (int32_t)(now[2] - (kind == 1 ? now[1] : was[2])));
}

/* Returns the mapping's number. In the unpacked layouts, faces that are mapped by their own corners
 * get by turns no mapping (SIZE_MAX) and a cylindrical one, which both mean that. */
static size_t put_mapping(const rst_classic_face *face, bool packed, sections *s)
{
    if (!packed && memcmp(face->corners, face->texture_points, sizeof face->corners) == 0) {
        if (s->face_mappings.size % 2 && s->mapping_kinds.size) {
            return SIZE_MAX;
        }
        put8(&s->mapping_kinds, 1);
        s->cylinders.size += 17;
    } else {
        put8(&s->mapping_kinds, 0);
        for (int k = 0; k < 3; k++) {
            put16(&s->mappings, face->texture_points[k]);
        }
    }
    return s->mapping_kinds.size - 1;
}

static void put_faces(const rst_classic_model *model, bool groups, sections *s)
{
    const bool packed = is_packed(model->layout);
    bool has_types = false, has_alphas = false, has_priorities = false, has_textures = false;
    for (size_t i = 0; i < model->face_count; i++) {
        const rst_classic_face *face = &model->faces[i];
        const bool textured = face->texture != RST_CLASSIC_NO_TEXTURE;
        const size_t mapping = textured ? put_mapping(face, packed, s) : 0;
        put_corners(face->corners, i ? face[-1].corners : (const uint32_t[3]){0}, s);
        put16(&s->colors, packed && textured ? face->texture : face->color);
        put8(&s->types, packed ? face->type + 2 * textured + 4 * mapping : face->type);
        put8(&s->priorities, face->priority);
        put8(&s->alphas, face->alpha);
        put8(&s->face_groups, 9);
        put16(&s->textures, face->texture + 1u);
        if (textured) {
            put8(&s->face_mappings, mapping + 1);
        }
        has_types |= s->types.data[i] != 0;
        has_alphas |= face->alpha != 0;
        has_priorities |= face->priority != model->faces->priority;
        has_textures |= textured;
    }
    s->types.size *= has_types;
    s->alphas.size *= has_alphas;
    s->priorities.size *= has_priorities;
    s->textures.size *= has_textures;
    s->face_groups.size *= groups;
}

static void put_footer(const rst_classic_model *model, bool groups, bool bones, const sections *s,
                       test_file *file)
{
    const bool packed = is_packed(model->layout);
    const bool newest = model->layout == RST_CLASSIC_FFFE || model->layout == RST_CLASSIC_FFFD;
    put16(file, model->vertex_count);
    put16(file, model->face_count);
    put8(file, s->mapping_kinds.size);
    put8(file, s->types.size > 0);
    put8(file, s->priorities.size ? 255 : s->priorities.data[0]);
    put8(file, s->alphas.size > 0);
    put8(file, groups);
    if (!packed) {
        put8(file, s->textures.size > 0);
    }
    put8(file, groups);
    if (newest) {
        put8(file, bones);
    }
    put16(file, s->x.size);
    put16(file, s->y.size);
    put16(file, s->z.size);
    put16(file, s->indices.size);
    if (!packed) {
        put16(file, s->face_mappings.size);
    }
    if (newest) {
        put16(file, s->vertex_groups.size);
    }
    if (model->layout != RST_CLASSIC_OLD) {
        put16(file, 0xff00 + model->layout);
    }
}

test_file write_model(const rst_classic_model *model, bool groups)
{
    static sections s;
    memset(&s, 0, sizeof s);
    const rst_classic_layout layout = model->layout;
    const bool bones = groups && (layout == RST_CLASSIC_FFFE || layout == RST_CLASSIC_FFFD);
    put_vertices(model, groups, bones, &s);
    put_faces(model, groups, &s);
    const test_file *packed[] = {
        &s.flags,  &s.kinds,   &s.priorities, &s.face_groups, &s.types, &s.vertex_groups,
        &s.alphas, &s.indices, &s.colors,     &s.mappings,    &s.x,     &s.y,
        &s.z,      NULL};
    const test_file *separate[] = {
        &s.mapping_kinds, &s.flags,         &s.types,  &s.kinds,   &s.priorities,
        &s.face_groups,   &s.vertex_groups, &s.alphas, &s.indices, &s.textures,
        &s.face_mappings, &s.colors,        &s.x,      &s.y,       &s.z,
        &s.mappings,      &s.cylinders,     NULL};
    test_file file = {0};
    for (const test_file **section = is_packed(layout) ? packed : separate; *section; section++) {
        for (size_t i = 0; i < (*section)->size; i++) {
            put8(&file, (*section)->data[i]);
        }
    }
    if (!is_packed(layout)) {
        put8(&file, 0); /* no further data */
    }
    if (layout == RST_CLASSIC_FFFE || layout == RST_CLASSIC_FFFD) {
        put8(&file, groups); /* whether each face has a depth bias */
        file.size += groups ? model->face_count : 0;
    }
    put_footer(model, groups, bones, &s, &file);
    return file;
}
