#include "pipeline/fixture.h"

static fixture add_view(render_target c, const rst_view_desc *view)
{
    fixture s = {c.ctx, c};
    CHECK_OK(s.ctx, rst_view_create(c.device, view, &s.view));
    return s;
}

fixture fixture_open(test_path path, rst_raster_desc target, const rst_view_desc *view)
{
    return add_view(target_open(path, target), view);
}

fixture fixture_open_recorder(test_path path, int width, int height, const rst_view_desc *view)
{
    render_target c = {test_context(path), NULL, width, height};
    CHECK_OK(c.ctx, rst_recorder_create(c.ctx, width, height, &c.device));
    return add_view(c, view);
}

fixture fixture_open_device(test_path path, rst_device_desc device, const rst_view_desc *view)
{
    render_target c = {test_context(path), NULL, device.width, device.height};
    CHECK_OK(c.ctx, rst_device_create(c.ctx, &device, &c.device));
    return add_view(c, view);
}

void fixture_close(fixture *s)
{
    rst_view_destroy(s->view);
    while (s->material_count) {
        rst_material_destroy(s->materials[--s->material_count]);
    }
    target_close(&s->target);
}

const rst_material *fixture_material(fixture *s, const rst_material_desc *desc)
{
    CHECK(s->material_count < COUNT(s->materials), "too many materials");
    CHECK_OK(s->ctx, rst_material_create(s->ctx, desc, &s->materials[s->material_count]));
    return s->materials[s->material_count++];
}

void fixture_begin(const fixture *s)
{
    CHECK_OK(s->ctx, rst_view_begin(s->view));
}

void fixture_draw(const fixture *s, const rst_material *material, const rst_draw *draw)
{
    CHECK_OK(s->ctx, rst_view_draw(s->view, material, draw));
}

void fixture_draw_arrays(const fixture *s, const rst_array_draw *draw)
{
    CHECK_OK(s->ctx, rst_view_draw_arrays(s->view, draw));
}

void fixture_end(const fixture *s)
{
    CHECK_OK(s->ctx, rst_view_end(s->view));
}

void fixture_pass(const fixture *s, const rst_material *material, const rst_draw *draw)
{
    fixture_begin(s);
    fixture_draw(s, material, draw);
    fixture_end(s);
}

rst_recording fixture_recording(const fixture *s, size_t primitives)
{
    rst_recording recording;
    CHECK_OK(s->ctx, rst_recorder_read(s->target.device, &recording));
    CHECK(recording.primitive_count == primitives, "%zu primitives, not %zu",
          recording.primitive_count, primitives);
    return recording;
}
