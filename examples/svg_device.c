/* A device of your own: it writes triangles as SVG polygons. SVG has no depth buffer, so the
 * material sorts them from far to near. */
#include "example.h"

typedef struct svg {
    rst_context *ctx;
    FILE *file;
} svg;

static rst_result begin_svg(void *user, const rst_pass *pass)
{
    svg *out = user;
    out->file = fopen("svg_device.svg", "w");
    if (!out->file) {
        return rst_fail(out->ctx, RST_ERR_IO, "cannot create svg_device.svg");
    }
    /* Pixel centres lie on whole numbers, so the picture starts half a pixel earlier. */
    fprintf(out->file, "<svg xmlns='http://www.w3.org/2000/svg' viewBox='-0.5 -0.5 %d %d'>\n",
            pass->area.right, pass->area.bottom);
    return RST_OK;
}

/* Batches arrive clipped and projected. Culling is the device's job. */
static rst_result draw_svg(void *user, const rst_batch *batch)
{
    svg *out = user;
    if (batch->primitive != RST_TRIANGLES) {
        return rst_fail(out->ctx, RST_ERR_UNSUPPORTED, "this device draws only triangles");
    }
    for (size_t i = 0; i < batch->primitive_count; i++) {
        rst_vertex a = rst_batch_vertex(batch, batch->indices[3 * i], NULL);
        rst_vertex b = rst_batch_vertex(batch, batch->indices[3 * i + 1], NULL);
        rst_vertex c = rst_batch_vertex(batch, batch->indices[3 * i + 2], NULL);
        bool clockwise = (b.x - a.x) * (c.y - a.y) > (c.x - a.x) * (b.y - a.y);
        if (batch->state->cull != (clockwise ? RST_CULL_CLOCKWISE : RST_CULL_COUNTERCLOCKWISE)) {
            fprintf(out->file, "<polygon points='%.2f,%.2f %.2f,%.2f %.2f,%.2f' fill='#%06x'/>\n",
                    a.x, a.y, b.x, b.y, c.x, c.y, a.diffuse & 0xffffff);
        }
    }
    return RST_OK;
}

static rst_result end_svg(void *user)
{
    svg *out = user;
    bool written = fputs("</svg>\n", out->file) >= 0 && !ferror(out->file);
    if (fclose(out->file) != 0 || !written) {
        return rst_fail(out->ctx, RST_ERR_IO, "cannot write svg_device.svg");
    }
    return RST_OK;
}

int main(void)
{
    static const rst_material_desc chain = {
        {{RST_LAYER_COORDS}, {RST_LAYER_ENVIRONMENT}, {RST_LAYER_SORT}, {RST_LAYER_DRAW}}};
    static const rst_environment_light light = {
        {-5, 5, 5}, RST_ENVIRONMENT_AMBIENT, {1, 0.6f, 0.2f}};
    static const rst_surface matte = {{0.8f, 0.8f, 0.8f}, .ambient = 0.2f};
    static sphere ball;
    svg out = {0};
    rst_device *device = NULL;
    rst_view *view = NULL;
    rst_material *material = NULL;
    check(NULL, rst_context_create(NULL, &out.ctx));
    rst_device_desc desc = {.width = 256,
                            .height = 256,
                            .user = &out,
                            .begin = begin_svg,
                            .draw = draw_svg,
                            .end = end_svg};
    check(out.ctx, rst_device_create(out.ctx, &desc, &device));
    check(out.ctx, rst_view_create(device, NULL, &view));
    check(out.ctx, rst_material_create(out.ctx, &chain, &material));

    rst_draw draw = sphere_build(&ball);
    draw.streams[1] = (rst_stream){ball.points, SPHERE_VERTICES};
    draw.streams[2] = (rst_stream){&light, 1};
    draw.streams[3] = (rst_stream){&matte, .stride = RST_CONSTANT};
    rst_stack_translate(rst_view_camera(view), 0, 0, -3);
    check(out.ctx, rst_view_begin(view));
    check(out.ctx, rst_view_draw(view, material, &draw));
    check(out.ctx, rst_view_end(view));

    rst_material_destroy(material);
    rst_view_destroy(view);
    rst_device_destroy(device);
    rst_context_destroy(out.ctx);
    return 0;
}
