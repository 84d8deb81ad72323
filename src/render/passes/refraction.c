/* Draws what is seen through glass: the scene without it, in linear light and with mip levels.
 *
 * Glass may lie behind glass, as a drink does in a bottle. The nearest layer is then peeled off by
 * its depths (Everitt 2001), and the scene is drawn once more with the layer behind it, which
 * refracts the first picture. Further layers are left out.
 *
 * A ray may come out anywhere in the frame, but pictures of all of a very large frame would take
 * too much memory. They are then drawn smaller, and each region of the frame gets pictures of its
 * own surroundings in full detail. Those serve the rays that come out near where they went in, as
 * all do through a thin, clear pane. The choice depends on the ray alone, so regions leave no seam.
 */
#include "render/lighting.h"
#include "render/passes/passes.h"

enum {
    TEXTURE_BYTES = 96 << 20,
    DETAIL_ALIGNMENT = 64, /* so that the mip levels of all regions have the same texels */
    DETAIL_MARGIN = 2 * RST_DETAIL_REACH, /* a ray may pass two layers */
    DETAIL_SIDE = RST_MOST_DETAIL_SIDE + 2 * DETAIL_MARGIN + DETAIL_ALIGNMENT,
};

/* So that no sample of the nearest layer seems to lie behind the depth at its pixel's centre. */
static const rst_depth_offset peel_offset = {.slope = -1.5f, .ulps = -1024};

/* Two colours take 16 bytes. Rough glass adds 4 for depths, and a third of all for mip levels. */
static double most_pixels(const rst_draw_list *list)
{
    return TEXTURE_BYTES / (list->has.rough_glass ? 27.0 : 16.0);
}

bool rst_refraction_needs_detail(const rst_draw_list *list, double pixels)
{
    return pixels > most_pixels(list);
}

static bool needs_detail(const rst_scene_view *view)
{
    return rst_refraction_needs_detail(view->list, (double)view->whole_width * view->whole_height);
}

static void release_pictures(rst_refraction_pictures *pictures)
{
    rst_texture_destroy(pictures->colors[0]);
    rst_texture_destroy(pictures->colors[1]);
    rst_texture_destroy(pictures->depths);
    *pictures = (rst_refraction_pictures){0};
}

/* Drops the textures unless they suit the view. */
static void fit_pictures(const rst_scene_view *view, rst_refraction_pictures *pictures)
{
    const rst_refraction_pictures wanted = {view->camera.width, view->camera.height,
                                            view->list->has.rough_glass};
    if (pictures->width != wanted.width || pictures->height != wanted.height ||
        pictures->rough != wanted.rough) {
        release_pictures(pictures);
        *pictures = wanted;
    }
}

static rst_result provide(rst_context *ctx, const rst_refraction_pictures *pictures,
                          rst_format format, rst_texture **texture)
{
    const rst_texture_desc desc = {pictures->width, pictures->height, .format = format,
                                   .no_mipmaps = !pictures->rough};
    return *texture ? RST_OK : rst_texture_create(ctx, &desc, texture);
}

/* Where in `area` the rays through smooth glass can come out, with room for the filter. */
static rst_rect find_reach(const rst_scene_view *view, rst_rect area)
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
                return area;
            }
            for (int k = 0; k < 2; k++) {
                low[k] = RST_MIN(low[k], at[k]);
                high[k] = RST_MAX(high[k], at[k]);
            }
        }
    }
    const int32_t left = (int32_t)RST_CLAMP(low[0] - 2, area.left, area.right - 1);
    const int32_t top = (int32_t)RST_CLAMP(low[1] - 2, area.top, area.bottom - 1);
    return (rst_rect){left, top, (int32_t)RST_CLAMP(high[0] + 3, left + 1, area.right),
                      (int32_t)RST_CLAMP(high[1] + 3, top + 1, area.bottom)};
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

/* Draws the depths of the nearest glass, and counts the pixels that have more behind it. */
static rst_result peel(rst_submitter *submitter, const rst_scene_view *view, float *depths,
                       uint64_t *behind)
{
    rst_render_target *target = &submitter->target;
    RST_TRY(rst_target_configure(submitter->ctx, target,
                                 (rst_raster_desc){view->camera.width, view->camera.height,
                                                   .no_color = true, .depths = depths}));
    RST_TRY(rst_begin_pass(submitter, (rst_viewport){0}, 0));
    return rst_target_end(target, record_layers(submitter, view, target->view, behind));
}

/* `pairs` holds Z in its second half. */
static rst_result store_depths(const rst_scene_view *view, float *pairs,
                               rst_refraction_pictures *pictures)
{
    const size_t count = (size_t)view->camera.width * view->camera.height;
    for (size_t i = 0; i < count; i++) {
        const float z = pairs[count + i];
        pairs[2 * i] = z > 0 ? (float)(rst_depth_of(view, z) / view->unit) : 0;
        pairs[2 * i + 1] = z > 0;
    }
    RST_TRY(provide(view->list->ctx, pictures, RST_FORMAT_RG16F, &pictures->depths));
    return rst_texture_update(pictures->depths, NULL, &(rst_pixel_layout){RST_FORMAT_RG32F}, pairs);
}

/* Draws the layers as `desc` does the frame, with a `lighting` whose glass shows the first of the
 * pictures. `*front` receives the picture that the nearest glass shows. */
static rst_result draw_layers(rst_submitter *submitter, rst_color_desc desc, rst_lighting lighting,
                              rst_rect needed, rst_refraction_pictures *pictures,
                              const rst_texture **front)
{
    rst_context *ctx = submitter->ctx;
    const rst_scene_view *view = desc.pass.view;
    const size_t count = (size_t)view->camera.width * view->camera.height;
    const bool has_depths = pictures->rough && !lighting.behind.detail;
    float *scratch = rst_pass_scratch(submitter, (1 + has_depths) * count * sizeof(float));
    if (!scratch) {
        return rst_out_of_memory(ctx);
    }
    lighting.eye = rst_place_eye(view);
    lighting.maps_tones = false;
    desc.pass = (rst_scene_pass){RST_PASS_PBR, view, &lighting, .without_glass = true};
    desc.pass.state.scissor = pictures->rough ? needed : find_reach(view, needed);
    desc.background = 0;
    /* An environment's picture is looked up by direction. */
    desc.sky = desc.sky && !lighting.environment.picture ? &lighting : NULL;
    desc.target = (rst_raster_desc){.texture = pictures->colors[0],
                                    .samples = desc.target.samples,
                                    .hdr = true,
                                    .depths = has_depths ? scratch + count : NULL};
    RST_TRY(rst_color_pass(submitter, &desc));
    RST_TRY(has_depths ? store_depths(view, scratch, pictures) : RST_OK);
    *front = pictures->colors[0];

    uint64_t behind = 0;
    RST_TRY(peel(submitter, view, scratch, &behind));
    if (behind == 0) {
        return RST_OK;
    }
    RST_TRY(provide(ctx, pictures, RST_FORMAT_RGBA16F, &pictures->colors[1]));
    lighting.behind.depths = has_depths ? pictures->depths : lighting.behind.depths;
    lighting.peeled = scratch;
    desc.pass.without_glass = false;
    desc.target.texture = pictures->colors[1];
    desc.target.depths = NULL;
    *front = pictures->colors[1];
    return rst_color_pass(submitter, &desc);
}

rst_result rst_refraction_pass(rst_submitter *submitter, const rst_color_desc *color,
                               rst_refraction *refraction, rst_lighting *lighting)
{
    const rst_scene_view *whole = color->pass.view;
    const rst_draw_traits *has = &whole->list->has;
    rst_refraction_pictures *pictures = &refraction->whole;
    rst_refraction_source *behind = &lighting->behind;
    rst_scene_view view = *whole;
    double scale = 1;
    lighting->has_glass = true;
    behind->eye = lighting->eye;
    if (!needs_detail(whole)) {
        release_pictures(&refraction->detail);
    } else if (has->rough_glass || has->solid_glass) {
        const double width = whole->camera.width, height = whole->camera.height;
        scale = sqrt((most_pixels(whole->list) - DETAIL_SIDE * DETAIL_SIDE) / (width * height));
        view = rst_scene_view_resize(whole, (int32_t)(width * scale), (int32_t)(height * scale));
        behind->lod_bias = (float)rst_log2(scale);
    } else {
        release_pictures(pictures);
        return RST_OK;
    }
    fit_pictures(&view, pictures);
    RST_TRY(provide(submitter->ctx, pictures, RST_FORMAT_RGBA16F, &pictures->colors[0]));
    rst_lighting inner = *lighting;
    inner.occlusion.scale /= (float)scale;
    inner.behind.color = pictures->colors[0];
    rst_color_desc desc = *color;
    desc.pass.view = &view;
    desc.edge_width *= (float)scale;
    const rst_rect all = {0, 0, view.camera.width, view.camera.height};
    RST_TRY(draw_layers(submitter, desc, inner, all, pictures, &behind->color));
    behind->depths = pictures->depths;
    return RST_OK;
}

static bool sees_glass(const rst_scene_view *view)
{
    const rst_draw_list *list = view->list;
    for (const rst_draw_item *item = list->items; item < list->items + list->item_count; item++) {
        if (rst_item_is_glass(item) && rst_scene_view_sees(view, item)) {
            return true;
        }
    }
    return false;
}

rst_result rst_refraction_detail_pass(rst_submitter *submitter, const rst_color_desc *color,
                                      rst_refraction *refraction, rst_lighting *lighting)
{
    const rst_scene_view *region = color->pass.view;
    if (!needs_detail(region) || !sees_glass(region)) {
        return RST_OK;
    }
    const rst_scene_view view = rst_scene_view_crop(
        region, -DETAIL_MARGIN - region->left % DETAIL_ALIGNMENT,
        -DETAIL_MARGIN - region->top % DETAIL_ALIGNMENT, DETAIL_SIDE, DETAIL_SIDE);
    rst_refraction_pictures *pictures = &refraction->detail;
    rst_refraction_source *behind = &lighting->behind;
    fit_pictures(&view, pictures);
    RST_TRY(provide(submitter->ctx, pictures, RST_FORMAT_RGBA16F, &pictures->colors[0]));
    behind->detail_corner = (rst_vec2){(float)view.left, (float)view.top};
    behind->detail_side = DETAIL_SIDE;
    rst_lighting inner = *lighting;
    inner.behind.color = refraction->whole.colors[0];
    inner.behind.detail = pictures->colors[0];
    rst_color_desc desc = *color;
    desc.pass.view = &view;
    const int32_t left = region->left % DETAIL_ALIGNMENT, top = region->top % DETAIL_ALIGNMENT;
    const rst_rect around = {left, top, left + region->camera.width + 2 * DETAIL_MARGIN,
                             top + region->camera.height + 2 * DETAIL_MARGIN};
    return draw_layers(submitter, desc, inner, around, pictures, &behind->detail);
}

void rst_refraction_release(rst_refraction *refraction)
{
    release_pictures(&refraction->whole);
    release_pictures(&refraction->detail);
}
