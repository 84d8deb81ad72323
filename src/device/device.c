/* A device's life and its passes. */
#include "device/device.h"

enum {
    DEFAULT_GUARD_BAND = 1 << 24
};

rst_result rst_device_create(rst_context *ctx, const rst_device_desc *desc, rst_device **out)
{
    RST_REQUIRE(ctx, out, "rst_device_create needs a place for the device");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && desc && desc->draw, "a device needs a context and a draw function");
    RST_REQUIRE(ctx, rst_size_is_valid(desc->width, desc->height),
                "a device is %d by %d pixels; each side must be from 1 to %d", desc->width,
                desc->height, RST_MAX_SIZE);
    rst_rect band = desc->guard_band;
    if (rst_rect_is_unset(band)) {
        band = (rst_rect){-DEFAULT_GUARD_BAND, -DEFAULT_GUARD_BAND, DEFAULT_GUARD_BAND,
                          DEFAULT_GUARD_BAND};
    }
    rst_rect pixels = {0, 0, desc->width, desc->height};
    RST_REQUIRE(ctx, rst_rect_equal(rst_rect_intersect(band, pixels), pixels),
                "a device's guard band must contain its pixels");

    rst_device *device = rst_alloc(ctx, 1, sizeof *device);
    if (!device) {
        return rst_out_of_memory(ctx);
    }
    *device = (rst_device){.ctx = ctx, .desc = *desc};
    device->desc.guard_band = band;
    *out = device;
    return RST_OK;
}

void rst_device_destroy(rst_device *device)
{
    if (!device) {
        return;
    }
    if (device->desc.destroy) {
        device->desc.destroy(device->desc.user);
    }
    rst_draw_queue *queue = &device->queue;
    rst_buffer *buffers[] = {&device->states, &device->state_table, &queue->records, &queue->chunks,
                             &queue->items,   &queue->spare_items,  &queue->workers};
    for (size_t i = 0; i < RST_COUNT(buffers); i++) {
        rst_buffer_free(device->ctx, buffers[i]);
    }
    rst_arena_free(device->ctx, &queue->arena);
    rst_arena_free(device->ctx, &queue->pixel_arena);
    rst_free(device->ctx, device);
}

static void forget_states(rst_device *device)
{
    device->states.size = device->state_table.size = 0;
    rst_arena_reset(&device->queue.pixel_arena);
}

rst_result rst_device_open(rst_device *device, const rst_pass *pass, const void *owner)
{
    RST_REQUIRE(device->ctx, !device->owner, "the device is in a pass already; end that first");
    RST_REQUIRE(device->ctx, !pass->clear.has_depth || !__builtin_isnan(pass->clear.depth),
                "the depth to clear to is not a number");
    rst_pass filled = *pass;
    filled.area =
        rst_rect_intersect(pass->area, (rst_rect){0, 0, device->desc.width, device->desc.height});
    if (rst_rect_is_empty(filled.area)) {
        filled.area = (rst_rect){0};
    }
    filled.clear.depth = pass->clear.has_depth ? pass->clear.depth : 1;
    filled.clear.has_depth = true;
    if (device->desc.begin) {
        RST_TRY(device->desc.begin(device->desc.user, &filled));
    }
    device->owner = owner;
    device->next_order = 0;
    device->is_ending = false;
    device->queue.draw_count = 0;
    device->queue.records.size = 0;
    rst_arena_reset(&device->queue.arena);
    forget_states(device);
    return RST_OK;
}

rst_result rst_device_finish(rst_device *device)
{
    const rst_wave_device *waves = device->waves;
    if (waves && !waves->finish) {
        return rst_fail(device->ctx, RST_ERR_UNSUPPORTED,
                        "this device draws only when its pass ends");
    }
    rst_result result = waves ? waves->finish(device->desc.user) : RST_OK;
    forget_states(device);
    return result;
}

rst_result rst_device_close(rst_device *device)
{
    device->owner = NULL;
    return device->desc.end ? device->desc.end(device->desc.user) : RST_OK;
}

rst_result rst_device_begin(rst_device *device, const rst_pass *pass)
{
    if (!device) {
        return RST_ERR_ARGUMENT;
    }
    rst_pass chosen = pass ? *pass : (rst_pass){0};
    if (rst_rect_is_unset(chosen.area)) {
        chosen.area = (rst_rect){0, 0, device->desc.width, device->desc.height};
    }
    return rst_device_open(device, &chosen, device);
}

rst_result rst_device_end(rst_device *device)
{
    if (!device) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(device->ctx, device->owner == device, "rst_device_end needs rst_device_begin");
    return rst_device_close(device);
}

static void read_attribute(void *to, rst_attribute attribute, uint32_t index, size_t bytes)
{
    if (attribute.data) {
        memcpy(to, (const char *)attribute.data + index * attribute.stride, bytes);
    }
}

rst_vertex rst_batch_vertex(const rst_batch *batch, uint32_t index,
                            float varyings[RST_MAX_VARYINGS])
{
    if (!batch || index >= batch->vertex_count) {
        return (rst_vertex){0};
    }
    const float *position = batch->positions + (size_t)index * 4;
    uint32_t colors[2] = {0};
    float uv[2][2] = {{0}};
    read_attribute(&colors[0], batch->diffuse, index, sizeof colors[0]);
    read_attribute(&colors[1], batch->specular, index, sizeof colors[1]);
    read_attribute(uv[0], batch->uv[0], index, sizeof uv[0]);
    read_attribute(uv[1], batch->uv[1], index, sizeof uv[1]);
    for (int i = 0; varyings && i < RST_MAX_VARYING_STREAMS; i++) {
        read_attribute(varyings, batch->varyings[i], index,
                       batch->varying_counts[i] * sizeof(float));
        varyings += batch->varying_counts[i];
    }
    return (rst_vertex){position[0], position[1], position[2], position[3], colors[0],
                        colors[1],   uv[0][0],    uv[0][1],    uv[1][0],    uv[1][1]};
}
