/* Fuzz targets: functions that take any bytes, and abort if the library breaks a promise. */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include "support/support.h"

#include <stdio.h>
#include <string.h>

#define REQUIRE(condition, ...)                                                 \
    do {                                                                        \
        if (!(condition)) {                                                     \
            fprintf(stderr, "%s:%d: not %s: ", __FILE__, __LINE__, #condition); \
            fprintf(stderr, __VA_ARGS__);                                       \
            fputc('\n', stderr);                                                \
            abort();                                                            \
        }                                                                       \
    } while (0)

/* Past its end, an input reads as zeros. */
typedef struct fuzz_input {
    const uint8_t *data;
    size_t size;
} fuzz_input;

/* Returns a hash of the pixels or other outcome, and 0 if the input was refused. */
typedef uint64_t fuzz_fn(rst_context *ctx, fuzz_input in);
fuzz_fn fuzz_gltf, fuzz_obj, fuzz_model, fuzz_3mf, fuzz_zip, fuzz_gzip, fuzz_image, fuzz_radiance,
    fuzz_cameras, fuzz_views, fuzz_screen, fuzz_palette, fuzz_classic;

typedef struct fuzz_target {
    const char *name;
    fuzz_fn *run;
} fuzz_target;

extern const fuzz_target fuzz_targets[];
extern const size_t fuzz_target_count;

/* Between these, the working directory is a temporary one that holds the image t.png. */
void fuzz_start(void);
void fuzz_stop(void);

/* Runs the target with the fastest instruction set and the portable one, which must agree. */
uint64_t fuzz_run(const fuzz_target *target, fuzz_input in);

uint8_t take_byte(fuzz_input *in);
uint32_t take_word(fuzz_input *in);
bool take_flag(fuzz_input *in);

/* Below `count`, but for one time in 256. */
uint32_t take_choice(fuzz_input *in, uint32_t count);

/* Mostly within `range` of 0; else huge, tiny, infinite, NaN or any bits. */
float take_float(fuzz_input *in, float range);
int32_t take_integer(fuzz_input *in, int32_t range);

/* Arrays of those, in memory from fuzz_alloc. */
float *take_floats(fuzz_input *in, size_t count, float range);
uint32_t *take_indices(fuzz_input *in, size_t count, uint32_t below);

/* Memory of the exact size, which lasts until the target returns, filled with seeded noise. */
void *take_noise(fuzz_input *in, size_t bytes);
void *fuzz_alloc(size_t count, size_t size);

/* Folds bytes, or a result, into a hash. */
void mix(uint64_t *hash, const void *data, size_t size);
bool mix_result(uint64_t *hash, rst_result result);

#endif
