/* AutoCAD's DXF, as text. Lines come in pairs, a group code and a value, and code 0 starts a
 * record. dxf.c walks the records and expands blocks; entities.c and curves.c turn each into faces
 * or lines, which gather by layer. */
#ifndef RST_FORMATS_DXF_H
#define RST_FORMATS_DXF_H

#include "formats/read/format.h"
#include "model/affine.h"

typedef struct dxf_pair {
    int code;          /* -1 at the end of the text, or where it makes no sense */
    const char *value; /* to the end of its line */
    const char *next;
} dxf_pair;

enum {
    DXF_CODES = 100
};

typedef struct dxf_record {
    dxf_pair first;
    const char *end;
    const char *name, *layer;  /* values, or NULL */
    double numbers[DXF_CODES]; /* the last of each code, or its default */
    double true_color;         /* 0xRRGGBB, or -1 */
    dvec3 normal;
} dxf_record;

typedef struct dxf_layer {
    const char *name;
    int32_t color; /* 0xRRGGBB, or -1 for the default */
    bool hidden;
    /* For triangles, then lines: the arrays of an rst_faces. */
    rst_buffer positions[2], corners[2], colors[2];
    struct dxf_layer *next;
} dxf_layer;

/* Where an entity is drawn, and how. */
typedef struct dxf_pen {
    rst_reader *reader;
    const char *end; /* of the text */
    rst_affine to_world;
    dxf_layer *layer;
    int32_t color;
    rst_model_topology topology; /* of the open run */
    size_t run_length;
    rst_buffer *points; /* scratch, of dvec3 */
} dxf_pen;

/* dxf.c */

dxf_pair rst_dxf_pair(const char *at, const char *end);
double rst_dxf_number(dxf_pair pair);

/* The record that starts at `at`. Its code is not 0 if there is none. */
dxf_record rst_dxf_record(const char *at, const char *end);

/* A record's own colour as 0xRRGGBB, or one of the two that it may refer to; -1 for the default. */
int32_t rst_dxf_color(const dxf_record *record, int32_t of_layer, int32_t of_block);

/* The point whose x has that code. */
static inline dvec3 rst_dxf_point(const dxf_record *record, int code)
{
    return (dvec3){record->numbers[code], record->numbers[code + 10], record->numbers[code + 20]};
}

static inline int32_t rst_dxf_integer(const dxf_record *record, int code)
{
    return (int32_t)RST_CLAMP(record->numbers[code], -INT32_MAX, INT32_MAX);
}

static inline bool rst_dxf_is(const dxf_record *record, const char *type)
{
    return record->first.code == 0 && rst_after_word(record->first.value, type);
}

/* entities.c */

/* Draws any entity but INSERT, or warns of it. */
rst_result rst_dxf_draw(dxf_pen *pen, const dxf_record *entity);

/* Adds a corner to the open face or polyline, and ends that. */
rst_result rst_dxf_corner(dxf_pen *pen, dvec3 point);
rst_result rst_dxf_end_run(dxf_pen *pen);

/* Makes the pen draw in an entity's own plane. */
void rst_dxf_enter_plane(dxf_pen *pen, dvec3 normal);

/* curves.c: each adds corners to the open polyline. */

/* center + u cos t + v sin t, for t from `start` on. */
rst_result rst_dxf_arc(dxf_pen *pen, dvec3 center, dvec3 u, dvec3 v, double start, double sweep);

/* From `from`, which was added, to `to`. The bulge is the tangent of a quarter of the arc's angle.
 */
rst_result rst_dxf_segment(dxf_pen *pen, dvec3 from, dvec3 to, double bulge);
rst_result rst_dxf_spline(dxf_pen *pen, const dxf_record *entity);

#endif
