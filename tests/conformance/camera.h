/* One line of the camera vectors, as the calls that it names see it. */
#ifndef CONFORMANCE_CAMERA_H
#define CONFORMANCE_CAMERA_H

#include <rastrum/rastrum.h>

enum {
    CAMERA_MAX_WORDS = 4096,
    CAMERA_UNWRITTEN = 0xa5, /* the byte that outputs start as */
};

typedef struct camera_case {
    rst_context *ctx;
    uint32_t inputs[CAMERA_MAX_WORDS];
    size_t input_count, inputs_taken, output_count;
    const char *fault; /* set when the case fails whatever its outputs */
    /* All that the library may write to. A refused call must leave it alone. */
    struct camera_outputs {
        uint32_t words[CAMERA_MAX_WORDS];
        rst_classic_hit hit;
        bool flag;
    } * out;
} camera_case;

/* Takes its inputs, calls the library, and gives its outputs. */
typedef rst_result camera_call(camera_case *c);

/* NULL for an unknown name. */
camera_call *camera_call_named(const char *name);

#endif
