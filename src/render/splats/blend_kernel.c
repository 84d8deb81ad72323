/* Blends a tile's splats from front to back: C += T alpha colour, then T -= T alpha.
 *
 * Splats are set up a batch at a time, each with a mask of the blocks that its ellipse touches.
 * After each batch, blocks that let no more light through are dropped. */
#include "base/simd.h"
#include "render/splats/kernels.h"

#define MOST_ALPHA 0.99f /* as in training */
/* A transmittance that cannot change a byte by more than half. */
#define OPAQUE_BELOW (1.0f / 512)
#define SURFACE_AT 0.5f

enum {
    BATCH = 32,
    BLOCKS = RST_SPLAT_TILE / RST_SPLAT_BLOCK, /* a side */
    VECTORS = RST_SPLAT_BLOCK_PIXELS / RST_LANES,
};

typedef enum job {
    COLOR,
    COLOR_WITH_MESHES,
    COLOR_IN_FRONT,
    SURFACE,
} job;

/* Ellipses, with their centres relative to the tile. */
typedef struct batch {
    _Alignas(64) float x[BATCH];
    float y[BATCH], p[BATCH], r[BATCH], s[BATCH], opacity[BATCH], color[3][BATCH];
    float limit[BATCH];        /* the t at which it ends */
    uint32_t blocks[2][BATCH]; /* the upper and lower half of the mask */
} batch;

typedef struct sums {
    _Alignas(64) float block[BLOCKS * BLOCKS][4][RST_SPLAT_BLOCK_PIXELS];       /* C, then T */
    float x[BLOCKS][RST_SPLAT_BLOCK_PIXELS], y[BLOCKS][RST_SPLAT_BLOCK_PIXELS]; /* pixel centres */
} sums;

/* 2^-t within 0.0025 for t in 0..8, as the eighth power of a parabola. */
RST_INLINE vfloat falloff(vfloat t)
{
    vfloat root = (0.00297f * t - 0.08548f) * t + 1;
    root *= root;
    root *= root;
    return root * root;
}

/* The bits of the blocks in a row that hold a pixel centre between `left` and `right`. */
RST_INLINE vint span_bits(vfloat left, vfloat right)
{
    const vint first = vi_truncate(vf_clamp((left + 0.5f) * 0.25f, 0, BLOCKS));
    const vint end = vi_truncate(vf_clamp((right + 3.5f) * 0.25f, 0, BLOCKS));
    /* 2^n by way of a float, as not every instruction set shifts lanes by different counts. */
    return (vi_truncate((vfloat)((end + 127) << 23)) - 1) &
           -vi_truncate((vfloat)((first + 127) << 23));
}

/* The ellipse t = limit is dx = (-r dy +- sqrt(limit - (s dy)^2)) / p. Within a row of blocks it
 * reaches furthest right at the dy nearest to that of its rightmost point, and left likewise. */
RST_INLINE void find_blocks(batch *b, size_t i, const vfloat e[8], vfloat limit)
{
    const vfloat x = e[0], y = e[1], p = e[2], r = e[3], s = e[4];
    const vfloat width = 1 / p, slope = -r * width, height = vf_sqrt(limit) / s;
    const vfloat rightmost = -r * height / vf_sqrt(r * r + s * s);
    vuint halves[2] = {{0}, {0}};
    RST_UNROLL
    for (int row = 0; row < BLOCKS; row++) {
        const vfloat top = vf_max(((float)(row * RST_SPLAT_BLOCK) + 0.5f) - y, -height);
        const vfloat bottom = vf_min(((float)(row * RST_SPLAT_BLOCK) + 3.5f) - y, height);
        vfloat ends[2];
        RST_UNROLL
        for (int right = 0; right < 2; right++) {
            const vfloat dy = vf_min(vf_max(right ? rightmost : -rightmost, top), bottom);
            const vfloat half = vf_sqrt(vf_max(limit - s * dy * (s * dy), vf_splat(0))) * width;
            ends[right] = x + slope * dy + (right ? half : -half);
        }
        const vint bits =
            vi_select(vf_less_equal(top, bottom), span_bits(ends[0], ends[1]), vi_splat(0));
        halves[row / 4] |= (vuint)bits << row % 4 * BLOCKS;
    }
    vi_store(b->blocks[0] + i, (vint)halves[0]);
    vi_store(b->blocks[1] + i, (vint)halves[1]);
}

static void set_up_batch(batch *b, const rst_splat_tile *tile, size_t first, size_t count)
{
    uint32_t index[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        index[i] = tile->entries[first + RST_MIN(i, count - 1)].ellipse;
        const size_t later = RST_MIN(first + BATCH + i, tile->entry_count - 1);
        __builtin_prefetch(&tile->ellipses[tile->entries[later].ellipse]);
    }
    for (size_t i = 0; i < count; i += RST_LANES) {
        vfloat e[8];
        vf_load_long_records(e, (vaddresses){tile->ellipses, sizeof(rst_ellipse), index + i, 1});
        e[0] -= (float)tile->x;
        e[1] -= (float)tile->y;
        const vfloat limit = vf_log2(e[5] * (1 / RST_SPLAT_LEAST_ALPHA));
        find_blocks(b, i, e, limit);
        vf_store(b->limit + i, limit);
        float *const fields[] = {b->x, b->y, b->p, b->r, b->s, b->opacity};
        RST_UNROLL
        for (size_t k = 0; k < RST_COUNT(fields); k++) {
            vf_store(fields[k] + i, e[k]);
        }
        const vint channels[3] = {(vint)e[6] & 0xffff, (vint)((vuint)e[6] >> 16), (vint)e[7]};
        RST_UNROLL
        for (int c = 0; c < 3; c++) {
            vf_store(b->color[c] + i, vf_from_int(channels[c]) * (1 / RST_SPLAT_COLOR_UNIT));
        }
    }
}

/* Puts RGBA8 pixels behind what a vector holds so far. */
RST_INLINE void add_layer(float (*block)[RST_SPLAT_BLOCK_PIXELS], size_t lane, vint pixels)
{
    const vfloat through = vf_load(block[3] + lane);
    const vfloat weight = through * (vf_from_int((vint)((vuint)pixels >> 24)) / 255);
    RST_UNROLL
    for (int c = 0; c < 3; c++) {
        const vfloat channel = vf_from_int(pixels >> 8 * c & 255) * (1.0f / 255);
        vf_store(block[c] + lane, vf_load(block[c] + lane) + weight * channel);
    }
    vf_store(block[3] + lane, through - weight);
}

/* Adds the meshes where they lie in front of that depth, once. */
RST_INLINE void add_meshes(rst_splat_tile *tile, sums *sum, size_t block, size_t lane, float depth)
{
    const size_t at = block * RST_SPLAT_BLOCK_PIXELS + lane;
    const vfloat mesh_depth = vf_load(tile->mesh_depth + at);
    const vmask passed = vf_less_equal(mesh_depth, vf_splat(depth));
    if (RST_UNLIKELY(vm_any(passed))) {
        add_layer(sum->block[block], lane,
                  vi_select(passed, vi_load(tile->pixels + at), (vint){0}));
        vf_store(tile->mesh_depth + at, vf_select(passed, vf_splat(__builtin_inff()), mesh_depth));
    }
}

RST_INLINE void add_splat(job what, rst_splat_tile *tile, sums *sum, const batch *b, size_t i,
                          rst_splat_entry entry, uint64_t blocks)
{
    const vfloat x = vf_splat(b->x[i]), y = vf_splat(b->y[i]), opacity = vf_splat(b->opacity[i]);
    const vfloat p = vf_splat(b->p[i]), r = vf_splat(b->r[i]), s = vf_splat(b->s[i]);
    const vfloat color[3] = {vf_splat(b->color[0][i]), vf_splat(b->color[1][i]),
                             vf_splat(b->color[2][i])};
    const float limit = b->limit[i], depth = rst_bits_float(entry.depth);
    for (; blocks; blocks &= blocks - 1) {
        const size_t n = (size_t)__builtin_ctzll(blocks);
        float(*block)[RST_SPLAT_BLOCK_PIXELS] = sum->block[n];
        const vfloat across = p * (vf_load(sum->x[n % BLOCKS]) - x);
        RST_UNROLL
        for (size_t lane = 0; lane < RST_SPLAT_BLOCK_PIXELS; lane += RST_LANES) {
            const vfloat dy = vf_load(sum->y[n / BLOCKS] + lane) - y;
            const vfloat u = across + r * dy, v = s * dy, t = u * u + v * v;
            const size_t at = n * RST_SPLAT_BLOCK_PIXELS + lane;
            vmask covered = vf_less_equal(t, vf_splat(limit));
            if (what == COLOR_IN_FRONT || what == SURFACE) {
                covered = vm_and(covered, vf_less(vf_splat(depth), vf_load(tile->mesh_depth + at)));
            }
            const vfloat alpha =
                vf_select(covered, vf_min(opacity * falloff(t), vf_splat(MOST_ALPHA)), vf_splat(0));
            if (what == COLOR_WITH_MESHES) {
                add_meshes(tile, sum, n, lane, depth);
            }
            const vfloat through = vf_load(block[3] + lane), weight = through * alpha;
            vf_store(block[3] + lane, through - weight);
            if (what == SURFACE) {
                const vmask found = vm_and(vf_less(vf_splat(SURFACE_AT), through),
                                           vf_less_equal(through - weight, vf_splat(SURFACE_AT)));
                vi_store(tile->surface + at, vi_select(found, vi_splat((int32_t)entry.ellipse),
                                                       vi_load(tile->surface + at)));
                continue;
            }
            RST_UNROLL
            for (int c = 0; c < 3; c++) {
                vf_store(block[c] + lane, vf_load(block[c] + lane) + weight * color[c]);
            }
        }
    }
}

/* Those of the blocks in which no pixel lets more than `least` through. */
static uint64_t find_opaque(const sums *sum, uint64_t blocks, float least)
{
    uint64_t opaque = 0;
    for (; blocks; blocks &= blocks - 1) {
        const int n = __builtin_ctzll(blocks);
        vfloat most = vf_load(sum->block[n][3]);
        RST_UNROLL
        for (size_t k = 1; k < VECTORS; k++) {
            most = vf_max(most, vf_load(sum->block[n][3] + k * RST_LANES));
        }
        opaque |= (uint64_t)vm_all(vf_less_equal(most, vf_splat(least))) << n;
    }
    return opaque;
}

/* Returns the blocks that lie in the picture. */
static uint64_t clear(sums *sum, const rst_splat_tile *tile)
{
    uint64_t inside = 0;
    for (int n = 0; n < BLOCKS * BLOCKS; n++) {
        inside |= (uint64_t)(n % BLOCKS * RST_SPLAT_BLOCK < tile->width &&
                             n / BLOCKS * RST_SPLAT_BLOCK < tile->height)
                  << n;
        for (int lane = 0; lane < RST_SPLAT_BLOCK_PIXELS; lane += RST_LANES) {
            RST_UNROLL
            for (int c = 0; c < 4; c++) {
                vf_store(sum->block[n][c] + lane, vf_splat(c == 3 ? 1 : 0));
            }
            if (n < BLOCKS) {
                const vint pixel = vi_ramp() + lane;
                vf_store(sum->x[n] + lane, vf_from_int((pixel & 3) + n * RST_SPLAT_BLOCK) + 0.5f);
                vf_store(sum->y[n] + lane, vf_from_int((pixel >> 2) + n * RST_SPLAT_BLOCK) + 0.5f);
            }
        }
    }
    return inside;
}

RST_INLINE void add_splats(job what, rst_splat_tile *tile, sums *sum)
{
    uint64_t open = clear(sum, tile);
    for (size_t first = 0; open && first < tile->entry_count; first += BATCH) {
        const size_t count = RST_MIN(tile->entry_count - first, BATCH);
        batch b;
        set_up_batch(&b, tile, first, count);
        uint64_t touched = 0;
        for (size_t i = 0; i < count; i++) {
            const uint64_t blocks = (b.blocks[0][i] | (uint64_t)b.blocks[1][i] << 32) & open;
            add_splat(what, tile, sum, &b, i, tile->entries[first + i], blocks);
            touched |= blocks;
        }
        open &= ~find_opaque(sum, touched, what == SURFACE ? SURFACE_AT : OPAQUE_BELOW);
    }
}

/* With straight alpha. */
RST_INLINE vint to_bytes(float (*block)[RST_SPLAT_BLOCK_PIXELS], size_t lane)
{
    const vfloat alpha = 1 - vf_load(block[3] + lane);
    const vfloat scale = 255 / vf_max(alpha, vf_splat(1e-6f));
    vuint pixels = (vuint)vi_round(alpha * 255) << 24;
    RST_UNROLL
    for (int c = 0; c < 3; c++) {
        pixels |= (vuint)vi_round(vf_clamp(vf_load(block[c] + lane) * scale, 0, 255)) << 8 * c;
    }
    return (vint)pixels;
}

static void blend(rst_splat_tile *tile)
{
    sums sum;
    if (tile->has_meshes) {
        add_splats(COLOR_WITH_MESHES, tile, &sum);
    } else {
        add_splats(COLOR, tile, &sum);
    }
    for (size_t at = 0; at < RST_SPLAT_TILE_PIXELS; at += RST_LANES) {
        const size_t block = at / RST_SPLAT_BLOCK_PIXELS, lane = at % RST_SPLAT_BLOCK_PIXELS;
        if (tile->has_meshes) {
            add_meshes(tile, &sum, block, lane, FLT_MAX);
        }
        add_layer(sum.block[block], lane, vi_splat((int32_t)tile->background));
        vi_store(tile->pixels + at, to_bytes(sum.block[block], lane));
    }
}

static void blend_front(rst_splat_tile *tile)
{
    sums sum;
    add_splats(COLOR_IN_FRONT, tile, &sum);
    for (size_t at = 0; at < RST_SPLAT_TILE_PIXELS; at += RST_LANES) {
        vi_store(tile->pixels + at,
                 to_bytes(sum.block[at / RST_SPLAT_BLOCK_PIXELS], at % RST_SPLAT_BLOCK_PIXELS));
    }
}

static void find_surface(rst_splat_tile *tile)
{
    sums sum;
    memset(tile->surface, 0xff, sizeof tile->surface);
    add_splats(SURFACE, tile, &sum);
}

const rst_splat_blender RST_KERNEL(rst_splat_blend) = {blend, blend_front, find_surface};
