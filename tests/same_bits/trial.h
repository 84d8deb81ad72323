/* One run of one case, in one of the ways that must all give the same hash. */
#ifndef TEST_SAME_BITS_TRIAL_H
#define TEST_SAME_BITS_TRIAL_H

#include "support/support.h"

typedef struct trial {
    test_path path;
    int float_mode;           /* the host's; 0 is the default */
    const char *picture_path; /* optional */
    uint64_t hash;
} trial;

/* How many modes this CPU has to try, and their names. */
int float_mode_count(void);
const char *float_mode_name(int mode);

/* Cases make their input in the default mode, and call the library between these two. Leaving
 * checks that the library has put the mode back. */
void trial_enter(const trial *t);
void trial_leave(const trial *t);

void trial_add_bytes(trial *t, const void *data, size_t size);

/* CPUs differ in the sign and payload of the NaNs they make, so all NaNs count as one. */
void trial_add_floats(trial *t, const void *floats, size_t count);
void trial_add_doubles(trial *t, const double *values, size_t count);

/* Four bytes a pixel: RST_FORMAT_RGBA8 or RST_FORMAT_BGRA8. */
void trial_add_picture(trial *t, int width, int height, rst_format format, const void *pixels);

/* The kinds of case. Each seed gives another. */
void run_jumble(trial *t, uint32_t seed);
void run_awkward_jumble(trial *t, uint32_t seed);
void run_palette_batch(trial *t, uint32_t seed);
void run_frame(trial *t, uint32_t seed);
void run_picks(trial *t, uint32_t seed);
void run_math(trial *t, uint32_t seed);

#endif
