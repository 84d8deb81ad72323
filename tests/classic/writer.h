/* Makes RuneScape model files for tests. It shares no code or table with the reader. */
#ifndef TEST_CLASSIC_WRITER_H
#define TEST_CLASSIC_WRITER_H

#include "support/support.h"

#include <rastrum/classic_model.h>

enum {
    TEST_VERTICES = 90,
    TEST_FACES = 60,
    TEST_TEXTURES = 3,
};

typedef struct test_model {
    rst_classic_model model;
    rst_palette_point vertices[TEST_VERTICES];
    rst_classic_face faces[TEST_FACES];
} test_model;

typedef struct test_file {
    uint8_t data[8192];
    size_t size;
} test_file;

extern const rst_classic_layout test_layouts[4];

/* A model that the layout can hold. The seed decides which optional sections it needs. */
void make_random_model(uint64_t seed, rst_classic_layout layout, test_model *out);

/* In the model's layout. `groups` adds the animation data, which readers must skip. */
test_file write_model(const rst_classic_model *model, bool groups);

#endif
