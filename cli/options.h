/* The one table of options. Parsing and help both come from it. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <rastrum/scene.h>

/* What the command line said. */
typedef struct settings {
    rst_shot shot; /* without the parts that depend on the model */
    const char *scene, *animation, *variant, *camera; /* names or numbers */
    bool has_time, has_angles, has_lens;
    const char *output;
    const char *root;
    int threads;
    bool json, help;
    char **operands;
    int operand_count;
} settings;

enum {
    OPTIONS_OUTPUT = 1 << 0,
    OPTIONS_JSON = 1 << 1,
    OPTIONS_SIZE = 1 << 2,
    OPTIONS_LOOK = 1 << 3,
    OPTIONS_CAMERA = 1 << 4,
    OPTIONS_POSE = 1 << 5,
    OPTIONS_GENERAL = 1 << 6,
};

typedef struct option_spec {
    const char *name;
    char letter;       /* optional */
    const char *value; /* what help calls it; NULL if it takes none */
    unsigned group;
    const char *help;
    /* Returns NULL, or what it expected instead of `text`. */
    const char *(*parse)(const char *text, settings *into);
} option_spec;

extern const option_spec options[];
extern const size_t option_count;

const char *group_heading(unsigned group);

/* The whole text must be one finite number, or one whole number in the range. */
bool parse_number(const char *text, double *out);
bool parse_integer(const char *text, long low, long high, long *out);

#endif
