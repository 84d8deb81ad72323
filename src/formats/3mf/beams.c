/* Reads beam lattices, and adds their beams and balls to their objects as surfaces of revolution.
 */
#include "formats/3mf/3mf.h"
#include "formats/read/text.h"
#include "math/dvec3.h"

#include <rastrum/math.h>
#include <rastrum/pick.h>

#include <math.h>

enum {
    MAX_SIDES = 24,
    MIN_SIDES = 12,     /* with fewer, the facets would be shaded as creases */
    FINE_BEAMS = 1000,  /* a lattice with more has the fewest sides */
    MAX_CROSSINGS = 64, /* of a beam with the clipping mesh */
};

/* A circle around the axis of a beam; a pole if its radius is 0. */
typedef struct ring {
    double along, radius;
    int end; /* whose property it has */
} ring;

typedef struct tessellator {
    mf_file *mf;
    mf_resource *object;
    size_t sides;
    double cosines[MAX_SIDES], sines[MAX_SIDES];
    mf_beam *spheres; /* the largest at each vertex */
    rst_bvh *clipper;
    dvec3 to_clipper;
} tessellator;

static float length_of(const char **attributes, const char *name, float otherwise)
{
    const char *text = rst_xml_attribute(attributes, name);
    double value = 0;
    return text && rst_parse_number(text + strspn(text, " "), &value) && value >= 0 && value < 1e30
               ? (float)value
               : otherwise;
}

static uint32_t index_of(const char **attributes, const char *name, uint32_t otherwise)
{
    uint32_t index = rst_3mf_index(rst_xml_attribute(attributes, name));
    return index == MF_NONE ? otherwise : index;
}

static mf_cap cap_of(const char **attributes, const char *name, mf_cap otherwise)
{
    return rst_xml_attribute_is(attributes, name, "sphere")       ? MF_CAP_SPHERE
           : rst_xml_attribute_is(attributes, name, "hemisphere") ? MF_CAP_HEMISPHERE
           : rst_xml_attribute_is(attributes, name, "butt")       ? MF_CAP_BUTT
                                                                  : otherwise;
}

static rst_result begin_lattice(mf_file *mf, mf_resource *object, const char **attributes)
{
    RST_EXPECT(mf->reader, !object->lattice, "the object has two beam lattices");
    RST_NEED(mf->reader, object->lattice = rst_scratch(mf->reader, 1, sizeof *object->lattice));
    const char *clipping =
        rst_xml_attribute(attributes, "clippingmode") ? "clippingmode" : "clipping";
    bool inside = rst_xml_attribute_is(attributes, clipping, "inside");
    bool everywhere = rst_xml_attribute_is(attributes, "ballmode", "all");
    *object->lattice = (mf_lattice){
        .usual = {.radii = {length_of(attributes, "radius", 0)},
                  .caps = {cap_of(attributes, "cap", MF_CAP_SPHERE)},
                  .properties = {index_of(attributes, "pid", object->usual.group),
                                 {index_of(attributes, "pindex", object->usual.corners[0])}}},
        .min_length = length_of(attributes, "minlength", 0),
        .ball_radius = length_of(attributes, "ballradius", 0),
        .balls_everywhere = everywhere,
        .balls_allowed = everywhere || rst_xml_attribute_is(attributes, "ballmode", "mixed"),
        .clipped = inside || rst_xml_attribute_is(attributes, clipping, "outside"),
        .keeps_inside = inside,
        .clipping_mesh = index_of(attributes, "clippingmesh", MF_NONE),
    };
    return RST_OK;
}

rst_result rst_3mf_read_lattice(mf_file *mf, mf_resource *object, const rst_xml_element *element)
{
    const char **attributes = element->attributes;
    if (strcmp(element->name, "beamlattice") == 0) {
        return begin_lattice(mf, object, attributes);
    }
    mf_lattice *lattice = object->lattice;
    bool ball = strcmp(element->name, "ball") == 0;
    if (!lattice || (ball ? !lattice->balls_allowed : strcmp(element->name, "beam") != 0)) {
        return RST_OK;
    }
    const mf_beam *usual = &lattice->usual;
    float radius = ball ? length_of(attributes, "r", lattice->ball_radius)
                        : length_of(attributes, "r1", usual->radii[0]);
    uint32_t property = index_of(attributes, ball ? "p" : "p1", usual->properties.corners[0]);
    mf_beam beam = {
        {index_of(attributes, ball ? "vindex" : "v1", MF_NONE),
         index_of(attributes, ball ? "vindex" : "v2", MF_NONE)},
        {radius, length_of(attributes, "r2", radius)},
        {cap_of(attributes, "cap1", usual->caps[0]), cap_of(attributes, "cap2", usual->caps[0])},
        {index_of(attributes, "pid", usual->properties.group),
         {property, index_of(attributes, "p2", property)}},
    };
    size_t count = object->positions.size / sizeof(rst_vec3);
    RST_EXPECT(mf->reader, RST_MAX(beam.vertices[0], beam.vertices[1]) < count,
               "the %s is not on the %zu vertices", element->name, count);
    return rst_append(mf->reader, ball ? &lattice->balls : &lattice->beams, &beam, sizeof beam);
}

static dvec3 vertex_at(const tessellator *t, uint32_t index)
{
    return dvec3_from(((const rst_vec3 *)t->object->positions.data)[index]);
}

/* Joins two rings whose vertices start at `first` and follow one another. */
static rst_result add_band(tessellator *t, const ring rings[2], uint32_t first,
                           const mf_properties *ends)
{
    const uint32_t sides = (uint32_t)t->sides;
    const uint32_t below = ends->corners[rings[0].end], above = ends->corners[rings[1].end];
    for (uint32_t i = 0; i < sides; i++) {
        const uint32_t a = first + i, b = first + (i + 1) % sides;
        if (rings[0].radius > 0) {
            RST_TRY(rst_3mf_add_triangle(t->mf, t->object, (uint32_t[]){a, b, b + sides},
                                         &(mf_properties){ends->group, {below, below, above}}));
        }
        if (rings[1].radius > 0) {
            RST_TRY(rst_3mf_add_triangle(t->mf, t->object, (uint32_t[]){a, b + sides, a + sides},
                                         &(mf_properties){ends->group, {below, above, above}}));
        }
    }
    return RST_OK;
}

static rst_result revolve(tessellator *t, dvec3 start, dvec3 axis, const ring *rings, size_t count,
                          const mf_properties *ends)
{
    rst_reader *reader = t->mf->reader;
    rst_buffer *positions = &t->object->positions;
    dvec3 u =
        dvec3_unit(dvec3_cross(fabs(axis.x) < 0.5 ? (dvec3){1, 0, 0} : (dvec3){0, 1, 0}, axis));
    dvec3 v = dvec3_cross(axis, u);
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, count * t->sides * 3 * sizeof(rst_vec3)));
    for (size_t r = 0; r < count; r++) {
        dvec3 center = dvec3_add(start, dvec3_scale(axis, rings[r].along));
        for (size_t i = 0; i < t->sides; i++) {
            dvec3 outward = dvec3_add(dvec3_scale(u, t->cosines[i]), dvec3_scale(v, t->sines[i]));
            rst_vec3 point = dvec3_round(dvec3_add(center, dvec3_scale(outward, rings[r].radius)));
            RST_TRY(rst_append(reader, positions, &point, sizeof point));
        }
        uint32_t first = (uint32_t)(positions->size / sizeof(rst_vec3) - 2 * t->sides);
        RST_TRY(r ? add_band(t, &rings[r - 1], first, ends) : RST_OK);
    }
    return RST_OK;
}

/* Appends the rings that close one end, in rising order: a half sphere, or a flat lid. */
static size_t add_cap(const tessellator *t, ring *rings, size_t count, ring rim, bool round)
{
    size_t steps = round ? t->sides / 4 : 1;
    for (size_t i = 0; i < steps; i++) {
        size_t step = rim.end ? i + 1 : steps - i;
        double height = round ? rim.radius * t->sines[step] : 0;
        rings[count++] = (ring){rim.along + (rim.end ? height : -height),
                                step < steps ? rim.radius * t->cosines[step] : 0, rim.end};
    }
    return count;
}

static rst_result add_capped(tessellator *t, dvec3 start, dvec3 axis, const ring rims[2],
                             const bool round[2], const mf_properties *ends)
{
    ring rings[MAX_SIDES / 2 + 2];
    size_t count = add_cap(t, rings, 0, rims[0], round[0]);
    rings[count++] = rims[0];
    if (rims[1].along > rims[0].along) {
        rings[count++] = rims[1];
    }
    return revolve(t, start, axis, rings, add_cap(t, rings, count, rims[1], round[1]), ends);
}

static rst_hit cast(const tessellator *t, dvec3 from, dvec3 direction, double t_min)
{
    rst_hit hit = {0};
    rst_ray ray = {dvec3_round(dvec3_add(from, t->to_clipper)), dvec3_round(direction),
                   (float)t_min, INFINITY};
    return rst_bvh_pick(t->clipper, &ray, &hit) == RST_OK ? hit : (rst_hit){0};
}

/* A point is inside where the nearest face shows its back. A beam on the surface is half kept. */
static bool is_kept(const tessellator *t, dvec3 point, double radius)
{
    const dvec3 askew = {0.48, 0.6, 0.64};
    if (!t->clipper) {
        return true;
    }
    double margin = radius / 16;
    rst_hit hit = cast(t, dvec3_subtract(point, dvec3_scale(askew, margin)), askew, 0);
    return (hit.found && hit.distance < 2 * margin) ||
           (hit.found && !hit.front_face) == t->object->lattice->keeps_inside;
}

static void add_sphere(const tessellator *t, const mf_beam *beam, int end, float radius)
{
    mf_beam *sphere = &t->spheres[beam->vertices[end]];
    uint32_t property = beam->properties.corners[end];
    if (radius >= sphere->radii[0]) {
        *sphere = (mf_beam){.radii = {radius},
                            .properties = {beam->properties.group, {property, property}}};
    }
}

/* The axis is cut where it crosses the clipping mesh, and the pieces end square. */
static rst_result add_beam(tessellator *t, const mf_beam *beam)
{
    const mf_lattice *lattice = t->object->lattice;
    dvec3 start = vertex_at(t, beam->vertices[0]);
    dvec3 span = dvec3_subtract(vertex_at(t, beam->vertices[1]), start);
    double length = dvec3_length(span);
    if (!(length > 0 && length >= lattice->min_length && isfinite(length))) {
        return RST_OK;
    }
    for (int end = 0; end < 2; end++) {
        add_sphere(t, beam, end, beam->caps[end] == MF_CAP_SPHERE ? beam->radii[end] : 0);
        add_sphere(t, beam, end, lattice->balls_everywhere ? lattice->ball_radius : 0);
    }
    dvec3 axis = dvec3_scale(span, 1 / length);
    double slope = ((double)beam->radii[1] - beam->radii[0]) / length;
    double from = 0;
    for (int crossings = 0; from < length; crossings++) {
        rst_hit hit = t->clipper && crossings < MAX_CROSSINGS
                          ? cast(t, start, axis, from + length * 1e-4)
                          : (rst_hit){0};
        double to = hit.found && hit.distance < length * (1 - 1e-4) ? hit.distance : length;
        const ring rims[2] = {{from, beam->radii[0] + slope * from, 0},
                              {to, beam->radii[0] + slope * to, 1}};
        const bool round[2] = {from == 0 && beam->caps[0] == MF_CAP_HEMISPHERE,
                               to == length && beam->caps[1] == MF_CAP_HEMISPHERE};
        if (is_kept(t, dvec3_add(start, dvec3_scale(axis, (from + to) / 2)), rims[0].radius)) {
            RST_TRY(add_capped(t, start, axis, rims, round, &beam->properties));
        }
        from = to;
    }
    return RST_OK;
}

static rst_result make_clipper(tessellator *t)
{
    const mf_resource *object = t->object;
    const mf_resource *mesh =
        rst_3mf_find_near(t->mf, object, object->lattice->clipping_mesh, MF_OBJECT);
    if (!mesh || mesh->lattice || !mesh->indices.size) {
        return rst_warn(t->mf->reader, "a beam lattice has no mesh to be clipped by");
    }
    t->to_clipper =
        (dvec3){object->origin[0] - mesh->origin[0], object->origin[1] - mesh->origin[1],
                object->origin[2] - mesh->origin[2]};
    rst_bvh_mesh triangles = {.positions = mesh->positions.data,
                              .vertex_count = mesh->positions.size / sizeof(rst_vec3),
                              .indices = mesh->indices.data,
                              .triangle_count = mf_triangle_count(mesh)};
    RST_TRY(RST_CHARGE(t->mf->reader, unpacked_bytes, 4 * (uint64_t)mesh->indices.size));
    return rst_bvh_create(t->mf->reader->ctx, &(rst_bvh_desc){&triangles, 1}, &t->clipper);
}

static rst_result tessellate(tessellator *t, size_t vertex_count)
{
    const mf_lattice *lattice = t->object->lattice;
    const mf_beam *beams = lattice->beams.data;
    const mf_beam *balls = lattice->balls.data;
    size_t count = lattice->beams.size / sizeof *beams;
    t->sides = count > FINE_BEAMS ? MIN_SIDES : MAX_SIDES;
    for (size_t i = 0; i < t->sides; i++) {
        t->cosines[i] = rst_cos(2 * RST_PI * (double)i / (double)t->sides);
        t->sines[i] = rst_sin(2 * RST_PI * (double)i / (double)t->sides);
    }
    RST_TRY(lattice->clipped ? make_clipper(t) : RST_OK);
    for (size_t i = 0; i < count; i++) {
        RST_TRY(add_beam(t, &beams[i]));
    }
    for (size_t i = 0; i < lattice->balls.size / sizeof *balls; i++) {
        mf_beam *sphere = &t->spheres[balls[i].vertices[0]];
        bool replaces_usual = lattice->balls_everywhere && sphere->radii[0] == lattice->ball_radius;
        sphere->radii[0] = replaces_usual ? 0 : sphere->radii[0];
        add_sphere(t, &balls[i], 0, balls[i].radii[0]);
    }
    for (uint32_t i = 0; i < vertex_count; i++) {
        const double radius = t->spheres[i].radii[0];
        if (radius > 0 && is_kept(t, vertex_at(t, i), radius)) {
            RST_TRY(add_capped(t, vertex_at(t, i), (dvec3){0, 0, 1},
                               (ring[]){{0, radius, 0}, {0, radius, 1}}, (bool[]){true, true},
                               &t->spheres[i].properties));
        }
    }
    return RST_OK;
}

rst_result rst_3mf_tessellate_lattice(mf_file *mf, mf_resource *object)
{
    if (!object->lattice) {
        return RST_OK;
    }
    size_t count = object->positions.size / sizeof(rst_vec3);
    tessellator t = {mf, object,
                     .spheres = rst_alloc_zeroed(mf->reader->ctx, count, sizeof(mf_beam))};
    rst_result result = t.spheres ? tessellate(&t, count) : rst_out_of_memory(mf->reader->ctx);
    rst_bvh_destroy(t.clipper);
    rst_free(mf->reader->ctx, t.spheres);
    return result;
}
