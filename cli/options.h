/* The command line's options. The options of a picture are rows of the library's table; those of
 * files, limits and threads are rows of the same kind, here or beside their command. Parsing, help,
 * the man page and the completions all come from those rows. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <rastrum/formats.h>
#include <rastrum/options.h>

enum {
    MAX_OPTIONS = 160, /* of one command */
};

/* The outputs beside colour: kind, option, the library's name, and what it holds. */
/* clang-format off */
#define DATA_OUTPUTS(X) \
    X(DEPTH, "depth", "depth", "depth in the model's units") \
    X(NORMALS, "normals", "normals", "unit normals") \
    X(IDS, "ids", "ids", "each pixel's object") \
    X(POSITIONS, "positions", "positions", "each pixel's point") \
    X(SHADING_NORMALS, "shading-normals", "shading_normals", "normals with normal maps") \
    X(ALBEDO, "albedo", "albedo", "the base colour, unlit") \
    X(ROUGHNESS_METALLIC, "roughness-metallic", "roughness_metallic", "roughness and metalness") \
    X(FLOW, "flow", "flow", "pixels moved since the last view") \
    X(LINEAR, "linear", "linear", "HDR colour before the tone map")
/* clang-format on */

#define OUTPUT_KIND(kind, option, name, help) OUTPUT_##kind,

typedef enum output_kind {
    OUTPUT_COLOR,
    DATA_OUTPUTS(OUTPUT_KIND)
    /* The rest are JSON. */
    OUTPUT_CAMERA,
    OUTPUT_TRANSFORMS,
    OUTPUT_BOXES,
    OUTPUT_COUNT,
} output_kind;

typedef struct given_option {
    const rst_option *option;
    const char *text; /* its last value; "" for a flag, NULL if it is absent */
} given_option;

/* What the command line said. */
typedef struct settings {
    rst_options options;

    const char *outputs[OUTPUT_COUNT]; /* files; in a batch, formats */
    const char *format;
    int quality;
    double depth_scale;

    const char *light;        /* the last of them; all are in `options` */
    uint64_t lights_hash;     /* of their texts */
    const char *environments; /* a folder */
    char **panoramas;         /* the paths of the pictures in it */
    size_t panorama_count;

    const char *folder, *list, *shard_text;
    int shard, shards, jobs;
    double timeout;
    bool join, force;

    rst_load_limits limits;
    uint64_t output_pixels;
    const char *root, *textures;
    int threads;
    bool json, help;
    char **arguments; /* as run_command got them, options first */
    char **operands;
    int operand_count;
    given_option given[MAX_OPTIONS + 1]; /* all of the command's, in the order of its help */
} settings;

/* The groups of options, beside the library's RST_OPTIONS_. */
enum {
    OPTIONS_OUTPUT = 1 << 16,
    OPTIONS_JSON = 1 << 17,
    OPTIONS_GENERAL = 1 << 18,
    OPTIONS_ENCODING = 1 << 19,
    OPTIONS_LIMITS = 1 << 20,
    OPTIONS_BATCH = 1 << 21,
    OPTIONS_COMPARE = 1 << 22,
    OPTIONS_OUTPUT_LIMIT = 1 << 23,
    OPTIONS_HELP = 1 << 24, /* every command has it */
    OPTIONS_ITEM = 1 << 25,

    /* What render and batch share. */
    OPTIONS_PICTURES = OPTIONS_ENCODING | RST_OPTIONS_DATA | RST_OPTIONS_SIZE | RST_OPTIONS_LOOK |
                       RST_OPTIONS_LIGHT | RST_OPTIONS_CAMERA | RST_OPTIONS_VIEWS |
                       RST_OPTIONS_POSE,
};

/* The type and field of a row. */
#define FIELD_OF(fields, kind, member) \
    RST_OPTION_##kind, offsetof(fields, member), sizeof(((fields *)0)->member)
#define SETTING(kind, member) FIELD_OF(settings, kind, member)

/* Fills and returns `list`: the options that commands share, in the order of help, and NULL. */
const rst_option *const *list_shared_options(const rst_option *list[MAX_OPTIONS + 1]);

const char *group_heading(unsigned group);

#endif
