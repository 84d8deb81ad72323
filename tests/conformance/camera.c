/* Reads the camera vectors: NAME INPUTS = OUTPUTS or "invalid", all in hexadecimal. */
#include "camera.h"
#include "conformance.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ANY_NAN 0x7fc00000u

/* Reads numbers until something else comes, and leaves `text` there. */
static size_t read_words(char **text, uint32_t words[CAMERA_MAX_WORDS])
{
    for (size_t count = 0;; count++) {
        *text += strspn(*text, " \t");
        size_t digits = strspn(*text, "0123456789abcdefABCDEF");
        if (digits == 0 || digits > 8 || isalpha((unsigned char)(*text)[digits]) ||
            count == CAMERA_MAX_WORDS) {
            return count;
        }
        words[count] = (uint32_t)strtoul(*text, text, 16);
    }
}

static bool untouched(const struct camera_outputs *out)
{
    const unsigned char *bytes = (const unsigned char *)out;
    return bytes[0] == CAMERA_UNWRITTEN && memcmp(bytes, bytes + 1, sizeof *out - 1) == 0;
}

static void compare_outputs(conformance_run *run, const char *name, const camera_case *c,
                            char *text)
{
    uint32_t want[CAMERA_MAX_WORDS];
    size_t count = read_words(&text, want);
    if (*text || count != c->output_count) {
        conformance_fail(run, "%s: gave %zu values, which the line does not have", name,
                         c->output_count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t got;
        memcpy(&got, &c->out->words[i], sizeof got);
        if (got != want[i] && !(want[i] == ANY_NAN && (got & INT32_MAX) > 0x7f800000)) {
            conformance_fail(run, "%s: value %zu is %08" PRIx32 ", not %08" PRIx32, name, i, got,
                             want[i]);
            return;
        }
    }
    conformance_pass(run);
}

static void run_line(conformance_run *run, camera_case *c, char *name)
{
    char *text = name + strcspn(name, " \t");
    if (*text) {
        *text++ = '\0';
    }
    camera_call *call = camera_call_named(name);
    c->input_count = read_words(&text, c->inputs);
    if (!call || *text != '=') {
        conformance_fail(run, "%s: %s", name, call ? "malformed line" : "unknown function");
        return;
    }
    text += 1 + strspn(text + 1, " \t");
    bool invalid = strcmp(text, "invalid") == 0;
    memset(c->out, CAMERA_UNWRITTEN, sizeof *c->out);
    rst_result result = call(c);
    if (c->fault || c->inputs_taken != c->input_count) {
        conformance_fail(run, "%s: %s", name, c->fault ? c->fault : "too many inputs");
    } else if (result != (invalid ? RST_ERR_ARGUMENT : RST_OK)) {
        conformance_fail(run, "%s: %s", name, result ? rst_error_message(c->ctx) : "not refused");
    } else if (!invalid) {
        compare_outputs(run, name, c, text);
    } else if (!untouched(c->out)) {
        conformance_fail(run, "%s: refused, but wrote a result", name);
    } else {
        conformance_pass(run);
    }
}

void conformance_camera(conformance_run *run, rst_context *ctx)
{
    struct camera_outputs *out = malloc(sizeof *out);
    for (char *line; (line = conformance_next_line(run));) {
        if (out) {
            run_line(run, &(camera_case){.ctx = ctx, .out = out}, line);
        } else {
            conformance_fail(run, "out of memory");
        }
    }
    free(out);
}
