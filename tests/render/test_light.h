/* Ways to light a test model, and to read a frame's linear colour. */
#ifndef TEST_RENDER_TEST_LIGHT_H
#define TEST_RENDER_TEST_LIGHT_H

#include "math/dvec3.h"
#include "render/test_models.h"

/* A front shot of the linear colour and the geometry, without the studio or ambient occlusion. */
rst_shot linear_shot(void);

/* From that direction. A white matt surface that faces it shows 1. */
rst_light distant_light(dvec3 to_light);

/* These start the model if it has no renderer. */
void set_lights(test_model *test, size_t count, const rst_light *lights);
void set_environment(test_model *test, double (*radiance)(dvec3 direction));

double uniform_radiance(dvec3 direction);

/* It reflects by Lambert's law alone. */
void make_matt(rst_model_material *material, float grey);

/* A matt square that faces +y. */
test_mesh add_floor(test_model *test, double y, float reach, float grey);

/* The number of the pixel on which a point lands, and the red of its linear colour. */
size_t index_at(const rst_frame *frame, double x, double y, double z);
double light_at(const rst_frame *frame, double x, double y, double z);

#endif
