/* What the library and a converter program say to each other, over a socket that is the program's
 * standard input. The program is run as
 *
 *     rastrum-convert-NAME VERSION FORMAT MEMORY_BYTES
 *
 * It opens no file itself. It asks for each one, so the library's folder rule and limits hold, and
 * a model may lie in memory or in an archive. Textures stay references in the GLB. */
#ifndef RST_FORMATS_CONVERT_PROTOCOL_H
#define RST_FORMATS_CONVERT_PROTOCOL_H

#include <stdint.h>

#define RST_CONVERT_VERSION "1"

typedef enum rst_message_kind {
    /* From the program. It ends after any of the last three. */
    RST_MESSAGE_OPEN,        /* a reference, or nothing for the model itself */
    RST_MESSAGE_WARNING,     /* text */
    RST_MESSAGE_CONVENTIONS, /* rst_conventions */
    RST_MESSAGE_GLB,         /* in the file's own coordinates and units */
    RST_MESSAGE_FAILURE,     /* text */
    RST_MESSAGE_OUT_OF_MEMORY,
    /* The answers to RST_MESSAGE_OPEN. */
    RST_MESSAGE_FILE,
    RST_MESSAGE_NO_FILE,
} rst_message_kind;

/* `size` bytes follow it. */
typedef struct rst_message {
    uint64_t kind, size;
} rst_message;

enum {
    RST_MAX_MESSAGE_TEXT = 1024,
    RST_EXIT_OTHER_VERSION = 3,
};

typedef struct rst_conventions {
    double meters_per_unit; /* 0 if the file does not say */
    uint64_t z_up;
} rst_conventions;

#endif
