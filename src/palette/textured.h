/* Fills a walk with a texture. Spans are cut into blocks of eight pixels, with a division at each
 * cut. The cuts of a vector of rows are made together, and their blocks are drawn afterwards. */
#ifndef RST_PALETTE_TEXTURED_H
#define RST_PALETTE_TEXTURED_H

#include "base/float_mode.h"
#include "palette/divide.h"
#include "palette/points.h"
#include "palette/spans.h"

enum {
    BLOCK = 8,
    BLOCK_QUEUE = 128,
    LAST_COLUMN = 127 << 7
};

typedef struct block_queue {
    int32_t offset[BLOCK_QUEUE], length[BLOCK_QUEUE], light[BLOCK_QUEUE];
    /* The column lies in the top 7 bits and the row in bits 7 to 13. */
    uint32_t position[BLOCK_QUEUE], stride[BLOCK_QUEUE];
} block_queue;

typedef struct texel_coord {
    vint column, row; /* with 7 fraction bits */
} texel_coord;

RST_INLINE palette_plane plane_from_normal(rst_palette_point normal, int32_t zoom)
{
    int32_t at_center = wrap_multiply(normal.z, 1 << 14);
    if (zoom == 512) { /* the usual one needs no division */
        return (palette_plane){at_center, wrap_multiply(normal.y, 32),
                               wrap_multiply(normal.x, 256)};
    }
    return (palette_plane){at_center, (int32_t)(uint32_t)((int64_t)normal.y * (1 << 14) / zoom),
                           (int32_t)(uint32_t)((int64_t)normal.x * (1 << 17) / zoom)};
}

RST_INLINE void planes_from_mapping(const rst_palette_mapping *mapping, int32_t zoom,
                                    palette_plane uvw[3])
{
    rst_palette_point across = point_subtract(mapping->origin, mapping->row_end);
    rst_palette_point down = point_subtract(mapping->column_end, mapping->origin);
    uvw[0] = plane_from_normal(point_cross(down, mapping->origin), zoom);
    uvw[1] = plane_from_normal(point_cross(across, mapping->origin), zoom);
    uvw[2] = plane_from_normal(point_cross(down, across), zoom);
}

RST_INLINE texel_coord project(const vuint uvw[3])
{
    divisor depth = make_divisor((vint)uvw[2] >> 14);
    return (texel_coord){vi_clamp(divide((vint)uvw[0], depth), 0, LAST_COLUMN),
                         divide((vint)uvw[1], depth)};
}

RST_INLINE void draw_blocks_as(uint32_t *pixels, const block_queue *blocks, int count,
                               const uint32_t *texels, bool opaque, bool at_edge)
{
    for (int i = 0; i < count; i++) {
        RST_UNROLL
        for (int j = 0; j < BLOCK; j += RST_LANES) {
            int length = blocks->length[i] - j;
            if (j > 0 && length <= 0) {
                break;
            }
            vuint position = blocks->position[i] + (vuint)(vi_ramp() + j) * blocks->stride[i];
            vint texel = vi_gather(texels, (vint)((position & 0x3f80) + (position >> 25)), BLOCK);
            vmask wanted = vm_first(length);
            if (!opaque) {
                wanted = vm_and(wanted, vm_not(vi_equal(texel, vi_splat(0))));
            }
            store_pixels(pixels + blocks->offset[i] + j, wanted,
                         light_texels((vuint)texel, (vuint)vi_splat(blocks->light[i])), at_edge);
        }
    }
}

static void draw_blocks(uint32_t *pixels, const block_queue *blocks, int count,
                        rst_palette_texture texture, bool at_edge)
{
    if (texture.opaque && !at_edge) {
        draw_blocks_as(pixels, blocks, count, texture.texels, true, false);
    } else {
        draw_blocks_as(pixels, blocks, count, texture.texels, texture.opaque, at_edge);
    }
}

/* Queues the first block of each span that has one, and returns the new count. */
RST_INLINE int queue_blocks(block_queue *blocks, int count, uint32_t live, spans rows,
                            texel_coord from, texel_coord to)
{
    vuint position = ((vuint)from.column << 18) + (vuint)from.row;
    vuint stride = ((vuint)((to.column - from.column) >> 3) << 18) +
                   (vuint)((vint)((vuint)to.row - (vuint)from.row) >> 3);
    vi_store(&blocks->offset[count], vi_compress(rows.offset, live));
    vi_store(&blocks->length[count], vi_compress(vi_min(rows.length, vi_splat(BLOCK)), live));
    vi_store(&blocks->light[count], vi_compress((vint)rows.shade >> 8, live));
    vi_store(&blocks->position[count], vi_compress((vint)position, live));
    vi_store(&blocks->stride[count], vi_compress((vint)stride, live));
    return count + __builtin_popcount(live);
}

RST_INLINE vuint plane_at(const palette_target *target, palette_plane plane, vint x, int32_t top)
{
    vuint right = (vuint)x - (uint32_t)target->center_x;
    vuint down = (vuint)(vi_ramp() + top) - (uint32_t)target->center_y;
    return (uint32_t)plane.at_center + down * (uint32_t)plane.per_row +
           right * (uint32_t)(plane.per_block >> 3);
}

static RST_NOINLINE void fill_textured_walk(const palette_target *target, const uint32_t *walk,
                                            const palette_plane planes[3],
                                            rst_palette_texture texture)
{
    block_queue blocks;
    int count = 0;
    bool at_edge = false;
    for (int32_t top = (int32_t)walk[WALK_TOP]; top < (int32_t)walk[WALK_BOTTOM];
         top += RST_LANES) {
        spans rows = walk_rows(target, walk, top);
        at_edge |= vm_any(spans_at_edge(target, rows));
        vuint uvw[3];
        RST_UNROLL
        for (int i = 0; i < 3; i++) {
            uvw[i] = plane_at(target, planes[i], rows.x, top);
        }
        texel_coord from = project(uvw);
        for (uint32_t live; (live = vm_bits(vi_less(vi_splat(0), rows.length)));) {
            RST_UNROLL
            for (int i = 0; i < 3; i++) {
                uvw[i] += (uint32_t)planes[i].per_block;
            }
            texel_coord to = project(uvw);
            count = queue_blocks(&blocks, count, live, rows, from, to);
            if (count > BLOCK_QUEUE - RST_LANES) {
                draw_blocks(target->pixels, &blocks, count, texture, at_edge);
                count = 0;
            }
            from = to;
            rows.offset += BLOCK;
            rows.length -= BLOCK;
            rows.shade += BLOCK * walk[WALK_SHADE_PER_COLUMN];
        }
    }
    draw_blocks(target->pixels, &blocks, count, texture, at_edge);
}

/* The divisions are the only use of floats outside a batch. */
RST_INLINE void fill_textured(const palette_target *target, const uint32_t *walk,
                              const palette_plane planes[3], rst_palette_texture texture)
{
    RST_FLOAT_SCOPE;
    fill_textured_walk(target, walk, planes, texture);
}

#endif
