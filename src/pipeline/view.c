/* A view's life, its settings and its passes. */
#include "pipeline/view.h"

#include "base/float_mode.h"
#include "pipeline/matrix.h"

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
    rst_arena_free(view->ctx, &view->arena);
    rst_buffer_free(view->ctx, &view->records);
    rst_buffer_free(view->ctx, &view->chunks);
    rst_buffer_free(view->ctx, &view->items);
    rst_buffer_free(view->ctx, &view->spare_items);
    rst_buffer_free(view->ctx, &view->workers);
    rst_free(view->ctx, view);
}

void rst_view_recombine(rst_view *view)
{
    rst_mat4 to_camera = rst_matrix_product(stack_top(&view->object), stack_top(&view->camera));
    view->combined = rst_matrix_product(&to_camera, &view->mapping.info.projection);
    view->camera_seen = view->camera.serial;
    view->object_seen = view->object.serial;
    view->recorded_matrix = NULL;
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
    rst_view_recombine(view);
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

rst_result rst_view_set_state(rst_view *view, const rst_state *state)
{
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    if (!state) {
        view->state = view->desc.exact ? rst_state_classic() : (rst_state){0};
    } else if (memcmp(state, &view->state, sizeof *state) != 0) {
        RST_TRY(rst_state_check(view->ctx, state));
        view->state = *state;
    } else {
        return RST_OK;
    }
    view->state_serial++;
    return RST_OK;
}

rst_result rst_view_begin(rst_view *view)
{
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    rst_pass pass = {view->mapping.info.scissor, view->desc.clear, view->desc.exact};
    RST_TRY(rst_device_open(view->device, &pass, view));
    rst_arena_reset(&view->arena);
    view->records.size = 0;
    view->draw_count = 0;
    view->recorded_matrix = NULL;
    view->state_serial++; /* the device numbers its states afresh */
    return RST_OK;
}

rst_result rst_view_end(rst_view *view)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, view_is_open(view), "rst_view_end needs rst_view_begin");
    rst_result flushed = rst_view_flush(view);
    rst_result closed = rst_device_close(view->device);
    return flushed != RST_OK ? flushed : closed;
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
