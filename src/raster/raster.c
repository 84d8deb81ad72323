/* Makes and configures raster devices. */
#include "raster/raster.h"

/* Batches come through `waves` instead. */
static rst_result refuse_batch(void *user, const rst_batch *batch)
{
    (void)user;
    (void)batch;
    return RST_ERR_UNSUPPORTED;
}

static void destroy_worker(const rst_context *ctx, raster_worker *worker)
{
    for (int i = 0; i < SORT_BUFFER_COUNT; i++) {
        rst_buffer_free(ctx, &worker->sorting[i]);
    }
    rst_buffer_free(ctx, &worker->bins);
    rst_buffer_free(ctx, &worker->tile_samples);
    rst_free(ctx, worker->bin_scratch);
    rst_free(ctx, worker->tile_scratch);
}

static void destroy(void *user)
{
    raster_device *raster = user;
    rst_context *ctx = raster->ctx;
    for (int i = 0; raster->workers && i < raster->worker_count; i++) {
        destroy_worker(ctx, &raster->workers[i]);
    }
    for (int i = 0; i < BUFFER_COUNT; i++) {
        rst_buffer_free(ctx, &raster->storage[i]);
    }
    rst_free(ctx, raster->workers);
    rst_buffer_free(ctx, &raster->contents);
    rst_free(ctx, raster->wave);
    rst_buffer_free(ctx, &raster->states);
    rst_free(ctx, raster);
}

raster_device *rst_raster_of(const rst_device *device, const char *caller)
{
    if (!device || device->desc.destroy != destroy) {
        rst_fail(device ? device->ctx : NULL, RST_ERR_ARGUMENT, "%s needs a raster device", caller);
        return NULL;
    }
    return device->desc.user;
}

static rst_result find_layer(rst_context *ctx, const rst_texture *texture, int level, int layer,
                             texture_image *out)
{
    RST_REQUIRE(ctx,
                level >= 0 && level < texture->level_count && layer >= 0 &&
                    layer < texture->layers[level],
                "a target's texture has no layer %d in a level %d", layer, level);
    *out = rst_texture_layer(texture, level, layer);
    return RST_OK;
}

static rst_result take_texture(rst_context *ctx, rst_raster_desc *desc)
{
    const texel_type texel = desc->texture->texel;
    RST_REQUIRE(ctx, !desc->pixels && !desc->width && !desc->height,
                "a raster device takes a texture or pixels, not both");
    RST_REQUIRE(ctx, texel == TEXEL_BYTES || texel == TEXEL_HALF4,
                "a target's texture must have four bytes or four half-floats in each texel");
    texture_image image;
    RST_TRY(find_layer(ctx, desc->texture, desc->level, desc->layer, &image));
    desc->width = image.width;
    desc->height = image.height;
    desc->pixels = image.texels;
    desc->row_bytes = (ptrdiff_t)(image.pitch * sizeof *image.texels);
    desc->format = texel == TEXEL_BYTES ? RST_FORMAT_BGRA8 : RST_FORMAT_RGBA16F;
    return RST_OK;
}

static rst_result take_depth_texture(rst_context *ctx, raster_target *target)
{
    rst_raster_desc *desc = &target->desc;
    RST_REQUIRE(ctx, desc->depth_texture->texel == TEXEL_FLOAT && desc->samples == 1,
                "a target's depth_texture needs one float in each texel, and one sample");
    texture_image image;
    RST_TRY(find_layer(ctx, desc->depth_texture, desc->depth_level, desc->depth_layer, &image));
    if (!desc->width && !desc->height) {
        desc->width = image.width;
        desc->height = image.height;
    }
    RST_REQUIRE(ctx, desc->width <= image.width && desc->height <= image.height,
                "a target of %d by %d pixels is larger than its depth_texture", desc->width,
                desc->height);
    target->depth_texels =
        (raster_rows){(char *)image.texels, (ptrdiff_t)(image.pitch * sizeof *image.texels)};
    return RST_OK;
}

static rst_result describe_color(rst_context *ctx, raster_target *target)
{
    rst_raster_desc *desc = &target->desc;
    RST_REQUIRE(ctx, desc->hdr || !desc->tone_map.map, "a tone map needs an hdr target");
    if (desc->no_color) {
        RST_REQUIRE(ctx, !desc->pixels, "a target with no_color takes no pixels and no texture");
        return RST_OK;
    }
    RST_REQUIRE(ctx, desc->pixels, "a raster device needs pixels or a texture to draw into");
    target->pixel_words = desc->format == RST_FORMAT_RGBA32F   ? 4
                          : desc->format == RST_FORMAT_RGBA16F ? 2
                                                               : 1;
    RST_REQUIRE(ctx,
                target->pixel_words > 1 || desc->format == RST_FORMAT_RGBA8 ||
                    desc->format == RST_FORMAT_BGRA8,
                "a target's format must be RST_FORMAT_RGBA8, BGRA8, RGBA16F or RGBA32F");
    ptrdiff_t row_bytes = (ptrdiff_t)desc->width * 4 * target->pixel_words;
    desc->row_bytes = desc->row_bytes ? desc->row_bytes : row_bytes;
    RST_REQUIRE(ctx, desc->row_bytes >= row_bytes || desc->row_bytes <= -row_bytes,
                "a target's row_bytes is %td, but its rows take %td", desc->row_bytes, row_bytes);
    target->premultiplied = desc->linear || desc->hdr;
    target->color = desc->hdr || target->pixel_words > 1 ? COLOR_FLOAT
                    : desc->linear                       ? COLOR_LINEAR
                                                         : COLOR_BYTES;
    target->pixels_are_samples = target->color == COLOR_BYTES && desc->samples == 1;
    return RST_OK;
}

/* Returns the plane's place among the outputs, or -1 if it is not wanted. */
static int add_output(raster_target *target, rst_plane plane, int count, void *array)
{
    if (!(target->desc.planes & plane) && !array) {
        return -1;
    }
    const int first = target->output_count;
    target->output_count += count;
    target->planes[__builtin_ctz(plane)] = (raster_plane){
        BUFFER_OUTPUTS, first, count, {array, (ptrdiff_t)target->desc.width * count * 4}};
    return first;
}

static void describe_buffers(raster_target *target)
{
    const rst_raster_desc *desc = &target->desc;
    target->distance_output = add_output(target, RST_PLANE_DISTANCE, 1, desc->distances);
    target->surface_z_output = add_output(target, RST_PLANE_SURFACE_Z, 1, desc->surface_z);
    target->id_output = add_output(target, RST_PLANE_ID, 1, desc->ids);
    target->extra_output = add_output(target, RST_PLANE_EXTRA, desc->extra_outputs, desc->extras);

    const bool has_planes = desc->planes || desc->depths || target->output_count;
    const int samples = desc->samples > 1 && has_planes ? MAX_SAMPLES : desc->samples;
    const int center = samples == MAX_SAMPLES ? CENTER_SAMPLE : 0;
    target->samples = samples;
    target->planes[__builtin_ctz(RST_PLANE_DEPTH)] =
        (raster_plane){BUFFER_DEPTH, center, 1, {(char *)desc->depths, (ptrdiff_t)desc->width * 4}};
    target->planes[__builtin_ctz(RST_PLANE_STENCIL)] = (raster_plane){BUFFER_STENCIL, center, 1};
    for (int i = 0; i < PLANE_COUNT; i++) {
        target->has_arrays |= target->planes[i].output.start != NULL;
    }

    int *vectors = target->vectors;
    vectors[BUFFER_COLOR] = target->pixels_are_samples ? 0 : desc->samples * (int)target->color;
    vectors[BUFFER_OUTPUTS] = target->output_count;
    vectors[BUFFER_DEPTH] = vectors[BUFFER_STENCIL] = vectors[BUFFER_TOLERANCE] = samples;

    bool *persists = target->persists;
    const bool all = !desc->transient;
    persists[BUFFER_COLOR] = all && vectors[BUFFER_COLOR];
    persists[BUFFER_OUTPUTS] =
        all || desc->planes & ~(uint32_t)(RST_PLANE_DEPTH | RST_PLANE_STENCIL);
    persists[BUFFER_DEPTH] = (all && !desc->depth_texture) || desc->planes & RST_PLANE_DEPTH;
    persists[BUFFER_STENCIL] = all || desc->planes & RST_PLANE_STENCIL;
    persists[BUFFER_TOLERANCE] = all;
}

static rst_result describe_target(rst_context *ctx, const rst_raster_desc *given,
                                  raster_target *target)
{
    *target = (raster_target){.desc = *given};
    rst_raster_desc *desc = &target->desc;
    desc->samples = desc->samples ? desc->samples : 1;
    desc->extra_outputs = desc->extra_outputs ? desc->extra_outputs : RST_EXTRA_OUTPUTS;
    RST_REQUIRE(ctx, desc->samples == 1 || desc->samples == 4,
                "a target has %d samples; it must have 1 or 4", desc->samples);
    RST_REQUIRE(ctx, desc->planes < 1u << PLANE_COUNT, "a target's planes have an unknown bit");
    RST_REQUIRE(ctx, desc->extra_outputs > 0 && desc->extra_outputs <= RST_MAX_EXTRA_OUTPUTS,
                "a target has %d extra_outputs; it must have from 1 to %d", desc->extra_outputs,
                RST_MAX_EXTRA_OUTPUTS);
    if (desc->texture) {
        RST_TRY(take_texture(ctx, desc));
    }
    if (desc->depth_texture) {
        RST_TRY(take_depth_texture(ctx, target));
    }
    RST_REQUIRE(ctx, rst_size_is_valid(desc->width, desc->height),
                "a target is %d by %d pixels; each side must be from 1 to %d", desc->width,
                desc->height, RST_MAX_SIZE);
    RST_TRY(describe_color(ctx, target));
    describe_buffers(target);
    const rst_rect tiles = tiles_under((rst_rect){0, 0, desc->width, desc->height});
    target->tiles_across = tiles.right;
    target->tiles_down = tiles.bottom;
    return RST_OK;
}

static bool holds_the_same_samples(const raster_target *a, const raster_target *b)
{
    bool same = a->desc.width == b->desc.width && a->desc.height == b->desc.height &&
                a->color == b->color && a->premultiplied == b->premultiplied &&
                memcmp(a->vectors, b->vectors, sizeof a->vectors) == 0 &&
                memcmp(a->persists, b->persists, sizeof a->persists) == 0;
    for (int i = 0; i < PLANE_COUNT; i++) {
        same &= a->planes[i].count == b->planes[i].count;
    }
    return same;
}

/* Makes room for a target's tiles, and then clears them. */
static bool reset_tiles(raster_device *raster, size_t count)
{
    bool fits = rst_buffer_reserve(raster->ctx, &raster->contents, count * sizeof(tile_contents));
    for (int i = 0; fits && i < raster->worker_count; i++) {
        rst_buffer *bins = &raster->workers[i].bins;
        fits = rst_buffer_reserve(raster->ctx, bins, count * sizeof(raster_bin));
        if (fits) {
            memset(bins->data, 0, bins->capacity);
        }
    }
    if (!fits) {
        return false;
    }
    tile_contents cleared = {0};
    for (size_t i = 0; i < 4; i++) {
        cleared.cleared[BUFFER_DEPTH][i] = rst_float_bits(1);
    }
    memset(cleared.is_clear, true, sizeof cleared.is_clear);
    for (size_t i = 0; i < count; i++) {
        ((tile_contents *)raster->contents.data)[i] = cleared;
    }
    raster->contents.size = count * sizeof cleared;
    raster->is_used[BUFFER_STENCIL] = raster->is_used[BUFFER_TOLERANCE] = false;
    return true;
}

static bool allocate_workers(raster_device *raster, const rst_bin_kernels *binning)
{
    raster->workers = rst_alloc_zeroed(raster->ctx, raster->worker_count, sizeof *raster->workers);
    for (int i = 0; raster->workers && i < raster->worker_count; i++) {
        raster_worker *worker = &raster->workers[i];
        worker->bin_scratch = rst_alloc(raster->ctx, 1, binning->scratch_bytes);
        worker->tile_scratch = rst_alloc(raster->ctx, 1, raster->kernels->tile_scratch_bytes);
        if (!worker->bin_scratch || !worker->tile_scratch) {
            return false;
        }
        raster->kernels->prepare_worker(raster, worker);
    }
    return raster->workers != NULL;
}

static raster_device *allocate_raster(rst_context *ctx, const raster_target *target)
{
    raster_device *raster = rst_alloc(ctx, 1, sizeof *raster);
    if (!raster) {
        return NULL;
    }
    const rst_bin_kernels *binning = RST_SELECT_KERNELS(rst_bin, rst_context_isa(ctx));
    *raster = (raster_device){
        .ctx = ctx,
        .target = *target,
        .kernels = RST_SELECT_KERNELS(rst_raster, rst_context_isa(ctx)),
        .waves = {rst_raster_add_state, rst_raster_expect, binning->submit, rst_raster_drain,
                  rst_raster_finish, .calls_shade_kept = true, rst_raster_run_pass,
                  rst_raster_clearing_state},
        .worker_count = rst_context_threads(ctx),
        .is_used = {[BUFFER_COLOR] = true, [BUFFER_OUTPUTS] = true, [BUFFER_DEPTH] = true},
        .wave_used = SEGMENT_BYTES,
    };
    if (!allocate_workers(raster, binning) || !reset_tiles(raster, raster_tile_count(target))) {
        destroy(raster);
        return NULL;
    }
    return raster;
}

rst_result rst_raster_create(rst_context *ctx, const rst_raster_desc *desc, rst_device **out)
{
    RST_REQUIRE(ctx, out, "rst_raster_create needs a place for the device");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && desc, "a raster device needs a context and a description");
    raster_target target;
    RST_TRY(describe_target(ctx, desc, &target));
    raster_device *raster = allocate_raster(ctx, &target);
    if (!raster) {
        return rst_out_of_memory(ctx);
    }
    rst_device_desc device = {.width = target.desc.width,
                              .height = target.desc.height,
                              .guard_band = {GUARD_LOW, GUARD_LOW, GUARD_HIGH, GUARD_HIGH},
                              .user = raster,
                              .begin = rst_raster_begin,
                              .draw = refuse_batch,
                              .end = rst_raster_end,
                              .destroy = destroy};
    rst_result result = rst_device_create(ctx, &device, out);
    if (result != RST_OK) {
        destroy(raster);
        return result;
    }
    (*out)->waves = &raster->waves;
    return RST_OK;
}

rst_result rst_raster_configure(rst_device *device, const rst_raster_desc *desc)
{
    raster_device *raster = rst_raster_of(device, "rst_raster_configure");
    if (!raster) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(device->ctx, desc, "rst_raster_configure needs a description");
    RST_REQUIRE(device->ctx, !device->owner, "a device cannot be configured during a pass");
    raster_target target;
    RST_TRY(describe_target(device->ctx, desc, &target));
    if (!holds_the_same_samples(&raster->target, &target) &&
        !reset_tiles(raster, raster_tile_count(&target))) {
        return rst_out_of_memory(device->ctx);
    }
    if (target.depth_texels.start != raster->target.depth_texels.start) {
        rst_raster_forget_texels(raster);
    }
    raster->target = target;
    device->desc.width = target.desc.width;
    device->desc.height = target.desc.height;
    return RST_OK;
}

rst_result rst_raster_set_pixels(rst_device *device, void *pixels)
{
    raster_device *raster = rst_raster_of(device, "rst_raster_set_pixels");
    if (!raster) {
        return RST_ERR_ARGUMENT;
    }
    rst_raster_desc *desc = &raster->target.desc;
    RST_REQUIRE(device->ctx, pixels, "rst_raster_set_pixels needs pixels");
    RST_REQUIRE(device->ctx, !device->owner, "the pixels cannot be changed during a pass");
    RST_REQUIRE(device->ctx, !desc->texture && !desc->no_color,
                "the device draws into a texture, or has no colour");
    desc->pixels = pixels;
    return RST_OK;
}
