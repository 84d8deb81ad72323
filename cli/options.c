#include "options.h"

#include "command.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool parse_number(const char *text, double *out)
{
    char *end;
    *out = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*out);
}

bool parse_integer(const char *text, long low, long high, long *out)
{
    char *end;
    *out = strtol(text, &end, 10);
    return end != text && *end == '\0' && *out >= low && *out <= high;
}

static int find_word(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            return (int)i;
        }
    }
    return -1;
}

static const char *parse_size(const char *text, settings *into)
{
    char *end;
    long width = strtol(text, &end, 10), height = width;
    bool valid = width >= 1 && width <= RST_MAX_SIZE &&
                 (*end == '\0' || (tolower((unsigned char)*end) == 'x' &&
                                   parse_integer(end + 1, 1, RST_MAX_SIZE, &height)));
    into->has_size = true;
    into->shot.width = (int32_t)width;
    into->shot.height = (int32_t)height;
    return valid ? NULL : "a size like 800x600, each side from 1 to 16384";
}

static const char *parse_icon(const char *text, settings *into)
{
    (void)text;
    into->shot.style = RST_STYLE_PALETTE;
    into->shot.icon = true;
    return NULL;
}

static const char *parse_style(const char *text, settings *into)
{
    static const char *const styles[] = {"pbr", "classic", "palette", "wire"};
    int found = find_word(text, styles, COUNT(styles));
    into->shot.style = (rst_style)found;
    return found >= 0 ? NULL : "pbr, classic, palette or wire";
}

static const char *parse_background(const char *text, settings *into)
{
    text += *text == '#';
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    uint32_t value = (uint32_t)strtoul(text, NULL, 16);
    into->shot.background = digits == 6 ? 0xff000000u | value : value << 24 | value >> 8;
    return (digits == 6 || digits == 8) && !text[digits] ? NULL
                                                         : "a colour like ffffff or 20304080";
}

static const char *parse_samples(const char *text, settings *into)
{
    long samples;
    bool valid = parse_integer(text, 1, 4, &samples) && (samples == 1 || samples == 4);
    into->shot.samples = (int)samples;
    return valid ? NULL : "1 or 4";
}

static const char *parse_up(const char *text, settings *into)
{
    static const char *const axes[] = {"x", "y", "z"};
    int found = find_word(text + (*text == '+' || *text == '-'), axes, COUNT(axes));
    into->shot.up = (rst_up)(RST_UP_PLUS_X + 2 * found + (*text == '-'));
    return found >= 0 ? NULL : "+X, -X, +Y, -Y, +Z or -Z";
}

static const char *parse_azimuth(const char *text, settings *into)
{
    into->has_angles = true;
    return parse_number(text, &into->shot.azimuth) ? NULL : "an angle in degrees";
}

static const char *parse_elevation(const char *text, settings *into)
{
    into->has_angles = true;
    bool valid = parse_number(text, &into->shot.elevation) && fabs(into->shot.elevation) <= 90;
    return valid ? NULL : "an angle from -90 to 90";
}

static const char *parse_fov(const char *text, settings *into)
{
    into->has_lens = true;
    bool valid = parse_number(text, &into->shot.fov) && into->shot.fov > 0 && into->shot.fov < 180;
    return valid ? NULL : "an angle between 0 and 180";
}

static const char *parse_ortho(const char *text, settings *into)
{
    (void)text;
    into->has_lens = into->shot.orthographic = true;
    return NULL;
}

static const char *parse_point(const char *text, double point[3])
{
    for (int k = 0; k < 3; k++) {
        char *end;
        point[k] = strtod(text, &end);
        if (end == text || !isfinite(point[k]) || *end != (k < 2 ? ',' : '\0')) {
            return "three numbers like 1,2.5,-3";
        }
        text = end + 1;
    }
    return NULL;
}

static const char *parse_eye(const char *text, settings *into)
{
    into->shot.aim = RST_AIM_LOOK;
    into->shot.has_eye = true;
    return parse_point(text, into->shot.eye);
}

static const char *parse_target(const char *text, settings *into)
{
    into->shot.aim = RST_AIM_LOOK;
    into->shot.has_target = true;
    return parse_point(text, into->shot.target);
}

static const char *parse_time(const char *text, settings *into)
{
    double seconds;
    bool valid = parse_number(text, &seconds) && fabs(seconds) <= FLT_MAX;
    into->shot.pose.time = valid ? (float)seconds : 0;
    into->has_time = true;
    return valid ? NULL : "a time in seconds";
}

static const char *parse_format(const char *text, settings *into)
{
    char name[16];
    snprintf(name, sizeof name, "a.%s", text + (*text == '.'));
    into->encoding.format = rst_image_format_of(name);
    return into->encoding.format ? NULL : "png, jpg or webp";
}

static const char *parse_normal_space(const char *text, settings *into)
{
    static const char *const spaces[] = {"world", "camera"};
    int found = find_word(text, spaces, COUNT(spaces));
    into->shot.camera_normals = found == 1;
    return found >= 0 ? NULL : "world or camera";
}

static const char *parse_fps(const char *text, settings *into)
{
    double *rate = &into->frames_per_second;
    bool valid = parse_number(text, rate) && *rate >= 0.01 && *rate <= 1000;
    return valid ? NULL : "a number from 0.01 to 1000";
}

static const char *parse_timeout(const char *text, settings *into)
{
    return parse_number(text, &into->timeout) && into->timeout > 0 ? NULL : "seconds, above 0";
}

/* N/N is 0/N, so that jobs may count from 0 or from 1. */
static const char *parse_shard(const char *text, settings *into)
{
    char *end;
    long shard = strtol(text, &end, 10), shards;
    if (end == text || *end != '/' || !parse_integer(end + 1, 1, 1000000, &shards) || shard < 0 ||
        shard > shards) {
        return "I/N, such as 3/8, with I from 0 to N";
    }
    into->shard = (int)(shard % shards);
    into->shards = (int)shards;
    return NULL;
}

static const char *parse_allow(const char *text, settings *into)
{
    char *end;
    into->allowed = strtod(text, &end);
    into->allowed_is_percentage = *end == '%';
    bool valid = end != text && !end[*end == '%'] && into->allowed >= 0 &&
                 (*end ? into->allowed <= 100 : into->allowed == floor(into->allowed));
    return valid ? NULL : "a number of pixels like 20, or a share like 0.1%";
}

/* K, M, G and T are powers of `thousand`. */
static const char *parse_amount(const char *text, double thousand, uint64_t *out)
{
    static const char *const suffixes[] = {"", "k", "m", "g", "t"};
    char *end;
    double amount = strtod(text, &end);
    int power = find_word(end, suffixes, COUNT(suffixes));
    for (int i = 0; i < power; i++) {
        amount *= thousand;
    }
    bool valid = power >= 0 && amount >= 1 && amount <= 1e18;
    *out = valid ? (uint64_t)amount : 0;
    return valid ? NULL : "an amount like 5000, 20M or 1.5G";
}

#define AMOUNT_PARSER(name, field, thousand)                  \
    static const char *name(const char *text, settings *into) \
    {                                                         \
        return parse_amount(text, thousand, &into->field);    \
    }

#define INTEGER_PARSER(name, field, low, high)                    \
    static const char *name(const char *text, settings *into)     \
    {                                                             \
        long value;                                               \
        bool valid = parse_integer(text, low, high, &value);      \
        into->field = (int)value;                                 \
        return valid ? NULL : "a number from " #low " to " #high; \
    }

#define TEXT_PARSER(name, field)                              \
    static const char *name(const char *text, settings *into) \
    {                                                         \
        into->field = text;                                   \
        return *text ? NULL : "a name";                       \
    }

#define FLAG_PARSER(name, field)                              \
    static const char *name(const char *text, settings *into) \
    {                                                         \
        (void)text;                                           \
        into->field = true;                                   \
        return NULL;                                          \
    }

TEXT_PARSER(parse_output, output)
TEXT_PARSER(parse_camera, camera)
TEXT_PARSER(parse_scene, scene)
TEXT_PARSER(parse_animation, animation)
TEXT_PARSER(parse_variant, variant)
TEXT_PARSER(parse_root, root)
FLAG_PARSER(parse_json, json)
FLAG_PARSER(parse_shadow, shot.shadow)
FLAG_PARSER(parse_fixed_lights, shot.fixed_lights)
FLAG_PARSER(parse_help, help)
TEXT_PARSER(parse_depth, depth)
TEXT_PARSER(parse_normals, normals)
TEXT_PARSER(parse_ids, ids)
TEXT_PARSER(parse_camera_out, camera_out)
TEXT_PARSER(parse_cameras, cameras)
TEXT_PARSER(parse_list, list)
TEXT_PARSER(parse_difference, difference)
FLAG_PARSER(parse_join, join)
FLAG_PARSER(parse_force, force)
INTEGER_PARSER(parse_threads, threads, 1, 256)
INTEGER_PARSER(parse_jobs, jobs, 1, 256)
INTEGER_PARSER(parse_quality, encoding.quality, 1, 100)
INTEGER_PARSER(parse_views, views, 1, 100000)
INTEGER_PARSER(parse_frames, frames, 1, 100000)
INTEGER_PARSER(parse_columns, columns, 1, 16384)
INTEGER_PARSER(parse_tolerance, tolerance, 0, 255)
INTEGER_PARSER(parse_node_depth, limits.node_depth, 1, 1000000000)
AMOUNT_PARSER(parse_file_bytes, limits.file_bytes, 1024)
AMOUNT_PARSER(parse_unpacked_bytes, limits.unpacked_bytes, 1024)
AMOUNT_PARSER(parse_triangles, limits.triangles, 1000)
AMOUNT_PARSER(parse_instances, limits.instances, 1000)
AMOUNT_PARSER(parse_texture_pixels, limits.texture_pixels, 1024)
AMOUNT_PARSER(parse_output_pixels, output_pixels, 1024)

/* clang-format off */
const option_spec options[] = {
    {"output", 'o', "FILE", OPTIONS_OUTPUT, "the picture: .png, .jpg or .webp; - is stdout", parse_output},
    {"depth", 0, "FILE", OPTIONS_OUTPUT, "depth in the model's units: .npy or a picture", parse_depth},
    {"normals", 0, "FILE", OPTIONS_OUTPUT, "unit normals: .npy or a picture", parse_normals},
    {"ids", 0, "FILE", OPTIONS_OUTPUT, "each pixel's object: .npy or a picture", parse_ids},
    {"camera-out", 0, "FILE", OPTIONS_OUTPUT, "the camera's intrinsics and pose, as JSON", parse_camera_out},

    {"output", 'o', "DIR", OPTIONS_BATCH, "the folder to fill", parse_output},
    {"list", 0, "FILE", OPTIONS_BATCH, "models or folders, one a line; - is stdin", parse_list},
    {"shard", 0, "I/N", OPTIONS_BATCH, "do only the Ith of N parts", parse_shard},
    {"timeout", 0, "SECONDS", OPTIONS_BATCH, "after which a model fails (600)", parse_timeout},
    {"jobs", 'j', "N", OPTIONS_BATCH, "models at a time (one for each thread)", parse_jobs},
    {"force", 0, NULL, OPTIONS_BATCH, "draw again even what is up to date", parse_force},
    {"depth", 0, "FORMAT", OPTIONS_BATCH_OUTPUT, "also write depth: npy, png, jpg or webp", parse_depth, "npy png jpg webp"},
    {"normals", 0, "FORMAT", OPTIONS_BATCH_OUTPUT, "also write normals, likewise", parse_normals, "npy png jpg webp"},
    {"ids", 0, "FORMAT", OPTIONS_BATCH_OUTPUT, "also write object ids, likewise", parse_ids, "npy png jpg webp"},
    {"camera-out", 0, "json", OPTIONS_BATCH_OUTPUT, "also write the cameras", parse_camera_out, "json"},
    {"join", 0, NULL, OPTIONS_BATCH_OUTPUT, "put the views on a sheet, or in an animated WebP", parse_join},

    {"format", 0, "FORMAT", OPTIONS_ENCODING, "of the picture: png, jpg or webp (by name, or png)", parse_format, "png jpg webp"},
    {"quality", 0, "1..100", OPTIONS_ENCODING, "of the picture (JPEG: 90; WebP: lossless)", parse_quality},
    {"normal-space", 0, "SPACE", OPTIONS_ENCODING, "world or camera (world)", parse_normal_space, "world camera"},

    {"tolerance", 't', "0..255", OPTIONS_COMPARE, "by how much a channel may differ (0)", parse_tolerance},
    {"allow", 0, "N[%]", OPTIONS_COMPARE, "how many pixels may differ by more (0)", parse_allow},
    {"diff", 'o', "FILE", OPTIONS_COMPARE, "write a picture with the differences in red", parse_difference},
    {"json", 0, NULL, OPTIONS_JSON, "print JSON", parse_json},

    {"size", 's', "WxH", OPTIONS_SIZE, "in pixels; one number gives a square (512x512)", parse_size},
    {"style", 0, "STYLE", OPTIONS_LOOK, "pbr, classic, palette or wire (pbr)", parse_style, "pbr classic palette wire"},
    {"icon", 0, NULL, OPTIONS_LOOK, "the palette style as an outlined item icon", parse_icon},
    {"background", 0, "RRGGBB[AA]", OPTIONS_LOOK, "in hexadecimal (transparent)", parse_background},
    {"shadow", 0, NULL, OPTIONS_LOOK, "cast shadows, and a soft one on the ground", parse_shadow},
    {"fixed-lights", 0, NULL, OPTIONS_LOOK, "do not turn the lights with the camera", parse_fixed_lights},
    {"samples", 0, "1|4", OPTIONS_LOOK, "1 turns anti-aliasing off (4)", parse_samples, "1 4"},

    {"up", 0, "AXIS", OPTIONS_CAMERA, "such as +Z or -Y (+Z for STL and 3MF, else +Y)", parse_up, "+X -X +Y -Y +Z -Z"},
    {"azimuth", 0, "DEGREES", OPTIONS_CAMERA, "around the model; 0 is its front (30)", parse_azimuth},
    {"elevation", 0, "DEGREES", OPTIONS_CAMERA, "above the horizon, -90 to 90 (22)", parse_elevation},
    {"fov", 0, "DEGREES", OPTIONS_CAMERA, "the vertical field of view (30)", parse_fov},
    {"ortho", 0, NULL, OPTIONS_CAMERA, "use an orthographic projection", parse_ortho},
    {"eye", 0, "X,Y,Z", OPTIONS_CAMERA, "stand here, in the file's coordinates", parse_eye},
    {"target", 0, "X,Y,Z", OPTIONS_CAMERA, "look here (the middle of the model)", parse_target},
    {"camera", 0, "NAME", OPTIONS_CAMERA, "use one of the model's cameras", parse_camera},

    {"views", 0, "N", OPTIONS_VIEWS, "N views around the model, from --azimuth on", parse_views},
    {"frames", 0, "N", OPTIONS_VIEWS, "N moments over the whole animation", parse_frames},
    {"cameras", 0, "FILE", OPTIONS_VIEWS, "a camera or a list, in JSON as from --camera-out", parse_cameras},
    {"columns", 0, "N", OPTIONS_VIEWS, "of the contact sheet (about square)", parse_columns},
    {"fps", 0, "RATE", OPTIONS_VIEWS, "of an animated WebP (real time; a turn in 3 s)", parse_fps},

    {"scene", 0, "NAME", OPTIONS_POSE, "which scene (the model's default)", parse_scene},
    {"animation", 0, "NAME", OPTIONS_POSE, "which animation (with --time, the first)", parse_animation},
    {"time", 0, "SECONDS", OPTIONS_POSE, "the moment of the animation (at rest)", parse_time},
    {"variant", 0, "NAME", OPTIONS_POSE, "which set of materials", parse_variant},

    {"max-file-bytes", 0, "N", OPTIONS_LIMITS, "of a model and the files it names (4G)", parse_file_bytes},
    {"max-unpacked-bytes", 0, "N", OPTIONS_LIMITS, "of all that is decompressed (4G)", parse_unpacked_bytes},
    {"max-triangles", 0, "N", OPTIONS_LIMITS, "with lines and points, after instancing (250M)", parse_triangles},
    {"max-instances", 0, "N", OPTIONS_LIMITS, "placed parts, and nodes (4M)", parse_instances},
    {"max-texture-pixels", 0, "N", OPTIONS_LIMITS, "of all textures together (1G)", parse_texture_pixels},
    {"max-node-depth", 0, "N", OPTIONS_LIMITS, "levels of nodes (1024)", parse_node_depth},
    {"max-output-pixels", 0, "N", OPTIONS_OUTPUT_LIMIT, "of all views of a model together (16G)", parse_output_pixels},

    {"root", 0, "DIR", OPTIONS_GENERAL, "a further folder where the model may open files", parse_root},
    {"threads", 0, "N", OPTIONS_GENERAL, "how many to use; the result is the same (all cores)", parse_threads},
    {"help", 'h', NULL, OPTIONS_HELP, "show this help", parse_help},
};
/* clang-format on */

const size_t option_count = COUNT(options);
_Static_assert(COUNT(options) <= MOST_OPTIONS, "raise MOST_OPTIONS");

const char *group_heading(unsigned group)
{
    switch (group) {
    case OPTIONS_OUTPUT:
    case OPTIONS_BATCH_OUTPUT:
    case OPTIONS_ENCODING:
    case OPTIONS_JSON:
        return "Output";
    case OPTIONS_BATCH:
        return "Batch";
    case OPTIONS_COMPARE:
        return "Comparison";
    case OPTIONS_VIEWS:
        return "Several views";
    case OPTIONS_LIMITS:
    case OPTIONS_OUTPUT_LIMIT:
        return "Limits (N may end in K, M, G or T)";
    case OPTIONS_SIZE:
    case OPTIONS_LOOK:
        return "Picture";
    case OPTIONS_CAMERA:
        return "Camera";
    case OPTIONS_POSE:
        return "Model (a NAME may also be a number from 'rastrum info')";
    default:
        return "General";
    }
}
