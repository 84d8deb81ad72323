/* Turns primitives into faces: places, culls, lights, clips and rounds them. */
#include "render/styles/palette_style.h"

#define GUARD 256.0 /* pixels by which a face may leave the picture unclipped */
#define AMBIENT 0.58
#define KEY_LIGHT 0.36
#define SKY_LIGHT 0.13
#define FILL_LIGHT 0.16
#define SHAPELESS_LIGHT 0.8 /* for points and lines without normals */

enum {
    SIDES = 6,
    MOST_CORNERS = 16, /* rounding can make a clipped triangle cross a side more than twice */
    COORDINATE_LIMIT = 1 << 16
};

enum {
    U,
    V,
    LIGHT,
    RED,
    ALPHA = RED + 3,
    VALUES
};

typedef struct vertex {
    dvec3 place; /* in the camera's space, with y down and z ahead */
    double values[VALUES];
} vertex;

typedef struct spot {
    double x, y, nearness;
} spot;

typedef struct maker {
    const rst_context *ctx;
    const palette_srgb *srgb;
    palette_lot *lot;
    const rst_model_material *material;
    const rst_vec2 *uvs; /* NULL unless the faces are textured */
    palette_grid grid;
    dvec3 axes[3], origin, normal_axes[3]; /* from the shape's space to the camera's */
    dvec3 key, fill; /* the key light and the sky together; the direction to the fill light */
    double glow;     /* how far the light is raised toward full */
    bool orthographic, two_sided, blended, failed;
    double fx, fy, cx, cy, near_z, far_z;
    double point_size; /* in pixels of the frame */
} maker;

static dvec3 to_camera(const rst_viewpoint *camera, dvec3 direction)
{
    return (dvec3){dvec3_dot(camera->right, direction), -dvec3_dot(camera->up, direction),
                   -dvec3_dot(camera->back, direction)};
}

static void place_shape(const rst_renderer *renderer, maker *m)
{
    const rst_viewpoint *camera = &renderer->camera;
    const rst_mat4 *object = m->lot->object;
    dvec3 eye = rst_draw_list_normalize(&renderer->list, camera->eye);
    m->origin = to_camera(camera, dvec3_subtract(rst_mat4_axis(object, 3), eye));
    for (int i = 0; i < 3; i++) {
        m->axes[i] = to_camera(camera, rst_mat4_axis(object, i));
    }
    bool mirrors = dvec3_dot(m->axes[0], dvec3_cross(m->axes[1], m->axes[2])) < 0;
    for (int i = 0; i < 3; i++) {
        m->normal_axes[i] = dvec3_scale(dvec3_cross(m->axes[(i + 1) % 3], m->axes[(i + 2) % 3]),
                                        mirrors != m->lot->inverted ? -1 : 1);
    }
    dvec3 key = dvec3_scale(dvec3_from(renderer->lighting.softboxes[0]), KEY_LIGHT);
    m->key = to_camera(camera, dvec3_add(key, (dvec3){0, SKY_LIGHT, 0}));
    m->fill = to_camera(camera, dvec3_from(renderer->lighting.softboxes[1]));
}

/* False if the camera sees nothing. */
static bool set_lens(const rst_renderer *renderer, maker *m)
{
    const rst_viewpoint *camera = &renderer->camera;
    const double radius = renderer->list.radius;
    m->orthographic = camera->orthographic;
    m->fx = camera->fx * m->grid.scale * (m->orthographic ? radius : 1);
    m->fy = camera->fy * m->grid.scale * (m->orthographic ? radius : 1);
    m->cx = camera->cx * m->grid.scale;
    m->cy = camera->cy * m->grid.scale;
    bool sees = rst_viewpoint_depths(&renderer->list, camera, &m->near_z, &m->far_z);
    m->near_z /= radius;
    m->far_z /= radius;
    return sees;
}

static dvec3 place_of(const maker *m, size_t index)
{
    rst_vec3 p = m->lot->shape->positions[index];
    return dvec3_add(m->origin, palette_mix(m->axes, p.x, p.y, p.z));
}

static spot project(const maker *m, dvec3 place)
{
    double weight = m->orthographic ? 1 : 1 / place.z;
    return (spot){m->cx + m->fx * place.x * weight, m->cy + m->fy * place.y * weight,
                  m->orthographic ? -place.z : weight};
}

/* Negative beyond that side of what may be drawn. */
RST_INLINE double room_to_side(const maker *m, dvec3 place, int side)
{
    const double w = m->orthographic ? 1 : place.z;
    const double rooms[SIDES] = {place.z - m->near_z,
                                 m->far_z - place.z,
                                 (GUARD + m->cx) * w + m->fx * place.x,
                                 (GUARD + m->grid.width - m->cx) * w - m->fx * place.x,
                                 (GUARD + m->cy) * w + m->fy * place.y,
                                 (GUARD + m->grid.height - m->cy) * w - m->fy * place.y};
    return rooms[side];
}

static unsigned sides_crossed(const maker *m, dvec3 place)
{
    unsigned sides = 0;
    RST_UNROLL
    for (int side = 0; side < SIDES; side++) {
        sides |= (unsigned)(room_to_side(m, place, side) < 0) << side;
    }
    return sides;
}

/* Always from the inside, so that neighbours cut their shared edge at the same point. */
static vertex cut_edge(const maker *m, const vertex *inside, const vertex *outside, int side)
{
    double room = room_to_side(m, inside->place, side);
    double share = room / (room - room_to_side(m, outside->place, side));
    vertex cut = {dvec3_add(inside->place,
                            dvec3_scale(dvec3_subtract(outside->place, inside->place), share))};
    for (int i = 0; i < VALUES; i++) {
        cut.values[i] = inside->values[i] + (outside->values[i] - inside->values[i]) * share;
    }
    return cut;
}

/* Returns the new number of corners. */
static int clip(const maker *m, vertex corners[MOST_CORNERS], int count)
{
    for (int side = 0; side < SIDES; side++) {
        vertex kept[MOST_CORNERS];
        int kept_count = 0;
        for (int i = 0; i < count && kept_count <= MOST_CORNERS - 2; i++) {
            const vertex *here = &corners[i];
            const vertex *next = &corners[(i + 1) % count];
            bool inside = room_to_side(m, here->place, side) >= 0;
            if (inside) {
                kept[kept_count++] = *here;
            }
            if (inside != (room_to_side(m, next->place, side) >= 0)) {
                kept[kept_count++] = cut_edge(m, inside ? here : next, inside ? next : here, side);
            }
        }
        count = kept_count;
        memcpy(corners, kept, (size_t)count * sizeof *kept);
    }
    return count;
}

/* `side` is -1 for a face seen from behind. `fallback` serves where there is no normal. */
static double light_at(const maker *m, size_t index, double side, dvec3 fallback)
{
    dvec3 normal = fallback;
    if (m->lot->shape->normals) {
        rst_vec3 n = m->lot->shape->normals[index];
        normal = palette_mix(m->normal_axes, n.x * side, n.y * side, n.z * side);
    }
    double length = dvec3_length(normal);
    if (!(length > 0 && length < INFINITY)) {
        normal = fallback;
        length = dvec3_length(normal);
    }
    double light = m->lot->shape->colors ? 1 : SHAPELESS_LIGHT;
    if (length > 0) {
        double fill = dvec3_dot(normal, m->fill);
        light = AMBIENT + (dvec3_dot(normal, m->key) + FILL_LIGHT * RST_MAX(fill, 0)) / length;
    }
    return palette_saturate(light + (1 - light) * m->glow);
}

/* A texture already holds the material's colours, which leaves those of the vertices. */
static void color_at(const maker *m, size_t index, uint8_t rgba[4])
{
    const rst_vec4 *colors = m->lot->shape->colors;
    const rst_vec4 color = colors ? colors[index] : (rst_vec4){1, 1, 1, 1};
    const float glow = m->material->maps[RST_MAP_EMISSIVE].image ? 0 : 1;
    if (!m->uvs) {
        rst_palette_surface(m->material, m->srgb, color, (rst_vec4){glow, glow, glow}, rgba);
        return;
    }
    rgba[0] = palette_encode(m->srgb, color.x);
    rgba[1] = palette_encode(m->srgb, color.y);
    rgba[2] = palette_encode(m->srgb, color.z);
    rgba[3] = m->material->alpha_mode == RST_ALPHA_OPAQUE
                  ? 255
                  : (uint8_t)palette_round(color.w > 0 ? color.w * 255 : 0, 255);
}

static void dress(const maker *m, size_t index, double side, dvec3 normal, double values[VALUES])
{
    values[U] = values[V] = 0;
    if (m->uvs) {
        static const float identity[6] = {1, 0, 0, 1, 0, 0};
        const rst_model_map *map = m->lot->skin->map;
        const float *t = map->transformed ? map->transform : identity;
        const rst_vec2 uv = m->uvs[index];
        values[U] = (double)t[0] * uv.x + (double)t[2] * uv.y + t[4];
        values[V] = (double)t[1] * uv.x + (double)t[3] * uv.y + t[5];
    }
    values[LIGHT] = light_at(m, index, side, normal);
    uint8_t rgba[4];
    color_at(m, index, rgba);
    for (int i = 0; i < 4; i++) {
        values[RED + i] = rgba[i];
    }
}

static int32_t snap(double coordinate)
{
    return palette_round(coordinate, COORDINATE_LIMIT);
}

/* Whether the rounded triangle has an area, and a box that reaches the picture. */
static bool survives_rounding(const maker *m, const spot spots[3], palette_face *face)
{
    palette_corner *c = face->corners;
    for (int i = 0; i < 3; i++) {
        c[i].x = snap(spots[i].x);
        c[i].y = snap(spots[i].y);
    }
    palette_box box = palette_face_box(face);
    return (int64_t)(c[1].x - c[0].x) * (c[2].y - c[0].y) !=
               (int64_t)(c[2].x - c[0].x) * (c[1].y - c[0].y) &&
           box.right > 0 && box.bottom > 0 && box.left < m->grid.width && box.top < m->grid.height;
}

static void set_nearness(const spot s[3], palette_face *face)
{
    dvec3 normal =
        dvec3_cross((dvec3){s[1].x - s[0].x, s[1].y - s[0].y, s[1].nearness - s[0].nearness},
                    (dvec3){s[2].x - s[0].x, s[2].y - s[0].y, s[2].nearness - s[0].nearness});
    double inverse_area = fabs(normal.z) > 1e-9 ? -1 / normal.z : 0;
    double dx = normal.x * inverse_area;
    double dy = normal.y * inverse_area;
    face->nearness = (float)(s[0].nearness + dx * (face->corners[0].x + 0.5 - s[0].x) +
                             dy * (face->corners[0].y + 0.5 - s[0].y));
    face->nearness_dx = (float)dx;
    face->nearness_dy = (float)dy;
}

static float tame_uv(double value)
{
    return fabs(value) < 0x1p20 ? (float)value : 0;
}

static void add_face(maker *m, const spot spots[3], const vertex *a, const vertex *b,
                     const vertex *c)
{
    palette_face face = {.textured = m->uvs != NULL, .skin = m->lot->skin};
    if (!survives_rounding(m, spots, &face)) {
        return;
    }
    set_nearness(spots, &face);
    bool translucent = face.textured && face.skin->has_alpha;
    const vertex *vertices[3] = {a, b, c};
    for (int i = 0; i < 3; i++) {
        const double *values = vertices[i]->values;
        palette_corner *corner = &face.corners[i];
        corner->nearness = (float)spots[i].nearness;
        corner->weight = m->orthographic ? 1 : corner->nearness;
        corner->u = tame_uv(values[U]);
        corner->v = tame_uv(values[V]);
        for (int channel = 0; channel < 4; channel++) {
            corner->color[channel] = (uint8_t)palette_round(values[RED + channel], 255);
        }
        corner->shade =
            (float)(palette_saturate(values[LIGHT]) * palette_brightest(corner->color) / 255);
        translucent |= corner->color[3] < 255;
    }
    face.blended = translucent && m->blended;
    palette_face *kept = rst_buffer_push(m->ctx, &m->lot->faces, sizeof face);
    if (kept) {
        *kept = face;
    }
    m->failed |= !kept;
}

static void add_clipped(maker *m, vertex corners[MOST_CORNERS])
{
    int count = clip(m, corners, 3);
    for (int i = 2; i < count; i++) {
        const spot fan[3] = {project(m, corners[0].place), project(m, corners[i - 1].place),
                             project(m, corners[i].place)};
        add_face(m, fan, &corners[0], &corners[i - 1], &corners[i]);
    }
}

static void add_triangle(maker *m, size_t triangle)
{
    size_t indices[3];
    dvec3 places[3];
    for (int i = 0; i < 3; i++) {
        indices[i] = rst_mesh_vertex(m->lot->shape, 3 * triangle + i);
        places[i] = place_of(m, indices[i]);
    }
    dvec3 normal =
        dvec3_cross(dvec3_subtract(places[1], places[0]), dvec3_subtract(places[2], places[0]));
    double away = m->orthographic ? normal.z : dvec3_dot(normal, places[0]);
    bool front = (away < 0) != m->lot->mirrored;
    if (!isfinite(away) || !(front || m->two_sided)) {
        return;
    }
    const unsigned sides[3] = {sides_crossed(m, places[0]), sides_crossed(m, places[1]),
                               sides_crossed(m, places[2])};
    const bool inside = (sides[0] | sides[1] | sides[2]) == 0;
    const spot spots[3] = {project(m, places[0]), project(m, places[1]), project(m, places[2])};
    palette_face rounded;
    if (inside ? !survives_rounding(m, spots, &rounded) : (sides[0] & sides[1] & sides[2]) != 0) {
        return;
    }
    vertex corners[MOST_CORNERS];
    for (int i = 0; i < 3; i++) {
        corners[i].place = places[i];
        dress(m, indices[i], front ? 1 : -1, dvec3_scale(normal, away < 0 ? 1 : -1),
              corners[i].values);
    }
    if (inside) {
        add_face(m, spots, &corners[0], &corners[1], &corners[2]);
    } else {
        add_clipped(m, corners);
    }
}

static spot moved(spot from, double dx, double dy)
{
    return (spot){from.x + dx, from.y + dy, from.nearness};
}

/* A band from one spot to the other, `width` across on the axis that it runs along least. */
static void add_stroke(maker *m, spot from, spot to, double width, const vertex *a, const vertex *b)
{
    bool steep = fabs(to.y - from.y) > fabs(to.x - from.x);
    double dx = steep ? width / 2 : 0;
    double dy = steep ? 0 : width / 2;
    const spot strip[4] = {moved(from, -dx, -dy), moved(from, dx, dy), moved(to, -dx, -dy),
                           moved(to, dx, dy)};
    add_face(m, strip, a, a, b);
    add_face(m, strip + 1, a, b, b);
}

static void add_point_or_line(maker *m, size_t primitive, int size)
{
    vertex ends[MOST_CORNERS];
    for (int i = 0; i < size; i++) {
        size_t index = rst_mesh_vertex(m->lot->shape, (size_t)size * primitive + i);
        ends[i].place = place_of(m, index);
        dress(m, index, 1, (dvec3){0}, ends[i].values);
        if (!isfinite(dvec3_length(ends[i].place))) {
            return;
        }
    }
    if (size == 1 && !sides_crossed(m, ends[0].place)) {
        double side = RST_MAX(m->point_size * m->grid.scale, 1);
        spot middle = project(m, ends[0].place);
        add_stroke(m, moved(middle, -side / 2, 0), moved(middle, side / 2 + 0x1p-20, 0), side, ends,
                   ends);
    }
    /* Clipping a line as a polygon repeats its ends. */
    for (int i = 1, count = size == 2 ? clip(m, ends, 2) : 0; i < count; i++) {
        if (memcmp(&ends[i].place, &ends[0].place, sizeof(dvec3)) != 0) {
            add_stroke(m, project(m, ends[0].place), project(m, ends[i].place),
                       RST_MAX(m->grid.scale, 1), &ends[0], &ends[i]);
            return;
        }
    }
}

static double even_glow(const rst_model_material *material)
{
    const rst_vec3 glow = material->emissive;
    if (material->unlit || material->maps[RST_MAP_EMISSIVE].image) {
        return material->unlit;
    }
    return palette_saturate(RST_MAX(RST_MAX(glow.x, glow.y), glow.z) * material->emissive_strength);
}

bool rst_palette_make_faces(const rst_renderer *renderer, const palette_srgb *srgb,
                            palette_grid grid, palette_lot *lot)
{
    const rst_model_material *material = lot->skin->material;
    maker m = {.ctx = renderer->ctx,
               .srgb = srgb,
               .lot = lot,
               .material = material,
               .uvs = lot->skin->map ? lot->shape->uvs[lot->skin->map->uv_set] : NULL,
               .grid = grid,
               .point_size = rst_point_size(renderer),
               .glow = even_glow(material),
               .two_sided = material->double_sided || renderer->camera.two_sided,
               .blended = material->alpha_mode == RST_ALPHA_BLEND || material->transmission > 0};
    lot->faces.size = 0;
    if (!set_lens(renderer, &m)) {
        return true;
    }
    place_shape(renderer, &m);
    const int size = (int)rst_model_topology_size(lot->topology);
    for (size_t i = lot->first; i < lot->end && !m.failed; i++) {
        if (size == 3) {
            add_triangle(&m, i);
        } else {
            add_point_or_line(&m, i, size);
        }
    }
    return !m.failed;
}
