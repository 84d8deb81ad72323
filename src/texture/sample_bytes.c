/* Filters the stored bytes of a 2D texture or a cube map, all four channels at once in 16-bit
 * lanes. One loop finds the texels and another fetches them: apart, neither waits on a long chain
 * of results, and there is time to prefetch. */
#include "texture/address.h"
#include "texture/sample.h"

enum {
    LEAST_PREFETCHED_PITCH = 256, /* smaller levels stay in the cache */
};

/* One level's part in a vector of samples. */
typedef struct footprint {
    vint top, bottom; /* texel offsets; `bottom` only if the lanes may differ in their level */
    vint x_weights;   /* the bytes -(128 - fraction) and -fraction */
    vint y_fraction;  /* 15 bits */
} footprint;

/* Constant fields select a specialised copy of the loop. */
typedef struct byte_filter {
    bool same_level, two_levels;
    bool nearest, has_border;
    rst_address address[2];
    bool wraps[2]; /* the filter may reach into the border */
    const vint *faces;
} byte_filter;

/* The levels of detail of a batch, biased and clamped. */
typedef struct batch_levels {
    vint lod[BATCH_VECTORS];
    int first, last; /* that any sample starts from */
    bool are_blended;
} batch_levels;

typedef struct level_lanes {
    vint offset, pitch;
    vfloat x_scale, y_scale;
} level_lanes;

RST_INLINE void find_levels(const rst_texture *texture, const rst_sampler *sampler,
                            const sample_points *points, size_t vector_count,
                            batch_levels *restrict out)
{
    const bool trilinear = sampler->mip == RST_MIP_LINEAR;
    const int32_t last = sampler_last_level(sampler, texture) * LOD_ONE;
    const vint bias = lod_to_fixed(vf_splat(sampler->lod_bias)) + (trilinear ? 0 : LOD_ONE / 2);
    vint least = vi_splat(last);
    vint greatest = vi_splat(0);
    for (size_t i = 0; i < vector_count; i++) {
        vint lod = vi_clamp(points->lod[i] + bias, 0, last);
        least = vi_min(least, lod);
        greatest = vi_max(greatest, lod);
        out->lod[i] = lod;
    }
    const int32_t top = vi_reduce_max(greatest);
    out->first = vi_reduce_min(least) >> TEXTURE_LOD_BITS;
    out->last = top >> TEXTURE_LOD_BITS;
    out->are_blended = trilinear && top != out->first * LOD_ONE;
}

/* The offset is left to the fetch. */
RST_INLINE level_lanes one_level(const rst_texture *texture, int32_t level)
{
    return (level_lanes){vi_splat(0), vi_splat(texture->pitch[level]),
                         (vfloat)vi_splat(texture->x_scale[level]),
                         (vfloat)vi_splat(texture->y_scale[level])};
}

/* The first of eight levels that hold all of the batch's, or -1. Only eight lanes gain by it. */
RST_INLINE int level_window(const batch_levels *levels)
{
    const int first = RST_MIN(levels->first, TEXTURE_LEVELS - 9);
    return levels->last < first + 8 && RST_LANES == 8 ? first : -1;
}

RST_INLINE vint window_entry(const int32_t table[TEXTURE_LEVELS], int window, vint level, int next)
{
    return window >= 0 ? vi_lookup8(table + window + next, level - window)
                       : vi_lookup16(table, level + next);
}

RST_INLINE level_lanes mixed_levels(const rst_texture *texture, int window, vint level, int next)
{
    return (level_lanes){window_entry(texture->offset, window, level, next),
                         window_entry(texture->pitch, window, level, next),
                         (vfloat)window_entry(texture->x_scale, window, level, next),
                         (vfloat)window_entry(texture->y_scale, window, level, next)};
}

/* u and v are in 0..1. */
RST_INLINE void find_footprint(const byte_filter *filter, level_lanes level, vfloat u, vfloat v,
                               size_t i, footprint *out)
{
    vint column;
    vint row;
    if (filter->nearest) {
        column = nearest_position(u, level.x_scale, TEXTURE_X_BITS);
        row = nearest_position(v, level.y_scale, TEXTURE_Y_BITS);
    } else {
        const vushort x_factors =
            (vushort)vi_splat(0x1ff01); /* two, or GCC would shift and subtract */
        const vint x = bilinear_position(u, level.x_scale, filter->wraps[0], TEXTURE_X_BITS);
        const vint y = bilinear_position(v, level.y_scale, filter->wraps[1], TEXTURE_Y_BITS);
        column = x >> TEXTURE_X_BITS;
        row = y >> TEXTURE_Y_BITS;
        out->x_weights = (vint)((vushort)(x & 127) * x_factors + 0x80);
        out->y_fraction = y & INT16_MAX;
    }
    /* Rows and pitches fit in 15 bits, for which the multiply is cheaper. */
    vint top = vi_dot_shorts((vshort)row, (vshort)level.pitch) + (level.offset + column);
    if (filter->faces) {
        top += filter->faces[i] * vi_dot_shorts((vshort)level.pitch, (vshort)level.pitch);
    }
    out->top = top;
    if (!filter->same_level) {
        out->bottom = top + level.pitch;
    }
}

RST_INLINE vshort lerp(vshort from, vshort to, vbyte fraction)
{
    return from + vs_multiply_fraction(to - from, (vshort)fraction);
}

/* The low half of lanes 0 and 1, or 2 and 3, for each of their four channels. */
#define FOUR_TIMES(byte) byte, (byte) + 1, byte, (byte) + 1, byte, (byte) + 1, byte, (byte) + 1
#define FOR_LOW(lanes) VB_SHUFFLE(lanes, FOUR_TIMES(0), FOUR_TIMES(4))
#define FOR_HIGH(lanes) VB_SHUFFLE(lanes, FOUR_TIMES(8), FOUR_TIMES(12))

/* Where a level's offsets count from, for the two rows of a footprint. */
typedef struct texel_rows {
    const uint32_t *top, *bottom;
} texel_rows;

RST_INLINE vaddresses texels_at(const uint32_t *texels, const vint *offsets)
{
    return (vaddresses){texels, sizeof *texels, (const uint32_t *)offsets, 1};
}

/* The lanes on a block's diagonal meet most of its rows of texels, however it is turned. */
RST_INLINE void prefetch_footprint(const byte_filter *filter, texel_rows rows, const footprint *at)
{
    RST_FORGET(at);
    RST_UNROLL
    for (size_t lane = 0; lane < RST_LANES; lane += 5) {
        __builtin_prefetch(vaddress(texels_at(rows.top, &at->top), lane));
        __builtin_prefetch(
            vaddress(texels_at(rows.bottom, filter->same_level ? &at->top : &at->bottom), lane));
    }
}

RST_INLINE vshort lerp_x(vaddresses row, size_t first_lane, vbyte weights)
{
    vint pairs = vi_load_pairs(row, first_lane);
    return vs_dot_bytes(VB_SHUFFLE(pairs, 0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15),
                        weights);
}

/* Lanes in the same level share its pitch, which halves the offsets to load. */
RST_INLINE vtexels fetch(const byte_filter *filter, texel_rows rows, const footprint *at)
{
    const vaddresses top = texels_at(rows.top, &at->top);
    if (filter->nearest) {
        vbyte nearest = (vbyte)vi_load_each(top);
        return (vtexels){vs_widen_low(nearest) * -128, vs_widen_high(nearest) * -128};
    }
    const vaddresses bottom = texels_at(rows.bottom, filter->same_level ? &at->top : &at->bottom);
    const vbyte low = FOR_LOW(at->x_weights);
    const vshort first = lerp(lerp_x(top, 0, low), lerp_x(bottom, 0, low), FOR_LOW(at->y_fraction));
    const vbyte high = FOR_HIGH(at->x_weights);
    return (vtexels){first,
                     lerp(lerp_x(top, 2, high), lerp_x(bottom, 2, high), FOR_HIGH(at->y_fraction))};
}

RST_INLINE vtexels lerp_texels(vtexels from, vtexels to, vint fraction)
{
    return (vtexels){lerp(from.low, to.low, FOR_LOW(fraction)),
                     lerp(from.high, to.high, FOR_HIGH(fraction))};
}

typedef struct byte_job {
    const rst_texture *texture;
    const rst_sampler *sampler;
    const sample_points *points;
    size_t vector_count;
    batch_levels levels;
    footprint found[BATCH_VECTORS][2]; /* in each sample's first level, and in the next */
} byte_job;

/* For the first (0) or the next (1) level of each sample. */
static RST_NOINLINE void mix_in_border(const byte_job *job, size_t i, int next, vtexels *texels)
{
    const rst_sampler *sampler = job->sampler;
    const bool nearest = sampler->filter == RST_FILTER_POINT;
    const int shared = job->levels.first == job->levels.last ? job->levels.first + next : -1;
    const vint level = shared >= 0 ? vi_splat(0) : (job->levels.lod[i] >> TEXTURE_LOD_BITS) + next;
    const vfloat inside =
        share_inside(job->points->u[i], level_entry(job->texture->width, shared, level),
                     sampler->address_u, nearest) *
        share_inside(job->points->v[i], level_entry(job->texture->height, shared, level),
                     sampler->address_v, nearest);
    if (vm_any(vf_less(inside, vf_splat(1)))) {
        const vshort color = vs_widen_low((vbyte)vi_splat((int32_t)sampler->border_color)) * -128;
        *texels =
            lerp_texels(*texels, (vtexels){color, color}, vi_round((1.0f - inside) * INT16_MAX));
    }
}

RST_INLINE texel_rows rows_of(const byte_job *job, const byte_filter *filter, int next)
{
    const rst_texture *texture = job->texture;
    const int level = job->levels.first + next;
    const uint32_t *top = texture->texels + (filter->same_level ? texture->offset[level] : 0);
    return (texel_rows){top, top + (filter->same_level ? texture->pitch[level] : 0)};
}

RST_INLINE void find_footprints(byte_job *restrict job, const byte_filter filter)
{
    const rst_texture *texture = job->texture;
    const batch_levels *levels = &job->levels;
    const sample_points *points = job->points;
    const int window = level_window(levels);
    const bool prefetches = texture->pitch[levels->first] >= LEAST_PREFETCHED_PITCH;
    const level_lanes shared[2] = {one_level(texture, levels->first),
                                   one_level(texture, levels->first + 1)};
    const texel_rows rows = rows_of(job, &filter, 0);
    for (size_t i = 0, count = job->vector_count; i < count; i++) {
        const vfloat u = apply_address(points->u[i], filter.address[0]);
        const vfloat v = apply_address(points->v[i], filter.address[1]);
        RST_UNROLL
        for (int next = 0; next < 2; next++) {
            if (next <= filter.two_levels) {
                const level_lanes level =
                    filter.same_level
                        ? shared[next]
                        : mixed_levels(texture, window, levels->lod[i] >> TEXTURE_LOD_BITS, next);
                find_footprint(&filter, level, u, v, i, &job->found[i][next]);
            }
        }
        if (prefetches && !filter.nearest) {
            prefetch_footprint(&filter, rows, &job->found[i][0]);
        }
    }
}

RST_INLINE void find_plain_footprints(byte_job *job, rst_address address)
{
    const bool wraps = address == RST_ADDRESS_WRAP;
    byte_filter filter = {.two_levels = job->levels.are_blended,
                          .address = {address, address},
                          .wraps = {wraps, wraps}};
    if (job->levels.first == job->levels.last) {
        filter.same_level = true;
        find_footprints(job, filter);
    } else {
        find_footprints(job, filter);
    }
}

RST_INLINE vtexels filter_level(const byte_job *job, const byte_filter *filter, texel_rows rows,
                                size_t i, int next)
{
    const vtexels texels = fetch(filter, rows, &job->found[i][next]);
    if (filter->has_border) {
        vtexels mixed = texels;
        mix_in_border(job, i, next, &mixed);
        return mixed;
    }
    return texels;
}

RST_INLINE void filter_footprints(const byte_job *job, const byte_filter filter,
                                  vtexels *restrict out)
{
    const size_t count = job->vector_count;
    const texel_rows first = rows_of(job, &filter, 0);
    for (size_t i = 0; i < count; i++) {
        out[i] = filter_level(job, &filter, first, i, 0);
    }
    const texel_rows next = rows_of(job, &filter, 1);
    for (size_t i = 0; filter.two_levels && i < count; i++) {
        const vint fraction = job->levels.lod[i] & (LOD_ONE - 1);
        if (!vm_all(vi_equal(fraction, vi_splat(0)))) {
            out[i] = lerp_texels(out[i], filter_level(job, &filter, next, i, 1), fraction);
        }
    }
}

static byte_filter choose_filter(const byte_job *job, const vint *faces)
{
    const rst_sampler *sampler = job->sampler;
    byte_filter filter = {
        .same_level = job->levels.first == job->levels.last,
        .two_levels = job->levels.are_blended,
        .nearest = sampler->filter == RST_FILTER_POINT,
        .has_border = sampler_has_border(sampler, job->texture),
        .address = {sampler->address_u, sampler->address_v},
        .wraps = {sampler->address_u == RST_ADDRESS_WRAP, sampler->address_v == RST_ADDRESS_WRAP},
        .faces = faces,
    };
    if (faces) { /* a seamless filter reaches into the border, as a wrapping one does */
        filter.address[0] = filter.address[1] = RST_ADDRESS_CLAMP;
        filter.wraps[0] = filter.wraps[1] = !(sampler->flags & RST_SAMPLER_CUBE_SEAMS);
    }
    return filter;
}

void RST_KERNEL(rst_sample_layer_texels)(const rst_texture *texture, const rst_sampler *sampler,
                                         const sample_points *points, const vint *faces,
                                         size_t vector_count, vtexels *out)
{
    byte_job job; /* too large to clear */
    job.texture = texture;
    job.sampler = sampler;
    job.points = points;
    job.vector_count = vector_count;
    job.levels.first = job.levels.last = 0;
    job.levels.are_blended = false;
    if (sampler_uses_lod(sampler, texture)) {
        find_levels(texture, sampler, points, vector_count, &job.levels);
    }
    const byte_filter filter = choose_filter(&job, faces);
    const bool is_plain = !faces && !filter.nearest && filter.address[0] == filter.address[1];
    if (is_plain && filter.address[0] == RST_ADDRESS_WRAP) {
        find_plain_footprints(&job, RST_ADDRESS_WRAP);
    } else if (is_plain && filter.address[0] == RST_ADDRESS_CLAMP) {
        find_plain_footprints(&job, RST_ADDRESS_CLAMP);
    } else if (filter.nearest && !faces && filter.same_level && !filter.two_levels &&
               filter.wraps[0] && filter.wraps[1]) {
        find_footprints(&job, (byte_filter){.same_level = true, .nearest = true});
    } else {
        find_footprints(&job, filter);
    }
    if (filter.has_border) {
        filter_footprints(&job, filter, out);
    } else if (filter.nearest) {
        filter_footprints(
            &job, (byte_filter){filter.same_level, filter.two_levels, .nearest = true}, out);
    } else if (filter.same_level) {
        filter_footprints(&job, (byte_filter){true, filter.two_levels}, out);
    } else {
        filter_footprints(&job, (byte_filter){false, filter.two_levels}, out);
    }
}

RST_INLINE bool is_constant(const void *vectors, size_t vector_count)
{
    const vint first = vi_splat(vi_load(vectors)[0]);
    for (size_t i = 0; i < vector_count; i++) {
        if (!vm_all(vi_equal(vi_load((const vint *)vectors + i), first))) {
            return false;
        }
    }
    return true;
}

/* User interfaces draw their plain panels from one place in the atlas, so a whole batch may need
 * only one sample. Other batches fail the test at their first vector. */
void RST_KERNEL(rst_sample_texels)(const rst_texture *texture, const rst_sampler *sampler,
                                   const sample_points *points, size_t vector_count, vtexels *out)
{
    const bool constant =
        vector_count > 1 && is_constant(points->u, vector_count) &&
        is_constant(points->v, vector_count) &&
        (!sampler_uses_lod(sampler, texture) || is_constant(points->lod, vector_count));
    RST_KERNEL(rst_sample_layer_texels)
    (texture, sampler, points, NULL, constant ? 1 : vector_count, out);
    for (size_t i = 1; constant && i < vector_count; i++) {
        out[i] = out[0];
    }
}

void RST_KERNEL(rst_texels_to_floats)(const vtexels *texels, size_t vector_count,
                                      float *const rgba[4])
{
    for (size_t i = 0; i < vector_count; i++) {
        vuint blue_green = (vuint)vi_unzip_even((vint)-texels[i].low, (vint)-texels[i].high);
        vuint red_alpha = (vuint)vi_unzip_odd((vint)-texels[i].low, (vint)-texels[i].high);
        const vuint channels[4] = {red_alpha & 0xffff, blue_green >> 16, blue_green & 0xffff,
                                   red_alpha >> 16};
        RST_UNROLL
        for (int k = 0; k < 4; k++) {
            if (rgba[k]) {
                vf_store(rgba[k] + i * RST_LANES,
                         vf_from_int((vint)channels[k]) * (1.0f / (255 * 128)));
            }
        }
    }
}
