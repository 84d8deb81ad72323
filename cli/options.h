/* The one table of options. Parsing, help, the man page and the completions all come from it. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <rastrum/formats.h>
#include <rastrum/scene.h>

enum {
    MOST_OPTIONS = 96,
    MOST_VIEWS = 100000,
};

/* What the command line said. */
typedef struct settings {
    rst_shot shot; /* without the parts that depend on the model */
    const char *scene, *animation, *variant, *camera; /* names or numbers */
    bool has_size, has_time, has_angles, has_lens;

    const char *output, *depth, *normals, *ids, *camera_out;
    rst_encode_desc encoding;

    const char *cameras; /* a file */
    int views, frames, columns;
    double frames_per_second;

    const char *list;
    int shard, shards, jobs;
    double timeout;
    bool join, force;

    const char *difference;
    int tolerance;
    double allowed; /* pixels, or a percentage of them */
    bool allowed_is_percentage;

    rst_load_limits limits;
    uint64_t output_pixels;
    const char *root;
    int threads;
    bool json, help;
    char **arguments; /* as run_command got them, options first */
    char **operands;
    int operand_count;
    const char *texts[MOST_OPTIONS]; /* each option's last value; "" for a flag, NULL if absent */
} settings;

enum {
    OPTIONS_OUTPUT = 1 << 0,
    OPTIONS_JSON = 1 << 1,
    OPTIONS_SIZE = 1 << 2,
    OPTIONS_LOOK = 1 << 3,
    OPTIONS_CAMERA = 1 << 4,
    OPTIONS_POSE = 1 << 5,
    OPTIONS_GENERAL = 1 << 6,
    OPTIONS_ENCODING = 1 << 7,
    OPTIONS_VIEWS = 1 << 8,
    OPTIONS_LIMITS = 1 << 9,
    OPTIONS_BATCH = 1 << 10,
    OPTIONS_BATCH_OUTPUT = 1 << 11,
    OPTIONS_COMPARE = 1 << 12,
    OPTIONS_OUTPUT_LIMIT = 1 << 13,
    OPTIONS_HELP = 1 << 14, /* every command has it */

    /* What render and batch share. */
    OPTIONS_PICTURES = OPTIONS_ENCODING | OPTIONS_SIZE | OPTIONS_LOOK | OPTIONS_CAMERA |
                       OPTIONS_VIEWS | OPTIONS_POSE,
};

typedef struct option_spec {
    const char *name;
    char letter;       /* optional */
    const char *value; /* what help calls it; NULL if it takes none */
    unsigned group;
    const char *help;
    /* Returns NULL, or what it expected instead of `text`. */
    const char *(*parse)(const char *text, settings *into);
    const char *words; /* optional: the values that a shell offers, parted by spaces */
} option_spec;

extern const option_spec options[];
extern const size_t option_count;

const char *group_heading(unsigned group);

/* The whole text must be one finite number, or one whole number in the range. */
bool parse_number(const char *text, double *out);
bool parse_integer(const char *text, long low, long high, long *out);

#endif
