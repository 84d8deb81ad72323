/* Packs spans into batches of full vectors, so that no lane idles on a triangle's edge, and takes
 * each batch through shading and the alpha test to blending. */
#include "raster/color.h"
#include "raster/tile.h"

/* Returns how many spans fitted. */
RST_INLINE size_t pack_spans(raster_tile *tile, const tile_span *spans, size_t count, bool deferred)
{
    tile_fragments *fragments = &tile->fragments;
    const size_t samples = (size_t)tile->raster->samples;
    size_t packed = 0;
    size_t taken = 0;
    for (; taken < count && packed <= RST_MAX_FRAGMENTS - RST_LANES; taken++) {
        size_t block = spans[taken].block;
        size_t source = spans[taken].source;
        uint32_t lanes = spans[taken].lanes;
        vi_store(fragments->pixel + packed, vi_compress(block_pixels(tile, block), lanes));
        vi_store(fragments->triangle + packed,
                 deferred ? vi_compress(tile->visibility[block * samples + source] & 0xffff, lanes)
                          : vi_splat((int32_t)source));
        packed += (size_t)__builtin_popcount(lanes);
    }
    int32_t last_pixel = fragments->pixel[packed - 1];
    int32_t last_triangle = fragments->triangle[packed - 1];
    for (size_t i = 0; i < 16; i += RST_LANES) {
        vi_store(fragments->pixel + packed + i, vi_splat(last_pixel));
        vi_store(fragments->triangle + packed + i, vi_splat(last_triangle));
    }
    fragments->count = packed;
    return taken;
}

/* Alpha is the top byte of the last colour word. */
static void test_alpha(raster_tile *tile, const raster_state *state)
{
    tile_fragments *fragments = &tile->fragments;
    const int32_t *colors = fragments->color[tile->raster->color_words - 1];
    const bool has_discards = state->shade && state->given.shader->discards;
    const vfloat reference = vf_splat((float)state->given.alpha_reference);
    for (size_t i = 0; i < fragments->count; i += RST_LANES) {
        vfloat alpha = vf_from_int((vint)((vuint)vi_load(colors + i) >> 24));
        vint before = has_discards ? vi_load(fragments->discard + i) : vi_splat(0);
        vi_store(fragments->discard + i,
                 vi_select(comparison_passes(alpha, reference, state->alpha_passes), before,
                           vi_splat(1)));
    }
}

static void premultiply(tile_fragments *fragments)
{
    for (size_t i = 0; i < fragments->count; i += RST_LANES) {
        vcolor color = color_premultiply((vcolor){(vshort)vi_load(fragments->color[0] + i),
                                                  (vshort)vi_load(fragments->color[1] + i)});
        vi_store(fragments->color[0] + i, (vint)color.blue_red);
        vi_store(fragments->color[1] + i, (vint)color.green_alpha);
    }
}

/* The ids, and zeros for what a shader may write. */
static void start_outputs(raster_tile *tile)
{
    const raster_device *raster = tile->raster;
    tile_fragments *fragments = &tile->fragments;
    for (size_t i = 0; raster->id_output >= 0 && i < fragments->count; i += RST_LANES) {
        vaddresses ids = {tile->object_ids, sizeof(uint32_t),
                          (const uint32_t *)fragments->triangle + i, 1};
        vi_store(fragments->outputs[raster->id_output] + i, vi_load_each(ids));
    }
    for (int k = 0; raster->extra_output >= 0 && k < RST_EXTRA_OUTPUTS; k++) {
        memset(fragments->outputs[raster->extra_output + k], 0,
               rst_round_up(fragments->count, 16) * sizeof(float));
    }
}

void RST_KERNEL(rst_tile_shade)(raster_tile *tile, const raster_state *state, shading_order shading,
                                const tile_span *spans, size_t count)
{
    while (count) {
        size_t taken = shading == SHADE_DEFERRED ? pack_spans(tile, spans, count, true)
                                                 : pack_spans(tile, spans, count, false);
        RST_KERNEL(rst_tile_prefetch_pixels)(tile);
        if (tile->raster->output_count) {
            start_outputs(tile);
        }
        if (state->shade) {
            RST_KERNEL(rst_run_shader)(tile, state);
        } else {
            RST_KERNEL(rst_run_stages)(tile, state);
        }
        if (shading == SHADE_LATE_Z) {
            test_alpha(tile, state);
        }
        if (state->premultiplies && !(state->shade && state->given.shader->opaque)) {
            premultiply(&tile->fragments);
        }
        RST_KERNEL(rst_tile_blend)(tile, state, shading, spans, taken);
        spans += taken;
        count -= taken;
    }
}
