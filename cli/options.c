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

static const char *parse_threads(const char *text, settings *into)
{
    long threads;
    bool valid = parse_integer(text, 1, RST_MAX_THREADS, &threads);
    into->threads = (int)threads;
    return valid ? NULL : "a number from 1 to 256";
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

/* clang-format off */
const option_spec options[] = {
    {"output", 'o', "FILE", OPTIONS_OUTPUT, "the picture to write: .png, .jpg or .webp", parse_output},
    {"json", 0, NULL, OPTIONS_JSON, "print JSON", parse_json},

    {"size", 's', "WxH", OPTIONS_SIZE, "in pixels; one number gives a square (512x512)", parse_size},
    {"style", 0, "STYLE", OPTIONS_LOOK, "pbr, classic, palette or wire (pbr)", parse_style},
    {"icon", 0, NULL, OPTIONS_LOOK, "the palette style as an outlined item icon", parse_icon},
    {"background", 0, "RRGGBB[AA]", OPTIONS_LOOK, "in hexadecimal (transparent)", parse_background},
    {"shadow", 0, NULL, OPTIONS_LOOK, "cast shadows, and a soft one on the ground", parse_shadow},
    {"fixed-lights", 0, NULL, OPTIONS_LOOK, "do not turn the lights with the camera", parse_fixed_lights},
    {"samples", 0, "1|4", OPTIONS_LOOK, "1 turns anti-aliasing off (4)", parse_samples},

    {"up", 0, "AXIS", OPTIONS_CAMERA, "such as +Z or -Y (+Z for STL and 3MF, else +Y)", parse_up},
    {"azimuth", 0, "DEGREES", OPTIONS_CAMERA, "around the model; 0 is its front (30)", parse_azimuth},
    {"elevation", 0, "DEGREES", OPTIONS_CAMERA, "above the horizon, -90 to 90 (22)", parse_elevation},
    {"fov", 0, "DEGREES", OPTIONS_CAMERA, "the vertical field of view (30)", parse_fov},
    {"ortho", 0, NULL, OPTIONS_CAMERA, "use an orthographic projection", parse_ortho},
    {"eye", 0, "X,Y,Z", OPTIONS_CAMERA, "stand here, in the file's coordinates", parse_eye},
    {"target", 0, "X,Y,Z", OPTIONS_CAMERA, "look here (the middle of the model)", parse_target},
    {"camera", 0, "NAME", OPTIONS_CAMERA, "use one of the model's cameras", parse_camera},

    {"scene", 0, "NAME", OPTIONS_POSE, "which scene (the model's default)", parse_scene},
    {"animation", 0, "NAME", OPTIONS_POSE, "which animation (with --time, the first)", parse_animation},
    {"time", 0, "SECONDS", OPTIONS_POSE, "the moment of the animation (at rest)", parse_time},
    {"variant", 0, "NAME", OPTIONS_POSE, "which set of materials", parse_variant},

    {"root", 0, "DIR", OPTIONS_GENERAL, "where the model may open files (its own folder)", parse_root},
    {"threads", 0, "N", OPTIONS_GENERAL, "how many to use; the result is the same (all cores)", parse_threads},
    {"help", 'h', NULL, OPTIONS_GENERAL, "show this help", parse_help},
};
/* clang-format on */

const size_t option_count = COUNT(options);

const char *group_heading(unsigned group)
{
    switch (group) {
    case OPTIONS_OUTPUT:
    case OPTIONS_JSON:
        return "Output";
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
