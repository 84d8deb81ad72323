/* Fills the vertex cache: fetches the vertices of some primitives, and transforms them. */
#include "pipeline/vertex_cache.h"

#include "device/primitives.h"
#include "pipeline/transformer.h"

/* Streams are read in bursts too short for the CPU to learn. What lies past one draw's part is
 * often the next draw's. */
enum {
    PREFETCH_DISTANCE = 4096
};

static void count_from(uint32_t *out, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i += RST_LANES) {
        vi_store(out + i, (vint)((vuint)vi_ramp() + (uint32_t)(first + i)));
    }
}

static void repeat_last(uint32_t *list, size_t count)
{
    vint last = vi_splat((int32_t)list[count - 1]);
    for (size_t i = 0; i < 16; i += RST_LANES) {
        vi_store(list + count + i, last);
    }
}

/* Returns the end of the copy. */
RST_INLINE uint32_t *copy_indices(uint32_t *restrict out, const draw_record *record, size_t first,
                                  size_t count)
{
    if (record->index_size == 2) {
        const uint16_t *narrow = (const uint16_t *)record->indices + first;
        for (size_t i = 0; i < count; i++) {
            out[i] = narrow[i];
        }
    } else {
        memcpy(out, (const uint32_t *)record->indices + first, count * sizeof *out);
    }
    return out + count;
}

static uint32_t *copy_visible_clusters(uint32_t *out, const rst_view *view,
                                       const primitive_range *range)
{
    const draw_record *record = range->record;
    const object_frustum frustum = rst_object_frustum(record->matrix, &view->mapping.info.volume);
    const size_t end = range->first + range->count;
    for (size_t first = range->first, next = 0; first < end; first = next) {
        size_t cluster = first / CLUSTER_TRIANGLES;
        next = RST_MIN((cluster + 1) * CLUSTER_TRIANGLES, end);
        if (rst_box_visibility(&frustum, &record->clusters[cluster]) != BOX_OUTSIDE) {
            out = copy_indices(out, record, 3 * first, 3 * (next - first));
        }
    }
    return out;
}

/* The vertex at each corner, in the caller's own indices where those will do. It is readable for a
 * whole vector at least. Sets the cache's corner count. */
static const uint32_t *list_corners(vertex_cache *cache, const primitive_range *range)
{
    const draw_record *record = range->record;
    const size_t corner_count = rst_corner_count(record->primitive);
    const size_t first = range->first * corner_count;
    uint32_t *out = cache->corners;
    cache->corner_count = range->count * corner_count;
    if (range->items || record->primitive == RST_TRIANGLE_STRIP) {
        for (size_t i = 0; i < range->count; i++) {
            size_t number = range->items ? range->items[i].primitive : range->first + i;
            for (size_t k = 0; k < corner_count; k++) {
                *out++ = record_vertex(record, rst_corner_element(record->primitive, number, k));
            }
        }
    } else if (record->clusters) {
        cache->corner_count = (size_t)(copy_visible_clusters(out, cache->view, range) - out);
    } else if (!record->indices) {
        count_from(out, first, cache->corner_count);
    } else if (record->index_size == 2 || cache->corner_count < RST_LANES) {
        copy_indices(out, record, first, cache->corner_count);
    } else {
        return (const uint32_t *)record->indices + first;
    }
    if (cache->corner_count) {
        repeat_last(cache->corners, cache->corner_count);
    }
    return cache->corners;
}

/* Chooses the cache's vertices, and turns the corners into slots among them. False if there is
 * nothing to draw, or an index is out of range. */
static bool select_vertices(vertex_cache *cache, const primitive_range *range)
{
    const uint32_t *corners = list_corners(cache, range);
    const size_t count = cache->corner_count;
    if (count == 0) {
        return false;
    }
    const size_t last_vector = count < RST_LANES ? 0 : count - RST_LANES;
    const vint tail = vi_load(corners + last_vector);
    vint least = tail ^ INT32_MIN; /* orders unsigned numbers */
    vint greatest = least;
    for (size_t i = 0; i < last_vector; i += RST_LANES) {
        rst_prefetch(corners + i, PREFETCH_DISTANCE, sizeof(vint), false);
        least = vi_min(least, vi_load(corners + i) ^ INT32_MIN);
        greatest = vi_max(greatest, vi_load(corners + i) ^ INT32_MIN);
    }
    const uint32_t first = (uint32_t)(vi_reduce_min(least) ^ INT32_MIN);
    const uint32_t last = (uint32_t)(vi_reduce_max(greatest) ^ INT32_MIN);
    if (last >= range->record->vertex_count) {
        cache->bad_draw = RST_MIN(cache->bad_draw, range->record->number);
        return false;
    }

    cache->scattered = cache->has_vertex_list = last - first >= count;
    cache->first_vertex = first;
    cache->count = cache->scattered ? count : last - first + 1;
    uint32_t *slots = cache->corners;
    if (cache->scattered) {
        memcpy(cache->vertices, corners, count * sizeof *corners);
        repeat_last(cache->vertices, count);
        count_from(slots, 0, count);
    } else {
        for (size_t i = 0; i < last_vector; i += RST_LANES) {
            vi_store(slots + i, (vint)((vuint)vi_load(corners + i) - first));
        }
        vi_store(slots + last_vector, (vint)((vuint)tail - first));
    }
    memset(slots + count, 0, RST_BATCH_PADDING * sizeof *slots);
    return true;
}

static rst_attribute run_layer(vertex_cache *cache, const draw_record *record, size_t source)
{
    if (!cache->has_vertex_list) {
        count_from(cache->vertices, cache->first_vertex, cache->count);
        repeat_last(cache->vertices, cache->count);
        cache->has_vertex_list = true;
    }
    const deferred_layer *layer = record->sources[source].layer;
    rst_layer_call call = layer->call;
    call.count = cache->count;
    call.vertices = cache->vertices;
    call.output = cache->values[source];
    layer->run(&call);
    return (rst_attribute){call.output, record->plan->sizes[source]};
}

RST_INLINE void copy_sized(char *to, rst_attribute from, size_t size, const uint32_t *list,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * size, (const char *)from.data + (list ? list[i] : i) * from.stride, size);
    }
}

static rst_attribute copy_values(char *to, rst_attribute from, size_t size, const uint32_t *list,
                                 size_t count)
{
    switch (size) {
    case 4:
        copy_sized(to, from, 4, list, count);
        break;
    case 8:
        copy_sized(to, from, 8, list, count);
        break;
    case 12:
        copy_sized(to, from, 12, list, count);
        break;
    case 16:
        copy_sized(to, from, 16, list, count);
        break;
    default:
        copy_sized(to, from, size, list, count);
    }
    return (rst_attribute){to, size};
}

RST_INLINE rst_attribute fetch_source(vertex_cache *cache, const draw_record *record, size_t source)
{
    rst_attribute values = record->sources[source].values;
    if (record->sources[source].layer) {
        return run_layer(cache, record, source);
    }
    if (cache->scattered && values.stride) {
        return copy_values(cache->values[source], values, record->plan->sizes[source],
                           cache->vertices, cache->count);
    }
    return (rst_attribute){(const char *)values.data + cache->first_vertex * values.stride,
                           values.stride};
}

void RST_KERNEL(rst_cache_copy_attributes)(vertex_cache *cache, const draw_record *record)
{
    for (size_t i = SOURCE_DIFFUSE; i < record->plan->source_count; i++) {
        if (cache->sources[i].stride && cache->sources[i].data != cache->values[i]) {
            cache->sources[i] = copy_values(cache->values[i], cache->sources[i],
                                            record->plan->sizes[i], NULL, cache->count);
        }
    }
}

/* How positions get to clip space. Constant fields select a specialised copy of the loop. */
typedef struct position_path {
    bool transformed, orthographic, projects;
} position_path;

RST_INLINE void transform_positions(vertex_cache *cache, const draw_record *record,
                                    position_path path)
{
    const rst_attribute positions = cache->sources[SOURCE_POSITIONS];
    const size_t count = cache->count;
    /* The cache's own memory has room for whole vectors, and a stream may go on past the draw. */
    const size_t readable = positions.data == cache->values[SOURCE_POSITIONS]
                                ? count + 2 * RST_LANES
                                : record->readable_count - cache->first_vertex;
    const rst_mat4 matrix = *record->matrix;
    const screen_map screen = cache->view->mapping.screen;
    const float bias = record->depth_bias;
    rst_volume volume = cache->view->mapping.info.volume;
    volume.orthographic = path.orthographic;
    float(*points)[4] = cache->points;
    uint32_t *stored_codes = cache->codes;
    const size_t prefetched_bytes = RST_MIN(positions.stride, RST_CACHE_LINE) * RST_LANES;
    vuint summary = {0}; /* the codes that some vertex has, and above them those that some lack */
    for (size_t at = 0; at < count; at += RST_LANES) {
        vfloat point[4];
        vint codes;
        rst_prefetch((const char *)positions.data + at * positions.stride, PREFETCH_DISTANCE,
                     prefetched_bytes, false);
        load_points(point, positions.data, positions.stride, at,
                    path.transformed ? count : readable, path.transformed);
        if (path.transformed) {
            vfloat tail[4];
            load_points(tail, (const char *)positions.data + sizeof(float), positions.stride, at,
                        count, true);
            codes = (vint)tail[3] & (RST_CLIP_NEEDED | RST_CLIP_REJECT);
        } else {
            transform_for_draw(point, &matrix, path.orthographic);
            codes = clip_codes(point, volume);
        }
        codes |= finiteness_code(point);
        vint both = (vint)((vuint)codes | ~(vuint)codes << 16);
        summary |= (vuint)(at + RST_LANES <= count
                               ? both
                               : vi_select(vm_first((int)(count - at)), both, vi_splat(0)));
        if (path.projects) {
            project(point, &screen, bias);
        }
        vf_store_records(points + at, sizeof *points, point);
        vi_store(stored_codes + at, codes);
    }
    uint32_t folded = (uint32_t)vi_reduce_or((vint)summary);
    cache->any_codes = folded & 0xffff;
    cache->all_codes = ~folded >> 16;
}

static bool fill_cache(vertex_cache *cache, const primitive_range *range, bool projects)
{
    const draw_record *record = range->record;
    cache->held.record = NULL;
    if (!select_vertices(cache, range)) {
        return false;
    }
    cache->sources[SOURCE_POSITIONS] = fetch_source(cache, record, SOURCE_POSITIONS);
    position_path path = {record->plan->transformed, cache->view->mapping.info.volume.orthographic,
                          projects};
    if (!path.transformed && !path.orthographic && projects) {
        transform_positions(cache, record, (position_path){.projects = true});
    } else {
        transform_positions(cache, record, path);
    }
    return true;
}

void RST_KERNEL(rst_cache_clip_positions)(const vertex_cache *cache, const uint32_t *slots,
                                          size_t count, float (*out)[4])
{
    const draw_record *record = cache->held.record;
    const rst_attribute positions = cache->sources[SOURCE_POSITIONS];
    uint32_t lanes[RST_LANES];
    for (size_t i = 0; i < RST_LANES; i++) {
        lanes[i] = slots[RST_MIN(i, count - 1)];
    }
    vaddresses from = {positions.data, positions.stride, lanes, 1};
    vfloat point[4];
    if (record->plan->transformed) {
        vf_load_records(point, from);
    } else {
        load_xyz(point, from);
        transform_for_draw(point, record->matrix, cache->view->mapping.info.volume.orthographic);
    }
    float records[RST_LANES][4];
    vf_store_records(records, sizeof records[0], point);
    memcpy(out, records, 4 * sizeof records[0]);
}

static bool holds_already(const vertex_cache *cache, const primitive_range *range)
{
    const draw_record *held = cache->held.record;
    const draw_record *wanted = range->record;
    return held && held->number == wanted->number && held->primitive == wanted->primitive &&
           held->clusters == wanted->clusters && held->depth_bias == wanted->depth_bias &&
           held->plan->sources[SOURCE_POSITIONS] == wanted->plan->sources[SOURCE_POSITIONS] &&
           !range->items && !cache->held.items && cache->held.first == range->first &&
           cache->held.count == range->count;
}

static bool transform(vertex_cache *cache, const primitive_range *range)
{
    return fill_cache(cache, range, false);
}

static void draw(vertex_cache *cache, const primitive_range *range, rst_sink *sink)
{
    const draw_record *record = range->record;
    if (!holds_already(cache, range) && !fill_cache(cache, range, true)) {
        return;
    }
    cache->held = *range;
    if (cache->all_codes & record->reject) {
        return;
    }
    for (size_t i = SOURCE_DIFFUSE; i < record->plan->source_count; i++) {
        cache->sources[i] = fetch_source(cache, record, i);
    }
    RST_KERNEL(rst_assemble_primitives)(cache, range, sink);
}

static void find_depths(vertex_cache *cache, const primitive_range *range, sorted_item *items)
{
    const size_t corner_count = rst_corner_count(range->record->primitive);
    const bool valid = fill_cache(cache, range, false);
    for (size_t i = 0; i < range->count; i++) {
        float sum = 0;
        for (size_t k = 0; valid && k < corner_count; k++) {
            sum += cache->points[cache->corners[i * corner_count + k]][2];
        }
        items[i].depth = __builtin_isnan(sum) ? 0 : sum / (float)corner_count;
    }
}

const rst_geometry_kernels RST_KERNEL(rst_geometry) = {transform, draw, find_depths};
