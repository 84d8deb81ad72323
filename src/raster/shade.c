/* Packs spans into batches of full vectors, so that no lane idles on a triangle's edge, and takes
 * each batch through shading and the alpha test to blending. */
#include "raster/sample_color.h"
#include "raster/tile.h"

/* Spare lanes repeat the last fragment. */
RST_INLINE void end_batch(tile_fragments *fragments, size_t count)
{
    const int32_t last_pixel = fragments->pixel[count - 1];
    const int32_t last_triangle = fragments->triangle[count - 1];
    for (size_t i = 0; i < 16; i += RST_LANES) {
        vi_store(fragments->pixel + count + i, vi_splat(last_pixel));
        vi_store(fragments->triangle + count + i, vi_splat(last_triangle));
    }
    fragments->count = count;
}

/* Both return how many spans fitted. */
RST_INLINE size_t pack_spans(raster_tile *tile, const tile_span *spans, size_t count, bool of_ids)
{
    tile_fragments *fragments = &tile->fragments;
    const size_t samples = (size_t)tile->target->samples;
    size_t packed = 0;
    size_t taken = 0;
    for (; taken < count && packed <= RST_MAX_FRAGMENTS - RST_LANES; taken++) {
        size_t block = spans[taken].block;
        size_t source = spans[taken].source;
        uint32_t lanes = spans[taken].lanes;
        vi_store(fragments->pixel + packed, vi_compress(block_pixels(tile, block), lanes));
        vi_store(fragments->triangle + packed,
                 of_ids ? vi_compress(tile->visibility[block * samples + source] & 0xffff, lanes)
                        : vi_splat((int32_t)source));
        packed += (size_t)__builtin_popcount(lanes);
    }
    end_batch(fragments, packed);
    return taken;
}

static size_t list_whole_blocks(raster_tile *tile, const tile_span *spans, size_t count,
                                bool lists_lanes)
{
    tile_fragments *fragments = &tile->fragments;
    count = RST_MIN(count, BATCH_VECTORS);
    if (!lists_lanes) {
        fragments->count = count * RST_LANES;
        return count;
    }
    for (size_t i = 0; i < count; i++) {
        vi_store(fragments->pixel + i * RST_LANES, block_pixels(tile, spans[i].block));
        vi_store(fragments->triangle + i * RST_LANES, vi_splat(spans[i].source));
    }
    end_batch(fragments, count * RST_LANES);
    return count;
}

/* For a shader that writes depth. */
static void pack_depths(raster_tile *tile, const tile_span *spans, size_t count)
{
    float *depth = tile->fragments.depth;
    for (const tile_span *span = spans; span < spans + count; span++) {
        vfloat z = block_depth(tile, span->source - tile->setup.first, span->block);
        vi_store(depth, vi_compress((vint)z ^ tile->depth_sign, span->lanes));
        depth += __builtin_popcount(span->lanes);
    }
    for (size_t i = 0; i < 16; i++) {
        depth[i] = depth[-1];
    }
}

static void make_opaque(tile_fragments *fragments, color_kind kind)
{
    int32_t *words = fragments->color[kind == COLOR_FLOAT ? 3 : kind == COLOR_LINEAR];
    const int32_t alpha_bits = kind == COLOR_LINEAR ? ~0xffff : ~0xffffff;
    for (size_t i = 0; i < fragments->count; i += RST_LANES) {
        vi_store(words + i,
                 kind == COLOR_FLOAT ? (vint)vf_splat(1) : vi_load(words + i) | alpha_bits);
    }
}

RST_INLINE void premultiply(tile_fragments *fragments, color_kind kind)
{
    for (size_t at = 0; at < fragments->count; at += RST_LANES) {
        vint words[4] = {{0}};
        RST_UNROLL
        for (size_t i = 0; i < (size_t)kind; i++) {
            words[i] = vi_load(fragments->color[i] + at);
        }
        premultiply_words(kind, words);
        RST_UNROLL
        for (size_t i = 0; i < (size_t)kind; i++) {
            vi_store(fragments->color[i] + at, words[i]);
        }
    }
}

static void prepare_alpha(raster_tile *tile, const raster_state *state)
{
    if (state->given.flags & RST_STATE_ALPHA_TO_ONE) {
        make_opaque(&tile->fragments, tile->target->color);
    } else if (!state->premultiplies || (state->shade && state->given.shader->opaque)) {
        return;
    } else if (tile->target->color == COLOR_FLOAT) {
        premultiply(&tile->fragments, COLOR_FLOAT);
    } else {
        premultiply(&tile->fragments, COLOR_LINEAR);
    }
}

static void clear_extra_outputs(raster_tile *tile)
{
    const raster_target *target = tile->target;
    for (int k = 0; k < target->desc.extra_outputs; k++) {
        memset(tile->fragments.outputs[target->extra_output + k], 0,
               rst_round_up(tile->fragments.count, 16) * sizeof(float));
    }
}

void RST_KERNEL(rst_tile_shade)(raster_tile *tile, const tile_run *run, span_kind kind,
                                tile_span *spans, size_t count)
{
    const raster_state *state = run->state;
    const bool is_sorted = run->shading == SHADE_SORTED;
    const bool tests_late = run->shading == SHADE_LATE_Z || (is_sorted && state->may_discard);
    /* The stages can shade whole blocks straight from their spans. */
    const bool lists_lanes = !tile_stores_planes_for(tile, state) || has_other_stages(state) ||
                             tests_late || state->writes_outputs;
    tile->fragments.kind = kind;
    while (count) {
        tile->fragments.spans = spans;
        const size_t taken = kind == SPANS_WHOLE
                                 ? list_whole_blocks(tile, spans, count, lists_lanes)
                             : kind == SPANS_OF_IDS ? pack_spans(tile, spans, count, true)
                                                    : pack_spans(tile, spans, count, false);
        RST_KERNEL(rst_tile_prefetch_pixels)(tile);
        if (tile->target->extra_output >= 0) {
            clear_extra_outputs(tile);
        }
        if (shader_writes_depth(state)) {
            pack_depths(tile, spans, taken);
        }
        if (state->shade) {
            RST_KERNEL(rst_run_shader)(tile, run);
        } else if (state->writes_color || tests_late) {
            RST_KERNEL(rst_run_stages)(tile, state);
        }
        if (tests_late) {
            RST_KERNEL(rst_tile_test_late)(tile, run, spans, taken);
        }
        if (state->writes_color) {
            prepare_alpha(tile, state);
            RST_KERNEL(rst_tile_blend)(tile, run, spans, taken);
        }
        if (state->writes_outputs) {
            RST_KERNEL(rst_tile_write_outputs)(tile, spans, taken);
        }
        spans += taken;
        count -= taken;
    }
}
