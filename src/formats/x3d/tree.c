/* The tree of nodes, and the values in it. */
#include "formats/x3d/x3d.h"

#include <rastrum/math.h>

#include <math.h>
#include <stdio.h>

enum {
    MAX_FIELDS = 256 /* values in a node, as they are searched one by one */
};

rst_result rst_x3d_new_node(x3d *x, const x3d_file *file, const char *type, x3d_node **out)
{
    RST_TRY(RST_CHARGE(x->reader, unpacked_bytes, sizeof **out));
    RST_NEED(x->reader, *out = rst_scratch(x->reader, 1, sizeof **out));
    **out = (x3d_node){type, "", file};
    x->shape_count += rst_x3d_is(*out, "Shape");
    x->texture_count += rst_x3d_is(*out, "ImageTexture");
    return RST_OK;
}

static rst_result new_field(x3d *x, x3d_field field, x3d_field **out)
{
    RST_TRY(RST_CHARGE(x->reader, unpacked_bytes, sizeof field));
    RST_NEED(x->reader, *out = rst_scratch(x->reader, 1, sizeof field));
    **out = field;
    return RST_OK;
}

/* Values come first, so that finding one never walks a group's children. */
rst_result rst_x3d_add_child(x3d *x, x3d_node *parent, const char *field, x3d_node *child)
{
    x3d_field **end = parent->last_field ? &parent->last_field->next : &parent->fields;
    RST_TRY(new_field(x, (x3d_field){field, .child = child}, end));
    parent->last_field = *end;
    return RST_OK;
}

rst_result rst_x3d_add_value(x3d *x, x3d_node *node, const char *field, const char *text,
                             size_t length)
{
    size_t count = 0;
    for (const x3d_field *f = node->fields; f && f->text; f = f->next) {
        RST_EXPECT(x->reader, ++count < MAX_FIELDS, "a node has %d fields or more", MAX_FIELDS);
    }
    RST_TRY(RST_CHARGE(x->reader, unpacked_bytes, length + 1 + RST_TEXT_PADDING));
    char *copy = rst_scratch(x->reader, length + 1 + RST_TEXT_PADDING, 1);
    RST_NEED(x->reader, copy);
    const bool strings = memchr(text, '"', length) != NULL;
    for (size_t i = 0; i < length; i++) {
        copy[i] = (char)((text[i] == ',' && !strings) || !text[i] ? ' ' : text[i]);
    }
    RST_TRY(new_field(x, (x3d_field){field, copy, .next = node->fields}, &node->fields));
    node->last_field = node->last_field ? node->last_field : node->fields;
    return RST_OK;
}

static x3d_node **definition(x3d *x, const x3d_file *file, const char *name)
{
    char key[512];
    snprintf(key, sizeof key, "%p %s", (const void *)file, name);
    return rst_memo_get(x->reader, RST_MEMO_X3D_NODE, key, strlen(key), sizeof(x3d_node *));
}

rst_result rst_x3d_define(x3d *x, x3d_node *node, const char *name)
{
    x3d_node **slot = definition(x, node->file, name);
    RST_NEED(x->reader, slot && (node->name = rst_keep_name(x->reader, name, strlen(name))));
    *slot = node;
    return RST_OK;
}

rst_result rst_x3d_find(x3d *x, const x3d_file *file, const char *name, x3d_node **out)
{
    x3d_node **slot = definition(x, file, name);
    RST_NEED(x->reader, slot);
    *out = *slot;
    return *out ? RST_OK : rst_warn(x->reader, "the node \"%.100s\" is not defined", name);
}

rst_result rst_x3d_route(x3d *x, const x3d_file *file, const char *from, const char *to,
                         const char *to_field)
{
    static const char *const fields[] = {[RST_MODEL_TRANSLATION] = "translation",
                                         [RST_MODEL_ROTATION] = "rotation",
                                         [RST_MODEL_SCALE] = "scale"};
    x3d_node **source = definition(x, file, from), **target = definition(x, file, to);
    RST_NEED(x->reader, source && target);
    if (!*source || !*target) {
        return RST_OK;
    }
    to_field += rst_after_prefix(to_field, "set_") ? strlen("set_") : 0;
    if (strcmp(to_field, "fraction") == 0 && rst_x3d_is(*source, "TimeSensor")) {
        (*target)->clock = *source;
    }
    for (size_t i = 0; i < RST_COUNT(fields); i++) {
        if (strcmp(to_field, fields[i]) == 0 &&
            rst_x3d_is(*source, i == RST_MODEL_ROTATION ? "OrientationInterpolator"
                                                        : "PositionInterpolator")) {
            (*target)->drivers[i] = *source;
        }
    }
    return RST_OK;
}

bool rst_x3d_is(const x3d_node *node, const char *types)
{
    return node && rst_is_listed(types, node->type);
}

x3d_node *rst_x3d_child(const x3d_node *node, const char *types)
{
    for (const x3d_field *f = node ? node->fields : NULL; f; f = f->next) {
        if (rst_x3d_is(f->child, types)) {
            return f->child;
        }
    }
    return NULL;
}

static x3d_field *find_value(const x3d_node *node, const char *field)
{
    for (x3d_field *f = node ? node->fields : NULL; f && f->text; f = f->next) {
        if (rst_same_name(f->name, field)) {
            return f;
        }
    }
    return NULL;
}

static const char *skip_blanks(const char *at)
{
    while (*at && rst_ends_word(*at)) {
        at++;
    }
    return at;
}

const char *rst_x3d_text(const x3d_node *node, const char *field)
{
    const x3d_field *found = find_value(node, field);
    return found ? skip_blanks(found->text) : "";
}

bool rst_x3d_flag(const x3d_node *node, const char *field, bool otherwise)
{
    const char *text = rst_x3d_text(node, field);
    return *text ? rst_lower(*text) == 't' || *text == '1' : otherwise;
}

bool rst_x3d_numbers(const x3d_node *node, const char *field, double *values, size_t count)
{
    const char *at = rst_x3d_text(node, field);
    size_t found = 0;
    for (double value = 0; found < count && *at; at = skip_blanks(at)) {
        at = rst_parse_number(at, &value);
        if (!at || !isfinite(value)) {
            break;
        }
        values[found++] = value;
    }
    return found > 0;
}

double rst_x3d_number(const x3d_node *node, const char *field, double otherwise)
{
    rst_x3d_numbers(node, field, &otherwise, 1);
    return otherwise;
}

/* Both kinds of value take four bytes. */
static rst_result parse_array(x3d *x, const x3d_node *node, const x3d_field *field, bool integers,
                              void **values, size_t *count)
{
    size_t words = 0;
    for (const char *at = field->text; *at; at++) {
        words += !rst_ends_word(at[0]) && rst_ends_word(at[1]);
    }
    RST_TRY(RST_CHARGE(x->reader, unpacked_bytes, (uint64_t)words * 4));
    RST_NEED(x->reader, *values = rst_scratch(x->reader, words, 4));
    *count = words;
    const char *at = field->text;
    for (size_t i = 0; i < words; i++) {
        const char *word = skip_blanks(at);
        double value = 0;
        at = rst_parse_number(word, &value);
        RST_EXPECT(x->reader, at && rst_ends_word(*at),
                   "the %s of a %s holds \"%.*s\", not a number", field->name, node->type,
                   (int)RST_MIN(rst_skip_word(word) - word, 40), word);
        if (integers) {
            ((int32_t *)*values)[i] = value >= 0 ? (int32_t)RST_MIN(value, INT32_MAX) : -1;
        } else {
            ((float *)*values)[i] = (float)value;
        }
    }
    return RST_OK;
}

rst_result rst_x3d_floats(x3d *x, const x3d_node *node, const char *field, size_t width,
                          rst_float_array *out)
{
    x3d_field *found = find_value(node, field);
    if (found && !found->floats) {
        void *values = NULL;
        RST_TRY(parse_array(x, node, found, false, &values, &found->float_count));
        found->floats = values;
    }
    *out = found ? (rst_float_array){found->floats, found->float_count / width, width}
                 : (rst_float_array){.width = width};
    return RST_OK;
}

rst_result rst_x3d_indices(x3d *x, const x3d_node *node, const char *field, rst_index_array *out)
{
    *out = (rst_index_array){0};
    const x3d_field *found = find_value(node, field);
    void *values = NULL;
    RST_TRY(found ? parse_array(x, node, found, true, &values, &out->count) : RST_OK);
    out->values = values;
    return RST_OK;
}

/* In XML a single name often goes without its quotes. */
rst_result rst_x3d_next_url(x3d *x, const x3d_node *node, const char **at, const char **out)
{
    const char *start = *at + strspn(*at, " \t\r\n,");
    const bool quoted = *start == '"';
    start += quoted;
    const size_t length = strcspn(start, "\"");
    *at = start + length + (start[length] == '"');
    *out = NULL;
    if (length || quoted) {
        const size_t size = strlen(node->file->folder) + length + 1;
        char *url = rst_scratch(x->reader, size, 1);
        RST_NEED(x->reader, url);
        const bool absolute = *start == '/' || memchr(start, ':', length);
        snprintf(url, size, "%s%.*s", absolute ? "" : node->file->folder,
                 (int)RST_MIN(length, RST_MAX_PATH), start);
        *out = url;
    }
    return RST_OK;
}

rst_result rst_x3d_set_unit(x3d *x, x3d_file *file, const char *category, const char *factor)
{
    double *unit = rst_same_name(category, "angle")    ? &file->radians
                   : rst_same_name(category, "length") ? &file->meters
                                                       : NULL;
    if (unit) {
        x3d_field field = {.name = category, .text = factor};
        *unit = rst_x3d_number(&(x3d_node){.fields = &field}, category, 0);
        RST_EXPECT(x->reader, *unit > 0 && isfinite(*unit),
                   "its unit of %s is not a positive number", category);
    }
    return RST_OK;
}

double rst_x3d_radians(const x3d_node *node, double angle)
{
    return node && node->file->radians > 0 ? angle * node->file->radians : angle;
}

rst_vec4 rst_x3d_quaternion(const x3d_node *node, const double r[4])
{
    const double angle = rst_x3d_radians(node, r[3]);
    const double length = sqrt(r[0] * r[0] + r[1] * r[1] + r[2] * r[2]);
    if (!(length > 0) || !isfinite(length + angle)) {
        return (rst_vec4){0, 0, 0, 1};
    }
    const double scale = rst_sin(angle / 2) / length;
    return (rst_vec4){(float)(r[0] * scale), (float)(r[1] * scale), (float)(r[2] * scale),
                      (float)rst_cos(angle / 2)};
}
