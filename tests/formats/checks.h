/* Checks of a loaded model's bounds, colours and names. */
#ifndef TEST_FORMATS_CHECKS_H
#define TEST_FORMATS_CHECKS_H

#include "formats/models.h"

#define SAMPLES TEST_DATA "/converter/"

static inline void expect_box(shape s, const double box[6], double tolerance)
{
    for (int k = 0; k < 3; k++) {
        CHECK(fabs(s.low[k] - box[k]) <= tolerance && fabs(s.high[k] - box[3 + k]) <= tolerance,
              "axis %d runs from %g to %g, not from %g to %g", k, s.low[k], s.high[k], box[k],
              box[3 + k]);
    }
}

#define EXPECT_BOX(model, ...) expect_box(shape_of(model, NULL), (double[]){__VA_ARGS__}, 1e-4)

static inline void expect_rgba(rst_vec4 got, double r, double g, double b, double a)
{
    CHECK(fabs(got.x - r) + fabs(got.y - g) + fabs(got.z - b) + fabs(got.w - a) < 2e-3,
          "the colour is %g %g %g %g", got.x, got.y, got.z, got.w);
}

#define LINEAR_HALF 0.21404 /* sRGB 0.5 */

static inline bool has_node(const rst_model *model, const char *name)
{
    for (size_t i = 0; i < model->node_count; i++) {
        if (strcmp(model->nodes[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static inline void copy_sample(const char *from, const char *to)
{
    const rst_bytes file = read_file(from);
    write_file(to, file.data, file.size);
}

#endif
