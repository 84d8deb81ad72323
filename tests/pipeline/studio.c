#include "pipeline/studio.h"

static studio add_view(canvas c, const rst_view_desc *view)
{
    studio s = {c.ctx, c};
    CHECK_OK(s.ctx, rst_view_create(c.device, view, &s.view));
    return s;
}

studio studio_open(test_path path, rst_raster_desc target, const rst_view_desc *view)
{
    return add_view(canvas_open(path, target), view);
}

studio studio_open_recorder(test_path path, int width, int height, const rst_view_desc *view)
{
    canvas c = {test_context(path), NULL, width, height};
    CHECK_OK(c.ctx, rst_recorder_create(c.ctx, width, height, &c.device));
    return add_view(c, view);
}

void studio_close(studio *s)
{
    rst_view_destroy(s->view);
    while (s->material_count) {
        rst_material_destroy(s->materials[--s->material_count]);
    }
    canvas_close(&s->canvas);
}

const rst_material *studio_material(studio *s, const rst_material_desc *desc)
{
    CHECK(s->material_count < COUNT(s->materials), "too many materials");
    CHECK_OK(s->ctx, rst_material_create(s->ctx, desc, &s->materials[s->material_count]));
    return s->materials[s->material_count++];
}

void studio_begin(const studio *s)
{
    CHECK_OK(s->ctx, rst_view_begin(s->view));
}

void studio_draw(const studio *s, const rst_material *material, const rst_draw *draw)
{
    CHECK_OK(s->ctx, rst_view_draw(s->view, material, draw));
}

void studio_end(const studio *s)
{
    CHECK_OK(s->ctx, rst_view_end(s->view));
}

void studio_pass(const studio *s, const rst_material *material, const rst_draw *draw)
{
    studio_begin(s);
    studio_draw(s, material, draw);
    studio_end(s);
}

rst_recording studio_recording(const studio *s, size_t primitives)
{
    rst_recording recording;
    CHECK_OK(s->ctx, rst_recorder_read(s->canvas.device, &recording));
    CHECK(recording.primitive_count == primitives, "%zu primitives, not %zu",
          recording.primitive_count, primitives);
    return recording;
}
