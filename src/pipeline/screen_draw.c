/* Array draws in screen space, in any pass: rst_device_draw, and the rectangle of a clear. */
#include "base/float_mode.h"
#include "pipeline/record.h"

#include <rastrum/raster.h>

#include <math.h>

static rst_result check_indices(rst_context *ctx, const rst_array_draw *draw)
{
    for (size_t i = 0; draw->indices && i < draw->index_count; i++) {
        uint32_t index = read_index(draw->indices, draw->index_size, i);
        RST_REQUIRE(ctx, index < draw->vertex_count,
                    "indices[%zu] is %u, but the draw has %zu vertices", i, index,
                    draw->vertex_count);
    }
    return RST_OK;
}

static rst_result record(rst_device *device, const rst_state *state, const rst_screen_draw *draw,
                         bool copy)
{
    static const rst_vertex none;
    const rst_vertex *v = draw->vertices ? draw->vertices : &none;
    const rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 4, &v->x, sizeof *v, .copy = copy},
        {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &v->diffuse, sizeof *v, .copy = copy},
        {RST_ATTRIBUTE_SPECULAR, RST_ARGB, 4, &v->specular, sizeof *v, .copy = copy},
        {RST_ATTRIBUTE_UV0, RST_FLOAT, 2, &v->u, sizeof *v, .copy = copy},
        {RST_ATTRIBUTE_UV1, RST_FLOAT, 2, &v->u2, sizeof *v, .copy = copy},
        {RST_ATTRIBUTE_VARYINGS0, RST_FLOAT, draw->varying_count, draw->varyings, .copy = copy},
    };
    const rst_array_draw converted = {
        .primitive = draw->primitive,
        .vertex_count = draw->vertex_count,
        .arrays = arrays,
        .array_count = RST_COUNT(arrays) - (draw->varying_count == 0),
        .indices = draw->indices16 ? (const void *)draw->indices16 : draw->indices,
        .index_size = draw->indices16 ? 2 : 4,
        .index_count = draw->index_count,
        .copy_indices = copy,
        .id = draw->id,
    };
    RST_TRY(check_indices(device->ctx, &converted));
    geometry_setup *setup = queue_alloc(device, sizeof *setup);
    if (!setup) {
        return rst_out_of_memory(device->ctx);
    }
    *setup = rst_screen_setup(device);
    draw_context context = {state, .setup = setup};
    RST_TRY(rst_device_number_state(device, state, &context.state_number));
    return rst_record_arrays(device, &context, &converted);
}

rst_result rst_device_draw(rst_device *device, const rst_state *state, const rst_screen_draw *draw)
{
    RST_FLOAT_SCOPE;
    static const rst_state default_state;
    if (!device) {
        return RST_ERR_ARGUMENT;
    }
    rst_context *ctx = device->ctx;
    RST_REQUIRE(ctx, device->owner, "rst_device_draw needs rst_device_begin or rst_view_begin");
    RST_REQUIRE(ctx, draw && (draw->vertices || !draw->vertex_count), "the draw has no vertices");
    RST_REQUIRE(ctx, !draw->indices || !draw->indices16,
                "the draw has both 16-bit and 32-bit indices");
    RST_REQUIRE(ctx,
                (unsigned)draw->varying_count <= RST_MAX_VARYINGS &&
                    (draw->varyings || !draw->varying_count),
                "a draw takes an array of 0 to %d varyings for each vertex", RST_MAX_VARYINGS);

    /* In a view's pass the draw waits behind the view's, so it needs copies. */
    const bool waits = device->owner != device;
    RST_TRY(record(device, state ? state : &default_state, draw, waits));
    return waits ? RST_OK : rst_queue_run(device);
}

static uint32_t to_byte(float value)
{
    return (uint32_t)rintf(RST_CLAMP(value, 0, 1) * 255);
}

rst_result rst_raster_clear(rst_device *device, const rst_raster_clear_desc *clear)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(device ? device->ctx : NULL,
                device && device->waves && device->waves->clearing_state,
                "rst_raster_clear needs a raster device");
    RST_REQUIRE(device->ctx, clear, "rst_raster_clear needs a description");
    const float *rgba = clear->color;
    RST_REQUIRE(device->ctx,
                isfinite(clear->depth) && isfinite(rgba[0]) && isfinite(rgba[1]) &&
                    isfinite(rgba[2]) && isfinite(rgba[3]),
                "the depth and colour to clear to must be finite");
    const rst_rect whole = {0, 0, device->desc.width, device->desc.height};
    const rst_rect area =
        rst_rect_is_unset(clear->area) ? whole : rst_rect_intersect(clear->area, whole);
    rst_vertex corners[4];
    float colors[4][4];
    for (int i = 0; i < 4; i++) {
        corners[i] = (rst_vertex){(float)(i < 2 ? area.left : area.right) - 0.5f,
                                  (float)(i % 3 ? area.bottom : area.top) - 0.5f, clear->depth, 1,
                                  to_byte(rgba[3]) << 24 | to_byte(rgba[0]) << 16 |
                                      to_byte(rgba[1]) << 8 | to_byte(rgba[2])};
        memcpy(colors[i], rgba, sizeof colors[i]);
    }
    const rst_state state = device->waves->clearing_state(device->desc.user, clear, area);
    return rst_device_draw(device, &state,
                           &(rst_screen_draw){RST_QUADS, corners, rst_rect_is_empty(area) ? 0 : 4,
                                              .varyings = (const float *)colors,
                                              .varying_count = 4});
}
