/* Every option that decides a picture. A new one needs a field in rst_shot or rst_options, a row
 * here, a line in docs/command.md, and its type in python/rastrum/_options.py. */
#include "options/options.h"

#define FIELD(kind, member) \
    RST_OPTION_##kind, offsetof(rst_options, member), sizeof(((rst_options *)0)->member)

#define POINT "three numbers like 1,2.5,-3"

/* clang-format off */
const rst_option rst_option_table[] = {
    {"normal-space", "SPACE", RST_OPTIONS_DATA, "world or camera (world)",
     FIELD(WORD, shot.camera_normals), .words = "world camera"},

    {"size", "WxH", RST_OPTIONS_SIZE, "in pixels; one number gives a square (512x512)",
     FIELD(SIZE, shot.width), 1, RST_MAX_SIZE, .letter = 's',
     .expects = "a size like 800x600, each side from 1 to 16384"},
    {"style", "STYLE", RST_OPTIONS_LOOK, "pbr, classic, palette or wire (pbr)",
     FIELD(WORD, shot.style), .words = "pbr classic palette wire"},
    {"icon", NULL, RST_OPTIONS_LOOK, "the palette style as an outlined item icon",
     FIELD(FLAG, shot.icon)},
    {"background", "RRGGBB[AA]", RST_OPTIONS_LOOK, "in hexadecimal (transparent)",
     FIELD(COLOR, shot.background)},
    {"shadow", NULL, RST_OPTIONS_LOOK, "cast shadows, and a soft one on the ground",
     FIELD(FLAG, shot.shadow)},
    {"fixed-lights", NULL, RST_OPTIONS_LOOK, "do not turn the lights with the camera",
     FIELD(FLAG, shot.fixed_lights)},
    {"samples", "1|4", RST_OPTIONS_LOOK, "1 turns anti-aliasing off (4)",
     FIELD(INTEGER, shot.samples), .words = "1 4"},

    {"up", "AXIS", RST_OPTIONS_CAMERA, "such as +Z or -Y (+Z for STL and 3MF, else +Y)",
     FIELD(WORD, shot.up), RST_UP_PLUS_X, .words = "+X -X +Y -Y +Z -Z"},
    {"azimuth", "DEGREES", RST_OPTIONS_CAMERA, "around the model; 0 is its front (30)",
     FIELD(DOUBLES, shot.azimuth), .expects = "an angle in degrees"},
    {"elevation", "DEGREES", RST_OPTIONS_CAMERA, "above the horizon, -90 to 90 (22)",
     FIELD(DOUBLES, shot.elevation), -90, 90},
    {"fov", "DEGREES", RST_OPTIONS_CAMERA, "the vertical field of view (30)",
     FIELD(DOUBLES, shot.fov), 0, 180, .open = true},
    {"ortho", NULL, RST_OPTIONS_CAMERA, "use an orthographic projection",
     FIELD(FLAG, shot.orthographic)},
    {"eye", "X,Y,Z", RST_OPTIONS_CAMERA, "stand here, in the file's coordinates",
     FIELD(DOUBLES, shot.eye), .expects = POINT,
     .excludes = "azimuth elevation", .because = "places the camera"},
    {"target", "X,Y,Z", RST_OPTIONS_CAMERA, "look here (the middle of the model)",
     FIELD(DOUBLES, shot.target), .expects = POINT},
    {"camera", "NAME", RST_OPTIONS_CAMERA, "use one of the model's cameras",
     FIELD(NAME, camera),
     .excludes = "azimuth elevation fov ortho eye target", .because = "sets the whole view"},
    {"hold", "WHAT", RST_OPTIONS_CAMERA, "leave room for a turntable, the animation or both",
     FIELD(WORD, shot.hold), RST_HOLD_TURNTABLE, .words = "turntable animation both"},

    {"views", "N", RST_OPTIONS_VIEWS, "N views around the model, from --azimuth on",
     FIELD(INTEGER, views), 1, RST_MAX_VIEWS,
     .excludes = "eye camera", .because = "moves the camera"},
    {"frames", "N", RST_OPTIONS_VIEWS, "N moments over the whole animation",
     FIELD(INTEGER, frames), 1, RST_MAX_VIEWS,
     .excludes = "time", .because = "spans the whole animation"},
    {"cameras", "FILE", RST_OPTIONS_VIEWS, "a camera or a list, in JSON as from --camera-out",
     FIELD(TEXT, cameras),
     .excludes = "views camera eye target", .because = "sets the views"},
    {"columns", "N", RST_OPTIONS_VIEWS, "of the contact sheet (about square)",
     FIELD(INTEGER, columns), 1, RST_MAX_SIZE},
    {"fps", "RATE", RST_OPTIONS_VIEWS, "of an animated WebP (real time; a turn in 3 s)",
     FIELD(DOUBLES, fps), 0.01, 1000},

    {"scene", "NAME", RST_OPTIONS_POSE, "which scene (the model's default)",
     FIELD(NAME, scene)},
    {"animation", "NAME", RST_OPTIONS_POSE, "which animation (with --time, the first)",
     FIELD(NAME, animation)},
    {"time", "SECONDS", RST_OPTIONS_POSE, "the moment of the animation (at rest)",
     FIELD(FLOATS, shot.pose.time), .expects = "a time in seconds"},
    {"variant", "NAME", RST_OPTIONS_POSE, "which set of materials",
     FIELD(NAME, variant)},
};
/* clang-format on */

const size_t rst_option_count = RST_COUNT(rst_option_table);

_Static_assert(RST_COUNT(rst_option_table) <= 8 * sizeof(((rst_options *)0)->given),
               "each row needs a bit of `given`");
_Static_assert(offsetof(rst_shot, height) == offsetof(rst_shot, width) + sizeof(int32_t),
               "a size is two neighbouring fields");
