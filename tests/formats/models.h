/* What the tests of file formats share. Each test gets `ctx`, and runs in an empty folder. */
#ifndef TEST_FORMATS_MODELS_H
#define TEST_FORMATS_MODELS_H

#include "support/support.h"

#include <rastrum/formats.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

#define AWKWARD TEST_DATA "/awkward/"
#define FILES TEST_DATA "/files/"
#define FUZZ_CORPUS TEST_DATA "/../fuzz/corpus/"
#define FORMAT_TEST(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

extern rst_context *ctx;
int enter_folder(void **state);
int leave_folder(void **state);

void write_file(const char *path, const void *data, size_t size);
void write_text(const char *path, const char *text);

/* Writes pairs of names and texts, ended by NULL. The text "@name" stands for that file. */
void write_zip(const char *path, const char *const *entries);

/* Writes a PNG of one row. */
void write_pixels(const char *path, const uint8_t *rgba, int32_t count);

/* These last until the test ends. A model has been validated; a failure fails the test. */
rst_bytes read_file(const char *path);
const rst_model *load(const char *path, const rst_load_desc *desc);
const rst_model *load_bytes(const void *data, size_t size);
const rst_model *load_text(const char *text);
const uint8_t *decode(const rst_model_image *image);

/* The message must contain `words`. */
void expect_refusal(const char *path, const rst_load_desc *desc, rst_result result,
                    const char *words);
void expect_text_refusal(const char *text, rst_result result, const char *words);
void expect_warning(const rst_model *model, const char *words);

/* Measures of a pose's surface, in the file's coordinates. Apart from the count, they do not depend
 * on how it is split into triangles. */
typedef struct shape {
    size_t primitives;
    double area, volume, center[3], low[3], high[3];
} shape;

shape shape_of(const rst_model *model, const rst_pose_desc *desc);

/* The tolerance is relative. */
void expect_same_shape(shape a, shape b, double tolerance, const char *label);

/* The base colour at a point of a mesh, seen along Z: the product of its factor, its vertex colours
 * and the nearest texel. */
rst_vec3 color_at(const rst_model_mesh *mesh, float x, float y);

/* The colour must be within a level or two of 0xRRGGBB, which is sRGB. */
void expect_color(rst_vec3 color, uint32_t wanted, const char *label);

static inline const rst_model_part *first_part(const rst_model *model)
{
    return model->meshes[0].parts;
}

static inline bool near(double value, double wanted)
{
    return fabs(value - wanted) <= 1e-5 * fmax(1, fabs(wanted));
}

#endif
