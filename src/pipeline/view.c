/* A view's life, its settings and its passes. */
#include "pipeline/view.h"

#include "base/float_mode.h"
#include "pipeline/classic_matrix.h"

rst_result rst_view_create(rst_device *device, const rst_view_desc *desc, rst_view **out)
{
    rst_context *ctx = device ? device->ctx : NULL;
    RST_REQUIRE(ctx, out, "rst_view_create needs a place for the view");
    *out = NULL;
    RST_REQUIRE(ctx, device, "a view needs a device");
    rst_view *view = rst_alloc_zeroed(ctx, 1, sizeof *view);
    if (!view) {
        return rst_out_of_memory(ctx);
    }
    view->ctx = ctx;
    view->device = device;
    rst_stack_reset(&view->camera);
    rst_stack_reset(&view->object);
    rst_result result = rst_view_configure(view, desc);
    if (result != RST_OK) {
        rst_view_destroy(view);
        return result;
    }
    *out = view;
    return rst_view_set_state(view, NULL);
}

void rst_view_destroy(rst_view *view)
{
    if (!view) {
        return;
    }
    if (view_is_open(view)) {
        rst_device_close(view->device);
    }
    rst_free(view->ctx, view);
}

void rst_view_update_classic(rst_view *view)
{
    const rst_mat4 to_camera =
        rst_matrix_product(stack_top(&view->object), stack_top(&view->camera));
    const float *m = to_camera.m;
    view->classic = (cached_matrix){view->camera.serial, view->object.serial,
                                    rst_matrix_product(&to_camera, &view->mapping.info.projection)};
    /* The inverse of an affine matrix keeps its zeros, but may round its 1. */
    view->stacks_are_affine =
        m[3] == 0 && m[7] == 0 && m[11] == 0 && __builtin_fabsf(m[15] - 1) <= 0x1p-21f;
}

rst_result rst_view_configure(rst_view *view, const rst_view_desc *desc)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, !view_is_open(view), "a view cannot be configured while it is open");
    rst_view_desc chosen = desc ? *desc : (rst_view_desc){0};
    view_mapping mapping;
    RST_TRY(rst_view_map(view->device, &chosen, &mapping));
    view->desc = chosen;
    view->mapping = mapping;
    view->classic.camera_serial = view->homogeneous.camera_serial = 0;
    rst_view_derive_setup(view);
    return RST_OK;
}

rst_stack *rst_view_camera(rst_view *view)
{
    return view ? &view->camera : NULL;
}

rst_stack *rst_view_object(rst_view *view)
{
    return view ? &view->object : NULL;
}

/* Most changes are of textures alone. Those keep the serial, and so the states that are cached. */
static bool change_textures(rst_view *view, const rst_state *state)
{
    rst_stage *stages = view->state.stages;
    const rst_texture *const before[2] = {stages[0].texture, stages[1].texture};
    const rst_texture *const after[2] = {state->stages[0].texture, state->stages[1].texture};
    stages[0].texture = after[0];
    stages[1].texture = after[1];
    if (memcmp(state, &view->state, sizeof *state) == 0 &&
        (memcmp(before, after, sizeof after) == 0 || state_is_cached(view, after) ||
         rst_state_check(view->ctx, state) == RST_OK)) {
        return true;
    }
    stages[0].texture = before[0];
    stages[1].texture = before[1];
    return false;
}

rst_result rst_view_set_state(rst_view *view, const rst_state *state)
{
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    if (!state) {
        view->state = view->desc.exact ? rst_state_classic() : (rst_state){0};
    } else if (change_textures(view, state)) {
        return RST_OK;
    } else {
        RST_TRY(rst_state_check(view->ctx, state));
        view->state = *state;
    }
    view->state_serial++;
    return RST_OK;
}

rst_result rst_view_add_state(rst_view *view, const rst_state *state,
                              const rst_texture *const textures[2], cached_state *cached)
{
    const bool is_views = state == &view->state;
    rst_state changed;
    if (state->stages[0].texture != textures[0] || state->stages[1].texture != textures[1] ||
        !rst_rect_is_unset(view->scissor)) {
        changed = *state;
        changed.stages[0].texture = textures[0];
        changed.stages[1].texture = textures[1];
        if (rst_rect_is_unset(state->scissor)) {
            changed.scissor = view->scissor;
        } else if (!rst_rect_is_unset(view->scissor)) {
            rst_rect both = rst_rect_intersect(state->scissor, view->scissor);
            changed.scissor = rst_rect_is_empty(both) ? RST_EMPTY_SCISSOR : both;
        }
        state = &changed;
    }
    uint32_t number = 0;
    RST_TRY(rst_device_number_state(view->device, state, &number));
    *cached = (cached_state){{textures[0], textures[1]}, is_views ? view->state_serial : 0, number};
    return RST_OK;
}

/* The queue's memory is gone. */
static void forget_queued(rst_view *view)
{
    view->classic.queued = view->homogeneous.queued = NULL;
    view->queued_setup = NULL;
}

rst_result rst_view_begin(rst_view *view)
{
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    const rst_device_desc *device = &view->device->desc;
    if (device->width != view->mapping.device_size[0] ||
        device->height != view->mapping.device_size[1]) {
        RST_TRY(rst_view_configure(view, &view->desc));
    }
    rst_pass pass = {view->mapping.info.scissor, view->desc.clear, view->desc.exact};
    RST_TRY(rst_device_open(view->device, &pass, view));
    forget_queued(view);
    view->state_serial++; /* the device numbers its states afresh */
    return RST_OK;
}

void *rst_view_allocate(rst_view *view, size_t bytes)
{
    if (!view || !view_is_open(view)) {
        return NULL;
    }
    void *memory = rst_arena_alloc(view->ctx, &view->device->queue.pixel_arena, bytes);
    if (!memory) {
        rst_out_of_memory(view->ctx);
    }
    return memory;
}

rst_result rst_view_submit(rst_view *view)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, view_is_open(view), "rst_view_submit needs rst_view_begin");
    forget_queued(view);
    return rst_queue_run(view->device);
}

rst_result rst_view_flush(rst_view *view)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, view_is_open(view), "rst_view_flush needs rst_view_begin");
    rst_result submitted = rst_view_submit(view);
    rst_result finished = rst_device_finish(view->device);
    view->state_serial++;
    return submitted != RST_OK ? submitted : finished;
}

rst_result rst_view_end(rst_view *view)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, view_is_open(view), "rst_view_end needs rst_view_begin");
    view->device->is_ending = true;
    rst_result submitted = rst_queue_run(view->device);
    rst_result closed = rst_device_close(view->device);
    view->state_serial++;
    return submitted != RST_OK ? submitted : closed;
}

rst_result rst_view_get_info(const rst_view *view, rst_view_info *out)
{
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, out, "rst_view_get_info needs a place for the result");
    *out = view->mapping.info;
    return RST_OK;
}
