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

    {"supersample", "N", RST_OPTIONS_LOOK, "draw N times as wide and high, and average (1)",
     FIELD(INTEGER, shot.supersample), 1, RST_MAX_SUPERSAMPLE},
    {"edges", NULL, RST_OPTIONS_LOOK, "draw creases, borders and outlines",
     FIELD(FLAG, shot.edges)},
    {"edge-color", "RRGGBB[AA]", RST_OPTIONS_LOOK, "in hexadecimal (dark grey)",
     FIELD(COLOR, shot.edge_color)},
    {"edge-width", "PIXELS", RST_OPTIONS_LOOK, "of those lines (1 in 512)",
     FIELD(FLOATS, shot.edge_width), 0.25, 64},
    {"point-size", "PIXELS", RST_OPTIONS_LOOK, "of a cloud's points (by their number)",
     FIELD(FLOATS, shot.point_size), 0.25, 256},
    {"depth-shading", NULL, RST_OPTIONS_LOOK, "darken steps in depth, to show a cloud's form",
     FIELD(FLAG, shot.depth_shading)},

    {"environment-strength", "FACTOR", RST_OPTIONS_LIGHT, "of the environment or the studio (1)",
     FIELD(FLOATS, shot.environment_strength), 0, 1e9},
    {"environment-rotation", "DEGREES", RST_OPTIONS_LIGHT, "turn it around the up axis (0)",
     FIELD(FLOATS, shot.environment_rotation), .expects = "an angle in degrees"},
    {"skybox", NULL, RST_OPTIONS_LIGHT, "show it behind the model",
     FIELD(FLAG, shot.skybox)},
    {"skybox-blur", "0..1", RST_OPTIONS_LIGHT, "as a mirror of this roughness would (0)",
     FIELD(FLOATS, shot.skybox_blur), 0, 1},
    {"no-studio", NULL, RST_OPTIONS_LIGHT, "light only by the lights, as they are given",
     FIELD(FLAG, shot.no_studio)},
    {"no-ao", NULL, RST_OPTIONS_LIGHT, "turn ambient occlusion off",
     FIELD(FLAG, shot.no_ao)},
    {"exposure", "STOPS", RST_OPTIONS_LIGHT, "each doubles the light (0)",
     FIELD(FLOATS, shot.exposure), -64, 64},
    {"tone-map", "CURVE", RST_OPTIONS_LIGHT, "neutral, aces or linear (neutral)",
     FIELD(WORD, shot.tone_map), .words = "neutral aces linear"},

    {"margin", "FRACTION", RST_OPTIONS_CAMERA, "around a fitted model, on each side (0.04)",
     FIELD(DOUBLES, shot.margin), 0, 0.45},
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
