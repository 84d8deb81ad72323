/* A draw's positions in classic clip space. */
#include "pipeline/classic_transformer.h"
#include "pipeline/vertex_cache.h"

/* How positions get to clip space. Constant fields select a specialised copy of the loop. */
typedef struct position_path {
    bool transformed, orthographic, projects;
} position_path;

RST_INLINE void transform_positions(vertex_cache *cache, position_path path)
{
    const draw_record *record = cache->held.record;
    const rst_attribute positions = cache->sources[SOURCE_POSITIONS];
    const size_t count = cache->count;
    const size_t readable = readable_positions(cache);
    const rst_mat4 matrix = *record->matrix;
    const screen_map screen = record->setup->screen;
    const float bias = record->depth_bias;
    rst_volume volume = record->setup->volume;
    volume.orthographic = path.orthographic;
    float(*points)[4] = cache->points;
    uint32_t *stored_codes = cache->codes;
    const size_t prefetched_bytes = RST_MIN(positions.stride, RST_CACHE_LINE) * RST_LANES;
    vuint summary = {0}; /* the codes that some vertex has, and above them those that some lack */
    for (size_t at = 0; at < count; at += RST_LANES) {
        vfloat point[4];
        vint codes = {0};
        rst_prefetch((const char *)positions.data + at * positions.stride, PREFETCH_DISTANCE,
                     prefetched_bytes, false);
        load_points(point, positions.data, positions.stride, at,
                    path.transformed ? count : readable, path.transformed);
        if (!path.transformed) {
            transform_for_draw(point, &matrix, path.orthographic);
        }
        if (!path.transformed && !path.orthographic && all_inside(point, volume)) {
            summary |= 0xffff0000;
        } else {
            if (path.transformed) {
                vfloat tail[4];
                load_points(tail, (const char *)positions.data + sizeof(float), positions.stride,
                            at, count, true);
                codes = (vint)tail[3] & (RST_CLIP_NEEDED | RST_CLIP_REJECT);
            } else {
                codes = clip_codes(point, volume);
            }
            codes |= finiteness_code(point);
            vint both = (vint)((vuint)codes | ~(vuint)codes << 16);
            summary |= (vuint)vi_select(vm_first((int)(count - at)), both, vi_splat(0));
        }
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

void RST_KERNEL(rst_transform_classic)(vertex_cache *cache, bool projects)
{
    const draw_record *record = cache->held.record;
    position_path path = {record->transformed, record->setup->volume.orthographic, projects};
    if (!path.transformed && !path.orthographic && projects) {
        transform_positions(cache, (position_path){.projects = true});
    } else {
        transform_positions(cache, path);
    }
}

void RST_KERNEL(rst_classic_clip_positions)(const vertex_cache *cache, clip_vertex *vertices,
                                            size_t count)
{
    const draw_record *record = cache->held.record;
    const rst_attribute positions = cache->sources[SOURCE_POSITIONS];
    uint32_t lanes[RST_LANES];
    for (size_t i = 0; i < RST_LANES; i++) {
        lanes[i] = vertices[RST_MIN(i, count - 1)].slot;
    }
    vaddresses from = {positions.data, positions.stride, lanes, 1};
    vfloat point[4];
    if (record->transformed) {
        vf_load_records(point, from);
    } else {
        load_xyz(point, from);
        transform_for_draw(point, record->matrix, record->setup->volume.orthographic);
    }
    for (size_t k = 0; k < count; k++) {
        for (size_t c = 0; c < 4; c++) {
            vertices[k].position[c] = point[c][k];
        }
    }
}
