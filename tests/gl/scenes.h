/* Frames in the styles of real programs, for the same-bits test and the benchmark. Their numbers
 * come from Rastrum's own portable functions. */
#ifndef TEST_GL_SCENES_H
#define TEST_GL_SCENES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct test_scene {
    const char *name;
    void (*prepare)(void); /* once, in a new context */
    void (*draw)(int frame);
    bool is_untimed; /* as llvmpipe leaves out some of its work */
} test_scene;

extern const test_scene test_scenes[];
extern const size_t test_scene_count;

#endif
