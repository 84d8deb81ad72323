/* A raster device, a recorder or a test's own device, with a view on it. Any failure fails the
 * test. */
#ifndef TEST_PIPELINE_FIXTURE_H
#define TEST_PIPELINE_FIXTURE_H

#include "raster/render_target.h"

typedef struct fixture {
    rst_context *ctx;
    render_target target; /* only a raster device has pixels */
    rst_view *view;
    rst_material *materials[16];
    size_t material_count;
} fixture;

/* `view` may be NULL. */
fixture fixture_open(test_path path, rst_raster_desc target, const rst_view_desc *view);
fixture fixture_open_recorder(test_path path, int width, int height, const rst_view_desc *view);
fixture fixture_open_device(test_path path, rst_device_desc device, const rst_view_desc *view);
void fixture_close(fixture *s);

/* The fixture owns the material. */
const rst_material *fixture_material(fixture *s, const rst_material_desc *desc);
#define MATERIAL(s, ...) fixture_material(s, &(rst_material_desc){.layers = {__VA_ARGS__}})

void fixture_begin(const fixture *s);
void fixture_draw(const fixture *s, const rst_material *material, const rst_draw *draw);
void fixture_draw_arrays(const fixture *s, const rst_array_draw *draw);
void fixture_end(const fixture *s);

/* A pass of one draw. */
void fixture_pass(const fixture *s, const rst_material *material, const rst_draw *draw);

/* The recorder's latest pass, which must hold that many primitives. */
rst_recording fixture_recording(const fixture *s, size_t primitives);

static inline rst_stream constant_stream(const void *value)
{
    return (rst_stream){value, .stride = RST_CONSTANT};
}

#endif
