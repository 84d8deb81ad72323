/* One run of one case, in one of the ways that must all give the same hash. */
#ifndef TEST_SAME_BITS_CASE_RUN_H
#define TEST_SAME_BITS_CASE_RUN_H

#include "support/support.h"

typedef struct case_run {
    test_path path;
    int float_mode;           /* the host's; 0 is the default */
    const char *picture_path; /* optional */
    uint64_t hash;
} case_run;

/* How many modes this CPU has to try, and their names. */
int float_mode_count(void);
const char *float_mode_name(int mode);

/* Cases make their input in the default float mode, and call the library between these two, in the
 * run's mode. Leaving checks that the library has put that mode back. */
void case_run_enter(const case_run *t);
void case_run_leave(const case_run *t);

void case_run_add_bytes(case_run *t, const void *data, size_t size);

/* CPUs differ in the sign and payload of the NaNs they make, so all NaNs count as one. */
void case_run_add_floats(case_run *t, const void *floats, size_t count);
void case_run_add_doubles(case_run *t, const double *values, size_t count);

/* Four bytes a pixel: RST_FORMAT_RGBA8 or RST_FORMAT_BGRA8. */
void case_run_add_picture(case_run *t, int width, int height, rst_format format,
                          const void *pixels);

/* The kinds of case. Each seed gives another. */
void run_random_draws(case_run *t, uint32_t seed);
void run_awkward_random_draws(case_run *t, uint32_t seed);
void run_random_arrays(case_run *t, uint32_t seed);
void run_palette_batch(case_run *t, uint32_t seed);
void run_frame(case_run *t, uint32_t seed);
void run_splats(case_run *t, uint32_t seed);
void run_picks(case_run *t, uint32_t seed);
void run_math(case_run *t, uint32_t seed);
void run_random_clears(case_run *t, uint32_t seed);
void run_shadow_maps(case_run *t, uint32_t seed);

#endif
