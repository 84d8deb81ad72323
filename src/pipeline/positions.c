/* A draw's positions in homogeneous clip space: the transform, clip codes and the projection.
 *
 * Most primitives need no clipping, and that must be cheap to see. So each vertex gets a clip code
 * (Cohen and Sutherland's outcode), with a bit for each plane that it is outside of:
 *
 *     position[axis] > high[axis] * w   or   position[axis] < low[axis] * w.
 *
 * If the AND of a primitive's codes is not 0, it is wholly outside one plane and is rejected. If
 * their OR is 0, it is wholly inside. The sides have two bits each. One is for the visible volume,
 * and decides rejection. The other is for the guard band, which is many viewports wide, and decides
 * clipping: within the band the device cuts at the viewport for free. */
#include "pipeline/vertex_cache.h"
#include "pipeline/vertex_loads.h"

RST_INLINE vfloat dot_point(const vfloat point[4], const float *plane, size_t step, bool has_w)
{
    vfloat w = has_w ? point[3] * plane[3 * step] : vf_splat(plane[3 * step]);
    return (point[0] * plane[0] + point[1] * plane[step]) + (point[2] * plane[2 * step] + w);
}

RST_INLINE void transform_point(vfloat point[4], const rst_mat4 *matrix, bool has_w)
{
    const vfloat source[4] = {point[0], point[1], point[2], point[3]};
    RST_UNROLL
    for (size_t c = 0; c < 4; c++) {
        point[c] = dot_point(source, &matrix->m[c], 4, has_w);
    }
}

RST_INLINE vint bit_where(vmask mask, int32_t bit)
{
    return vi_select(mask, vi_splat(bit), vi_splat(0));
}

RST_INLINE vint axis_codes(const vfloat point[4], vfloat w, const clip_box *box, size_t axis)
{
    static const uint8_t bits[3][2] = {{RST_CLIP_MINUS_X, RST_CLIP_PLUS_X},
                                       {RST_CLIP_MINUS_Y, RST_CLIP_PLUS_Y},
                                       {RST_CLIP_NEAR, RST_CLIP_FAR}};
    return bit_where(vf_less(point[axis], box->low[axis] * w), bits[axis][0]) |
           bit_where(vf_less(box->high[axis] * w, point[axis]), bits[axis][1]);
}

RST_INLINE vint finiteness_codes(const vfloat point[4])
{
    vint largest = vi_max(vi_max((vint)vf_abs(point[0]), (vint)vf_abs(point[1])),
                          vi_max((vint)vf_abs(point[2]), (vint)vf_abs(point[3])));
    return (0x7f7fffff - largest) >> 31 & CLIP_NOT_FINITE;
}

RST_INLINE vint all_codes(const vfloat point[4], vfloat w, const geometry_setup *setup)
{
    vint codes = axis_codes(point, w, &setup->guard_band, 2);
    RST_UNROLL
    for (size_t axis = 0; axis < 2; axis++) {
        codes |= axis_codes(point, w, &setup->guard_band, axis) |
                 axis_codes(point, w, &setup->visible, axis) << RST_CLIP_FRUSTUM_SHIFT;
    }
    /* The eye itself is inside every plane, yet has no place on the screen. */
    vmask at_eye =
        vm_and(vi_equal(codes & RST_CLIP_NEEDED, vi_splat(0)), vf_less(w, vf_splat(FLT_MIN)));
    return codes | finiteness_codes(point) | bit_where(at_eye, CLIP_NOT_FINITE);
}

/* True only if all_codes would give zeros, and much cheaper. NaN fails every comparison. Lanes
 * that are not `in_use` may come from uninitialised memory, so no branch may depend on them. */
RST_INLINE bool all_visible(const vfloat point[4], vmask in_use, const clip_box *box)
{
    const vfloat w = point[3];
    vmask inside = vm_and(vf_less_equal(vf_splat(FLT_MIN), w), vf_less_equal(w, vf_splat(FLT_MAX)));
    RST_UNROLL
    for (size_t axis = 0; axis < 3; axis++) {
        inside = vm_and(inside, vm_and(vf_less_equal(box->low[axis] * w, point[axis]),
                                       vf_less_equal(point[axis], box->high[axis] * w)));
    }
    return !(vm_bits(in_use) & ~vm_bits(inside));
}

/* Z has a division of its own, so that z = w gives exactly the far plane, as a sky box needs. */
RST_INLINE void project_point(vfloat point[4], const screen_map *map, float z_offset)
{
    const vfloat rhw = 1.0f / point[3];
    point[0] = point[0] * rhw * map->scale[0] + map->offset[0];
    point[1] = point[1] * rhw * map->scale[1] + map->offset[1];
    point[2] = point[2] / point[3] * map->scale[2] + z_offset;
    point[3] = rhw;
}

RST_INLINE void place_on_screen(vfloat point[4], const screen_map *map, float bias)
{
    point[0] += map->offset[0];
    point[1] += map->offset[1];
    point[2] += bias;
    point[3] = vf_select(vf_equal(point[3], vf_splat(0)), vf_splat(1), point[3]);
}

/* Where positions come from. Constant fields select a specialised copy of the loop. */
typedef struct position_path {
    bool from_shader, has_w, on_screen, has_distances, projects;
} position_path;

RST_INLINE position_path path_of(const draw_record *record, bool projects)
{
    return (position_path){record->program && record->program->writes_positions,
                           record->layout->sizes[SOURCE_POSITIONS] == sizeof(rst_vec4),
                           record->setup->kind == SETUP_ON_SCREEN, clip_distance_count(record) > 0,
                           projects};
}

/* The shader's distances come first, and then those from the planes. */
RST_INLINE vint distance_codes(const vertex_cache *cache, const vfloat point[4], size_t at,
                               bool has_w)
{
    const draw_record *record = cache->held.record;
    const size_t written = record->program ? record->program->distance_count : 0;
    vint codes = {0};
    for (size_t i = 0; i < clip_distance_count(record); i++) {
        vfloat distance =
            i < written ? vf_load(cache->clip_rows + (CLIP_DISTANCE + i) * cache->capacity + at)
                        : dot_point(point, &record->planes->planes[i - written].x, 1, has_w);
        codes |=
            bit_where(vf_less(distance, vf_splat(0)), CLIP_FIRST_DISTANCE << i) |
            bit_where(vm_not(vf_less_equal(vf_abs(distance), vf_splat(FLT_MAX))), CLIP_NOT_FINITE);
    }
    return codes;
}

RST_INLINE void transform_positions(vertex_cache *cache, position_path path)
{
    const draw_record *record = cache->held.record;
    const rst_attribute positions = cache->sources[SOURCE_POSITIONS];
    const size_t count = cache->count;
    const size_t readable = path.from_shader ? 0 : readable_positions(cache);
    const size_t prefetched_bytes = RST_MIN(positions.stride, RST_CACHE_LINE) * RST_LANES;
    const rst_mat4 matrix = path.from_shader || path.on_screen ? (rst_mat4){{0}} : *record->matrix;
    const clip_box visible = record->setup->visible;
    const screen_map screen = record->setup->screen;
    const float z_offset = screen.offset[2] + record->depth_bias;
    float(*points)[4] = cache->points;
    uint32_t *stored_codes = cache->codes;
    vint any = {0};
    vint lacking = {0};
    for (size_t at = 0; at < count; at += RST_LANES) {
        vfloat point[4];
        if (path.from_shader) {
            RST_UNROLL
            for (size_t c = 0; c < 4; c++) {
                point[c] = vf_load(cache->clip_rows + c * cache->capacity + at);
            }
        } else {
            rst_prefetch((const char *)positions.data + at * positions.stride, PREFETCH_DISTANCE,
                         prefetched_bytes, false);
            load_points(point, positions.data, positions.stride, at, readable, path.has_w);
            point[3] = path.has_w ? point[3] : vf_splat(1);
        }
        const vmask in_use = vm_first((int)(count - at));
        vint codes =
            path.has_distances ? distance_codes(cache, point, at, path.has_w) : vi_splat(0);
        if (path.on_screen) {
            place_on_screen(point, &screen, z_offset);
            codes |= all_codes(point, vf_splat(1), record->setup);
        } else {
            if (!path.from_shader) {
                transform_point(point, &matrix, path.has_w);
            }
            if (!all_visible(point, in_use, &visible)) {
                codes |= all_codes(point, point[3], record->setup);
            }
            if (path.projects) {
                project_point(point, &screen, z_offset);
            }
        }
        const vint counts = vi_select(in_use, vi_splat(-1), vi_splat(0));
        any |= codes & counts;
        lacking |= ~codes & counts;
        vf_store_records(points + at, sizeof *points, point);
        vi_store(stored_codes + at, codes);
    }
    cache->any_codes = (uint32_t)vi_reduce_or(any);
    cache->all_codes = cache->any_codes ? ~(uint32_t)vi_reduce_or(lacking) : 0;
}

void RST_KERNEL(rst_transform_homogeneous)(vertex_cache *cache, bool projects)
{
    const position_path path = path_of(cache->held.record, projects);
    if (!path.from_shader && !path.has_w && !path.on_screen && !path.has_distances && projects) {
        transform_positions(cache, (position_path){.projects = true});
    } else {
        transform_positions(cache, path);
    }
}

/* The same arithmetic again, as few vertices need it and keeping it would cost all of them. */
static void transform_again(const vertex_cache *cache, clip_vertex *vertices, size_t count,
                            bool has_w)
{
    const draw_record *record = cache->held.record;
    const rst_attribute positions = cache->sources[SOURCE_POSITIONS];
    uint32_t lanes[RST_LANES];
    for (size_t i = 0; i < RST_LANES; i++) {
        lanes[i] = vertices[RST_MIN(i, count - 1)].slot;
    }
    const vaddresses from = {positions.data, positions.stride, lanes, 1};
    vfloat point[4];
    if (has_w) {
        vf_load_records(point, from);
    } else {
        load_xyz(point, from);
    }
    const size_t written = record->program ? record->program->distance_count : 0;
    for (size_t i = written; i < clip_distance_count(record); i++) {
        vfloat distance = dot_point(point, &record->planes->planes[i - written].x, 1, has_w);
        for (size_t k = 0; k < count; k++) {
            vertices[k].position[CLIP_DISTANCE + i] = distance[k];
        }
    }
    transform_point(point, record->matrix, has_w);
    for (size_t k = 0; k < count; k++) {
        for (size_t c = 0; c < 4; c++) {
            vertices[k].position[c] = point[c][k];
        }
    }
}

void RST_KERNEL(rst_homogeneous_clip_positions)(const vertex_cache *cache, clip_vertex *vertices,
                                                size_t count)
{
    const draw_record *record = cache->held.record;
    const position_path path = path_of(record, true);
    const size_t end_row = CLIP_DISTANCE + (record->program ? record->program->distance_count : 0);
    for (clip_vertex *vertex = vertices; vertex < vertices + count; vertex++) {
        for (size_t c = path.from_shader ? 0 : CLIP_DISTANCE; c < end_row; c++) {
            vertex->position[c] = cache->clip_rows[c * cache->capacity + vertex->slot];
        }
        if (path.on_screen) { /* undoes the division, so that attributes stay perspective-correct */
            const float *point = cache->points[vertex->slot];
            const double w = 1 / __builtin_fabs(point[3]);
            for (size_t c = 0; c < 4; c++) {
                vertex->position[c] = c == CLIP_W ? w : point[c] * w;
            }
        }
    }
    if (!path.from_shader && !path.on_screen) {
        transform_again(cache, vertices, count, path.has_w);
    }
}
