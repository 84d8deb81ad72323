/* The geometry state: viewport, depth range and clip planes, and the matrix that goes with them. */
#include "base/float_mode.h"
#include "math/finite.h"
#include "pipeline/view.h"

#include <math.h>

static bool viewport_is_unset(const rst_viewport *viewport)
{
    return viewport->x == 0 && viewport->y == 0 && viewport->width == 0 && viewport->height == 0;
}

geometry_setup rst_screen_setup(const rst_device *device)
{
    const rst_rect band = device->desc.guard_band;
    const clip_box box = {{(float)band.left, (float)band.top, -INFINITY},
                          {(float)band.right, (float)band.bottom, INFINITY}};
    return (geometry_setup){SETUP_ON_SCREEN, {{1, 1, 1}}, box, box};
}

/* One axis of the viewport, and of the part of it that the view shows. In pixels. */
typedef struct axis_span {
    float start, size, shown_start, shown_size;
    int32_t band_start, band_end;
} axis_span;

/* Sets the map, and the two boxes, for one axis. `sign` is -1 if clip space runs against it. */
static void derive_axis(geometry_setup *setup, size_t axis, axis_span span, float sign,
                        int guard_band)
{
    const float half = span.size * 0.5f;
    const float center = span.start + half;
    setup->screen.scale[axis] = sign * half;
    setup->screen.offset[axis] = center - 0.5f;

    const float middle = span.shown_start + span.shown_size * 0.5f;
    const float per_pixel = half > 0 ? 1 / half : 0;
    const float widest = guard_band ? (float)guard_band : INFINITY;
    const float band_start = RST_MAX((float)span.band_start, middle - WIDEST_DEFAULT_GUARD_BAND);
    const float band_end = RST_MIN((float)span.band_end, middle + WIDEST_DEFAULT_GUARD_BAND);
    float visible[2] = {-1, 1};
    if (span.shown_start > span.start) {
        visible[0] = (span.shown_start - center) * per_pixel;
    }
    if (span.shown_start + span.shown_size < span.start + span.size) {
        visible[1] = (span.shown_start + span.shown_size - center) * per_pixel;
    }
    const float guard[2] = {
        RST_MIN(RST_MAX((band_start + 1 - center) * per_pixel, -widest), visible[0]),
        RST_MAX(RST_MIN((band_end - 1 - center) * per_pixel, widest), visible[1])};
    setup->visible.low[axis] = sign * visible[sign < 0];
    setup->visible.high[axis] = sign * visible[sign > 0];
    setup->guard_band.low[axis] = sign * guard[sign < 0];
    setup->guard_band.high[axis] = sign * guard[sign > 0];
}

static void derive_depth(geometry_setup *setup, const rst_geometry_state *geometry)
{
    const float least = geometry->has_depth_range ? geometry->depth_range[0] : 0;
    const float greatest = geometry->has_depth_range ? geometry->depth_range[1] : 1;
    const bool from_zero = geometry->space == RST_SPACE_CLIP_ZERO_TO_ONE;
    setup->screen.scale[2] = from_zero ? greatest - least : (greatest - least) * 0.5f;
    setup->screen.offset[2] = from_zero ? least : (greatest + least) * 0.5f;
    setup->visible.low[2] = setup->guard_band.low[2] = from_zero ? 0 : -1;
    setup->visible.high[2] = setup->guard_band.high[2] = 1;
}

static rst_rect viewport_scissor(const rst_viewport *box)
{
    const float edges[4] = {box->x, box->y, box->x + box->width, box->y + box->height};
    int32_t pixels[4];
    for (size_t i = 0; i < 4; i++) {
        pixels[i] = first_pixel_from(RST_CLAMP(edges[i], -1, RST_MAX_SIZE));
    }
    const rst_rect rect = {pixels[0], pixels[1], pixels[2], pixels[3]};
    return rst_rect_is_empty(rect) ? RST_EMPTY_SCISSOR : rect;
}

void rst_view_derive_setup(rst_view *view)
{
    const rst_geometry_state *geometry = &view->geometry;
    const bool has_viewport = !viewport_is_unset(&geometry->viewport);
    const rst_viewport *box = has_viewport ? &geometry->viewport : &view->mapping.viewport;
    const rst_viewport *shown = &view->mapping.info.viewport;
    const rst_rect band = view->device->desc.guard_band;
    geometry_setup setup = {SETUP_HOMOGENEOUS};
    if (geometry->space >= RST_SPACE_SCREEN) {
        setup = rst_screen_setup(view->device);
        if (geometry->space == RST_SPACE_WINDOW) {
            setup.screen.offset[0] = box->x - 0.5f;
            setup.screen.offset[1] = box->y - 0.5f;
        }
    } else {
        derive_axis(&setup, 0,
                    (axis_span){box->x, box->width, shown->x, shown->width, band.left, band.right},
                    1, view->desc.guard_band);
        derive_axis(
            &setup, 1,
            (axis_span){box->y, box->height, shown->y, shown->height, band.top, band.bottom},
            geometry->flip_y ? 1 : -1, view->desc.guard_band);
        derive_depth(&setup, geometry);
    }
    setup.last_vertex_provokes = geometry->last_vertex_provokes;
    setup.clockwise_front = geometry->clockwise_front;
    setup.modes[0] = geometry->front_mode;
    setup.modes[1] = geometry->back_mode;
    setup.outline_slope = geometry->outline_slope;
    view->setup = setup;
    view->queued_setup = NULL;

    const rst_rect scissor = has_viewport ? viewport_scissor(box) : (rst_rect){0};
    view->state_serial += !rst_rect_equal(scissor, view->scissor);
    view->scissor = scissor;
    view->geometry_is_default = geometry->space == RST_SPACE_CLIP && !geometry->flip_y &&
                                !has_viewport && !geometry->has_depth_range &&
                                !geometry->last_vertex_provokes && !geometry->front_mode &&
                                !geometry->back_mode && !geometry->clip_plane_count;
}

static rst_result check_geometry(rst_context *ctx, const rst_geometry_state *geometry)
{
    const rst_viewport *box = &geometry->viewport;
    RST_REQUIRE(ctx, (unsigned)geometry->space <= RST_SPACE_WINDOW, "%d is not an rst_space",
                (int)geometry->space);
    RST_REQUIRE(ctx,
                (unsigned)geometry->front_mode <= RST_POLYGON_POINT &&
                    (unsigned)geometry->back_mode <= RST_POLYGON_POINT,
                "front_mode and back_mode must be rst_polygon_modes");
    RST_REQUIRE(ctx,
                isfinite(box->x + box->width) && isfinite(box->y + box->height) &&
                    box->width >= 0 && box->height >= 0,
                "a viewport must be finite, and its size not negative");
    RST_REQUIRE(ctx,
                !geometry->has_depth_range ||
                    isfinite(fabsf(geometry->depth_range[0]) + fabsf(geometry->depth_range[1])),
                "the depth range must be finite");
    RST_REQUIRE(ctx, isfinite(geometry->outline_slope), "outline_slope must be finite");
    RST_REQUIRE(ctx, (unsigned)geometry->clip_plane_count <= RST_MAX_CLIP_PLANES,
                "there are %d clip planes; the most is %d", geometry->clip_plane_count,
                RST_MAX_CLIP_PLANES);
    RST_REQUIRE(ctx,
                rst_all_finite(geometry->clip_planes,
                               (size_t)geometry->clip_plane_count * sizeof(rst_vec4)),
                "a clip plane holds a number that is not finite");
    return RST_OK;
}

rst_result rst_view_set_geometry(rst_view *view, const rst_geometry_state *geometry)
{
    RST_FLOAT_SCOPE;
    static const rst_geometry_state default_geometry;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    geometry = geometry ? geometry : &default_geometry;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference only costs time */
    if (memcmp(geometry, &view->geometry, sizeof *geometry) == 0) {
        return RST_OK;
    }
    RST_TRY(check_geometry(view->ctx, geometry));
    if (geometry->space != view->geometry.space) {
        view->homogeneous.camera_serial = 0;
    }
    memcpy(&view->geometry, geometry, sizeof *geometry);
    rst_view_derive_setup(view);
    return RST_OK;
}

/* The products are in double, so that a camera and an object far from the origin cancel cleanly. */
static void multiply(const double second[16], const rst_mat4 *first, double out[16])
{
    for (size_t r = 0; r < 16; r += 4) {
        const float *row = &first->m[r];
        for (size_t c = 0; c < 4; c++) {
            out[r + c] = row[0] * second[c] + row[1] * second[4 + c] + row[2] * second[8 + c] +
                         row[3] * second[12 + c];
        }
    }
}

static void update_world_to_clip(rst_view *view)
{
    const bool widens_z = view->desc.projection.kind != RST_PROJECTION_MATRIX &&
                          view->geometry.space == RST_SPACE_CLIP;
    const float *m = view->mapping.projection.m;
    double projection[16];
    for (size_t i = 0; i < 16; i++) {
        projection[i] = widens_z && i % 4 == 2 ? 2.0 * m[i] - m[i + 1] : m[i];
    }
    multiply(projection, stack_top(&view->camera), view->world_to_clip);
}

const rst_mat4 *rst_view_clip_matrix(rst_view *view)
{
    cached_matrix *cached = &view->homogeneous;
    if (!is_current(view, cached)) {
        if (cached->camera_serial != view->camera.serial) {
            update_world_to_clip(view);
        }
        double product[16];
        multiply(view->world_to_clip, stack_top(&view->object), product);
        *cached = (cached_matrix){view->camera.serial, view->object.serial};
        for (size_t i = 0; i < 16; i++) {
            cached->matrix.m[i] = (float)product[i];
        }
    }
    return &cached->matrix;
}

/* plane . (object * p) = (plane * object) . p */
static const plane_list *queue_planes(rst_view *view, const rst_mat4 *object)
{
    plane_list *list = queue_alloc(view->device, sizeof *list);
    if (!list) {
        return NULL;
    }
    list->count = view->geometry.clip_plane_count;
    for (int i = 0; i < list->count; i++) {
        const rst_vec4 p = view->geometry.clip_planes[i];
        float moved[4];
        for (size_t r = 0; r < 4; r++) {
            const float *row = &object->m[4 * r];
            moved[r] = (float)((double)p.x * row[0] + (double)p.y * row[1] + (double)p.z * row[2] +
                               (double)p.w * row[3]);
        }
        memcpy(&list->planes[i], moved, sizeof moved);
    }
    return list;
}

static const void *queue_copy(rst_view *view, const void *data, size_t bytes)
{
    void *copy = queue_alloc(view->device, bytes);
    return copy ? memcpy(copy, data, bytes) : NULL;
}

rst_result rst_view_homogeneous_context(rst_view *view, const rst_mat4 *own, draw_context *context)
{
    static const rst_mat4 identity = RST_MAT4_IDENTITY;
    if (!view->queued_setup) {
        view->queued_setup = queue_copy(view, &view->setup, sizeof view->setup);
    }
    context->setup = view->queued_setup;
    if (own) {
        context->matrix = queue_copy(view, own, sizeof *own);
    } else {
        rst_view_clip_matrix(view);
        context->matrix = queue_matrix(view, &view->homogeneous);
    }
    const bool has_planes = view->geometry.clip_plane_count && view->setup.kind != SETUP_ON_SCREEN;
    context->planes =
        has_planes ? queue_planes(view, own ? &identity : stack_top(&view->object)) : NULL;
    bool queued = context->setup && context->matrix && (context->planes || !has_planes);
    return queued ? RST_OK : rst_out_of_memory(view->ctx);
}
