/* A layer of your own: it colours each vertex by its height, from a table of bands. */
#include "example.h"

static const void *element(const rst_stream *stream, size_t index)
{
    return (const char *)stream->data + index * stream->stride;
}

/* Runs once for each draw, before any vertex. */
static rst_result check_bands(rst_context *ctx, const rst_layer_call *call, rst_state *state,
                              bool *stop)
{
    (void)state;
    (void)stop;
    return call->streams[0].count ? RST_OK : rst_fail(ctx, RST_ERR_ARGUMENT, "there are no bands");
}

static void color_by_height(const rst_layer_call *call)
{
    const rst_stream *bands = &call->streams[0];
    uint32_t *colors = call->output;
    for (size_t i = 0; i < call->count; i++) {
        const rst_vec3 *position = element(&call->dependencies[0], call->vertices[i]);
        float height = fminf(fmaxf((position->y + 1) / 2, 0), 0.999f);
        colors[i] = *(const uint32_t *)element(bands, (size_t)(height * (float)bands->count));
    }
}

static const rst_layer height_bands = {
    .name = "height bands",
    .provides = RST_ROLE_COLORS,
    .streams = {{"bands", sizeof(uint32_t), .table = true}},
    .dependencies = {{RST_ROLE_POSITIONS}},
    .prepare = check_bands,
    .run = color_by_height,
    .works_on_ranges = true, /* it has no side effects, so all threads may share the work */
};

int main(void)
{
    static const uint32_t bands[3] = {0xff2050c0, 0xff40a040, 0xffffffff};
    static sphere ball;
    example e = example_open(256, 256);
    rst_material *material = NULL;
    rst_material_desc chain = {{{RST_LAYER_COORDS}, {.custom = &height_bands}, {RST_LAYER_DRAW}}};
    check(e.ctx, rst_material_create(e.ctx, &chain, &material));

    rst_draw draw = sphere_build(&ball);
    draw.streams[rst_material_slot(material, 1)] = (rst_stream){bands, 3};
    check(e.ctx, rst_view_begin(e.view));
    check(e.ctx, rst_view_draw(e.view, material, &draw));
    check(e.ctx, rst_view_end(e.view));

    rst_material_destroy(material);
    return example_close(&e, "custom_layer.ppm");
}
