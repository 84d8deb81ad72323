/* Opens a window on the vertices of some primitives, and transforms them. */
#include "pipeline/window.h"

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
                                       const window_selection *selection)
{
    const draw_record *record = selection->record;
    const object_frustum frustum = rst_object_frustum(record->matrix, &view->mapping.info.volume);
    const size_t end = selection->first + selection->count;
    for (size_t first = selection->first, next = 0; first < end; first = next) {
        size_t cluster = first / CLUSTER_TRIANGLES;
        next = RST_MIN((cluster + 1) * CLUSTER_TRIANGLES, end);
        if (rst_box_sight(&frustum, &record->clusters[cluster]) != BOX_UNSEEN) {
            out = copy_indices(out, record, 3 * first, 3 * (next - first));
        }
    }
    return out;
}

/* The vertex at each corner, in the caller's own indices where those will do. It is readable for a
 * whole vector at least. Sets the window's corner count. */
static const uint32_t *list_corners(vertex_window *window, const window_selection *selection)
{
    const draw_record *record = selection->record;
    const size_t corner_count = rst_corner_count(record->primitive);
    const size_t first = selection->first * corner_count;
    uint32_t *out = window->corners;
    window->corner_count = selection->count * corner_count;
    if (selection->items || record->primitive == RST_TRIANGLE_STRIP) {
        for (size_t i = 0; i < selection->count; i++) {
            size_t number = selection->items ? selection->items[i].primitive : selection->first + i;
            for (size_t k = 0; k < corner_count; k++) {
                *out++ = record_vertex(record, rst_corner_element(record->primitive, number, k));
            }
        }
    } else if (record->clusters) {
        window->corner_count = (size_t)(copy_visible_clusters(out, window->view, selection) - out);
    } else if (!record->indices) {
        count_from(out, first, window->corner_count);
    } else if (record->index_size == 2 || window->corner_count < RST_LANES) {
        copy_indices(out, record, first, window->corner_count);
    } else {
        return (const uint32_t *)record->indices + first;
    }
    if (window->corner_count) {
        repeat_last(window->corners, window->corner_count);
    }
    return window->corners;
}

/* Chooses the window's vertices, and turns the corners into places among them. False if there is
 * nothing to draw, or an index is out of range. */
static bool frame_vertices(vertex_window *window, const window_selection *selection)
{
    const uint32_t *corners = list_corners(window, selection);
    const size_t count = window->corner_count;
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
    if (last >= selection->record->vertex_count) {
        window->bad_draw = RST_MIN(window->bad_draw, selection->record->number);
        return false;
    }

    window->scattered = window->has_vertex_list = last - first >= count;
    window->first_vertex = first;
    window->count = window->scattered ? count : last - first + 1;
    uint32_t *places = window->corners;
    if (window->scattered) {
        memcpy(window->vertices, corners, count * sizeof *corners);
        repeat_last(window->vertices, count);
        count_from(places, 0, count);
    } else {
        for (size_t i = 0; i < last_vector; i += RST_LANES) {
            vi_store(places + i, (vint)((vuint)vi_load(corners + i) - first));
        }
        vi_store(places + last_vector, (vint)((vuint)tail - first));
    }
    memset(places + count, 0, RST_BATCH_PADDING * sizeof *places);
    return true;
}

static rst_attribute run_layer(vertex_window *window, const draw_record *record, size_t source)
{
    if (!window->has_vertex_list) {
        count_from(window->vertices, window->first_vertex, window->count);
        repeat_last(window->vertices, window->count);
        window->has_vertex_list = true;
    }
    const waiting_layer *layer = record->sources[source].layer;
    rst_layer_call call = layer->call;
    call.count = window->count;
    call.vertices = window->vertices;
    call.output = window->values[source];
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

RST_INLINE rst_attribute open_source(vertex_window *window, const draw_record *record,
                                     size_t source)
{
    rst_attribute values = record->sources[source].values;
    if (record->sources[source].layer) {
        return run_layer(window, record, source);
    }
    if (window->scattered && values.stride) {
        return copy_values(window->values[source], values, record->plan->sizes[source],
                           window->vertices, window->count);
    }
    return (rst_attribute){(const char *)values.data + window->first_vertex * values.stride,
                           values.stride};
}

void RST_KERNEL(rst_window_own_values)(vertex_window *window, const draw_record *record)
{
    for (size_t i = SOURCE_DIFFUSE; i < record->plan->source_count; i++) {
        if (window->sources[i].stride && window->sources[i].data != window->values[i]) {
            window->sources[i] = copy_values(window->values[i], window->sources[i],
                                             record->plan->sizes[i], NULL, window->count);
        }
    }
}

/* How positions get to clip space. Constant fields select a specialised copy of the loop. */
typedef struct position_path {
    bool transformed, orthographic, projects;
} position_path;

RST_INLINE void transform_positions(vertex_window *window, const draw_record *record,
                                    position_path path)
{
    const rst_attribute positions = window->sources[SOURCE_POSITIONS];
    const size_t count = window->count;
    /* The window's own memory has room for whole vectors, and a stream may go on past the draw. */
    const size_t readable = positions.data == window->values[SOURCE_POSITIONS]
                                ? count + 2 * RST_LANES
                                : record->readable_count - window->first_vertex;
    const rst_mat4 matrix = *record->matrix;
    const screen_map screen = window->view->mapping.screen;
    const float bias = record->depth_bias;
    rst_volume volume = window->view->mapping.info.volume;
    volume.orthographic = path.orthographic;
    float(*points)[4] = window->points;
    uint32_t *stored_codes = window->codes;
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
    window->any_codes = folded & 0xffff;
    window->all_codes = ~folded >> 16;
}

static bool open_window(vertex_window *window, const window_selection *selection, bool projects)
{
    const draw_record *record = selection->record;
    window->held.record = NULL;
    if (!frame_vertices(window, selection)) {
        return false;
    }
    window->sources[SOURCE_POSITIONS] = open_source(window, record, SOURCE_POSITIONS);
    position_path path = {record->plan->transformed, window->view->mapping.info.volume.orthographic,
                          projects};
    if (!path.transformed && !path.orthographic && projects) {
        transform_positions(window, record, (position_path){.projects = true});
    } else {
        transform_positions(window, record, path);
    }
    return true;
}

void RST_KERNEL(rst_window_unproject)(const vertex_window *window, const uint32_t *places,
                                      size_t count, float (*out)[4])
{
    const draw_record *record = window->held.record;
    const rst_attribute positions = window->sources[SOURCE_POSITIONS];
    uint32_t lanes[RST_LANES];
    for (size_t i = 0; i < RST_LANES; i++) {
        lanes[i] = places[RST_MIN(i, count - 1)];
    }
    vplaces from = {positions.data, positions.stride, lanes, 1};
    vfloat point[4];
    if (record->plan->transformed) {
        vf_load_records(point, from);
    } else {
        load_xyz(point, from);
        transform_for_draw(point, record->matrix, window->view->mapping.info.volume.orthographic);
    }
    float records[RST_LANES][4];
    vf_store_records(records, sizeof records[0], point);
    memcpy(out, records, 4 * sizeof records[0]);
}

static bool holds_already(const vertex_window *window, const window_selection *selection)
{
    const draw_record *held = window->held.record;
    const draw_record *wanted = selection->record;
    return held && held->number == wanted->number && held->primitive == wanted->primitive &&
           held->clusters == wanted->clusters && held->depth_bias == wanted->depth_bias &&
           held->plan->sources[SOURCE_POSITIONS] == wanted->plan->sources[SOURCE_POSITIONS] &&
           !selection->items && !window->held.items && window->held.first == selection->first &&
           window->held.count == selection->count;
}

static bool transform(vertex_window *window, const window_selection *selection)
{
    return open_window(window, selection, false);
}

static void draw(vertex_window *window, const window_selection *selection, rst_sink *sink)
{
    const draw_record *record = selection->record;
    if (!holds_already(window, selection) && !open_window(window, selection, true)) {
        return;
    }
    window->held = *selection;
    if (window->all_codes & record->reject) {
        return;
    }
    for (size_t i = SOURCE_DIFFUSE; i < record->plan->source_count; i++) {
        window->sources[i] = open_source(window, record, i);
    }
    RST_KERNEL(rst_window_assemble)(window, selection, sink);
}

static void find_depths(vertex_window *window, const window_selection *selection,
                        sorted_item *items)
{
    const size_t corner_count = rst_corner_count(selection->record->primitive);
    const bool valid = open_window(window, selection, false);
    for (size_t i = 0; i < selection->count; i++) {
        float sum = 0;
        for (size_t k = 0; valid && k < corner_count; k++) {
            sum += window->points[window->corners[i * corner_count + k]][2];
        }
        items[i].depth = __builtin_isnan(sum) ? 0 : sum / (float)corner_count;
    }
}

const rst_window_kernels RST_KERNEL(rst_window) = {transform, draw, find_depths};
