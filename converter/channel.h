/* The converter programs. Each reads some formats with an outside library, and writes them as GLB
 * (glb.h). librastrum-formats runs them as children, so that it need not link those libraries, and
 * survives their crashes. This header is their end of src/formats/convert/protocol.h.
 *
 * A program converts one file and exits, so it frees little, and any failure ends it. */
#ifndef CONVERTER_CHANNEL_H
#define CONVERTER_CHANNEL_H

#include <rastrum/base.h>

RST_BEGIN_DECLS

typedef struct file_bytes {
    char *data; /* followed by a zero; NULL if there is no such file */
    size_t size;
} file_bytes;

/* Checks the arguments and limits the process. Returns the format's name. */
const char *channel_start(int argc, char **argv);

/* A file that the model refers to, or the model itself for "". */
file_bytes channel_open(const char *reference);

void channel_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
void channel_fail(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
void channel_out_of_memory(void) __attribute__((noreturn));

void channel_send_conventions(double meters_per_unit, bool z_up);

/* Sends the GLB, which is the pieces in order, and exits. */
void channel_finish(const file_bytes *pieces, size_t count) __attribute__((noreturn));

/* Zeroed memory; never NULL. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

RST_END_DECLS

#endif
