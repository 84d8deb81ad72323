/* Options by name. One table gives each its type, range, conflicts and help; the command, camera
 * files, the viewer and Python all use it, and so can a program of yours.
 *
 *     rst_options options = rst_options_default();
 *     rst_options_set(ctx, &options, "size", "640x480");
 *     rst_options_set(ctx, &options, "views", "8");
 *     rst_options_check(ctx, &options);
 *     for (size_t i = 0; i < rst_options_view_count(&options); i++) {
 *         rst_options_shot(ctx, &options, model, renderer, i, &shot);
 *         rst_renderer_draw(renderer, &shot, &frame);
 *     }
 *
 * Failures are RST_ERR_ARGUMENT, unless a call says otherwise, and leave the options as they were.
 * `ctx` only receives the message. Numbers are read with a decimal point in every locale. */
#ifndef RASTRUM_OPTIONS_H
#define RASTRUM_OPTIONS_H

#include <rastrum/scene.h>

RST_BEGIN_DECLS

#define RST_MAX_VIEWS 100000 /* of one series */

/* The table */

/* Each says how a value is written as text, and what its field is. */
typedef enum rst_option_type {
    RST_OPTION_FLAG,    /* no text, "true" or "false": bool */
    RST_OPTION_INTEGER, /* int or uint32_t; one of `words`, if there are any */
    RST_OPTION_DOUBLES, /* as many as fill the field, separated by commas */
    RST_OPTION_FLOATS,  /* likewise */
    RST_OPTION_SIZE,    /* 800x600, or one number for a square: two int32_t */
    RST_OPTION_WORD,    /* one of `words` in any letter case: an enum that counts from `low` */
    RST_OPTION_COLOR,   /* RRGGBB or RRGGBBAA, with or without a #: uint32_t, 0xAARRGGBB */
    RST_OPTION_AMOUNT,  /* a number, and K, M, G or T for powers of 1000: uint64_t */
    RST_OPTION_BYTES,   /* likewise, for powers of 1024 */
    RST_OPTION_TEXT,    /* not empty: const char *, which is borrowed */
    RST_OPTION_NAME,    /* of a part of the model, or its number: rst_name */
} rst_option_type;

/* What an option is about. Bits from 1 << 16 on are free for tables of your own. */
enum {
    RST_OPTIONS_SIZE = 1 << 0,
    RST_OPTIONS_LOOK = 1 << 1,
    RST_OPTIONS_LIGHT = 1 << 2,
    RST_OPTIONS_DATA = 1 << 3, /* the outputs other than colour */
    RST_OPTIONS_CAMERA = 1 << 4,
    RST_OPTIONS_VIEWS = 1 << 5,
    RST_OPTIONS_POSE = 1 << 6,
};

typedef struct rst_option {
    const char *name;  /* such as "fixed-lights"; "fixed_lights" finds it too */
    const char *value; /* what help calls the value; NULL for a flag */
    unsigned group;
    const char *help; /* one line, with the default in brackets */
    rst_option_type type;
    size_t offset, size;  /* of its field */
    double low, high;     /* the range of each number; both 0 for any that is finite */
    bool open;            /* the range leaves out its ends */
    const char *words;    /* optional: the values, separated by spaces */
    const char *expects;  /* optional: ends the message "..., but must be" */
    const char *excludes; /* optional: the options that may not be given too, separated by spaces */
    const char *because;  /* the reason for that, such as "sets the whole view" */
    char letter;          /* optional: its short form on a command line */
} rst_option;

/* The table's rows, in the order of help. NULL past the last, or for an unknown name. Static. */
RST_API const rst_option *rst_option_at(size_t index);
RST_API const rst_option *rst_option_find(const char *name);

/* How messages write an option's name. */
typedef enum rst_spelling {
    RST_SPELL_KEYWORD, /* fixed_lights */
    RST_SPELL_COMMAND, /* --fixed-lights */
    RST_SPELL_JSON,    /* "fixed_lights" */
} rst_spelling;

/* Reads the value of any row, also one of your own, into the struct that its offset refers to. */
RST_API rst_result rst_option_parse(rst_context *ctx, const rst_option *option,
                                    rst_spelling spelling, const char *text, void *fields);

/* A set of options */

/* Text is looked up among the names, and then as a number. Without text, `index` is used. */
typedef struct rst_name {
    const char *text;
    int64_t index;
} rst_name;

/* Start from rst_options_default, and change it through the calls below, which note what was
 * given. Only `spelling`, `shot.outputs` and the lights are set directly. It may be copied. */
typedef struct rst_options {
    rst_spelling spelling;
    uint64_t given[2]; /* a bit for each row of the table */
    rst_shot shot;     /* without what depends on the model or the view */
    rst_name scene, animation, variant, camera;
    const char *cameras; /* the path of a file for rst_cameras_decode */
    int views, frames, columns;
    double fps;

    int random_views, random_lights;
    uint32_t seed;
    double elevations[2];

    uint32_t color, emissive; /* 0xAARRGGBB, for the shot's material */
    bool normalize;
    const char *environment, *background_image; /* paths for rst_options_load_files */
    const rst_light *lights; /* borrowed; a direction of zeros is straight down */
    size_t light_count;
} rst_options;

RST_API rst_options rst_options_default(void);

/* Sets an option from text, which must outlast the options if it is a name or a path; or from the
 * numbers that the text would hold. A flag that is set to false counts as not given. */
RST_API rst_result rst_options_set(rst_context *ctx, rst_options *options, const char *name,
                                   const char *text);
RST_API rst_result rst_options_set_numbers(rst_context *ctx, rst_options *options, const char *name,
                                           size_t count, const double *numbers);

/* Sets the option "camera" to one of your own. The picture takes the camera's size, unless "size"
 * has been given: then the camera is resized. */
RST_API rst_result rst_options_set_camera(rst_context *ctx, rst_options *options,
                                          const rst_frame_camera *camera);

RST_API bool rst_options_given(const rst_options *options, const char *name);

/* Fails if two of the options that were given do not go together. */
RST_API rst_result rst_options_check(rst_context *ctx, const rst_options *options);

/* Reads a light: its kind, and then any of position, direction, intensity, color, range, inner,
 * outer and shadow, separated by spaces. For example "spot position=0,2,0 intensity=40 outer=30".
 * It starts out white, at the origin, with an intensity of pi and a direction of zeros, which
 * in the options stands for straight down. */
RST_API rst_result rst_light_parse(rst_context *ctx, const char *text, rst_light *light);

/* From options to shots */

/* Gives the renderer's scene the options' lights in place of its own, and with "normalize" scales
 * and moves the model's object. Call it once before a series; `model` is as for rst_options_shot.
 * It needs the renderer's context, and may fail with RST_ERR_MEMORY. */
RST_API rst_result rst_options_set_scene(rst_context *ctx, const rst_options *options,
                                         const rst_model *model, rst_renderer *renderer);

/* Looks up the scene, animation and variant. A time alone means the first animation. */
RST_API rst_result rst_options_pose(rst_context *ctx, const rst_options *options,
                                    const rst_model *model, rst_pose_desc *pose);

/* The unit vector of "up", or else of the model's own up axis. Without a model that is +y. */
RST_API void rst_options_up(const rst_options *options, const rst_model *model, double up[3]);

/* The series holds each of "views" or "random-views" in turn, at each of "frames". 1 without those
 * options. */
RST_API size_t rst_options_view_count(const rst_options *options);

/* The shot of one view of the series. `renderer` draws `model`, which is NULL for a scene of
 * several. It may also fail as rst_renderer_camera does. */
RST_API rst_result rst_options_shot(rst_context *ctx, const rst_options *options,
                                    const rst_model *model, rst_renderer *renderer, size_t view,
                                    rst_shot *shot);

/* Checks a series of `count` frames, of which `blank` showed nothing. RST_ERR_FORMAT if all were
 * blank although the camera was fitted to the model, without "hold": the model is then at fault.
 * Other blank frames deserve only a warning. */
RST_API rst_result rst_options_check_blank(rst_context *ctx, const rst_options *options,
                                           size_t blank, size_t count);

/* A static message if the options are valid, but unlikely to give what was meant; else NULL. */
RST_API const char *rst_options_warning(const rst_options *options, const rst_model *model);

/* Frames a second at which `count` views play, of which `shot` is one: "fps", or else real time for
 * an animation and three seconds for a turn, but at most 50. */
RST_API double rst_options_frame_rate(const rst_options *options, const rst_shot *shot,
                                      size_t count);

RST_END_DECLS

#endif
