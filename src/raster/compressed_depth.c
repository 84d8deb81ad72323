/* Plane compression of depth textures.
 *
 * A large shadow map is mostly floor, and has far more texels than will ever be sampled. So a tile
 * with few triangles is not rasterized: it keeps their edge functions and depth planes, a lane for
 * each. A texel is the least depth among the triangles that cover it, by the arithmetic of
 * coverage.c, so the bits are those that drawing would give. */
#include "raster/depth_stencil.h"

enum {
    FIELD_A = 0, /* these three for each edge */
    FIELD_B = 3,
    FIELD_C = 6,
    FIELD_X = 9, /* and the other four of a vdepth */
};

typedef struct packed_triangles {
    vint fields[COMPRESSED_FIELDS];
} packed_triangles;

static packed_triangles *tile_triangles(const compressed_depth *map, size_t tile)
{
    return (packed_triangles *)(map->triangles + tile * COMPRESSED_TRIANGLES * COMPRESSED_FIELDS);
}

/* Only depth is written, and the nearest wins whatever the order. */
static bool is_plain_depth(raster_tile *tile)
{
    const depth_mode mode = run_depth_mode(tile);
    return tile->run.shading == SHADE_NEVER && !tile->run.parallelograms && mode.less_wins &&
           mode.writes && !mode.extended;
}

static rst_rect scissor_in_tile(const raster_tile *tile)
{
    const rst_rect scissor = tile->run.state->coverage.scissor;
    return rst_rect_intersect(tile->area,
                              (rst_rect){scissor.left - tile->left, scissor.top - tile->top,
                                         scissor.right - tile->left, scissor.bottom - tile->top});
}

/* Appends the triangles that were just set up. */
static void append_setup(const tile_setup *setup, size_t count, size_t at,
                         int32_t fields[COMPRESSED_FIELDS][COMPRESSED_TRIANGLES + RST_LANES])
{
    const void *const sources[COMPRESSED_FIELDS] = {
        setup->a[0], setup->a[1],    setup->a[2],    setup->b[0],    setup->b[1],
        setup->b[2], setup->c[0][0], setup->c[0][1], setup->c[0][2], setup->x,
        setup->y,    setup->z,       setup->z_dx,    setup->z_dy};
    for (size_t first = 0; first < count; first += RST_LANES) {
        RST_UNROLL
        for (size_t k = 0; k < COMPRESSED_FIELDS; k++) {
            vi_store(&fields[k][at + first], vi_load((const int32_t *)sources[k] + first));
        }
    }
}

bool RST_KERNEL(rst_tile_compress)(raster_tile *tile, const raster_entry *entries, size_t count)
{
    int32_t fields[COMPRESSED_FIELDS][COMPRESSED_TRIANGLES + RST_LANES];
    rst_rect scissor = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        tile->run = run_of(tile, header_at(tile, entries[first].header));
        if (first == 0) {
            tile->depth_sign = tile->run.state->greater_is_nearer ? INT32_MIN : 0;
            scissor = scissor_in_tile(tile);
        }
        if (!is_plain_depth(tile) || rst_rect_is_empty(scissor) ||
            !rst_rect_equal(scissor, scissor_in_tile(tile))) {
            tile->run = (tile_run){0};
            tile->depth_sign = 0;
            return false;
        }
        for (; end < count; end++) {
            const tile_run run = run_of(tile, header_at(tile, entries[end].header));
            if (run.state != tile->run.state || run.shading != SHADE_NEVER || run.parallelograms) {
                break;
            }
            memcpy(&tile->triangles[end - first], &entries[end], sizeof *entries);
        }
        RST_KERNEL(rst_tile_set_up)(tile, 0, end - first);
        append_setup(&tile->setup, end - first, first, fields);
    }

    /* Spare lanes repeat the last triangle, as they do in the set-up. */
    compressed_depth *map = tile->raster->compressed;
    const size_t index = (size_t)(tile->contents - (tile_contents *)tile->raster->contents.data);
    packed_triangles *packed = tile_triangles(map, index);
    for (size_t first = 0; first < count; first += RST_LANES, packed++) {
        const vmask used = vm_first((int)(count - first));
        RST_UNROLL
        for (size_t k = 0; k < COMPRESSED_FIELDS; k++) {
            packed->fields[k] =
                vi_select(used, vi_load(&fields[k][first]), vi_splat(fields[k][count - 1]));
        }
    }
    map->tiles[index] = (compressed_tile){true,
                                          tile->depth_sign != 0,
                                          (uint8_t)count,
                                          (uint8_t)scissor.left,
                                          (uint8_t)scissor.top,
                                          (uint8_t)(scissor.right - scissor.left),
                                          (uint8_t)(scissor.bottom - scissor.top)};
    return true;
}

/* Two by two texels from (x, y) on. Those outside the tile mean nothing. */
RST_INLINE void evaluate_quad(const compressed_depth *map, size_t index, uint32_t x, uint32_t y,
                              float quad[4])
{
    const compressed_tile *tile = &map->tiles[index];
    const int32_t sign = tile->is_reversed ? INT32_MIN : 0;
    const vfloat clear = (vfloat)((vint)vf_splat(map->clear_depth) ^ sign);
    vfloat depths[4] = {clear, clear, clear, clear};
    const packed_triangles *packed = tile_triangles(map, index);
    for (size_t first = 0; first < tile->count; first += RST_LANES, packed++) {
        const vuint *fields = (const vuint *)packed->fields;
        vuint missed[4] = {{0}};
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            const vuint top =
                fields[FIELD_A + k] * x + fields[FIELD_B + k] * y + fields[FIELD_C + k];
            const vuint bottom = top + fields[FIELD_B + k];
            missed[0] |= top;
            missed[1] |= top + fields[FIELD_A + k];
            missed[2] |= bottom;
            missed[3] |= bottom + fields[FIELD_A + k];
        }
        const vdepth plane = {(vfloat)fields[FIELD_X], (vfloat)fields[FIELD_X + 1],
                              (vfloat)fields[FIELD_X + 2], (vfloat)fields[FIELD_X + 3],
                              (vfloat)fields[FIELD_X + 4]};
        const vfloat xs[2] = {vf_from_int(vi_splat((int32_t)x)),
                              vf_from_int(vi_splat((int32_t)x)) + 1.0f};
        const vfloat ys[2] = {vf_from_int(vi_splat((int32_t)y)),
                              vf_from_int(vi_splat((int32_t)y)) + 1.0f};
        RST_UNROLL
        for (size_t i = 0; i < 4; i++) {
            test_depth((depth_mode){PASS_LESS, true, true}, &depths[i],
                       depth_at(&plane, xs[i % 2], ys[i / 2]), (vint)missed[i]);
        }
    }
    vf_transpose4(depths);
    vfloat nearest = vf_min(vf_min(depths[0], depths[1]), vf_min(depths[2], depths[3]));
    VI_FOLD_GROUPS(nearest, vf_min);
    nearest = (vfloat)((vint)nearest ^ sign);
    memcpy(quad, &nearest, 4 * sizeof *quad);
}

/* The border repeats the far side. */
static uint32_t wrap(int32_t position, int32_t size)
{
    return (uint32_t)(position < 0 ? size - 1 : position < size ? position : 0);
}

/* Whether the scissor holds a square of texels. */
RST_INLINE bool is_drawn_on(const compressed_tile *tile, uint32_t x, uint32_t y, uint32_t side)
{
    return x >= tile->left && y >= tile->top && x + side <= (uint32_t)tile->left + tile->width &&
           y + side <= (uint32_t)tile->top + tile->height;
}

static RST_NOINLINE float evaluate_texel(const compressed_depth *map, size_t index, uint32_t x,
                                         uint32_t y)
{
    float quad[4];
    evaluate_quad(map, index, x, y, quad);
    return quad[0];
}

RST_INLINE void fetch_singly(const rst_texture *texture, int32_t left, int32_t top, float clear,
                             float quad[4])
{
    const compressed_depth *map = (const compressed_depth *)texture->compressed;
    RST_UNROLL
    for (int32_t i = 0; i < 4; i++) {
        const uint32_t x = wrap(left + i % 2, texture->width[0]);
        const uint32_t y = wrap(top + i / 2, texture->height[0]);
        const size_t index = y / TILE_SIZE * map->tiles_across + x / TILE_SIZE;
        if (!map->tiles[index].is_compressed) {
            quad[i] = rst_bits_float(texture->texels[(y + 1) * (size_t)texture->pitch[0] + x + 1]);
        } else if (is_drawn_on(&map->tiles[index], x % TILE_SIZE, y % TILE_SIZE, 1)) {
            quad[i] = evaluate_texel(map, index, x % TILE_SIZE, y % TILE_SIZE);
        } else {
            quad[i] = clear;
        }
    }
}

RST_INLINE bool fetch_within_tile(const rst_texture *texture, uint32_t x, uint32_t y, float clear,
                                  float quad[4])
{
    const compressed_depth *map = (const compressed_depth *)texture->compressed;
    if (x >= (uint32_t)texture->width[0] - 1 || y >= (uint32_t)texture->height[0] - 1 ||
        x % TILE_SIZE == TILE_SIZE - 1 || y % TILE_SIZE == TILE_SIZE - 1) {
        return false;
    }
    const size_t index = y / TILE_SIZE * map->tiles_across + x / TILE_SIZE;
    const compressed_tile *tile = &map->tiles[index];
    if (!tile->is_compressed) {
        const uint32_t *texels = texture->texels + (y + 1) * (size_t)texture->pitch[0] + x + 1;
        memcpy(quad, texels, 2 * sizeof *quad);
        memcpy(quad + 2, texels + texture->pitch[0], 2 * sizeof *quad);
    } else if (is_drawn_on(tile, x % TILE_SIZE, y % TILE_SIZE, 2)) {
        evaluate_quad(map, index, x % TILE_SIZE, y % TILE_SIZE, quad);
    } else if (!tile->count) {
        quad[0] = quad[1] = quad[2] = quad[3] = clear;
    } else {
        return false;
    }
    return true;
}

void RST_KERNEL(rst_fetch_compressed)(const rst_texture *texture, const int32_t *offsets,
                                      size_t count, float (*quads)[4])
{
    const float clear = ((const compressed_depth *)texture->compressed)->clear_depth;
    const uint32_t pitch = (uint32_t)texture->pitch[0];
    for (size_t i = 0; i < count; i++) {
        const uint32_t x = (uint32_t)offsets[i] % pitch - 1;
        const uint32_t y = (uint32_t)offsets[i] / pitch - 1;
        if (!fetch_within_tile(texture, x, y, clear, quads[i])) {
            fetch_singly(texture, (int32_t)x, (int32_t)y, clear, quads[i]);
        }
    }
    for (size_t i = 0; i < count; i += RST_GROUPS) {
        const vmask used = vm_first((int)RST_MIN(4 * (count - i), RST_LANES));
        vi_store_masked(quads[i], used, (vint)depth_texel((vfloat)vi_load_masked(quads[i], used)));
    }
}
