/* Splats in PLY: as the training code writes them, and as PlayCanvas compresses them. The latter
 * has an element "chunk" with the ranges of each 256 splats, which hold fractions of those. */
#include "formats/splats/splats.h"

#include <math.h>
#include <stdio.h>

enum {
    MAX_PROPERTIES = 256,
    MAX_REST = 3 * ((RST_MAX_SPLAT_DEGREE + 1) * (RST_MAX_SPLAT_DEGREE + 1) - 1),
    CHUNK_SPLATS = 256,
};

/* The fields that each kind of record is read into, in the order of their names below. */
enum {
    POSITION = 0,
    COLOR = 3,
    OPACITY = 6,
    ROTATION = 7,
    SCALE = 11,
    PLAIN_FIELDS = 14
};
enum {
    PACKED_POSITION,
    PACKED_ROTATION,
    PACKED_SCALE,
    PACKED_COLOR,
    PACKED_FIELDS
};
enum {
    POSITION_RANGE = 0,
    SCALE_RANGE = 6,
    COLOR_RANGE = 12,
    RANGE_FIELDS = 18
};

static const char *const plain_names[PLAIN_FIELDS] = {
    "x",     "y",     "z",     "f_dc_0", "f_dc_1",  "f_dc_2",  "opacity",
    "rot_0", "rot_1", "rot_2", "rot_3",  "scale_0", "scale_1", "scale_2"};
static const char *const packed_names[PACKED_FIELDS] = {"packed_position", "packed_rotation",
                                                        "packed_scale", "packed_color"};
static const char *const range_names[RANGE_FIELDS] = {
    "min_x",       "min_y",       "min_z",       "max_x",       "max_y",       "max_z",
    "min_scale_x", "min_scale_y", "min_scale_z", "max_scale_x", "max_scale_y", "max_scale_z",
    "min_r",       "min_g",       "min_b",       "max_r",       "max_g",       "max_b"};

typedef struct splat_file splat_file;
typedef void record_fn(const splat_file *file, size_t index, const double *fields);

/* How to read one element. */
typedef struct layout {
    const ply_element *element;
    record_fn *store;
    size_t field_count;
    struct field {
        uint16_t property, offset;
        ply_type type;
    } fields[PLAIN_FIELDS + MAX_REST];
} layout;

struct splat_file {
    ply_file *ply;
    rst_cloud cloud;
    float (*ranges)[RANGE_FIELDS];
    const layout *reading;
    uint64_t first_record; /* of its element, counted through all */
};

static bool add_field(layout *l, const char *name)
{
    size_t offset = 0;
    for (size_t i = 0; i < l->element->property_count; i++) {
        const ply_property *property = &l->element->properties[i];
        if (rst_after_word(property->name, name)) {
            l->fields[l->field_count++] =
                (struct field){(uint16_t)i, (uint16_t)offset, property->type};
            return true;
        }
        offset += ply_type_bytes(property->type);
    }
    return false;
}

/* The layout of the first element that has at least `needed` of those properties, from the first
 * on. Its `element` is NULL if there is none. */
static layout find_layout(const ply_header *header, const char *const *names, size_t count,
                          size_t needed, record_fn *store)
{
    for (size_t i = 0; i < header->element_count; i++) {
        layout l = {&header->elements[i], store};
        if (!l.element->has_lists && l.element->property_count <= MAX_PROPERTIES) {
            while (l.field_count < count && add_field(&l, names[l.field_count])) {
            }
            if (l.field_count >= needed) {
                return l;
            }
        }
    }
    return (layout){0};
}

/* Appends the higher harmonics, f_rest_0 and on, and returns their degree. They are stored channel
 * by channel, so a count that is no degree's leaves their meaning open. */
static rst_result add_rest(rst_reader *reader, layout *l, int32_t *degree)
{
    int count = 0;
    for (char name[24]; count < MAX_REST; count++) {
        snprintf(name, sizeof name, "f_rest_%d", count);
        if (!add_field(l, name)) {
            break;
        }
    }
    for (*degree = 0; 3 * ((*degree + 1) * (*degree + 1) - 1) < count;) {
        ++*degree;
    }
    RST_EXPECT(reader, 3 * ((*degree + 1) * (*degree + 1) - 1) == count,
               "its splats have %d f_rest properties, but must have 9, 24, 45 or 72", count);
    return RST_OK;
}

static void store_rest(const rst_cloud *cloud, size_t index, const double *rest, double scale,
                       double offset)
{
    const size_t count = cloud->harmonic_count;
    for (size_t k = 0; k < count; k++) {
        cloud->harmonics[index * count + k] =
            (rst_vec3){(float)(rest[k] * scale + offset), (float)(rest[count + k] * scale + offset),
                       (float)(rest[2 * count + k] * scale + offset)};
    }
}

/* Scales are logarithms, opacity is a logit, and the quaternion starts with w. */
static void store_plain(const splat_file *file, size_t index, const double *f)
{
    const rst_cloud *c = &file->cloud;
    const bool flat = file->reading->field_count == PLAIN_FIELDS - 1 + 3 * c->harmonic_count;
    c->positions[index] = (rst_vec3){(float)f[0], (float)f[1], (float)f[2]};
    c->scales[index] = (rst_vec3){rst_cloud_exp(f[SCALE]), rst_cloud_exp(f[SCALE + 1]),
                                  flat ? 0 : rst_cloud_exp(f[SCALE + 2])};
    c->rotations[index] = (rst_vec4){(float)f[ROTATION + 1], (float)f[ROTATION + 2],
                                     (float)f[ROTATION + 3], (float)f[ROTATION]};
    c->colors[index] = (rst_vec4){
        (float)(0.5 + RST_HARMONIC_0 * f[COLOR]), (float)(0.5 + RST_HARMONIC_0 * f[COLOR + 1]),
        (float)(0.5 + RST_HARMONIC_0 * f[COLOR + 2]), 1 / (1 + rst_cloud_exp(-f[OPACITY]))};
    store_rest(c, index, f + PLAIN_FIELDS - flat, 1, 0);
}

static void store_ranges(const splat_file *file, size_t index, const double *fields)
{
    const bool has_colors = file->reading->field_count == RANGE_FIELDS;
    for (size_t k = 0; k < RANGE_FIELDS; k++) {
        file->ranges[index][k] =
            k < COLOR_RANGE || has_colors ? (float)fields[k] : (float)(k >= COLOR_RANGE + 3);
    }
}

static float fraction(uint32_t word, int shift, int bits)
{
    const uint32_t most = (1u << bits) - 1;
    return (float)(word >> shift & most) / (float)most;
}

static rst_vec3 within(const float range[6], float x, float y, float z)
{
    return (rst_vec3){range[0] + (range[3] - range[0]) * x, range[1] + (range[4] - range[1]) * y,
                      range[2] + (range[5] - range[2]) * z};
}

static rst_vec3 unpack_vector(const float range[6], uint32_t word)
{
    return within(range, fraction(word, 21, 11), fraction(word, 11, 10), fraction(word, 0, 11));
}

static void store_packed(const splat_file *file, size_t index, const double *fields)
{
    uint32_t words[PACKED_FIELDS];
    for (size_t k = 0; k < PACKED_FIELDS; k++) {
        words[k] = fabs(fields[k]) <= UINT32_MAX ? (uint32_t)(int64_t)fields[k] : 0;
    }
    const rst_cloud *c = &file->cloud;
    const float *ranges = file->ranges[index / CHUNK_SPLATS];
    c->positions[index] = unpack_vector(ranges + POSITION_RANGE, words[PACKED_POSITION]);
    const rst_vec3 logs = unpack_vector(ranges + SCALE_RANGE, words[PACKED_SCALE]);
    c->scales[index] =
        (rst_vec3){rst_cloud_exp(logs.x), rst_cloud_exp(logs.y), rst_cloud_exp(logs.z)};

    float others[3], q[4];
    for (int k = 0; k < 3; k++) {
        others[k] = (fraction(words[PACKED_ROTATION], 20 - 10 * k, 10) - 0.5f) * (float)M_SQRT2;
    }
    rst_complete_quaternion(others, words[PACKED_ROTATION] >> 30, q);
    c->rotations[index] = (rst_vec4){q[1], q[2], q[3], q[0]};

    const uint32_t rgba = words[PACKED_COLOR];
    const rst_vec3 rgb = within(ranges + COLOR_RANGE, fraction(rgba, 24, 8), fraction(rgba, 16, 8),
                                fraction(rgba, 8, 8));
    c->colors[index] = (rst_vec4){rgb.x, rgb.y, rgb.z, fraction(rgba, 0, 8)};
}

static void store_packed_rest(const splat_file *file, size_t index, const double *fields)
{
    store_rest(&file->cloud, index, fields, 8.0 / 255, -4);
}

static rst_result read_chunk(void *argument, rst_chunk *chunk)
{
    const splat_file *file = argument;
    const layout *l = file->reading;
    const ply_header *header = &file->ply->header;
    const ply_chunk *records = &file->ply->chunks[chunk->index];
    const char *at = header->text ? rst_skip_blanks(chunk->start, chunk->end) : chunk->start;
    for (uint64_t n = records->first; n < records->first + records->count; n++) {
        const char *record = at;
        at = header->text ? rst_next_line(at, chunk->end) : at + l->element->least_bytes;
        if (n - file->first_record >= l->element->count) {
            continue; /* lines of another element */
        }
        double values[MAX_PROPERTIES], fields[RST_COUNT(l->fields)];
        const size_t count = l->element->property_count;
        if (header->text && rst_parse_numbers(&record, values, count) < count) {
            return rst_chunk_expected(chunk, record, "a number");
        }
        for (size_t k = 0; k < l->field_count; k++) {
            const struct field field = l->fields[k];
            fields[k] = header->text ? values[field.property]
                                     : ply_binary_value(record + field.offset, field.type,
                                                        header->big_endian);
        }
        l->store(file, (size_t)(n - file->first_record), fields);
    }
    return RST_OK;
}

static rst_result read_element(splat_file *file, const rst_chunks *chunks, const layout *l)
{
    file->reading = l;
    file->first_record = rst_ply_select(file->ply, chunks, l->element);
    return rst_for_each_chunk(file->ply->reader, chunks, read_chunk, file);
}

/* Without scale_2 they are the flat splats of 2D Gaussian splatting. */
static layout plain_layout(const ply_header *header)
{
    return find_layout(header, plain_names, PLAIN_FIELDS, PLAIN_FIELDS - 1, store_plain);
}

static layout packed_layout(const ply_header *header)
{
    return find_layout(header, packed_names, PACKED_FIELDS, PACKED_FIELDS, store_packed);
}

bool rst_ply_holds_splats(const ply_header *header)
{
    return plain_layout(header).element || packed_layout(header).element;
}

static rst_result read_plain(splat_file *file, layout splats)
{
    rst_reader *reader = file->ply->reader;
    int32_t degree = 0;
    RST_TRY(add_rest(reader, &splats, &degree));
    rst_chunks chunks;
    file->ply->vertices = splats.element;
    RST_TRY(rst_ply_split(file->ply, &chunks));
    RST_TRY(rst_cloud_reserve(reader, splats.element->count, degree, &file->cloud));
    return read_element(file, &chunks, &splats);
}

static rst_result read_packed(splat_file *file, layout splats)
{
    ply_file *ply = file->ply;
    rst_reader *reader = ply->reader;
    const uint64_t count = splats.element->count;
    const layout ranges =
        find_layout(&ply->header, range_names, RANGE_FIELDS, COLOR_RANGE, store_ranges);
    RST_EXPECT(reader, ranges.element && ranges.element->count >= (count + 255) / CHUNK_SPLATS,
               "its packed splats lack the chunks that give their ranges");
    layout rest = find_layout(&ply->header, (const char *[]){"f_rest_0"}, 1, 1, store_packed_rest);
    int32_t degree = 0;
    ply->vertices = RST_MAX(splats.element, ranges.element); /* the last that is needed */
    if (rest.element) {
        RST_EXPECT(reader, rest.element->count == count, "it has harmonics for other splats");
        rest.field_count = 0;
        RST_TRY(add_rest(reader, &rest, &degree));
        ply->vertices = RST_MAX(ply->vertices, rest.element);
    }
    rst_chunks chunks;
    RST_TRY(rst_ply_split(ply, &chunks));
    RST_TRY(rst_cloud_reserve(reader, count, degree, &file->cloud));
    file->ranges = rst_scratch(reader, (size_t)ranges.element->count, sizeof *file->ranges);
    RST_NEED(reader, file->ranges);
    RST_TRY(read_element(file, &chunks, &ranges));
    RST_TRY(read_element(file, &chunks, &splats));
    return rest.element ? read_element(file, &chunks, &rest) : RST_OK;
}

rst_result rst_read_ply_splats(ply_file *ply)
{
    splat_file file = {ply};
    const layout plain = plain_layout(&ply->header);
    const layout packed = packed_layout(&ply->header);
    RST_EXPECT(ply->reader, plain.element || packed.element, "it holds no splats");
    RST_TRY(plain.element ? read_plain(&file, plain) : read_packed(&file, packed));
    ply->reader->rounds = false;
    ply->reader->model->up = RST_MODEL_Y_DOWN;
    return rst_cloud_finish(ply->reader, &file.cloud);
}
