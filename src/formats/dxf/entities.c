/* The entities that are drawn. The numbers are the DXF reference's group codes. */
#include "formats/dxf/dxf.h"

#include <stdlib.h>

/* A POLYLINE's flags. */
enum {
    CLOSED = 1,
    IN_SPACE = 8,
    GRID = 16,
    CLOSED_ACROSS = 32,
    POLYFACE = 64,
};

/* A VERTEX's. */
enum {
    SPLINE_FRAME = 16,
    IS_POINT = 64,
    IN_POLYFACE = 128,
};

rst_result rst_dxf_corner(dxf_pen *pen, dvec3 point)
{
    rst_reader *reader = pen->reader;
    const int kind = pen->topology == RST_MODEL_LINES;
    const double *origin = reader->origin;
    const rst_vec3 at = dvec3_round(dvec3_subtract(rst_affine_point(&pen->to_world, point),
                                                   (dvec3){origin[0], origin[1], origin[2]}));
    const size_t index = pen->layer->positions[kind].size / sizeof at;
    RST_EXPECT(reader, index < INT32_MAX, "a layer has 2^31 corners or more");
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, 2 * sizeof at));
    RST_TRY(
        RST_CHARGE(reader, triangles, ++pen->run_length >= rst_model_topology_size(pen->topology)));
    RST_TRY(rst_append(reader, &pen->layer->positions[kind], &at, sizeof at));
    return rst_append(reader, &pen->layer->corners[kind], &(int32_t){(int32_t)index},
                      sizeof(int32_t));
}

rst_result rst_dxf_end_run(dxf_pen *pen)
{
    /* The default is white on a black screen and black on paper, so here it is a grey. */
    const int kind = pen->topology == RST_MODEL_LINES;
    const int32_t rgb = pen->color >= 0 ? pen->color : kind ? 0x606060 : 0xcbcbcb;
    const float color[3] = {(float)(rgb >> 16 & 255) / 255, (float)(rgb >> 8 & 255) / 255,
                            (float)(rgb & 255) / 255};
    if (!pen->run_length) {
        return RST_OK;
    }
    pen->run_length = 0;
    RST_TRY(rst_append(pen->reader, &pen->layer->colors[kind], color, sizeof color));
    return rst_append(pen->reader, &pen->layer->corners[kind], &(int32_t){-1}, sizeof(int32_t));
}

/* The reference's "arbitrary axis algorithm". */
void rst_dxf_enter_plane(dxf_pen *pen, dvec3 normal)
{
    const dvec3 z = dvec3_unit(normal);
    const bool near_pole = fabs(z.x) < 1.0 / 64 && fabs(z.y) < 1.0 / 64;
    const dvec3 x = dvec3_unit(dvec3_cross((dvec3){0, near_pole, !near_pole}, z)),
                y = dvec3_cross(z, x);
    pen->to_world = rst_affine_multiply(
        &pen->to_world, (rst_affine){{{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}}});
}

/* A triangle is written as a quad that repeats a corner. */
static rst_result draw_quad(dxf_pen *pen, const dvec3 corners[4])
{
    pen->topology = RST_MODEL_TRIANGLES;
    for (int i = 0; i < 4; i++) {
        const dvec3 step = dvec3_subtract(corners[i], corners[(i + 3) % 4]);
        RST_TRY(dvec3_dot(step, step) > 0 ? rst_dxf_corner(pen, corners[i]) : RST_OK);
    }
    return rst_dxf_end_run(pen);
}

static rst_result draw_face(dxf_pen *pen, const dxf_record *e)
{
    return draw_quad(pen, (dvec3[]){rst_dxf_point(e, 10), rst_dxf_point(e, 11),
                                    rst_dxf_point(e, 12), rst_dxf_point(e, 13)});
}

/* Its corners run in a Z. */
static rst_result draw_solid(dxf_pen *pen, const dxf_record *e)
{
    rst_dxf_enter_plane(pen, e->normal);
    return draw_quad(pen, (dvec3[]){rst_dxf_point(e, 10), rst_dxf_point(e, 11),
                                    rst_dxf_point(e, 13), rst_dxf_point(e, 12)});
}

static rst_result draw_line(dxf_pen *pen, const dxf_record *e)
{
    RST_TRY(rst_dxf_corner(pen, rst_dxf_point(e, 10)));
    return rst_dxf_corner(pen, rst_dxf_point(e, 11));
}

/* Counter-clockwise; all the way round if the two are equal. */
static double sweep_between(double start, double end)
{
    const double sweep = fmod(end - start, 2 * M_PI);
    return sweep > 1e-9 ? sweep : sweep + 2 * M_PI;
}

static rst_result draw_arc(dxf_pen *pen, const dxf_record *e)
{
    const double radius = e->numbers[40], start = e->numbers[50] * (M_PI / 180);
    rst_dxf_enter_plane(pen, e->normal);
    return rst_dxf_arc(pen, rst_dxf_point(e, 10), (dvec3){radius}, (dvec3){0, radius}, start,
                       sweep_between(start, e->numbers[51] * (M_PI / 180)));
}

static rst_result draw_ellipse(dxf_pen *pen, const dxf_record *e)
{
    const dvec3 major = rst_dxf_point(e, 11);
    const dvec3 minor = dvec3_scale(dvec3_cross(dvec3_unit(e->normal), major), e->numbers[40]);
    return rst_dxf_arc(pen, rst_dxf_point(e, 10), major, minor, e->numbers[41],
                       sweep_between(e->numbers[41], e->numbers[42]));
}

static rst_result add_point(dxf_pen *pen, dvec3 point)
{
    return rst_append(pen->reader, pen->points, &point, sizeof point);
}

/* Draws the gathered points at that elevation. Each has its bulge in z. */
static rst_result draw_outline(dxf_pen *pen, const dxf_record *e, double elevation)
{
    const dvec3 *points = pen->points->data;
    const size_t count = pen->points->size / sizeof *points;
    rst_dxf_enter_plane(pen, e->normal);
    for (size_t i = 0; count && i < count + (rst_dxf_integer(e, 70) & CLOSED); i++) {
        const dvec3 from = points[i ? i - 1 : 0], to = points[i % count];
        RST_TRY(rst_dxf_segment(pen, (dvec3){from.x, from.y, elevation},
                                (dvec3){to.x, to.y, elevation}, i ? from.z : 0));
    }
    return RST_OK;
}

/* Gathers points from the pairs after *p, up to one with the code `stop`. */
static rst_result gather_points(dxf_pen *pen, const dxf_record *e, int z_code, int stop,
                                dxf_pair *p)
{
    while ((*p = rst_dxf_pair(p->next, e->end)).code > 0 && p->code != stop) {
        RST_TRY(p->code == 10 ? add_point(pen, (dvec3){rst_dxf_number(*p)}) : RST_OK);
        if (pen->points->size && (p->code == 20 || p->code == z_code)) {
            dvec3 *last = (dvec3 *)((char *)pen->points->data + pen->points->size) - 1;
            *(p->code == 20 ? &last->y : &last->z) = rst_dxf_number(*p);
        }
    }
    return RST_OK;
}

static rst_result draw_light_polyline(dxf_pen *pen, const dxf_record *e)
{
    dxf_pair p = e->first;
    RST_TRY(gather_points(pen, e, 42, 0, &p));
    return draw_outline(pen, e, e->numbers[38]);
}

static rst_result find_point(const dxf_pen *pen, double index, dvec3 *out)
{
    const size_t count = pen->points->size / sizeof *out;
    RST_EXPECT(pen->reader, index >= 0 && index < (double)count, "a face names point %.0f of %zu",
               index, count);
    *out = ((const dvec3 *)pen->points->data)[(size_t)index];
    return RST_OK;
}

/* Its points, then a list in which each face is a count and that many indices. It is not smoothed.
 */
static rst_result draw_mesh(dxf_pen *pen, const dxf_record *e)
{
    dxf_pair p = e->first;
    RST_TRY(gather_points(pen, e, 30, 93, &p));
    pen->topology = RST_MODEL_TRIANGLES;
    for (double left = 0; (p = rst_dxf_pair(p.next, e->end)).code == 90;) {
        dvec3 point;
        if (left > 0) {
            RST_TRY(find_point(pen, rst_dxf_number(p), &point));
            RST_TRY(rst_dxf_corner(pen, point));
            left--;
        } else {
            RST_TRY(rst_dxf_end_run(pen));
            left = rst_dxf_number(p);
        }
    }
    return RST_OK;
}

/* Indices count from 1; a minus hides an edge, and 0 ends the face. */
static rst_result draw_polyface(dxf_pen *pen, const dxf_record *face)
{
    dvec3 corners[4] = {{0}};
    for (int i = 0; i < 4; i++) {
        const double index = fabs(face->numbers[71 + i]);
        corners[i] = corners[i ? i - 1 : 0];
        RST_TRY(index > 0 ? find_point(pen, index - 1, &corners[i]) : RST_OK);
    }
    dxf_pen own = *pen;
    own.color = rst_dxf_color(face, pen->color, pen->color);
    return draw_quad(&own, corners);
}

static rst_result draw_grid(dxf_pen *pen, const dxf_record *e)
{
    const dvec3 *points = pen->points->data;
    const int32_t flags = rst_dxf_integer(e, 70), smoothed = rst_dxf_integer(e, 75) ? 2 : 0;
    const size_t rows = (size_t)abs(rst_dxf_integer(e, 71 + smoothed));
    const size_t columns = (size_t)abs(rst_dxf_integer(e, 72 + smoothed));
    RST_EXPECT(pen->reader,
               rows && columns && (uint64_t)rows * columns <= pen->points->size / sizeof *points,
               "a polygon mesh has too few points");
    for (size_t m = !(flags & CLOSED); m < rows; m++) {
        for (size_t n = !(flags & CLOSED_ACROSS); n < columns; n++) {
            const dvec3 *row = points + m * columns,
                        *before = points + (m + rows - 1) % rows * columns;
            const size_t left = (n + columns - 1) % columns;
            RST_TRY(draw_quad(pen, (dvec3[]){before[left], row[left], row[n], before[n]}));
        }
    }
    return RST_OK;
}

/* Its vertices are the records that follow it. */
static rst_result draw_polyline(dxf_pen *pen, const dxf_record *e)
{
    const int32_t flags = rst_dxf_integer(e, 70);
    const bool flat = !(flags & (IN_SPACE | GRID | POLYFACE));
    for (dxf_record v = rst_dxf_record(e->end, pen->end); rst_dxf_is(&v, "VERTEX");
         v = rst_dxf_record(v.end, pen->end)) {
        const int32_t kind = rst_dxf_integer(&v, 70);
        if ((kind & (IN_POLYFACE | IS_POINT)) == IN_POLYFACE) {
            RST_TRY(draw_polyface(pen, &v));
        } else if (!(kind & SPLINE_FRAME)) {
            RST_TRY(
                add_point(pen, (dvec3){v.numbers[10], v.numbers[20], v.numbers[flat ? 42 : 30]}));
        }
    }
    const size_t count = flags & (GRID | POLYFACE) || flat ? 0 : pen->points->size / sizeof(dvec3);
    for (size_t i = 0; count && i < count + (flags & CLOSED); i++) {
        RST_TRY(rst_dxf_corner(pen, ((const dvec3 *)pen->points->data)[i % count]));
    }
    return flat ? draw_outline(pen, e, e->numbers[30]) : flags & GRID ? draw_grid(pen, e) : RST_OK;
}

rst_result rst_dxf_draw(dxf_pen *pen, const dxf_record *entity)
{
    static const struct {
        const char *type;
        rst_result (*draw)(dxf_pen *pen, const dxf_record *entity);
    } kinds[] = {{"3DFACE", draw_face},       {"LINE", draw_line},
                 {"POLYLINE", draw_polyline}, {"LWPOLYLINE", draw_light_polyline},
                 {"ARC", draw_arc},           {"CIRCLE", draw_arc},
                 {"ELLIPSE", draw_ellipse},   {"SPLINE", rst_dxf_spline},
                 {"MESH", draw_mesh},         {"SOLID", draw_solid},
                 {"TRACE", draw_solid},       {"3DLINE", draw_line}};
    for (size_t i = 0; i < RST_COUNT(kinds); i++) {
        if (rst_dxf_is(entity, kinds[i].type)) {
            pen->topology = RST_MODEL_LINES;
            pen->points->size = 0;
            RST_TRY(entity->numbers[39] != 0
                        ? rst_warn(pen->reader, "entities are drawn without their thickness")
                        : RST_OK);
            RST_TRY(kinds[i].draw(pen, entity));
            return rst_dxf_end_run(pen);
        }
    }
    const char *type = entity->first.value;
    return rst_warn(pen->reader, "%.*s entities are left out",
                    (int)RST_MIN(rst_rest_of_line(type), 40), type);
}
