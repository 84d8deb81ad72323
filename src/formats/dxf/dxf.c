/* Records, layers and blocks. */
#include "formats/dxf/dxf.h"

#include "formats/faces/faces.h"
#include "formats/read/whole_text.h"

#include <rastrum/math.h>

#include <stdlib.h>

RST_DECLARE_READER(dxf);

enum {
    BY_BLOCK = 0,
    BY_LAYER = 256,
    FROZEN = 1,
    MAX_NESTING = 64,
};

typedef struct dxf {
    rst_reader *reader;
    const char *end, *entities;
    dxf_layer *layers, **next_layer;
    size_t layer_count;
    rst_buffer points;
} dxf;

/* What a name stands for. Layers and blocks may share one. */
typedef struct named {
    dxf_layer layer;
    const char *block;
} named;

/* A value may be empty, so blank lines count. */
static const char *after_line(const char *at, const char *end)
{
    at = rst_line_end(at, end);
    return at < end ? at + 1 + (at[0] == '\r' && at[1] == '\n') : end;
}

dxf_pair rst_dxf_pair(const char *at, const char *end)
{
    int64_t code = -1;
    const char *rest = at < end ? rst_parse_integer(rst_skip_spaces(at), &code) : NULL;
    const char *value = rest ? after_line(rest, end) : end;
    if (value >= end || code < 0 || code > INT16_MAX) {
        return (dxf_pair){-1, at, end};
    }
    return (dxf_pair){(int)code, rst_skip_spaces(value), after_line(value, end)};
}

double rst_dxf_number(dxf_pair pair)
{
    double value = 0;
    return rst_parse_number(pair.value, &value) && isfinite(value) ? value : 0;
}

dxf_record rst_dxf_record(const char *at, const char *end)
{
    dxf_record r = {rst_dxf_pair(at, end), .numbers[62] = BY_LAYER, .true_color = -1,
                    .normal.z = 1};
    if (rst_dxf_is(&r, "INSERT")) {
        r.numbers[41] = r.numbers[42] = r.numbers[43] = 1;
    }
    /* A face's fourth corner is by default its third. In a spline those codes are the tangents. */
    bool has_fourth = rst_dxf_is(&r, "SPLINE");
    r.end = r.first.next;
    for (dxf_pair p; (p = rst_dxf_pair(r.end, end)).code > 0; r.end = p.next) {
        if (p.code == 2 || p.code == 8) {
            *(p.code == 2 ? &r.name : &r.layer) = p.value;
        } else if (p.code >= 10 && p.code < DXF_CODES) {
            r.numbers[p.code] = rst_dxf_number(p);
            has_fourth |= p.code == 13;
        } else if (p.code == 210 || p.code == 220 || p.code == 230) {
            *(p.code == 210   ? &r.normal.x
              : p.code == 220 ? &r.normal.y
                              : &r.normal.z) = rst_dxf_number(p);
        } else if (p.code == 420) {
            r.true_color = rst_dxf_number(p);
        }
    }
    for (int code = 13; !has_fourth && code < 40; code += 10) {
        r.numbers[code] = r.numbers[code - 1];
    }
    r.normal.z = dvec3_dot(r.normal, r.normal) > 0 ? r.normal.z : 1;
    return r;
}

/* AutoCAD's colour index: nine names; 24 hues in five shades, each full and pale; six greys. */
static int32_t indexed_color(int32_t index)
{
    static const int32_t first[] = {-1,       0xff0000, 0xffff00, 0x00ff00, 0x00ffff,
                                    0x0000ff, 0xff00ff, -1,       0x808080, 0xc0c0c0};
    static const int32_t shades[] = {255, 204, 153, 127, 76},
                         greys[] = {51, 91, 132, 173, 214, 255};
    if (index < 10 || index >= 250) {
        return index < 10 ? first[index] : greys[index - 250] * 0x010101;
    }
    int32_t rgb = 0;
    for (int c = 0; c < 3; c++) {
        const int32_t away =
            abs((index / 10 - 1 + 36 - 8 * c) % 24 - 12); /* from the channel's hue */
        const int32_t quarters = RST_CLAMP(8 - away, 0, 4);
        rgb = rgb << 8 | shades[index % 10 / 2] * (index % 2 ? 4 + quarters : 2 * quarters) / 8;
    }
    return rgb;
}

int32_t rst_dxf_color(const dxf_record *record, int32_t of_layer, int32_t of_block)
{
    const int32_t index = abs(rst_dxf_integer(record, 62));
    return record->true_color >= 0 ? (int32_t)fmod(record->true_color, 0x1000000)
           : index == BY_BLOCK     ? of_block
           : index >= BY_LAYER     ? of_layer
                                   : indexed_color(index);
}

static rst_result look_up(dxf *d, const char *value, named **out)
{
    char name[256] = "0";
    if (value) {
        const size_t length = RST_MIN(rst_rest_of_line(value), sizeof name - 1);
        memcpy(name, value, length);
        name[length] = '\0';
    }
    RST_NEED(d->reader, *out = rst_memo_get_name(d->reader, RST_MEMO_DXF_NAME, name, sizeof **out));
    dxf_layer *layer = &(*out)->layer;
    if (!layer->name) {
        RST_NEED(d->reader, layer->name = rst_keep_name(d->reader, name, strlen(name)));
        layer->color = -1;
        *d->next_layer = layer;
        d->next_layer = &layer->next;
        d->layer_count++;
    }
    return RST_OK;
}

static void read_units(rst_model *model, const dxf_record *header)
{
    static const double meters[] = {0, 0.0254, 0.3048, 1609.344, 0.001, 0.01, 1, 1000};
    for (dxf_pair p = header->first; (p = rst_dxf_pair(p.next, header->end)).code > 0;) {
        if (p.code == 9 && rst_after_word(p.value, "$INSUNITS")) {
            const double unit = rst_dxf_number(rst_dxf_pair(p.next, header->end));
            model->meters_per_unit = unit >= 0 && unit < 8 ? meters[(int)unit] : 0;
        }
    }
}

/* Notes the layers, and where the blocks and the entities start. */
static rst_result index_records(dxf *d, const char *text)
{
    dxf_pair comment = {.next = text};
    while (rst_dxf_pair(comment.next, d->end).code > 0) {
        comment = rst_dxf_pair(comment.next, d->end);
    }
    bool in_section = false;
    dxf_record r = rst_dxf_record(comment.next, d->end);
    for (const char *at = comment.next; r.first.code == 0; r = rst_dxf_record(at = r.end, d->end)) {
        named *entry = NULL;
        if (rst_dxf_is(&r, "SECTION")) {
            d->entities = r.name && rst_after_word(r.name, "ENTITIES") ? r.end : d->entities;
            read_units(d->reader->model, &r);
        } else if (rst_dxf_is(&r, "LAYER")) {
            RST_TRY(look_up(d, r.name, &entry));
            entry->layer.color = rst_dxf_color(&r, -1, -1);
            entry->layer.hidden = r.numbers[62] < 0 || rst_dxf_integer(&r, 70) & FROZEN;
        } else if (rst_dxf_is(&r, "BLOCK")) {
            RST_TRY(look_up(d, r.name, &entry));
            entry->block = at;
        }
        in_section = !rst_dxf_is(&r, "ENDSEC") && !rst_dxf_is(&r, "EOF");
    }
    RST_EXPECT(d->reader, d->entities && !in_section, "the file is truncated or damaged");
    return RST_OK;
}

static rst_result draw_entities(dxf *d, const char *at, const dxf_pen *outer, int nesting);

/* A block is moved to its base point, scaled, turned and placed, in rows and columns of copies. */
static rst_result draw_insert(dxf *d, const dxf_record *insert, dxf_pen pen, int nesting)
{
    named *entry = NULL;
    RST_TRY(look_up(d, insert->name, &entry));
    if (!entry->block) {
        return rst_warn(d->reader, "the block \"%.100s\" is not defined", entry->layer.name);
    }
    RST_EXPECT(d->reader, nesting < MAX_NESTING, "the block \"%.100s\" is inside itself",
               entry->layer.name);
    const int32_t columns = RST_MAX(rst_dxf_integer(insert, 70), 1),
                  rows = RST_MAX(rst_dxf_integer(insert, 71), 1);
    RST_TRY(RST_CHARGE(d->reader, instances, (uint64_t)columns * rows));
    const dxf_record block = rst_dxf_record(entry->block, d->end);
    const double *n = insert->numbers, *base = block.numbers;
    const double sine = rst_sin(n[50] * (M_PI / 180)), cosine = rst_cos(n[50] * (M_PI / 180));
    rst_dxf_enter_plane(&pen, insert->normal);
    const rst_affine placed = rst_affine_multiply(
        &pen.to_world,
        (rst_affine){{{cosine, sine}, {-sine, cosine}, {0, 0, 1}, {n[10], n[20], n[30]}}});
    for (int32_t row = 0; row < rows; row++) {
        for (int32_t column = 0; column < columns; column++) {
            pen.to_world = rst_affine_multiply(
                &placed, (rst_affine){{{n[41]},
                                       {0, n[42]},
                                       {0, 0, n[43]},
                                       {column * n[44] - n[41] * base[10],
                                        row * n[45] - n[42] * base[20], -n[43] * base[30]}}});
            RST_TRY(draw_entities(d, block.end, &pen, nesting + 1));
        }
    }
    return RST_OK;
}

static rst_result draw_entities(dxf *d, const char *at, const dxf_pen *outer, int nesting)
{
    for (;;) {
        const dxf_record e = rst_dxf_record(at, d->end);
        if (e.first.code != 0 || rst_dxf_is(&e, "ENDSEC") || rst_dxf_is(&e, "ENDBLK")) {
            return RST_OK;
        }
        RST_TRY(RST_CHARGE(d->reader, unpacked_bytes, nesting ? (uint64_t)(e.end - at) + 100 : 0));
        at = e.end;
        const bool on_paper = e.numbers[67] != 0, invisible = e.numbers[60] != 0;
        if (on_paper || invisible || rst_dxf_is(&e, "VERTEX") || rst_dxf_is(&e, "SEQEND") ||
            rst_dxf_is(&e, "VIEWPORT")) {
            continue;
        }
        named *entry = NULL;
        RST_TRY(look_up(d, e.layer, &entry));
        dxf_pen pen = *outer;
        /* In a block, layer 0 stands for that of the reference. */
        pen.layer = nesting && strcmp(entry->layer.name, "0") == 0 ? outer->layer : &entry->layer;
        pen.color = rst_dxf_color(&e, pen.layer->color, outer->color);
        if (!pen.layer->hidden) {
            RST_TRY(rst_dxf_is(&e, "INSERT") ? draw_insert(d, &e, pen, nesting)
                                             : rst_dxf_draw(&pen, &e));
        }
    }
}

static rst_result add_part(dxf *d, const dxf_layer *layer, int kind, rst_model_mesh *mesh)
{
    const rst_buffer *positions = &layer->positions[kind], *colors = &layer->colors[kind];
    const rst_faces faces = {
        .topology = kind ? RST_MODEL_LINES : RST_MODEL_TRIANGLES,
        .positions = {positions->data, positions->size / sizeof(rst_vec3), 3},
        .corners = {layer->corners[kind].data, layer->corners[kind].size / sizeof(int32_t)},
        .colors = {{colors->data, colors->size / sizeof(rst_vec3), 3}, .per_face = true},
    };
    rst_model_part *part = (rst_model_part *)&mesh->parts[mesh->part_count];
    RST_TRY(positions->size ? rst_faces_to_part(d->reader, &faces, false, part) : RST_OK);
    part->material = d->reader->model->materials;
    mesh->part_count += part->vertex_count > 0;
    return RST_OK;
}

static rst_result add_meshes(dxf *d)
{
    rst_model *model = d->reader->model;
    rst_model_mesh *meshes = rst_keep(d->reader, d->layer_count + 1, sizeof *meshes);
    rst_model_material *material = rst_keep(d->reader, 1, sizeof *material);
    RST_NEED(d->reader, meshes && material);
    *material = rst_model_plain_material(true);
    model->meshes = meshes;
    model->materials = material;
    model->material_count = 1;
    for (const dxf_layer *layer = d->layers; layer; layer = layer->next) {
        rst_model_mesh *mesh = &meshes[model->mesh_count];
        *mesh = (rst_model_mesh){layer->name, 0, rst_keep(d->reader, 2, sizeof(rst_model_part))};
        RST_NEED(d->reader, mesh->parts);
        RST_TRY(add_part(d, layer, 0, mesh));
        RST_TRY(add_part(d, layer, 1, mesh));
        RST_TRY(RST_CHARGE(d->reader, instances, mesh->part_count));
        model->mesh_count += mesh->part_count > 0;
    }
    const char *const *warnings = d->reader->warnings.data;
    RST_EXPECT(d->reader, model->mesh_count || !d->reader->warnings.size,
               "nothing in it can be drawn: %s", warnings[0]);
    return RST_OK;
}

rst_match rst_match_dxf(const rst_file_head *head)
{
    dxf_pair pair = rst_dxf_pair(head->first_word, head->end);
    while (pair.code == 999) { /* a comment */
        pair = rst_dxf_pair(pair.next, head->end);
    }
    return (pair.code == 0 && rst_after_word(pair.value, "SECTION")) ||
                   rst_head_starts(head, "AutoCAD Binary DXF")
               ? RST_MATCH_CONTENT
           : rst_same_name(head->extension, "dxf") ? RST_MATCH_EXTENSION
                                                   : RST_MATCH_NONE;
}

rst_result rst_read_dxf(rst_reader *reader)
{
    char *text = NULL;
    size_t size = 0;
    RST_TRY(rst_read_whole_text(reader, &reader->source, &text, &size));
    if (rst_after_prefix(text, "AutoCAD Binary DXF")) {
        return RST_FAIL(reader, RST_ERR_UNSUPPORTED,
                        "binary DXF is not supported; save it as text");
    }
    reader->model->up = RST_MODEL_Z_UP;
    reader->rounds = true;
    dxf d = {reader, text + size, .next_layer = &d.layers};
    const dxf_pen pen = {reader, d.end, rst_affine_translation((double[3]){0}), .color = -1,
                         .points = &d.points};
    rst_result result = index_records(&d, text);
    result = result == RST_OK ? draw_entities(&d, d.entities, &pen, 0) : result;
    result = result == RST_OK ? add_meshes(&d) : result;
    for (dxf_layer *layer = d.layers; layer; layer = layer->next) {
        for (int kind = 0; kind < 2; kind++) {
            rst_buffer_free(reader->ctx, &layer->positions[kind]);
            rst_buffer_free(reader->ctx, &layer->corners[kind]);
            rst_buffer_free(reader->ctx, &layer->colors[kind]);
        }
    }
    rst_buffer_free(reader->ctx, &d.points);
    return result;
}
