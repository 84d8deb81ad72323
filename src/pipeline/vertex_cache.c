/* Fills the vertex cache: chooses the vertices of some primitives, and takes them through the
 * stage.
 */
#include "pipeline/vertex_cache.h"

#include "math/formulas.h"
#include "pipeline/prepared.h"
#include "pipeline/topology.h"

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

RST_INLINE vint load_widened(const uint16_t *from)
{
    uint16_t __attribute__((vector_size(RST_LANES * sizeof(uint16_t)))) narrow;
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, vint);
}

/* Returns the end of the copy. */
RST_INLINE uint32_t *copy_indices(uint32_t *restrict out, const draw_record *record, size_t first,
                                  size_t count)
{
    if (record->index_size == 2) {
        const uint16_t *narrow = (const uint16_t *)record->indices + first;
        for (size_t i = 0; i < count && count >= RST_LANES; i += RST_LANES) {
            const size_t at = RST_MIN(i, count - RST_LANES);
            vi_store(out + at, load_widened(narrow + at));
        }
        for (size_t i = 0; i < count && count < RST_LANES; i++) {
            out[i] = narrow[i];
        }
    } else {
        memcpy(out, (const uint32_t *)record->indices + first, count * sizeof *out);
    }
    return out + count;
}

static uint32_t *copy_visible_clusters(uint32_t *out, const primitive_range *range)
{
    const draw_record *record = range->record;
    const rst_prepared *mesh = record->bounds;
    const rst_frustum frustum = rst_setup_frustum(record->setup, record->matrix, mesh->extent);
    const size_t end = range->first + range->count;
    for (size_t cluster = range->first / CLUSTER_TRIANGLES; cluster * CLUSTER_TRIANGLES < end;
         cluster += RST_LANES) {
        vfloat low[4], high[4];
        vf_load_records(low, (vaddresses){&mesh->clusters[cluster].min, sizeof(rst_box)});
        vf_load_records(high, (vaddresses){&mesh->clusters[cluster].min.z, sizeof(rst_box)});
        vfloat outside = box_outside(&frustum, (lane_vec3){low[0], low[1], low[2]},
                                     (lane_vec3){high[1], high[2], high[3]});
        FOR_EACH_BIT (lane, vm_bits(vm_not(vf_less(vf_splat(0), outside)))) {
            size_t first = RST_MAX((cluster + lane) * CLUSTER_TRIANGLES, range->first);
            size_t last = RST_MIN((cluster + lane + 1) * CLUSTER_TRIANGLES, end);
            if (first >= end) {
                break;
            }
            out = copy_indices(out, record, 3 * first, 3 * (last - first));
        }
    }
    return out;
}

/* Quads are turned whatever the shading, so that it does not change their diagonal. */
static bool puts_last_vertex_first(const draw_record *record)
{
    return record->setup->last_vertex_provokes && corner_count_of(record->primitive) > 2 &&
           (record->primitive != RST_TRIANGLES || record->spreads_first_color);
}

/* The way for any topology and order. */
static void list_each_corner(vertex_cache *cache, const primitive_range *range)
{
    const draw_record *record = range->record;
    const size_t corner_count = corner_count_of(record->primitive);
    primitive_run run = {record->primitive, record->element_count, (uint32_t)range->first,
                         range->items ? 1 : (uint32_t)range->count, puts_last_vertex_first(record)};
    uint32_t *out = cache->corners;
    if (!range->items) {
        rst_list_corners(&run, out);
    }
    for (size_t i = 0; range->items && i < range->count; i++) {
        run.first = range->items[i].primitive;
        if (cache->has_instance_list) {
            for (size_t k = 0; k < corner_count; k++) {
                cache->instances[i * corner_count + k] = run.first / record->instance_primitives;
            }
            run.first %= record->instance_primitives;
        }
        rst_list_corners(&run, out + i * corner_count);
    }
    const void *indices = record->indices;
    for (size_t i = 0, size = record->index_size, end = cache->corner_count; indices && i < end;
         i++) {
        out[i] = read_index(indices, size, out[i]);
    }
}

/* The vertex at each corner, in the caller's own indices where those will do. It is readable for a
 * whole vector at least. Sets the cache's corner count. */
static const uint32_t *list_corners(vertex_cache *cache, const primitive_range *range)
{
    const draw_record *record = range->record;
    const size_t corner_count = corner_count_of(record->primitive);
    const size_t first = range->first * corner_count;
    uint32_t *out = cache->corners;
    cache->corner_count = range->count * corner_count;
    if (range->items || !primitive_is_list(record->primitive) || puts_last_vertex_first(record) ||
        (record->indices && record->index_size == 1)) {
        list_each_corner(cache, range);
    } else if (record->bounds) {
        cache->corner_count = (size_t)(copy_visible_clusters(out, range) - out);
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

static void list_vertices(vertex_cache *cache)
{
    if (!cache->has_vertex_list) {
        count_from(cache->vertices, cache->first_vertex, cache->count);
        repeat_last(cache->vertices, cache->count);
        cache->has_vertex_list = true;
    }
}

/* Appends `times` copies of a list to itself, each greater by `step`. Each overwrites what the one
 * before spilled. */
static void repeat_list(uint32_t *list, size_t count, size_t times, uint32_t step)
{
    for (size_t copy = 1; copy <= times; copy++) {
        for (size_t i = 0; i < count; i += RST_LANES) {
            vi_store(list + copy * count + i,
                     (vint)((vuint)vi_load(list + i) + (uint32_t)copy * step));
        }
    }
}

/* Small instances share the cache, so that they fill the lanes and go to the device together. */
static void add_instances(vertex_cache *cache, const primitive_range *range)
{
    const size_t more = range->more_instances;
    list_vertices(cache);
    for (size_t i = 0; i < cache->count; i += RST_LANES) {
        vi_store(cache->instances + i, vi_splat((int32_t)range->instance));
    }
    repeat_list(cache->instances, cache->count, more, 1);
    repeat_list(cache->vertices, cache->count, more, 0);
    repeat_list(cache->corners, cache->corner_count, more, (uint32_t)cache->count);
    cache->count *= more + 1;
    cache->corner_count *= more + 1;
    repeat_last(cache->vertices, cache->count);
    cache->scattered = cache->has_instance_list = true;
}

/* A list shorter than a vector must be padded with its own words. */
RST_INLINE void find_word_range(const uint32_t *words, size_t count, uint32_t range[2])
{
    const size_t last_vector = count < RST_LANES ? 0 : count - RST_LANES;
    vint least = vi_load(words + last_vector) ^ INT32_MIN; /* orders unsigned numbers */
    vint greatest = least;
    for (size_t i = 0; i < last_vector; i += RST_LANES) {
        rst_prefetch(words + i, PREFETCH_DISTANCE, sizeof(vint), false);
        least = vi_min(least, vi_load(words + i) ^ INT32_MIN);
        greatest = vi_max(greatest, vi_load(words + i) ^ INT32_MIN);
    }
    range[0] = (uint32_t)(vi_reduce_min(least) ^ INT32_MIN);
    range[1] = (uint32_t)(vi_reduce_max(greatest) ^ INT32_MIN);
}

static void find_index_range(const void *indices, size_t size, size_t count, uint32_t range[2])
{
    const size_t pairs = count / 2;
    if (size == 4 && count >= RST_LANES) {
        find_word_range(indices, count, range);
        return;
    }
    range[0] = range[1] = read_index(indices, size, count - 1);
    if (size == 2 && pairs >= RST_LANES) {
        vint least = vi_splat((int32_t)range[0]);
        vint greatest = least;
        for (size_t i = 0; i < pairs; i += RST_LANES) {
            vint both = vi_load((const uint16_t *)indices + 2 * RST_MIN(i, pairs - RST_LANES));
            vint low = both & 0xffff;
            vint high = (vint)((vuint)both >> 16);
            least = vi_min(least, vi_min(low, high));
            greatest = vi_max(greatest, vi_max(low, high));
        }
        range[0] = (uint32_t)vi_reduce_min(least);
        range[1] = (uint32_t)vi_reduce_max(greatest);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        range[0] = RST_MIN(range[0], read_index(indices, size, i));
        range[1] = RST_MAX(range[1], read_index(indices, size, i));
    }
}

/* Gives the corners of one vertex one slot, and drops the other copies from the list of vertices.
 *
 * Each corner writes its number and its vertex's high bits into a table, at the vertex's low bits.
 * The last to write stands for all corners of its vertex. Those that find other high bits there
 * keep slots of their own. */
static void merge_vertices(vertex_cache *cache)
{
    const size_t count = cache->corner_count;
    const int bits = 32 - __builtin_clz((uint32_t)count);
    const uint32_t low_bits = (1u << bits) - 1;
    uint32_t *vertices = cache->vertices, *slots = cache->corners;
    uint32_t *table = cache->indices, *own_slots = cache->codes; /* both are free as yet */
    for (uint32_t i = 0; i < count; i++) {
        table[vertices[i] & low_bits] = vertices[i] >> bits << 16 | i;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i += RST_LANES) {
        const vuint some = (vuint)vi_load(vertices + i);
        const vint numbers = vi_ramp() + (int32_t)i;
        const vint found =
            vi_gather(table, (vint)(some & low_bits), RST_LANES) ^ (vint)(some >> bits << 16);
        const vint leaders = vi_select(vi_equal(found >> 16, vi_splat(0)), found, numbers);
        const uint32_t leading = vm_bits(vi_equal(leaders, numbers));
        vi_store(slots + i, leaders);
        vi_store(own_slots + i, vi_expand(vi_ramp() + (int32_t)kept, leading));
        vi_store(vertices + kept, vi_compress((vint)some, leading));
        kept += (size_t)__builtin_popcount(leading);
    }
    for (size_t i = 0; i < count; i += RST_LANES) {
        vi_store(slots + i, vi_load_each((vaddresses){own_slots, sizeof *own_slots, slots + i, 1}));
    }
    repeat_last(vertices, kept);
    cache->count = kept;
}

/* Chooses the cache's vertices, and turns the corners into slots among them. False if there is
 * nothing to draw, or an index is out of range. */
static bool select_vertices(vertex_cache *cache, const primitive_range *range)
{
    cache->has_instance_list = range->items && record_is_instanced(range->record);
    const uint32_t *corners = list_corners(cache, range);
    const size_t count = cache->corner_count;
    if (count == 0) {
        return false;
    }
    uint32_t span[2];
    const rst_prepared *mesh = range->record->bounds;
    if (mesh && count == mesh->index_count) {
        memcpy(span, mesh->index_range, sizeof span);
    } else {
        find_word_range(corners, count, span);
    }
    const uint32_t first = span[0];
    const uint32_t last = span[1];
    if (last >= range->record->vertex_count) {
        cache->bad_draw = RST_MIN(cache->bad_draw, range->record->number);
        return false;
    }

    cache->scattered = cache->has_vertex_list = last - first >= count || cache->has_instance_list;
    cache->first_vertex = first;
    cache->count = cache->scattered ? count : last - first + 1;
    uint32_t *slots = cache->corners;
    if (cache->scattered) {
        memcpy(cache->vertices, corners, count * sizeof *corners);
        repeat_last(cache->vertices, count);
        if (!range->items && (last - first) >> 16 < count && cache->unmerged != range->record) {
            merge_vertices(cache);
            cache->unmerged = cache->count > count - count / 3 ? range->record : NULL;
        } else {
            count_from(slots, 0, count);
        }
    } else if (first != 0 || corners != slots) {
        const size_t last_vector = count < RST_LANES ? 0 : count - RST_LANES;
        const vint tail = vi_load(corners + last_vector);
        for (size_t i = 0; i < last_vector; i += RST_LANES) {
            vi_store(slots + i, (vint)((vuint)vi_load(corners + i) - first));
        }
        vi_store(slots + last_vector, (vint)((vuint)tail - first));
    }
    if (range->more_instances) {
        add_instances(cache, range);
    }
    if (cache->has_instance_list) {
        repeat_last(cache->instances, cache->count);
    }
    memset(slots + cache->corner_count, 0, RST_BATCH_PADDING * sizeof *slots);
    return true;
}

static rst_attribute run_layer(vertex_cache *cache, const draw_record *record, size_t source)
{
    list_vertices(cache);
    const deferred_layer *layer = record->sources[source].layer;
    rst_layer_call call = layer->call;
    call.count = cache->count;
    call.vertices = cache->vertices;
    call.output = cache->values[source];
    layer->run(&call);
    return (rst_attribute){call.output, record->layout->sizes[source]};
}

RST_INLINE rst_attribute fetch_source(vertex_cache *cache, const draw_record *record, size_t source)
{
    rst_attribute values = record->sources[source].values;
    if (record->sources[source].layer) {
        return run_layer(cache, record, source);
    }
    if (cache->scattered && values.stride) {
        return copy_values(cache->values[source], values, record->layout->sizes[source],
                           cache->vertices, cache->count);
    }
    return (rst_attribute){(const char *)values.data + cache->first_vertex * values.stride,
                           values.stride};
}

/* The sources that are present, and come from the record itself. */
static uint32_t fetched_sources(const draw_record *record)
{
    return record->layout->present & ~(record->program ? record->program->computed : 0u);
}

/* Red, green, blue and alpha bytes become 0xAARRGGBB. */
static rst_attribute fetch_rgba(vertex_cache *cache, const draw_record *record, size_t source)
{
    rst_attribute values = fetch_source(cache, record, source);
    char *out = cache->values[source];
    const size_t count = values.stride ? cache->count : 1;
    if (values.stride != sizeof(uint32_t)) {
        values.data = copy_values(out, values, sizeof(uint32_t), NULL, count).data;
    }
    for (size_t i = 0; i < count; i += RST_LANES) {
        const char *from = (const char *)values.data + i * sizeof(uint32_t);
        vuint rgba =
            (vuint)(i + RST_LANES <= count ? vi_load(from)
                                           : vi_load_masked(from, vm_first((int)(count - i))));
        vi_store(out + i * sizeof(uint32_t),
                 (vint)((rgba & 0xff00ff00) | (rgba >> 16 & 0xff) | (rgba & 0xff) << 16));
    }
    return (rst_attribute){out, values.stride ? sizeof(uint32_t) : 0};
}

void RST_KERNEL(rst_complete_vertices)(vertex_cache *cache)
{
    const draw_record *record = cache->held.record;
    const vertex_program *program = record->program;
    const uint32_t rgba = program ? program->rgba_sources : 0;
    FOR_EACH_BIT (source, fetched_sources(record) & ~rgba & ~(1u << SOURCE_POSITIONS)) {
        cache->sources[source] = fetch_source(cache, record, source);
    }
    FOR_EACH_BIT (source, rgba) {
        cache->sources[source] = fetch_rgba(cache, record, source);
    }
    if (program && program->computed && !program->shapes_geometry) {
        RST_KERNEL(rst_shade_vertices)(cache);
    }
}

bool RST_KERNEL(rst_complete_listed)(vertex_cache *cache, const uint32_t *slots, size_t count)
{
    if (rst_round_up(count, 16) >= cache->count - cache->count / 4) {
        RST_KERNEL(rst_complete_vertices)(cache);
        return false;
    }
    vertex_cache listed = *cache;
    listed.vertices = cache->kept_vertices;
    listed.instances = cache->kept_instances;
    listed.count = count;
    listed.scattered = listed.has_vertex_list = true;
    for (size_t i = 0; i < count; i += RST_LANES) {
        const vint some = vi_load(slots + i);
        vi_store(listed.vertices + i, cache->scattered
                                          ? vi_gather(cache->vertices, some, RST_LANES)
                                          : (vint)((vuint)some + (uint32_t)cache->first_vertex));
        if (cache->has_instance_list) {
            vi_store(listed.instances + i, vi_gather(cache->instances, some, RST_LANES));
        }
    }
    repeat_last(listed.vertices, count);
    if (cache->has_instance_list) {
        repeat_last(listed.instances, count);
    }
    RST_KERNEL(rst_complete_vertices)(&listed);
    memcpy(cache->sources, listed.sources, sizeof cache->sources);
    return true;
}

static bool fill_cache(vertex_cache *cache, const primitive_range *range, bool projects)
{
    const draw_record *record = range->record;
    cache->held = *range;
    if (!select_vertices(cache, range)) {
        cache->held.record = NULL;
        return false;
    }
    if (fetched_sources(record) & 1 << SOURCE_POSITIONS) {
        cache->sources[SOURCE_POSITIONS] = fetch_source(cache, record, SOURCE_POSITIONS);
    }
    if (record->program && record->program->shapes_geometry) {
        RST_KERNEL(rst_shade_vertices)(cache);
    }
    if (record->setup->kind == SETUP_CLASSIC) {
        RST_KERNEL(rst_transform_classic)(cache, projects);
    } else {
        RST_KERNEL(rst_transform_homogeneous)(cache, projects);
    }
    return true;
}

static bool holds_already(const vertex_cache *cache, const primitive_range *range)
{
    const draw_record *held = cache->held.record;
    const draw_record *wanted = range->record;
    return held && held->number == wanted->number && !wanted->program &&
           held->primitive == wanted->primitive && held->bounds == wanted->bounds &&
           held->depth_bias == wanted->depth_bias &&
           held->position_layer == wanted->position_layer &&
           puts_last_vertex_first(held) == puts_last_vertex_first(wanted) && !range->items &&
           !cache->held.items && cache->held.first == range->first &&
           cache->held.count == range->count;
}

static bool transform(vertex_cache *cache, const primitive_range *range)
{
    bool filled = fill_cache(cache, range, false);
    cache->held.record = NULL;
    return filled;
}

static void draw(vertex_cache *cache, const primitive_range *range, rst_sink *sink)
{
    const draw_record *record = range->record;
    if (!holds_already(cache, range) && !fill_cache(cache, range, true)) {
        return;
    }
    cache->held.record = record;
    if (cache->all_codes & record->reject) {
        return;
    }
    RST_KERNEL(rst_assemble_primitives)(cache, sink);
}

/* The distance is w. Without perspective every w is 1, and Z has to tell instead. */
static float mean_depth(const vertex_cache *cache, const draw_record *record, const uint32_t *slots,
                        size_t count)
{
    const geometry_setup *setup = record->setup;
    float z = 0;
    float w = 0;
    bool has_perspective = false;
    for (size_t k = 0; k < count; k++) {
        z += cache->points[slots[k]][2];
        w += cache->points[slots[k]][3];
        has_perspective |= cache->points[slots[k]][3] != 1;
    }
    z /= (float)count;
    if (setup->kind == SETUP_CLASSIC) {
        return z;
    }
    if (setup->kind == SETUP_HOMOGENEOUS && has_perspective) {
        return w / (float)count;
    }
    z = z * setup->screen.scale[2] + setup->screen.offset[2];
    return record->greater_is_nearer ? 1 - z : z;
}

static void find_depths(vertex_cache *cache, const primitive_range *range, sorted_item *items)
{
    const size_t corner_count = corner_count_of(range->record->primitive);
    const bool valid = transform(cache, range);
    for (size_t i = 0; i < range->count * (range->more_instances + 1); i++) {
        float depth = valid ? mean_depth(cache, range->record, cache->corners + i * corner_count,
                                         corner_count)
                            : 0;
        items[i].depth = __builtin_isnan(depth) ? 0 : depth;
    }
}

const rst_geometry_kernels RST_KERNEL(rst_geometry) = {transform, draw, find_index_range,
                                                       find_depths};
