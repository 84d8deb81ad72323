/* Draws what is seen through glass: the scene without it, in linear light and with mip levels.
 *
 * Glass may lie behind glass, as a drink does in a bottle. The nearest layer is then peeled off by
 * its depths (Everitt 2001), and the scene is drawn once more with the layer behind it, which
 * refracts the first picture. Further layers are left out. */
#include "render/passes/passes.h"

/* So that no sample of the nearest layer seems to lie behind the depth at its pixel's centre. */
static const rst_depth_offset peel_offset = {.slope = -1.5f, .ulps = -1024};

static rst_result resize(rst_context *ctx, const rst_scene_view *view, rst_format format,
                         rst_texture **texture)
{
    const rst_texture_desc desc = {view->camera.width, view->camera.height, .format = format,
                                   .no_mipmaps = !view->list->has.rough_glass};
    return rst_resize_texture(ctx, &desc, texture);
}

/* Where the rays through smooth glass can come out, with room for the filter. */
static rst_rect find_reach(const rst_scene_view *view)
{
    const rst_frame_camera *c = &view->camera;
    double low[2] = {c->width, c->height}, high[2] = {0, 0};
    for (size_t i = 0; i < view->list->item_count; i++) {
        const rst_draw_item *item = &view->list->items[i];
        if (!rst_item_is_glass(item) || !rst_scene_view_sees(view, item)) {
            continue;
        }
        dvec3 middle, half;
        rst_item_box(item, &view->to_camera, &middle, &half);
        const double path =
            RST_MAX(item->material->thickness, 0) * rst_affine_mean_scale(&item->world);
        for (int corner = 0; corner < 8; corner++) {
            const double x = middle.x + (corner & 1 ? 1 : -1) * (half.x + path);
            const double y = middle.y + (corner & 2 ? 1 : -1) * (half.y + path);
            const double w =
                c->orthographic ? 1 : (corner & 4 ? 1 : -1) * (half.z + path) - middle.z;
            const double at[2] = {c->cx + (c->fx * x - c->skew * y) / w, c->cy - c->fy * y / w};
            if (!(w > 0 && isfinite(at[0] + at[1]))) {
                return (rst_rect){0};
            }
            for (int k = 0; k < 2; k++) {
                low[k] = RST_MIN(low[k], at[k]);
                high[k] = RST_MAX(high[k], at[k]);
            }
        }
    }
    const int32_t left = (int32_t)RST_CLAMP(low[0] - 2, 0, c->width - 1);
    const int32_t top = (int32_t)RST_CLAMP(low[1] - 2, 0, c->height - 1);
    return (rst_rect){left, top, (int32_t)RST_CLAMP(high[0] + 3, left + 1, c->width),
                      (int32_t)RST_CLAMP(high[1] + 3, top + 1, c->height)};
}

static rst_result record_layers(rst_submitter *submitter, const rst_scene_view *view,
                                rst_view *target, uint64_t *behind)
{
    const rst_scene_pass nearest = {RST_PASS_GLASS, view, .state.depth_offset = peel_offset};
    const rst_scene_pass count = {RST_PASS_GLASS, view,
                                  .state = {.depth = RST_DEPTH_TEST_ONLY,
                                            .depth_compare = RST_COMPARE_LESS,
                                            .passed_samples = behind}};
    RST_TRY(rst_submit(submitter, &nearest, target));
    return rst_submit(submitter, &count, target);
}

/* Draws the depths of the nearest glass into the scratch, and counts the pixels that have more
 * behind it. */
static rst_result peel(rst_submitter *submitter, const rst_scene_view *view,
                       rst_refraction *refraction, uint64_t *behind)
{
    rst_render_target *target = &submitter->target;
    RST_TRY(rst_target_configure(submitter->ctx, target,
                                 (rst_raster_desc){view->camera.width, view->camera.height,
                                                   .no_color = true,
                                                   .depths = refraction->scratch.data}));
    RST_TRY(rst_target_begin(target, (rst_viewport){0}, 0));
    return rst_target_end(target, record_layers(submitter, view, target->view, behind));
}

/* The scratch holds Z, in the second half of the room for its pairs. */
static rst_result store_depths(rst_context *ctx, const rst_scene_view *view,
                               rst_refraction *refraction)
{
    const size_t count = (size_t)view->camera.width * view->camera.height;
    float *pairs = refraction->scratch.data;
    for (size_t i = 0; i < count; i++) {
        const float z = pairs[count + i];
        pairs[2 * i] = z > 0 ? (float)(rst_depth_of(view, z) / view->unit) : 0;
        pairs[2 * i + 1] = z > 0;
    }
    RST_TRY(resize(ctx, view, RST_FORMAT_RG16F, &refraction->depths));
    return rst_texture_update(refraction->depths, NULL, &(rst_pixel_layout){RST_FORMAT_RG32F},
                              pairs);
}

rst_result rst_refraction_pass(rst_submitter *submitter, const rst_color_desc *color,
                               rst_refraction *refraction, rst_lighting *lighting)
{
    rst_context *ctx = submitter->ctx;
    const rst_scene_view *view = color->pass.view;
    const size_t count = (size_t)view->camera.width * view->camera.height;
    const bool rough = view->list->has.rough_glass;
    if (!rst_buffer_reserve(ctx, &refraction->scratch, (1 + rough) * count * sizeof(float))) {
        return rst_out_of_memory(ctx);
    }
    rst_lighting linear = *lighting;
    linear.maps_tones = false;
    rst_color_desc desc = *color;
    desc.pass = (rst_scene_pass){RST_PASS_PBR, view, &linear, .without_glass = true};
    desc.pass.state.scissor = rough ? (rst_rect){0} : find_reach(view);
    desc.background = 0;
    desc.sky = color->sky && !lighting->environment.picture
                   ? &linear
                   : NULL; /* a picture is looked up by direction */
    RST_TRY(resize(ctx, view, RST_FORMAT_RGBA16F, &refraction->colors[0]));
    desc.target =
        (rst_raster_desc){.texture = refraction->colors[0],
                          .samples = color->target.samples,
                          .hdr = true,
                          .depths = rough ? (float *)refraction->scratch.data + count : NULL};
    RST_TRY(rst_color_pass(submitter, &desc));
    RST_TRY(rough ? store_depths(ctx, view, refraction) : RST_OK);
    lighting->behind.color = refraction->colors[0];
    lighting->behind.depths = rough ? refraction->depths : NULL;

    uint64_t behind = 0;
    RST_TRY(peel(submitter, view, refraction, &behind));
    if (behind == 0) {
        return RST_OK;
    }
    RST_TRY(resize(ctx, view, RST_FORMAT_RGBA16F, &refraction->colors[1]));
    linear.behind = lighting->behind;
    linear.peeled = refraction->scratch.data;
    desc.pass.without_glass = false;
    desc.target.texture = refraction->colors[1];
    desc.target.depths = NULL;
    lighting->behind.color = refraction->colors[1];
    return rst_color_pass(submitter, &desc);
}

void rst_refraction_release(const rst_context *ctx, rst_refraction *refraction)
{
    rst_texture_destroy(refraction->colors[0]);
    rst_texture_destroy(refraction->colors[1]);
    rst_texture_destroy(refraction->depths);
    rst_buffer_free(ctx, &refraction->scratch);
}
