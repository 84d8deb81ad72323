/* The device that lists what it is given. It is written as a user's device would be. */
#include "device/device.h"

typedef struct recorder {
    rst_context *ctx;
    rst_pass pass;
    rst_buffer primitives, states;
} recorder;

static rst_result begin(void *user, const rst_pass *pass)
{
    recorder *self = user;
    self->pass = *pass;
    self->primitives.size = 0;
    self->states.size = 0;
    return RST_OK;
}

static bool record_state(recorder *self, const rst_state *state)
{
    size_t count = self->states.size / sizeof *state;
    if (count && memcmp((rst_state *)self->states.data + count - 1, state, sizeof *state) == 0) {
        return true;
    }
    rst_state *copy = rst_buffer_push(self->ctx, &self->states, sizeof *copy);
    if (copy) {
        *copy = *state;
    }
    return copy != NULL;
}

static rst_result draw(void *user, const rst_batch *batch)
{
    recorder *self = user;
    rst_recorded *recorded = record_state(self, batch->state)
                                 ? rst_buffer_push(self->ctx, &self->primitives,
                                                   batch->primitive_count * sizeof *recorded)
                                 : NULL;
    if (!recorded) {
        return rst_out_of_memory(self->ctx);
    }
    size_t corners = batch->primitive == RST_TRIANGLES ? 3 : batch->primitive == RST_LINES ? 2 : 1;
    uint32_t state = (uint32_t)(self->states.size / sizeof(rst_state) - 1);
    for (size_t i = 0; i < batch->primitive_count; i++) {
        recorded[i] =
            (rst_recorded){.primitive = batch->primitive, .id = batch->id, .state = state};
        for (size_t k = 0; k < corners; k++) {
            recorded[i].vertices[k] =
                rst_batch_vertex(batch, batch->indices[i * corners + k], NULL);
        }
    }
    return RST_OK;
}

static void destroy(void *user)
{
    recorder *self = user;
    rst_buffer_free(self->ctx, &self->primitives);
    rst_buffer_free(self->ctx, &self->states);
    rst_free(self->ctx, self);
}

rst_result rst_recorder_create(rst_context *ctx, int32_t width, int32_t height, rst_device **out)
{
    RST_REQUIRE(ctx, out, "rst_recorder_create needs a place for the device");
    *out = NULL;
    RST_REQUIRE(ctx, ctx, "a device needs a context");
    recorder *self = rst_alloc(ctx, 1, sizeof *self);
    if (!self) {
        return rst_out_of_memory(ctx);
    }
    *self = (recorder){.ctx = ctx};
    rst_device_desc desc = {.width = width,
                            .height = height,
                            .user = self,
                            .begin = begin,
                            .draw = draw,
                            .destroy = destroy};
    rst_result result = rst_device_create(ctx, &desc, out);
    if (result != RST_OK) {
        destroy(self);
    }
    return result;
}

rst_result rst_recorder_read(const rst_device *device, rst_recording *out)
{
    if (!device) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(device->ctx, device->desc.draw == draw && out,
                "rst_recorder_read needs a recorder and a place for the recording");
    const recorder *self = device->desc.user;
    *out = (rst_recording){.pass = self->pass,
                           .primitives = self->primitives.data,
                           .primitive_count = self->primitives.size / sizeof(rst_recorded),
                           .states = self->states.data,
                           .state_count = self->states.size / sizeof(rst_state)};
    return RST_OK;
}
