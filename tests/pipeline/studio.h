/* A canvas or a recorder with a view on it, for tests. Any failure fails the test. */
#ifndef TEST_PIPELINE_STUDIO_H
#define TEST_PIPELINE_STUDIO_H

#include "raster/canvas.h"

typedef struct studio {
    rst_context *ctx;
    canvas canvas; /* without pixels if the device is a recorder */
    rst_view *view;
    rst_material *materials[16];
    size_t material_count;
} studio;

/* `view` may be NULL. */
studio studio_open(test_path path, rst_raster_desc target, const rst_view_desc *view);
studio studio_open_recorder(test_path path, int width, int height, const rst_view_desc *view);
void studio_close(studio *s);

/* The studio owns the material. */
const rst_material *studio_material(studio *s, const rst_material_desc *desc);
#define MATERIAL(s, ...) studio_material(s, &(rst_material_desc){.layers = {__VA_ARGS__}})

void studio_begin(const studio *s);
void studio_draw(const studio *s, const rst_material *material, const rst_draw *draw);
void studio_end(const studio *s);

/* A pass of one draw. */
void studio_pass(const studio *s, const rst_material *material, const rst_draw *draw);

/* The recorder's latest pass, which must hold that many primitives. */
rst_recording studio_recording(const studio *s, size_t primitives);

static inline rst_stream constant_stream(const void *value)
{
    return (rst_stream){value, .stride = RST_CONSTANT};
}

static inline rst_vec3 random_point(test_random *random, rst_vec3 center, float reach)
{
    center.x += random_between(random, -reach, reach);
    center.y += random_between(random, -reach, reach);
    center.z += random_between(random, -reach, reach);
    return center;
}

#endif
